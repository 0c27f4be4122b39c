"""A bank and its cars, in two steps.

`bank_sections` lays each bank's own keys over those of the top level. `SiteBank.of` turns them into
numbers: the places at which the bank stops, and each car's share of the lists.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple, TypeVar

from attrs import evolve, field, frozen

from controller.config.floors import Floors
from controller.config.limits import MAX_BANKS
from controller.config.schema import (
    JERK_LIMITED,
    BankTable,
    Config,
    Dispatch,
    Doors,
    Elevators,
    FloorName,
)
from controller.config.structure import structure
from controller.errors import InputError, blaming, quoted

T = TypeVar("T")
Section = TypeVar("Section", Elevators, Doors, Dispatch)
Place = tuple[int, ...]  # where a car can stop: the floor of each deck, the lower first
Places = Mapping[int, Place]  # by floor, from the bottom

ONLY_BANK = "main"  # the name of the one bank in a config without [banks]
BANK_NAME = re.compile(r"[\w-]{1,60}")  # it must fit in a dotted key and in a console line
DECK_TOLERANCE_M = 0.005
PERSON_KG, PERSON_M2 = 75, 0.21
BOARDING_SHARE_OF_RATED = 0.8


@frozen(kw_only=True)
class BankSections:
    """The keys that hold for one bank."""

    name: str
    serves: tuple[FloorName, ...] | None
    elevators: Elevators
    doors: Doors
    dispatch: Dispatch
    _table: BankTable | None

    def key(self, dotted: str) -> str:
        """Returns the key that sets, for this bank, a value such as `doors.dwell`."""
        return f"banks.{self.name}.{dotted}" if self.sets(dotted) else dotted

    def blame(self, dotted: str) -> str:
        """Returns that key as a message names it."""
        inherited = self._table and not self.sets(dotted)
        return f"{dotted}, for bank {self.name}" if inherited else self.key(dotted)

    def sets(self, dotted: str) -> bool:
        """Returns whether the bank has its own value for that key."""
        section, _, name = dotted.partition(".")
        own = getattr(self._table, section, None)
        return own is not None and (not name or own.get(name.partition(".")[0]) is not None)


class Motion(NamedTuple):
    """How a car moves. Either the first three are given, or `floor_time`."""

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
    """What one deck holds."""

    capacity: int
    bypass_load: int  # from this load on it passes hall calls
    rated_kg: float


@frozen(kw_only=True)
class SiteCar:
    """One car. A double-deck car is said to be at the floor of its lower deck."""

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
        """Returns whether it serves both ends of that ride."""
        return origin in self.places and destination in self.places

    def stop_for(self, floor: int) -> int:
        """Returns where the car is when it serves that floor."""
        return self.places[floor][0] if floor in self.upper_floors else floor


@frozen(kw_only=True, eq=False)
class SiteBank:
    name: str
    places: tuple[Place, ...]  # from the bottom
    lobby: int  # under a double deck, the lower floor of that pair
    cars: tuple[SiteCar, ...]
    sections: BankSections

    @property
    def decks(self) -> int:
        return len(self.places[0])

    @property
    def floors(self) -> list[int]:
        """Returns those of all its places, from the bottom."""
        return [floor for place in self.places for floor in place]

    @property
    def special_floors(self) -> frozenset[int]:
        """Those that some of its cars miss."""
        return frozenset(n for n in self.floors if any(n not in car.places for car in self.cars))

    @classmethod
    def of(
        cls,
        bank: BankSections,
        floors: Floors,
        levels: Sequence[float],
        main_lobby: int,
        first_car: int,
    ) -> "SiteBank":
        places = _places(bank, floors, levels)
        lobby = _own_lobby(places, main_lobby)
        cars: list[SiteCar] = []
        for served, size, motion, doors, start in zip(
            _served_by_each(bank, floors, places),
            _sizes(bank),
            _motions(bank),
            _door_settings(bank),
            for_each_car(bank, "elevators.start_floor"),
            strict=True,
        ):
            number, home = first_car + len(cars), _own_lobby(served, lobby)
            with blaming(bank.blame("elevators.start_floor")):
                start_floor = home if start is None else _start(start, floors, served, number)
            cars.append(
                SiteCar(
                    number=number,
                    bank=bank.name,
                    places=served,
                    decks=bank.elevators.decks,
                    size=size,
                    motion=motion,
                    doors=doors,
                    start_floor=start_floor,
                    lobby=home,
                )
            )
        in_order = tuple(dict.fromkeys(places.values()))
        return cls(name=bank.name, places=in_order, lobby=lobby, cars=tuple(cars), sections=bank)


def bank_sections(config: Config) -> list[BankSections]:
    if len(config.banks) > MAX_BANKS:
        raise InputError(f"banks: there are {len(config.banks)}, and the limit is {MAX_BANKS}")
    tables: Mapping[str, BankTable | None] = config.banks or {ONLY_BANK: None}
    return [_merged(config, name, table) for name, table in tables.items()]


def algorithms_named(config: Config) -> dict[str, str]:
    """Returns each key that names the algorithm of some bank, with its value."""
    banks = bank_sections(config)
    return {bank.key("dispatch.algorithm"): bank.dispatch.algorithm for bank in banks}


def plugins_named(config: Config) -> dict[str, str]:
    """Returns each key that names an algorithm or a program that will be run, with its value."""
    if lab := config.lab:
        return {"lab.program": lab.program} if lab.program else {}
    return algorithms_named(config) if config.traits.uses("dispatch") else {}


def with_algorithms_renamed(config: Config, rename: Callable[[str], str]) -> Config:
    banks = dict(config.banks)
    for name, bank in banks.items():
        if bank.dispatch and (own := bank.dispatch.get("algorithm")):
            banks[name] = evolve(bank, dispatch={**bank.dispatch, "algorithm": rename(own)})
    dispatch = evolve(config.dispatch, algorithm=rename(config.dispatch.algorithm))
    lab = config.lab
    if lab and lab.program:
        lab = evolve(lab, program=rename(lab.program))
    return evolve(config, dispatch=dispatch, banks=banks, lab=lab)


def check_bank_names(names: list[str]) -> None:
    for name in names:
        if not BANK_NAME.fullmatch(name):
            raise InputError(f"banks: {quoted(name)} is no name; use letters, digits, - and _")
        if [other.casefold() for other in names[: MAX_BANKS + 1]].count(name.casefold()) > 1:
            raise InputError(f"banks: two are called {quoted(name)}; rename one")


def _merged(config: Config, name: str, table: BankTable | None) -> BankSections:
    own, at = table or BankTable(), f"banks.{name}"
    inherited = _without_rivals(config.elevators, _given(own.elevators))
    dispatch = _over(config.dispatch, own.dispatch, f"{at}.dispatch")
    return BankSections(
        name=name,
        serves=own.serves,
        elevators=_over(inherited, own.elevators, f"{at}.elevators"),
        doors=_over(config.doors, own.doors, f"{at}.doors"),
        dispatch=evolve(dispatch, options={**config.dispatch.options, **dispatch.options}),
        table=table,
    )


def _given(table: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: value for key, value in (table or {}).items() if value is not None}


def _over(inherited: Section, table: Mapping[str, Any] | None, key: str) -> Section:
    if not (given := _given(table)):
        return inherited
    checked = structure(given, type(inherited), key)
    return evolve(inherited, **{name: getattr(checked, name) for name in given})


def _without_rivals(inherited: Elevators, own: Mapping[str, Any]) -> Elevators:
    """Drop the inherited way of giving size or motion, where the bank uses the other way."""
    changes: dict[str, Any] = {}
    if "rated_load" in own or "capacity" in own:
        changes |= {"capacity": None, "rated_load": None}
    if "floor_time" in own:
        changes |= dict.fromkeys(JERK_LIMITED)
    elif own.keys() & JERK_LIMITED and inherited.floor_time is not None:
        changes |= {**JERK_LIMITED, "floor_time": None, "run_overhead": None}
    return evolve(inherited, **changes)


def _places(bank: BankSections, floors: Floors, levels: Sequence[float]) -> Places:
    decks = bank.elevators.decks
    served = list(range(1, len(floors) + 1))
    key = bank.blame("elevators.decks") if bank.serves is None else bank.key("serves")
    with blaming(key):
        if bank.serves is not None:
            served = sorted({floor for name in bank.serves for floor in floors.span(name)})
        if len(served) < 2:
            raise InputError('a bank needs two floors or more, such as ["G", "1..12"]')
        if len(served) % decks:
            raise InputError(
                f"a double deck serves floors in pairs, and these are {len(served)}: "
                f"{floors.listed(served)}; add a floor or leave one out"
            )
        if len(served) == decks:
            raise InputError("a double deck needs two pairs of floors or more; add a pair")
    places = [tuple(served[start : start + decks]) for start in range(0, len(served), decks)]
    _check_pairs_fit(places, floors, levels, bank)
    return {floor: place for place in places for floor in place}


def _check_pairs_fit(
    places: Sequence[Place], floors: Floors, levels: Sequence[float], bank: BankSections
) -> None:
    def height(place: Place) -> float:
        return levels[place[-1] - 1] - levels[place[0] - 1]

    def described(place: Place) -> str:
        return f"floors {' and '.join(map(floors.name, place))} are {height(place):g} m"

    for place in places:
        if abs(height(place) - height(places[0])) > DECK_TOLERANCE_M:
            key, remedy = "building.floor_height", "give every pair that height"
            if any(pair[1] - pair[0] > 1 for pair in (places[0], place)):
                key, remedy = bank.key("serves"), "list two neighbouring floors for each pair"
            raise InputError(
                f"{key}: {described(places[0])} apart, but {described(place)}; the two decks of "
                f"bank {bank.name} are a fixed height apart, so {remedy}"
            )


def _served_by_each(bank: BankSections, floors: Floors, places: Places) -> list[Places]:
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


def _own_lobby(served: Places, lobby: int) -> int:
    return served[lobby][0] if lobby in served else min(served)


def _start(name: FloorName, floors: Floors, served: Places, car: int) -> int:
    if (floor := floors.number(name)) not in served:
        raise InputError(
            f"car {car} does not serve floor {floors.name(floor)}; "
            f"choose from {floors.listed(served)}"
        )
    return served[floor][0]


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


def _motions(bank: BankSections) -> list[Motion]:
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


def _door_settings(bank: BankSections) -> list[DoorSettings]:
    columns = [for_each_car(bank, f"doors.{name}") for name in DoorSettings._fields]
    cars = list(map(DoorSettings, *columns))
    if any(doors.transfer_sd > 3 * doors.transfer for doors in cars):
        key = bank.blame("doors.transfer_sd")
        raise InputError(f"{key}: it can be at most three times doors.transfer")
    return [doors._replace(pre_opening=min(doors.pre_opening, doors.opening)) for doors in cars]


def _sizes(bank: BankSections) -> list[Size]:
    if (bank.elevators.capacity is None) == (bank.elevators.rated_load is None):
        raise InputError(f"{bank.blame('elevators.rated_load')}: give either this or capacity")
    names = ("capacity", "rated_load", "bypass_load")
    return list(map(_size, *(for_each_car(bank, f"elevators.{name}") for name in names)))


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
