"""`simulate`: a whole run in one call."""

from typing import Any, get_args

from attrs import frozen

from controller.analysis.figures import Summary
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.simulation.console import Console
from controller.simulation.run import FileName, OpenRun, checked_inputs
from controller.simulation.running import Runner


@frozen
class Result:
    summary: Summary


def simulate(
    config: Config,
    dispatcher: object = None,
    *,
    script: str = "",
    trace: FileName | None = None,
    logger: Any = None,
    runner: Runner = "inline",
) -> Result:
    """Run to the end.

    `dispatcher` is an algorithm for the config's model, in place of `dispatch.algorithm`.
    `script` holds console lines, `trace` names a file to write, and `logger` is a structlog logger
    for the narration. Both runners give the same result; the inline one is faster, and also works
    inside an event loop.
    Raises `InputError` or `PluginError`. The trace is not touched until the config and its files
    have been checked; the script is checked as it is played.
    """
    if runner not in get_args(Runner):
        raise InputError(f"runner is trio or inline, not {quoted(runner)}")
    run = OpenRun(checked_inputs(config), dispatcher)
    steps = Console(run.simulation, print).play(script.splitlines(), "script") if script else None
    run.connect(trace, logger)
    run.play(steps, runner)
    return Result(run.summary)
