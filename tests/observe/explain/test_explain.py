import csv
import json
import random
from math import fsum
from pathlib import Path

import pytest

from controller import load_config, simulate
from controller.building.floors import Floors
from controller.collective.explain import UNKNOWN
from controller.config.models import SECONDS
from controller.events.trace_file import TraceFile
from controller.observe.explain.explanation import longest_waits, read_journeys
from controller.observe.explain.text import explanation_text, part_rows
from controller.run.model import model_of

# A floor takes 5 s, and a stop 8 s: the doors move at once and stay open that long.
PLAIN = {"traffic.kind": "none", "building.floors": 6, "building.floor_capacity": 9}
BUSY = {"duration": 300, "statistics.warm_up": 0, "statistics.cool_down": 0}
FAULTS = """
at 30 breakdown 2 on
at 40 obstruct 1 on
at 75 obstruct 1 off
at 80 crash on
at 120 crash off
at 125 breakdown 2 off
at 130 unplug 3 on
at 150 overload 1 on
at 165 overload 1 off
at 170 unplug 3 off
at 180 fire on
at 220 fire off
at 240 outage on
at 290 outage off
"""


def explain(trace, journeys, end):
    return [
        wait
        for account in model_of(trace.config).explain(trace, journeys, end)
        for wait in account.waits
    ]


@pytest.fixture
def explained(tmp_path):
    def run(config, settings, *lines):
        path = tmp_path / "run.jsonl"
        result = simulate(load_config(config, settings), script="\n".join(lines), trace=path)
        trace = TraceFile.open(path)
        journeys, end = read_journeys(trace)
        run.summary = result.summary
        return explain(trace, journeys, end)

    return run


def told(explanation):
    return list(map(tuple, explanation.notes))


def spent(explanation):
    return {cause: seconds for seconds, cause, _ in explanation.parts}


def test_a_car_that_comes_straight_away(explained):
    [only] = explained("three_floor", PLAIN, "at 2 person 3 1")
    assert told(only) == [
        (2, "Person 1 arrives on floor 3, bound for floor 1."),
        (2, "The down button is pressed."),
        (2, "Car 1 is given the call."),
        (2, "Car 1 leaves floor 1, going up with nobody aboard."),
        (12, "Car 1 begins to open its door for them: the wait ends."),
        (12, "Person 1 boards car 1 on floor 3."),
    ]
    assert only.parts == [(10, "their car was travelling toward them", (1,))]


def test_a_car_that_passes_the_other_way(explained):
    # It leaves 1 at 8, passes 3 at 18, stands at 5 from 28 to 36, and is back at 3 at 46.
    _, second = explained("three_floor", PLAIN, "person 1 5", "at 1 person 3 1")
    assert (18, "Car 1 passes: it is going the other way.") in told(second)
    assert spent(second) == {
        "their car was stopped at another floor": 7 + 8,
        "their car was travelling toward them": 10 + 10,
        "their car was travelling away from them": 10,
    }


def test_left_behind_by_a_full_car(explained):
    *_, third = explained("three_floor", PLAIN, *["person 2 3"] * 3)
    assert told(third)[1] == (0, "Their call has been made already, and car 1 has it.")
    assert (13, "Car 1 closes its door without them: it is full.") in told(third)
    assert (13, "The up button is pressed again.") in told(third)
    assert spent(third)["a car that did not take them had to go before they could call again"] == 8


def test_the_example_in_the_docs(explained):
    *_, third = explained("three_floor", PLAIN, "person 1 3", "person 1 3", "at 4 person 2 3")
    docs = (Path(__file__).parents[3] / "docs" / "report.md").read_text(encoding="utf-8")
    assert explanation_text(third, Floors.of(3), SECONDS) in docs


def test_a_car_that_stops_here_on_its_way_in_the_other_direction(explained):
    *_, third = explained("three_floor", PLAIN, "person 1 2", "person 1 3", "at 14 person 2 1")
    assert (21, "Car 1 closes its door without them: it is going up, not down.") in told(third)
    assert spent(third)["their car was at this floor, but not taking them"] == 7


def test_doors_that_were_already_closing(explained):
    settings = PLAIN | {"doors.closing": 2, "doors.reopen": False}
    _, late = explained("three_floor", settings, "person 1 2", "at 9 person 1 3")
    assert (10, "Car 1 closes its door without them: its door was already closing.") in told(late)


def test_doors_that_close_as_the_car_comes_back_into_service(explained):
    settings = PLAIN | {"doors.closing": 2, "doors.reopen": False}
    [only] = explained("three_floor", settings, "fire on", "at 5 person 1 3", "at 45 fire off")
    assert not any(UNKNOWN in text for _, text in only.notes)


def test_a_broken_car_loses_the_call_to_another(explained):
    settings = PLAIN | {"elevators.count": 2, "elevators.start_floor": [4, 1]}
    [only] = explained("three_floor", settings, "person 6 1", "at 3 breakdown 1 on")
    assert [text for t, text in only.notes if t == 3][:4] == [
        "The drive of car 1 breaks down.",
        "Car 1 is now in broken mode.",
        "Car 1 loses the call.",
        "Car 2 is given the call.",
    ]
    assert only.parts == [(3 + 25, "their car was travelling toward them", (1, 2))]


def test_a_car_that_passes_while_the_dispatcher_is_down(explained):
    _, second = explained("three_floor", PLAIN, "crash on", "at 10 person 1 5", "at 11 person 3 1")
    assert (11, "11.0 s earlier: The dispatcher crashes.") in told(second)
    assert (38, "Car 1 has passed: it is going the other way.") in told(second)
    assert spent(second) == {"the dispatcher was down": 45}


def test_a_fire_alarm(explained):
    [only] = explained("three_floor", PLAIN, "fire on", "at 5 person 2 3", "at 45 fire off")
    assert spent(only)["the fire alarm was on, and no calls were taken"] == 40


def test_never_served(explained):
    [only] = explained("three_floor", PLAIN, "breakdown 1 on", "at 5 person 2 3", "at 65 quit")
    assert spent(only) == {"no car had the call: none was in the dispatcher's service": 60}
    assert told(only)[-1] == (65, "The run ends on request.")


def test_with_keypads_only_the_call_for_their_destination_is_theirs(explained):
    settings = PLAIN | {"dispatch.algorithm": "destination"}
    for each, floor in zip(
        explained("three_floor", settings, "person 3 5", "person 3 6"), "56", strict=True
    ):
        assert [text for _, text in each.notes if "call" in text or "is " in text] == [
            f"Floor {floor} is keyed in.",
            "Car 1 is given the call.",
        ]


def test_a_keyed_in_call_is_answered_though_its_arrow_stays_lit_for_others(explained):
    # The car is there from 10 to 18, and fills. Person 4's call keeps the arrow lit.
    lines = [*["person 3 5"] * 3, "person 3 6"]
    _, _, third, _ = explained("three_floor", PLAIN | {"dispatch.algorithm": "destination"}, *lines)
    assert spent(third)["a car that did not take them had to go before they could call again"] == 8


def test_an_idle_state_machine_does_not_come_for_anyone(explained, tmp_path):
    # Only person 2, who comes to its floor at tick 20, wakes it.
    (tmp_path / "in.csv").write_text("1,2,3\n20,1,3\n")
    settings = {"traffic.kind": "file", "traffic.path": str(tmp_path / "in.csv")}
    first, _ = explained("state_machine", settings | {"elevators.count": 1, "duration": 40})
    assert first.parts[0][:2] == (
        19,
        "their car was idle at another floor: it moves only for its riders",
    )


def test_a_request_waits_in_the_queue(explained, tmp_path):
    # The car takes person 1 from floor 1 to 4 in ticks 1-3, and comes down to 2 in ticks 4-5.
    (tmp_path / "in.csv").write_text("1,1,4\n2,2,1\n")
    settings = {"traffic.kind": "file", "traffic.path": str(tmp_path / "in.csv")}
    _, second = explained("request_queue", settings | {"elevators.count": 1, "duration": 9})
    assert (2, "Car 1 leaves floor 2 without them: it is serving another request.") in told(second)
    assert spent(second) == {
        "their request was in the queue, and no car was free": 2,
        "their car was travelling empty": 1,
    }


@pytest.mark.parametrize(
    ("config", "settings", "script"),
    [
        ("hotel", BUSY, FAULTS),
        ("hotel", BUSY | {"dispatch.algorithm": "destination"}, FAULTS),
        ("office", BUSY | {"elevators.count": 2, "duration": 200, "drain": False}, ""),
        ("state_machine", {"duration": 200}, ""),
        ("request_queue", {}, ""),
        ("operator", {}, ""),
        ("rounds", {"elevators.count": 1}, ""),
    ],
    ids=["faults", "keypads", "saturated", "state_machine", "request_queue", "operator", "rounds"],
)
def test_the_parts_add_up_to_the_wait_in_the_statistics(explained, config, settings, script):
    everyone = explained(config, settings, script)
    first_waits = [each for each in everyone if each.wait is each.journey.waits[0]]
    assert len(first_waits) == explained.summary.people.arrived
    served = [fsum(spent(e).values()) for e in first_waits if e.journey.boarded is not None]
    figures = explained.summary.wait
    assert figures.max > 0
    assert (len(served), max(served)) == (figures.count, pytest.approx(figures.max, abs=1e-6))
    assert fsum(served) / len(served) == pytest.approx(figures.mean, abs=1e-6)
    for each in everyone:
        assert fsum(spent(each).values()) == pytest.approx(each.seconds, abs=1e-6)
        printed = [float(amount.split()[0]) for amount, _ in part_rows(each, SECONDS)]
        assert fsum(printed) == pytest.approx(round(each.seconds, 1))
        assert not any(UNKNOWN in text for _, text in each.notes)


def test_a_garbled_trace_is_still_explained(explained, tmp_path):
    explained("hotel", BUSY | {"duration": 100}, FAULTS)
    path = tmp_path / "run.jsonl"
    header, *events = map(json.loads, path.read_text().splitlines())
    read = 0
    for seed in range(5):
        drawn = random.Random(seed).choices(events, k=400)
        lines = [header, *(event | {"t": n // 3} for n, event in enumerate(drawn))]
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        trace = TraceFile.open(path)
        journeys, end = read_journeys(trace)
        for each in explain(trace, longest_waits(journeys, end, 50), end):
            read += bool(explanation_text(each, trace.site.floors, trace.config.time_scale))
    assert read


def test_the_command_explains_the_longest_wait_by_floor_names(hoistway, tmp_path):
    hoistway(
        *("three_floor", "--quiet", "--trace", "run.jsonl", "--passengers", "people.csv"),
        *("--set", 'building.floors=["G", "[b]M", "Top"]'),
    )
    with (tmp_path / "people.csv").open() as file:
        worst = max(csv.DictReader(file), key=lambda row: float(row["wait"]))
    wait = f"{float(worst['wait']):.1f} s"
    text = hoistway("explain", "run.jsonl").stdout
    assert text.startswith(
        f"Person {worst['person']} waited {wait} "
        f"on floor {worst['origin']} for floor {worst['destination']}.\n"
    )
    assert f"{wait}  in all" in text
    assert not any(f"floor {number}" in text for number in "123")
    refused = hoistway("explain", "run.jsonl", "--person", 999, status=2)
    assert "there is no person 999 in run.jsonl" in refused.stderr


def test_the_command_on_a_trace_that_is_cut_off(explained, hoistway, tmp_path):
    explained("three_floor", PLAIN, "person 2 1", "at 6 person 6 1", "at 20 quit")
    path = tmp_path / "run.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    done = hoistway("explain", path)
    assert "has no run_ended event" in done.stderr
    assert done.stdout.startswith("Person 2 was still waiting where the trace ends, after ")
    assert done.stdout.endswith("The longest wait that did end is 5.0 s: see --person 1.\n")


def test_every_wait_of_someone_who_is_put_out_is_explained(explained):
    lines = ["person 1 5", "at 2 breakdown 1 on", "at 197 breakdown 1 off"]
    first, second = explained("three_floor", PLAIN, *lines)
    assert (first.seconds, second.seconds) == (0, 195)
    assert spent(second) == {"no car had the call: none was in the dispatcher's service": 195}
    text = explanation_text(second, Floors.of(6), SECONDS)
    assert text.startswith("Person 1 was put out and waited 195.0 s more on floor 1 for floor 5.")
    assert "Their 2 waits came to 195.0 s." in text
    assert explained.summary.total_wait.max == 195


def test_of_several_cars_that_are_booked_for_a_crowd_theirs_is_the_nearest(explained):
    keys = {"dispatch.algorithm": "destination", "elevators.count": 2}
    _, second, _ = explained("three_floor", PLAIN | keys, *["person 3 1"] * 3)
    assert [text for _, text in told(second)][1:3] == [
        "Their call has been made already, and car 1 has it.",
        "Car 2 is booked for their floor too.",
    ]
    assert [(part.seconds, part.cars) for part in second.parts] == [(10, (2,))]


def test_a_door_that_may_not_reopen_says_so(explained):
    keys = {"doors.closing": 2, "doors.max_reopenings": 0}
    _, late = explained("three_floor", PLAIN | keys, "person 1 3", "at 9 person 1 3")
    assert any("reopened too often or for too long" in text for _, text in told(late))
