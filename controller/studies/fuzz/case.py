"""One case, and three checks of it: it breaks no rule, it repeats, and a fork goes on alike."""

import atexit
import io
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import cache
from hashlib import sha256
from itertools import compress, count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import tomlkit

from controller.building.site import Site
from controller.collective.model import CollectiveModel
from controller.config.banks import plugins_named
from controller.config.loading import config_from
from controller.config.schema import Config
from controller.errors import InputError, PluginError
from controller.events.types import Event, Fault, LossChanged, ModeChanged
from controller.kernel.randomness import between
from controller.kernel.time import SECOND, seconds_text
from controller.outputs import atomic_write
from controller.processes import kill_descendants, kill_orphans
from controller.run.console import Console, Script
from controller.run.model import model_of
from controller.run.run import Run
from controller.signals.faults import FAULTS
from controller.signals.modes import MODES

LAYOUTS = ("banks", "unlike_cars", "double_deck", "walks", "populations")
HASH_SEEDS = (1, 2, 3, 4)  # with only two, a set of two has the same order half of the time


class FuzzCase(NamedTuple):
    """A config's table and console lines: plain data, which can be saved and sent."""

    config: dict[str, Any]
    script: list[str]

    def load_config(self) -> Config:
        return config_from(self.config, {}, "the drawn config")

    def save(self, folder: Path) -> tuple[Path, Path]:
        """Writes its config and its script under a new name, and returns their paths."""
        folder.mkdir(parents=True, exist_ok=True)
        # An earlier find is never overwritten; it may even be this run's input.
        pairs = ((folder / f"case-{n}.toml", folder / f"case-{n}.txt") for n in count(1))
        config, script = next(pair for pair in pairs if not any(map(os.path.lexists, pair)))
        with atomic_write(config) as write_config, atomic_write(script) as write_script:
            write_config(tomlkit.dumps(self.config))
            write_script("".join(f"{line}\n" for line in self.script))
        return config, script


class FuzzOutcome(NamedTuple):
    problem: str | None
    reached: frozenset[str]  # "fault stop", "mode nudging" and so on
    digest: str  # of every event, if it was asked for
    warnings: list[str]


def reachable(config: Config) -> dict[str, list[str]]:
    """Returns the layouts, faults and modes that cases of this model can reach."""
    model, kinds = model_of(config), {}
    words = model.parser().words
    if faults := [word for word in (*FAULTS, "kill", "loss") if word in words]:
        kinds["fault"] = faults
    if isinstance(model, CollectiveModel):
        return {"layout": list(LAYOUTS), **kinds, "mode": [mode.name for mode in MODES[:-1]]}
    return kinds


def _layouts(site: Site) -> Iterator[str]:
    banks = site.banks
    unlike = any(car.places != bank.cars[0].places for bank in banks for car in bank.cars)
    decks = any(bank.decks > 1 for bank in banks)
    return compress(LAYOUTS, (len(banks) > 1, unlike, decks, site.walks, site.config.populations))


def play(case: FuzzCase, with_digest: bool = False) -> FuzzOutcome:
    """Runs the case to its end."""
    reached, digest, warnings = set[str](), sha256(), list[str]()

    def watch(events: list[Event]) -> None:
        if with_digest:
            digest.update(repr(events).encode())
        for event in events:
            if type(event) is ModeChanged:
                reached.add(f"mode {event.mode}")
            elif type(event) is Fault:
                reached.add(f"fault {event.kind}")
            elif type(event) is LossChanged:
                reached.add("fault loss")
            elif event.event == "controller_disconnected":
                reached.add("fault kill")

    try:
        with redirect_stdout(io.StringIO()):  # a plug-in may print
            run = Run(case.load_config(), history=False, warn=warnings.append)
            warnings.clear()  # those about a drawn config are of no use
            run.sinks.append(watch)
            reached.update(f"layout {name}" for name in _layouts(run.site))
            run.drive(Script(Console(run)).play(case.script, "the drawn script"))
        broken = run.summary.violations
        problem = f"{broken[0].rule}: {broken[0].message}" if broken else None
    except InputError:
        raise
    except Exception as error:  # a plug-in's failure, or a device that refused its controller
        problem = f"{type(error).__name__}: {error}"
    return FuzzOutcome(problem, frozenset(reached), digest.hexdigest(), warnings)


def can_fork(case: FuzzCase) -> bool:
    """Says whether its algorithms are built in: a user's need not be one that can be copied."""
    config = case.load_config()
    return set(plugins_named(config).values()) <= set(model_of(config).built_in)


def fork_problem(case: FuzzCase, random: Random) -> str | None:
    """Forks a case that ends well without, at a random moment. Returns what then went wrong."""
    try:
        return _difference(case, random)
    except Exception as error:
        return f"fork: after a fork, {type(error).__name__}: {error}"


def _difference(case: FuzzCase, random: Random) -> str | None:
    config = case.load_config()
    # Just after one line, or at some time before the next. Each line is `at TIME ...`.
    cut = between(random, 0, len(case.script))
    before, after = "\n".join(case.script[:cut]), "\n".join(case.script[cut:])
    original = Run(config)
    original.send(before)
    latest = float(after.split()[1]) if after else max(original.now, config.duration or 0)
    pause = (latest - original.now) * max(0, 1.5 * random.random() - 0.5)
    steps_a_second = min(1000, SECOND // config.time_scale.step_us)
    original.advance(original.now + int(pause * steps_a_second) / steps_a_second)
    when, fork, events = seconds_text(original.now), original.fork(), list(original.events)
    summary = original.summary
    fork.send(after)
    fork.finish()
    if (original.events, original.summary) != (events, summary):
        return f"fork: a fork at {when} s changed its original"
    original.send(after)
    if (original.finish(), original.events) != (fork.summary, fork.events):
        return f"fork: a fork at {when} s went on differently from its original"
    return None


def repeats(case: FuzzCase) -> bool:
    """Says whether fresh processes, with different hash seeds, all give the same events."""
    processes = [_rerunner(hash_seed) for hash_seed in HASH_SEEDS]
    for process in processes:
        with suppress(OSError):  # it is dead, and will give no digest
            print(json.dumps(case), file=process.stdin, flush=True)
    digests = [process.stdout.readline() for process in processes if process.stdout]
    for process, digest in zip(processes, digests, strict=True):
        if not digest:
            _rerunner.cache_clear()
            code = process.wait()
            raise PluginError(f"a process that reruns the cases died with exit code {code}")
    return len(set(digests)) == 1


@cache
def _rerunner(hash_seed: int) -> "subprocess.Popen[str]":
    """Starts a process that plays cases until its input closes, so it ends with its owner."""
    path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],  # -P: a user's random.py must not replace Python's
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(_close, process)
    return process


def _close(process: "subprocess.Popen[str]") -> None:
    if process.poll() is None:
        kill_descendants(process.pid)
        process.kill()
    process.communicate()


def _serve() -> None:
    """Answers each case on the standard input with the digest of its events."""
    with os.fdopen(os.dup(1), "w") as digests:
        os.dup2(2, 1)  # what a plug-in or its processes print is no digest
        for line in sys.stdin:
            outcome = play(FuzzCase(*json.loads(line)), with_digest=True)
            print(outcome.digest, file=digests, flush=True)
    kill_orphans()


if __name__ == "__main__":
    _serve()
