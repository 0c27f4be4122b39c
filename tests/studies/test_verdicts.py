"""A verdict on a set of criteria is never kinder than what was measured, in any of its forms."""

import html
import json
import re

import openpyxl
import pytest

from controller import InputError, assess, load_config, simulate, size

QUICK = {"seeds": 1, "jobs": 1}
BRIEF = 'title = "Brief"\nduration = 900\nwarm_up = 100\ncool_down = 0\nmargins = {}\n'
TWO_WAY = '[[cases]]\nname = "two-way"\nmix = [50, 50, 0]\ndemand = 10\nlimits = {wait = 30}\n'
UP_PEAK = '[[cases]]\nname = "up-peak"\nmix = [100, 0, 0]\ndemand = 10\nlimits = {wait = 30}\n'
OWN = '[[cases]]\nname = "as counted"\ntraffic = "own"\nlimits = {wait = 30}\n'
# Three cars for 120 people are plenty, unless they must go to R: 400 s away from the rest.
HALL = """
[building]
floors = ["G", "1..4", "R"]
floor_height = {4 = 640}
population = {"1..4" = 30}
[elevators]
count = 3
speed = 1.6
"""
# Only car 1 goes down to B, which is 80 s away, so people there wait for far more than 30 s.
CAR_PARK = """
[building]
floors = ["B", "G", "1..4"]
floor_height = {B = 128}
lobby = "G"
entrances = {G = 85, B = 15}
population = 60
[elevators]
count = 5
speed = 1.6
serves = [["B..4"], ["G..4"], ["G..4"], ["G..4"], ["G..4"]]
"""
SURVEY = 'path = "counts.csv"'


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes a config and a set of criteria, and returns the config."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counts.csv").write_text("time,in,out\n08:00,5,1\n08:05,6,0\n08:10,20,2\n")

    def write(criteria, traffic='kind = "none"', building=HALL, **overrides):
        (tmp_path / "brief.toml").write_text(BRIEF + criteria)
        (tmp_path / "hall.toml").write_text(f"{building}[traffic]\n{traffic}")
        return load_config("hall.toml", overrides)

    return write


@pytest.fixture
def command(in_process):
    def run(name, *options, status=0):
        usual = "hall.toml", "--criteria", "brief.toml", "--runs", 1, "--jobs", 1
        return in_process(name, *usual, *options, status=status)

    return run


@pytest.fixture
def verdicts(command, tmp_path):
    """Returns the verdict, which must be the same in the terminal, the report and the workbook."""

    def run(*arguments, status=0):
        done = command(*arguments, "--report", "p.html", "--workbook", "t.xlsx", status=status)
        lines = done.out.split("\n\n")[-1].splitlines()
        cover = re.search(r'aria-label="Verdict">(.*?)</section>', page(tmp_path), re.DOTALL)[1]
        assert list(map(html.unescape, re.findall("<p>(.*?)</p>", cover))) == lines
        sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["Results"]
        assert set(lines) <= {row[0] for row in sheet.values}
        return "\n".join(lines)

    return run


def page(folder):
    return (folder / "p.html").read_text("utf-8")


def waiting_at(floor, answer, case):
    """The share of a case's people who began on that floor, counted from the bottom."""
    [run] = next(each["runs"] for each in answer["samples"] if each["case"] == case)
    return run["summary"]["floors"][floor - 1]["wait"]["count"] / run["summary"]["wait"]["count"]


def test_trips_that_only_one_car_can_make_are_judged_by_themselves(files, command, verdicts):
    config = files(TWO_WAY, building=CAR_PARK)
    [case] = json.loads(command("assess", "--json", status=1).out)["cases"]
    [trips] = case["trips"]
    assert case["figures"]["wait"]["mean"] < 30 < trips["figures"]["wait"]["mean"]
    assert (trips["floors"], trips["cars"], trips["passes"]) == ("B", [1], False)
    assert (case["verdict"], case["shortfalls"]) == ("fails", ["trips at B (car 1 only)"])
    assert "the trips at B (car 1 only) fail in the two-way case" in verdicts("assess", status=1)
    table = assess(config, criteria="brief.toml", **QUICK).table
    assert [(row["trips"], row["verdict"], row["mean"] > 30) for row in table] == [
        ("all", "fails", False),
        ("trips at B (car 1 only)", "fails", True),
    ]


def test_a_bank_that_misses_its_own_limit_too_does_not_blame_only_those_trips(files, command):
    files(TWO_WAY.replace("wait = 30", "wait = 1"), building=CAR_PARK)
    assert "fails: mean waiting time, trips at B (car 1 only)" in command("assess", status=1).out


def test_size_says_when_the_cars_that_it_adds_cannot_make_the_trips_that_fail(files, verdicts):
    files(TWO_WAY, building=CAR_PARK)
    verdict = verdicts("size", "--min-cars", 5, "--max-cars", 6, status=1)
    assert "No number of cars up to 6 passes.\nAdded cars cannot make the trips at B" in verdict


def test_trips_that_nobody_makes_fail_nothing(files):
    config = files(TWO_WAY, building=CAR_PARK.replace("B = 15", "B = 0").replace("60", "{1 = 60}"))
    assessed = assess(config, criteria="brief.toml", **QUICK)
    assert (assessed.passes, len(assessed.table)) == (True, 1)


def test_a_summary_has_the_times_of_each_set_of_cars_that_alone_can_make_a_ride(files):
    building = """
    building.floors = 5
    elevators = {count = 3, serves = [["1..5"], ["1..4"], ["2..5"]]}
    """
    trips = [(2, 3), (1, 2), (3, 1), (4, 1), (5, 2), (4, 5), (1, 5)]
    script = "\n".join(f"person {origin} {destination}" for origin, destination in trips)
    result = simulate(files(TWO_WAY, building=building), script=script)
    counts = {
        cars: [times[name].count for name in ("wait", "transit", "time_to_destination")]
        for cars, times in result.summary.banks.main.only_cars.items()
    }
    assert counts == {"1": [1, 1, 1], "1+2": [3, 3, 3], "1+3": [2, 2, 2]}


@pytest.mark.parametrize(
    ("of_config", "of_case", "passes"),
    [("{R = 50}", None, False), ("{R = 50}", "{}", True), ("{}", "{R = 50}", False)],
)
def test_a_case_keeps_the_config_s_attractions_unless_it_has_its_own(
    files, of_config, of_case, passes
):
    case = f"{TWO_WAY}attractions = {of_case}" if of_case else TWO_WAY
    config = files(case, f"attractions = {of_config}")
    assert assess(config, criteria="brief.toml", **QUICK).passes == passes


def test_attractions_from_the_command_line_are_kept_and_reported(files, command, tmp_path):
    files(TWO_WAY)
    done = command("assess", "--set", "traffic.attractions={R=50}", "--report=p.html", status=1)
    assert done.err == ""
    assert "Two-way: Of those who come and go, 50% use floor R" in page(tmp_path)


def test_a_case_takes_attractions_and_entrances_from_the_most_similar_period(files, command):
    profile = """profile = [
        {at = 0, mix = [1, 1, 0], demand = 1, attractions = {2 = 100}},
        {at = 100, pattern = "up_peak", entrances = {1 = 100}},
        {at = 200, pattern = "lunch", attractions = {R = 100}},
    ]"""
    files(UP_PEAK + TWO_WAY, profile, HALL.replace("640", "4"))
    answer = json.loads(command("assess", "--json").out)
    assert waiting_at(2, answer, "up-peak") == 1
    assert waiting_at(6, answer, "two-way") == pytest.approx(0.5, abs=0.25)
    assert [case["attractions"] for case in answer["cases"]] == [None, {"R": 100}]


def test_a_quiet_lunch_is_more_like_a_lunch_case_than_a_busy_morning_is(files, command):
    lunch = TWO_WAY.replace("[50, 50, 0]", "[40, 40, 20]")
    profile = """profile = [
        {at = 0, mix = [85, 10, 5], demand = 15},
        {at = 100, mix = [40, 40, 20], demand = 6, attractions = {2 = 50}},
    ]"""
    files(UP_PEAK + lunch, profile)
    answer = json.loads(command("assess", "--json").out)
    assert [case["attractions"] for case in answer["cases"]] == [None, {"2": 50}]


def test_the_verdict_says_that_a_survey_was_not_run(files, command, verdicts):
    config = files(TWO_WAY, SURVEY)
    for name in ("assess", "size"):
        assert re.search("was not run.* survey .*counts.csv", verdict := verdicts(name))
        assert "oversized" not in verdict
    assert json.loads(command("assess", "--json").out)["not_run"]
    for study in (assess, size):
        with pytest.warns(UserWarning, match="was not run.*counts.csv"):
            study(config, criteria="brief.toml", **QUICK)
    assert "is an input" in command("assess", "--csv", "counts.csv", status=2).err


@pytest.mark.filterwarnings("ignore:The config's own traffic was not run")
@pytest.mark.parametrize(
    ("traffic", "not_run"),
    [
        ('pattern = "residential"', []),  # the case's mix, and less of it
        ("mix = [1, 1, 0]\ndemand = 10", []),
        ('pattern = "hotel"', ["its demand of 12% in a mix of 50/50/0"]),
        ("mix = [0, 1, 0]\ndemand = 6", ["its demand of 6% in a mix of 0/1/0"]),
        ("rates = {G = 1}\nmatrix = {1 = {2 = 1}}", ["its rates by floor", "its matrix"]),
        ("profile = [{at = 0, demand = 1}]", ["its profile"]),
        ("gap = [5, 9]", ["its arrivals on each floor"]),
    ],
)
def test_any_traffic_that_no_case_stands_for_is_named(files, traffic, not_run):
    assessed = assess(files(TWO_WAY, traffic), criteria="brief.toml", **QUICK)
    assert assessed.not_run == not_run
    assert assessed.verdict == ("passes" if not_run else "oversized")


def test_a_case_runs_and_measures_a_whole_survey(files, command, verdicts, tmp_path):
    config = files(OWN + TWO_WAY, SURVEY)
    answer = json.loads(command("assess", "--json", "--csv", "r.csv").out)
    [run] = answer["samples"][0]["runs"]
    assert run["summary"]["wait"]["count"] == 34
    assert answer["cases"][0]["figures"]["wait"]["mean"] == simulate(config).summary.wait.mean
    assert [each["demand"] for each in answer["samples"]] == [None, 10, 11, 12]
    assert (answer["provisional"], answer["not_run"]) == (False, [])
    assert "\nas counted,,1," in (tmp_path / "r.csv").read_text("utf-8")
    assert verdicts("assess") == 'The design passes the criteria "Brief".'
    assert "as listed in counts.csv" in page(tmp_path)


def test_a_survey_that_is_cut_short_is_provisional_however_long_the_criteria_are(files):
    longer = "profile = [{at = 0, demand = 2}]"  # it lasts for the config's 3,600 s
    for traffic, duration in [(SURVEY, 600), (longer, 1000)]:
        with pytest.warns(UserWarning):
            config = files(OWN, traffic, duration=duration)
            assert assess(config, criteria="brief.toml", **QUICK).provisional


def test_a_run_that_measures_less_than_the_criteria_ask_is_provisional(files, command):
    files(TWO_WAY)
    assert json.loads(command("assess", "--set", "statistics.warm_up=500", "--json").out)[
        "provisional"
    ]


def test_steady_traffic_of_the_config_s_own_runs_for_as_long_as_the_criteria_ask(files):
    config = files(OWN, "matrix = {G = {1 = 6}}", f"duration = 60\n{HALL}")
    [row] = assess(config, criteria="brief.toml", **QUICK).rows
    assert row["people.arrived"] == pytest.approx(90, abs=30)
    assert row["wait.count"] < row["people.arrived"]  # the warm-up is the criteria's too


def test_size_starts_from_the_config_s_cars_if_no_case_has_a_demand(files):
    sized = size(files(OWN, SURVEY), criteria="brief.toml", **QUICK)
    assert [row["cars"] for row in sized.table if row["design"] == 1] == [3]
    assert sized.cars < 3


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        (OWN, "the case 'as counted': hall.toml has no traffic of its own"),
        (f"{TWO_WAY}attractions = {{Z = 5}}", "the case 'two-way': attractions: "),
    ],
)
def test_a_case_that_does_not_fit_the_config_is_named(files, criteria, message):
    with pytest.raises(InputError, match=message):
        assess(files(criteria), criteria="brief.toml", **QUICK)


@pytest.mark.filterwarnings("ignore:the runs last")
@pytest.mark.parametrize(("duration", "provisional"), [(899, True), (900, False), (901, False)])
@pytest.mark.slow
def test_the_verdict_of_short_runs_is_provisional(files, command, verdicts, duration, provisional):
    config, option = files(TWO_WAY, duration=duration), ("--duration", duration)
    for name, study in {"assess": assess, "size": size}.items():
        assert ("provisional" in verdicts(name, *option).splitlines()[0].lower()) == provisional
        assert json.loads(command(name, *option, "--json").out)["provisional"] == provisional
        assert study(config, criteria="brief.toml", **QUICK).provisional == provisional
    assert ("oversized" in verdicts("assess", *option)) == (not provisional)


@pytest.mark.parametrize(("case", "traffic"), [(TWO_WAY, ""), (OWN, SURVEY)])
@pytest.mark.parametrize(("interval", "missed"), [(1, ["main"]), (100, [])])
def test_a_missed_calculation_is_in_the_verdict(files, verdicts, case, traffic, interval, missed):
    config = files(f"calculation = {{interval = {interval}}}\n{case}", traffic)
    verdict = verdicts("assess")
    assert ("It misses the calculation" in verdict) == bool(missed)
    assert not (missed and "oversized" in verdict)
    assert assess(config, criteria="brief.toml", **QUICK).missed_calculation == missed


def test_the_best_variant_is_one_in_which_the_banks_that_were_not_sized_pass_too(files, command):
    banks = '[banks.low]\nserves = ["G..2"]\n[banks.high]\nserves = ["G", "3..R"]\n'
    files(TWO_WAY, building=HALL + banks)
    done = command("size", "--bank", "low", "--vary", "banks.high.elevators.speed=0.05,1.6")
    assert "The assessment is for rated speed 1.6 m/s in bank high" in done.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "criteria"),
    [
        ("office", "iso_office"),
        ("tower", "iso_office"),
        ("hotel", "iso_hotel"),
        ("residential", "iso_residential"),
    ],
)
def test_the_shipped_buildings_are_sound_designs(name, criteria):
    assert assess(load_config(name), criteria=criteria).passes
