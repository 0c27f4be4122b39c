"""What the live page is given in mid-run, without a server or a browser."""

import re
from itertools import pairwise

import pytest

from controller import Run, load_config
from controller.run.console import Console
from controller.run.real_time import LiveConsole, Pacing
from controller.web.live_run import LiveRun
from controller.web.page import Page
from tests.buildings import TWO_BANKS

EMPTY = {"traffic.kind": "none"}


class Watched:
    def __init__(self, folder, name, settings):
        self.run, self._trace, self._lines = Run(load_config(name, settings)), folder / "trace", []
        self.run.trace_to(self._lines.append)
        self.live = LiveConsole(Console(self.run, interactive=True), print)
        self.page = Page(self.run.config, "a run")
        self.page.begin(LiveRun(self.live, self._trace, ""))

    def after(self, script=""):
        if script:
            self.run.send(script)
        self.page.show(Pacing(""))
        self._trace.write_text("".join(self._lines))
        return self.page

    def click(self, line):
        self.page.enter(line)
        self.run.drive(self.live.steps_to(self.run.clock.now))
        return self.after().frame


@pytest.fixture
def watched(tmp_path):
    return lambda name, settings: Watched(tmp_path, name, settings)


def figures(page):
    return dict(page.frame["figures"])


def text_of(html):
    return " ".join(re.sub("<[^>]*>", " ", html).replace("&#39;", "'").split())


def test_the_figures_count_the_warm_up_and_a_wait_that_goes_on(watched):
    run = watched("three_floor", EMPTY | {"statistics.warm_up": 100})
    shown = figures(run.after("person 2 3\nat 30 stop 1 on\nperson 1 2\nwait 1"))
    assert (shown["mean wait"], shown["longest wait"]) == ("3.0 s", "5.0 s")
    shown = figures(run.after("wait 51"))
    assert (shown["mean wait"], shown["longest wait"]) == ("28.5 s", "52.0 s")


def test_the_longest_wait_never_falls_and_ends_as_the_summary_has_it(watched):
    run = watched("office", {"duration": 120, "statistics.warm_up": 0, "elevators.count": 2})
    so_far, longest = run.live.console.so_far, []
    for half in range(1, 800):
        run.run.advance(half / 2)
        longest.append(so_far.waits(run.run.now).longest)
    assert all(before <= after + 1e-9 for before, after in pairwise(longest))
    wait, waits = run.run.finish().wait, so_far.waits(run.run.now)
    assert (waits.mean, waits.longest) == pytest.approx((wait.mean, wait.max), abs=1e-5)


def test_every_step_shows_something(watched):
    run, pictures = watched("three_floor", {}), []
    while run.run.now < 110:
        run.click("step")
        pictures.append(run.live.console.picture.draw(0))
    assert len(pictures) > 10 and all(before != after for before, after in pairwise(pictures))


def test_somebody_who_is_put_off_by_a_floor_that_looks_empty_is_told_why(watched):
    run = watched("three_floor", EMPTY)
    assert run.click("person 1 2")["answer"] is None
    assert "until the door has closed on those" in run.click("person 1 3")["answer"][1]


def test_the_state_machine_says_once_why_no_car_comes_and_again_to_who_adds_a_person(watched):
    run = watched("state_machine", EMPTY)
    told = run.after("person 3 1\nwait 9\nperson 4 1\nwait 9\nperson 1 5\nwait 3").frame
    why = (
        "No car comes: in this model an idle car is never sent, but waits for somebody on floor 1."
    )
    assert [t for _, t, text, _ in told["narration"] if text == why] == [0, 9]


def test_nothing_speaks_of_an_end_while_the_run_goes_on(watched):
    page = watched("three_floor", TWO_BANKS).after("stop 1 on\nperson 3 1\nat 9 up 2 low")
    assert "has waited 9.0 s so far, on floor 3 for bank low" in page.why(1)
    report = page.report()
    assert "The run is still going on" in report and "has waited 9.0 s so far" in report
    assert [s for s in ("no run_ended", "At the end", "never served") if s in report] == []


def test_why_and_the_report_account_for_the_time_since_the_last_event(watched):
    page = watched("three_floor", EMPTY).after("person 3 1\nat 2 breakdown 1 on\nat 13.9")
    why = text_of(page.why(1))
    assert "11.9 s no car had the call: none was in the dispatcher's service" in why
    assert "2.0 s their car was travelling toward them (car 1)" in why
    assert "has waited 13.9 s so far" in page.report()


def test_a_floor_s_name_stays_text_in_why(watched):
    run = watched("three_floor", EMPTY | {"building.floors": ["G", "<img>"]})
    why = run.after("person <img> G\nwait 1").why(1)
    assert "&lt;img&gt;" in why and "<img>" not in why
