"""`simulate`: a whole run in one call."""

from typing import Any, get_args

from attrs import frozen

from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.observe.figures import Summary
from controller.run.console import Console
from controller.run.interrupts import Guard
from controller.run.run import FileName, Run
from controller.run.script import Script
from controller.run.steps import RunnerName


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
    runner: RunnerName = "inline",
) -> Result:
    """Runs a building to the end.

    `dispatcher` is an algorithm for the config's model, in place of `dispatch.algorithm`.
    `script` holds console lines, `trace` names a file to write, and `logger` is a structlog logger
    for the narration. Both runners give the same result; the inline one is faster, and also works
    inside an event loop.
    Raises `InputError` or `PluginError`. The trace is not touched until the config, its files and
    the script have been checked.
    """
    if runner not in get_args(RunnerName):
        raise InputError(f"runner is trio or inline, not {quoted(runner)}")
    run = Run(config, dispatcher, history=False)
    steps = run.to_end()
    if script:
        player = Script(Console(run, print))
        player.load(script.splitlines(), "script")
        steps = player.play()
    with Guard(run.interrupt), run:
        run.connect(trace, logger)
        run.drive(steps, runner)
    return Result(run.summary)
