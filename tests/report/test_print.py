"""Each page as a PDF from real Chromium. To test another page, add its command to PAGES."""

import json
import re
import shutil
import subprocess
import unicodedata

import pypdfium2
import pytest

from tests.buildings import TWO_BANKS
from tests.report.conftest import QUIET
from tests.report.test_screens import at_both_widths

pytestmark = pytest.mark.slow

RUN = "--quiet --no-console --set statistics.warm_up=0 --set statistics.cool_down=0"
# Commands, which are given --report. LONG_NAMES is in long.toml.
PAGES = {
    "supertall": f"supertall {RUN} --duration 20 --set drain=false",
    "faults": "three_floor --quiet --script faults.txt",
    "long names": f"long.toml {RUN}",
    "compare": "compare long.toml --runs 2 --jobs 1 --duration 20 --figure wait.mean "
    "--vary elevators.capacity=2,3,4,5,6 --vary dispatch.algorithm=eta,destination",
    "options": "compare long.toml three_floor long.toml --runs 2 --jobs 1 --duration 60",
    "assess": "assess long.toml --criteria iso_hotel --runs 2 --jobs 1 --duration 300 "
    "--set elevators.count=4",
    "size": "size office --limit wait.mean=99 --limit wait.p95=999 --min-cars 6 --runs 2 --jobs 1 "
    "--duration 200 --set statistics={}",
    "calculate": "calculate supertall",
    "zones": "calculate tower --zones 2",
}
TICK_MODEL = f"rounds {RUN} --duration 20"

FLOORS = ["Ground floor, with the reception and the north loading dock", "Mezzanine_" * 6, "Roof"]
LONG_NAMES = f"""
duration = 60
project.title = "{"Redevelopment_" * 8}"
building = {{floors = {json.dumps(FLOORS)}, population = 100}}
traffic = {{kind = "poisson", pattern = "lunch"}}
dispatch.algorithm = "destination"
banks.{"north_core_" * 5}.serves = {json.dumps(FLOORS[:2])}
banks.MMM_SHUTTLE.serves = {json.dumps(FLOORS[1:])}
"""

LEAST_MARGIN = 28  # points, or 10 mm
FOOTER_HEIGHT = 40
POINTS_PER_PIXEL = 0.75

# Runs after the page's own handler. It reads the text whatever the style, so all that is folded,
# scrolled or hidden by mistake is missed in the PDF.
NOTE_WHAT_MUST_BE_PRINTED = """() => addEventListener("beforeprint", () => {
    const main = document.querySelector("main").cloneNode(true);
    const screenOnly = "script, noscript, [hidden], .beside, .chart, #positions, #overview-key";
    for (const each of main.querySelectorAll(screenOnly)) each.remove();
    const texts = (selector) => [...main.querySelectorAll(selector)].map((e) => e.textContent);
    window.wanted = {
        whole: [
            ...texts("tr, figure:not(.long, :has(.plot)), #positions-frame").map((text) => [text]),
            ...[...main.querySelectorAll(".lead + .item")].map((item) =>
                [item.previousElementSibling, item.querySelector("tr")].map((e) => e.textContent)),
            // In the PDF, the rows of such a chart come after its caption.
            ...[...main.querySelectorAll("figure:not(.long):has(.plot)")].map((figure) =>
                [...figure.querySelectorAll("h3, tr, figcaption")].map((e) => e.textContent)),
        ],
        flowing: texts("h1, h2, h3, p, li, dt, dd, summary, pre"),
        drawn: texts("figure svg, #positions-frame svg").filter(Boolean).length,
        charts: document.querySelectorAll(".chart, #positions").length,
    };
})"""


def letters(text):
    """Without all that wrapping, hyphens and ligatures change."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text))


def sheets_of(pdf):
    """The letters on each sheet. None may be beyond the margins, nor the sheet be shrunk to fit."""
    sheets = []
    for sheet in pypdfium2.PdfDocument(pdf):
        text, width = sheet.get_textpage(), sheet.get_width()
        boxes = [text.get_rect(index) for index in range(text.count_rects())]
        assert min(left for left, *_ in boxes) > LEAST_MARGIN
        assert max(right for *_, right, _ in boxes) < width - LEAST_MARGIN
        if not sheets:  # Chromium shrinks all sheets alike when anything is too wide
            [first, *_] = sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT], max_depth=1)
            assert first.get_matrix().a == pytest.approx(POINTS_PER_PIXEL, abs=0.001)
        footer = text.get_text_bounded(top=FOOTER_HEIGHT)
        sheets.append(letters(text.get_text_range()).removeprefix(letters(footer)))
    return sheets


def check(pdf, wanted):
    sheets = sheets_of(pdf)
    assert wanted["drawn"] >= wanted["charts"]
    for parts in wanted["whole"]:
        assert any(all(letters(part) in sheet for part in parts) for sheet in sheets), parts
    everything = "".join(sheets)
    assert [text for text in wanted["flowing"] if letters(text) not in everything] == []


@pytest.fixture
def page_of(in_process, tmp_path):
    def write(command):
        (tmp_path / "long.toml").write_text(LONG_NAMES)
        (tmp_path / "faults.txt").write_text("at 9 stop 1 on\nat 30 stop 1 off\nat 40 crash on")
        in_process(*command.split(), "--report", "page.html")
        return tmp_path / "page.html"

    return write


@pytest.mark.parametrize("name", PAGES)
def test_a_page_prints_whole_on_a4_and_letter(page_of, visit, name):
    page = visit(page_of(PAGES[name]))
    page.evaluate(NOTE_WHAT_MUST_BE_PRINTED)
    on_screen = "document.querySelectorAll('details[open], svg').length"
    before = page.evaluate(on_screen)
    for paper in ("A4", "Letter"):
        check(page.pdf(format=paper), page.evaluate("wanted"))
    assert page.evaluate(on_screen) == before
    page.emulate_media(media="print")
    assert page.locator("button, select, input, .wait > a").locator("visible=true").count() == 0


@at_both_widths
def test_the_whole_run_is_printed_and_no_hint(trace, report, visit, width):
    settings = TWO_BANKS | {"duration": 2000, "elevators.count": 5}
    page = visit(report(trace("three_floor", settings, "at 1700 crash on")), width)
    page.select_option("#bank", "")
    page.locator(".chart .nsewdrag").first.hover()
    page.mouse.down()
    page.mouse.move(0, 0, steps=2)
    page.mouse.up()
    page.add_style_tag(content=".notifier-note { opacity: 1 !important }")  # the tip fades in
    assert page.is_visible(".plotly-notifier >> text=zoom") and page.is_visible("#overview-key")
    text = "".join(sheets_of(page.pdf(format="A4")))
    assert letters("crash 0 500 1000 1500 2000 1 2 3 4 5 6") in text  # band, times and floors
    assert re.findall("(?i)click|drag|zoom|choose", text) == []
    assert page.evaluate("positions.layout.xaxis.range") == [0, 300]


def test_the_command_line_prints_charts_that_are_not_on_the_screen_yet(page_of, tmp_path):
    page, pdf = page_of(TICK_MODEL), tmp_path / "page.pdf"
    options = ["--headless", "--no-sandbox", "--no-pdf-header-footer", *QUIET]
    options += [f"--user-data-dir={tmp_path / 'profile'}", f"--print-to-pdf={pdf}"]
    subprocess.run([shutil.which("chromium"), *options, page], check=True, timeout=180)
    text = "".join(sheets_of(pdf))
    # Only the charts have these: three against time, three of waits, and the last one's legend.
    assert (text.count("timeticks"), text.count("waitticks")) == (3, 3)
    assert "meanwhiletravelling" in text
    assert letters('model = "rounds"') in text
