"""A lab in real time: its ports, and the controllers that it has started."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import trio

from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError
from controller.events.types import CommandGiven, Delay, Event
from controller.lab.driver import FOLDER_VARIABLE
from controller.lab.hosts import Place
from controller.lab.model import plant_of
from controller.lab.ports import CarPort
from controller.lab.process import KeptProcess, running
from controller.lab.real_time import LabTime
from controller.lab.rules.delays import HARMFUL_S

DAY_S = 86_400  # for which people go on coming, in a run that has no end
CONNECT_S = 15  # it may have to be compiled first
CROWDED_S = 2  # after two clients have come to one port, a car that has none will get none
WATCH_EVERY_S = 0.1
MAX_NOTICES = 20  # for each car


def load_served_config(source: str, overrides: dict[str, Any]) -> Config:
    """Loads a config as a lab for controllers outside, which goes on until it is stopped."""
    given = load_config(source, overrides)
    if not given.traits.uses("lab"):
        raise InputError(f"the {given.model} model has no motor to drive; try: hoistway serve lab")
    if given.lab and given.lab.program:
        raise InputError("lab.program runs in virtual time; to serve it, see hoistway drive")
    settings = {"lab.start": given.lab.start if given.lab else "random", "drain": False}
    endless = {"duration": DAY_S} if given.traffic.kind != "file" else {}
    return load_config(source, {**endless, **overrides, **settings})


class Controller(NamedTuple):
    """How to start the user's controller, and where its output goes."""

    command: str
    folder: Path
    logs: Sequence[Path]  # one for each car
    most_log_bytes: int = sys.maxsize


class Server:
    """Serves the cars' ports. `notify` gets a car and a remark, each once."""

    def __init__(
        self,
        time: LabTime,
        places: Sequence[Place],
        controller: Controller | None,
        notify: Callable[[int, str], None],
    ) -> None:
        self._time, self._controller, self._notify = time, controller, notify
        self._places = dict(enumerate(places, 1))
        self._ports = {
            number: CarPort(self._places[number].listeners, car, time, partial(self._say, number))
            for number, car in plant_of(time.run).cars.items()
        }
        self._processes: dict[int, KeptProcess] = {}  # those that are meant to be running
        self._said: dict[int, set[str]] = {number: set() for number in self._ports}
        self.missing: dict[int, str] = {}  # the cars whose controller never came or has died: why
        self._orders = {number: trio.open_memory_channel[str](inf) for number in self._ports}
        time.run.sinks.append(self._hear_commands)

    async def run(self) -> None:
        """Serves until the run ends. No controller outlives this.

        The ports stay open until the controllers are dead, or each log would end in a crash.
        """
        serving = trio.CancelScope(shield=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._serve_ports, serving)
            try:
                await self._run_controllers()
            finally:
                serving.cancel()

    async def _serve_ports(self, scope: trio.CancelScope) -> None:
        with scope:
            async with trio.open_nursery() as nursery:
                for port in self._ports.values():
                    nursery.start_soon(port.serve)

    async def _run_controllers(self) -> None:
        async with trio.open_nursery() as nursery:
            for car in self._ports:
                nursery.start_soon(self._obey_orders, car)
                nursery.start_soon(self._watch_presence, car)
                nursery.start_soon(self._watch_polling, car)
            try:
                await self._time.keep()
            finally:
                self._time.run.end("interrupted")  # unless it has; the kills are no part of it
            nursery.cancel_scope.cancel()

    def _hear_commands(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, CommandGiven) and event.text.startswith(("kill ", "restart ")):
                word, car = event.text.split()
                self._orders[int(car)][0].send_nowait(word)

    async def _obey_orders(self, car: int) -> None:
        """Starts the car's controller, and kills and restarts it as the console says."""
        orders, word = self._orders[car][1], "restart"
        if self._controller:
            self._controller.logs[car - 1].write_bytes(b"")
        while True:
            if self._controller and word == "restart":
                self._said[car].clear()
                async with self._start(self._controller, car) as self._processes[car]:
                    word = await orders.receive()
                    del self._processes[car]
            else:
                word = await orders.receive()
            if not self._controller:
                text = (
                    "only its connection was cut; to kill and restart a program, use --controller"
                )
                self._notify(car, text)
            self._ports[car].hang_up()  # no sooner, or the program could prepare for its end

    def _start(self, controller: Controller, car: int) -> AbstractAsyncContextManager[KeptProcess]:
        command, place = controller.command, self._places[car]
        for name, value in {"port": self._ports[car].number, "id": car, "index": car - 1}.items():
            command = command.replace(f"{{{name}}}", str(value))
        log, variables = controller.logs[car - 1], {FOLDER_VARIABLE: str(place.store)}
        return running(
            command, controller.folder, log, controller.most_log_bytes, variables, place.enter
        )

    async def _watch_presence(self, car: int) -> None:
        while True:
            await trio.sleep(WATCH_EVERY_S)
            self.missing.pop(car, None)
            if why := self._why_missing(car):
                self.missing[car] = why
                self._say(car, why)

    def _why_missing(self, car: int) -> str | None:
        port, process, now = self._ports[car], self._processes.get(car), self._time.run.now
        if port.car.connected or (self._controller and not process):
            return None
        # A launcher may exit well, and leave a child to connect.
        has_exited = process and process.has_exited.is_set()
        if process and has_exited and (process.status or port.has_had_a_client or now > CONNECT_S):
            return f"the controller {process.exit_text}"
        if port.has_had_a_client:
            return None
        for other in self._ports.values() if process else ():
            if now > other.crowded_at + CROWDED_S:
                return f"no controller has come to port {port.number}, and two to {other.number}"
        late = f"no controller has connected to port {port.number} in {CONNECT_S} s"
        return late if now > CONNECT_S else None

    async def _watch_polling(self, car: int) -> None:
        """Tells the run of a controller that has stopped polling, and whether it chose to."""
        port, run = self._ports[car], self._time.run
        since, patience_s = inf, HARMFUL_S
        while True:
            if port.polled_at != since:
                since, patience_s = port.polled_at, HARMFUL_S
            if (left_s := since + patience_s - run.now) > 0:
                await trio.sleep(min(max(left_s, self._time.tick_s), HARMFUL_S))
                continue
            seconds, process = round(run.now - since, 3), self._processes.get(car)
            if not self._time.is_behind:  # or else the silence is ours, and to look adds to it
                is_starved = process is not None and await process.is_starved()
                name = "controller_starved" if is_starved else "controller_silent"
                self._time.signal(Delay(0, name, seconds, car))
            patience_s = 2 * seconds  # to look costs time, and some programs sleep through a stop

    def _say(self, car: int, text: str) -> None:
        said = self._said[car]
        if text not in said and len(said) < MAX_NOTICES and not self._time.run.ending:
            said.add(text)
            self._notify(car, text)
