"""A comparison as the charts and tables of its page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from controller.cli.comparison import words
from controller.cli.studies.output import Findings
from controller.cli.studies.study import Study
from controller.report.run_tables import Table
from controller.report.study_page import Interval, IntervalChart, study_page
from controller.studies.results import Result
from controller.studies.runs import Sample
from controller.studies.scenarios import Scenario
from controller.text import listed

HEADS = ["variant", "runs", "mean", "difference from the baseline", "against the baseline"]


def comparison_page(
    study: Study, findings: Findings, scenarios: Sequence[Scenario], seeds: Sequence[int]
) -> str:
    results = [(scenario, result) for scenario in scenarios for result in scenario.results]
    return study_page(
        title=f"Compare: {Path(study.source).name}",
        command=study.command_line(findings),
        verdicts=[*_headline(scenarios), *findings.verdicts],
        notes=list(words.method(scenarios[0], seeds)),
        cautions=list(words.cautions(findings.samples)),
        warnings=study.warnings(findings),
        charts=[chart for each in results for chart in _charts(*each, len(seeds))],
        tables=[_table(*each) for each in results],
    )


def _headline(scenarios: Sequence[Scenario]) -> list[str]:
    """The first scenario's verdict must not pass for that of them all."""
    return ["Each scenario is judged by itself."] if scenarios[0].label else []


def _table(scenario: Scenario, result: Result) -> Table:
    pairs = zip(scenario.samples, result.comparisons, strict=True)
    rows = [[sample.variant.label, *words.cells(each)] for sample, each in pairs]
    return Table(scenario.titled(result.title), HEADS, rows)


def _charts(scenario: Scenario, result: Result, runs: int) -> Iterator[IntervalChart]:
    samples, title = scenario.samples, scenario.titled(result.title)
    means, differences, unpaired = [], [], False
    for sample, each in zip(samples, result.comparisons, strict=True):
        label, own, gap = sample.variant.label, each.estimate, each.difference
        notes = [*["baseline"] * (gap is None), *sample.flags, *_counted(own.runs, runs)]
        means.append(Interval(label, own.mean, own.low, own.high, ", ".join(notes)))
        if gap:
            notes = [words.verdict_text(each), *_counted(gap.runs, runs)]
            differences.append(Interval(label, gap.mean, gap.low, gap.high, ", ".join(notes)))
            unpaired |= gap.runs < runs
    yield IntervalChart(title, means, caption=_left_out(samples, result, runs))
    if differences:
        caption = f"The dashed line is the baseline, {samples[0].variant.label}."
        caption += " A seed counts only if both variants have the figure on it." * unpaired
        title = f"{title}: difference from the baseline"
        yield IntervalChart(title, differences, reference=0, caption=caption)


def _counted(counted: int, runs: int) -> list[str]:
    return [f"{counted} of {runs} runs"] if counted < runs else []


def _left_out(samples: Sequence[Sample], result: Result, runs: int) -> str:
    """Why a chart holds fewer runs than were asked for."""
    finished = sum(len(sample.summaries) for sample in samples)
    failed = sum(len(sample.errors) for sample in samples)
    counts = {
        "that failed": failed,
        "not made before the study stopped": runs * len(samples) - finished - failed,
        "without this figure, as when nobody was measured or the variant has no such thing": (
            finished - sum(each.estimate.runs for each in result.comparisons)
        ),
    }
    reasons = [f"{n:,} run{'s' * (n > 1)} {why}" for why, n in counts.items() if n]
    return f"Left out: {listed(reasons)}." if reasons else ""
