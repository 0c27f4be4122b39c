"""`simulate`: a whole run in one call."""

import os
import warnings
from contextlib import ExitStack
from pathlib import Path

from attrs import frozen

from controller.analysis.figures import Summary
from controller.config.schema import Config
from controller.simulation.console import Console
from controller.simulation.inputs import read_inputs
from controller.simulation.running import Runner, run
from controller.simulation.simulation import Simulation


@frozen
class Result:
    summary: Summary


def simulate(
    config: Config,
    dispatcher: object = None,
    *,
    script: str = "",
    trace: str | os.PathLike[str] | None = None,
    runner: Runner = "inline",
) -> Result:
    """Run to the end.

    `dispatcher` is an algorithm for the config's model, in place of `dispatch.algorithm`.
    `script` holds console lines, and `trace` names a file to write. Both runners give the same
    result; the inline one is faster, and also works inside an event loop.
    Raises `InputError` or `PluginError`.
    """
    simulation = new_simulation(config, dispatcher)
    steps = simulation.finish()
    if script:
        steps = Console(simulation, print).play(script.splitlines(), "script")
    with ExitStack() as stack:
        if trace is not None:
            from controller.trace.rendering import json_lines

            file = stack.enter_context(Path(trace).open("w", encoding="utf-8", newline="\n"))
            file.write(simulation.trace_header())
            simulation.sinks.append(json_lines(file.write))
        run(simulation, steps, runner)
    return Result(simulation.summary())


def new_simulation(config: Config, dispatcher: object) -> Simulation:
    if not isinstance(config, Config):
        raise TypeError(f"expected a config from load_config(), got {config!r:.80}")
    inputs = read_inputs(config)
    for warning in inputs.warnings:
        warnings.warn(warning, stacklevel=3)
    return Simulation(inputs, dispatcher)
