"""The reference runner: every actor, and the clock, is a trio task with memory channels."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from controller.kernel.actor import Actor, Outbox
from controller.kernel.clock import Clock, Publish

Mail = tuple[int, list[object]]  # the time, and the mail due then
Reply = tuple[int, Outbox, Exception | None]  # an actor's address, what it wrote, what it raised


async def _actor_task(
    actor: Actor,
    mailbox: trio.MemoryReceiveChannel[Mail],
    replies: trio.MemorySendChannel[Reply],
) -> None:
    async for now, mail in mailbox:
        outbox, error = Outbox(), None
        try:
            actor.receive(now, mail, outbox)
        except Exception as raised:
            error = raised  # it travels as mail, so task order cannot decide which comes first
        replies.send_nowait((actor.address, outbox, error))


class TrioRunner:
    def __init__(self, clock: Clock, publish: Publish) -> None:
        self._clock, self._publish = clock, publish
        self.is_turning = False  # it stays true if the tasks are ended half-way
        # A cancellation from outside would stop the tasks in the middle of an instant.
        self.tasks = trio.CancelScope(shield=True)
        self._mailboxes: dict[int, trio.MemorySendChannel[Mail]] = {}
        self._reply, self._replies = trio.open_memory_channel[Reply](len(clock.actors))
        self._request, self._requests = trio.open_memory_channel[int](1)
        self._report, self._outcomes = trio.open_memory_channel[Exception | None](1)

    async def run_until(self, limit: int) -> None:
        """If this is cancelled, the clock stops between two instants and can go on from there."""
        self._request.send_nowait(limit)
        try:
            await self._outcome()
        except trio.Cancelled:
            # The clock's task still answers. Left in the channel, that would answer the next call.
            interrupted, self._clock.interrupted = self._clock.interrupted, True
            try:
                with trio.CancelScope(shield=True), suppress(trio.EndOfChannel):
                    await self._outcome()
            finally:
                self._clock.interrupted = interrupted
            raise

    async def _outcome(self) -> None:
        if error := await self._outcomes.receive():
            raise error

    async def clock_task(self) -> None:
        """Starts the actors' tasks, and serves `run_until`, until `tasks` is cancelled."""
        with self.tasks, self._report:  # it is closed, so that nobody waits for it in vain
            async with _plain_nursery() as nursery:
                for actor in self._clock.actors.values():
                    self._mailboxes[actor.address], mailbox = trio.open_memory_channel[Mail](1)
                    nursery.start_soon(_actor_task, actor, mailbox, self._reply, name=actor.name)
                async for limit in self._requests:
                    self.is_turning, outcome = True, None
                    try:
                        await self._run_cycles(limit)
                    except Exception as error:
                        outcome = error
                    self.is_turning = False
                    self._report.send_nowait(outcome)

    async def _run_cycles(self, limit: int) -> None:
        clock = self._clock
        try:
            for cycle in clock.cycles(limit, self._publish):
                for delivery in cycle:
                    self._mailboxes[delivery.actor.address].send_nowait((clock.now, delivery.mail))
                replies = [await self._replies.receive() for _ in cycle]
                for _, outbox, error in sorted(replies):
                    clock.outbox.extend(outbox)
                    if error:
                        raise error
        finally:
            self._publish()


@asynccontextmanager
@trio.lowlevel.enable_ki_protection
async def open_runner(clock: Clock, publish: Publish) -> AsyncIterator[TrioRunner]:
    """Starts the tasks, and ends them on leaving."""
    runner = TrioRunner(clock, publish)
    async with _plain_nursery() as nursery:
        nursery.start_soon(runner.clock_task, name="clock")
        try:
            yield runner
        finally:
            runner.tasks.cancel()


@asynccontextmanager
@trio.lowlevel.enable_ki_protection
async def _plain_nursery() -> AsyncIterator[trio.Nursery]:
    """Opens a nursery from which an error leaves as itself, not in a group."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
    except BaseExceptionGroup as group:
        error = group.exceptions[0]
        raise error from error.__cause__
