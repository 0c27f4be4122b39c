"""The lab as one actor: its cars, its people, and a user's programs if they run in virtual time.

People must see every panel at once, and a controller's read must be answered on the spot, so the
lab is not cut into an actor for each car and floor. It settles wholly after each signal, and so
signals that are played back one by one from a trace give the same events.
"""

from typing import Any

from attrs import define, field

from controller.config.schema import Config
from controller.dispatch.plugins import Plugin
from controller.kernel.actor import Actor, handles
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


@define(kw_only=True, eq=False)
class Forwarder(Actor):
    """Stands at a car's or a floor's address, for the scheduler and the switchboard."""

    @handles(object)
    def _forward(self, message: object) -> None:
        self.send(LAB, message)


@define(kw_only=True, eq=False)
class Lab(Actor):
    config: Config
    bank: Bank
    program: Plugin | None
    cars: dict[int, LabCar] = field(factory=dict)
    _people: People = field(init=False)
    _programs: Programs | None = None
    _lit_halls: set[Key] = field(factory=set)  # on any panel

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

    @handles(Signal)
    def _take_signal(self, signal: Signal) -> None:
        self.take(signal.event)

    @handles(Push)
    def _push(self, push: Push) -> None:
        car = self.cars[push.car]
        {"press": car.press, "hold": car.buttons.hold, "release": car.buttons.release}[push.how](
            push.key
        )
        self._settle()

    @handles(Handling)
    def _handle(self, handling: Handling) -> None:
        if handling.what == "reset":
            self.cars[handling.car].put_back()
            self._settle()
        elif self._programs:  # a controller outside is the server's to end and to start
            self._programs.kill(handling.car)
            if handling.what == "restart":
                self._programs.launch(handling.car)

    @handles(Switch)
    def _throw(self, switch: Switch) -> None:
        self.cars[switch.car or 0].throw(switch.kind, switch.on)
        self._settle()

    @handles(Loss)
    def _impair_wires(self, loss: Loss) -> None:
        if self._programs:
            self._programs.loss = loss.share

    @handles(Person)
    def _arrive(self, person: Person) -> None:
        self._people.arrive(person)

    @handles(Look)
    def _look(self, look: Look) -> None:
        self._people.look()

    @handles(MotorTimer)
    def _move_cars(self, timer: MotorTimer) -> None:
        for car in self.cars.values():
            car.move_on()

    @handles(FingerTimer)
    def _move_fingers(self, timer: FingerTimer) -> None:
        for car in self.cars.values():
            car.buttons.notice(self._is_answered)
            car.buttons.move_fingers()

    @handles(ScanTimer)
    def _only_react(self, message: object) -> None:
        pass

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
