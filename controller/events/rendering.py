"""The structlog pipeline, which renders the narration and the JSON Lines of a trace.

structlog is never configured globally, and is imported only when there is something to render.
"""

from collections.abc import Callable, MutableMapping
from functools import cache
from typing import Any

from controller.events.observer import Sink
from controller.events.types import Event

LogEntry = MutableMapping[str, Any]  # structlog's event dict; its `event` is the message
Log = Callable[[list[LogEntry]], None]
Processor = Callable[[Any, str, LogEntry], Any]
WriteText = Callable[[str], object]


def narrated(t: float, text: str) -> str:
    """Returns a line of narration, with its time in front."""
    return f"{t:9.2f}  {text}"


def text_lines(write: WriteText) -> Log:
    """Returns a log that writes the narration as the terminal shows it."""

    def render(_logger: Any, _method: str, entry: LogEntry) -> str:
        return narrated(entry["t"], entry["event"])

    return _writing(write, render)


def json_lines(write: WriteText) -> Sink:
    """Returns a sink that writes the events as a trace has them."""
    from msgspec import json
    from structlog.processors import JSONRenderer

    def time_first(_logger: Any, _method: str, entry: LogEntry) -> LogEntry:
        return {"t": entry["t"], "event": entry["event"], **entry}

    def dumps(entry: LogEntry, default: Callable[[Any], Any]) -> str:
        """Writes one line, with a space after each colon and comma."""
        return json.format(json.encode(entry, enc_hook=default), indent=0).decode()

    log = _writing(write, time_first, JSONRenderer(dumps))

    def feed(events: list[Event]) -> None:
        log([event._asdict() for event in events])

    return feed


def log_to(logger: Any) -> Log:
    """Returns a log that hands each entry to a structlog logger, such as a user's own."""

    def log(entries: list[LogEntry]) -> None:
        for entry in entries:
            logger.info(entry.pop("event"), **entry)

    return log


def own_logger(*processors: Processor) -> Any:
    """Returns a logger whose methods return what the last processor makes of an entry."""
    import structlog

    # Every argument is given, so that a host program's global settings cannot reach a trace.
    return structlog.wrap_logger(
        structlog.ReturnLogger(),
        processors=processors,
        wrapper_class=structlog.BoundLogger,
        context_class=dict,
        cache_logger_on_first_use=False,
        logger_factory_args=(),
    ).bind()


def _writing(write: WriteText, *processors: Processor) -> Log:
    logger = cache(lambda: own_logger(*processors))

    def log(entries: list[LogEntry]) -> None:
        if entries:  # in one write, as each is flushed
            info = logger().info
            write("".join([f"{info(**entry)}\n" for entry in entries]))

    return log
