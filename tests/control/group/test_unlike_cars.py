"""Cars of one bank that serve different floors. Car 1 misses floor 1, and car 2 floors 7 and 8."""

import pytest

from controller import InputError, Run
from controller.dispatch.algorithms.built_in import DISPATCHERS
from tests.bench import Trace, building, play

UNLIKE = {
    "elevators__count": 2,
    "elevators__serves": [["2..8"], ["1..6"]],
    "elevators__start_floor": [3, 6],
}


class AlwaysCar1:
    def assign(self, view):
        return dict.fromkeys(view.calls, 1)


@pytest.mark.parametrize("algorithm", DISPATCHERS)
async def test_nobody_starves_behind_the_wrong_car(algorithm):
    trace = await play("person 3 2; person 3 1", dispatch__algorithm=algorithm, **UNLIKE)
    assert trace.of("person_boarded", "car", person=2) == [(7, 2)]  # car 2 comes from floor 6
    assert trace.of("door_opening", car=1, floor=3) == [0]  # and car 1 never cycles for them
    assert trace.summary.people.delivered == 2


async def test_a_floor_that_only_some_serve_is_keyed_in_and_lights_no_arrow():
    trace = await play("person 4 8; at 60 person 4 5", **UNLIKE)
    assert trace.of("destination_keyed", "floor", "destination") == [(0, 4, 8)]
    assert trace.of("hall_button_lit") == [60]


async def test_they_board_any_car_that_goes_there_without_a_call_of_their_own():
    trace = await play("person 3 5; at 2 person 3 8", **UNLIKE)
    assert trace.of("person_boarded", "car") == [(1, 1), (2, 1)]
    assert trace.of("destination_keyed") == []


def test_the_view_tells_who_can_serve_what():
    run = Run(building(**UNLIKE, elevators__floor_time=[2, 3]), manual=True)
    run.send("person 1 4\nperson 4 8\nperson 5 2")
    while len((view := run.next_decision()).calls) < 3:
        run.answer({})
    assert [(call.destination, call.cars) for call in view.calls] == [
        (None, (2,)),
        (8, (1,)),
        (None, (1, 2)),
    ]
    assert [car.serves for car in view.cars] == [(2, 3, 4, 5, 6, 7, 8), (1, 2, 3, 4, 5, 6)]
    assert view.eta(view.cars[0], view.calls[0]) == float("inf")
    times = [view.travel_time(2, 4, car) for car in (None, 1, 2, view.cars[1])]
    assert times == [4, 4, 6, 6]


def test_a_call_that_is_given_to_the_wrong_car_goes_to_the_soonest_that_can_with_one_warning():
    three = {"elevators__count": 3, "elevators__serves": [["2..8"], ["1..8"], ["1..8"]]}
    run = Run(building(**three, elevators__start_floor=[2, 7, 4]), AlwaysCar1())
    with pytest.warns(UserWarning, match="AlwaysCar1 gave a call to a car that cannot") as warned:
        run.send("person 1 5\nat 40 person 3 1\nwait 60")
    assert len(warned) == 1
    assert Trace(run.events).of("call_assigned", "car") == [(0, 3), (40, 3)]
    assert run.finish().people.delivered == 2


async def test_a_parking_floor_becomes_the_nearest_that_the_car_serves():
    class ParksAtTheEnds(AlwaysCar1):
        def park(self, view):
            return {1: 1, 2: (8, "down")}

    trace = await play("wait 60", ParksAtTheEnds(), **UNLIKE | {"elevators__start_floor": 4})
    assert trace.of("car_stopped", "car", "floor") == [(4, 1, 2), (4, 2, 6)]
    assert trace.of("door_opening") == []


async def test_a_trip_that_no_one_car_makes_is_two_rides():
    serves = {"elevators__serves": [["4..8"], ["1..4"]], "elevators__start_floor": [8, 1]}
    trace = await play("person 1 8", **UNLIKE | serves)
    assert trace.of("person_left", "car", "floor", "reason") == [
        (12, 2, 4, "transfer"),
        (34, 1, 8, "delivered"),
    ]


async def test_a_call_waits_for_its_only_car_while_that_is_out_of_service():
    trace = await play("withdraw 2 on; person 1 4; at 50 withdraw 2 off", **UNLIKE)
    assert trace.of("call_assigned", "car") == [(50, 2)]


async def test_a_car_that_is_cut_off_answers_the_calls_that_only_it_can_serve():
    trace = await play("unplug 2 on; at 10 person 1 4", **UNLIKE)
    assert trace.of("person_boarded", "car") == [(21, 2)]


async def test_with_no_dispatcher_a_car_answers_only_what_it_can_serve():
    trace = await play("crash on; at 10 person 1 4", **UNLIKE)
    assert trace.of("car_departed", car=1) == []
    assert trace.summary.people.delivered == 1


async def test_a_halted_car_goes_on_to_a_floor_at_which_it_has_a_door():
    express = {"elevators__serves": [[1, 6, 8]]}
    trace = await play("car 1 8; at 3 stop 1 on; at 10 stop 1 off", **express)
    assert trace.of("car_halted", "position") == [(3, 2.5)]
    assert trace.stops[0] == (17, 6)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("car 1 1", "car 1 has no button for floor 1; it serves 2..8"),
        ("down 1", "floor 1 has no down button"),
    ],
)
def test_the_console_has_only_the_buttons_that_exist(line, message):
    with pytest.raises(InputError, match=message):
        Run(building(**UNLIKE)).send(line)


def test_a_car_with_room_stands_in_for_the_wrong_one_before_a_nearer_car_that_is_full():
    three = {"elevators__count": 3, "elevators__serves": [["4..8"], ["1..8"], ["1..8"]]}
    keys = {"elevators__start_floor": [4, 1, 8], "elevators__capacity": 1}
    run = Run(building(**three, **keys), AlwaysCar1())
    with pytest.warns(UserWarning, match="cannot"):
        run.send("person 1 2\nat 3 person 2 3\nwait 60")
    assert Trace(run.events).of("call_assigned", "car", floor=2) == [(3, 3)]
