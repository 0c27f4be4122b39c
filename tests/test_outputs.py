"""The guards on output files, as `simulate` and every command use them."""

import errno
import os
import runpy
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from controller import InputError, Run, load_config, simulate
from controller.outputs import atomic_write, check_outputs, keep_earlier
from tests.bench import building, read_trace

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")
PLUGIN = "class Mine:\n    def assign(self, view): return {}\n"


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.txt").write_text("good")
    return tmp_path / "old.txt"


def fail_with(number):
    def fail(*arguments, **options):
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

    with pytest.raises(InputError, match="upp"), Run(building(), Looks(), trace=old) as run:
        run.send("up 2\nup 3\nupp")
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


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failure_names_the_file_and_leaves_only_the_earlier_one(old, monkeypatch, step):
    monkeypatch.setattr(os, step, fail_with(errno.ENOSPC))
    with pytest.raises(OSError, match="No space") as raised, atomic_write(old) as write:
        write("new")
    assert raised.value.filename == str(old)
    assert [file.read_text() for file in old.parent.iterdir()] == ["good"]


def test_a_closed_folder_takes_no_new_file_but_its_own_is_written(old, monkeypatch):
    monkeypatch.setattr("controller.outputs.TemporaryFile", fail_with(errno.EACCES))
    monkeypatch.setattr(os, "access", lambda *arguments: False)
    monkeypatch.setattr(os, "replace", fail_with(errno.EACCES))
    with pytest.raises(InputError, match="cannot write it: permission denied"):
        check_outputs([old.with_name("new.txt")], [])
    check_outputs([old], [])
    with atomic_write(old) as write:
        write("new")
        assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "new"


def test_a_file_that_cannot_be_replaced_is_put_back_after_a_failure(old, monkeypatch):
    monkeypatch.setattr(os, "replace", fail_with(errno.EBUSY))
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, OSError(errno.ENOSPC, "full"), None]))
    with pytest.raises(OSError, match="full"), atomic_write(old) as write:
        write("much longer")
    assert [file.read_text() for file in old.parent.iterdir()] == ["good"]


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


@pytest.mark.skipif(sys.platform == "win32" or os.getuid() > 0, reason="needs root")
def test_a_file_keeps_its_owner(old):
    os.chown(old, 1234, 5678)
    with atomic_write(old) as write:
        write("new")
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 5678)


@unix
def test_two_names_of_one_file_are_not_two_outputs(tmp_path, old):
    (tmp_path / "hard").hardlink_to(old)
    (tmp_path / "soft").symlink_to("new")
    for names in [("old.txt", "hard"), ("new", "soft")]:
        with pytest.raises(InputError, match="is already an output"):
            check_outputs([tmp_path / name for name in names], [])


@unix
def test_a_link_and_the_permissions_are_kept(tmp_path, old):
    (link := tmp_path / "link").symlink_to(old)
    old.chmod(0o640)
    with atomic_write(link) as write:
        write("new")
        assert old.read_text() == "good"
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o640)
    keep_earlier(link, print)
    earlier = tmp_path / "link.old-1"
    assert (earlier.is_symlink(), earlier.read_text()) == (False, "new")
    assert earlier.stat().st_mode & 0o777 == 0o640


def test_a_new_file_gets_the_usual_permissions(tmp_path, old):
    with atomic_write(new := tmp_path / "new") as write:
        write("new")
    assert new.stat().st_mode == old.stat().st_mode


@unix
def test_a_pipe_is_written_to_and_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_outputs([pipe, pipe], [pipe])
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        keep_earlier(pipe, pytest.fail)
        with atomic_write(pipe) as write:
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
