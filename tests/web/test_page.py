"""The live page in real browsers."""

import json
import re
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.bench import read_trace
from tests.lab.bench import example
from tests.report.test_screens import unreadable
from tests.web.firefox import errors_in_firefox

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)
EMPTY = ["three_floor", "--set=traffic.kind=none", "--duration=100000"]
DRIVES_DOWN = (
    f'{sys.executable} -c "import socket, time; s = socket.socket(); '
    "s.connect(('127.0.0.1', {port})); s.send(bytes([1, 255, 0, 0])); time.sleep(99)\""
)


def car_at(page, floor):
    expect(page.locator("[data-car='1']")).to_have_attribute("data-position", str(floor))


def test_a_click_brings_the_car_and_the_recording_gives_equal_events(live, tab, hoistway, tmp_path):
    run = live(*EMPTY, "--pace=5", "--trace=live.jsonl")
    page = tab(run)
    button = page.locator("[data-floor='3'] [data-press=down]")
    assert button.bounding_box()["width"] >= 30
    button.click()
    expect(page.locator("[data-car]")).to_have_attribute("data-position", re.compile(r"\d\.\d"))
    car_at(page, 3)
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Play")
    run.type("up 1")  # the terminal works beside it
    expect(page.locator("[data-floor='1'] .button.lit")).to_have_count(1)
    page.click("[data-floor='1'] [data-press=up]")
    expect(page.locator("#refused")).to_contain_text("floor 1 is lit already")
    page.click("#fault-keys >> text=breakdown")
    expect(page.locator("#faults")).to_contain_text("breakdown")

    page.reload()
    for each in (page, tab(run)):
        assert each.is_hidden("#refused")
        car_at(each, 3)
        expect(each.locator("#faults")).to_contain_text("breakdown")
        expect(each.locator("#narration")).to_contain_text("> down 3")
    page.click("#fault-keys >> text=breakdown")
    page.click("#play")
    car_at(page, 1)
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Play")
    with page.expect_download() as download:
        page.click("#script")
    download.value.save_as(tmp_path / "recording.txt")
    page.get_by_role("button", name="End the run").dblclick(delay=200, force=True)
    expect(page.locator("#status")).to_contain_text("The run ends on request")
    with page.expect_download() as download:
        page.click("#script")
    assert download.value.path().read_text() == (tmp_path / "recording.txt").read_text()
    page.get_by_role("button", name="Exit").click()
    assert run.status() == 0
    expect(page.locator("#status")).to_contain_text("hoistway has exited")
    hoistway(*EMPTY, "--script=recording.txt", "--trace=again.jsonl")
    assert read_trace(tmp_path / "again.jsonl") == read_trace(tmp_path / "live.jsonl")


def test_by_keyboard_on_a_phone_somebody_is_added_and_their_wait_explained(live, tab):
    page = tab(live(*EMPTY), width=390)
    page.focus("#play")
    page.keyboard.press("Enter")
    page.select_option("#origin", "3")
    page.press("#add", "Enter")
    expect(page.locator("#refused")).to_contain_text("two different floors")
    page.select_option("#destination", "1")
    page.press("#add", "Enter")
    page.press("#waiting button", "Enter")
    expect(page.locator("#why")).to_contain_text("arrives on floor 3, bound for floor 1")
    expect(page.locator("#why")).to_contain_text("Person 1 has waited 0.0 s so far")
    page.press("#step", "Enter")
    car_at(page, 3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_page_outlasts_its_run_and_offers_the_report(live, tab):
    run = live("three_floor", "--duration=40", "--pace=1000")
    page = tab(run)
    expect(page.locator("#status")).to_contain_text("The run is over")
    expect(page.locator("#add")).to_be_disabled()
    with page.expect_popup() as report:
        page.click("#report")
    expect(report.value.locator("header")).to_contain_text("no rule was broken")
    run.process.send_signal(signal.SIGINT)
    assert run.status() == 0


def test_a_tower_opens_whole_and_a_lost_connection_is_told_in_view(live, tab):
    page = tab(run := live("tower", "--set=traffic.kind=none"))
    assert unreadable(page) == []
    expect(page.locator("#building")).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 390, "height": 700})
    page.locator("footer").scroll_into_view_if_needed()
    run.process.kill()
    expect(page.locator("#status")).to_contain_text("connection is lost")
    expect(page.locator("#status")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("model", ["state_machine", "request_queue", "operator", "rounds"])
def test_a_tick_model(live, tab, model):
    page = tab(live(model, "--set=traffic.kind=none", "--duration=100000", "--pace=5"))
    page.click("#add")
    expect(page.locator("#figures div", has_text="delivered")).to_contain_text("1")


def test_a_bank_s_own_button_and_names_that_stay_text(live, tab):
    floors = json.dumps(["G", "<b>it's</b>", "</script>"])
    banks = '{low = {serves = ["G", "<b>it\'s</b>"]}, all = {}}'
    page = tab(live(*EMPTY, f"--set=building.floors={floors}", f"--set=banks={banks}", "--pace=10"))
    page.select_option("#bank", "all")
    page.click("[data-bank=all] [data-floor='2'] [data-press=down]")
    expect(page.locator("[data-car='2']")).to_have_attribute("data-position", "2")
    expect(page.locator("#cars")).to_contain_text("<b>it's</b>")
    expect(page.locator("#narration")).to_contain_text("Car 2 stops")
    page.select_option("#bank", "low")
    assert page.locator("[data-car]").get_attribute("data-car") == "1"
    assert "Car 2" not in page.inner_text("#narration")


def test_the_lab_shows_each_panel_and_a_broken_rule(live, tab):
    page = tab(live("lab", "--program", example("ttk4145"), "--set=elevators.count=2"))
    page.select_option("#origin", "4")
    page.select_option("#car", "2")
    page.click("#hall-keys button")
    expect(page.locator("#hall-keys button")).to_have_attribute("aria-pressed", "true")

    run = live("serve", "lab", "--port=0", "--rules=ttk4235", "--controller", DRIVES_DOWN)
    page = tab(run)
    expect(page.locator("#broken")).to_contain_text("stays_in_shaft")
    expect(page.locator("#cars")).to_contain_text("below floor 1")
    assert "no controller" not in page.inner_text("#cars")
    page.click("#door-keys >> text=kill")
    expect(page.locator("#cars")).to_contain_text("no controller")
    for name in ("End the run", "Exit"):
        page.get_by_role("button", name=name).click()
    assert run.status() == 1


def test_the_pages_open_in_firefox(live, hoistway, tmp_path):
    run = live("three_floor", "--pace=10", "--duration=100000")
    hoistway("three_floor", "--quiet", "--report=run.html")
    hoistway("calculate", "office", "--report=client.html")
    hoistway(
        "compare", "three_floor", "--vary=elevators.count=1,2", "--runs=2", "--report=study.html"
    )
    ready = dict.fromkeys([run.address, (tmp_path / "run.html").as_uri()], "body[data-ready]")
    ready[(tmp_path / "study.html").as_uri()] = "svg"
    ready[(tmp_path / "client.html").as_uri()] = ".verdict"
    (tmp_path / "bad.html").write_text("<!doctype html><p><script>seen()</script>")
    ready[(tmp_path / "bad.html").as_uri()] = "p"  # to show that an error would be noticed
    [error] = errors_in_firefox(ready, tmp_path)
    assert "seen is not defined" in error


def test_a_person_of_a_chosen_population_is_named_and_gives_up(live, tab):
    run = live(*EMPTY, "--pace=0.01", "--set=populations={staff={}, callers={patience=30}}")
    page = tab(run)
    run.type("breakdown 1 on")
    expect(page.locator("#faults")).to_contain_text("breakdown")
    page.select_option("#origin", "2")
    page.select_option("#population", "callers")
    page.click("#add")
    expect(page.locator("#waiting")).to_contain_text("Person 1 (callers), 2 to 3")
    run.type("pace 200")
    expect(page.locator("#nobody")).to_be_visible()
    expect(page.locator("body")).to_contain_text(re.compile(r"gave up\s*1|1\s*gave up"))
