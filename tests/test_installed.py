"""Installed outside the checkout, the program and the guides work as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdfium2 import PdfDocument

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs bash")]
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command where only the wheel and its dependencies are installed."""
    home = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    env = os.environ | {
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "ROOT": str(ROOT),
    }

    def run(command, folder):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command],
            cwd=folder,
            env=env,
            input="",
            text=True,
            capture_output=True,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}\n{done.stderr}"
        return done.stdout

    run('pip wheel -q --no-deps "$ROOT" && pip install -q hoistway-*.whl pytest pytest-trio', home)
    return run


@pytest.mark.parametrize(
    ("guide", "expected"),
    [
        (
            "student",
            "1 passed.*Next: hoistway challenge short_trips.*Next: hoistway challenge sweep",
        ),
        ("teacher", "people_completed.*group-1 +pass.*group-2 +fail.*group-3 +not built"),
        ("lab", "FAIL door_time.*network +(pass|not tested: it needs a host)"),
    ],
)
def test_a_guide(shell, tmp_path, guide, expected):
    assert re.search(expected, follow(guide, shell, tmp_path), re.S)


def test_the_researcher_s_guide_ends_with_a_table_and_a_trained_policy(shell, tmp_path):
    shell('pip install -q "hoistway[learning]" pandas', tmp_path)
    printed = follow("researcher", shell, tmp_path)
    assert "worse" in printed
    assert re.search(r"lunch +mine +[\d.]+", printed)
    assert "learned.py:Learned" in printed


def test_the_engineer_s_guide_ends_in_two_pdfs(shell, tmp_path):
    """As written, but with shorter runs, and a browser that may be started by root."""
    changes = {"size tower": "size --duration 900 tower", "--headless": "--headless --no-sandbox"}
    assert "Up-peak at 08:30: demand 11.1%" in follow("engineer", shell, tmp_path, changes)
    cover, conclusion, *_ = pages(tmp_path / "lifts.pdf")
    assert "One Example Square" in cover
    assert "Provisionally, the fewest cars that meet every case" in conclusion
    assert "That does not count 1 car in bank goods." in conclusion
    assert re.search("offices.*Office.*residents.*Residential.*porters", conclusion)
    assert (tmp_path / "lifts.xlsx").exists()
    cover, conclusion, *_ = pages(tmp_path / "options.pdf")
    assert "Quay House" in cover
    assert "The shortest waits are with “New drives and doors”" in conclusion
    assert "The shortest journeys are with “Destination control too”" in conclusion


def pages(path):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in PdfDocument(path)]


def follow(guide, shell, folder, changes=()):
    """A second block with a file's name goes at that file's end."""
    text, printed = (ROOT / f"docs/guides/{guide}.md").read_text("utf-8"), ""
    for old, new in dict(changes).items():
        text = text.replace(old, new)
    for language, name, body in re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', text, re.S):
        if name:
            with (folder / name).open("a") as file:
                file.write(body)
        elif language == "sh":
            printed += shell(body, folder)
    return printed


def test_from_a_git_url(shell, tmp_path):
    install = 'pip install -q --no-deps --force-reinstall "git+file://$ROOT"'
    assert "No rule was broken" in shell(f"{install} && hoistway three_floor", tmp_path)
    typed = "import controller, pathlib; print(*pathlib.Path(controller.__path__[0]).glob('py.*'))"
    assert "py.typed" in shell(f'python -c "{typed}"', tmp_path)
