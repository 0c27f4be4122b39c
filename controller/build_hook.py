"""Compiles the core with mypyc, when a wheel is built with `HOISTWAY_COMPILE=1`.

Hatchling runs this file, and pyproject.toml lists the modules. It is no part of the wheel.
"""

import os
import shutil
import sys
from contextlib import chdir
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ("controller", "devices")
# The compiled modules need no other package's types.
MYPY_OPTIONS = ["--ignore-missing-imports", "--follow-imports=silent"]
# A fused multiply and add, or a product in place of `pow`, can change the last bit.
ROUND_AS_PYTHON = ["-ffp-contract=off", "-fno-builtin-pow"]
NO_COMPILER = """\
hoistway's core could not be compiled. It needs a C compiler and Python's headers:
  Debian, Ubuntu: apt install gcc python3-dev
  Fedora:         dnf install gcc python3-devel
  macOS:          xcode-select --install
  Windows:        Microsoft's Build Tools for Visual Studio, with C++
Or install it without HOISTWAY_COMPILE: the results are the same, but slower."""


class CompileHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return self.config["requires"] if _is_wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not _is_wanted():
            return
        if version == "editable":
            sys.exit("An editable install cannot be compiled; leave out -e, or HOISTWAY_COMPILE.")
        # In a copy: a compiled module that was left beside its source would hide every later edit.
        self._scratch = TemporaryDirectory()
        folder = Path(self._scratch.name)
        for package in PACKAGES:
            shutil.copytree(Path(self.root, package), folder / package)
        with chdir(folder):
            compile_in_place(self.config["modules"])
        built = folder.rglob(f"*{EXTENSION_SUFFIXES[0]}")
        names = [path.relative_to(folder) for path in built]
        build_data["force_include"] |= {
            str(folder / name): str(name) for name in names if name.parts[0] != "build"
        }
        build_data["pure_python"], build_data["infer_tag"] = False, True


def _is_wanted() -> bool:
    return os.environ.get("HOISTWAY_COMPILE") == "1"


def compile_in_place(patterns: list[str]) -> None:
    from mypyc.build import mypycify
    from setuptools import setup

    found = {path for pattern in patterns for path in Path().glob(pattern)}
    files = sorted(str(path) for path in found if path.name != "__init__.py")
    extensions: Any = mypycify([*MYPY_OPTIONS, *files], debug_level="0", group_name="hoistway")
    if sys.platform != "win32":
        for extension in extensions:
            extension.extra_compile_args = [*extension.extra_compile_args, *ROUND_AS_PYTHON]
    try:
        command = ["--quiet", "build_ext", "--inplace", f"--parallel={os.cpu_count() or 1}"]
        setup(ext_modules=extensions, packages=[], script_args=command)
    except SystemExit as failure:
        sys.exit(f"{failure}\n\n{NO_COMPILER}")
