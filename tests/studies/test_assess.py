"""Verdicts and the search for the fewest cars, on made-up runs whose waits are known."""

import pytest

from controller.building.site import Site
from controller.cli.study import parse_axis
from controller.studies.assess import Assessment
from controller.studies.cases import designs_for
from controller.studies.schedule import Step, make_runs
from controller.studies.size_to_criteria import CriteriaSearch
from controller.studies.study import StudyPlan
from tests.studies.made_up import SATURATED, MadeUpCores, design, workers_with

SEEDS = range(1, 4)
HOTEL, OFFICE, BCO = "iso_hotel", "iso_office", "bco_office"
ZONES = {"banks": {"low": {"serves": ["1..8"]}, "high": {"serves": [1, "9..16"]}}}


def config_for(*arguments):
    return design(*arguments)[1].variant.inputs.config


def assessed(criteria, times, keys=()):
    assessment = Assessment(*design(criteria, keys), SEEDS)
    assessment.run(workers_with(times))
    return assessment


@pytest.mark.parametrize(
    ("waits", "verdict"),
    [
        ((40.1, 41, 42), "fails"),  # the limit is 40 s
        ((SATURATED, 41, 42), "fails"),
        ((40, 48.1, 60), "marginal"),  # 1.2 times the limit is 48 s
        ((30, SATURATED, SATURATED), "marginal"),
        ((30, SATURATED, 40), "marginal"),  # however lucky the runs at 14%
        ((30, 48.1, 40), "marginal"),
        ((40, 48, 60), "passes"),
        ((30, 35, 40.1), "passes"),
        ((30, 35, SATURATED), "passes"),
        ((30, 35, 40), "oversized"),
        ((None, None, None), "not used"),
    ],
)
def test_the_grade_goes_by_the_waits_at_12_13_and_14_percent(waits, verdict):
    assessment = assessed(HOTEL, lambda bank, cars, traffic, seed: waits[int(traffic.demand) - 12])
    assert assessment.verdict == verdict
    assert assessment.passes == (verdict in ("marginal", "passes", "oversized"))


@pytest.mark.parametrize(("mean", "passes"), [(37.5, True), (37.6, False)])
def test_the_upper_end_decides(mean, passes):
    # t is 4.303 for three runs that are 1 s apart, which gives ± 2.484.
    assessment = assessed(HOTEL, lambda bank, cars, traffic, seed: mean + seed - 2)
    assert assessment.passes == passes
    assert assessment.fails_by_scatter("main") == (not passes)


@pytest.mark.parametrize(
    ("up_peak", "shortfalls"),
    [
        ((25, 110), []),
        ((30, 80), []),
        ((26, 81), ["wait"]),
        ((25, 111), ["time_to_destination"]),
        ((31, 111), ["wait", "time_to_destination"]),
    ],
)
def test_any_one_set_of_limits_will_do(up_peak, shortfalls):
    assessment = assessed(BCO, lambda bank, cars, traffic, seed: up_peak)
    assert assessment.results()[0].shortfalls == shortfalls
    assert not assessment.fails_by_scatter("main")


def test_each_bank_has_its_own_verdict_in_each_case_and_the_worst_decides():
    def times(bank, cars, traffic, seed):
        return SATURATED if (bank, traffic.mix) == ("high", (45, 45, 10)) else 20

    assessment = assessed(OFFICE, times, ZONES)
    failed = [(f.bank, f.runs.case.name) for f in assessment.results() if not f.passes]
    assert failed == [("high", "lunch")]
    assert (assessment.verdict_of("low"), assessment.verdict) == ("oversized", "fails")


def test_a_bank_that_nobody_uses_fails_nothing():
    assert assessed(HOTEL, lambda bank, *_: 20 if bank == "low" else None, ZONES).passes


def test_a_study_that_was_cut_short_has_no_verdict():
    assessment = Assessment(*design(HOTEL), SEEDS)
    answers = iter([1, 1])

    def times(*_):
        if answer := next(answers, None):
            return answer
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assessment.run(workers_with(times))
    assert (assessment.verdict, assessment.passes) == ("unfinished", False)


def test_every_case_is_run_on_every_seed_and_the_margins_on_half_of_them():
    log = []
    Assessment(*design(OFFICE), range(1, 6)).run(workers_with(lambda *_: 1, log))
    required = [(6, demand, seed) for seed in range(1, 6) for demand in (12, 12, 11)]
    higher = [(6, demand, seed) for demand in (13, 14, 13, 14, 12, 13) for seed in (1, 2)]
    assert log == required + higher


@pytest.mark.parametrize(
    ("low", "high", "demands"),
    [
        ((20, 30, 40), (50, 60, 70), [12, 13, 14]),
        ((None, None, None), (50, 60, 70), [12]),
    ],
)
def test_a_higher_demand_is_run_only_if_it_could_change_a_grade(low, high, demands):
    def times(bank, cars, traffic, seed):
        return {"low": low, "high": high}[bank][int(traffic.demand) - 12]

    log = []
    (assessment := Assessment(*design(HOTEL, ZONES), SEEDS)).run(workers_with(times, log))
    assert list(dict.fromkeys(demand for *_, demand, _ in log)) == demands
    higher = assessment.results("high")[0].to_json()["higher"]
    assert [each["demand"] for each in higher if each["saturated"] is not None] == demands[1:]


def test_the_criteria_replace_the_traffic_but_not_the_size_of_groups():
    config = config_for(HOTEL, {"traffic.group_size": 2}, "office_day")
    traffic, statistics = config.traffic, config.statistics
    assert (traffic.mix, traffic.demand, traffic.profile) == ((50, 50, 0), 12, ())
    assert traffic.group_size == 2
    assert (config.duration, statistics.warm_up, statistics.cool_down) == (7200, 900, 300)


def test_a_shorter_run_measures_the_same_share_of_itself():
    statistics = config_for(HOTEL, {"duration": 720}).statistics
    assert (statistics.warm_up, statistics.cool_down) == (90, 30)


def searched(times, keys=(), allowed=range(1, 13), criteria=HOTEL):
    (plan, own), log = design(criteria, keys), []
    search = CriteriaSearch(plan, own, SEEDS, dict.fromkeys(own.variant.blank.banks, allowed))
    make_runs([search.steps()], workers_with(times, log))
    assert len(log) == len(set(log)) or len(own.by_case) > 1  # no run is made twice
    return search, list(dict.fromkeys(run[:-2] for run in log))


def needing(**needed):
    return lambda bank, cars, traffic, seed: 20 if cars[bank] >= needed[bank] else 50


# Half of 12% of 900 people are 54 in five minutes, and a car of the office carries about 27.
@pytest.mark.parametrize(("needed", "tried"), [(5, [3, 4, 5]), (3, [3, 2]), (1, [3, 2, 1])])
def test_the_search_starts_from_the_calculation_and_goes_either_way(needed, tried):
    search, designs = searched(needing(main=needed))
    assert [cars for (cars,) in designs] == tried
    assert search.answer == {"main": needed}
    assert search.last.passes
    assert all(sample.summaries for sample in search.last.samples)  # the answer is graded


def test_banks_are_searched_side_by_side():
    search, designs = searched(needing(low=3, high=5), ZONES)
    assert search.answer == {"low": 3, "high": 5}
    assert len(designs) <= 5


TWINS = {"banks": {"main": {"elevators": {"count": 5}}, "annex": {"elevators": {"count": 1}}}}


@pytest.mark.parametrize("needed", [4, 5, 6, 7])
def test_banks_that_share_their_people_get_no_more_cars_than_they_need_together(needed):
    def times(bank, cars, traffic, seed):
        return 50 if sum(cars.values()) < needed else 20

    search, _ = searched(times, TWINS)
    assert (search.total, search.last.passes) == (needed, True)
    assert all(sample.summaries for sample in search.last.samples)


def test_a_car_is_not_given_back_at_the_other_banks_cost():
    def times(bank, cars, traffic, seed):
        return 50 if sum(cars.values()) < {"main": 5, "annex": 4}[bank] else 20

    search, _ = searched(times, TWINS)
    assert search.answer == {"main": 3, "annex": 2}
    assert search.verdicts_by_count()["annex", 1] == {"two-way": "main fails"}


def test_a_pass_behind_a_saturated_bank_is_not_trusted():
    def times(bank, cars, traffic, seed):
        if bank == "high":
            return 20 if cars["high"] >= 4 else SATURATED
        return 20 if cars["high"] < 4 or cars["low"] >= 3 else 50

    assert searched(times, ZONES)[0].answer == {"low": 3, "high": 4}


def test_a_bank_behind_a_saturated_shuttle_is_neither_sized_nor_oversized():
    sky = {"banks": {"shuttle": {"serves": [1, 9]}, "upper": {"serves": ["9..16"]}}}
    sky["building.population"] = {"10..16": 60}

    def times(bank, *_):
        return SATURATED if bank == "shuttle" else 20

    assert searched(times, sky, range(1, 4))[0].answer == {"shuttle": None, "upper": None}
    assert assessed(HOTEL, times, sky).verdict_of("upper") == "passes"


def test_a_saturated_count_is_given_up_after_one_seed():
    log = []
    search = CriteriaSearch(*design(HOTEL), SEEDS, {"main": range(1, 13)})
    workers = workers_with(lambda bank, cars, *_: 20 if cars[bank] > 3 else SATURATED, log)
    make_runs([search.steps()], workers)
    assert (search.answer, log[:2]) == ({"main": 4}, [(3, 12, 1), (4, 12, 1)])


LUNCH = (45, 45, 10)


def short_at_lunch(wait):
    """Five cars are enough. Four are not at lunch, where a run has `wait(seed)`."""

    def times(bank, cars, traffic, seed):
        return wait(seed) if traffic.mix == LUNCH and cars[bank] < 5 else 20

    return searched(times, allowed=range(4, 6), criteria=OFFICE)[0]


def test_a_count_is_given_up_when_its_worst_case_has_failed_and_the_others_give_no_figures():
    search = short_at_lunch(lambda seed: 50)
    [(_, four), _] = search.tried
    assert [runs.required.run_count for runs in four.cases] == [1, 1, 3]
    assert [row["mean"] for row in four.table] == [None, None, 50]
    assert [*search.verdicts_by_count()["main", 4].values()] == [
        "unfinished",
        "unfinished",
        "fails",
    ]


def test_a_count_that_fails_only_by_scatter_gets_all_its_runs():
    search = short_at_lunch(lambda seed: 37 + seed)
    assert [*search.verdicts_by_count()["main", 4].values()] == ["passes", "passes", "fails"]
    assert search.failed_by_scatter("main", 4)


def test_a_design_is_not_given_up_while_a_bank_that_shares_its_people_may_pass():
    def times(bank, cars, traffic, seed):
        return 50 if bank == "main" and traffic.mix == LUNCH and cars[bank] < 5 else 20

    search, _ = searched(times, TWINS, range(4, 6), OFFICE)
    counts, first = search.tried[0]
    assert (counts["main"], first.verdict_of("annex")) == (4, "passes")


def test_one_unlucky_run_does_not_cost_a_count_that_passes():
    def times(bank, cars, traffic, seed):
        return 50 if seed == 1 else 20  # 21.5 ± 3.1

    search = CriteriaSearch(*design(HOTEL), range(1, 21), {"main": range(3, 5)})
    make_runs([search.steps()], workers_with(times))
    assert search.answer == {"main": 3}


def test_all_cases_must_be_met_together():
    def times(bank, cars, traffic, seed):
        return 20 if cars[bank] >= (7 if traffic.mix == (45, 45, 10) else 5) else 50

    assert searched(times, criteria=OFFICE)[0].answer == {"main": 7}


def test_a_bank_for_which_no_count_passes_has_no_answer_and_the_other_has():
    search, _ = searched(needing(low=2, high=9), ZONES, allowed=range(1, 5))
    assert search.answer == {"low": 2, "high": None}


def test_a_run_that_fails_ends_the_search():
    search = CriteriaSearch(*design(HOTEL), SEEDS, {"main": range(1, 13)})
    make_runs([search.steps()], MadeUpCores(lambda inputs, seed: "it failed"))
    assert (search.answer, len(search.tried)) == ({"main": None}, 1)


def test_a_bank_in_which_nobody_rides_keeps_its_cars():
    def times(bank, cars, traffic, seed):
        return None if bank == "high" else needing(low=3)(bank, cars, traffic, seed)

    search, designs = searched(times, ZONES)
    assert (search.answer, search.unused) == ({"low": 3}, ["high"])
    assert designs[-1][1] == 6


def test_a_car_park_that_only_one_period_uses_gets_no_residents():
    profile = [{"at": 0, "pattern": "hotel"}, {"at": 60, "demand": 1, "entrances": {"2": 100}}]
    keys = {"building.population": 40, "traffic": {"profile": profile}}
    assert Site.of(config_for(HOTEL, keys)).population[:3] == (0, 0, 40)


def test_the_calculation_judges_the_interval_at_the_load_that_the_demand_gives():
    keys = {"elevators.capacity": 26}  # as full cars they would come too seldom
    bank = Assessment(*design(OFFICE, keys), SEEDS).calculation["main"]["main"]
    assert bank.interval_at_demand < 30 < bank.interval
    assert bank.meets


def calculation_of(**banks):
    """Each bank is its floors and its count. The cars are alike."""
    tables = {name: {"serves": s, "elevators": {"count": n}} for name, (s, n) in banks.items()}
    return Assessment(*design(OFFICE, {"banks": tables}), SEEDS).calculation["main"]


def test_a_lone_car_beside_a_bank_has_the_interval_of_all_their_cars():
    [whole] = calculation_of(main=(["1..16"], 6)).values()
    banks = calculation_of(main=(["1..16"], 5), annex=(["1..16"], 1))
    assert [each.shares_with for each in banks.values()] == [("annex",), ("main",)]
    for each in banks.values():
        assert each[:5] == pytest.approx(whole[:5], rel=1e-3)


def test_but_not_if_some_of_its_people_have_no_choice():
    annex = calculation_of(main=(["1..15"], 6), annex=(["1..16"], 1))["annex"]
    assert (annex.interval, annex.meets) == (pytest.approx(annex.round_trip), False)


def test_two_shuttles_stand_in_for_each_other_and_not_for_the_bank_behind_them():
    shuttle = [1, 9], 1
    banks = calculation_of(low=(["1..8"], 3), a=shuttle, b=shuttle, sky=(["9..16"], 3))
    assert banks["a"].interval == pytest.approx(banks["a"].round_trip / 2)
    assert banks["sky"].interval == pytest.approx(banks["sky"].round_trip / 3)


def test_people_turned_away_count_against_the_bank_with_the_longest_wait():
    assessment = Assessment(*design(HOTEL, ZONES), SEEDS)
    assessment.run(workers_with(lambda bank, *_: {"low": 3, "high": 30}[bank], turned_away=5))
    assert [each.shortfalls for each in assessment.results()] == [[], ["people turned away"]]


def test_a_higher_demand_that_turns_people_away_is_not_coped_with():
    assessment = Assessment(*design(HOTEL), SEEDS)
    make_runs([[Step(assessment.deciding_runs())]], workers_with(lambda *_: 20))
    assessment.run(workers_with(lambda *_: 20, turned_away=5))
    assert assessment.verdict == "marginal"


@pytest.mark.parametrize("durations", ["3000,7200", "7200,3000"])
def test_any_variant_that_is_shorter_than_the_criteria_ask_is_warned_of(durations):
    plan = StudyPlan(origin="office", overrides={}, axes=[parse_axis(f"duration={durations}")])
    designs_for(plan, "iso_office")
    [warning] = plan.warnings
    assert warning.startswith("the runs last 3,000 s")
