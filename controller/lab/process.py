"""Runs a user's command under `keeper.py`, logs its output, and kills all that it has started."""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

import psutil
import trio
from attrs import define, field

from controller.errors import quoted
from controller.processes import family, kill_group

TAIL_BYTES = 4000
READ_EVERY_S = 0.02  # so a flood of output waits in its pipe, and cannot keep us busy
KILL_ROUNDS, KILL_ROUND_S = 100, 0.05  # a program may start others while it is being killed
SAMPLE_S = 0.1
_LIMITER = trio.lowlevel.RunVar[trio.CapacityLimiter | None]("limiter")
A = TypeVar("A")
R = TypeVar("R")


@define
class Log:
    """A file of output. Past `most_bytes`, only the end is added."""

    file: BinaryIO
    most_bytes: int
    size: int = 0
    tail: bytes = b""

    def write(self, data: bytes) -> None:
        self.file.write(data[: max(0, self.most_bytes - self.size)])
        self.size, self.tail = self.size + len(data), (self.tail + data)[-TAIL_BYTES:]

    def finish(self) -> None:
        if (over := self.size - self.most_bytes) > TAIL_BYTES:
            self.file.write(f"\n[{over - TAIL_BYTES:,} bytes are left out]\n".encode())
        if over > 0:
            self.file.write(self.tail[-over:])


@define
class KeptProcess:
    """A command that is running, with all that it has started."""

    _started: trio.Process
    _log: Log
    _depth: int  # how many processes of our own stand above the command
    status: int | None = None
    has_exited: trio.Event = field(factory=trio.Event)

    @property
    def exit_text(self) -> str:
        status = self.status or 0
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        lines = self._log.tail.decode(errors="replace").strip().splitlines()
        return how + (f"; its last words: {quoted(lines[-1])}" if lines else "")

    async def family(self) -> list[psutil.Process]:
        return (await _in_turn(family, self._started.pid))[self._depth :]

    async def is_starved(self) -> bool:
        """Returns whether it wants to run and may not. That can take `SAMPLE_S` to tell."""
        processes = await self.family()
        first = await _in_turn(_sample, processes)
        if first.is_stopped or (psutil.LINUX and not first.runnable):
            return first.is_stopped
        waiting, is_busy = first.runnable, True
        for _ in range(2):
            is_busy &= await trio.to_thread.run_sync(psutil.cpu_percent, SAMPLE_S / 2) > 95
            last = await _in_turn(_sample, processes)
            waiting &= last.runnable
        # Only Linux tells a thread that waits for a core from one that sleeps.
        wants_to_run = bool(waiting) if psutil.LINUX else is_busy
        return wants_to_run and last.used_s - first.used_s < SAMPLE_S / 5

    async def _copy_output(self) -> None:
        assert self._started.stderr
        async for data in self._started.stderr:
            self._log.write(bytes(data))
            await trio.sleep(READ_EVERY_S)

    async def _await_exit(self) -> None:
        assert self._started.stdout
        line = await self._started.stdout.receive_some()
        self.status = int(line) if line.strip() else await self._started.wait()
        await trio.sleep(2 * READ_EVERY_S)  # for its last words
        self.has_exited.set()

    async def _kill(self) -> None:
        """The keeper is spared until the last, as orphans come to it. It then ends by itself."""
        for _ in range(KILL_ROUNDS):
            if self._started.returncode is None:
                for process in await self.family():
                    with suppress(psutil.Error):
                        process.kill()
                with trio.move_on_after(KILL_ROUND_S):
                    await self._started.wait()
        kill_group(self._started.pid)
        self._started.kill()
        await self._started.wait()
        with trio.move_on_after(0.2):
            await self._copy_output()
        self._log.finish()
        for pipe in filter(None, (self._started.stdin, self._started.stdout, self._started.stderr)):
            await pipe.aclose()


@asynccontextmanager
async def running(
    command: str | Sequence[str],
    folder: Path,
    log: Path,
    most_bytes: int = sys.maxsize,
    variables: Mapping[str, str] | None = None,
    enter: Sequence[str] = (),
) -> AsyncIterator[KeptProcess]:
    """Runs a command for as long as the block lasts. `enter` takes it into a host."""
    keeper = [*script("keeper.py"), json.dumps([str(folder), command])]
    with log.open("ab", buffering=0) as file:
        started = await trio.lowlevel.open_process(
            [*enter, *keeper],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(variables or {})},
            start_new_session=True,  # so Ctrl-C reaches us alone
        )
        process = KeptProcess(started, Log(file, most_bytes), depth=2 if enter else 1)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(process._copy_output)
                nursery.start_soon(process._await_exit)
                yield process
                nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                await process._kill()


def script(name: str) -> list[str]:
    """Returns the command that runs one of our files in a bare Python, which starts fast."""
    return [sys.executable, "-IS", str(Path(__file__).with_name(name))]


async def _in_turn(function: Callable[[A], R], argument: A) -> R:
    """Reads of the process table go to one thread. Several would keep the GIL from the labs."""
    if (limiter := _LIMITER.get(None)) is None:
        _LIMITER.set(limiter := trio.CapacityLimiter(1))
    return await trio.to_thread.run_sync(function, argument, limiter=limiter)


class _Sample(NamedTuple):
    is_stopped: bool  # by a signal or the disk
    runnable: frozenset[int]  # threads
    used_s: float  # of CPU


def _sample(processes: Sequence[psutil.Process]) -> _Sample:
    states, used_s = dict[int, str](), 0.0
    for process in processes:
        with suppress(psutil.Error):
            used_s += sum(process.cpu_times()[:2])
            ids = [thread.id for thread in process.threads()] if psutil.LINUX else [process.pid]
            states.update((each, psutil.Process(each).status()) for each in ids)
    is_stopped = bool({psutil.STATUS_STOPPED, psutil.STATUS_DISK_SLEEP} & set(states.values()))
    runnable = frozenset(each for each, state in states.items() if state == psutil.STATUS_RUNNING)
    return _Sample(is_stopped, runnable, used_s)
