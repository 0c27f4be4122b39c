"""`hoistway calculate`: the up-peak figures of each bank, without a run."""

import json
from pathlib import Path

import click

from controller.analysis.calculation.banks import check_riders
from controller.analysis.calculation.results import Results
from controller.analysis.calculation.text import NO_TICKS, sheet, sheet_text
from controller.analysis.zoning.text import zonings_document, zonings_text
from controller.analysis.zoning.zonings import zonings
from controller.cli.options import json_option, report_option, set_option, workbook_option
from controller.cli.terminal import warn
from controller.config.loading import config_path, load_config, parse_setting
from controller.errors import InputError, blaming, printable
from controller.outputs import check_inputs


@click.command("calculate")
@click.argument("source", metavar="CONFIG")
@click.option(
    "--riders", type=float, metavar="P", help="On a deck; may be a fraction.  [default: full]"
)
@click.option("--zones", type=int, metavar="N", help="Find the best ways to make so many zones.")
@click.option(
    "--interval",
    type=float,
    metavar="S",
    help="The longest that a zone may have.  [default: 30; hotel 40; residential 60]",
)
@set_option
@json_option
@report_option
@workbook_option
def command(
    source: str,
    riders: float | None,
    zones: int | None,
    interval: float | None,
    settings: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    workbook: Path | None,
) -> None:
    """Work out each bank's round trip, interval and capacity.

    \b
    Examples:
      hoistway calculate zoned_office
      hoistway calculate office --riders 12.8 --set elevators.speed=4
      hoistway calculate tower --zones 3
    """
    if interval is not None and zones is None:
        raise InputError("--interval is the limit for --zones; give that too")
    check_riders(riders)
    check_inputs(config_path(source))
    overrides = dict(map(parse_setting, settings))
    config = load_config(source, overrides)
    config.require_seconds(NO_TICKS)
    warn(warnings := [f"{source}: {warning}" for warning in config.warnings])
    with blaming("--zones"):
        found = None if zones is None else zonings(config, zones, riders, interval)
    if report or workbook:
        from controller.cli.calculated import write_reports

        given = {"--riders": riders, "--zones": zones, "--interval": interval}
        options = [word for key, n in given.items() if n for word in (key, f"{n:.12g}")]
        write_reports(
            [source, *options], overrides, config, found, riders, warnings, report, workbook
        )
    if as_json:
        document = Results.of(config, riders).document()
        print(json.dumps(document | (zonings_document(found) if found else {}), indent=2))
    else:
        print(printable(zonings_text(found) if found else sheet_text(sheet(config, riders))))
