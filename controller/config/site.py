"""The building that a config describes, in numbers: one value per floor and per car."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from math import ceil
from typing import TypeVar

from attrs import frozen

from controller.config.floors import Floors
from controller.config.schema import Config, FloorName
from controller.errors import InputError

T = TypeVar("T")
UNLIMITED = sys.maxsize


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put a file, key or line in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _one_each(key: str, value: T | tuple[T, ...], count: int, of: str) -> tuple[T, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise InputError(f"{key}: expected one value, or {count} (one per {of}), got {len(value)}")
    return value


def by_floor(key: str, table: Mapping[str, float], floors: Floors) -> tuple[float, ...]:
    with blaming(key):
        numbered = {floors.number(name): value for name, value in table.items()}
    return tuple(numbered.get(floor, 0.0) for floor in range(1, len(floors) + 1))


@frozen(kw_only=True)
class Site:
    floors: Floors
    levels: tuple[float, ...]
    lobby: int
    recall_floor: int
    alternate_floor: int
    entrances: tuple[float, ...]
    population: tuple[float, ...]
    capacities: tuple[int, ...]
    bypass_loads: tuple[int, ...]
    start_floors: tuple[int, ...]

    @property
    def cars(self) -> range:
        return range(1, len(self.capacities) + 1)

    @property
    def floor_numbers(self) -> range:
        return range(1, len(self.floors) + 1)

    @classmethod
    def of(cls, config: Config) -> "Site":
        building, elevators = config.building, config.elevators
        with blaming("building.floors"):
            floors = Floors.of(building.floors)
        count = len(floors)

        def floor(key: str, name: FloorName | None, default: int) -> int:
            with blaming(key):
                return default if name is None else floors.number(name)

        lobby = floor("building.lobby", building.lobby, 1)
        recall = floor("building.recall_floor", building.recall_floor, lobby)
        beside = recall + 1 if recall < count else recall - 1
        alternate = floor("building.alternate_floor", building.alternate_floor, beside)
        if alternate == recall:
            raise InputError("building.alternate_floor: it must differ from the recall floor")

        shares = {floors.name(lobby): 100.0} if building.entrances is None else building.entrances
        entrances = by_floor("building.entrances", shares, floors)
        if not any(entrances):
            raise InputError("building.entrances: at least one share must be above 0")
        population = _one_each("building.population", building.population, count, "floor")
        if not isinstance(building.population, tuple):
            population = tuple(0.0 if share else building.population for share in entrances)

        heights = _one_each("building.floor_height", building.floor_height, count - 1, "gap")
        fixed = {"state_machine": UNLIMITED, "request_queue": 1}
        capacity = fixed.get(config.model, elevators.capacity)
        capacities = _one_each("elevators.capacity", capacity, elevators.count, "car")
        starts = _one_each("elevators.start_floor", elevators.start_floor, elevators.count, "car")
        return cls(
            floors=floors,
            levels=tuple(accumulate(heights, initial=0.0)),
            lobby=lobby,
            recall_floor=recall,
            alternate_floor=alternate,
            entrances=entrances,
            population=population,
            capacities=capacities,
            # Rounded first, or 0.7 * 10 would come to 8 people.
            bypass_loads=tuple(ceil(round(elevators.bypass_load * n, 6)) for n in capacities),
            start_floors=tuple(floor("elevators.start_floor", name, lobby) for name in starts),
        )
