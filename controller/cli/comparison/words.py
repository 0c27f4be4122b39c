"""A comparison in sentences. The terminal and the page say the same."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from controller.analysis.summary_text import listed, unmeasured
from controller.cli.studies.output import caveats, estimate_text, left_behind, seeds_text
from controller.studies.compare import Comparison
from controller.studies.figures import better
from controller.studies.results import Result
from controller.studies.runs import Sample
from controller.studies.scenarios import Scenario

MOST_NAMED = 6  # variants in one sentence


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
    if len(samples) > 2:
        yield (
            f"Among {len(samples)} variants luck has more chances, so to be called best takes a "
            "clearer lead than to be called better than the baseline."
        )


def cautions(samples: Sequence[Sample]) -> Iterator[str]:
    for sample in samples:
        yield from caveats(sample)
    yield from left_behind(samples)
    configs = [sample.variant.inputs.config for sample in samples]
    alike = len({(each.statistics, each.duration, each.ticks) for each in configs}) == 1
    summaries = [summary for sample in samples for summary in sample.summaries.values()]
    yield from unmeasured(summaries, configs[0] if alike else None)


def verdicts(scenario: Scenario) -> list[str]:
    """The answer for all the figures together, and then for each."""
    samples, results = scenario.samples, scenario.results
    if len(samples) == 1:
        return ["There is only one variant, so nothing is compared."]
    each = [f"{result.words}: {_on_one_figure(samples, result)}." for result in results]
    lines = [_on_all_figures(samples, results), *each] if len(results) > 1 else each
    return list(map(scenario.titled, lines))


def _on_all_figures(samples: Sequence[Sample], results: Sequence[Result]) -> str:
    """Seconds are never weighed against kWh: a variant wins only if it loses on no figure."""
    rankings = [result.ranking for result in results if result.ranking]
    if not rankings:
        return "No variant can be called best."
    every = "every figure" + " that is ranked" * (len(rankings) < len(results))
    everyone = range(len(samples))
    unbeaten = [index for index in everyone if all(index in each.best for each in rankings)]
    if not unbeaten:
        answer = f"No variant is best on {every}: the choice depends on which matters most."
    elif len(unbeaten) == len(samples):
        answer = f"The variants tie on {every}."
    elif len(unbeaten) > 1:
        answer = f"{_names(samples, unbeaten)} tie for best on {every}."
    else:
        alone = all(len(each.best) == 1 for each in rankings)
        answer = (
            f"{_names(samples, unbeaten)} is best{', or tied for best,' * (not alone)} on {every}."
        )
    if any(len(each.ranked) < len(samples) for each in rankings):
        answer += " Not every variant could be ranked."
    return answer


def _on_one_figure(samples: Sequence[Sample], result: Result) -> str:
    if (ranking := result.ranking) is None:
        if better(result.name) is None:
            return "not ranked, as neither more nor less is better"
        return "not ranked, as that takes two variants that have this figure in two runs or more"
    first, *tied = ranking.best
    if not tied:
        mean = evolve(result.comparisons[first].estimate, low=None, high=None)
        text = f"{_names(samples, [first])} is best, at {estimate_text(mean)} {result.unit}".strip()
    else:
        all_tie = len(ranking.best) == len(samples)
        text = "a tie" if all_tie else f"{_names(samples, ranking.best)} tie for best"
        text += ", equal on every seed" if ranking.identical else ", too close to call"
    if unranked := [index for index in range(len(samples)) if index not in ranking.ranked]:
        text += f"; too few runs to rank {_names(samples, unranked)}"
    return text


def _names(samples: Sequence[Sample], indices: Sequence[int]) -> str:
    """With their flags: a variant that turns people away may well have the shortest waits."""
    names = [_flagged(samples[index].variant.label, samples[index].flags) for index in indices]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    return listed(names)


def _flagged(text: str, flags: Sequence[str]) -> str:
    return f"{text} ({', '.join(flags)})" if flags else text
