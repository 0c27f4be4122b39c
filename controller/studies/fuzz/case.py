"""One case, and what it comes to."""

import io
from contextlib import redirect_stdout
from hashlib import sha256
from typing import Any, NamedTuple

from controller.config.loading import config_from
from controller.errors import InputError
from controller.simulation.console import Console
from controller.simulation.inputs import read_inputs
from controller.simulation.running import run
from controller.simulation.simulation import Simulation
from controller.trace.events import Event, Fault, ModeChanged


class Case(NamedTuple):
    config: dict[str, Any]
    script: list[str]


class Outcome(NamedTuple):
    problem: str | None
    reached: frozenset[str]  # "fault stop", "mode nudging" and so on
    digest: str  # of every event, if it was asked for


def play(case: Case, with_digest: bool = False) -> Outcome:
    reached, digest = set(), sha256()

    def watch(events: list[Event]) -> None:
        if with_digest:
            digest.update(repr(events).encode())
        for event in events:
            if type(event) is ModeChanged:
                reached.add(f"mode {event.mode}")
            elif type(event) is Fault:
                reached.add(f"fault {event.kind}")

    try:
        with redirect_stdout(io.StringIO()):  # a plug-in may print
            simulation = Simulation(read_inputs(config_from(case.config, {}, "the drawn config")))
            simulation.sinks.append(watch)
            run(simulation, Console(simulation, print).play(case.script, "the drawn script"))
        broken = simulation.summary().violations
        problem = f"{broken[0].rule}: {broken[0].message}" if broken else None
    except InputError:
        raise
    except Exception as error:  # a plug-in's failure, or a device that refused its controller
        problem = f"{type(error).__name__}: {error}"
    return Outcome(problem, frozenset(reached), digest.hexdigest())
