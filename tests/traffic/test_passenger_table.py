import csv

import pytest

from controller import Run
from controller.observe.statistics.passengers import PassengerTable
from controller.run.inputs import read_inputs
from tests.bench import building


@pytest.fixture
def table(tmp_path):
    """Runs a survey, and checks that the table reads back under the same config."""

    def text_of(survey, script="", **keys):
        keys = {"duration": None, **keys}
        if survey is not None:
            (tmp_path / "a.csv").write_text(survey, encoding="utf-8")
            keys["traffic__path"] = tmp_path / "a.csv"
        run, parts, came = Run(building(**keys), warn=None), [], []
        passengers = PassengerTable(run.config, run.inputs.arrivals, parts.append)
        run.audit.statistics.recorders += [passengers.add, came.append]
        run.drive(run.script.play(script.split(";")))
        passengers.finish()
        (tmp_path / "p.csv").write_text("".join(parts), encoding="utf-8")
        again = building(**keys | {"traffic__path": tmp_path / "p.csv", "duration": None})
        arrivals = [(round(each.arrived * 1e6), each.origin, each.destination) for each in came]
        assert list(read_inputs(again).arrivals) == arrivals
        return "".join(parts)

    return text_of


def added(text):
    """The columns after the twelve that every table has."""
    return [row[12:] for row in csv.reader(text.splitlines(keepends=True))]


def test_each_person_gets_their_clock_time_and_their_row_s_other_columns(table):
    survey = "Id,Date,Time,From,To,Count,Note\nb,2026-03-05,00:00:10,3,1,1\n"
    survey += 'a,2026-03-04,23:59:50,1,4,2,"pram,\nwet"\n'
    assert added(table(survey)) == [
        ["clock_time", "Id", "Date", "Note"],
        *[["2026-03-04 23:59:50", "a", "2026-03-04", "pram,\nwet"]] * 2,
        ["2026-03-05 00:00:10", "b", "2026-03-05", ""],
    ]


@pytest.mark.parametrize(
    ("time", "keys", "clock"),
    [
        ("7:30:05.5 PM", {"traffic__start": "19:00"}, "19:30:05.5"),
        ("24:10", {}, "24:10:00"),
        ("65", {"traffic__start": "07:30"}, "07:31:05"),
        ("2026-03-04T07:30+02:00", {}, "2026-03-04 07:30:00+02:00"),
        ("04/03/2026 07:30", {}, "07:30:00"),  # which date it is, nobody knows
        ("0.3125", {"traffic__time_unit": "days"}, "07:30:00"),
    ],
)
def test_the_clock_time_follows_the_file_or_the_start(table, time, keys, clock):
    assert added(table(f"{time},1,2", **keys)) == [["clock_time"], [clock]]


def test_with_no_clock_and_no_other_columns_nothing_is_added(table):
    assert added(table("5,1,2")) == [[], []]
    assert added(table(None, duration=0)) == [[]]


def test_people_who_are_put_off_keep_their_rows_and_the_console_s_have_none(table):
    survey = "time,from,to,id\n07:00:00,5,1,a\n07:00:00,5,2,b\n07:00:01,1,3,c\n07:00:02,5,2,d"
    text = table(survey, "at 0.5 person 4 1;at 1 person 5 7", building__floor_capacity=1)
    rows = list(csv.DictReader(text.splitlines()))
    assert [(row["destination"], row["id"]) for row in rows] == [
        *[("1", "a"), ("1", ""), ("3", "c")],
        *[("2", "b"), ("7", ""), ("2", "d")],
    ]
    assert (float(rows[3]["time"]) > 2, rows[3]["clock_time"]) == (True, "07:00:00")


def test_the_row_of_someone_who_was_turned_away_goes_to_nobody(table):
    keys = {"building__floor_capacity": 1, "duration": 1}
    text = table("time,from,to,id\n0,5,1,a\n0,5,1,b", "at 60 person 5 1", **keys)
    assert added(text) == [["id"], ["a"], [""]]


def test_other_columns_neither_clash_with_ours_nor_become_formulas(table):
    survey = "call_time,from,to,Time,car,file_car,people,=x\n10,1,5,40,A,-1.5,3,=1+1"
    text = table(survey, traffic__columns={"time": "call_time", "count": ""})
    assert added(text) == [
        ["file_Time", "file_car", "file_file_car", "file_people", "'=x"],
        ["40", "A", "-1.5", "3", "'=1+1"],
    ]


def test_it_reads_back_under_a_config_that_names_a_count(table):
    assert added(table("time,from,to,n\n0,5,1,2", traffic__columns={"count": "n"})) == [[]] * 3


def test_a_table_that_is_run_again_does_not_grow(table):
    first = table("time,from,to,id\n0,5,1,a")
    assert table(first) == first


def test_only_a_table_that_is_not_ascii_starts_with_a_byte_order_mark(table):
    assert table("time,from,to,note\n0,1,2,cafe").startswith("person,")
    assert table("time,from,to,note\n0,1,2,café").startswith("\ufeffperson,")
    assert table("0,Rez,Étage", building__floors=["Rez", "Étage"]).startswith("\ufeffperson,")


def test_the_command_gives_their_rows_to_people_who_come_after_the_last_row(hoistway, tmp_path):
    (tmp_path / "a.csv").write_text("time,from,to,id\n0,5,1,a\n0,5,2,b")
    (tmp_path / "a.toml").write_text('building.floor_capacity = 1\ntraffic.path = "a.csv"')
    hoistway(tmp_path / "a.toml", "--passengers", tmp_path / "p.csv")
    assert added((tmp_path / "p.csv").read_text()) == [["id"], ["a"], ["b"]]
