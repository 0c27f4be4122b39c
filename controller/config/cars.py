"""One car in numbers: its share of the lists under `elevators` and `doors`."""

from collections.abc import Mapping
from math import ceil, floor
from typing import Any, NamedTuple, TypeVar

from attrs import field, frozen

from controller.config.schema import JERK_LIMITED
from controller.config.sections import BankSections
from controller.errors import InputError

T = TypeVar("T")
Place = tuple[int, ...]  # where a car can stop: the floor of each deck, the lower first

PERSON_KG, PERSON_M2 = 75, 0.21
BOARDING_SHARE_OF_RATED = 0.8


class Motion(NamedTuple):
    """Either the first three are given, or `floor_time`."""

    speed: float | None
    acceleration: float | None
    jerk: float | None
    floor_time: float | None
    run_overhead: float | None
    start_delay: float
    turn_time: float
    levelling_delay: float


class DoorSettings(NamedTuple):
    opening: float
    closing: float
    dwell: float
    transfer: float
    transfer_sd: float
    closing_delay: float
    pre_opening: float
    reopen: bool
    max_reopenings: int | None


class Size(NamedTuple):
    """Of one deck."""

    capacity: int
    bypass_load: int  # from this load on it passes hall calls
    rated_kg: float


@frozen(kw_only=True)
class SiteCar:
    """A double-deck car is said to be at the floor of its lower deck."""

    number: int  # through the building
    bank: str
    places: Mapping[int, Place]  # by each floor that it serves, from the bottom
    decks: int
    size: Size
    motion: Motion
    doors: DoorSettings
    start_floor: int
    lobby: int  # where emergency power brings it
    upper_floors: frozenset[int] = field(init=False)  # those of an upper deck

    @upper_floors.default
    def _find_upper_floors(self) -> frozenset[int]:
        return frozenset(floor for floor, place in self.places.items() if floor != place[0])

    def can_make(self, origin: int, destination: int) -> bool:
        """Whether it serves both ends of that ride."""
        return origin in self.places and destination in self.places

    def stop_for(self, floor: int) -> int:
        """Where the car is when it serves that floor."""
        return self.places[floor][0] if floor in self.upper_floors else floor


def one_each(key: str, value: T | tuple[T, ...], count: int, of: str) -> tuple[T, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise InputError(f"{key}: expected one value, or {count} (one per {of}), got {len(value)}")
    return value


def for_each_car(bank: BankSections, dotted: str) -> tuple[Any, ...]:
    section, name = dotted.split(".")
    value = getattr(getattr(bank, section), name)
    return one_each(bank.blame(dotted), value, bank.elevators.count, "car")


def motions(bank: BankSections) -> list[Motion]:
    columns = [for_each_car(bank, f"elevators.{name}") for name in Motion._fields]
    cars = list(map(Motion, *columns))
    if bank.elevators.floor_time is not None:
        for name in JERK_LIMITED:
            if getattr(bank.elevators, name) is not None:
                key = bank.blame(f"elevators.{name}")
                raise InputError(f"{key}: give either this or floor_time, not both")
    elif any(car.run_overhead for car in cars):
        key = bank.blame("elevators.run_overhead")
        raise InputError(f"{key}: it goes with floor_time, not with speed")
    return cars


def door_settings(bank: BankSections) -> list[DoorSettings]:
    columns = [for_each_car(bank, f"doors.{name}") for name in DoorSettings._fields]
    cars = list(map(DoorSettings, *columns))
    if any(doors.transfer_sd > 3 * doors.transfer for doors in cars):
        key = bank.blame("doors.transfer_sd")
        raise InputError(f"{key}: it can be at most three times doors.transfer")
    return [doors._replace(pre_opening=min(doors.pre_opening, doors.opening)) for doors in cars]


def sizes(bank: BankSections) -> list[Size]:
    if (bank.elevators.capacity is None) == (bank.elevators.rated_load is None):
        raise InputError(f"{bank.blame('elevators.rated_load')}: give either this or capacity")
    names = ("capacity", "rated_load", "bypass_load")
    return list(map(_size, *(for_each_car(bank, f"elevators.{name}") for name in names)))


def people_for(rated_kg: float) -> int:
    """As many as the floor has room for, but no more than 80% of the rated number."""
    area_m2 = min(0.4 + 0.002 * rated_kg, 1 + 0.0016 * rated_kg)  # fits the standard sizes
    by_weight = BOARDING_SHARE_OF_RATED * rated_kg / PERSON_KG
    return floor(round(min(area_m2 / PERSON_M2, by_weight), 6))


def _size(capacity: int | None, rated_kg: float | None, bypass_share: float) -> Size:
    people = capacity or people_for(rated_kg or 0)
    # Rounded first, or 0.7 * 10 would come to 8 people.
    bypass_load = min(people, ceil(round(bypass_share * people, 6)))
    return Size(people, bypass_load, rated_kg or people / BOARDING_SHARE_OF_RATED * PERSON_KG)
