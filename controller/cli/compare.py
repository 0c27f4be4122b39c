"""`hoistway compare`: which variant is better, and by how much?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click
from attrs import asdict

from controller.cli.study import Study, study_options
from controller.cli.study_output import (
    Findings,
    caveats,
    estimate_text,
    left_behind,
    sample_json,
    seeds_text,
)
from controller.studies.compare import Comparison, compare
from controller.studies.figures import check_figures, default_figures
from controller.studies.runs import Sample, fill, seeds_for

if TYPE_CHECKING:
    from controller.report.study_page import IntervalChart

Results = Mapping[str, Sequence[Comparison]]  # by figure, one for each sample


@click.command("compare")
@click.argument("source", metavar="CONFIG")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=A,B",
    help="A config key and its values. Repeat it for a grid.",
)
@click.option(
    "--figure",
    "chosen",
    multiple=True,
    metavar="NAME",
    help="A summary figure to show in place of the usual ones. Repeatable.",
)
@study_options
def command(chosen: tuple[str, ...], **options: Any) -> int:
    """Run variants on the same people, and say which is better.

    The first variant is the baseline.

    \b
    Examples:
      hoistway compare office --vary dispatch.algorithm=eta,etd,mine.py:Mine
      hoistway compare office --vary elevators.speed=2.5,4 --figure energy_kwh --csv runs.csv
    """
    study = Study(**options)
    variants = study.variants()
    check_figures("--figure", chosen, variants)
    seeds = seeds_for(variants, study.runs)
    samples = [Sample(variant) for variant in variants]

    study.run(lambda workers: fill(samples, seeds, workers))

    results = {name: compare(samples, name) for name in chosen or default_figures(variants)}
    findings = Findings(
        command=["compare", *(word for name in chosen for word in ("--figure", name))],
        samples=samples,
        figures=list(results),
        heads=["", "runs", "mean", "difference", "verdict"],
        rows=list(_rows(samples, results)),
        verdicts=list(_verdicts(samples, results)),
        notes=[
            f"{seeds_text(seeds)} Differences from the baseline are paired by seed.",
            *(caveat for sample in samples for caveat in caveats(sample)),
            *left_behind(samples),
        ],
    )
    document = {"seeds": list(seeds), "variants": list(_json(study.source, samples, results))}
    return study.finish(findings, document, lambda: list(_charts(samples, results)))


def _verdict_text(comparison: Comparison) -> str:
    flags = f" ({', '.join(comparison.flags)})" if comparison.flags else ""
    return comparison.verdict + flags


def _rows(samples: Sequence[Sample], results: Results) -> Iterator[list[str]]:
    for name, comparisons in results.items():
        yield [name, "", "", "", ""]
        for sample, each in zip(samples, comparisons, strict=True):
            yield [
                f"  {sample.variant.label}",
                str(each.estimate.runs),
                estimate_text(each.estimate),
                estimate_text(each.difference, sign="+"),
                _verdict_text(each),
            ]


def _verdicts(samples: Sequence[Sample], results: Results) -> Iterator[str]:
    for index, sample in enumerate(samples[1:], 1):
        names: dict[str, list[str]] = {}
        for name, comparisons in results.items():
            names.setdefault(_verdict_text(comparisons[index]), []).append(name)
        parts = [f"{verdict} on {', '.join(some)}" for verdict, some in names.items()]
        yield f"{sample.variant.label}: {'; '.join(parts)}."


def _json(source: str, samples: Sequence[Sample], results: Results) -> Iterator[dict[str, Any]]:
    for index, sample in enumerate(samples):
        figures = {}
        for name, comparisons in results.items():
            fields = asdict(comparisons[index])
            figures[name] = fields.pop("estimate") | fields
        variant = sample.variant
        head = {"label": variant.label, "settings": variant.settings, "figures": figures}
        yield head | sample_json(source, sample)


def _charts(samples: Sequence[Sample], results: Results) -> Iterator["IntervalChart"]:
    from controller.report.study_page import Interval, IntervalChart

    for name, comparisons in results.items():
        means, differences = [], []
        for sample, each in zip(samples, comparisons, strict=True):
            label, own, gap = sample.variant.label, each.estimate, each.difference
            means.append(Interval(label, own.mean, own.low, own.high, ", ".join(sample.flags)))
            if gap:
                note = _verdict_text(each)
                differences.append(Interval(label, gap.mean, gap.low, gap.high, note))
        yield IntervalChart(name, means)
        if differences:
            title = f"{name}: difference from the baseline"
            yield IntervalChart(title, differences, 0, samples[0].variant.label)
