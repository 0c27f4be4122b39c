"""The text of a pytest file that repeats a recorded run. Users' text goes in only as literals."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from controller.config.floors import Floors
from controller.errors import printable
from controller.events.sentences import Narrator
from controller.events.types import Event

# What somebody in the building would notice.
WATCHED = (
    *("person_arrived", "person_boarded", "person_left", "person_left_queue", "person_walked"),
    *("hall_button_lit", "car_button_lit", "door_opened", "door_closed", "mode_changed"),
    *("car_departed", "car_stopped", "car_halted", "car_moved", "run_ended"),
)
MOST_EVENTS = 1000  # nobody would read more


@frozen(kw_only=True)
class PytestFile:
    config: str
    settings: Mapping[str, Any]
    commands: Sequence[str]
    events: Sequence[Event]  # those that are watched
    floors: Floors
    violations: int
    folder: str | None  # from the test to where the run's own files are found, if it has any

    @property
    def text(self) -> str:
        parts = [self._head(), self._data(), self._test()]
        return "".join(f"{line}\n" for part in parts for line in part)

    def _head(self) -> Iterator[str]:
        yield '"""A recorded run, kept as a test by `hoistway make-test`.'
        yield ""
        yield "EXPECTED is what happened then. Read it: is that what should happen?"
        yield '"""'
        yield ""
        if self.folder:
            yield from ("from pathlib import Path", "")
        yield from ("from controller import Run, load_config", "")

    def _data(self) -> Iterator[str]:
        if self.folder:
            yield f"FOLDER = Path(__file__).parent / {_literal(self.folder)}  # where the run began"
        yield f"CONFIG = {_literal(self.config)}"
        yield f"SETTINGS = {_literal(self.settings)}"
        yield from ("COMMANDS = [", *(f"    {_literal(line)}," for line in self.commands), "]")
        yield from ("WATCHED = [", *(f"    {_literal(name)}," for name in WATCHED), "]")
        yield "# The time, the event, and its fields. Floors count from 1 at the bottom."
        yield "EXPECTED = ["
        narrator = Narrator(self.floors)
        for event in self.events[:MOST_EVENTS]:
            sentence = printable(narrator.tell(event._asdict())).replace("\n", " ")
            yield f"    ({', '.join(map(_literal, event))}),  # {sentence}"
        yield from ("]", "", "")

    def _test(self) -> Iterator[str]:
        yield f"def test_the_recorded_run({'monkeypatch' if self.folder else ''}):"
        if self.folder:
            yield "    monkeypatch.chdir(FOLDER)"
            yield "    monkeypatch.syspath_prepend(FOLDER)"
        yield "    run = Run(load_config(CONFIG, SETTINGS))"
        yield '    run.send("\\n".join(COMMANDS))'
        yield "    summary = run.finish()"
        yield "    happened = [tuple(event) for event in run.events if event.event in WATCHED]"
        if len(self.events) > MOST_EVENTS:
            yield "    assert happened[: len(EXPECTED)] == EXPECTED"
            yield f"    assert len(happened) == {len(self.events)}"
        else:
            yield "    assert happened == EXPECTED"
        if self.violations:
            yield f"    assert len(summary.violations) == {self.violations}  # it should be 0"
        else:
            yield "    assert summary.violations == []"


def _literal(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if value is None or isinstance(value, int | float):
        return repr(value)
    text = str(value)  # a TOML time, too
    # For printable text, JSON's quoting is Python's, and has the usual double quotes.
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
