import tracemalloc
from collections import Counter

import pytest

from controller import InputError, load_config, simulate
from controller.building.site import Site
from controller.traffic.generators import PoissonSource
from tests.bench import read_trace


def people(name="office", **keys):
    config = load_config(name, {key.replace("__", "."): value for key, value in keys.items()})
    return list(iter(PoissonSource(Site.of(config)).take, None))


@pytest.mark.parametrize(
    ("pattern", "demand", "incoming", "outgoing"),
    [("up_peak", 12, 0.85, 0.1), ("lunch", 13, 0.45, 0.45), ("residential", 7, 0.5, 0.5)],
)
def test_a_pattern_has_its_demand_and_mix(pattern, demand, incoming, outgoing):
    arrivals = people(traffic__pattern=pattern, duration=30_000)
    assert len(arrivals) == pytest.approx(900 * demand, rel=0.04)
    assert sum(a[1] == 1 for a in arrivals) / len(arrivals) == pytest.approx(incoming, abs=0.02)
    assert sum(a[2] == 1 for a in arrivals) / len(arrivals) == pytest.approx(outgoing, abs=0.02)
    assert all(origin != destination for _, origin, destination in arrivals)
    assert [a[0] for a in arrivals] == sorted(a[0] for a in arrivals)


def test_groups_keep_the_demand_and_entrances_keep_their_shares():
    arrivals = people("hotel", duration=60_000)
    assert len(arrivals) == pytest.approx(400 * 0.12 * 200, rel=0.05)
    assert len(arrivals) / len(set(arrivals)) == pytest.approx(1.5, abs=0.05)
    entering = Counter(origin for _, origin, _ in arrivals)
    assert entering[2] / (entering[1] + entering[2]) == pytest.approx(0.8, abs=0.03)


def test_a_profile_and_rates_per_floor():
    profile = [{"at": "08:00", "demand": 0}, {"at": "09:00", "demand": 10}]
    arrivals = people(traffic__profile=profile, traffic__rates={"5": 10}, duration=7200)
    first_hour = [origin for time, origin, _ in arrivals if time < 3600e6]
    assert set(first_hour) == {5}
    assert len(first_hour) == pytest.approx(600, rel=0.15)
    assert len(arrivals) == pytest.approx(1200 + 1080, rel=0.08)


def test_too_many_people_are_refused_before_any_is_made():
    with pytest.raises(InputError, match="the limit is 10,000,000"):
        people(duration=30_000_000)


def test_a_seed_brings_the_same_people_whatever_the_cars_and_the_console_do(tmp_path):
    def arrivals(script="", **keys):
        config = load_config("hotel", {"duration": 400, "statistics": {}, **keys})
        simulate(config, script=script, trace=tmp_path / "t")
        events = read_trace(tmp_path / "t")[1]
        return [
            (e["t"], e["floor"], e["destination"]) for e in events if e["event"] == "person_arrived"
        ]

    usual = arrivals()
    assert len(usual) > 20
    other = {"elevators.count": 1, "elevators.capacity": 5, "dispatch.algorithm": "destination"}
    assert arrivals(**other) == usual == arrivals("person G 1")[1:] != arrivals(seed=2)


def hours_with_people(*times, start=None):
    """Only the last period has any demand."""
    profile = [{"at": at, "demand": 0} for at in times[:-1]] + [{"at": times[-1], "demand": 1}]
    arrivals = people(traffic__profile=profile, traffic__start=start, duration=27 * 3600)
    return sorted({time // 3_600_000_000 for time, _, _ in arrivals})


@pytest.mark.parametrize(
    ("times", "start", "first_hour"),
    [
        (["07:00", "32:00"], None, 25),
        (["22:00", "26:00"], None, 4),
        (["22:00", "02:00"], None, 4),
        (["22:00", "02:00", "18:00"], None, 20),
        (["01:00"], "23:00", 2),
    ],
)
def test_a_profile_runs_on_past_midnight(times, start, first_hour):
    assert hours_with_people(*times, start=start) == list(range(first_hour, 27))


@pytest.mark.parametrize(("times", "start"), [(["07:00"], "08:00"), (["08:00", "07:00"], None)])
def test_a_period_before_the_start_is_refused(times, start):
    with pytest.raises(InputError, match="at '07:00' is before the start, '08:00'; set an earlier"):
        hours_with_people(*times, start=start)


@pytest.mark.parametrize(
    "keys",
    [
        {"traffic__demand": 1e-320},
        {"traffic__demand": 0, "traffic__rates": {"3": 1e-320}},
        {"traffic__demand": 1e-300, "building__population": 1e-19},
    ],
)
def test_a_tiny_rate_brings_nobody(keys):
    assert people(traffic__group_size=100, **keys) == []


def test_a_tiny_weight_draws_no_floor_that_has_none():
    population = [0, 5e-324, 0, 5e-324] + [0] * 12
    with pytest.raises(InputError, match="people need a populated floor"):
        people(building__population=population, traffic__demand=0, traffic__rates={"1": 10})


def test_a_tall_building_with_a_long_profile_starts_in_little_memory():
    profile = [{"at": 900 * quarter, "demand": 1} for quarter in range(96)]
    tracemalloc.start()
    try:
        arrivals = people(building__floors=500, traffic__profile=profile, duration=60)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(arrivals) == pytest.approx(499 * 60 / 100 / 5, rel=0.4)
    assert peak < 20e6


def test_a_seed_keeps_the_people_of_the_first_release():
    # One populated floor rules out some routes, and the rest are numbered without them.
    keys = {"building__floors": 4, "building__population": [0, 0, 30, 0], "duration": 100}
    arrivals = people(traffic__rates={"2": 2, "4": 3}, traffic__pattern="lunch", **keys)
    assert arrivals == [(36117000, 2, 1), (72152000, 4, 1), (85256000, 4, 1)]
