"""Files that version 2.0.0 wrote, with the figures that it printed. Never edit them."""

import json
import runpy
from pathlib import Path

import pytest

from controller.events.trace_file import TraceFile
from controller.report.run_facts import facts_of
from tests.bench import read_trace

STORED = Path(__file__).parents[1] / "format_2"
# By folder: those who arrived, were delivered and gave up; the mean wait; and part of `explain`.
SHOWN = {
    "faults": (1, 1, 0, 15, "The emergency stop of car 1 is pressed."),
    "populations": (2, 1, 1, 2.1, "walks across floor 3 to bank high"),
    "operator": (2, 1, 0, 1.5, "Person 1 waited 1 tick on floor 2 for floor 4."),
    "lab": (1, 1, 0, 2, "Person 1 waited 2.0 s on floor 2 for floor 1."),
}


@pytest.mark.parametrize("name", SHOWN)
def test_a_trace_opens_whole_and_is_reported_explained_and_replayed(in_process, tmp_path, name):
    path, (*figures, words) = STORED / name / "trace.jsonl", SHOWN[name]
    stored = read_trace(path)[1]
    read = [event._asdict() for event in TraceFile.open(path).events()]
    assert json.loads(json.dumps(read)) == stored  # its lists are read as tuples
    summary = facts_of(TraceFile.open(path)).summary
    people = summary.people
    shown = [people.arrived, people.delivered, people.gave_up, summary.wait.mean]
    assert shown == pytest.approx(figures, abs=0.05)
    assert summary.violations == []
    in_process("report", path, "--out", "r.html")
    assert 'id="playback"' in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert words in in_process("explain", path, "--person", 1).out
    assert in_process("replay", path).out == f"The replay is identical: {len(stored)} events.\n"


async def test_the_config_and_its_recording_run_and_make_a_test(in_process, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED / "faults")
    summary = json.loads(in_process("building.toml", "--script", "recording.txt", "--json").out)
    assert (summary["people"]["delivered"], summary["wait"]["mean"]) == (1, 15)
    in_process("make-test", "recording.txt", "--out", tmp_path / "t.py")
    await runpy.run_path(tmp_path / "t.py")["test_the_recorded_run"](monkeypatch)
