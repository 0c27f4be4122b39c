"""Traces that version 1.0.0 wrote. The figures are those that it printed for them."""

import json
from pathlib import Path

import pytest

from controller import load_config, simulate
from controller.events.format_1 import downgrade
from controller.events.trace_file import TraceFile
from controller.report.run_facts import facts_of
from tests.bench import read_trace
from tests.observe.explain.test_explain import PLAIN

STORED = Path(__file__).parents[1] / "format_1" / "traces"
# Those who arrived, were delivered and were turned away; the mean wait; and part of `explain`.
SHOWN = {
    "state_machine": (8, 0, 0, None, "Person 1 was never served, after waiting 12 ticks"),
    "request_queue": (4, 4, 0, 0.5, "Person 1 waited 1 tick on floor 2 for floor 3."),
    "operator": (3, 2, 0, 1.5, "Person 3 was never served, after waiting 3 ticks"),
    "rounds": (8, 4, 0, 1.285714, "Person 3 waited 2 ticks on floor 1 for floor 4."),
    "keypads": (3, 2, 0, 10, "18.0 s  no car had the call: all those in service were full"),
    "special_floor": (3, 0, 0, 5, "8.0 s  a car that did not take them had to go"),
    "overlapping_cars": (1, 1, 0, 5, "Person 1 waited 5.0 s on floor 2 for floor 3."),
    "double_deck": (1, 1, 0, 10, "rides in car 1 (upper deck) to floor 2"),
    "two_banks": (1, 1, 0, 0, "walks across floor 3 to bank high"),
    "full_floors": (2, 0, 7, 0, "Person 2 was never served, after waiting 9.0 s"),
}


@pytest.mark.parametrize("name", SHOWN)
def test_it_is_summed_up_explained_and_replayed_as_it_was(in_process, name):
    path, (*figures, words) = STORED / f"{name}.jsonl", SHOWN[name]
    summary = facts_of(TraceFile.open(path)).summary
    people = summary.people
    assert [people.arrived, people.delivered, people.turned_away, summary.wait.mean] == figures
    assert summary.violations == []
    assert words in in_process("explain", path).out
    stored = len(read_trace(path)[1])
    assert in_process("replay", path).out == f"The replay is identical: {stored} events.\n"


def test_a_delay_that_it_lacks_was_the_ideal_one():
    path = STORED / "full_floors.jsonl"
    assert "closing_delay" not in read_trace(path)[0]["config"]["doors"]
    assert TraceFile.open(path).config.doors.closing_delay == 0


def test_a_replay_still_finds_a_difference(in_process):
    said = in_process("replay", STORED / "keypads.jsonl", "--set", "doors.dwell=3", status=1).out
    assert said.startswith("The replay differs at line")


def written_as_format_1(path):
    trace = TraceFile.open(path)
    events = filter(None, (downgrade(event, trace.site) for event in trace.events()))
    lines = [trace.header | {"format": 1}, *(event._asdict() for event in events)]
    old = path.with_name("old.jsonl")
    old.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return old


KEYPADS = {"dispatch.algorithm": "destination"}
SLOW = {"doors.opening": 2, "doors.closing": 4, "doors.transfer": 1, "elevators.capacity": 5}
UNLIKE = {"elevators.count": 2, "elevators.serves": [["1..5"], ["1..6"]]}
BANKS = {"banks.a.serves": ["1..3"], "banks.b.serves": ["3..6"]}
BANKS |= {"banks.b.dispatch.algorithm": "destination"}
BESIDE = {"banks.a.serves": ["1..3"], "banks.b.serves": ["3..6"], "banks.b.elevators.count": 2}
BESIDE |= {"banks.b.elevators.serves": [["3..5"], ["3..6"]]}


@pytest.mark.parametrize(
    ("keys", "script"),
    [
        (KEYPADS, "person 3 5; person 3 1; at 40 person 1 2; fire on; at 41 fire off"),
        (KEYPADS | {"elevators.count": 2}, "person 3 1; person 3 1; person 3 1"),
        (KEYPADS | SLOW, "person 1 3; at 12 person 1 4"),  # given to a car that is closing
        (KEYPADS | SLOW, "person 1 3; at 17 person 1 4"),  # and to one that has left
        (KEYPADS | UNLIKE, "person 2 6"),
        (UNLIKE, "person 2 6; person 2 6; person 2 6"),
        (UNLIKE | {"elevators.start_floor": [2, 6]}, "person 2 6; at 1 person 2 4"),
        (UNLIKE, "up 3; person 3 6"),
        (UNLIKE, "fire on; person 3 4; person 3 6; at 20 fire off"),
        (UNLIKE, "person 3 6; at 1 fire on; at 20 fire off"),
        (BANKS, "person 1 5"),
        (BESIDE, "fire on; person 2 1; person 4 6; at 20 fire off"),
        ({"elevators.count": 3, "elevators.serves": [["1..6"], ["1..4"], ["4..6"]]}, "person 2 5"),
        ({"building.floor_capacity": 1}, "person 2 1; person 2 3; person 3 1; person 2 4; quit"),
        ({"building.floor_capacity": 1, "traffic.kind": "per_floor", "traffic.gap": [5, 5]}, ""),
    ],
)
def test_the_events_that_it_lacked_are_inferred(tmp_path, keys, script):
    path, config = tmp_path / "run.jsonl", load_config("three_floor", PLAIN | keys)
    simulate(config, script=script.replace(";", "\n"), trace=path)

    def events(path):
        """Without the times that format 1 does not tell."""
        untimed = ("keypads_fitted", "person_turned_away")
        read = TraceFile.open(path).events()
        return sorted((tuple(e)[1:] if e.event in untimed else tuple(e) for e in read), key=str)

    assert events(written_as_format_1(path)) == events(path)


class SecondCarForFloor5:
    keypads = True

    def assign(self, view):
        return {call: 2 if call.destination == 5 else 1 for call in view.calls}


@pytest.mark.parametrize(("delay", "end"), [(0, 1), (0.25, 2.5)])
def test_a_call_for_an_open_car_ends_at_once_unless_the_wires_are_slow(tmp_path, delay, end):
    """The call for floor 5 keeps the lamp lit. Over slow wires, the first sign is the boarding."""
    keys = {"elevators.count": 2, "elevators.start_floor": [1, 6], "network.delay": delay}
    config, path = load_config("three_floor", PLAIN | SLOW | keys), tmp_path / "run.jsonl"
    script = "person 1 3\nperson 1 5\nat 1 person 1 4"
    simulate(config, SecondCarForFloor5(), script=script, trace=path)
    events = TraceFile.open(written_as_format_1(path)).events()
    assert [e.t for e in events if e.event == "destination_cleared" and e.destination == 4] == [end]


class OneCarEach:
    keypads = True

    def assign(self, view):
        return dict(zip(view.calls, view.calls[0].cars, strict=False))


def test_a_keyed_in_call_whose_people_took_another_car_ends_with_its_lamp(tmp_path):
    keys = {"elevators.count": 2, "elevators.capacity": [4, 2], "elevators.start_floor": [2, 6]}
    config, path = load_config("three_floor", PLAIN | keys), tmp_path / "run.jsonl"
    simulate(config, OneCarEach(), script="person 3 1\n" * 3, trace=path)
    events = TraceFile.open(written_as_format_1(path)).events()
    assert [event.t for event in events if event.event == "destination_cleared"] == [5, 5]


def test_the_rows_of_a_file_that_never_came_were_turned_away(tmp_path, in_process):
    (tmp_path / "a.csv").write_text("0,1,5\n0,1,6\n1,1,3\n")
    keys = {"traffic.path": tmp_path / "a.csv", "building.floor_capacity": 1, "duration": 2}
    simulate(load_config("office", keys), trace=tmp_path / "run.jsonl")
    old = written_as_format_1(tmp_path / "run.jsonl")
    assert facts_of(TraceFile.open(old)).summary.people.turned_away == 2
    assert in_process("replay", old).out.startswith("The replay is identical")


@pytest.mark.parametrize("text", ["person ", 'person "', "person 99 1"])
def test_a_garbled_command_brought_nobody(tmp_path, text):
    header, *events = (STORED / "full_floors.jsonl").read_text().splitlines(keepends=True)
    command = json.dumps({"t": 0, "event": "command", "text": text}) + "\n"
    (path := tmp_path / "run.jsonl").write_text("".join([header, command, *events]))
    assert facts_of(TraceFile.open(path)).summary.people.turned_away == 7
