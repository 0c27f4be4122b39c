from functools import partial
from statistics import mean

import pytest

from controller import load_config, simulate
from controller.dispatch.algorithms.estimates import Ages
from controller.dispatch.algorithms.greedy import Eta, likely_people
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


class Swinging(Eta):
    """A call's own car always looks `gain` seconds worse than the other."""

    def __init__(self, gain):
        super().__init__("none")
        self.gain = gain

    def cost(self, view, car, others, call):
        return 1000 + self.gain * (car.number == call.car)


@pytest.mark.parametrize(("gain", "assignments"), [(3, 1), (3.1, 2), (9.1, 4), (15.1, 6)])
async def test_a_call_moves_only_for_a_gain_of_3_s_more_each_time(gain, assignments):
    wakes = ";".join(f"at {t} car 3 {t // 4 % 2 + 1}" for t in range(4, 60, 4))
    keys = {"building__floors": 60, "elevators__count": 3}
    trace = await play(f"independent 3 on; down 60; {wakes}", Swinging(gain), **keys)
    assert len(trace.of("call_assigned")) == assignments


@pytest.mark.parametrize("algorithm", ["eta", "etd"])
async def test_a_call_keeps_its_car_for_3_s_before_others_are_priced(algorithm):
    # Car 2 is next to the call, but out of service as it is made. Car 3 only wakes the dispatcher.
    wakes = timed(*[(t, f"independent 3 {'on' if t % 2 else 'off'}") for t in range(1, 12)])
    script = f"withdraw 2 on; down 20; at 0.5 withdraw 2 off; {wakes}"
    keys = {"building__floors": 20, "elevators__count": 3, "elevators__start_floor": [1, 19, 1]}
    trace = await play(script, dispatch__algorithm=algorithm, **keys)
    assert trace.of("call_assigned", "car") == [(0, 1), (3, 2)]


async def test_eta_counts_what_a_new_stop_costs_the_calls_that_a_car_has():
    # Car 1 would reach floor 4 a second before car 2, but delay three calls by 5 s each.
    script = "withdraw 2 on; up 6; up 7; up 8; at 1 withdraw 2 off; at 1 up 4"
    keys = {"building__floors": 40, "elevators__count": 2, "elevators__start_floor": [1, 1]}
    trace = await play(script, dispatch__algorithm="eta", **keys)
    assert trace.of("call_assigned", "car", floor=4)[0] == (1, 2)


@pytest.mark.parametrize("algorithm", ["eta", "etd", "lookahead"])
async def test_a_call_that_has_often_moved_still_goes_to_an_idle_car_beside_it(algorithm):
    # Cars 1 and 2 are withdrawn in turn, so the call keeps moving. Then car 3 comes back.
    turns = [(t, f"independent {t % 2 + 1} on") for t in range(1, 11)]
    turns += [(t + 0.5, f"independent {t % 2 + 1} off") for t in range(1, 11)]
    wakes = [(t, f"independent 4 {'on' if t % 2 else 'off'}") for t in range(12, 60)]
    script = timed((0, "withdraw 3 on"), (0, "down 60"), *turns, (11, "withdraw 3 off"), *wakes)
    keys = {"building__floors": 60, "elevators__count": 4, "elevators__start_floor": [1, 1, 59, 1]}
    trace = await play(f"withdraw 4 on; {script}", dispatch__algorithm=algorithm, **keys)
    assert len(trace.of("call_assigned")) > 10
    assert trace.of("door_opening", "car", floor=60)[0][1] == 3


@pytest.mark.parametrize("algorithm", ["destination", "destination_lookahead"])
async def test_calls_are_booked_anew_when_cars_return_to_service(algorithm):
    # Car 1 has taken a rider to the top, and is the only one in service when the others key in.
    script = "withdraw 2 on; person 1 30; at 10 person 1 5; at 10 person 1 6; at 20 withdraw 2 off"
    keys = {"building__floors": 30, "elevators__count": 2, "dispatch__algorithm": algorithm}
    trace = await play(script, **keys)
    assert trace.of("call_assigned", "car")[1:] == [(10, 1), (10, 1), (20, 2), (20, 2)]
    assert trace.of("person_boarded", "car")[1:] == [(21, 2), (22, 2)]


async def test_calls_are_booked_anew_on_a_floor_where_the_only_car_was_booked_up():
    # Car 1 is booked for two carloads, and the last two people get no car.
    people = ";".join(f"at 10 person 1 {floor}" for floor in range(2, 12))
    script = f"withdraw 2 on; person 1 30; {people}; at 20 withdraw 2 off"
    keys = {"building__floors": 30, "elevators__count": 2, "dispatch__algorithm": "destination"}
    trace = await play(script, **keys)
    assert trace.of("person_boarded", "car", person=2) == [(21, 2)]


class Dating(Eta):
    def __init__(self):
        super().__init__("none")
        self.ages, self.dates = Ages(), {}

    def assign(self, view):
        self.ages.watch(view)
        self.dates |= {call.since: since for call, since in self.ages.since.items()}
        return super().assign(view)


@pytest.mark.parametrize(("first", "left_behind"), [(4, True), (3, False)])
async def test_those_whom_a_full_car_leaves_keep_most_of_their_call_s_age(first, left_behind):
    # The car holds four. It opens at 14 s, and takes 1 s for each person and each move of its door.
    leaves, dispatcher = 14 + first + 2, Dating()
    await play("person 8 1;" * first + f"at {leaves + 0.5} person 8 1", dispatcher)
    assert (dispatcher.dates[leaves + 0.5] < leaves / 2) == left_behind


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
@pytest.mark.parametrize(("algorithm", "limit"), [("eta", 18.5), ("lookahead", 16)])
def test_the_wait_on_the_crites_and_barto_testbed(algorithm, limit):
    assert average("crites_barto", algorithm, lambda s: s.wait_to_board.mean, range(1, 31)) < limit


class ThreePassage:
    """The textbook method: the wait for a car, plus the delay to the calls that it has."""

    follows_runs_only = True

    def assign(self, view):
        def waits(car, calls):
            route = view.route(car, calls, partial(likely_people, view))
            return sum(len(stop.calls) * (stop.at - view.now) for stop in route)

        def cost(call, car):
            others = [c for c in view.calls if c != call and plan[c] == car.number]
            added = waits(car, [*others, call]) - waits(car, others)
            return added - 3 * (car.number == call.car)

        plan = {call: call.car for call in view.calls}
        for call in view.calls:
            if free := [car for car in view.cars if car.available]:
                plan[call] = min(free, key=partial(cost, call)).number
        return plan


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys"), [("crites_barto", {}), ("office", {"traffic.pattern": "lunch"})]
)
def test_eta_is_as_good_as_the_three_passage_method(name, keys):
    configs = [load_config(name, keys | {"seed": n, "duration": 3600}) for n in range(1, 9)]
    eta, textbook = (
        mean(simulate(config, algorithm).summary.wait.mean for config in configs)
        for algorithm in (None, ThreePassage)
    )
    assert eta <= textbook


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["eta", "etd"])
def test_in_a_heavy_down_peak_the_low_floors_are_not_starved(algorithm):
    keys = {"traffic__pattern": "down_peak", "traffic__demand": 30, "duration": 1800}
    worst, lookahead_s = (
        average("office", name, lambda s: s.wait.max, (1, 2), **keys)
        for name in (algorithm, "lookahead")
    )
    assert worst <= 2 * lookahead_s
