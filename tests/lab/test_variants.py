"""The judge in virtual time: the examples pass, and each fault fails its own rule and no other."""

import re

import pytest

from controller import Run
from controller.lab.rules import Check
from controller.lab.rules.monitor import CHECKS
from controller.lab.scenarios import rules_of
from controller.lab.verdict import verdict_text
from tests.lab import variants
from tests.lab.bench import having, judged, lab, variant

SEVERAL_CARS = ["stop_button", "lamps_agree", "takeover", "network"]


@pytest.mark.parametrize(
    ("rules", "cars", "floors", "not_tested"),
    [
        ("ttk4235", 1, 4, []),
        ("ttk4145", 1, 4, SEVERAL_CARS),
        ("ttk4145", 2, 4, ["stop_button"]),
        pytest.param("ttk4235", 1, 9, [], marks=pytest.mark.slow),
        pytest.param("ttk4145", 3, 4, ["stop_button"], marks=pytest.mark.slow),
        pytest.param("ttk4145", 3, 6, ["stop_button"], marks=pytest.mark.slow),
    ],
)
def test_the_examples_pass_without_a_warning(rules, cars, floors, not_tested):
    verdict = judged(lab(rules, cars=cars, building__floors=floors))
    assert (verdict.word, verdict.findings) == ("pass", [])
    assert having("not_tested", verdict.rules) == not_tested


@pytest.mark.slow
@pytest.mark.parametrize("name", variants.VARIANTS)
def test_a_fault_fails_its_rule_and_no_other(name):
    cls = getattr(variants, name)
    verdict = judged(lab(variants.VARIANTS[name], variant(name), getattr(cls, "cars", 1)))
    messages = [(trial.scenario.name, each.text) for trial, each in verdict.findings]
    assert (verdict.word, having("fail", verdict.rules)) == ("fail", [cls.breaks]), messages


def test_no_check_is_left_out_of_the_monitor():
    assert set(Check.__subclasses__()) == set(CHECKS)


def test_every_rule_has_such_a_fault():
    broken = {(rules, getattr(variants, name).breaks) for name, rules in variants.VARIANTS.items()}
    every = {(name, rule) for name in ("ttk4145", "ttk4235") for rule in rules_of(name)}
    unjudged = {("ttk4145", "indicator"), ("ttk4145", "stop_button")}
    assert broken == every - unjudged


def test_by_ttk4145_a_dark_indicator_is_only_a_warning():
    verdict = judged(lab("ttk4145", variant("NoIndicator4145")), ["indicator"])
    [(_, finding)] = verdict.findings
    assert (verdict.word, finding.breach.rule) == ("pass", "indicator")


def test_one_run_shows_all_the_faults_that_hide_no_other():
    verdict = judged(lab("ttk4235", variant("HasThreeFaults")))
    assert having("fail", verdict.rules) == ["door_time", "obstruction", "indicator"]
    assert having("not_tested", verdict.rules) == ["stop_button"]  # its door is as short


def test_a_call_that_is_passed_explains_no_other_failure():
    verdict = judged(lab("ttk4145", variant("GivesUpAndPassesACall")), ["cab_calls", "dead_motor"])
    assert verdict.failed == {"service", "recovery"}


def test_a_waived_door_time_is_waived_after_the_stop_button_too():
    config = lab("ttk4235", variant("WholeSeconds4235"), lab__waive=["door_time"])
    assert judged(config, ["stop_button"]).rules["stop_button"] == "pass"


def test_a_rule_does_not_pass_unseen_behind_a_waived_breach():
    config = lab("ttk4235", variant("OpensEarly4235"), lab__waive=["door_only_at_rest"])
    verdict = judged(config, ["obstruction", "door_only_at_rest"])
    assert (verdict.word, having("pass", verdict.rules)) == ("pass", ["door_only_at_rest"])
    assert "door_only_at_rest hides it" in verdict.not_tested["obstruction"]


@pytest.mark.parametrize(
    ("name", "is_inverted"),
    [("InvertedObstruction4235", True), ("LongDoor4235", False), ("NeverCloses", False)],
)
def test_an_inverted_switch_is_named_only_if_it_is_one(name, is_inverted):
    verdict = judged(lab("ttk4235", variant(name)), ["cab_calls"])
    assert verdict.failed == {"obstruction" if is_inverted else "door_time"}
    assert ("wrong way round" in verdict_text(verdict)) == is_inverted


def test_a_car_that_opens_where_its_call_went_to_another_is_only_warned():
    verdict = judged(lab("ttk4145", variant("OpensWhenItsCallIsGone"), 2), ["sharing"])
    assert verdict.word == "pass"
    assert [each.breach.rule for _, each in verdict.findings] == ["no_needless_stop"]


@pytest.mark.parametrize("scenario", ["stop_twice_going_up", "stop_twice_going_down"])
def test_a_car_that_loses_its_place_is_warned_even_if_it_finds_it_again(scenario):
    verdict = judged(lab("ttk4235", variant("LosesItsPlace")), [scenario])
    [(_, finding)] = verdict.findings
    assert (verdict.word, "away from" in finding.happened) == ("pass", True)


def test_a_slow_takeover_has_its_true_time():
    """The call is overdue after 20 s, and two floors take 4.75 s. The fault came 0.25 s in."""
    verdict = judged(lab("ttk4145", variant("TakesOverLate"), 2), ["takeover_motor"])
    [(_, finding)] = verdict.findings
    assert float(re.search(r"it took (.*) s", finding.happened)[1]) == pytest.approx(24.5, abs=0.3)


def test_a_random_scenario_is_that_of_its_seed_and_its_name():
    def commands(seed, name):
        [trial] = judged(lab("ttk4235", seed=seed), [name]).trials
        return [line for line in "".join(trial.trace).splitlines()[1:] if '"command"' in line]

    first = commands(1, "random_1")
    assert commands(2, "random_1") != first == commands(1, "random_1") != commands(1, "random_2")


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "cars"), [("ttk4235", 1), ("ttk4145", 1), ("ttk4145", 3)])
def test_the_examples_pass_the_random_scenarios_of_many_seeds(rules, cars):
    for seed in range(10):
        verdict = judged(lab(rules, cars=cars, seed=seed), ["random_1", "random_2", "random_3"])
        assert (verdict.word, verdict.failed) == ("pass", set())


@pytest.mark.parametrize(
    ("name", "warned"), [("ReadsNoButtonWhileOpen", {"lamp_lights"}), ("StartsSlowly", set())]
)
def test_an_unusual_style_is_no_fault(name, warned):
    verdict = judged(lab("ttk4235", variant(name)))
    assert (verdict.word, {each.breach.rule for _, each in verdict.findings}) == ("pass", warned)


def test_a_short_obstruction_is_tried_without_luck():
    verdict = judged(lab("ttk4235", variant("ClosesAsTheObstructionClears")), ["obstruction"])
    assert verdict.failed == {"door_time"}


@pytest.mark.parametrize("rules", ["ttk4235", "ttk4145"])
def test_an_example_does_not_stop_for_the_floor_that_it_is_leaving(rules):
    """In real time it could be off the sensor by then, and would open between floors."""
    run = Run(lab(rules, lab__start="at_floor", traffic__kind="none", duration=20))
    run.send("at 2 car 1 2\nat 2.1 car 1 1")
    run.finish()
    assert [e.floor for e in run.events if e.event == "door_opened"] == [2, 1]
