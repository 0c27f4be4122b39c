"""A comparison as a document."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from attrs import evolve

from controller.observe.figures import meaning
from controller.observe.summary_text import unmeasured
from controller.report.document import Cell, Document, Mark, Plot, Table, estimate_text
from controller.report.words import FigureWords, caveats, left_behind, seeds_text
from controller.studies.compare import Comparison, FigureResult, ScenarioResult
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.text import capitalized, counted, listed

METHOD = (
    "In a chart, a dot is a mean over the runs, and its bar the 95% confidence interval. Runs that "
    "all agree have no bar. Bars that overlap do not mean a tie: judge by the difference, from "
    "which the luck of the traffic is taken out."
)
MOST_NAMED = 6  # variants in one sentence
_EXCLUDED = {
    "people stranded": "stranded people",
    "people turned away": "turned people away",
    "violations": "broke a rule",
    "failed runs": "had runs that failed",
}


def comparison_document(study: Comparison) -> Document:
    scenarios, runs = study.scenarios, len(study.seeds)
    configs = [sample.variant.inputs.config for sample in study.samples]
    names, first = FigureWords(*configs), scenarios[0]
    verdicts = [_titled(each, line) for each in scenarios for line in _verdicts(each, names)]
    baseline = "The baseline"
    if first.label:  # the first scenario's verdict must not pass for that of them all
        verdicts.insert(0, "Each scenario is judged by itself.")
        baseline += " in each scenario"
    baseline += f" is {first.samples[0].variant.label}. Differences from it are paired by seed."
    return Document(
        kind="Comparison of variants",
        config=configs[0],
        verdicts=verdicts,
        tables=[_table(scenario, names) for scenario in scenarios],
        notes=[baseline, seeds_text(study.seeds)],
        cautions=[*other_people(scenarios), *cautions(study.samples)],
        plots=[
            plot
            for scenario in scenarios
            for result in scenario.results
            for plot in _plots(scenario, result, names, runs)
        ],
        method=[METHOD],
    )


def _table(scenario: ScenarioResult, names: FigureWords) -> Table:
    rows: list[list[Cell]] = []
    for result in scenario.results:
        name = result.name
        rows.append([f"{name} ({names.title(name)})" if names.unit(name) else name])
        for sample, each in zip(scenario.samples, result.contrasts, strict=True):
            gap = (estimate_text(each.difference, "+") or None) if each.difference else ""
            verdict = flagged(each.verdict, each.flags)
            rows.append([sample.variant.label, each.estimate.runs, each.estimate, gap, verdict])
    return Table(scenario.label, ["", "runs", "mean", "difference", "verdict"], rows)


def _plots(
    scenario: ScenarioResult, result: FigureResult, names: FigureWords, runs: int
) -> Iterator[Plot]:
    def mark(sample: Sample, estimate: Estimate, notes: list[str]) -> Mark:
        if estimate.runs < runs:
            notes.append(f"{estimate.runs} of {runs} runs")
        return Mark.of(sample.variant.label, estimate, ", ".join(notes))

    samples = scenario.samples
    title = _titled(scenario, capitalized(names.title(result.name)))
    means, differences = [], []
    for sample, each in zip(samples, result.contrasts, strict=True):
        if each.difference is None:
            means.append(mark(sample, each.estimate, ["baseline", *sample.flags]))
        else:
            means.append(mark(sample, each.estimate, sample.flags))
            differences.append(mark(sample, each.difference, [flagged(each.verdict, each.flags)]))
    yield Plot(title, means, caption=_left_out(samples, result, runs), from_zero=False)
    if differences:
        caption = f"The orange line is the baseline, {samples[0].variant.label}."
        if any(each.difference and each.difference.runs < runs for each in result.contrasts):
            caption += " A seed counts only if both variants have the figure on it."
        title += ": difference from the baseline"
        yield Plot(title, differences, [0], caption, from_zero=False)


def _left_out(samples: Sequence[Sample], result: FigureResult, runs: int) -> str:
    """Says why a chart holds fewer runs than were asked for."""
    finished = sum(len(sample.summaries) for sample in samples)
    failed = sum(len(sample.errors) for sample in samples)
    counts = {
        "that failed": failed,
        "not made before the study stopped": runs * len(samples) - finished - failed,
        "without this figure, as when nobody was measured or the variant has no such thing": (
            finished - sum(each.estimate.runs for each in result.contrasts)
        ),
    }
    reasons = [f"{counted(n, 'run')} {why}" for why, n in counts.items() if n]
    return f"Left out: {listed(reasons)}." if reasons else ""


def other_people(scenarios: Sequence[ScenarioResult]) -> Iterator[str]:
    """Says which variants were not measured on their baseline's people."""
    for scenario in scenarios:
        by_reason: dict[str, list[str]] = {}
        for label, reasons in scenario.unlike.items():
            by_reason.setdefault(listed(reasons), []).append(label)
        for why, labels in by_reason.items():
            yield _titled(
                scenario,
                f"{_some_of(labels)} did not run on the same people as "
                f"{scenario.samples[0].variant.label}: they differ in {why}.",
            )


def gave_up(samples: Sequence[Sample]) -> Iterator[str]:
    """Says how many gave up, if anybody did."""
    if shares := [text for sample in samples for text in _shares_who_gave_up(sample)]:
        yield (
            f"Some people gave up waiting: {_some_of(shares)}. That makes the times look shorter, "
            "so a lead does not count where more gave up."
        )


def _shares_who_gave_up(sample: Sample) -> Iterator[str]:
    """Goes by population, as those who would wait for ever would make a share look small."""
    names = sample.variant.blank["populations"]
    for name in names:
        people = [each.populations[name].people for each in sample.summaries.values()]
        if left := sum(each.gave_up for each in people):
            percent = 100 * left / sum(each.arrived for each in people)
            whom = f" of {name}" if len(names) > 1 else ""
            yield f"{percent:.3g}%{whom} with {sample.variant.label}"


def cautions(samples: Sequence[Sample]) -> Iterator[str]:
    for sample in samples:
        yield from caveats(sample)
    yield from left_behind(samples)
    configs = [sample.variant.inputs.config for sample in samples]
    alike = len({(each.statistics, each.duration, each.time_scale) for each in configs}) == 1
    summaries = [summary for sample in samples for summary in sample.summaries.values()]
    yield from unmeasured(summaries, configs[0] if alike else None)


def _verdicts(scenario: ScenarioResult, names: FigureWords) -> list[str]:
    """Returns the answer for all figures together, who is out of it, and the answer for each."""
    samples, results = scenario.samples, scenario.results
    if len(samples) == 1:
        return ["There is only one variant, so nothing is compared."]
    lines = [_on_all_figures(scenario)] if len(results) > 1 else []
    lines += gave_up(samples)
    lines += [why_excluded(samples[index], why) for index, why in scenario.excluded.items()]
    for result in results:
        answer = _on_one_figure(samples, result, names.unit(result.name))
        lines.append(f"{capitalized(names.words(result.name))}: {answer}.")
    return lines


def _on_all_figures(scenario: ScenarioResult) -> str:
    ranking, outcomes = scenario.ranking, {result.ranking.outcome for result in scenario.results}
    if ranking.outcome == "not ranked":
        return "No variant can be called best."
    every = "every figure that is ranked" if "not ranked" in outcomes else "every figure"
    if ranking.outcome == "trade-off":
        return f"No variant is best on {every}: the choice depends on which matters most."
    names = _names(scenario.samples, ranking.unbeaten)
    if ranking.outcome == "undecided":
        why = (
            "some cannot be compared"
            if any(map(_is_void, scenario.results))
            else "more runs are needed"
        )
        return f"Undecided: {why}. So far no figure shows {names} beaten."
    if ranking.outcome == "best":
        return f"{names} is best{', or tied for best,' if 'tie' in outcomes else ''} on {every}."
    if len(ranking.unbeaten) == len(scenario.samples):
        return f"The variants tie on {every}."
    return f"{names} tie for best on {every}."


def why_excluded(sample: Sample, reasons: Sequence[str]) -> str:
    label = sample.variant.label
    if "more people unserved" in reasons:
        return (
            f"{label} is out of the running: it left {fmean(sample.unserved.values()):.0%} of the "
            "people unserved, which is clearly more than another did."
        )
    return f"{label} is out of the running: it {listed([_EXCLUDED[each] for each in reasons])}."


def _on_one_figure(samples: Sequence[Sample], result: FigureResult, unit: str) -> str:
    outcome, unbeaten = result.ranking.outcome, result.ranking.unbeaten
    if outcome == "not ranked":
        if meaning(result.name).better is None:
            return "not ranked, as neither more nor less is better"
        return "not ranked, as no variant in the running has this figure"
    if outcome == "best":
        mean = evolve(result.contrasts[unbeaten[0]].estimate, low=None, high=None)
        return (
            f"{_names(samples, unbeaten)} is best, at {estimate_text(mean) or '-'} {unit}".strip()
        )
    if outcome == "tie":
        everyone = len(unbeaten) == len(samples)
        tie = "a tie" if everyone else f"{_names(samples, unbeaten)} tie for best"
        return f"{tie}, equal on every seed"
    if _is_void(result):
        return f"undecided between {_names(samples, unbeaten)}, as not all people were served"
    close = [index for index in unbeaten if result.among_best(index)]
    parts = ["undecided"]
    if len(close) > 1:
        parts.append(f"more runs are needed to tell {_names(samples, close)} apart")
    if unranked := [index for index in unbeaten if index not in close]:
        parts.append(f"too few runs to rank {_names(samples, unranked)}")
    return "; ".join(parts)


def _is_void(result: FigureResult) -> bool:
    """Whether it is undecided for a reason that more runs would not mend."""
    unbeaten = result.ranking.unbeaten
    return 0 in unbeaten and any(result.contrasts[n].verdict == "not comparable" for n in unbeaten)


def _names(samples: Sequence[Sample], indices: Sequence[int]) -> str:
    """Lists variants with their flags: where all variants saturate, so does the best."""
    return _some_of([flagged(samples[n].variant.label, samples[n].flags) for n in indices])


def _some_of(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return listed(names)


def flagged(text: str, flags: Sequence[str]) -> str:
    return f"{text} ({', '.join(flags)})" if flags else text


def _titled(scenario: ScenarioResult, text: str) -> str:
    return f"{scenario.label}: {text}" if scenario.label else text
