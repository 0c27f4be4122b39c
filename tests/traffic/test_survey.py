"""Reading surveys: who the file says came, before anything is drawn."""

import io
from collections import Counter

import pytest
from openpyxl import Workbook

from controller.traffic.arrivals import ANY_ENTRANCE, ANY_HOME
from tests.traffic.reading import lines, read, refusal, rows, warning

IN, OUT = (ANY_ENTRANCE, ANY_HOME), (ANY_HOME, ANY_ENTRANCE)
# By start, length and way: what every file of counts below says.
COUNTS = {(0, 300, IN): 3, (0, 300, OUT): 1, (300, 300, IN): 2}


def counted(content, **keys):
    arrivals = read(content, **keys).arrivals
    return Counter(
        (time / 1e6, span / 1e6, tuple(floors))
        for (time, *floors), span in zip(arrivals, arrivals.spans, strict=True)
    )


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in text.split(" / "):
            sheet.append(row.split(","))
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "time,direction / 08:00:01,IN / 08:00:09,out",
        "08:00:01,IN / 08:00:09,OUT",
        "time direction / 08:00:01 in / 08:00:09 out",
        "Turnstiles, Tower A, Monday / In/Out;Time / I;08:00:01 / O;08:00:09",
        "Date,Time,Card,Event / 4 Mar 2026,8:00:01,713,Entry / 4 Mar 2026,8:00:09,52,Exit",
        "Date:,2026-03-04,Direction:,Both / time,direction / 08:00:01,IN / 08:00:09,OUT",
        "time,gate,type / 08:00:09,2,Check-out / 08:00:01,3,Check-in",
        "time,action / 08:00:01,swiped in / 08:00:09,swiped out",
        "time,in,out / 08:00:01,1,0 / 08:00:02,0,0 / 08:00:09,0,1",
    ],
)
def test_rows_of_in_and_out(text):
    assert rows(lines(text)) == [(0, *IN), (8, *OUT)]
    assert read(lines(text)).warnings == ()


def test_a_row_of_totals_does_not_hide_what_a_column_holds():
    assert rows(lines("Time,Event / 17:00:06,IN / Total,1")) == [(0, *IN)]


def test_between_spaces_in_may_head_the_only_counts():
    text = lines("time in note / 08:00 3 wet / 08:05 2")
    assert counted(text) == {(0, 300, IN): 3, (300, 300, IN): 2}


def test_a_key_leaves_a_column_of_gates_unread():
    text = "time,direction,entrance\n1,in,North"
    assert rows(text, traffic__columns__entrance="") == [(1, *IN)]


def test_the_floors_that_a_row_gives_are_kept():
    text = lines("time,direction,home floor,entrance / 1,in,4, / 2,out,5,B / 3,in,,B")
    floors = ["B", "G", "3..5"]
    assert rows(text, building__floors=floors, building__lobby="G") == [
        (1, ANY_ENTRANCE, 4),
        (2, 5, 1),
        (3, 1, ANY_HOME),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "time,in,out / 08:00,3,1 / 08:05,2,0",
        "Exits;Time;Entries;Total / 0;08:05;2;2 / 1;08:00;3;4",
        "period,in,out / 08:00-08:05,3,1 / 08:05 \N{EN DASH} 08:10,2,0",
        "period,in,out / 08:00-08:04,3,1 / 08:05:00-08:09:59,2,0",
        "period,in,out / 11:55-12:00 PM,3,1 / 12:00 to 12:05 PM,2,0",
        "period,in,out / 2026-03-04 23:55-00:00,3,1 / 2026-03-05 00:00-00:05,2,0",
        "time,in,out / 2026-03-04 04:55-05:00,3,1 / 2026-03-04 05:00-05:00,2,0",  # a time zone
        "Date,From,To,People in,People out / 4 Mar 26,8:00,8:05,3,1 / 4 Mar 26,8:05,8:10,2,0",
        "Period ending,In,Out / 08:05,3,1 / 08:10,2,0",
        "time,gate,in,out / 08:00,A,2,0 / 08:00,B,1,1 / 08:05,A,2,0",
        "# time in out gate / 08:00 3 1 7 / 08:05 2 0 7",
        "# time,in,out / 08:00,3,1 / 08:05,2,0",
        "time,direction,count / 08:00,in,3 / 08:00,out,1 / 08:05,in,2",
    ],
)
def test_counts_for_each_period(text):
    assert counted(lines(text)) == COUNTS
    assert (read(lines(text)).duration, read(lines(text)).warnings) == (600, ())


def test_the_time_of_a_period_s_end_is_not_taken_for_its_start():
    file = read(lines("Period ending,In,Out / 08:05,3,1 / 08:10,2,0"))
    assert file.arrivals.wall_clock.text(0) == "08:00:00"


def test_thousands_are_read_where_they_cannot_be_decimals():
    text = 'period,in,out\n8:00-8:05,"1,250",1 100'
    assert counted(text) == {(0, 300, IN): 1250, (0, 300, OUT): 1100}
    assert "the count '1,250'" in refusal("period;in\n8:00-8:05;1,250")


def test_periods_with_nobody_belong_to_the_run():
    text = lines("time,in,out / 08:00,0,0 / 08:15,1,0 / 08:30,0,0")
    assert (counted(text), read(text).duration) == ({(900, 900, IN): 1}, 2700)


def test_keys_name_columns_and_give_the_length_of_a_period():
    text, columns = "Zeit,Rein,Raus\n08:00,3,1", {"time": "Zeit", "incoming": "Rein"}
    keys = {"traffic__columns": columns | {"outgoing": "Raus"}, "traffic__spread": 900}
    assert counted(text, **keys) == {(0, 900, IN): 3, (0, 900, OUT): 1}


def test_a_workbook_is_read_as_a_survey_only_if_no_sheet_has_trips():
    counts = "time,in,out / 08:00,3,1 / 08:05,2,0"
    assert counted(workbook(notes="Tower A", counts=counts)) == COUNTS
    assert "no floor '44'" in refusal(workbook(trips="time,from,to / 0,1,44", counts=counts))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,floor,direction / 10,3,up", "up and down are hall calls"),
        ("time,direction / 10,1 / 12,0", "line 3: the direction '0' is not known"),
        ("time,direction,result / 1,in,OK / 2,in,Access denied", "line 3: the row says 'Access"),
        ("time,direction,result / 1,in,OK / 2,in,Invalid card", "line 3: the row says 'Invalid"),
        ("time,direction,floor / 10,in,1", "the home floor 1 is an entrance"),
        ("time,direction,entrance / 10,in,2", "entrance '2' may be a floor or a gate"),
        ("time,direction,entrance / 1,in,North", 'set traffic.columns.entrance = "" for gates'),
        ("1,in,4 / 2,out,5", "a survey needs a header"),
        ("1,in,4,G / 2,out,5,G", "a survey needs a header"),
        ("08:00-08:05,3,1", "a survey needs a header"),
        ("time,count / 08:00,3 / 08:05,4", "set traffic.columns.incoming = 'count'"),
        ("time,A in,A out,B in,B out / 08:00,3,1,2,2", "Not known: 'A in', 'A out', 'B in'"),
        ("time,in,out / 08:00,3,1", "do not show how long the periods are"),
        ("period,in,out / 1,3,1 / 2,2,1 / 3,1,1", "do not show how long the periods are"),
        ("time,in / 08:00,3 / 08:15,2 / 08:30,1 / 08:35,1", "length is in doubt"),
        ("time,in / 08:00,3 / 08:05,2 / 08:12,1", "length is in doubt"),
        ("time,in / 8:00-8:05,3 / 8:05-8:10,2 / 7:00-9:00,5", "overlap"),
        ("time,in / 8:00-8:05,3 / 8:00-9:00,5", "line 3: another period has this start"),
        ("time,in / 12:55-1:00,3", "line 2: a period must end after its start"),
        ("time,in / 8:00-8:05,3 / 8:05-8:10,2 / 8:10,5", "line 4: this period has no end"),
        ("time,gate,in / 08:00,A,3 / 08:00,All,3", "line 3: the row says 'All'"),
        ("time;in;out / 08:00;1.000;1 / 08:05;-2;0", "2 bad rows"),
        ("time,in,out / 08:00,1,10000000", "line 2: more than the limit of 10,000,000"),
        ("time,from,to,direction / 0,1,44,in", "there is no floor '44'"),
    ],
)
def test_what_is_in_doubt_is_refused(text, message):
    assert message in refusal(lines(text))


def test_a_second_header_is_not_skipped():
    text = lines("time,in,out / 08:00,3,1 / time,out,in / 08:05,2,0")
    assert "another header starts here" in refusal(text, traffic__skip_bad_rows=True)


def test_a_tick_model_takes_no_survey():
    assert "no population" in refusal("time,direction\n1,in", model="rounds")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,direction,Etage / 1,in,4", "the column 'Etage' is not read"),
        ("time,in,ot / 08:00,3,1 / 08:05,2,0", "the column 'ot' is not read"),
        (
            "time,in,out / 08:00,3, / 08:05,2,1",
            "empty counts are taken for 0 (1 here, from line 2)",
        ),
        ("time,in / 08:00,3 / 08:05,2 / 08:20,1", "from 08:10:00 to 08:20:00"),
    ],
)
def test_what_may_well_be_right_gets_a_warning(text, message):
    assert message in warning(lines(text))


def test_a_file_with_two_floors_or_no_header_holds_trips():
    assert rows("time,from,to,direction\n0,1,4,OUT") == [(0, 1, 4)]
    assert rows("08:00,3,1\n08:05,2,4") == [(0, 3, 1), (300, 2, 4)]


def test_counts_with_no_direction_get_the_key_that_reads_them():
    text = lines("count,start,end / 3,08:00,08:05 / 2,08:05,08:10")
    assert "Taken: 'start' as time, 'count' as count, 'end' as end." in refusal(text)
    assert "set traffic.columns.incoming = 'count'" in refusal(text)
    assert counted(text, traffic__columns__incoming="count") == {(0, 300, IN): 3, (300, 300, IN): 2}


def test_hall_calls_are_not_told_to_become_a_survey():
    text = lines("time,floor,direction,Ziel / 08:00:05,1,Up,4 / 08:00:21,6,Down,1")
    assert "traffic.columns.destination" in refusal(text, traffic__skip_bad_rows=True)
    assert rows(text, traffic__columns__destination="Ziel") == [(0, 1, 4), (16, 6, 1)]


@pytest.mark.parametrize(
    ("clock", "later"),
    [("22:00 23:00 00:00 01:00", "24:00:00"), ("11:00 12:00 1:00 2:00", "13:00:00")],
)
def test_a_clock_that_wraps_is_refused(clock, later):
    text = "time,in,out\n" + "".join(f"{time},9,0\n" for time in clock.split())
    assert f"if that row is later, write {later}" in refusal(text)


@pytest.mark.parametrize(
    "hours", [[*range(24)], [*range(7, 19)] * 2, [*range(13, 19), *range(7, 13)]]
)
def test_counts_for_a_whole_day_or_in_another_order_are_no_wrap(hours):
    text = "time,in\n" + "".join(f"{hour:02}:00,1\n" for hour in hours)
    assert [time for time, *_ in rows(text)] == sorted(3600 * (h - min(hours)) for h in hours)
    assert not any("stopwatch" in each for each in read(text).warnings)


def counts_of(people, row="8:{minute:02},{people},0", header="time,in,out", step=1):
    body = [row.format(minute=5 * n, people=each) for n, each in enumerate(people)]
    return lines(" / ".join([header, *body[::step]]))


RISING = [3, 5, 9, 12, 12, 20, 26, 31, 33]


@pytest.mark.parametrize(
    "text",
    [
        counts_of(RISING),
        counts_of(RISING, step=-1),
        counts_of([15230, 15290, 15400, 15420]),
        counts_of(RISING, "8:{minute:02},in,{people}", "time,direction,count"),
        counts_of(RISING, "8:{minute:02},A,{people} / 8:{minute:02},B,1{people:03}", "t,gate,in"),
    ],
)
def test_running_totals_get_a_warning(text):
    assert "the counts never fall" in warning(text)


@pytest.mark.parametrize(
    "text",
    [
        counts_of(RISING[:4]),  # the rise to a peak
        counts_of([*RISING, 30]),
        counts_of([200] * 10),
        counts_of(RISING[::-1], step=-1),  # the rows rise, and the counts fall
    ],
)
def test_ordinary_counts_get_none(text):
    assert read(text).warnings == ()


def test_crowds_at_whole_minutes_get_a_warning():
    crowd = "08:00,1,4\n" * 5
    assert "up to 5 people" in warning(crowd + "08:01,1,4")
    assert "set traffic.spread" in warning(crowd + "08:05,1,4")
    assert read(crowd + "08:01:01,1,4").warnings == ()
    assert read(crowd + crowd.replace("08:00", "08:10")).warnings == ()  # two bursts
    assert read("08:00,1,4\n" * 4 + "08:01,1,4").warnings == ()
    assert read(crowd + "08:01,1,4", traffic__spread=0).warnings == ()
