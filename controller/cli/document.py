"""The files that a command writes from its `Document`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from attrs import evolve, frozen
from click.core import ParameterSource

from controller import shell
from controller.cli.options import FILE
from controller.config.schema import Config
from controller.errors import InputError
from controller.report.document import Document
from controller.report.document_text import to_latex, to_markdown
from controller.report.logo import logo_address

_TABLE_FORMATS: dict[str, Callable[[Document], str]] = {".md": to_markdown, ".tex": to_latex}
# These options do not change the answer.
_NOT_REPEATED = ("jobs", "cluster", "as_json", "csv", "cpu_time", "report", "workbook", "table")


def _check_ending(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    if path and path.suffix.lower() not in _TABLE_FORMATS:
        raise InputError(f"--table {path}: end its name in .md for Markdown, or .tex for LaTeX")
    return path


table_option = click.option(
    "--table",
    type=FILE,
    metavar="FILE",
    callback=_check_ending,
    help="Write the table as Markdown (.md) or LaTeX (.tex).",
)


@frozen
class DocumentFiles:
    report: Path | None
    workbook: Path | None
    table: Path | None

    @property
    def paths(self) -> list[Path]:
        return list(filter(None, (self.report, self.workbook, self.table)))

    def check(self, configs: Sequence[Config]) -> None:
        """Refuses now what would cost a report after its study has run."""
        if self.report:
            for project in dict.fromkeys(config.project for config in configs):
                logo_address(project)

    def contents(
        self, document: Document, warnings: Sequence[str]
    ) -> Iterator[tuple[Path, str | bytes]]:
        """Renders each file. `warnings` went to stderr, and every file must give them too."""
        document = evolve(document, command=_command(), warnings=warnings)
        if self.table:
            yield self.table, _TABLE_FORMATS[self.table.suffix.lower()](document)
        if self.report:
            from controller.report.document_page import to_html  # Jinja is slow to import

            yield self.report, to_html(document)
        if self.workbook:
            from controller.report.workbook import to_workbook  # and so is openpyxl

            yield self.workbook, to_workbook(document)


def _command() -> str:
    """Returns the command that is running, with the options that were typed."""
    context = click.get_current_context()
    words = ["hoistway", str(context.info_name)]
    for option in context.command.params:
        name = str(option.name)
        if name in _NOT_REPEATED or context.get_parameter_source(name) is ParameterSource.DEFAULT:
            continue
        flag = option.opts[:1] if isinstance(option, click.Option) else []
        given = context.params[name]
        for value in given if option.multiple or option.nargs == -1 else [given]:
            words += [*flag, f"{value:.12g}" if isinstance(value, float) else str(value)]
    return shell.join(words)
