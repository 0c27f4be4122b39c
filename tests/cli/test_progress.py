import sys
from types import SimpleNamespace

import pytest

from controller.cli import study, terminal


@pytest.fixture
def drawn(monkeypatch, capsys):
    """What is written for updates of (seconds, done, total)."""

    def play(*updates, on_terminal=True):
        clock = SimpleNamespace(now=0)
        monkeypatch.setattr("tqdm.std.time", lambda: clock.now)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
        with terminal.progress("Working") as update:
            for seconds, done, total in updates:
                clock.now = seconds
                update(done, total)
        return capsys.readouterr().err

    return play


def test_it_tells_the_time_left_makes_way_for_a_warning_and_is_wiped_at_the_end(drawn):
    _, bar, after_bar, wipe, _ = drawn((30, 1, 5)).split("\r")
    assert (bar, after_bar) == ("Working [██        ]  20%,   02:00 left", "")
    assert wipe.isspace()
    assert len(wipe) >= len(bar)


def test_a_new_batch_starts_the_bar_again(drawn):
    assert "50%,   00:25 left" in drawn((100, 4, 4), (125, 1, 2))


def test_quick_work_and_a_file_get_no_bar(drawn):
    assert drawn((0.5, 1, 4)) == drawn((30, 1, 4), on_terminal=False) == ""


@pytest.mark.parametrize(
    ("updates", "hints"),
    [
        ([(20, 1, 4), (40, 2, 4), (60, 3, 4)], 1),
        ([(20, 1, 3), (40, 2, 3), (60, 3, 3)], 0),
        ([(5, 1, 16), (6, 16, 16)], 0),  # sixteen cores
    ],
)
def test_a_study_of_over_a_minute_says_once_how_to_compile(capsys, updates, hints):
    clock, shown = iter([0, *(seconds for seconds, *_ in updates)]), []
    watch = study.with_compile_hint(lambda *counts: shown.append(counts), lambda: next(clock))
    for _, done, total in updates:
        watch(done, total)
    assert capsys.readouterr().err.count("HOISTWAY_COMPILE=1 pip install .") == hints
    assert shown == [update[1:] for update in updates]


@pytest.mark.parametrize("compiled", [False, True])
def test_only_an_interpreted_study_says_so_and_only_on_stderr(in_process, monkeypatch, compiled):
    for name, value in {"COMPILED": compiled, "LONG_STUDY_S": -1, "PACE_KNOWN_AFTER_S": 0}.items():
        monkeypatch.setattr(study, name, value)
    options = "--vary doors.dwell=1,2 --duration 30 --runs 2 --jobs 1"
    done = in_process("compare", "three_floor", *options.split())
    assert ("HOISTWAY_COMPILE" in done.err, "HOISTWAY_COMPILE" in done.out) == (not compiled, False)
