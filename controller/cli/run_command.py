"""One run from the command line, with its console and its output files."""

import json
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from attrs import define, field

from controller.analysis.summary_text import summary_text
from controller.cli.interrupts import Interrupts
from controller.cli.narration import narration_sink
from controller.cli.stdin import Lines, script_from_stdin, stdin_is_terminal
from controller.cli.terminal import Exit, complain, hint, progress, warn
from controller.config.files import read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.loading import config_path, load_config
from controller.config.schema import PACES, Config
from controller.errors import InputError, PluginError, printable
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
from controller.run.recording import Recorder
from controller.shell import command_line
from controller.simulation.inputs import read_inputs
from controller.simulation.run import OpenRun
from controller.simulation.running import Runner
from controller.simulation.simulation import Simulation
from controller.trace.observer import Router
from controller.trace.rendering import json_lines

if TYPE_CHECKING:
    from controller.cli.live.page import Page
    from controller.cli.live.screen import Screen
    from controller.simulation.console import Console


@define(eq=False)
class RunCommand:
    stack: ExitStack
    source: str
    overrides: dict[str, Any]
    script: Path | None
    trace: Path | None
    record: Path | None
    passengers: Path | None
    report: Path | None
    as_json: bool
    quiet: bool
    pace: float | None
    no_console: bool
    runner: Runner
    web: bool
    web_port: int | None
    page: "Page | None" = None
    typed: Lines | None = None  # standard input, if a live run has begun to read it as plain lines
    _web_listener: socket.socket | None = None
    run: OpenRun = field(init=False)
    report_trace: Path | None = None
    files: ExitStack = field(factory=ExitStack)
    outputs: list[Output] = field(factory=list)
    warnings: list[str] = field(factory=list)  # given so far; the report repeats them

    @property
    def simulation(self) -> Simulation:
        return self.run.simulation

    def go(self, interrupts: Interrupts) -> int:
        try:
            status = self._run_and_write(interrupts)
        except PluginError as error:
            if not self.page:
                raise
            self.page.show_failure(str(error))
            complain(str(error))
            status = Exit.FAILED
        if self.page and self.page.outlasts_run and status != Exit.INTERRUPTED:
            from controller.cli.live.screen import plain_lines

            self.page.stay(self.typed or (None if self._is_hands_off else plain_lines()))
        return status

    def _run_and_write(self, interrupts: Interrupts) -> int:
        stdout = Output(writer(sys.stdout, "standard output"), self._interrupt)
        if self.as_json:  # a plug-in's prints must not get into the document
            self.stack.enter_context(redirect_stdout(sys.stderr))
        lines = self._read_and_check()
        simulation = self.simulation
        with self.files:
            with interrupts.calling(self._interrupt), ExitStack() as running:
                self._play(lines, stdout, running)
            if self.page:
                self.page.show()
            for output in self.outputs:
                output.raise_error()
            cut_short = simulation.ending == "interrupted"
            if self.passengers and cut_short:
                keep_earlier(self.passengers, hint)
        summary = self.run.summary
        if self.as_json:
            stdout.write(json.dumps(summary, indent=2) + "\n")
        else:
            text = summary_text(summary, simulation.site.floors, simulation.config)
            stdout.write("\n" * (not self.quiet) + text + "\n")
        if self.report and self.report_trace:
            from controller.cli.commands.report import write_report

            title = Path(self.source).name
            write_report(self.report_trace, self.report, title, cut_short, self.warnings)
        stdout.raise_error()  # last, as a reader that has gone must not cost the files
        if cut_short:
            return Exit.INTERRUPTED
        return Exit.FAILED if summary.violations else Exit.FINE

    def _load(self) -> Config:
        config = load_config(self.source, self.overrides)
        if config.lab and not config.lab.program:
            raise InputError(
                "the lab needs a controller: name a class with --program, or use hoistway serve"
            )
        return config

    def _play(self, lines: list[str] | None, stdout: Output, running: ExitStack) -> None:
        if self._is_live():
            self._run_live(lines, stdout, running)
        else:
            self._run_scripted(lines, stdout, running)

    def _repeat(self) -> str:
        """The command line that plays the recording."""
        return command_line(self.source, self.overrides, "--script", self._recording_name)

    @property
    def _recording_name(self) -> str:
        return str(self.record or "recording.txt")  # as the page offers it

    @property
    def _is_hands_off(self) -> bool:
        """Whether a live run leaves standard input alone."""
        return self.no_console or self.as_json or sys.stdin is None

    def _read_and_check(self) -> list[str] | None:
        if self.pace is not None and not PACES.low <= self.pace <= PACES.high:
            raise InputError(f"--pace: must be from {PACES.low} to {PACES.high:,}, got {self.pace}")
        if self.script and self.no_console:
            raise InputError("--script needs the console that --no-console switches off")
        check_inputs(config_path(self.source), self.script)
        config = self._load()
        check_inputs(*input_files(config))
        self.run = OpenRun(read_inputs(config))
        self.simulation.warn = lambda text: self._warn([text])
        lines = read_text(self.script, MAX_SCRIPT_BYTES).splitlines() if self.script else None
        outputs = [self.trace, self.record, self.passengers, self.report]
        check_outputs(outputs, [*input_files(config), self.script])
        if self.web or self.web_port is not None:
            from controller.web.server import open_port

            self.web, self._web_listener = (
                True,
                self.stack.enter_context(open_port(self.web_port or 0)),
            )
        self._warn(self.simulation.warnings)
        return lines

    def _warn(self, texts: list[str]) -> None:
        warn(texts)
        self.warnings += texts

    def _is_live(self) -> bool:
        if self.web:
            return True
        if self.as_json or self.runner == "inline" or self.no_console or self.script:
            return False
        return self.pace is not None or bool(self.simulation.config.pace and stdin_is_terminal())

    def _run_live(self, lines: list[str] | None, stdout: Output, running: ExitStack) -> None:
        from controller.cli.live.console import LiveConsole
        from controller.simulation.timetable import Timetable

        screen = self._screen(stdout)
        live = LiveConsole(self.simulation, self.pace or self.simulation.config.pace or 1, screen)
        script = Timetable(live.console, lines or [], str(self.script))
        self._attach(live.console, screen.write, running)
        live.run(script, self._keyboard(screen, live.console), self.page)

    def _screen(self, stdout: Output) -> "Screen":
        from controller.cli.live.screen import Screen

        aside = Output(writer(sys.stderr, "standard error"), self._interrupt)
        return Screen(aside if self.as_json else stdout)

    @contextmanager
    def _keyboard(
        self, screen: "Screen", console: "Console", keys: bool = False
    ) -> Iterator[list[Lines]]:
        """Gives the sources of console lines."""
        clicks = [self.page.clicks] if self.page else []
        if self._is_hands_off:
            yield clicks
            return
        with screen.open_keyboard(console, keys) as typed:
            self.typed = None if screen.has_picture else typed
            yield [typed, *clicks]

    def _run_scripted(
        self, lines: Iterable[str] | None, stdout: Output, running: ExitStack
    ) -> None:
        simulation, console = self.simulation, None
        if lines is None and not (self.no_console or sys.stdin is None or stdin_is_terminal()):
            lines = script_from_stdin(lambda: simulation.clock.interrupted)
        steps = simulation.finish()
        if lines is not None:
            from controller.simulation.console import Console

            console = Console(
                simulation, hint if self.as_json else lambda s: stdout.write(f"{s}\n")
            )
            steps = console.play(lines, str(self.script or "standard input"))
        self._attach(console, stdout.write, running)
        if self.quiet or self.as_json:
            update = running.enter_context(progress("Simulating"))
            total = (simulation.config.duration or 0) + 1
            simulation.sinks.append(lambda events: update(min(events[-1].t, total - 1), total))
        self.run.play(steps, self.runner)

    def _attach(
        self, console: "Console | None", narrate: Callable[[str], None], running: ExitStack
    ) -> None:
        """Open the outputs, and make each a sink of the event stream."""
        simulation = self.simulation
        if self.record:  # what was typed live cannot be made again
            keep_earlier(self.record, hint)
        if self.report or self.web:  # its own copy, because --trace may name a pipe or a device
            self.report_trace = Path(self.stack.enter_context(TemporaryDirectory()), "trace.jsonl")
        if traces := [
            self._open(streamed(path)) for path in (self.trace, self.report_trace) if path
        ]:

            def write(text: str) -> None:
                for trace in traces:
                    trace(text)

            write(simulation.trace_header())
            simulation.sinks.append(json_lines(write))
        if self.record:
            recorder = Recorder(self._open(streamed(self.record)), console, self._repeat())
            simulation.sinks.append(Router(recorder))
        if console and self._web_listener and self.report_trace:
            from controller.cli.live.page import Page

            self.page = Page(console, Path(self.source).name, self.report_trace, self._repeat())
            self.page.open(self._web_listener, self.stack)
        if self.passengers:
            from controller.analysis.statistics.passengers import PassengerTable

            arrivals = simulation.inputs.arrivals
            table = PassengerTable(
                simulation.config, arrivals, self._open(atomic_write(self.passengers))
            )
            simulation.audit.statistics.recorders.append(table.add)
            running.callback(table.finish)
        simulation.tell = hint if self.as_json else lambda text: narrate(f"{printable(text)}\n")
        if console and self._is_live() and (self.web or not (self.script or self.no_console)):
            console.go_live()
        if not self.as_json and (console or not self.quiet):
            if console:
                console.narrating = not self.quiet
            simulation.sinks.append(narration_sink(simulation, console, narrate))

    def _open(self, file: AbstractContextManager[Write]) -> Write:
        output = Output(self.files.enter_context(file), self._interrupt)
        self.outputs.append(output)
        return output.write

    def _interrupt(self) -> None:
        self.simulation.clock.interrupted = True
