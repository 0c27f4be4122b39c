"""The options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from controller.cli.terminal import warn
from controller.config.limits import MAX_LAB_CARS
from controller.config.loading import parse_setting
from controller.config.schema import RuleName, RuleSet
from controller.errors import InputError
from controller.lab.driver import FIRST_PORT, LAST_PORT

Decorator = Callable[[Callable[..., int]], Callable[..., int]]


class _Output(click.Path):
    """A file to write. Its name must not mislead Excel about whether it is a workbook."""

    def __init__(self, workbook: bool) -> None:
        super().__init__(readable=False)
        self.name, self._workbook = "file", workbook

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(value)
        named_so = path.suffix.lower() == ".xlsx"
        if self._workbook and not named_so:
            raise InputError(f"--workbook {path}: end its name in .xlsx, or it will not open")
        if named_so and not self._workbook:
            warn([f"{path} will be text, not a workbook; a table opens in Excel if named .csv"])
        return path


FILE = click.Path(path_type=Path, readable=False)
OUTPUT, WORKBOOK = _Output(workbook=False), _Output(workbook=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Set a config key."
)
report_option = click.option("--report", type=OUTPUT, help="Write an HTML report.")
workbook_option = click.option(
    "--workbook", type=WORKBOOK, help="Write the report's tables as an .xlsx workbook."
)
runner_option = click.option(
    "--runner",
    type=click.Choice(["trio", "inline"]),
    help="inline is faster; the events are the same.  [default: trio, if it narrates or is live]",
)


def combined(*options: Decorator) -> Decorator:
    """Returns one decorator that adds all these options, in this order."""

    def add_all(command: Callable[..., int]) -> Callable[..., int]:
        for option in reversed(options):
            command = option(command)
        return command

    return add_all


def override_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add --seed, --duration and --set. The command gets them as one dict, `overrides`."""

    @click.option("--seed", type=int, metavar="N", help="The same seed gives the same run.")
    @click.option("--duration", type=float, metavar="S", help="When the arrivals stop.")
    @set_option
    @wraps(command)
    def with_overrides(
        seed: int | None, duration: float | None, settings: tuple[str, ...], **others: Any
    ) -> int:
        overrides = dict(map(parse_setting, settings))
        flags = {"seed": seed, "duration": duration}
        overrides |= {key: value for key, value in flags.items() if value is not None}
        return command(overrides=overrides, **others)

    return with_overrides


web_options = combined(
    click.option("--web", is_flag=True, help="Run live, with a page to watch and click."),
    click.option(
        "--web-port",
        type=click.IntRange(0, LAST_PORT),
        metavar="N",
        help="For that page.  [default: a free one]",
    ),
    click.option("--no-browser", is_flag=True, help="Only print that page's address."),
)
# The console and the outputs of one run.
run_options = combined(
    click.option("--script", type=FILE, metavar="FILE", help="Take console lines from a file."),
    click.option("--trace", type=OUTPUT, help="Write every event as JSON Lines."),
    click.option("--record", type=OUTPUT, help="Write the commands as a script."),
    click.option("--passengers", type=OUTPUT, help="Write each person's times as CSV."),
    report_option,
    json_option,
    click.option("--quiet", is_flag=True, help="Print the summary only."),
    click.option(
        "--pace", type=float, metavar="X", help="Run live, at X simulated seconds a second."
    ),
    click.option("--no-console", is_flag=True, help="Run at full speed and leave stdin alone."),
    runner_option,
    web_options,
)


def rules_option(required: bool = False) -> Decorator:
    choice = click.Choice(get_args(RuleSet))
    return click.option(
        "--rules", type=choice, required=required, help="The lab's rules to judge by."
    )


algorithm_option = click.option(
    "--algorithm",
    metavar="FILE.py:Name",
    help="Your own, or the name of a built-in one; sets dispatch.algorithm.",
)
program_option = click.option(
    "--program", metavar="FILE.py:Name", help="A lab controller, to run in virtual time."
)
cars_option = click.option(
    "--cars", type=click.IntRange(1, MAX_LAB_CARS), metavar="N", help="Sets elevators.count."
)
controller_option = click.option(
    "--controller",
    metavar="COMMAND",
    help="Starts your controller, once for each car; {port} and {id} are filled in.",
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, LAST_PORT),
    default=FIRST_PORT,
    metavar="N",
    help=f"The port of car 1; the others follow.  [default: {FIRST_PORT}]",
)
waive_option = click.option(
    "--waive",
    multiple=True,
    type=click.Choice(get_args(RuleName)),
    metavar="RULE",
    help="Make a breach of this rule a warning.",
)
only_option = click.option(
    "--only", multiple=True, metavar="NAME", help="A scenario, or a rule's scenarios."
)


def lab_settings(
    rules: str | None, program: str | None, cars: int | None = None, waive: Sequence[str] = ()
) -> dict[str, Any]:
    """Returns the overrides that the lab's options stand for."""
    settings: dict[str, Any] = {"lab.rules": rules, "lab.program": program, "elevators.count": cars}
    settings["lab.waive"] = list(waive) or None
    return {key: value for key, value in settings.items() if value is not None}
