"""Two decks of four people. The pairs are 1/2, 3/4, 5/6 and 7/8, and 4 s apart."""

import pytest

from controller import Run
from tests.bench import building, play

DOUBLE = {"elevators__decks": 2}


async def test_both_decks_load_at_once_and_one_stop_serves_two_floors():
    trace = await play("person 1 5; person 2 6", **DOUBLE)
    assert trace.of("person_boarded", "floor", "deck") == [(1, 1, 1), (1, 2, 2)]
    assert trace.of("car_departed", "floor") == [(5, 1)]
    assert trace.stops == [(13, 5)]
    assert trace.of("person_left", "floor", "deck") == [(14, 5, 1), (14, 6, 2)]


async def test_each_deck_has_its_own_door_landing_and_lamps():
    trace = await play("person 2 6", **DOUBLE)
    both = [(1, 1, 1), (1, 2, 2), (14, 5, 1), (14, 6, 2)]
    assert trace.of("door_opened", "floor", "deck") == both
    assert trace.of("landing_door_opened", "floor", "deck") == both
    assert trace.of("hall_button_lit", "floor") == [(0, 2)]
    assert trace.of("call_assigned", "floor") == [(0, 2)]
    assert trace.of("car_button_lit", "floor", "deck") == [(1, 6, 2)]
    assert trace.of("car_button_cleared", "floor", "deck") == [(13, 6, 2)]


@pytest.mark.parametrize(("lower", "upper"), [(4, 1), (1, 4), (4, 4)])
async def test_a_stop_lasts_as_long_as_the_busier_deck_needs(lower, upper):
    script = "person 1 3;" * lower + "person 2 4;" * upper
    trace = await play(script, **DOUBLE, doors__transfer=2, doors__closing_delay=1)
    assert trace.of("door_closing", deck=1) == [10, 25]  # 1 + 4 x 2 + 1; then 1 + 4 + 1 + 9 more


async def test_capacity_is_per_deck_and_a_full_deck_does_not_stop_the_other():
    trace = await play("person 1 3;" * 6 + "at 4.5 person 2 4", **DOUBLE)
    first_stop = [deck for t, deck in trace.of("person_boarded", "deck") if t < 10]
    assert first_stop == [1, 1, 1, 1, 2]
    assert trace.summary.people.delivered == 7


async def test_the_car_that_stands_there_answers_a_call_at_its_upper_floor():
    trace = await play("up 2", **DOUBLE)
    assert trace.of("hall_button_cleared", "floor") == [(0, 2)]
    assert trace.of("car_departed") == []


async def test_a_car_with_one_deck_full_passes_hall_calls():
    trace = await play("person 1 7;" * 4 + "at 6 person 4 8", **DOUBLE)
    assert trace.stops[0] == (18, 7)


async def test_from_an_entrance_people_walk_to_the_other_deck_before_the_ride():
    trace = await play("person 1 6", **DOUBLE)
    assert trace.of("person_walked", "floor", "reason") == [(15, 2, "transfer")]
    assert trace.of("person_left", "floor", "reason") == [(29, 6, "delivered")]


async def test_from_elsewhere_they_walk_after_it():
    trace = await play("person 6 1", **DOUBLE, building__deck_walk=4)
    assert trace.of("person_left", "floor", "reason") == [(22, 2, "transfer")]
    assert trace.of("person_walked", "floor", "reason") == [(26, 1, "delivered")]


async def test_nobody_rides_between_the_two_levels_of_a_pair():
    banks = {"double": {"elevators": {"decks": 2}}, "single": {}}
    trace = await play("person 1 2", banks=banks, building__deck_walk=200)
    assert trace.of("person_walked", "floor", "reason") == [(200, 2, "delivered")]
    assert trace.of("person_boarded") == []


async def test_an_alarm_on_either_floor_of_the_recall_pair_sends_it_to_the_next():
    trace = await play("car 1 8; at 30 fire on 2", **DOUBLE)
    assert trace.stops[-1] == (38, 3)


def test_an_algorithm_sees_a_pair_as_one_floor_and_twice_the_fuller_deck():
    run = Run(
        building(**DOUBLE, duration=10),
        manual=True,
        arrivals=[(0, 1, 7)] * 3 + [(0, 2, 8), (6, 6, 2)],
    )
    while (view := run.next_decision()).now < 6:
        run.answer(dict.fromkeys(view.calls, 1))
    [car], [call] = view.cars, view.calls
    assert (view.floors, call.floor, car.car_calls) == (4, 3, (4,))
    assert (car.load, car.capacity, view.boardings(1, "up")) == (6, 8, 4)


async def test_where_it_stops_anyway_an_empty_deck_takes_people_though_the_other_is_full():
    trace = await play("person 1 7;" * 4 + "person 2 4; person 4 8", **DOUBLE)
    assert [floor for _, floor in trace.stops] == [3, 7]
    assert trace.summary.people.delivered == 6
