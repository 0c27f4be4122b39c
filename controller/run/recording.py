"""Recordings: the script that `--record` writes, and the test that `make-test` makes of it."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from controller import shell
from controller.config.files import SHIPPED, read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.loading import load_config, parse_setting
from controller.errors import InputError, blaming, printable
from controller.events.sentences import Narrator
from controller.events.types import CommandGiven, Event, RunEnded
from controller.kernel.time import SECOND, seconds_text
from controller.outputs import atomic_write, check_outputs, input_files
from controller.run.console import Console
from controller.run.run import Run

# What somebody in the building would notice.
WATCHED = (
    *("person_arrived", "person_boarded", "person_left", "person_left_queue", "person_walked"),
    *("hall_button_lit", "car_button_lit", "door_opened", "door_closed", "mode_changed"),
    *("car_departed", "car_stopped", "car_halted", "car_moved", "run_ended"),
)
MOST_EVENTS = 1000  # nobody would read more


class Recorder:
    """Writes each command with its time, under a comment that says how to repeat the run."""

    def __init__(self, write: Callable[[str], None], console: Console | None, repeat: str) -> None:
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


def write_test(recording: Path, out: Path, warn: Callable[[str], object]) -> None:
    """Runs a recording again, and writes a pytest-trio test that expects the same events."""
    lines = read_text(recording, MAX_SCRIPT_BYTES).splitlines()
    with blaming(f"{recording}, line 1"):
        source, settings = read_command_line(lines[0] if lines else "")
        config = load_config(source, settings)
    check_outputs([out], [recording, *input_files(config)])
    if out.is_file():  # it may have been edited; and pytest would trip over a test_x.old-1.py
        raise InputError(f"{out} exists already; delete it, or choose another name with --out")
    run, commands = Run(config, warn=warn), []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#") and not run.ending:
            with blaming(f"{recording}, line {number}"):
                run.send(line)
            commands.append(line)
    violations = len(run.finish().violations)
    events = [event for event in run.events if event.event in WATCHED]
    has_own_files = any(path and not path.is_relative_to(SHIPPED) for path in input_files(config))
    folder = _working_folder_from(out) if has_own_files else None
    text = [
        *_test_head(source, settings, folder),
        *_expected_events(events, Narrator(run.site.floors)),
        *_test_function(commands, len(events), violations, folder),
    ]
    with atomic_write(out) as write:
        write("".join(f"{line}\n" for line in text))
    if violations:
        warn("the run breaks a rule, and the test expects that it does")
    if len(events) > MOST_EVENTS:
        warn(f"the test lists the first {MOST_EVENTS:,} events, and only counts the rest")


def _working_folder_from(test: Path) -> str:
    """Returns the path from the test to the working folder, so that both can be moved together."""
    try:
        return Path(os.path.relpath(Path.cwd(), test.parent.resolve())).as_posix()
    except ValueError:  # they are on different drives
        return str(Path.cwd())


def _test_head(source: str, settings: Mapping[str, Any], folder: str | None) -> Iterator[str]:
    yield '"""A recorded run, kept as a test by `hoistway make-test`. It needs pytest-trio.\n'
    yield 'EXPECTED is what happened then. Read it: is that what should happen?\n"""\n'
    if folder:
        yield "from pathlib import Path\n"
    yield "import pytest\n"
    yield "from controller import Rig, load_config\n"
    if folder:
        yield f"FOLDER = Path(__file__).parent / {_literal(folder)}  # where the run began"
    yield f"CONFIG = {_literal(source)}"
    yield f"SETTINGS = {_literal(settings)}"
    yield from ("WATCHED = [", *(f"    {_literal(name)}," for name in WATCHED), "]")


def _expected_events(events: list[Event], narrator: Narrator) -> Iterator[str]:
    yield "# The time, the event, and its fields. Floors count from 1 at the bottom."
    yield "EXPECTED = ["
    for event in events[:MOST_EVENTS]:
        sentence = printable(narrator.tell(event._asdict())).replace("\n", " ")
        yield f"    ({', '.join(map(_literal, event))}),  # {sentence}"
    yield "]\n\n"


def _test_function(
    commands: list[str], events: int, violations: int, folder: str | None
) -> Iterator[str]:
    yield "@pytest.mark.trio"  # so that it needs no config for trio mode
    if folder:
        yield "async def test_the_recorded_run(monkeypatch):"
        yield "    monkeypatch.chdir(FOLDER)"
        yield "    monkeypatch.syspath_prepend(FOLDER)"
    else:
        yield "async def test_the_recorded_run():"
    yield "    async with Rig(load_config(CONFIG, SETTINGS)) as rig:"
    yield from (f"        await rig.send({_literal(line)})" for line in commands)
    yield "        summary = await rig.finish()\n"
    yield "    happened = [tuple(event) for event in rig.events if event.event in WATCHED]"
    if events > MOST_EVENTS:
        yield "    assert happened[: len(EXPECTED)] == EXPECTED"
        yield f"    assert len(happened) == {events}"
    else:
        yield "    assert happened == EXPECTED"
    if violations:
        yield f"    assert len(summary.violations) == {violations}  # it should be 0"
    else:
        yield "    assert summary.violations == []"


def _literal(value: object) -> str:
    """Returns a value as Python source. Users' text goes into a test in no other way."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if value is None or isinstance(value, int | float):
        return repr(value)
    text = str(value)  # a TOML time, too
    # For printable text, JSON's quoting is Python's, and has the usual double quotes.
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
