"""A comparison in sentences. The terminal and the page say the same."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from attrs import evolve

from controller.analysis.summary_text import unmeasured
from controller.cli.studies.output import caveats, estimate_text, left_behind, seeds_text
from controller.studies.compare import Comparison
from controller.studies.figures import better
from controller.studies.results import Result
from controller.studies.runs import Sample
from controller.studies.scenarios import Scenario
from controller.text import listed

MOST_NAMED = 6  # variants in one sentence
_EXCLUDED = {
    "people stranded": "stranded people",
    "people turned away": "turned people away",
    "violations": "broke a rule",
    "failed runs": "had runs that failed",
}


def verdict_text(comparison: Comparison) -> str:
    return _flagged(comparison.verdict, comparison.flags)


def cells(comparison: Comparison) -> list[str]:
    """Its runs, mean, difference and verdict."""
    return [
        str(comparison.estimate.runs),
        estimate_text(comparison.estimate),
        estimate_text(comparison.difference, sign="+"),
        verdict_text(comparison),
    ]


def method(scenario: Scenario, seeds: Sequence[int]) -> Iterator[str]:
    """It is the same in every scenario."""
    samples, where = scenario.samples, " in each scenario" * bool(scenario.label)
    yield (
        f"The baseline{where} is {samples[0].variant.label}. "
        "Differences from it are paired by seed."
    )
    yield seeds_text(seeds)


def cautions(samples: Sequence[Sample]) -> Iterator[str]:
    for sample in samples:
        yield from caveats(sample)
    yield from left_behind(samples)
    configs = [sample.variant.inputs.config for sample in samples]
    alike = len({(each.statistics, each.duration, each.time_scale) for each in configs}) == 1
    summaries = [summary for sample in samples for summary in sample.summaries.values()]
    yield from unmeasured(summaries, configs[0] if alike else None)


def verdicts(scenario: Scenario) -> list[str]:
    """The answer for all the figures together, who has no part in it, and the answer for each."""
    samples, results = scenario.samples, scenario.results
    if len(samples) == 1:
        return ["There is only one variant, so nothing is compared."]
    lines = [
        *([_on_all_figures(scenario)] if len(results) > 1 else []),
        *(_why_excluded(samples[index], why) for index, why in scenario.excluded.items()),
        *(f"{result.words}: {_on_one_figure(samples, result)}." for result in results),
    ]
    return list(map(scenario.titled, lines))


def _on_all_figures(scenario: Scenario) -> str:
    ranking, outcomes = scenario.ranking, {result.ranking.outcome for result in scenario.results}
    if ranking.outcome == "not ranked":
        return "No variant can be called best."
    every = "every figure that is ranked" if "not ranked" in outcomes else "every figure"
    if ranking.outcome == "trade-off":
        return f"No variant is best on {every}: the choice depends on which matters most."
    names = _names(scenario.samples, ranking.unbeaten)
    if ranking.outcome == "undecided":
        return f"Undecided: more runs are needed. So far no figure shows {names} beaten."
    if ranking.outcome == "best":
        return f"{names} is best{', or tied for best,' if 'tie' in outcomes else ''} on {every}."
    if len(ranking.unbeaten) == len(scenario.samples):
        return f"The variants tie on {every}."
    return f"{names} tie for best on {every}."


def _why_excluded(sample: Sample, reasons: Sequence[str]) -> str:
    label = sample.variant.label
    if "more people unserved" in reasons:
        return (
            f"{label} is out of the running: it left {fmean(sample.unserved.values()):.0%} of the "
            "people unserved, which is clearly more than another variant did."
        )
    return f"{label} is out of the running: it {listed([_EXCLUDED[each] for each in reasons])}."


def _on_one_figure(samples: Sequence[Sample], result: Result) -> str:
    outcome, unbeaten = result.ranking.outcome, result.ranking.unbeaten
    if outcome == "not ranked":
        if better(result.name) is None:
            return "not ranked, as neither more nor less is better"
        return "not ranked, as no variant in the running has this figure"
    if outcome == "best":
        mean = evolve(result.comparisons[unbeaten[0]].estimate, low=None, high=None)
        return (
            f"{_names(samples, unbeaten)} is best, at {estimate_text(mean)} {result.unit}".strip()
        )
    if outcome == "tie":
        everyone = len(unbeaten) == len(samples)
        tie = "a tie" if everyone else f"{_names(samples, unbeaten)} tie for best"
        return f"{tie}, equal on every seed"
    close = [index for index in unbeaten if result.among_best(index)]
    parts = ["undecided"]
    if len(close) > 1:
        parts.append(f"more runs are needed to tell {_names(samples, close)} apart")
    if unranked := [index for index in unbeaten if index not in close]:
        parts.append(f"too few runs to rank {_names(samples, unranked)}")
    return "; ".join(parts)


def _names(samples: Sequence[Sample], indices: Sequence[int]) -> str:
    """With their flags: where all variants saturate, so does the best."""
    names = [_flagged(samples[index].variant.label, samples[index].flags) for index in indices]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    return listed(names)


def _flagged(text: str, flags: Sequence[str]) -> str:
    return f"{text} ({', '.join(flags)})" if flags else text
