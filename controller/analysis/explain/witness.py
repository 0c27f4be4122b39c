"""Follow one person's wait: note what happens, and put every microsecond down to one cause."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from attrs import define, field

from controller.analysis.explain.calls import CallBook
from controller.analysis.explain.decks import Load
from controller.analysis.explain.ride import Ride
from controller.analysis.scene import Scene
from controller.analysis.statistics.journey import Journey, Wait
from controller.config.schema import Config
from controller.config.site import Site
from controller.kernel.time import SECOND, microseconds
from controller.trace import events as ev
from controller.trace.sentences import sentence

CHANGING_QUEUES = "they had left one queue, and were on their way to another"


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
    wait: Wait
    ride: Ride
    end: float  # of the trace
    config: Config
    site: Site
    scene: Scene
    calls: CallBook
    notes: list[Note] = field(factory=list, init=False)
    earlier_notes: list[Note] = field(factory=list, init=False)
    done: bool = field(default=False, init=False)
    now: float = field(init=False)  # the wait is accounted for up to here
    has_left_queue: bool = field(default=False, init=False)
    _spent_us: Counter[Cause] = field(factory=Counter, init=False)

    def __attrs_post_init__(self) -> None:
        self.now = self.wait.began

    @property
    def until(self) -> float:
        return self.end if self.wait.ended is None else self.wait.ended

    @abstractmethod
    def cause(self) -> Cause:
        """What keeps the person waiting from `now` on.

        It must not depend on what comes later, such as the car that they board in the end. Then
        the parts of a wait that goes on are those of the finished wait, up to that moment.
        """

    def see(self, event: ev.Event) -> None:
        self.pass_time(min(event.t, self.until))
        is_theirs = getattr(event, "person", 0) == self.journey.person
        if is_theirs and event.event in ("person_boarded", "person_left_queue"):
            self.tell(event)
            self.has_left_queue = event.event == "person_left_queue"
            self.done = not self.has_left_queue
        elif self.has_left_queue:
            self.done = is_theirs and event.event == "person_queued"
        elif self._concerns_them(event) and (handler := getattr(self, f"on_{event.event}", None)):
            handler(event)

    def _concerns_them(self, event: ev.Event) -> bool:
        car, bank = getattr(event, "car", None), getattr(event, "bank", None)
        theirs = car in (None, *self.ride.cars) and bank in (None, self.ride.bank)
        return theirs and event.t <= self.until

    @abstractmethod
    def begin(self, event: ev.Event) -> None:
        """With the event by which they come to this landing."""

    def pass_time(self, t: float) -> None:
        if t > self.now:
            cause = Cause(CHANGING_QUEUES) if self.has_left_queue else self.cause()
            self._spent_us[cause] += microseconds(t) - microseconds(self.now)
            self.now = t

    def take_over(self, earlier: "Witness") -> None:
        """Adds what was seen of the same wait, in the queue that they have left."""
        self.earlier_notes = earlier.earlier_notes + earlier.notes
        self._spent_us += earlier._spent_us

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
        fields = event._asdict() | ({} if self.ride.named else {"bank": None})
        self.notes.append(Note(event.t, sentence(fields, self.site.floors)))

    def nearest(self, cars: Iterable[int]) -> int:
        """Of those that are travelling toward them, or else of all. The first wins a tie."""

        def remoteness(car: int) -> tuple[bool, float]:
            return not self.approaches(car), abs(self.scene.cars[car].position - self.ride.stop)

        return min(cars, key=remoteness)

    def approaches(self, number: int) -> bool:
        car = self.scene.cars[number]
        above = self.ride.stop - car.position
        return above > 0 if car.direction == "up" else car.direction == "down" and above < 0

    def load(self, car: int) -> Load:
        return Load.of(self.site.cars[car], self.scene.cars[car], self.wait.floor)

    def is_full(self, car: int) -> bool:
        return self.load(car).theirs >= self.site.cars[car].size.capacity

    def on_run_ended(self, event: ev.RunEnded) -> None:
        if self.wait.ended is None:
            self.tell(event)
