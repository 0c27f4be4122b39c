"""What every check has: the facts, and a way to object."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from attrs import define

from controller.analysis.monitor.lab.facts import Facts

AT_ONCE_S = 0.3  # for an answer that should take no time


class Objection(NamedTuple):
    rule: str
    car: int
    expected: str
    happened: str
    fails: bool = True  # or else it is a warning
    symptom: str | None = None  # a rule whose failure elsewhere would explain this one


class Doubt(NamedTuple):
    objection: Objection
    patience: float
    not_before: float = 0  # the patience runs from here, if the doubt is older


@define
class Check:
    """Its `on_EVENT` methods are called when the facts have taken the event in."""

    facts: Facts
    object_now: Callable[[Objection], None]

    def doubts(self) -> Iterable[Doubt]:
        return ()
