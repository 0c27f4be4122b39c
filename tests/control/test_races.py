"""Things that happen at once, and the faults that other simulators are known to have."""

import pytest

from controller import Rig, load_config, simulate
from controller.kernel import clock
from tests.bench import Trace, play


async def test_two_open_cars_share_the_queue_lowest_first():
    trace = await play("open 1; open 2; wait 1; person 1 4; person 1 5", elevators__count=2)
    assert trace.of("person_boarded", "person", "car") == [(1, 1, 1), (1, 2, 2)]


async def test_doors_that_take_no_time_do_not_close_on_an_offer():
    instant = dict.fromkeys(["doors__opening", "doors__closing", "doors__dwell"], 0)
    trace = await play("person 3 5; person 3 6; person 3 7", doors__transfer=0, **instant)
    assert trace.of("person_boarded") == [4, 4, 4]
    assert trace.of("door_opening", floor=3) == [4]


async def test_people_left_by_a_full_car_press_again_once_it_has_gone():
    trace = await play("person 1 2; person 1 2", elevators__capacity=1, elevators__start_delay=1)
    names = [e.event for e in trace if e.t == 6]
    assert names == ["car_departed", "hall_button_lit"]
    assert trace.summary.people.delivered == 2


async def test_a_full_car_does_not_reopen_or_cycle_its_doors():
    trace = await play("person 1 2; at 4.5 person 1 2", elevators__capacity=1)
    assert trace.of("door_opening", "floor") == [(0, 1), (7, 2), (14, 1), (21, 2)]


async def test_a_car_facing_the_other_way_does_not_reopen():
    trace = await play("person 4 6; at 4.5 person 4 1", elevators__start_floor=4)
    assert trace.of("door_opening", "floor")[:2] == [(0, 4), (9, 6)]


async def test_someone_who_finds_an_idle_car_boards_it_open_or_closed():
    assert (await play("wait 50; person 1 2")).of("person_boarded") == [51]
    assert (await play("car 1 3; at 6 person 3 1")).of("person_boarded") == [6]


async def test_someone_waiting_boards_a_car_whose_direction_changes():
    trace = await play("person 1 4; at 6 person 4 2")
    assert trace.of("person_boarded", "floor") == [(1, 1), (13, 4)]
    assert trace.of("door_opening", floor=4) == [11]


async def test_only_the_first_put_off_arrival_is_retried_and_other_floors_go_on():
    script = "person 1 2; person 1 3; person 1 4; at 2 person 5 6"
    trace = await play(script, building__floor_capacity=1, duration=100)
    assert trace.of("person_arrived", "destination")[:3] == [(0, 2), (2, 6), (5, 3)]
    assert trace.of("arrival_rescheduled", "until")[:5] == [(t, t + 1) for t in range(5)]
    assert trace.summary.people.delivered == 4


async def test_an_arrival_still_put_off_at_the_end_never_comes():
    trace = await play("person 1 2; person 1 3", building__floor_capacity=1, duration=3)
    assert trace.summary.people.arrived == 1


async def test_orders_lost_in_a_short_break_are_sent_again():
    trace = await play("unplug 1 on; up 3; at 1 unplug 1 off")
    assert trace.stops == [(5, 3)]


@pytest.mark.parametrize("algorithm", ["eta", "etd", "lookahead"])
async def test_reassignment_does_not_swing_a_call_to_and_fro(algorithm):
    keys = {"dispatch.algorithm": algorithm, "traffic.pattern": "lunch", "duration": 300}
    async with Rig(load_config("office", keys)) as rig:
        summary = await rig.finish()
    calls = [call for _, call in Trace(rig.events).of("call_assigned", "call")]
    assert 1 < max(map(calls.count, calls)) <= 10
    assert summary.people.delivered == summary.people.arrived


async def test_the_sample_run_of_the_three_floor_building(tmp_path):
    (tmp_path / "a.csv").write_text("7,2,3\n16,1,3\n19,2,1\n29,3,1\n")
    keys = {"traffic.path": tmp_path / "a.csv", "duration": 45, "drain": False}
    async with Rig(load_config("three_floor", keys)) as rig:
        await rig.finish()
    trace = Trace(rig.events)
    assert trace.of("person_arrived") == [7, 16, 20, 29]
    assert trace.of("arrival_rescheduled", "floor", "until") == [(19, 2, 20)]
    assert trace.of("car_departed", "direction") == [(7, "up"), (20, "up"), (33, "down")]
    assert trace.stops == trace.of("light_on", "floor") == [(12, 2), (25, 3), (38, 2)]
    assert trace.of("light_off") == trace.of("door_closed") == [20, 33]
    assert trace.of("person_boarded", "person") == [(12, 1), (29, 4), (38, 3)]


async def test_each_floor_announces_its_next_arrival_counted_from_the_last():
    async with Rig(load_config("three_floor", {"duration": 600})) as rig:
        await rig.finish()
    trace = Trace(rig.events)
    for floor in (1, 2, 3):
        announced = trace.of("arrival_scheduled", "until", floor=floor)
        arrivals = trace.of("person_arrived", floor=floor)
        assert len(announced) > 5
        assert [t for t, _ in announced] == [0, *arrivals][: len(announced)]
        assert all(until - t in range(5, 31) for t, until in announced)


async def test_a_direction_taken_during_an_offer_gets_an_offer_of_its_own():
    # Found by the fuzzer: the doors closed before the hail came, and reopened for ever.
    instant = {f"doors__{key}": 0 for key in ("opening", "closing", "dwell", "transfer")}
    script = "person 7 5; at 0.5 fire on; at 1 fire off"
    trace = await play(script, building__lobby=3, elevators__start_floor=7, **instant)
    assert trace.of("person_left", "reason", floor=3) == [(8, "put_out")]
    assert trace.of("person_boarded", floor=3) == [8]
    assert trace.summary.people.delivered == 1


def test_a_whole_carload_can_board_in_one_instant(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "CYCLES_PER_INSTANT", 100)
    (tmp_path / "a.csv").write_text("0,1,2\n" * 501)
    keys = {"traffic.path": tmp_path / "a.csv", "elevators.capacity": 1000, "doors.transfer": 0}
    assert simulate(load_config("office", keys)).summary.people.delivered == 501
