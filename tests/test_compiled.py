"""What could differ in the compiled build. `.ci/run` runs these, like all others, on both."""

import threading
import traceback
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import numpy
import pytest

import controller
from controller import PluginError, Run, load_config, simulate
from controller.dispatch.algorithms.greedy import Eta
from controller.version import COMPILED

LUNCH = load_config("office", {"duration": 200, "statistics": {}, "traffic.pattern": "lunch"})
# No run holds one of these between two instants.
NEVER_COPIED = {"Delivery", "InlineRunner", "LocalSearch", "Pricing", "WayChooser", "_GhostCar"}


def test_the_version_says_which_build_it_is(in_process):
    assert in_process("--version").out.endswith(" (compiled)\n") == COMPILED


class UsesEveryNumber:
    """Gives hoistway each number as `whole` or `real` makes it."""

    def __init__(self, whole, real):
        self.whole, self.real = whole, real

    def assign(self, view):
        whole, real = self.whole, self.real

        def expect(call, at):
            return [real(1.5), [whole(view.floors if call.direction == "up" else 1)]]

        def cost(car, call):
            floor, number = whole(call.floor), whole(car.number)
            route = view.route(car, None, expect, boarders=[[whole(2), real(0.5)]])
            return (
                view.eta(car, call, expect)
                + view.soonest(car, floor)
                + view.travel_time(whole(car.floor), floor, number)
                + view.timing_of(car).flights(floor)[number]
                + view.boardings(floor, call.direction) * view.is_available(number)
                + len(route)
            )

        return {c: whole(min(view.cars, key=lambda car: cost(car, c)).number) for c in view.calls}

    def park(self, view):
        places = [self.whole(3), (self.whole(1), "up")]
        return {self.whole(car.number): places[car.number % 2] for car in view.idle_cars}

    def hold_cars(self, view):
        return {self.whole(1): self.real(20)}

    def wake_at(self, view):
        return self.real(32) if view.now < 32 else None


def test_numpy_s_numbers_give_the_run_of_plain_ones():
    kinds = [(int, float), (numpy.int64, numpy.float64), (numpy.int16, numpy.float32)]
    runs = [Run(LUNCH, UsesEveryNumber(*each)) for each in kinds]
    assert all(run.finish().people.delivered > 20 for run in runs)
    assert len({repr(run.events) for run in runs}) == 1


class Lost:
    def assign(self, view):
        return view.travel_time(1, 99)


def test_an_error_in_the_view_names_the_plug_in_s_line_and_shows_its_own():
    with pytest.raises(PluginError, match=r"in test_compiled.py, line \d+: ValueError") as caught:
        simulate(LUNCH, Lost())
    last = traceback.extract_tb(caught.value.__cause__.__traceback__)[-1]
    assert (Path(last.filename).name, last.name) == ("view.py", "travel_time")
    source = Path(controller.__file__).parent / "dispatch/view.py"
    assert "raise ValueError" in source.read_text().splitlines()[last.lineno - 1]


class Counting(Eta):
    def __init__(self):
        super().__init__()
        self.asked = 0

    def assign(self, view):
        self.asked += 1
        return super().assign(view)


def test_a_fork_keeps_the_attributes_of_a_subclass_and_of_its_base():
    (run := Run(LUNCH, Counting())).advance(100)
    fork = run.fork()
    assert fork.finish() == run.finish()
    assert fork.plugins[0].instance.asked == run.plugins[0].instance.asked > 20


class Locking(Eta):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()

    def __reduce__(self):
        return Locking, ()


def test_a_fork_lets_a_subclass_say_how_it_is_copied():
    run = Run(LUNCH, original := Locking())
    assert run.fork().plugins[0].instance.lock is not original.lock


def test_nothing_can_be_added_to_a_view_or_a_stop():
    view = Run(LUNCH, manual=True).next_decision()
    for each in (view, *view.route(view.cars[0], view.calls)[:1]):
        with pytest.raises(AttributeError):
            each.cost = 0


def test_a_halt_at_the_very_end_of_a_timed_run_is_at_a_float():
    keys = {"traffic.kind": "none", "elevators.floor_time": 1, "elevators.run_overhead": 4}
    run = Run(load_config("three_floor", keys | {"elevators.start_delay": 0}))
    run.send("up 2\nwait 4\nstop 1 on")  # it is level with the floor from 3 s, and rests at 5 s
    assert [repr(e.position) for e in run.events if e.event == "car_halted"] == ["2.0"]


@pytest.mark.skipif(not COMPILED, reason="only a compiled class can refuse")
def test_every_compiled_class_can_be_copied():
    """If one cannot, mark it with `@mypyc_attr(serializable=True)`."""
    names = [each.name for each in walk_packages(controller.__path__, "controller.")]
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    classes = {cls for m in modules for cls in vars(m).values() if isinstance(cls, type)}
    compiled = [cls for cls in classes if "__mypyc_attrs__" in vars(cls)]

    def needs_arguments(cls):
        try:
            cls.__new__(cls)
        except TypeError as error:
            return "argument" in str(error)

    assert {cls.__name__ for cls in filter(needs_arguments, compiled)} == NEVER_COPIED
