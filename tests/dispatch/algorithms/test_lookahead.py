from functools import partial
from statistics import mean

import pytest

from controller import InputError, Run, compare, load_config, simulate
from controller.dispatch.algorithms.estimates import earliest
from controller.dispatch.algorithms.greedy import Eta, likely_people
from controller.dispatch.algorithms.rates import Rates
from tests.bench import building


class Measuring(Eta):
    def __init__(self):
        super().__init__("none")
        self.rates, self.seen = Rates(memory=400), {}

    def assign(self, view):
        self.rates.learn(view)
        self.seen[view.now] = self.rates.total
        return super().assign(view)

    def park(self, view):
        self.assign(view)
        return {}

    def mean_between(self, start, end):
        return mean(rate for t, rate in self.seen.items() if start <= t < end)


def test_the_learned_rate_is_the_true_one_and_a_surge_is_noticed_sooner_than_by_one_memory():
    # Somebody every 10 s, and from 600 s on every 2 s, from the floors in turn.
    times = [*range(0, 600, 10), *range(600, 1000, 2)]
    arrivals = [(t, 2 + 3 * n % 7, 1) for n, t in enumerate(times)]
    config, spy = building(elevators__count=4, elevators__capacity=20, duration=1000), Measuring()
    Run(config, spy, arrivals=arrivals).finish()
    assert spy.mean_between(400, 600) == pytest.approx(0.1, rel=0.15)
    # A memory of 200 s alone would have 0.1 + 0.4 * (1 - exp(-70 / 200)) = 0.22 by then.
    assert spy.mean_between(660, 680) > 0.25
    assert spy.mean_between(900, 1000) == pytest.approx(0.5, rel=0.15)


class Checking(Eta):
    def __init__(self):
        super().__init__()
        self.margins = []  # the route's time over the bound, and the bound over `soonest`

    def assign(self, view):
        for call in view.calls:
            for car in filter(lambda car: car.available, view.cars):
                at = view.eta(car, call, partial(likely_people, view), others=[])
                bound = earliest(view, car, call, view.soonest(car, call.floor))
                self.margins.append((at - bound, bound - view.soonest(car, call.floor)))
        return super().assign(view)


@pytest.mark.parametrize("name", ["office", "crites_barto"])
def test_no_car_beats_its_bound_and_the_bound_counts_stops(name):
    lunch = {"traffic.mix": [45, 45, 10], "traffic.demand": 12, "traffic.profile": []}
    simulate(load_config(name, lunch | {"duration": 300}), spy := Checking())
    assert min(over for over, _ in spy.margins) > -1e-6
    assert mean(gain for _, gain in spy.margins) > 5  # about one stop


@pytest.mark.parametrize("algorithm", ["lookahead", "destination_lookahead"])
@pytest.mark.parametrize("options", [{"busy": -1}, {"busy": "high"}, {"busy": True}, {"memory": 0}])
def test_a_wrong_weight_is_bad_input(algorithm, options):
    config = building(dispatch__algorithm=algorithm, dispatch__options={algorithm: options})
    with pytest.raises(InputError, match=f"{algorithm}: {next(iter(options))} is a number from"):
        simulate(config)


@pytest.mark.slow
def test_a_weight_on_the_ride_trades_waiting_for_riding():
    keys = {"dispatch.algorithm": "lookahead", "duration": 900, "traffic.pattern": "lunch"}
    vary, figures = {"dispatch.options.lookahead.ride": [0, 3]}, ["wait.mean", "transit.mean"]
    table = compare(load_config("office", keys), vary=vary, figures=figures, seeds=4).table
    change = {row["figure"]: row["difference"] for row in table[2:]}
    assert change["wait.mean"] > 0 > change["transit.mean"] + 1


@pytest.mark.slow
def test_a_forecast_shortens_waits_and_journeys_with_keypads_at_lunch():
    config = load_config("office", {"duration": 1800, "traffic.pattern": "lunch"})
    figures = ["wait.mean", "time_to_destination.mean"]
    table = compare(
        config, ["destination", "destination_lookahead"], figures=figures, seeds=6
    ).table
    assert [row["difference_high"] < -1 for row in table[2:]] == [True, True]


@pytest.mark.slow
def test_the_tuning_example_runs(capsys):
    from runpy import run_path

    from controller.config.files import shipped_examples

    example = run_path(str(shipped_examples()["tune.py"]))
    tuned = example["tune"](1, 1, [load_config("office", {"duration": 120})])
    assert tuned.keys() == example["START"].keys()
    assert tuned != example["START"]
    assert capsys.readouterr().out.startswith("1 {'ride': ")
