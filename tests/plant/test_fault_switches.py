"""The events of a fault's switch, whether the console or chance throws it."""

from itertools import pairwise
from statistics import fmean

import pytest
from pytest import approx

from tests.bench import play


def switches(trace):
    names = {"fault_started": "on", "fault_ended": "off"}
    return [(e.t, e.kind, e.car, names[e.event], e.floor) for e in trace if e.event in names]


def chance(between, repair):
    return {"mean_time_between": between, "mean_time_to_repair": repair}


@pytest.mark.parametrize(
    ("word", "car", "floor"),
    [("stop", 2, None), ("breakdown", 2, None), ("crash", None, None), ("fire", None, 3)],
)
async def test_only_a_change_is_an_event_and_only_a_fire_has_a_floor(word, car, floor):
    states = ["off", "on", "on", "off", "off"]
    lines = [f"at {t} {word} {car or ''} {state}" for t, state in enumerate(states)]
    trace = await play(";".join(lines), elevators__count=2, building__recall_floor=3)
    assert switches(trace) == [(1, word, car, "on", floor), (3, word, car, "off", None)]


async def test_the_refuge_changes_with_an_alarm_on_the_recall_floor_and_with_no_other():
    script = "fire on 2; at 1 fire on 6; at 2 fire on 3; at 3 fire on 2; at 4 fire off; fire on 6"
    trace = await play(script, building__recall_floor=3, building__alternate_floor=5)
    assert trace.of("fault_started", "floor") == [(0, 3), (2, 5), (4, 3)]


async def test_random_faults_have_their_means_and_fall_on_whole_milliseconds():
    trace = await play("wait 0", duration=7500, faults__stop=chance(20, 5))
    starts, ends = trace.of("fault_started"), trace.of("fault_ended")
    # About 300 of each, so three standard errors are 17%.
    assert fmean(b - a for a, b in zip(starts, ends, strict=False)) == approx(5, rel=0.17)
    assert fmean(b - a for a, b in zip([0, *ends], starts, strict=False)) == approx(20, rel=0.17)
    assert [round(t, 3) for t in starts] == starts
    assert len({round(t * 1000) % 10 for t in starts}) == 10


async def test_no_repair_takes_less_than_a_millisecond():
    trace = await play("wait 0", duration=30, faults__stop=chance(1, 0.001))
    times = [t for t, *_ in switches(trace)]
    assert min(b - a for a, b in pairwise(times)) == approx(0.001, abs=1e-9)


async def test_each_car_and_each_kind_has_its_own_luck():
    keys = {f"faults__{kind}": chance(10, 1) for kind in ("stop", "unplug", "crash")}
    trace = await play("wait 0", duration=60, elevators__count=2, **keys)
    first = {(kind, car): t for t, kind, car in reversed(trace.of("fault_started", "kind", "car"))}
    assert set(first) == {("stop", 1), ("stop", 2), ("unplug", 1), ("unplug", 2), ("crash", None)}
    assert len(set(first.values())) == 5


async def test_nothing_breaks_from_the_end_on_but_repairs_go_on():
    keys = {"faults__stop": chance(10, 10)}
    on, off, again, *_ = (t for t, *_ in switches(await play("wait 0", duration=200, **keys)))
    for duration, expected in [(on, []), (on + 0.001, [on, off]), (again - 0.001, [on, off])]:
        trace = await play("wait 200", duration=duration, **keys)
        assert [t for t, *_ in switches(trace)] == expected


async def test_chance_leaves_alone_what_the_console_has_switched():
    keys = {"duration": 200, "faults__stop": chance(10, 10)}
    times = [t for t, *_ in switches(await play("wait 0", **keys))]
    on, off, again = times[:3]
    meanwhile = round((on + off) / 2, 3)
    for script, expected in [
        ("stop 1 on", [0]),
        (f"at {meanwhile} stop 1 on", [on]),  # it is now the console's to end
        (f"at {meanwhile} stop 1 off", [on, meanwhile, again, *times[3:]]),
    ]:
        assert [t for t, *_ in switches(await play(script, **keys))] == expected
