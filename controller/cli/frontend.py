"""The command line's side of one run: its options, its screen, its files and its summary."""

import json
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from attrs import frozen

from controller.cli.screen import Screen
from controller.cli.terminal import Exit, complain, hint, warn
from controller.config.files import read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.schema import PACES, Config
from controller.errors import InputError, PluginError, printable
from controller.events.observer import Router
from controller.events.rendering import text_lines
from controller.interrupts import Guard
from controller.observe.statistics.passengers import PassengerTable
from controller.observe.summary_text import summary_text
from controller.outputs import (
    Output,
    Write,
    atomic_write,
    check_inputs,
    check_outputs,
    input_files,
    keep_earlier,
    streamed,
    writer,
)
from controller.run.console import Console, Script
from controller.run.narration import Narration
from controller.run.recording import Recorder
from controller.run.run import Run, RunnerName

if TYPE_CHECKING:
    from controller.run.real_time import LiveConsole
    from controller.web.page import Page


@frozen
class RunOptions:
    """The values of `run_options`."""

    script: Path | None
    trace: Path | None
    record: Path | None
    passengers: Path | None
    report: Path | None
    as_json: bool
    quiet: bool
    pace: float | None
    no_console: bool
    runner: RunnerName | None
    web: bool
    web_port: int | None

    def __attrs_post_init__(self) -> None:
        if self.pace is not None and not PACES.low <= self.pace <= PACES.high:
            raise InputError(f"--pace: must be from {PACES.low} to {PACES.high:,}, got {self.pace}")
        if self.script and self.no_console:
            raise InputError("--script needs the console that --no-console switches off")

    @property
    def outputs(self) -> list[Path | None]:
        return [self.trace, self.record, self.passengers, self.report]

    @property
    def has_page(self) -> bool:
        return self.web or self.web_port is not None

    @property
    def takes_typing(self) -> bool:
        """Whether a live run reads standard input."""
        return not (self.no_console or self.as_json or sys.stdin is None)

    @property
    def recording_name(self) -> str:
        return str(self.record or "recording.txt")  # as the page offers it


class Frontend:
    """Making it checks the inputs and outputs. Play the run inside `writing`, then `finish`."""

    def __init__(
        self, options: RunOptions, config: Config, title: str, repeat: str, stack: ExitStack
    ) -> None:
        """`repeat` is the command line that plays the recording. `stack` lasts to the very end."""
        self._options, self._title, self._repeat, self._stack = options, title, repeat, stack
        stdout, stderr = writer(sys.stdout, "standard output"), writer(sys.stderr, "standard error")
        if options.as_json:  # a plug-in's prints must not get into the document
            stack.enter_context(redirect_stdout(sys.stderr))
        check_inputs(*input_files(config))
        self.run = Run(config, history=False, warn=lambda text: warn([text]))
        check_outputs(options.outputs, [*input_files(config), options.script])
        self._stdout = Output(stdout, self.run.interrupt)
        self.screen = Screen(
            Output(stderr, self.run.interrupt) if options.as_json else self._stdout
        )
        self.run.on_finding = lambda text: self.screen.say(printable(text))
        self._listener: socket.socket | None = None
        self._page: Page | None = None
        self._own_trace: Path | None = None  # as --trace may name a pipe or a device
        if options.report or options.has_page:
            self._own_trace = Path(stack.enter_context(TemporaryDirectory()), "trace.jsonl")
        if options.has_page:
            from controller.web.server import open_port

            self._listener = stack.enter_context(open_port(options.web_port or 0))

    def load(self, script: Script) -> None:
        """Checks the file of --script, and adds its lines."""
        if path := self._options.script:
            script.load(read_text(path, MAX_SCRIPT_BYTES).splitlines(), str(path))

    @contextmanager
    def writing(self, console: Console | None) -> Iterator[None]:
        """Writes the files and the narration. In the block, Ctrl-C only ends the run."""
        try:
            with Guard(self.run.interrupt, reraise=False), self._writing_files(console):
                if not self._options.as_json:
                    self._narrate(console)
                yield
        except PluginError as error:
            if not self._page:
                raise
            self._page.show_end(failure=str(error))
            complain(str(error))

    @contextmanager
    def listening(self, live: "LiveConsole", single_keys: bool = False) -> Iterator[None]:
        """Joins a live console to the page and the keyboard."""
        if self._listener and self._own_trace:
            from controller.web.page import Page
            from controller.web.server import serving

            self._page = Page(live, self._title, self._own_trace, self._repeat)
            address = self._stack.enter_context(serving(self._page, self._listener))
            hint(f"The building is at {address}")
        with ExitStack() as keyboard:
            if self._options.takes_typing:
                keyboard.enter_context(self.screen.keyboard(live, single_keys))
            yield

    def finish(self) -> int:
        """Prints the summary, writes the report, and returns the exit status."""
        status = Exit.FAILED if self.run.ending == "plugin_failed" else self._write_results()
        if self._page and self._page.outlasts_run and status != Exit.INTERRUPTED:
            typed = self.screen.plain_lines() if self._options.takes_typing else None
            self._page.wait_until_left(typed, hint)
        return status

    @contextmanager
    def _writing_files(self, console: Console | None) -> Iterator[None]:
        """Writes them while the block plays the run. A failed write stops it and is raised last."""
        run, record, passengers = self.run, self._options.record, self._options.passengers
        outputs: list[Output] = []

        def open_file(file: AbstractContextManager[Write]) -> Write:
            outputs.append(Output(files.enter_context(file), run.interrupt))
            return outputs[-1].write

        def write_traces(text: str) -> None:
            for write in traces:
                write(text)

        with ExitStack() as files:
            if record:  # what was typed live cannot be made again
                keep_earlier(record, hint)
            paths = filter(None, (self._options.trace, self._own_trace))
            if traces := [open_file(streamed(path)) for path in paths]:
                run.trace_to(write_traces)
            if record:
                recorder = Recorder(open_file(streamed(record)), console, self._repeat)
                run.sinks.append(Router(recorder))
            if passengers:
                write_rows = open_file(atomic_write(passengers))
                table = PassengerTable(run.config, run.inputs.arrivals, write_rows)
                run.audit.statistics.recorders.append(table.add)
            with run:
                yield
            if passengers:
                table.finish()
            for output in outputs:
                output.raise_error()
            if passengers and run.ending == "interrupted":
                keep_earlier(passengers, hint)

    def _narrate(self, console: Console | None) -> None:
        narration = Narration(self.run.model, text_lines(self.screen.write))
        if console:
            console.narration = narration
            narration.switch("brief" if console.interactive else "full")
        if self._options.quiet:
            narration.switch("off")
        self.run.sinks.append(narration)

    def _write_results(self) -> int:
        run, options = self.run, self._options
        summary, cut_short = run.summary, run.ending == "interrupted"
        if self._page:
            self._page.show_end()
        if options.as_json:
            self._stdout.write(json.dumps(summary, indent=2) + "\n")
        else:
            text = summary_text(summary, run.config, run.audit.checks_rules)
            self._stdout.write(f"{text}\n" if options.quiet else f"\n{text}\n")
        if options.report and self._own_trace:
            write_report(self._own_trace, options.report, self._title, cut_short, run.warnings)
        self._stdout.raise_error()  # last, as a reader that has gone must not cost the files
        if cut_short:
            return Exit.INTERRUPTED
        return Exit.FAILED if summary.violations else Exit.FINE


def write_report(
    trace: Path,
    out: Path,
    title: str,
    cut_short: bool = False,
    warnings: Sequence[str] | None = None,
    quietly: bool = False,
) -> None:
    """Writes the page of a run. A trace records no `warnings`, but the config's are found again."""
    from controller.report.run_facts import RememberedTrace  # slow to import, with Jinja
    from controller.report.run_page import run_page

    file = RememberedTrace.open(trace)
    page = run_page(file, title, file.config.warnings if warnings is None else warnings)
    warn(file.warnings)
    with atomic_write(out) as write:
        for piece in page:
            write(piece)
        if cut_short:
            keep_earlier(out, hint)
    if not quietly:
        hint(f"Wrote {out}; open it in a browser.")
