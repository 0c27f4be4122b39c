"""structlog renders the one event stream twice: as narration and as JSON Lines."""

import json
from collections.abc import Callable, Set
from typing import TYPE_CHECKING, Any

from controller.config.floors import Floors
from controller.trace.events import Event
from controller.trace.observer import Sink
from controller.trace.sentences import Narrator

if TYPE_CHECKING:
    from structlog.typing import EventDict, Processor

Write = Callable[[str], object]

_encode = json.JSONEncoder(ensure_ascii=False).encode


def narrated(t: float, text: str) -> str:
    """A line of narration, with its time in front."""
    return f"{t:9.2f}  {text}"


def narration(floors: Floors, write: Write, untold: Set[str] = frozenset()) -> Sink:
    """A line for every event."""
    narrator = Narrator(floors)

    def render(_logger: Any, _method: str, fields: "EventDict") -> str:
        return narrated(fields["t"], narrator.tell(dict(fields)))

    sink = _sink([render], write)
    return (lambda events: sink([e for e in events if e.event not in untold])) if untold else sink


def log_to(logger: Any, floors: Floors) -> Sink:
    """Narrate to a user's own structlog logger, whose processors then get every event."""
    narrator = Narrator(floors)

    def feed(events: list[Event]) -> None:
        for event in events:
            fields = event._asdict()
            sentence = narrator.tell(dict(fields))
            # To structlog, `event` is the message.
            logger.info(sentence, event_name=fields.pop("event"), **fields)

    return feed


def json_lines(write: Write) -> Sink:
    def time_first(_logger: Any, _method: str, fields: "EventDict") -> "EventDict":
        return {"t": fields["t"], "event": fields["event"], **fields}

    from structlog.processors import JSONRenderer

    renderer = JSONRenderer(lambda fields, **_: _encode(fields))
    return _sink([time_first, renderer], write)


def _sink(processors: "list[Processor]", write: Write) -> Sink:
    import structlog  # it brings asyncio, and a live run's first lines do without it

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
        write("".join([f"{line}\n" for line in lines]))

    return feed
