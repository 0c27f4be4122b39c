"""`hoistway size`: how many cars does the building need?"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click
from attrs import asdict, frozen

from controller.analysis.up_peak import up_peak
from controller.cli.study import Study, study_options
from controller.cli.study_output import (
    Findings,
    estimate_text,
    left_behind,
    sample_json,
    seeds_text,
)
from controller.cli.terminal import Exit, warn
from controller.config.limits import MAX_CARS
from controller.errors import InputError
from controller.studies.figures import check_figures
from controller.studies.intervals import Estimate, estimate
from controller.studies.runs import Sample, seeds_for
from controller.studies.size import Limit, Search, cars, per_car_lists, shortfalls, size
from controller.studies.variants import Variant

if TYPE_CHECKING:
    from controller.report.study_page import IntervalChart

USUAL_MAX_CARS = 16
FORMULA = (
    "Round trip and interval (seconds) and capacity (people in 5 minutes) "
    "are the up-peak formula's, for full cars."
)
_COUNT = click.IntRange(1, MAX_CARS)


@click.command("size")
@click.argument("source", metavar="CONFIG")
@click.option(
    "--limit",
    "limit_texts",
    multiple=True,
    required=True,
    metavar="FIGURE=X",
    help="The worst that a summary figure may be. Repeatable.",
)
@click.option(
    "--vary", multiple=True, metavar="KEY=A,B", help="Size for each of these values. Repeatable."
)
@click.option("--min-cars", type=_COUNT, default=1, metavar="N", help="The first count to try.")
@click.option(
    "--max-cars",
    type=_COUNT,
    metavar="N",
    help=f"The last.  [default: {USUAL_MAX_CARS}, or more in a large building]",
)
@study_options
def command(
    limit_texts: tuple[str, ...], min_cars: int, max_cars: int | None, **options: Any
) -> int:
    """Find the fewest cars that meet every limit.

    A count passes if the whole 95% interval meets each limit, and no run saturates or breaks a
    rule.

    \b
    Examples:
      hoistway size office --limit wait.mean=25 --limit wait.p95=60
      hoistway size office --limit wait.mean=25 --vary elevators.speed=1.6,2.5 --min-cars 4
    """
    study, limits = Study(**options), [Limit.parse(text) for text in limit_texts]
    variants = study.variants()
    check_figures("--limit", [limit.figure for limit in limits], variants)
    counts = _counts(variants, min_cars, max_cars)
    seeds = seeds_for(variants, study.runs, len(counts))
    searches = [Search.over(counts, variant) for variant in variants]

    study.run(lambda workers: size(searches, limits, seeds, workers))

    sizing = _Sizing(study, searches, limits, seeds, counts)
    status = study.finish(sizing.findings(), sizing.document(), lambda: list(sizing.charts()))
    return status or (Exit.FINE if any(search.answer for search in searches) else Exit.FAILED)


def _counts(variants: Sequence[Variant], fewest: int, most: int | None) -> range:
    if "elevators.count" in variants[0].settings:
        raise InputError("--vary elevators.count: size varies it; use --min-cars and --max-cars")
    elevators = [variant.inputs.config.elevators for variant in variants]
    if most is None:
        most = min(max(USUAL_MAX_CARS, 2 * elevators[0].count, 2 * fewest), MAX_CARS)
    if fewest > most:
        raise InputError(f"--min-cars {fewest} is more than --max-cars {most}")
    warn(
        f"{key} has a value per car: fewer cars take the first ones, and more repeat the last"
        for key in dict.fromkeys(key for each in elevators for key in per_car_lists(each))
    )
    return range(fewest, most + 1)


@frozen
class _Sizing:
    study: Study
    searches: Sequence[Search]
    limits: Sequence[Limit]
    seeds: range
    counts: range

    @property
    def samples(self) -> list[Sample]:
        return [sample for search in self.searches for sample in search.tried]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(limit.figure for limit in self.limits))

    def findings(self) -> Findings:
        formula = any(up_peak(search.variant.inputs.config) for search in self.searches)
        heads = ["cars", "runs", *self.names, *["round trip", "interval", "capacity"] * formula]
        rows = []
        for search in self.searches:
            if label := search.variant.label:
                rows.append([label, *[""] * len(heads)])
            rows += [self._row(sample, formula, indent=bool(label)) for sample in search.tried]
        words = [
            word for each in self.limits for word in ("--limit", f"{each.figure}={each.value}")
        ]
        span = ["--min-cars", str(self.counts[0]), "--max-cars", str(self.counts[-1])]
        return Findings(
            command=["size", *words, *span],
            samples=self.samples,
            figures=self.names,
            heads=[*heads, "verdict"],
            rows=rows,
            verdicts=[self._answer_text(search) for search in self.searches],
            notes=[seeds_text(self.seeds), *[FORMULA] * formula, *left_behind(self.samples)],
        )

    def document(self) -> dict[str, Any]:
        variants = [
            {
                "label": search.variant.label,
                "settings": search.variant.settings,
                "cars": search.answer,
                "counts": [self._count_json(sample) for sample in search.tried],
            }
            for search in self.searches
        ]
        limits = [asdict(limit) for limit in self.limits]
        return {"seeds": list(self.seeds), "limits": limits, "variants": variants}

    def charts(self) -> Iterator["IntervalChart"]:
        from controller.report.study_page import Interval, IntervalChart

        # A saturated count's times would flatten the scale on which the others differ.
        steady = [sample for sample in self.samples if not sample.saturated] or self.samples
        for limit in self.limits:
            intervals = []
            for sample in steady:
                each, note = self._estimates(sample)[limit.figure], self._verdict(sample)
                label = sample.variant.label
                intervals.append(Interval(label, each.mean, each.low, each.high, note))
            yield IntervalChart(limit.figure, intervals, limit.value, "limit")

    def _estimates(self, sample: Sample) -> dict[str, Estimate]:
        return {name: estimate(sample.values(name).values()) for name in self.names}

    def _verdict(self, sample: Sample) -> str:
        reasons = shortfalls(sample, self.limits, self.seeds)
        if len(sample.outcomes) < len(self.seeds):
            return reasons[0]
        return f"fails: {', '.join(reasons)}" if reasons else "passes"

    def _row(self, sample: Sample, formula: bool, indent: bool) -> list[str]:
        row = [f"{'  ' * indent}{cars(sample)}", str(len(sample.summaries))]
        row += map(estimate_text, self._estimates(sample).values())
        if peak := up_peak(sample.variant.inputs.config):
            row += [f"{value:.1f}" for value in (peak.round_trip, peak.interval, peak.capacity)]
        elif formula:
            row += ["-"] * 3
        return [*row, self._verdict(sample)]

    def _count_json(self, sample: Sample) -> dict[str, Any]:
        reasons = shortfalls(sample, self.limits, self.seeds)
        peak = up_peak(sample.variant.inputs.config)
        return {
            "cars": cars(sample),
            "passes": not reasons,
            "shortfalls": reasons,
            "figures": {name: asdict(each) for name, each in self._estimates(sample).items()},
            "up_peak": asdict(peak) if peak else None,
            **sample_json(self.study.source, sample),
        }

    def _answer_text(self, search: Search) -> str:
        limits = " and ".join(map(str, self.limits))
        if search.answer is not None:
            text = f"The fewest cars for {limits}: {search.answer}."
            if search.answer == self.counts[0] > 1:
                text += " Fewer were not tried."
        elif self.study.cut_short:
            text = "No count had passed when the study stopped."
        else:
            text = f"No count from {self.counts[0]} to {self.counts[-1]} passes {limits}."
        return f"{search.variant.label}: {text}" if search.variant.label else text
