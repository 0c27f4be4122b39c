"""The trace file, format 1: a header line, then one event per line."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from attrs import define, field

from controller.config.banks import ONLY_BANK
from controller.config.limits import MAX_ARRIVALS_BYTES, MAX_PEOPLE, MAX_SECONDS
from controller.config.loading import config_from
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError, quoted
from controller.trace.events import EVENTS, Event, PersonArrived, PersonQueued
from controller.version import __version__

FORMAT = 1

_LATEST_S = 4 * MAX_SECONDS  # a run may go on past its duration
_JSON_TYPES: dict[object, list[type]] = {float: [float, int], tuple[int, ...]: [list]}


def header_line(
    config: Mapping[str, Any],
    files: Mapping[str, Any],
    arrivals: Any,
    open_ended: bool,
    skipped_rows: int,
) -> str:
    header = {"format": FORMAT, "version": __version__, "config": config, "files": files}
    if arrivals is not None:
        header["arrivals"] = arrivals
    if open_ended:
        header["open_ended"] = True
    if skipped_rows:
        header["skipped_rows"] = skipped_rows
    return json.dumps(header) + "\n"


@define
class TraceFile:
    """A trace being read. Opening one loads no plug-in and no arrivals file."""

    path: Path
    header: dict[str, Any]
    config: Config
    site: Site
    warnings: list[str] = field(factory=list)  # complete once the events have been read

    @classmethod
    def open(cls, path: Path) -> "TraceFile":
        header = _parse(next(_lines(path), b""))
        if header is None or "format" not in header or not isinstance(header.get("config"), dict):
            raise InputError(f"{path}, line 1: not a hoistway trace; write one with --trace")
        if header["format"] != FORMAT:
            found = quoted(header["format"])
            raise InputError(f"{path}: trace format {found}; this version reads format {FORMAT}")
        config = config_from(header["config"], {}, f"{path}, line 1", recorded=True)
        if config.duration is None:
            raise InputError(f"{path}, line 1: the config has no duration")
        return cls(path, header, config, Site.of(config))

    @property
    def skipped_rows(self) -> int:
        """Of the arrivals file, if the run had one."""
        count = self.header.get("skipped_rows", 0)
        if type(count) is not int or count < 0:
            raise InputError(f"{self.path}, line 1: skipped_rows is not a number of rows")
        return count

    def arrival_times(self) -> Iterator[float]:
        """Of the arrivals file's rows, if the run had one."""
        try:
            times = [t for t, _, _ in self.header.get("arrivals", ())]
        except (TypeError, ValueError):
            raise InputError(f"{self.path}, line 1: its arrivals are not rows of three") from None
        for t in times:
            if type(t) not in (int, float) or not 0 <= t <= _LATEST_S:
                wrong = f"an arrival cannot have the time {quoted(t)}"
                raise InputError(f"{self.path}, line 1: {wrong}")
            yield float(t)

    def events(self) -> Iterator[Event]:
        return (event for _, event in self.numbered_events())

    def numbered_events(self) -> Iterator[tuple[int, Event]]:
        """Each known event with its line number. Unknown events and fields are skipped."""
        floors = (1, len(self.site.floors))
        ranges = dict.fromkeys(("floor", "destination", "goal", "position"), floors)
        ranges |= {"car": (1, len(self.site.cars)), "person": (1, 2 * MAX_PEOPLE)}
        ranges |= {"inside": floors, "outside": floors, "until": (0, _LATEST_S)}
        ranges |= {"share": (0, 1), "deck": (1, max(bank.decks for bank in self.site.banks))}
        latest, ended, lacks_queues = 0, False, self._lacks_queues()
        for number, line in enumerate(_lines(self.path), 1):
            if number == 1 or line.isspace():
                continue
            if (fields := _parse(line)) is None:
                if not line.endswith(b"\n"):
                    break  # cut off in mid-line, as by a full disk
                raise InputError(f"{self.path}, line {number}: not a JSON object")
            if str(fields.get("event")) in EVENTS:
                ranges["t"] = (latest, _LATEST_S)
                try:
                    event = _event(fields, ranges)
                    self._check_bank(event)
                except InputError as error:
                    raise InputError(f"{self.path}, line {number}: {error}") from None
                latest, ended = fields["t"], event.event == "run_ended"
                yield number, event
                if lacks_queues and isinstance(event, PersonArrived):
                    ride = event.person, event.floor, event.destination, self.site.banks[0].name
                    yield number, PersonQueued(event.t, "person_queued", *ride)
        if not ended:
            self.warnings = [f"{self.path} has no run_ended event; read as far as it goes"]

    def _lacks_queues(self) -> bool:
        """In version 1, nobody changed cars in a lone bank of which one car served every floor."""
        is_old = str(self.header.get("version")).startswith("1.")
        return is_old and self.site.has_legs and self.site.has_one_ride

    def _check_bank(self, event: Event) -> None:
        banks = self.config.banks or (ONLY_BANK, None)
        if hasattr(event, "bank") and event.event != "person_arrived" and event.bank not in banks:
            raise InputError(f"{event.event} cannot have bank = {quoted(event.bank)}")


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while line := file.readline(MAX_ARRIVALS_BYTES):
                yield line
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@cache
def _allowed(name: str) -> dict[str, tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """For each field of an event: the JSON types, and the literal values, that it may have."""
    allowed = {}
    for key, hint in get_type_hints(EVENTS[name]).items():
        types: list[Any] = []
        values: list[Any] = []
        for kind in [hint] if get_origin(hint) in (None, Literal, tuple) else get_args(hint):
            if key == "reason":  # a later version may know more of them
                types.append(str)
            elif get_origin(kind) is Literal:
                values += get_args(kind)
            else:
                types += _JSON_TYPES.get(kind, [kind])
        allowed[key] = (tuple(types), tuple(values))
    return allowed


def _event(fields: dict[str, Any], ranges: Mapping[str, tuple[int, int]]) -> Event:
    values: list[Any] = []
    for key, (types, literals) in _allowed(fields["event"]).items():
        value = fields.get(key)
        good = type(value) in types or value in literals
        if good and key in ranges and value is not None:
            low, high = ranges[key]
            if type(value) is list:
                good = all(type(item) is int and low <= item <= high for item in value)
                value = tuple(value)
            else:
                good = low <= value <= high
        if not good or (type(value) is str and not value.isprintable()):
            raise InputError(f"{fields['event']} cannot have {key} = {quoted(value)}")
        values.append(value)
    return EVENTS[fields["event"]](*values)
