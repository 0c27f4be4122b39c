import pytest
import trio
from attrs import define

from controller import Rig, load_config
from controller.kernel import clock as clock_module
from controller.kernel.actor import WAKE, Actor, address, handles
from controller.kernel.clock import Clock, UnsettledError
from controller.kernel.inline_runner import InlineRunner
from controller.kernel.trio_runner import open_runner


@define(kw_only=True, eq=False)
class Relay(Actor):
    """Logs each word, and passes it on as its routes say."""

    routes: dict

    @handles(str)
    def _hear(self, word):
        self.events.append((self.now, self.name, word))
        for to, delay in self.routes.get(word, []):
            self.send_after(delay, to, word)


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
    clock.inject(0, WAKE)
    run(clock, 3)
    assert log == [(3, "a", "new")]


async def test_every_actor_and_the_clock_is_a_task():
    async with Rig(load_config("three_floor")):
        nursery = trio.lowlevel.current_task().child_nurseries[-1]
        names = {task.name for task in nursery.child_tasks}
    assert names >= {"clock", "scheduler", "dispatcher", "car 1", "floor 1", "floor 2", "floor 3"}


@define(kw_only=True, eq=False)
class Listener(Actor):
    """Each letter is the answer that its handler gives."""

    @handles(bool, type(None))
    def _hear(self, answer):
        return answer

    def react(self):
        self.events.append("react")


@both_runners
@pytest.mark.parametrize(
    ("mail", "reactions"),
    [
        ([False], 0),
        ([False, False], 0),
        ([None], 1),
        ([True], 1),
        ([WAKE], 1),
        ([False, None], 1),
        ([WAKE, False], 1),
        ([True, True], 1),
    ],
)
def test_an_actor_reacts_once_to_a_delivery_unless_none_of_it_is_news(run, mail, reactions):
    clock = Clock([Listener(name="a", address=0)])
    for message in mail:
        clock.inject(0, message)
    run(clock, 0)
    assert clock.events == ["react"] * reactions
