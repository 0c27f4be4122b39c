"""A journey that goes on is explained as the finished one will be, up to that moment."""

from dataclasses import replace
from random import Random

import pytest

from controller import load_config, simulate
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.report.run_facts import RememberedTrace
from controller.run.model import model_of
from tests.lab.test_commands import example
from tests.observe.explain.test_explain import BUSY, FAULTS, PLAIN, spent
from tests.observe.explain.test_legs import DOUBLE, UNLIKE, ZONES


class Cut:
    """What had been written of a trace at time t."""

    def __init__(self, trace, t):
        self.config, self.site = trace.config, trace.site
        self._events = [e for e in trace.events() if e.t <= t and e.event != "run_ended"]

    def events(self):
        return iter(self._events)


@pytest.fixture
def traced(tmp_path):
    def run(name, settings, script=""):
        path = tmp_path / "run.jsonl"
        run.summary = simulate(load_config(name, settings), script=script, trace=path).summary
        return RememberedTrace.open(path)

    return run


def so_far(trace, t, live=True):
    cut = Cut(trace, t)
    return model_of(cut.config).explain(
        cut, [each for each in read_journeys(cut)[0] if each.left is None], t, live
    )


def up_to(t, journey):
    """A finished journey, with the cars that took them, whose waits are followed only so far."""
    waits = [
        replace(each, ended=each.began + min(each.seconds(t), t - each.began))
        for each in journey.waits
        if each.began <= t
    ]
    return replace(journey, waits=waits, left=t)


def moments(trace, end):
    """At random, and just after doors have begun to open."""
    random = Random(1)
    if trace.config.time_scale.is_discrete:
        return random.sample(range(int(end)), 12)
    opened = [e.t + 0.1 for e in trace.events() if e.event == "door_opening" and e.t < end]
    times = [*random.choices(opened, k=8), *(random.uniform(0, end) for _ in range(8))]
    return [round(t, 3) for t in times]


def stages(account, t):
    ends = [(began, min(began + seconds, t)) for began, seconds, _ in account.way if began < t]
    return [round(time, 5) for pair in ends for time in pair]


CROWD = BUSY | {"duration": 100, "traffic": {"demand": 20, "mix": [40, 40, 20]}}
SMALL = CROWD | {"building": {"floors": 6, "population": 25}, "elevators": {"capacity": 3}}
SMALL |= {"dispatch.algorithm": "nearest_car"}
LAB = {"duration": 60, "elevators.count": 2, "traffic.gap": [3, 10]}
# The share of waits in which a second open car, a fault or a new booking may still come between.
CASES = {
    "one car": ("office", SMALL, "", 0),
    "banks": ("office", SMALL | ZONES, "", 0),
    "decks": ("office", SMALL | DOUBLE, "", 0),
    "unlike cars": ("office", SMALL | UNLIKE, "", 0.1),
    "faults": ("hotel", BUSY, FAULTS, 0.1),
    "keypads": ("office", CROWD | {"dispatch.algorithm": "destination"}, "", 0.05),
    "state_machine": ("state_machine", {"duration": 60}, "", 0),
    "request_queue": ("request_queue", {"elevators.count": 1}, "", 0),
    "operator": ("operator", {}, "", 0),
    "rounds": ("rounds", {}, "", 0),
    "lab": ("lab", LAB | {"lab.program": example("ttk4145")}, "", 0.02),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_the_parts_so_far_are_those_of_the_finished_wait(traced, case):
    *run, surprises_allowed = CASES[case]
    trace = traced(*run)
    journeys, end = read_journeys(trace)
    finished = {
        each.journey.person: each for each in model_of(trace.config).explain(trace, journeys, end)
    }
    checked = surprises = 0
    for t in moments(trace, min(end, 300)):
        found = so_far(trace, t)
        wholes = [finished[each.journey.person] for each in found]
        expected = model_of(trace.config).explain(
            trace, [up_to(t, each.journey) for each in wholes], t
        )
        for account, whole, same in zip(found, wholes, expected, strict=True):
            seconds = [each.seconds for each in same.waits]
            if [each.seconds for each in account.waits] != pytest.approx(seconds):
                surprises += 1
                continue
            assert [each.parts for each in account.waits] == [each.parts for each in same.waits]
            assert [sum(spent(each).values()) for each in account.waits] == pytest.approx(seconds)
            assert stages(account, t) == stages(whole, t)
            checked += 1
    assert checked > 10 and surprises <= surprises_allowed * checked


def text_at(trace, t, person=1, live=True):
    [account] = [each for each in so_far(trace, t, live) if each.journey.person == person]
    return account_text(account, trace.site.floors, trace.config.time_scale)


def test_an_open_door_ends_the_wait_of_those_who_fit_in(traced):
    """The car holds two, and begins to open at 5 s. The door takes 2 s."""
    trace = traced("three_floor", PLAIN | {"doors.opening": 2}, "person 2 3\n" * 3)
    assert text_at(trace, 6, person=2).startswith("Person 2 waited 5.0 s on floor 2")
    assert "Car 1 has opened for them." in text_at(trace, 6, person=2)
    assert text_at(trace, 6, person=3).startswith("Person 3 has waited 6.0 s so far")


def test_of_two_booked_cars_theirs_is_the_nearer_until_it_has_left_them(traced):
    keys = {"dispatch.algorithm": "destination", "elevators.count": 2}
    trace = traced(
        "three_floor", PLAIN | keys | {"elevators.start_floor": [6, 4]}, "person 2 1\n" * 3
    )
    assert "9.0 s  their car was travelling toward them (car 2)" in text_at(trace, 9, person=3)
    *_, third = model_of(trace.config).explain(trace, *read_journeys(trace))
    assert (third.journey.car, third.waits[0].parts[0].cars) == (1, (1, 2))


def test_an_open_door_ends_a_ride(traced):
    trace = traced("three_floor", PLAIN | ZONES | {"doors.opening": 2}, "person 1 2")
    assert "They are in a car now." in text_at(trace, 14)
    assert "They reached their floor 15.0 s after they came." in text_at(trace, 16)


def test_somebody_on_their_way_to_a_hall_may_yet_wait(traced):
    trace = traced("three_floor", PLAIN | DOUBLE, "person 1 4")
    assert text_at(trace, 5).endswith("is on foot, so far\n\nThey are on foot now.")


def test_only_a_run_that_has_ended_leaves_somebody_never_served(traced, in_process):
    trace = traced("three_floor", PLAIN, "breakdown 1 on\nperson 2 3\nat 60 quit")
    assert "was still waiting where the trace ends" in text_at(trace, 30, live=False)
    assert "was never served, after waiting 60.0 s" in in_process("explain", trace.path).out
    [on_the_page] = model_of(trace.config).explain(trace, *read_journeys(trace), live=True)
    assert "so far" not in account_text(on_the_page, trace.site.floors, trace.config.time_scale)


def test_a_car_that_stands_open_out_of_service_ends_no_wait(traced):
    trace = traced("three_floor", PLAIN, "fire on\nat 5 person 1 3\nat 45 fire off")
    [account] = model_of(trace.config).explain(trace, *read_journeys(trace))
    assert spent(account.waits[0]) == {"the fire alarm was on, and no calls were taken": 40}
    assert traced.summary.wait.max == 40
