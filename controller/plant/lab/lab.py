"""The lab as one actor: its cars, its people, and a user's programs if they run in virtual time.

People must see every panel at once, and a controller's read must be answered on the spot, so the
lab is not cut into an actor for each car and floor. It settles wholly after each signal, and so
signals that are played back one by one from a trace give the same events.
"""

from dataclasses import dataclass, field
from typing import Any

from controller.config.schema import Config
from controller.dispatch.plugins import Plugin
from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.kernel.wire import Loss
from controller.model.addresses import LAB
from controller.model.car_io import Sensors
from controller.model.lab import Handling, Key, Push, Signal, keys_of
from controller.model.layout import Bank
from controller.model.messages import Person, Switch
from controller.plant.lab.buttons import FingerTimer
from controller.plant.lab.car import LabCar
from controller.plant.lab.people import Look, People
from controller.plant.lab.programs import Programs, ScanTimer
from controller.plant.motor import MotorTimer
from controller.trace.events import HallButton


@dataclass(kw_only=True, eq=False)
class Forwarder(Actor):
    """Stands at a car's or a floor's address, for the scheduler and the switchboard."""

    def read(self, message: object) -> None:
        self.send(LAB, message)


@dataclass(kw_only=True, eq=False)
class Lab(Actor):
    config: Config
    bank: Bank
    program: Plugin | None
    cars: dict[int, LabCar] = field(default_factory=dict)
    _people: People = field(init=False)
    _programs: Programs | None = None
    _lit_halls: set[Key] = field(default_factory=set)  # on any panel

    def start(self) -> None:
        table = self.config.lab
        assert table is not None
        random = stream(self.config.seed, "lab/start")
        for number, spec in self.bank.cars.items():
            car = self.cars[number] = LabCar(
                self, spec, Sensors(spec.start_floor), bool(table.rules)
            )
            car.start(
                random.random() < 0.5 if table.start == "random" else table.start == "between"
            )
        self._people = People(self, self.cars)
        if self.program:
            self._programs = Programs(self, self.cars, self.take, self.program, self.bank.wiring)
            self._programs.start()

    @property
    def has_work(self) -> bool:
        keys = keys_of(len(self.bank.floors))
        return self._people.any or any(
            car.open_at or car.buttons.any_busy or any(map(car.is_lit, keys))
            for car in self.cars.values()
        )

    @property
    def last_progress_us(self) -> int:
        return self._people.last_exit_us

    def take(self, event: Any) -> None:
        """One signal from a controller."""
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
        elif isinstance(message, Handling):
            self._handle(message)
        elif isinstance(message, Switch):
            self._throw(message)
        elif isinstance(message, Loss):
            self._impair_wires(message)
        elif isinstance(message, Person):
            self._people.arrive(message)
        elif isinstance(message, Look):
            self._people.look()
        elif isinstance(message, MotorTimer):
            self._move_cars()
        elif isinstance(message, FingerTimer):
            self._move_fingers()
        elif not isinstance(message, ScanTimer):  # that only makes it react
            super().read(message)

    def _push(self, push: Push) -> None:
        car = self.cars[push.car]
        {"press": car.press, "hold": car.buttons.hold, "release": car.buttons.release}[push.how](
            push.key
        )
        self._settle()

    def _handle(self, handling: Handling) -> None:
        if handling.what == "reset":
            self.cars[handling.car].put_back()
            self._settle()
        elif self._programs:  # a controller outside is the server's to end and to start
            self._programs.kill(handling.car)
            if handling.what == "restart":
                self._programs.launch(handling.car)

    def _throw(self, switch: Switch) -> None:
        self.cars[switch.car or 0].throw(switch.kind, switch.on)
        self._settle()

    def _impair_wires(self, loss: Loss) -> None:
        if self._programs:
            self._programs.loss = loss.share

    def _move_cars(self) -> None:
        for car in self.cars.values():
            car.move_on()

    def _move_fingers(self) -> None:
        for car in self.cars.values():
            car.buttons.notice(self._is_answered)
            car.buttons.move_fingers()

    def _settle(self) -> None:
        self._people.pass_doors()
        for car in self.cars.values():
            car.buttons.notice(self._is_answered)

    def _is_answered(self, panel: int, key: Key) -> bool:
        cars = [self.cars[panel]] if key.button == "cab" else self.cars.values()
        return self.cars[panel].is_lit(key) or any(car.open_at == key.floor for car in cars)

    def _show_hall(self, key: Key) -> None:
        """For pictures and figures, which know of one button on a landing."""
        assert key.button != "cab"
        if any(car.is_lit(key) for car in self.cars.values()) != (key in self._lit_halls):
            self._lit_halls ^= {key}
            name = "hall_button_lit" if key in self._lit_halls else "hall_button_cleared"
            self.emit(HallButton(self.t, name, key.floor, key.button))
