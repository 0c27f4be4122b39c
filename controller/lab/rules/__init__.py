"""The rules by which a controller in the teaching lab is judged. They read events only.

Most rules are of the form "this must not go on for long". A `Check` lists what is wrong now, as
pending breaches, and one that outlasts its timeout becomes a finding. The timeout is the tolerance:
a false alarm costs a student more than a missed fault.

The docstrings of `motion.py`, `lamps.py` and `service.py` name their rules. `RULES` in
`lab/scenarios.py` lists them all.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from controller.lab.rules.facts import Facts

AT_ONCE_S = 0.3  # for an answer that should take no time


class Breach(NamedTuple):
    """A broken rule, in the words that the user will read."""

    rule: str
    car: int
    expected: str
    happened: str
    fails: bool = True  # or else it is a warning
    symptom: str | None = None  # a rule, or an `explains`, whose failure would explain this one
    minor: bool = False  # it hides nothing else, so the watch goes on
    explains: str | None = None  # it is the cause of earlier failures with this symptom

    @property
    def symptoms_explained(self) -> set[str | None]:
        # A call that is passed, or a stray lamp, is no reason why another goes unanswered.
        is_a_slip = self.minor and self.rule in ("service", "lamp_lights")
        return set() if is_a_slip else {self.rule, self.explains} - {None}


class PendingBreach(NamedTuple):
    """A breach that is reported only if it lasts."""

    breach: Breach
    timeout: float
    not_before: float = 0  # the timeout runs from here, if the breach is older
    tells_time: bool = False  # when it is over, its finding says how long it took


@dataclass(eq=False)
class Check:
    """Watches some rules. Its `on_EVENT` methods are called after those of the facts."""

    facts: Facts
    report: Callable[[Breach], None]

    def pending(self) -> Iterable[PendingBreach]:
        """Returns the breaches that will be reported if things stay as they are now."""
        return ()
