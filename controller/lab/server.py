"""A lab in real time: its ports, and the controllers that it has started."""

import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import trio

from controller.lab.model import LabWorld
from controller.lab.ports import Port
from controller.lab.process import Process
from controller.lab.real_time import RealTime
from controller.trace.events import CommandGiven, Event

CONNECT_S = 15  # it may have to be compiled first
WATCH_EVERY_S = 0.1
MAX_NOTICES = 20  # for each car


class Controller(NamedTuple):
    command: str
    log_of: Callable[[int], Path]  # by car


class Server:
    """Make it inside `trio.run`. `notify` gets a car and a remark, each once."""

    def __init__(
        self,
        time: RealTime,
        listeners: Sequence[socket.socket],
        controller: Controller | None,
        notify: Callable[[int, str], None],
    ) -> None:
        world = time.simulation.world
        assert isinstance(world, LabWorld)
        self._time, self._controller, self._notify = time, controller, notify
        self._ports = {
            number: Port(listener, car, time, partial(self._say, number))
            for (number, car), listener in zip(world.lab.cars.items(), listeners, strict=True)
        }
        self._processes: dict[int, Process] = {}
        self._said: dict[int, set[str]] = {number: set() for number in self._ports}
        self.missing: dict[int, str] = {}  # the cars whose controller never came or has died: why
        self._order, self._orders = trio.open_memory_channel[tuple[str, int]](inf)
        time.simulation.sinks.append(self._hear_commands)

    async def run(self) -> None:
        """Until the simulation ends. No controller outlives this."""
        with ExitStack() as stack:
            if controller := self._controller:
                folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
                for car, port in self._ports.items():
                    log = controller.log_of(car)
                    process = Process.of(controller.command, car, port.number, log, folder)
                    self._processes[car] = process
                    stack.callback(process.end)
                    process.start()
            try:
                async with trio.open_nursery() as nursery:
                    for car, port in self._ports.items():
                        nursery.start_soon(port.serve)
                        nursery.start_soon(self._watch, car)
                    nursery.start_soon(self._kill_and_restart)
                    await self._time.run()
                    nursery.cancel_scope.cancel()
            except BaseExceptionGroup as group:
                raise group.exceptions[0] from None
            finally:  # in a thread, as other labs may be running beside this one
                with trio.CancelScope(shield=True):
                    await trio.to_thread.run_sync(stack.close)

    def _hear_commands(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, CommandGiven) and event.text.startswith(("kill ", "restart ")):
                word, car = event.text.split()
                self._order.send_nowait((word, int(car)))

    async def _kill_and_restart(self) -> None:
        async for word, car in self._orders:
            self._ports[car].hang_up()
            if process := self._processes.get(car):
                await trio.to_thread.run_sync(process.end)
                if word == "restart":
                    self._said[car].clear()
                    process.start()
            else:
                self._notify(
                    car,
                    "only its connection was cut; to kill and restart a program, use --controller",
                )

    async def _watch(self, car: int) -> None:
        port, process = self._ports[car], self._processes.get(car)
        while True:
            await trio.sleep(WATCH_EVERY_S)
            self.missing.pop(car, None)
            if port.car.connected or (process and not process.is_wanted):
                continue
            is_late = self._time.simulation.t > CONNECT_S
            # A launcher may exit, and leave a child to connect.
            why = process.exit_text(port.has_had_a_client or is_late) if process else None
            if is_late and not (why or port.has_had_a_client):
                why = f"no controller has connected to port {port.number} in {CONNECT_S} s"
            if why:
                self.missing[car] = why
                self._say(car, why)

    def _say(self, car: int, text: str) -> None:
        if text not in (said := self._said[car]) and len(said) < MAX_NOTICES:
            said.add(text)
            self._notify(car, text)
