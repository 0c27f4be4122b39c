"""Studies whose runs are not simulated: a test says what each summary holds."""

from copy import deepcopy

from controller import Run, load_config
from controller.observe.figures import Violation
from controller.studies import runs

BLANK = runs.StudySummary(Run(load_config("three_floor")).summary)
BROKEN = Violation(rule="a_rule", message="it was broken")


def answer_with(monkeypatch, figures_of):
    """`figures_of(config, seed)` gives a run's figures by dotted name, or why it failed.

    It holds for a study with one job.
    """

    def run_seed(inputs, seed, until_saturated):
        if isinstance(figures := figures_of(inputs.config, seed), str):
            return figures
        summary = deepcopy(BLANK)
        for name, value in figures.items():
            part, _, key = name.rpartition(".")
            (summary[part] if part else summary)[key] = value
        return summary

    monkeypatch.setattr(runs, "run_seed", run_seed)
