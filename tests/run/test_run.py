"""`Run`, a step at a time."""

import csv
import logging
from operator import itemgetter

import pytest
import structlog
from structlog.testing import LogCapture

from controller import InputError, PluginError, Run, load_config, simulate
from controller.events.trace_file import TraceFile
from controller.run.replay import Replay
from tests.bench import Trace, building, read_trace

# The car is at floor 3 at 4 s and open at 5 s, leaves at 9 s, and is open at floor 6 at 16 s.
ONE = [(0, 3, 6)]


def test_time_moves_only_when_it_is_told_to():
    run = Run(building())
    run.send("up 3")
    run.advance(3.9)
    assert (run.now, Trace(run.events).stops) == (3.9, [])
    assert "going up" in run.send("status")
    run.advance(4)
    assert Trace(run.events).stops == [(4, 3)]
    assert run.finish() == run.summary == run.finish()
    assert (run.now, run.events[-1].reason) == (9, "finished")


def test_steps_of_any_size_give_the_trace_of_simulate(tmp_path):
    config = load_config("office", {"duration": 120})
    simulate(config, script="at 30 down 9", trace=tmp_path / "whole")
    run = Run(config, trace=tmp_path / "steps")
    for t in range(0, 120, 5):
        run.advance(t)
        run.send("down 9" * (t == 30))
    run.finish()
    assert (tmp_path / "steps").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_run_that_is_left_early_has_a_whole_trace(tmp_path):
    with Run(building(), trace=tmp_path / "t") as run:
        run.advance(5)
    assert read_trace(tmp_path / "t")[1] == [{"t": 5, "event": "run_ended", "reason": "quit"}]


def test_simulate_checks_its_script_before_it_touches_the_trace(tmp_path):
    (trace := tmp_path / "t").write_text("good")
    with pytest.raises(InputError, match="script, line 2: unknown command"):
        simulate(building(), script="up 2\nupp 3", trace=trace)
    assert trace.read_text() == "good"


def test_totals_count_those_who_are_still_on_their_way():
    run, seen = Run(building(), arrivals=ONE * 2), []
    for t in (2, 5.5, 10, 100):
        run.advance(t)
        seen.append((run.totals.waited, run.totals.ridden))
    # They board at 5 and 6 s, and leave at 16 and 17 s.
    assert seen == [(4, 0), (10.5, 0.5), (11, 9), (11, 22)]
    assert run.totals.energy_kwh == run.summary.energy_kwh > 0


def test_somebody_who_is_put_out_waits_again():
    run = Run(building(), arrivals=ONE)
    run.send("at 7 breakdown 1 on\nat 17")
    assert (run.totals.waited, run.totals.ridden) == (15, 2)


def test_each_person_has_a_row():
    run = Run(building(duration=4), arrivals=[*ONE, (4, 8, 1)])
    run.advance(20)
    first, second = run.passengers
    assert first == {
        "person": 1,
        "time": 0,
        "origin": 3,
        "destination": 6,
        "car": 1,
        "boarded": 5,
        "left": 16,
        "wait": 4,
        "wait_to_board": 5,
        "transit": 11,
        "time_to_destination": 15,
        "outcome": "delivered",
    }
    assert (second["outcome"], second["wait"]) == ("waiting", None)


def test_rows_are_those_of_the_passengers_file_and_read_back(in_process, tmp_path):
    keys = {"duration": 60, "statistics": {}}
    run = Run(load_config("hotel", keys))
    run.finish()
    in_process("hotel", "--duration", 60, "--set", "statistics={}", "--passengers", "p.csv")
    with (tmp_path / "p.csv").open(encoding="utf-8-sig") as file:
        written = [(row["origin"], float(row["wait"])) for row in csv.DictReader(file)]
    assert [(str(row["origin"]), row["wait"]) for row in run.passengers] == written != []
    cells = itemgetter("time", "origin", "destination", "population")
    rows = list(map(cells, run.passengers))
    again = Run(load_config("hotel", keys), arrivals=rows)
    again.finish()
    assert again.passengers == run.passengers


def test_arrivals_are_sorted_named_as_on_the_console_and_replayed(tmp_path):
    config = building(duration=9, building__floors=["B", "G", 1, 2], building__lobby="G")
    run = Run(config, arrivals=[(2.5, 1.0, "b"), [1, "G", 2]], trace=tmp_path / "t")
    run.finish()
    assert Trace(run.events).of("person_arrived", "floor", "destination") == [
        (1, 2, 4),
        (2.5, 3, 1),
    ]
    replay = Replay(TraceFile.open(tmp_path / "t"), {})
    replay.run("inline")
    assert (replay.difference, replay.matched) == (None, len(run.events))


def test_arrivals_after_the_end_are_warned_of():
    with pytest.warns(UserWarning, match="1 of 2 arrivals are after the end") as warned:
        Run(building(duration=5), arrivals=[*ONE, (6, 1, 2)])
    assert warned[0].filename == __file__


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ONE, (1, 2)], r"arrivals\[1\]: expected \(seconds, origin, destination\)"),
        ([(-1, 1, 2)], "expected seconds from 0"),
        ([(float("nan"), 1, 2)], "expected seconds from 0"),
        ([("0", 1, 2)], "expected seconds from 0"),
        ([(0, 0, 2)], "there is no floor '0'"),
        ([(0, 2, 2)], "two different floors"),
        ("people.csv", "set traffic.path"),
    ],
)
def test_a_wrong_arrival_is_named(rows, message):
    with pytest.raises(InputError, match=message):
        Run(building(), arrivals=rows)


def test_a_tick_model_takes_arrivals_on_its_ticks():
    assert Run(load_config("rounds"), arrivals=[(0, 1, 3)]).finish().people.delivered == 1
    with pytest.raises(InputError, match="no fractions of a tick"):
        Run(load_config("rounds"), arrivals=[(0.5, 1, 3)])
    with pytest.raises(InputError, match="one arrival in a tick"):
        Run(load_config("request_queue"), arrivals=[(1, 1, 3)] * 2)


def test_a_logger_gets_the_narration_with_its_fields():
    capture = LogCapture()
    logger = structlog.wrap_logger(None, processors=[capture]).bind(lesson=3)
    simulate(building(), script="up 3", logger=logger)
    assert capture.entries[1] == {
        "event": "The up button on floor 3 lights up.",
        "event_name": "hall_button_lit",
        "t": 0,
        "floor": 3,
        "direction": "up",
        "lesson": 3,
        "log_level": "info",
    }


def test_wrong_input_changes_nothing():
    run = Run(building())
    run.advance(5)
    for time, message in [(4, "in the past"), ("soon", "advance: expected a number")]:
        with pytest.raises(InputError, match=message):
            run.advance(time)
    with pytest.raises(InputError, match="no floor"):
        run.send("up 9")
    assert (run.now, run.events) == (5, [])
    assert run.finish().violations == []


@pytest.mark.parametrize("use", [("send", "up 2"), ("advance", 9), ("answer", {})])
def test_use_after_the_end_is_refused(use):
    run = Run(building())
    run.finish()
    with pytest.raises(InputError, match="the run has ended"):
        getattr(run, use[0])(use[1])


def test_an_algorithm_cannot_move_its_own_run():
    class Meddler:
        def assign(self, view):
            run.fork()

    run = Run(building(), Meddler())
    with pytest.raises(PluginError, match="by its own algorithm"):
        run.send("up 2")
    assert run.events[-1].reason == "plugin_failed"
    with pytest.raises(InputError, match="cut short at 0 s"):
        run.finish()


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ({"keypad": True}, "keypads"),
        ({"follow_runs_only": True}, "follows_runs_only"),
        ({"Park": lambda self, view: {}}, "park"),
        ({"parks": lambda self, view: {}}, "park"),
    ],
)
def test_a_misspelt_member_of_an_algorithm_is_warned_of(members, meant):
    mine = type("Mine", (), {"assign": lambda self, view: {}, "parked": False, **members})
    with pytest.warns(UserWarning) as warned:
        Run(building(), mine())
    assert [str(each.message).rpartition("; ")[2] for each in warned] == [f"did you mean {meant}?"]


@pytest.mark.parametrize(
    ("script", "t"),
    [("up 3", 0), ("car 1 3", 0), ("person 3 5", 0), ("person 1 5; at 2 stop 1 on", 5)],
)
def test_any_one_button_or_person_that_is_left_stalls_the_run(script, t):
    run = Run(building())
    run.send("\n".join([*["stop 1 on"] * (not t), *script.split(";")]))
    assert run.finish().stalled
    assert run.now == t


def test_a_run_gives_up_a_while_after_its_last_progress():
    class Nobody:
        def assign(self, view):
            return {}

    run = Run(building(), Nobody())
    run.send("up 3\nat 50 car 1 5")
    [violation] = run.finish().violations
    # The service bound of this building is 2 * (16 * 15 + 20) + 60 = 580 s.
    assert (violation.rule, run.now) == ("unanswered", 50 + 1.25 * 580)


def test_a_logger_of_the_standard_library_is_refused():
    with pytest.raises(TypeError, match="expected a structlog logger"):
        Run(building(), logger=logging.getLogger())
