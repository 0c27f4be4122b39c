"""What `compare` and `size` share: the options, the running, and the way they end."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click
from attrs import define, field

from controller.cli.options import FILE, json_option, override_options
from controller.cli.outputs import check_outputs, input_files
from controller.cli.recording import value_text
from controller.cli.study_output import Findings, csv_text, failure_lines, findings_text
from controller.cli.terminal import Exit, complain, hint, on_interrupt, printable, progress, warn
from controller.errors import InputError
from controller.studies.plugin_files import source_files
from controller.studies.runs import (
    MAX_RUNS,
    Job,
    Outcome,
    Sample,
    Workers,
    WorkersLostError,
    local_workers,
)
from controller.studies.variants import Variant, grid, parse_axis

if TYPE_CHECKING:
    from controller.report.study_page import IntervalChart

MAX_JOBS = 256

_OPTIONS: list[Callable[[Any], Any]] = [
    click.option(
        "--runs",
        type=click.IntRange(1, MAX_RUNS),
        default=10,
        show_default=True,
        metavar="N",
        help="Seeds for each variant.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, MAX_JOBS),
        metavar="N",
        help="Local processes.  [default: one per core]",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler there instead."),
    json_option,
    click.option("--csv", type=FILE, metavar="FILE", help="Write a row per run."),
    click.option("--report", type=FILE, metavar="FILE", help="Write an HTML report."),
    override_options,
]


def study_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@define(kw_only=True)
class Study:
    source: str
    overrides: dict[str, Any]
    vary: tuple[str, ...]
    runs: int
    jobs: int | None
    cluster: str | None
    as_json: bool
    csv: Path | None
    report: Path | None
    cut_short: Exit | None = field(default=None, init=False)

    def variants(self) -> list[Variant]:
        """All of them, checked, and the output files too."""
        if self.jobs is not None and self.cluster is not None:
            raise InputError("give either --jobs or --cluster, not both")
        with _stdout_to_stderr():
            variants = grid(self.source, self.overrides, [parse_axis(text) for text in self.vary])
        configs = [variant.inputs.config for variant in variants]
        inputs = [
            path for config in configs for path in (*input_files(config), *source_files(config))
        ]
        check_outputs([self.csv, self.report], inputs)
        warn(dict.fromkeys(text for variant in variants for text in variant.inputs.warnings))
        return variants

    def run(self, work: Callable[[Workers], None]) -> None:
        """Do the work, or as much of it as Ctrl-C and the cluster allow."""
        with _stdout_to_stderr(), on_interrupt(_raise_interrupt), ExitStack() as stack:
            workers = local_workers(self.jobs)
            if self.cluster is not None:
                from controller.studies.cluster import cluster_workers

                workers = stack.enter_context(cluster_workers(self.cluster))
            try:
                with progress("Simulating") as update:
                    work(_counting(workers, update))
            except KeyboardInterrupt:
                hint("Interrupted. The runs that had finished are kept.")
                self.cut_short = Exit.INTERRUPTED
            except WorkersLostError as error:
                complain(f"{error}; the runs that had finished are kept")
                self.cut_short = Exit.FAILED

    def finish(
        self,
        findings: Findings,
        document: Mapping[str, Any],
        charts: Callable[[], Sequence["IntervalChart"]],
    ) -> Exit:
        samples = findings.samples
        for line in failure_lines(self.source, samples):
            complain(line)
        # The files first: a reader of stdout that has gone must not cost them.
        try:
            self._write_files(findings, charts)
        finally:
            if self.as_json:
                head = {"config": self.source, "overrides": self.overrides}
                whole = {**head, "complete": self.cut_short is None, **document}
                print(json.dumps(whole, indent=2, default=str))
            else:
                print(printable(findings_text(findings)))
        return self.cut_short or (Exit.FAILED if any(map(_went_wrong, samples)) else Exit.FINE)

    def _write_files(
        self, findings: Findings, charts: Callable[[], Sequence["IntervalChart"]]
    ) -> None:
        if self.csv:
            _write(self.csv, csv_text(self.source, findings))
        if self.report:
            from controller.report.study_page import study_page

            title = f"{findings.command[0].capitalize()}: {Path(self.source).name}"
            verdicts = [*findings.verdicts, *findings.notes]
            command = self._command_line(*findings.command)
            page = study_page(title, command, verdicts, findings.heads, findings.rows, charts())
            _write(self.report, page)

    def _command_line(self, name: str, *more: str) -> str:
        """Without --jobs and --cluster, which do not change the answer."""
        words = ["hoistway", name, self.source, *more, "--runs", str(self.runs)]
        for text in self.vary:
            words += ["--vary", text]
        for key, value in self.overrides.items():
            words += ["--set", f"{key}={value_text(value)}"]
        return shlex.join(words)


def _went_wrong(sample: Sample) -> bool:
    return bool(sample.errors or sample.violated)


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    except OSError as error:
        error.filename = str(path)
        raise


def _raise_interrupt() -> NoReturn:
    raise KeyboardInterrupt


def _counting(workers: Workers, update: Callable[[float, float], None]) -> Workers:
    def counted(jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
        with closing(workers(jobs)) as outcomes:
            for done, outcome in enumerate(outcomes, 1):
                yield outcome
                update(done, len(jobs))

    return counted


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keeps a plug-in's prints out of the answer, even those of a library or a child process."""
    stdout, saved = sys.stdout, os.dup(1)
    stdout.flush()
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
