"""Parking by the learned traffic moves a car only when that is worth its run."""

from statistics import mean

import pytest

from controller import InputError, load_config, simulate
from tests.bench import building, play, timed

SPREADERS = {
    "eta": {"dispatch.algorithm": "eta", "dispatch.options.eta.parking": "spread"},
    "lookahead": {"dispatch.algorithm": "lookahead"},
    "destination_lookahead": {"dispatch.algorithm": "destination_lookahead"},
}


@pytest.mark.parametrize("algorithm", SPREADERS)
@pytest.mark.parametrize("script", ["person 12 1", "at 100 person 1 12", "at 5 person 3 9"])
def test_one_person_sets_off_one_car(algorithm, script):
    config = load_config("office", SPREADERS[algorithm] | {"traffic.kind": "none", "duration": 300})
    summary = simulate(config, script=script).summary
    assert (sum(car.starts > 0 for car in summary.cars), summary.empty_runs) == (1, 0)


@pytest.mark.parametrize("algorithm", SPREADERS)
async def test_a_car_waits_where_people_keep_coming(algorithm):
    # So few are no peak, so "auto" would leave the car at floor 20, and each would wait 38 s.
    keys = {key.replace(".", "__"): value for key, value in SPREADERS[algorithm].items()}
    script = timed(*[(100 * n, "person 1 20") for n in range(20)])
    trace = await play(script, building__floors=20, **keys)
    assert trace.of("door_opening", floor=1)[-3:] == [1700, 1800, 1900]


async def test_a_car_is_no_cover_for_a_floor_that_it_does_not_serve():
    # Car 2 stands next to floor 1, but cannot stop there.
    keys = {"elevators__count": 2, "elevators__serves": [["1..20"], ["2..20"]]}
    script = timed(*[(100 * n, "person 1 20") for n in range(20)])
    trace = await play(script, building__floors=20, dispatch__algorithm="lookahead", **keys)
    assert trace.of("door_opening", floor=1)[-1] == 1900


@pytest.mark.parametrize("algorithm", ["lookahead", "destination_lookahead"])
@pytest.mark.parametrize(("parking", "stops"), [("none", [4]), ("auto", [4]), ("lobby", [4, 1])])
async def test_the_lookaheads_take_the_option(algorithm, parking, stops):
    options = {algorithm: {"parking": parking}}
    trace = await play("car 1 4", dispatch__algorithm=algorithm, dispatch__options=options)
    assert [floor for _, floor in trace.stops] == stops


def test_an_unknown_policy_is_bad_input():
    options = {"lookahead": {"parking": "roof"}}
    with pytest.raises(InputError, match="parking is one of auto, none, lobby, spread, not 'roof'"):
        simulate(building(dispatch__algorithm="lookahead", dispatch__options=options))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "name", "traffic"),
    [
        *[(each, "office", {"pattern": "lunch", "demand": 1}) for each in SPREADERS],
        ("lookahead", "office", {"pattern": "down_peak", "demand": 1}),
        ("lookahead", "residential", {"pattern": "residential", "demand": 2}),
    ],
)
def test_in_light_traffic_it_shortens_waits_for_at_most_15_percent_more_energy(
    algorithm, name, traffic
):
    def wait_and_energy(keys):
        configs = [load_config(name, keys | {"traffic": traffic, "seed": n}) for n in range(1, 13)]
        runs = [simulate(config).summary for config in configs]
        return mean(run.wait.mean for run in runs), mean(run.energy_kwh for run in runs)

    (wait, energy), (eta_s_wait, eta_s_energy) = map(wait_and_energy, (SPREADERS[algorithm], {}))
    assert wait < eta_s_wait
    assert energy <= 1.15 * eta_s_energy
