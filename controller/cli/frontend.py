"""The command line's side of one run: its options, its screen, its files and its summary."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from attrs import frozen

from controller.cli.screen import Screen, Stdin
from controller.cli.terminal import Exit, hint, warn
from controller.config.files import read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.schema import PACES, Config
from controller.errors import InputError, printable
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
    from controller.cli.browser import Browser
    from controller.run.real_time import LiveConsole


@frozen
class RunOptions:
    """The values of `run_options`."""

    script: Path | None = None
    trace: Path | None = None
    record: Path | None = None
    passengers: Path | None = None
    report: Path | None = None
    as_json: bool = False
    quiet: bool = False
    pace: float | None = None
    no_console: bool = False
    runner: RunnerName | None = None
    web: bool = False
    web_port: int | None = None
    no_browser: bool = False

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


def play_with_frontend(
    options: RunOptions, config: Config, title: str, repeat: str, play: "Callable[[Frontend], None]"
) -> int:
    """Has `play` play the run, and returns the exit status. A page can ask for it again."""
    stdin, browser = Stdin(), None

    def once(stack: ExitStack) -> int:
        frontend = Frontend(options, config, title, repeat, stack, browser, stdin)
        play(frontend)
        return frontend.finish()

    if not options.has_page:
        with ExitStack() as stack:
            return once(stack)
    from controller.cli.browser import Browser

    typed = stdin if options.takes_typing else None
    browser = Browser(config, title, options.web_port, not options.no_browser, typed)
    return browser.repeat(once)


class Frontend:
    """Making it checks the inputs and outputs. Play the run inside `writing`, then `finish`."""

    def __init__(
        self,
        options: RunOptions,
        config: Config,
        title: str,
        repeat: str,
        stack: ExitStack,
        browser: "Browser | None" = None,
        stdin: Stdin | None = None,
    ) -> None:
        """`repeat` is the command line that plays the recording. `stack` outlasts the run."""
        self._options, self._title, self._repeat = options, title, repeat
        self.stack, self._browser = stack, browser
        self.is_repeat = bool(browser and browser.page.frame["run"])
        stdout, stderr = writer(sys.stdout, "standard output"), writer(sys.stderr, "standard error")
        if options.as_json:  # a plug-in's prints must not get into the document
            stack.enter_context(redirect_stdout(sys.stderr))
        check_inputs(*input_files(config))
        self.run = Run(config, history=False, warn=lambda text: warn([text]))
        if config.goal:
            from controller.studies.goals import check_goal

            check_goal(config)
        check_outputs(options.outputs, [*input_files(config), options.script])
        self._stdout = Output(stdout, self.run.interrupt)
        shown = Output(stderr, self.run.interrupt) if options.as_json else self._stdout
        self.screen = Screen(shown, stdin or Stdin())
        self.run.on_finding = lambda text: self.screen.say(printable(text))
        self._own_trace: Path | None = None  # as --trace may name a pipe or a device
        if options.report or browser:
            self._own_trace = Path(stack.enter_context(TemporaryDirectory()), "trace.jsonl")

    def load(self, script: Script) -> None:
        """Checks the file of --script, and adds its lines."""
        if path := self._options.script:
            script.load(read_text(path, MAX_SCRIPT_BYTES).splitlines(), str(path))

    @contextmanager
    def writing(self, console: Console | None) -> Iterator[None]:
        """Writes the files and the narration. In the block, Ctrl-C only ends the run."""
        with Guard(self.run.interrupt, reraise=False), self._writing_files(console):
            if not self._options.as_json:
                self._narrate(console)
            yield

    @contextmanager
    def listening(
        self, live: "LiveConsole", single_keys: bool = False, can_wait: bool = True
    ) -> Iterator[None]:
        """Joins a live console to the page and the keyboard, and waits for the page to open."""
        if self._browser and self._own_trace:
            self._browser.show(live, self._own_trace, self._repeat)
        with ExitStack() as keyboard:
            if self._options.takes_typing:
                keyboard.enter_context(self.screen.keyboard(live, single_keys))
            if self._browser and can_wait:
                self._browser.wait_until_opened(live)
            yield

    def play_live(self) -> None:
        from controller.run.real_time import LiveConsole  # a quiet run does without its trio

        run, options = self.run, self._options
        console = Console(run, self.screen.say, interactive=True)
        live = LiveConsole(console, self.screen.reject, options.pace or run.config.pace or 1)
        self.load(live.script)
        with self.writing(console), self.listening(live):
            live.play(options.runner or "trio")

    def finish(self) -> int:
        """Prints the summary, writes the report, and returns the exit status."""
        run, options = self.run, self._options
        summary, cut_short = run.summary, run.ending == "interrupted"
        goal_json, goal_text = self._judge_goal() if run.config.goal else ({}, "")
        if self._browser:
            self._browser.page.show_end()
        if options.as_json:
            document = {**summary, "goal": goal_json} if goal_json else summary
            self._stdout.write(json.dumps(document, indent=2) + "\n")
        else:
            text = summary_text(summary, run.config, run.audit.all_clear()) + goal_text
            self._stdout.write(f"{text}\n" if options.quiet else f"\n{text}\n")
        if options.report and self._own_trace:
            keeps = cut_short and not self.is_repeat
            write_report(self._own_trace, options.report, self._title, keeps, run.warnings)
        self._stdout.raise_error()  # last, as a reader that has gone must not cost the files
        if cut_short:
            return Exit.INTERRUPTED
        return Exit.FINE if goal_json.get("passes", not summary.violations) else Exit.FAILED

    def _judge_goal(self) -> tuple[dict[str, Any], str]:
        """Returns the verdict as JSON, and as the summary's last lines."""
        from controller.report.goals import verdict_json, verdict_text
        from controller.studies.goals import GoalVerdict

        verdict = GoalVerdict.of_run(self.run)
        headline = f"The goal was {'met' if verdict.passes else 'not met'}."
        if self._browser:
            self._browser.page.show_verdict(verdict, headline)
        return verdict_json(verdict), f"\n\n{verdict_text(verdict, self.run.config)}\n{headline}"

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
            # What was typed or clicked live cannot be made again.
            for path in filter(None, self._options.outputs if self.is_repeat else [record]):
                keep_earlier(path, hint)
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
            if passengers and run.ending == "interrupted" and not self.is_repeat:
                keep_earlier(passengers, hint)

    def _narrate(self, console: Console | None) -> None:
        narration = Narration(self.run.model, text_lines(self.screen.write))
        if console:
            console.narration = narration
            narration.switch("brief" if console.interactive else "full")
        if self._options.quiet:
            narration.switch("off")
        self.run.sinks.append(narration)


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
