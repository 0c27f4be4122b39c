"""The trace file: a header line, and then one event per line."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from controller.building.site import Site
from controller.config.limits import MAX_ARRIVALS_BYTES, MAX_SECONDS
from controller.config.loading import config_from
from controller.config.schema import Config
from controller.errors import InputError, blaming, quoted
from controller.events import format_1
from controller.events import types as ev
from controller.kernel.time import microseconds
from controller.traffic.arrivals import Arrival
from controller.version import __version__

FORMAT = 2

_LATEST_S = 4 * MAX_SECONDS  # a run may go on past its duration


def header_line(
    config: Mapping[str, Any],
    files: Mapping[str, Any],
    arrivals: Any,
    open_ended: bool,
    skipped_rows: int,
) -> str:
    header = {"format": FORMAT, "version": __version__, "config": config, "files": files}
    if arrivals is not None:
        header |= {"arrivals": arrivals, "open_ended": open_ended, "skipped_rows": skipped_rows}
    return json.dumps(header) + "\n"


@dataclass
class TraceFile:
    """A trace being read. Opening one loads no plug-in and no arrivals file."""

    path: Path
    header: dict[str, Any]
    config: Config
    site: Site
    warnings: list[str] = field(default_factory=list)  # complete once the events have been read

    @classmethod
    def open(cls, path: Path) -> Self:
        # It may hold a file's name that is not valid Unicode, which msgspec would refuse.
        header = _parse(next(_lines(path), b""), json.loads)
        if header is None or "format" not in header or not isinstance(header.get("config"), dict):
            raise InputError(f"{path}, line 1: not a hoistway trace; write one with --trace")
        if header["format"] == 1:
            header["config"] = format_1.upgrade_config(header["config"])
        elif header["format"] != FORMAT:
            found = quoted(header["format"])
            raise InputError(f"{path}: trace format {found}; this version reads 1 and {FORMAT}")
        config = config_from(header["config"], {}, f"{path}, line 1")
        if config.duration is None:
            raise InputError(f"{path}, line 1: the config has no duration")
        return cls(path, header, config, Site.of(config))

    @property
    def skipped_rows(self) -> int:
        """The number of bad rows that were left out of the arrivals file."""
        count = self.header.get("skipped_rows", 0)
        if type(count) is not int or count < 0:
            raise InputError(f"{self.path}, line 1: skipped_rows is not a number of rows")
        return count

    def arrivals(self) -> Iterator[Arrival]:
        """Yields the rows of the arrivals file, if the run had one."""
        floors = self.site.floor_numbers
        try:
            for t, origin, destination, *_ in self.header.get("arrivals", ()):
                if not (0 <= t <= _LATEST_S and origin in floors and destination in floors):
                    raise ValueError
                yield microseconds(t), int(origin), int(destination)
        except (TypeError, ValueError):
            raise InputError(f"{self.path}, line 1: its arrivals do not fit the building") from None

    def populations(self) -> Iterator[int]:
        """Yields the index of each of those rows' population, if the config has such a table."""
        for row in self.header.get("arrivals", ()) if self.config.populations else ():
            with blaming(f"{self.path}, line 1"):
                yield self.site.population_index(str(row[-1]))

    def events(self) -> Iterator[ev.Event]:
        """Yields the events as this version would have written them."""
        events = (event for _, event in self.stored_events())
        if self.header["format"] == 1:
            return format_1.upgrade_events(events, self.site, self.arrivals())
        return events

    def as_stored(self, event: ev.Event) -> ev.Event | None:
        """Returns what a trace of this one's format holds of an event, if anything."""
        return format_1.downgrade(event, self.site) if self.header["format"] == 1 else event

    def stored_events(self) -> Iterator[tuple[int, ev.Event]]:
        """Yields each line's number and event. Unknown events and fields are skipped."""
        # A run that reads no trace need not wait for msgspec.
        from msgspec.json import decode

        from controller.events.reading import EventReader

        reader, ended = EventReader(self.site, _LATEST_S), False
        for number, line in enumerate(_lines(self.path), 1):
            if number == 1 or line.isspace():
                continue
            if (fields := _parse(line, decode)) is None:
                if not line.endswith(b"\n"):
                    break  # cut off in mid-line, as by a full disk
                raise InputError(f"{self.path}, line {number}: not a JSON object")
            if str(fields.get("event")) in ev.EVENTS:
                try:
                    event = reader.read(fields)
                except InputError as error:
                    raise InputError(f"{self.path}, line {number}: {error}") from None
                ended = event.event == "run_ended"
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


def _parse(line: bytes, decode: Callable[[bytes], object]) -> dict[str, Any] | None:
    try:
        value = decode(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
