"""No command loses a user's file."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from controller.studies.fuzz import campaign
from controller.studies.fuzz.case import FuzzCase

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs /dev and resource limits")
RUN = ["three_floor", "--quiet", "--runner", "inline"]
STUDY = ["compare", "three_floor", "--vary", "drain=true", "--runs", "1", "--jobs", "1"]


def files():
    return {path.name: path.read_text("utf-8") for path in Path().iterdir() if path.is_file()}


@contextmanager
def redirected(number, name):
    """As by `>>` in a shell."""
    saved = os.dup(number)
    with Path(name).open("a") as file:
        os.dup2(file.fileno(), number)
    try:
        yield
    finally:
        os.dup2(saved, number)
        os.close(saved)


@pytest.fixture
def a_find(monkeypatch):
    findings = campaign.FuzzTally(cases=1, failure=(FuzzCase({"seed": 7}, ["up 2"]), "a problem"))
    monkeypatch.setattr("controller.cli.commands.fuzz.fuzz", lambda *arguments, **options: findings)


def test_every_earlier_recording_is_kept(in_process):
    for floor in (1, 2):
        Path("script").write_text(f"up {floor}")
        in_process(*RUN, "--script", "script", "--record", "mine.txt")
    assert in_process(*RUN, "--record", "mine.txt").err == (
        "The earlier mine.txt is kept as mine.old-2.txt.\n"
    )
    assert "at 0 up 1" in files()["mine.old-1.txt"]
    assert "at 0 up 2" in files()["mine.old-2.txt"]
    assert " up " not in files()["mine.txt"]


def test_a_recording_that_cannot_be_kept_stops_the_run(in_process, monkeypatch):
    def refuse(source, copy):
        copy.write_text("ty")
        raise OSError(28, "No space left on device")

    Path("mine.txt").write_text("typed")
    monkeypatch.setattr("shutil.copy2", refuse)
    printed = in_process(*RUN, "--record", "mine.txt", "--trace", "trace", status=2)
    assert "mine.txt: cannot keep the earlier file" in printed.err
    assert files() == {"mine.txt": "typed"}


def test_configs_copies_to_a_file_and_keeps_an_edited_copy(in_process):
    Path("mine.toml").write_text("edited")
    assert "mine.old-1.toml" in in_process("configs", "hotel", "--out", "mine.toml").err
    assert files() == {"mine.toml": in_process("configs", "hotel").out, "mine.old-1.toml": "edited"}
    assert "--out needs a NAME" in in_process("configs", "--out", "x", status=2).err


@unix
@pytest.mark.parametrize(
    "command",
    [
        [*RUN, "--duration", "3000", "--passengers"],
        ["report", "trace", "--out"],
        [*STUDY, "--runs", "20", "--csv"],
        [*STUDY, "--report"],
        ["configs", "hotel", "--out"],
    ],
    ids=["passengers", "report", "csv", "study report", "configs"],
)
def test_a_write_that_fails_half_way_leaves_the_earlier_file(in_process, monkeypatch, command):
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would cut that short too
    in_process(*RUN, "--trace", "trace")
    Path("old").write_text("good")
    before, limits = files(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        printed = in_process(*command, "old", status=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert printed.err == "error: old: File too large\n"
    assert files() == before


def test_text_that_is_named_as_a_workbook_gets_a_warning(in_process):
    assert "t.xlsx will be text" in in_process(*RUN, "--passengers", "t.xlsx").err


def test_a_run_that_fails_leaves_the_earlier_table(in_process):
    Path("script").write_text("at 50 upp 2")
    Path("old").write_text("good")
    in_process(*RUN, "--script", "script", "--passengers", "old", status=2)
    assert files() == {"script": "at 50 upp 2", "old": "good"}


def test_a_find_that_cannot_be_saved_is_still_shown(in_process, a_find):
    Path("file").write_text("")
    printed = in_process("fuzz", "--out", "file/finds", status=2)
    assert "    up 2\n" in printed.out
    assert f"error: {Path('file/finds')}: " in printed.err


def test_a_find_is_saved_though_the_reader_has_gone(in_process, a_find, monkeypatch):
    def closed(text):
        raise BrokenPipeError

    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", closed)
        in_process("fuzz", "--out", ".", status=141)
    assert files() == {"case-1.toml": "seed = 7\n", "case-1.txt": "up 2\n"}


@pytest.mark.parametrize(("number", "name"), [(1, "output"), (2, "error")])
@pytest.mark.parametrize(
    "command", [[*RUN, "--passengers"], [*STUDY, "--csv"]], ids=["run", "study"]
)
def test_an_output_is_not_where_a_stream_is_redirected(in_process, command, number, name):
    with redirected(number, "x.csv"):
        printed = in_process(*command, "x.csv", status=2)
    assert f"x.csv is where standard {name} goes" in printed.err


@pytest.mark.parametrize(
    "command",
    [
        ["x"],
        [*RUN, "--script", "x"],
        [*RUN, "--set", "traffic.path=x"],
        ["classic", "rounds", "--set", "traffic.path=x"],
        ["calculate", "x"],
        ["compare", "x", "--vary", "drain=true"],
        ["fuzz", "three_floor", "--runs", "1", "--set", "traffic.path=x"],
        ["replay", "x"],
        ["replay", "trace", "--set", "traffic.path=x"],
        ["explain", "x"],
        ["report", "x", "--out", "page"],
    ],
    ids=" ".join,
)
def test_standard_output_is_not_redirected_to_an_input(in_process, command):
    with redirected(1, "x"):
        assert "x is an input; redirect standard" in in_process(*command, status=2).err


@unix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_by_name_adds_to_the_file_it_is_redirected_to(in_process, name):
    Path("log").write_text("earlier\n")
    in_process(*RUN, "--passengers", "table")
    with redirected(1, "log"):
        in_process(*RUN, "--passengers", name)
    assert files()["log"] == "earlier\n" + files()["table"]
