"""Ctrl-C, SIGTERM and SIGHUP. A plug-in sends them, so each comes at a known moment."""

import multiprocessing
import signal
import sys
import tempfile
from pathlib import Path

import pytest
import trio
import trio.testing

from controller import interrupts
from controller.interrupts import interruptible
from tests.bench import read_trace

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")

PLUGIN = """
import signal, time

class Signals:
    def __init__(self, names="", hang=False):
        self.names, self.hang = names.split(), hang

    def assign(self, view):
        while view.calls and self.names:
            signal.raise_signal(getattr(signal, self.names.pop(0)))
        if view.calls and self.hang:
            time.sleep(60)
            open("slept", "w").close()
        return {call: 1 for call in view.calls}
"""
NAMES = "dispatch.options.Signals.names"
MINE = ["three_floor", "--set", "dispatch.algorithm=mine.py:Signals"]
STUDY = ["compare", *MINE, "--runs", "1", "--jobs", "1", "--csv", "old.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "old.csv").write_text("good")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # so that leftovers show
    monkeypatch.setattr(interrupts, "GRACE_S", 60)
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


def names():
    return {path.name for path in Path().iterdir()} - {"mine.py", "old.csv"}


@pytest.mark.parametrize("sent", ["SIGINT SIGINT", "SIGTERM", "SIGHUP SIGHUP"])
def test_a_run_ends_properly_and_replaces_no_good_file(in_process, sent):
    Path("old.html").write_text("good")
    files = ["--trace", "t", "--passengers", "old.csv", "--report", "old.html"]
    in_process(*MINE, "--set", f"{NAMES}={sent}", *files, status=130)
    assert names() == {"t", "old.html", "old.old-1.csv", "old.old-1.html"}
    assert Path("old.old-1.csv").read_text() == Path("old.old-1.html").read_text() == "good"
    assert read_trace(Path("t"))[1][-1]["reason"] == "interrupted"
    assert Path("old.csv").read_text("utf-8").splitlines()[1].startswith("1,")


@pytest.mark.parametrize("sent", ["SIGINT SIGINT", "SIGTERM", "SIGHUP"])
def test_a_plug_in_that_hangs_is_stopped(in_process, monkeypatch, sent):
    monkeypatch.setattr(interrupts, "GRACE_S", 0.05)
    hang = ["--set", f"{NAMES}={sent}", "--set", "dispatch.options.Signals.hang=true"]
    in_process(*MINE, *hang, "--passengers", "old.csv", "--report", "page", status=130)
    assert (names(), Path("old.csv").read_text()) == (set(), "good")


def test_one_ctrl_c_stops_a_plug_in_that_hangs_in_a_study(in_process, monkeypatch):
    monkeypatch.setattr(interrupts, "GRACE_S", 0.05)
    hang = ["--vary", f"{NAMES}=SIGINT", "--set", "dispatch.options.Signals.hang=true"]
    in_process(*STUDY, *hang, status=130)
    assert "slept" not in names()


def test_a_second_signal_raises_nothing_inside_trio_s_loop():
    async def run():
        trio.lowlevel.current_trio_token().run_sync_soon(signal.raise_signal, signal.SIGINT)
        await trio.testing.wait_all_tasks_blocked()
        survived.append(True)
        signal.raise_signal(signal.SIGINT)

    survived, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), interrupts.Guard(lambda: None, reraise=False):
        signal.raise_signal(signal.SIGINT)
        trio.run(run)
    signal.signal(signal.SIGINT, before)
    assert survived


def test_nohup_is_respected(in_process):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    in_process(*MINE, "--set", f"{NAMES}=SIGHUP", "--trace", "t")
    assert read_trace(Path("t"))[1][-1]["reason"] == "finished"


@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_study_with_no_finished_run_writes_nothing(in_process, sent):
    printed = in_process(*STUDY, "--vary", f"{NAMES}={sent}", "--report", "page", status=130)
    assert "no file is written" in printed.err
    assert (names(), Path("old.csv").read_text()) == (set(), "good")


def test_a_study_that_is_cut_short_keeps_its_runs_and_the_earlier_table(in_process):
    in_process(*STUDY, "--vary", f'{NAMES}="",SIGINT', status=130)
    assert len(Path("old.csv").read_text("utf-8").splitlines()) == 2
    assert Path("old.old-1.csv").read_text() == "good"


@pytest.mark.parametrize("command", [["report", "t"], ["configs", "hotel"]], ids=" ".join)
def test_sigterm_in_the_middle_of_a_write_leaves_no_draft(in_process, monkeypatch, command):
    in_process("three_floor", "--trace", "t")
    monkeypatch.setattr("shutil.copymode", lambda *paths: signal.raise_signal(signal.SIGTERM))
    in_process(*command, "--out", "old.csv", status=130)
    assert (names(), Path("old.csv").read_text()) == ({"t"}, "good")


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_process_that_a_plug_in_forks_dies_of_a_signal_as_usual():
    fork = multiprocessing.get_context("fork")
    with interruptible():
        child = fork.Process(target=signal.raise_signal, args=[signal.SIGTERM])
        child.start()
        child.join()
    assert child.exitcode == -signal.SIGTERM
