"""`grade`, on a class with one of each kind of trouble."""

import csv
import json
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from controller.cli.commands.grade import _jobs
from controller.errors import InputError
from controller.lab import hosts
from controller.lab.grading import submissions_in
from controller.lab.process import TAIL_BYTES, Log
from tests.lab.bench import example, having, variant
from tests.lab.outside import HOISTWAY, descendants, needs_hosts, soon

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
MARKUP = "=1+1 <img src=x> $(touch oops)\x1b[2J"


def drive(program):
    """It knows only port 15657. With -P, a controller.py in its folder hides nothing."""
    return shlex.join([HOISTWAY[0], "-P", *HOISTWAY[1:], "drive", program])


SOUND = drive(example("ttk4235"))
# Each has its build, its command, its verdict, and words of its note.
CLASS = {
    "sound": ("touch controller.py built", f"test -f built && {SOUND}", "pass", ""),
    MARKUP: (
        "",
        f"echo '<script>x</script>'; {drive(variant('ShortDoor4235'))}",
        "fail",
        "door_time",
    ),
    "dark": ("", drive(variant("NoIndicator4235")), "fail", "fails indicator"),
    "floods": ("", f"yes & {SOUND}", "pass", ""),
    "leaves daemons": (
        "",
        f"for n in $(seq 50); do (setsid sleep 600 &); done; {SOUND}",
        "pass",
        "",
    ),
    "forks": (
        "for n in $(seq 1100); do sleep 600 & done; wait",
        "",
        "not_built",
        "1,000 processes",
    ),
    "no build": ("echo '<b>main.c:1: error'; exit 2", "", "not_built", "main.c:1: error"),
    "build hangs": ("sleep 600", "", "not_built", "did not finish in 8 s"),
    "hangs": ("", "sleep 600", "inconclusive", "no controller has connected"),
    "crashes": ("", "echo out of luck; exit 9", "inconclusive", "out of luck"),
}


@pytest.mark.slow
@needs_hosts
def test_ten_mixed_submissions_are_graded_through_an_interruption(hoistway, tmp_path):
    for name, (build, run, *_) in CLASS.items():
        (folder := tmp_path / "class" / name).mkdir(parents=True)
        (folder / "build.sh").write_text(f"echo >> {tmp_path}/builds\n{build}")
        (folder / "run.sh").write_text(run)
    command = ["grade", *(f"class/{name}" for name in CLASS), "--rules=ttk4235", "--only=start"]
    command += ["--build=sh build.sh", "--controller=sh run.sh", "--build-timeout=8"]
    with subprocess.Popen([*HOISTWAY, *command], cwd=tmp_path, stderr=subprocess.PIPE) as first:
        soon(lambda: first.stderr.readline().startswith(b"[1/10]"))
        first.send_signal(signal.SIGTERM)
        assert first.wait(60) == 130
    assert "not_judged" in (tmp_path / "grades/grades.csv").read_text("utf-8")

    second = hoistway(*command)
    assert "done before" in second.stderr and "\x1b" not in second.stdout + second.stderr
    builds = (tmp_path / "builds").read_text()
    answers = json.loads(hoistway(*command, "--json").stdout)["submissions"]
    assert (tmp_path / "builds").read_text() == builds
    assert {name: answers[name]["verdict"] for name in CLASS} == {n: c[2] for n, c in CLASS.items()}
    assert having("fail", answers[MARKUP]["rules"]) == ["door_time"]

    with (tmp_path / "grades/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    for name, (*_, verdict, note) in CLASS.items():
        row = rows[f"'{name}" if name == MARKUP else name]
        assert row["verdict"] == verdict and note in row["note"]
    pages = [page.read_text("utf-8") for page in tmp_path.glob("grades/**/index.html")]
    assert len(pages) == 11 and not any(tag in "".join(pages) for tag in ("<img", "<script", "<b>"))
    assert sum("&lt;script&gt;x" in page and 'href="start.html#t=' in page for page in pages) == 1
    assert max(log.stat().st_size for log in tmp_path.glob("grades/*/*.log")) < 1_100_000
    assert not [*tmp_path.rglob("oops"), *tmp_path.rglob("built")]

    (tmp_path / "class/no build/build.sh").write_text("echo still wrong; exit 1")
    again = hoistway(*command)
    assert "Grading 1 submission; 9 done before" in again.stderr and "still wrong" in again.stdout


@pytest.mark.slow
def test_a_judge_that_was_ended_from_outside_leaves_no_result_to_keep(tmp_path):
    (tmp_path / "group").mkdir()
    command = [*HOISTWAY, "grade", "group", "--rules=ttk4235", "--controller=sleep 600"]
    with subprocess.Popen(command, cwd=tmp_path) as grade:
        soon(lambda: descendants(grade, "600"))
        [judge] = descendants(grade, "judge")
        judge.terminate()
        assert grade.wait(60) == 3
    assert not list(tmp_path.rglob("result.json"))


def test_names_that_look_alike_get_folders_of_their_own(tmp_path):
    folders = [tmp_path / name for name in ("Åse", "Øse", "a b", "a_b", "grades")]
    for folder in folders:
        folder.mkdir()
    found = submissions_in([*folders, folders[0]], tmp_path / "grades")
    assert [each.name for each in found] == ["a b", "a_b", "Åse", "Øse"]
    assert len({each.folder for each in found}) == 4


def test_two_submissions_of_one_name_are_refused(tmp_path):
    for group in "ab":
        (tmp_path / group / "src").mkdir(parents=True)
    with pytest.raises(InputError, match="two submissions are called src"):
        submissions_in(list(tmp_path.glob("*/src")), tmp_path / "grades")


@pytest.mark.parametrize(
    ("size", "is_cut"), [(8, False), (10 + TAIL_BYTES, False), (17 + TAIL_BYTES, True)]
)
def test_a_long_log_keeps_its_start_and_its_end(tmp_path, size, is_cut):
    data = (b"0123456789" * 1000)[:size]
    with (tmp_path / "log").open("wb") as file:
        log = Log(file, most_bytes=10)
        for start in range(0, size, 7):
            log.write(data[start : start + 7])
        log.finish()
    cut = b"0123456789\n[7 bytes are left out]\n" + data[-TAIL_BYTES:]
    assert (tmp_path / "log").read_bytes() == (cut if is_cut else data)


@pytest.mark.parametrize("cars", ["--cars=3", "--set=elevators.count=3"])
def test_the_page_says_how_many_cars_there_are(in_process, tmp_path, cars):
    (tmp_path / "group").mkdir()
    in_process("grade", "group", "--rules=ttk4145", "--controller=x", "--build=exit 1", cars)
    assert "with 3 cars" in (tmp_path / "grades/index.html").read_text("utf-8")


def test_only_the_cores_that_may_be_used_count(monkeypatch):
    monkeypatch.setattr(hosts, "try_a_host", lambda folder: [])
    monkeypatch.setattr(psutil, "cpu_count", lambda: 64)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # as a container's limit would
    assert (_jobs(None), _jobs(5)) == (2, 5)


def test_shared_files_mean_one_at_a_time_unless_more_are_asked_for(monkeypatch, capsys):
    monkeypatch.setattr(hosts, "try_a_host", lambda folder: ["/home"])
    assert (_jobs(None), _jobs(5)) == (1, 5)
    assert capsys.readouterr().err.count("share their files in /home") == 1
