"""Who serves what, and how fast. A layout never changes, so all copies of a world share it.

A bank is a small building of its own. Its plant, its programs and its algorithm count its cars from
1, and as its floors they count only the places at which it stops. So an express zone is one tall
gap, and a pair of floors under a double deck is one floor with two halls. The building's numbers
are met only at the border: `Bank.entry` leads in, and `simulation/numbering.py` leads out.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.building.site import Site
from controller.building.timing import Timing
from controller.config.banks import Place, SiteBank, SiteCar
from controller.config.schema import Config
from controller.kernel.time import microseconds
from controller.kernel.wire import Wiring
from controller.signals.addresses import CAR, DISPATCHER, FLOOR, GENERATOR
from devices.shaft import Direction

DoorKind = tuple[float, float]  # the mean and the deviation of the time that it takes to pass


@dataclass(frozen=True, kw_only=True, eq=False)
class CarSpec:
    number: int  # in its bank
    address: int
    decks: int
    capacity: int  # of all its decks together
    bypass_load: int  # from this load on it passes hall calls
    start_floor: int
    lobby: int  # where emergency power brings it
    serves: tuple[int, ...]
    timing: Timing
    door_kind: int  # its index in `Bank.door_kinds`
    hall_reopenings: int | None  # how often hall presses may reopen its door at one stop


class Entry(NamedTuple):
    """A floor of the building, as one bank knows it."""

    floor: int
    deck: int  # counted from 0
    hall: int  # the address


@dataclass(frozen=True, kw_only=True, eq=False)
class Bank:
    """Cars that share their hall calls, and so a dispatcher."""

    name: str
    floors: range
    lobby: int
    decks: int
    cars: dict[int, CarSpec]  # by number
    special_floors: frozenset[int]  # those that only some of its cars serve
    door_kinds: tuple[DoorKind, ...]
    places: tuple[Place, ...]  # each of its floors, in the building's numbers
    entry: Mapping[int, Entry]  # by the building's floor, from the bottom
    # Addresses.
    halls: tuple[tuple[int, ...], ...]  # by floor, and then by deck
    dispatcher: int
    generator: int
    wiring: Wiring  # between the dispatcher and its cars and halls
    _able: dict[object, tuple[int, ...]] = field(default_factory=dict, init=False)

    @property
    def every_hall(self) -> Iterator[int]:
        return (entry.hall for entry in self.entry.values())

    def cars_for(
        self, floor: int, direction: Direction, destination: int | None = None
    ) -> tuple[int, ...]:
        """Returns the cars that can serve such a call."""
        key = (floor, direction, destination)
        if key not in self._able:
            self._able[key] = tuple(
                number
                for number, car in self.cars.items()
                if floor in car.serves
                and floor != car.serves[-1 if direction == "up" else 0]
                and (destination is None or destination in car.serves)
            )
        return self._able[key]


@dataclass(frozen=True, eq=False)
class Layout:
    banks: Mapping[str, Bank]  # by name

    @classmethod
    def of(cls, config: Config, site: Site) -> "Layout":
        network = config.network
        least, most = map(microseconds, network.delays)
        wiring = Wiring(network.loss, network.duplicate, (least, most), config.seed)
        banks: dict[str, Bank] = {}
        for index, bank in enumerate(site.banks):
            halls_so_far = sum(len(each.entry) for each in banks.values())
            banks[bank.name] = _bank(bank, site.levels, index, halls_so_far + 1, wiring)
        return cls(banks)


def _bank(
    bank: SiteBank, levels: tuple[float, ...], index: int, first_hall: int, wiring: Wiring
) -> Bank:
    entry: dict[int, Entry] = {}
    for number, place in enumerate(bank.places, 1):
        for deck, floor in enumerate(place):
            entry[floor] = Entry(number, deck, FLOOR[first_hall + len(entry)])
    door_kinds = tuple(dict.fromkeys(map(_door_kind, bank.cars)))
    timings: dict[object, Timing] = {}  # like cars share one, and so its table of flights
    cars = {}
    for number, car in enumerate(bank.cars, 1):
        serves = tuple(dict.fromkeys(entry[floor].floor for floor in car.places))
        if (kind := (car.motion, car.doors, serves)) not in timings:
            timings[kind] = Timing.of(car, levels, [place[0] for place in bank.places])
        cars[number] = CarSpec(
            number=number,
            address=CAR[car.number],
            decks=car.decks,
            capacity=car.decks * car.size.capacity,
            bypass_load=car.decks * car.size.bypass_load,
            start_floor=entry[car.start_floor].floor,
            lobby=entry[car.lobby].floor,
            serves=serves,
            timing=timings[kind],
            door_kind=door_kinds.index(_door_kind(car)),
            hall_reopenings=car.doors.max_reopenings if car.doors.reopen else 0,
        )
    floors = range(1, len(bank.places) + 1)
    return Bank(
        name=bank.name,
        floors=floors,
        lobby=entry[bank.lobby].floor,
        decks=bank.decks,
        cars=cars,
        special_floors=frozenset().union(*({*floors} - {*car.serves} for car in cars.values())),
        door_kinds=door_kinds,
        places=bank.places,
        entry=entry,
        halls=((), *(tuple(entry[floor].hall for floor in place) for place in bank.places)),
        dispatcher=DISPATCHER[index],
        generator=GENERATOR[index],
        wiring=wiring,
    )


def _door_kind(car: SiteCar) -> DoorKind:
    return car.doors.transfer, car.doors.transfer_sd
