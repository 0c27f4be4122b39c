"""Opens a TCP port for each car, and answers the controller that connects to it."""

import errno
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from math import inf
from typing import Any

import trio

from controller.errors import InputError
from controller.events.types import OfCar
from controller.lab import driver
from controller.lab.car import LabCar, Terminals
from controller.lab.driver import LAST_PORT
from controller.lab.real_time import LabTime

MAX_WAITING = 4  # clients, behind the one that is served
CHUNK = 512  # bytes; the other cars get their turn after each
UNREAD_BYTES, NOT_READING_S = 16_384, 2  # a client that leaves so much for so long is let go
# More than this is a flood, and is read more slowly. A changed output counts as many messages.
MESSAGES_A_SECOND, MESSAGES_A_CHANGE = 40_000, 40
UNOFFICIAL_CODE = 10  # a request that is no part of the course's protocol
_QUICKACK = getattr(socket, "TCP_QUICKACK", None)  # only Linux has it


def check_ports(first_port: int, cars: int) -> None:
    if first_port + cars - 1 > LAST_PORT:
        raise InputError(f"--port: {cars} cars from port {first_port} go past {LAST_PORT}")


def listen(host: str, first_port: int, cars: int) -> list[socket.socket]:
    """Listen on ports that follow each other. With 0 as the first, on any that are free."""
    check_ports(first_port, cars)
    for _ in range(0 if first_port else 100):
        with suppress(InputError):
            return _listen(host, 0, cars)
    return _listen(host, first_port, cars)


def _listen(host: str, port: int, cars: int) -> list[socket.socket]:
    family, listeners = socket.AF_INET6 if ":" in host else socket.AF_INET, []
    with ExitStack() as on_failure:
        for _ in range(cars):
            try:
                listener = socket.create_server((host, port), family=family)
            except (OSError, OverflowError, TypeError) as error:
                if getattr(error, "errno", None) == errno.EADDRINUSE:
                    raise InputError(
                        f"port {port} is in use; end the simulator that has it, or choose another "
                        "with --port"
                    ) from None
                raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
            listeners.append(on_failure.enter_context(listener))
            port = listener.getsockname()[1] + 1
        on_failure.pop_all()
    return listeners


class CarPort:
    """Serves one client at a time. Its sockets are plain ones: trio's cost twice the CPU."""

    def __init__(
        self,
        listeners: Sequence[socket.socket],
        car: LabCar,
        time: LabTime,
        say: Callable[[str], None],
    ) -> None:
        self.number: int = listeners[0].getsockname()[1]
        self.car, self._listeners, self._time, self._say = car, listeners, time, say
        self._terminals = Terminals(car, self._signal)
        self._turn = trio.StrictFIFOLock()
        self._talking = trio.CancelScope()
        self._load = 0  # messages, in this chunk
        self.has_had_a_client = False
        self.crowded_at = inf  # in the run's time: when a second client first had to wait
        self.polled_at = inf  # in the run's time: when its client last read the floor sensor

    async def serve(self) -> None:
        async with trio.open_nursery() as nursery:
            for listener in self._listeners:
                nursery.start_soon(self._accept, listener, nursery)

    async def _accept(self, listener: socket.socket, nursery: trio.Nursery) -> None:
        listener.setblocking(False)
        while True:
            await trio.lowlevel.wait_readable(listener)
            with suppress(OSError):  # it has gone again
                nursery.start_soon(self._take, listener.accept()[0])

    def hang_up(self) -> None:
        self._talking.cancel()

    async def _take(self, client: socket.socket) -> None:
        with client:
            if self._turn.statistics().tasks_waiting >= MAX_WAITING:
                self._say(f"too many clients wait at port {self.number}; one was turned away")
                return
            with trio.move_on_after(0.2) as waited:  # a program's last connection may be closing
                await self._turn.acquire()
            if waited.cancelled_caught:
                self.crowded_at = min(self.crowded_at, self._time.run.now)
                self._say(
                    f"a second client is at port {self.number}, and has to wait until the first "
                    "has gone; each car has a port of its own"
                )
                await self._turn.acquire()
            self.has_had_a_client = True
            self._connect("controller_connected")
            with trio.CancelScope() as self._talking, suppress(OSError):
                await self._talk(client)
            self.polled_at = inf
            self._connect("controller_disconnected")
            self._turn.release()

    def _connect(self, name: str) -> None:
        self._time.catch_up()
        self._time.signal(OfCar(0, name, self.car.spec.local_number))

    def _signal(self, event: Any) -> None:
        self._load += MESSAGES_A_CHANGE
        self._time.signal(event)

    async def _talk(self, client: socket.socket) -> None:
        client.setblocking(False)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, UNREAD_BYTES)
        pending, busy_until = b"", 0.0
        while True:
            await trio.lowlevel.wait_readable(client)
            if not (chunk := client.recv(CHUNK)):
                return
            if _QUICKACK:  # or a driver with Nagle's algorithm stalls for 40 ms after each write
                client.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
            pending += chunk
            whole = len(pending) - len(pending) % driver.SIZE
            reply, pending = self._answer(pending[:whole]), pending[whole:]
            if reply and not await self._send(client, reply):
                self._say("the controller asks, but never reads the replies; it was disconnected")
                return
            now = trio.current_time()
            busy_until = max(busy_until, now) + self._load / MESSAGES_A_SECOND
            if busy_until > now + 1:
                self._say(
                    "the controller floods its port, and is slowed down; let it sleep 10 ms a loop"
                )
                # Make way for a client that waits: this flood may be a dead program's backlog.
                if self._turn.statistics().tasks_waiting:
                    return
                await trio.sleep_until(busy_until - 1)

    def _answer(self, requests: bytes) -> bytes:
        self._time.catch_up()
        self._load, replies = len(requests) // driver.SIZE, b""
        for start in range(0, len(requests), driver.SIZE):
            request = requests[start : start + driver.SIZE]
            if request[0] == driver.Code.FLOOR_SENSOR:
                self.polled_at = self._time.run.now
            elif request[0] == UNOFFICIAL_CODE:
                self._say("request 10 gets no reply here, but the lab's real hardware answers it")
            try:
                replies += driver.answer(self._terminals, request)
            except ValueError as error:
                reply, text = driver.refusal(request, error)
                replies += reply
                self._say(text)
        return replies

    async def _send(self, client: socket.socket, data: bytes) -> bool:
        while True:
            with suppress(BlockingIOError):
                data = data[client.send(data) :]
            if not data:
                return True
            with trio.move_on_after(NOT_READING_S) as waited:
                await trio.lowlevel.wait_writable(client)
            if waited.cancelled_caught:
                return False
