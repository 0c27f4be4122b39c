from copy import deepcopy

import pytest

from controller import InputError, Rig, load_config, simulate
from controller.classic.model import Totals
from controller.classic.state_machine import JavaRandom
from controller.run.model import model_of
from tests.bench import Trace


async def play(tmp_path, model, rows, algorithm=None, **keys):
    (tmp_path / "a.csv").write_text(rows.replace(";", "\n"))
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    async with Rig(
        load_config(model, keys | {"traffic.path": tmp_path / "a.csv"}), algorithm
    ) as rig:
        summary = await rig.finish()
    assert summary.violations == []
    return Trace(rig.events), summary


@pytest.mark.parametrize(
    ("bound", "from_java"),
    [
        (16, [11, 13, 3, 9, 10, 4, 8, 1]),
        (20, [0, 8, 9, 7, 15, 13, 11, 1]),
        (1_500_000_000, [516548029, 1302116447, 1368843515, 663681053, 1182054491, 251269761]),
    ],
)
def test_the_random_numbers_are_those_of_java(bound, from_java):
    random = JavaRandom(0)
    assert [random.next_int(bound) for _ in from_java] == from_java


@pytest.mark.parametrize(
    ("variant", "after_unloading"), [("written", "LOADING_PASSENGERS"), ("course", "DOORS_CLOSING")]
)
async def test_a_car_goes_through_the_eight_states(tmp_path, variant, after_unloading):
    keys = {"elevators__count": 1, "duration": 10, "rules__variant": variant}
    trace, _ = await play(tmp_path, "state_machine", "1,1,3", **keys)
    assert trace.of("car_state", "state") == [
        *[(1, "DOORS_OPENING"), (2, "LOADING_PASSENGERS"), (3, "DOORS_CLOSING")],
        *[(4, "ACCELERATING"), (5, "MOVING"), (7, "DECELERATING"), (8, "DOORS_OPENING")],
        *[(9, "UNLOADING_PASSENGERS"), (10, after_unloading)],
    ]


@pytest.mark.parametrize(
    ("pickup", "figures"), [("example", [4, 4, 1]), ("next_step", [5, 4, 1.25])]
)
async def test_the_worked_example_of_the_request_queue(tmp_path, pickup, figures):
    rows = "1,2,5;3,4,1;4,5,1;9,1,3;10,4,3"
    _, summary = await play(tmp_path, "request_queue", rows, duration=11, rules__pickup=pickup)
    assert list(summary.classic.values()) == figures


@pytest.mark.parametrize(("wait", "count", "average"), [(1, 8, 0.13), (201, 200, 1.01), (0, 0, 0)])
def test_the_average_rounds_half_up(wait, count, average):
    totals = Totals(total_wait=wait, boarded=count)
    assert model_of(load_config("request_queue")).figures(totals, 1).average_wait_time == average


async def test_the_operator_s_log_and_that_no_floor_is_served_on_the_way(tmp_path):
    trace, _ = await play(tmp_path, "operator", "1,3,1,2,4", elevators__count=1, duration=4)
    assert trace.of("operator_log", "action", "floor", "goal", "inside", "outside") == [
        (1, "set_goal", 1, 3, (), (3, 2)),
        (2, "move", 2, 3, (), (3, 2)),
        (3, "move", 3, 3, (), (3, 2)),
        (3, "pick_up", 3, 3, (1,), (2,)),
        (4, "set_goal", 3, 1, (1,), (2,)),
    ]


@pytest.mark.parametrize(
    ("algorithm", "times"), [("pushy_passenger", [3, 3, 3]), ("short_sighted", [6, 3, 4])]
)
async def test_the_published_results_of_the_rounds_sample(tmp_path, algorithm, times):
    keys = {"building__floors": 5, "elevators__count": 2, "elevators__capacity": 1, "duration": 10}
    rows = "1, 1, 4, 5, 3;3, 1, 2;5, 4, 2"
    _, summary = await play(tmp_path, "rounds", rows, dispatch__algorithm=algorithm, **keys)
    assert list(summary.classic.values()) == [10, 4, 3, *times]


async def test_a_moving_algorithm_sees_every_floor_and_how_long_people_have_waited(tmp_path):
    seen = []

    class Still:
        def move_elevators(self, elevators, waiting):
            seen.append(
                {f: [(p.start, p.target, p.wait_time) for p in waiting[f]] for f in waiting}
            )
            return [0] * len(elevators)

    _, summary = await play(tmp_path, "rounds", "1,2,3", Still(), building__floors=3, duration=4)
    assert seen[-1] == {1: [], 2: [(2, 3, 2)], 3: []}
    assert list(summary.classic.values()) == [4, 1, 0, -1, -1, -1]


def test_random_moves_stay_in_the_building_and_depend_on_the_seed():
    keys = {"dispatch.algorithm": "random", "building.floors": 2, "traffic.kind": "none"}
    one, two = (simulate(load_config("rounds", keys | {"seed": n})).summary for n in (1, 2))
    assert one.cars != two.cars
    assert all(30 < car.floors_travelled < 70 for car in one.cars)


async def test_console_words_in_a_tick_model():
    async with Rig(load_config("rounds", {"traffic.kind": "none"})) as rig:
        with pytest.raises(InputError, match="up means nothing in the rounds model"):
            await rig.send("up 2")
        await rig.send("person 1 3\nwait 3")
        assert Trace(rig.events).of("person_left", "floor") == [(3, 3)]


def test_the_operator_model_warns_once_when_its_queue_makes_it_slow():
    config = load_config("operator", {"traffic.people": 300, "traffic.every": 1, "duration": 9})
    with pytest.warns(UserWarning, match="over 1,000 people are waiting") as caught:
        simulate(config)
    assert len(caught) == 1


def test_a_moving_algorithm_sees_each_floor_s_people_as_they_were_in_that_round(tmp_path):
    class Keeps:
        def __init__(self):
            self.seen = []

        def move_elevators(self, elevators, waiting):
            self.seen.append(deepcopy(waiting.copy()))
            return [int(elevators[0].floor == 1)]

    (tmp_path / "a.csv").write_text("0,2,3\n0,2,3\n1,2,5\n")
    keys = {"traffic.path": tmp_path / "a.csv", "elevators.count": 1, "elevators.capacity": 1}
    simulate(load_config("rounds", keys | {"duration": 2}), algorithm := Keeps())
    assert [[person.target for person in each[2]] for each in algorithm.seen] == [[3, 3], [3, 5]]
    assert len(set(algorithm.seen[0][2])) == 2
    assert {floor: len(people) for floor, people in algorithm.seen[0].items()} == {
        floor: 2 * (floor == 2) for floor in range(1, 7)
    }
