"""The report as a client gets it: its cover, its words, and what it says of the inputs."""

import base64
import html
import json
import re
from statistics import fmean

import openpyxl
import pypdfium2
import pytest

from controller import load_config
from controller.report.document import DEFAULT, bare
from controller.report.inputs import inputs
from controller.report.words import settings_text
from controller.run.inputs import read_inputs

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SVG = '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'
GROUND = "Ground floor, with the reception"
HALL = f"""
duration = 200
building = {{floors = ["{GROUND}", "1..4"], population = 30.3}}
elevators = {{count = 2, speed = 1.6}}
doors = {{dwell = 3}}
traffic = {{pattern = "up_peak", rates = {{"{GROUND}..2" = 0.1}}}}

[project]
title = 'Hall </style> "A"'
company = "Lifts & Co"
number = 2417
checked_by = "The checker"
notes = "First <note>.\\nSecond note."
logo = "art/logo.png"
"""
QUICK = ("--runs=2", "--jobs=1", "--duration=200", "--report=p.html")
ASSESS = ("assess", "job/hall.toml", "--criteria=iso_hotel", *QUICK)


@pytest.fixture(autouse=True)
def logo(tmp_path):
    (tmp_path / "job/art").mkdir(parents=True)
    (tmp_path / "job/hall.toml").write_text(HALL)
    (path := tmp_path / "job/art/logo.png").write_bytes(PNG)
    return path


def parts_of(path):
    """Returns the words for the client, and those of the appendix."""
    body = path.read_text("utf-8").partition("<body>")[2]
    parts = body.split('<section class="appendix">')
    return [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split()) for part in parts]


def test_the_cover_has_the_project_and_the_logo_beside_the_config(in_process, tmp_path):
    in_process("calculate", "job/hall.toml", "--report=p.html")
    source, (text, _) = (tmp_path / "p.html").read_text("utf-8"), parts_of(tmp_path / "p.html")
    assert f'src="data:image/png;base64,{base64.b64encode(PNG).decode()}"' in source
    assert text.startswith('Lifts & Co Hall </style> "A" Lift traffic calculation Job number 2417')
    assert "Checked by The checker" in text
    assert "Author's notes First <note>. Second note." in text
    assert source.count("</style>") == 1
    assert "population served 121 " in text  # of 121.2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read it"),
        (b"<html><svg xmlns='http://www.w3.org/2000/svg'>", "no whole PNG, JPEG or SVG"),
        (PNG[:40], "no whole PNG, JPEG or SVG"),
        (PNG + bytes(2_000_000), "larger than the limit of 2,000,000 bytes"),
        (SVG.format("", "<script>1</script>").encode(), "holds a script"),
        (SVG.format('onload="1"', "").encode(), "holds a script"),
    ],
    ids=["missing", "a page", "cut off", "large", "script", "handler"],
)
def test_a_bad_logo_is_refused_before_any_run(in_process, logo, monkeypatch, content, message):
    monkeypatch.setattr("controller.cli.study._run", None)
    logo.write_bytes(content) if content else logo.unlink()
    assert re.search(f"project.logo: .*logo.png.*{message}", in_process(*ASSESS, status=2).err)


def test_a_logo_is_known_by_its_content_and_is_never_overwritten(in_process, logo, tmp_path):
    logo.write_text(SVG.format("", "<rect/>"))
    in_process("calculate", "job/hall.toml", "--report=p.html")
    assert '<img src="data:image/svg+xml;base64,' in (tmp_path / "p.html").read_text("utf-8")
    assert "is an input" in in_process("calculate", "job/hall.toml", "--report", logo, status=2).err


def test_a_run_needs_no_logo_and_its_trace_has_no_folder(in_process, logo, tmp_path):
    logo.unlink()
    in_process("run", "job/hall.toml", "--quiet", "--no-console", "--duration=1", "--trace=t.jsonl")
    in_process("calculate", "job/hall.toml")
    header = json.loads((tmp_path / "t.jsonl").read_text().splitlines()[0])
    assert header["config"]["project"]["logo"] == "logo.png"


def test_an_input_is_marked_only_where_nobody_gave_it(tmp_path):
    keys = {
        "building.floor_height": {"1": 3.5},
        "banks": {"a": {"doors": {"opening": 1.8}}, "b": {}},
        "elevators.jerk": 1.5,
    }
    tables = inputs(load_config(tmp_path / "job/hall.toml", keys))
    rows = {row[0]: [table.text(c) for c in row[1:]] for table in tables for row in table.rows}
    assert rows["opening time, s"] == ["1.8", f"1.8{DEFAULT}"]
    assert (rows["dwell, s"], rows["jerk, m/s³"]) == (["3", "3"], ["1.5", "1.5"])
    assert rows["start delay, s"] == [f"0.5{DEFAULT}"] * 2  # which loading fills in
    assert (rows["1"][1], rows["2 to 3"][1]) == ("3.5", f"3.5{DEFAULT}")
    assert bare(tables[2].rows[0][2]) == 1.8


def test_a_default_is_still_a_number_in_the_workbook(in_process, tmp_path):
    in_process("calculate", "job/hall.toml", "--workbook=t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["Inputs"]
    [cell] = [row[1] for row in sheet if row[0].value == "opening time, s"]
    assert (cell.value, DEFAULT in cell.number_format) == (1.8, True)


@pytest.mark.parametrize(
    "command",
    [
        "assess --criteria=iso_hotel",
        "size --limit=wait.mean=200 --vary=elevators.rated_load=630,1000",
        "calculate --zones=1",
    ],
)
def test_keys_and_algorithms_are_only_in_the_appendix(in_process, tmp_path, command):
    (tmp_path / "mine.py").write_text(
        "from controller.dispatch.algorithms.greedy import Eta as Mine"
    )
    name, *options = command.split()
    options += ["--set=doors.pre_opening=9", "--set=dispatch.algorithm=mine.py:Mine"]
    options += ["--report=p.html"] if name == "calculate" else [*QUICK, "--runs=1"]
    in_process(name, "job/hall.toml", *options)
    text, appendix = parts_of(tmp_path / "p.html")
    assert re.findall(r"[a-z]\.[a-z]\S*|\w_\w\S*|\S*\.\.\S*|Mine|config|[Ss]eed", text) == []
    assert "The appendix lists" in text
    assert "doors.pre_opening is more than" in appendix
    assert "mine.py:Mine." in appendix


def test_a_name_has_spaces_but_a_file_and_the_author_s_words_are_as_typed(in_process, tmp_path):
    (tmp_path / "low_rise.CSV").write_text("time,from,to\n0,1,2\n")
    (tmp_path / "quay_house.toml").write_text(
        'banks.low_rise = {}\ntraffic.path = "low_rise.CSV"\nproject.notes = "See plan_b"\n'
        'building.floors = ["G", "L_1"]'
    )
    in_process("calculate", "quay_house.toml", "--report=p.html")
    text, appendix = parts_of(tmp_path / "p.html")
    assert text.startswith("Quay house ")
    assert "low rise" in text
    assert set(re.findall(r"\S*_\S*", text)) == {"plan_b", "L_1", "low_rise.CSV."}
    assert "bank low_rise" in appendix


def traffic_in(tmp_path, rows, keys):
    (path := tmp_path / "counts.csv").write_text(rows)
    read = read_inputs(load_config("office", {"traffic": {"path": str(path)}, **keys}))
    table = inputs(read.config, read.arrivals)[-1]
    return [list(map(table.text, row)) for row in table.rows], table.notes


def test_the_traffic_of_a_file_is_shown_by_period(tmp_path):
    keys = {"building.population": {"2": 200}}
    rows, notes = traffic_in(tmp_path, "time,in,out\n08:00,45,15\n08:15,30,0\n", keys)
    # 60 people in 15 minutes are 20 in 5, of 200.
    assert rows == [["08:00", "60", "75 / 25 / 0", "10.0"], ["08:15", "30", "100 / 0 / 0", "5.0"]]
    assert notes == ["Arrivals are as listed in counts.csv: 90 in all, in periods of 15 minutes."]
    # The run ends a second into the second period, which still counts as 5 minutes.
    rows, _ = traffic_in(tmp_path, "time,from,to\n0,1,2\n301,1,2\n", keys | {"duration": 301})
    assert [row[-1] for row in rows] == ["0.5", "0.5"]
    # Of counts, only the part that the run takes in: a third of the second period.
    rows, notes = traffic_in(tmp_path, "time,in\n08:00,60\n08:15,30\n", keys | {"duration": 1200})
    assert rows[-1] == ["08:15", "10", "100 / 0 / 0", "5.0"]
    assert "70 in all" in notes[0]


def test_a_population_s_file_is_shown_from_its_own_start(tmp_path):
    (path := tmp_path / "trips.csv").write_text("time,from,to\n08:01,1,2\n08:06,1,2\n08:07,1,2\n")
    own = {"staff": {"traffic": {"path": str(path), "start": "08:04"}}}
    read = read_inputs(load_config("office", {"populations": own}))
    assert [row[:2] for row in inputs(read.config, read.arrivals)[-1].rows] == [["08:04", 2]]


def test_a_long_file_is_shown_by_its_peaks(tmp_path):
    counts = "".join(f"{n // 4:02}:{n % 4 * 15:02},{90 if n == 34 else 3}\n" for n in range(48))
    rows, _ = traffic_in(tmp_path, f"time,in\n{counts}", {"duration": 43200})
    assert [row[:2] for row in rows] == [["08:30", "90"]]


def test_a_variant_is_named_in_words():
    settings = {"banks.low.elevators.speed": 2.5, "dispatch.algorithm": "destination"}
    assert settings_text(settings) == "rated speed 2.5 m/s in bank low, destination control"
    assert settings_text({"doors": {"reopen": False}}) == "doors (reopen no)"


def test_the_first_answer_of_a_sizing_is_the_one_with_the_fewest_cars(in_process, tmp_path):
    options = "--limit=wait.mean=25", "--vary=elevators.speed=0.3,2", *QUICK, "--runs=1"
    lines = in_process("size", "job/hall.toml", *options).out.splitlines()[-2:]
    assert [line.partition(",")[0] for line in lines] == [
        *("With rated speed 2 m/s", "With rated speed 0.3 m/s")
    ]
    assert "below are for rated speed 2 m/s" in parts_of(tmp_path / "p.html")[0]


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "width"), [((), 595), (("--set=project.paper=Letter",), 612)])
def test_the_cover_is_one_sheet_of_the_project_s_paper(in_process, tmp_path, visit, keys, width):
    in_process("calculate", "job/hall.toml", "--report=p.html", *keys)
    page = visit(tmp_path / "p.html")
    assert page.evaluate("document.images[0].naturalWidth") == 1
    sheets = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    cover, second, *_ = [sheet.get_textpage().get_text_range() for sheet in sheets]
    assert round(sheets[0].get_width()) == width
    assert cover.endswith("The checker")
    assert "Conclusion" in second
    assert '2417 · Hall </style> "A"' in second
    assert f"page 2 of {len(sheets)}" in second


@pytest.mark.slow
def test_a_phone_shows_every_verdict_and_whole_floor_names(in_process, tmp_path, visit):
    in_process(*ASSESS, "--criteria=iso_office", "--set=elevators.speed=0.1", status=1)
    page = visit(tmp_path / "p.html", width=390)
    boxes = [cell.bounding_box() for cell in page.locator("td.bad").all()]
    boxes.append(page.locator(".banks span", has_text=GROUND).bounding_box())
    assert len(boxes) > 6
    assert all(0 <= box["x"] <= 390 - box["width"] for box in boxes)


MIXED = """
building = {floors = 6}
elevators = {count = 2, speed = 1.6}
banks = {office.serves = ["1..3"], flats.serves = [1, "4..6"], goods.serves = ["1..6"]}

[populations.staff]
population = {"2..3" = 60}
traffic = {pattern = "up_peak"}
banks = ["office"]
criteria = "easy.toml"
patience = 500

[populations.residents]
population = {"4..6" = 40}
traffic = {pattern = "residential", demand = 3}
banks = ["flats"]
criteria = "hard.toml"

[populations.porters]
traffic = {matrix = {1 = {"4..6" = 0.3}}}
banks = ["goods"]
space = 4
transfer = 5
"""
BRIEF = """
title = "{}"
duration = 400
warm_up = 0
cool_down = 0
cases = [{{name = "peak", mix = [50, 50, 0], demand = 15, limits = {}}}]
"""


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.toml").write_text(MIXED)
    easy = '{wait = 200, "long_waits.over_90" = 0.5}'
    (tmp_path / "easy.toml").write_text(BRIEF.format("Easy", easy))
    (tmp_path / "hard.toml").write_text(BRIEF.format("Hard", '{"wait.p95" = 0.1}'))
    return "mixed.toml", "--runs=2", "--jobs=1", "--report=p.html"


def test_each_population_has_its_verdict_its_limits_and_its_inputs(in_process, tmp_path, mixed):
    out = in_process("assess", *mixed, status=1).out
    text, _ = parts_of(tmp_path / "p.html")
    for words in [
        "The design fails its criteria for residents.",
        'For staff, it passes the criteria "Easy".',
        'For residents, it fails the criteria "Hard".',
        "porters are simulated, but not judged. So there is no verdict on bank goods",
        "share of waits over 90 s at most 50%",
        "95th percentile of waiting time at most 0.1 s",
        "Nobody gives up waiting",
        "people 120 120 \N{EN DASH} floors 60 at each of 2 to 3 40 at each of 4 to 6",
        "banks that they use office flats goods places that each takes in a car 1† 1† 4",
        "criteria Easy Hard none: only carried",
        "Porters (not judged): long waits, queues and loading",
        "Traffic of residents, while others are judged",
        "0.3 from floor 1 to each of floors 4 to 6",
    ]:
        assert words in text
    assert "longest queue" in text
    assert "queue" not in out


@pytest.mark.slow
def test_the_figures_and_curves_of_a_case_are_those_of_its_runs(in_process, tmp_path, mixed):
    options = "--json", "--workbook=t.xlsx", "--set=banks.office.elevators={speed=0.2, count=1}"
    answer = json.loads(in_process("assess", *mixed, *options, status=1).out)
    runs = [run["summary"]["banks"]["office"] for run in answer["samples"][0]["runs"]]
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx")["Results"].values)
    at = [row[0] for row in rows].index("Peak for staff: long waits, queues and loading")
    shown = dict(zip(rows[at + 1], rows[at + 2], strict=True))
    over_60 = [run["long_waits"]["over_60"] for run in runs]
    assert 0 < shown["waits over 60 s, %"] == pytest.approx(100 * fmean(over_60), abs=1e-3)
    assert shown["longest queue, people"] == fmean(run["queue"]["max"] for run in runs)
    assert shown["simulated interval, s"] == pytest.approx(fmean(r["interval"] for r in runs))
    # The first curve is of these waits. Above it, at 60 s, are those who waited longer.
    points = re.search(r'points="(.*?)"', (tmp_path / "p.html").read_text("utf-8"))[1].split()
    pooled = fmean(over_60, [run["wait"]["count"] for run in runs])
    assert list(map(float, points[60].split(","))) == pytest.approx([60, 100 * pooled], abs=0.06)


@pytest.mark.slow
def test_a_sizing_shows_the_wait_with_each_count(in_process, tmp_path, mixed):
    (tmp_path / "hard.toml").write_text(BRIEF.format("Hard", "{wait = 0.1}"))
    options = "--bank=flats", "--min-cars=2", "--max-cars=3", "--json"
    [found] = json.loads(in_process("size", *mixed, *options, status=1).out)["variants"]
    wait = found["assessment"]["cases"][1]["figures"]["wait"]
    text, _ = parts_of(tmp_path / "p.html")
    assert re.search(
        r"for residents bank cars peak: mean wait, s verdict flats 2 [\d.]+ ± [\d.]+ fails flats 3",
        text,
    )
    assert f"flats 3 {wait['mean']:.1f} ± {wait['high'] - wait['mean']:.1f} fails" in text


def test_a_bank_that_saturates_is_not_said_to_fail_the_cases_of_others(in_process, mixed):
    crowd = "--set=populations.residents.traffic.demand=200"  # while the staff are judged
    out = in_process("size", *mixed, crowd, "--bank=flats", "--max-cars=1", status=1).out
    assert out.startswith("Numbers of cars tried for residents")
    assert re.search(r"\nflats +1 .* fails: .*saturated\n", out)
    assert "staff" not in out.partition("\n\n")[0]
