"""Studies whose runs are not simulated: a test says what each summary holds."""

from copy import deepcopy

from controller import Run, load_config
from controller.analysis.figures import Violation
from controller.studies import runs
from controller.studies.api import workers

BLANK = Run(load_config("three_floor")).summary
BROKEN = Violation(rule="a_rule", message="it was broken")


def answer_with(monkeypatch, figures_of):
    """`figures_of(config, seed)` gives a run's figures by dotted name, or why it failed.

    It holds for a study with one job.
    """

    def run_job(job):
        if isinstance(figures := figures_of(job.inputs.config, job.seed), str):
            return figures
        summary = deepcopy(BLANK)
        for name, value in figures.items():
            part, _, key = name.rpartition(".")
            (summary[part] if part else summary)[key] = value
        return summary

    for module in (runs, workers):
        monkeypatch.setattr(module, "run_job", run_job)
