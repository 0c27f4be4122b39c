"""What the building makes of a dispatcher's `park`."""

import pytest

from controller import PluginError, simulate
from tests.bench import building, play
from tests.plug_ins import Parker


@pytest.mark.parametrize(("place", "t"), [(1, 6), (8, 8), ((1, "up"), 6), ((8, "down"), 8)])
async def test_a_car_goes_to_its_place_and_opens_there_only_for_a_direction(place, t):
    trace = await play("wait 60", Parker({1: place}), elevators__start_floor=4)
    floor, *way = place if isinstance(place, tuple) else (place,)
    assert trace.stops == [(t, floor)]
    assert trace.of("door_opening") == [t] * len(way)
    assert trace.of("lantern_lit", "direction") == [(t, each) for each in way]


@pytest.mark.parametrize("place", [(7, "up"), (2, "down")])
async def test_a_car_may_open_for_the_one_floor_that_is_left(place):
    trace = await play("wait 9", Parker({1: place}), elevators__start_floor=place[0])
    assert trace.of("lantern_lit", "floor", "direction") == [(0, *place)]


@pytest.mark.parametrize(
    "answer",
    [
        None,
        [1],
        {0: 3},
        {3: 3},
        *({1: place} for place in (0, 9, None, 2.0, [3, "up"], (3, "sideways"))),
        *({1: place} for place in ((0, "up"), (8, "up"), (1, "down"), (9, "down"))),
    ],
)
def test_a_car_or_a_place_that_does_not_exist_is_refused(answer):
    with pytest.raises(PluginError, match=r"park .*for cars and floors that exist"):
        simulate(building(elevators__count=2), Parker(lambda now: answer), script="wait 1")


async def test_each_car_has_its_own_place_and_keeps_it_when_left_out():
    parker = Parker(lambda now: {1: 6, 3: 4} if now == 0 else {})
    trace = await play("at 1 open 2", parker, elevators__count=3)
    assert trace.of("car_stopped", "car", "floor") == [(6, 3, 4), (10, 1, 6)]


@pytest.mark.parametrize(("later", "stops"), [(3, [3]), (8, [8]), (1, [2, 1])])
async def test_a_place_can_be_changed_on_the_way(later, stops):
    parker = Parker(lambda now: {1: later if now else 6})
    trace = await play("at 1 open 2", parker, elevators__count=2)
    assert [floor for _, floor in trace.stops] == stops


async def test_a_call_ends_the_parking_for_good():
    trace = await play("at 1 up 3; wait 60", Parker(lambda now: {} if now else {1: 6}))
    assert trace.stops == [(4, 3)]


async def test_a_car_that_leaves_service_does_not_go_on_to_its_place():
    assert (await play("at 1 withdraw 1 on", Parker({1: 6}))).stops == [(2, 2)]


async def test_park_is_asked_only_while_a_car_is_idle_and_assign_only_while_a_call_is_lit():
    parker = Parker({})
    await play("at 10 car 1 2", parker)
    assert (parker.parked_at, parker.times) == ([0, 17], [])


async def test_a_car_opens_again_once_it_has_been_away():
    trace = await play("at 10 car 1 2; wait 60", Parker({1: (1, "up")}))
    assert trace.of("door_opening", "floor") == [(0, 1), (12, 2), (19, 1)]


async def test_or_once_the_answer_has_changed():
    parker = Parker(lambda now: {1: (4, "up" if 10 <= now < 20 else "down")})
    script = "at 10 open 2; at 20 open 2"
    trace = await play(script, parker, elevators__count=2, elevators__start_floor=4)
    assert trace.of("lantern_lit", "direction") == [(0, "down"), (10, "up"), (20, "down")]


async def test_a_car_opened_for_a_direction_keeps_it_and_takes_those_who_go_that_way():
    script = "at 2 person 4 6; person 4 2"
    trace = await play(script, Parker({1: (4, "down")}), elevators__start_floor=4)
    assert trace.of("person_boarded", "person")[0] == (2, 2)


async def test_an_order_to_open_does_not_reach_a_car_that_is_cut_off():
    parker = Parker(lambda now: {1: (1, "up")} if now else {})
    trace = await play("unplug 1 on; at 1 open 2", parker, elevators__count=2)
    assert trace.of("door_opening", "car") == [(1, 2)]


async def test_a_car_whose_last_call_is_taken_away_opens_as_it_is_told():
    places = lambda now: {1: (1, "up")} if now else {}  # noqa: E731
    parker = Parker(places, car=lambda view, call: 2 if view.now else 1)
    keys = {"elevators__count": 2, "elevators__start_delay": 1}
    trace = await play("up 5; crash on; stop 1 on; stop 1 off; at 1 crash off", parker, **keys)
    assert trace.of("door_opening", "floor", car=1) == [(1, 1)]


@pytest.mark.parametrize(
    ("work", "lanterns"), [("car 1 8", []), ("open 1", []), ("open 2", [(11, "down")])]
)
async def test_an_order_to_open_that_comes_late_is_dropped_by_a_car_that_has_work(work, lanterns):
    """It is sent at 10.5 s, and comes at 11."""
    keys = {"elevators__count": 2, "elevators__start_floor": 4, "network__delay": 0.5}
    parker = Parker(lambda now: {1: (4, "down")} if 10 <= now < 10.6 else {})
    trace = await play(f"at 10 open 2; at 10.7 {work}; at 17 quit", parker, **keys)
    assert trace.of("lantern_lit", "direction", car=1) == lanterns
    assert trace.stops == []
