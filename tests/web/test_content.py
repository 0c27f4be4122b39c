"""What the live page is given in mid-run, without a server or a browser."""

from math import inf

from controller import Run, load_config
from controller.run.real_time import LiveConsole
from controller.web.frames import Frames
from controller.web.page import Page
from tests.buildings import TWO_BANKS


def test_the_longest_wait_may_be_one_that_goes_on(monkeypatch):
    monkeypatch.setattr("controller.web.frames.FIGURES_EVERY_S", 0)
    monkeypatch.setattr("controller.web.frames.FIGURES_SHARE", inf)
    run = Run(load_config("three_floor", {"traffic.kind": "none"}))
    frames = Frames(run.script.console)
    run.send("person 2 3\nat 30 stop 1 on\nperson 1 2\nwait 1")
    assert dict(frames.publish(1, False)["figures"])["longest wait"] == "5.0 s"
    run.send("wait 51")
    assert dict(frames.publish(1, False)["figures"])["longest wait"] == "52.0 s"


def page_after(script, settings, folder):
    run = Run(load_config("three_floor", settings))
    lines = []
    run.trace_to(lines.append)
    page = Page(LiveConsole(run.script.console, print), "a run", trace := folder / "trace", "")
    run.send(script)
    page.frames.publish(1, paused=False)
    trace.write_text("".join(lines))
    return page


def test_nothing_speaks_of_an_end_while_the_run_goes_on(tmp_path):
    page = page_after("stop 1 on\nperson 3 1\nat 9 up 2 low", TWO_BANKS, tmp_path)
    assert "waits on floor 3 for bank low, so far" in page.why(1)
    report = page.report()
    assert "The run is still going on" in report and "has waited 9.0 s so far" in report
    assert [s for s in ("no run_ended", "At the end", "never served") if s in report] == []


def test_why_and_the_report_account_for_the_time_since_the_last_event(tmp_path):
    script = "person 3 1\nat 2 breakdown 1 on\nat 13.9"
    page = page_after(script, {"traffic.kind": "none"}, tmp_path)
    why = " ".join(page.why(1).split())
    assert "11.9 s no car had the call: none was in the dispatcher's service" in why
    assert "2.0 s their car was travelling toward them (car 1) 13.9 s in all" in why
    assert "has waited 13.9 s so far" in page.report()
