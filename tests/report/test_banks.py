"""The report of buildings with banks. Cars take 5 s a floor and 8 s a stop."""

import re

from controller.events.trace_file import TraceFile
from controller.report.run_charts import run_charts
from controller.report.run_facts import TimeLabels, facts_of
from controller.report.run_page import bank_table
from tests.buildings import DOUBLE_DECK, TWO_BANKS
from tests.report.test_run_page import EMPTY, recording_of, text_of, track

# They walk to 3 until 21, wait until 31, ride to 1 from 39 to 49, and queue for `high` at 59.
THREE_LEGS = "at 1 person 4 5"


def test_the_tracks_of_a_journey_of_three_legs(trace, report):
    recording = recording_of(report(trace("three_floor", TWO_BANKS, THREE_LEGS, "at 90 up 1 high")))
    assert track(recording, "on foot 4") == [(0, 0), (1, 1), (21, 0)]
    assert track(recording, "on foot 1") == [(0, 0), (49, 1), (59, 0)]
    assert track(recording, "landing 3 low")[1:] == [
        (21, [1, False, True]),
        (31, [0, False, False]),
    ]
    assert track(recording, "landing 1 low") == [(0, [0, False, False])]
    assert (90, [0, True, False]) in track(recording, "landing 1 high")
    calls = track(recording, "calls")
    assert (calls[0], calls[-1]) == ((21, [3, "down", 0]), (90, [1, "up", 1]))


def test_a_keyed_in_floor_is_a_call(trace, report):
    settings = EMPTY | {"elevators.count": 2, "elevators.serves": [["1..2"], ["1..3"]]}
    recording = recording_of(report(trace("three_floor", settings, "at 1 person 2 3")))
    assert track(recording, "calls") == [(1, [2, "up", 0])]


def test_each_deck_has_its_load_and_only_the_buttons_that_lead_somewhere(trace, report):
    people = ["person 1 11", "person 2 12", "person 2 12"]
    recording = recording_of(report(trace("three_floor", DOUBLE_DECK, *people)))
    assert [loads for _, (loads, way, *_) in track(recording, "car 1") if way == "up"] == [[1, 2]]
    buttons = [(each["up"], each["down"]) for each in recording["banks"][0]["landings"]]
    assert buttons == [(True, False)] * 2 + [(False, True)] * 2


def test_a_walk_is_no_wait(trace):
    file = TraceFile.open(trace("three_floor", TWO_BANKS, THREE_LEGS, "person 3 4"))
    charts = run_charts(facts_of(file), file.site, TimeLabels.of(file.config))
    data = {chart.title: chart.data[0] for chart in charts}
    assert [data["Distribution of waits"][key] for key in "xy"] == [[10], [1]]
    assert data["Waits by bank"]["x"] == [10, 0]
    assert data["Queue length"]["y"][:60] == [0] * 21 + [1] * 10 + [0] * 29


def test_a_fault_s_link_opens_its_car_s_bank(trace, report):
    page = report(trace("three_floor", TWO_BANKS, "at 1 stop 2 on", "at 2 crash on", "quit"))
    links = re.findall(r'href="(#t=[^"]*)"', page.read_text(encoding="utf-8"))
    assert links == ["#t=1.0&amp;bank=high", "#t=2.0"]


def test_only_the_rides_with_a_wait_are_explained(trace, report):
    # The car of `high` stands at floor 1 when they come to it.
    page = report(trace("three_floor", TWO_BANKS, THREE_LEGS)).read_text(encoding="utf-8")
    assert re.findall(r'href="([^"]*)" aria-label="Watch', page) == [
        "#t=21.0&amp;bank=low&amp;person=1"
    ]


def test_a_person_with_a_long_wait_is_followed_all_the_way(trace, report):
    recording = recording_of(report(trace("three_floor", TWO_BANKS, THREE_LEGS)))
    assert [place for _, place in track(recording, "person 1")] == [
        *(["to come"], ["walks", 4], ["waits", 3, "low"], ["rides", 1]),
        *(["walks", 1], ["rides", 2], ["gone"]),
    ]


def test_a_run_in_which_everybody_walks(trace, report):
    text = text_of(report(trace("three_floor", TWO_BANKS, "person 3 4")))
    assert "of 1 people delivered 1 mean first wait -" in text
    assert "Nobody had to wait." in text


def test_the_facts_of_each_bank(trace, report):
    settings = {"banks.high.dispatch.algorithm": "etd", "dispatch.algorithm": "eta"}
    settings |= {"elevators.capacity": 4, "banks.high.elevators.capacity": 9}
    text = text_of(report(trace("three_floor", TWO_BANKS | settings, THREE_LEGS)))
    assert "2 cars in 2 banks · algorithms eta, etd" in text
    assert "low 1..3 1 eta 10.0 10.0 18.0 28.0 " in text
    assert "high 1, 5..6 1 etd 0.0 0.0 28.0 28.0 \N{EN DASH} \N{EN DASH} 1.0 " in text
    assert "highest mean wait 10.0 time to destination 86.0" in text
    assert "2 high 9 " in text


def test_the_capacity_of_a_shuttle(trace):
    # A round trip is 2 flights of 50 s and 2 stops of 8 s. It carries 2 x 2 of the 20 people.
    site = TraceFile.open(trace("three_floor", DOUBLE_DECK)).site
    table = bank_table(trace.summary, site)
    cells = dict(zip(table.heads, map(table.text, *table.rows), strict=True))
    assert (cells["capacity"], cells["capacity %"]) == ("10.3", "51.7")


def test_the_project_s_texts_stay_text(trace, report):
    texts = {"title": "<i>Tower", "client": "<b>A &amp; B", "revision": 2}
    page = report(trace("three_floor", EMPTY | {f"project.{k}": v for k, v in texts.items()}))
    assert text_of(page).startswith("<i>Tower a run · ")
    assert "Client <b>A &amp; B Revision 2 of 0 people" in text_of(page)
