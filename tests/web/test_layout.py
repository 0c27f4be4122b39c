"""The live page tells the truth, and keeps it in view, on a laptop and on a phone."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.lab.bench import example
from tests.web.test_page import EMPTY, car_at

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("width", [1366, 390])]


def in_view(page, control):
    """Asserts that, with this in view, nothing covers it or the building."""
    control.scroll_into_view_if_needed()
    for each in (control, page.locator("#building-frame")):
        expect(each).to_be_in_viewport(ratio=0.98)
    assert control.evaluate("""(each) => {
        const { x, y, width, height } = each.getBoundingClientRect();
        return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def figure(page, name):
    return page.locator("#figures div", has_text=name).locator("dd")


def test_the_narration_shows_its_newest_line_and_can_be_scrolled_back(live, tab, width):
    page = tab(run := live(*EMPTY, "--pace=0.001"), width)
    for _ in range(10):
        run.type("up 2\nwait 20\nup 1\nwait 20")
    run.type("down 3")
    lines, narration = page.locator("#narration li"), page.locator("#narration")
    expect(lines.last).to_contain_text("leaves floor 1")
    expect(narration).to_contain_text("> down 3")
    in_view(page, narration)
    expect(lines.last).to_be_in_viewport(ratio=0.9)
    expect(lines.first).not_to_be_in_viewport()
    narration.hover()
    page.mouse.wheel(0, -narration.evaluate("(list) => list.scrollTop"))
    expect(lines.first).to_be_in_viewport(ratio=0.9)
    run.type("wait 20")
    expect(narration).to_contain_text("stops at floor 3")
    expect(lines.first).to_be_in_viewport(ratio=0.9)


def test_figures_in_a_warm_up_and_a_why_that_stays_current_beside_the_building(live, tab, width):
    page = tab(run := live(*EMPTY, "--pace=0.001", "--set=statistics.warm_up=600"), width)
    run.type("pause\nperson 3 1\nwait 4")
    expect(figure(page, "mean wait")).to_have_text("4.0 s")
    page.click("#waiting button")
    expect(page.locator("#why")).to_contain_text("has waited 4.0 s so far")
    expect(page.locator("#why .parts")).to_contain_text("their car was travelling toward them")
    in_view(page, page.locator("#close-why"))
    run.type("wait 60")
    expect(page.locator("#why")).to_contain_text("Person 1 waited 10.0 s")
    expect(figure(page, "longest wait")).to_have_text("10.0 s")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("#why")).to_be_hidden()


def test_a_step_shows_something_and_a_put_off_person_is_told(live, tab, width):
    page = tab(run := live(*EMPTY, "--pace=0.001"), width)
    run.type("pause")
    page.click("#add")
    expect(figure(page, "riding")).to_have_text("1")
    page.click("#add")
    expect(page.locator("#refused")).to_contain_text("put off until the door has closed")
    expect(page.locator("#refused")).to_be_in_viewport(ratio=0.99)
    page.click("#step")  # past seven events that put them off again
    expect(page.locator("#now")).to_have_text("8.0 s")


def test_the_state_machine_says_why_it_stands(live, tab, width):
    page = tab(live("state_machine", "--set=traffic.kind=none", "--duration=100000"), width)
    assert "watch a car come" not in page.inner_text("header")
    page.select_option("#origin", "3")
    page.click("#add")
    expect(page.locator("#narration")).to_contain_text("an idle car is never sent")


def test_the_keys_follow_the_bank_and_stay_in_view_and_a_fire_is_marked(live, tab, width):
    banks = '{low = {serves = ["1..8"]}, high = {serves = ["1", "9..16"]}}'
    settings = ["--set=building.floors=16", f"--set=banks={banks}", "--pace=0.001"]
    page = tab(live(*EMPTY, *settings), width)
    page.select_option("#bank", "high")
    expect(page.locator("#car option")).to_have_text(["2"])
    expect(page.locator("#origin option")).to_have_text(["1", *map(str, range(9, 17))])
    expect(page.locator("#hall-keys button")).to_have_count(1)
    page.select_option("#origin", "12")
    for key in page.locator("#desk button").all():
        in_view(page, key)
    page.get_by_role("switch", name="Emergency stop").click()
    expect(page.locator("#faults")).to_contain_text("emergency stop (car 2)")
    fire = page.get_by_role("switch", name="Fire alarm")
    fire.click()
    expect(fire).to_be_checked()
    expect(page.locator("[data-fire='12']")).to_be_in_viewport()
    fire.click()
    expect(page.locator("[data-fire]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_exit_is_not_where_the_finger_is_and_the_run_can_be_repeated(live, tab, width):
    page = tab(run := live(*EMPTY, "--pace=20"), width)
    run.type("person 3 2")
    car_at(page, 2)
    end = page.get_by_role("button", name="End the run")
    x, y = (end.bounding_box()[axis] + 10 for axis in "xy")
    page.mouse.click(x, y)
    expect(page.locator("#status")).to_contain_text("The run ends on request")
    assert page.evaluate(f"document.elementFromPoint({x}, {y}).id") == "quit"
    page.get_by_role("button", name="Run again").click()
    car_at(page, 1)
    expect(page.locator("#status")).to_be_hidden()
    expect(page.locator("#narration li")).to_have_count(0)
    run.type("up 2")  # the terminal still works
    car_at(page, 2)
    end.click()
    page.get_by_role("button", name="Exit").click()
    assert run.status() == 0


def test_the_lab_s_car_panel_and_controller(live, tab, width):
    drive = f"{sys.executable} -m controller drive {example('ttk4235')} --port {{port}}"
    page = tab(live("serve", "lab", "--port=0", "--controller", drive), width)
    cars = page.locator("#cars")
    expect(cars).to_contain_text(re.compile(r"floor indicator \d"))
    page.click("#car-keys >> text=3")
    expect(cars).to_contain_text(re.compile("door open.*floor indicator 3"))
    assert "at floor 3" in cars.inner_text()
    page.get_by_role("switch", name="Emergency stop").click()
    expect(cars).to_contain_text("stop lamp lit")
    page.get_by_role("button", name="Kill controller").click()
    expect(page.locator("#refused")).to_have_text("Killing the controller of car 1.")
    expect(cars).to_contain_text("no controller")

    page = tab(live("serve", "lab", "--port=0", "--controller", "./not-built"), width)
    expect(page.locator("#warnings")).to_contain_text("not-built")
    expect(page.locator("#warnings")).to_be_in_viewport(ratio=0.99)


def test_a_challenge_runs_again_at_each_save(live, tab, hoistway, tmp_path, width):
    hoistway("challenge", "two_cars", "--start=mine.py")
    starter = (mine := tmp_path / "mine.py").read_text()
    line = len(starter.splitlines())
    mine.write_text(starter.replace("return car.number", "return )"))
    run = live("challenge", "two_cars", "--algorithm=mine.py:Mine")
    page = tab(run, width, ready="#status.violation")
    expect(page.locator("#status")).to_contain_text(f"(mine.py, line {line})")
    mine.write_text(starter)
    goal = page.locator("#goal")
    expect(goal).to_contain_text(re.compile(r"at most 25 s.*missed by [\d.]+ s on seed", re.S))
    page.select_option("#pace", "100")
    expect(goal).to_contain_text(re.compile(r"so far: \d"))
    mine.write_text(starter.replace("return car.number", "return car.flor"))
    expect(page.locator("#status")).to_contain_text(f"line {line}: AttributeError")
    mine.write_text(starter.replace("return car.number", "while True: open('hangs', 'w').close()"))
    while not (tmp_path / "hangs").exists():
        expect(page.locator("#status")).to_contain_text("endless loop")
    mine.write_text(starter.replace("return car.number", "return abs(car.floor - call.floor)"))
    expect(goal).to_contain_text("Passed. Next: hoistway challenge soonest")
    in_view(page, page.locator("#verdict"))
    expect(page.locator("#pace")).to_have_value("100")
    page.get_by_role("button", name="Exit").click()
    assert run.status() == 0
