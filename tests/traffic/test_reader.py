from pathlib import Path

import pytest

from controller import InputError
from controller.config.loading import config_from
from controller.traffic.reader import read_arrivals

CLEAN = [(0, 1, 4), (1.5, 5, 3), (1.5, 2, 1), (60, 1, 2)]


def read(text, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    config = config_from({"traffic": {"path": "a.csv"}}, keys, "test")
    return read_arrivals(text, Path("a.csv"), config)


def rows(text, **keys):
    return [(time / 1e6, *floors) for time, *floors in read(text, **keys).arrivals]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,4\n1.5,5,3\n1.5,2,1\n60,1,2\n",
        "0, 1, 4\r\n1.5, 5, 3, 2, 1\r\n60, 1, 2",
        "0,1,4\r1.5,5,3,2,1\r60,1,2\r",
        "0;1;4\n1,5;5,0;3,0\n1,5;2;1\n60;1;2\n",
        "0\t1\t4\n1.5\t5\t3\n1.5\t2\t1\n60\t1\t2\n",
        '"0","1","4"\n"1.5", "5", "3"\n1.5,2.0,1.0\n60,1,2\n',
        "\n0,1,4,,\n,,,,\n1.5,5,3,2,1\n\n# lunch\n60,1,2,,\n\n",
        "60,1,2\n1.5,5,3\n0,1,4\n1.5,2,1\n",
        "Survey, east wing, Monday\n\nTIME,Origin,Destination\n0,1,4\n1.5,5,3,2,1\n60,1,2\n",
        "2025\ntime,origin,destination\n0,1,4\n1.5,5,3,2,1\n60,1,2\n",
        "sep=;\n#;To;Note;From;Time (s)\n#1;4;a, b;1;0\n2;3;;5;1,5\n3;1;;2;1,5\n4;2;;1;60\n",
        "time,origin,destination,note\n0,1,4\n# lunch, early, peak\n1.5,5,3\n1.5,2,1\n60,1,2",
        "07:30,1,4\n07:30:01.5,5,3,2,1\n7:31 AM,1,2\n",
        "2025-03-01T23:59:30,1,4\n2025-03-01 23:59:31.5,5,3,2,1\n2025-03-02T00:00:30,1,2\n",
        "2025-03-01T08:00Z,1,4\n2025-03-01T09:00:01.5+01:00,5,3,2,1\n2025-03-01T08:01Z,1,2\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(text):
    assert rows(text) == CLEAN
    assert read(text).warnings == ()
    assert read(text).duration == 60


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n1,1,11", "line 2: there is no floor '11'"),
        ("0,1,2,3", "line 1: half a pair"),
        ("0,1", "line 1: half a pair"),
        ("0,,2", "line 1: half a pair"),
        ("0,2,2", "line 1: the origin and the destination are both floor 2"),
        ("0,1,2.5", "no floor '2.5'"),
        ("0,1,2\nTotal,1,2", "line 2: 'Total' is not a time"),
        ("x,1,2\n0,1,2", "line 1: 'x' is not a time"),
        ("nan,1,2", "not a time"),
        ("1e99,1,2", "past the limit"),
        ("01/02/2025 08:00,1,2", "ISO date-time"),
        ("5,1,2\n07:30,1,2", "line 2: '07:30' is a clock time, but above each time is seconds"),
        ('5,1,2\n"1,234",1,2', "line 2: '1,234' could be a decimal or have a thousands"),
        ("0,5;1;2\n1.234;1;2", "line 2: '1.234' could be a decimal"),
        ("time,origin,floor\n0,1,2", "line 1: the header has no column named destination"),
        ("origin,time,destination\n1,0,2,3", "line 2: the row has 4 cells"),
        ("0,1,2\n#VALUE!,1,2", "line 2: '#VALUE!' is not a time"),
        ("When,Floor,Goal,Persons,Bags\n10,1,4,2,1", "line 1: a header must name"),
        ("0 1 2", "line 1: found neither a header"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=f"a.csv, .*{message}|a.csv, {message}"):
        read(text)


@pytest.mark.parametrize(
    ("model", "text", "message"),
    [
        ("rounds", "1,1,2\n1.5,1,2", "line 2: the rounds model has no fractions"),
        ("operator", "0,1,2", "line 1: tick 0 is before the first"),
        ("request_queue", "1,1,1\n2,1,2\n1,3,4", "line 3: a second request in step 1"),
        ("state_machine", "1,2,2", "both floor 2"),
    ],
)
def test_a_row_that_a_tick_model_cannot_take(model, text, message):
    with pytest.raises(InputError, match=message):
        read(text, model=model)


def test_rows_outside_the_run_are_counted():
    file = read("07:00,1,2\n07:30,1,2\n07:31,1,2\n08:00,1,2", traffic__start="07:30", duration=60)
    assert [time for time, _, _ in file.arrivals] == [0, 60_000_000]
    assert file.warnings == (
        "a.csv: 1 of 4 arrivals are before the start of the run",
        "a.csv: 1 of 4 arrivals are after the end of the run",
    )
    assert len(read("4,1,2\n5,1,2", model="rounds", duration=5).arrivals) == 1


def test_a_clock_start_applies_to_date_times():
    assert rows("2025-03-01T07:31+02:00,1,2", traffic__start="07:30") == [(60, 1, 2)]


def test_named_floors():
    floors = ["-1", "Sky Lobby", "1", "=A1"]
    assert rows("0,-1,sky lobby\n0,1.0,'=A1", building__floors=floors) == [(0, 1, 2), (0, 3, 4)]


def test_a_column_that_looks_meaningful_is_not_passed_over_in_silence():
    [warning] = read("time,from,to,Persons\n0,1,2,3").warnings
    assert "the column persons is not read" in warning
