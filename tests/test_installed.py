"""Installed outside the checkout, the program and the four guides work as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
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
        ("student", "1 passed"),
        ("teacher", "people_completed"),
        ("researcher", "worse"),
        ("engineer", "4 delivered"),
    ],
)
def test_a_guide(shell, tmp_path, guide, expected):
    text, printed = (ROOT / f"docs/guides/{guide}.md").read_text("utf-8"), ""
    for language, name, body in re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', text, re.S):
        if name:
            (tmp_path / name).write_text(body)
        elif language == "sh":
            printed += shell(body, tmp_path)
    assert expected in printed


def test_from_a_git_url(shell, tmp_path):
    install = 'pip install -q --no-deps --force-reinstall "git+file://$ROOT"'
    assert "No rule was broken" in shell(f"{install} && hoistway three_floor", tmp_path)
    typed = "import controller, pathlib; print(*pathlib.Path(controller.__path__[0]).glob('py.*'))"
    assert "py.typed" in shell(f'python -c "{typed}"', tmp_path)
