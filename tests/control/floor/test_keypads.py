"""Calls that are keyed in at a landing, and who boards which car."""

import pytest

from tests.bench import play
from tests.plug_ins import Keypads


def calls(view):
    return [(call.destination, call.keyed) for call in view.calls]


@pytest.mark.parametrize(
    ("people", "keyed"), [(2, [2]), (3, [2, 1]), (4, [2, 2]), (5, [2, 2, 1]), (9, [2, 2, 5])]
)
async def test_a_call_holds_a_load_of_the_smallest_car_and_there_is_one_per_car(people, keyed):
    keys = {"elevators__count": 3, "elevators__capacity": [3, 2, 4]}
    spy = Keypads(car=None)
    trace = await play("person 5 7;" * people + "quit", spy, **keys)
    assert calls(spy.at(0)) == [(7, n) for n in keyed]
    assert trace.of("destination_keyed", "call") == [(0, 5), (0, 13), (0, 21)][: len(keyed)]
    # Those who press again after an alarm key in all at once, to the same effect.
    await play("fire on;" + "person 5 7;" * people + "at 9 fire off; quit", spy, **keys)
    assert calls(spy.at(9)) == [(7, n) for n in keyed]


@pytest.mark.parametrize(("way", "floors"), [("up", (6, 7)), ("down", (3, 2))])
async def test_a_direction_stays_lit_until_its_last_call_is_answered(way, floors):
    first, second = floors
    spy = Keypads(lambda view, call: 1 if call.destination == first else 2)
    script = f"person 4 {second}; person 4 {first}"
    trace = await play(script, spy, elevators__count=2, elevators__start_floor=[3, 8])
    assert trace.of("hall_button_lit", "direction") == [(0, way)]
    assert trace.of("hall_button_cleared", "direction") == [(8, way)]
    # Each waits for the car that they were told.
    assert trace.of("person_boarded", "person", "car") == [(3, 2, 1), (9, 1, 2)]


async def test_each_direction_goes_dark_by_itself():
    trace = await play("person 4 6; person 4 2", Keypads())
    assert trace.of("hall_button_cleared", "direction") == [(6, "up"), (24, "down")]


async def test_a_plain_press_is_a_call_without_a_destination():
    spy = Keypads()
    trace = await play("up 4; up 4", spy)
    assert calls(spy.at(0)) == [(None, 0)]
    assert (trace.of("destination_keyed"), trace.of("hall_button_cleared")) == ([], [6])


async def test_an_open_car_takes_without_keying_only_those_for_a_floor_that_it_was_told():
    trace = await play("person 1 5; at 2 person 1 5; at 3 person 1 6", Keypads())
    assert trace.of("destination_keyed", "destination") == [(0, 5), (3, 6)]
    assert trace.of("person_boarded") == [1, 2, 3]


async def test_someone_who_can_see_that_the_car_will_be_full_keys_in():
    script = "person 1 5; at 0.25 person 1 5; at 0.5 person 1 5; quit"
    trace = await play(script, Keypads(), elevators__capacity=2)
    assert trace.of("destination_keyed") == [0, 0.5]


async def test_a_further_call_is_dropped_when_one_car_has_taken_everybody():
    keys = {"elevators__count": 2, "elevators__capacity": [4, 2], "elevators__start_floor": [2, 8]}
    spy = Keypads(lambda view, call: 1 if call.id == 1 else 2)
    trace = await play("person 1 5;" * 3, spy, **keys)
    assert trace.of("person_boarded", "car") == [(3, 1), (4, 1), (5, 1)]
    assert trace.of("hall_button_cleared") == [5]
    assert trace.of("car_stopped", "floor", car=2) == [(6, 5)]


@pytest.mark.parametrize(("people", "again"), [(3, [1]), (5, [3]), (6, [4])])
async def test_those_left_behind_do_not_key_in_again_if_they_still_have_a_call(people, again):
    # Only the first call gets a car, which takes two and leaves at 9 s.
    spy = Keypads(lambda view, call: 1 if call.id == 3 else None)
    keys = {"elevators__count": 2, "elevators__capacity": 2}
    await play("person 3 5;" * people + "at 10 quit", spy, **keys)
    assert [call.keyed for call in spy.at(10).calls] == again


@pytest.mark.parametrize(("people", "again"), [(2, [1]), (3, [2]), (4, [2, 1])])
async def test_but_one_whose_place_a_rider_had_taken_does(people, again):
    spy = Keypads(lambda view, call: 1 if call.id in (1, 3) else None)
    keys = {"elevators__count": 2, "elevators__capacity": 2}
    await play("person 1 8;" + "person 3 5;" * people + "at 15 quit", spy, **keys)
    assert [call.keyed for call in spy.at(15).calls] == again


async def test_a_car_s_route_has_the_floors_of_those_who_have_yet_to_board():
    spy = Keypads(lambda view, call: 1 if call.floor == 1 else None)
    await play("down 8; person 1 3; person 1 5; person 1 5; at 3 quit", spy, doors__transfer=2)
    for t in (1, 2, 3):
        view = spy.at(t)
        assert [stop.floor for stop in view.route(view.cars[0])][-2:] == [3, 5]


async def test_a_car_that_is_back_in_service_hears_its_orders_before_it_closes():
    script = "overload 1 on; car 1 5; person 1 3; at 10 overload 1 off"
    trace = await play(script, dispatch__algorithm="destination")
    assert trace.of("person_boarded") == [10]


async def test_a_double_deck_s_route_has_the_floors_that_were_keyed_in_on_both_decks():
    spy = Keypads(lambda view, call: 1 if call.floor == 1 else None)
    script = "down 8; person 1 3; person 1 3; person 2 6; person 2 6; at 1 quit"
    await play(script, spy, elevators__decks=2, doors__opening=2)
    view = spy.at(0)
    assert [stop.floor for stop in view.route(view.cars[0])][-2:] == [2, 3]  # pairs 3/4 and 5/6
