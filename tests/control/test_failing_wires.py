"""The building on wires that lose, repeat and delay."""

import pytest

from controller import InputError, Run, load_config, simulate
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.events.trace_file import TraceFile
from controller.kernel.wire import WireEnd
from controller.run.replay import Replay
from tests.bench import Trace, building, patches_the_core, play

BAD = {"loss": 0.3, "duplicate": 0.1, "delay": [0, 0.5]}
LUNCH = {"duration": 200, "traffic.pattern": "lunch"}


def events(config, script=""):
    run = Run(config)
    run.send(script)
    assert run.finish().violations == []
    return Trace(run.events)


@pytest.mark.parametrize("algorithm", DISPATCHERS)
def test_the_same_people_come_and_all_are_delivered(algorithm):
    keys = LUNCH | {"dispatch.algorithm": algorithm}
    good, bad = (events(load_config("office", keys | {"network": net})) for net in ({}, BAD))
    people = good.of("person_arrived", "floor", "destination")
    assert bad.of("person_arrived", "floor", "destination") == people
    assert len(bad.of("person_left", reason="delivered")) == len(people) > 50
    assert bad.stops != good.stops


@patches_the_core
@pytest.mark.parametrize("kind", ["FloorCalls", "Orders", "Car"])
async def test_one_lost_message_costs_a_quiet_building_one_resending(monkeypatch, kind):
    lost, transmit = [], WireEnd._transmit

    def lose_the_first(port, to, mail):
        if type(getattr(mail, "message", None)).__name__ == kind and not lost:
            lost.append(mail)
        else:
            transmit(port, to, mail)

    monkeypatch.setattr(WireEnd, "_transmit", lose_the_first)
    trace = await play("up 3", network__duplicate=1)
    assert trace.stops == [(4.2, 3)]


async def test_a_call_and_its_order_each_take_the_delay():
    assert (await play("at 9 up 3", network__delay=0.5)).stops == [(14, 3)]


async def test_a_car_does_not_come_back_for_a_call_that_it_has_answered():
    # At 17.5 s the dispatcher sends call 2 along with call 5. The car, which answered it at 16 s,
    # gets those orders after its door has closed.
    keys = {"network__delay": 2, "doors__dwell": 0}
    trace = await play("at 10 up 2; at 15.5 up 5", **keys)
    assert trace.of("door_opening", "floor") == [(16, 2), (25.5, 5)]


async def test_with_all_lost_the_cars_fall_back_as_when_unplugged_and_then_rejoin():
    calls = "at 5 person 3 6; at 40 person 7 1"
    after, keys = "at 101 person 2 4", {"elevators__count": 2}
    cut = await play(f"loss 1; {calls}; at 100 loss 0; {after}", **keys)
    unplugged = await play(
        f"unplug 1 on; unplug 2 on; {calls}; at 100 unplug 1 off; unplug 2 off; {after}", **keys
    )
    modes = [(3, 1, "isolated"), (3, 2, "isolated"), (100, 1, "normal"), (100, 2, "normal")]
    assert cut.of("mode_changed", "car", "mode") == modes
    assert cut.of("car_stopped", "car", "floor") == unplugged.of("car_stopped", "car", "floor")
    assert cut.of("call_assigned") == [101]
    assert cut.summary.people.delivered == 3


@pytest.mark.parametrize(
    "script",
    [
        "loss 1; unplug 1 on; at 9 loss 0",
        "loss 1; at 2 crash on; at 4 crash off",  # it misses the news that the link is silent
        "unplug 1 on; at 4 crash on; loss 0.94; at 5 crash off; loss 1",
    ],
)
async def test_a_car_that_cannot_be_reached_answers_the_buttons_itself(script):
    assert (await play(f"{script}; at 20 up 3")).stops == [(24, 3)]


async def test_a_building_can_start_with_dead_wires():
    assert (await play("up 3", network__loss=1)).stops == [(7, 3)]


@pytest.mark.parametrize("network", [BAD, {"loss": 1}])
def test_an_idle_hour_costs_nothing(network):
    run = Run(building(network=network))
    run.send("person 3 6\nwait 100")
    assert run.summary.people.delivered == 1
    assert run.clock.next_due is None


def test_both_runners_agree_and_the_trace_replays(tmp_path):
    config = load_config("office", LUNCH | {"network": BAD})
    paths = {runner: tmp_path / runner for runner in ("inline", "trio")}
    for runner, path in paths.items():
        simulate(config, script="at 50 loss 1\nat 90 loss 0.25", trace=path, runner=runner)
    assert paths["inline"].read_bytes() == paths["trio"].read_bytes()
    assert b'"event": "loss_changed", "share": 0.25' in path.read_bytes()
    replay = Replay(TraceFile.open(path), {})
    replay.run("inline")
    assert (replay.difference, replay.matched > 1000) == (None, True)


@pytest.mark.parametrize(
    "keys", [{"loss": 30}, {"duplicate": -1}, {"delay": [1, 0]}, {"delay": [1]}, {"delay": 11}]
)
def test_a_wrong_key_is_named(keys):
    with pytest.raises(InputError, match=f"network.{next(iter(keys))}"):
        building(network=keys)


def test_a_share_in_per_cent_is_refused():
    with pytest.raises(InputError, match="from 0 to 1, got '30'"):
        Run(building()).send("loss 30")


async def test_orders_that_outlive_their_dispatcher_do_not_end_the_isolation():
    # The order leaves at 14 s and comes at 18 s, when the watchdog has tripped.
    trace = await play("at 10 up 3; at 14.5 crash on; at 40 person 6 1", network__delay=4)
    assert trace.of("mode_changed", "mode") == [(17.5, "isolated")]
    assert trace.summary.people.delivered == 1


async def test_parked_cars_come_to_rest_on_slow_wires():
    script = "person 8 3; at 1 person 3 7; at 3.2 person 4 8; at 9 person 1 4"
    keys = {"elevators__count": 3, "elevators__capacity": 8, "doors__dwell": 0}
    trace = await play(script, dispatch__algorithm="lookahead", network__delay=10, **keys)
    assert len(trace.of("car_departed")) < 30


async def test_a_car_that_has_not_had_its_order_passes_for_that_reason():
    # The call is heard of at 6 s, the stop is chosen by 8 s, and the order comes at 9 s.
    trace = await play("car 1 8; at 3 up 5", network__delay=3)
    assert trace.of("call_passed", "car", "reason")[0] == (8, 1, "late_order")


async def test_a_car_that_was_booked_up_is_used_though_its_turn_went_unreported():
    # The press books the one place. With doors that take no time, the car is seen only at rest.
    doors = {"doors__opening": 0, "doors__closing": 0, "doors__dwell": 0}
    keys = {"elevators__capacity": 1, "dispatch__algorithm": "destination", "network__loss": 0.3}
    for seed in range(20):
        trace = await play("down 8; person 8 2", seed=seed, **doors, **keys)
        assert trace.summary.people.delivered == 1
