"""`hoistway challenge`: list the ladder, tell a challenge, write its starter, or judge a try."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, redirect_stdout
from pathlib import Path
from textwrap import wrap
from traceback import extract_tb

import click
from attrs import evolve

from controller import shell
from controller.cli.frontend import Frontend, RunOptions
from controller.cli.options import OUTPUT, algorithm_option, json_option, web_options
from controller.cli.terminal import Exit, hint, warn
from controller.config.banks import algorithms_named
from controller.config.files import SHIPPED, shipped_challenges
from controller.config.loading import config_path, load_config
from controller.config.schema import Config
from controller.errors import InputError, MissingMethodError, PluginError, printable
from controller.outputs import check_inputs, input_files, writer
from controller.report.goals import limits_text, verdict_json, verdict_text
from controller.run.inputs import read_inputs
from controller.run.run import Run
from controller.studies.goals import GoalVerdict, check_goal, judge_goal
from controller.text import listed, table_text

WIDTH = 78
# By model. They differ, so that a student sees when the ladder needs a new starter.
USUAL_FILES = {
    "operator": "my_operator.py",
    "collective": "my_dispatcher.py",
    "rounds": "my_moves.py",
}


@click.command("challenge")
@click.argument("name", required=False)
@click.option("--start", type=OUTPUT, metavar="FILE.py", help="Write a starter, a class `Mine`.")
@algorithm_option
@web_options
@json_option
def command(
    name: str | None,
    start: Path | None,
    algorithm: str | None,
    web: bool,
    web_port: int | None,
    no_browser: bool,
    as_json: bool,
) -> int:
    """List the challenges, read one, or try your algorithm on it.

    NAME may be a config of your own that has a [goal]. With --web, it runs again whenever you save
    your file.

    \b
    Examples:
      hoistway challenge
      hoistway challenge first_ride --start mine.py
      hoistway challenge first_ride --algorithm mine.py:Mine --web
      hoistway challenge soonest --algorithm eta
    """
    options = RunOptions(web=web, web_port=web_port, no_browser=no_browser, as_json=as_json)
    if name is None:
        if start or algorithm or options.has_page:
            raise InputError("name a challenge; `hoistway challenge` lists them")
        _list(as_json)
        return Exit.FINE
    if start and (algorithm or options.has_page):
        raise InputError("--start only writes the file; then run it with --algorithm")
    if options.has_page and not algorithm:
        raise InputError("--web needs an algorithm to show, such as --algorithm mine.py:Mine")
    config = _load(name, algorithm)
    if not algorithm:
        _tell(config, start, as_json)
        return Exit.FINE
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # a plug-in may print
        attempt = _Attempt(config, algorithm, options)
        status = attempt.watch() if options.has_page else attempt.judge()
    if as_json and attempt.verdict:
        print(json.dumps(verdict_json(attempt.verdict), indent=2))
    return status


def _list(as_json: bool) -> None:
    titles = {n: load_config(path).project.title for n, path in shipped_challenges().items()}
    if as_json:
        print(json.dumps([{"name": n, "title": title} for n, title in titles.items()], indent=2))
        return
    rows = [[number, *row] for number, row in enumerate(titles.items(), 1)]
    print(table_text(["", "name", "title"], rows, left=(1, 2)))
    print(f"\nBegin with: hoistway challenge {next(iter(titles))}")


def _load(name: str, algorithm: str | None) -> Config:
    name = {str(n): each for n, each in enumerate(shipped_challenges(), 1)}.get(name, name)
    check_inputs(config_path(name))
    config = load_config(name, {"dispatch.algorithm": algorithm} if algorithm else {})
    if not config.goal:
        raise InputError(f"{name} has no [goal]; `hoistway challenge` lists those that have one")
    if config.lab or not config.traits.uses("dispatch"):
        raise InputError(f"{name}: the {config.traits.name} takes no algorithm; use hoistway run")
    if "dispatch.algorithm" not in algorithms_named(config):
        raise InputError(
            f"{name}: every bank names its own algorithm, so none is left to the player"
        )
    check_goal(config)
    return config


def _tell(config: Config, start: Path | None, as_json: bool) -> None:
    """Prints the lesson and the goal, and writes the starter if it is asked for."""
    if start:
        _write_starter(config, start)
    if as_json:
        told = {"name": config.source, "title": config.project.title}
        print(json.dumps(told | {"notes": config.project.notes, "goal": limits_text(config)}))
        return
    print(*_lesson(config), "", sep="\n")
    file = str(start or USUAL_FILES[config.model])
    if start:
        print(f"Wrote {printable(file)}. Try it, and add --web to watch:")
    else:
        print("Get a starter, unless you have one of this kind; add --web to watch:")
        print(f"  {_command(config.source, '--start', file)}")
    print(f"  {_command(config.source, '--algorithm', f'{file}:Mine')}")


def _lesson(config: Config) -> Iterator[str]:
    assert config.goal is not None
    seeds = [str(seed) for seed in config.goal.seeds or (config.seed,)]
    which = f"each of the seeds {listed(seeds)}" if seeds[1:] else f"seed {seeds[0]}"
    goal = f"Goal, on {which}: {listed(limits_text(config))}."
    text = "\n\n".join(
        filter(None, [_title(config), str(config.project.notes or "").strip(), goal])
    )
    for line in text.splitlines():
        yield from wrap(printable(line), WIDTH, break_on_hyphens=False) or [""]


def _write_starter(config: Config, path: Path) -> None:
    if path.suffix != ".py":
        raise InputError(f"--start {path}: end its name in .py, as in mine.py")
    if path.stem == "controller":
        raise InputError("--start: Python would import controller.py in place of hoistway")
    code = (SHIPPED / "challenges" / f"{config.model}.py").read_text(encoding="utf-8")
    lesson = "".join(f"# {line}".rstrip() + "\n" for line in _lesson(config))
    try:
        with path.open("x", encoding="utf-8") as file:
            writer(file, path)(f"{lesson}\n\n{code}")
    except FileExistsError:
        raise InputError(
            f"{path} is there already, and is left as it is; go on with it, or name a new file"
        ) from None


def _title(config: Config) -> str:
    return str(config.project.title or Path(config.source).name)


def _command(*arguments: str) -> str:
    return printable(shell.join(["hoistway", "challenge", *arguments]))


class _Attempt:
    """An algorithm on a challenge."""

    def __init__(self, config: Config, algorithm: str, options: RunOptions) -> None:
        self._config, self._algorithm, self._options = config, algorithm, options
        check_inputs(*input_files(config))
        self._inputs = read_inputs(config)
        warn(self._inputs.warnings)
        self.verdict: GoalVerdict | None = None

    def judge(self) -> int:
        """Runs it on each seed, and prints the verdict."""
        self.verdict = None
        try:  # bad input is told as that, and not as a failure on each seed
            Run(self._inputs, history=False, warn=None)
        except PluginError:
            if not self._options.as_json:  # the document tells of it, from the runs
                raise
        except MissingMethodError as error:
            start = _command(self._config.source, "--start", USUAL_FILES[self._config.model])
            raise InputError(f"{error}; for a starter of this kind: {start}") from None
        try:
            verdict = self.verdict = judge_goal(self._inputs)
        except KeyboardInterrupt as stop:  # as it takes seconds, most likely in an endless loop
            theirs = list(map(str, input_files(self._config)))
            if frames := [f for f in extract_tb(stop.__traceback__) if f.filename in theirs]:
                hint(f"Stopped in {Path(frames[-1].filename).name}, line {frames[-1].lineno}.")
            raise
        warn(verdict.warnings)
        if not self._options.as_json:
            print(printable("\n\n".join(self._paragraphs(verdict))), flush=True)
        return Exit.FINE if verdict.passes else Exit.FAILED

    def watch(self) -> int:
        """Judges it at each save, and shows the run that went worst."""
        from controller.cli.browser import Browser

        config, options = self._config, evolve(self._options, quiet=True, no_console=True)
        browser = Browser(config, _title(config), options.web_port, not options.no_browser, None)

        def play(stack: ExitStack) -> int:
            with browser.trying_their_code():
                status = self.judge()
            assert self.verdict is not None
            browser.page.show_verdict(self.verdict, self._headline(self.verdict))
            worst = evolve(config, seed=self.verdict.worst_seed)
            overrides = {**config.overrides, "seed": worst.seed}
            repeat = shell.command_line(config.source, overrides, "--script", "recording.txt")
            frontend = Frontend(options, worst, _title(config), repeat, stack, browser)
            frontend.play_live()
            browser.page.show_end()
            return Exit.INTERRUPTED if frontend.run.ending == "interrupted" else status

        return browser.repeat(play)

    def _paragraphs(self, verdict: GoalVerdict) -> Iterator[str]:
        yield f"{_title(self._config)} ({self._algorithm})"
        yield verdict_text(verdict, self._config)
        if not verdict.passes and (waits := verdict.longest_waits):
            seed = max(waits, key=waits.__getitem__)
            trace = f"{Path(self._config.source).stem}-seed-{seed}.jsonl"
            run = ["hoistway", "run", self._config.source, "--algorithm", self._algorithm]
            run += ["--seed", str(seed), "--no-console", "--quiet", "--trace", trace]
            wait = self._config.time_scale.duration(waits[seed])
            yield (
                f"The longest wait was {wait}, on seed {seed}. To see why:\n"
                f"  {shell.join(run)}\n  {shell.join(['hoistway', 'explain', trace])}"
            )
        yield self._headline(verdict)

    def _headline(self, verdict: GoalVerdict) -> str:
        if not verdict.passes:
            return "Not passed yet."
        names = list(shipped_challenges())
        if self._config.source not in names:
            return "Passed."
        later = names[names.index(self._config.source) + 1 :]
        return f"Passed. Next: {_command(later[0])}" if later else "Passed, and that was the last."
