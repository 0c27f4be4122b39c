import json
import random
import re
from html import unescape

import pytest

from controller.events.sentences import PUT_OFF
from controller.events.trace_file import TraceFile
from controller.report import playback, run_facts
from controller.report.run_charts import run_charts
from controller.report.run_facts import TimeLabels, facts_of
from controller.report.tracks import TrackRecorder
from controller.run.model import model_of
from tests.buildings import TWO_BANKS

MODELS = ["three_floor", "state_machine", "request_queue", "operator", "rounds"]
EMPTY = {"traffic.kind": "none"}
HOTEL = {"duration": 600, "statistics.warm_up": 100, "statistics.cool_down": 50}


def text_of(page):
    """What the page says without its scripts."""
    main = page.read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]
    return " ".join(unescape(re.sub(r"(?s)<script.*?</script>|<.*?>", " ", main)).split())


def recording_of(page):
    text = page.read_text(encoding="utf-8")
    return json.loads(re.search(r'id="recording".*?>(.*?)</script>', text)[1])


def track(recording, name):
    times, indices = recording["tracks"][name]
    return [(t, recording["values"][index]) for t, index in zip(times, indices, strict=True)]


def rewrite(path, change):
    header, *events = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(json.dumps(line) + "\n" for line in [header, *change(events)]))
    return path


@pytest.mark.parametrize(("config", "settings"), [*((m, {}) for m in MODELS), ("hotel", HOTEL)])
def test_the_figures_are_those_of_the_run(trace, config, settings):
    assert facts_of(TraceFile.open(trace(config, settings))).summary == trace.summary


def test_the_tracks_of_one_trip(trace, report):
    # 5 s a floor and 8 s a stop: the car is at floor 2 from 6 to 14, and at floor 3 from 19.
    recording = recording_of(report(trace("three_floor", EMPTY, "at 1 person 2 3")))
    runs = [(t, lasts, path[0], path[-1]) for t, (lasts, path) in track(recording, "path 1")]
    assert runs == [(0, 0, 1, 1), (1, 5, 1, 2), (14, 5, 2, 3)]
    assert dict(track(recording, "landing 2")) == {
        0: [0, False, False],
        1: [1, True, False],
        6: [0, False, False],
    }
    doors = {0: "closed", 6: "open", 14: "closed", 19: "open", 27: "closed"}
    assert dict(track(recording, "door 1")) == doors
    assert dict(track(recording, "buttons 1")) == {0: [], 6: [3], 19: []}


def test_the_charts_of_two_waits(trace):
    # Person 1 waits 5 s. Person 2 comes at 3; the car leaves floor 2 at 13 and is there at 18.
    file = TraceFile.open(trace("three_floor", EMPTY, "person 2 3", "at 3 person 3 1"))
    charts = run_charts(facts_of(file), file.site, TimeLabels.of(file.config))
    data = {chart.title: chart.data[0] for chart in charts}
    assert [data["Distribution of waits"][key] for key in "xy"] == [[5, 15], [1, 1]]
    assert [data["Waits by floor"][key] for key in "xy"] == [[5, 15], [2, 3]]
    assert data["Waits by time"]["y"] == [10]
    assert data["Queue length"]["y"][:20] == [1] * 3 + [2] * 2 + [1] * 13 + [0] * 2


def test_times_are_on_the_clock_when_the_config_has_one():
    assert [TimeLabels(False, 23 * 3600).label(t) for t in (0, 90, 7200)] == [
        "23:00",
        "23:01:30",
        "01:00",
    ]


def test_saturation_is_said_first(trace, report):
    text = text_of(report(trace("rounds", {"elevators.count": 1, "traffic.people": 3})))
    assert text.index("Saturated: people came faster") < text.index("Car positions")
    assert text.count("Watch") == 10


def test_the_longest_waits_leave_out_those_who_did_not_wait(trace, report):
    # The car stands at floor 1, so only person 2 waits.
    text = text_of(report(trace("three_floor", EMPTY, "person 1 2", "at 60 person 3 1")))
    assert text.count("Watch") == 1
    assert "Watch Person 2" in text
    text = text_of(report(trace("three_floor", EMPTY, "person 1 2")))
    assert "The longest waits Nobody had to wait." in text


def test_a_way_of_several_legs_is_shown_once(trace, report):
    text = text_of(report(trace("three_floor", TWO_BANKS, "person 2 5")))
    assert (text.count("Watch"), text.count("Their whole way")) == (1, 1)
    assert "Their whole way 5.0 s waits on floor 2 for bank low 13.0 s rides in car 1" in text
    assert "10.0 s walks across floor 1 to bank high" in text
    assert "whole way" not in text_of(report(trace("three_floor", TWO_BANKS, "person 2 3")))


def test_the_page_and_the_terminal_say_who_was_measured(in_process, tmp_path):
    (tmp_path / "a.csv").write_text("1,1,2\n30,1,2\n40,1,2\n90,1,2\n")
    keys = ["traffic.path=a.csv", "statistics.warm_up=20", "statistics.cool_down=15"]
    options = ["--quiet", "--duration=100", "--report=r.html", *(f"--set={key}" for key in keys)]
    said = (
        "Measured: 2 of the 4 people delivered. The times leave out those who came "
        "in the warm-up (before 20.0 s) or in the cool-down (after 85.0 s)."
    )
    assert said in in_process("three_floor", *options).out
    assert said in text_of(tmp_path / "r.html")
    assert "of 4 people delivered; 2 measured" in text_of(tmp_path / "r.html")


def test_every_warning_of_a_run_is_on_its_page(in_process, tmp_path):
    (tmp_path / "<b>.csv").write_text("1,1,2\n900,1,2\n")
    (tmp_path / "wrong.py").write_text(
        "class Car:\n def assign(self, view): return dict.fromkeys(view.calls, 1)\n"
        " def parks(self, view): pass"
    )
    keys = ["traffic.path=<b>.csv", "doors.pre_opening=1", "dispatch.algorithm=wrong.py:Car"]
    options = ["--quiet", "--duration=9", "--trace=t", *(f"--set={key}" for key in keys)]
    told = in_process("three_floor", *options, "--report=r.html").err
    warnings = re.findall("warning: (.*)", told)
    assert len(warnings) == 3  # of the config, the file and the plug-in
    text = text_of(tmp_path / "r.html")
    assert [text.count(f"Warning: {each}") for each in warnings] == [1] * 3
    assert text.count("Warning:") == 3
    in_process("report", "t", "--out=r.html")
    assert "Warning: doors.pre_opening is more than doors.opening" in text_of(tmp_path / "r.html")


def test_a_warning_in_mid_run_is_on_the_page_too(in_process, tmp_path, monkeypatch):
    monkeypatch.setattr("controller.classic.ticks.LONG_QUEUE", 0)
    told = in_process("operator", "--quiet", "--duration=5", "--report=r.html").err
    [warning] = re.findall("warning: (.*)", told)
    assert warning in text_of(tmp_path / "r.html")


def test_a_stall_is_said_first(trace, report):
    text = text_of(report(trace("three_floor", EMPTY, "breakdown 1 on", "person 2 3")))
    assert text.index("people or calls that nothing will serve") < text.index("Car positions")


def test_faults_are_said_first_and_listed(trace, report, monkeypatch):
    monkeypatch.setattr("controller.report.run_page.LISTED_FAULTS", 3)
    lines = ["at 1 loss 0.2", "at 2 loss 0", "at 3 fire on", "at 4 fire on 1", "at 5 fire off"]
    lines += ["at 6 stop 1 on", "at 7 loss 0.5"]
    text = text_of(report(trace("three_floor", EMPTY, *lines)))
    assert text.index("4 faults : loss (2 times), fire, stop.") < text.index("Car positions")
    assert re.search("loss 20% 1.0 s 2.0 s .* fire 3.0 s 5.0 s .* 6.0 s still on", text)
    assert "These are the first 3." in text
    assert "Faults" not in text_of(report(trace("three_floor", EMPTY)))


def test_a_violation_is_said_first(trace, report):
    path = trace("three_floor", EMPTY, "person 1 2")
    rewrite(path, lambda events: [e for e in events if e["event"] != "door_closed"])
    text = text_of(report(path))
    assert text.index("car 1 moved with a door not closed") < text.index("Car positions")
    assert "no rule was broken" not in text


def test_the_config_is_shown_even_if_toml_cannot_write_it(trace, report):
    path = trace("three_floor", EMPTY | {"dispatch.options.eta.parking": "spread"})
    assert 'parking = "spread"' in text_of(report(path))
    path.write_text(path.read_text().replace('"spread"', "null"))
    assert '"parking": null' in text_of(report(path))


def test_a_trace_with_no_events(trace, report, capsys):
    text = text_of(report(rewrite(trace("three_floor", EMPTY), lambda events: [])))
    assert "has no run_ended event" in text
    assert "Nobody arrived" in text
    assert "has no run_ended event" in capsys.readouterr().err


@pytest.mark.parametrize("limit", ["MAX_EVENTS", "MAX_BYTES"])
def test_a_long_run_is_thinned_around_its_longest_wait(trace, report, monkeypatch, limit):
    monkeypatch.setattr("controller.report.run_facts.BLOCK", 100)
    monkeypatch.setattr(playback, "BLOCK", 100)
    lines = ["at 600 breakdown 1 on", "at 700 breakdown 1 off"]
    path = trace("three_floor", {"duration": 720}, *lines)
    whole = recording_of(report(path))
    size = whole["events"] if limit == "MAX_EVENTS" else len(json.dumps(whole))
    monkeypatch.setattr(playback, limit, size // 2)
    monkeypatch.setattr(run_facts, "MAX_REMEMBERED", 100)
    page = report(path)
    thinned = recording_of(page)
    assert f"hold {thinned['events']:,} of the {whole['events']:,} events" in text_of(page)
    assert thinned["events"] < whole["events"]
    longest = float(re.search(r'href="#t=([\d.]+)"', page.read_text(encoding="utf-8"))[1])
    [(start, end)] = [(a, b) for a, b in thinned["spans"] if 0 < a < longest < b]
    for name in whole["tracks"]:
        kept, all_of_it = (
            [entry for entry in track(each, name) if start < entry[0] < end]
            for each in (thinned, whole)
        )
        assert kept == all_of_it


@pytest.mark.parametrize("later_faults", [0, 40])
def test_a_thinned_run_keeps_the_stretches_around_faults(trace, report, monkeypatch, later_faults):
    monkeypatch.setattr("controller.report.run_facts.BLOCK", 50)
    monkeypatch.setattr(playback, "BLOCK", 50)
    monkeypatch.setattr(playback, "MAX_EVENTS", 1000)
    # Only the person at 5000 has to wait, and far from any fault.
    lines = [f"at {t} up 1" for t in range(0, 4900, 10)] + ["at 5000 person 3 1"]
    lines += ["at 2005 loss 0.01", "at 2505 loss 0"]
    lines += [f"at {3005 + 40 * n} loss {0.01 * (1 - n % 2)}" for n in range(later_faults)]
    lines.sort(key=lambda line: int(line.split()[1]))
    recording = recording_of(report(trace("three_floor", EMPTY | {"duration": 5100}, *lines)))

    def is_kept(start, end):
        return any(a <= start and end <= b for a, b in recording["spans"])

    assert recording["events"] <= 1000
    assert is_kept(0, 100) and is_kept(5000, 5010) and is_kept(2005, 2005)
    assert not is_kept(2250, 2250)
    if not later_faults:  # too many share the room, and the first ones get it
        assert is_kept(1965, 2045) and is_kept(2465, 2545)


@pytest.mark.parametrize("config", ["hotel", "state_machine", "operator"])
def test_a_garbled_trace_gets_a_page_that_says_so(trace, report, config):
    faults = ["at 30 stop 1 on", "at 31 stop 2 on", "at 50 fire on", "at 90 quit"]
    path = trace(config, {}, *faults * (config == "hotel"))

    def garble(events):
        drawn = random.Random(1).choices(events, k=600)
        return [event | {"t": n // 3} for n, event in enumerate(drawn)]

    assert "VIOLATION" in text_of(report(rewrite(path, garble)))


def test_the_report_needs_neither_plug_in_nor_arrivals_file(hoistway, tmp_path):
    plugin, arrivals = tmp_path / "mine.py", tmp_path / "people.csv"
    plugin.write_text("class One:\n def assign(self, view): return dict.fromkeys(view.calls, 1)")
    arrivals.write_text("1,3,1\n")
    hoistway(
        *("three_floor", "--quiet", "--trace", "run.jsonl", "--report", "first.html"),
        *("--set", "dispatch.algorithm=mine.py:One"),
        *("--set", "traffic.kind=file", "--set", "traffic.path=people.csv"),
    )
    plugin.unlink()
    arrivals.unlink()
    hoistway("report", "run.jsonl", "--out", "second.html")
    first, second = (text_of(tmp_path / name) for name in ("first.html", "second.html"))
    assert first.removeprefix("three_floor") == second.removeprefix("run.jsonl")
    assert "Person 1 waited 10.0 s on floor 3 for floor 1." in second


def test_bad_input_touches_no_file(hoistway, trace, tmp_path):
    path = trace("three_floor")
    assert "is an input" in hoistway("report", path, "--out", path, status=2).stderr
    (tmp_path / "old.html").write_text("old")
    path.write_text(path.read_text() + "nonsense\n")
    assert "not a JSON object" in hoistway("report", path, "--out", "old.html", status=2).stderr
    assert (tmp_path / "old.html").read_text() == "old"


def test_a_put_off_arrival_is_told_once_and_without_a_time(trace):
    file = TraceFile.open(
        trace("three_floor", {"traffic.kind": "none"}, "person 3 1", "person 3 1")
    )
    recorder = TrackRecorder(model_of(file.config))
    for event in file.events():
        recorder.see(event)
    texts = list(recorder.tracks.values)
    told = [texts[index] for index in recorder.tracks.tracks["narration"][1]]
    assert [text for text in told if "put off" in text] == [PUT_OFF.format(3)]
