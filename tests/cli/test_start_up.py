"""A run starts quickly only while it imports nothing that it does not use."""

import os
import re

import pytest

import controller

NOT_IN_A_PLAIN_RUN = [
    *("controller.classic", "controller.studies", "controller.report", "controller.web"),
    *("controller.lab.model", "controller.lab.judge"),
    *("controller.analysis.explain.explanation", "controller.learning"),
    *("structlog", "asyncio", "jinja2", "prompt_toolkit", "psutil", "numpy", "cloudpickle"),
    *("openpyxl", "tomlkit", "tqdm"),
]


def imported_by(hoistway, *arguments):
    verbose = os.environ | {"PYTHONVERBOSE": "1"}
    told = hoistway("three_floor", *arguments, stdin="quit\n", env=verbose).stderr
    return re.findall(r"^import '([\w.]+)'", told, re.MULTILINE)


def test_a_plain_run_imports_only_its_own_model_and_command(hoistway):
    imported = imported_by(hoistway, "--pace", "1")
    commands = [name for name in imported if name.startswith("controller.cli.commands.")]
    assert commands == ["controller.cli.commands.run"]
    assert [name for name in NOT_IN_A_PLAIN_RUN if name in imported] == []


def test_every_public_name_is_found_on_use_and_no_other():
    names = [name for name in controller.__all__ if name not in ("__version__", "Direction")]
    assert [getattr(controller, name).__name__ for name in names] == names
    with pytest.raises(AttributeError, match="simulat"):
        controller.simulat  # noqa: B018
