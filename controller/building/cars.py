"""A car, and its share of the keys that take a list: where it stops, its size, motion and doors."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Final, NamedTuple

from controller.building.floors import Floors
from controller.building.timing import DoorSettings, Motion, Timing
from controller.config.banks import BankConfig
from controller.config.schema import JERK_LIMITED, FloorName
from controller.errors import InputError, blaming

Place = tuple[int, ...]  # where a car can stop: the floor of each deck, the lower first
Places = dict[int, Place]  # by floor, from the bottom

PERSON_KG, PERSON_M2 = 75, 0.21
BOARDING_SHARE_OF_RATED: Final = 0.8


class Size(NamedTuple):
    """What one deck holds."""

    capacity: int
    bypass_load: int  # from this load on it passes hall calls
    rated_kg: float


@dataclass(frozen=True, kw_only=True, eq=False)
class CarSpec:
    """One car. A double-deck car is said to be at the floor of its lower deck."""

    number: int
    bank: str
    places: Places
    upper_floors: frozenset[int]  # those of an upper deck
    start_floor: int
    lobby: int  # where emergency power brings it
    decks: int
    size: Size
    capacity: int  # of all its decks together
    bypass_load: int  # likewise
    motion: Motion
    doors: DoorSettings
    door_kind: int  # its index in `Bank.door_kinds`
    # As its bank counts cars and floors.
    local_number: int
    local_floors: tuple[int, ...]  # those that it serves
    local_start: int
    local_lobby: int
    timing: Timing

    @property
    def hall_reopenings(self) -> int | None:
        """How often hall presses may reopen its door at one stop."""
        return self.doors.max_reopenings if self.doors.reopen else 0

    def can_make(self, origin: int, destination: int) -> bool:
        """Returns whether it serves both ends of that ride."""
        return origin in self.places and destination in self.places

    def stop_for(self, floor: int) -> int:
        """Returns where the car is when it serves that floor."""
        return self.places[floor][0] if floor in self.upper_floors else floor


def places_of_each(bank: BankConfig, floors: Floors, places: Places) -> list[Places]:
    """Returns those of the bank's places at which each car stops."""
    lists, count = bank.elevators.serves, bank.elevators.count
    if lists is None:
        return [places] * count
    with blaming(bank.blame("elevators.serves")):
        each_car = [names for names in lists if isinstance(names, tuple)]
        if not len(each_car) == len(lists) == count:
            raise InputError(
                f"expected {count} {'list' if count == 1 else 'lists'} of floors, one per car, "
                'such as [["B1..24"], ["G..24"]] for two cars'
            )
        return [_served(names, floors, places) for names in each_car]


def _served(names: Sequence[FloorName], floors: Floors, places: Places) -> Places:
    """Returns a car's places. A range takes in only the bank's, so it may span an express zone."""
    chosen: set[int] = set()
    for span in map(floors.span, names):
        if not (within := places.keys() & span):
            raise InputError(
                f"its bank does not serve {floors.listed(span)}; "
                f"choose from {floors.listed(places)}"
            )
        chosen |= within
    served = {floor: place for floor, place in places.items() if floor in chosen}
    if missing := {floor for place in served.values() for floor in place} - chosen:
        raise InputError(f"a double deck serves whole pairs; add {floors.listed(missing)}")
    if len(set(served.values())) < 2:
        raise InputError("each car needs two or more floors to stop at; add one")
    return served


def own_lobby(served: Places, lobby: int) -> int:
    """Returns the stop for that lobby, or the lowest if it is not served."""
    return served[lobby][0] if lobby in served else min(served)


def start_floor(name: FloorName, floors: Floors, served: Places, car: int) -> int:
    """Returns the stop for the floor that `elevators.start_floor` names."""
    if (floor := floors.number(name)) not in served:
        raise InputError(
            f"car {car} does not serve floor {floors.name(floor)}; "
            f"choose from {floors.listed(served)}"
        )
    return served[floor][0]


def motions(bank: BankConfig) -> list[Motion]:
    columns = [bank.for_each_car(f"elevators.{name}") for name in Motion._fields]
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


def door_settings(bank: BankConfig) -> list[DoorSettings]:
    columns = [bank.for_each_car(f"doors.{name}") for name in DoorSettings._fields]
    cars = list(map(DoorSettings, *columns))
    if any(doors.transfer_sd > 3 * doors.transfer for doors in cars):
        key = bank.blame("doors.transfer_sd")
        raise InputError(f"{key}: it can be at most three times doors.transfer")
    return [doors._replace(pre_opening=min(doors.pre_opening, doors.opening)) for doors in cars]


def sizes(bank: BankConfig) -> list[Size]:
    if (bank.elevators.capacity is None) == (bank.elevators.rated_load is None):
        raise InputError(f"{bank.blame('elevators.rated_load')}: give either this or capacity")
    names = ("capacity", "rated_load", "bypass_load")
    return list(map(_size, *(bank.for_each_car(f"elevators.{name}") for name in names)))


def _people_for(rated_kg: float) -> int:
    """Returns as many as the floor has room for, but no more than 80% of the rated number."""
    area_m2 = min(0.4 + 0.002 * rated_kg, 1 + 0.0016 * rated_kg)  # fits the standard sizes
    by_weight = BOARDING_SHARE_OF_RATED * rated_kg / PERSON_KG
    return int(round(min(area_m2 / PERSON_M2, by_weight), 6))


def _size(capacity: int | None, rated_kg: float | None, bypass_share: float) -> Size:
    people = capacity or _people_for(rated_kg or 0)
    # Rounded first, or 0.7 * 10 would come to 8 people.
    bypass_load = min(people, ceil(round(bypass_share * people, 6)))
    return Size(people, bypass_load, rated_kg or people / BOARDING_SHARE_OF_RATED * PERSON_KG)
