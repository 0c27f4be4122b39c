"""One run of a study, and the sample that a variant's runs make up."""

import multiprocessing
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from zlib import crc32

from attrs import define, evolve, field

from controller.building.floors import Floors
from controller.config.schema import Config, Faults
from controller.errors import InputError, PluginError
from controller.events.types import Event, PersonArrived
from controller.interrupts import Guard
from controller.kernel.time import SECOND
from controller.observe.figures import Summary, saturated_banks
from controller.run.inputs import Inputs
from controller.run.run import Run, Steps
from controller.studies.executor import Executor, InlineExecutor
from controller.studies.figures import figure, figure_with_unfinished
from controller.studies.intervals import Estimate, estimate
from controller.studies.pool import ProcessPool
from controller.studies.variants import Variant

STRANDED_AFTER_S = 120
SATURATION_CHECK_US = 60 * SECOND


class StudySummary(Summary):
    """A run's summary, with what else a study needs. These are attributes, so not in its JSON."""

    cpu_time: float = 0  # in seconds
    warnings: Sequence[str] = ()  # that showed only as it ran
    arrivals: int = 0  # a checksum of who came when, and for which trip
    cut_off: Summary | None = None  # with the times that had not ended, if there were any
    stopped_at: float | None = None  # if it was not taken to its end, as when it saturated

    def add_cut_off(self, run: Run) -> None:
        """Copies all of the run's statistics, so it is only for a run whose figures count."""
        if self.people.waiting or self.people.riding:
            self.cut_off = run.audit.summary(run.now, cut_off=True)


Outcome = StudySummary | str  # or why there is none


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


def run_seed(inputs: Inputs, seed: int, until_saturated: Sequence[str] = ()) -> Outcome:
    """Makes one run, with plug-ins that remember no other.

    It stops once all the banks in `until_saturated` have saturated.
    """
    config, began = evolve(inputs.config, seed=seed), time.process_time()
    try:
        with ExitStack() as stack:
            for recipe in inputs.own_recipes().values():
                stack.enter_context(recipe.isolated())
            run = Run(evolve(inputs, config=config), history=False, warn=None)
            run.sinks.append(arrivals := _Checksum(run.site.floors))
            known = len(run.warnings)  # the study has told those already
            with Guard(run.interrupt, patient=False):  # a run that is cut short does not count
                run.drive(_steps(run, until_saturated))
    except Exception as error:  # a fault of the simulator's must not cost the other runs either
        return reason_of(error)
    summary = StudySummary(run.summary)
    summary.cpu_time = round(time.process_time() - began, 6)
    summary.warnings, summary.arrivals = run.warnings[known:], arrivals.value
    if not run.ending:
        summary.stopped_at = run.now
    else:
        summary.add_cut_off(run)
    return summary


@define
class _Checksum:
    """Of the people who arrive. A config does not tell: different keys can bring the same ones."""

    _floors: Floors
    value: int = 0

    def __call__(self, events: Sequence[Event]) -> None:
        for event in events:
            if type(event) is PersonArrived:
                trip = event.t, self._floors.name(event.floor), self._floors.name(event.destination)
                self.value = crc32(repr(trip).encode(), self.value)


def _steps(run: Run, banks: Sequence[str]) -> Steps:
    """Goes to the end, or until these banks have saturated. A run that broke a rule goes on."""
    for limit in run.to_end():
        while banks and (check := run.clock.now + SATURATION_CHECK_US) < limit:
            yield check
            if all(run.audit.saturated(b, run.now) for b in banks) and not run.audit.violations():
                return
        yield limit


@define(eq=False)
class Sample:
    """The runs of one variant, by seed. A property that names a problem lists its seeds.

    One that was given up has flags but no figures: where it was left depended on its runs, so
    their mean would be biased.
    """

    variant: Variant
    until_saturated: Sequence[str] = ()  # once all these banks are, a run has nothing to add
    given_up: bool = False
    _outcomes: dict[int, Outcome] = field(factory=dict)

    @property
    def run_count(self) -> int:
        return len(self._outcomes)

    def runner(self, is_remote: bool) -> partial[Outcome]:
        """Returns the function that makes its run on a seed."""
        inputs = self.variant.inputs.packed() if is_remote else self.variant.inputs
        return partial(run_seed, inputs, until_saturated=self.until_saturated)

    def add(self, seed: int, outcome: Outcome) -> None:
        self._outcomes[seed] = outcome
        if not isinstance(outcome, str) and outcome.stopped_at:
            self.given_up = True

    def lacks(self, seeds: Sequence[int]) -> bool:
        """Whether it needs more runs, to have one on each of these."""
        return not self.given_up and self.run_count < len(seeds)

    def has(self, seed: int) -> bool:
        return seed in self._outcomes

    @property
    def outcomes(self) -> dict[int, Outcome]:
        """In the order of their seeds, whichever finished first."""
        return dict(sorted(self._outcomes.items()))

    @property
    def summaries(self) -> dict[int, StudySummary]:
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
    def gave_up(self) -> list[int]:
        return [seed for seed, summary in self.summaries.items() if summary.people.gave_up]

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
        return {seed: why for seed, run in self.outcomes.items() if (why := problem_of(run))}

    @property
    def flags(self) -> list[str]:
        """Why its means cannot be taken at face value."""
        seeds = {
            "saturated": self.saturated,
            "people stranded": self.stranded,
            "people turned away": self.turned_away,
            "people gave up": self.gave_up,
            "violations": self.violated,
            "failed runs": self.errors,
        }
        return [flag for flag, some in seeds.items() if some]

    def values(self, name: str) -> dict[int, float]:
        """Returns a figure by seed, from the runs that have it."""
        if self.given_up:
            return {}
        figures = {seed: figure(summary, name) for seed, summary in self.summaries.items()}
        return {seed: value for seed, value in figures.items() if value is not None}

    def shares_of_all(self, name: str) -> dict[int, float]:
        """Returns a count of people by seed, as a share of all who arrived."""
        arrived = self.values("people.arrived")
        return {seed: count and count / arrived[seed] for seed, count in self.values(name).items()}

    def with_unfinished(self, name: str) -> dict[int, float]:
        """Returns `values`, but with the times that had not ended, where those make it worse."""
        if self.given_up:
            return {}
        runs = self.summaries.items()
        figures = {seed: figure_with_unfinished(run, run.cut_off, name) for seed, run in runs}
        return {seed: value for seed, value in figures.items() if value is not None}

    def estimate(self, name: str) -> Estimate:
        return estimate(self.values(name).values())

    def estimate_with_unfinished(self, name: str) -> Estimate:
        return estimate(self.with_unfinished(name).values())


def _strands_people(summary: Summary, config: Config) -> bool:
    """Says whether a run left people whom no car would ever fetch.

    A run that does not drain never stalls. There, a wait far beyond all others is the sign.
    """
    people = summary.people
    if summary.stalled:
        return bool(people.waiting or people.riding)
    if config.faults != Faults():  # the run may have ended before a repair
        return False
    longest = summary.longest_unfinished_wait
    if longest is None or (summary.saturated and people.delivered):  # those wait their turn
        return False
    return longest > max(STRANDED_AFTER_S, 2 * (summary.total_wait.max or 0))


def problem_of(run: Outcome) -> str | None:
    """Returns why a run failed, or the first rule that it broke."""
    if isinstance(run, str):
        return run
    return next((f"VIOLATION {each.rule}: {each.message}" for each in run.violations), None)


def warnings_of(samples: Sequence[Sample]) -> list[str]:
    """Returns the warnings that showed as the runs went, each once."""
    summaries = [summary for sample in samples for summary in sample.summaries.values()]
    return list(dict.fromkeys(text for summary in summaries for text in summary.warnings))


def reason_of(error: BaseException) -> str:
    """Returns what a study says of a run that failed."""
    is_worded = isinstance(error, InputError | PluginError)
    return str(error) if is_worded else f"{type(error).__name__}: {error}"
