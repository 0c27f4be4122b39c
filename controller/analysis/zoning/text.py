"""The best zonings as text and as JSON, each with the banks to paste into the config."""

from collections.abc import Iterator
from typing import Any

from attrs import asdict

from controller.analysis.calculation.text import paragraphs
from controller.analysis.zoning.needs import SPEEDS, TRAVEL_TIME_S
from controller.analysis.zoning.tables import banks_toml
from controller.analysis.zoning.zonings import Zone, Zoning, Zonings
from controller.text import banks_text, table_text

LARGE_BANK = 8  # cars; in a longer lobby people are slow to reach theirs
_HEADS = ["bank", "floors", "people", "cars", "m/s", "load", "interval, s", "capacity, %"]


def zonings_text(found: Zonings) -> str:
    options = [_option(number, zoning) for number, zoning in enumerate(found.best, 1)]
    return "\n\n".join([paragraphs(list(zoning_notes(found))), *options])


def zonings_document(found: Zonings) -> dict[str, Any]:
    options = [
        {
            "cars": zoning.cars,
            "banks": {name: asdict(zone) for name, zone in zoning.zones.items()},
            "config": banks_toml(zoning.config.banks),
        }
        for zoning in found.best
    ]
    return {"interval_limit": found.brief.interval, "zonings": options}


def zoning_notes(found: Zonings) -> Iterator[str]:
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
    entrances = (
        f"floor{'s' * (len(tower.entrances) > 1)} {tower.site.floors.listed(tower.entrances)}"
    )
    yield f"Every zone serves {entrances}, where people get in."
    if tower.kept:
        yield f"Kept as before, and not counted: {banks_text(list(tower.kept))}."
    if max(zone.cars for zone in found.best[0].zones.values()) > LARGE_BANK:
        yield f"A bank of more than {LARGE_BANK} cars is unusual: try more zones, or larger cars."
    where = "in place of all the config's banks" if tower.config.banks else "at the config's end"
    yield f"Paste one option {where}, and then simulate it."


def _option(number: int, zoning: Zoning) -> str:
    """The figures are comments, so that they can be pasted along with the banks."""
    table = table_text(_HEADS, [_row(name, zone) for name, zone in zoning.zones.items()])
    lines = [f"Option {number}: {zoning.cars} car{'s' * (zoning.cars > 1)}", *table.splitlines()]
    return "".join(f"# {line}\n" for line in lines) + banks_toml(zoning.config.banks).rstrip()


def _row(name: str, zone: Zone) -> list[object]:
    solved = [zone.at_demand.riders, zone.at_demand.interval] if zone.at_demand else [None, None]
    people = round(zone.population)
    return [name, zone.floors, people, zone.cars, zone.speed, *solved, zone.capacity_percent]
