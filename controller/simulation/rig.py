"""`Rig`: a building on the test bench."""

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, Self

from controller.analysis.figures import Summary
from controller.config.schema import Config
from controller.errors import PluginError
from controller.simulation.api import new_simulation
from controller.simulation.console import Console
from controller.simulation.simulation import Steps

if TYPE_CHECKING:
    from controller.kernel.trio_runner import TrioRunner


class Rig:
    """Runs a building under trio and takes console lines. Time moves only when a line says so.

    >>> async with Rig(load_config("three_floor")) as rig:
    ...     await rig.send("up 2")
    """

    _runner: "TrioRunner"

    def __init__(self, config: Config, dispatcher: object = None) -> None:
        self.events: list[Any] = []
        """Every event so far, with the field names of the trace."""
        self._simulation = new_simulation(config, dispatcher)
        self._simulation.sinks.append(self.events.extend)
        self._said: list[str] = []
        self._console = Console(self._simulation, self._said.append)
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        from controller.kernel.trio_runner import open_runner

        self._runner = await self._stack.enter_async_context(open_runner(self._simulation.clock))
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
        return self._simulation.t

    @property
    def summary(self) -> Summary:
        return self._simulation.summary()

    async def send(self, lines: str) -> str:
        """Carry out one or more console lines. The answer is what `status` and the like print.

        A wrong line raises `InputError` and changes nothing.
        """
        self._said.clear()
        for line in lines.splitlines():
            await self._run(self._console.enter(line))
        return "\n".join(self._said)

    async def finish(self) -> Summary:
        """Run on to the end, as after the last line of a script."""
        await self._run(self._simulation.finish())
        return self.summary

    async def _run(self, steps: Steps) -> None:
        try:
            for limit in steps:
                await self._runner.run_until(limit)
        except PluginError:
            self._simulation.end("plugin_failed")
            raise
