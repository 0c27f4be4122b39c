"""Ctrl-C in a program that drives a `Run`, a `Rig` or the environment."""

import asyncio
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest
import trio
from gymnasium.error import ResetNeeded

from controller import InputError, Rig, Run, interrupts, load_config, simulate
from controller.dispatch.algorithms.greedy import Eta
from controller.observe.monitor.safety import SafetyRules
from tests.bench import building, read_trace
from tests.learning.episodes import make, play
from tests.plug_ins import Spy

OFFICE = load_config("office")
SMALL = building(duration=9, elevators__count=2, elevators__start_floor=[1, 4])
PEOPLE = [(0, 1, 3), (0, 4, 2), (2, 3, 1)]
SCRIPT = "\n".join(f"at {t} person {origin} {to}" for t, origin, to in PEOPLE)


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


@pytest.mark.parametrize("place", [(SafetyRules, "on_car_stopped"), (Eta, "assign")])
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


def interrupted(work, *moments):
    """Presses Ctrl-C at these lines of the product's code, counted in the order that they run.

    Returns whether `KeyboardInterrupt` came out, and the number of lines.
    """
    lines = 0

    def on_line(frame, kind, argument):
        nonlocal lines
        if kind == "line":
            lines += 1
            if lines in moments:
                signal.raise_signal(signal.SIGINT)
        return on_line

    def on_call(frame, kind, argument):
        name = frame.f_globals.get("__name__", "")
        # Python looks for signals only at calls and loops, so the guard's own lines are left out.
        return on_line if name.startswith("controller.") and "interrupts" not in name else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        work()
    except KeyboardInterrupt:
        return True, lines
    finally:
        sys.settrace(before)
    return False, lines


def spread(new_work, how_many):
    """Returns moments all over the work. It is done twice, as the first time fills caches."""
    new_work()()
    _, lines = interrupted(new_work())
    return range(1, lines - 200, max(1, lines // how_many))


def by_hand(run):
    while view := run.next_decision():
        run.answer(dict.fromkeys(view.calls, 1))
        assert run.totals.waited >= 0 and not run.summary.violations


def assert_figures_are_right(run, twin):
    """They are those of a run that was simply taken as far, with every instant whole."""
    summary, events = run.summary, [each for each in run.events if each.event != "run_ended"]
    twin.advance(run.now)
    while twin.decision and (twin.now < run.now or len(twin.events) < len(events)):
        twin.answer(dict.fromkeys(twin.decision.calls, 1))
        if not twin.decision:
            twin.advance(run.now)
    if events:  # or it has not begun
        assert events == twin.events
        if run.events[-1].event == "run_ended":
            twin.send("quit")
        assert summary == twin.summary
    assert summary.violations == []


@pytest.mark.parametrize("manual", [False, True])
@pytest.mark.parametrize("tries", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_at_any_moment_it_leaves_the_right_figures(manual, tries):
    def new_run():
        return Run(SMALL, arrivals=PEOPLE, manual=manual)

    def new_work():
        runs.append(run := new_run())
        return lambda: by_hand(run)

    runs = []
    for moment in spread(new_work, tries):
        assert interrupted(new_work(), moment)[0]
        assert_figures_are_right(runs[-1], new_run())
    assert len({run.now for run in runs}) > 10


def test_after_two_at_any_moments_the_figures_are_right_or_refused():
    def new_work():
        runs.append(run := Run(SMALL, arrivals=PEOPLE, manual=True))
        return lambda: by_hand(run)

    runs, refused = [], 0
    for moment in (moments := spread(new_work, 60)):
        assert interrupted(new_work(), moment, moment + 1 + moment % 400)[0]
        try:
            assert_figures_are_right(runs[-1], Run(SMALL, arrivals=PEOPLE, manual=True))
        except RuntimeError as error:
            assert "the run has no figures" in str(error)
            refused += 1
    assert 0 < refused < len(moments)


def finish_under_trio(rig):
    """Not in the main task, to which trio would give a Ctrl-C."""

    async def finish():
        async with rig:
            await rig.finish()

    async def main():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(finish)

    try:
        trio.run(main)
    except BaseExceptionGroup as group:
        raise group.exceptions[0] from None


def test_in_trio_s_own_code_it_leaves_a_rig_its_figures():
    def press_once(view, call):
        if view.now > 60 and not pressed:
            pressed.append(True)
            trio.lowlevel.current_trio_token().run_sync_soon(signal.raise_signal, signal.SIGINT)

    pressed = []
    with pytest.raises(KeyboardInterrupt):
        finish_under_trio(rig := Rig(OFFICE, Spy(press_once)))
    assert (rig.events[-1].reason, rig.summary.violations) == ("interrupted", [])


def test_at_any_moment_it_leaves_a_rig_s_figures_right():
    def new_work():
        rigs.append(rig := Rig(config))
        return lambda: finish_under_trio(rig)

    rigs, config = [], load_config("office", {"duration": 15})
    for moment in spread(new_work, 20)[1:]:
        assert interrupted(new_work(), moment)[0]
        assert_figures_are_right(rigs[-1], Run(config))
        assert rigs[-1].events[-1].event == "run_ended"


@pytest.mark.parametrize("runner", ["inline", "trio"])
def test_at_any_moment_it_leaves_simulate_s_trace_whole(tmp_path, runner):
    def work():
        simulate(SMALL, script=SCRIPT, trace=trace, runner=runner)

    trace, cut = tmp_path / "t", 0
    moments = spread(lambda: work, 20)
    whole = read_trace(trace)[1]
    for moment in moments:
        trace.write_text("{}")
        assert interrupted(work, moment)[0]
        if events := read_trace(trace)[1]:  # or it has not begun
            *before, last = events
            assert before == whole[: len(before)] and last["event"] == "run_ended"
            cut += last["reason"] == "interrupted"
    assert cut > 5


def test_at_any_moment_an_episode_goes_on_rightly_or_needs_a_reset():
    def rest(env):
        infos.append(env.step(0))
        while not infos[-1][2]:
            infos.append(env.step(0))

    def new_work():
        env.reset(seed=1)
        infos.clear()
        return lambda: rest(env)

    env, infos, refused = make({"duration": 15}), [], 0
    right = play(env, lambda rows, mask: 0)
    for moment in spread(new_work, 25):
        assert interrupted(new_work(), moment)[0]
        try:
            rest(env)
        except ResetNeeded:
            refused += 1
        else:
            assert [each[1] for each in infos] == right.rewards
    assert refused > 0
    assert play(env, lambda rows, mask: 0).summary == right.summary


def hang(view, call):
    for _ in range(2):
        signal.raise_signal(signal.SIGINT)
    raise AssertionError("it was not stopped")


@pytest.mark.parametrize(("kind", "finish"), [(Run, Run.finish), (Rig, finish_under_trio)])
def test_a_second_one_stops_a_plug_in_that_hangs_and_there_are_no_figures(kind, finish):
    with pytest.raises(KeyboardInterrupt):
        finish(run := kind(OFFICE, Spy(hang)))
    with pytest.raises(RuntimeError, match="the run has no figures"):
        run.summary  # noqa: B018


def press_and_sleep(seconds):
    """Returns an algorithm that is busy for so long after one Ctrl-C."""

    def once(view, call):
        if not pressed:
            pressed.append(True)
            signal.raise_signal(signal.SIGINT)
            time.sleep(seconds)
            algorithm.has_woken = True

    pressed, algorithm = [], Spy(once)
    algorithm.has_woken = False
    return algorithm


@pytest.mark.parametrize("runner", ["inline", "trio"])
def test_one_is_enough_to_stop_a_plug_in_that_hangs_in_simulate(monkeypatch, runner):
    monkeypatch.setattr(interrupts, "GRACE_S", 0.05)
    with pytest.raises(KeyboardInterrupt):
        simulate(OFFICE, algorithm := press_and_sleep(20), runner=runner)
    assert not algorithm.has_woken


def test_a_run_waits_for_a_slow_plug_in_and_says_so(monkeypatch, capsys):
    monkeypatch.setattr(interrupts, "GRACE_S", 0.02)
    with pytest.raises(KeyboardInterrupt):
        (run := Run(OFFICE, press_and_sleep(0.5))).finish()
    assert run.summary.people.arrived > 0
    assert capsys.readouterr().err.count("Press Ctrl-C again") == 1


def test_a_run_without_figures_has_no_totals_and_cannot_go_on():
    with pytest.raises(KeyboardInterrupt):
        (run := Run(OFFICE, Spy(hang))).finish()
    for name in ("totals", "passengers"):
        with pytest.raises(RuntimeError, match="no figures"):
            getattr(run, name)
    with pytest.raises(InputError, match="cut short"):
        run.finish()


def test_what_a_program_s_own_handler_raises_waits_too(monkeypatch):
    press_ctrl_c_in(monkeypatch, Eta, "assign")
    signal.signal(signal.SIGINT, lambda *_: sys.exit(7))
    with pytest.raises(SystemExit, match="7"):
        (run := Run(OFFICE)).finish()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert_figures_are_right(run, Run(OFFICE))


def test_under_asyncio_the_second_one_ends_the_run_with_its_figures():
    def press_twice(view, call):
        for _ in range(2 if view.now > 60 and not pressed else 0):
            pressed.append(signal.raise_signal(signal.SIGINT))

    async def main():
        run.finish()

    pressed, run = [], Run(OFFICE, Spy(press_twice))
    with suppress(KeyboardInterrupt):
        asyncio.run(main())
    assert (run.events[-1].reason, run.summary.violations) == ("interrupted", [])


def test_a_program_s_own_handler_is_left_alone(monkeypatch):
    press_ctrl_c_in(monkeypatch, Eta, "assign")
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
