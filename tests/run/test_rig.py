import asyncio

import pytest
import trio
import trio.testing

from controller import PluginError, Rig, Run, load_config
from tests.plug_ins import Spy

QUIET = load_config("three_floor", {"traffic.kind": "none"})
BUSY = load_config("three_floor", {"duration": 400})


async def cancel_when(condition, call, *arguments):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(call, *arguments)
        while not condition():
            await trio.lowlevel.checkpoint()
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize("call", [("send", "wait 400\nup 2"), ("finish",)], ids=["send", "finish"])
async def test_a_cancelled_call_stops_time_and_the_run_goes_on_as_any_other(call):
    async with Rig(BUSY) as rig:
        await cancel_when(lambda: rig.now > 50, getattr(rig, call[0]), *call[1:])
        stopped = rig.now
        await trio.testing.wait_all_tasks_blocked()
        assert rig.now == stopped < 100
        await rig.send("wait 100")
        assert rig.now == stopped + 100
        await rig.finish()
    async with Rig(BUSY) as undisturbed:
        await undisturbed.finish()
    assert rig.events == undisturbed.events


@pytest.mark.parametrize("after", [10, 30, 50, 70])
async def test_a_cancellation_around_the_whole_rig_leaves_the_right_figures(after):
    def cancel_in_time(view, call):
        if view.now > after:
            scope.cancel()

    with trio.CancelScope() as scope:
        async with Rig(BUSY, Spy(cancel_in_time)) as rig:
            await rig.finish()
    assert scope.cancelled_caught and after < rig.now < 200
    (undisturbed := Run(BUSY, Spy(lambda view, call: None))).advance(rig.now)
    assert (rig.summary, rig.events) == (undisturbed.summary, undisturbed.events)


async def test_a_plug_in_s_failure_is_not_lost_in_a_cancellation():
    scope = trio.CancelScope()

    class Fails:
        def assign(self, view):
            if view.calls:
                scope.cancel()
                raise ValueError("no car")
            return {}

    async with Rig(BUSY, Fails()) as rig:
        with pytest.raises(PluginError, match="no car"), scope:
            await rig.finish()


async def test_a_second_send_at_once_is_refused_and_the_first_is_unharmed():
    async def intrude():
        with pytest.raises(RuntimeError, match="busy; await one send or finish"):
            await rig.send("up 2")

    async with Rig(QUIET) as rig, trio.open_nursery() as nursery:
        nursery.start_soon(intrude)
        assert "time 10.0" in await rig.send("wait 10\nstatus")
    assert not [event for event in rig.events if event.event == "command"]


async def test_a_rig_works_only_inside_its_block():
    rig = Rig(QUIET)
    with pytest.raises(RuntimeError, match="only inside its `async with"):
        await rig.send("up 2")
    async with rig:
        with pytest.raises(RuntimeError, match="already inside"):
            await rig.__aenter__()
    with pytest.raises(RuntimeError, match="only inside its `async with"):
        await rig.finish()


async def test_leaving_the_block_ends_another_task_s_send():
    async def send():
        with pytest.raises(RuntimeError, match="only inside its `async with"):
            await rig.send("wait 400")

    async with trio.open_nursery() as nursery, Rig(BUSY) as rig:
        nursery.start_soon(send)
        while rig.now < 50:
            await trio.lowlevel.checkpoint()


def test_under_asyncio_the_error_gives_a_remedy_that_works():
    async def use():
        async with Rig(QUIET) as rig:
            return await rig.send("status")

    async def notebook():
        with pytest.raises(RuntimeError, match=r"not asyncio; use trio\.run"):
            await use()
        return trio.run(use)

    assert "time 0.0" in asyncio.run(notebook())


async def test_stats_has_its_tables_and_asking_changes_nothing():
    async with Rig(BUSY) as rig:
        first = await rig.send("wait 100\nstats")
        assert "mean load" in first
        assert await rig.send("stats") == first
