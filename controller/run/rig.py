"""`Rig`: a `Run` on the test bench, with every actor a trio task."""

from contextlib import AsyncExitStack
from typing import Any, Self

import trio

from controller.config.schema import Config
from controller.kernel.trio_runner import TrioRunner
from controller.observe.figures import Summary
from controller.run.run import Run, Steps

_OUTSIDE = "a Rig runs only inside its `async with Rig(config) as rig:` block"


class Rig:
    """Runs a building under trio and takes console lines. Time moves only when a line says so.

    >>> async with Rig(load_config("three_floor")) as rig:
    ...     await rig.send("up 2")
    """

    def __init__(self, config: Config, dispatcher: object = None) -> None:
        self._run = Run(config, dispatcher)
        self.events: list[Any] = self._run.events
        """Every event so far, with the field names of the trace."""
        self._stack = AsyncExitStack()
        self._runner: TrioRunner | None = None
        self._busy = False

    async def __aenter__(self) -> Self:
        if not trio.lowlevel.in_trio_task():
            raise RuntimeError(
                "a Rig runs under trio, not asyncio; use trio.run(your_function), also in a "
                "notebook, or mark the test with @pytest.mark.trio"
            )
        if self._runner:
            raise RuntimeError("this Rig is already inside an `async with`; make a second Rig")
        self._runner = await self._stack.enter_async_context(self._run.open_runner())
        self._stack.callback(setattr, self, "_runner", None)
        try:
            await self._drive(iter([0]))
        except BaseException:
            await self._stack.aclose()
            raise
        return self

    async def __aexit__(self, *exception: Any) -> bool | None:
        return await self._stack.__aexit__(*exception)

    @property
    def now(self) -> float:
        return self._run.now

    @property
    def summary(self) -> Summary:
        return self._run.summary

    async def send(self, lines: str) -> str:
        """Carries out one or more console lines, and returns what `status` and the like print.

        A wrong line raises `InputError` and changes nothing. If the call is cancelled, time stops
        where it has got to, and the lines that are left are dropped.
        """
        script = self._run.script
        with script.console.collecting() as said:
            await self._drive(script.send(lines))
        return "\n".join(said)

    async def finish(self) -> Summary:
        """Runs on to the end, as after the last line of a script."""
        await self._drive(self._run.to_end())
        return self.summary

    async def _drive(self, steps: Steps) -> None:
        if self._runner is None:
            raise RuntimeError(_OUTSIDE)
        if self._busy:
            raise RuntimeError("this Rig is busy; await one send or finish before the next begins")
        self._busy = True
        try:
            await self._run.drive_async(steps, self._runner)
        except trio.EndOfChannel:  # another task has left the `async with`
            raise RuntimeError(_OUTSIDE) from None
        finally:
            self._busy = False
