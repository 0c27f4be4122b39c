"""Take a simulation through its steps, under either runner."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from controller.errors import InputError, PluginError
from controller.kernel.inline_runner import InlineRunner
from controller.simulation.simulation import Simulation, Steps

Runner = Literal["trio", "inline"]


def run(simulation: Simulation, steps: Steps, runner: Runner = "inline") -> None:
    with ending_on_error(simulation):
        if runner == "inline":
            inline = InlineRunner(simulation.clock, simulation.publish)
            for limit in steps:
                inline.run_until(limit)
        else:
            simulation.publish()  # the first lines need not wait for this slow import
            import trio

            trio.run(_run_tasks, simulation, steps)


async def _run_tasks(simulation: Simulation, steps: Steps) -> None:
    from controller.kernel.trio_runner import open_runner

    async with open_runner(simulation.clock, simulation.publish) as runner:
        for limit in steps:
            await runner.run_until(limit)


@contextmanager
def ending_on_error(simulation: Simulation) -> Iterator[None]:
    """Give the trace its last line, whatever the user's input or plug-in does."""
    try:
        yield
    except InputError:
        simulation.end("bad_input")
        raise
    except PluginError:
        simulation.end("plugin_failed")
        raise
