"""Several configs in one comparison, and the options report."""

import json
import re
import shlex
from pathlib import Path

import pytest

from controller import InputError, compare, load_config
from controller.report.comparison import gave_up
from controller.report.document import DASH, with_details
from controller.report.options import options_document
from tests.report.test_run_page import text_of
from tests.studies.made_up import answer_with

EXISTING = """
duration = 200
building = {floors = ["G", "1..4"], population = 60}
elevators = {count = 1, speed = 1}
traffic = {pattern = "lunch", demand = 8}
"""
SECOND_CAR = EXISTING.replace("count = 1", "count = 2")
QUICK = {"seeds": 2, "jobs": 1}
FLAGS = ["--runs=2", "--jobs=1"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text=EXISTING, title=None):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text + (f"project.title = {json.dumps(title)}" if title else ""))
        return name

    return write


def test_each_config_gives_the_figures_of_the_key_that_it_changes(write, in_process):
    files = write("now.toml"), write("more.toml", SECOND_CAR + "seed = 7\n", "A second car")
    several = json.loads(in_process("compare", *files, *FLAGS, "--json").out)
    varied = in_process("compare", files[0], "--vary=elevators.count=1,2", *FLAGS, "--json").out
    variants = several["variants"]
    assert [each["label"] for each in variants] == ["now", "A second car"]
    assert [v["figures"] for v in variants] == [
        v["figures"] for v in json.loads(varied)["variants"]
    ]
    run = variants[1]["runs"][0]
    assert json.loads(in_process(*shlex.split(run["command"])[1:], "--json").out) == run["summary"]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            {"a.toml": "Tower", "b.toml": "Tower", "c.toml": "New"},
            ["Tower (a)", "Tower (b)", "New"],
        ),
        ({"x/a.toml": None, "y/a.toml": None, "y/b.toml": None}, ["x/a", "y/a", "b"]),
        ({"x/a.toml": "Tower", "y/a.toml": "Tower"}, ["Tower (x/a)", "Tower (y/a)"]),
        ({"a.toml": None, "./a.toml": None}, ["a (1)", "a (2)"]),
        ({"a.toml": None, "b.toml": "a"}, ["a", "a (b)"]),
    ],
)
def test_no_two_have_one_name(write, files, names):
    configs = [load_config(write(name, title=t), {"duration": 1}) for name, t in files.items()]
    assert [row["config"] for row in compare(configs, seeds=1, jobs=1).rows] == names


def test_with_a_varied_key_each_config_is_a_scenario(write):
    configs = {"quiet": load_config(write("a.toml"), {"traffic.demand": 3})}
    configs["busy"] = load_config("a.toml")
    keys = {"vary": {"elevators.count": [1, 2]}, "figures": ["wait.mean"], **QUICK}
    result = compare(configs, **keys)
    assert [each["scenario"] for each in result.verdicts] == ["quiet", "busy"]
    alone = [row for each in configs.values() for row in compare(each, **keys).table]
    assert [{k: v for k, v in row.items() if k != "config"} for row in result.table] == alone
    by_count = compare(configs, scenarios="elevators.count", **keys).verdicts
    assert [each["other_people"] for each in by_count] == [{"busy": ["traffic"]}] * 2


@pytest.mark.parametrize(
    ("keys", "unlike"),
    [
        ({"elevators.count": 2, "seed": 9}, None),
        ({"traffic": {"mix": [45, 45, 10], "demand": 8}}, None),  # which is what lunch means
        (
            {"building": {"floors": ["B", "G", "1..4"], "lobby": "G", "population": {"1..4": 60}}},
            None,
        ),
        ({"traffic.demand": 9}, ["traffic"]),
        ({"duration": 100}, ["duration"]),
        ({"statistics.warm_up": 50}, ["measured period"]),
    ],
)
def test_it_says_whether_they_met_the_same_people(write, keys, unlike):
    configs = {"a": load_config(write("a.toml")), "b": load_config("a.toml", keys)}
    [verdict] = compare(configs, **QUICK).verdicts
    assert verdict["other_people"] == ({"b": unlike} if unlike else {})


def test_bad_input(write, in_process):
    files = write("a.toml"), write("b.toml")
    assert "a second config, or --vary" in in_process("compare", "a.toml", status=2).err
    assert "an input" in in_process("compare", *files, "--csv=b.toml", status=2).err
    with pytest.raises(InputError, match="there are none"):
        compare([])
    with pytest.raises(TypeError, match="load_config"):
        compare(files)


def report_on(*changes, **keys):
    """The existing lifts, and an option for each set of changed keys."""
    named = zip(["Now", "A", "B"], [{}, *changes], strict=False)
    configs = {name: load_config("a.toml", each) for name, each in named}
    return options_document(compare(configs, **{**QUICK, **keys}))


def rows_of(table):
    return {row[0]: [table.text(cell) for cell in row[1:]] for row in table.rows}


def test_what_differs_has_only_that_and_a_default_is_no_difference(write):
    write("a.toml")
    new = {"dispatch.algorithm": "destination", "doors.dwell": 3, "doors.opening": 1}
    document = report_on({"elevators.speed": 2, "elevators.start_floor": "4"}, new)
    assert rows_of(document.summary) == {
        "Lifts": [],
        "control": [*["conventional control (by arrival time)†"] * 2, "destination control"],
        "rated speed, m/s": ["1", "2", "1"],
        "Doors": [],
        "opening time, s": ["1.8†", "1.8†", "1"],
    }
    assert "differs in elevators.speed and elevators.start_floor." in document.advice[1]
    assert document.verdicts[-1].startswith("Every option was simulated with the same people")


def test_a_new_bank_is_described_by_what_is_new_in_it(write):
    write("a.toml")
    table = report_on({"banks": {"main": {}, "goods": {"elevators": {"speed": 0.5}}}}).summary
    assert rows_of(table) == {
        "building, in words": [DASH, "The walk from one bank to another takes 0 s."],
        "Lifts: goods": [],
        "cars": [DASH, "1"],
        "rated speed, m/s": [DASH, "0.5"],
    }


def test_what_the_titles_share_is_the_report_s_title(write):
    files = write("a.toml", title="Quay: now"), write("b.toml", SECOND_CAR, "Quay: two cars")
    document = options_document(compare(list(map(load_config, files)), **QUICK))
    assert (document.title, document.tables[0].heads) == ("Quay", ["", "now", "two cars"])


def test_a_lone_bank_has_its_queue_and_energy_only_if_asked(write):
    write("a.toml")
    levels = rows_of(report_on({"elevators.count": 2}).tables[0])
    assert {"longest queue, people", "mean car loading, %"} < levels.keys()
    assert "energy, kWh" not in levels
    changes = report_on({"elevators.count": 2}, figures=["energy_kwh"]).tables[1]
    assert "energy, kWh" in rows_of(changes)
    assert "equally efficient" in changes.notes[0]


def test_other_traffic_is_the_first_thing_that_the_report_says(write):
    write("a.toml")
    document = report_on({"traffic.demand": 2})
    assert "not a like-for-like" in document.verdicts[0]
    unlike = "“A” did not run on the same people as “Now”: they differ in traffic."
    assert unlike in document.verdicts
    assert not any("with the same people" in text for text in document.verdicts)
    assert list(rows_of(document.summary)) == ["traffic"]
    assert rows_of(document.inputs[-1]) == {"45 / 45 / 10": ["2"]}


def test_the_finding_and_the_shares(write, monkeypatch):
    def figures(config, seed):
        count = config.elevators.count
        journeys = {1: 90, 2: 60, 3: 61 - 2 * (seed % 2)}
        return {
            "wait.mean": 60 / count + seed,
            "time_to_destination.mean": journeys[count],
            "long_waits.over_60": 0.3 / count,
        }

    write("a.toml")
    answer_with(monkeypatch, figures)
    document = report_on({"elevators.count": 2}, {"elevators.count": 3}, seeds=6)
    assert document.verdicts[:2] == [
        "The shortest waits are with “B”. The shortest journeys are with “A” or “B”.",
        "With “A” in place of “Now”, the mean waiting time falls from 63.5 to 33.5 s and the mean "
        "time to destination falls from 90.0 to 60.0 s.",
    ]
    levels, changes = (rows_of(table)["share of waits over 60 s, %"] for table in document.tables)
    assert (levels, changes) == (["30.0", "15.0", "10.0"], ["-15.0, better", "-20.0, better"])


def test_a_bank_that_loses_is_named_in_the_finding(write):
    write("a.toml", EXISTING + 'banks = {low.serves = ["G..2"], high.serves = ["G", "3..4"]}\n')
    document = report_on({"banks.low.elevators.count": 3, "banks.high.doors.dwell": 40}, seeds=6)
    assert "the mean waiting time in bank high rises" in document.verdicts[1]
    assert "bank low" not in document.verdicts[1]
    tables = {table.title: table for table in with_details(document.tables)}
    low, high = (tables[f"Bank {name}"].details[0].shares for name in ("low", "high"))
    assert low["A"][5] > low["Now"][5] > 0
    assert sum(high["A"][:20]) < sum(high["Now"][:20])


TWO_KINDS = """
duration = 600
building.floors = ["G", "1..6"]
populations.staff = {population = {"1..4" = 60}, traffic.pattern = "lunch", patience = 9999}
populations.guests = {population = {"5..6" = 20}, traffic.pattern = "hotel", patience = 9999}
"""


def test_waits_that_are_cut_short_by_giving_up_win_nothing(write):
    write("a.toml", TWO_KINDS)
    result = compare(
        load_config("a.toml"), vary={"populations.staff.patience": [9999, 15]}, **QUICK
    )
    assert {"people.gave_up", "populations.staff.wait.mean"} < set(result.figures)
    document = report_on({"populations.staff.patience": 15}, seeds=4)
    levels, changes = map(rows_of, document.tables[:2])
    assert list(levels)[:2] == ["mean waiting time, s", "people who gave up"]
    assert re.fullmatch("-.*, not comparable", *changes["mean waiting time, s"])
    assert rows_of(document.summary) == {
        "Populations: staff": [],
        "mean wait before giving up, s": ["9,999", "15"],
    }
    assert "“A”" not in document.verdicts[0]
    assert re.match(r"Some people gave up waiting: .*of staff with “A”\.", document.verdicts[1])
    staff = [each.populations.staff.people for each in result.samples[1].summaries.values()]
    share = 100 * sum(each.gave_up for each in staff) / sum(each.arrived for each in staff)
    assert f"{share:.3g}% of staff" in next(gave_up(result.samples[1:]))


@pytest.mark.parametrize(
    ("staff", "guests", "verdicts"),
    [  # how many gave up on each seed, where the baseline has one of each
        ([1, 1, 0], [1, 1, 1], ["better", "better"]),
        ([1, 1, 2], [1, 1, 1], ["not comparable", "not comparable"]),
        ([1, 1, 2], [0, 0, 0], ["better", "not comparable"]),
        ([1, 1, 1], [1, 1, 2], ["not comparable", "better"]),
        ([0, 0, 0], [2, 2, 2], ["not comparable", "not comparable"]),  # they made room for staff
    ],
)
def test_whose_giving_up_voids_a_lead(write, monkeypatch, staff, guests, verdicts):
    def figures(config, seed):
        count = config.elevators.count
        left = (staff[seed - 1], guests[seed - 1]) if count == 2 else (1, 1)
        wait = {"mean": 10 - count}
        return {
            "wait.mean": wait["mean"],
            "people.arrived": 100,
            "people.delivered": 100 - sum(left),
            "people.gave_up": sum(left),
            "populations": {
                name: {"wait": wait, "people": {"gave_up": n}}
                for name, n in zip(("staff", "guests"), left, strict=True)
            },
        }

    answer_with(monkeypatch, figures)
    config, names = load_config(write("a.toml", TWO_KINDS)), ["wait", "populations.staff.wait"]
    for counts in ([1, 2], [2, 1]):  # whichever is the baseline
        keys = {"vary": {"elevators.count": counts}, "figures": [f"{n}.mean" for n in names]}
        result = compare(config, seeds=3, jobs=1, **keys)
        assert [row["verdict"].replace("worse", "better") for row in result.table[2:]] == verdicts
        winners = [each["winner"] for each in result.verdicts[0]["figures"].values()]
        assert winners == ["elevators.count=2" if x == "better" else None for x in verdicts]


def test_the_page_is_for_a_client(write, in_process, tmp_path):
    own = 'dispatch.algorithm = "nearest_car"\nproject = {client = "The client", notes = "Old."}\n'
    files = write("a.toml", EXISTING + own), write("b.toml", SECOND_CAR, "<b>Two</b> & more")
    in_process("compare", *files, *FLAGS, "--report=r.html", "--table=t.tex")
    body, appendix = text_of(tmp_path / "r.html").split("Appendix: ")
    assert all(text in body for text in ("The client", "a: Old.", "<b>Two</b> & more"))
    assert not re.search(r"nearest_car|\beta\b|elevators\.|wait\.mean|[Ss]eed", body)
    assert "hoistway compare a.toml b.toml --runs 2" in appendix
    assert (tmp_path / "r.html").read_text("utf-8").count("<polyline") == 4
    assert r"Two\textless{}/b\textgreater{} \& more" in (tmp_path / "t.tex").read_text("utf-8")
