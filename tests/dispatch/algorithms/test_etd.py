"""`least_ride` only saves work: the cars that it rules out would not have got the call."""

import pytest

from controller import load_config, simulate
from controller.dispatch.algorithms.destination import Destination
from controller.dispatch.algorithms.greedy import Etd

LUNCH = {
    "duration": 600,
    "building.population": 20,
    "traffic.pattern": "lunch",
    "elevators.count": 4,
}


def answers(algorithm, config):
    given = []

    class Watched(algorithm):
        def assign(self, view):
            answer = super().assign(view)
            given.extend((view.now, call.id, car) for call, car in answer.items())
            return answer

    simulate(config, Watched)
    return given


@pytest.mark.parametrize("algorithm", [Etd, Destination])
@pytest.mark.parametrize(
    "keys",
    [
        # In these two, a car that stands open beats one that has a whole long stop to make.
        {"doors.dwell": 8, "seed": 44},
        {"doors.dwell": 8, "seed": 57},
        {"doors.dwell": [1, 1, 8, 8], "seed": 19},
        {"elevators.speed": [1, 1, 4, 4]},
    ],
)
def test_the_bound_on_the_ride_changes_no_answer(algorithm, keys):
    class Unbounded(algorithm):
        def least_ride(self, view, call):
            return 0.0

    config = load_config("office", LUNCH | keys)
    assert answers(algorithm, config) == answers(Unbounded, config) != []
