"""docs/learning.md works as written, and the example learner learns."""

import re
import shlex
from runpy import run_path

import pytest

from controller import load_config, simulate
from controller.config.files import shipped_examples
from tests.test_docs import page

pytestmark = pytest.mark.slow


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", page("learning.md"), re.DOTALL)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """The text of the plug-in, after a short training."""
    learner, path = run_path(shipped_examples()["learner.py"]), tmp_path_factory.mktemp("it") / "py"
    learner["write_plug_in"](learner["train"](rounds=6, episodes=5), path)
    return path.read_text()


def test_the_python_runs():
    names = {}
    exec("\n".join(blocks("python")), names)
    assert names["summary"] == names["info"]["summary"]


def test_the_commands_run(in_process, tmp_path, learned):
    """As written, and some of the others, but with the short training and shorter runs."""
    (tmp_path / "learned.py").write_text(learned)
    shorter = {
        "compare": ["--duration", 300, "--runs", 2, "--jobs", 1],
        "fuzz": ["--runs", 7, "--jobs", 1],
        "crites_barto": ["--duration", 600],
    }
    commands = [shlex.split(line) for block in blocks("sh") for line in block.splitlines()]
    config = ["crites_barto", "--set", "dispatch.algorithm=learned.py:Learned"]
    commands += [
        ["hoistway", "fuzz", *config],
        ["hoistway", *config, "--quiet", "--trace", "run.jsonl"],
        ["hoistway", "explain", "run.jsonl"],
        ["hoistway", "report", "run.jsonl", "--out", "run.html"],
    ]
    said = {
        words[0]: in_process(*words, *shorter.get(words[0], [])).out
        for program, *words in commands
        if program == "hoistway"
    }
    assert (tmp_path / "learner.py").exists()
    assert "Differences from it are paired by seed" in said["compare"]
    assert "waited" in said["explain"]
    assert "learned.py:Learned" in (tmp_path / "run.html").read_text("utf-8")


def test_a_short_training_already_beats_nearest_car(tmp_path, learned):
    """Untrained, it gives every call to the first car."""

    def wait(algorithm):
        config = load_config("crites_barto", {"dispatch.algorithm": algorithm})
        return simulate(config).summary.wait_to_board.mean

    (tmp_path / "learned.py").write_text(learned)
    assert wait(f"{tmp_path / 'learned.py'}:Learned") < wait("nearest_car")
