from random import Random

import pytest

from controller import Rig, load_config
from tests.bench import Trace


class Forecaster:
    """Gives every call to car 1, and keeps each forecast of when its doors will open."""

    def __init__(self):
        self.forecasts = []

    def assign(self, view):
        route = view.route(view.cars[0], view.calls)
        self.forecasts.append(
            (view.now, [(s.at, s.floor) for s in route if s.at > view.now + 1e-6])
        )
        return dict.fromkeys(view.calls, 1)


@pytest.mark.parametrize("name", ["office", "crites_barto", "three_floor", "hotel"])
async def test_with_no_new_calls_every_forecast_is_right_to_the_millisecond(name):
    keys = {"traffic.kind": "none", "duration": 0, "elevators.count": 1, "elevators.capacity": 9}
    config = load_config(name, keys | {"statistics": {}})
    floors = config.building.floors
    names = list(range(1, floors + 1) if isinstance(floors, int) else floors)
    checked = 0
    for seed in range(40):
        random, forecaster = Random(seed), Forecaster()
        async with Rig(config, forecaster) as rig:
            for _ in range(random.randint(1, 8)):
                await rig.send(f"wait {random.choice([0, 0.3, 1.7, 4.1])}")
                up, down = random.choice(names[:-1]), random.choice(names[1:])
                forecaster.forecasts.clear()
                await rig.send(random.choice([f"up {up}", f"down {down}", f"car 1 {up}"]))
            await rig.finish()
        openings = Trace(rig.events).of("door_opening", "floor")
        for now, forecast in forecaster.forecasts:
            actual = [
                (pytest.approx(t, abs=1e-3), floor) for t, floor in openings if t > now + 1e-6
            ]
            assert forecast == actual, (seed, now, forecast, openings)
            checked += len(forecast)
    assert checked > 100
