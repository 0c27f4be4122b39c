"""Studies whose runs are not simulated: a test says what each summary holds."""

from concurrent.futures import Future
from copy import deepcopy
from itertools import islice

from controller import Run, load_config
from controller.building.site import Site
from controller.observe.figures import People, Record, Violation
from controller.studies import runs
from controller.studies.cases import designs_for
from controller.studies.executor import Executor
from controller.studies.study import StudyPlan

BLANK = runs.StudySummary(Run(load_config("three_floor")).summary)
BROKEN = Violation(rule="a_rule", message="it was broken")
SATURATED = "saturated"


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


def design(criteria, keys=(), origin="office"):
    """The plan, and its design. The office has no traffic of its own here."""
    overrides = {"traffic": {"kind": "none"}} if origin == "office" else {}
    plan = StudyPlan(origin=origin, overrides=overrides | dict(keys))
    [only] = designs_for(plan, criteria)
    return plan, only


class MadeUpCores(Executor):
    """Has a clock of its own, on which each run takes `duration()`."""

    size = 1

    def __init__(self, run_seed, size=1, duration=lambda: 1):
        super().__init__()
        self.size, self.now, self.busy = size, 0, 0
        self._run_seed, self._duration, self._calls, self._left = run_seed, duration, {}, {}

    def _start(self, function, seed):
        future = Future()
        self._calls[future], self._left[future] = (*function.args, seed), self._duration()
        future.add_done_callback(self._left.pop)
        return future

    def _next_finished(self):
        if self._finished.empty():
            running = list(islice(self._left, self.size))
            first = min(running, key=self._left.get)
            time = self._left[first]
            self.now, self.busy = self.now + time, self.busy + time * len(running)
            for future in running:
                self._left[future] -= time
            first.set_result(self._run_seed(*self._calls[first]))
        return self._finished.get()


def workers_with(times, log=None, turned_away=0, **options):
    """`times(bank, cars, traffic, seed)` is a wait, or a wait and a time to destination."""

    def figures(value):
        wait, journey = value if isinstance(value, tuple) else (value, 60)
        mean = 999 if wait == SATURATED else wait
        return Record(
            wait={"mean": mean}, time_to_destination={"mean": journey}, saturated=wait == SATURATED
        )

    def run_seed(inputs, seed):
        config = inputs.config
        cars = {bank.name: len(bank.cars) for bank in Site.of(config).banks}
        banks = {b: figures(times(b, cars, config.traffic, seed)) for b in cars}
        if log is not None:
            log.append((*cars.values(), config.traffic.demand, seed))
        saturated = any(bank.saturated for bank in banks.values())
        people = People(turned_away=turned_away, gave_up=0)
        fine = {"violations": [], "stalled": False, "longest_unfinished_wait": None}
        return runs.StudySummary(fine, banks=banks, saturated=saturated, people=people)

    return MadeUpCores(run_seed, **options)
