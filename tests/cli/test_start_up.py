"""What a user must not wait for."""

import os
import re
from pathlib import Path

import pytest
import structlog

import controller

# Each takes a tenth of a second or more to import, and is for one feature.
HEAVY = {"dask", "hypercorn", "jinja2", "numpy", "openpyxl", "plotly", "prompt_toolkit"}


def test_a_plain_run_waits_for_no_heavy_library(hoistway):
    told = hoistway("three_floor", env=os.environ | {"PYTHONVERBOSE": "1"}).stderr
    imported = set(re.findall(r"^import '(\w+)'", told, re.MULTILINE))
    assert "click" in imported
    assert not HEAVY & imported


@pytest.mark.parametrize("option", ["--quiet", "--json"])
def test_a_quiet_run_renders_no_narration(in_process, monkeypatch, option):
    monkeypatch.setattr(structlog, "wrap_logger", None)
    Path("script").write_text("up 2")
    assert "delivered" in in_process("three_floor", "--script", "script", option).out


def test_every_public_name_is_found_on_use_and_no_other():
    names = [name for name in controller.__all__ if name not in ("__version__", "Direction")]
    assert [getattr(controller, name).__name__ for name in names] == names
    with pytest.raises(AttributeError, match="simulat"):
        controller.simulat  # noqa: B018
