"""What every study has: a plan, the samples that its runs fill, and a row for each run.

A study is its own result. It is made from a plan, which checks all that can be checked before the
first run. After `run`, whole or cut short, it has the verdicts that the command and Python give.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from attrs import define, field

from controller.config.loading import reload_config
from controller.config.schema import Config
from controller.errors import ArgumentError, InputError
from controller.outputs import input_files
from controller.shell import command_line
from controller.studies.executor import Executor
from controller.studies.figures import figure, general_figures
from controller.studies.runs import Sample
from controller.studies.schedule import Progress, Step, make_runs
from controller.studies.variants import Axis, Variant, grid, with_settings

RUNS = 10
CRITERIA_RUNS = 5  # their runs are long, and there are several cases
MAX_RUNS = 50_000  # every summary is kept in memory
MAX_JOBS = 256

FlatRow = dict[str, Any]  # of a table for pandas


@define(kw_only=True)
class StudyPlan:
    """What a study is asked, from the command line or from Python: its variants and its seeds."""

    origin: str | Config  # a config's name; or one that is loaded, with its overrides put aside
    overrides: Mapping[str, Any]
    axes: Sequence[Axis] = ()
    runs: int | None = None
    listed_seeds: Sequence[int] = ()  # in place of `runs`; in rising order
    cpu_time: bool = False  # whether the rows have that column
    # What planning came across:
    warnings: list[str] = field(factory=list, init=False)
    configs: list[Config] = field(factory=list, init=False)
    input_files: list[Path | None] = field(factory=list, init=False)  # no output may replace one

    def warn(self, texts: Iterable[str]) -> None:
        self.warnings += [text for text in dict.fromkeys(texts) if text not in self.warnings]

    def variants(self, overrides: Mapping[str, Any] | None = None) -> list[Variant]:
        """Makes and checks every variant. `overrides` replace the user's."""
        variants = grid(self.origin, overrides or self.overrides, self.axes)
        for variant in variants:
            self.warn(variant.inputs.warnings)
            self.configs.append(variant.inputs.config)
            self.input_files += input_files(variant.inputs.config)
            for recipe in variant.inputs.own_recipes().values():
                self.input_files += recipe.paths()
        return variants

    def seeds(self, variants: Sequence[Variant], samples_each: int = 1) -> Sequence[int]:
        """Returns the seeds, if the study would stay within the limits."""
        first = variants[0]
        config = first.inputs.config
        seeds = self.listed_seeds or range(config.seed, config.seed + (self.runs or RUNS))
        if (total := len(seeds) * len(variants) * samples_each) > MAX_RUNS:
            problem = f"the study could take {total:,} runs; the limit is {MAX_RUNS:,}"
            raise ArgumentError("seeds", problem)
        try:  # the last run must be one that can be repeated alone
            reload_config(config, {**first.overrides, "seed": seeds[-1]})
        except InputError as error:
            raise ArgumentError("seeds", str(error)) from None
        return seeds


class Study(ABC):
    """The base of `Comparison`, `Assessment` and `Sizing`."""

    _IN_REPR: ClassVar[Sequence[str]]  # the verdicts; the runs would fill a notebook

    def __init__(self, plan: StudyPlan, seeds: Sequence[int], figures: Sequence[str] = ()) -> None:
        self.plan, self.seeds = plan, seeds
        self.figures = list(dict.fromkeys(figures))  # those that were asked for, by dotted name

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._IN_REPR)
        return f"{type(self).__name__}({shown})"

    def run(self, executor: Executor, on_progress: Progress | None = None) -> None:
        make_runs(self._steps(), executor, on_progress)

    @abstractmethod
    def _steps(self) -> Iterable[Iterable[Step]]:
        """Returns the steps of each search. None depends on another."""

    @property
    @abstractmethod
    def samples(self) -> Sequence[Sample]: ...

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Returns what `--json` prints, with every run's summary."""

    @abstractmethod
    def _table(self) -> Iterator[FlatRow]: ...

    @cached_property
    def table(self) -> list[FlatRow]:
        """The estimates and their verdicts."""
        return list(self._table())

    @cached_property
    def rows(self) -> list[FlatRow]:
        """One for each run, sample by sample."""
        samples = self.samples
        general = general_figures([sample.variant for sample in samples])
        figures = list(dict.fromkeys([*self.figures, *general]))
        rows = []
        for sample in samples:
            # A bank that a search has stopped sizing keeps its column.
            labels = {**dict.fromkeys(self._row_labels(samples[0])), **self._row_labels(sample)}
            for seed, outcome in sample.outcomes.items():
                row = {**labels, "seed": seed}
                if isinstance(outcome, str):
                    row |= dict.fromkeys(["saturated", "violations", *figures])
                else:
                    row |= {"saturated": outcome.saturated, "violations": len(outcome.violations)}
                    row |= {n: None if outcome.stopped_at else figure(outcome, n) for n in figures}
                if self.plan.cpu_time:
                    row["cpu_time"] = None if isinstance(outcome, str) else outcome.cpu_time
                rows.append({**row, "error": outcome if isinstance(outcome, str) else None})
        return rows

    def repeat_command(self, sample: Sample, seed: int) -> str:
        """Returns the command that makes one run alone."""
        overrides = with_settings(sample.variant.overrides, {"seed": seed})
        source = sample.variant.inputs.config.source
        return command_line(source, overrides, "--no-console", "--quiet")

    def sample_json(self, sample: Sample) -> dict[str, Any]:
        errors = sample.errors
        stopped = {seed: each.stopped_at for seed, each in sample.summaries.items()}
        runs = [
            {
                "seed": seed,
                "command": self.repeat_command(sample, seed),
                "error": errors.get(seed),
                "stopped_at": stopped.get(seed),
                "summary": None if seed in errors or stopped[seed] else outcome,
            }
            for seed, outcome in sample.outcomes.items()
        ]
        return {"flags": sample.flags, "runs": runs}

    def _row_labels(self, sample: Sample) -> Mapping[str, Any]:
        return sample.variant.settings
