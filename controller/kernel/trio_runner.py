"""The default runner: every actor, and the clock, is a trio task with memory channels."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import trio

from controller.kernel.actor import Actor, Letter
from controller.kernel.clock import Clock

Delivery = tuple[int, list[Any]]  # the time, and the mail due then


class Reply(NamedTuple):
    address: int
    outbox: list[Letter]
    events: list[Any]
    error: Exception | None = None


async def _actor_task(
    actor: Actor,
    mailbox: trio.MemoryReceiveChannel[Delivery],
    replies: trio.MemorySendChannel[Reply],
) -> None:
    while True:
        now, mail = await mailbox.receive()
        try:
            actor.receive(now, mail)
        except Exception as error:
            # It travels as mail, so that which error comes first does not depend on task order.
            replies.send_nowait(Reply(actor.address, [], [], error))
        else:
            replies.send_nowait(Reply(actor.address, actor.outbox, actor.events))
            actor.outbox, actor.events = [], []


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
                for to, mail in cycle.items():
                    self._mailboxes[to].send_nowait((clock.now, mail))
                replies = []
                for _ in cycle:
                    replies.append(await self._replies.receive())
                for _, outbox, events, error in sorted(replies):
                    if error:
                        raise error
                    clock.collect(outbox, events)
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
