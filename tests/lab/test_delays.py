"""Which delays excuse a breach, and how real time finds its own. None reads a real clock."""

import math
from types import SimpleNamespace

import pytest
import trio

from controller import Run, load_config
from controller.events.types import OfCar
from controller.lab import real_time
from controller.lab.real_time import LabTime, timer_grain_s
from controller.run import real_time as plain_time
from tests.lab.by_hand import by_hand
from tests.lab.stories import call, door, findings, out, to_floor_2

# The door closes too soon, at 9.5 s; and again, after the lab has rested, at 32 s.
SHORT_DOOR = call(5, "cab", 2) + to_floor_2() + door(7.5, 2) + out(7.5, "cab", 2)
AGAIN = call(30, "cab", 2) + door(30, 2) + out(30, "cab", 2)


@pytest.mark.parametrize(
    ("delay", "fails"),
    [
        ("5.3 lag 0.1", True),  # a short one matters for 4 s
        ("5.5 lag 0.1", False),
        ("5.1 lag 0.3", False),  # a long one until the lab is at rest
        ("0.1 lag 0.3", True),
        ("9.6 lag 1", True),  # we know our own lag before its effects
        ("9.9 starved 0.2", False),  # but a controller's only after them
        ("10.1 starved 0.2", True),
        ("9 silent 1", True),
    ],
)
def test_which_delay_excuses_a_breach(delay, fails):
    [finding] = findings(SHORT_DOOR + delay, "ttk4235")
    assert (finding.fails, "not judged" in finding.text) == (fails, not fails)


@pytest.mark.parametrize("delay", ["9 lag 1", "9.9 starved 0.2"])
def test_a_breach_that_was_excused_counts_the_next_time(delay):
    found = findings(SHORT_DOOR + AGAIN + delay, "ttk4235")
    assert [(each.t, each.fails) for each in found] == [(9.5, False), (32, True)]


def test_the_last_words_tell_of_what_was_not_judged():
    script = f"0 show 1; {SHORT_DOOR}9 lag 1"
    assert "not judged because of a delay" in by_hand(script, "ttk4235").judgement[-1]


@pytest.mark.parametrize(("at", "told"), [(9, True), (4, False)])
def test_a_failure_tells_of_a_silence_shortly_before_it(at, told):
    [finding] = findings(f"{SHORT_DOOR}{at} silent 0.8", "ttk4235")
    assert ("did not poll its floor sensor for 0.8 s" in finding.happened) == told


@pytest.mark.parametrize(("delay", "warnings"), [("", 1), ("5 lag 2", 0)])
def test_a_delay_is_no_cause_for_a_warning(delay, warnings):
    script = f"5 > car 1 2; 7 read cab 2; 7 lamp cab 2 on; {delay}".strip()
    assert len(findings(script, "ttk4235")) == warnings


def lags_with(monkeypatch, grain, late=lambda now: 0):
    """Keeps time for 5 s on a system whose sleeps end on the next tick of its timer."""
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = clock.perf_counter = lambda: clock.now

    async def sleep(seconds):
        clock.now = math.ceil((clock.now + seconds) / grain) * grain + late(clock.now)
        await trio.lowlevel.checkpoint()

    def steps_to(goal_us):
        yield goal_us
        if goal_us > 5e6:
            run.end("finished")

    monkeypatch.setattr(trio, "sleep", sleep)
    for module in (real_time, plain_time):
        monkeypatch.setattr(module, "time", clock)
    run = Run(load_config("lab", {"lab.rules": "ttk4235", "lab.start": "at_floor"}))
    time = LabTime(run, steps_to, timer_grain_s())
    time.signal(OfCar(0, "controller_connected", 1))
    trio.run(time.keep)
    return [each.seconds for each in run.events if each.event == "hoistway_lagged"], time.lateness_s


@pytest.mark.parametrize("grain", [0.001, 0.0156])
def test_an_idle_computer_does_not_lag_whatever_its_timer(monkeypatch, grain):
    lags, lateness = lags_with(monkeypatch, grain)
    assert lags == [] and lateness < 0.001


@pytest.mark.parametrize("grain", [0.001, 0.0156])
def test_one_long_pause_is_a_lag(monkeypatch, grain):
    lags, _ = lags_with(monkeypatch, grain, late=lambda now: 1.2 * (1 < now < 2))
    assert max(lags) == pytest.approx(1.2, abs=0.02)


@pytest.mark.parametrize(("each", "lags"), [(0.002, False), (0.025, True)])
def test_many_small_delays_add_up_but_never_to_one_that_hides_a_failure(monkeypatch, each, lags):
    found, _ = lags_with(monkeypatch, 0.001, late=lambda now: each * (now > 0.5))
    assert max(found, default=0) == (0.5 if lags else 0)
