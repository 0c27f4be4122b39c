"""A config's building, cars, doors and traffic, as tables in the trade's words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from math import fsum
from pathlib import Path

from attrs import asdict

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.config.models import UNLIMITED
from controller.config.schema import Config, Network, mix_and_demand, periods_of
from controller.dispatch.algorithms.built_in import DESCRIPTIONS
from controller.report.document import DASH, Cell, Table

MIX = "incoming / outgoing / interfloor, %"
DEMAND = "demand, % in 5 min"

_OfCar = Mapping[str, Callable[[CarSpec], Cell]]
_CARS: _OfCar = {
    "passes hall calls from, passengers": lambda car: car.size.bypass_load,
    "rated speed, m/s": lambda car: car.motion.speed,
    "acceleration, m/s²": lambda car: car.motion.acceleration,
    "jerk, m/s³": lambda car: car.motion.jerk,
    "time per floor, s": lambda car: car.motion.floor_time,
    "extra time per run, s": lambda car: car.motion.run_overhead,
    "start delay, s": lambda car: car.motion.start_delay,
    "levelling delay, s": lambda car: car.motion.levelling_delay,
    "extra time to reverse, s": lambda car: car.motion.turn_time or None,
}
_DOORS: _OfCar = {
    "opening time, s": lambda car: car.doors.opening,
    "closing time, s": lambda car: car.doors.closing,
    "pre-opening, s": lambda car: car.doors.pre_opening,
    "dwell, s": lambda car: car.doors.dwell,
    "closing delay, s": lambda car: car.doors.closing_delay,
    "passenger transfer time, s": lambda car: car.doors.transfer,
    "its standard deviation, s": lambda car: car.doors.transfer_sd or None,
    "reopens for a hall call": lambda car: "yes" if car.doors.reopen else "no",
    "most reopenings at a stop": lambda car: car.doors.max_reopenings,
}


def inputs(config: Config, traffic: Table | None = None) -> list[Table]:
    """Describes the design. `traffic` takes the place of the config's own."""
    site, traffic = Site.of(config), traffic or traffic_of(config)
    if not config.traits.uses("doors"):
        rows: list[list[Cell]] = [["floors", len(site.floors)], ["cars", len(site.cars)]]
        note = "A classic model that moves in whole steps: its times are ticks, not seconds."
        return [Table("Building", ["model", config.model], rows, [note]), traffic]
    doors = _by_bank("Doors", site, [], _DOORS)
    return [_building(site), _lifts(site), doors, traffic]


def floors_text(site: Site, floors: Sequence[int]) -> str:
    return site.floors.listed(floors, " to ")


def served(bank: Bank) -> list[int]:
    return sorted({floor for car in bank.cars for floor in car.places})


def mix_text(mix: Sequence[float]) -> str:
    return " / ".join(f"{round(100 * share / fsum(mix), 1):g}" for share in mix)


def traffic_of(config: Config) -> Table:
    """Describes the config's own traffic."""
    traffic, notes = config.traffic, []
    if traffic.kind != "poisson":
        kinds = {
            "file": f"as listed in {Path(traffic.path or '').name}",
            "per_floor": "one person on each floor every {} to {} s".format(*traffic.gap),
            "random": "drawn by the model's own rule",
            "none": "none",
        }
        return Table("Traffic", ["arrivals", kinds[traffic.kind]], [])
    rows: list[list[Cell]] = []
    for period in periods_of(traffic):
        mix, demand = mix_and_demand(traffic, period)
        at = period.at if isinstance(period.at, str) else f"{period.at:,.10g} s"
        rows.append([at if traffic.profile else "the start", mix_text(mix), float(demand)])
        when = f"From {at}: " if traffic.profile else ""
        notes += [when + text for text in tables_in_words(asdict(period))]
    notes = [*tables_in_words(asdict(traffic)), *notes, *group_note(config)]
    return Table("Traffic", ["from", MIX, DEMAND], rows, notes, digits=None)


def group_note(config: Config) -> list[str]:
    size = config.traffic.group_size
    return [f"People come in groups of {size:g} on average."] if size > 1 else []


def tables_in_words(keys: Mapping[str, object]) -> Iterator[str]:
    def listed(table: object) -> str:
        if not isinstance(table, Mapping):
            return f"{table:g}"
        return f"({', '.join(f'{floor}: {listed(each)}' for floor, each in table.items())})"

    titles = {
        "rates": "Further people a minute, by floor",
        "entrances": "Shares of the entrances",
        "attractions": "Floors that draw people, % of those who come and go",
        "matrix": "Further people a minute, by origin and destination",
    }
    return (f"{title} {listed(keys[key])}." for key, title in titles.items() if keys.get(key))


def _building(site: Site) -> Table:
    def figures(floor: int) -> tuple[float | None, ...]:
        top = floor == len(site.floors)
        height = None if top else round(site.levels[floor] - site.levels[floor - 1], 6)
        share = 100 * site.usual_entrances[floor - 1] / fsum(site.usual_entrances)
        return height, float(site.population[floor - 1]), share or None

    rows: list[list[Cell]] = []
    for cells, alike in groupby(reversed(site.floor_numbers), figures):
        floors = list(alike)
        rows.append([floors_text(site, floors), len(floors), *cells])
    heads = [
        "floors",
        "number",
        "height to the next, m",
        "people on each",
        "entrance share of each, %",
    ]
    return Table("Building", heads, rows, list(_building_notes(site)), digits=None)


def _building_notes(site: Site) -> Iterator[str]:
    building, name = site.config.building, site.floors.name
    yield (
        f"{len(site.floors)} floors over {site.levels[-1]:,.1f} m, with a population of "
        f"{fsum(site.population):,.0f}. The main lobby is on floor {name(site.lobby)}."
    )
    if len(site.banks) > 1:
        yield f"The walk from one bank to another takes {building.transfer_time:g} s."
    if any(bank.decks > 1 for bank in site.banks):
        yield f"The walk to the other deck's floor takes {building.deck_walk:g} s."
    if walks := [f"{name(a)} to {name(b)} in {s:g} s" for (a, b), s in site.walks.items() if a < b]:
        yield f"Stairs or escalators: {', '.join(walks)}."
    if building.floor_capacity:
        yield f"At most {building.floor_capacity:,} people can wait on a floor."


def _lifts(site: Site) -> Table:
    def rated_load(car: CarSpec) -> Cell:
        """Returns it only if it was given: a size in people says nothing certain of it."""
        return car.size.rated_kg if site.bank(car.bank).config.elevators.rated_load else None

    def capacity(car: CarSpec) -> Cell:
        return None if car.size.capacity == UNLIMITED else car.size.capacity

    first: list[list[Cell]] = [
        ["cars", *(len(bank.cars) for bank in site.banks)],
        ["control", *map(_control, site.banks)],
    ]
    size: _OfCar = {"rated load, kg": rated_load, "passengers per car": capacity}
    if any(bank.decks > 1 for bank in site.banks):
        size = {
            "decks": lambda car: car.decks,
            "rated load per deck, kg": rated_load,
            "passengers per deck": capacity,
        }
    of_car = {"floors served": lambda car: floors_text(site, list(car.places)), **size, **_CARS}
    return _by_bank("Lifts", site, first, of_car, list(_fault_notes(site.config)))


def _control(bank: Bank) -> str:
    dispatch = bank.config.dispatch
    name = Path(dispatch.algorithm).name
    options = dispatch.options.get(name.rpartition(":")[2], {})
    own = "".join(f"; {key}: {value}" for key, value in options.items())
    return f"{DESCRIPTIONS.get(name, 'own algorithm')} ({name}{own})"


def _fault_notes(config: Config) -> Iterator[str]:
    for kind, rates in asdict(config.faults).items():
        if rates:
            between, repair = rates.values()
            yield f"Random faults ({kind}): every {between:,g} s on average, for {repair:,g} s."
    if (network := config.network) != Network():
        yield (
            f"The control wires lose {network.loss:.0%} of their messages, repeat "
            f"{network.duplicate:.0%}, and delay them by up to {network.delays[-1]:g} s."
        )


def _by_bank(
    title: str, site: Site, rows: list[list[Cell]], of_car: _OfCar, notes: Sequence[str] = ()
) -> Table:
    for label, figure in of_car.items():
        cells = [_of_each_car(bank, figure) for bank in site.banks]
        if any(cell is not None for cell in cells):
            rows.append([label, *cells])
    return Table(title, ["bank", *(bank.name for bank in site.banks)], rows, notes, digits=None)


def _of_each_car(bank: Bank, figure: Callable[[CarSpec], Cell]) -> Cell:
    if len({figure(car) for car in bank.cars}) == 1:
        return figure(bank.cars[0])
    parts = []
    for value, alike in groupby(bank.cars, figure):
        first, *others = (car.number for car in alike)
        cars = f"cars {first} to {others[-1]}" if others else f"car {first}"
        text = DASH if value is None else f"{value:,g}" if isinstance(value, float) else value
        parts.append(f"{cars}: {text}")
    return "; ".join(parts)
