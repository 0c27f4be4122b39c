"""The dispatcher's picture of calls and cars. All of it comes from messages."""

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.signals.reports import Call, Car
from controller.signals.rules import AGE


@mypyc_attr(serializable=True)
class GroupState:
    def __init__(self, bank: Bank) -> None:
        self.cars = {
            number: _unheard_of(spec, bank.local_lobby) for number, spec in bank.local_cars.items()
        }
        self.silent = set(bank.local_cars)
        self.calls: dict[int, Call] = {}  # by id, oldest first
        self.oldest_first: tuple[Call, ...] = ()
        self.parking: dict[int, int] = {}
        self.stale_orders: set[int] = set()
        self.boardings = (0,) * 2 * (len(bank.local_floors) + 1)
        self._by_hall: dict[int, tuple[Call, ...]] = {}

    def update_car(self, car: Car) -> Car:
        """Takes a car's report, and returns the one before."""
        number = car.number
        before, self.cars[number] = self.cars[number], car
        if number in self.silent:
            self.silent.remove(number)
        elif car.entered != before.entered:
            counts = list(self.boardings)
            counts[2 * car.floor + (car.direction == "up")] += car.entered - before.entered
            self.boardings = tuple(counts)
        if not car.in_service and before.in_service:
            self._release_calls(number)
        return before

    def lose_car(self, number: int) -> None:
        self.cars[number] = _silent(self.cars[number])
        self.silent.add(number)
        self._release_calls(number)

    def update_hall(self, hall: int, lit: tuple[Call, ...]) -> tuple[Call, ...]:
        """Takes a hall's calls, and returns those that are new."""
        for call in self._by_hall.get(hall, ()):
            if call not in lit and (holder := self.calls.pop(call.id).car):
                self.stale_orders.add(holder)
        self._by_hall[hall] = lit
        new = []
        for call in lit:
            if (known := self.calls.get(call.id)) is None:
                self.calls[call.id] = call
                new.append(call)
            elif known.keyed != call.keyed:
                self.calls[call.id] = known.for_people(call.keyed)
        if new:
            self.calls = {call.id: call for call in sorted(self.calls.values(), key=AGE)}
        self._list_calls()
        return tuple(new)

    def assign(self, call: Call, number: int | None) -> None:
        if call.car:
            self.stale_orders.add(call.car)
        if number:
            self.stale_orders.add(number)
        self.calls[call.id] = call.given_to(number)
        self._list_calls()

    def park(self, number: int, floor: int | None) -> None:
        if floor != self.parking.get(number):
            self.stale_orders.add(number)
            if floor:
                self.parking[number] = floor
            else:
                del self.parking[number]

    def is_parking(self) -> bool:
        """Returns whether some car has yet to report that it is where it was sent."""
        cars = self.cars
        return any(cars[n].run or cars[n].floor != floor for n, floor in self.parking.items())

    def could_assign(self) -> bool:
        """Returns whether some call has no car, though one that can serve it is in service."""
        for call in self.oldest_first:
            if call.car is None and any(self.cars[car].in_service for car in call.cars):
                return True
        return False

    def needs_silent_cars(self) -> bool:
        """Returns whether one of them serves floors that no car in service does."""
        serving = [set(car.serves) for car in self.cars.values() if car.in_service]
        silent = (self.cars[number].serves for number in self.silent)
        return any(not any(own.issuperset(floors) for own in serving) for floors in silent)

    def _release_calls(self, number: int) -> None:
        for call in self.oldest_first:
            if call.car == number:
                self.assign(call, None)

    def _list_calls(self) -> None:
        self.oldest_first = tuple(self.calls.values())


def _unheard_of(spec: CarSpec, lobby: int) -> Car:
    """Returns a car that has yet to report: only its size and its floors are known."""
    return _silent(
        Car(lobby, False, spec.local_number, spec.capacity, spec.bypass_load, spec.local_floors)
    )


def _silent(car: Car) -> Car:
    return car._replace(available=False, in_service=False, mode="isolated", run=None)
