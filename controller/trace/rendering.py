"""structlog renders the one event stream twice: as narration and as JSON Lines."""

import json
from collections.abc import Callable
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from controller.config.floors import Floors
from controller.trace.events import Event
from controller.trace.observer import Sink
from controller.trace.sentences import sentence

Write = Callable[[str], object]

_encode = json.JSONEncoder(ensure_ascii=False).encode


def narration(floors: Floors, write: Write, brief: bool = False) -> Sink:
    """`brief` tells of a put-off arrival once, not every second."""
    put_off_until: dict[int, float] = {}

    def drop_repeats(_logger: Any, _method: str, fields: EventDict) -> EventDict:
        if fields["event"] == "arrival_rescheduled":
            repeated = put_off_until.get(fields["floor"]) == fields["t"]
            put_off_until[fields["floor"]] = fields["until"]
            if repeated:
                raise structlog.DropEvent
        return fields

    def render(_logger: Any, _method: str, fields: EventDict) -> str:
        return f"{fields['t']:9.2f}  {sentence(dict(fields), floors)}"

    return _sink([drop_repeats, render] if brief else [render], write)


def json_lines(write: Write) -> Sink:
    def time_first(_logger: Any, _method: str, fields: EventDict) -> EventDict:
        return {"t": fields["t"], "event": fields["event"], **fields}

    renderer = structlog.processors.JSONRenderer(lambda fields, **_: _encode(fields))
    return _sink([time_first, renderer], write)


def _sink(processors: list[Processor], write: Write) -> Sink:
    # Every argument is given, so that a host program's global settings cannot reach a trace.
    log = structlog.wrap_logger(
        structlog.ReturnLogger(),
        processors=processors,
        wrapper_class=structlog.BoundLogger,
        context_class=dict,
        cache_logger_on_first_use=False,
        logger_factory_args=(),
    ).bind()

    def feed(events: list[Event]) -> None:
        lines = [log.info(**event._asdict()) for event in events]
        write("".join([f"{line}\n" for line in lines if line]))

    return feed
