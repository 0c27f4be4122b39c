"""`Rig`: a `Run` on the test bench, with every actor a trio task."""

from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Self

from controller.analysis.figures import Summary
from controller.config.schema import Config
from controller.errors import PluginError
from controller.simulation.run import OpenRun, checked_inputs
from controller.simulation.simulation import Steps

if TYPE_CHECKING:
    from controller.kernel.trio_runner import TrioRunner

_OUTSIDE = "a Rig runs only inside its `async with Rig(config) as rig:` block"


class Rig:
    """Runs a building under trio and takes console lines. Time moves only when a line says so.

    >>> async with Rig(load_config("three_floor")) as rig:
    ...     await rig.send("up 2")
    """

    def __init__(self, config: Config, dispatcher: object = None) -> None:
        self._inner = OpenRun(checked_inputs(config), dispatcher)
        self._inner.keep_history()
        self._inner.connect(trace=None, logger=None)
        self.events: list[Any] = self._inner.events
        """Every event so far, with the field names of the trace."""
        self._simulation = self._inner.simulation
        self._stack = AsyncExitStack()
        self._runner: TrioRunner | None = None
        self._busy = False

    async def __aenter__(self) -> Self:
        import trio

        from controller.kernel.trio_runner import open_runner

        if not trio.lowlevel.in_trio_task():
            raise RuntimeError(
                "a Rig runs under trio, not asyncio; use trio.run(your_function), also in a "
                "notebook, or mark the test with @pytest.mark.trio"
            )
        if self._runner:
            raise RuntimeError("this Rig is already inside an `async with`; make a second Rig")
        runner = open_runner(self._simulation.clock, self._simulation.publish)
        self._runner = await self._stack.enter_async_context(runner)
        self._stack.callback(setattr, self, "_runner", None)
        try:
            await self._run(iter([0]))
        except BaseException:
            await self._stack.aclose()
            raise
        return self

    async def __aexit__(self, *exception: Any) -> bool | None:
        return await self._stack.__aexit__(*exception)

    @property
    def now(self) -> float:
        return self._inner.now

    @property
    def summary(self) -> Summary:
        return self._inner.summary

    async def send(self, lines: str) -> str:
        """Carry out one or more console lines. The answer is what `status` and the like print.

        A wrong line raises `InputError` and changes nothing. If the call is cancelled, time stops
        where it has got to, and the lines that are left are dropped.
        """
        with self._alone():
            await self._run(self._inner.steps(lines))
            return self._inner.said

    async def finish(self) -> Summary:
        """Run on to the end, as after the last line of a script."""
        with self._alone():
            await self._run(self._simulation.finish())
        return self.summary

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._runner is None:
            raise RuntimeError(_OUTSIDE)
        if self._busy:
            raise RuntimeError("this Rig is busy; await one send or finish before the next begins")
        self._busy = True
        try:
            yield
        finally:
            self._busy = False

    async def _run(self, steps: Steps) -> None:
        import trio

        try:
            for limit in steps:
                if self._runner is None:
                    raise RuntimeError(_OUTSIDE)
                await self._runner.run_until(limit)
        except trio.EndOfChannel:  # another task has left the `async with`
            raise RuntimeError(_OUTSIDE) from None
        except PluginError:
            self._simulation.end("plugin_failed")
            raise
