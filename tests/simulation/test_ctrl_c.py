"""Ctrl-C in a program that drives a `Run`."""

import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from controller import InputError, Run, load_config
from controller.analysis.monitor.safety import SafetyRules
from controller.analysis.statistics.times import Statistics
from controller.plant.hall import Hall
from tests.bench import read_trace
from tests.plug_ins import Spy

OFFICE = load_config("office")


@pytest.fixture(autouse=True)
def _default_handler():
    """A test run in the background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def press_ctrl_c_in(monkeypatch, cls, name):
    """At the start of its twentieth call."""
    method, calls = getattr(cls, name), count(1)

    def pressing(*arguments):
        if next(calls) == 20:
            signal.raise_signal(signal.SIGINT)
        return method(*arguments)

    monkeypatch.setattr(cls, name, pressing)


@pytest.mark.parametrize("place", [(SafetyRules, "on_car_stopped"), (Hall, "_release")])
@pytest.mark.parametrize(
    "drive", [Run.finish, lambda run: run.advance(3000), lambda run: run.send("at 3000 up 2\nup 3")]
)
def test_it_leaves_a_true_summary_and_a_whole_trace(monkeypatch, tmp_path, place, drive):
    press_ctrl_c_in(monkeypatch, *place)
    run = Run(OFFICE, trace=tmp_path / "trace")
    with pytest.raises(KeyboardInterrupt):
        drive(run)
    *events, last = run.events
    assert (last.event, last.reason) == ("run_ended", "interrupted")
    assert 0 < run.now < 3000
    (undisturbed := Run(OFFICE)).advance(run.now)
    assert events == undisturbed.events
    assert run.summary == undisturbed.summary
    assert len(read_trace(tmp_path / "trace")[1]) == len(run.events)


def test_a_second_one_stops_a_plug_in_that_hangs():
    pressed = []

    def hang(view, call):
        for _ in range(3):
            pressed.append(True)
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        Run(OFFICE, Spy(hang)).finish()
    assert len(pressed) == 2


def test_a_program_s_own_handler_is_left_alone(monkeypatch):
    press_ctrl_c_in(monkeypatch, Hall, "_release")
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    (run := Run(OFFICE)).advance(600)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert (run.now, heard) == (600, [True])


def test_a_handler_that_a_plug_in_sets_is_kept():
    def set_handler(view, call):
        signal.signal(signal.SIGINT, print)

    Run(OFFICE, Spy(set_handler)).advance(60)
    assert signal.signal(signal.SIGINT, signal.default_int_handler) is print


def test_a_run_can_be_driven_from_another_thread():
    with ThreadPoolExecutor() as pool:
        pool.submit((run := Run(OFFICE)).advance, 60).result()
    assert run.now == 60


def test_reading_a_figure_leaves_no_work_for_it_to_break_into(monkeypatch):
    run = Run(OFFICE)
    with pytest.raises(InputError):
        run.send("wait 100\nnonsense")
    monkeypatch.setattr(Statistics, "_deliver", None)  # it fails if anybody is left to count
    assert run.summary.people.delivered > 0
    assert run.fork().totals == run.totals
