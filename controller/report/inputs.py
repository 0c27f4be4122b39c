"""A config's building, cars, doors and traffic, as tables in the trade's words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from math import fsum
from pathlib import Path
from typing import Any

from attrs import asdict, evolve

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Population, Site
from controller.config.files import toml_value
from controller.config.loading import given_keys
from controller.config.models import UNLIMITED
from controller.config.schema import Config, Dispatch, Network, Traffic, mix_and_demand, periods_of
from controller.dispatch.algorithms.built_in import DESCRIPTIONS
from controller.errors import InputError
from controller.report.document import DASH, DEFAULT, Cell, Shown, Table, bare
from controller.text import banks_text, listed
from controller.traffic.arrivals import Arrivals
from controller.traffic.survey import DemandSurvey
from controller.traffic.times import MINUTE

MIX = "incoming / outgoing / interfloor, %"
DEMAND = "demand, % in 5 min"
MOST_PERIODS = 24  # of a file; a longer one is shown by its peaks

# Each label, with the figure of a car and the keys that can set it.
_OfCar = Mapping[str, tuple[Callable[[CarSpec], str | float | None], *tuple[str, ...]]]
_CARS: _OfCar = {
    "load at which a car passes calls, people": (lambda car: car.size.bypass_load, "bypass_load"),
    "rated speed, m/s": (lambda car: car.motion.speed, "speed"),
    "acceleration, m/s²": (lambda car: car.motion.acceleration, "acceleration"),
    "jerk, m/s³": (lambda car: car.motion.jerk, "jerk"),
    "time per floor, s": (lambda car: car.motion.floor_time, "floor_time"),
    "extra time per run, s": (lambda car: car.motion.run_overhead, "run_overhead"),
    "start delay, s": (lambda car: car.motion.start_delay, "start_delay"),
    "levelling delay, s": (lambda car: car.motion.levelling_delay, "levelling_delay"),
    "extra time to reverse, s": (lambda car: car.motion.turn_time or None, "turn_time"),
}
_DOORS: _OfCar = {
    "opening time, s": (lambda car: car.doors.opening, "opening"),
    "closing time, s": (lambda car: car.doors.closing, "closing"),
    "pre-opening, s": (lambda car: car.doors.pre_opening, "pre_opening"),
    "dwell, s": (lambda car: car.doors.dwell, "dwell"),
    "closing delay, s": (lambda car: car.doors.closing_delay, "closing_delay"),
    "passenger transfer time, s": (lambda car: car.doors.transfer, "transfer"),
    "its standard deviation, s": (lambda car: car.doors.transfer_sd or None, "transfer_sd"),
    "reopens for a hall call": (lambda car: "yes" if car.doors.reopen else "no", "reopen"),
    "most reopenings at a stop": (lambda car: car.doors.max_reopenings, "max_reopenings"),
}
PARKING = {
    "auto": "idle cars go to busy floors",
    "spread": "idle cars spread out",
    "lobby": "idle cars go to the lobby",
    "none": "idle cars stay put",
}
_FAULTS = {
    "obstruct": "A door is obstructed",
    "overload": "A car is overloaded",
    "stop": "A stop switch is pressed",
    "breakdown": "A car breaks down",
    "unplug": "A controller loses its link",
    "crash": "The group control fails",
    "fire": "The fire alarm sounds",
    "outage": "The power fails",
}


def inputs(
    config: Config,
    arrivals: Arrivals | None = None,
    traffic: Sequence[Table] = (),
    criteria: Mapping[str, str] | None = None,
) -> list[Table]:
    """Describes the design. `traffic` replaces the config's; `criteria` are by population."""
    site = Site.of(config)
    traffic = traffic or [traffic_of(config, each, arrivals) for each in site.populations]
    if not config.traits.uses("doors"):
        rows: list[list[Cell]] = [["floors", len(site.floors)], ["cars", len(site.cars)]]
        note = "A classic model that moves in whole steps: its times are ticks, not seconds."
        return [
            Table("Building", ["model", config.model.replace("_", " ")], rows, [note]),
            *traffic,
        ]
    doors = _by_bank("Doors", site, _rows_by_bank(site, "doors", _DOORS))
    people = [_populations(site, criteria or {})] if config.populations else []
    return [_building(site), *people, _lifts(site), doors, *traffic]


def _sign(config: Config, *keys: str) -> str:
    """Returns what marks an input as a default, unless one of these keys is given."""
    return DEFAULT if given_keys(config).isdisjoint(keys) else ""


def _marked(value: str | float | None, sign: str) -> Cell:
    return Shown(value, sign=sign) if sign and value is not None else value


def floors_text(site: Site, floors: Sequence[int]) -> str:
    return site.floors.listed(floors, " to ")


def served(bank: Bank) -> list[int]:
    return sorted({floor for car in bank.cars for floor in car.places})


def mix_text(mix: Sequence[float]) -> str:
    return " / ".join(f"{round(100 * share / fsum(mix), 1):g}" for share in mix)


def traffic_of(config: Config, population: Population, arrivals: Arrivals | None) -> Table:
    """Describes a population's own traffic. `arrivals` are the files', if they were read."""
    traffic, notes = population.site.config.traffic, []
    title = f"Traffic of {population.name}" if config.populations else "Traffic"
    if traffic.kind == "file" and arrivals and config.traits.uses("building.population"):
        return _counted(title, config, population.name, arrivals)
    if traffic.kind != "poisson":
        kinds = {
            "file": f"Arrivals are as listed in {Path(traffic.path or '').name}.",
            "per_floor": "One person comes to each floor every {} to {} s.".format(*traffic.gap),
            "random": "Arrivals are drawn by the model's own rule.",
            "none": "Nobody comes.",
        }
        return Table.of_notes(title, [kinds[traffic.kind]])
    rows: list[list[Cell]] = []
    for period in periods_of(traffic):
        mix, demand = mix_and_demand(traffic, period)
        at = period.at if isinstance(period.at, str) else f"{period.at:,.10g} s"
        levels = traffic, period
        mix_sign = "" if any(each.mix or each.pattern for each in levels) else DEFAULT
        sign = "" if any(each.demand is not None for each in levels) else DEFAULT
        cells = _marked(mix_text(mix), mix_sign), _marked(float(demand), sign)
        rows.append([at if traffic.profile else None, *cells])
        when = f"From {at}: " if traffic.profile else ""
        notes += [when + text for text in tables_in_words(asdict(period))]
    notes = [*tables_in_words(asdict(traffic)), *notes, *group_note(traffic)]
    if not any(bare(row[-1]) for row in rows):
        return Table.of_notes(title, ["People come at random.", *notes])
    return Table(title, ["from", MIX, DEMAND], rows, notes, digits=None).without_empty_columns()


def _counted(title: str, config: Config, name: str, arrivals: Arrivals) -> Table:
    """Tabulates the people whom a file brings, by period."""
    index = Site.of(config).population_index(name)
    own = arrivals.of_populations([index])
    if not any(own.spans):  # one person in a last period of a second would look like a peak
        config = evolve(config, duration=None)
    people = Site.of(config).populations[index]
    traffic = people.site.config.traffic
    note = f"Arrivals are as listed in {Path(traffic.path or '').name}"
    try:
        survey = DemandSurvey(own, evolve(config, traffic=traffic), people, None)
    except InputError:  # such as where they have no headcount, of which a demand is a share
        return Table.of_notes(title, [f"{note}: {len(own):,} in all."])
    minutes = survey.counts[0].length / MINUTE
    note += f": {survey.people:,.0f} in all, in periods of {minutes:g} minutes."
    counts = [each for each in survey.counts if each.people]
    if len(counts) > MOST_PERIODS:
        counts, note = [each for _, each in survey.peaks()], f"{note} Only the peaks are shown."
    rows: list[list[Cell]] = [
        [survey.label(each), round(each.people), mix_text(each.ways), survey.demand(each)]
        for each in counts
    ]
    return Table(title, ["from", "people", MIX, DEMAND], rows, [note])


def group_note(traffic: Traffic) -> list[str]:
    size = traffic.group_size
    return [f"People come in groups of {size:g} on average."] if size > 1 else []


def tables_in_words(keys: Mapping[str, Any]) -> Iterator[str]:
    """Describes those of these tables that say where people come from and go to."""

    def by_floor(table: Mapping[str, float], form: str) -> list[str]:
        return [form.format(value, floors_named(name)) for name, value in table.items()]

    if rates := keys.get("rates"):
        yield f"Trips a minute, apart from any demand: {listed(by_floor(rates, '{:g} at {}'))}."
    if entrances := keys.get("entrances"):
        yield f"Shares of the entrances: {listed(by_floor(entrances, '{:g} at {}'))}."
    if attractions := keys.get("attractions"):
        shares = listed(by_floor(attractions, "{:g}% use {}"))
        yield f"Of those who come and go, {shares} in place of an entrance."
    matrix = keys.get("matrix") or {}
    if trips := [
        f"{rate:g} from {floors_named(origin)} to {floors_named(destination)}"
        for origin, row in matrix.items()
        for destination, rate in row.items()
    ]:
        yield f"Trips a minute, apart from any demand: {'; '.join(trips)}."


def floors_named(name: str) -> str:
    """Returns "floor 3", or for a range "each of floors 1 to 9"."""
    return f"each of floors {name.replace('..', ' to ')}" if ".." in name else f"floor {name}"


def _building(site: Site) -> Table:
    config, given = site.config, site.config.building.floor_height
    people_sign, share_sign = (
        _sign(config, *(each.key(key) for each in site.populations))
        for key in ("building.population", "building.entrances")
    )
    with_height: Sequence[int] = (
        () if _sign(config, "building.floor_height") else site.floor_numbers
    )
    if isinstance(given, Mapping):
        with_height = [floor for name in given for floor in site.floors.span(name)]

    def figures(floor: int) -> tuple[Cell, ...]:
        top = floor == len(site.floors)
        height = None if top else round(site.levels[floor] - site.levels[floor - 1], 6)
        share = 100 * site.usual_entrances[floor - 1] / fsum(site.usual_entrances)
        return (
            _marked(height, "" if floor in with_height else DEFAULT),
            _marked(round(float(site.population[floor - 1]), 1), people_sign),
            _marked(round(share, 1) if share else None, share_sign),
        )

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
    if config.populations:  # each has its own entrances
        heads, rows = heads[:-1], [row[:-1] for row in rows]
    return Table("Building", heads, rows, list(_building_notes(site)), digits=None)


def _building_notes(site: Site) -> Iterator[str]:
    building, name = site.config.building, site.floors.name
    yield (
        f"{len(site.floors)} floors over {site.levels[-1]:,.1f} m, with a population of "
        f"{fsum(site.population):,.0f}. The main lobby is on floor {name(site.lobby)}."
    )
    if len(site.banks) > 1:
        sign = _sign(site.config, "building.transfer_time")
        yield f"The walk from one bank to another takes {building.transfer_time:g} s{sign}."
    if any(bank.decks > 1 for bank in site.banks):
        sign = _sign(site.config, "building.deck_walk")
        yield f"The walk to the other deck's floor takes {building.deck_walk:g} s{sign}."
    if walks := [f"{name(a)} to {name(b)} in {s:g} s" for (a, b), s in site.walks.items() if a < b]:
        yield f"Stairs or escalators: {', '.join(walks)}."
    if building.floor_capacity:
        yield f"At most {building.floor_capacity:,} people can wait on a floor."


def _populations(site: Site, criteria: Mapping[str, str]) -> Table:
    columns = [_population(site.config, each) for each in site.populations]
    rows = [[label, *(each[label] for each in columns)] for label in columns[0]]
    rows.append(["criteria", *(criteria.get(each.name) for each in site.populations)])
    heads = ["population", *(each.name for each in site.populations)]
    given = [row for row in rows if any(cell is not None for cell in row[1:])]
    return Table("Populations", heads, given, digits=None)


def _population(config: Config, people: Population) -> dict[str, Cell]:
    def sign(key: str) -> str:
        return _sign(config, f"populations.{people.name}.{key}")

    def by_floor(values: Sequence[float], form: str, key: str) -> Cell:
        floors = defaultdict(list)
        for floor, value in enumerate(values, 1):
            floors[round(value, 1)].append(floor)
        parts = [
            f"{form.format(value)} at {'each of ' if alike[1:] else ''}{floors_text(site, alike)}"
            for value, alike in floors.items()
            if value
        ]
        return _marked("; ".join(parts), _sign(config, people.key(key))) if total else None

    site, total = people.site, round(fsum(people.site.population))
    shares = [100 * share / fsum(site.usual_entrances) for share in site.usual_entrances]
    return {
        "people": total or None,
        "floors": by_floor(site.population, "{:g}", "building.population"),
        "entrances": by_floor(shares, "{:g}%", "building.entrances"),
        "banks that they use": _marked(", ".join(people.banks), sign("banks")),
        "places that each takes in a car": _marked(people.space, sign("space")),
        "time in the doorway, s": (
            _marked("as for the doors", DEFAULT) if people.transfer is None else people.transfer
        ),
        "mean wait before giving up, s": people.patience,
    }


def _lifts(site: Site) -> Table:
    def rated_load(car: CarSpec) -> float | None:
        """Returns it only if it was given: a size in people says nothing certain of it."""
        return car.size.rated_kg if site.bank(car.bank).config.elevators.rated_load else None

    def capacity(car: CarSpec) -> int | None:
        return None if car.size.capacity == UNLIMITED else car.size.capacity

    double = any(bank.decks > 1 for bank in site.banks)
    count: _OfCar = {"cars": (lambda car: len(site.bank(car.bank).cars), "count")}
    control: _OfCar = {
        "control": (lambda car: control_text(site.bank(car.bank).config.dispatch), "algorithm")
    }
    of_car: _OfCar = {
        "floors served": (lambda car: floors_text(site, list(car.places)),),
        "decks": (lambda car: car.decks if double else None,),
        f"rated load{' per deck' if double else ''}, kg": (rated_load,),
        f"passengers per {'deck' if double else 'car'}": (capacity, "capacity", "rated_load"),
        **_CARS,
    }
    sections = ("elevators", count), ("dispatch", control), ("elevators", of_car)
    rows = [row for each in sections for row in _rows_by_bank(site, *each)]
    return _by_bank("Lifts", site, rows, list(_fault_notes(site.config)))


def _options(dispatch: Dispatch) -> Mapping[str, Any]:
    return dispatch.options.get(dispatch.algorithm.rpartition(":")[2], {})


def control_text(dispatch: Dispatch) -> str:
    """Says what the control is, in a client's words. `algorithm_notes` has its name."""
    text = DESCRIPTIONS.get(dispatch.algorithm, "custom control")
    options = dict(_options(dispatch))
    if parking := PARKING.get(str(options.get("parking"))):
        del options["parking"]
    return "; ".join(filter(None, [text, parking, "specially tuned" if options else ""]))


def algorithm_notes(site: Site) -> Iterator[str]:
    """Names the algorithms, for an engineer."""
    banks = defaultdict(list)
    for bank in site.banks if site.config.traits.uses("dispatch") else ():
        name, options = Path(bank.config.dispatch.algorithm).name, _options(bank.config.dispatch)
        banks[f"{name}, with {toml_value(options)}" if options else name].append(bank.name)
    return (f"The algorithm of {banks_text(names)} is {name}." for name, names in banks.items())


def _fault_notes(config: Config) -> Iterator[str]:
    for kind, rates in asdict(config.faults).items():
        if rates:
            between, repair = rates.values()
            yield f"{_FAULTS[kind]} at random: every {between:,g} s on average, for {repair:,g} s."
    if (network := config.network) != Network():
        yield (
            f"The control wires lose {network.loss:.0%} of their messages, repeat "
            f"{network.duplicate:.0%}, and delay them by up to {network.delays[-1]:g} s."
        )


def _by_bank(title: str, site: Site, rows: list[list[Cell]], notes: Sequence[str] = ()) -> Table:
    return Table(title, ["bank", *(bank.name for bank in site.banks)], rows, notes, digits=None)


def _rows_by_bank(site: Site, section: str, of_car: _OfCar) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    given = given_keys(site.config)
    for label, (figure, *names) in of_car.items():
        cells = []
        for bank in site.banks:
            keys = [f"{at}{section}.{name}" for at in ("", f"banks.{bank.name}.") for name in names]
            sign = DEFAULT if keys and given.isdisjoint(keys) else ""
            cells.append(_marked(_of_each_car(bank, figure), sign))
        if any(cell is not None for cell in cells):
            rows.append([label, *cells])
    return rows


def _of_each_car(bank: Bank, figure: Callable[[CarSpec], str | float | None]) -> str | float | None:
    if len({figure(car) for car in bank.cars}) == 1:
        return figure(bank.cars[0])
    parts = []
    for value, alike in groupby(bank.cars, figure):
        first, *others = (car.number for car in alike)
        cars = f"cars {first} to {others[-1]}" if others else f"car {first}"
        text = DASH if value is None else f"{value:,g}" if isinstance(value, float) else value
        parts.append(f"{cars}: {text}")
    return "; ".join(parts)
