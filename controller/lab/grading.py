"""Builds and judges many submissions, each in a copy of its folder and a process of its own.

A result is kept beside a digest of the submission and the settings, so nothing is done twice.
"""

import hashlib
import json
import re
import shutil
import stat
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
import trio
from attrs import define, field, frozen

import controller
from controller.config.schema import Config
from controller.errors import InputError
from controller.interrupts import run_until_interrupted
from controller.lab.bench import MOST_LOG_BYTES
from controller.lab.judge import LabTrial
from controller.lab.process import KeptProcess, running
from controller.lab.scenarios import LabScenario
from controller.lab.verdict import VERDICT_FILE, LabVerdict, verdict_json
from controller.outputs import atomic_write
from controller.version import __version__

RESULT_FILE, BUILD_LOG, JUDGE_LOG = "result.json", "build.log", "judge.log"
JUDGE_S = 1800
MOST_PROCESSES, MOST_MEMORY_SHARE = 1000, 0.5  # of one submission, with all its scenarios
WATCH_EVERY_S = 0.5
MOST_CPU_PERCENT, CPU_SAMPLE_S = 50, 2  # with more, no further submission is started


@define
class Submission:
    name: str
    source: Path
    folder: Path  # for its results; its name is safe in a path and a link
    result: dict[str, Any] | None = None  # as `judge --json`
    is_final: bool = False  # or else the result is of this computer's making, and is not kept
    digest: str = ""


def submissions_in(folders: Sequence[Path], out: Path) -> list[Submission]:
    """Returns them by name. The folder `out` is none, though `*` matches it the second time."""
    found: dict[str, Submission] = {}
    for folder in map(Path.resolve, folders):
        if folder == out.resolve():
            continue
        if not folder.is_dir():
            raise InputError(
                f"{folder} is not a folder; unpack each submission into one of its own"
            )
        if out.resolve().is_relative_to(folder):
            raise InputError(f"--out: {out} is inside the submission {folder}; choose another")
        name = folder.name.encode(errors="surrogateescape").decode(errors="replace")
        if name in found and found[name].source != folder:
            raise InputError(
                f"two submissions are called {name}: {found[name].source} and {folder}"
            )
        # The digest keeps apart names that differ only in case, or in what is left out.
        words = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
        slug = f"{words}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")
        found[name] = Submission(name, folder, out.resolve() / slug)
    if not found:
        raise InputError("give the folder of each submission")
    return [found[name] for name in sorted(found, key=str.casefold)]


@frozen
class Assignment:
    """What is done with each submission."""

    config: Config
    scenarios: Sequence[LabScenario]
    judge_options: Sequence[str]
    build: str | None
    build_s: float


class _Outcome(NamedTuple):
    result: dict[str, Any]
    is_final: bool = True
    needed_more_cpu: bool = False  # perhaps


class _Excess(NamedTuple):
    """The limit that a process has passed."""

    text: str
    is_of_time: bool = False


@define
class Grader:
    assignment: Assignment
    jobs: int  # the most submissions at once
    on_done: Callable[[Submission], object]
    _running: list[Submission] = field(factory=list)
    _had_company: set[str] = field(factory=set)

    def take_earlier_result(self, submission: Submission) -> None:
        """Gives it the result of an earlier run, if nothing has changed since."""
        submission.digest = self._digest(submission.source)
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads((submission.folder / RESULT_FILE).read_bytes())
            if kept["digest"] == submission.digest:
                submission.result, submission.is_final = kept["result"], True

    def grade_all(self, submissions: Sequence[Submission]) -> None:
        async def grade_all() -> None:
            async with trio.open_nursery() as nursery:
                for submission in submissions:
                    while not await self._has_room():
                        pass
                    self._running.append(submission)
                    nursery.start_soon(self._grade, submission)
            self._had_company.clear()
            for submission in [each for each in submissions if each.result is None]:
                self._running.append(submission)
                await self._grade(submission)

        run_until_interrupted(grade_all)

    async def _has_room(self) -> bool:
        if not self._running:
            return True
        busy = await trio.to_thread.run_sync(
            psutil.cpu_percent, CPU_SAMPLE_S, abandon_on_cancel=True
        )
        return len(self._running) < self.jobs and busy < MOST_CPU_PERCENT

    async def _grade(self, submission: Submission) -> None:
        if len(self._running) > 1:
            self._had_company.update(each.name for each in self._running)
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            outcome = await self._build_and_judge(submission, Path(scratch))
        self._running.remove(submission)
        if outcome.needed_more_cpu and submission.name in self._had_company:
            return  # it gets one more try, alone
        submission.result, submission.is_final = outcome.result, outcome.is_final
        if outcome.is_final:
            with atomic_write(submission.folder / RESULT_FILE) as write:
                write(json.dumps({"digest": submission.digest, "result": outcome.result}))
        self.on_done(submission)

    async def _build_and_judge(self, submission: Submission, scratch: Path) -> _Outcome:
        task, out, copy = self.assignment, submission.folder, scratch / "submission"
        if problem := await trio.to_thread.run_sync(_prepare, submission, copy):
            return _Outcome(self._no_verdict("not_built", problem), is_final=False)
        if task.build:
            async with running(task.build, copy, out / BUILD_LOG, MOST_LOG_BYTES) as build:
                excess = await _watch(build, task.build_s)
            if excess:
                result = self._no_verdict("not_built", f"the build {excess.text}")
                return _Outcome(result, needed_more_cpu=excess.is_of_time)
            if build.status:
                return _Outcome(self._no_verdict("not_built", f"the build {build.exit_text}"))
        command = [sys.executable, "-m", "controller", "judge", *task.judge_options]
        command += [f"--folder={copy}", f"--out={out}"]
        # It does not start in the copy, where a student's controller.py would be taken for ours.
        ours, variables = Path(controller.__file__).parents[1], {"TMPDIR": str(scratch)}
        async with running(command, ours, out / JUDGE_LOG, variables=variables) as judge:
            excess = await _watch(judge, JUDGE_S)
        if excess:
            result = self._no_verdict("inconclusive", f"its scenarios together {excess.text}")
            return _Outcome(result, needed_more_cpu=excess.is_of_time)
        if not (verdict_file := out / VERDICT_FILE).exists():
            result = self._no_verdict("inconclusive", f"the judge {judge.exit_text}")
            return _Outcome(result, is_final=False)
        result = _with_fewer_playbacks(json.loads(verdict_file.read_bytes()))
        verdict_file.unlink()
        is_ours = any(each["disturbed"] for each in result["scenarios"])
        return _Outcome(result, not is_ours, is_ours or result["verdict"] == "inconclusive")

    def _no_verdict(self, word: str, problem: str) -> dict[str, Any]:
        trials = [
            LabTrial.not_played(each, unfinished=problem) for each in self.assignment.scenarios
        ]
        return verdict_json(LabVerdict.of(self.assignment.config, trials)) | {"verdict": word}

    def _digest(self, source: Path) -> str:
        task = self.assignment
        settings = json.dumps([__version__, task.judge_options, task.build, task.build_s])
        digest = hashlib.sha256(settings.encode())
        for path in sorted(source.rglob("*")):
            digest.update(bytes(path.relative_to(source)) + b"\0")
            with suppress(OSError):  # the copy will tell of it
                if stat.S_ISREG(path.lstat().st_mode):
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()


def _prepare(submission: Submission, copy: Path) -> str | None:
    """Empties its results, and copies it. Returns why that failed, if it did."""
    shutil.rmtree(submission.folder, ignore_errors=True)
    submission.folder.mkdir(parents=True)
    try:
        shutil.copytree(submission.source, copy, symlinks=True)
        for path in (copy, *copy.rglob("*")):  # what is handed in is often kept read-only
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
    except shutil.Error as error:
        return f"it could not be copied: {error.args[0][0][2]}"
    except OSError as error:
        return f"it could not be copied: {error}"
    return None


async def _watch(process: KeptProcess, most_s: float) -> _Excess | None:
    """Waits until it exits. Returns the limit that it has passed, if it does that first."""
    most_bytes = psutil.virtual_memory().total * MOST_MEMORY_SHARE
    with trio.move_on_after(most_s):
        while True:
            with trio.move_on_after(WATCH_EVERY_S):
                await process.has_exited.wait()
                return None
            if len(family := await process.family()) > MOST_PROCESSES:
                return _Excess(f"started over {MOST_PROCESSES:,} processes")
            if sum(map(_memory_of, family)) > most_bytes:
                return _Excess(f"took over {MOST_MEMORY_SHARE:.0%} of the memory")
    return _Excess(f"did not finish in {most_s:g} s", is_of_time=True)


def _memory_of(process: psutil.Process) -> int:
    try:
        memory = process.memory_info()
        return memory.rss - getattr(memory, "shared", 0)  # libraries count once, not in each
    except psutil.Error:
        return 0


def _with_fewer_playbacks(result: dict[str, Any]) -> dict[str, Any]:
    """Keeps one playback for each failed rule: they have 5 MB each, and a class is large."""
    failures = [each for each in result["findings"] if each["level"] == "fail"]
    kept = {each["rule"]: each["report"] for each in reversed(failures)}.values()
    for finding in result["findings"]:
        if finding["report"] and finding["report"] not in kept:
            Path(finding["report"]).unlink(missing_ok=True)
            finding["report"] = None
    return result
