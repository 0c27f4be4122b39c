import pytest

from controller import load_config, simulate
from controller.cli.report import write_report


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
