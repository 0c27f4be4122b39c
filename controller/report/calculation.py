"""A calculation, and the best zonings, as documents. The working has a column for each bank."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from math import fsum

from attrs import evolve

from controller.building.site import Site
from controller.design.calculation import Calculation
from controller.design.rides import demand_of
from controller.design.tower import banks_toml
from controller.design.zoning import SPEEDS, TRAVEL_TIME_S, Zoning, Zonings
from controller.report.document import Cell, Document, Mark, Plot, Shown, Table
from controller.report.inputs import floors_text, inputs, served
from controller.text import banks_text, cars_text, counted

METHOD = (
    "Every car leaves an entrance with a load, stops wherever a passenger is bound, and comes back "
    "empty. The round trip time adds up each flight that the car may make, times its chance, and "
    "the time of each stop. The interval is the round trip time over the number of cars. Where "
    "decks or cars serve different floors, the busiest set the capacity, and the others keep pace.",
    "The calculation knows nothing of queues or of the control system, so it gives no waiting "
    "times and no verdict on the service. A simulation does.",
)
LARGE_BANK = 8  # cars; in a longer lobby people are slow to reach theirs
# Each label, with the path to its figure in a `BankCalculation`.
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
_OF_PEOPLE = {"population": 0, "capacity": 0, "people": 0, "riders": 1}  # digits, by a path's end


def calculation_document(calculation: Calculation) -> Document:
    config = calculation.config
    return Document(
        kind="Lift traffic calculation",
        config=config,
        verdicts=[_verdict(calculation)],
        passes=calculation.passes,
        notices=[
            *_unlike_cars(calculation),
            *_overfilled(calculation),
            *_beside_the_demand(calculation.site),
            *_left_out(calculation),
        ],
        summary=_summary(calculation),
        plots=_plots(calculation),
        method=METHOD,
        inputs=inputs(config),
        calculation=working(calculation),
    )


def zoning_document(found: Zonings) -> Document:
    """Lists the options. All else is the calculation of the first."""
    first = calculation_document(found.best[0].calculation)
    answer = (
        f"The fewest cars that carry the demand at an interval of at most {found.brief.interval:g} "
        f"s: {found.best[0].cars}, as in option 1."
    )
    banks = found.tower.config.banks
    where = "in place of all the config's banks" if banks else "at the config's end"
    return evolve(
        first,
        advice=[f"Paste one option {where}, and then simulate it."],
        verdicts=[answer, *first.verdicts, "Cars that are less full come round sooner."],
        notices=[
            "The summary, the charts, the inputs and the calculation are for option 1.",
            *first.notices,
        ],
        tables=[_option(number, zoning) for number, zoning in enumerate(found.best, 1)],
        notes=list(_zoning_notes(found)),
    )


def working(calculation: Calculation) -> Table:
    """Tabulates each step of the calculation. A row in which no bank has a figure is left out."""
    site = calculation.site
    # The notes tell of a bank that has no figures.
    banks = [bank for bank in site.banks if calculation.banks[bank.name]] or site.banks
    results = [calculation.banks[bank.name] for bank in banks]
    rows: list[list[Cell]] = [
        ["floors served", *(floors_text(site, served(bank)) for bank in banks)],
        ["cars", *(len(bank.cars) for bank in banks)],
    ]
    if calculation.config.populations:
        rows.append(["people", *(", ".join(x.populations) if x else None for x in results)])
        rows.append(["demand, % in 5 min", *(_figure(x, "demand") for x in results)])
    for label, path in _FIGURES.items():
        cells = [_figure(result, path) for result in results]
        digits = _OF_PEOPLE.get(path.rpartition(".")[2], 2)
        if any(cell is not None for cell in cells):
            rows.append([label, *(None if x is None else Shown(x, digits) for x in cells)])
    notes = list(_notes(calculation))
    return Table("Up-peak calculation", ["bank", *(bank.name for bank in banks)], rows, notes)


def _verdict(calculation: Calculation) -> str:
    peaks = [each.exact for each in calculation.banks.values() if each]
    if not peaks:
        return "Nobody rides from an entrance to a floor, so there is nothing to calculate."
    load = (
        "full cars" if calculation.riders is None else f"{calculation.riders:g} passengers a deck"
    )
    least, most = min(p.capacity_percent for p in peaks), max(p.interval for p in peaks)
    which, lifts = "bank", "the lifts carry"
    if calculation.config.populations and not all(calculation.banks.values()):
        which, lifts = (
            "bank with figures",
            f"bank {next(n for n, x in calculation.banks.items() if x)} carries",
        )
    text = (
        f"every {which} carries at least {least:.1f}% of its population in 5 minutes, "
        f"at an interval of at most {most:.1f} s"
        if peaks[1:]
        else f"{lifts} {least:.1f}% of the population in 5 minutes, at an interval of {most:.1f} s"
    )
    if calculation.demands:
        short, demand = calculation.short, calculation.demand
        where = f" in {banks_text(short)}" if short and peaks[1:] else ""
        if not (short or demand):
            where = f" in {banks_text(list(calculation.demands))}"
        verb = "falls short of" if short else "covers"
        text += f". That {verb} the demand{f' of {demand:.4g}%' if demand else ''}{where}"
    return f"In pure up-peak with {load}, {text}."


def _summary(calculation: Calculation) -> Table:
    heads = ["bank", "floors served", "cars", "round trip time, s", "interval, s"]
    heads += ["handling capacity, % in 5 min", "interval at demand, s"]
    paths = ["exact.round_trip", "exact.interval", "exact.capacity_percent", "at_demand.interval"]
    rows: list[list[Cell]] = []
    for bank in calculation.site.banks:
        figures = [_figure(calculation.banks[bank.name], path) for path in paths]
        rows.append(
            [bank.name, floors_text(calculation.site, served(bank)), len(bank.cars), *figures]
        )
    return Table("Summary", heads, rows)


def _plots(calculation: Calculation) -> list[Plot]:
    if not (peaks := {name: each.exact for name, each in calculation.banks.items() if each}):
        return []
    capacities = Plot(
        "Handling capacity, % of the population in 5 minutes",
        [Mark(name, peak.capacity_percent) for name, peak in peaks.items()],
    )
    if demand := calculation.demand:
        caption = "The orange line is the demand."
        capacities = evolve(capacities, lines=[demand], caption=caption)
    return [capacities, Plot("Interval, s", [Mark(n, peak.interval) for n, peak in peaks.items()])]


def _figure(result: object, path: str) -> float | None:
    for name in path.split("."):
        result = None if result is None else getattr(result, name)
    assert result is None or isinstance(result, float | int)
    return None if result is None else float(result)


def _notes(calculation: Calculation) -> Iterator[str]:
    if any(calculation.banks.values()):
        yield from _method_notes(calculation)
        yield from _demand_notes(calculation)
    explained = {*calculation.loads, *chain(*_uncounted(calculation).values())}
    if idle := [name for name in calculation.banks if name not in explained]:
        yield f"No figures for {banks_text(idle)}: nobody rides there from an entrance to a floor."
    yield from _left_out(calculation)
    for each in calculation.site.populations:
        yield from _cut_off(each.site)


def _uncounted(calculation: Calculation) -> dict[str, list[str]]:
    """Returns each population that has no demand, with those of its banks that leave it out."""
    loads, found = calculation.loads, {}
    for each in calculation.site.populations if calculation.config.populations else ():
        banks = [b for b in each.banks if b not in loads or each.name not in loads[b].weights]
        if banks and not demand_of(each.site.config):
            found[each.name] = banks
    return found


def _left_out(calculation: Calculation) -> Iterator[str]:
    for name, banks in _uncounted(calculation).items():
        yield (
            f"Not calculated: the trips of {name} in {banks_text(banks)}, which are not given as "
            "a share of a population. Only a simulation shows their service."
        )
    if unfit := [name for name, load in calculation.loads.items() if not load.cars]:
        yield f"No figures for {banks_text(unfit)}: some of its people fit only some of its cars."


def _cut_off(site: Site) -> Iterator[str]:
    entrances = [floor for floor in site.floor_numbers if site.entrances[floor - 1]]
    reached = {floor for entrance in entrances for floor in site.reachable_from(entrance)}
    if cut_off := [n for n in site.floor_numbers if site.population[n - 1] and n not in reached]:
        people = fsum(site.population[floor - 1] for floor in cut_off)
        yield (
            f"No way leads from an entrance to these floors: {floors_text(site, cut_off)}. "
            f"The {people:,.0f} people there are in no figure."
        )


def _method_notes(calculation: Calculation) -> Iterator[str]:
    riders, banks = calculation.riders, calculation.site.banks
    load = "full" if riders is None else f"with a load of {riders:g} on a deck"
    yield (
        f"Pure up-peak: every car leaves {load} and comes back empty. "
        "H counts only the floors for which somebody is bound."
    )
    yield from _overfilled(calculation)
    names = {name for each in calculation.loads.values() for name in each.weights}
    people = map(calculation.site.population_named, names)
    if any(each.space > 1 or each.transfer is not None for each in people):
        yield "P and the transfer time follow from the mean size and pace of a bank's people."
    if double := [bank.name for bank in banks if bank.decks == 2]:
        yield (
            f"In {banks_text(double)}, only the busier deck has that load, and the other takes its "
            "share of the people. P is of both decks, and S and H count pairs of floors."
        )
    yield from _unlike_cars(calculation)
    busy = {name: result for name, result in calculation.banks.items() if result}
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


def _overfilled(calculation: Calculation) -> Iterator[str]:
    riders, loads = calculation.riders or 0, calculation.loads
    if small := [name for name, load in loads.items() if min(load.room.values()) < riders]:
        yield f"That load is more than a car of {banks_text(small)} holds."


def _unlike_cars(calculation: Calculation) -> Iterator[str]:
    """Names the floors that are served less often than the rest, and the busiest cars."""
    for bank in calculation.site.banks:
        if (result := calculation.banks[bank.name]) is None:
            continue
        cars, floors_of = result.exact.cars, defaultdict(list)
        for floor in served(bank):
            serving = [car.number for car in bank.cars if floor in car.places]
            floors_of[tuple(number for number in serving if number in cars)].append(floor)
        for numbers, floors in floors_of.items():
            rate = fsum(1 / cars[number].round_trip for number in numbers)
            if 0 < len(numbers) < len(cars) and (interval := 1 / rate) > result.exact.interval:
                yield (
                    f"The interval at {floors_text(calculation.site, floors)}, served only by "
                    f"{cars_text(numbers)}, is {interval:.1f} s."
                )
        busiest = [number for number, car in cars.items() if car.busy_percent == 100]
        if len(busiest) < len(cars):
            yield (
                f"The capacity of bank {bank.name} is set by the rides that only "
                f"{cars_text(busiest)} can make. The other cars have time to spare, and the "
                "interval counts only the trips that they need to make."
            )


def _beside_the_demand(site: Site) -> Iterator[str]:
    tables = [each.site.config.traffic for each in site.populations if any(each.site.population)]
    if any(any(t.rates.values()) or t.matrix or any(p.matrix for p in t.profile) for t in tables):
        yield "The trips that are given in people a minute are not in the demand."


def _demand_notes(calculation: Calculation) -> Iterator[str]:
    if not calculation.demands:
        yield "No demand is given, so no load or interval is worked out for one."
        return
    site, demand = calculation.site, calculation.demand
    has_periods = any(each.site.config.traffic.profile[1:] for each in site.populations)
    what = f"{demand:.4g}% of the population" if demand else "a share of each bank's own people"
    when = " at the peak" if has_periods else ""
    yield f"The demand is {what} in 5 minutes{when}, all taken as incoming."
    yield from _beside_the_demand(site)
    states = {name: r.at_demand.state for name, r in calculation.banks.items() if r and r.at_demand}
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


def _option(number: int, zoning: Zoning) -> Table:
    heads = ["bank", "floors", "people", "cars", "m/s", "load", "interval, s", "capacity, %"]
    rows: list[list[Cell]] = []
    for name, zone in zoning.zones.items():
        row: list[Cell] = [
            name,
            zone.floors.replace("..", " to "),
            round(zone.population),
            zone.cars,
        ]
        row += [_figure(zone, path) for path in ("speed", "at_demand.riders", "at_demand.interval")]
        rows.append([*row, zone.capacity_percent])
    title = f"Option {number}: {counted(zoning.cars, 'car')}"
    return Table(title, heads, rows, listing=banks_toml(zoning.config.banks))


def _zoning_notes(found: Zonings) -> Iterator[str]:
    brief, tower = found.brief, found.tower
    yield (
        f"Each zone has the fewest cars that carry {brief.percent:g}% of its people in 5 minutes "
        f"of pure up-peak, at an interval of at most {brief.interval:g} s, with at most "
        f"{brief.riders:g} in a car. The load and interval are at that demand."
    )
    if brief.car.motion.speed:
        yield (
            f"Its speed is the lowest usual one, of {SPEEDS[0]} to {SPEEDS[-1]} m/s, that takes at "
            f"most {TRAVEL_TIME_S} s from the lobby to its top."
        )
    yield "Each has at least half an even share of the floors, or of the people."
    if len({(car.size, car.motion, car.doors) for car in tower.site.cars.values()}) > 1:
        yield f"The cars are otherwise like car {brief.car.number}, of bank {tower.like.name}."
    floors = "floors" if len(tower.entrances) > 1 else "floor"
    floors += f" {floors_text(tower.site, sorted(tower.entrances))}"
    yield f"Every zone serves {floors}, where people get in."
    if tower.kept:
        yield f"Kept as before, and not counted: {banks_text(list(tower.kept))}."
    if max(zone.cars for zone in found.best[0].zones.values()) > LARGE_BANK:
        yield f"A bank of more than {LARGE_BANK} cars is unusual: try more zones, or larger cars."
