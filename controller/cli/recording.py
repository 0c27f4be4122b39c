"""`--record`: the commands of a run, as a script that repeats it."""

import json
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from controller.cli.terminal import printable
from controller.config.loading import parse_value
from controller.kernel.time import SECOND, seconds_text
from controller.simulation.console import Console
from controller.trace.events import CommandGiven, RunEnded


def command_line(config: str, overrides: Mapping[str, Any], *more: str) -> str:
    words = ["hoistway", config]
    for key, value in overrides.items():
        words += ["--set", f"{key}={value_text(value)}"]
    return shlex.join([*words, *more])


def value_text(value: Any) -> str:
    """As `--set` reads it back."""
    if isinstance(value, str) and parse_value(value) == value:
        return value
    return _toml(value)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{json.dumps(k)} = {_toml(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, default=str, ensure_ascii=False)


class Recorder:
    def __init__(self, write: Callable[[str], None], console: Console | None, repeat: str) -> None:
        self._write, self._console = write, console
        self._reached = console.simulation.duration_us / SECOND if console else 0.0
        write(f"# {printable(repeat).replace(chr(10), ' ')}\n")

    def on_command(self, event: CommandGiven) -> None:
        self._reached = max(self._reached, event.t)
        self._write(f"at {seconds_text(event.t)} {event.text}\n")

    def on_run_ended(self, event: RunEnded) -> None:
        end = seconds_text(event.t)
        if event.reason in ("quit", "interrupted", "bad_input"):
            self._write(f"at {end} quit\n")
            return
        if self._console and self._console.waited_until > self._reached:
            self._write(f"at {seconds_text(self._console.waited_until)} wait 0\n")
        self._write(f"# The run ended by itself at {end}: {event.reason}.\n")
