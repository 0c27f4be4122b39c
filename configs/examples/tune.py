"""Tune the weights of `lookahead` with CMA-ES. It needs `pip install cmaes`.

python tune.py [GENERATIONS [JOBS]]
"""

import sys
from statistics import mean

import numpy as np
from cmaes import CMA

from controller import compare, load_config

START = {
    "ride": 0.2,
    "squared_wait": 0.03,
    "overdue": 0.3,
    "stop": 25,
    "busy": 2,
    "left_behind": 30,
    "coverage": 10,
    "horizon": 10,
    "memory": 200,
}
CASES = [
    *(load_config("crites_barto", {"traffic.rates.1": rate}) for rate in (0, 2, 4)),
    *(
        load_config("office", {"duration": 1800, "traffic.pattern": pattern})
        for pattern in ("up_peak", "lunch")
    ),
]
# The wait comes first, but not at any price in the journey or in the worst wait.
SCORE = {"wait_to_board.mean": 1, "time_to_destination.mean": 0.25, "wait.max": 0.01}
FIRST_SEED = 1001  # test the result on others


def weights(point):
    """The search is in logarithms, so that every weight stays positive."""
    return {
        name: float(f"{START[name] * np.exp(x):.3g}") for name, x in zip(START, point, strict=True)
    }


def scores(candidates, seed, cases=CASES, jobs=None):
    """In each case, all the candidates meet the same people."""
    vary = {"dispatch.algorithm": ["lookahead"], "dispatch.options.lookahead": candidates}
    by_case = []
    for number, config in enumerate(cases):
        result = compare(config, vary=vary, seeds=[seed + number], jobs=jobs)
        by_case.append([sum(SCORE[name] * row[name] for name in SCORE) for row in result.rows])
    return [mean(each) for each in zip(*by_case, strict=True)]


def tune(generations=25, jobs=None, cases=CASES):
    optimiser = CMA(np.zeros(len(START)), sigma=0.6, population_size=12, seed=1)
    for generation in range(generations):
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        # New people for each generation, so that the weights cannot fit one seed's luck.
        seed = FIRST_SEED + generation * len(cases)
        results = scores([weights(point) for point in points], seed, cases, jobs)
        optimiser.tell(list(zip(points, results, strict=True)))
        print(generation + 1, weights(optimiser.mean), flush=True)
    return weights(optimiser.mean)


if __name__ == "__main__":
    tune(*map(int, sys.argv[1:]))
