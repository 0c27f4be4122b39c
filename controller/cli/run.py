"""`hoistway CONFIG`: one run, with its console and its output files."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from attrs import define, field

from controller.analysis.passengers import PassengerTable
from controller.analysis.summary_text import summary_text
from controller.cli.options import FILE, json_option, override_options, runner_option
from controller.cli.outputs import Output, check_outputs, input_files
from controller.cli.recording import Recorder, command_line
from controller.cli.stdin import script_from_stdin
from controller.cli.terminal import Exit, hint, on_interrupt, progress, warn
from controller.config.files import read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.loading import load_config
from controller.config.schema import PACES
from controller.errors import InputError
from controller.simulation.console import Console
from controller.simulation.inputs import read_inputs
from controller.simulation.running import Runner, run
from controller.simulation.simulation import Simulation
from controller.trace.observer import route_to
from controller.trace.rendering import json_lines, narration


@click.command("run")
@click.argument("source", metavar="CONFIG")
@click.option("--script", type=FILE, metavar="FILE", help="Take console lines from a file.")
@click.option("--trace", type=FILE, metavar="FILE", help="Write every event as JSON Lines.")
@click.option("--record", type=FILE, metavar="FILE", help="Write the commands as a script.")
@click.option("--passengers", type=FILE, metavar="FILE", help="Write each person's times as CSV.")
@click.option("--report", type=FILE, metavar="FILE", help="Write an HTML report.")
@json_option
@click.option("--quiet", is_flag=True, help="Print the summary only.")
@click.option("--pace", type=float, metavar="X", help="Run live, at X simulated seconds a second.")
@click.option("--no-console", is_flag=True, help="Run at full speed and leave stdin alone.")
@runner_option
@override_options
def command(source: str, overrides: dict[str, Any], **flags: Any) -> int:
    """Run a building. The word `run` may be left out.

    CONFIG is a TOML file, or a name from `hoistway configs`.

    \b
    Examples:
      hoistway three_floor --record mine.txt
      hoistway office --set elevators.count=5 --quiet --report office.html
    """
    with ExitStack() as stack:
        return _Run(stack, source, overrides, **flags).go()


@define
class _Run:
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
    simulation: Simulation = field(init=False)
    report_trace: Path | None = None
    outputs: list[Output] = field(factory=list)

    def go(self) -> int:
        stdout = Output(sys.stdout, "standard output", self._interrupt)
        if self.as_json:  # a plug-in's prints must not get into the document
            self.stack.enter_context(redirect_stdout(sys.stderr))
        lines = self._read_and_check()
        simulation = self.simulation
        with on_interrupt(self._interrupt), ExitStack() as running:
            if self._is_live():
                self._run_live(stdout, running)
            else:
                self._run_scripted(lines, stdout, running)
        for output in (*self.outputs, stdout):
            if output.error:
                raise output.error
        summary = simulation.summary()
        if self.as_json:
            stdout.write(json.dumps(summary, indent=2) + "\n")
        else:
            stdout.write(
                "\n" * (not self.quiet) + summary_text(summary, simulation.site.floors) + "\n"
            )
        if stdout.error:
            raise stdout.error
        if self.report and self.report_trace:
            from controller.cli.report import write_report

            write_report(self.report_trace, self.report, title=Path(self.source).name)
        if simulation.ending == "interrupted":
            return Exit.INTERRUPTED
        return Exit.FAILED if summary.violations else Exit.FINE

    def _read_and_check(self) -> list[str] | None:
        if self.pace is not None and not PACES.low <= self.pace <= PACES.high:
            raise InputError(f"--pace: must be from {PACES.low} to {PACES.high:,}, got {self.pace}")
        if self.script and self.no_console:
            raise InputError("--script needs the console that --no-console switches off")
        config = load_config(self.source, self.overrides)
        self.simulation = Simulation(read_inputs(config))
        lines = read_text(self.script, MAX_SCRIPT_BYTES).splitlines() if self.script else None
        outputs = [self.trace, self.record, self.passengers, self.report]
        check_outputs(outputs, [*input_files(config), self.script])
        warn(self.simulation.inputs.warnings)
        return lines

    def _is_live(self) -> bool:
        if self.as_json or self.runner == "inline" or self.no_console or self.script:
            return False
        return self.pace is not None or bool(self.simulation.config.pace and _stdin_is_terminal())

    def _run_live(self, stdout: Output, running: ExitStack) -> None:
        from controller.cli.live import LiveConsole

        live = LiveConsole(self.simulation, self.pace or self.simulation.config.pace or 1, stdout)
        self._attach(live.console, live.write, running)
        live.run()

    def _run_scripted(
        self, lines: Iterable[str] | None, stdout: Output, running: ExitStack
    ) -> None:
        simulation, console = self.simulation, None
        if lines is None and not (self.no_console or sys.stdin is None or _stdin_is_terminal()):
            lines = script_from_stdin(lambda: simulation.clock.interrupted)
        steps = simulation.finish()
        if lines is not None:
            console = Console(
                simulation, hint if self.as_json else lambda s: stdout.write(f"{s}\n")
            )
            steps = console.play(lines, str(self.script or "standard input"))
        self._attach(console, stdout.write, running)
        if self.quiet or self.as_json:
            update = running.enter_context(progress("Simulating"))
            total = (simulation.config.duration or 0) + 1
            simulation.sinks.append(lambda events: update(min(events[-1].t, total - 1), total))
        run(simulation, steps, self.runner)

    def _attach(
        self, console: Console | None, narrate: Callable[[str], None], running: ExitStack
    ) -> None:
        """Open the outputs, and make each a sink of the event stream."""
        simulation, floors = self.simulation, self.simulation.site.floors
        if self.report:  # its own copy, because --trace may name a pipe or a device
            self.report_trace = Path(self.stack.enter_context(TemporaryDirectory()), "trace.jsonl")
        if writers := [
            self._open(path, running) for path in (self.trace, self.report_trace) if path
        ]:

            def write(text: str) -> None:
                for writer in writers:
                    writer(text)

            write(simulation.trace_header())
            simulation.sinks.append(json_lines(write))
        if self.record:
            repeat = command_line(self.source, self.overrides, "--script", str(self.record))
            recorder = Recorder(self._open(self.record, running), console, repeat)
            simulation.sinks.append(route_to(recorder))
        if self.passengers:
            table = PassengerTable(floors, self._open(self.passengers, running))
            simulation.audit.statistics.recorders.append(table.add)
            running.callback(table.finish)
        if not self.as_json and (console or not self.quiet):
            narrator = narration(floors, narrate, brief=self._is_live())
            if console:
                console.narrating = not self.quiet
            simulation.sinks.append(
                lambda events: narrator(events) if not console or console.narrating else None
            )

    def _open(self, path: Path, running: ExitStack) -> Callable[[str], None]:
        output = Output(path.open("w", encoding="utf-8", newline="\n"), str(path), self._interrupt)
        self.outputs.append(output)
        running.callback(output.close)
        return output.write

    def _interrupt(self) -> None:
        self.simulation.clock.interrupted = True


def _stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
