"""What a dispatcher is shown, when it is asked, and which answers it may give."""

from types import MappingProxyType

import pytest

from controller import PluginError, simulate
from tests.bench import building, play
from tests.plug_ins import Keypads, Spy

THREE_CARS = {"elevators__count": 3}


async def test_a_car_as_it_fills():
    spy, keys = Spy(), {"elevators__bypass_load": 0.5, "building__lobby": 2}
    await play("person 2 6; person 2 4; person 2 6; down 8; at 3 quit", spy, **keys)
    assert (spy.at(0).floors, spy.at(0).lobby) == (8, 2)
    cars = [spy.at(t).cars[0] for t in (1, 2, 3)]
    assert [(car.load, car.available, car.in_service, car.car_calls) for car in cars] == [
        (1, True, True, (6,)),
        (2, False, True, (6, 4)),
        (3, False, True, (6, 4)),
    ]


async def test_a_car_is_braking_from_its_last_moment_to_choose():
    spy = Spy(car=None)
    await play("car 1 3; at 3 up 7; at 4 quit", spy, elevators__run_overhead=1)
    assert [spy.at(t).cars[0].braking for t in (3, 4)] == [False, True]
    await play("up 7; quit", spy)
    assert spy.at(0).cars[0].braking is False


async def test_the_time_until_a_car_can_leave_at_every_stage_of_a_stop():
    # From 10 s: 2 to open, 3 of dwell and 4 to close, so it can be a floor away at 21.
    spy = Spy(car=None)
    await play("at 10 open 1; up 7; at 19 quit", spy, doors__opening=2, doors__closing=4)
    views = [spy.at(t) for t in (11, 13, 16, 19)]
    assert [view.cars[0].door for view in views] == ["opening", "open", "closing", "closed"]
    assert [view.now + view.soonest(view.cars[0], 2) for view in views] == [21] * 4


async def test_an_idle_car_can_leave_at_once():
    spy = Spy(car=None)
    await play("up 7; quit", spy)
    assert spy.at(0).soonest(spy.at(0).cars[0], 2) == 2


async def test_boardings_are_counted_by_floor_and_direction():
    spy = Spy()
    people = "person 1 2;" * 3 + "person 3 4; person 8 7; person 8 7; person 3 1"
    await play(f"{people}; at 100 up 5; quit", spy)
    places = [(floor, way) for floor in range(1, 9) for way in ("up", "down")]
    counts = {place: n for place in places if (n := spy.at(100).boardings(*place))}
    assert counts == {(1, "up"): 3, (3, "up"): 1, (3, "down"): 1, (8, "down"): 2}


@pytest.mark.parametrize("fault", ["crash", "unplug 1"])
async def test_those_who_boarded_unheard_are_not_counted_where_the_car_is_next_heard(fault):
    spy = Spy()
    await play(f"{fault} on; person 1 3; at 30 {fault} off; person 3 1; at 50 up 5; quit", spy)
    counts = [spy.at(50).boardings(floor, way) for floor in (1, 3) for way in ("up", "down")]
    assert counts == [0, 0, 0, 1]


async def test_calls_come_oldest_first_and_each_has_a_number_of_its_own():
    spy = Spy(car=None)
    await play("down 6; at 1 up 6; up 3; at 2 down 3; down 6; quit", spy)
    # A floor's calls are numbered from its own number, in steps of the 8 floors.
    assert [(c.id, c.floor, c.direction, c.since) for c in spy.at(2).calls] == [
        (6, 6, "down", 0),
        (3, 3, "up", 1),
        (14, 6, "up", 1),
        (11, 3, "down", 2),
    ]


async def test_a_car_that_leaves_service_loses_its_own_calls_and_no_others():
    spy = Spy(lambda view, call: call.floor - 4)
    await play("up 5; up 6; up 7; at 1 withdraw 2 on; quit", spy, **THREE_CARS)
    assert [call.car for call in spy.at(1).calls] == [1, None, 3]


async def test_a_call_that_moves_is_counted_and_its_old_car_stops_at_the_next_floor():
    spy = Spy(lambda view, call: {0: 2, 1: 3, 3: 1}.get(view.now))
    trace = await play("up 7; at 1 down 8; at 3 down 7; at 5 down 6; quit", spy, **THREE_CARS)
    assert [spy.at(t).calls[0].handovers for t in (1, 3, 5)] == [0, 1, 2]
    assert trace.of("call_assigned", "car", call=7) == [(0, 2), (1, 3), (3, 1)]
    assert trace.of("car_stopped", "car", "floor") == [(2, 2, 2), (5, 3, 3)]


async def test_a_call_that_another_car_answers_is_taken_from_its_own():
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 7]}
    trace = await play("up 7; at 3 open 2", Spy(), **keys)
    assert trace.stops == [(4, 3)]


async def test_an_answered_call_is_taken_from_a_car_that_opens_there_but_is_full():
    # Car 1 is full, and its door is opened as it comes to floor 3 on its way up.
    script = "person 1 8;" * 4 + "at 6 car 1 3; at 7 up 3; at 10.5 open 2"
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 3]}
    trace = await play(script, Spy(), **keys)
    assert trace.of("hall_button_cleared", floor=3) == [10.5]
    assert [floor for _, floor in trace.stops] == [3, 8]


async def test_a_dispatcher_that_follows_runs_only_is_not_asked_about_doors():
    spy = Spy()
    spy.follows_runs_only = True
    await play("up 5; car 1 2", spy)
    # At each press, and when the car sets off again after its stop.
    assert spy.times == [0, 0, 7]


async def test_one_that_follows_runs_only_is_not_asked_when_a_car_passes_a_call():
    spy, keys = Spy(car=2), {"elevators__count": 2, "elevators__start_floor": [1, 8]}
    spy.follows_runs_only = True
    trace = await play("open 2; car 1 7; down 3; at 4.5 quit", spy, **keys)
    assert trace.of("door_opened", "car") == [(1, 2)]
    assert trace.of("call_passed", "car") == [(4, 1)]
    assert set(spy.times) == {0}


async def test_it_is_asked_when_a_car_comes_to_rest_with_closed_doors_or_changes_its_mode():
    spy, keys = Spy(car=1), {"elevators__count": 2, "elevators__start_floor": [8, 1]}
    spy.follows_runs_only = True
    await play("down 2; open 2; at 6 withdraw 2 on; at 11 quit", spy, **keys)
    assert sorted(set(spy.times)) == [0, 5, 6]


async def test_the_second_of_a_call_without_a_car_counts_from_the_last_time_of_asking():
    spy = Spy(car=None)
    await play("up 5; at 1.25 up 6; at 4 quit", spy)
    assert spy.times == [0, 1, 1.25, 2.25, 3.25]


async def test_a_keyed_call_keeps_its_car_as_more_people_join_it():
    spy = Keypads(lambda view, call: 1 if view.now == 0 else None)
    await play("person 7 2; at 1 person 7 2; at 2 person 7 2; quit", spy)
    calls = [spy.at(t).calls[0] for t in (0, 1, 2)]
    assert [(c.destination, c.keyed, c.car) for c in calls] == [(2, 1, None), (2, 2, 1), (2, 3, 1)]


class Answers:
    def __init__(self, answer):
        self.assign = answer


async def test_any_mapping_is_an_answer():
    dispatcher = Answers(lambda view: MappingProxyType(dict.fromkeys(view.calls, 1)))
    assert (await play("up 3", dispatcher)).stops == [(4, 3)]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda view: [], "it must be {call: car number}"),
        (lambda view: {view.calls[0]: 3}, "3 is not a car number from 1 to 2"),
    ],
)
def test_an_empty_list_or_a_car_too_many_is_refused(answer, reason):
    with pytest.raises(PluginError, match=reason):
        simulate(building(elevators__count=2), Answers(answer), script="up 3")


def test_a_call_that_has_been_answered_cannot_be_assigned():
    seen = {}

    def every_call_ever(view):
        seen.update(dict.fromkeys(view.calls, 1))
        return seen

    with pytest.raises(PluginError, match=r"at 20 s.*a key is not in view\.calls"):
        simulate(building(), Answers(every_call_ever), script="up 3\nat 20 up 5")


async def test_a_press_of_a_lit_button_is_no_news():
    spy = Spy()
    await play("up 7; at 1 up 7; at 2 person 7 8; at 3 quit", spy)
    assert spy.times == [0]
