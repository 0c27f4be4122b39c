import json
import re

import pytest

from controller import InputError, load_config, simulate
from controller.events.trace_file import TraceFile
from controller.observe.summary_text import summary_text
from controller.report.run_page import run_page
from controller.run.replay import Replay
from tests.traffic.reading import CLEAN, lines, read, refusal, rows, warning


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
        "time|from|to\n0|1|4\n1.5|5|3\n1.5|2|1\n60|1|2",
        "60,1,2\n1.5,5,3\n0,1,4\n1.5,2,1\n",
        "Survey, east wing, Monday\n\nTIME,Origin,Destination\n0,1,4\n1.5,5,3,2,1\n60,1,2\n",
        "Survey from 7:30 to 9:30\ntime\tfrom\tto\n0\t1\t4\n1.5\t5\t3\t2\t1\n60\t1\t2",
        "2025\ntime,origin,destination\n0,1,4\n1.5,5,3,2,1\n60,1,2\n",
        "sep=;\n#;To;Note;From;Time (s)\n#1;4;a, b;1;0\n#2;3;;5;1,5\n#3;1;;2;1,5\n#4;2;;1;60\n",
        "time,origin,destination,note\n0,1,4\n# lunch, early, peak\n1.5,5,3\n1.5,2,1\n60,1,2",
        "0E+00,1E+00,04\n1\uff0e5,\uff15,3,2,1\n6.0E+01,1,2\n",
        "```csv\ntime,from,to\n0,1,4\n1.5,5,3,2,1\n\ufefftime,from,to\n60,1,2\n```\n",
        "Date,2026-03-04,East\nTime,From,,\ntime,from,to\n0,1,4\n1.5,5,3,2,1\n60,1,2\n",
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
        ("x,1,2\n0,1,2", "line 1: 'x' is not a time"),
        ("nan,1,2", "not a time"),
        ("1e99,1,2", "past the limit"),
        ("01/02/2025,1,2", "a date with no time of day"),
        ("5,1,2\n07:30,1,2", "line 2: '07:30' is a clock time, but the usual time here is seconds"),
        ('5,1,2\n"1,234",1,2', "line 2: '1,234' could be a decimal or have a thousands"),
        ("0,5;1;2\n1.234;1;2", "line 2: '1.234' could be a decimal"),
        ("time,origin,floor\n0,1,2", "line 1: the header has no column for the destination"),
        ("origin,time,destination\n1,0,2,3", "line 2: the row has 4 cells"),
        ("0,1,2\n#VALUE!,1,2", "line 2: '#VALUE!' is not a time"),
        (
            "When,Floor,Goal,Persons,Bags\n10,1,4,2,1",
            "line 1: the header has no column for the time",
        ),
        ("0/1/2/3", "line 1: the header has no column for the time"),
        ("Zeit,from,to\n5,1,4", "line 1: the header has no column for the time"),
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


def test_a_floor_called_like_a_direction_makes_no_survey():
    assert rows("0,Entrance,1", building__floors=["Entrance", "1"]) == [(0, 1, 2)]


def test_named_floors():
    floors = ["-1", "Sky Lobby", "1", "=A1"]
    assert rows("0,-1,sky lobby\n0,1.0,'=A1", building__floors=floors) == [(0, 1, 2), (0, 3, 4)]


@pytest.mark.parametrize(
    "text",
    [
        '0,1,4\n# Monday, "wet day\n1.5,5,3,2,1\n# no longer wet"\n60,1,2',
        'time,from,to,note\n0,1,4,"a ""big""\n\n# pram"\n1.5,5,3\n1.5,2,1\n60,1,2,"pram',
        'time,from,to,note\n0,1,4,"left at\n7:30, 2 bags, 1 pram, wet"\n1.5,5,3\n1.5,2,1\n60,1,2',
    ],
)
def test_a_quote_swallows_no_rows(text):
    assert rows(text) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        'time,from,to,note\n0,1,4,"wheelchair\n1.5,5,3\n1.5,2,1\n60,1,2,"pram',
        'time,from,to,note\n0,1,4,"wheelchair\n1.5,5,3,"pram"\n1.5,2,1,""\n60,1,2',
        'time,note,from,to\n0,"wheelchair,1,4\n1.5,,5,3\n1.5,,2,1\n60,"pram,1,2',
        '0,1,4\n#Monday, "wet day\n1.5,5,3,2,1\n60,1,2',
        'time,from,to,note\n1.5,5,3,"see\n9,1,2"\n1.5,2,1',
        'time,direction,note\n1,in,"pram\n2,out',
    ],
)
def test_a_quote_with_rows_inside_is_refused(text):
    assert "line 2: a quote opens here" in refusal(text)


def test_an_open_quote_in_a_large_file_is_refused_at_its_line():
    message = refusal('t,from,to,note\n0,1,4,"pram\n' + "1,1,2\n" * 30_000)
    assert "line 2: field larger than field limit (131072); is a quote left open?" in message


def test_two_stray_quotes_round_rows_are_refused_even_when_bad_rows_are_skipped():
    text = 'time,from,to,note\n0,1,4,pram\n1,1,5,"\n2,1,6,"\n'
    assert "line 3: a quote opens here" in refusal(text, traffic__skip_bad_rows=True)


@pytest.mark.parametrize(
    "text",
    [
        'note,time,from,to / staff,5,1,2 / ",10,1,6 / ",20,1,5 / x,40,1,3',
        'note,time,from,to / staff,5,1,2 / "wheelchair,10,1,6 / tv 50",20,1,5',
        'time,note,from,to / 5,staff,1,2 / 10,",1,6 / 20,",1,5',
    ],
)
def test_a_quote_before_the_floors_does_not_swallow_its_own_row(text):
    assert "line 3: a quote opens here" in refusal(lines(text))


def test_a_first_cell_may_have_several_lines():
    assert rows('note,time,from,to\n"pram, 2 bags\nwet",10,1,6') == [(10, 1, 6)]


def test_a_hash_with_a_space_is_a_comment_and_without_one_an_id():
    assert rows(lines("id,time,from,to / # 2,20,1,5 / #12,30,1,6")) == [(30, 1, 6)]


def test_a_hash_before_only_some_ids_gets_a_warning():
    assert "(1 here, from line 3)" in warning(lines("id,time,from,to / 1,10,1,4 / #2,20,1,5"))
    assert read(lines("id,time,from,to / #1,10,1,4 / #2,20,1,5")).warnings == ()


@pytest.mark.parametrize("title", ["Survey date,2026-03-04,from,07:00,to,09:00", "Cars,4,10,2"])
def test_a_title_with_numbers_does_not_hide_the_header(title):
    text = f"{title}\ntime,destination,origin\n5,4,1"
    assert (rows(text), warning(text)) == ([(5, 1, 4)], "a.csv, line 1: taken as a title")


def test_a_stray_first_time_is_the_bad_row():
    text = lines("30,1,2 / 07:30,1,4 / 07:31,1,5")
    assert "line 1: '30' is seconds" in refusal(text)
    assert rows(text, traffic__skip_bad_rows=True) == [(0, 1, 4), (60, 1, 5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,from,to / 5,1,4,wheelchair", "have the header name every column"),
        ("time,from,to / 5,1,4,,note", "have the header name every column"),
        ('"time" "from" "to" / "1" 10 1 4', "have the header name every column"),
        ("time,from,to,count / 5,1,4,5 / ,,,5", "no time and no floors; if it holds sums"),
        ("07.30.05,1,4", "write it with colons"),
        ("time,from,to / 5,1,4 / ,1,5", "line 3: the time is empty"),
        ("2026/03/04 7:30:05 AM EST,1,4", "the time zone EST is not known by name"),
        ('time,from,to / 5,1,2 / 10,",6 / 20,",5', "line 3: a quote opens here"),
    ],
)
def test_a_refusal_names_the_real_cause(text, message):
    assert message in refusal(lines(text))
    assert "building.floors" not in refusal(lines(text))


def test_another_header_is_not_skipped_as_a_bad_row():
    text = lines("time,from,to / 10,1,4 / time,to,from / 20,5,1")
    assert "line 3: another header starts here" in refusal(text, traffic__skip_bad_rows=True)


def test_lines_are_counted_through_a_cell_of_several():
    assert "line 5: there is no floor '11'" in refusal('t,from,to,x\n0,1,2,"a\nb\nc"\n1,1,11')


@pytest.mark.parametrize(
    "text",
    [
        "0 1 4\n  1.5   5 3  2 1\n# at 7 or 8\n60\t1 2",
        "0 1 4\n1,5 5 3 2 1\n60 1 2",
        "0,0 1 4\n1,5 5 3 2 1\n60,0 1 2",
        'Time (s) From To Note\n0 1 4 "a pram"\n1.5 5 3\n1.5 2 1 dog\n60 1 2',
        "7:30 AM 1 4\n7:30:01.5 AM 5 3 2 1\n7:31 AM 1 2",
        "4 Mar 2026 07:30 1 4\n4 Mar 2026 07:30:01.5 5 3 2 1\n4 Mar 2026 07:31 1 2",
        "0 days 07:30:00 1 4\n0 days 07:30:01.5 5 3 2 1\n0 days 07:31:00 1 2",
        "2026-03-04 07:30-05:00 1 4\n2026-03-04 12:30:01.5+00:00 5 3 2 1\n2026-03-04 12:31Z 1 2",
        "id time from to\n#1 0 1 4\n#2 1.5 5 3\n# 3 9 5 3\n#4 1.5 2 1\n#5 60 1 2",
        "time AM/PM from to\n7:30 AM 1 4\n7:30:01.5 AM 5 3\n7:30:01.5 AM 2 1\n7:31 AM 1 2",
        "day time from to\nMon 07:30 1 4\nMon 07:30:01.5 5 3\nMon 07:30:01.5 2 1\nMon 07:31 1 2",
        "date time from to\n2026-03-04 23:59 1 4\n2026-03-04 23:59:01.5 5 3\n"
        "2026-03-04 23:59:01.5 2 1\n2026-03-05 00:00 1 2",
    ],
)
def test_cells_may_be_separated_by_spaces(text):
    assert rows(text) == CLEAN


def test_between_spaces_a_missing_cell_does_not_shift_the_others():
    assert "line 3: the row has 4 cells" in refusal("id time from to bags\n1 0 1 4 2\n5 2 3 1")


@pytest.mark.parametrize(
    ("text", "keys", "line", "arrivals"),
    [
        ("0,0,9", {}, "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]", [(0, 1, 10)]),
        ("0,0,3", {"building__floors": 3}, "[0, 1, 2, 3]", [(0, 1, 4)]),
        ("0,-2,1", {"building__floors": 3}, "[-2, -1, 0, 1, 2, 3]", [(0, 1, 4)]),
        ("0,11,12", {}, "12", [(0, 11, 12)]),
    ],
)
def test_a_missing_floor_gets_the_line_that_would_fit(text, keys, line, arrivals):
    assert refusal(text, **keys).endswith(f"\nbuilding.floors = {line}")
    assert rows(text, building__floors=json.loads(line)) == arrivals


@pytest.mark.parametrize(
    "text", ["P1,0,1,4", "1,0,1,4", "14:05:15.0 2 Up 4", "2026-03-04,07:30,1,4", "a,0,1,4,2"]
)
def test_other_columns_without_a_header_are_told_to_get_one(text):
    assert "add a header" in refusal(text)


@pytest.mark.parametrize("last", ["Total,,,", "TOTAL:,3,4,9", ",Total,,", "Total people: 2"])
def test_a_total_row_is_left_out_even_if_its_sums_look_like_a_trip(last):
    text = f"id,time,from,to\na,1,1,4\nb,2,3,5\n{last}"
    assert rows(text) == [(1, 1, 4), (2, 3, 5)]
    assert warning(text) == "a.csv: rows of totals are left out (1 here, from line 4)"


@pytest.mark.parametrize("sums", ["14,9", "1,2"])
def test_a_total_row_needs_no_header(sums):
    assert rows(f"1,6,4\n2,8,5\nTotal,{sums}") == [(1, 6, 4), (2, 8, 5)]


def test_a_floor_may_be_called_like_a_total():
    assert rows("from,to,time\nSum,G,5", building__floors=["G", "Sum"]) == [(5, 2, 1)]


def test_all_bad_rows_are_reported_at_once():
    *shown, last = refusal("0,1,2\n" + "1,3,3\n" * 25).split("\n")
    assert [each.split(":")[0] for each in shown] == [f"a.csv, line {n}" for n in range(2, 22)]
    assert last.startswith("25 bad rows (the first 20 are shown)")
    assert "traffic.skip_bad_rows = true" in last


def test_a_bad_row_is_skipped_whole_and_does_not_set_time_0():
    file = read("07:00,1,2,1,11\nnoon,1,2\n07:30,1,2\n07:31,2,1", traffic__skip_bad_rows=True)
    assert (list(file.arrivals), file.skipped_rows) == ([(0, 1, 2), (60_000_000, 2, 1)], 2)
    assert "a.csv: skipped 2 bad rows" in file.warnings


def test_a_tick_model_reports_and_skips_its_own_bad_rows_with_the_rest():
    text, keys = "1,1,2\n1.5,1,2\n2,1,11\n1,3,4\n3,2,1", {"model": "request_queue"}
    assert re.findall(r"line (\d)", refusal(text, **keys)) == ["2", "3", "4"]
    assert rows(text, traffic__skip_bad_rows=True, **keys) == [(1, 1, 2), (3, 2, 1)]


def test_a_file_with_only_bad_rows_is_not_skipped():
    assert "1 bad row. Correct the file." in refusal("0,1,1", traffic__skip_bad_rows=True)


@pytest.mark.parametrize("text", ["", "\n# later\n", "time,origin,destination\n"])
def test_a_file_with_no_rows_does_not_pass_without_a_word(text):
    assert (warning(text), read(text).duration) == ("a.csv holds no arrivals", 0)
    assert read(text, duration=60).warnings == ("a.csv holds no arrivals",)


def test_skipped_rows_are_in_the_summary_the_report_and_the_replay(tmp_path):
    (tmp_path / "a.csv").write_text("1,1,2\n2,1,1\n3,9,1\n")
    keys = {"traffic.path": tmp_path / "a.csv", "traffic.skip_bad_rows": True, "duration": 5}
    with pytest.warns(UserWarning):
        summary = simulate(load_config("three_floor", keys), trace=tmp_path / "t").summary
    assert (summary.people.arrived, summary["skipped_rows"]) == (1, 2)
    sentence = "Bad rows skipped in the arrivals file: 2."
    assert sentence in summary_text(summary, load_config("three_floor", keys))
    (tmp_path / "a.csv").unlink()
    assert sentence in "".join(run_page(TraceFile.open(tmp_path / "t"), "title"))
    replay = Replay(TraceFile.open(tmp_path / "t"), {})
    replay.run("inline")
    assert (replay.difference, replay.matched > 5) == (None, True)
