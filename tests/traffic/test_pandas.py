"""Files as pandas saves them."""

import pandas as pd
import pytest

from tests.traffic.reading import lines, read, refusal, rows, warning

TRIPS = [(2, 1, 4), (3, 5, 6), (7, 6, 1)]  # each time could be a floor, so a shift would load
NAMED = pd.DataFrame(TRIPS, columns=["time", "from", "to"])
NUMBERED = {"time": 0, "origin": 1, "destination": 2}


@pytest.fixture(params=[",", " ", "to_string"])
def saved(request):
    if request.param == "to_string":
        return pd.DataFrame.to_string
    return lambda frame, **options: frame.to_csv(sep=request.param, **options)


@pytest.mark.parametrize("index", [[0, 1, 2], [8, 130, 9]])
@pytest.mark.parametrize(
    "frame",
    [
        NAMED,
        NAMED[["to", "time", "from"]],
        NAMED.assign(note=["", "pram", ""]),
        NAMED.assign(**{"group size": 1}),
        NAMED.rename(columns={"to": "destination floor"}),
        pd.DataFrame(TRIPS),
    ],
)
def test_the_index_shifts_no_column(saved, frame, index):
    text = saved(frame.set_axis(index))
    assert (rows(text), read(text).warnings) == (TRIPS, ())


def test_an_empty_last_column_does_not_hide_the_index(saved):
    assert rows(saved(NAMED.assign(note=""))) == TRIPS


def test_an_index_that_may_be_stray_spaces_is_refused_for_its_floors():
    frame = NAMED.assign(time=[20, 30, 70], note="").set_axis([8, 130, 9])
    assert "no floor '20'" in refusal(frame.to_csv(sep=" "))
    assert rows(frame.to_string()) == [(20, 1, 4), (30, 5, 6), (70, 6, 1)]


def test_an_index_of_two_levels_is_no_trip():
    text = NAMED.set_axis(pd.MultiIndex.from_arrays([[0, 1, 2], [9, 8, 7]])).to_string()
    assert rows(text) == TRIPS


def test_a_level_that_is_left_out_shifts_no_column():
    index = pd.MultiIndex.from_arrays([[0, 0, 1], [9, 8, 7]])
    assert "line 3: the row has 5 cells" in refusal(NAMED.assign(car=2).set_axis(index).to_string())


def test_without_an_index_none_is_found(saved):
    assert rows(saved(NAMED.assign(car=3), index=False)) == TRIPS


@pytest.mark.parametrize(
    "text",
    [
        " time from to car / 2 1 4 3 / 3 5 6 2 / 7 6 1 2",
        "  time from to car / 2 1 4 3 / 3 5 6 2 / 7 6 1 2",
        " time from to car / 2 1 4 3  / 3 5 6 2 / 7 6 1 2",
        " time from to car / 2 1 4 3  / 3 5 6 2  / 7 6 1 2 ",
        "   time from to car /  2    1    4  3 /  3    5    6  2 /  7    6    1  2",
        " time from to car /  2 1 4 3 /  3 5 6 2 /  7 6 1 2",
        "  time from to / 2    1    4 / 3    5    6 / 7    6    1",
        " 2 1 4 / 3 5  6 / 7 6  1",
    ],
)
def test_a_stray_indent_is_no_index(text):
    assert rows(lines(text)) == TRIPS


def test_a_floor_that_is_missing_between_spaces_does_not_pass_in_silence():
    frame = NAMED.assign(to=["4", None, "1"], car=2)
    assert "short rows are taken to lack their last cells" in warning(frame.to_csv(sep=" "))
    assert read(NAMED.assign(car=["2", None, "3"]).to_csv()).warnings == ()


def test_a_header_over_a_named_index_is_no_title():
    frame = NAMED.assign(note="").set_index("time")
    assert "line 1: the header has no column for the time" in refusal(frame.to_string())


def test_numbers_over_the_columns_may_as_well_be_a_trip(saved):
    text = saved(pd.DataFrame(TRIPS), index=False)
    assert rows(text) == [(0, 1, 2), *TRIPS]
    assert "traffic.columns = {time = 0, origin = 1, destination = 2}" in warning(text)
    assert rows(text, traffic__columns=NUMBERED) == TRIPS
    assert read(text, traffic__columns=NUMBERED).warnings == ()


def test_below_such_a_header_the_same_numbers_are_a_trip():
    assert rows("0,1,2\n0,1,2", traffic__columns=NUMBERED) == [(0, 1, 2)]


@pytest.mark.parametrize(
    ("text", "floors"),
    [("0,1,2 / 07:30,1,3 / 07:31,2,1", 3), ("0,1,2 / 0,G,B / 60,A,G", ["G", "A", "B"])],
)
def test_numbers_that_can_be_no_trip_are_the_header(text, floors):
    assert rows(lines(text), building__floors=floors) == [(0, 1, 3), (60, 2, 1)]
    assert read(lines(text), building__floors=floors).warnings == ()


def test_numbers_that_do_not_fit_the_rows_below_are_a_bad_row():
    assert "line 1: half a pair" in refusal("0,1,2,3\n5,1,4")


def test_names_below_the_numbers_are_not_taken_for_units():
    assert "line 2: another header" in refusal(lines("0,1,2 / time,to,from / 07:30,4,1"))


def test_more_than_three_numbered_columns_are_asked_about(saved):
    text = saved(pd.DataFrame([(9, *trip) for trip in TRIPS]), index=False)
    assert "traffic.columns.time" in refusal(text)
    assert rows(text, traffic__columns={"time": 1, "origin": 2, "destination": 3}) == TRIPS


@pytest.mark.parametrize(
    "text", ["0,1,2", "0,1,2 / 0,1,2", "0,1,2 / 5,1,4,2,3", "time,from,to / 0,1,2 / 5,1,4"]
)
def test_a_trip_that_can_be_no_header_gets_no_warning(text):
    assert (rows(lines(text))[0], read(lines(text)).warnings) == ((0, 1, 2), ())


def test_a_markdown_table_s_rule_is_no_unit():
    text = "|    | time | from | to | / |---:|---:|---:|---:| / |  0 | 2 | 1 | 4 |"
    assert rows(lines(text)) == [(2, 1, 4)]
