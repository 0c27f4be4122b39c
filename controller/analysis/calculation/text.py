"""The calculation as a sheet in the trade's words, with a column for each bank."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import fsum
from textwrap import fill

from attrs import frozen

from controller.analysis.calculation.results import Results
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.text import banks_text, cars_text, table_text

Cell = str | float | None

WIDTH = 100
NO_TICKS = "a tick model has no speeds or door times to calculate with"
# Each label, with the path to its figure in a `BankResult`.
_FIGURES = {
    "population served": "exact.population",
    "passengers per trip (P)": "exact.working.riders",
    "round trip time, s": "exact.round_trip",
    "interval, s": "exact.interval",
    "handling capacity, people in 5 min": "exact.capacity",
    "handling capacity, % in 5 min": "exact.capacity_percent",
    "probable stops to let people out (S)": "exact.working.stops_out",
    "probable stops, with the entrances": "exact.working.stops",
    "highest reversal floor (H)": "exact.working.highest_floor",
    "mean travel, m": "exact.working.travel",
    "door and start time per stop, s": "exact.working.stop_time",
    "round trip: flights, s": "exact.working.flights",
    "round trip: doors and starts, s": "exact.working.doors_and_starts",
    "round trip: passengers, s": "exact.working.passengers",
    "round trip: dwell left over, s": "exact.working.dwell",
    "textbook: time to pass a floor (tv), s": "textbook.floor_time",
    "textbook: express time (te), s": "textbook.express_time",
    "textbook: time per stop (ts), s": "textbook.stop_time",
    "textbook: round trip time, s": "textbook.round_trip",
    "textbook: interval, s": "textbook.interval",
    "textbook: capacity, people in 5 min": "textbook.capacity",
    "at demand: people in 5 min": "at_demand.people",
    "at demand: passengers per trip": "at_demand.riders",
    "at demand: car load, % of full": "at_demand.load_percent",
    "at demand: round trip time, s": "at_demand.round_trip",
    "at demand: interval, s": "at_demand.interval",
}


@frozen(kw_only=True)
class Sheet:
    heads: list[str]  # "bank", and then their names
    rows: list[list[Cell]]  # a label, and then a cell for each bank: None if it has no such figure
    notes: list[str]


def sheet(config: Config, riders: float | None = None) -> Sheet:
    """A row in which no bank has a figure is left out."""
    results = Results.of(config, riders)
    site = results.site
    rows: list[list[Cell]] = [
        ["floors served", *(site.floors.listed(_served(bank)) for bank in site.banks)],
        ["cars", *(len(bank.cars) for bank in site.banks)],
    ]
    for label, path in _FIGURES.items():
        cells = [_figure(result, path) for result in results.banks.values()]
        if any(cell is not None for cell in cells):
            rows.append([label, *cells])
    notes = (
        list(_notes(config, results))
        if config.traits.uses("doors")
        else [f"{NO_TICKS.capitalize()}."]
    )
    return Sheet(heads=["bank", *results.banks], rows=rows, notes=notes)


def sheet_text(sheet: Sheet) -> str:
    rows = [[f"{c:.2f}" if isinstance(c, float) else c for c in row] for row in sheet.rows]
    return f"{table_text(sheet.heads, rows)}\n\n{paragraphs(sheet.notes)}"


def paragraphs(notes: Sequence[str]) -> str:
    return "\n".join(fill(note, WIDTH, break_on_hyphens=False) for note in notes)


def _served(bank: SiteBank) -> set[int]:
    return {floor for car in bank.cars for floor in car.places}


def _figure(result: object, path: str) -> float | None:
    for name in path.split("."):
        result = None if result is None else getattr(result, name)
    assert result is None or isinstance(result, float | int)
    return None if result is None else float(result)


def _notes(config: Config, results: Results) -> Iterator[str]:
    if any(results.banks.values()):
        yield from _method_notes(results)
        yield from _demand_notes(config, results)
    if idle := [name for name, result in results.banks.items() if result is None]:
        yield f"No figures for {banks_text(idle)}: nobody rides there from an entrance to a floor."
    site = results.site
    entrances = [floor for floor in site.floor_numbers if site.entrances[floor - 1]]
    reached = {floor for entrance in entrances for floor in site.reachable_from(entrance)}
    if cut_off := [n for n in site.floor_numbers if site.population[n - 1] and n not in reached]:
        people = fsum(site.population[floor - 1] for floor in cut_off)
        yield (
            f"No way leads from an entrance to {site.floors.listed(cut_off)}, "
            f"so the {people:,.0f} people there are in no figure."
        )


def _method_notes(results: Results) -> Iterator[str]:
    riders, banks = results.riders, results.site.banks
    load = "full" if riders is None else f"with a load of {riders:g} on a deck"
    yield (
        f"Pure up-peak: every car leaves {load} and comes back empty. "
        "H counts only the floors for which somebody is bound."
    )
    yield from overfilled(results)
    if double := [bank.name for bank in banks if bank.decks == 2]:
        yield (
            f"In {banks_text(double)}, only the busier deck has that load, and the other takes its "
            "share of the people. P is of both decks, and S and H count pairs of floors."
        )
    yield from unlike_cars(results)
    busy = {name: result for name, result in results.banks.items() if result}
    if any(result.textbook for result in busy.values()):
        yield (
            "The textbook round trip is 2 H tv + 2 te + (S + 1) ts + 2 P tp, with tp the transfer "
            "time. It leaves out dwell and all entrances but the lobby, and is short where cars do "
            "not reach full speed in one floor."
        )
    if without := [name for name, result in busy.items() if not result.textbook]:
        yield (
            f"No textbook figure for {banks_text(without)}: "
            "it is for like cars with one deck that take people up from a lobby."
        )


def overfilled(results: Results) -> Iterator[str]:
    riders, banks = results.riders or 0, results.site.banks
    if small := [b.name for b in banks if any(car.size.capacity < riders for car in b.cars)]:
        yield f"That load is more than a car of {banks_text(small)} holds."


def unlike_cars(results: Results) -> Iterator[str]:
    """Names the floors that are served less often than the rest, and the busiest cars."""
    for bank in results.site.banks:
        if (result := results.banks[bank.name]) is None:
            continue
        cars, floors_of = result.exact.cars, defaultdict(list)
        for floor in sorted(_served(bank)):
            serving = [car.number for car in bank.cars if floor in car.places]
            floors_of[tuple(number for number in serving if number in cars)].append(floor)
        for numbers, floors in floors_of.items():
            rate = fsum(1 / cars[number].round_trip for number in numbers)
            if 0 < len(numbers) < len(cars) and (interval := 1 / rate) > result.exact.interval:
                yield (
                    f"The interval at {results.site.floors.listed(floors)}, served only by "
                    f"{cars_text(numbers)}, is {interval:.1f} s."
                )
        busiest = [number for number, car in cars.items() if car.busy_percent == 100]
        if len(busiest) < len(cars):
            yield (
                f"The capacity of bank {bank.name} is set by the rides that only "
                f"{cars_text(busiest)} can make. The other cars have time to spare, and the "
                "interval counts only the trips that they need to make."
            )


def beside_the_demand(config: Config) -> Iterator[str]:
    traffic = config.traffic
    if any(traffic.rates.values()) or traffic.matrix or any(p.matrix for p in traffic.profile):
        yield "The people of traffic.rates and traffic.matrix are not in the demand."


def _demand_notes(config: Config, results: Results) -> Iterator[str]:
    if results.demand is None:
        yield "The config has no demand (traffic.demand), so no load or interval is solved for one."
        return
    traffic, percent = config.traffic, results.demand.percent
    when = " at the peak" if len(traffic.profile) > 1 else ""
    yield f"The demand is {percent:g}% of the population in 5 minutes{when}, all taken as incoming."
    yield from beside_the_demand(config)
    states = {name: r.at_demand.state for name, r in results.banks.items() if r and r.at_demand}
    if light := [name for name, state in states.items() if state == "light"]:
        yield (
            f"In {banks_text(light)}, one passenger per trip meets the demand, "
            "so cars will stand idle between trips."
        )
    if overloaded := [name for name, state in states.items() if state == "overloaded"]:
        yield (
            f"Overloaded: {banks_text(overloaded)} cannot carry the demand even with full cars, "
            "so the queue grows for as long as the peak lasts."
        )
