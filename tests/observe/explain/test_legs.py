"""Banks, unlike cars, double decks and journeys of several legs."""

import json
import random
from math import fsum
from pathlib import Path

import pytest

from controller import load_config, simulate
from controller.collective.explain import NOT_CALLED, UNKNOWN
from controller.events.trace_file import TraceFile
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.run.model import model_of
from tests.observe.explain.test_explain import FAULTS, PLAIN, spent, told

# As in PLAIN, a floor takes 5 s and a stop 8 s, and two people fill a deck.
ZONES = {
    "building.transfer_time": 10,
    "banks.low.serves": ["1..3"],
    "banks.high.serves": ["3..6"],
}
UNLIKE = {"elevators.count": 2, "elevators.serves": [["1..5"], ["1..6"]]}
DOUBLE = {"elevators.decks": 2}


def read(path):
    trace = TraceFile.open(path)
    found = model_of(trace.config).explain(trace, *read_journeys(trace))
    return found, [account_text(each, trace.site.floors, trace.config.time_scale) for each in found]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def people(path):
    def run(settings, *lines):
        simulate(load_config("three_floor", PLAIN | settings), script="\n".join(lines), trace=path)
        found, run.texts = read(path)
        return found

    return run


def test_a_change_of_queues_is_one_wait(people):
    # Car 2 is 5 floors away. They are in its hall at 4 + 10 s, and it opens 25 s later.
    banks = {"banks.a.serves": ["1..6"], "banks.b.serves": ["1..6"], "building.transfer_time": 10}
    lines = "withdraw 2 on", "person 6 1", "at 2 withdraw 2 off", "at 4 breakdown 1 on"
    [person] = people(banks, *lines)
    [wait] = person.waits
    assert wait.seconds == 39
    assert [part.seconds for part in wait.parts] == [29, 10]
    assert [stage.seconds for stage in person.way[:3]] == [4, 10, 25]
    assert "leaves the queue on floor 6 (bank a)" in people.texts[0]


def test_a_queue_that_is_left_for_the_stairs(people):
    stairs = {"building.walks": [{"between": [1, 6], "seconds": 200}]}
    [person] = people(stairs, "person 6 1", "at 4 breakdown 1 on")
    assert [wait.seconds for wait in person.waits] == [4]
    assert [stage.seconds for stage in person.way] == [4, 200]
    assert "They went on foot instead." in people.texts[0]


def test_a_change_of_banks(people):
    # Car 2 has left floor 3 for person 2 at 0, stands at 5 from 10 to 18 and at 6 from 23 to 31.
    first, _ = people(ZONES, "person 1 4", "person 5 6")
    assert first.way == [
        (0, 0, "waits on floor 1 for bank low"),
        (0, 18, "rides in car 1 to floor 3"),
        (18, 10, "walks across floor 3 to bank high"),
        (28, 18, "waits on floor 3 for bank high"),
        (46, 13, "rides in car 2 to floor 4"),
    ]
    assert first.waits[1].parts == [
        (15, "their car was travelling toward them", (2,)),
        (3, "their car was stopped at another floor", (2,)),
    ]
    text = people.texts[0]
    assert "waited 0.0 s on floor 1 for bank low to floor 3, on the way to floor 4." in text
    assert "changed cars and waited 18.0 s more on floor 3 for bank high to floor 4." in text
    assert "put out" not in text
    docs = (Path(__file__).parents[3] / "docs" / "report.md").read_text(encoding="utf-8")
    assert "\n\n".join(text.split("\n\n")[:2]) in docs


def test_another_bank_on_the_same_floor_is_no_part_of_their_wait(people):
    banks = {"banks.low.serves": ["1..3"], "banks.high.serves": ["1", "4..6"]}
    lines = ["breakdown 2 on", "at 1 person 1 5", "at 2 person 1 3", "at 4 obstruct 1 on"]
    [only] = people(banks, *lines, "at 6 obstruct 1 off", "at 41 breakdown 2 off")[0].waits
    assert not any("ar 1" in text for _, text in only.notes)
    assert spent(only) == {
        "no car had the call: none that could take them was in the dispatcher's service": 40
    }


def test_a_call_for_a_floor_that_some_cars_miss_has_no_lamp(people):
    # Car 1 comes and goes meanwhile, and clears the up lamp.
    starts = {"elevators.start_floor": [2, 6]}
    roof, other = people(UNLIKE | starts, "person 2 6", "at 1 person 2 4")
    assert [text for _, text in roof.waits[0].notes][1:4] == [
        "Only car 2 can take them from floor 2 to floor 6.",
        "Floor 6 is keyed in.",
        "Car 2 is given the call.",
    ]
    assert not any("ar 1" in text for _, text in roof.waits[0].notes)
    assert spent(roof.waits[0]) == {"their car was travelling toward them": 20}
    assert (1, "The up button is pressed.") in told(other.waits[0])


def test_a_car_that_goes_there_answers_such_a_call_by_opening(people):
    *_, third = people(UNLIKE, *["person 2 6"] * 3)
    assert (13, "Car 2 closes its door without them: it is full.") in told(third.waits[0])
    assert (13, "Floor 6 is keyed in again.") in told(third.waits[0])
    had_to_go = "a car that did not take them had to go before they could call again"
    assert spent(third.waits[0])[had_to_go] == 8


@pytest.mark.parametrize(
    "lines",
    [["up 3", "person 3 6"], ["fire on", "person 3 4", "person 3 6", "at 20 fire off"]],
    ids=["console", "calling again"],
)
def test_a_button_that_lights_as_such_a_call_is_made_is_no_keypad(people, lines):
    *_, last = people(UNLIKE, *lines, "person 3 5")
    assert told(last.waits[0])[1][1].startswith("Their call has been made already")


def test_at_keypads_only_the_booked_car_answers_such_a_call(people):
    keys = {"dispatch.algorithm": "destination", "elevators.count": 3}
    keys["elevators.serves"] = [["1..5"], ["1..6"], ["1..6"]]
    *_, third = people(keys, *["person 2 6"] * 3)
    assert (0, "Only cars 2 and 3 can take them from floor 2 to floor 6.") in told(third.waits[0])
    assert not any("button" in text for _, text in third.waits[0].notes)
    assert spent(third.waits[0]) == {"their car was travelling toward them": 5}


def test_a_double_deck_serves_the_upper_floor_from_the_lower(people):
    [only] = people(DOUBLE, "person 4 1")
    assert [text for _, _, text in only.way] == [
        "waits on floor 4 for a car",
        "rides in car 1 (upper deck) to floor 2",
        "walks to floor 1",
    ]
    assert [text for _, text in only.waits[0].notes][3:] == [
        "Car 1 leaves floors 1 and 2, going up with nobody aboard.",
        "Car 1 begins to open its door for them: the wait ends.",
        "Person 1 boards car 1 (upper deck) on floor 4.",
    ]


def test_a_double_deck_that_stops_here_on_its_way_in_the_other_direction(people):
    *_, last = people(DOUBLE, "person 1 3", "person 1 5", "at 19 person 4 2")
    assert spent(last.waits[0])["their car was at this floor, but not taking them"] == 7


@pytest.mark.parametrize(("trip", "why"), [("3 5", "their deck"), ("4 6", "its other deck")])
def test_a_double_deck_is_full_by_deck(people, trip, why):
    *_, last = people(DOUBLE, "person 1 5", "person 1 5", f"at 1 person {trip}")
    assert (18, f"Car 1 passes: {why} is full.") in told(last.waits[0])


def test_two_half_full_decks_do_not_make_a_full_car(people):
    *_, last = people(DOUBLE, "person 1 5", "person 2 6", "at 1 person 3 5")
    assert not any("full" in cause for cause in spent(last.waits[0]))
    assert "with 1 on their deck and 1 on the other." in people.texts[-1]


def test_a_closing_delay_lengthens_the_stop(people):
    _, second = people(ZONES | {"doors.closing_delay": 12}, "person 1 3", "at 1 person 2 3")
    assert spent(second.waits[0])["their car was stopped at another floor"] == 11


def test_a_car_that_opens_only_for_its_riders_while_they_queue_for_another(people):
    keys = {"banks.low.elevators": {"count": 2, "start_floor": [1, 2]}, "doors.transfer": 10}
    *_, last = people(ZONES | keys, "person 2 1", "at 14 person 1 3", *["at 14 person 1 2"] * 2)
    assert any(text.endswith(NOT_CALLED + ".") for _, text in last.waits[0].notes)


def test_an_alarm_names_no_floor_that_their_cars_miss(people):
    [only] = people(ZONES, "person 6 4", "at 2 fire on", "at 40 fire off")
    assert (2, "The fire alarm sounds.") in told(only.waits[0])


def test_somebody_who_only_walks(people, path, in_process):
    people(DOUBLE, "person 1 2")
    for choice in ([], ["--person", 1]):
        assert in_process("explain", path, *choice).out.endswith(
            "15.00  walks to floor 2\n\n"
            "They never waited for a car.\nThey reached their floor 15.0 s after they came.\n"
        )


def test_a_trace_that_ends_between_two_rides(people, path, in_process):
    [only] = people(ZONES, "person 2 4", "at 20 quit")
    assert only.way[-1] == (18, 2, "is on foot, until the trace ends")
    assert in_process("explain", path).out.endswith("They were still on foot at the end.\n")


def test_put_out_on_the_second_ride(people):
    [only] = people(ZONES, "person 1 6", "at 30 breakdown 2 on", "at 90 breakdown 2 off")
    assert [each.put_out_before for each in only.waits] == [False, False, True]
    assert "was put out and waited 60.0 s more on floor 3 for bank high" in people.texts[0]


@pytest.mark.slow
def test_a_garbled_trace_is_still_explained(people, path):
    banks = {"banks.a.elevators": {"decks": 2}, "banks.b.elevators": {"count": 2}}
    banks["banks.b.elevators"]["serves"] = [["1..5"], ["1..6"]]
    people(banks | {"traffic.kind": "per_floor", "duration": 100}, FAULTS)
    header, *events = map(json.loads, path.read_text().splitlines())
    for seed in range(5):
        drawn = random.Random(seed).choices(events, k=400)
        lines = [header, *(event | {"t": n // 3} for n, event in enumerate(drawn))]
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        assert read(path)[1]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["eta", "destination"])
@pytest.mark.parametrize("name", ["residential", "zoned_office", "supertall"])
def test_everyone_in_a_shipped_building_is_accounted_for(path, name, algorithm):
    keys = {"duration": 200, "statistics": {}, "traffic.pattern": "lunch"}
    config = load_config(name, keys | {"dispatch.algorithm": algorithm})
    summary = simulate(config, script=FAULTS, trace=path).summary
    found, texts = read(path)
    totals = [fsum(part.seconds for each in one.waits for part in each.parts) for one in found]
    assert max(totals) == pytest.approx(summary.total_wait.max)
    assert not any(UNKNOWN in text for text in texts)
    for one in found:
        assert all(each.wait.car in each.ride.cars for each in one.waits)
        if one.way and one.journey.reached:
            took = one.journey.reached - one.journey.arrived
            assert fsum(stage.seconds for stage in one.way) == pytest.approx(took)
            assert min(stage.seconds for stage in one.way) >= 0
