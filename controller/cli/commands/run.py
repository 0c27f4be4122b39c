import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from controller.cli.frontend import Frontend, RunOptions, play_with_frontend
from controller.cli.options import (
    algorithm_option,
    lab_settings,
    override_options,
    program_option,
    rules_option,
    run_options,
)
from controller.cli.screen import piped_lines, stdin_is_terminal
from controller.cli.terminal import progress
from controller.config.loading import config_path, load_config
from controller.config.schema import Config
from controller.errors import InputError
from controller.outputs import check_inputs
from controller.run.console import Console, Script
from controller.shell import command_line


@click.command("run")
@click.argument("source", metavar="CONFIG")
@run_options
@algorithm_option
@program_option
@rules_option()
@override_options
def command(
    source: str,
    algorithm: str | None,
    program: str | None,
    rules: str | None,
    overrides: dict[str, Any],
    **flags: Any,
) -> int:
    """Run a building. The word `run` may be left out.

    CONFIG is a TOML file, or a name from `hoistway configs`.

    \b
    Examples:
      hoistway three_floor --record mine.txt
      hoistway office --set elevators.count=5 --quiet --report office.html
    """
    overrides |= lab_settings(rules, program)
    if algorithm:
        overrides["dispatch.algorithm"] = algorithm
    options = RunOptions(**flags)
    check_inputs(config_path(source), options.script)
    config = load_config(source, overrides)
    if config.lab and not config.lab.program:
        raise InputError(
            "the lab needs a controller: name a class with --program, or use hoistway serve"
        )
    repeat = command_line(source, overrides, "--script", options.recording_name)
    is_live = _is_live(options, config)
    play = Frontend.play_live if is_live else partial(_play_at_full_speed, options)
    return play_with_frontend(options, config, Path(source).name, repeat, play)


def _is_live(options: RunOptions, config: Config) -> bool:
    if options.has_page:
        return True
    if options.as_json or options.runner == "inline" or options.no_console or options.script:
        return False
    return options.pace is not None or bool(config.pace and stdin_is_terminal())


def _play_at_full_speed(options: RunOptions, frontend: Frontend) -> None:
    run, is_silent = frontend.run, options.quiet or options.as_json
    console, steps = None, run.to_end()
    if options.script or not (options.no_console or sys.stdin is None or stdin_is_terminal()):
        script = Script(console := Console(run, frontend.screen.say))
        frontend.load(script)
        piped = () if options.script else piped_lines(lambda: run.clock.interrupted)
        steps = script.play(piped, "standard input")
    with (
        frontend.writing(console),
        progress("Simulating") if is_silent else nullcontext() as update,
    ):
        if update:
            total = (run.config.duration or 0) + 1
            run.sinks.append(lambda events: update(min(run.now, total - 1), total))
        run.drive(steps, options.runner or ("inline" if is_silent else "trio"))
