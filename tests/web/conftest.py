import os
import re
import subprocess
import sys

import pytest

from tests.report.conftest import browser  # noqa: F401 (a fixture)


class Live:
    """The real program, with `--web`."""

    def __init__(self, folder, *arguments, opener="true"):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "controller", *map(str, arguments), "--web"],
            cwd=folder,
            env=os.environ | {"BROWSER": opener},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        found = next(
            filter(None, (re.search(r"http://(\S+?)/\S+", s) for s in self.process.stderr))
        )
        self.address, self.host = found[0], found[1]
        self.query = self.address.partition("?")[2]

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def status(self):
        status = self.process.wait(60)
        assert "Traceback" not in (said := self.process.stderr.read()), said
        return status


@pytest.fixture
def live(tmp_path):
    started = []

    def start(*arguments, **options):
        started.append(Live(tmp_path, *arguments, **options))
        return started[-1]

    yield start
    for each in started:
        with each.process:
            each.process.terminate()


@pytest.fixture
def tab(browser):  # noqa: F811
    """Opens a live page. An error, also in a page that it opens, fails the test.

    So does a request to anywhere else.
    """
    context, problems = browser.new_context(), []
    context.set_default_timeout(60_000)
    context.on("console", lambda said: said.type == "error" and problems.append(said.text))
    context.on("weberror", lambda thrown: problems.append(str(thrown.error)))

    def open_tab(run, width=1366, ready="body[data-ready]"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 700})
        page.on(
            "request", lambda asked: f"//{run.host}/" in asked.url or problems.append(asked.url)
        )
        page.goto(run.address)
        page.wait_for_selector(ready)
        return page

    yield open_tab
    context.close()
    assert problems == []
