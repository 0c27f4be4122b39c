from dataclasses import dataclass

import pytest
import trio

from controller import Rig, load_config
from controller.kernel import clock as clock_module
from controller.kernel.actor import Actor, Wake, address
from controller.kernel.clock import Clock, UnsettledError
from controller.kernel.inline_runner import InlineRunner
from controller.kernel.trio_runner import open_runner


@dataclass(kw_only=True, eq=False)
class Relay(Actor):
    """Logs each word, and passes it on as its routes say."""

    routes: dict

    def read(self, word):
        if not isinstance(word, Wake):
            self.emit((self.now, self.name, word))
        for to, delay in self.routes.get(word, []):
            self.send(to, word, delay)


def relays(**actors):
    made = [Relay(name=name, address=at, routes=routes) for name, (at, routes) in actors.items()]
    clock = Clock(made)
    return clock, clock.events


def run_inline(clock, limit):
    InlineRunner(clock, lambda: None).run_until(limit)


def run_trio(clock, limit):
    async def main():
        async with open_runner(clock, lambda: None) as runner:
            await runner.run_until(limit)

    trio.run(main)


both_runners = pytest.mark.parametrize("run", [run_inline, run_trio])


@both_runners
def test_an_earlier_phase_settles_first_and_time_stops_at_the_limit(run):
    late = address(1)
    clock, log = relays(
        a=(0, {"x": [(late, 0), (1, 0), (2, 5)]}),
        b=(1, {"x": [(2, 0)]}),
        c=(2, {}),
        late=(late, {}),
    )
    clock.inject(0, "x")
    run(clock, 4)
    assert [name for _, name, _ in log] == ["a", "b", "c", "late"]
    assert clock.now == 4
    run(clock, 5)
    assert log[-1] == (5, "c", "x")


@both_runners
def test_letters_sent_at_once_wait_for_the_cycle_of_the_timers_that_are_due(run):
    clock, log = relays(
        a=(0, {"x": [(3, 5), (1, 5)]}),
        b=(1, {"x": [(2, 0)]}),
        c=(2, {}),
        d=(3, {}),
    )
    clock.inject(0, "x")
    run(clock, 5)
    assert [name for _, name, _ in log] == ["a", "b", "d", "c"]


@both_runners
def test_letters_are_read_by_sender_and_then_as_they_were_written(run):
    clock, log = relays(
        a=(0, {"a1": [(2, 5)], "a2": [(2, 5)], "a3": [(2, 3)]}),
        b=(1, {"b1": [(2, 5)], "b2": [(2, 5)]}),
        c=(2, {}),
    )
    for to, word in [(1, "b1"), (1, "b2"), (0, "a1"), (0, "a2")]:
        clock.inject(to, word)
    run(clock, 2)
    clock.inject(0, "a3")
    run(clock, 5)
    assert [word for _, name, word in log if name == "c"] == ["a1", "a2", "a3", "b1", "b2"]


@both_runners
def test_a_timer_of_a_later_phase_waits_for_letters_sent_at_once(run):
    late = address(1)
    clock, log = relays(
        a=(0, {"x": [(late, 5), (1, 5)]}),
        b=(1, {"x": [(2, 0)]}),
        c=(2, {}),
        late=(late, {}),
    )
    clock.inject(0, "x")
    run(clock, 5)
    assert [name for _, name, _ in log] == ["a", "b", "c", "late"]


@both_runners
def test_an_instant_that_does_not_settle_names_its_actors(run, monkeypatch):
    monkeypatch.setattr(clock_module, "CYCLES_PER_INSTANT", 50)
    clock, _ = relays(echo=(0, {"x": [(0, 0)]}))
    clock.inject(0, "x")
    with pytest.raises(UnsettledError, match="echo"):
        run(clock, 0)


@both_runners
def test_a_note_wakes_nobody_and_only_the_last_is_read(run):
    clock, log = relays(a=(0, {}))
    clock.inject_note(0, "old")
    clock.inject_note(0, "new")
    run(clock, 3)
    assert log == []
    clock.inject(0, Wake())
    run(clock, 3)
    assert log == [(3, "a", "new")]


async def test_every_actor_and_the_clock_is_a_task():
    async with Rig(load_config("three_floor")):
        [clock] = trio.lowlevel.current_task().child_nurseries[-1].child_tasks
        names = {task.name for task in [clock, *clock.child_nurseries[0].child_tasks]}
    assert names >= {"clock", "scheduler", "dispatcher", "car 1", "floor 1", "floor 2", "floor 3"}


@dataclass(kw_only=True, eq=False)
class Listener(Actor):
    def react(self):
        self.emit("react")


@both_runners
def test_an_actor_reacts_once_to_a_delivery(run):
    clock = Clock([Listener(name="a", address=0)])
    clock.inject(0, Wake())
    clock.inject(0, Wake())
    run(clock, 0)
    assert clock.events == ["react"]


@both_runners
def test_mail_that_an_actor_does_not_know_is_an_error(run):
    clock = Clock([Listener(name="a", address=0)])
    clock.inject(0, "word")
    with pytest.raises(TypeError, match="a cannot read 'word'"):
        run(clock, 0)


def test_one_runner_can_go_on_where_the_other_stopped():
    clock, log = relays(echo=(0, {"x": [(0, 1)]}))
    clock.inject(0, "x")
    for limit, run in enumerate([run_inline, run_trio, run_inline, run_trio]):
        run(clock, limit)
    assert [now for now, _, _ in log] == [0, 1, 2, 3]
