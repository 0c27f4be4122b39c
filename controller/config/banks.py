"""A bank in numbers: the places at which it stops, and which of them each car serves."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

from controller.config.cars import Place, SiteCar, door_settings, for_each_car, motions, sizes
from controller.config.floors import Floors
from controller.config.schema import FloorName
from controller.config.sections import BankSections
from controller.errors import InputError, blaming

DECK_TOLERANCE_M = 0.005

Places = Mapping[int, Place]  # by floor, from the bottom


class Shell(NamedTuple):
    """The building without its banks."""

    floors: Floors
    levels: tuple[float, ...]
    lobby: int
    recall_floor: int
    alternate_floor: int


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
        """Those of all its places, from the bottom."""
        return [floor for place in self.places for floor in place]

    @property
    def special_floors(self) -> frozenset[int]:
        """Those that some of its cars miss."""
        return frozenset(n for n in self.floors if any(n not in car.places for car in self.cars))

    @classmethod
    def of(cls, bank: BankSections, shell: Shell, first_car: int) -> "SiteBank":
        places = _places(bank, shell)
        lobby = _own_lobby(places, shell.lobby)
        cars: list[SiteCar] = []
        for served, size, motion, doors, start in zip(
            _served_by_each(bank, shell.floors, places),
            sizes(bank),
            motions(bank),
            door_settings(bank),
            for_each_car(bank, "elevators.start_floor"),
            strict=True,
        ):
            number, home = first_car + len(cars), _own_lobby(served, lobby)
            with blaming(bank.blame("elevators.start_floor")):
                start_floor = home if start is None else _start(start, shell.floors, served, number)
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


def _places(bank: BankSections, shell: Shell) -> Places:
    floors, decks = shell.floors, bank.elevators.decks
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
    _check_pairs_fit(places, shell, bank)
    return {floor: place for place in places for floor in place}


def _check_pairs_fit(places: Sequence[Place], shell: Shell, bank: BankSections) -> None:
    def height(place: Place) -> float:
        return shell.levels[place[-1] - 1] - shell.levels[place[0] - 1]

    def described(place: Place) -> str:
        return f"floors {' and '.join(map(shell.floors.name, place))} are {height(place):g} m"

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
                f"expected {count} list{'s' * (count > 1)} of floors, one per car, such as "
                '[["B1..24"], ["G..24"]] for two cars'
            )
        return [_served(names, floors, places) for names in each_car]


def _served(names: Sequence[FloorName], floors: Floors, places: Places) -> Places:
    """A range takes in only the bank's own floors, so it may span an express zone."""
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
