"""Do the tests notice a small change to the controller? Cosmic Ray makes the changes.

pip install cosmic-ray
python benchmarks/mutants.py [SEED [COUNT]]

A place in the code is drawn first and then one of its mutants, because a `+` has eleven and a
`not` has one. A mutant that cannot even be imported is drawn again. The pinned digests are left
out: they notice almost any change, and cannot say whether it is wrong.

A mutant that hangs is killed by a limit on its CPU time, so a busy machine does not raise the
score. That needs Linux or macOS.

The score is the share that is killed, of those that are not equivalent. A survivor is equivalent if
no config, script or dispatcher can tell it from the original; one in doubt is not. Survivors get
tests, so each measurement needs a new seed. Seed 23 gave 91%, 172 of 188, with the survivors
labelled by a language model.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from difflib import unified_diff
from pathlib import Path
from queue import Queue
from random import Random
from tempfile import TemporaryDirectory

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast_from_path
from cosmic_ray.mutating import mutate_code

ROOT = Path(__file__).parents[1]
PARTS = ("controller/plant", "controller/control", "controller/observe/monitor", "devices")
LAB = ("rules/*.py", "car.py", "plant.py", "programs.py")
TARGETS = [path for part in PARTS for path in sorted(ROOT.glob(f"{part}/**/*.py"))]
TARGETS += [path for files in LAB for path in sorted(ROOT.glob(f"controller/lab/{files}"))]
# Each by its name, as `import controller` loads none of them.
MODULES = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in TARGETS]
# The other default tests are about the command line and its files.
FOLDERS = ("devices", "plant", "control", "building", "observe", "dispatch", "classic", "lab")
TESTS = [
    *(path for name in FOLDERS for path in sorted(ROOT.glob(f"tests/{name}/**/test_*.py"))),
    ROOT / "tests/run/test_manual.py",
    ROOT / "tests/studies/test_fuzz.py",
]
# About three times the CPU that the tests need. To reach the other limit is an error, not a kill.
CPU_LIMIT_S, WALL_LIMIT_S = 150, 3600
LIMITED_PYTEST = f"""
import resource, sys, pytest
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_LIMIT_S}, {CPU_LIMIT_S}))
sys.exit(pytest.main(["-xq", "--tb=no", "-p", "no:cacheprovider", *sys.argv[1:]]))
"""


def places():
    found = defaultdict(list)
    for path in TARGETS:
        nodes = list(ast_nodes(get_ast_from_path(path)))
        for name in sorted(plugins.operator_names()):
            if not (kind := plugins.get_operator(name)).arguments():
                spans = [span for node in nodes for span in kind().mutation_positions(node)]
                for occurrence, span in enumerate(spans):
                    found[path, span].append((kind, occurrence))
    return found


def likeliest_first(target):
    """The tests of the target's own folder, and among those the ones that are about its rules."""

    def remoteness(test):
        about_rules = re.search("monitor|rules|violations", test.name)
        return test.parent.name != target.parent.name, not about_rules

    return [test.relative_to(ROOT) for test in sorted(TESTS, key=remoteness)]


def copy_project(folder):
    for part in ("controller", "devices", "configs", "docs", "tests"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "pyproject.toml", folder)
    # This run leaves the bytecode that spares every later one the compiling.
    if failed := failure(folder, "-c", LIMITED_PYTEST, *likeliest_first(ROOT), keep_bytecode=True):
        sys.exit(f"The tests fail without a mutant: {failed}")
    return folder


def failure(folder, *arguments, keep_bytecode=False):
    """The test that failed, or else how Python ended; None if all went well."""
    env = os.environ | {
        "PYTHONPATH": str(folder),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "" if keep_bytecode else "1",
    }
    command = [sys.executable, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=WALL_LIMIT_S
    )
    if test := re.search(r"^(?:FAILED|ERROR) (\S+)", done.stdout, re.MULTILINE):
        return test[1]
    return f"exit status {done.returncode}" if done.returncode else None


def judge(copies, path, mutants, seed):
    """What killed it, if anything, and the change; None if it cannot be imported."""
    kind, occurrence = Random(seed).choice(mutants)
    before, name = path.read_text(), path.relative_to(ROOT)
    after = mutate_code(before, kind(), occurrence)
    folder = copies.get()
    try:
        (folder / name).write_text(after)
        if failure(folder, "-c", f"import {', '.join(MODULES)}"):
            return None
        killer = failure(folder, "-c", LIMITED_PYTEST, *likeliest_first(path))
    finally:
        shutil.copy2(path, folder / name)  # with its old date, for which the bytecode is good
        copies.put(folder)
    diff = unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=0)
    return killer, name, "\n".join(list(diff)[2:])


def main(seed=1, count=200):
    left = [(path, mutants) for (path, _), mutants in places().items()]
    Random(seed).shuffle(left)
    workers, copies, killers = os.cpu_count(), Queue(), []
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(workers) as pool:
        for folder in pool.map(copy_project, [Path(scratch, str(n)) for n in range(workers)]):
            copies.put(folder)
        while len(killers) < count:
            drawn = [(*left.pop(), f"{seed}/{len(left)}") for _ in range(count - len(killers))]
            for killer, name, diff in filter(None, pool.map(lambda j: judge(copies, *j), drawn)):
                killers.append(killer)
                verdict = f"killed by {killer}" if killer else f"survived\n{diff}"
                print(f"{len(killers)}. {name}: {verdict}", flush=True)
    print(f"{count - killers.count(None)} of {count} mutants were killed.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
