from statistics import mean

import pytest

from controller import load_config, simulate
from controller.dispatch.algorithms.greedy import Greedy
from tests.bench import BRISK_OFFICE, play, timed


def average(name, algorithm, figure, seeds, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    configs = [
        load_config(name, keys | {"seed": n, "dispatch.algorithm": algorithm}) for n in seeds
    ]
    return mean(figure(simulate(config).summary) for config in configs)


async def test_nearest_car_counts_floors_and_eta_counts_stops():
    # Car 1 is nearer to floor 5 but has three stops to make; car 2 is idle at the top.
    script = "car 1 2; car 1 3; car 1 4; up 5"
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 10], "building__floors": 10}
    for algorithm, car in [("nearest_car", 1), ("eta", 2)]:
        trace = await play(script, dispatch__algorithm=algorithm, **keys)
        assert trace.of("call_assigned", "car") == [(0, car)]


async def test_nearest_car_prefers_a_car_that_is_coming_to_one_that_has_passed_or_faces_away():
    keys = {"elevators__count": 2, "elevators__start_floor": [4, 8]}
    passed = await play("car 1 7; at 1 up 4", **keys)
    assert passed.of("call_assigned", "car") == [(1, 2)]
    # Both can next stop two floors from floor 4, and the tie would go to car 1.
    keys["elevators__start_floor"] = [1, 7]
    facing = await play("car 1 8; car 2 1; at 1 down 4", **keys)
    assert facing.of("call_assigned", "car") == [(1, 2)]


class Swinging(Greedy):
    """A call's own car always looks `gain` seconds worse than the other."""

    def __init__(self, gain):
        super().__init__("none")
        self.gain = gain

    def cost(self, view, car, others, call):
        return 1000 + self.gain * (car.number == call.car)


@pytest.mark.parametrize(("gain", "assignments"), [(3, 1), (3.1, 4)])
async def test_a_call_moves_only_for_a_gain_of_over_3_s_and_at_most_three_times(gain, assignments):
    wakes = ";".join(f"at {t} car 3 {t // 4 % 2 + 1}" for t in range(4, 60, 4))
    keys = {"building__floors": 60, "elevators__count": 3}
    trace = await play(f"independent 3 on; down 60; {wakes}", Swinging(gain), **keys)
    assert len(trace.of("call_assigned")) == assignments


@pytest.mark.parametrize(("algorithm", "moved_at"), [("eta", 8), ("etd", 3)])
async def test_a_call_keeps_its_car_for_a_while_before_others_are_priced(algorithm, moved_at):
    # Car 2 is next to the call, but out of service as it is made. Car 3 only wakes the dispatcher.
    wakes = timed(*[(t, f"independent 3 {'on' if t % 2 else 'off'}") for t in range(1, 12)])
    script = f"withdraw 2 on; down 20; at 0.5 withdraw 2 off; {wakes}"
    keys = {"building__floors": 20, "elevators__count": 3, "elevators__start_floor": [1, 19, 1]}
    trace = await play(script, dispatch__algorithm=algorithm, **keys)
    assert trace.of("call_assigned", "car") == [(0, 1), (moved_at, 2)]


async def test_etd_spares_the_riders_whom_eta_would_hold_up():
    script = "person 1 8;" * 3 + "at 5 up 3"
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 7]}
    for algorithm, car in [("eta", 1), ("etd", 2)]:
        trace = await play(script, dispatch__algorithm=algorithm, **keys)
        assert trace.of("call_assigned", "car", floor=3) == [(5, car)]


async def test_with_keypads_people_board_only_the_car_they_were_told():
    script = "person 1 8; person 1 2; person 1 8; person 1 2"
    trace = await play(script, dispatch__algorithm="destination", elevators__count=2)
    assert trace.of("destination_keyed", "destination") == [(0, 8), (0, 2)]
    assert {person: car for _, person, car in trace.of("person_boarded", "person", "car")} == {
        1: 1,
        2: 2,
        3: 1,
        4: 2,
    }


@pytest.mark.parametrize("algorithm", ["eta", "etd", "destination"])
async def test_parking_is_an_option_and_opens_no_door(algorithm):
    options = {algorithm: {"parking": "lobby"}}
    trace = await play("car 1 4", dispatch__algorithm=algorithm, dispatch__options=options)
    assert trace.stops == [(6, 4), (17, 1)]
    assert trace.of("door_opening") == [6]


@pytest.mark.slow
def test_eta_beats_nearest_car_at_lunch():
    keys = {"traffic__pattern": "lunch", "duration": 900}
    eta, nearest = (
        average("office", name, lambda s: s.wait.mean, range(30), **keys)
        for name in ("eta", "nearest_car")
    )
    assert eta < nearest


@pytest.mark.slow
def test_destination_dispatch_carries_more_in_a_saturated_up_peak():
    keys = {"traffic__demand": 35, "duration": 1800, "drain": False}
    destination, eta = (
        average("office", name, lambda s: s.people.delivered, range(2), **keys)
        for name in ("destination", "eta")
    )
    assert destination > 1.1 * eta


@pytest.mark.slow
def test_destination_dispatch_wastes_no_stops_in_a_saturated_up_peak():
    # Stops are wasted if a call's people are spread over cars, or a full car keeps every call.
    keys = BRISK_OFFICE | {"traffic.demand": 35, "duration": 1800, "drain": False}
    keys["dispatch.algorithm"] = "destination"
    runs = [simulate(load_config("office", keys | {"seed": n})).summary for n in range(101, 117)]
    assert mean(run.wait.mean for run in runs) < 180
    assert mean(run.people.delivered for run in runs) > 1475


@pytest.mark.slow
@pytest.mark.parametrize(("algorithm", "limit"), [("eta", 1.1 * 21.6), ("lookahead", 16)])
def test_the_wait_on_the_crites_and_barto_testbed(algorithm, limit):
    assert average("crites_barto", algorithm, lambda s: s.wait_to_board.mean, range(1, 31)) < limit
