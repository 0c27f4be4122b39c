"""A comparison as a whole: its scenarios, each with its own baseline and its own best."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from attrs import evolve, frozen

from controller.errors import InputError, quoted, suggestion
from controller.studies.compare import exclusions
from controller.studies.executor import Executor
from controller.studies.figures import check_figures, default_figures
from controller.studies.plan import Plan
from controller.studies.ranking import Ranking, overall
from controller.studies.results import Result
from controller.studies.runs import Sample, fill


@frozen
class Scenario:
    label: str  # empty if the whole comparison is one scenario
    samples: Sequence[Sample]  # the baseline first; their labels leave out the scenario's
    results: Sequence[Result]  # by figure
    excluded: Mapping[int, Sequence[str]]  # the samples that cannot be best, by index, and why

    @property
    def ranking(self) -> Ranking:
        """On all the figures together."""
        return overall([result.ranking for result in self.results])

    def verdict(self) -> dict[str, Any]:
        """As plain data, in which the variants go by their labels."""
        labels = [sample.variant.label for sample in self.samples]

        def plain(ranking: Ranking) -> dict[str, Any]:
            unbeaten = [labels[index] for index in ranking.unbeaten]
            winner = unbeaten[0] if ranking.outcome == "best" else None
            return {"outcome": ranking.outcome, "winner": winner, "unbeaten": unbeaten}

        return {
            "scenario": self.label or None,
            **plain(self.ranking),
            "excluded": {labels[index]: list(why) for index, why in self.excluded.items()},
            "figures": {result.name: plain(result.ranking) for result in self.results},
        }

    def titled(self, text: str) -> str:
        return f"{self.label}: {text}" if self.label else text


@frozen
class ComparisonStudy:
    samples: Sequence[Sample]  # scenario by scenario
    seeds: Sequence[int]
    figures: Sequence[str]
    _labels: Sequence[str]  # of the scenarios

    @classmethod
    def of(cls, plan: Plan, figures: Sequence[str], key: str | None) -> Self:
        labels = [""]
        if key is not None:
            _check_key(key, [axis.key for axis in plan.axes])
            plan.axes = sorted(plan.axes, key=lambda axis: axis.key != key)
            labels = [f"{key}={choice.label}" for choice in plan.axes[0].choices]
        variants = plan.variants()
        check_figures("--figure", figures, variants)
        names = list(dict.fromkeys(figures or default_figures(variants)))
        return cls(list(map(Sample, variants)), plan.seeds(variants), names, labels)

    @property
    def baselines(self) -> Sequence[Sample]:
        """One for each scenario, if there are any."""
        return self.samples[:: self._variants_each] if any(self._labels) else []

    @property
    def _variants_each(self) -> int:
        return len(self.samples) // len(self._labels)

    def run(self, executor: Executor) -> None:
        fill(self.samples, self.seeds, executor)

    def scenarios(self) -> list[Scenario]:
        scenarios, each = [], self._variants_each
        for index, label in enumerate(self._labels):
            samples = [_within(label, one) for one in self.samples[index * each :][:each]]
            excluded = exclusions(samples)
            results = [Result.of(samples, name, excluded) for name in self.figures]
            scenarios.append(Scenario(label, samples, results, excluded))
        return scenarios


def _check_key(key: str, varied: Sequence[str]) -> None:
    if len(varied) < 2:
        raise InputError("--scenarios: vary a second key, whose values are compared in each")
    if key not in varied:
        hint = suggestion(str(key), varied)
        raise InputError(f"--scenarios {quoted(key)}: that key is not varied; {hint}")


def _within(scenario: str, sample: Sample) -> Sample:
    label = sample.variant.label.removeprefix(f"{scenario} ")
    return evolve(sample, variant=evolve(sample.variant, label=label))
