"""A bank: the cars that share their hall calls, and so a dispatcher.

A bank is a small building of its own. Its plant, its programs and its algorithm count its cars from
1, and as its floors they count only the places at which it stops. So an express zone is one tall
gap, and a pair of floors under a double deck is one floor with two halls.

Here and in `CarSpec`, such numbers have names that begin with `local`. The others are the
building's. The two meet only at the border: `Bank.local` leads in, and `Numbering` leads out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from controller.building import cars
from controller.building.cars import CarSpec, Place
from controller.building.floors import Floors
from controller.building.timing import Timing
from controller.config.banks import BankConfig
from controller.errors import InputError, blaming
from devices.shaft import Direction

DoorKind = tuple[float, float]  # the mean and the deviation of the time that it takes to pass

DECK_TOLERANCE_M: Final = 0.005


class LocalFloor(NamedTuple):
    """A floor of the building, as one bank knows it."""

    floor: int
    deck: int  # counted from 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Bank:
    name: str
    index: int  # in `Site.banks`
    config: BankConfig
    cars: tuple[CarSpec, ...]
    decks: int
    door_kinds: tuple[DoorKind, ...]
    places: tuple[Place, ...]  # from the bottom
    floors: tuple[int, ...]  # those of all its places
    special_floors: frozenset[int]  # those that some of its cars miss
    lobby: int  # under a double deck, the lower floor of that pair
    # As it counts cars and floors itself.
    local: dict[int, LocalFloor]  # by each of `floors`
    local_cars: dict[int, CarSpec]  # by number
    local_floors: range
    local_special_floors: frozenset[int]
    local_lobby: int
    _able: dict[tuple[int, Direction, int | None, int], tuple[int, ...]] = field(
        default_factory=dict
    )

    def cars_for(
        self, floor: int, direction: Direction, destination: int | None = None, space: int = 1
    ) -> tuple[int, ...]:
        """Returns the cars that can serve such a call. All these numbers are local."""
        key = (floor, direction, destination, space)
        if key not in self._able:
            self._able[key] = tuple(
                car.local_number
                for car in self.cars
                if floor in car.local_floors
                and car.size.capacity >= space
                and floor != car.local_floors[-1 if direction == "up" else 0]
                and (destination is None or destination in car.local_floors)
            )
        return self._able[key]


def build_bank(
    keys: BankConfig,
    floors: Floors,
    levels: tuple[float, ...],
    main_lobby: int,
    earlier: Sequence[Bank],
) -> Bank:
    """Turn a bank's keys into numbers. Its cars are counted on from those of the earlier banks."""
    places = _places(keys, floors, levels)
    place_at = {floor: place for place in places for floor in place}
    local = {
        floor: LocalFloor(number, deck)
        for number, place in enumerate(places, 1)
        for deck, floor in enumerate(place)
    }
    lobby, decks = cars.own_lobby(place_at, main_lobby), keys.elevators.decks
    cars_before = sum(len(bank.cars) for bank in earlier)
    specs: dict[int, CarSpec] = {}
    door_kinds: dict[DoorKind, int] = {}
    timings: dict[object, Timing] = {}  # like cars share one, and so its table of flights
    each_car = zip(
        cars.places_of_each(keys, floors, place_at),
        cars.sizes(keys),
        cars.motions(keys),
        cars.door_settings(keys),
        keys.for_each_car("elevators.start_floor"),
        strict=True,
    )
    for n, (served, size, motion, doors, start) in enumerate(each_car, 1):
        number, home = cars_before + n, cars.own_lobby(served, lobby)
        with blaming(keys.blame("elevators.start_floor")):
            start_floor = home if start is None else cars.start_floor(start, floors, served, number)
        stops = tuple(local[floor].floor for floor in served if not local[floor].deck)
        if (kind := (motion, doors, stops)) not in timings:
            timings[kind] = Timing.of(motion, doors, levels, places, stops)
        specs[n] = CarSpec(
            number=number,
            bank=keys.name,
            places=served,
            upper_floors=frozenset(floor for floor in served if local[floor].deck),
            start_floor=start_floor,
            lobby=home,
            decks=decks,
            size=size,
            capacity=decks * size.capacity,
            bypass_load=decks * size.bypass_load,
            motion=motion,
            doors=doors,
            door_kind=door_kinds.setdefault((doors.transfer, doors.transfer_sd), len(door_kinds)),
            local_number=n,
            local_floors=stops,
            local_start=local[start_floor].floor,
            local_lobby=local[home].floor,
            timing=timings[kind],
        )
    special = frozenset().union(*(local.keys() - car.places for car in specs.values()))
    return Bank(
        name=keys.name,
        index=len(earlier),
        config=keys,
        cars=tuple(specs.values()),
        decks=decks,
        door_kinds=tuple(door_kinds),
        places=places,
        floors=tuple(local),
        special_floors=special,
        lobby=lobby,
        local=local,
        local_cars=specs,
        local_floors=range(1, len(places) + 1),
        local_special_floors=frozenset(local[floor].floor for floor in special),
        local_lobby=local[lobby].floor,
    )


def _places(bank: BankConfig, floors: Floors, levels: Sequence[float]) -> tuple[Place, ...]:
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
    return tuple(places)


def _check_pairs_fit(
    places: Sequence[Place], floors: Floors, levels: Sequence[float], bank: BankConfig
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
