"""One case, and what it comes to."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from hashlib import sha256
from itertools import compress
from typing import Any, NamedTuple

from controller.config.loading import config_from
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError
from controller.run.console import Console
from controller.run.run import Run
from controller.run.script import Script
from controller.trace.events import Event, Fault, LossChanged, ModeChanged


class Case(NamedTuple):
    config: dict[str, Any]
    script: list[str]

    def load_config(self) -> Config:
        return config_from(self.config, {}, "the drawn config")


class Outcome(NamedTuple):
    problem: str | None
    reached: frozenset[str]  # "fault stop", "mode nudging" and so on
    digest: str  # of every event, if it was asked for
    warnings: list[str]


LAYOUTS = ("banks", "unlike_cars", "double_deck", "walks")


def _layouts(site: Site) -> Iterator[str]:
    banks = site.banks
    unlike = any(car.places != bank.cars[0].places for bank in banks for car in bank.cars)
    return compress(LAYOUTS, (len(banks) > 1, unlike, any(b.decks > 1 for b in banks), site.walks))


def play(case: Case, with_digest: bool = False) -> Outcome:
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
    return Outcome(problem, frozenset(reached), digest.hexdigest(), warnings)
