"""The faults of a run, each from when it was switched on to when it was switched off."""

from collections import Counter
from collections.abc import Sequence

from attrs import define

from controller.config.floors import Floors
from controller.trace import events as ev
from controller.trace.sentences import Narrator


@define
class Spell:
    kind: str
    car: int | None
    label: str
    told: str  # its beginning, in the narration's words
    began: float
    ended: float | None = None


class FaultLog:
    def __init__(self, floors: Floors) -> None:
        self.spells: list[Spell] = []
        self._on: dict[tuple[str, int | None], Spell] = {}
        self._narrator = Narrator(floors)

    def on_fault_started(self, event: ev.Fault) -> None:
        if (event.kind, event.car) not in self._on:  # an alarm starts again if its refuge changes
            label = f"{event.kind} (car {event.car})" if event.car else event.kind
            self._begin(event, event.kind, event.car, label)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self._end(event.kind, event.car, event.t)

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self._end("loss", None, event.t)
        if event.share:
            self._begin(event, "loss", None, f"loss {event.share:.0%}")

    def _begin(self, event: ev.Event, kind: str, car: int | None, label: str) -> None:
        self._on[kind, car] = Spell(kind, car, label, self._narrator.tell(event._asdict()), event.t)
        self.spells.append(self._on[kind, car])

    def _end(self, kind: str, car: int | None, t: float) -> None:
        if spell := self._on.pop((kind, car), None):
            spell.ended = t


def kinds_text(spells: Sequence[Spell]) -> str:
    """As in "breakdown (3 times), fire"."""
    counts = Counter(spell.kind for spell in spells).most_common()
    return ", ".join(kind + f" ({count:,} times)" * (count > 1) for kind, count in counts)
