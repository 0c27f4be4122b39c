"""What `compare`, `assess` and `size` share: the options, the running, and the way they end."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import click

from controller.cli.document import DocumentFiles, table_option
from controller.cli.options import OUTPUT, combined, json_option, override_options, report_option
from controller.cli.terminal import Exit, complain, hint, progress, warn
from controller.config.loading import config_path, parse_value
from controller.errors import ArgumentError, InputError, quoted
from controller.observe.statistics.passengers import csv_line
from controller.outputs import atomic_write, check_inputs, check_outputs, keep_earlier
from controller.processes import kill_orphans_at_exit
from controller.report.document import Document
from controller.report.document_text import to_text
from controller.shell import value_text
from controller.studies.executor import WorkersLostError
from controller.studies.runs import open_executor, warnings_of
from controller.studies.schedule import Progress
from controller.studies.study import CRITERIA_RUNS, MAX_JOBS, MAX_RUNS, RUNS, Study, StudyPlan
from controller.studies.variants import Axis, Choice
from controller.version import COMPILED

FAILURES_SHOWN = 10
LONG_STUDY_S = 60
PACE_KNOWN_AFTER_S = 15  # sooner, the runs that are nearly done would make it look too slow
COMPILE_HINT = (
    "This study is likely to take over a minute. The compiled build is several times as quick; it "
    "needs a C compiler. In the project's folder, run: HOISTWAY_COMPILE=1 pip install ."
)
_FLAGS = {"figures": "--figure", "limits": "--limit", "seeds": "--runs"}  # the others are alike

S = TypeVar("S", bound=Study)

study_options = combined(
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
    table_option,
    override_options,
)


def parse_axis(text: str) -> Axis:
    """Reads `KEY=A,B`. A comma inside a TOML list, table or string separates nothing."""
    key, equals, rest = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--vary {quoted(text)}: expected KEY=A,B, such as elevators.count=4,5")
    values, unclosed = [], ""
    for piece in rest.split(","):
        value = (unclosed + piece).strip()
        if value.startswith(tuple("[{\"'")) and parse_value(value) == value:
            unclosed += f"{piece},"
        else:
            values.append(value)
            unclosed = ""
    if unclosed:
        raise InputError(f"--vary {quoted(text)}: {quoted(unclosed[:-1])} is not valid TOML")
    if "" in values:
        raise InputError(f"--vary {quoted(text)}: a value is missing")
    return Axis(key.strip(), tuple(Choice(v, parse_value(v), parse_value(v)) for v in values))


def run_study(
    study_of: Callable[[StudyPlan], S],
    document_of: Callable[[S], Document],
    *,
    origin: str,
    overrides: dict[str, Any],
    runs: int | None,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
    csv: Path | None,
    cpu_time: bool,
    report: Path | None,
    table: Path | None,
    workbook: Path | None = None,
    vary: tuple[str, ...] = (),
) -> Exit:
    """Plans a study, runs it, and writes and prints its answer."""
    if jobs is not None and cluster is not None:
        raise InputError("give either --jobs or --cluster, not both")
    if cpu_time and not csv:
        raise InputError("--cpu-time is a column of the CSV; add --csv FILE")
    axes, files = list(map(parse_axis, vary)), DocumentFiles(report, workbook, table)
    plan = StudyPlan(origin=origin, overrides=overrides, axes=axes, runs=runs, cpu_time=cpu_time)
    check_inputs(config_path(origin))
    kill_orphans_at_exit()  # planning checks a plug-in by making it here
    with _stdout_to_stderr(), _naming_options():
        study = study_of(plan)
    check_outputs([csv, *files.paths], plan.input_files)
    files.check(plan.configs)
    warn(plan.warnings)
    cut_short, told = _run(study, jobs, cluster)
    if cut_short and not study.samples:  # a search had yet to choose its first design
        return cut_short
    warn(late := [text for text in warnings_of(study.samples) if text not in plan.warnings])
    for line in (failures := _failures(study)):
        complain(line)
    document = document_of(study)
    try:  # the files first: a reader of stdout that has gone must not cost them
        if not cut_short or any(sample.summaries for sample in study.samples):
            contents = files.contents(document, [*plan.warnings, *told, *late, *failures])
            for path, content in chain([(csv, _csv_text(study))] if csv else [], contents):
                with atomic_write(path) as write:
                    write(content)
                    if cut_short:
                        keep_earlier(path, hint)
        elif csv or files.paths:
            hint("No run had finished, so no file is written.")
    finally:
        if as_json:
            head = {"config": origin, "overrides": overrides, "complete": not cut_short}
            print(json.dumps(head | study.to_json(), indent=2, default=str))
        else:
            print(to_text(document))
    return cut_short or (Exit.FAILED if failures or document.passes is False else Exit.FINE)


@contextmanager
def _naming_options() -> Iterator[None]:
    try:
        yield
    except ArgumentError as error:
        flag = _FLAGS.get(error.name, f"--{error.name.replace('_', '-')}")
        raise InputError(f"{flag}: {error.problem}") from None


def _run(study: Study, jobs: int | None, cluster: str | None) -> tuple[Exit | None, list[str]]:
    """Makes the runs. If Ctrl-C or the cluster cuts that short, returns the status and the news."""
    with _stdout_to_stderr(), open_executor(jobs, cluster) as executor:
        try:
            with progress("Simulating") as update:
                # A cluster's workers have builds of their own.
                study.run(executor, update if COMPILED or cluster else with_compile_hint(update))
        except KeyboardInterrupt:
            hint(text := "Interrupted. The runs that had finished are kept.")
            return Exit.INTERRUPTED, [text]
        except WorkersLostError as error:
            complain(text := f"{error}; the runs that had finished are kept")
            return Exit.FAILED, [text]
    return None, []


def with_compile_hint(update: Progress, clock: Callable[[], float] = time.monotonic) -> Progress:
    """Adds to a progress bar a hint, given once, if the pace so far makes the study a long one."""
    began, is_told = clock(), False

    def watch(done: int, total: int) -> None:
        nonlocal is_told
        spent = clock() - began
        if not is_told and spent >= PACE_KNOWN_AFTER_S and spent * total / done > LONG_STUDY_S:
            is_told = True
            hint(COMPILE_HINT)
        update(done, total)

    return watch


def _failures(study: Study) -> list[str]:
    lines = [
        f"{sample.variant.label}, seed {seed}: {problem}\n"
        f"  repeat it with: {study.repeat_command(sample, seed)}"
        for sample in study.samples
        for seed, problem in sample.problems.items()
    ]
    if (more := len(lines) - FAILURES_SHOWN) > 0:
        lines[FAILURES_SHOWN:] = [f"and {more:,} more; --csv and --json list them all"]
    return lines


def _csv_text(study: Study) -> str:
    """A setting is written as `--set` reads it, and so is true or false."""
    runs = [(sample, seed) for sample in study.samples for seed in sample.outcomes]
    lines = [csv_line([*study.rows[0], "command"])]
    for (sample, seed), row in zip(runs, study.rows, strict=True):
        cells = [
            value_text(cell)
            if isinstance(cell, bool) or (column in sample.variant.settings and cell is not None)
            else cell
            for column, cell in row.items()
        ]
        lines.append(csv_line([*cells, study.repeat_command(sample, seed)]))
    return "".join(lines)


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
