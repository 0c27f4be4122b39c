import sys
from types import SimpleNamespace

import pytest

from controller.cli import terminal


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
