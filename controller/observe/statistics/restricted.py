"""The trips that only some of a bank's cars can make, which its means would hide."""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import NamedTuple

from controller.config.banks import SiteBank


class RestrictedTrips(NamedTuple):
    """All the trips that just these cars can make."""

    cars: tuple[int, ...]
    floors: tuple[int, ...]  # each trip begins or ends at one of them

    @property
    def key(self) -> str:
        """Its name in a summary."""
        return _key(self.cars)


def restricted_trips(bank: SiteBank) -> list[RestrictedTrips]:
    """There are none if all cars serve the same floors."""
    floors_by_cars: dict[frozenset[int], list[int]] = {}
    for floor in bank.floors:
        cars = frozenset(car.number for car in bank.cars if floor in car.places)
        floors_by_cars.setdefault(cars, []).append(floor)
    ends: dict[frozenset[int], set[int]] = {}
    for one, other in combinations_with_replacement(floors_by_cars, 2):
        if 0 < len(cars := one & other) < len(bank.cars):
            # Where one end alone rules out all the other cars, that end tells the trip.
            telling = [cars] if cars in (one, other) else [one, other]
            ends.setdefault(cars, set()).update(*(floors_by_cars[each] for each in telling))
    return sorted(
        RestrictedTrips(tuple(sorted(cars)), tuple(sorted(floors))) for cars, floors in ends.items()
    )


def key_of_trip(bank: SiteBank, origin: int, destination: int) -> str:
    return _key(car.number for car in bank.cars if car.can_make(origin, destination))


def _key(cars: Iterable[int]) -> str:
    return "+".join(map(str, cars))
