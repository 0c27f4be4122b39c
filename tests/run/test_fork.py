"""A fork goes on as its original would, and shares nothing with it that changes."""

import copy
import gc
import pickle
import threading

import pytest
import structlog
from structlog.testing import LogCapture

from controller import PluginError, Run, load_config
from controller.config.files import shipped_configs
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.kernel.inline_runner import InlineRunner
from controller.version import COMPILED
from tests.bench import Trace, building, read_trace
from tests.test_digests import UNRELIABLE

SHORT = {"duration": 100, "statistics": {}}
TAKES_TURNS = {
    "on itself": """
        class Turns:
            def __init__(self):
                self.made = 0
            def turn(self):
                self.made += 1
                return self.made
    """,
    "in a global": """
        MADE = 0
        class Turns:
            def turn(self):
                global MADE
                MADE += 1
                return MADE
    """,
    "on its class": """
        class Turns:
            class Inner:
                made = []
            def turn(self):
                self.Inner.made.append(self)
                return len(self.Inner.made)
    """,
    "in a default": """
        import types
        with open(__file__) as source:
            STEP = types.SimpleNamespace(size=1)
        class Turns:
            def turn(self, made=[]):
                made.append(STEP.size)
                return sum(made)
    """,
    "in a decorator": """
        import functools
        def counted(method):
            made = 0
            @functools.wraps(method)
            def count(self):
                nonlocal made
                made += 1
                return method(self, made)
            return count
        class Turns:
            @counted
            def turn(self, made):
                return made
    """,
    "in static and class methods, and a property": """
        class Turns:
            @staticmethod
            def count(made=[]):
                made.append(0)
                return len(made)
            @classmethod
            def again(cls):
                own = cls.again.__func__
                own.made = getattr(own, "made", 0) + 1
                return own.made
            @property
            def more(self, made=[]):
                made.append(0)
                return len(made)
            def turn(self):
                return min(self.count(), self.again(), self.more)
    """,
    "in which function a name has": """
        def first():
            global rule
            rule = later
            return 1
        def later():
            later.made = getattr(later, "made", 1) + 1
            return later.made
        rule = first
        class Turns:
            def turn(self):
                return rule()
    """,
    "behind a bound method": """
        take = iter(range(1, 9)).__next__
        class Turns:
            def turn(self):
                return take()
    """,
    "in an annotated class": """
        class Turns:
            made: int = 0
            def turn(self) -> int:
                Turns.made += 1
                return self.made
    """,
    "in closures that it makes": """
        STEP = 0
        class Turns:
            def __init__(self):
                made = 0
                def count():
                    global STEP
                    nonlocal made
                    made, STEP = made + 1, STEP + 1
                self.count, self.made = count, lambda: made
            def turn(self):
                self.count()
                return 2 * self.made() - STEP
    """,
    "in a class that it makes": """
        class Turns:
            def __init__(self):
                class Tally:
                    made = 0
                self.tally = Tally()
            def turn(self):
                type(self.tally).made += 1
                return self.tally.made
    """,
    "behind a lambda": """
        import dataclasses, enum, functools, typing
        T, Colour = typing.TypeVar("T"), enum.Enum("Colour", "RED")
        @functools.cache
        def same(value): return value
        @dataclasses.dataclass(slots=True)
        class Tally:
            made: list
        class Pair(typing.NamedTuple):
            tally: Tally
            colour: Colour
        PAIR = Pair(Tally([]), Colour.RED)
        class Turns:
            def __init__(self):
                self.turn = lambda: PAIR.tally.made.append(0) or same(len(PAIR.tally.made))
    """,
}
MINE = """
class Mine(Turns):
    def assign(self, view):
        return {call: 1 + self.turn() % 3 for call in view.calls if call.car is None}
"""


def assert_forks_alike(run):
    before, summary, fork = list(run.events), run.summary, run.fork()
    second = fork.fork()
    fork.finish()
    assert (run.events, run.summary) == (before, summary)
    assert run.finish() == fork.summary == second.finish()
    assert run.events == fork.events == second.events != before
    assert (run.totals, run.passengers) == (fork.totals, fork.passengers)


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_building(name):
    run = Run(load_config(name, SHORT))
    run.advance(40)
    assert_forks_alike(run)


@pytest.mark.parametrize("algorithm", DISPATCHERS)
def test_in_the_middle_of_faults_on_failing_wires(algorithm):
    keys = {"dispatch.algorithm": algorithm, "network": {"loss": 0.3, "delay": [0, 1]}}
    run = Run(load_config("hotel", UNRELIABLE | SHORT | keys))
    run.send("at 30 outage on\ncrash on\nat 45 outage off\ncrash off\nwait 0.3")
    assert_forks_alike(run)


@pytest.mark.parametrize("make", [Run.fork, copy.copy, copy.deepcopy])
def test_a_fork_can_go_its_own_way(make):
    run = Run(building())
    run.send("up 5\nwait 1")
    fork = make(run)
    fork.send("car 1 3")
    assert "lit 3" in fork.send("status")
    assert "lit 3" not in run.send("status")
    fork.finish(), run.finish()
    assert (Trace(run.events).stops, Trace(fork.events).stops) == ([(8, 5)], [(4, 3), (13, 5)])


def test_it_inherits_no_trace_file_and_no_logger(tmp_path):
    capture = LogCapture()
    logger = structlog.wrap_logger(None, processors=[capture])
    run = Run(building(), trace=tmp_path / "t", logger=logger)
    fork = run.fork()
    fork.send("up 2")
    fork.finish(), run.finish()
    assert len(read_trace(tmp_path / "t")[1]) == len(capture.entries) == 1


@pytest.mark.parametrize("source", TAKES_TURNS.values(), ids=TAKES_TURNS)
def test_a_file_plug_in_is_copied_wherever_it_keeps_its_state(tmp_path, source):
    (tmp_path / "mine.py").write_text(source.replace("\n        ", "\n").rstrip() + MINE)
    run = Run(building(elevators__count=3, dispatch__algorithm=f"{tmp_path / 'mine.py'}:Mine"))
    run.send("up 2")
    fork = run.fork()
    for each in (fork, second := fork.fork(), run):
        each.send("up 3\nup 4")
    cars = [
        [car for _, car in Trace(each.events).of("call_assigned", "car")]
        for each in (run, fork, second)
    ]
    assert cars == [[2, 3, 1]] * 3


def test_an_algorithm_that_draws_at_random_draws_the_same_in_both():
    class Dice:
        def assign(self, view):
            return {call: view.random.randint(1, 6) for call in view.calls if call.car is None}

    run = Run(load_config("office", SHORT), Dice())
    run.advance(40)
    assert_forks_alike(run)


@pytest.mark.parametrize("make", [lambda it: lambda: it, lambda it: lambda held=it: held])
def test_an_algorithm_s_closure_holds_the_copy(make):
    class Turns:
        def __init__(self):
            self.made, self.me = 0, make(self)

        def assign(self, view):
            new = [call for call in view.calls if call.car is None]
            self.me().made += len(new)
            return dict.fromkeys(new, self.made)

    run = Run(building(elevators__count=3), Turns())
    run.send("up 2")
    for each in (run.fork(), run):
        each.send("up 3")
        assert [car for _, car in Trace(each.events).of("call_assigned", "car")] == [1, 2]


def test_an_algorithm_that_cannot_be_copied_says_so_and_goes_on():
    class Stubborn:
        def __init__(self):
            self.held = threading.Lock()

        def assign(self, view):
            return dict.fromkeys(view.calls, 1)

    run = Run(building(), Stubborn(), arrivals=[(0, 2, 1)])
    with pytest.raises(PluginError, match=r"Stubborn cannot be copied for a fork: .*lock"):
        run.fork()
    assert gc.isenabled()
    assert run.finish().people.delivered == 1


def test_a_garbage_collector_that_the_program_has_stopped_stays_so():
    gc.disable()
    try:
        Run(building()).fork()
        assert not gc.isenabled()
    finally:
        gc.enable()


@pytest.mark.parametrize("name", ["office", "three_floor", "rounds", "state_machine"])
def test_a_world_is_plain_data(name):
    if COMPILED and name in ("rounds", "state_machine"):
        pytest.skip("only a fork's pickler copies a subclass of a compiled class whole")
    run = Run(load_config(name, SHORT))
    run.advance(40)
    clock, known = pickle.loads(pickle.dumps(run.world)).clock, len(run.events)
    run.advance(90)
    InlineRunner(clock, lambda: None).run_until(90_000_000)
    assert clock.events == run.events[known:] != []


def test_a_global_that_cannot_be_copied_is_named(tmp_path):
    source = "import threading\nGUARD = threading.Lock()\nclass Turns: pass" + MINE
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(PluginError, match="for a fork: GUARD, in its file: cannot pickle"):
        Run(building(dispatch__algorithm=f"{tmp_path / 'mine.py'}:Mine")).fork()
