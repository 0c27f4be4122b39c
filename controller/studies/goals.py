"""Judges runs by their config's `[goal]`. Every run must keep every limit, and break no rule."""

from collections.abc import Mapping
from math import inf

from attrs import frozen

from controller.config.schema import Config, Goal
from controller.errors import blaming
from controller.run.inputs import Inputs
from controller.run.model import model_of
from controller.run.run import Run
from controller.studies.figures import check_figure, figure_names, figure_with_unfinished, path_of
from controller.studies.limits import check_scale
from controller.studies.runs import Outcome, StudySummary, problem_of, run_seed


@frozen
class GoalResult:
    """One limit of a goal, and how the runs did against it."""

    figure: str
    limit: float
    is_minimum: bool
    values: Mapping[int, float | None]  # by seed; None if the run failed, or measured nobody

    def shortfall(self, seed: int) -> float:
        """Returns by how much this run missed the limit. Up to 0, it has met it."""
        if (value := self.values[seed]) is None:
            return inf
        return self.limit - value if self.is_minimum else value - self.limit

    @property
    def worst_seed(self) -> int:
        return max(self.values, key=self.shortfall)

    @property
    def value(self) -> float | None:
        return self.values[self.worst_seed]

    @property
    def met(self) -> bool:
        return self.shortfall(self.worst_seed) <= 0


@frozen
class GoalVerdict:
    goal: Goal
    outcomes: Mapping[int, Outcome]  # by seed

    @classmethod
    def of_run(cls, run: Run) -> "GoalVerdict":
        """Judges one run, as far as it has got."""
        assert run.config.goal is not None
        summary = StudySummary(run.summary)
        summary.add_cut_off(run)
        if run.now < (run.config.duration or 0) and run.ending in ("quit", "interrupted"):
            summary.stopped_at = run.now
        return cls(run.config.goal, {run.config.seed: summary})

    @property
    def summaries(self) -> list[StudySummary]:
        """Of the runs that did not fail."""
        return [run for run in self.outcomes.values() if not isinstance(run, str)]

    @property
    def results(self) -> list[GoalResult]:
        return [
            GoalResult(
                name,
                int(limit) if limit.is_integer() else limit,
                is_minimum,
                self._values(path_of(name)),
            )
            for is_minimum, limits in ((True, self.goal.at_least), (False, self.goal.at_most))
            for name, limit in limits.items()
        ]

    @property
    def problems(self) -> dict[int, str]:
        """By seed, why a run does not count, whatever its figures."""
        found = {
            seed: problem_of(run) or (isinstance(run, StudySummary) and self._flattered(run))
            for seed, run in self.outcomes.items()
        }
        return {seed: why for seed, why in found.items() if why}

    @property
    def passes(self) -> bool:
        return not self.problems and all(each.met for each in self.results)

    @property
    def warnings(self) -> list[str]:
        """Those that showed as the runs went, each once."""
        return list(dict.fromkeys(text for run in self.summaries for text in run.warnings))

    @property
    def longest_waits(self) -> dict[int, float]:
        """By seed, of the runs in which somebody waited."""
        return {seed: wait for seed, wait in self._values("total_wait.max").items() if wait}

    @property
    def worst_seed(self) -> int:
        """The run that has most to teach: one that failed, or missed a limit, or came nearest."""
        return next(iter(self.problems), min(self.results, key=lambda each: each.met).worst_seed)

    def _flattered(self, run: StudySummary) -> str | None:
        """Returns why its figures leave out work that was to be done."""
        if run.stopped_at is not None and self.goal.at_most:
            return "the run was ended early, and an upper limit is for the whole of it"
        if any("people." in name for name in (*self.goal.at_least, *self.goal.at_most)):
            return None  # the goal itself says how many must be served
        # Even with good service, each floor may have somebody who is put off at the very end.
        if run.people.gave_up or run.people.turned_away > len(run.floors):
            lost = run.people.gave_up + run.people.turned_away
            return f"{lost:,} gave up or were turned away, and no limit on people allows for that"
        return None

    def _values(self, name: str) -> dict[int, float | None]:
        return {
            seed: None if isinstance(run, str) else figure_with_unfinished(run, run.cut_off, name)
            for seed, run in self.outcomes.items()
        }


def check_goal(config: Config) -> None:
    """Refuses a limit on what is no figure of this building's summary."""
    assert config.goal is not None
    known = list(figure_names(model_of(config).audit().summary(0)))
    with blaming(config.source):
        for side in ("at_least", "at_most"):
            for name, limit in getattr(config.goal, side).items():
                check_figure(f"goal.{side}", path_of(name), known)
                check_scale(f"goal.{side}", name, limit)


def judge_goal(inputs: Inputs) -> GoalVerdict:
    """Makes a run on each of the goal's seeds."""
    config = inputs.config
    assert config.goal is not None
    seeds = config.goal.seeds or (config.seed,)
    return GoalVerdict(config.goal, {seed: run_seed(inputs, seed) for seed in seeds})
