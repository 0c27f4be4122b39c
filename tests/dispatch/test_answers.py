"""What an algorithm can do beyond giving calls to cars. A floor takes 2 s, a stop 1 + 3 + 1 s."""

import re
import warnings
from pathlib import Path

import pytest

from controller import HoldsCars, ParksCars, PluginError, Run, Wakes, compare, load_config, simulate
from tests.bench import building, play


class FirstCar:
    def assign(self, view):
        return {call: 1 for call in view.calls if view.cars[0].in_service}


class TakesBack:
    """From 3 s until 10 s, no car may have a call."""

    def assign(self, view):
        return dict.fromkeys(view.calls, None if 3 <= view.now < 10 else 1)

    def wake_at(self, view):
        return 3 if view.now < 3 else None


class Holds(FirstCar):
    def __init__(self, until, when=lambda view: True):
        self.until, self.when = until, when

    def hold_cars(self, view):
        return {1: self.until} if self.when(view) and view.cars[0].in_service else {}


class Ticks(FirstCar):
    def __init__(self, answer=lambda view: view.now // 10 * 10 + 10):
        self.answer, self.times = answer, []

    def wake_at(self, view):
        self.times.append(view.now)
        return self.answer(view)


async def test_a_car_stops_as_soon_as_it_can_when_its_call_is_taken_back():
    trace = await play("up 7", TakesBack())
    assert trace.of("call_taken_back", "floor", "car") == [(3, 7, 1)]
    assert trace.of("call_assigned") == [0, 10]
    assert trace.stops == [(4, 3), (18, 7)]


async def test_a_car_that_has_stopped_for_a_call_that_was_taken_back_need_not_open():
    trace = await play("at 2 up 2; at 5 car 1 3", TakesBack())
    assert (trace.stops[:2], trace.of("door_opening")[0]) == ([(4, 2), (7, 3)], 7)


def test_a_manual_run_can_take_a_call_back():
    run = Run(building(duration=10), arrivals=[(0, 7, 1), (3, 8, 1)], manual=True)
    run.answer({run.next_decision().calls[0]: 1})
    while (view := run.next_decision()).now < 3:
        run.answer({})
    run.answer({view.calls[0]: None})
    assert [call.car for call in run.next_decision().calls] == [None, None]


async def test_a_held_car_keeps_its_door_open_and_takes_latecomers():
    trace = await play("person 1 3; at 15 person 1 3", Holds(20))
    assert (trace.of("car_held"), trace.of("car_released")) == ([0], [20])
    assert trace.of("person_boarded") == [1, 15]
    assert trace.of("door_closing")[0] == 20
    assert trace.of("car_departed") == [21]


async def test_a_held_car_with_closed_doors_does_not_set_off():
    assert (await play("car 1 3", Holds(20))).of("car_departed") == [20]


async def test_a_moving_car_is_held_at_its_next_stop():
    trace = await play("car 1 3; car 1 5", Holds(20, lambda view: view.now > 0))
    assert trace.stops == [(4, 3), (25, 5)]


async def test_a_car_that_is_left_out_is_released_and_its_timer_does_not_prolong_the_run():
    script = "person 1 2; at 10 person 1 2"
    trace = await play(script, Holds(500, lambda view: view.cars[0].entered < 2))
    assert trace.of("car_departed") == [12]  # a second to board, and one to close
    assert trace[-1].t == 19


async def test_a_full_car_goes_though_its_algorithm_is_not_asked_again():
    holds = Holds(100)
    holds.follows_runs_only = True  # and the car became unavailable before it was full
    trace = await play("person 1 3;" * 4, holds, elevators__bypass_load=0.5)
    assert trace.of("car_departed") == [6]  # a second to open, four to board, one to close


async def test_a_crash_ends_a_hold_and_the_new_dispatcher_begins_it_again():
    trace = await play("person 1 3; at 5 crash on; at 6 crash off", Holds(100))
    assert (trace.of("car_held"), trace.of("car_released")) == ([0, 6], [5, 100])
    assert trace.of("car_departed") == [101]


async def test_a_fire_recall_overrules_a_hold():
    trace = await play("car 1 3; at 5 fire on 1; at 60 fire off", Holds(100))
    assert trace.of("car_released")[0] == 5


async def test_a_car_that_loses_its_dispatcher_is_not_held():
    trace = await play("person 1 3; at 5 unplug 1 on; at 200 unplug 1 off", Holds(100))
    assert trace.of("car_departed")[0] < 15


async def test_the_close_button_shuts_a_held_car_but_does_not_send_it_off():
    trace = await play("person 1 3; at 8 close 1", Holds(20))
    assert (trace.of("door_closing")[0], trace.of("car_departed")) == (8, [20])


def test_explain_tells_of_a_hold_and_of_a_call_that_is_taken_back(hoistway, tmp_path):
    simulate(building(), Holds(20), script="person 4 1", trace=tmp_path / "held")
    assert "was held at another floor by the dispatcher" in hoistway("explain", "held").stdout
    config = building(elevators__start_floor=2)
    simulate(config, Holds(20), script="car 1 3\nat 1 person 2 1", trace=tmp_path / "here")
    assert "was held at this floor by the dispatcher" in hoistway("explain", "here").stdout
    simulate(building(), TakesBack(), script="person 7 1", trace=tmp_path / "taken")
    told = hoistway("explain", "taken").stdout
    assert "The call is taken back from car 1." in told
    assert "no car had the call" in told


async def test_an_algorithm_is_woken_with_no_call_lit_but_cannot_keep_the_run_going():
    ticks = Ticks()
    trace = await play("", ticks, duration=35)
    assert (ticks.times, trace[-1].t) == ([0, 10, 20, 30], 35)


async def test_only_the_latest_wish_to_be_woken_counts():
    ticks = Ticks(lambda view: 30 if view.now < 5 else 40 if view.now < 40 else None)
    await play("at 5 open 1", ticks, duration=50)
    assert [t for t in ticks.times if t > 15] == [40]


async def test_it_is_never_woken_before_the_time_that_it_named():
    ticks = Ticks(lambda view: next(t for n in range(99) if (t := n * 0.1) > view.now))
    await play("", ticks, duration=1.05)
    assert ticks.times == pytest.approx([n / 10 for n in range(11)], abs=2e-6)


async def test_the_trace_ends_a_hold_that_no_longer_binds():
    assert (await play("person 1 3;" * 4, Holds(100))).of("car_released")[0] == 4  # it is full


def test_a_fork_keeps_its_holds_and_its_alarm():
    run = Run(building(), Holds(20))
    run.send("person 1 3\nwait 5")
    fork = run.fork()
    assert fork.finish() == run.finish()
    assert fork.events == run.events


class Parks(FirstCar):
    def park(self, view):
        return {1: 1, 2: 1}


class Stubborn:
    def assign(self, view):
        return dict.fromkeys(view.calls, 1)


class StubbornHolder(FirstCar):
    def hold_cars(self, view):
        return {1: 4}


@pytest.mark.parametrize(
    ("algorithm", "script", "text"),
    [
        (Stubborn(), "withdraw 1 on;up 3;at 5 withdraw 1 off", "a call to a car that is out of"),
        (Parks(), "car 1 5;at 3 down 8", "parked a car that is not idle"),
        (StubbornHolder(), "withdraw 1 on;at 2 up 3;at 5 withdraw 1 off", "held a car that is out"),
        (Ticks(lambda view: view.now), "up 3", "a time that is not after view.now"),
    ],
)
def test_an_answer_that_is_ignored_gets_one_warning(algorithm, script, text):
    with pytest.warns(UserWarning, match=text) as given:
        simulate(building(elevators__count=2), algorithm, script=script.replace(";", "\n"))
    assert len(given) == 1


def test_studies_and_the_fuzzer_pass_that_warning_on(hoistway):
    named, text = f"dispatch.algorithm={__file__}:Parks", "parked a car that is not idle"
    study = ["compare", "office", "--duration=60", "--runs=2", "--vary", named]
    for command in (study, ["fuzz", "office", "--runs=2", "--set", named]):
        assert hoistway(*command, "--jobs=1").stderr.count(text) == 1
    with pytest.warns(UserWarning, match=text) as given:
        compare(load_config("office", {"duration": 60}), [Parks], seeds=2, jobs=1)
    assert len(given) == 1


def test_good_answers_get_none():
    with warnings.catch_warnings(action="error"):
        for algorithm in (Holds(20), TakesBack(), Ticks()):
            assert simulate(building(), algorithm, script="person 3 1").summary.people.delivered


@pytest.mark.parametrize(
    "time", ["soon", True, float("nan"), float("inf"), 1e308, pytest.param(10**400, id="huge")]
)
def test_a_time_must_be_a_finite_number(time):
    for algorithm, member in [(Holds(time), "hold_cars"), (Ticks(lambda view: time), "wake_at")]:
        with pytest.raises(PluginError, match=f"(?s){member} .* finite time"):
            simulate(building(), algorithm, script="up 3")


def test_the_protocols_say_what_an_algorithm_can_do():
    kinds = (ParksCars, HoldsCars, Wakes)
    found = [[isinstance(a, kind) for kind in kinds] for a in (Parks(), Holds(1), Ticks())]
    assert found == [[True, False, False], [False, True, False], [False, False, True]]


def test_the_manual_s_example_fills_cars_at_the_lobby():
    manual = (Path(__file__).parents[2] / "docs/dispatch.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names := {})
    for people, closes in [(1, 16), (2, 4)]:  # the door is open at 1 s, and the car takes four
        run = Run(building(), names["FillsUp"](), arrivals=[(0, 1, 3)] * people)
        run.finish()
        assert next(e.t for e in run.events if e.event == "door_closing") == closes


def test_a_hold_that_has_run_out_is_no_reason_to_warn_of_a_car_out_of_service():
    script = "at 5 withdraw 1 on\nat 6 up 3\nat 9 withdraw 1 off"
    with warnings.catch_warnings(action="error"):
        run = simulate(building(elevators__count=2), StubbornHolder(), script=script)
    assert run.summary.violations == []
