"""People in the lab. They go by lamps alone, and take no time in the doorway: it has no beam."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.lab.car import Key, LabCar
from controller.model.addresses import SCHEDULER
from controller.model.collective import toward
from controller.model.messages import Person
from controller.plant.scheduler import Occupancy
from controller.trace.events import PersonBoarded, PersonLeft

GLANCE_US = 300_000  # after a door opens, to see which hall lamp goes out
LOOK_EVERY_US = 2 * SECOND  # whether their lamp is lit


class Look(NamedTuple):
    """A timer: people look at the lamps and the doors."""


@dataclass(eq=False)
class Passengers:
    actor: Actor
    cars: Mapping[int, LabCar]
    last_exit_us: int = 0
    _waiting: dict[Key, list[Person]] = field(default_factory=dict)  # by hall button; none is empty
    _riders: defaultdict[int, list[Person]] = field(default_factory=lambda: defaultdict(list))
    _open_since_us: dict[int, int] = field(default_factory=dict)  # by car
    _next_look_us: int = 0
    _presses: int = 0

    @property
    def any(self) -> bool:
        return bool(self._waiting) or any(self._riders.values())

    def arrive(self, person: Person) -> None:
        key = Key(toward(person.origin, person.destination), person.origin)
        self._waiting.setdefault(key, []).append(person)
        self.pass_doors()
        self._call()

    def look(self) -> None:
        self.pass_doors()
        if self.actor.now >= self._next_look_us:
            self._call()

    def pass_doors(self) -> None:
        now = self.actor.now
        for number, car in self.cars.items():
            if car.open_at is None:
                self._open_since_us.pop(number, None)
            elif number not in self._open_since_us:
                self._open_since_us[number] = now
                self._let_out(number, car.open_at)
                self.actor.after(GLANCE_US, Look())
            elif now >= self._open_since_us[number] + GLANCE_US:
                keys = [Key("up", car.open_at), Key("down", car.open_at)]
                for key in sorted(keys, key=car.is_lit):
                    self._let_in(car, key)

    def _let_out(self, car: int, floor: int) -> None:
        for person in [each for each in self._riders[car] if each.destination == floor]:
            self._riders[car].remove(person)
            self.last_exit_us = self.actor.now
            event = PersonLeft(self.actor.t, "person_left", person.number, car, floor, "delivered")
            self.actor.emit(event)

    def _let_in(self, car: LabCar, key: Key) -> None:
        number = car.spec.number
        if key not in self._waiting or (car.is_lit(key) and self._goes_the_other_way(car, key)):
            return
        queue, riders = self._waiting[key], self._riders[number]
        while queue and len(riders) < car.spec.capacity:
            riders.append(person := queue.pop(0))
            event = PersonBoarded(self.actor.t, "person_boarded", person.number, number, key.floor)
            self.actor.emit(event)
            self.actor.send(SCHEDULER, Occupancy(key.floor, -1))
            self._press_cab(car, person)
        if not queue:
            del self._waiting[key]

    def _goes_the_other_way(self, car: LabCar, key: Key) -> bool:
        floors = [floor for floor in car.spec.serves if car.is_lit(Key("cab", floor))]
        floors += [person.destination for person in self._riders[car.spec.number]]
        return any(toward(key.floor, f) != key.button for f in floors if f != key.floor)

    def _call(self) -> None:
        """Whoever sees a dark lamp presses again; in a hall, on each working panel in turn."""
        working = [car for car in self.cars.values() if car.connected]
        for key in self._waiting if working else ():
            called = any(car.is_lit(key) or car.buttons.is_busy(key) for car in working)
            if not (called or any(self._is_in_the_way(car, key.floor) for car in working)):
                working[self._presses % len(working)].press(key)
                self._presses += 1
        for car in working:
            for person in self._riders[car.spec.number]:
                self._press_cab(car, person)
        if self.any and self.actor.now >= self._next_look_us:
            self._next_look_us = self.actor.now + LOOK_EVERY_US
            self.actor.after(LOOK_EVERY_US, Look())

    def _is_in_the_way(self, car: LabCar, floor: int) -> bool:
        """Whether a press would only keep that car here, unless it is stuck."""
        is_full = len(self._riders[car.spec.number]) >= car.spec.capacity
        return car.floor == floor and (is_full or bool(car.open_at)) and not car.sensors.switches

    def _press_cab(self, car: LabCar, person: Person) -> None:
        key = Key("cab", person.destination)
        if not (car.is_lit(key) or car.buttons.is_busy(key)):
            car.press(key)
