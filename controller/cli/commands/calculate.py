"""`hoistway calculate`: the up-peak figures of each bank, without a run."""

import json
from pathlib import Path

import click

from controller.cli.document import DocumentFiles, table_option
from controller.cli.options import json_option, report_option, set_option, workbook_option
from controller.cli.terminal import warn
from controller.config.loading import config_path, load_config, parse_setting
from controller.design.calculation import Calculation
from controller.design.zoning import zonings
from controller.errors import InputError, blaming
from controller.outputs import atomic_write, check_inputs, check_outputs, input_files
from controller.report.calculation import calculation_document, zoning_document
from controller.report.document_text import to_text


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
@table_option
def command(
    source: str,
    riders: float | None,
    zones: int | None,
    interval: float | None,
    settings: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    workbook: Path | None,
    table: Path | None,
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
    check_inputs(config_path(source))
    config = load_config(source, dict(map(parse_setting, settings)))
    config.require_seconds("a tick model has no speeds or door times to calculate with")
    files = DocumentFiles(report, workbook, table)
    check_outputs(files.paths, input_files(config))
    files.check([config])
    warn(warnings := [f"{source}: {warning}" for warning in config.warnings])
    calculation = Calculation.of(config, riders)
    if zones is None:
        answer, document = calculation.to_json(), calculation_document(calculation)
    else:
        with blaming("--zones"):
            found = zonings(config, zones, riders, interval)
        answer, document = calculation.to_json() | found.to_json(), zoning_document(found)
    for path, content in files.contents(document, warnings):
        with atomic_write(path) as write:
            write(content)
    print(json.dumps(answer, indent=2) if as_json else to_text(document))
