"""The report on a laptop and on a phone, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.report.test_browser import EMPTY, slide

pytestmark = pytest.mark.slow

LAPTOP, PHONE = {"width": 1366, "height": 700}, {"width": 390, "height": 700}
at_both_widths = pytest.mark.parametrize("width", [1280, 390])
SHORT = {"duration": 20, "drain": False, "statistics.warm_up": 0, "statistics.cool_down": 0}


def unreadable(page, selector="text", least=11):
    """The building's texts that are outside its frame, or in letters of less than `least` px."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(f"#building {selector}").evaluate_all(
        """(texts, least) => texts.filter((text) => {
            const frame = document.getElementById("building-frame").getBoundingClientRect();
            const { top, right, bottom, left } = text.getBoundingClientRect();
            const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
            const out = Math.max(
                frame.top - top, right - frame.right, bottom - frame.bottom, frame.left - left);
            return text.textContent && (out > 1 || size < least - 0.1);
        }).map((text) => text.textContent)""",
        least,
    )


def to_the_playback(page):
    page.locator("#playback").evaluate("(playback) => playback.scrollIntoView()")


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_tower_is_whole_with_its_counts(trace, report, visit, screen):
    lines = ["at 1 person 40 1"] * 12
    page = visit(report(trace("tower", SHORT | EMPTY, *lines)), **screen)
    slide(page, 2)
    assert page.text_content("[data-floor='40']") == "12"
    page.evaluate("scrollTo(0, 0)")
    assert "40" in unreadable(page)
    expect(page.locator("[data-car='8']")).to_be_in_viewport(ratio=0.99)
    assert page.is_visible("#more-above") and page.is_hidden("#more-below")
    to_the_playback(page)
    assert unreadable(page) == []
    expect(page.locator("#building")).to_be_in_viewport(ratio=0.99)
    assert page.is_hidden("#more-above")


def test_headings_stay_in_view_and_a_resize_draws_afresh(trace, report, visit):
    settings = EMPTY | {"building.floors": 80, "elevators.count": 8}
    page = visit(report(trace("three_floor", settings)), **LAPTOP)
    assert "80" in unreadable(page)
    assert unreadable(page, ".label") == []
    page.set_viewport_size(PHONE)
    page.locator("#building-frame").evaluate("(frame) => frame.scrollTo(0, 200)")
    assert unreadable(page, ".label") == []
    assert page.is_visible("#more-above") and page.is_visible("#more-below")


def test_a_supertall_is_whole_on_a_laptop_and_a_bank_of_it_on_a_phone(trace, report, visit):
    page = visit(report(trace("supertall", SHORT)), **LAPTOP)
    slide(page, 20)
    to_the_playback(page)
    assert unreadable(page, least=10.5) == []
    page.set_viewport_size(PHONE)
    to_the_playback(page)
    assert unreadable(page, ".name", least=10.5) == []
    page.locator("#building-frame").evaluate("(frame) => frame.scrollTo(500, 0)")
    assert unreadable(page, ".name", least=10.5) == []
    page.reload()
    assert page.input_value("#bank") == "low_a"
    to_the_playback(page)
    assert unreadable(page) == []


def test_a_troubled_car_shows_its_load_alone(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, "person 1 3", "at 2 stop 1 on")))
    slide(page, 3)
    assert page.text_content("[data-car='1']").rstrip("▲") == "1"
    assert page.is_visible(".badge")
    slide(page, 1)
    assert page.is_hidden(".badge")


def test_no_state_is_cut_short_on_a_phone(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, "down 3", "at 2 stop 1 on")), **PHONE)
    slide(page, 3)
    assert "emergency stop" in page.inner_text("#cars")
    cut = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator("#cars td").evaluate_all(cut) == 0


@pytest.mark.parametrize("chart", ["#positions", ".chart"])
def test_a_swipe_over_a_chart_scrolls_the_page(trace, report, visit, chart):
    page = visit(report(trace("three_floor", EMPTY, "person 2 3")), **PHONE, touch=True)
    area = page.locator(f"{chart} .nsewdrag").first
    area.evaluate("(area) => area.scrollIntoView({block: 'center'})")
    box, before = area.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + 100, box["y"] + box["height"] - 10
    session = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
        points = [{"x": x + 2 * step, "y": y - 15 * step}] * (kind != "touchEnd")
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("(before) => scrollY > before + 50", arg=before)
