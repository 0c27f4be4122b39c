"""The entry point: pick the command, and turn every expected failure into one message."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from controller.cli.terminal import Exit, complain
from controller.errors import InputError, PluginError
from controller.interrupts import interruptible
from controller.version import COMPILED, __version__

# With the line that `--help` has for each, so that it need not import them all.
COMMANDS = {
    "run": "Run a building.",
    "configs": "List the shipped configs, criteria and examples, or print one.",
    "challenge": "List the challenges, read one, or try your algorithm on it.",
    "classic": "Run a classic system as a question-and-answer program.",
    "replay": "Run a trace again, and name the first difference.",
    "make-test": "Turn a recording into a pytest file.",
    "report": "Turn a trace into one HTML page that works offline.",
    "explain": "Say why a person waited so long.",
    "survey": "Show an arrivals file's demand, and write it as a profile.",
    "import": "Turn an Elevate project into a config.",
    "calculate": "Work out each bank's round trip, interval and capacity.",
    "compare": "Run variants on the same people, and say which is better.",
    "assess": "Judge each bank in each case of a set of criteria.",
    "size": "Find the fewest cars that meet criteria, or your own limits.",
    "fuzz": "Try random presses and faults, and shrink a failure.",
    "serve": "Stand in for the lab's hardware, with a TCP port for each car.",
    "judge": "Try a lab controller in scenarios, and judge each rule.",
    "grade": "Build and judge the lab controllers of a whole class.",
    "drive": "Run a lab program over TCP, against `serve` or real hardware.",
}
# At Python's 700, the collector goes over the modules again and again while they are imported.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    """Imports only the command that is used. With no command's name first, it is `run`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        module = import_module(f"controller.cli.commands.{name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "--help", "-h", "--version"):
            args = ["run", *args]
        return super().parse_args(ctx, args or ["--help"])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="CONFIG | COMMAND [ARGS]...",
)
@click.version_option(f"{__version__} (compiled)" if COMPILED else __version__)
def hoistway() -> None:
    """An elevator controller simulator that repeats exactly.

    \b
    Examples:
      hoistway three_floor         watch a building and press its buttons
      hoistway challenge           write a dispatcher, a step at a time
      hoistway office --quiet      two hours of morning traffic, summed up
      hoistway configs             list the buildings that come with it
      hoistway run --help          the options of a run
    """


def main() -> NoReturn:
    """Set up the process, run the command, and exit with its status."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # For `package.module:Name` in the working folder. Last, so a user's random.py hides nothing.
    sys.path.append("")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = _run(sys.argv[1:])
    if status == Exit.INTERRUPTED:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # another Ctrl-C has nothing left to stop
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Or Python would try again on its way out, and print its own complaint.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    """Returns the command's exit status, having printed any error."""
    try:
        with interruptible(), hoistway.make_context("hoistway", arguments) as context:
            status = hoistway.invoke(context)
        sys.stdout.flush()
        return int(status or Exit.FINE)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except InputError as error:
        complain(str(error))
        return Exit.BAD_INPUT
    except PluginError as error:
        complain(str(error))
        return Exit.FAILED
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.CLOSED_PIPE
    except OSError as error:
        complain(f"{error.filename or 'output'}: {error.strerror or error}")
        return Exit.BAD_INPUT
