"""Ranges in `building.floors`, which stand for the names of several floors."""

import re
from collections.abc import Iterable

from attrs import evolve

from controller.config.limits import MAX_FLOORS
from controller.config.schema import Building, Config, FloorName
from controller.errors import InputError, blaming, quoted

# Such as 1..24, B3..B1, L1..12 and -2..5.
_RANGE = re.compile(r"(\D*?)(-?\d{1,9}) *\.\. *\1?(-?\d{1,9})")


def with_ranges_spelt_out(config: Config) -> Config:
    """Replace each range in `building.floors` by its names.

    A floor may really be called "1..3", so it stays one if another key treats it as one.
    """
    building, start = config.building, config.elevators.start_floor
    if not isinstance(names := building.floors, tuple) or key_that_counts_names(building):
        return config
    singled_out = [building.lobby, building.recall_floor, building.alternate_floor]
    singled_out += start if isinstance(start, tuple) else [start]
    plain = _folded(names)
    floors: list[FloorName] = []
    for name in names:
        with blaming("building.floors"):
            spelt_out = _spelt_out(name, MAX_FLOORS - len(floors))
        repeats = spelt_out and _folded(spelt_out) <= plain
        floors += spelt_out if spelt_out and not (repeats or name in singled_out) else [name]
    return evolve(config, building=evolve(building, floors=tuple(floors)))


def is_range(name: FloorName) -> bool:
    """Returns whether it has the form of a range in `building.floors`, as "G..10" has not."""
    return bool(_RANGE.fullmatch(str(name).strip()[:100]))


def key_that_counts_names(building: Building) -> str | None:
    """Returns a key whose list fits only if each entry of `building.floors` is one floor."""
    names, heights, population = building.floors, building.floor_height, building.population
    if isinstance(names, tuple) and isinstance(heights, tuple) and len(heights) == len(names) - 1:
        return "building.floor_height"
    if isinstance(names, tuple) and isinstance(population, tuple) and len(population) == len(names):
        return "building.population"
    return None


def _folded(names: Iterable[FloorName]) -> set[str]:
    return {str(name).strip().casefold() for name in names}


def _spelt_out(name: FloorName, room: int) -> list[str]:
    if not (match := _RANGE.fullmatch(str(name).strip()[:100])):
        return []
    prefix, first, last = match[1], int(match[2]), int(match[3])
    if abs(last - first) >= room:
        raise InputError(f"{quoted(name)} takes it past the limit of {MAX_FLOORS} floors")
    step = 1 if last >= first else -1
    width = max(len(end) if end.startswith("0") else 1 for end in (match[2], match[3]))
    return [f"{prefix}{number:0{width}}" for number in range(first, last + step, step)]
