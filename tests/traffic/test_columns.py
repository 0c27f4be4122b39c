import pytest

from tests.traffic.reading import lines, read, refusal, rows, warning


@pytest.mark.parametrize(
    "header",
    [
        "call_time,origin,destination,arrival_time",
        "pressed_at,origin,destination,arrival_time",
        "departure,from,to,arrival",
        "Timestamp,From,To,Time",
    ],
)
def test_where_several_columns_could_be_the_time_a_key_chooses(header):
    text, first = f"{header}\n10,1,5,40", header.partition(",")[0]
    assert f"traffic.columns.time = '{first}'" in refusal(text)
    assert rows(text, traffic__columns__time=first.upper()) == [(10, 1, 5)]


@pytest.mark.parametrize(
    "header",
    [
        "time,origin,destination,arrival_time",
        "arrival_time,origin,destination,wait_time",
        "time,from,to,source",
        "time,source,target,floor",
        "ArrivalTime,StartFloor,DestinationFloor,Id",
        "time_s,floor,car button,direction",
    ],
)
def test_a_header_that_leaves_no_doubt_is_read(header):
    assert rows(f"{header}\n10,1,5,40") == [(10, 1, 5)]


@pytest.mark.parametrize("name", ["boarding_time", "spawn", "created", "start", "tick"])
def test_an_arrival_after_setting_out_is_asked_about(name):
    text = f"{name},arrival_time,from,to\n5,40,1,4"
    assert f"traffic.columns.time = '{name}'" in refusal(text)
    assert rows(text, traffic__columns__time=name) == [(5, 1, 4)]
    assert rows(text, traffic__columns__time="arrival_time") == [(40, 1, 4)]
    assert rows(f"{name},arrival_time,from,to\n45,40,1,4") == [(40, 1, 4)]


@pytest.mark.parametrize("stamp", ["3/14/2026 9:00:01", "2026-03-04T09:00:00"])
def test_a_time_stamp_is_not_taken_for_the_arrival_beside_an_earlier_time(stamp):
    text = lines(f"Timestamp,Seen,From,To / {stamp},07:30,1,2")
    assert "traffic.columns.time = 'Seen'" in refusal(text)
    assert read(text, traffic__columns__time="Timestamp").warnings == ()


def test_an_earlier_time_beside_a_plain_one_gets_a_warning():
    text = "time,x,from,to / 2026-03-04T09:00:00,07:30,1,2 / 2026-03-04T09:00:40,07:50,1,2"
    assert "but 'x' is earlier" in warning(lines(text))
    first, second = rows(lines(text))
    assert second[0] - first[0] == 40


@pytest.mark.parametrize(
    "text",
    [
        "arrival_time,from,to,response_time / 0,1,4,12 / 60,1,4,9",
        "arrival time,from,to,time period / 0,1,4,morning / 60,1,4,morning",
        "arrival_time,from,to,request,car / 0,1,4,1,2 / 60,1,4,2,1",
        "timestamp,from,to,updated_at / 2026-03-04T07:30,1,4,2026-03-04T09:00"
        " / 2026-03-04T07:31,1,4,2026-03-04T09:00",
        "time,from,to,wait / 07:30,1,4,00:00:05 / 07:31,1,4,00:01:10",
        "timestamp (hh.mm),from,to,car / 07.30,1,4,3 / 07.31,1,4,2",
        "time,from,to,date / 0,1,4,2026-03-04 07:30 / 60,1,4,2026-03-04 07:31",
        "timestamp,from,to,issued / 2026-03-04T07:30,1,4,2021-01-04T09:00"
        " / 2026-03-04T07:31,1,4,2024-06-04T09:00",
        "time,from,to,badge / 0,1,4,46084 / 60,1,4,41007",
        "time,from,to,hired / 07:30,1,4,2019-01-03 / 07:31,1,4,2020-05-01",
        "time,from,to,day / 07:30,1,4,Mon / 07:31,1,4,mon",
        "arrival_time,round,from,to / 0,1,1,4 / 60,1,1,4",
        "time,from,to,day,weekday / 0,1,4,1,Mon / 60,1,4,1,Mon",
        "time,origin1,destination1,origin2,destination2 / 0,1,4,, / 60,1,4,,",
    ],
)
def test_other_columns_that_change_nothing_are_passed_over(text):
    assert rows(lines(text)) == [(0, 1, 4), (60, 1, 4)]
    assert read(lines(text)).warnings == ()


def test_a_column_s_name_may_be_a_number():
    assert rows("time,2,1\n5,4,3", traffic__columns={"origin": 1, "destination": 2}) == [(5, 3, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "Arrival time   Origin floor   Destination   Group size / 10 1 4 2",
        "call time from to count / 10 1 4 2",
        "call time (s) from to count / 10 1 4 2",
        "call time # from to count / 10 7 1 4 2",
        "Cars 1 2 3 4 5 / call time from to count / 10 1 4 2",
    ],
)
def test_a_name_of_two_words_between_spaces(text):
    assert rows(lines(text)) == [(10, 1, 4)] * 2


def test_of_two_headers_among_the_rows_the_second_is_refused():
    text = lines("id,time,from,to / a,1,1,4 / id,time,to,from / b,2,5,1")
    assert "line 3: another header starts here" in refusal(text)


def test_numbered_pairs_are_read_or_else_named_in_a_warning():
    header = "time,origin,destination,origin2,destination2"
    assert rows(f"{header}\n10,1,4,2,5\n20,3,1,,") == [(10, 1, 4), (10, 2, 5), (20, 3, 1)]
    assert "'to 2' is not read" in warning("time,from,to,to 2\n10,1,4,5")


@pytest.mark.parametrize("model", ["collective", "rounds", "state_machine"])
def test_a_key_names_columns_in_any_language(model):
    columns = {"time": "Zeit", "origin": "Von", "destination": "Nach", "count": "Anzahl"}
    text = "Nach;Anzahl;Von;Zeit\n5;2;1;10"
    assert rows(text, traffic__columns=columns, model=model) == [(10, 1, 5)] * 2


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("time,from,to\n0,1,2", {"count": "n"}, "no column named 'n'; correct traffic.columns"),
        ("0,1,2", {"time": "when"}, "found no header with the names in traffic.columns"),
        ("time,a,b\n0,1,2", {"origin": "a", "destination": "a"}, "names one column twice"),
        ("time,from,to,time\n0,1,2,3", {}, "two columns named 'time'"),
        ("time,source,from floor,to\n0,1,2,3", {}, "origin could be 'source' or 'from floor'"),
        ("time,from,to,count,people\n0,1,2,3,4", {}, "count could be 'count' or 'people'"),
    ],
)
def test_columns_that_are_missing_or_in_doubt_are_refused(text, columns, message):
    assert message in refusal(text, traffic__columns=columns)


@pytest.mark.parametrize("name", ["Count", "Persons", "No. of passengers", "group_size"])
def test_a_count_is_so_many_people(name):
    text = f"time,from,to,{name}\n9,1,2,2.0\n5,3,4,0\n1,5,6,1"
    assert rows(text) == [(1, 5, 6), (9, 1, 2), (9, 1, 2)]
    assert len(rows(text, traffic__columns__count="")) == 3


@pytest.mark.parametrize("count", ["", "-1", "1.5", "two", "inf", "1.000"])
def test_a_count_that_is_no_number_of_people_is_refused(count):
    assert f"line 3: the count '{count}'" in refusal(f"t,from,to,count\n0,1,2,2\n1,1,2,{count}")


@pytest.mark.parametrize("one", ["1", "1.0"])
def test_an_empty_count_among_ones_is_not_taken_for_one(one):
    text = f"time,from,to,count\n0,1,4,{one}\n60,1,4,"
    assert 'traffic.columns.count = ""' in refusal(text)
    assert rows(text, traffic__columns__count="") == [(0, 1, 4), (60, 1, 4)]


def test_a_column_of_counts_that_was_never_filled_in_is_passed_over():
    assert rows("t,from,to,count\n0,1,2,\n1,2,1,") == [(0, 1, 2), (1, 2, 1)]


def test_a_huge_count_is_refused_before_anyone_is_made():
    text = "t,from,to,count\n0,1,2,1\n0,1,2,99999999999"
    assert "line 3: more than the limit" in refusal(text, traffic__skip_bad_rows=True)


@pytest.mark.parametrize(
    "name", ["People waiting", "Riders", "num_riders", "Batch size", "Occupants", "Pers."]
)
def test_a_column_that_may_be_a_count_is_not_passed_over_in_silence(name):
    assert f"the column '{name}' is not read" in warning(f"time,from,to,{name}\n0,1,2,3")


def test_a_count_that_numbers_the_rows_is_asked_about():
    text = lines("Count,time,from,to / 1,10,1,4 / 2,20,1,5 / 3,30,1,5")
    assert "seems to number the rows" in refusal(text)
    assert len(rows(text, traffic__columns__count="")) == 3
    assert len(rows(text, traffic__columns__count="Count")) == 6


@pytest.mark.parametrize("ids", ["1 2 3 4 5 6", "2 1 3 6 5 4", "101 102 104 105 106 108"])
def test_many_serial_numbers_are_no_counts(ids):
    text = "passengers,time,from,to\n" + "".join(f"{each},0,1,4\n" for each in ids.split())
    assert len(rows(text)) == 6
    assert "name it with traffic.columns.count" in warning(text)


def test_counts_may_differ_by_chance():
    text = lines("count,t,from,to / 2,0,1,4 / 3,1,1,4 / 1,2,1,4")
    assert len(rows(text)) == 6
    assert "seems to number the rows" in refusal(f"{text}\n4,3,1,4")


def test_passengers_names_are_no_count():
    assert rows("time,from,to,passengers\n10,1,4,Alice") == [(10, 1, 4)]
    assert len(rows(lines("time,from,to,passengers / 1,1,4,Al / 2,1,4,Bo / 3,1,4,12"))) == 3


@pytest.mark.parametrize(
    ("head", "cell"),
    [
        ("Time (min),from,to", "1.5"),
        ("time_ms,from,to", "90000"),
        ("time,from,to\nminutes,-,-", "1.5"),
        ("timeMs,from,to", "90000"),
        ("ArrivalTimeMinutes,from,to", "1.5"),
        ("Time (minutes after 8am),from,to", "1.5"),
        ("Time [min since start],from,to", "1.5"),
        ("time (minute),from,to", "1.5"),
        ("time (hour),from,to", "0.025"),
        ("Time (m),from,to", "1.5"),
        ("time (us),from,to", "90000000"),
        ("time (s past the hour),from,to", "90"),
        ("time (mS),from,to", "90000"),
        ("time (min:sec),from,to", "1:30"),
        ("time (m:ss),from,to", "1:30"),
        ("# time (mm:ss) from to", "1:30"),
        ("time (hhmmss),from,to", "130"),
        ("Time [mm:ss],from,to", "01:30"),
    ],
)
def test_the_header_may_give_the_unit_of_time(head, cell):
    zero = "00:00" if ":" in cell else "0"
    assert rows(f"{head}\n{zero},2,1\n{cell},1,2") == [(0, 2, 1), (90, 1, 2)]


@pytest.mark.parametrize(("name", "seconds"), [("Minutes since 8", 300), ("since 8 a.m.", 5)])
def test_the_unit_may_stand_anywhere_in_the_name(name, seconds):
    assert rows(f"{name},from,to\n5,1,2", traffic__columns__time=name) == [(seconds, 1, 2)]


@pytest.mark.parametrize(
    "unit",
    ["ns", "1/10 s", "100 ms", "tenths of a second", "min.sec", "since previous", "since 8 a.m."],
)
def test_a_unit_that_is_not_known_is_asked_about(unit):
    text = f"time ({unit}),from,to\n5,1,2"
    assert "traffic.time_unit" in refusal(text)
    assert rows(text, traffic__time_unit="seconds") == [(5, 1, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "# time,origin,destination,count,car\n2,1,4,2,3",
        "# time_ms,origin,destination\n2000,1,4,1,4",
        "# time,origin,destination,id,car\n2,1,4,1,2\n2,1,4,2,3",
        "# id,time,origin,destination,car,note\n1,2,1,4,3\n2,2,1,4,3",
        "# id time origin destination car\n1 2 1 4 2\n2 2 1 4 3",
        "# time, origin, destination, origin, destination, ...\n2,1,4,1,4",
        "# time, origin, destination, more pairs\n2,1,4,1,4",
        "# origin,destination,time\n1,4,2\n1,4,2\n",
        "# Monday\n# origin destination time\n# east wing\n1 4 2\n1 4 2\n",
        "Tower A\n# origin,destination,time\n1,4,2\n1,4,2",
        "# wet\n" * 200 + "# origin,destination,time\n1,4,2\n1,4,2",
        "#time,from,to,count\n2,1,4,2\n",
        "# time, from, to, from2, to2\n2,1,4,1,4\n",
        "# origin destination time\n1,4,2\n1,4,2",
        "# Columns: origin,destination,time\n1,4,2\n1,4,2",
        "# time, from, to, then further pairs, if any\n2,1,4,1,4",
        "# from to time\n1.000e+00 4.000e+00 2.000e+00\n1.000e+00 4.000e+00 2.000e+00",
        "# time from to [from to]...\n2,1,4,1,4",
        "# time from to more pairs\n2,1,4,1,4",
        "# from, to, and when\n2,1,4,1,4\n",
    ],
)
def test_a_comment_that_names_the_columns_is_a_header(text):
    assert rows(text) == [(2, 1, 4)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "time, destination, origin / 5;4;1",
        "time;destination;origin / 5,4,1",
        "time destination origin / 5,4,1",
        "time destination origin bags pram note / 5 4 1",
        "time, destination, origin / 5 4 1",
        "time,destination,origin / 5\t4\t1",
        "time|destination|origin / 5,4,1",
    ],
)
def test_a_header_with_another_separator_is_still_the_header(text):
    assert (rows(lines(text)), read(lines(text)).warnings) == ([(5, 1, 4)], ())


@pytest.mark.parametrize(
    "text", ["when, to, from / 5;4;1", "Zeit,Nach,Von / 5,4,1", "# when, to, from / 5,4,1"]
)
def test_a_line_that_names_columns_is_never_a_title(text):
    assert "line 1: the header has no column for" in refusal(lines(text))


@pytest.mark.parametrize("row", ["5,1,4", "5 1 4"])
def test_a_sentence_is_a_title_though_it_has_the_words(row):
    text = f"Trips from the lobby to all floors over time\n{row}"
    assert (rows(text), warning(text)) == ([(5, 1, 4)], "a.csv, line 1: taken as a title")


@pytest.mark.parametrize("remark", ["# time in seconds", "Time in seconds", "# time in UTC"])
def test_a_remark_with_the_word_in_is_no_header_of_counts(remark):
    assert rows(f"{remark}\n0,1,4\n300,2,5") == [(0, 1, 4), (300, 2, 5)]


def test_a_title_that_may_be_a_header_is_told_how_to_be_none():
    assert "If the line is a title, put # before it." in refusal("Tower A,east,Monday\n5,1,4")
    assert rows("#Tower A,east,Monday\n5,1,4") == [(5, 1, 4)]


def test_serial_numbers_are_neither_days_nor_earlier_times():
    text = "id,request,arrival,from,to / 46084,1,10,1,4 / 46085,2,20,1,4 / 46086,3,30,1,4"
    assert (len(rows(lines(text))), read(lines(text)).warnings) == (3, ())


def test_a_byte_order_mark_below_the_first_line_hides_no_name():
    assert rows("\n\ufeffat,to,time\n2,4,3", traffic__columns__origin="at") == [(3, 2, 4)]


def test_a_missing_column_is_told_with_those_found_the_forms_and_the_key():
    assert refusal("at,to,time\n2,4,3").splitlines() == [
        "a.csv, line 1: the header has no column for the origin.",
        "Taken: 'time' as time, 'to' as destination.",
        "Not known: 'at'.",
        "A header must name one of these, in any order:",
        "  time, origin, destination   trips",
        "  time, direction             people who went IN or OUT",
        "  time, incoming, outgoing    counts for each period; one of the two is enough",
        "Rename the columns, or name them with traffic.columns.origin.",
    ]


def test_when_every_row_is_bad_the_columns_that_were_taken_are_named():
    message = refusal("start,time,end\n07:30,5,07:31")
    assert "Taken: 'time' as time, 'start' as origin, 'end' as destination." in message


@pytest.mark.parametrize("time", ["seconds", "date"])
def test_from_and_to_are_floors_beside_a_direction_unless_they_hold_times_of_day(time):
    assert rows(f"{time},from,to,direction\n10,1,4,in") == [(10, 1, 4)]


def test_a_survey_s_key_has_no_effect_on_trips():
    text = "time,from,to,Etage\n0,1,2,3"
    assert "traffic.columns.floor has no effect" in warning(text, traffic__columns__floor="Etage")
