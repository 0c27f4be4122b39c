"""`--record`: the commands of a run, as a script that repeats it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from controller import shell
from controller.config.loading import parse_setting
from controller.errors import InputError, printable
from controller.events.types import CommandGiven, RunEnded
from controller.kernel.time import SECOND, seconds_text

if TYPE_CHECKING:
    from controller.run.console import Console


def read_command_line(comment: str) -> tuple[str, dict[str, Any]]:
    """Returns the config and the overrides, from the first line of a recording."""
    try:
        words = shell.split(comment)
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


class Recorder:
    """Writes each command with its time, under a comment that says how to repeat the run."""

    def __init__(
        self, write: Callable[[str], None], console: "Console | None", repeat: str
    ) -> None:
        self._write, self._console = write, console
        self._reached = console.run.world.duration_us / SECOND if console else 0.0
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
