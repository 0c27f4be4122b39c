"""Runs a lab program in real time, over TCP: against `serve`, or against the lab's hardware."""

import json
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from controller.dispatch.plugins import Plugin
from controller.errors import InputError
from controller.lab.driver import SIZE, Code, Driver, message
from controller.lab.programs import period_of

Address = tuple[str, int]
BROADCAST = "255.255.255.255"
MAX_DATAGRAM = 65_507
REPLY_S = 10


class TcpDriver(Driver):
    """The driver of a car at the other end of a TCP connection.

    `peers` has each car's UDP address, its own too. They may all be one port at `BROADCAST`.
    """

    def __init__(
        self, hardware: Address, floors: int, car: int, peers: Sequence[Address], store: Path
    ) -> None:
        self.car, self.cars, self.floors, self.now = car, len(peers), floors, 0.0
        self._others, self._store = dict.fromkeys([*peers[: car - 1], *peers[car:]]), store
        self._written: dict[object, bytes] = {}  # the last message for each output
        self._udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._udp.setblocking(False)
        address = peers[car - 1]
        try:
            if address[0] == BROADCAST:  # the cars may be on one computer, and share the port
                self._udp.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                reuse = getattr(socket, "SO_REUSEPORT", socket.SO_REUSEADDR)
                self._udp.setsockopt(socket.SOL_SOCKET, reuse, 1)
                address = "", address[1]
            if self.cars > 1:
                self._udp.bind(address)
            self._tcp = socket.create_connection(address := hardware, REPLY_S)
        except OSError as error:
            raise InputError(
                f"{address[0]}, port {address[1]}: {error.strerror or error}"
            ) from None
        self._tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._tcp.makefile("rb")

    def set_motor(self, direction: int) -> None:
        self._check_motor(direction)
        self._write(Code.MOTOR, message(Code.MOTOR, direction))

    def set_button_lamp(self, button: int, floor: int, on: bool) -> None:
        self._check(button, floor)
        self._write((button, floor), message(Code.BUTTON_LAMP, button, floor, bool(on)))

    def set_floor_indicator(self, floor: int) -> None:
        self._check(0, floor)
        self._write(Code.FLOOR_INDICATOR, message(Code.FLOOR_INDICATOR, floor))

    def set_door_lamp(self, on: bool) -> None:
        self._write(Code.DOOR_LAMP, message(Code.DOOR_LAMP, bool(on)))

    def set_stop_lamp(self, on: bool) -> None:
        self._write(Code.STOP_LAMP, message(Code.STOP_LAMP, bool(on)))

    def button(self, button: int, floor: int) -> bool:
        self._check(button, floor)
        return bool(self._read(message(Code.BUTTON, button, floor))[1])

    def floor_sensor(self) -> int | None:
        _, is_at_floor, floor, _ = self._read(message(Code.FLOOR_SENSOR))
        return floor if is_at_floor else None

    def stop_button(self) -> bool:
        return bool(self._read(message(Code.STOP_BUTTON))[1])

    def obstruction(self) -> bool:
        return bool(self._read(message(Code.OBSTRUCTION))[1])

    def save(self, data: Any) -> None:
        """Write the store by way of a draft, so that a kill cannot leave half a file."""
        draft = self._store.with_name(f"{self._store.name}.part")
        draft.write_text(json.dumps(data), encoding="utf-8")
        draft.replace(self._store)

    def load(self) -> Any:
        return json.loads(self._store.read_bytes()) if self._store.exists() else None

    def broadcast(self, message: Any) -> None:
        data = json.dumps([self.car, message]).encode()
        for address in self._others:
            with suppress(OSError):  # as good as lost
                self._udp.sendto(data, address)

    def receive(self) -> list[tuple[int, Any]]:
        messages = []
        with suppress(OSError):  # nothing more has come
            while self.cars > 1:
                with suppress(ValueError, TypeError):  # it is some other program's
                    sender, content = json.loads(self._udp.recv(MAX_DATAGRAM))
                    if sender != self.car:  # a broadcast comes to its sender too
                        messages.append((int(sender), content))
        return messages

    def _write(self, output: object, request: bytes) -> None:
        if self._written.get(output) != request:
            self._written[output] = request
            self._tcp.sendall(request)

    def _read(self, request: bytes) -> bytes:
        self._tcp.sendall(request)
        if len(reply := self._replies.read(SIZE)) < SIZE:
            raise ConnectionError("the other side has closed the connection")
        return reply


def drive(plugin: Plugin, driver: TcpDriver) -> NoReturn:
    """Scan a program in real time, until an error or Ctrl-C."""
    period, began = period_of(plugin), time.monotonic()
    program = plugin.guard(0, plugin.instance, driver)
    while True:
        driver.now = time.monotonic() - began
        plugin.guard(driver.now, program.scan)
        time.sleep(max(0, driver.now + period - (time.monotonic() - began)))
