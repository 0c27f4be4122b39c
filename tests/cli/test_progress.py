import sys
from types import SimpleNamespace

import pytest

from controller.cli import terminal


@pytest.fixture
def drawn(monkeypatch, capsys):
    """The lines that a bar draws for updates of (seconds, done, total)."""

    def play(*updates, on_terminal=True):
        clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
        monkeypatch.setattr(terminal, "time", clock)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
        with terminal.progress("Working") as update:
            for seconds, done, total in updates:
                clock.now = seconds
                update(done, total)
        return capsys.readouterr().err.split("\r")[:-1]

    return play


def test_it_tells_the_time_left_and_is_wiped_at_the_end(drawn):
    bar = "Working [##--------] 25%, 0:01:30 left"
    assert drawn((30, 1, 4)) == [bar, " " * len(bar)]


def test_a_new_batch_is_timed_from_its_own_start(drawn):
    assert drawn((100, 4, 4), (110, 1, 2))[1].strip() == "Working [#####-----] 50%, 0:00:10 left"


def test_quick_work_and_a_file_get_no_bar(drawn):
    assert drawn((0.5, 1, 4)) == drawn((30, 1, 4), on_terminal=False) == []
