"""What every observer makes of populations, of room in places, and of people who give up.

A car has 4 places, and takes 2 s a floor. A bed takes 3 places.
"""

import csv
import json

import pytest

from controller import simulate
from controller.building.site import Site
from controller.collective.explain import UNKNOWN
from controller.events.observer import Router
from controller.events.trace_file import TraceFile
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.observe.monitor.service import service_bound
from controller.observe.scene import Scene
from controller.observe.summary_text import summary_text
from controller.report.run_page import run_page
from controller.run.model import model_of
from tests.bench import building
from tests.observe.monitor.stories import CLOSE, OPEN, audited, closes, opens, violations

KINDS = {"staff": {}, "beds": {"space": 3}, "callers": {"patience": 5}}
WARD = building(populations=KINDS)
UNLIKE = building(populations=KINDS, elevators__count=2, elevators__capacity=[2, 4])
# Two riders leave too little room for the bed, and the third passes it.
PASSED = "person 1 5 staff; person 1 5 staff; person 1 5 beds; person 1 5 staff"
GIVES_UP = "withdraw 1 on; person 3 1 callers; at 500 withdraw 1 off"


def comes(person, population, floor=1, to=3):
    return f"person_arrived {person} {floor} {to} - {population}"


def broken(story, config=WARD):
    return [(each.rule, each.message) for each in violations(story, config)]


@pytest.fixture
def played(tmp_path):
    def play(script, config=WARD):
        path = tmp_path / "run.jsonl"
        run = simulate(config, script=script.replace(";", "\n"), trace=path)
        assert run.summary.violations == []
        return run, TraceFile.open(path)

    return play


def narrated(trace):
    return [line.text for line in model_of(trace.config).narrator().tell(trace.events())]


def explained(trace, person):
    journeys, end = read_journeys(trace)
    [account] = model_of(trace.config).explain(trace, [journeys[person - 1]], end)
    return account_text(account, trace.site.floors, trace.config.time_scale)


# Figures.


def test_who_gives_up_has_waited_until_then():
    story = (
        f"{comes(1, 'callers')}; @90; {comes(2, 'staff')}; @100; person_gave_up 1 1; {OPEN};"
        "person_boarded 2 1 1"
    )
    audit = audited(story, WARD)
    summary = audit.summary(200)
    assert (summary.people.gave_up, summary.people.waiting) == (1, 0)
    assert summary.longest_unfinished_wait is None
    assert audit.statistics.waiting.seconds(200) == 110
    for figures in (summary, summary.banks.main):
        assert (figures.wait.mean, figures.total_wait.max) == (55, 100)
        assert figures.long_waits.over_90 == 0.5
    callers, staff = summary.populations.callers, summary.populations.staff
    assert (callers.wait.mean, callers.banks.main.wait.mean, staff.wait.mean) == (100, 100, 10)
    assert [each.banks.main.gave_up for each in (summary, callers, staff)] == [1, 1, 0]
    assert (callers.people.arrived, callers.people.gave_up, staff.people.riding) == (1, 1, 1)
    assert summary.banks.main.queue == {"mean": 110 / 200, "max": 2}
    assert "Gave up: 1 of 2 people." in summary_text(summary, WARD)


def test_a_population_that_is_cut_off_counts_its_unfinished_waits():
    summary = audited(comes(1, "beds"), WARD).summary(70, cut_off=True)
    assert summary.populations.beds.banks.main.wait.mean == 70


def test_without_the_table_everyone_is_main(played):
    summary = played("person 2 5", building())[0].summary
    [(name, main)] = summary.populations.items()
    assert (name, main.people, main.wait) == ("main", summary.people, summary.wait)
    assert "population" not in summary_text(summary, building())


def test_loads_are_in_places_and_each_population_has_its_row(played):
    run, _ = played("person 1 5 beds")
    [car], bank = run.summary.cars, run.summary.banks.main
    assert (car.people, car.max_load, bank.lobby_load, bank.loading.max) == (1, 3, 3, 0.75)
    rows = [line.split()[:2] for line in summary_text(run.summary, WARD).splitlines()]
    assert ["beds", "1"] in rows and ["staff", "0"] in rows


@pytest.mark.parametrize(("population", "saturated"), [("beds", True), ("staff", False)])
def test_a_queue_is_too_long_in_places(population, saturated):
    config = building(populations=KINDS, elevators__capacity=20)
    story = ";".join(comes(person, population) for person in range(1, 12))
    assert audited(story, config).saturated("main", 60) == saturated


@pytest.mark.parametrize(("riders", "saturated"), [(4, True), (3, False)])
def test_who_gave_up_counts_toward_saturation_until_a_car_has_room(riders, saturated):
    story = [comes(person, "callers") for person in range(1, 18)]
    story += ["@5", *(f"person_gave_up {person} 1" for person in range(6, 18)), OPEN]
    story += [*(f"person_boarded {person} 1 1" for person in range(1, riders + 1)), CLOSE]
    assert audited(";".join(story), WARD).saturated("main", 60) == saturated


def test_who_gave_up_counts_no_longer_once_nobody_is_left_to_call_a_car():
    story = [comes(person, "callers") for person in range(1, 18)]
    story += ["@5", *(f"person_gave_up {person} 1" for person in range(5, 18)), OPEN]
    story += [*(f"person_boarded {person} 1 1" for person in range(1, 5)), CLOSE]
    assert not audited(";".join(story), WARD).saturated("main", 600)


def test_the_passenger_table_reads_back_with_its_populations(hoistway, tmp_path):
    keys = ["--set", "populations={staff={}, callers={patience=5}}", "--set", "duration=600"]
    keys += ["--set", "statistics={}", "--json"]
    table = tmp_path / "people.csv"
    first = json.loads(hoistway("run", "office", *keys, "--passengers", str(table)).stdout)
    rows = list(csv.DictReader(table.read_text().splitlines()))
    gone = [row for row in rows if row["outcome"] == "gave_up"]
    assert len(gone) == first["people"]["gave_up"] > 0
    for row in gone:
        assert (row["population"], row["car"], row["boarded"]) == ("callers", "", "")
        assert float(row["wait"]) == pytest.approx(float(row["left"]) - float(row["time"]))
    again = json.loads(
        hoistway("run", "office", *keys, "--set", "traffic={kind='file', path='people.csv'}").stdout
    )
    for name, population in first["populations"].items():
        assert again["populations"][name]["people"]["arrived"] == population["people"]["arrived"]


# The monitor.


def test_capacity_counts_places():
    story = f"{comes(1, 'beds')}; {comes(2, 'staff')}; {comes(3, 'staff')}; {OPEN};"
    story += "person_boarded 1 1 1; person_boarded 2 1 1"
    assert broken(story) == []
    assert broken(f"{story}; person_boarded 3 1 1") == [
        ("capacity", "car 1 holds 3 people in 5 places; it takes 4")
    ]


def test_people_ride_only_in_the_banks_of_their_population():
    banks = {"front": {}, "back": {}}
    config = building(banks=banks, populations={"staff": {}, "guests": {"banks": ["back"]}})
    ride = f"person_queued 1 1 3 front; {OPEN}; person_boarded 1 1 1"
    assert broken(f"{comes(1, 'staff')}; {ride}", config) == []
    assert broken(f"{comes(1, 'guests')}; {ride}", config) == [
        ("wrong_car", "person 1 boarded car 1, whose bank is not for guests")
    ]


@pytest.mark.parametrize(
    ("story", "rules"),
    [
        (f"{comes(1, 'callers')}; person_gave_up 1 1; @9999; run_ended stalled", []),
        (f"{comes(1, 'staff')}; person_gave_up 1 1", ["undelivered"]),
        (f"{comes(1, 'callers')}; {OPEN}; person_boarded 1 1 1; person_gave_up 1 1", ["one_place"]),
        (
            f"{comes(1, 'callers')}; hall_button_lit 1 up; person_gave_up 1 1; run_ended stalled",
            ["unanswered"],
        ),
    ],
)
def test_who_may_give_up(story, rules):
    assert [rule for rule, _ in broken(story)] == rules


@pytest.mark.parametrize(
    ("car", "riders", "bound_for", "blamed"),
    [(2, 2, 6, False), (2, 1, 6, True), (2, 2, 1, True), (1, 1, 6, True)],
    ids=["no room left", "room", "the other way", "never room"],
)
def test_a_bed_waits_its_turn_only_behind_riders(car, riders, bound_for, blamed):
    config = building(
        populations=KINDS, elevators__count=2, elevators__capacity=[2, 4], elevators__start_floor=3
    )
    site = Site.of(config)
    bound = service_bound(site, site.banks[0])
    story = [comes(1, "beds", 3, bound_for), f"@{bound - 1}", opens(car, 3)]
    for person in range(2, 2 + riders):
        story += [comes(person, "staff", 3, 6), f"person_boarded {person} {car} 3"]
    story += [closes(car, 3), f"car_departed {car} 3 up", f"@{bound + 1}", "run_ended finished"]
    assert [rule for rule, _ in broken(";".join(story), config)] == ["undelivered"] * blamed


def test_a_lamp_that_stays_lit_for_a_bed_that_was_crowded_out_is_not_unanswered():
    """At a keypad the arrow stays lit while a further call is, though cars keep coming."""
    config = building(populations=KINDS, elevators__start_floor=3)
    site = Site.of(config)
    bound = service_bound(site, site.banks[0])
    story = [comes(1, "beds", 3, 6), "hall_button_lit 3 up", f"@{bound - 1}", opens(1, 3)]
    story += [comes(2, "beds", 3, 6), "person_boarded 2 1 3", closes(1, 3), "car_departed 1 3 up"]
    assert broken(";".join([*story, f"@{bound + 1}", "run_ended finished"]), config) == []


def test_a_car_that_is_full_in_places_owes_no_stop():
    story = f"{comes(1, 'beds', to=6)}; {comes(2, 'staff', to=6)}; {OPEN}; person_boarded 1 1 1;"
    stop = f"{CLOSE}; car_departed 1 1 up; call_assigned 1 2 up 1; car_stopped 1 2;"
    stop += "car_departed 1 2 up"
    assert [rule for rule, _ in broken(f"{story} {stop}")] == ["stayed_shut"]
    assert broken(f"{story} person_boarded 2 1 1; {stop}") == []


def test_who_gives_up_between_two_rides_is_not_missed(played):
    banks = {"low": {"serves": ["1..4"]}, "high": {"serves": ["4..8"]}}
    config = building(populations={"callers": {"patience": 30}}, banks=banks)
    run, trace = played("withdraw 2 on; person 1 8; at 900 withdraw 2 off", config)
    assert [bank.gave_up for bank in run.summary.banks.values()] == [0, 1]
    assert "waits on floor 4 for bank high, and gives up" in explained(trace, 1)


def test_a_bed_that_gets_out_frees_all_its_places(played):
    run, trace = played("person 1 5 beds; at 60 person 5 1 beds")
    assert run.summary.cars[0].max_load == 3
    Router(scene := Scene(trace.site))(trace.events())
    assert scene.cars[1].loads == (0,)


def test_the_service_bound_allows_for_the_slowest_in_the_doorway():
    slow, usual = (Site.of(building(populations={"beds": {"transfer": s}})) for s in (11, 0.5))
    # Two tours of 16 stops, at each of which 4 get out and 4 get in.
    more = service_bound(slow, slow.banks[0]) - service_bound(usual, usual.banks[0])
    assert more == 2 * 16 * 8 * 10


# Explanations and pictures.


def test_a_bed_is_told_why_it_was_passed(played):
    _, trace = played(PASSED)
    text = explained(trace, 3)
    assert text.startswith("Person 3 (beds) waited")
    assert "without them: they do not fit, as they need 3 places and it has 1 free." in text
    assert "they did not fit into the car that came, and had to call again (car 1)" in text
    assert [line for line in narrated(trace) if "not board" in line] == [
        "Person 3 does not board car 1: they do not fit, as they need 3 places and it has 2 free."
    ]


def test_a_bed_fits_once_the_riders_have_got_out(played):
    _, trace = played("person 1 5 staff; " * 4 + "at 8 person 5 1 beds")
    assert not any("not board" in text for text in narrated(trace))


def test_a_bed_keys_in_its_floor_for_the_larger_car(played):
    text = explained(played("person 4 1 beds", UNLIKE)[1], 1)
    assert "Only car 2 can take them" in text and "Floor 1 is keyed in." in text
    assert "their car was travelling toward them (car 2)" in text and UNKNOWN not in text


def test_at_a_keypad_a_bed_and_a_walker_each_have_their_own_call(played):
    keys = {"count": 2, "capacity": [2, 4], "start_floor": [3, 8], "floor_time": 2}
    config = building(populations=KINDS, elevators=keys, dispatch__algorithm="destination")
    _, trace = played("person 4 1 staff; person 4 1 beds", config)
    for person, car in ((1, 1), (2, 2)):
        text = explained(trace, person)
        assert text.count("is keyed in") == 1 and f"Car {car} is given the call." in text
        assert f"Car {3 - car} is" not in text


def test_who_gave_up_is_explained(played):
    _, trace = played(GIVES_UP)
    [t] = [event.t for event in trace.events() if event.event == "person_gave_up"]
    text = explained(trace, 1)
    assert text.startswith(f"Person 1 (callers) gave up after waiting {t:.1f} s on floor 3")
    assert "Person 1 gives up waiting on floor 3.\n\nWhere the time went" in text
    assert text.endswith("The wait counts up to then.")


def test_the_picture_shows_places_and_loses_who_gave_up(hoistway):
    keys = ["--set", "populations={beds={space=2}, callers={patience=1}}"]
    keys += ["--set", "traffic.kind=none", "--set", "building.floor_capacity=9"]
    script = "person 1 3 beds\nperson 3 1 callers\nstatus\nat 9 status\n"
    lines = hoistway("run", "three_floor", *keys, stdin=script).stdout.splitlines()
    assert [line.endswith(" o") for line in lines if line.startswith("3 |")] == [True, False]
    assert any("2 places taken" in line for line in lines)


def test_the_page_of_a_run_has_the_populations(played):
    page = "".join(run_page(played(GIVES_UP)[1], "ward"))
    assert "Populations (s)" in page and "Gave up: 1 of 1 people." in page
    assert "Person 1 (callers) gave up" in page
