"""`call_passed`: once for each passing, at the last moment to choose that stop, with the reason."""

import pytest

from tests.bench import play
from tests.plug_ins import Spy


def passed(trace):
    return trace.of("call_passed", "car", "floor", "reason")


@pytest.mark.parametrize(("start", "to", "way", "t"), [(1, 8, "up", 6), (8, 1, "down", 8)])
@pytest.mark.parametrize(("holder", "reason"), [(None, "unassigned"), (1, "other_car")])
async def test_a_call_that_is_not_the_car_s_own(start, to, way, t, holder, reason):
    keys = {"elevators__count": 2, "elevators__start_floor": [to, start]}
    script = f"car 2 {to}; at 5 {way} 4; at 10 quit"
    assert passed(await play(script, Spy(holder), **keys)) == [(t, 2, 4, reason)]


@pytest.mark.parametrize(("start", "to", "way", "t"), [(1, 8, "down", 6), (8, 1, "up", 8)])
async def test_a_call_for_the_other_direction(start, to, way, t):
    trace = await play(f"car 1 {to}; {way} 4", elevators__start_floor=start)
    assert trace.of("call_passed", "call", "direction", "reason") == [
        (t, 4, way, "other_direction")
    ]


@pytest.mark.parametrize("switch", ["withdraw", "independent"])
async def test_a_car_that_somebody_has_taken_out_of_service(switch):
    trace = await play(f"car 1 8; {switch} 1 on; up 4; down 5")
    assert passed(trace) == [(6, 1, 4, "mode"), (8, 1, 5, "mode")]


async def test_a_car_on_its_way_home_in_an_outage():
    trace = await play("outage on; down 3; at 15 quit", elevators__start_floor=5)
    assert passed(trace) == [(14, 1, 3, "mode")]


async def test_a_call_that_was_lit_before_the_run_and_the_start_delay():
    keys = {"elevators__start_delay": 1.5, "elevators__run_overhead": 3}
    trace = await play("down 3; at 7 car 1 8; at 30 quit", Spy(car=None), **keys)
    assert trace.of("call_passed") == [12.5]  # 7 + 1.5, and 2 s a floor


@pytest.mark.parametrize(("t", "times"), [(5.999999, [6]), (6, []), (7, [])])
async def test_a_call_that_comes_too_late_to_be_chosen_is_not_passed(t, times):
    assert (await play(f"car 1 8; at {t} down 4")).of("call_passed") == times


async def test_a_call_is_passed_once_though_the_run_changes_its_target():
    trace = await play("car 1 8; down 3; at 1 car 1 7; at 2 car 1 6")
    assert trace.of("call_passed") == [4]


async def test_a_call_is_passed_when_the_run_is_extended_beyond_it():
    assert passed(await play("down 4; at 1 down 6")) == [(6, 1, 4, "other_direction")]


@pytest.mark.parametrize("news", ["car 1 4", "stop 1 on", "fire on", "crash on", "open 2"])
async def test_nothing_is_passed_if_the_run_the_call_or_the_dispatcher_has_gone(news):
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 4]}
    script = f"car 1 8; down 4; at 4.5 {news}; at 9 quit"
    assert passed(await play(script, Spy(car=None), **keys)) == []


async def test_the_moment_of_an_earlier_run_does_not_count_for_the_next():
    # Without the stop at floor 2 it would pass floor 6 at 10 s, when it is on its second run.
    trace = await play("car 1 8; down 6; at 1 car 1 2")
    assert trace.of("call_passed") == [15]


async def test_a_start_that_is_called_off_and_made_again_at_once_passes_a_call_once():
    trace = await play("car 1 8; down 4; stop 1 on; stop 1 off", elevators__start_delay=1)
    assert trace.of("call_passed") == [7]
