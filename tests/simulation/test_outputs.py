"""The guards on output files, as `simulate` and every command use them."""

import errno
import os
import runpy
import sys
from pathlib import Path

import pytest

from controller import InputError, load_config, simulate
from controller.simulation.outputs import check_outputs, set_aside, whole
from tests.bench import building, read_trace

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")
PLUGIN = "class Mine:\n    def assign(self, view): return {}\n"


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.txt").write_text("good")
    return tmp_path / "old.txt"


def fail_with(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("name", ["mine.csv", "mine.toml", "mine.py"])
def test_simulate_overwrites_no_input(tmp_path, name):
    files = {
        "mine.csv": "1,1,2\n",
        "mine.py": PLUGIN,
        "mine.toml": "traffic = {kind = 'file', path = 'mine.csv'}\n"
        "dispatch.algorithm = 'mine.py:Mine'",
    }
    for each, text in files.items():
        (tmp_path / each).write_text(text)
    with pytest.raises(InputError, match=f"{name} is an input"):
        simulate(load_config(tmp_path / "mine.toml"), trace=tmp_path / name)
    assert (tmp_path / name).read_text() == files[name]


def test_simulate_does_not_overwrite_the_file_of_a_dispatcher_object(tmp_path, monkeypatch):
    (file := tmp_path / "mine.py").write_text(PLUGIN)
    module = type(sys)("mine")
    vars(module).update(runpy.run_path(str(file), run_name="mine"))
    monkeypatch.setitem(sys.modules, "mine", module)
    with pytest.raises(InputError, match="is an input"):
        simulate(building(), module.Mine(), trace=file)


def test_a_wrong_runner_leaves_the_trace_alone(old):
    with pytest.raises(InputError, match="runner is trio or inline, not 'asyncio'"):
        simulate(building(), trace=old, runner="asyncio")
    assert old.read_text() == "good"


def test_the_trace_streams_and_is_kept_after_a_wrong_line(old):
    seen = []

    class Looks:
        def assign(self, view):
            seen.append(old.read_text())
            return {}

    with pytest.raises(InputError, match="line 3"):
        simulate(building(), Looks(), script="up 2\nup 3\nupp", trace=old)
    assert '"up 2"' in seen[-1]
    assert read_trace(old)[1][-1]["reason"] == "bad_input"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_simulate_names_a_trace_that_cannot_be_written():
    with pytest.raises(OSError, match="/dev/full"):
        simulate(building(), trace="/dev/full")


@unix
@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (".", "it is a folder"),
        ("old.txt/x", "there is no folder"),
        ("dangling", "there is no folder .*gone"),
        ("loop", "too many levels"),
        ("x" * 300, "file name too long"),
        ("/dev/fd/987", "(no such file|bad file descriptor)"),
    ],
    ids=lambda text: text[:10],
)
def test_what_cannot_be_written_is_refused_at_the_start(tmp_path, old, name, reason):
    (tmp_path / "dangling").symlink_to("gone/x")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=f"cannot write it: {reason}"):
        check_outputs([tmp_path / name], [])


def test_a_drive_without_file_numbers_still_tells_files_apart(tmp_path, old, monkeypatch):
    (other := tmp_path / "other").write_text("")
    real = os.stat

    def stat(*arguments, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", stat)
    check_outputs([other], [old])
    with pytest.raises(InputError, match="is an input"):
        check_outputs([tmp_path / ".." / tmp_path.name / "old.txt"], [old])


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failure_names_the_file_and_leaves_only_the_earlier_one(old, monkeypatch, step):
    monkeypatch.setattr(os, step, fail_with(errno.ENOSPC))
    with pytest.raises(OSError, match="No space") as raised, whole(old) as write:
        write("new")
    assert raised.value.filename == str(old)
    assert [file.read_text() for file in old.parent.iterdir()] == ["good"]


def test_a_file_that_may_be_written_but_not_replaced(old, monkeypatch):
    monkeypatch.setattr(os, "replace", fail_with(errno.EBUSY))
    with whole(old) as write:
        write("new")
    assert [file.read_text() for file in old.parent.iterdir()] == ["new"]


@unix
def test_a_link_and_the_permissions_are_kept(tmp_path, old):
    (link := tmp_path / "link").symlink_to(old)
    old.chmod(0o640)
    with whole(link) as write:
        write("new")
        assert old.read_text() == "good"
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o640)
    earlier = set_aside(link)
    assert (earlier.name, earlier.read_text(), link.read_text()) == ("old.old-1.txt", "new", "")
    assert (link.is_symlink(), old.stat().st_mode & 0o777) == (True, 0o640)


def test_a_new_file_gets_the_usual_permissions(tmp_path, old):
    with whole(new := tmp_path / "new") as write:
        write("new")
    assert new.stat().st_mode == old.stat().st_mode


@unix
def test_a_pipe_is_written_to_and_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_outputs([pipe, pipe], [pipe])
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert set_aside(pipe) is None
        with whole(pipe) as write:
            write("new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)


def test_the_config_is_guarded_after_a_change_of_folder(tmp_path, monkeypatch):
    (tmp_path / "c.toml").write_text("duration = 1")
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    config = load_config("c.toml")
    monkeypatch.chdir("runs")
    with pytest.raises(InputError, match="is an input"):
        simulate(config, trace="../c.toml")
