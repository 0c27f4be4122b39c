import io
from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from controller import InputError, load_config, simulate
from controller.traffic import workbook as reader
from tests.traffic.reading import read, refusal, rows

HEADER = ["Time", "From", "To"]


def workbook(epoch=CALENDAR_WINDOWS_1900, time_format=None, **sheets):
    book = Workbook()
    book.epoch = epoch
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in table:
            sheet.append(row)
        for cell in sheet["A"] if time_format else ():
            cell.number_format = time_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(data, old, new, part="xl/worksheets/sheet1.xml"):
    """With a change in its XML, to be as another program would have saved it."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as before, ZipFile(file, "w") as after:
        assert old.encode() in before.read(part)
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old.encode(), new.encode()))
    return file.getvalue()


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize(
    ("cells", "start", "time_format"),
    [
        ([1.234, 61.234], None, None),
        ([time(7, 30, 1, 234000), time(7, 31, 1, 234000)], "07:30", None),
        ([timedelta(seconds=86341.234), timedelta(seconds=86401.234)], "23:59", None),
        ([86341.234 / 86400, 86401.234 / 86400], "23:59", "h:mm:ss"),
        (
            [datetime(2026, 3, 4, 23, 59, 1, 234000), datetime(2026, 3, 5, 0, 0, 1, 234000)],
            "2026-03-04 23:59",
            None,
        ),
    ],
)
def test_cells_of_numbers_times_and_dates(cells, start, time_format, epoch):
    data = workbook(epoch, time_format, a=[HEADER, [cells[0], 1, 4.0], [cells[1], "5", 3]])
    assert rows(data, traffic__start=start) == [(1.234, 1, 4), (61.234, 5, 3)]


def test_a_table_under_a_title_with_a_margin_dates_and_counts():
    table = [["Survey"], [], ["Date", *HEADER, "Count"], [date(2026, 3, 4), time(8), 1, 2, 2]]
    table.append([date(2026, 3, 5), time(0), 2, 1, 1])
    data = workbook(a=[[None, *row] for row in table])
    assert rows(data) == [(0, 1, 2), (0, 1, 2), (16 * 3600, 2, 1)]
    assert rows(workbook(a=[[], [None, 5, 1, 2]])) == [(5, 1, 2)]


def test_a_date_alone_is_no_time_but_midnight_is():
    message = refusal(workbook(a=[HEADER, [], [date(2026, 3, 4), 1, 2]]))
    assert "a.xlsx, sheet 'a', row 3: '2026-03-04' is a date with no time" in message
    assert rows(workbook(a=[HEADER, [datetime(2026, 3, 4), 1, 2]])) == [(0, 1, 2)]


def test_midnight_among_date_times_that_show_only_their_date():
    table = [HEADER, [datetime(2026, 3, 4, 23, 59), 1, 2], [datetime(2026, 3, 5), 2, 1]]
    assert rows(workbook(time_format="yyyy-mm-dd", a=table)) == [(0, 1, 2), (60, 2, 1)]


def test_the_sheet_with_the_arrivals_is_found_or_asked_for():
    monday, tuesday = [HEADER, [1, 1, 2]], [HEADER, [2, 3, 4]]
    file = read(workbook(notes=[["Read me"]], hidden=tuesday, sums=[[1, 2, 3]], monday=monday))
    assert list(file.arrivals) == [(1_000_000, 1, 2)]
    assert file.warnings == ("a.xlsx, sheet 'sums' is not read; traffic.sheet chooses one",)
    both = workbook(Monday=monday, Tuesday=tuesday)
    assert "'Monday' or 'Tuesday'; choose with a line such as traffic.sheet" in refusal(both)
    assert rows(both, traffic__sheet="tuesday") == [(2, 3, 4)]
    assert "one of Monday, Tuesday" in refusal(both, traffic__sheet="Friday")


def test_a_formula_gives_its_saved_value_and_is_refused_without_one():
    data = workbook(a=[HEADER, [1, 1, 2], ["=A2+1", "=B2", "=C2"]])
    assert "row 3: '=B2' is a formula with no saved value" in refusal(data)
    data = workbook(a=[HEADER, ["=3+4", 1, 2], ["=3+4", 2, 1]])
    assert rows(edited(data, "<v />", "<v>7</v>")) == [(7, 1, 2), (7, 2, 1)]
    assert "no saved value" in refusal(edited(data, "<v />", "<v>0</v>"))


def test_one_formula_that_was_never_calculated_is_not_read_as_0():
    data = edited(workbook(a=[HEADER, [10, 1, 2], ["=A2+100", 1, 3]]), "<v />", "<v>0</v>")
    assert "row 3: '=A2+100' is a formula with no saved value" in refusal(data)


def test_formulas_that_really_are_0_are_read():
    def saved_as_0(formula):
        table = [HEADER, [10, formula, 2], [20, formula, 2]]
        return edited(workbook(a=table), "<v />", "<v>0</v>")

    calculated = edited(saved_as_0("=C2-2"), 'fullCalcOnLoad="1"', "", "xl/workbook.xml")
    for data in (calculated, saved_as_0("=1-1")):
        assert rows(data, building__floors=[0, 1, 2]) == [(10, 1, 3), (20, 1, 3)]


def test_a_strict_workbook_is_read():
    data = workbook(a=[HEADER, [1, 1, 2], [2, 3, 1]])
    for name in ("spreadsheetml", "officeDocument"):
        usual, strict = f"schemas.openxmlformats.org/{name}/2006", f"purl.oclc.org/ooxml/{name}"
        data = edited(data, usual, strict, "xl/workbook.xml")
    assert rows(data) == [(1, 1, 2), (2, 3, 1)]


def test_a_formula_that_gave_nothing_is_an_empty_cell():
    data = workbook(a=[HEADER, [1, 1, 2], ['=""']])
    assert rows(edited(data, '<c r="A3">', '<c r="A3" t="str">')) == [(1, 1, 2)]


def test_a_sheet_that_understates_its_size_is_read_whole():
    assert len(rows(edited(workbook(a=[HEADER, [1, 1, 2], [2, 2, 1]]), "A1:C3", "A1:A1"))) == 2


def test_a_broken_workbook_is_refused():
    data = workbook(a=[HEADER, [1, 1, 2]])
    for broken in [data[:-200], edited(data, "</row>", "<"), edited(data, "<v>2", "<v>x")]:
        assert "a.xlsx: not an .xlsx workbook, or one that is damaged" in refusal(broken)


@pytest.mark.parametrize("limit", ["MAX_WORKBOOK_BYTES", "MAX_WORKBOOK_CELLS"])
def test_a_huge_workbook_is_refused(limit, monkeypatch):
    monkeypatch.setattr(reader, limit, 1000)
    data = edited(workbook(a=[HEADER, [1, 1, 2]]), '<row r="2"', '<row r="99999999999"')
    assert "larger than the limit of 1,000" in refusal(data)


def test_a_workbook_is_known_by_its_content(tmp_path):
    config = load_config("rounds", {"traffic.path": tmp_path / "survey"})
    (tmp_path / "survey").write_bytes(workbook(a=[HEADER, [1, 1, 2]]))
    assert simulate(config).summary.people.arrived == 1
    (tmp_path / "survey").write_bytes(b"\xd0\xcf\x11\xe0 an .xls file starts so")
    with pytest.raises(InputError, match=r"save it again as \.xlsx or as CSV"):
        simulate(config)
