"""The built-in algorithms use only what the manual offers. An import contract does the rest."""

import ast
import re
from pathlib import Path

import controller
from controller import Call, Car, Stop, View
from controller.building.timing import Timing
from controller.dispatch import algorithms
from controller.signals.reports import CarRun

MANUAL = (Path(__file__).parents[3] / "docs/dispatch.md").read_text(encoding="utf-8")
SEEN = MANUAL.partition("## What a dispatcher sees")[2].partition("\n## ")[0]
DOCUMENTED = set(re.findall(r"`(\w+)[`(]", SEEN))
NODES = [
    node
    for path in Path(algorithms.__file__).parent.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]


def test_they_read_only_documented_attributes():
    of_the_view = {
        name
        for cls in (View, Call, Car, CarRun, Stop, Timing)
        for name in (*dir(cls), *cls.__annotations__)
        if not name.startswith("__") and name not in dir(tuple)
    }
    used = {
        node.attr
        for node in NODES
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) != "self"
    }
    assert len(used & of_the_view) > 30
    assert used & of_the_view <= DOCUMENTED


def test_they_import_only_public_names():
    imports = [n for n in NODES if isinstance(n, ast.ImportFrom) and n.module == "controller"]
    assert {"View"} < {alias.name for n in imports for alias in n.names} <= set(controller.__all__)
