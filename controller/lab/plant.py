"""The lab as one actor: its cars, its people, and a user's programs if they run in virtual time.

People must see every panel at once, and a controller's read must be answered on the spot, so the
lab is not cut into an actor for each car and floor. It settles wholly after each signal, and so
signals that are played back one by one from a trace give the same events.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from controller.building.banks import Bank
from controller.config.schema import Config
from controller.dispatch.plugins import Plugin
from controller.events.types import Delay, HallButton, PersonBoarded, PersonLeft
from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.kernel.wire import Loss
from controller.lab.car import FingerTimer, Key, LabCar, keys_of
from controller.lab.programs import Network, Programs
from controller.plant.drive import MotorTimer
from controller.plant.scheduler import Occupancy
from controller.signals.addresses import DISPATCHER, SCHEDULER, wiring_of
from controller.signals.io import Sensors
from controller.signals.messages import Person, Switch
from controller.signals.rules import toward

LAB = DISPATCHER[0]  # like a dispatcher, it acts when an instant's people and faults are in
GLANCE_US = 300_000  # after a door opens, to see which hall lamp goes out
LOOK_EVERY_US = 2 * SECOND  # whether their lamp is lit


class Signal(NamedTuple):
    """From a controller. It holds the event that it is to cause, so a trace can be played back."""

    event: Any


class Push(NamedTuple):
    """A finger on a button, from the console."""

    how: str  # press, hold or release
    car: int
    key: Key


class Intervention(NamedTuple):
    """What an assistant does to a car or its controller, from the console."""

    what: str  # kill, restart or reset
    car: int


class LookTimer(NamedTuple):
    """People are due to look at the lamps and the doors."""


class Forwarder(Actor):
    """Stands at a floor's or a car's address, and passes its mail on to the lab.

    The lab so reads the people of one instant floor by floor, and then the faults car by car.
    """

    def read(self, message: object) -> None:
        self.send(LAB, message)


@dataclass(kw_only=True, eq=False)
class LabPlant(Actor):
    config: Config
    bank: Bank
    program: Plugin | None
    cars: dict[int, LabCar] = field(default_factory=dict)
    network: Network = field(init=False)
    _people: "Passengers" = field(init=False)
    _programs: Programs | None = None
    _lit_halls: set[Key] = field(default_factory=set)  # on any panel

    def start(self) -> None:
        table = self.config.lab
        assert table is not None
        random = stream(self.config.seed, "lab/start")
        for number, spec in self.bank.local_cars.items():
            between = random.random() < 0.5 if table.start == "random" else table.start == "between"
            self.cars[number] = LabCar(self, spec, Sensors(spec.local_start), table.rules)
            self.cars[number].start(between)
        self._people = Passengers(self, self.cars)
        self.network = Network(self.cars, wiring_of(self.config))
        if self.program:
            self._programs = Programs(self, self.cars, self.take, self.program, self.network)
            self._programs.start()

    @property
    def has_work(self) -> bool:
        keys = keys_of(len(self.bank.local_floors))
        return self._people.any or any(
            car.open_at or car.buttons.any_busy or any(map(car.is_lit, keys))
            for car in self.cars.values()
        )

    @property
    def last_progress_us(self) -> int:
        return self._people.last_exit_us

    def take(self, event: Any) -> None:
        """Obey one signal from a controller, or record a delay."""
        if isinstance(event, Delay):
            self.emit(replace(event, t=self.t))
            return
        if not (car := self.cars[event.car]).is_news(event):
            return
        car.take(event)
        if event.event == "button_lamp_set" and event.button != "cab":
            self._show_hall(Key(event.button, event.floor))
        self._settle()

    def react(self) -> None:
        if self._programs:
            self._programs.scan_if_due()

    def read(self, message: object) -> None:
        if isinstance(message, Signal):
            self.take(message.event)
        elif isinstance(message, Push):
            self._push(message)
        elif isinstance(message, Intervention):
            self._intervene(message.what, message.car)
        elif isinstance(message, Switch):
            self.cars[message.car or 0].throw(message.kind, message.on)
            self._settle()
        elif isinstance(message, Loss):
            self.network.loss = message.share
        elif isinstance(message, Person):
            self._people.arrive(message)
        elif isinstance(message, LookTimer):
            self._people.look()
        elif isinstance(message, MotorTimer):
            for car in self.cars.values():
                car.move_on()
        elif isinstance(message, FingerTimer):
            for car in self.cars.values():
                car.buttons.cancel_retries(self._is_answered)
                car.buttons.move_fingers()
        else:
            super().read(message)

    def _push(self, push: Push) -> None:
        car = self.cars[push.car]
        if push.how == "press":
            car.press(push.key)
        elif push.how == "hold":
            car.buttons.hold(push.key)
        else:
            car.buttons.release(push.key)
        self._settle()

    def _intervene(self, what: str, car: int) -> None:
        if what == "reset":
            self.cars[car].put_back()
            self._settle()
        elif self._programs:  # a controller outside is the server's to end and to start
            self._programs.kill(car)
            if what == "restart":
                self._programs.launch(car)

    def _settle(self) -> None:
        self._people.pass_doors()
        for car in self.cars.values():
            car.buttons.cancel_retries(self._is_answered)

    def _is_answered(self, panel: int, key: Key) -> bool:
        cars = [self.cars[panel]] if key.button == "cab" else self.cars.values()
        return self.cars[panel].is_lit(key) or any(car.open_at == key.floor for car in cars)

    def _show_hall(self, key: Key) -> None:
        """Emit a hall lamp's event, for pictures and figures, which know of only one panel."""
        assert key.button != "cab"
        if any(car.is_lit(key) for car in self.cars.values()) != (key in self._lit_halls):
            self._lit_halls ^= {key}
            name = "hall_button_lit" if key in self._lit_halls else "hall_button_cleared"
            self.emit(HallButton(self.t, name, key.floor, key.button))


@dataclass(eq=False)
class Passengers:
    """The lab's people. They go by lamps alone, and take no time in the doorway."""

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
                self.actor.after(GLANCE_US, LookTimer())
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
        number = car.spec.local_number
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
        floors = [floor for floor in car.spec.local_floors if car.is_lit(Key("cab", floor))]
        floors += [person.destination for person in self._riders[car.spec.local_number]]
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
            for person in self._riders[car.spec.local_number]:
                self._press_cab(car, person)
        if self.any and self.actor.now >= self._next_look_us:
            self._next_look_us = self.actor.now + LOOK_EVERY_US
            self.actor.after(LOOK_EVERY_US, LookTimer())

    def _is_in_the_way(self, car: LabCar, floor: int) -> bool:
        """Whether a press would only keep that car here, unless it is stuck."""
        is_full = len(self._riders[car.spec.local_number]) >= car.spec.capacity
        return car.floor == floor and (is_full or bool(car.open_at)) and not car.sensors.switches

    def _press_cab(self, car: LabCar, person: Person) -> None:
        key = Key("cab", person.destination)
        if not (car.is_lit(key) or car.buttons.is_busy(key)):
            car.press(key)
