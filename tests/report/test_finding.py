"""Finding a person, a fault or a call in the playback, in real Chromium."""

from itertools import pairwise

import pytest

from tests.buildings import TWO_BANKS
from tests.report.test_banks import THREE_LEGS
from tests.report.test_browser import EMPTY, now, slide
from tests.report.test_screens import LAPTOP, PHONE, at_both_widths, to_the_playback

pytestmark = pytest.mark.slow

FAULTS = ["at 20.37 breakdown 1 on", "at 30.11 crash on", "at 30.5 crash off"]
FAULTS += ["at 60 breakdown 1 off"]


def is_on_screen(locator):
    return locator.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return document.elementsFromPoint(x + width / 2, y + height / 2).includes(element);
        }"""
    )


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_watch_shows_the_person_on_their_floor_and_then_in_their_car(trace, report, visit):
    settings = EMPTY | {"building.floors": 80}
    page = visit(report(trace("three_floor", settings, "at 1 person 78 1")), **LAPTOP)
    page.get_by_role("link", name="Watch the wait of person 1").click()
    assert is_on_screen(page.locator("[data-floor='78'] .count"))
    assert is_on_screen(page.locator("[data-floor='78'] #watched"))
    assert "Person 1 waits on floor 78." in page.inner_text("#watching")
    slide(page, 760)  # nearly down again
    assert is_on_screen(page.locator("[data-car='1'] #watched"))
    page.get_by_role("button", name="Stop watching").click()
    assert page.locator("#watched").count() == 0


@at_both_widths
def test_watch_follows_the_person_to_another_bank(trace, report, visit, width):
    page = visit(report(trace("three_floor", TWO_BANKS, THREE_LEGS)), width, 700)

    def bank_at(t):
        slide(page, t)
        return page.input_value("#bank")

    page.get_by_role("link", name="Watch the wait of person 1").click()
    assert bank_at(58) == "low"  # on foot
    page.click("#step")
    assert (now(page), page.input_value("#bank")) == (59, "high")
    assert is_on_screen(page.locator("[data-car='2'] #watched"))
    assert [bank_at(t) for t in (25, 110, 0, 70)] == ["low", "high", "low", "high"]
    page.select_option("#bank", "low")
    assert bank_at(71) == "low"
    page.select_option("#bank", "")
    assert bank_at(25) == ""
    page.select_option("#bank", "low")
    page.get_by_role("button", name="Stop watching").click()
    assert bank_at(70) == "low"


def test_back_returns_to_the_link_that_was_followed(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, "person 2 3", "at 40 person 1 2")), **LAPTOP)
    first, second = page.locator(".wait > a").all()
    for link in (first, second, second):  # each time from where the last one led
        link.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        link.click()
        assert not is_on_screen(link)
    page.go_back()
    page.wait_for_function("(place) => Math.abs(scrollY - place) < 2", arg=place)
    assert second.evaluate("(link) => link === document.activeElement")
    page.go_forward()
    page.wait_for_function("() => document.activeElement.id === 'play'")


def test_faults_are_labelled_bands_and_a_click_lands_on_their_start(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, *FAULTS)), **PHONE, touch=True)
    labels = page.locator("#positions .textpoint")
    assert labels.all_text_contents() == ["breakdown (car 1)", "crash"]
    breakdown, crash = (each.bounding_box() for each in labels.all())
    assert crash["y"] + crash["height"] <= breakdown["y"]
    bands = page.evaluate("positions.data.find(({name}) => name === 'fault').x")
    assert bands[:2] == [20.37, 60]
    page.touchscreen.tap(*middle(labels.last))
    page.locator("#faults-on", has_text="crash").wait_for()
    assert now(page) == 30.11
    x, y = middle(page.locator("#positions .scatterlayer .trace").last.locator(".point").first)
    page.mouse.click(x - 2, y)  # just before the mark on the car's line
    assert now(page) == 20.37


def test_the_ten_longest_of_overlapping_faults_are_labelled(trace, report, visit):
    lines = [f"at {car} stop {car} on" for car in range(1, 13)]
    lines += [f"at {30 + car * car} stop {car} off" for car in range(1, 13)]
    page = visit(report(trace("three_floor", EMPTY | {"elevators.count": 12}, *lines)), **LAPTOP)
    labels = page.locator("#positions .textpoint")
    assert labels.all_text_contents() == [f"stop (car {car})" for car in range(3, 13)]
    tops = sorted(each.bounding_box()["y"] for each in labels.all())
    assert min(below - above for above, below in pairwise(tops)) >= 16


def test_the_headline_leads_to_the_faults_and_each_of_them_to_the_playback(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, *FAULTS)), **LAPTOP)
    for name in ("2 faults", "crash"):
        link = page.get_by_role("link", name=name)
        assert is_on_screen(link)
        link.press("Enter")
    assert page.inner_text("#faults-on") == "Switched on: crash, breakdown (car 1)"


@at_both_widths
def test_the_faults_that_are_on_are_named_by_the_controls(trace, report, visit, width):
    lines = ["at 10 loss 0.2", *(f"at {20 + car} breakdown {car} on" for car in range(1, 5))]
    settings = EMPTY | {"building.floors": 20, "elevators.count": 4}
    page = visit(report(trace("three_floor", settings, *lines, "at 30 loss 0")), width, 700)
    to_the_playback(page)
    line, parts = page.locator("#faults-on"), page.locator("#time, #building, #cars-frame, #window")
    cars = ", ".join(f"breakdown (car {car})" for car in (4, 3, 2, 1))
    texts = {9: "No fault is on.", 10: "Switched on: loss 20%", 30: f"Switched on: {cars}"}
    places = set()
    for t, text in texts.items():
        slide(page, t)
        assert line.inner_text() == text
        assert is_on_screen(line) and is_on_screen(page.locator("#play"))
        places.add(tuple(each.bounding_box()["y"] for each in parts.all()))
    assert len(places) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_request_for_the_same_floor_has_no_direction(trace, report, visit, tmp_path):
    (tmp_path / "people.csv").write_text("1,1,1\n")
    settings = {"traffic.kind": "file", "traffic.path": str(tmp_path / "people.csv")}
    page = visit(report(trace("request_queue", settings)))
    legend = page.locator("#positions .legendtext").all_text_contents()
    assert [name for name in legend if "call" in name] == ["same floor call"]
