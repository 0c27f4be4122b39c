"""Which variant is better? Each is judged against a baseline, and ranked, figure by figure.

A variant drops out when it is shown beaten. One that is left alone is the best. Several tie only
if they are equal on every seed: not to be proved different is no tie.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, Self

from attrs import asdict, evolve, frozen

from controller.errors import ArgumentError, InputError, quoted, suggestion
from controller.observe.figures import meaning
from controller.studies.figures import check_figures, default_figures
from controller.studies.intervals import Estimate, differences, estimate, paired_difference
from controller.studies.options import unlike_conditions
from controller.studies.runs import Sample
from controller.studies.schedule import Step, runs_of
from controller.studies.study import FlatRow, Study, StudyPlan
from controller.studies.variants import CONFIG, Variant

# Whole-number figures can differ by the same amount twice by luck. Six times in one direction
# is the least that a sign test accepts at 95%.
EQUAL_DIFFERENCES_THAT_CONVINCE = 6
# A run that does not drain always leaves some on their way, and a slower lift a few more.
UNSERVED_TOLERANCE = 0.05  # of all the people
_DISQUALIFYING = ("people stranded", "violations", "failed runs")


@frozen(kw_only=True)
class Contrast:
    """One variant against a baseline, on one figure."""

    estimate: Estimate
    difference: Estimate | None  # None for the baseline
    verdict: str
    flags: tuple[str, ...]  # its own, and the baseline's


@frozen
class Ranking:
    """Which variants are unbeaten, on one figure or on all."""

    outcome: Literal["best", "tie", "undecided", "trade-off", "not ranked"]
    unbeaten: Sequence[int] = ()  # the variants go by their index


@frozen
class FigureResult:
    """All that a comparison found about one figure."""

    name: str  # dotted
    contrasts: Sequence[Contrast]  # one for each sample
    ranking: Ranking

    @classmethod
    def of(cls, samples: Sequence[Sample], name: str, excluded: Collection[int]) -> Self:
        rows = contrasts(samples, name)
        return cls(name, rows, _rank(samples, name, rows, excluded))

    def among_best(self, index: int) -> bool | None:
        """Whether a variant is, or may yet prove, the best. None if there is too little to say."""
        if self.ranking.outcome == "not ranked":
            return None
        if index not in self.ranking.unbeaten:
            return False
        return True if self.contrasts[index].estimate.runs > 1 else None


@frozen
class ScenarioResult:
    """Variants that have one baseline, and one best."""

    label: str  # empty if the whole comparison is one scenario
    samples: Sequence[Sample]  # the baseline first; their labels leave out the scenario's
    results: Sequence[FigureResult]
    excluded: Mapping[int, Sequence[str]]  # the samples that cannot be best, by index, and why

    @property
    def ranking(self) -> Ranking:
        return _overall([result.ranking for result in self.results])

    @property
    def unlike(self) -> dict[str, list[str]]:
        """By label, the variants that did not meet the baseline's people, and what differs."""
        reasons = {s.variant.label: unlike_conditions(s, self.samples[0]) for s in self.samples}
        return {label: why for label, why in reasons.items() if why}

    def verdict(self) -> dict[str, Any]:
        """Returns the rankings as plain data, in which the variants go by their labels."""
        labels = [sample.variant.label for sample in self.samples]

        def plain(ranking: Ranking) -> dict[str, Any]:
            unbeaten = [labels[index] for index in ranking.unbeaten]
            winner = unbeaten[0] if ranking.outcome == "best" else None
            return {"outcome": ranking.outcome, "winner": winner, "unbeaten": unbeaten}

        return {
            "scenario": self.label or None,
            **plain(self.ranking),
            "excluded": {labels[index]: list(why) for index, why in self.excluded.items()},
            "other_people": self.unlike,
            "figures": {result.name: plain(result.ranking) for result in self.results},
        }


class Comparison(Study):
    """The result of `compare`. Each value of the key `scenario_key` gets a baseline of its own.

    So does each of several configs, if anything else is varied and no other key is named.
    """

    _IN_REPR = ("verdicts",)

    def __init__(self, plan: StudyPlan, figures: Sequence[str], scenario_key: str | None) -> None:
        keys = [axis.key for axis in plan.axes]
        if scenario_key is None and CONFIG in keys and keys[1:]:
            scenario_key = CONFIG
        self._key, self._labels = scenario_key, [""]
        if scenario_key is not None:
            _check_key(scenario_key, keys)
            plan.axes = sorted(plan.axes, key=lambda axis: axis.key != scenario_key)
            self._labels = list(map(plan.axes[0].label, plan.axes[0].choices))
        variants = plan.variants()
        check_figures("figures", figures, variants)
        super().__init__(plan, plan.seeds(variants), figures or default_figures(variants))
        size = len(variants) // len(self._labels)
        samples = list(map(Sample, variants))
        self._by_scenario = [samples[n : n + size] for n in range(0, len(samples), size)]
        for baseline, *others in self._by_scenario:
            for sample in others:
                _check_same_unit(baseline.variant, sample.variant)

    def _steps(self) -> list[list[Step]]:
        """Asks for every run: the figures are the answer, as much as the verdicts are."""
        return [[Step(runs_of(self.samples, self.seeds))]]

    @property
    def samples(self) -> list[Sample]:
        return [sample for samples in self._by_scenario for sample in samples]

    @cached_property
    def scenarios(self) -> list[ScenarioResult]:
        scenarios = []
        for label, own in zip(self._labels, self._by_scenario, strict=True):
            samples = [_within(label, sample) for sample in own]
            excluded = _exclusions(samples)
            results = [FigureResult.of(samples, name, excluded) for name in self.figures]
            scenarios.append(ScenarioResult(label, samples, results, excluded))
        return scenarios

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        """Which variant is best, in each scenario."""
        return [scenario.verdict() for scenario in self.scenarios]

    def to_json(self) -> dict[str, Any]:
        return {
            "seeds": list(self.seeds),
            **({"scenarios": self._key} if self._key else {}),
            "verdicts": self.verdicts,
            "variants": [
                self._variant_json(scenario, index, sample)
                for scenario, samples in zip(self.scenarios, self._by_scenario, strict=True)
                for index, sample in enumerate(samples)
            ],
        }

    def _variant_json(self, scenario: ScenarioResult, index: int, sample: Sample) -> dict[str, Any]:
        figures = {}
        for result in scenario.results:
            fields = asdict(result.contrasts[index])
            fields["among_best"] = result.among_best(index)
            figures[result.name] = fields.pop("estimate") | fields
        return {
            "label": sample.variant.label,
            "settings": sample.variant.settings,
            **({"scenario": scenario.label, "baseline": index == 0} if self._key else {}),
            "figures": figures,
            **self.sample_json(sample),
        }

    def _table(self) -> Iterator[FlatRow]:
        for scenario in self.scenarios:
            for index, sample in enumerate(scenario.samples):
                for result in scenario.results:
                    each = result.contrasts[index]
                    difference = each.difference or Estimate(0)
                    yield {
                        **sample.variant.settings,
                        "figure": result.name,
                        **asdict(each.estimate),
                        "difference": difference.mean,
                        "difference_low": difference.low,
                        "difference_high": difference.high,
                        "verdict": each.verdict,
                        "among_best": result.among_best(index),
                        "flags": ", ".join(each.flags),
                    }

    def _row_labels(self, sample: Sample) -> Mapping[str, Any]:
        if self._key is None:
            return sample.variant.settings
        is_baseline = any(sample is samples[0] for samples in self._by_scenario)
        return {**sample.variant.settings, "baseline": is_baseline}


def _check_key(key: str, varied: Sequence[str]) -> None:
    if len(varied) < 2:
        raise ArgumentError("scenarios", "vary a second key, whose values are compared in each")
    if key not in varied:
        hint = suggestion(str(key), varied)
        raise ArgumentError("scenarios", f"{quoted(key)} is not varied; {hint}")


def _check_same_unit(baseline: Variant, variant: Variant) -> None:
    usual, own = (each.inputs.config.time_scale for each in (baseline, variant))
    if own != usual:
        raise InputError(
            f"cannot compare {quoted(baseline.label)}, which counts time in {usual.singular}s, "
            f"with {quoted(variant.label)}, which counts it in {own.singular}s; "
            "a tick has no length in seconds"
        )


def _within(scenario: str, sample: Sample) -> Sample:
    label = sample.variant.label.removeprefix(f"{scenario} ")
    return evolve(sample, variant=evolve(sample.variant, label=label))


def contrasts(samples: Sequence[Sample], name: str) -> list[Contrast]:
    """Judges each sample against the first."""
    first, *others = samples
    own = first.estimate(name)
    baseline = Contrast(estimate=own, difference=None, verdict="baseline", flags=tuple(first.flags))
    return [baseline, *(_judge(sample, first, name) for sample in others)]


def _judge(sample: Sample, baseline: Sample, name: str) -> Contrast:
    """Gives the verdict: "not comparable" if a lead may come from people who were not served."""
    values, others = sample.values(name), baseline.values(name)
    said, doubts = verdict(name, values, others), []
    flags, inherited = sample.flags, [flag for flag in baseline.flags if flag not in sample.flags]
    if said == "better":
        doubts = _handicaps(sample, baseline) or _more_gave_up(sample, baseline, name)
        flags += doubts
    elif said == "worse":
        doubts = _handicaps(baseline, sample) or _more_gave_up(baseline, sample, name)
        inherited += doubts
    if not doubts and said in ("better", "worse", "identical"):
        so_far = verdict(name, sample.with_unfinished(name), baseline.with_unfinished(name))
        doubts = [] if so_far == said else ["unfinished times"]
        flags += doubts
    return Contrast(
        estimate=estimate(values.values()),
        difference=paired_difference(values, others),
        verdict="not comparable" if doubts else said,
        flags=tuple(dict.fromkeys([*flags, *(f"baseline: {flag}" for flag in inherited)])),
    )


def _handicaps(sample: Sample, rival: Sample) -> list[str]:
    """Returns why `sample` cannot beat `rival`, whatever its figures."""
    reasons = [flag for flag in sample.flags if flag in _DISQUALIFYING]
    own, others = (each.values("people.turned_away") for each in (sample, rival))
    if sample.turned_away and others and (not rival.turned_away or _exceeds(own, others, by=0)):
        reasons.append("people turned away")
    if not reasons and _exceeds(sample.unserved, rival.unserved, by=UNSERVED_TOLERANCE):
        reasons.append("more people unserved")
    return reasons


def _more_gave_up(sample: Sample, rival: Sample, name: str) -> list[str]:
    """Those who leave cut their own waits short, and make room for others.

    So any excess among the figure's own people voids a lead, and so does a clear one elsewhere.
    """
    if not sample.gave_up or name.endswith("gave_up"):
        return []
    blank = sample.variant.blank
    counts = {"": "people.gave_up"}
    counts |= {f"banks.{bank}.": "gave_up" for bank in blank.banks}
    counts |= {f"populations.{each}.": "people.gave_up" for each in blank.populations}
    nearest = max((part for part in counts if name.startswith(part)), key=len)
    for part, count in counts.items():
        own, others = (each.shares_of_all(part + count) for each in (sample, rival))
        if _exceeds(own, others, by=0) or (part == nearest and sum(differences(own, others)) > 0):
            return ["more people gave up"]
    return []


def _exclusions(samples: Sequence[Sample]) -> dict[int, list[str]]:
    """Returns, by index, the variants that cannot be best on any figure, and why.

    A doubt is enough to void a lead. But this may leave another the winner, so it takes proof.
    """
    fullest = min(samples, key=lambda each: fmean(each.unserved.values() or [1]))
    excluded = {}
    for index, sample in enumerate(samples):
        proved = verdict("unserved", sample.unserved, fullest.unserved) == "worse"
        if reasons := [r for r in _handicaps(sample, fullest) if proved or r in _DISQUALIFYING]:
            excluded[index] = reasons
    return excluded


def _exceeds(values: Mapping[int, float], others: Mapping[int, float], by: float) -> bool:
    """Whether they do on average, and either on every seed or beyond the interval."""
    gaps = differences(values, others)
    gap = estimate(gaps)
    return (gap.mean or 0) > by and (min(gaps) > 0 or (gap.low or 0) > 0)


def verdict(name: str, values: Mapping[int, float], baseline: Mapping[int, float]) -> str:
    """Judges a figure against the baseline's, by the interval of their paired difference."""
    difference = paired_difference(values, baseline)
    if difference.mean is None:
        return "no data"
    if difference.runs == 1:
        return "too few runs"
    if difference.low is not None and difference.high is not None:
        if difference.low <= 0 <= difference.high:
            return "too close to call"
    elif difference.mean == 0:
        return "identical"
    elif len(set(baseline.values())) > 1 and difference.runs < EQUAL_DIFFERENCES_THAT_CONVINCE:
        return "too close to call"
    if (aim := meaning(name).better) is None:
        return "higher" if difference.mean > 0 else "lower"
    return "better" if (difference.mean > 0) == (aim == "more") else "worse"


def _rank(
    samples: Sequence[Sample], name: str, rows: Sequence[Contrast], excluded: Collection[int]
) -> Ranking:
    """Ranks on one figure. A variant is beaten if the rows say so, or if the leader beats it."""
    contenders = [index for index in range(len(samples)) if index not in excluded]
    means = {
        index: fmean(values.values())
        for index in contenders
        if (values := samples[index].with_unfinished(name))
    }
    if meaning(name).better is None or len(samples) < 2 or not means:
        return Ranking("not ranked")
    leader = (max if meaning(name).better == "more" else min)(means, key=means.__getitem__)
    verdicts = {(index, 0): row.verdict for index, row in enumerate(rows)}
    for index in contenders:
        if index != leader:
            # In the order of the rows, as equal differences are judged by the baseline's scatter.
            earlier, later = sorted((leader, index))
            verdicts[later, earlier] = _judge(samples[later], samples[earlier], name).verdict
    beaten = {later for (later, _), said in verdicts.items() if said == "worse"}
    beaten |= {earlier for (_, earlier), said in verdicts.items() if said == "better"}
    unbeaten = [index for index in contenders if index not in beaten]
    if len(unbeaten) == 1:
        return Ranking("best", unbeaten)
    rivals = [(max(leader, each), min(leader, each)) for each in unbeaten if each != leader]
    equal = leader in unbeaten and all(verdicts[pair] == "identical" for pair in rivals)
    return Ranking("tie" if equal else "undecided", unbeaten)


def _overall(rankings: Sequence[Ranking]) -> Ranking:
    """Ranks on all figures. Seconds are never weighed against kWh: a winner loses on none."""
    ranked = [each for each in rankings if each.outcome != "not ranked"]
    if not ranked:
        return Ranking("not ranked")
    unbeaten = [i for i in ranked[0].unbeaten if all(i in each.unbeaten for each in ranked)]
    if not unbeaten:
        return Ranking("trade-off")
    if any(each.outcome == "undecided" for each in ranked):
        return Ranking("undecided", unbeaten)
    return Ranking("best" if len(unbeaten) == 1 else "tie", unbeaten)
