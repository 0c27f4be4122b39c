"""Each population is judged by its own criteria, on any of a bank's figures."""

import re

import pytest

from controller import InputError, assess, load_config, simulate, size
from controller.config.loading import parse_setting
from controller.report.assessment import assessment_document
from controller.shell import split

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUICK = {"seeds": 1, "jobs": 1}
TOWER = """
[building]
floors = ["G", "1..6"]
[banks.low]
serves = ["G..3"]
[banks.high]
serves = ["G", "4..6"]
[populations.staff]
population = {"1..3" = 40}
traffic = {mix = [100, 0, 0], demand = 12}
banks = ["low"]
criteria = "staff.toml"
[populations.porters]
traffic = {matrix = {G = {6 = 2}}}
banks = ["high"]
"""
PEAK = "mix = [100, 0, 0]\ndemand = 10"
OWN = 'traffic = "own"'
FLOOD = {"populations.porters.traffic.matrix": {"G": {"6": 40}}}
SHARED = {"populations.porters": {"traffic": {"matrix": {"G": {"3": 2}}}, "banks": ["low"]}}
JUDGED = {"populations.porters.criteria": "porters.toml"}


@pytest.fixture
def tower(tmp_path, monkeypatch):
    """Writes the tower with criteria for its staff and its porters, and returns its config."""
    monkeypatch.chdir(tmp_path)

    def write(overrides=(), staff="wait = 60", porters="wait = 60", more="", text=TOWER):
        for name, traffic, limits in ("staff", PEAK, staff), ("porters", OWN, porters):
            (tmp_path / f"{name}.toml").write_text(
                f"duration = 400\nwarm_up = 20\ncool_down = 0\n{more}\n"
                f'[[cases]]\nname = "peak"\n{traffic}\nlimits = {{{limits}}}'
            )
        (tmp_path / "tower.toml").write_text(text)
        return load_config("tower.toml", dict(overrides))

    return write


def summary_of(answer, sample=0):
    return answer["samples"][sample]["runs"][0]["summary"]


def verdicts(answer):
    return [(each["population"], each["bank"], each["verdict"]) for each in answer["cases"]]


@pytest.mark.parametrize(
    ("limit", "path"),
    [
        ("wait.p95", ("wait", "p95")),
        ('"worst_5_minutes.wait"', ("worst_5_minutes", "wait")),
        ("total_wait", ("total_wait", "mean")),
    ],
)
def test_a_limit_is_on_the_figure_that_it_names(tower, limit, path):
    answer = assess(tower(staff=f"{limit} = 100"), **QUICK).to_json()
    figure = summary_of(answer).populations.staff.banks.low[path[0]][path[1]]
    assert answer["passes"]
    missed = assess(tower(staff=f"{limit} = {figure - 0.01}"), **QUICK).to_json()["cases"][0]
    assert missed["shortfalls"] == [name := limit.strip('"')]
    assert missed["figures"][name]["mean"] == figure


@pytest.mark.parametrize(
    ("limits", "shortfalls"),
    [
        ("long_waits.over_90 = 0", []),
        ("capacity_percent = 1", []),  # more is better
        ("capacity_percent = 999", ["capacity_percent"]),
    ],
)
def test_a_limit_has_its_figure_s_direction(tower, limits, shortfalls):
    assert assess(tower(staff=limits), **QUICK).results()[0].shortfalls == shortfalls


def test_a_figure_that_is_null_fails_and_more_cars_are_not_tried(tower):
    down = {"populations.porters.traffic.matrix": {"6": {"G": 2}}}  # nobody leaves the lobby
    config = tower(JUDGED | down, porters="interval = 3600")
    assert assess(config, **QUICK).results("high")[0].shortfalls == ["no interval"]
    sized = size(config, **QUICK)
    assert (sized.cars, len(sized.best.tried)) == (None, 1)


def test_with_a_limit_on_energy_the_search_climbs_from_the_fewest_cars(tower):
    config = tower({"banks.low.elevators.capacity": 1}, staff="energy_kwh = 99")
    assert size(config, **QUICK).best.tried[0][0] == {"low": 1}  # the calculation asks for more


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ("wiat = 30", "staff.toml: the case 'peak': limits: a bank has no figure 'wiat'; did you"),
        ("wait.p59 = 30", "did you mean wait.p"),
        ("queue = 3", "did you mean queue.mean"),
        ("saturated = 0", "a bank has no figure 'saturated'"),
        ("long_waits.over_90 = 1", "is a share; write 0.05 for 5%"),
        ("capacity_percent = 0.12", "is in %; write 12 for 12%"),
        ("loading.max = 80", "is a share"),
        ("wait.p95 = 0", "from 0.1 to 3,600 seconds"),
        ("queue.max = nan", "cases.limits.queue.max: must be from 0 to"),
        ("gave_up = 0", "nobody gives up in a study"),
        ("wait = 30, wait.p95 = 60", "write wait as wait.mean"),
    ],
)
def test_a_wrong_limit_is_refused(tower, limits, message):
    with pytest.raises(InputError, match=re.escape(message)):
        assess(tower(staff=limits), **QUICK)


def test_a_case_changes_only_its_own_population_s_traffic(tower):
    config = tower(JUDGED, more="margins = {}")
    answer = assess(config, **QUICK).to_json()
    assert verdicts(answer) == [("staff", "low", "oversized"), ("porters", "high", "passes")]
    own = simulate(tower({"duration": 400})).summary.populations
    case, _, higher, as_it_is = (summary_of(answer, n).populations for n in range(4))
    assert {run.porters.people.arrived for run in (own, case, higher, as_it_is)} == {
        own.porters.people.arrived
    }
    # Their own demand is 12%, as is the case's highest.
    assert case.staff.people.arrived < higher.staff.people.arrived == own.staff.people.arrived


def test_populations_that_share_the_top_traffic_take_turns(tower):
    text = re.sub("traffic = .*\n|criteria = .*\n", "", TOWER) + "population = {6 = 50}\n"
    study = assess(tower(text=f"{text}[traffic]\ndemand = 3"), criteria="staff.toml", **QUICK)
    demands = [
        [
            (runs.config.populations[name].traffic or runs.config.traffic).demand
            for runs in study.cases
        ]
        for name in ("staff", "porters")
    ]
    assert demands == [[10, 3], [3, 10]]


def test_the_given_criteria_judge_only_those_with_a_demand_who_name_none(tower):
    unnamed = TOWER.replace('criteria = "staff.toml"', "")
    study = assess(tower(text=unnamed), criteria="staff.toml", **QUICK)
    assert (list(study.criteria_of), study.carried) == (["staff"], ["porters"])
    with pytest.raises(InputError, match=r"populations\.staff\.criteria"):
        assess(tower(text=unnamed))
    with pytest.warns(UserWarning, match="iso_hotel judges nobody"):
        assert assess(tower(), criteria="iso_hotel", **QUICK).cases[0].case.name == "peak"


def test_a_demand_needs_people(tower):
    with pytest.raises(InputError, match=r"populations\.porters: .* and they have none"):
        assess(tower({"populations.porters.criteria": "iso_hotel"}))


def test_a_bank_of_people_who_are_only_carried_does_not_pass_and_keeps_its_cars(tower):
    sized = size(config := tower({"banks.high.elevators.count": 3}), **QUICK)
    assert (sized.best.answer, sized.best.unused) == ({"low": 1}, ["high"])
    assert sized.best.last.verdict_of("high") == "not judged"
    assert sized.best.last.config.banks["high"] == config.banks["high"]
    with pytest.raises(InputError, match="nobody who rides in high is judged"):
        size(config, bank="high")


@pytest.mark.parametrize("banks", [["low"], ["low", "high"]])
def test_a_bank_that_saturates_fails_the_design_but_not_the_others_case(tower, banks):
    study = assess(tower(FLOOD | {"populations.staff.banks": banks}), **QUICK)
    assert (study.verdict_of("high"), study.passes) == ("fails", False)
    assert study.verdict_for("staff") == "passes"


def test_a_shared_bank_must_meet_both_and_each_is_judged_on_its_own_rides(tower):
    config = tower(SHARED | JUDGED | {"banks.low.elevators.count": 1}, porters="wait = 3")
    answer = assess(config, **QUICK).to_json()
    assert verdicts(answer) == [("staff", "low", "passes"), ("porters", "low", "fails")]
    run = summary_of(answer, 1)
    wait = answer["cases"][1]["figures"]["wait"]["mean"]
    assert wait == run.populations.porters.wait.mean != run.banks.low.wait.mean
    assert size(config, **QUICK).best.answer["low"] > 1


@pytest.mark.parametrize(("keys", "is_shared"), [(SHARED, True), ({}, False)])
def test_the_calculation_says_that_a_capacity_is_only_a_share(tower, keys, is_shared):
    document = assessment_document(assess(tower(keys), **QUICK))
    assert ("Others ride in bank low too" in str(document.tables)) == is_shared


@pytest.mark.parametrize(("bank", "verdict"), [("low", "passes"), ("high", "oversized")])
def test_a_neighbour_without_traffic_qualifies_the_verdict(tower, bank, verdict):
    absent = {"population": {"3" if bank == "low" else "6": 90}, "banks": [bank]}
    keys = {"populations.porters": absent, "populations.staff.traffic.demand": 10}
    study, is_shared = assess(tower(keys, more="margins = {}"), **QUICK), bank == "low"
    assert study.not_run == ["any trips of porters during the cases for staff"] * is_shared
    assert any("populations.porters.traffic" in text for text in study.plan.warnings) == is_shared
    assert study.verdict_for("staff") == verdict


def test_traffic_that_is_set_and_never_run_gets_a_warning(tower):
    lighter = {"populations.staff.traffic.demand": 5}
    assert "has no effect" in assess(tower(lighter), **QUICK).plan.warnings[0]
    assert not assess(tower(lighter | JUDGED), **QUICK).plan.warnings  # it runs beside the porters


@pytest.mark.parametrize(("interval", "passes"), [(1, False), (3600, True)])
def test_trips_that_few_cars_make_get_no_way_out_that_their_bank_misses(
    tower, tmp_path, interval, passes
):
    cars = {"count": 3, "serves": [["G..2"], ["G..2"], ["G..3"]]}
    config = tower({"banks.low.elevators": cars, "populations.staff.population.1..3": 90})
    [result] = assess(config, **QUICK).results("low")
    whole, part = (each.estimate("transit").mean for each in result.with_parts)
    assert whole < part  # floor 3 is the furthest
    either = f"[{{transit = {(whole + part) / 2}}}, {{interval = {interval}}}]"
    path = tmp_path / "staff.toml"
    path.write_text(path.read_text().replace("{wait = 60}", either))
    assert assess(config, **QUICK).passes == passes


@pytest.mark.parametrize("limits", [None, {"wait.mean": 60}])
@pytest.mark.parametrize(
    "keys",
    [
        {"banks.low.elevators.capacity": [8, 8, 20], "populations.porters.space": 10},
        # The other bank goes there too, but is closed to the porters.
        {"banks.low.elevators.serves": [["G..3"], ["G..3"], ["G..4"]], "banks.low.serves": ["G..4"]}
        | {"populations.porters.traffic.matrix": {"G": {"4": 1}}},
    ],
)
def test_size_keeps_the_only_car_that_can_take_a_population(tower, keys, limits):
    config = tower(SHARED | {"banks.low.elevators.count": 3, "duration": 400} | keys)
    sized = size(config, limits=limits, bank="low", **QUICK)
    assert sized.cars == 3
    assert not any(sample.errors for sample in sized.samples)
    with pytest.raises(InputError, match="max_cars: 2 is too few"):
        size(config, limits=limits, bank="low", max_cars=2)


def test_a_population_that_never_rode_has_shown_nothing(tower):
    rare = {"populations.porters.traffic.matrix": {"G": {"6": 1e-9}}}
    study = assess(tower(JUDGED | rare), **QUICK)
    assert (study.verdict_of("low"), study.verdict, study.passes) == ("passes", "not used", False)


@pytest.mark.parametrize("limits", [None, {"wait.mean": 60}])
def test_nobody_gives_up_and_the_command_repeats_the_run(tower, limits):
    config = tower({"populations.staff.patience": 1, "duration": 400})
    assert simulate(config).summary.people.gave_up
    with pytest.warns(UserWarning, match="patience is left out"):
        study = size(config, limits=limits, bank="low", **QUICK)
    sample = study.samples[0]
    words = split(study.repeat_command(sample, 1))
    overrides = dict(parse_setting(word) for word in words if "=" in word)
    again = simulate(load_config("tower.toml", overrides)).summary
    assert again.wait == sample.summaries[1].wait
    assert (again.people.gave_up, study.without_patience) == (0, True)


@pytest.mark.parametrize("column", [",population", ""])
def test_a_case_replaces_its_population_s_rows_in_a_shared_file(tower, tmp_path, column):
    rows = [f"{t},G,2,staff\n{t},G,6,porters" for t in (30, 60, 90)]
    text = "\n".join([f"time,origin,destination{column}", *rows])
    (tmp_path / "trips.csv").write_text(text if column else re.sub(",(staff|porters)", "", text))
    config = tower(text=re.sub("traffic = .*\n", "", TOWER) + '[traffic]\npath = "trips.csv"')
    run = summary_of(assess(config, **QUICK).to_json()).populations
    generated = summary_of(assess(tower(), **QUICK).to_json()).populations
    assert (run.porters.people.arrived, run.staff) == (3, generated.staff)


def test_a_neighbour_s_timetable_keeps_the_case_s_length_and_qualifies_its_verdict(tower, tmp_path):
    (tmp_path / "trips.csv").write_text("time,origin,destination\n30,G,3\n9000,G,3")
    porters = {"traffic": {"path": "trips.csv"}, "banks": ["low"]}
    study = assess(tower({"populations.porters": porters}), **QUICK)
    assert (study.config.duration, study.provisional) == (400, False)
    assert summary_of(study.to_json()).populations.porters.people.arrived == 1
    assert "the busiest time for porters" in study.not_run[-1]


@pytest.mark.parametrize(
    "key", ["populations.staff.traffic.demand", "populations.staff.patience", "populations.staff"]
)
def test_what_the_criteria_set_cannot_vary(tower, key):
    with pytest.raises(InputError, match=f"vary: .*{key}"):
        size(tower(), vary={key: [5, 10]})
