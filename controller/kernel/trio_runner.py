"""The default runner: every actor, and the clock, is a trio task with memory channels."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import trio

from controller.kernel.actor import Actor, Letter, Notes
from controller.kernel.clock import Clock

Delivery = tuple[int, list[Any]]  # the time, and the mail due then


Reply = tuple[int, tuple[list[Letter], Notes, list[Any]], Exception | None]


async def _actor_task(
    actor: Actor,
    mailbox: trio.MemoryReceiveChannel[Delivery],
    replies: trio.MemorySendChannel[Reply],
) -> None:
    while True:
        now, mail = await mailbox.receive()
        error = None
        try:
            actor.receive(now, mail)
        except Exception as raised:
            error = raised  # it travels as mail, so task order cannot decide which comes first
        replies.send_nowait((actor.address, actor.empty_outbox(), error))


class TrioRunner:
    def __init__(self, clock: Clock, nursery: trio.Nursery) -> None:
        self._clock = clock
        self._mailboxes: dict[int, trio.MemorySendChannel[Delivery]] = {}
        reply, self._replies = trio.open_memory_channel[Reply](len(clock.actors))
        for actor in clock.actors.values():
            self._mailboxes[actor.address], mailbox = trio.open_memory_channel[Delivery](1)
            nursery.start_soon(_actor_task, actor, mailbox, reply, name=actor.name)
        self._request, requests = trio.open_memory_channel[int](1)
        outcome, self._outcomes = trio.open_memory_channel[Exception | None](1)
        nursery.start_soon(self._clock_task, requests, outcome, name="clock")

    async def run_until(self, limit: int) -> None:
        self._request.send_nowait(limit)
        if error := await self._outcomes.receive():
            raise error

    async def _clock_task(
        self,
        requests: trio.MemoryReceiveChannel[int],
        outcomes: trio.MemorySendChannel[Exception | None],
    ) -> None:
        async for limit in requests:
            try:
                await self._run_cycles(limit)
            except Exception as error:
                outcomes.send_nowait(error)
            else:
                outcomes.send_nowait(None)

    async def _run_cycles(self, limit: int) -> None:
        clock = self._clock
        try:
            for cycle in clock.cycles(limit):
                for actor, mail in cycle:
                    self._mailboxes[actor.address].send_nowait((clock.now, mail))
                replies = []
                for _ in cycle:
                    replies.append(await self._replies.receive())
                replies.sort()
                for _, outbox, error in replies:
                    clock.collect(*outbox)
                    if error:
                        raise error
        finally:
            clock.flush()


@asynccontextmanager
async def open_runner(clock: Clock) -> AsyncIterator[TrioRunner]:
    """Start the tasks, and end them on leaving. An error leaves as itself, not in a group."""
    try:
        async with trio.open_nursery() as nursery:
            yield TrioRunner(clock, nursery)
            nursery.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        error = group.exceptions[0]
        raise error from error.__cause__
