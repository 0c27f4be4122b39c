"""Files as a user of the first release stored them. Never edit them: they must keep working."""

import json
from pathlib import Path

from controller.trace.file import TraceFile

STORED = Path(__file__).with_name("format_1")


def test_the_config_script_arrivals_and_plug_in_still_run(hoistway):
    done = hoistway(STORED / "building.toml", "--script", STORED / "script.txt", "--json")
    summary = json.loads(done.stdout)
    # Car 2 is there at once, stays 5 s, and takes 4 s for two floors.
    assert (summary["wait"]["mean"], summary["transit"]["mean"]) == (0, 9)
    assert [car["floors_travelled"] for car in summary["cars"]] == [1, 2]


def test_the_trace_opens_whole_and_replays(hoistway):
    trace = STORED / "trace.jsonl"
    lines = [json.loads(line) for line in trace.read_text().splitlines()[1:]]
    assert [event._asdict() for event in TraceFile.open(trace).events()] == lines
    plugin = f"dispatch.algorithm={STORED / 'plugin.py'}:Fixed"
    assert "identical" in hoistway("replay", trace, "--set", plugin).stdout
    assert "Person 1" in hoistway("explain", trace).stdout
    hoistway("report", trace, "--out", "r.html")
