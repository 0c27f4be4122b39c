"""A lab in real time: its ports, and the controllers that it has started."""

import os
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
import trio
from attrs import define

from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.events.types import CommandGiven, Event
from controller.lab.driver import FOLDER_VARIABLE
from controller.lab.model import LabWorld
from controller.lab.ports import CarPort
from controller.lab.real_time import LabTime
from controller.processes import kill_descendants, kill_group

DAY_S = 86_400  # for which people go on coming, in a run that has no end
CONNECT_S = 15  # it may have to be compiled first
WATCH_EVERY_S = 0.1
MAX_NOTICES = 20  # for each car
TAIL_BYTES = 2000
_MARK = "HOISTWAY_STARTED_AS"  # children inherit it, even those that leave the process group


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
    log_of: Callable[[int], Path]  # by car


class Server:
    """Serves the cars' ports. `notify` gets a car and a remark, each once."""

    def __init__(
        self,
        time: LabTime,
        listeners: Sequence[socket.socket],
        controller: Controller | None,
        notify: Callable[[int, str], None],
    ) -> None:
        world = time.run.world
        assert isinstance(world, LabWorld)
        self._time, self._controller, self._notify = time, controller, notify
        self._ports = {
            number: CarPort(listener, car, time, partial(self._say, number))
            for (number, car), listener in zip(world.plant.cars.items(), listeners, strict=True)
        }
        self._processes: dict[int, ControllerProcess] = {}
        self._said: dict[int, set[str]] = {number: set() for number in self._ports}
        self.missing: dict[int, str] = {}  # the cars whose controller never came or has died: why
        self._order, self._orders = trio.open_memory_channel[tuple[str, int]](inf)
        time.run.sinks.append(self._hear_commands)

    async def run(self) -> None:
        """Serve until the run ends. No controller outlives this."""
        with ExitStack() as stack:
            if controller := self._controller:
                folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
                for car, port in self._ports.items():
                    log = controller.log_of(car)
                    process = ControllerProcess.of(
                        controller.command, car, port.number, log, folder
                    )
                    self._processes[car] = process
                    stack.callback(process.end)
                    process.start()
            try:
                async with trio.open_nursery() as nursery:
                    for car, port in self._ports.items():
                        nursery.start_soon(port.serve)
                        nursery.start_soon(self._watch, car)
                    nursery.start_soon(self._kill_and_restart)
                    await self._time.keep()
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
            if process := self._processes.get(car):
                await trio.to_thread.run_sync(process.end)
            else:
                self._notify(
                    car,
                    "only its connection was cut; to kill and restart a program, use --controller",
                )
            self._ports[car].hang_up()  # no sooner, or the program could prepare for its end
            if process and word == "restart":
                self._said[car].clear()
                process.start()

    async def _watch(self, car: int) -> None:
        port, process = self._ports[car], self._processes.get(car)
        while True:
            await trio.sleep(WATCH_EVERY_S)
            self.missing.pop(car, None)
            if port.car.connected or (process and not process.is_wanted):
                continue
            is_late = self._time.run.now > CONNECT_S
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


@define
class ControllerProcess:
    """One car's controller, as a process that we start and end."""

    command: str  # for the shell, with its blanks filled in
    log: Path
    folder: Path  # for its own files; it lasts through a restart
    _running: "subprocess.Popen[bytes] | None" = None

    @classmethod
    def of(cls, template: str, car: int, port: int, log: Path, folder: Path) -> "ControllerProcess":
        for name, value in {"port": port, "id": car, "index": car - 1}.items():
            template = template.replace(f"{{{name}}}", str(value))
        log.write_bytes(b"")
        return cls(template, log, folder)

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._running = subprocess.Popen(
                self.command,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {FOLDER_VARIABLE: str(self.folder), _MARK: self._mark},
                start_new_session=True,  # so that its children can be found when it has gone
            )

    @property
    def is_wanted(self) -> bool:
        """Whether it has been started, and not ended by us."""
        return self._running is not None

    def exit_text(self, even_if_well: bool) -> str | None:
        """Says how it ended, if it has ended by itself."""
        if self._running is None or (status := self._running.poll()) is None:
            return None
        if status == 0 and not even_if_well:
            return None
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - TAIL_BYTES))
            lines = log.read().decode(errors="replace").strip().splitlines()
        return f"the controller {how}" + (f"; its last words: {quoted(lines[-1])}" if lines else "")

    def end(self) -> None:
        """Kill it with all that it has started: its descendants, its group, and the marked."""
        if (running := self._running) is None:
            return
        self._running = None
        if running.poll() is None:
            kill_descendants(running.pid)
        kill_group(running.pid)
        running.kill()
        running.wait()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError, SystemError):  # macOS, for a stranger's process
                if process.environ().get(_MARK) == self._mark:
                    process.kill()

    @property
    def _mark(self) -> str:
        return f"{self.folder.name}/{self.log.name}"  # the folder's name is unique
