from contextlib import ExitStack
from typing import Any

import click

from controller.cli.interrupts import interruptible
from controller.cli.options import (
    lab_settings,
    override_options,
    program_option,
    rules_option,
    run_options,
)
from controller.cli.run_command import RunCommand


@click.command("run")
@click.argument("source", metavar="CONFIG")
@run_options
@program_option
@rules_option()
@override_options
def command(
    source: str, program: str | None, rules: str | None, overrides: dict[str, Any], **flags: Any
) -> int:
    """Run a building. The word `run` may be left out.

    CONFIG is a TOML file, or a name from `hoistway configs`.

    \b
    Examples:
      hoistway three_floor --record mine.txt
      hoistway office --set elevators.count=5 --quiet --report office.html
    """
    overrides |= lab_settings(rules, program)
    with interruptible() as interrupts, ExitStack() as stack:
        return RunCommand(stack, source, overrides, **flags).go(interrupts)
