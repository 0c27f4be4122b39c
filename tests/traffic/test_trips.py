"""Attractions, matrices, and entrances by period."""

from collections import Counter
from math import sqrt

import pytest

from controller import InputError, Run, load_config, simulate
from controller.building.site import Site
from tests.bench import read_trace
from tests.traffic.test_poisson import people

# The office has 60 people on each of the floors 2 to 16: at lunch, 23.4 trips a minute.
LUNCH = {"traffic__pattern": "lunch", "duration": 24_000}
NO_PATTERN = {"traffic__pattern": None}
HOUR_US = 3_600_000_000


def about(expected):
    """Four deviations of a Poisson count."""
    return pytest.approx(expected, abs=4 * sqrt(expected))


def trips(arrivals):
    return Counter((origin, destination) for _, origin, destination in arrivals)


def ends(arrivals):
    return Counter(a[1] for a in arrivals), Counter(a[2] for a in arrivals)


def test_an_attraction_takes_its_share_of_the_incoming_and_the_outgoing():
    keys = {"building__population": {"2..13": 75}, "traffic__mix": [20, 60, 20]}
    arrivals = people(**LUNCH, **keys, traffic__attractions={"14..16": 10, "15": 0, "16": 30})
    (origins, destinations), everyone = ends(arrivals), 23.4 * 400
    assert len(arrivals) == about(everyone)
    for floor, share in {1: 0.6, 14: 0.1, 15: 0, 16: 0.3}.items():
        assert origins[floor] == about(everyone * 0.2 * share)
        assert destinations[floor] == about(everyone * 0.6 * share)
    assert not {(1, 16), (16, 1), (14, 16)} & trips(arrivals).keys()


def test_an_attraction_with_people_of_its_own_still_has_its_share():
    keys = {"building__population": {"2..3": 450}, "traffic__mix": [0, 1, 0]}
    made = trips(people(**LUNCH, **keys, traffic__attractions={"3": 50}))
    assert made == {(2, 3): about(4680), (2, 1): about(2340), (3, 1): about(2340)}


def test_a_matrix_alone_is_the_only_traffic_and_its_later_entry_wins():
    matrix = {"1": {"2..4": 2, "3": 0}, "2..4": {"2..4": 1}, "4": {"2": 3, "1": 0.5}}
    per_minute = {(1, 2): 2, (1, 4): 2, (4, 1): 0.5, (4, 2): 3}
    per_minute |= dict.fromkeys([(2, 3), (2, 4), (3, 2), (3, 4), (4, 3)], 1)
    made = trips(people(**NO_PATTERN, traffic__matrix=matrix, duration=48_000))
    assert made == {trip: about(800 * rate) for trip, rate in per_minute.items()}


def test_a_matrix_adds_its_people_to_the_same_others():
    usual, more = people(duration=600), people(duration=600, traffic__matrix={"3": {"9": 6}})
    added = Counter(more) - Counter(usual)
    assert trips(added) == {(3, 9): about(60)}
    assert len(more) == len(usual) + added.total()


def test_a_period_replaces_each_table_and_the_next_has_the_usual_one_again():
    lunch = {"at": 3600, "entrances": {"2": 3, "3": 1}, "attractions": {}, "matrix": {}}
    arrivals = people(
        building__population={"4..13": 90},
        traffic__mix=[1, 0, 0],
        traffic__attractions={"16": 25},
        traffic__matrix={"15": {"1": 5}},
        traffic__profile=[{"at": 0}, lunch, {"at": 7200}],
        duration=3 * 3600,
    )
    hours = [Counter(a[1] for a in arrivals if a[0] // HOUR_US == hour) for hour in range(3)]
    assert hours[0] == {1: about(972), 16: about(324), 15: about(300)}
    assert hours[1] == {2: about(972), 3: about(324)}
    assert hours[2] == {1: about(972), 16: about(324), 15: about(300)}


def test_a_period_with_a_matrix_has_no_demand_unless_it_is_given():
    profile = [{"at": 0, "matrix": {"3": {"9": 1}}}, {"at": 3600}]
    arrivals = people(**NO_PATTERN, traffic__profile=profile, duration=7200)
    assert trips(a for a in arrivals if a[0] < HOUR_US) == {(3, 9): about(60)}
    assert len(arrivals) == about(60 + 1296)


def test_an_entrance_of_one_period_is_never_populated_and_its_people_walk_first(tmp_path):
    profile = [{"at": 0, "demand": 0}, {"at": 900, "entrances": {"3": 1}}]
    keys = {"traffic.profile": profile, "elevators.decks": 2, "duration": 10, "statistics": {}}
    config = load_config("office", keys)
    assert Site.of(config).population[:4] == (0, 60, 0, 60)
    simulate(config, script="person 3 8", trace=tmp_path / "t")
    walks = [e for e in read_trace(tmp_path / "t")[1] if e["event"] == "person_walked"]
    assert [e["floor"] for e in walks] == [4]


def test_a_header_has_the_keys_only_if_they_are_used_and_then_replays(tmp_path, in_process):
    def header(**period):
        keys = {"duration": 60, "statistics": {}, "traffic.profile": [{"at": 0, **period}]}
        simulate(load_config("office", keys), trace=tmp_path / "t")
        return read_trace(tmp_path / "t")[0]["config"]["traffic"]

    assert not any(key in str(header()) for key in ("attractions", "matrix", "entrances"))
    # The later entry wins, so a header with sorted keys would bring other people.
    header(entrances={"2": 1}, attractions={"9": 50}, matrix={"4": {"1": 40}, "3..5": {"1": 4}})
    in_process("replay", "t")


CUT_OFF = {"banks.a.serves": ["1..15"], "building.population": {"2..15": 60}}
NO_WAY = "no way leads from floor .*; join 16 to the rest"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"traffic.attractions": {"2..4": 40}}, "traffic.attractions: they take 120% .* lower"),
        ({"traffic.attractions": {"R": 40}}, "traffic.attractions: there is no floor 'R'"),
        (
            {"traffic.attractions": {"2": 40}, "building.population": {"2": 9}},
            "traffic.attractions: no other floor has anyone to draw",
        ),
        ({"traffic.matrix": {"1": {"R": 1}}}, "traffic.matrix: there is no floor 'R'"),
        ({"traffic.matrix": {"1": 4}}, "traffic.matrix.1: expected a table by floor, such as"),
        ({"traffic.matrix": [[0, 1], [1, 0]]}, "matrix: expected a table by origin and then"),
        ({"traffic.attractions": [3]}, "attractions: expected a table of percentages by floor"),
        ({"traffic.matrix": {"1..16": {"1..16": 1000}}}, "the limit is 10,000,000"),
        (
            {"traffic.profile": [{"at": "07:00", "entrances": {"1": 0}}]},
            "traffic.profile.entrances, in the period at 07:00: at least one share",
        ),
        ({"traffic.mix": [1, 1]}, "traffic.mix: expected three shares"),
        ({"traffic.profile": [{"at": 60, "mix": [0, 0, 0]}]}, "mix, in the period at 60: expected"),
        (CUT_OFF | {"traffic.attractions": {"16": 5}}, f"traffic.attractions: {NO_WAY}"),
        (CUT_OFF | {"traffic.matrix": {"16": {"1": 5}}}, f"traffic.matrix: {NO_WAY}"),
        (CUT_OFF | {"traffic.profile": [{"at": 60, "entrances": {"16": 5}}]}, NO_WAY),
    ],
)
def test_what_is_refused_before_the_run(keys, message):
    with pytest.raises(InputError, match=message):
        Run(load_config("office", keys))


MATRIX = {"1": {"2": 1}}


@pytest.mark.parametrize(
    ("traffic", "warning"),
    [
        ({"kind": "per_floor", "matrix": MATRIX}, "traffic.matrix has no effect on per_floor"),
        ({"matrix": MATRIX, "attractions": {"3": 9}}, "traffic.attractions has no effect, as no"),
        ({"matrix": MATRIX, "mix": [1, 1, 1]}, "traffic.mix has no effect on a matrix"),
        ({"matrix": {"2": {"2": 1, "3": 1}}}, "nobody travels from floor 2 to itself"),
        ({"matrix": MATRIX, "profile": [{"at": 0, "matrix": {}}]}, "each period has its own"),
        (
            {"profile": [{"at": 0, "mix": [0, 0, 1], "entrances": {"2": 1}}]},
            "traffic.profile.entrances, in the period at 0, has no effect",
        ),
        ({"attractions": {"3": 9}, "profile": [{"at": 0, "demand": 0}, {"at": 9}]}, None),
        ({"matrix": {"1..3": {"1..3": 1}}}, None),
    ],
)
def test_keys_that_have_no_effect(traffic, warning):
    warnings = load_config("office", {"traffic": traffic}).warnings
    assert [warning in each for each in warnings] == [True] * bool(warning)
