import pytest

from tests.traffic.reading import read, refusal, rows, warning

DAY = 86400


def table(cells, header):
    """A cell with a semicolon in it is two."""
    return f"{header};from;to\n" + "".join(f"{cell};1;2\n" for cell in cells)


def times(*cells, header="time", **keys):
    return [time for time, _, _ in rows(table(cells, header), **keys)]


def question(*cells, header="time", **keys):
    return refusal(table(cells, header), **keys)


def doubt(*cells, header="time"):
    return warning(table(cells, header))


@pytest.mark.parametrize(
    "cell",
    [
        "04/03/2026 19:30:05",
        "4/3/26 7:30:05 PM",
        "04.03.2026, 19:30:05",
        "2026/03/04 19:30:05",
        "2026-03-04 7:30:05 p.m.",
        "4 Mar 2026 19:30:05",
        "04-MAR-26 19:30:05",
        "Wednesday, March 4th, 2026 at 7:30:05\N{NARROW NO-BREAK SPACE}PM",
    ],
)
def test_a_date_as_people_write_it(cell):
    assert times(cell, traffic__start="2026-03-04T19:30", traffic__date_order="day_first") == [5]


@pytest.mark.parametrize(
    "cell",
    [
        "1772652605",
        "1772652605000",
        "1.772652605E+09",
        "2026/03/04 20:30:05 +0100",
        "2026/03/04 8:30:05 PM GMT+1",
    ],
)
def test_unix_time_is_utc(cell):
    # 20,516 days from 1970 to 4 March 2026, and 70,205 s to 19:30:05.
    assert times(cell, traffic__start="2026-03-04T19:30Z") == [5]
    assert times(cell, traffic__start="20:30" if "/" in cell else "19:30") == [5]


def test_unix_time_that_a_spreadsheet_has_rounded_is_refused():
    assert "has lost its last digits" in question("1.77E+09")


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["04/03/2026 07:30", "04/03/2026 07:31"], 60),  # the order changes nothing
        (["12/03/2026 07:30", "13/03/2026 07:30"], DAY),
        (["3/12/2026 7:30 AM", "3/13/2026 7:30 AM"], DAY),
        (["04.03.2026 07:30", "05.03.2026 07:30"], DAY),
    ],
)
def test_the_order_of_day_and_month_is_not_asked_without_need(cells, last):
    assert times(*cells) == [0, last]


def test_the_order_is_asked_when_it_changes_the_result():
    cells = "04/03/2026 07:30", "05/03/2026 07:30"
    assert "set traffic.date_order" in question(*cells, traffic__skip_bad_rows=True)
    assert times(*cells, traffic__date_order="day_first") == [0, DAY]
    assert times(*cells, traffic__date_order="month_first") == [0, 30 * DAY]
    assert "set traffic.date_order" in question(cells[0], traffic__start="2026-03-04 07:00")
    assert "set traffic.date_order" in question("2026-03-04 07:00", cells[0])


def test_a_row_in_the_other_order_is_a_bad_row():
    message = question("13/03/2026 07:30", "14/03/2026 07:30", "03/15/2026 07:30")
    assert "line 4: '03/15/2026' is not a date with the day first" in message


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-03-12", "2026-03-13"),
        ("12/03/2026", "13/03/2026"),
        ("12 Mar 2026", "13 Mar 2026"),
        ("46093", "46094"),
        ("20260312", "20260313"),
        ("2026-03-12 00:00:00", "2026-03-13 00:00:00"),
    ],
)
def test_a_column_of_dates_keeps_the_days_apart(first, second):
    cells = f"{first};08:00", ";08:01", f"{second};07:00"
    assert times(*cells, header="Date;Time") == [0, 60, DAY - 3600]
    assert times(*cells, header="Date;Time", traffic__start="07:59")[0] == 60


@pytest.mark.parametrize("time", ["08:00", "0"])
@pytest.mark.parametrize(
    "days",
    [
        ("04.03.2026", "05.03.2026"),
        ("2026-03-04 00:00:00", "2026-03-05 00:00:00"),
        ("20260304", "20260305"),
        ("46084", "46085"),
    ],
)
def test_dates_under_an_unknown_name_are_asked_about(days, time):
    cells, header = [f"{day};{time}" for day in days], "Datum;Time"
    assert "set traffic.columns.date = 'Datum'" in question(*cells, header=header)
    assert times(*cells, header=header, traffic__columns__date="Datum") == [0, DAY]
    assert times(*cells, header=header, traffic__columns__date="") == [0, 0]


@pytest.mark.parametrize(
    "days", [("4 Mar", "5 Mar"), ("Mon", "Tue"), ("", "2026-03-04", "2026-03-05")]
)
def test_so_are_days_that_are_no_dates_or_start_late(days):
    assert "'x' holds several days" in question(*(f"{day};08:00" for day in days), header="x;time")


def test_days_are_asked_about_even_if_the_clock_does_not_start_again():
    cells = "2026-03-04;07:30", "2026-03-05;07:31"
    assert "'x' holds several days" in question(*cells, header="x;time")
    assert "'day' holds several days" in question("1;10", "2;20", header="day;time")


@pytest.mark.parametrize("step", [1, -1])
def test_times_that_run_on_through_the_days_need_none(step):
    assert times(*["1;10", "2;86410"][::step], header="day;time") == [10, 86410]


@pytest.mark.parametrize("step", [1, -1])
def test_a_day_that_starts_past_24_00_is_asked_about(step):
    cells, header = ["2026-03-04;23:50", "2026-03-05;24:10"][::step], "date;time"
    assert "the time is past 24:00" in question(*cells, header=header)
    assert times(*cells, header=header, traffic__columns__date="") == [0, 1200]
    assert times(*cells, header=header, traffic__columns__date="date") == [0, DAY + 1200]


def test_a_day_may_run_on_past_24_00():
    cells = "2026-03-04;23:50", "2026-03-04;24:10", "2026-03-05;08:00"
    assert times(*cells, header="date;time", traffic__columns__date="date") == [0, 1200, 29400]
    assert times(*cells[:2], header="date;time") == [0, 1200]


def test_an_empty_date_past_midnight_is_a_bad_row():
    assert "line 3: the date is empty" in question("2026-03-04;23:58", ";00:02", header="date;time")
    assert times("2026-03-04;08:01", ";08:00", header="date;time") == [0, 60]


@pytest.mark.parametrize("row", ["2026-03-05,,,", "2026-03-05,07:00,1,1"])
def test_a_date_holds_for_the_rows_below_even_if_its_own_brings_nobody(row):
    text = f"date,time,from,to\n2026-03-04,07:30,1,4\n{row}\n,07:31,1,5"
    assert rows(text, traffic__skip_bad_rows=True) == [(0, 1, 4), (DAY + 60, 1, 5)]


def test_a_short_year_that_comes_first_is_refused():
    assert "seem to start with the year" in question("26-03-04 07:30", "26-03-05 07:30")
    assert times("31-12-25 07:30", "01-01-26 07:30") == [0, DAY]
    assert "write a date-time" in question("2603040730")


@pytest.mark.parametrize(
    ("header", "cells", "seconds"),
    [
        ("time", ["7 AM", "7:01 AM"], 60),
        ("time", ["07:30:05Z", "07:31:05Z"], 60),
        ("time", ["30:05.2", "31:05.2", "31:06"], 60.8),
        ("time", ["0 days 07:30:05", "1 days 07:30:05"], DAY),
        ("time;AM/PM", ["11:58;AM", "1:01;pm", "13:02;PM"], 64 * 60),
        ("time;AM/PM", ["11;AM", "1;PM"], 2 * 3600),
        ("time;AM/PM", ["3/14/2026 7:30;AM", "3/14/2026 8:30;PM"], 13 * 3600),
        ("date;time", ["2026-03-04;1900-01-01 07:30:00", "2026-03-05;1900-01-01 07:30:00"], DAY),
        ("date;time", ["2026-03-04;1899-12-30 07:30:00", "2026-03-05;1899-12-30 07:30:00"], DAY),
        ("Time (hhmm)", ["0759", "800"], 60),
        ("time (hh.mm)", ["07.29", "7.3"], 60),
    ],
)
def test_a_clock_time_as_people_write_it(header, cells, seconds):
    assert times(*cells, header=header)[-1] == seconds


@pytest.mark.parametrize(
    ("cells", "layout"),
    [(["0759", "0800"], "hhmm"), (["075905", "080005"], "hhmmss"), (["07.59", "08.00"], "hh.mm")],
)
def test_clock_times_without_colons_are_asked_about(cells, layout):
    assert f"`time ({layout})`" in question(*cells)
    assert times(*cells, header=f"time ({layout})") == [0, 60]
    assert times(*cells, traffic__time_unit="seconds") == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "last", "message"),
    [
        (["12:59", "1:01"], 718 * 60, "goes back from 12:59:00 to 01:01:00"),
        (["23:59", "00:01"], DAY - 120, "goes back from 23:59:00 to 00:01:00"),
        (["59:47.0", "01:03.0"], 3524, "goes back from 00:59:47 to 00:01:03"),
        (["00:05", "35:47", "59:10"], 59 * 3600 + 300, "`time (mm:ss)`"),
    ],
)
def test_times_that_may_be_meant_as_they_stand_get_a_warning(cells, last, message):
    assert times(*cells)[-1] == last
    assert message in doubt(*cells)


@pytest.mark.parametrize(
    ("cells", "layout", "span"),
    [
        (["1730", "1805"], "hhmm", 2100),
        (["730", "1005"], "hhmm", 9300),
        (["1730.0", "1805.0"], "hhmm", 2100),
        ([str(100 * hour) for hour in range(24)], "hhmm", 23 * 3600),
        (["73005", "80000"], "hhmmss", 1795),
        (["17.30", "18.05"], "hh.mm", 2100),
        (["17,30", "18,05"], "hh.mm", 2100),
        (["7", "7.3", "8"], "hh.mm", 3600),
    ],
)
def test_numbers_that_may_be_clock_times_or_seconds_get_a_warning(cells, layout, span):
    assert f"`time ({layout})`, or else set traffic.time_unit" in doubt(*cells)
    assert times(*cells, header=f"time ({layout})")[-1] == span
    assert times(*cells)[-1] == float(cells[-1].replace(",", "."))
    assert read(table(cells, "time"), traffic__time_unit="seconds").warnings == ()


@pytest.mark.parametrize(
    "cells",
    [
        *([0, 600, 1230], [120, 300], [100, 400, 500], [1730, 1775], [1730, 2530]),
        *([0.25, 7.25], [1.2, 7.3], [2.5, 10], [7.3, 7.75]),
    ],
)
def test_seconds_that_no_clock_would_show_get_none(cells):
    assert read(table(cells, "time")).warnings == ()


def test_a_number_beside_am_or_pm_is_not_taken_for_seconds():
    cells = "11.30;AM", "1.05;PM"
    assert "`time (hh.mm)`" in question(*cells, header="time;AM/PM")
    assert times(*cells, header="time (hh.mm);AM/PM") == [0, 95 * 60]
    assert times("5;AM", "80;AM", "90;AM", header="time;AM/PM") == [5, 80, 90]


@pytest.mark.parametrize("header", ["minutes;seconds", "Hour;Seconds"])
def test_a_time_in_several_columns_gets_a_warning(header):
    assert "join the parts in one column" in doubt("7;30", "8;15", header=header)


def test_many_numbers_that_all_end_below_60_are_asked_about():
    assert "`time (hhmm)`" in question(*range(1745, 1760), *range(1800, 1810))
    assert times(*range(1745, 1770))[-1] == 1769


def test_a_log_with_the_latest_row_first_has_no_clock_that_wraps():
    assert read(table(["17:00:30", "08:00:10", "07:59:05"], "time")).warnings == ()


def test_hours_that_look_like_a_clock_are_asked_about():
    assert "`time (hhmm)`" in question("0759", "0800", header="Time (hrs)")


def test_a_column_of_am_and_pm_holds_nothing_else():
    assert "'7' is neither AM nor PM" in question("7:30;7", header="time;AM/PM")


def test_am_and_pm_under_another_name_get_a_warning():
    assert "name it AM/PM" in doubt("7:30;AM", "7:31;PM", header="time;shift")


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [("Mon", "Tue", 1), ("Friday", "Monday", 3), ("1", "2", 1), ("31-Mar", "2-Apr", 2)],
)
def test_days_that_come_in_order_need_not_be_dates(first, second, days):
    cells = (f"{first};08:00", f"{second};07:00", ";07:01")
    file = read(table(cells, "Day;Time"), traffic__start="07:59")
    assert [time / 1e6 for time in file.arrivals.times] == [
        60,
        days * DAY - 3540,
        days * DAY - 3480,
    ]
    assert file.warnings == ()


def test_a_weekday_that_comes_again_is_refused():
    cells = [f"{day};08:00" for day in ("Mon", "Wed", "Fri", "Mon")]
    assert "'Mon' is not a date" in question(*cells, header="Day;Time")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("date;time", ["2026-03-04;12:59", "2026-03-04;1:01"]),
        ("time", ["3/14/2026 12:59", "3/14/2026 1:01"]),
    ],
)
def test_a_date_does_not_hide_a_clock_that_goes_back(header, cells):
    assert "goes back from 12:59:00 to 01:01:00" in doubt(*cells, header=header)


def test_one_day_need_not_be_a_date():
    assert times("Monday;08:00", ";08:01", header="Day;Time") == [0, 60]
    assert times("2026-03-04;5", "2026-03-04;9", header="Date;Time") == [5, 9]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["4 \u017fep 2026;08:00", "5 Sep 2026;08:01"], "ep 2026' is not a date"),
        (["Tue;08:00", "Mon;08:01"], "line 2: 'Tue' is not a date"),
        (["31;08:00", "1;08:01"], "all rows would fall on one day"),
        (["28-Feb;08:00", "1-Mar;08:01"], "all rows would fall on one day"),
        ([";08:00", "2026-03-04;08:01", "2026-03-05;08:01"], "line 2: the date is empty"),
        (["2026-03-04;08:01", ";08:00", "2026-03-05;08:01"], "line 3: the date is empty"),
    ],
)
def test_days_that_cannot_be_told_apart_are_refused_unless_a_key_says_so(cells, message):
    assert message in question(*cells, header="Day;Time")
    assert times(*cells, header="Day;Time", traffic__columns__date="")[-1] == 60


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["46084.31637731481"], 0),
        (["46084.31637731481", "46085.31649305556"], DAY + 10),
        (["46084.31638", "46084.31649"], 10),
        (["46084.25", "46084.5"], DAY / 4),
        (["46084.31637731", "46184.31637731"], 100 * DAY),
        (["0.31637731", "0.31649306"], 10),
        (["0,31637731"], 0),
        (["0.0625", "0.125"], 5400),
        (["0.99930556", "1.00069444"], 120),
    ],
)
def test_a_spreadsheet_s_days_are_asked_about(cells, seconds):
    assert 'set traffic.time_unit = "days"' in question(*cells)
    assert times(*cells, traffic__time_unit="days")[-1] == seconds
    as_seconds = round(float(cells[-1].replace(",", ".")), 6)
    assert times(*cells, traffic__time_unit="seconds")[-1] == as_seconds
    assert times(*cells, header="time (s)")[-1] == as_seconds


@pytest.mark.parametrize(
    "seconds",
    [[0.5], [0.25, 0.5, 0.125], [0.5, 1.25], [0.123456, 7.654321], [46084.5, 46090], [45000] * 2],
)
def test_plain_seconds_stay_seconds(seconds):
    assert times(*seconds) == sorted(seconds)


def test_days_go_with_a_column_of_dates_and_a_start():
    keys = {"traffic__time_unit": "days", "traffic__start": "2026-03-04 07:00"}
    assert times("46085;0.3125", "46086;0.3125", header="date;time", **keys) == [1800, DAY + 1800]


@pytest.mark.parametrize("cell", ["1,200.5", "1.200,5", "1\N{NO-BREAK SPACE}200,5", "1'200.5"])
def test_thousands_that_cannot_be_decimals(cell):
    assert times(cell) == [1200.5]
