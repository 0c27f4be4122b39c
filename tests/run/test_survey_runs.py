"""What a survey leaves open is drawn for each seed, and then stays as it was drawn."""

import pickle
from collections import Counter
from pathlib import Path

import pytest
from attrs import evolve

from controller import InputError, Run
from controller.config.loading import config_from
from controller.run.inputs import read_inputs
from controller.studies.runs import run_seed

FEW = "time,in,out\n08:00,4,1\n08:01,2,2"


@pytest.fixture
def config(tmp_path):
    def make(text, **keys):
        (path := tmp_path / "a.csv").write_text(text)
        keys = {key.replace("__", "."): value for key, value in keys.items()}
        return config_from({"traffic": {"path": str(path)}}, keys, "test")

    return make


def people(config):
    arrivals = Run(config, warn=None).inputs.arrivals
    return [(time / 1e6, origin, destination) for time, origin, destination in arrivals]


def test_floors_follow_the_population_and_the_entrances(config):
    building = {"floors": 5, "entrances": {"1": 1, "2": 3}, "population": [0, 0, 90, 0, 10]}
    drawn = people(config("period,in,out\n8:00-8:05,1000,1000", building=building))
    trips = Counter((origin, destination) for _, origin, destination in drawn)
    shares = {(1, 3): 0.25 * 0.9, (1, 5): 0.25 * 0.1, (2, 3): 0.75 * 0.9, (2, 5): 0.75 * 0.1}
    assert len(trips) == 8
    for (door, home), share in shares.items():
        expected = pytest.approx(1000 * share, abs=4 * (1000 * share * (1 - share)) ** 0.5)
        assert (trips[door, home], trips[home, door]) == (expected, expected)


def test_nobody_is_drawn_to_their_own_floor_or_to_an_entrance_that_the_file_names(config):
    text = "time,direction,entrance,count\n1,in,B,50\n2,in,G,50\n4,in,G,0"
    building = {"floors": ["B", "G", "T"], "lobby": "G"}
    assert {trip[1:] for trip in people(config(text, building=building))} == {(1, 3), (2, 3)}
    building["population"] = [10, 0, 10]
    trips = {trip[1:] for trip in people(config(text, building=building))}
    assert trips == {(1, 3), (2, 1), (2, 3)}


def test_each_period_keeps_its_count_and_is_filled_evenly(config):
    times = [time for time, *_ in people(config("time,in\n8:00,1000\n8:05,0\n8:10,7"))]
    assert times == sorted(times)
    assert Counter(time // 300 for time in times) == {0: 1000, 2: 7}
    by_minute = Counter(time // 60 for time in times)
    assert [by_minute[minute] for minute in range(5)] == pytest.approx([200] * 5, abs=50)


def test_a_run_that_cuts_a_period_takes_its_share(config):
    cut = config("time,in\n8:00,1000\n8:10,0", traffic__start="08:02", duration=180)
    times = [time for time, *_ in people(cut)]
    assert len(times) == pytest.approx(300, abs=60)  # three minutes of ten
    assert 0 <= times[0] < times[-1] <= 180
    assert "cut by the start or end" in read_inputs(cut).warnings[0]


def test_rounded_times_are_spread_over_their_minute(config):
    drawn = people(config("08:00,1,4\n" * 20 + "08:01,5,2\n" * 20, traffic__spread=60))
    assert Counter((t // 60, *floors) for t, *floors in drawn) == {(0, 1, 4): 20, (1, 5, 2): 20}
    assert len({time for time, *_ in drawn}) > 30


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"building__population": 0}, "a floor cannot be drawn"),
        # Even if no draw is likely to hit it.
        ({"elevators__serves": [["1..9"]], "building__population": {"2": 1e5, "10": 1}}, "no way"),
    ],
)
def test_a_building_that_does_not_fit_is_refused(config, keys, message):
    with pytest.raises(InputError, match=message):
        people(config(FEW, **keys))


def test_a_study_draws_anew_on_each_seed_without_the_file(config):
    alone = [Run(config(FEW, seed=seed)).finish() for seed in (1, 2)]
    inputs = pickle.loads(pickle.dumps(read_inputs(config(FEW))))  # as it goes to a cluster
    Path(inputs.config.traffic.path).unlink()
    assert [run_seed(inputs, seed) for seed in (1, 2)] == alone
    second = Run(evolve(inputs, config=evolve(inputs.config, seed=2)))
    assert list(second.inputs.arrivals) != list(Run(inputs).inputs.arrivals)


def test_a_fork_goes_on_with_the_same_people(config):
    run = Run(config(FEW))
    run.advance(30)
    other = run.fork()
    assert other.finish() == run.finish()
    assert other.passengers == run.passengers and len(run.passengers) == 9


def test_the_trace_replays_and_the_passengers_read_back(config, in_process, tmp_path):
    text = "time,badge,direction\n08:00,ann,in\n08:00,bob,out\n08:00,cy,in\n08:01,di,out"
    drawn = people(config(text, traffic__spread=60))
    (tmp_path / "c.toml").write_text("traffic = {path = 'a.csv', spread = 60}")
    outputs = ("--trace", "t.jsonl", "--passengers", "p.csv")
    in_process("c.toml", "--quiet", "--no-console", "--runner", "inline", *outputs)
    (tmp_path / "a.csv").unlink()
    in_process("replay", "t.jsonl", "--runner", "inline")
    table = (tmp_path / "p.csv").read_text()
    assert people(config(table, traffic__spread=60)) == drawn
    rows = [line.split(",") for line in table.splitlines()[1:]]
    assert {row[-1] for row in rows if row[2] == "1"} == {"ann", "cy"}
