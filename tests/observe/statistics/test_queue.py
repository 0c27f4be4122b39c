"""A queue that only some of a bank's cars, or one deck, can serve."""

import pytest

from tests.bench import play
from tests.observe.statistics.test_hidden_people import FirstCar

# Only car 1 serves floor 1. A round trip to floor 8 takes it 40 s, with four people.
BASEMENT = {
    "elevators__count": 8,
    "elevators__serves": [["1..8"]] + [["2..8"]] * 7,
    "elevators__start_floor": 8,
}


@pytest.mark.parametrize("trip", ["1 8", "8 1"])
async def test_cars_that_cannot_make_the_trip_are_not_idle_beside_its_queue(trip):
    summary = (await play(f"person {trip};" * 30, **BASEMENT)).summary
    assert summary.wait.max > 200
    assert summary.idle_beside_queue == 0


async def test_of_two_idle_cars_only_the_one_that_could_take_them_counts():
    keys = BASEMENT | {"elevators__count": 3, "elevators__serves": [["1..8"], ["1..8"], ["2..8"]]}
    trace = await play("person 1 8;" * 16, FirstCar(), **keys)
    long_until = trace.of("person_boarded")[5]  # then no more than ten are left
    assert trace.summary.idle_beside_queue == long_until - 30 > 0


async def test_those_who_are_put_out_still_need_the_car_that_goes_to_their_floor():
    script = "person 8 1;" * 12 + "at 13.5 breakdown 1 on; at 200 breakdown 1 off"
    trace = await play(script, **BASEMENT, elevators__capacity=[12] + [4] * 7)
    assert len(trace.of("person_left", reason="put_out")) == 12
    assert trace.summary.idle_beside_queue == 0


@pytest.mark.parametrize(("floor", "saturated"), [(1, True), (2, False)])
async def test_a_queue_saturates_the_cars_that_it_needs_though_the_bank_would_hold_it(
    floor, saturated
):
    """All eight cars hold 32. A run without a duration is saturated after 30 s on end."""
    summary = (await play(f"person {floor} 8;" * 20, FirstCar(), **BASEMENT)).summary
    assert (summary.saturated, summary.banks.main.saturated) == (saturated, saturated)


@pytest.mark.parametrize(("upper", "saturated"), [(0, True), (10, False)])
async def test_a_queue_at_one_deck_has_only_that_deck_s_room(upper, saturated):
    """The decks of three cars hold 12 on each level. The first car comes after 42 s."""
    keys = {"elevators__count": 3, "elevators__decks": 2, "elevators__start_floor": 7}
    script = "person 1 7;" * (20 - upper) + "person 2 8;" * upper + "at 40 quit"
    summary = (await play(script, **keys, elevators__floor_time=7)).summary
    assert summary.saturated == saturated
