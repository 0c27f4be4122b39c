"""How large the report of a trace is, how soon it opens, and how smoothly it plays.

hoistway office_day --quiet --no-console --trace day.jsonl
python benchmarks/report_page.py day.jsonl
"""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from controller.cli.frontend import write_report

OPENINGS = 3
SPEEDS = ("5", "100")
QUIET = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic"),
]
FRAMES_A_SECOND = """async () => {
    const start = performance.now();
    let frames = 0;
    for (; performance.now() - start < 5000; frames++) await new Promise(requestAnimationFrame);
    return 1000 * frames / (performance.now() - start);
}"""


def measure(browser: Browser, path: Path) -> list[float]:
    """Seconds until every chart is drawn, on the wall and in CPU; then the frame rates."""
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.wait_for_timeout(2000)  # the browser's own start is not the page's
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        figures = [time.perf_counter() - start]
        metrics = tools.send("Performance.getMetrics")["metrics"]
        figures += [each["value"] for each in metrics if each["name"] == "TaskDuration"]
        mark = page.evaluate("performance.getEntriesByName('building')[0].startTime")
        figures.append(mark / 1000)
        page.locator("#waits a").first.click()  # the longest wait: a busy time
        page.click("#play")
        for speed in SPEEDS:
            page.select_option("#speed", speed)
            figures.append(page.evaluate(FRAMES_A_SECOND))
        return figures


def main(trace: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, start = Path(folder, "report.html"), time.process_time()
        write_report(trace, path, trace.name)
        print(f"written in {time.process_time() - start:.1f} s of CPU")
        print(f"size {path.stat().st_size / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        print(f"Chromium {browser.version}, median (least to most) of {OPENINGS}:")
        runs = [measure(browser, path) for _ in range(OPENINGS)]
    names = ["seconds to open", "of which CPU of the page's thread", "to set up the building"]
    names += [f"frames a second at {speed}x" for speed in SPEEDS]
    for name, values in zip(names, zip(*runs, strict=True), strict=True):
        print(f"  {name}: {median(values):.1f} ({min(values):.1f} to {max(values):.1f})")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
