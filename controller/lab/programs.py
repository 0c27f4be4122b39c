"""A user's program for each car, scanned in virtual time, with its store and its broadcasts."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from controller.dispatch.plugins import Plugin, load_class
from controller.errors import InputError, quoted
from controller.events import types as ev
from controller.kernel.actor import Actor, Wake
from controller.kernel.randomness import stream
from controller.kernel.time import microseconds
from controller.kernel.wire import Wiring
from controller.lab.car import LabCar, Terminals
from controller.lab.driver import Driver

DEFAULT_PERIOD_S = 0.005  # between two scans
INBOX = 1000  # messages; like a socket's buffer, it overflows if nobody reads it


def load_program(program: str) -> Plugin:
    """Load a program. Each car makes its own, so the plug-in's instance is the class."""
    if ":" not in program:
        raise InputError(f"{quoted(program)}: expected FILE.py:Name, with the name of its class")
    plugin = load_class(program)
    if not callable(getattr(plugin.instance, "scan", None)):
        raise InputError(f"{plugin.name} has no method scan; see: hoistway configs ttk4235.py")
    period_of(plugin)
    return plugin


def period_of(program: Plugin) -> float:
    period = getattr(program.instance, "period", DEFAULT_PERIOD_S)
    if not (isinstance(period, int | float) and 0.001 <= period <= 1):
        raise InputError(f"{program.name}: period must be from 0.001 to 1 s, got {quoted(period)}")
    return period


class Network:
    """What becomes of a packet between two cars, whether a program's or a real one."""

    def __init__(self, cars: Mapping[int, LabCar], wiring: Wiring) -> None:
        self._cars, self._wiring = cars, wiring
        self.loss, self._random = wiring.loss, stream(wiring.seed, "lab/wires")

    def joins(self, sender: int, receiver: int) -> bool:
        cut_off = any("unplug" in self._cars[n].sensors.switches for n in (sender, receiver))
        return sender != receiver and not cut_off

    def delays_us(self, sender: int, receiver: int) -> Iterable[int]:
        """Returns how long each copy takes. A lost packet has none."""
        joined = self.joins(sender, receiver)
        return self._wiring.delays_us(self._random, self.loss) if joined else ()


class _Datagram(NamedTuple):
    due_us: int
    sender: int
    text: str


@dataclass(eq=False)
class Programs:
    """Scans each car's program, and keeps their stores and their inboxes."""

    actor: Actor
    cars: Mapping[int, LabCar]
    signal: Callable[[Any], None]
    plugin: Plugin  # its instance is the user's class
    network: Network
    stores: dict[int, str] = field(default_factory=dict)
    inboxes: defaultdict[int, deque[_Datagram]] = field(default_factory=lambda: defaultdict(deque))
    _running: dict[int, tuple["_VirtualDriver", Any]] = field(default_factory=dict)
    _period_us: int = field(init=False)
    _due_us: int = 0

    def start(self) -> None:
        self._period_us = microseconds(period_of(self.plugin))
        self.actor.after(0, Wake())

    def launch(self, number: int) -> None:
        self.signal(ev.OfCar(0, "controller_connected", number))
        driver = _VirtualDriver(self, self.cars[number])
        program = self.plugin.guard(self.actor.t, self.plugin.instance, driver)
        self._running[number] = driver, program

    def kill(self, number: int) -> None:
        self._running.pop(number, None)
        self.inboxes.pop(number, None)
        self.signal(ev.OfCar(0, "controller_disconnected", number))

    def scan_if_due(self) -> None:
        if (now := self.actor.now) != self._due_us:
            return
        self._due_us += self._period_us
        self.actor.after(self._period_us, Wake())
        for number in self.cars:
            if now == 0:
                self.launch(number)
            if number in self._running:
                driver, program = self._running[number]
                driver.now = self.actor.t
                self.plugin.guard(driver.now, program.scan)

    def broadcast(self, sender: int, text: str) -> None:
        """Send a message to the other cars. To resend a lost one is the program's job."""
        for number in self._running:
            for delay_us in self.network.delays_us(sender, number):
                if len(inbox := self.inboxes[number]) < INBOX:
                    inbox.append(_Datagram(self.actor.now + delay_us, sender, text))


class _VirtualDriver(Terminals, Driver):
    def __init__(self, programs: Programs, car: LabCar) -> None:
        super().__init__(car, programs.signal)
        self.cars, self.now, self._programs = len(programs.cars), programs.actor.t, programs

    def save(self, data: Any) -> None:
        self._programs.stores[self.car] = json.dumps(data)

    def load(self) -> Any:
        return json.loads(self._programs.stores.get(self.car, "null"))

    def broadcast(self, message: Any) -> None:
        self._programs.broadcast(self.car, json.dumps(message))

    def receive(self) -> list[tuple[int, Any]]:
        inboxes, now_us = self._programs.inboxes, self._programs.actor.now
        if not (inbox := inboxes[self.car]):
            return []
        inboxes[self.car] = deque(each for each in inbox if each.due_us > now_us)
        come = sorted((each for each in inbox if each.due_us <= now_us), key=lambda d: d.due_us)
        return [(each.sender, json.loads(each.text)) for each in come]
