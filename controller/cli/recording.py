"""`--record`: the commands of a run, as a script that repeats it."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from controller.cli import shell
from controller.config.loading import parse_setting, parse_value
from controller.errors import InputError, printable
from controller.kernel.time import SECOND, seconds_text
from controller.trace.events import CommandGiven, RunEnded

if TYPE_CHECKING:
    from controller.simulation.console import Console


def command_line(config: str, overrides: Mapping[str, Any], *more: str) -> str:
    return shell.join(["hoistway", config, *set_options(overrides), *more])


def read_command_line(comment: str) -> tuple[str, dict[str, Any]]:
    """The config and the overrides, from the first line of a recording."""
    try:
        words = _split_for_windows(comment) if shell.WINDOWS else shlex.split(comment)
    except ValueError:
        words = []
    match words:
        case ["#", "hoistway", "serve", _, *_]:
            raise InputError(
                "it is from serve, whose controller does not repeat exactly; "
                "keep that run with --trace, and check it with hoistway replay"
            )
        case ["#", "hoistway", config, *options] if len(options) % 2 == 0:
            pairs = list(zip(options[::2], options[1::2], strict=True))
            if all(flag in ("--set", "--script") for flag, _ in pairs):
                return config, dict(parse_setting(text) for flag, text in pairs if flag == "--set")
    raise InputError(
        "expected the line that --record writes first: # hoistway CONFIG [--set KEY=VALUE]..."
    )


def _split_for_windows(line: str) -> list[str]:
    """Undoes `shell.join`. A backslash is no escape there."""
    quote = "['\u2018-\u201b]"
    words = re.findall(rf"""'((?:{quote}{{2}}|[^'])*)'|"([^"]*)"|(\S+)""", line)
    return [re.sub(f"({quote}){quote}", r"\1", single) + "".join(rest) for single, *rest in words]


def set_options(overrides: Mapping[str, Any]) -> Iterator[str]:
    # Windows PowerShell drops the double quotes inside an argument, so there TOML gets single ones.
    string = _literal_string if shell.WINDOWS else _basic_string
    for key, value in overrides.items():
        yield from ("--set", f"{key}={value_text(value, string)}")


def _basic_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _literal_string(text: str) -> str:
    return f"'{text}'" if text.isprintable() and "'" not in text else _basic_string(text)


def value_text(value: Any, string: Callable[[str], str] = _basic_string) -> str:
    """As `--set` reads it back."""

    def toml(value: Any) -> str:
        if isinstance(value, Mapping):
            return f"{{{', '.join(f'{string(k)} = {toml(v)}' for k, v in value.items())}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(toml, value))}]"
        return json.dumps(value) if isinstance(value, int | float) else string(str(value))

    return value if isinstance(value, str) and parse_value(value) == value else toml(value)


class Recorder:
    def __init__(
        self, write: Callable[[str], None], console: "Console | None", repeat: str
    ) -> None:
        self._write, self._console = write, console
        self._reached = console.simulation.world.duration_us / SECOND if console else 0.0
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
