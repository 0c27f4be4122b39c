"""A run whose calls are assigned by hand."""

import pytest

from controller import InputError, Run, load_config
from controller.dispatch.algorithms.built_in import DISPATCHERS
from tests.bench import Trace, building

SCRIPT = "at 5 up 2\nwait 20\nperson 3 7\nstop 1 on\nwait 9\nstop 1 off\nstep"
# So heavy that cars leave full, which is what `park` learns from the views.
PEAK = {"duration": 120, "traffic.demand": 25, "traffic.mix": [90, 5, 5]}


@pytest.mark.parametrize("network", [{}, {"loss": 0.3, "delay": [0, 0.5]}])
@pytest.mark.parametrize("name", DISPATCHERS)
def test_answering_as_an_algorithm_would_gives_its_events(name, network):
    config = load_config("office", PEAK | {"dispatch.algorithm": name, "network": network})
    by_hand, by_itself, algorithm = Run(config, manual=True), Run(config), DISPATCHERS[name]()
    by_hand.send(SCRIPT)
    while (view := by_hand.next_decision()) is not None:
        by_hand.answer(algorithm.assign(view))
    by_itself.send(SCRIPT)
    assert by_itself.finish() == by_hand.summary
    assert by_hand.events == by_itself.events


@pytest.fixture
def run():
    config = building(duration=9, elevators__count=2, elevators__start_floor=[1, 8])
    return Run(config, arrivals=[(3, 6, 1)], manual=True)


def finished(run, car):
    while view := run.next_decision():
        run.answer(dict.fromkeys(view.calls, car))
    return run.summary


def test_a_fork_at_a_decision_can_try_each_answer(run):
    view = run.next_decision()
    assert (view.now, [call.floor for call in view.calls]) == (3, [6])
    assert [finished(run.fork(), car).wait.mean for car in (1, 2)] == [10, 4]
    assert run.next_decision() is view


def test_the_algorithm_watches_in_place_of_assigning():
    class Watcher:
        seen = ()

        def watch(self, view):
            self.seen += (view.now,)

        def assign(self, view):
            raise AssertionError

    run = Run(building(), watcher := Watcher(), manual=True)
    run.send("at 2 up 3")
    assert watcher.seen == (2,)


def test_advance_stops_at_a_decision(run):
    run.advance(100)
    assert run.now == 3
    with pytest.raises(RuntimeError, match="cannot advance while a decision is open"):
        run.advance(100)
    with pytest.raises(RuntimeError, match="cannot finish while a decision is open"):
        run.finish()
    assert finished(run, 2).people.delivered == 1
    assert run.next_decision() is None


def test_lines_wait_for_the_answer(run):
    run.send("wait 5\ncar 1 2")
    assert (run.now, Trace(run.events).of("command")) == (3, [])
    finished(run, 2)
    assert Trace(run.events).of("command") == [5]


def test_an_answer_out_of_turn_is_refused(run):
    with pytest.raises(RuntimeError, match="no decision is open"):
        run.answer({})
    run.answer(dict.fromkeys(run.next_decision().calls, 1))
    with pytest.raises(RuntimeError, match="no decision is open"):
        run.answer({})


def test_a_wrong_answer_leaves_the_decision_open(run):
    [call] = run.next_decision().calls
    wrong = [({call: 0}, "not a car number"), ({1: 1}, "not in view.calls"), (1, "it must be")]
    for answer, message in wrong:
        with pytest.raises(InputError, match=message):
            run.answer(answer)
    assert finished(run, 2).wait.mean == 4


def test_a_tick_model_has_no_decisions():
    with pytest.raises(InputError, match="no calls to assign"):
        Run(load_config("rounds"), manual=True)


def test_a_line_that_would_be_in_the_past_when_its_turn_came_is_refused_at_once(run):
    run.send("wait 20\nwait 5")
    with pytest.raises(InputError, match="time 24 is in the past; earlier lines go on to 25"):
        run.send("at 24 up 2")
    run.send("at 25 up 2")
    finished(run, 2)
    assert Trace(run.events).of("command") == [25]


def test_one_can_look_and_quit_at_a_decision(run):
    run.send("at 9 up 2")
    assert run.send("status").startswith("time 3.0")
    assert run.send("wait 1\nstatus") == ""  # that one is for later
    run.send("quit")
    assert (run.next_decision(), run.events[-1].reason) == (None, "quit")


def test_its_trace_says_why_it_cannot_be_replayed(in_process, tmp_path):
    finished(Run(building(), arrivals=[(0, 2, 1)], manual=True, trace=tmp_path / "t"), 1)
    assert "manual run" in in_process("replay", "t", status=2).err
    assert "Person 1" in in_process("explain", "t").out
