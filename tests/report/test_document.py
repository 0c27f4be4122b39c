"""One document in each of its formats."""

import html
import io
import re

import openpyxl
import pytest
from attrs import evolve
from markdown_it import MarkdownIt

from controller import load_config
from controller.dispatch.algorithms.built_in import DESCRIPTIONS, DISPATCHERS
from controller.report.document import Curves, Document, Mark, Plot, Table
from controller.report.document_page import Scale, to_html
from controller.report.document_text import to_latex, to_markdown, to_text
from controller.report.inputs import inputs
from controller.report.workbook import to_workbook
from controller.studies.intervals import Estimate
from controller.studies.runs import run_seed

WAITS = Table(
    "Waits",
    ["cars", "mean waiting time, s", "load", "verdict"],
    [
        ["morning"],
        [4, Estimate(3, 40, 37.5, 42.5), 1.26, "fails"],
        [5, Estimate(0), None, "passes"],
    ],
    ["Of all floors."],
)
DOCUMENT = Document(
    kind="Test",
    config=load_config("three_floor"),
    verdicts=["Five will do."],
    tables=[WAITS],
    cautions=["It saturated."],
)
AWKWARD = [
    *("a|b", "*a* _b_ c_d __e__", "<b>&amp;", "[a](b) ![c](d)", "`a` ~~b~~", "a\\", "a\\|b"),
    *("# a", "1. a", "- a", "> a", "=1+1"),
]


def with_text(text):
    """A document that has it as a title, a head, a cell and a note."""
    return evolve(DOCUMENT, tables=[Table(text, [text, "n"], [[text, 1]], [text])], cautions=[])


def test_the_terminal_wraps_long_heads_and_ends_with_the_verdict():
    assert to_text(DOCUMENT).splitlines() == [
        "      mean waiting",
        "cars       time, s  load  verdict",
        "morning",
        "  4   40.00 ± 2.50   1.3  fails",
        "  5              -     -  passes",
        *("", "Of all floors.", "", "It saturated.", "", "Five will do."),
    ]


def test_a_name_can_neither_steer_the_terminal_nor_break_a_row():
    assert to_text(with_text("a\x1b\nb")).splitlines()[:2] == ["a\\x1b b  n", "a\\x1b b  1"]


def test_markdown():
    assert to_markdown(DOCUMENT).splitlines() == [
        *("### Waits", ""),
        "| cars | mean waiting time, s | load | verdict |",
        "| :-- | --: | --: | :-- |",
        "| **morning** |  |  |  |",
        "| 4 | 40.00 ± 2.50 | 1.3 | fails |",
        "| 5 | \N{EN DASH} | \N{EN DASH} | passes |",
        *("", "Of all floors.", "", "It saturated.", "", "Five will do."),
    ]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_markdown(text):
    reader = MarkdownIt().enable(["table", "strikethrough"])
    page = reader.render(to_markdown(with_text(text)))
    shown = [html.unescape(each) for each in re.findall(r">([^<\n]+)</", page)]
    assert shown == [text, text, "n", text, "1", text, "Five will do."]


def test_latex():
    assert to_latex(DOCUMENT).splitlines() == [
        r"\begin{sloppypar}",
        r"\par\medskip\noindent",
        r"\begin{tabular}{lrrl}",
        r"\multicolumn{4}{l}{\textbf{Waits}} \\",
        r"\hline",
        r" & mean waiting &  &  \\",
        r"cars & time, s & load & verdict \\",
        r"\hline",
        r"\multicolumn{4}{l}{\textbf{morning}} \\",
        r"4 & 40.00 $\pm$ 2.50 & 1.3 & fails \\",
        r"5 & -- & -- & passes \\",
        r"\hline",
        r"\end{tabular}",
        *("", "Of all floors.", "", "It saturated.", "", "Five will do."),
        r"\end{sloppypar}",
    ]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("#$%&_{}", r"\#\$\%\&\_\{\}"),
        (r"\input{a}", r"\textbackslash{}input\{a\}"),
        ("~^<>|", r"\textasciitilde{}\textasciicircum{}\textless{}\textgreater{}\textbar{}"),
        ("[8]*--a", "{[}8]{*}-{}-a"),
        ('"a"', "``a''"),
    ],
)
def test_text_stays_text_in_latex(text, written):
    assert to_latex(with_text(text)).count(written) == 4


def test_a_wide_table_is_cut_to_fit_the_paper_in_latex():
    def heads(digits):
        wide = Table("", list("abcdefg"), [["0" * digits] * 7])
        rows = to_latex(evolve(DOCUMENT, tables=[wide])).split("\n")
        return [re.sub(r"\W", "", row) for row in rows if row.startswith("a &")]

    # A line of `article` has 345 pt. A digit takes 5, and a column 12 more.
    assert heads(7) == ["abcdefg"]  # 329 pt
    # In small type, they take 4 and 6.
    assert heads(10) == ["abcdefg"]  # 322 pt
    assert heads(11) == ["abcd", "aefg"]  # 350 pt if whole
    assert heads(21) == ["ab", "acd", "ae", "afg"]  # 360 pt in halves


def test_a_long_verdict_or_label_wraps_in_latex():
    verdict = "fails: mean waiting time, saturated"
    for label, types in ((verdict, "lp{140pt}"), (verdict * 2, "p{140pt}p{140pt}")):
        wordy = Table("", ["cars", "verdict"], [[label, verdict]])
        assert rf"\begin{{tabular}}{{{types}}}" in to_latex(evolve(DOCUMENT, tables=[wordy]))


def test_the_workbook_has_each_interval_beside_its_mean_and_the_text_to_paste():
    document = evolve(DOCUMENT, tables=[evolve(WAITS, listing="[banks.low]\ncount = 4\n")])
    sheet = openpyxl.load_workbook(io.BytesIO(to_workbook(document)))["Results"]
    rows = list(sheet.values)
    at = rows.index(("cars", "mean waiting time, s", "±", "load", "verdict"))
    assert rows[at + 2 : at + 4] == [(4, 40, 2.5, 1.26, "fails"), (5, None, None, None, "passes")]
    assert [row[0] for row in rows[at + 4 : at + 7]] == [
        "Of all floors.",
        "[banks.low]",
        "count = 4",
    ]


def test_the_page_and_the_workbook_keep_text_as_text():
    plotted = evolve(with_text("<b>&amp;"), plots=[Plot("", [Mark("a=<b>&amp;", 1)])])
    assert to_html(plotted).count("&lt;b&gt;&amp;amp;") == 5
    sheet = openpyxl.load_workbook(io.BytesIO(to_workbook(with_text("=1+1"))))["Results"]
    assert [c.data_type for row in sheet for c in row if c.value == "=1+1"] == ["s"] * 4


def test_an_interval_is_drawn_around_its_mean_beside_the_line():
    marks = [Mark.of("4", Estimate(3, -10, -20, 0)), Mark("5", 20), Mark.of("6", Estimate(0))]
    page = to_html(evolve(DOCUMENT, plots=[Plot("gap", marks, [0], from_zero=False)]))
    assert re.findall(r'<circle cx="(.*?)"', page) == ["25.00%", "100.00%"]
    assert re.findall(r'class="span" x1="(.*?)" x2="(.*?)"', page) == [("0.00%", "50.00%")]
    assert set(re.findall(r'class="limit" x1="(.*?)"', page)) == {"50.00%"}
    assert "no figure" in page


@pytest.mark.parametrize(
    ("values", "lines", "from_zero", "ends"),
    [
        ([71, 76], [], True, (0, 80)),
        ([71, 76], [], False, (71, 76)),
        ([900], [20], True, (0, 60)),  # a saturated case would flatten the rest
        ([0], [0], False, (0, 0.2)),
        ([None], [], False, (0, 0.2)),
    ],
)
def test_the_scale(values, lines, from_zero, ends):
    ticks = Scale.of(Plot("", [Mark("", value) for value in values], lines, "", from_zero)).ticks
    assert (ticks[0], ticks[-1]) == ends


def test_a_curve_that_is_cut_short_still_reaches_the_end_of_its_scale():
    table = Table("", ["bank"], [], details=[Curves("Waits", {"low": [0.5] * 601})])
    page = to_html(Document(kind="", config=load_config("office"), verdicts=[""], tables=[table]))
    assert 'viewBox="0 0 600 100"' in page


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("compare three_floor --vary doors.dwell=1,2", "doors.dwell=2"),
        ("size three_floor --limit starts=999 --set building.floor_capacity=99", "passes"),
        ("assess hotel --criteria iso_hotel", "main"),
        ("size hotel --criteria iso_hotel", "main"),
        ("calculate hotel", "round trip time, s"),
    ],
)
def test_every_study_writes_its_table(in_process, tmp_path, command, shown):
    words = command.split()
    if words[0] != "calculate":
        words += ["--duration=100", "--runs=1", "--jobs=1"]
    for name, between in [("t.md", " | "), ("t.TEX", " & ")]:
        in_process(*words, "--table", name)
        rows = [row for row in (tmp_path / name).read_text("utf-8").splitlines() if between in row]
        assert any(shown in row for row in rows)
    assert "end its name in .md" in in_process(*words, "--table", "t.txt", status=2).err


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("compare hotel --vary doors.dwell=1,2 --figure wait.mean", "too few runs to rank"),
        ("size hotel --limit wait.mean=1", "No count had passed when the study stopped."),
        ("assess hotel --criteria iso_hotel", "the study stopped before its runs had finished."),
        ("size hotel --criteria iso_hotel", "The search stopped before it had an answer."),
    ],
)
def test_a_study_that_is_cut_short_says_so_in_its_files(
    in_process, tmp_path, monkeypatch, command, verdict
):
    def first_seed_only(inputs, seed, until_saturated):
        if seed > 1:
            raise KeyboardInterrupt
        return run_seed(inputs, seed, until_saturated)

    monkeypatch.setattr("controller.studies.runs.run_seed", first_seed_only)
    options = "--duration=100 --set statistics={} --jobs=1 --report=p.html --table=t.md --csv=r.csv"
    words = [*command.split(), *options.split()]
    assert "no file is written" in in_process(*words, "--seed=2", status=130).err
    assert list(tmp_path.iterdir()) == []
    assert verdict in in_process(*words, status=130).out
    for name in ("p.html", "t.md"):
        text = (tmp_path / name).read_text("utf-8")
        assert (verdict in text, "Interrupted." in text) == (True, True)


def test_the_inputs_name_floors_as_they_are_typed_and_each_control_in_the_trade_s_words():
    keys = {"building.floors": ["G", "M", "Roof.."], "dispatch.algorithm": "eta"}
    [lifts] = [each for each in inputs(load_config("office", keys)) if each.title == "Lifts"]
    rows = dict(lifts.rows)
    assert rows["floors served"] == "G to Roof.."
    assert rows["control"] == "conventional control (by arrival time)"
    assert DESCRIPTIONS.keys() == DISPATCHERS.keys()
