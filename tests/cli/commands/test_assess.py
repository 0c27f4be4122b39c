"""`assess` and `size --criteria`, with real runs, and the client's report that they write."""

import html
import json
import re
import shlex

import openpyxl
import pytest

BUILDING = """
[project]
title = "=1+1 <b>Hall</b>"
client = "Example & Sons"
date = 2026-03-04

[building]
floors = ["G", "1..4"]
population = 30

[elevators]
count = 2
rated_load = 630
speed = 1.6
"""
CRITERIA = """
title = "Brief"
duration = 400
warm_up = 50
cool_down = 0
margins = {}
calculation = {interval = 1}

[[cases]]
name = "=morning"
mix = [90, 10, 0]
demand = 15
limits = {wait = 60}
"""
QUICK = ("--criteria", "brief.toml", "--runs", 3, "--jobs", 1)
ANNEX_D = """
building = {floors = ["G", "1..13"], floor_height = 4, population = 84}
elevators = {count = 6, capacity = 16, speed = 2.5, acceleration = 1, jerk = 1, start_delay = 0.6}
doors = {opening = 2, closing = 2.4, dwell = 2, closing_delay = 2, transfer = 1}
"""


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "hall.toml").write_text(BUILDING)
    (tmp_path / "brief.toml").write_text(CRITERIA)


def words_of(path):
    body = path.read_text("utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_a_design_passes_whatever_the_calculation_says_and_each_run_can_be_repeated(in_process):
    answer = json.loads(in_process("assess", "hall.toml", *QUICK, "--json").out)
    [case] = answer["cases"]
    assert (answer["passes"], case["passes"], case["bank"]) == (True, True, "main")
    assert answer["banks"]["main"]["calculation"]["meets"] is False
    assert [each["demand"] for each in answer["samples"]] == [15, 16, 17]
    runs = answer["samples"][0]["runs"]
    waits = [run["summary"]["wait"]["mean"] for run in runs]
    assert case["figures"]["wait"]["mean"] == pytest.approx(sum(waits) / 3)
    last = answer["samples"][2]["runs"][0]
    assert (
        json.loads(in_process(*shlex.split(last["command"])[1:], "--json").out) == last["summary"]
    )


def test_a_failure_has_status_1_and_the_page_has_every_warning(in_process, tmp_path):
    keys = ("elevators.count=1", "elevators.speed=0.1", "traffic.pattern=lunch", "rules.trace=true")
    options = [word for key in keys for word in ("--set", key)]
    done = in_process("assess", "hall.toml", *QUICK, *options, "--report", "p.html", status=1)
    page = words_of(tmp_path / "p.html")
    warnings = [line.removeprefix("warning: ") for line in done.err.splitlines()]
    assert len(warnings) == 2
    for text in ['The design fails the criteria "Brief".', "It fails in the =morning case."]:
        assert text in done.out
        assert text in page
    assert [text for text in warnings if text not in page] == []


def test_the_page_has_the_project_the_inputs_and_the_trade_s_words(in_process, tmp_path):
    in_process("assess", "hall.toml", *QUICK, "--report", "p.html")
    page, source = words_of(tmp_path / "p.html"), (tmp_path / "p.html").read_text("utf-8")
    for text in [
        *("=1+1 <b>Hall</b>", "Example & Sons", "2026-03-04", "Which bank serves which floors"),
        *("rated load, kg 630", "passengers per car 6", "rated speed, m/s 1.6", "dwell, s 3"),
        *("with a population of 120", "=morning 90 / 10 / 0 15 mean waiting time at most 60 s"),
        *("mean waiting time, s", "95% confidence interval. Its upper end decides"),
        *("Method", "What is not modelled", "claim compliance with no standard"),
    ]:
        assert text in page
    assert "<b>Hall" not in source
    assert not re.search(r'<script|\b(src|href)=(?!"data:)', source)
    assert not re.search(r"wait\.mean|95% interval", page)


def test_the_workbook_has_numbers_as_numbers_and_names_as_text(in_process, tmp_path):
    done = in_process("assess", "hall.toml", *QUICK, "--json", "--workbook", "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert book.sheetnames == ["Results", "Inputs", "Calculation"]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    wait = json.loads(done.out)["cases"][0]["figures"]["wait"]
    assert {"=1+1 <b>Hall</b>", "=morning", wait["mean"], wait["high"]} <= {c.value for c in cells}


def test_size_finds_a_count_that_passes_while_one_fewer_fails(in_process, tmp_path):
    slow = ("--set", "elevators.speed=0.3")
    done = in_process("size", "hall.toml", *QUICK, *slow, "--json", "--report", "p.html")
    cars = json.loads(done.out)["variants"][0]["cars"]
    for count, status in [(cars, 0), (cars - 1, 1)]:
        count = ("--set", f"elevators.count={count}")
        in_process("assess", "hall.toml", *QUICK, *slow, *count, status=status)
    page = words_of(tmp_path / "p.html")
    assert f"The fewest cars that meet every case: {cars}." in page
    assert f"bank main cars {cars} control" in page  # the inputs are those of the answer


def test_calculate_writes_the_report_too(in_process, tmp_path):
    slow = ("--set", "elevators.speed=0.1", "--set", 'traffic={kind="poisson", demand=50}')
    done = in_process(
        "calculate", "hall.toml", *slow, "--json", "--report=p.html", "--workbook=t.xlsx"
    )
    main = json.loads(done.out)["banks"]["main"]
    page = words_of(tmp_path / "p.html")
    assert f"at an interval of {main['interval']:.1f} s. That falls short of the demand" in page
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["Calculation"]
    assert ("round trip time, s", main["round_trip"]) in list(sheet.values)


def test_a_size_page_says_that_nobody_was_measured(in_process, tmp_path):
    options = "--limit wait.mean=25 --duration 100 --runs 1 --jobs 1 --max-cars 1 --report p.html"
    done = in_process("size", "hotel", *options.split(), status=1)
    for text in (done.out, words_of(tmp_path / "p.html")):
        assert "Nobody was measured: all came during the warm-up or the cool-down." in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("assess rounds --criteria iso_office", 'takes model = "collective"'),
        ("assess hall.toml --criteria iso_office --duration 0", "nobody would be measured"),
        ("assess hall.toml --criteria brief.toml --report brief.toml", "brief.toml is an input"),
        ("assess hall.toml --criteria brief.toml --workbook t.csv", "end its name in .xlsx"),
        ("assess hall.toml --criteria brief.toml --csv t.md --table t.md", "already an output"),
        ("calculate hall.toml --report hall.toml", "hall.toml is an input"),
        ("size hall.toml", "give either --criteria"),
        ("size hall.toml --criteria iso_office --limit wait.mean=9", "give either --criteria"),
        ("size hall.toml --criteria iso_office --vary traffic.demand=5,6", "criteria set traffic"),
        ("size hall.toml --criteria iso_office --bank low", "there is no such bank"),
    ],
)
def test_bad_input(in_process, arguments, message):
    assert message in in_process(*arguments.split(), status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(("cars", "passes"), [(6, True), (4, False)])
def test_the_low_zone_of_annex_d_in_a_pure_up_peak(in_process, tmp_path, cars, passes):
    (tmp_path / "low.toml").write_text(ANNEX_D)
    shipped = in_process("configs", "iso_office").out
    first_case = "[[cases]]".join(shipped.split("[[cases]]")[:2])
    (tmp_path / "pure.toml").write_text(first_case)
    options = ("--criteria", "pure.toml", "--set", f"elevators.count={cars}", "--json")
    [case] = json.loads(in_process("assess", "low.toml", *options, status=1 - passes).out)["cases"]
    assert (case["name"], case["passes"]) == ("pure up-peak", passes)


def test_a_sizing_report_speaks_of_one_car_in_the_singular(in_process, tmp_path):
    options = "--limit wait.mean=0.001 --max-cars 1 --runs 1 --jobs 1 --report p.html"
    in_process("size", "three_floor", *options.split(), status=1)
    assert "below are for 1 car." in (tmp_path / "p.html").read_text("utf-8")


def test_a_higher_demand_that_saturates_is_stopped_and_shows_no_mean(in_process, tmp_path):
    margins = "margins = {marginal_demand = 80, oversized_demand = 85}"
    criteria = CRITERIA.replace("margins = {}", margins).replace("400", "900")
    (tmp_path / "brief.toml").write_text(criteria)
    options = "--criteria brief.toml --runs 4 --jobs 1 --json --report p.html"
    answer = json.loads(in_process("assess", "hall.toml", *options.split()).out)
    assert answer["verdict"] == "marginal"
    assert [len(each["runs"]) for each in answer["samples"]] == [4, 1, 1]
    assert [each["figures"]["wait"]["mean"] for each in answer["cases"][0]["higher"]] == [None] * 2
    assert "saturated saturated" in words_of(tmp_path / "p.html")
