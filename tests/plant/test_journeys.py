"""Journeys of several legs. A floor takes 2 s, a stop 1 + 3 + 1 s, and a person 1 s."""

from collections import Counter

import pytest

from controller import Run
from tests.bench import Trace, building, play

SKY = {"banks": {"shuttle": {"serves": [1, 6]}, "sky": {"serves": ["6..8"]}}}


def stairs(*walks):
    return {"building__walks": [{"between": [a, b], "seconds": s} for a, b, s in walks]}


def legs(trace):
    """Where each leg ended, and in which car; 0 is on foot."""
    ends = [e for e in trace if e.event in ("person_left", "person_walked")]
    return [(getattr(e, "car", 0), e.floor) for e in ends]


async def test_a_change_at_a_sky_lobby_takes_the_transfer_time():
    trace = await play("person 1 8", **SKY, building__transfer_time=7)
    assert trace.of("person_arrived", "floor", "destination") == [(0, 1, 8)]
    assert trace.of("person_queued", "floor", "destination", "bank") == [
        (0, 1, 6, "shuttle"),
        (23, 6, 8, "sky"),
    ]
    assert trace.of("person_left", "floor", "reason") == [(16, 6, "transfer"), (33, 8, "delivered")]
    assert trace.of("person_walked") == []


async def test_a_walk_can_begin_and_end_a_journey():
    keys = {"banks": {"a": {"serves": ["2..7"]}}, **stairs((1, 2, 20), (7, 8, 5))}
    trace = await play("person 1 8", **keys)
    assert trace.of("person_walked", "floor", "reason") == [
        (20, 2, "transfer"),
        (41, 8, "delivered"),
    ]
    assert trace.of("person_boarded") == [21]


@pytest.mark.parametrize(("seconds", "way"), [(65.9, [(0, 3)]), (66.1, [(1, 3)])])
async def test_a_ride_counts_a_minute_more_than_its_flight_and_doors(seconds, way):
    assert legs(await play("person 1 3", **stairs((1, 3, seconds)))) == way  # 60 + 4 + 2


async def test_a_walk_over_a_range_takes_its_seconds_for_each_floor():
    trace = await play("person 4 1", building__walks=[{"between": ["1..4"], "seconds": 10}])
    assert trace.of("person_walked", "floor") == [(10, 3), (20, 2), (30, 1)]


async def test_walks_that_take_no_time_lead_in_no_circle():
    trace = await play("person 1 3", **stairs((1, 2, 0), (2, 3, 0), (1, 3, 0)))
    assert legs(trace) == [(0, 3)]


@pytest.mark.parametrize(("slow", "way"), [(4, [(1, 8)]), (19, [(2, 6), (3, 8)])])
async def test_a_change_is_made_only_if_it_saves_more_than_it_costs(slow, way):
    # Two rides cost 2 x 62 + 14, and the change 50: 188 s. One costs 62 + 7 x `slow`.
    banks = {"local": {"elevators": {"floor_time": slow}}, **SKY["banks"]}
    assert legs(await play("person 1 8", banks=banks, building__transfer_time=50)) == way


async def test_zones_are_changed_where_they_meet_and_not_at_the_lobby():
    banks = {"low": {"serves": ["1..5"]}, "high": {"serves": [1, "5..8"]}}
    assert legs(await play("person 4 7", banks=banks)) == [(1, 5), (2, 7)]


def banks_taken(**keys):
    config = building(banks={"a": {}, "b": {}}, duration=900, **keys)
    run = Run(config, arrivals=[(3 * n, 1, 2 + n % 7) for n in range(300)])
    run.finish()
    return [bank for _, bank in Trace(run.events).of("person_queued", "bank")]


def test_among_equal_banks_the_choice_is_even_and_hangs_on_the_seed():
    taken = banks_taken()
    assert 120 < Counter(taken)["a"] < 180  # 3.5 standard deviations
    assert banks_taken(seed=2) != taken


async def test_a_run_waits_for_a_walk_that_is_longer_than_its_patience():
    keys = {"building__floors": 3, "banks": {"a": {"serves": [1, 2]}}, **stairs((2, 3, 600))}
    trace = await play("person 1 3", **keys)
    assert trace.of("run_ended", "reason") == [(608, "finished")]


async def test_somebody_who_is_put_out_goes_on_with_the_rest_of_their_way():
    banks = {"low": {"serves": ["1..6"]}, "sky": {"serves": ["6..8"]}}
    script = "person 1 8; at 4.5 breakdown 1 on; at 20 breakdown 1 off"
    trace = await play(script, banks=banks)
    assert [why for _, why in trace.of("person_left", "reason")] == [
        "put_out",
        "transfer",
        "delivered",
    ]


async def test_people_who_change_fill_a_floor_but_are_never_put_off():
    sky_car_away = {"banks__sky__elevators__start_floor": 8, "building__floor_capacity": 1}
    trace = await play("person 1 8; at 17 person 6 7", **SKY, **sky_car_away)
    assert trace.of("person_queued", person=1) == [0, 16]
    assert trace.of("person_arrived", person=2) == [25]  # when the sky car has closed on the first


async def test_nobody_walks_off_and_back_to_save_the_transfer_time():
    banks = {"low": {"serves": [1, "3..5"]}, "high": {"serves": [1, "6..8"]}}
    trace = await play("person 5 8", banks=banks, building__transfer_time=45, **stairs((1, 2, 15)))
    assert legs(trace) == [(1, 1), (2, 8)]
