"""What differs on Windows, as far as any system can check it; and the user's working folder."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from controller import shell
from controller.cli import prompt
from controller.studies.fuzz import campaign
from controller.studies.fuzz.case import FuzzCase


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "WINDOWS", True)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\lifts\hôtel.toml", r"C:\lifts\hôtel.toml"),
        (r"C:\My Lifts\it's.toml", r'''"C:\My Lifts\it's.toml"'''),
        ("drain=true,false", '"drain=true,false"'),
        ("a&b", '"a&b"'),
        ("", '""'),
        (r"\\server\c$\it's", r'''"\\server\c`$\it's"'''),
        ('a "b" “c” `d', '"a `"b`" `“c`” ``d"'),
    ],
)
def test_a_word_is_quoted_for_powershell(windows, word, quoted):
    assert shell.join([word]) == quoted
    assert shell.split(f"a {quoted} b") == ["a", word, "b"]


def test_single_quotes_are_read_too(windows):
    assert shell.split(r"a '\\server\c$\it''s' b") == ["a", r"\\server\c$\it's", "b"]


def test_a_recording_s_command_on_windows(windows, in_process):
    in_process("three_floor", "--set", 'building.floors=["G", "1", "2"]', "--record", "my run")
    assert Path("my run").read_text().splitlines()[0] == (
        '''# hoistway three_floor --set "building.floors=['G', '1', '2']" --script "my run"'''
    )


def test_a_study_s_commands_on_windows(windows, in_process):
    shutil.copy(Path(__file__).parents[2] / "configs/three_floor.toml", "a b.toml")
    options = ["--vary", "drain=true", "--runs", 1, "--jobs", 1, "--json", "--report", "page"]
    assert r"hoistway \"a b.toml\" --set" in in_process("compare", "a b.toml", *options).out
    assert "hoistway compare &#34;a b.toml&#34;" in Path("page").read_text("utf-8")


def test_the_fuzzer_s_command_on_windows(windows, in_process, monkeypatch):
    findings = campaign.FuzzTally(cases=1, failure=(FuzzCase({}, []), campaign.DOES_NOT_REPEAT))
    monkeypatch.setattr("controller.cli.commands.fuzz.fuzz", lambda *arguments, **options: findings)
    shown = in_process("fuzz", "--out", "a b", status=1).out.replace("\\", "/")
    assert '$env:PYTHONHASHSEED=1; hoistway "a b/case-1.toml" --script "a b/case-1.txt"' in shown
    assert 'fc.exe "a b/case-1.1.jsonl" "a b/case-1.2.jsonl"' in shown
    assert "&&" not in shown


def test_a_terminal_that_prompt_toolkit_refuses_is_not_driven(monkeypatch):
    def refuse(*arguments, **options):
        raise Exception("No Windows console found.")

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("prompt_toolkit.output.defaults.create_output", refuse)
    assert not prompt.can_drive_terminal()


@pytest.mark.parametrize(
    "program",
    [
        [shutil.which("hoistway", path=sysconfig.get_path("scripts"))],
        pytest.param([sys.executable, "-P", "-m", "controller"], marks=pytest.mark.slow),
    ],
    ids=["hoistway", "python -P"],
)
def test_a_user_s_files_hide_no_module(tmp_path, program):
    for name in ("random", "queue", "trio", "controller"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    (tmp_path / "mine.py").write_text(
        "import random\nclass Mine:\n"
        "    def assign(self, view): return dict.fromkeys(view.calls, 1)"
    )
    command = [*program, "three_floor", "--no-console", "--set", "dispatch.algorithm=mine:Mine"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
