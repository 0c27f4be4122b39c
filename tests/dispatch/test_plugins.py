import json

import attrs
import numpy
import pytest

from controller import InputError, PluginError, load_config, simulate
from controller.config.files import shipped_examples
from tests.bench import building, play, read_trace


@pytest.mark.parametrize(
    ("config", "file", "name"),
    [
        ("office", "lowest_wait.py", "LowestWait"),
        ("operator", "nearest_first.py", "NearestFirst"),
        ("rounds", "sweep.py", "Sweep"),
    ],
)
def test_the_shipped_examples_work_and_repeat(config, file, name):
    keys = {"dispatch.algorithm": f"{shipped_examples()[file]}:{name}", "duration": 120}
    first, second = (simulate(load_config(config, keys)).summary for _ in range(2))
    assert first == second
    assert first.people.delivered > 20
    assert first.violations == []


class Spy:
    def __init__(self, answer=lambda view: {}):
        self.answer, self.views = answer, []

    def assign(self, view):
        self.views.append(view)
        return self.answer(view)


async def test_assign_is_asked_every_second_while_a_call_has_no_car():
    spy = Spy(lambda view: dict.fromkeys(view.calls, 1) if view.now >= 13 else {})
    await play("at 10 up 3", spy)
    assert [view.now for view in spy.views] == [10, 11, 12, 13]


async def test_assign_is_not_asked_because_of_its_own_answer_but_is_for_any_other_change():
    spy = Spy(lambda view: dict.fromkeys(view.calls, 1))
    await play("up 5; car 1 2", spy)
    seen = [(view.now, view.cars[0].door) for view in spy.views]
    assert seen == [
        (0, "closed"),
        (0, "closed"),
        (2, "opening"),
        (3, "open"),
        (6, "closing"),
        (7, "closed"),
    ]


async def test_a_moving_car_is_seen_at_the_next_floor_at_which_it_can_stop():
    spy = Spy(lambda view: dict.fromkeys(view.calls, 1))
    await play("car 1 8; at 5 down 2", spy)
    car = spy.views[0].cars[0]
    assert (car.floor, car.direction, car.car_calls) == (4, "up", (8,))
    assert spy.views[0].eta(car, spy.views[0].calls[0]) == 9 + 5 + 12


async def test_the_view_cannot_be_changed():
    spy = Spy(lambda view: dict.fromkeys(view.calls, 1))
    await play("up 3", spy)
    view = spy.views[0]
    for thing, name in [
        (view, "now"),
        (view, "cars"),
        (view.calls[0], "car"),
        (view.cars[0], "load"),
    ]:
        with pytest.raises((AttributeError, attrs.exceptions.FrozenInstanceError)):
            setattr(thing, name, 0)


async def test_nor_can_a_car_s_timing_which_the_plant_shares():
    spy = Spy(lambda view: dict.fromkeys(view.calls, 1))
    await play("up 5", spy, elevators__count=2, elevators__serves=[[1, "5..8"], ["1..8"]])
    timing = spy.views[0].timing_of(spy.views[0].cars[0])
    shaft = timing.shaft
    for thing, name in [(timing, "dwell"), (shaft, "blind"), (shaft.floor_map, "floors")]:
        with pytest.raises(AttributeError):
            setattr(thing, name, getattr(thing, name))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda view: None, "answered None, but it must be"),
        (lambda view: {view.calls[0]: 0}, "0 is not a car number from 1 to 1"),
        (lambda view: {view.calls[0]: True}, "True is not a car number"),
        (lambda view: numpy.array([1, 1]), "answered array"),
        (lambda view: {3: 1}, "not in view.calls"),
    ],
)
def test_an_illegal_answer_is_named(answer, reason):
    with pytest.raises(
        PluginError, match=rf"Spy failed at 2 s: assign \(test_plugins.py, line \d+\).*{reason}"
    ):
        simulate(building(), Spy(answer), script="at 2 up 3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "body", "message"),
    [
        (
            "three_floor",
            "assign(self, view): 1 / 0",
            "at 21 s in bad.py, line 2: ZeroDivisionError",
        ),
        ("three_floor", "assign(self, view): exit()", "line 2: SystemExit"),
        ("operator", "pick_floor_to_stop_at(self, view): return 11", "answered 11, but the floors"),
        ("rounds", "move_elevators(self, e, w): return [-1] * 4", "car 1 out of the building"),
        ("rounds", "move_elevators(self, e, w): return [0]", "a list of 4 moves"),
        ("rounds", "move_elevators(self, e, w): w.clear()", "line 2: AttributeError"),
    ],
)
def test_a_failing_plug_in_exits_1_and_keeps_the_trace(hoistway, tmp_path, config, body, message):
    (tmp_path / "bad.py").write_text(f"class Bad:\n    def {body}\n")
    done = hoistway(config, "--set", "dispatch.algorithm=bad.py:Bad", "--trace", "t", status=1)
    assert "bad.py:Bad" in done.stderr
    assert message in done.stderr
    assert read_trace(tmp_path / "t")[1][-1]["reason"] == "plugin_failed"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dispatch__algorithm": "best"}, "the built-in ones are nearest_car, eta"),
        ({"dispatch__algorithm": "missing.py:X"}, "missing.py: cannot read it"),
        ({"dispatch__algorithm": "no.such.module:X"}, "there is no module no.such.module"),
        ({"dispatch__algorithm": "json:Nothing"}, "json has no class 'Nothing'"),
        ({"dispatch__algorithm": "json:JSONDecoder"}, "has no method assign"),
        (
            {"dispatch__algorithm": "eta", "dispatch__options__eta__k": 2},
            "its options are: parking",
        ),
        (
            {"dispatch__algorithm": "eta", "dispatch__options__eta__parking": 2},
            "one of auto, none, lobby",
        ),
    ],
)
def test_a_wrong_name_or_option_is_bad_input(keys, message):
    with pytest.raises(InputError, match=message):
        simulate(building(**keys))


def test_a_module_gets_its_options_and_is_made_anew_after_a_crash(hoistway, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    def __init__(self, k): print('made with', k)\n"
        "    def assign(self, view): return dict.fromkeys(view.calls, 1)\n"
    )
    settings = ["--set", "dispatch.algorithm=mine:Mine", "--set", "dispatch.options.Mine.k=2"]
    done = hoistway("three_floor", "--json", *settings, stdin="crash on\ncrash off\n")
    assert done.stderr.count("made with 2") == 2
    assert json.loads(done.stdout)["violations"] == []
