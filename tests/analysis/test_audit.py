"""The audit lags behind a run, and nobody who asks it anything can tell."""

import pytest

from controller import Run, load_config
from controller.analysis.backlog import STRETCH
from controller.analysis.statistics.times import Statistics
from tests.analysis.monitor.stories import FIRE, RIDER, audited, events_of

RIDE = f"{RIDER}; car_departed 1 1 up; car_stopped 1 3"
FILLER = events_of("light_on 1 1") * STRETCH


def test_each_question_counts_the_latest_events():
    assert audited(RIDE).summary(0).people.riding == 1
    assert audited(RIDE).statistics.people().riding == 1
    assert audited(RIDE).energy_kwh(0) > audited(RIDER).energy_kwh(0) == 0


@pytest.mark.parametrize(("more", "has_seen"), [([], False), (FILLER, True)])
def test_it_catches_up_unasked_when_a_stretch_is_full(more, has_seen):
    audit, seen = audited("light_on 1 1"), []
    audit.statistics.recorders.append(seen.append)
    audit.feed(events_of("person_arrived 1 1 3") + more)
    assert bool(seen) == has_seen


def test_the_rules_of_a_fire_know_of_a_button_that_was_lit_while_they_were_idle():
    audit = audited("hall_button_lit 3 up")
    audit.feed(FILLER)
    audit.feed(events_of(f"@5; {FIRE}; @6; hall_button_cleared 3 up"))
    assert [(each.rule, each.t) for each in audit.summary(6).violations] == [("call_in_fire", 6)]


def interrupt(*_):
    raise KeyboardInterrupt


def test_ctrl_c_in_a_stretch_does_not_lose_the_rest_of_it():
    audit = audited("light_on 1 1")
    (recorders := audit.statistics.recorders).append(interrupt)
    audit.feed(events_of("person_arrived 1 1 3; person_arrived 2 1 3; person_arrived 3 1 3"))
    with pytest.raises(KeyboardInterrupt):
        audit.catch_up()
    recorders.clear()
    assert audit.summary(0).people.arrived == 3


def test_to_read_the_figures_of_a_run_leaves_no_work_that_ctrl_c_could_break(monkeypatch):
    run = Run(load_config("office"))
    run.advance(100)
    monkeypatch.setattr(Statistics, "_deliver", None)  # it fails if anybody is left to count
    assert run.summary.people.delivered > 0
    assert run.fork().totals == run.totals
