"""Files as users of each release stored them. Never edit them: they must keep working."""

import json
import runpy
from pathlib import Path

import pytest

from controller.config.files import shipped_examples
from controller.events.trace_file import TraceFile

STORED = Path(__file__).with_name("format_1")


def test_the_config_script_arrivals_and_plug_in_still_run(hoistway):
    done = hoistway(STORED / "building.toml", "--script", STORED / "script.txt", "--json")
    summary = json.loads(done.stdout)
    # Car 2 is there at once, stays 5 s, and takes 4 s for two floors.
    assert (summary["wait"]["mean"], summary["transit"]["mean"]) == (0, 9)
    assert [car["floors_travelled"] for car in summary["cars"]] == [1, 2]


def test_banks_a_survey_a_passenger_table_and_a_plug_in_that_holds_still_run(hoistway):
    config = STORED / "banks/building.toml"
    for more in (
        ["--script", config.with_name("script.txt")],  # four are counted, and it adds two
        ["--set", f"traffic.path={config.with_name('passengers.csv')}"],
    ):
        summary = json.loads(hoistway(config, *more, "--json").stdout)
        assert (summary["people"]["delivered"], list(summary["banks"])) == (6, ["low", "high"])


def test_the_lab_s_config_and_script_still_run(hoistway):
    program = f"{shipped_examples()['ttk4235.py']}:Elevator"
    files = [STORED / "lab/building.toml", "--script", STORED / "lab/script.txt"]
    assert "No rule was broken" in hoistway(*files, "--program", program).stdout


def test_a_program_and_its_criteria_still_run(monkeypatch, capsys):
    monkeypatch.chdir(STORED / "banks")
    runpy.run_path("program.py")
    assert capsys.readouterr().out.splitlines() == ["[1]", "[4, 7]", "6", "True"]


@pytest.mark.parametrize("folder", ["", "banks", "lab", "../format_2"])
def test_a_trace_opens_whole(hoistway, tmp_path, folder):
    """It need not replay: a corrected result is no break."""
    trace = STORED / folder / "trace.jsonl"
    lines = [json.loads(line) for line in trace.read_text().splitlines()[1:]]
    read = [event._asdict() for event in TraceFile.open(trace).events()]
    assert [event for event in read if event in lines] == lines  # format 1 gains some
    hoistway("report", trace, "--out", "r.html")
    assert 'id="playback"' in (tmp_path / "r.html").read_text(encoding="utf-8")
    if folder != "lab":  # nobody came there
        assert "Person 1" in hoistway("explain", trace, "--person", 1).stdout
