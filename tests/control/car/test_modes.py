"""What a car still does in each mode: the table in docs/faults.md, seen from outside."""

import pytest

from tests.bench import play, pressing, timed
from tests.plug_ins import Spy

# Each leaves the only car in its mode at 30 s, on floor 4; the lobby is floor 1.
INTO = {
    "emergency_stop": "at 30 stop 1 on",
    "broken": "at 30 breakdown 1 on",
    "no_power": "at 30 outage on",
    "overloaded": "at 30 overload 1 on",
    "nudging": "at 9 obstruct 1 on; open 1; at 30",
    "fire_recall": "at 30 fire on",
    "power_return": "at 20 outage on; at 30",
    "independent": "at 30 independent 1 on",
    "withdrawn": "at 30 withdraw 1 on",
    "held": timed(*pressing("open 1", 10, 31, 2)),
    "isolated": "at 27 unplug 1 on; at 30",
}
FLOOR_4 = {"elevators__start_floor": 4}


@pytest.mark.parametrize("mode", INTO)
async def test_which_modes_take_car_calls_and_which_move(mode):
    trace = await play(f"{INTO[mode]}; car 1 6; at 39 quit", **FLOOR_4)
    assert trace.of("mode_changed", "mode")[0 if mode != "power_return" else 1] == (30, mode)
    deaf = mode in ("no_power", "fire_recall", "power_return", "withdrawn")
    assert trace.of("car_button_lit") == ([] if deaf else [30])
    goes = {"fire_recall": 1, "power_return": 1, "independent": 6, "held": 6, "isolated": 6}
    assert [floor for _, floor in trace.stops] == ([goes[mode]] if mode in goes else [])


@pytest.mark.parametrize("mode", sorted(set(INTO) - {"fire_recall"}))
async def test_a_dispatcher_sees_each_of_these_modes_as_out_of_service(mode):
    spy = Spy()
    trace = await play(f"{INTO[mode]}; up 6; quit", spy, **FLOOR_4)
    car = spy.at(30).cars[0]
    assert (car.mode, car.in_service, car.available) == (mode, False, False)
    assert trace.of("call_assigned") == []


@pytest.mark.parametrize("mode", INTO)
async def test_which_modes_let_people_in_at_an_open_door(mode):
    trace = await play(f"{INTO[mode]}; open 1; person 4 6; at 35 quit", **FLOOR_4)
    admits = mode in ("held", "isolated")
    assert len(trace.of("person_boarded")) == len(trace.of("lantern_lit")) == admits


@pytest.mark.parametrize(
    ("fault", "opens", "puts_out"),
    [
        ("stop 1", False, False),
        ("outage", False, False),
        ("breakdown 1", True, True),
        ("overload 1", True, False),
        ("independent 1", False, False),
        ("withdraw 1", False, False),
        ("unplug 1", False, False),
    ],
)
async def test_which_faults_reopen_a_closing_car_and_which_empty_it(fault, opens, puts_out):
    trace = await play(f"person 4 8; at 4.5 {fault} on; at 12 quit", **FLOOR_4)
    assert trace.of("door_opening") == ([0, 4.5] if opens else [0])
    assert trace.of("person_left", "reason") == ([(5, "put_out")] if puts_out else [])
    assert trace.of("car_button_cleared") == []
    assert trace.of("door_closed") == ([] if fault == "overload 1" else [9 if opens else 5])


async def test_an_empty_broken_car_stays_shut():
    assert (await play("breakdown 1 on; wait 9")).of("door_opening") == []


async def test_a_breakdown_lets_out_first_those_who_have_arrived_and_then_the_rest_in_order():
    script = "person 1 6; person 1 2; person 1 5; at 7.5 breakdown 1 on; at 20 quit"
    assert (await play(script)).of("person_left", "person", "reason") == [
        (8, 2, "delivered"),
        (9, 1, "put_out"),
        (10, 3, "put_out"),
    ]


async def test_riders_put_out_under_an_alarm_are_evacuated_only_at_the_refuge():
    trace = await play("person 4 8; at 2 breakdown 1 on; fire on; at 9 quit", **FLOOR_4)
    assert trace.of("person_left", "reason") == [(2, "put_out")]
    trace = await play("person 4 8; at 2 overload 1 on; fire on; at 3 breakdown 1 on", **FLOOR_4)
    assert trace.of("person_left", "reason") == [(3, "put_out")]


async def test_a_rider_bound_for_the_refuge_is_delivered_there():
    trace = await play("person 4 2; person 4 1; at 6 fire on", **FLOOR_4)
    assert trace.of("person_left", "person", "reason") == [
        (12, 2, "delivered"),
        (13, 1, "evacuated"),
    ]


async def test_a_recall_that_is_called_off_takes_an_empty_car_no_farther_than_it_must():
    trace = await play("fire on; at 3 fire off", elevators__start_floor=8)
    assert (trace.stops, trace.of("door_opening")) == ([(4, 6)], [])


async def test_riders_follow_the_refuge_when_it_changes():
    script = "person 8 7; at 4.5 fire on; at 6 fire on 1"
    trace = await play(script, elevators__start_floor=8, building__alternate_floor=3)
    assert trace.stops == [(15, 3)]


async def test_under_an_alarm_no_hall_button_lights_and_only_those_who_wait_press_again():
    trace = await play("up 5; down 5; person 6 2; at 1 fire on; up 3; person 7 8; at 30 fire off")
    assert trace.of("hall_button_cleared", "floor")[:3] == [(1, 5), (1, 5), (1, 6)]
    assert trace.of("hall_button_lit", "floor")[3:] == [(30, 6), (30, 7)]
