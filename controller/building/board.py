"""The dispatcher's picture of calls and cars. All of it comes from messages."""

from operator import attrgetter

from attrs import evolve

from controller.config.site import Site
from controller.dispatch.picture import Call, Car

_AGE, _CAR = attrgetter("since", "id"), attrgetter("car")


class Board:
    def __init__(self, site: Site) -> None:
        self.cars = [
            # Until a car reports, all that is known of it is its size.
            Car(number, site.lobby, None, "closed", (), 0, size, False, False, "isolated", bypass)
            for number, size, bypass in zip(
                site.cars, site.capacities, site.bypass_loads, strict=True
            )
        ]
        self.silent = set(site.cars)
        self.calls: dict[int, Call] = {}
        self.oldest_first: tuple[Call, ...] = ()
        self.unassigned = False
        self.parking: dict[int, int | None] = {}
        self.stale_orders: set[int] = set()
        self.boardings = (0,) * 2 * (len(site.floors) + 1)
        self._by_floor: dict[int, tuple[Call, ...]] = {}

    def update_car(self, car: Car) -> Car:
        """The answer is what was known before."""
        before, self.cars[car.number - 1] = self.cars[car.number - 1], car
        if car.entered != before.entered and car.number not in self.silent:
            counts = list(self.boardings)
            counts[2 * car.floor + (car.direction == "up")] += car.entered - before.entered
            self.boardings = tuple(counts)
        self.silent.discard(car.number)
        if before.in_service and not car.in_service:
            self._release_calls(car.number)
        return before

    def lose_car(self, number: int) -> None:
        self.cars[number - 1] = self.cars[number - 1]._replace(
            available=False, in_service=False, mode="isolated", run=None
        )
        self.silent.add(number)
        self._release_calls(number)

    def update_floor(self, floor: int, lit: tuple[Call, ...]) -> list[Call]:
        """The answer is the calls that are new."""
        for call in self._by_floor.get(floor, ()):
            if call not in lit and (holder := self.calls.pop(call.id).car):
                self.stale_orders.add(holder)
        self._by_floor[floor] = lit
        new = []
        for call in lit:
            if (known := self.calls.get(call.id)) is None:
                self.calls[call.id] = call
                new.append(call)
            elif known.keyed != call.keyed:
                self.calls[call.id] = evolve(known, keyed=call.keyed)
        self._sort()
        return new

    def assign(self, call: Call, number: int | None) -> None:
        self.stale_orders.update(car for car in (call.car, number) if car)
        handovers = call.handovers + (call.car is not None)
        self.calls[call.id] = Call(
            call.id,
            call.floor,
            call.direction,
            call.since,
            call.destination,
            call.keyed,
            number,
            handovers,
        )
        self._sort()

    def park(self, number: int, floor: int | None) -> None:
        if floor != self.parking.get(number):
            self.parking[number] = floor
            self.stale_orders.add(number)

    def _release_calls(self, number: int) -> None:
        for call in self.oldest_first:
            if call.car == number:
                self.assign(call, None)

    def _sort(self) -> None:
        self.oldest_first = tuple(sorted(self.calls.values(), key=_AGE))
        self.unassigned = None in map(_CAR, self.oldest_first)
