"""The pages in real Chromium, with the network off. Any console error fails the test."""

import json

import pytest

from controller import load_config
from controller.report import playback
from controller.report.document import Document, Mark, Plot, Table
from controller.report.document_page import to_html
from tests.buildings import DOUBLE_DECK, TWO_BANKS

pytestmark = pytest.mark.slow

EMPTY = {"traffic.kind": "none"}
HOTEL = {"duration": 300, "statistics.warm_up": 0, "statistics.cool_down": 0}
AWKWARD = ["<script>", "</script><b>&amp;", "<!--{{x}}%{y}"]


def slide(page, t):
    page.locator("#time").evaluate(
        "(slider, t) => { slider.value = t; slider.dispatchEvent(new Event('input')); }", t
    )


def now(page):
    return float(page.input_value("#time"))


def floor_beside(page, car):
    """The name that is level with the car on the screen."""
    return page.evaluate(
        """car => {
            const box = (element) => element.getBoundingClientRect();
            const middle = (element) => box(element).y + box(element).height / 2;
            const y = middle(document.querySelector(`[data-car="${car}"] .cabin`));
            const names = [...document.querySelectorAll("#building .name")];
            return names.find((name) => Math.abs(middle(name) - y) < 2)?.textContent;
        }""",
        car,
    )


@pytest.mark.parametrize(
    "config", ["hotel", "state_machine", "request_queue", "operator", "rounds"]
)
def test_the_slider_puts_each_car_where_the_trace_says(trace, report, visit, config):
    path = trace(config, HOTEL if config == "hotel" else {"duration": 200})
    header, *events = map(json.loads, path.read_text().splitlines())
    floors = header["config"]["building"]["floors"]
    names = floors if config == "hotel" else [str(n) for n in range(1, floors + 1)]
    stops = [event for event in events if event["event"] in ("car_stopped", "car_moved")]
    page = visit(report(path))
    for stop in stops[:: -(len(stops) // 8)]:
        slide(page, stop["t"])
        assert floor_beside(page, stop["car"]) == names[stop["floor"] - 1]
    assert page.locator(".js-plotly-plot").count() == (8 if config == "hotel" else 6)


def test_a_trip_with_a_breakdown(trace, report, visit):
    lines = ["at 1 person 3 1", "at 8.5 breakdown 1 on", "at 20 breakdown 1 off"]
    page = visit(report(trace("three_floor", EMPTY, *lines)))
    car, landing = page.locator("[data-car='1']"), page.locator("[data-floor='3']")
    slide(page, 3.5)
    assert float(car.get_attribute("data-position")) == pytest.approx(1.5)
    assert (landing.text_content(), landing.locator(".lit").count()) == ("1", 1)
    assert page.inner_text("#faults-on") == "No fault is on."
    slide(page, 15)
    assert float(car.get_attribute("data-position")) == 2.5
    assert page.inner_text("#faults-on") == "Switched on: breakdown (car 1)"
    assert "between 2 and 3" in page.inner_text("#cars")
    assert "! broken" in page.inner_text("#cars")
    assert "Car 1 halts between floors 2 and 3." in page.inner_text("#narration")
    assert "repaired" not in page.inner_text("#narration")
    assert page.evaluate("document.getElementById('positions').data.at(-1).x") == [8.5, 20]


def test_by_keyboard_alone(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY, "at 7 person 2 1")))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return now(page)

    assert press("Tab", "Tab", "Tab", "Enter") == 7  # step: the person arrives
    assert press("Enter") == 12  # the car does
    assert press("Shift+Tab", "Enter") == 7
    assert press("Tab", "Tab", "End", "Tab", "ArrowRight", "PageUp", "ArrowLeft") == 67
    press("Space")  # at the highest speed
    page.locator("#now", has_text="120.0 s").wait_for()
    assert page.inner_text("#play") == "Play"
    for _ in range(2):
        slide(page, 50)
        page.get_by_role("link", name="Watch the wait of person 1").focus()
        assert press("Enter") == 7


def test_pause_holds_the_time(trace, report, visit):
    page = visit(report(trace("three_floor", {"duration": 1000})))
    page.click("#play")
    page.locator("#narration", has_text="Person 1 arrives").wait_for()
    page.click("#play")
    paused_at = now(page)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert 0 < paused_at == now(page)


def test_a_click_on_the_chart_moves_the_playback(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY)))
    area = page.locator("#positions .nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 4, box["y"] + 20)
    assert now(page) == pytest.approx(120 / 4, abs=0.5)


def test_the_chart_turns_its_page_or_shows_the_whole_run(trace, report, visit):
    page = visit(report(trace("three_floor", EMPTY | {"duration": 4000}, "at 700 up 2")))
    slide(page, 710)
    page.locator("#positions .xtick", has_text="900").wait_for()
    page.select_option("#window", label="whole run")
    page.locator("#positions .xtick", has_text="4000").wait_for()
    times = page.evaluate("document.getElementById('positions').data[0].x")
    assert times == [0, 700, 705, 4000, None]


def test_a_thinned_stretch_is_marked_and_stepped_over(trace, report, visit, monkeypatch):
    monkeypatch.setattr(playback, "MAX_EVENTS", 3000)
    lines = ["at 3000 breakdown 1 on", "at 3200 breakdown 1 off"]
    page = visit(report(trace("three_floor", {"duration": 4000}, *lines)))
    slide(page, 1500)
    assert page.is_visible("#gap")
    assert page.is_hidden("#building")
    page.click("#step")
    assert page.is_visible("#building")
    assert 1500 < now(page) < 3000


def test_names_are_shown_as_typed_in_a_narrow_window(trace, report, visit):
    path = trace("three_floor", {"building.floors": AWKWARD})
    page = visit(report(path, title="<i>.jsonl"), width=360)
    slide(page, 100)
    assert page.inner_text("h1") == "<i>.jsonl"
    assert page.locator("#building .name").all_text_contents() == AWKWARD
    for chart in ("#positions", "figure:has-text('Waits by floor')"):
        assert page.locator(f"{chart} .ytick").all_text_contents() == AWKWARD
    assert "floor <script>" in page.inner_text("#narration")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_choosing_a_bank(trace, report, visit):
    page = visit(report(trace("three_floor", TWO_BANKS, "at 1 person 4 5", "at 2 up 5")))
    slide(page, 10)
    assert page.text_content("[data-walkers='4']") == "1"
    assert page.locator("[data-bank='high'] .lit").count() == page.locator(".lit").count() == 1
    low, high, blind = (each.bounding_box() for each in page.locator("[data-shaft]").all())
    assert low["height"] == pytest.approx(high["height"] / 2) == blind["height"]  # 3 floors of 6
    page.select_option("#bank", "low")
    assert page.locator("#building .name").all_text_contents() == ["1", "2", "3"]
    assert "Car 2" not in page.inner_text("#cars") + page.inner_text("#narration")
    page.locator("#positions .legendtext", has_text="car 1").wait_for()
    page.click("#step")
    assert now(page) == 21  # they reach the hall
    slide(page, 21)
    assert page.text_content("[data-floor='3']") == "1"
    page.select_option("#bank", "high")
    page.locator("#waits a").first.click()
    assert page.input_value("#bank") == "low"


def test_two_decks_in_a_folded_express_zone(trace, report, visit):
    people = ["person 1 11", "person 2 12", "person 2 12"]
    page = visit(report(trace("three_floor", DOUBLE_DECK, *people)))
    page.evaluate("location.hash = 't=18&bank=shuttle'")  # the lower deck is at floor 3
    page.locator("#building .name", has_text="3..10").wait_for()
    assert page.locator(".deck").all_text_contents() == ["1▲", "2▲"]
    zone = page.locator(".no-door").bounding_box()
    for t in (18, 48):  # the upper deck is then at floor 10
        slide(page, t)
        lower, upper = (each.bounding_box() for each in page.locator(".cabin").all())
        assert zone["y"] <= upper["y"] <= lower["y"] - upper["height"]
        assert lower["y"] + lower["height"] <= zone["y"] + zone["height"]
    slide(page, 100)
    assert floor_beside(page, 1) == "11"
    assert "at 11 and 12" in page.inner_text("#cars")


def test_each_door_moves_at_its_own_speed(trace, report, visit):
    settings = EMPTY | {"elevators.count": 2, "doors.opening": [2, 4]}
    page = visit(report(trace("three_floor", settings, "open 1", "open 2")))
    assert page.evaluate("[1, 2].map((car) => opennessOf(car, 1))") == [0.5, 0.25]


def test_a_supertall_fits_the_page(trace, report, visit):
    settings = {"duration": 30, "statistics.warm_up": 0, "statistics.cool_down": 0}
    page = visit(report(trace("supertall", settings, "at 30 quit")))
    assert (page.locator(".car").count(), page.locator(".deck").count()) == (46, 55)
    fits = "(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
    page.locator("#playback").evaluate("(playback) => playback.scrollIntoView()")
    page.locator("#more-above").wait_for(state="hidden")
    assert page.locator("#building-frame").evaluate(fits)
    assert page.locator("#positions .legendtext").all_text_contents()[:2] == ["low_a", "low_b"]


def test_a_study(visit, tmp_path):
    document = Document(
        kind="<i>",
        config=load_config("three_floor"),
        command="compare <x>",
        tables=[Table("<s>", ["<th>", "<td>"], [AWKWARD[1:]])],
        plots=[Plot("<u>", [Mark(name, 2, 1, 3) for name in AWKWARD], [0], "<b>zero</b>")],
        **dict.fromkeys(("verdicts", "notes", "cautions", "notices"), AWKWARD),
    )
    (tmp_path / "study.html").write_text(to_html(document), encoding="utf-8")
    page = visit(tmp_path / "study.html", width=360)
    assert page.locator(".plot th").all_text_contents() == AWKWARD
    assert page.locator(".verdict p").all_text_contents() == AWKWARD
    assert page.text_content("figcaption") == "<b>zero</b>"
    assert page.locator(".span").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360
