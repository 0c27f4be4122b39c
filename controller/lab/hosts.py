"""Where controllers run: on this computer, or on hosts that are made of Linux namespaces.

A host has its own network, processes and copy of the user's files, and needs no root. util-linux
makes and enters the namespaces, and `inside.py` sets them up. Each host's network card is a TAP
device whose other end we hold, so we are the switch between them, and can lose their packets.

This keeps programs apart. It is no defence against a hostile one.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import trio

from controller.kernel.time import SECOND
from controller.lab.inside import STORE
from controller.lab.process import script
from controller.lab.programs import Network
from controller.text import listed

NAMESPACES = ("--net", "--mount", "--ipc", "--uts")  # and those of users and processes
MOST_TASKS = 1024  # processes and threads, of a host; Linux lets root have more
FRAME_BYTES, ARP = 2048, b"\x08\x06"
FRAMES_AT_ONCE, FRAMES_EVERY_S = 20, 0.002  # a flood overflows its card's queue, as a real one's


class Place(NamedTuple):
    """Where one car's controller runs, and finds its hardware."""

    listeners: Sequence[socket.socket]  # the first is its `{port}`
    store: Path  # for its own files; it lasts through a restart
    enter: Sequence[str] = ()  # the start of a command that runs there


class Host(NamedTuple):
    enter: list[str]
    card: int  # a file descriptor
    listeners: list[socket.socket]
    shared: list[str]  # the folders that it could not be given a copy of


class NoHostError(OSError):
    """This system does not let us make a host."""


class Isolation(NamedTuple):
    """How far controllers can be kept apart."""

    has_hosts: bool
    flaw: str | None = None  # in words: why there are none, or what they share

    @classmethod
    def tried_in(cls, folder: Path) -> "Isolation":
        """Finds out, for controllers that run in that folder."""
        try:
            if shared := try_a_host(folder):
                return cls(True, f"the controllers have to share their files in {listed(shared)}")
        except NoHostError as error:
            return cls(False, f"the controllers cannot be isolated here ({error})")
        return cls(True)


@asynccontextmanager
async def on_this_computer(listeners: Sequence[socket.socket]) -> AsyncIterator[list[Place]]:
    with ExitStack() as stack:
        store = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        yield [Place([stack.enter_context(each)], Path(store)) for each in listeners]


@asynccontextmanager
async def on_one_host(cars: int, port: int, folder: Path) -> AsyncIterator[list[Place]]:
    async with _open_host(1, range(port, port + cars), folder) as host:
        yield [Place([each], STORE, host.enter) for each in host.listeners]


@asynccontextmanager
async def on_a_host_each(
    cars: int, port: int, folder: Path, network: Network
) -> AsyncIterator[list[Place]]:
    """A car's hardware is at its own port, and at the first, for programs that know only that."""
    async with AsyncExitStack() as stack:
        hosts = {
            car: await stack.enter_async_context(
                _open_host(car, list(dict.fromkeys((port + car - 1, port))), folder)
            )
            for car in range(1, cars + 1)
        }
        async with trio.open_nursery() as nursery:
            for car in hosts:
                nursery.start_soon(_switch, car, hosts, network, nursery)
            yield [Place(host.listeners, STORE, host.enter) for host in hosts.values()]
            nursery.cancel_scope.cancel()


def try_a_host(folder: Path) -> list[str]:
    """Returns the folders that hosts would have to share, or raises `NoHostError`."""

    async def open_and_close() -> list[str]:
        async with _open_host(1, [], folder) as host:
            done = await trio.run_process([*host.enter, "true"], check=False, capture_stderr=True)
            if done.returncode:
                raise NoHostError(_last_line(done.stderr))
            return host.shared

    if sys.platform != "linux":
        raise NoHostError("only Linux has namespaces")
    return trio.run(open_and_close)


@asynccontextmanager
async def _open_host(number: int, ports: Sequence[int], folder: Path) -> AsyncIterator[Host]:
    assert sys.platform == "linux"
    unshare = ["unshare", "--map-root-user", *NAMESPACES, "--pid", "--kill-child", "--mount-proc"]
    inside = [*script("inside.py"), json.dumps([number, list(ports), _written_to(folder)])]
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours:
        with theirs:
            started = await _start([*unshare, *inside], theirs)
        assert started.stderr
        try:
            await trio.lowlevel.wait_readable(ours)
            shared, files, *_ = socket.recv_fds(ours, 65_536, 1 + len(ports))
            if not files:
                raise NoHostError(_last_line(await started.stderr.receive_some()))
            enter = ["nsenter", f"--target={started.pid}", "--user", "--preserve-credentials"]
            enter += [*NAMESPACES, f"--pid=/proc/{started.pid}/ns/pid_for_children"]
            enter += ["prlimit", f"--nproc={MOST_TASKS}"]
            with ExitStack() as stack:
                stack.callback(os.close, card := files[0])
                listeners = [stack.enter_context(socket.socket(fileno=each)) for each in files[1:]]
                yield Host(enter, card, listeners, json.loads(shared))
        finally:
            ours.close()
            with trio.move_on_after(5, shield=True):
                await started.wait()
            started.kill()
            await trio.aclose_forcefully(started.stderr)


def _written_to(folder: Path) -> list[str]:
    """Returns the folders in which a program that runs in this one may keep its files."""
    usual = (folder, Path.home(), tempfile.gettempdir(), "/tmp", "/var/tmp")
    return sorted({os.path.realpath(each) for each in usual if os.access(each, os.W_OK)})


async def _start(command: list[str], channel: socket.socket) -> trio.Process:
    path = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"  # some systems keep `ip` there
    try:
        return await trio.lowlevel.open_process(
            command,
            stdin=channel,
            stderr=subprocess.PIPE,
            env=os.environ | {"PATH": path},
            start_new_session=True,
        )
    except FileNotFoundError:
        raise NoHostError("unshare, of util-linux, is not installed") from None


def _last_line(output: bytes | bytearray) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]


async def _switch(
    sender: int, hosts: Mapping[int, Host], network: Network, nursery: trio.Nursery
) -> None:
    """Passes one host's frames on to all the others, whose cards pick out their own."""
    os.set_blocking(card := hosts[sender].card, False)
    while True:
        await trio.lowlevel.wait_readable(card)
        with suppress(BlockingIOError):
            for _ in range(FRAMES_AT_ONCE):
                frame = os.read(card, FRAME_BYTES)
                for receiver, host in hosts.items():
                    if frame[12:14] == ARP:  # the course's firewall drops only IP packets
                        delays_us = [0] if network.joins(sender, receiver) else []
                    else:
                        delays_us = list(network.delays_us(sender, receiver))
                    for delay_us in delays_us:
                        if delay_us:
                            nursery.start_soon(_deliver_later, host, frame, delay_us)
                        else:
                            _deliver(host, frame)
        await trio.sleep(FRAMES_EVERY_S)


async def _deliver_later(host: Host, frame: bytes, delay_us: int) -> None:
    await trio.sleep(delay_us / SECOND)
    _deliver(host, frame)


def _deliver(host: Host, frame: bytes) -> None:
    with suppress(OSError):  # its card is down
        os.write(host.card, frame)
