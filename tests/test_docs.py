"""The manual is complete, and its examples run."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import controller
from controller.cli import main
from controller.config.structure import all_keys
from controller.events.types import EVENTS
from controller.lab.scenarios import RULES, SCENARIOS
from controller.run.model import model_of
from controller.run.words import WORDS

LAB = controller.load_config("lab", {"lab.start": "random"})
ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (all_keys(), page("config.md")),
        (WORDS, page("console.md") + page("faults.md")),
        (model_of(LAB).parser().words, page("lab.md") + page("console.md")),
        (RULES, page("lab.md")),
        ([each.name for each in SCENARIOS], page("lab.md")),
        (EVENTS, page("trace.md")),
        (controller.__all__, page("python.md")),
    ],
    ids=[
        "config keys",
        "console words",
        "lab words",
        "lab rules",
        "scenarios",
        "events",
        "public names",
    ],
)
def test_everything_is_documented(names, text):
    assert [name for name in names if not re.search(f"`{re.escape(name)}[` (]", text)] == []


def test_the_diagram_of_modes_is_the_table_s():
    assert runpy.run_path(ROOT / "docs/mode_diagram.py")["diagram"]() in page("faults.md")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_python_examples_pass(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", page("python.md"), re.DOTALL)
    (tmp_path / "test_it.py").write_text("\n".join(blocks))
    command = [sys.executable, "-m", "pytest", "-q"]
    assert (
        "3 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    )


def test_nothing_advises_copying_a_config_by_redirection():
    """Windows PowerShell would write it as UTF-16."""
    texts = [path.read_text("utf-8") for path in PAGES]
    texts.append(CliRunner().invoke(main.hoistway, ["configs", "--help"]).output)
    assert re.findall(r"hoistway configs \w+ >.*", "\n".join(texts)) == []


def test_the_readme_shows_real_output(hoistway):
    [shown] = re.findall(r"```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    assert shown in hoistway("three_floor", stdin="trace brief\nat 2 up 2\nat 7 status").stdout


@pytest.mark.parametrize("command", main.COMMANDS)
def test_help_has_an_example(command):
    shown = CliRunner().invoke(main.hoistway, [command, "--help"]).output
    assert re.search(r"Examples?:\n\s+hoistway ", shown)
