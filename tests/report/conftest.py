import shutil

import pytest

from controller import load_config, simulate
from controller.cli.frontend import write_report

QUIET = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic"),
]


@pytest.fixture
def trace(tmp_path):
    """Simulates a run, and gives the path of its trace."""

    def run(config, settings=None, *lines):
        path = tmp_path / "run.jsonl"
        result = simulate(load_config(config, settings or {}), script="\n".join(lines), trace=path)
        run.summary = result.summary
        return path

    return run


@pytest.fixture
def report(tmp_path):
    """Gives the path of a trace's report."""

    def write(trace, title="a run"):
        write_report(trace, tmp_path / "run.html", title)
        return tmp_path / "run.html"

    return write


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page with the network off. Any console error fails the test."""
    contexts, problems = [], []

    def open_page(path, width=1200, height=900, touch=False):
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(offline=True, viewport=size, has_touch=touch))
        page = contexts[-1].new_page()
        page.set_default_navigation_timeout(180_000)  # Plotly loads slowly on a busy machine
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda asked: asked.url == path.as_uri() or problems.append(asked.url))
        page.goto(path.as_uri())
        if page.locator("script").count():  # the client's report has none
            page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
