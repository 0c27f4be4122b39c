"""The trace file, format 1: a header line, then one event per line."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from attrs import define, field

from controller.config.limits import MAX_ARRIVALS_BYTES, MAX_PEOPLE, MAX_SECONDS
from controller.config.loading import config_from
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError, quoted
from controller.trace.events import EVENTS, Event
from controller.trace.sentences import FAULTS
from controller.version import __version__

FORMAT = 1

_JSON_TYPES: dict[object, list[type]] = {float: [float, int], tuple[int, ...]: [list]}


def header_line(config: Mapping[str, Any], files: Mapping[str, Any], arrivals: Any) -> str:
    header = {"format": FORMAT, "version": __version__, "config": config, "files": files}
    if arrivals is not None:
        header["arrivals"] = arrivals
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
        config = config_from(header["config"], {}, f"{path}, line 1")
        if config.duration is None:
            raise InputError(f"{path}, line 1: the config has no duration")
        return cls(path, header, config, Site.of(config))

    def events(self) -> Iterator[Event]:
        return (event for _, event in self.numbered_events())

    def numbered_events(self) -> Iterator[tuple[int, Event]]:
        """Each known event with its line number. Unknown events and fields are skipped."""
        floors = (1, len(self.site.floors))
        ranges = dict.fromkeys(("floor", "destination", "goal", "position"), floors)
        ranges |= {"car": (1, len(self.site.cars)), "person": (1, 2 * MAX_PEOPLE)}
        ranges |= {"inside": floors, "outside": floors, "until": (0, 4 * MAX_SECONDS)}
        latest, ended = 0, False
        for number, line in enumerate(_lines(self.path), 1):
            if number == 1 or line.isspace():
                continue
            if (fields := _parse(line)) is None:
                if not line.endswith(b"\n"):
                    break  # cut off in mid-line, as by a full disk
                raise InputError(f"{self.path}, line {number}: not a JSON object")
            if str(fields.get("event")) in EVENTS:
                ranges["t"] = (latest, 4 * MAX_SECONDS)
                try:
                    event = _event(fields, ranges)
                except InputError as error:
                    raise InputError(f"{self.path}, line {number}: {error}") from None
                latest, ended = fields["t"], event.event == "run_ended"
                yield number, event
        if not ended:
            self.warnings = [f"{self.path} has no run_ended event; read as far as it goes"]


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
        values: list[Any] = list(FAULTS) if key == "kind" else []
        for kind in [hint] if get_origin(hint) in (None, Literal, tuple) else get_args(hint):
            if get_origin(kind) is Literal:
                values += get_args(kind)
            elif key != "kind":
                types += _JSON_TYPES.get(kind, [kind])
        allowed[key] = (tuple(types), tuple(values))
    return allowed


def _event(fields: dict[str, Any], ranges: Mapping[str, tuple[int, int]]) -> Event:
    values = []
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
    return EVENTS[fields["event"]]._make(values)
