"""A calculation as a client's report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from controller import shell
from controller.analysis.calculation.results import BankResult, Results
from controller.analysis.calculation.text import beside_the_demand, overfilled, unlike_cars
from controller.analysis.zoning.zonings import Zonings
from controller.cli.studies.client_files import client_files
from controller.config.schema import Config
from controller.outputs import atomic_write, check_outputs, input_files
from controller.report.client.document import Cell, Document, Mark, Plot, Table
from controller.report.client.inputs import floors_text, served, traffic_of
from controller.shell import set_options
from controller.text import banks_text

METHOD = (
    "Every car leaves an entrance with a load, stops wherever a passenger is bound, and comes back "
    "empty. The round trip time adds up each flight that the car may make, times its chance, and "
    "the time of each stop. The interval is the round trip time over the number of cars. Where "
    "decks or cars serve different floors, the busiest set the capacity, and the others keep pace.",
    "The calculation knows nothing of queues or of the control system, so it gives no waiting "
    "times and no verdict on the service. A simulation does.",
)


def write_reports(
    arguments: list[str],
    overrides: Mapping[str, Any],
    config: Config,
    zonings: Zonings | None,
    riders: float | None,
    warnings: list[str],
    report: Path | None,
    workbook: Path | None,
) -> None:
    """With `zonings`, they describe the first."""
    check_outputs([report, workbook], input_files(config))
    command = shell.join(["hoistway", "calculate", *arguments, *set_options(overrides)])
    preface = []
    if zonings:
        config = evolve(zonings.best[0].config, source=config.source)
        preface = [
            "These zones need the fewest cars to carry the demand at an interval of at most "
            f"{zonings.brief.interval:g} s. Cars are then not full, and so come round sooner."
        ]
    document = _document(config, riders, command, warnings, preface)
    page, book = client_files(lambda: document)
    if report:
        with atomic_write(report) as write:
            write(page())
    if workbook:
        with atomic_write(workbook) as write:
            write(book())


def _document(
    config: Config, riders: float | None, command: str, warnings: list[str], preface: list[str]
) -> Document:
    results = Results.of(config, riders)
    site, demand = results.site, results.demand
    peaks = {name: each.exact for name, each in results.banks.items() if each}
    rows: list[list[Cell]] = []
    for bank in site.banks:
        figures = _figures(results.banks[bank.name])
        rows.append([bank.name, floors_text(site, served(bank)), len(bank.cars), *figures])
    heads = ["round trip time, s", "interval, s", "handling capacity, % in 5 min"]
    heads += ["interval at demand, s"]
    capacities = [Mark(name, peak.capacity_percent) for name, peak in peaks.items()]
    plots = [
        Plot(
            "Handling capacity, % of the population in 5 minutes",
            capacities,
            [demand.percent] if demand else [],
            "The orange line is the demand." if demand else "",
        ),
        Plot("Interval, s", [Mark(name, peak.interval) for name, peak in peaks.items()]),
    ]
    return Document(
        kind="Lift traffic calculation",
        config=config,
        command=command,
        verdicts=[
            _verdict(results),
            *unlike_cars(results),
            *overfilled(results),
            *beside_the_demand(config),
            *preface,
        ],
        passes=results.passes,
        warnings=warnings,
        results=[Table("Summary", ["bank", "floors served", "cars", *heads], rows)],
        plots=plots if peaks else [],
        traffic=traffic_of(config),
        method=METHOD,
        riders=riders,
    )


def _figures(result: BankResult | None) -> list[Cell]:
    if result is None:
        return [None] * 4
    full, at_demand = result.exact, result.at_demand
    interval = at_demand.interval if at_demand else None
    return [full.round_trip, full.interval, full.capacity_percent, interval]


def _verdict(results: Results) -> str:
    peaks = [each.exact for each in results.banks.values() if each]
    if not peaks:
        return "Nobody rides from an entrance to a floor, so there is nothing to calculate."
    load = "full cars" if results.riders is None else f"{results.riders:g} passengers a deck"
    least, most = min(p.capacity_percent for p in peaks), max(p.interval for p in peaks)
    text = (
        f"every bank carries at least {least:.1f}% of its population in 5 minutes, "
        f"at an interval of at most {most:.1f} s"
        if peaks[1:]
        else f"the lifts carry {least:.1f}% of the population in 5 minutes, "
        f"at an interval of {most:.1f} s"
    )
    if demand := results.demand:
        short = results.short
        where = f" in {banks_text(short)}" if short and peaks[1:] else ""
        verb = "falls short of" if short else "covers"
        text += f". That {verb} the demand of {demand.percent:g}%{where}"
    return f"In pure up-peak with {load}, {text}."
