"""Follow one person's wait: note what happens, and put every microsecond down to one cause."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from typing import NamedTuple

from attrs import define, field

from controller.analysis.explain_calls import CallBook
from controller.analysis.scene import Scene
from controller.analysis.statistics import Journey
from controller.config.schema import Config
from controller.config.site import Site
from controller.kernel.time import SECOND, microseconds
from controller.trace import events as ev
from controller.trace.sentences import sentence


class Note(NamedTuple):
    t: float
    text: str


class Cause(NamedTuple):
    text: str
    car: int | None = None


class Part(NamedTuple):
    seconds: float
    cause: str
    cars: tuple[int, ...]


@define
class Witness(ABC):
    """It sees each event first, so the scene and the calls are as they were just before it."""

    journey: Journey
    until: float
    config: Config
    site: Site
    scene: Scene
    calls: CallBook
    notes: list[Note] = field(factory=list, init=False)
    done: bool = field(default=False, init=False)
    now: float = field(init=False)  # the wait is accounted for up to here
    _spent_us: Counter[Cause] = field(factory=Counter, init=False)

    def __attrs_post_init__(self) -> None:
        self.now = self.journey.arrived

    @abstractmethod
    def cause(self) -> Cause:
        """What keeps the person waiting from `now` on."""

    def see(self, event: ev.Event) -> None:
        self.pass_time(min(event.t, self.until))
        if isinstance(event, ev.PersonBoarded) and event.person == self.journey.person:
            self.tell(event)
            self.done = True
        elif event.t <= self.until and (handler := getattr(self, f"on_{event.event}", None)):
            handler(event)

    def pass_time(self, t: float) -> None:
        if t > self.now:
            self._spent_us[self.cause()] += microseconds(t) - microseconds(self.now)
            self.now = t

    def parts(self) -> list[Part]:
        spent_us: Counter[str] = Counter()
        cars: dict[str, tuple[int, ...]] = defaultdict(tuple)
        for (text, car), us in self._spent_us.items():
            spent_us[text] += us
            if car:
                cars[text] = tuple(sorted((*cars[text], car)))
        return [Part(us / SECOND, text, cars[text]) for text, us in spent_us.most_common()]

    def note(self, text: str) -> None:
        self.notes.append(Note(self.now, text))

    def tell(self, event: ev.Event) -> None:
        self.notes.append(Note(event.t, sentence(event._asdict(), self.site.floors)))

    def load(self, car: int) -> int:
        return len(self.scene.cars[car].riders)

    def is_full(self, car: int) -> bool:
        return self.load(car) >= self.site.capacities[car - 1]

    def on_run_ended(self, event: ev.RunEnded) -> None:
        if self.journey.boarded is None:
            self.tell(event)
