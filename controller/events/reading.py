"""Makes events from a trace's lines, and refuses a value that would lead an observer astray.

A field's name tells what it may hold. Any that is not named here may be a number or text.
"""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import NODEFAULT, Meta, Struct, ValidationError, convert, defstruct
from msgspec.structs import astuple

from controller.building.site import Site
from controller.config.limits import MAX_PEOPLE
from controller.errors import InputError, quoted
from controller.events import types as ev
from controller.signals.faults import FAULTS
from controller.signals.modes import BY_NAME

_TEXTS = ("action", "command", "reason", "state", "text")
_MAY_BE_NULL = {
    ev.Fault: ("car", "floor"),
    ev.CarState: ("direction", "person"),
    ev.MotorSet: ("direction",),
}
_REASONS = {
    ev.PersonLeft: ev.Leaving,
    ev.PersonWalked: ev.Leaving,
    ev.CallPassed: ev.PassReason,
    ev.RunEnded: ev.Ending,
}


class _Schema(NamedTuple):
    """What the fields of one class of event may hold."""

    types: dict[str, Any]
    struct: type[Struct]  # has those types, for msgspec to check
    free: list[str]  # the fields that may hold any printable text


class EventReader:
    """Takes the lines in order. `latest` is the latest time that they may hold."""

    def __init__(self, site: Site, latest: int) -> None:
        floor = _whole(1, len(site.floors))
        self._types: dict[str, Any] = {
            **dict.fromkeys(("t", "until"), _number(0, latest)),
            **dict.fromkeys(("floor", "destination", "goal"), floor),
            **dict.fromkeys(("inside", "outside"), tuple[floor, ...]),  # type: ignore[valid-type]
            **dict.fromkeys(("person", "row"), _whole(1, 2 * MAX_PEOPLE - 1)),
            "event": str,
            "car": _whole(1, len(site.cars)),
            "deck": _whole(1, max(bank.decks for bank in site.banks)),
            "call": _whole(0, 2**63 - 1),
            "space": _whole(2, 2**63 - 1),
            "gongs": _whole(1, 2),
            "position": _number(1, len(site.floors)),
            "share": _number(0, 1),
            "on": bool,
            "bank": Literal[*(bank.name for bank in site.banks)],
            "population": Literal[*(each.name for each in site.populations)],
            "direction": ev.Direction,
            "button": ev.LabButton,
            "lamp": Literal["door", "stop"],
            "mode": Literal[*BY_NAME],
            "kind": Literal[*FAULTS],
        }
        # Fields that only a config with such a table gives.
        self._needed = {"bank": site.config.banks, "population": site.config.populations}
        self._schemas: dict[type[ev.Event], _Schema] = {}
        self._now = 0.0

    def read(self, fields: dict[str, Any]) -> ev.Event:
        kind = ev.EVENTS[fields["event"]]
        if (schema := self._schemas.get(kind)) is None:
            schema = self._schemas[kind] = self._schema(kind)
        try:
            event = kind(*astuple(convert(fields, schema.struct)))
        except ValidationError:
            wrong = (key for key, each in schema.types.items() if not _fits(fields.get(key), each))
            raise _refusal(fields, next(wrong)) from None
        if event.t < self._now:
            raise _refusal(fields, "t")
        self._now = event.t
        for key in schema.free:
            if not str(fields.get(key)).isprintable():
                raise _refusal(fields, key)
        return event

    def _schema(self, kind: type[ev.Event]) -> _Schema:
        known = self._types | ({"reason": _REASONS[kind]} if kind in _REASONS else {})
        types, fields = {}, []
        for key, declared in kind.__dataclass_fields__.items():
            types[key] = known.get(key, str if key in _TEXTS else str | int | float | bool)
            optional = declared.default is None and not self._needed.get(key)
            if may_be_null := optional or key in _MAY_BE_NULL.get(kind, ()):
                types[key] |= None
            fields.append((key, types[key], None if may_be_null else NODEFAULT))
        struct = defstruct(kind.__name__, fields, kw_only=True)
        return _Schema(types, struct, [key for key in types if key not in known])


def _whole(low: int, high: int) -> Any:
    return Annotated[int, Meta(ge=low, le=high)]


def _number(low: int, high: int) -> Any:
    """A whole number stays one, as it was in the run."""
    return _whole(low, high) | Annotated[float, Meta(ge=low, le=high)]


def _fits(value: object, type_: Any) -> bool:
    try:
        convert(value, type_)
    except ValidationError:
        return False
    return True


def _refusal(fields: dict[str, Any], key: str) -> InputError:
    return InputError(f"{fields['event']} cannot have {key} = {quoted(fields.get(key))}")
