"""How the banks fared in an assessment's cases, as tables and charts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from controller.config.populations import ONLY_POPULATION
from controller.observe.figures import spread
from controller.report.document import Cell, Curves, Mark, Plot, Shown, Table
from controller.report.words import CAPTION, FigureWords, scaled, scaled_value
from controller.studies.assess import Assessment
from controller.studies.figures import is_minimum, path_of
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.studies.verdicts import CaseResult, CaseRuns, RideSet, demand_in, overload
from controller.text import capitalized, listed

MOST_CURVES = 6  # in one chart
PASSES = {"marginal": "marginal pass", "oversized": "passes easily"}  # a reader must see that
SERVICE_METHOD = (
    "A curve gives the share of all the runs' rides that took at most so long. The worst 5 minutes "
    "are the period, of a run's successive ones, whose arrivals waited longest. The queue counts "
    "all who wait for a bank, on any floor. Car loading is the share of a car's places that are "
    "taken at the fullest point of a round trip. The simulated interval is the mean time between "
    "cars that leave the bank's lobby with somebody aboard, so it is long where few people come."
)
_SERVICE = {
    "wait.p95": "95th percentile wait, s",
    "long_waits.over_60": "waits over 60 s, %",
    "long_waits.over_90": "waits over 90 s, %",
    "worst_5_minutes.wait": "mean wait in the worst 5 minutes, s",
    "queue.mean": "mean queue, people",
    "queue.max": "longest queue, people",
    "loading.mean": "mean car loading, %",
    "interval": "simulated interval, s",
}
_WHOLE = ("queue.max", "loading.mean")
_CURVES = {"wait": "waits", "time_to_destination": "journeys"}


def for_whom(population: str) -> str:
    """Returns " for staff"; or nothing for the people who have no name of their own."""
    return "" if population == ONLY_POPULATION else f" for {population}"


def case_name(runs: CaseRuns) -> str:
    return runs.case.name + for_whom(runs.population)


def case_title(runs: CaseRuns) -> str:
    name = case_name(runs)
    return capitalized(name) if name.split()[0].islower() else name


def limits_text(runs: CaseRuns) -> str:
    words = FigureWords(runs.config)
    return "; or ".join(
        listed([words.limit(name, value) for name, value in limits.items()])
        for limits in runs.case.alternatives
    )


def case_table(assessment: Assessment, runs: CaseRuns) -> Table:
    """Tabulates the figures that have limits. Its details have the rest."""
    results, words = assessment.results_in(runs), FigureWords(runs.config)
    columns = [("bank", [each.rides.name for each in results]), *_columns(results, words)]
    columns.append(("verdict", [_verdict_text(each, words) for each in results]))
    whose = "their" if for_whom(runs.population) else "the building's"
    title = f"{case_title(runs)}, with {whose} own traffic"
    if demand := runs.case.demand:
        title = f"{case_title(runs)}, {demand:g}% of the population in 5 minutes"
    people = sum(each.people for each in results if not each.rides.cars)
    note = f"Criterion: {limits_text(runs)}. Rides measured in all: {people:,}."
    plots = [_plot(results, name, words) for name in runs.case.figures if people]
    heads, cells = zip(*columns, strict=True)
    groups = {each.rides.name: (each.rides, runs.required) for each in results}
    details: list[Table | Plot | Curves] = [*plots, *service(case_title(runs), "bank", groups)]
    return Table(title, heads, list(zip(*cells, strict=True)), [note], details=details)


def _columns(
    results: Sequence[CaseResult], words: FigureWords
) -> Iterator[tuple[str, Sequence[Cell]]]:
    runs = results[0].runs
    limited = runs.case.figures
    for name in runs.figures:
        estimates = [scaled(name, each.estimate(name)) for each in results]
        unit = f", {words.shown_unit(name)}".rstrip(", ")
        yield words.head(name), [Shown(each, 1) for each in estimates]
        if name in limited and len(limited) < 3:  # with more, the table would be too wide
            end = "lower" if is_minimum(name) else "upper"
            yield f"{end} confidence limit{unit}", [_end(each, name, runs) for each in estimates]
        for sample in runs.higher_run if name == limited[0] else ():
            cells = [
                overload(sample, each.bank) or scaled(name, each.rides.estimate(sample, name)).mean
                for each in results
            ]
            yield f"at a demand of {demand_in(sample):g}%{unit}", cells


def _end(estimate: Estimate, name: str, runs: CaseRuns) -> Cell:
    """Returns the end that decides, with more digits if rounding would hide its side of a limit."""
    end = estimate.low if is_minimum(name) else estimate.high
    return Shown(end, 3) if end and round(end, 1) in _limits(runs, name) else end


def _limits(runs: CaseRuns, name: str) -> list[float]:
    return [scaled_value(name, limit) for limit in runs.case.limits_on(name)]


def shortfalls(result: CaseResult, words: FigureWords) -> list[str]:
    """Says why it failed. The only limit is named only if a part fails too."""
    names = result.runs.case.figures
    obvious = len(names) == 1 and all(part.passes for part in result.parts)
    texts = {name: "" if obvious else words.words(name) for name in names}
    texts |= {f"no {name}": f"{words.words(name)} not measured" for name in names}
    return list(filter(None, (texts.get(each, each) for each in result.shortfalls)))


def _verdict_text(result: CaseResult, words: FigureWords) -> str:
    if reasons := shortfalls(result, words):
        return f"fails: {', '.join(reasons)}"
    return PASSES.get(result.verdict, result.verdict)


def _plot(results: Sequence[CaseResult], name: str, words: FigureWords) -> Plot:
    runs = results[0].runs
    marks = [
        Mark.of(
            each.rides.name,
            scaled(name, each.estimate(name)),
            overload(runs.required, each.bank) or "",
        )
        for each in results
        if each.rides.has(name)
    ]
    caption = CAPTION if name == runs.case.figures[-1] else ""
    return Plot(capitalized(words.head(name)), marks, _limits(runs, name), caption)


def service(
    title: str, head: str, groups: Mapping[str, tuple[RideSet, Sample]]
) -> Iterator[Table | Curves]:
    """Yields what a mean hides, for each of these sets of rides that has figures."""

    def cell(rides: RideSet, sample: Sample, name: str) -> Cell:
        mean = scaled(name, rides.estimate(sample, name)).mean
        return Shown(float(mean), 0) if mean is not None and name in _WHOLE else mean

    def shares(rides: RideSet, sample: Sample, time: str) -> list[float]:
        return curve(sample, f"{rides.path}.{time}")

    ridden = [label for label, (rides, sample) in groups.items() if rides.are_made(sample)]
    if rows := [[label, *(cell(*groups[label], name) for name in _SERVICE)] for label in ridden]:
        yield Table(f"{title}: long waits, queues and loading", [head, *_SERVICE.values()], rows)
    for start in range(0, len(ridden), MOST_CURVES):
        for time, what in _CURVES.items():
            curves = {x: shares(*groups[x], time) for x in ridden[start : start + MOST_CURVES]}
            yield Curves(f"{title}: share of {what} within a time", curves)


def curve(sample: Sample, time: str) -> list[float]:
    """Returns the shares of a time, by its dotted name, that were at most 0, 1, 2 ... seconds."""
    runs: list[Any] = list(sample.summaries.values())
    for step in time.split("."):
        runs = [run[step] for run in runs if step in run]
    return spread(runs)


def journeys_table(assessment: Assessment) -> Table:
    """Tabulates each case's people from door to door, and those who are only carried."""
    words, times = FigureWords(assessment.config), ("total_wait", "time_to_destination")

    def means(runs: CaseRuns, population: str) -> list[float | None]:
        whose = f"populations.{population}." if runs.config.populations else ""
        return [runs.required.estimate(whose + path_of(time)).mean for time in times]

    rows: list[list[Cell]] = [[case_name(r), *means(r, r.population)] for r in assessment.cases]
    details: list[Table | Curves] = []
    for name in assessment.carried:
        worst = max(assessment.cases, key=lambda runs: means(runs, name)[0] or 0)
        label = f"{name} (not judged)"
        rows.append([f"{label}, in the case with their longest waits", *means(worst, name)])
        banks = {x.name: (x, worst.required) for x in RideSet.in_banks(assessment.design, name)}
        details += service(capitalized(label), "bank", banks)
    note = "These take in every ride and walk of a journey. The criteria are applied to each ride."
    return Table("Whole journeys", ["case", *map(words.head, times)], rows, [note], details=details)
