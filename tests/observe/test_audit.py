"""The audit's figures and rules are up to date after every event."""

from tests.observe.monitor.stories import FIRE, RIDER, audited, events_of

RIDE = f"{RIDER}; car_departed 1 1 up; car_stopped 1 3"


def test_each_question_counts_the_latest_events():
    assert audited(RIDE).summary(0).people.riding == 1
    assert audited(RIDE).statistics.people().riding == 1
    assert audited(RIDE).energy_kwh(0) > audited(RIDER).energy_kwh(0) == 0


def test_its_observers_see_an_event_at_once():
    audit, seen = audited("light_on 1 1"), []
    audit.statistics.recorders.append(seen.append)
    audit.feed(events_of("person_arrived 1 1 3"))
    assert len(seen) == 1


def test_the_rules_of_a_fire_know_of_a_button_that_was_lit_before_it():
    audit = audited("hall_button_lit 3 up")
    audit.feed(events_of(f"@5; {FIRE}; @6; hall_button_cleared 3 up"))
    assert [(each.rule, each.t) for each in audit.summary(6).violations] == [("call_in_fire", 6)]
