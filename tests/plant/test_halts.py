"""Where a car halts, and how it gets going again."""

import pytest

from tests.bench import play


@pytest.mark.parametrize(
    ("start", "to", "position", "way", "behind", "ahead"),
    [(2, 7, 3.25, "up", 3, 4), (7, 2, 5.75, "down", 6, 5)],
)
async def test_a_halted_car_goes_on_to_the_next_landing(start, to, position, way, behind, ahead):
    script = f"car 1 {to}; at 2.5 stop 1 on; at 10 stop 1 off"
    trace = await play(script, elevators__start_floor=start)
    assert trace.of("car_halted", "position") == [(2.5, position)]
    assert trace.of("car_departed", "floor", "direction")[1] == (10, behind, way)
    assert trace.stops == [(11.5, ahead), (22.5, to)]  # 3/4 of a floor; a stop; three floors
    assert trace.of("mode_changed", "mode")[1:] == [(10, "releveling"), (11.5, "normal")]


async def test_a_second_halt_counts_from_the_first():
    script = "car 1 5; at 0.5 stop 1 on; at 10 stop 1 off; at 11 stop 1 on; at 20 stop 1 off"
    trace = await play(script)
    assert trace.of("car_halted", "position") == [(0.5, 1.25), (11, 1.75)]
    assert trace.stops[0] == (20.5, 2)


async def test_a_position_is_given_to_a_thousandth_of_a_floor():
    trace = await play("car 1 5; at 1 stop 1 on", elevators__floor_time=3)
    assert trace.of("car_halted", "position") == [(1, 1.333)]


@pytest.mark.parametrize("fault", ["stop", "breakdown", "overload"])
async def test_a_start_is_called_off_without_a_halt(fault):
    trace = await play(f"car 1 3; at 1 {fault} 1 on; at 10 {fault} 1 off", elevators__start_delay=2)
    assert trace.of("car_halted") == []
    # An overloaded car has first to close its door.
    assert trace.of("car_departed") == [13 if fault == "overload" else 12]


async def test_the_timer_of_a_start_that_was_called_off_does_not_start_the_next():
    script = "car 1 3; at 1 stop 1 on; at 1.5 stop 1 off"
    assert (await play(script, elevators__start_delay=2)).of("car_departed") == [3.5]


async def test_a_run_under_way_is_finished_before_the_weight_counts():
    trace = await play("car 1 3; at 1 overload 1 on; at 20 overload 1 off")
    assert trace.stops == [(4, 3)]
    assert trace.of("mode_changed", "mode") == [(4, "overloaded"), (20, "normal")]


async def test_a_stop_can_be_added_during_the_start_delay_without_hastening_the_start():
    trace = await play("car 1 6; at 1 car 1 2", elevators__start_delay=3)
    assert (trace.of("car_departed")[0], trace.stops[0]) == (3, (5, 2))


async def test_the_last_moment_to_add_a_stop_counts_from_the_start_of_the_motion():
    for t, first in [(16.999, (17, 3)), (17, (23, 6))]:  # 10 + 3 + 2 s a floor
        trace = await play(f"at 10 car 1 6; at {t} car 1 3", elevators__start_delay=3)
        assert trace.stops[0] == first


async def test_turn_time_is_spent_on_each_turn_but_not_on_a_first_run_down():
    script = "car 1 3; at 10 car 1 2; at 20 car 1 5; at 40 car 1 1"
    trace = await play(script, elevators__start_floor=4, elevators__turn_time=1.5)
    assert trace.of("car_departed") == [0, 10, 21.5, 41.5]


async def test_riders_of_a_car_that_breaks_level_with_a_landing_wait_for_the_repair():
    trace = await play("person 1 5; at 7 breakdown 1 on; at 30 breakdown 1 off")
    assert trace.of("car_halted", "position") == [(7, 2)]
    assert trace.of("person_left", "floor", "reason") == [(42, 5, "delivered")]  # 30 + 5 + 6 + 1


@pytest.mark.parametrize(("gap_m", "first_stop"), [(4, 4), (11, 4), (11.1, 3)])
async def test_only_in_an_express_zone_does_it_turn_back_toward_its_refuge(gap_m, first_stop):
    script = "car 1 8; at 5 stop 1 on; at 6 fire on; at 10 stop 1 off; at 60 fire off"
    trace = await play(script, building__floor_height=[4, 4, gap_m, 4, 4, 4, 4])
    assert [floor for _, floor in trace.stops] == [first_stop, 1]
