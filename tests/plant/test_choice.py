"""People choose among their ways. A floor takes 2 s, a stop 1 + 3 + 1 s, and a person 1 s."""

from collections import Counter
from itertools import pairwise
from math import fsum
from random import Random

import pytest

from controller import Run, load_config, simulate
from controller.building.site import Site
from controller.building.ways import Ride, Walk, Way, Ways
from controller.config.loading import config_from
from controller.events.observer import Router
from controller.kernel.time import SECOND
from controller.learning.environment import TrueQueues
from controller.observe.scene import Scene
from controller.observe.statistics.journey import Statistics
from controller.plant.decisions import Lookout
from controller.signals.addresses import CAR
from controller.signals.messages import Indicator
from controller.signals.reports import CarRun
from tests.bench import Trace, building, play

# Cars 1 to 3, and car 4. The habit is the main bank.
BESIDE = {"main": {"elevators": {"count": 3}}, "annex": {}}
MAIN_DIES = "at 4 withdraw 1 on; withdraw 2 on; withdraw 3 on"


class Silent:
    def assign(self, view):
        return {}


def queues(trace, person=1):
    return trace.of("person_queued", "bank", person=person)


def finished(config, script=""):
    run = Run(config)
    run.send(script.replace(";", "\n"))
    trace = Trace()
    trace.summary = run.finish()
    trace += run.events
    assert trace.summary.violations == []
    return trace


# The waits that they expect. They reckon 3 s for a stop: the doors, and half a floor's run.


def option(*legs, shown=None, **keys):
    """As somebody sees it at time 0, where its first ride begins."""
    lookout, way = Lookout(Ways(Site.of(building(**keys)))), Way(0, legs)
    if shown:
        lookout.see(shown)
    return lookout.option(way, 1, way.rides[0].origin, 0)


@pytest.mark.parametrize(
    ("run", "trip", "wait"),
    [
        (CarRun(1, 8, 0), (5, 8), 8),
        (None, (5, 8), 1.5 + 8),  # half of its stop is left
        (CarRun(1, 8, 0), (8, 1), 14),  # at the top it can only turn
        (CarRun(1, 8, 0), (5, 1), 14 + 3 + 1 + 6),  # it passes, stops for somebody, and returns
    ],
)
def test_the_wait_for_a_car_that_sets_off_upward_from_floor_1(run, trip, wait):
    shown = Indicator(CAR[1], 1, run, "up")
    assert option(Ride("main", *trip), shown=shown).likely == [pytest.approx(wait)]


def test_only_a_car_with_nothing_else_to_do_is_sure_to_come_sooner_than_usual():
    here, beyond = (Indicator(CAR[1], 1, CarRun(1, target, 0), "up") for target in (3, 4))
    assert option(Ride("main", 3, 8), shown=here).sure == [4]
    seen = option(Ride("main", 3, 1), shown=beyond)
    assert seen.likely == [pytest.approx(6 + 3 + 1 + 2)]
    assert seen.sure == seen.usual > seen.likely


CHANGE = Ride("low", 1, 5), Ride("sky", 5, 8)
IDLE_NEARBY = {
    "low": {"serves": ["1..5"], "elevators": {"start_floor": 3}},
    "sky": {"serves": ["5..8"], "elevators": {"start_floor": 6}},
}


def test_each_ride_of_a_way_has_the_wait_for_its_own_car():
    seen = option(*CHANGE, banks=IDLE_NEARBY)
    assert seen.likely == seen.sure == [4, 2]


def test_a_free_car_is_not_sure_to_wait_for_somebody_who_must_cross_the_floor():
    seen = option(Walk(1, 10 * SECOND), *CHANGE, banks=IDLE_NEARBY)
    assert (seen.likely, seen.sure) == ([10, 2], [seen.usual[0], 2])


# On arriving.


@pytest.mark.parametrize(("annex_at", "bank"), [(8, "annex"), (5, "annex"), (4, "main")])
async def test_the_habit_is_left_for_a_car_that_takes_half_the_time(annex_at, bank):
    trace = await play("person 8 1", banks=BESIDE, banks__annex__elevators__start_floor=annex_at)
    assert queues(trace) == [(0, bank)]  # the main bank's cars need 14 s


@pytest.mark.parametrize(("floor_time", "bank"), [(8, "annex"), (9, "main")])
async def test_but_not_to_arrive_over_half_a_minute_later(floor_time, bank):
    annex = {"start_floor": 8, "floor_time": floor_time}
    trace = await play("person 8 1", banks=BESIDE, banks__annex__elevators=annex)
    assert queues(trace) == [(0, bank)]


@pytest.mark.parametrize(("floor_time", "first"), [(1.5, "direct"), (2, "low")])
async def test_a_change_is_made_to_save_waiting_only_if_they_arrive_no_later(floor_time, first):
    # With a change they fly 14 s and lose 2 + 10 s. The direct car flies 7 floors each way.
    banks = {"low": {"serves": ["1..5"]}, "sky": {"serves": ["5..8"]}}
    banks["direct"] = {"elevators": {"count": 2, "floor_time": floor_time, "start_floor": 8}}
    trace = await play("person 1 8", banks=banks, building__transfer_time=10)
    assert queues(trace)[0] == (0, first)


async def test_nor_if_the_second_wait_would_be_longer_than_the_one_that_is_saved():
    banks = {
        "direct": {"elevators": {"count": 3, "floor_time": 5, "start_floor": 5}},  # 20 s away
        "low": {"serves": ["1..5"]},
        "sky": {"serves": ["5..8"], "elevators": {"floor_time": 7, "start_floor": 8}},  # 21 s
    }
    assert queues(await play("person 1 8", banks=banks)) == [(0, "direct")]


async def test_a_crowd_fills_every_car_before_anybody_waits():
    trace = await play(";".join(["person 1 8"] * 16), banks=BESIDE)
    assert Counter(bank for _, bank in trace.of("person_queued", "bank")) == {
        "main": 12,
        "annex": 4,
    }


async def test_nobody_calls_a_bank_that_is_out_of_service():
    trace = await play(f"{MAIN_DIES}; person 8 1", banks=BESIDE)
    assert (queues(trace), trace.summary.stalled) == ([(4, "annex")], False)


async def test_a_crowd_takes_the_stairs_once_the_queue_is_longer_than_the_walk():
    stairs = [{"between": [1, 8], "seconds": 200}]
    trace = await play(";".join(["person 1 8"] * 40), building__walks=stairs)
    # A load of four goes every 40 s, and from a wait of 92 s on the ride costs more.
    assert 8 <= len(trace.of("person_boarded")) <= 12
    assert trace.summary.people.delivered == 40


async def test_a_short_walk_to_a_good_bank_can_be_the_habit():
    # The lone car is 14 s away and the cheaper way, but usually keeps them waiting far longer.
    banks = {"main": {"serves": ["2..8"], "elevators": {"count": 4, "start_floor": 2}}}
    banks["lone"] = {"elevators": {"start_floor": 8}}
    stairs = [{"between": [1, 2], "seconds": 5}]
    assert queues(await play("person 1 8", banks=banks, building__walks=stairs)) == [(5, "main")]


async def test_nobody_goes_round_to_the_bank_that_is_swamped():
    banks = {"low": {"serves": ["1..5"]}, "high": {"serves": [1, "5..8"]}}
    trace = await play(";".join(["person 1 8"] * 60), banks=banks)
    assert {bank for _, bank in trace.of("person_queued", "bank")} == {"high"}


# On the way.

SKY = {
    "shuttle": {"serves": [1, 5]},
    "east": {"serves": ["5..8"], "elevators": {"count": 2}},
    "west": {"serves": ["5..8"]},
}


async def test_the_next_bank_is_chosen_at_the_change():
    assert queues(await play("person 1 8", banks=SKY))[1] == (14, "east")
    trace = await play("person 1 8; at 8 breakdown 2 on; breakdown 3 on", banks=SKY)
    assert queues(trace) == [(0, "shuttle"), (14, "west")]


async def test_and_at_the_top_of_the_stairs():
    banks = {name: bank | {"serves": ["2..8"]} for name, bank in BESIDE.items()}
    stairs = [{"between": [1, 2], "seconds": 20}]
    trace = await play(f"person 1 8; {MAIN_DIES}", banks=banks, building__walks=stairs)
    assert queues(trace) == [(20, "annex")]


async def test_those_who_cross_a_floor_together_spread_out():
    keys = {"banks__shuttle__elevators__capacity": 30, "building__transfer_time": 40}
    trace = await play(";".join(["person 1 8"] * 30), banks=SKY, **keys)
    assert 7 <= len(trace.of("person_queued", bank="west")) <= 13  # it has a third of the cars
    assert trace.of("person_left_queue") == []


async def test_they_ride_back_if_nothing_else_works():
    banks = {**SKY, "slow": {"serves": [1, 8], "elevators": {"floor_time": 30}}}
    script = "person 1 8; at 8 withdraw 2 on; withdraw 3 on; withdraw 4 on"
    assert [bank for _, bank in queues(await play(script, banks=banks))] == [
        "shuttle",
        "shuttle",
        "slow",
    ]


async def test_in_a_lone_bank_they_change_cars_once_the_car_for_all_floors_has_died():
    keys = {"elevators__count": 3, "elevators__serves": [["1..8"], ["1..5"], ["5..8"]]}
    trace = await play("person 8 1; at 100 person 8 1; at 101 withdraw 1 on", **keys)
    assert trace.of("person_boarded", "car", person=1)[0][1] == 1
    assert [car for _, car in trace.of("person_boarded", "car", person=2)] == [3, 2]


async def test_a_rider_who_is_put_out_takes_another_bank():
    script = "withdraw 2 on; person 1 8; at 1.5 withdraw 2 off; at 2 breakdown 1 on"
    trace = await play(script, banks={"a": {}, "b": {}})
    assert queues(trace) == [(0, "a"), (2, "b")]
    assert [why for _, why in trace.of("person_left", "reason")] == ["put_out", "delivered"]


# While they wait.


@pytest.mark.parametrize("algorithm", ["nearest_car", "destination"])
async def test_when_a_bank_dies_they_cross_to_another_and_their_wait_goes_on(algorithm):
    keys = {"building__transfer_time": 10, "dispatch__algorithm": algorithm}
    trace = await play(f"person 8 1; {MAIN_DIES}", banks=BESIDE, **keys)
    assert trace.of("person_left_queue", "bank") == [(4, "main")]
    assert queues(trace) == [(0, "main"), (14, "annex")]
    summary = trace.summary
    assert (summary.wait.count, summary.wait.mean, summary.total_wait.mean) == (1, 28, 28)
    assert (summary.banks.main.wait.count, summary.banks.annex.wait.mean) == (0, 28)


def test_a_button_that_is_left_lit_is_not_reported_as_people_left(in_process, tmp_path):
    (script := tmp_path / "dies.txt").write_text("person 9 1\nat 1\nwithdraw 1 on\n")
    (config := tmp_path / "twins.toml").write_text(
        "duration = 9\nbuilding.floors = 9\nelevators.count = 1\n"
        "banks.a.elevators.start_floor = 7\nbanks.b = {}"
    )
    done = in_process("run", config, "--script", script, "--quiet")
    assert "Stalled: nobody was left" in done.out


async def test_the_running_totals_count_that_wait_once_too():
    keys = {"banks": BESIDE, "building__transfer_time": 10}
    site = Site.of(building(**keys))
    statistics, main = Statistics(site), TrueQueues(site.banks[0])
    trace = await play(f"person 8 1; {MAIN_DIES}", **keys)
    Router(statistics, main)(trace)
    waits = statistics.waiting
    assert (waits.seconds(100), waits.squared_seconds(100), main.counts().sum()) == (29, 29**2, 0)


async def test_a_door_that_opened_before_they_had_crossed_does_not_shorten_the_wait():
    keys = {"building__transfer_time": 10, "banks__annex__elevators__floor_time": 1}
    script = f"withdraw 4 on; person 8 1; withdraw 4 off; {MAIN_DIES}; at 5 down 8 annex"
    trace = await play(script, banks=BESIDE, **keys)
    assert trace.of("door_opening", car=4)[0] == 12
    assert trace.summary.wait.mean == 14


@pytest.mark.parametrize(("floor_time", "moves"), [(6, []), (7, [1])])
async def test_a_place_is_given_up_only_to_save_half_a_minute(floor_time, moves):
    # Their car needs 41 or 48 s more, which costs 22 or 36 s. The annex's is then at hand.
    keys = {"elevators__floor_time": floor_time, "banks__annex__elevators__start_floor": 8}
    trace = await play("withdraw 4 on; person 8 1; at 1 withdraw 4 off", banks=BESIDE, **keys)
    assert trace.of("person_left_queue") == moves


async def test_a_queue_that_all_have_left_is_empty_and_not_saturated():
    trace = await play(f"{';'.join(['person 8 1'] * 60)}; {MAIN_DIES}", banks=BESIDE)
    site = Site.of(building(banks=BESIDE))
    Router(scene := Scene(site))(trace)
    assert (trace.summary.banks.main.saturated, scene.halls["main", 8].waiting) == (False, set())


async def test_a_keypad_forgets_whoever_has_left():
    booked = []

    class Keypads:
        keypads = True

        def assign(self, view):
            booked.extend(
                call.keyed for call in view.calls if view.bank == "main" and view.now > 50
            )
            working = [car.number for car in view.cars if car.available]
            return dict.fromkeys(view.calls, working[0]) if working else {}

    again = "at 40 fire on; withdraw 1 off; withdraw 4 on; person 8 1; at 60 fire off"
    await play(f"person 8 1; {MAIN_DIES}; {again}", Keypads, banks=BESIDE)
    assert set(booked) == {1}


async def test_a_wait_ends_when_it_is_left_for_the_stairs():
    stairs = [{"between": [1, 8], "seconds": 200}]
    summary = (await play("person 8 1; at 4 breakdown 1 on", building__walks=stairs)).summary
    assert (summary.wait.mean, summary.time_to_destination.mean) == (4, 204)


async def test_where_no_way_works_they_stay_until_one_does():
    script = f"withdraw 4 on; person 8 1; {MAIN_DIES}; at 500 withdraw 4 off"
    assert queues(await play(script, banks=BESIDE)) == [(0, "main"), (500, "annex")]


def test_a_bank_that_never_comes_is_left_though_no_sign_says_so(tmp_path):
    plug_in = tmp_path / "silent.py"
    plug_in.write_text("class Silent:\n    def assign(self, view):\n        return {}\n")
    config = building(banks=BESIDE, banks__main__dispatch__algorithm=f"{plug_in}:Silent")
    run = Run(config)
    run.send("person 8 1")
    run.advance(300)
    [_, (moved, bank)] = queues(Trace(run.events))
    assert (bank, run.summary.people.delivered) == ("annex", 1)
    assert 60 < moved < 150


def test_where_no_bank_ever_comes_they_are_slow_to_go_back_and_the_run_ends():
    run = Run(building(banks=BESIDE), Silent())
    run.send("person 8 1")
    run.advance(400)
    assert [bank for _, bank in queues(Trace(run.events))] == ["main", "annex"]
    assert run.finish().stalled


async def test_whoever_leaves_a_queue_leaves_room_on_a_full_floor():
    script = f"person 8 1; {MAIN_DIES}; at 100 person 8 1"
    trace = await play(script, banks=BESIDE, building__floor_capacity=1)
    assert trace.of("person_arrived") == [0, 100]


# Whole buildings.


def annexed(**keys):
    """One car whose door is a little quicker, beside four."""
    banks = {"main": {"elevators": {"count": 4}}, "annex": {"doors": {"closing": 2.7}}}
    table = {
        "duration": 1800,
        "building": {"floors": 12, "population": 50},
        "elevators": {"capacity": 13, "speed": 1.6},
        "traffic": {"pattern": "up_peak"},
        "banks": banks,
    }
    return config_from(table, keys, "test")


def test_a_lone_car_is_not_mobbed_and_at_capacity_carries_what_the_calculation_says():
    assert simulate(annexed()).summary.wait.mean < 20
    banks = simulate(annexed(**{"traffic.demand": 24})).summary.banks
    assert banks.annex.capacity_percent == pytest.approx(banks.main.capacity_percent, rel=0.02)
    assert banks.main.wait.count / banks.annex.wait.count == pytest.approx(4, rel=0.15)


@pytest.mark.slow
def test_in_swamped_banks_people_do_not_flit():
    trace = finished(annexed(**{"traffic.pattern": "lunch", "traffic.demand": 25}))
    moves = Counter(person for _, person in trace.of("person_left_queue", "person"))
    assert moves.total() < trace.summary.people.arrived / 3
    assert max(moves.values()) <= 3


def test_every_dispatcher_meets_the_same_people_and_each_takes_as_long_to_board():
    def seen(algorithm):
        keys = {"dispatch.algorithm": algorithm, "doors.transfer_sd": 0.5, "traffic.demand": 24}
        trace = finished(annexed(**keys, duration=600))
        boardings = trace.of("person_boarded", "car", "person")
        took = {}
        for car in range(1, 6):
            own = [(t, person) for t, number, person in boardings if number == car]
            for (t, person), (later, _) in pairwise(own):
                if person > 100 and t < 600 and later - t < 4:
                    took[person, car == 5] = round(later - t, 3)
        return trace.of("person_arrived", "floor", "destination"), took

    (people, took), (same_people, also_took) = seen("eta"), seen("nearest_car")
    both = took.keys() & also_took.keys()
    assert people == same_people
    assert sum(took[key] == also_took[key] for key in both) > 0.9 * len(both) > 50


@pytest.mark.slow
def test_a_firefighters_lift_does_a_zoned_office_no_harm_working_or_broken():
    def wait(script="", **keys):
        runs = [
            finished(load_config("zoned_office", keys | {"seed": n}), script) for n in (1, 2, 3)
        ]
        assert not any(run.summary.stalled for run in runs)
        return fsum(run.summary.wait.mean for run in runs)

    lift = {"banks.fire.serves": ["B3..35"], "banks.fire.elevators": {"count": 1, "speed": 2.5}}
    without = wait()
    assert wait(**lift) < 1.1 * without
    assert wait("breakdown 23 on", **lift) == without


def random_building(seed):
    """Its table, and one more bank for it."""
    pick = Random(seed).choice
    top = pick([6, 10, 14, 20])
    whole, low, sky = [f"1..{top}"], [f"1..{top // 2}"], [f"{top // 2}..{top}"]
    high, shuttle = [1, *sky], [1, top // 2]

    def bank(serves, counts):
        cars = {
            "count": pick(counts),
            "speed": pick([1, 1.6, 2.5, 4]),
            "capacity": pick([8, 13, 21]),
        }
        algorithm = pick(["eta", "eta", "etd", "nearest_car", "destination"])
        return {"serves": serves, "elevators": cars, "dispatch": {"algorithm": algorithm}}

    zones = pick([[whole], [whole], [low, high], [low, sky], [low, shuttle, sky]])
    table = {
        "duration": 1500,
        "building": {"floors": top, "population": pick([20, 40]), "transfer_time": pick([0, 10])},
        "traffic": {"pattern": pick(["up_peak", "lunch", "down_peak"]), "demand": pick([4, 8, 12])},
        "banks": {f"b{n}": bank(serves, [1, 2, 3, 4]) for n, serves in enumerate(zones)},
    }
    return table, bank(pick([whole, whole, whole, low, high, sky, shuttle]), [1, 1, 1, 2, 3])


def seeds(quick, slow):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, slow))]


def mean_wait(table):
    """Of whole journeys, as a direct bank makes one wait of two. It takes 600 people or more."""
    waits, seed = [], 0
    while sum(each.count for each in waits) < 600:
        seed += 1
        waits.append(simulate(config_from(table, {"seed": seed}, "test")).summary.total_wait)
    return fsum(each.mean * each.count for each in waits) / sum(each.count for each in waits)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_adding_a_bank_never_makes_the_mean_wait_a_tenth_worse(seed):
    table, bank = random_building(seed)
    assert mean_wait(table | {"banks": table["banks"] | {"added": bank}}) < 1.1 * mean_wait(table)


@pytest.mark.parametrize("seed", seeds(8, 40))
def test_nobody_is_stranded_while_a_way_works(seed):
    """Cars are withdrawn for good at random times, but never the last that serves every floor."""
    table, bank = random_building(seed)
    spare = {"elevators": {"count": 1, "speed": 1}}
    banks = table["banks"] | {"added": bank, "spare": spare}
    config = config_from(table | {"banks": banks, "duration": 400}, {}, "test")
    random, cars = Random(seed), sum(each["elevators"]["count"] for each in banks.values())
    ends = sorted((random.randrange(400), car) for car in range(1, cars) if random.random() < 0.85)
    people = finished(
        config, ";".join(f"at {t} withdraw {car} on" for t, car in ends)
    ).summary.people
    assert people.delivered == people.arrived
