"""One run of a study, and the sample that a variant's runs make up."""

import multiprocessing
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial

from attrs import define, evolve, field

from controller.config.schema import Config, Faults
from controller.errors import InputError, PluginError
from controller.interrupts import Guard
from controller.observe.figures import Summary, saturated_banks
from controller.run.inputs import Inputs
from controller.run.run import Run
from controller.studies.executor import Executor, InlineExecutor
from controller.studies.figures import better, figure
from controller.studies.pool import ProcessPool
from controller.studies.variants import Variant

STRANDED_AFTER_S = 120


class StudySummary(Summary):
    """With what a study must also bring back from a run. None is a key of the document."""

    cpu_time: float  # in seconds
    warnings: list[str]  # that showed only as it ran
    cut_off: Summary | None = None  # with the times that had not ended, if there were any


Outcome = Summary | str  # or why there is none


def open_executor(jobs: int | None, cluster: str | None = None, keep: bool = False) -> Executor:
    """Returns the cluster at that address, or `jobs` processes, of which 1 means this one.

    With `keep`, the processes wait for the next study.
    """
    if cluster is not None:
        try:
            from controller.studies.cluster import ClusterExecutor
        except ModuleNotFoundError:
            raise InputError(
                '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
            ) from None
        return ClusterExecutor(cluster)
    # A daemon, such as a worker of the caller's own pool, may start no processes.
    if jobs == 1 or multiprocessing.current_process().daemon:
        return InlineExecutor()
    return ProcessPool(jobs, keep)


def run_seed(inputs: Inputs, seed: int) -> Outcome:
    """Makes one run, with plug-ins that remember no other."""
    config, began = evolve(inputs.config, seed=seed), time.process_time()
    try:
        with ExitStack() as stack:
            for recipe in inputs.own_recipes().values():
                stack.enter_context(recipe.isolated())
            run = Run(evolve(inputs, config=config), history=False, warn=None)
            known = len(run.warnings)  # the study has told those already
            with Guard(run.interrupt, patient=False):  # a run that is cut short does not count
                run.drive(run.to_end())
    except Exception as error:  # a fault of the simulator's must not cost the other runs either
        return _reason(error)
    summary = StudySummary(run.summary)
    summary.cpu_time = round(time.process_time() - began, 6)
    summary.warnings = run.warnings[known:]
    if summary.people.waiting or summary.people.riding:
        summary.cut_off = run.audit.summary(run.now, cut_off=True)
    return summary


@define
class Sample:
    variant: Variant
    _outcomes: dict[int, Outcome] = field(factory=dict)

    def add(self, seed: int, outcome: Outcome) -> None:
        self._outcomes[seed] = outcome

    def has(self, seed: int) -> bool:
        return seed in self._outcomes

    @property
    def outcomes(self) -> dict[int, Outcome]:
        """In the order of their seeds, whichever finished first."""
        return dict(sorted(self._outcomes.items()))

    @property
    def summaries(self) -> dict[int, Summary]:
        return {seed: each for seed, each in self.outcomes.items() if not isinstance(each, str)}

    @property
    def errors(self) -> dict[int, str]:
        return {seed: each for seed, each in self.outcomes.items() if isinstance(each, str)}

    @property
    def saturated(self) -> list[int]:
        return [seed for seed, summary in self.summaries.items() if summary.saturated]

    @property
    def saturated_banks(self) -> list[str]:
        """Those of a building with several that saturated in any run."""
        return sorted({name for each in self.summaries.values() for name in saturated_banks(each)})

    @property
    def turned_away(self) -> list[int]:
        return [seed for seed, summary in self.summaries.items() if summary.people.turned_away]

    @property
    def stranded(self) -> list[int]:
        config = self.variant.inputs.config
        return [seed for seed, each in self.summaries.items() if _strands_people(each, config)]

    @property
    def unserved(self) -> dict[int, float]:
        """By seed, the share of all who were due, turned away or not, who were not delivered."""
        shares = {}
        for seed, summary in self.summaries.items():
            due = summary.people.arrived + summary.people.turned_away
            shares[seed] = 1 - summary.people.delivered / due if due else 0
        return shares

    @property
    def violated(self) -> list[int]:
        return [seed for seed, summary in self.summaries.items() if summary.violations]

    @property
    def problems(self) -> dict[int, str]:
        """Why a run failed, or the first rule that it broke."""
        problems = self.errors
        for seed in self.violated:
            first = self.summaries[seed].violations[0]
            problems[seed] = f"VIOLATION {first.rule}: {first.message}"
        return dict(sorted(problems.items()))

    @property
    def flags(self) -> list[str]:
        """Why its means cannot be taken at face value."""
        seeds = {
            "saturated": self.saturated,
            "people stranded": self.stranded,
            "people turned away": self.turned_away,
            "violations": self.violated,
            "failed runs": self.errors,
        }
        return [flag for flag, some in seeds.items() if some]

    def values(self, name: str) -> dict[int, float]:
        figures = {seed: figure(summary, name) for seed, summary in self.summaries.items()}
        return {seed: value for seed, value in figures.items() if value is not None}

    def with_unfinished(self, name: str) -> dict[int, float]:
        """Its values, but each with the times that had not ended, where those make it worse."""
        values = self.values(name)
        for seed, summary in self.summaries.items():
            cut_off = summary.cut_off if isinstance(summary, StudySummary) else None
            if cut_off and better(name) == "less" and (so_far := figure(cut_off, name)):
                values[seed] = max(so_far, values.get(seed, 0))
        return values


def _strands_people(summary: Summary, config: Config) -> bool:
    """A run that does not drain never stalls. There, a wait far beyond all others is the sign."""
    people = summary.people
    if summary.stalled:
        return bool(people.waiting or people.riding)
    if config.faults != Faults():  # the run may have ended before a repair
        return False
    longest = summary.longest_unfinished_wait
    if longest is None or (summary.saturated and people.delivered):  # those wait their turn
        return False
    return longest > max(STRANDED_AFTER_S, 2 * (summary.total_wait.max or 0))


def warnings_of(samples: Sequence[Sample]) -> list[str]:
    """Each once, however many runs gave it."""
    summaries = [summary for sample in samples for summary in sample.summaries.values()]
    texts = [text for each in summaries if isinstance(each, StudySummary) for text in each.warnings]
    return list(dict.fromkeys(texts))


def fill(samples: Sequence[Sample], seeds: Sequence[int], executor: Executor) -> None:
    """Makes the runs seed by seed, so that a study that is cut short still has pairs to compare."""
    fill_runs([(sample, seed) for seed in seeds for sample in samples], executor)


def fill_runs(wanted: Iterable[tuple[Sample, int]], executor: Executor) -> None:
    """Makes each of these runs, unless its sample has it already."""
    runners: dict[int, partial[Outcome]] = {}  # by the sample's `id`
    runs = {}
    for sample, seed in wanted:
        if sample.has(seed):
            continue
        if id(sample) not in runners:
            inputs = sample.variant.inputs
            inputs = inputs.packed() if executor.is_remote else inputs
            runners[id(sample)] = partial(run_seed, inputs)
        runs[executor.submit(runners[id(sample)], seed)] = sample, seed
    for future in executor.as_completed():
        sample, seed = runs.pop(future)
        error = future.exception()
        sample.add(seed, _reason(error) if error else future.result())


def _reason(error: BaseException) -> str:
    """Returns what a study says of a run that failed."""
    is_worded = isinstance(error, InputError | PluginError)
    return str(error) if is_worded else f"{type(error).__name__}: {error}"
