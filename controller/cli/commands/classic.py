"""`hoistway classic MODEL`: the question-and-answer programs of the five classic systems."""

from contextlib import suppress
from typing import Any

import click

from controller.classic.dialogs import DIALOGS, Dialog
from controller.cli.options import override_options
from controller.cli.terminal import Exit, hint
from controller.outputs import check_inputs, input_files


@click.command("classic")
@click.argument("model", type=click.Choice(list(DIALOGS)))
@override_options
def command(model: str, overrides: dict[str, Any]) -> int:
    """Run a classic system as a question-and-answer program.

    \b
    Examples:
      hoistway classic state_machine --set rules.variant=course
      hoistway classic request_queue --seed 1 --set rules.trace=true
    """
    dialog = Dialog(model, overrides, hint)
    check_inputs(*input_files(dialog.config))
    with suppress(EOFError):
        DIALOGS[model](dialog)
    return Exit.FAILED if dialog.report_violations() else Exit.FINE
