"""One run of a study, and the sample that a variant's runs make up."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from attrs import define, evolve, field, frozen

from controller.analysis.figures import Summary
from controller.config.loading import config_from, config_table
from controller.config.site import blaming
from controller.errors import InputError, PluginError
from controller.simulation.inputs import Inputs
from controller.simulation.running import run
from controller.simulation.simulation import Simulation
from controller.studies.figures import figure
from controller.studies.plugin_files import forget_package, own_package
from controller.studies.pool import each_result
from controller.studies.variants import Variant

MAX_RUNS = 50_000  # every summary is kept in memory


@frozen
class Job:
    inputs: Inputs
    seed: int


Outcome = Summary | str  # or why there is none
Workers = Callable[[Sequence[Job]], Generator[tuple[int, Outcome], None, None]]


class WorkersLostError(Exception):
    """No more runs can be made. Those that have finished still count."""


def run_job(job: Job) -> Outcome:
    config = evolve(job.inputs.config, seed=job.seed)
    if package := own_package(config):
        forget_package(package.stem)
    try:
        simulation = Simulation(evolve(job.inputs, config=config))
        run(simulation, simulation.finish())
    except (InputError, PluginError) as error:
        return str(error)
    except Exception as error:  # a fault of the simulator's must not cost the other runs either
        return f"{type(error).__name__}: {error}"
    return simulation.summary()


def local_workers(processes: int | None) -> Workers:
    return lambda jobs: each_result(run_job, jobs, processes, lost=str)


@define
class Sample:
    variant: Variant
    _outcomes: dict[int, Outcome] = field(factory=dict)

    def add(self, seed: int, outcome: Outcome) -> None:
        self._outcomes[seed] = outcome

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
    def violated(self) -> list[int]:
        return [seed for seed, summary in self.summaries.items() if summary.violations]

    @property
    def flags(self) -> list[str]:
        """Why its means cannot be taken at face value."""
        seeds = {
            "saturated": self.saturated,
            "violations": self.violated,
            "failed runs": self.errors,
        }
        return [flag for flag, some in seeds.items() if some]

    def values(self, name: str) -> dict[int, float]:
        figures = {seed: figure(summary, name) for seed, summary in self.summaries.items()}
        return {seed: value for seed, value in figures.items() if value is not None}


def seeds_for(variants: Sequence[Variant], runs: int, car_counts: int = 1) -> range:
    if (total := runs * len(variants) * car_counts) > MAX_RUNS:
        raise InputError(f"--runs: the study could take {total:,} runs; the limit is {MAX_RUNS:,}")
    config = variants[0].inputs.config
    seeds = range(config.seed, config.seed + runs)
    with blaming("--runs"):  # the last run must be one that can be repeated alone
        config_from(config_table(config), {"seed": seeds[-1]}, config._source)
    return seeds


def fill(samples: Sequence[Sample], seeds: range, workers: Workers) -> None:
    """Seed by seed, so that a study that is cut short still has pairs to compare."""
    places = [(sample, seed) for seed in seeds for sample in samples]
    jobs = [Job(sample.variant.inputs, seed) for sample, seed in places]
    with closing(workers(jobs)) as outcomes:
        for index, outcome in outcomes:
            sample, seed = places[index]
            sample.add(seed, outcome)
