"""Who gets into which car, and who presses a button instead."""

import pytest

from tests.bench import play
from tests.plug_ins import Spy


@pytest.mark.parametrize(("rider_to", "lit"), [(3, [11.5]), (5, [10.75])])
async def test_the_place_of_someone_who_is_getting_out_counts_as_room(rider_to, lit):
    # The car of two opens on floor 3 from 9 to 10 s, and each newcomer is in before the next.
    newcomers = "at 9.5 person 3 6; at 10.75 person 3 6; at 11.5 person 3 6"
    script = f"person 1 {rider_to}; car 1 3; car 1 5; {newcomers}; quit"
    trace = await play(script, elevators__capacity=2, doors__transfer=0.25)
    assert trace.of("hall_button_lit", floor=3) == lit


@pytest.mark.parametrize("capacity", [2, 3, 5])
async def test_only_the_first_who_does_not_fit_presses(capacity):
    script = ";".join(f"at {n + 1.5} person 1 2" for n in range(capacity + 1))
    trace = await play(f"up 1; {script}; quit", elevators__capacity=capacity, doors__dwell=9)
    assert trace.of("hall_button_lit") == [0, capacity + 1.5]


async def test_one_open_car_with_room_is_enough():
    script = "open 1; open 2; up 1; at 1 person 1 5; at 2 person 1 5"
    for capacities in ([1, 4], [4, 1]):
        trace = await play(script, elevators__count=2, elevators__capacity=capacities)
        assert trace.of("hall_button_lit") == [0]
        assert len(trace.of("person_boarded")) == 2


async def test_two_open_cars_with_room_light_no_button():
    script = "open 1; open 2; up 1; at 2 person 1 5"
    assert (await play(script, elevators__count=2)).of("hall_button_lit") == [0]


async def test_an_open_car_takes_people_beyond_its_bypass_load():
    trace = await play("person 1 2;" * 5, elevators__bypass_load=0.25)
    assert trace.of("person_boarded")[:4] == [1, 2, 3, 4]


async def test_someone_who_comes_while_another_is_in_the_doorway_waits_for_it():
    trace = await play("person 1 2; at 2 person 1 2", doors__transfer=2.5)
    assert trace.of("person_boarded") == [1, 3.5]
    assert trace.of("door_closing", floor=1) == [6]


@pytest.mark.parametrize(("to", "way"), [(6, "up"), (2, "down")])
async def test_a_car_that_arrives_full_shows_no_lantern_and_answers_no_call(to, way):
    start = 8 - to
    script = f"person {start} {to}; car 1 4; at 3 {way} 4; at 15 quit"
    trace = await play(script, elevators__capacity=1, elevators__start_floor=start)
    assert trace.of("door_opening", floor=4) == [9]
    assert trace.of("lantern_lit", floor=4) == trace.of("hall_button_cleared", floor=4) == []


async def test_a_car_that_arrives_full_answers_once_a_rider_is_out():
    trace = await play("person 1 3; person 3 5", elevators__capacity=1)
    assert trace.of("hall_button_cleared", floor=3) == [10]
    assert trace.of("person_boarded", floor=3) == [11]


async def test_those_at_a_car_that_stops_taking_people_call_another_at_once():
    script = "person 1 5; person 1 5; person 1 5; at 1.5 withdraw 1 on"
    trace = await play(script, elevators__count=2)
    assert trace.of("hall_button_lit") == [0, 1.5]
    assert trace.of("person_boarded", "car")[-2:] == [(2.5, 2), (3.5, 2)]


async def test_those_left_behind_press_again_when_the_start_is_called_off():
    keys = {"elevators__capacity": 1, "elevators__start_delay": 2}
    trace = await play("person 1 2; person 1 2; at 6 stop 1 on; at 9 quit", **keys)
    assert trace.of("hall_button_lit") == [0, 6]


async def test_a_car_that_has_left_nobody_behind_takes_nobody_along_later():
    trace = await play("person 1 3; at 5.5 person 1 3", Spy(), elevators__start_delay=1)
    assert trace.of("hall_button_lit") == [0, 5.5]


async def test_a_rider_s_direction_holds_though_an_older_call_lies_the_other_way():
    script = "open 1; person 4 6; car 1 1"
    trace = await play(script, elevators__start_floor=4)
    assert [floor for _, floor in trace.stops] == [6, 1]


async def test_a_full_car_that_stops_at_its_own_call_comes_back_for_it():
    trace = await play("person 1 6; car 1 4; at 3 up 4", Spy(), elevators__capacity=1)
    assert [floor for _, floor in trace.stops] == [4, 6, 4]


async def test_a_rider_gets_out_only_after_the_landing_door_has_opened():
    trace = await play("person 1 2")
    assert [e.event for e in trace if e.t == 8] == [
        "door_opened",
        "landing_door_opened",
        "person_left",
    ]


async def test_a_car_can_take_a_direction_while_its_last_rider_is_in_the_doorway():
    trace = await play("person 1 3; at 10.5 car 1 5")  # the rider gets out from 10 to 11
    assert trace.of("lantern_lit", "direction", floor=3) == [(10.5, "up")]


async def test_an_open_car_that_has_turned_takes_nobody_for_its_old_direction():
    # On floor 3 it shows up for the call on floor 6, until car 2 answers that.
    script = "car 1 3; up 6; at 4.5 car 1 1; at 5.5 open 2; at 6 person 3 5"
    trace = await play(script, Spy(), elevators__count=2, elevators__start_floor=[1, 6])
    assert trace.of("lantern_lit", "direction", floor=3)[:2] == [(4, "up"), (5.5, "down")]
    assert trace.of("hall_button_lit", floor=3) == [6]
    assert trace.of("person_boarded") == [23]  # closed at 9, to floor 1 and back, and a stop there
