"""What `compare`, `assess` and `size` share: the options, the running, and the way they end."""

import json
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click
from attrs import define, field

from controller import shell
from controller.cli.options import OUTPUT, json_option, override_options, report_option
from controller.cli.studies.output import Findings, csv_text, failure_lines, findings_text
from controller.cli.terminal import Exit, complain, hint, progress, warn
from controller.config.loading import config_path
from controller.errors import InputError, printable
from controller.outputs import atomic_write, check_inputs, check_outputs, input_files, keep_earlier
from controller.run.interrupts import interruptible
from controller.shell import set_options
from controller.studies.plan import CRITERIA_RUNS, MAX_JOBS, MAX_RUNS, RUNS, Plan
from controller.studies.plugin_files import source_files
from controller.studies.processes import end_strays_at_exit
from controller.studies.runs import (
    Job,
    Outcome,
    Workers,
    WorkersLostError,
    local_workers,
    warnings_of,
)
from controller.studies.variants import Variant, parse_axis

_OPTIONS: list[Callable[[Any], Any]] = [
    click.option(
        "--runs",
        type=click.IntRange(1, MAX_RUNS),
        metavar="N",
        help=f"Seeds for each variant.  [default: {RUNS}; {CRITERIA_RUNS} for a set of criteria]",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, MAX_JOBS),
        metavar="N",
        help="Local processes.  [default: one per core]",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler there instead."),
    json_option,
    click.option("--csv", type=OUTPUT, help="Write a row per run."),
    click.option("--cpu-time", is_flag=True, help="Add each run's CPU seconds to the CSV."),
    report_option,
    override_options,
    interruptible(),
]


def study_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@define(kw_only=True)
class Study(Plan):
    """Its warnings go to stderr at once. A report must say them too."""

    vary: tuple[str, ...] = ()  # as it was typed
    jobs: int | None
    cluster: str | None
    as_json: bool
    csv: Path | None
    cpu_time: bool
    report: Path | None
    workbook: Path | None = None
    cut_short: Exit | None = field(default=None, init=False)

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Study":
        if options["jobs"] is not None and options["cluster"] is not None:
            raise InputError("give either --jobs or --cluster, not both")
        if options["cpu_time"] and not options["csv"]:
            raise InputError("--cpu-time is a column of the CSV; add --csv FILE")
        return cls(axes=list(map(parse_axis, options.get("vary", ()))), **options)

    @property
    def source(self) -> str:
        return str(self.origin)

    def warn(self, texts: Iterable[str]) -> None:
        told = len(self.told)
        super().warn(texts)
        warn(self.told[told:])

    def _grid(self, overrides: Mapping[str, Any], more_inputs: Sequence[Path]) -> list[Variant]:
        check_inputs(config_path(self.source))
        end_strays_at_exit()  # a plug-in is checked by making it here
        with _stdout_to_stderr():
            variants = super()._grid(overrides, more_inputs)
        configs = [variant.inputs.config for variant in variants]
        inputs = [
            path for config in configs for path in (*input_files(config), *source_files(config))
        ]
        check_outputs([self.csv, self.report, self.workbook], [*inputs, *more_inputs])
        return variants

    def run(self, work: Callable[[Workers], None]) -> None:
        """Do the work, or as much of it as Ctrl-C and the cluster allow."""
        with _stdout_to_stderr(), ExitStack() as stack:
            workers = local_workers(self.jobs)
            if self.cluster is not None:
                from controller.studies.cluster import cluster_workers

                workers = stack.enter_context(cluster_workers(self.cluster))
            try:
                with progress("Simulating") as update:
                    work(_counting(workers, update))
            except KeyboardInterrupt:
                self.told.append("Interrupted. The runs that had finished are kept.")
                hint(self.told[-1])
                self.cut_short = Exit.INTERRUPTED
            except WorkersLostError as error:
                self.told.append(f"{error}; the runs that had finished are kept")
                complain(self.told[-1])
                self.cut_short = Exit.FAILED

    def finish(
        self,
        findings: Findings,
        document: Mapping[str, Any],
        page: Callable[[], str],
        workbook: Callable[[], bytes] = bytes,
    ) -> Exit:
        samples = findings.samples
        self.warn(warnings_of(samples))
        failures = failure_lines(self.source, samples)
        for line in failures:
            complain(line)
        # The files first: a reader of stdout that has gone must not cost them.
        try:
            self._write_files(findings, page, workbook)
        finally:
            if self.as_json:
                head = {"config": self.source, "overrides": self.overrides}
                answer = {**head, "complete": self.cut_short is None, **document}
                print(json.dumps(answer, indent=2, default=str))
            else:
                print(printable(findings_text(findings)))
        return self.cut_short or (Exit.FAILED if failures else Exit.FINE)

    def warnings(self, findings: Findings) -> list[str]:
        """All that the terminal is told beside the findings."""
        return [*self.told, *failure_lines(self.source, findings.samples)]

    def command_line(self, findings: Findings) -> str:
        """Without --jobs and --cluster, which do not change the answer."""
        name, *more = findings.command
        words = ["hoistway", name, self.source, *more, "--runs", str(self.runs or RUNS)]
        for text in self.vary:
            words += ["--vary", text]
        return shell.join([*words, *set_options(self.overrides)])

    def _write_files(
        self, findings: Findings, page: Callable[[], str], workbook: Callable[[], bytes]
    ) -> None:
        if self.cut_short and not any(sample.summaries for sample in findings.samples):
            if self.csv or self.report or self.workbook:
                hint("No run had finished, so no file is written.")
            return
        if self.csv:
            self._write(self.csv, csv_text(self.source, findings, self.cpu_time))
        if self.report:
            self._write(self.report, page())
        if self.workbook:
            self._write(self.workbook, workbook())

    def _write(self, path: Path, content: str | bytes) -> None:
        with atomic_write(path) as write:
            write(content)
            if self.cut_short:
                keep_earlier(path, hint)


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
