"""Automatic parking, and crowds at keypads."""

import pytest

from controller import PluginError, load_config, simulate
from tests.bench import patches_the_core, play, timed

PARKERS = ["eta", "etd", "destination", "lookahead"]
UPSTAIRS = {"elevators__count": 4, "elevators__start_floor": 8}


def crowd(people, origin, destination):
    return f"person {origin} {destination};" * people


@pytest.mark.parametrize("algorithm", ["eta", "etd", "destination"])
async def test_no_car_is_moved_without_a_reason(algorithm):
    script = crowd(3, 1, 5) + "at 60 person 6 2; at 200 person 1 3; wait 600"
    none = {algorithm: {"parking": "none"}}
    auto = await play(script, dispatch__algorithm=algorithm, **UPSTAIRS)
    assert auto == await play(
        script, dispatch__algorithm=algorithm, dispatch__options=none, **UPSTAIRS
    )


@pytest.mark.parametrize("algorithm", ["eta", "etd", "lookahead"])
@pytest.mark.parametrize(("origin", "destination"), [(1, 8), (5, 2)])
async def test_a_crowd_draws_every_spare_car_once_the_first_has_left_full(
    algorithm, origin, destination
):
    trace = await play(crowd(16, origin, destination), dispatch__algorithm=algorithm, **UPSTAIRS)
    first_leaves = trace.of("car_departed", floor=origin)[0]
    assert max(trace.of("car_departed", car=car)[0] for car in (1, 2, 3, 4)) <= first_leaves


async def test_a_full_car_that_leaves_nobody_behind_is_no_crowd():
    trace = await play(crowd(4, 1, 8) + "at 25 person 1 2", dispatch__algorithm="eta", **UPSTAIRS)
    assert [car.people for car in trace.summary.cars] == [4, 1, 0, 0]
    assert [car.starts for car in trace.summary.cars][2:] == [0, 0]


async def test_cars_that_pile_up_at_a_crowd_load_side_by_side():
    keys = UPSTAIRS | {"elevators__count": 8, "dispatch__algorithm": "eta"}
    openings = (await play(crowd(32, 1, 8), **keys)).of("door_opening", floor=1)
    # The first leaves at 20, the shaft takes 14 s, and a stop 6 s. Four cars are kept for later.
    assert openings == [14, 34, 34, 34, 40, 40, 40, 40]


@pytest.mark.parametrize(("people", "moved"), [(7, 0), (8, 1)])
@pytest.mark.parametrize("at", range(0, 40, 5))
async def test_eight_people_make_a_peak_whenever_they_come(at, people, moved):
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 8], "elevators__capacity": 10}
    script = timed(*[(at, "person 1 5")] * people)
    trace = await play(script, dispatch__algorithm="eta", **keys)
    assert trace.summary.cars[1].starts == moved


async def test_a_peak_draws_only_the_cars_that_it_needs():
    script = timed(*((t, "person 1 2") for t in range(0, 600, 10)))
    trace = await play(script, dispatch__algorithm="eta", **UPSTAIRS | {"elevators__count": 6})
    # Two are on their round trips of 14 s, and two are in reserve.
    assert [bool(car.starts) for car in trace.summary.cars].count(True) == 4
    came, opened = trace.of("person_arrived"), trace.of("door_opening", floor=1)
    assert opened[-30:] == came[-30:]


async def test_keypads_know_the_number_so_all_the_cars_set_off_at_once():
    trace = await play(crowd(12, 1, 8), dispatch__algorithm="destination", **UPSTAIRS)
    assert trace.of("car_departed", "car")[:4] == [(0, 1), (0, 2), (0, 3), (20, 1)]
    assert (trace.summary.wait.mean, trace.summary.wait.max) == (14, 14)


@pytest.mark.parametrize(
    ("script", "start", "longest"),
    [
        ("person 8 1; person 8 1; person 8 1", 1, 14),
        ("person 8 1; person 8 2; at 1 person 8 1", 1, 14),  # a booking grows, and so it moves
        ("person 1 8; at 0.2 person 1 8; at 0.4 person 1 8", 1, 0.2),  # at an open car
    ],
)
async def test_destination_tells_no_more_people_a_car_than_it_holds(script, start, longest):
    keys = {"elevators__count": 2, "elevators__capacity": 2, "elevators__start_floor": start}
    none = {"destination": {"parking": "none"}}
    trace = await play(script, dispatch__algorithm="destination", dispatch__options=none, **keys)
    assert trace.summary.wait.max == longest


async def test_a_car_that_was_booked_for_people_who_have_gone_is_called_off():
    keys = {"elevators__count": 2, "elevators__capacity": [4, 2], "elevators__start_floor": [2, 8]}

    class OneCallEach:
        keypads = True

        def assign(self, view):
            return {call: n for n, call in enumerate(view.calls, 1) if call.car is None}

    trace = await play(crowd(4, 1, 2), OneCallEach(), **keys)
    assert trace.of("hall_button_cleared") == [6]
    assert trace.of("door_opening", car=2) == []


@patches_the_core
def test_a_long_queue_costs_destination_no_more_work_for_each_person(monkeypatch):
    from controller.dispatch import view

    predict, stops = view.predict, []
    monkeypatch.setattr(view, "predict", lambda *a: stops.extend(route := predict(*a)) or route)

    def stops_predicted_for_each(duration):
        keys = {"dispatch.algorithm": "destination", "elevators.count": 2, "duration": duration}
        keys |= {"traffic.pattern": "lunch", "traffic.demand": 20}
        stops.clear()
        people = simulate(load_config("office", keys)).summary.people.delivered
        return len(stops) / people

    assert stops_predicted_for_each(1500) < 1.2 * stops_predicted_for_each(300)


class OpensAt:
    def __init__(self, place):
        self.place = place

    def assign(self, view):
        return {}

    def park(self, view):
        return {1: self.place}


async def test_a_plug_in_can_have_a_parked_car_open_once_for_each_stay():
    trace = await play("person 3 1", OpensAt((3, "down")))
    assert trace.of("lantern_lit", "floor", "direction") == [(4, 3, "down"), (22, 3, "down")]
    assert trace.summary.people.delivered == 1


@pytest.mark.parametrize("place", [(8, "up"), (1, "down"), (3, "left"), (3,), [3, "up"]])
def test_it_must_name_a_way_that_the_car_can_go(place):
    with pytest.raises(PluginError, match="park"):
        simulate(
            load_config("office", {"building.floors": 8, "elevators.count": 1}), OpensAt(place)
        )


@pytest.mark.parametrize("algorithm", ["eta", "etd", "lookahead"])
async def test_a_crowd_does_not_open_a_car_that_misses_its_floor(algorithm):
    serves = [[1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4]]
    trace = await play(
        crowd(40, 1, 8), dispatch__algorithm=algorithm, elevators__count=2, elevators__serves=serves
    )
    assert trace.of("door_opening", car=2) == []
