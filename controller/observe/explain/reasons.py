"""The two classes by which a model says why somebody waits, and the reasons that all share.

Why somebody does not board is no event, as no one actor knows it: the hall sees only signs, the
car's program only its own door, and the dispatcher only who has the call. The scene has all three.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from attrs import define, field, frozen

from controller.building.site import Site
from controller.events import types as ev
from controller.events.sentences import mode_text, sentence
from controller.kernel.time import SECOND, microseconds
from controller.observe.scene import Scene
from controller.observe.statistics.journey import Journey, Wait
from controller.signals.modes import BY_NAME
from controller.signals.rules import toward

CHANGING_QUEUES = "they had left one queue, and were on their way to another"


class WaitNote(NamedTuple):
    t: float
    text: str


class Cause(NamedTuple):
    text: str
    car: int | None = None


class WaitPart(NamedTuple):
    seconds: float
    cause: str
    cars: tuple[int, ...]


class DeckLoads(NamedTuple):
    """How full a car is. Its program goes by the fuller deck, but only `theirs` limits who fits."""

    theirs: int  # on the deck that stops at their floor
    other: int


@frozen
class AwaitedRide:
    """The ride that somebody waits for, and the cars that can give it."""

    bank: str
    named: bool  # whether the config names its banks
    origin: int
    destination: int
    stop: int  # where a car is when it serves the origin: the lower floor of a double deck's pair
    cars: tuple[int, ...]  # those of the bank that serve both floors, and are large enough
    every_car: bool  # whether that is all of them

    @classmethod
    def of(cls, scene: Scene, named: bool, queued: ev.PersonQueued, origin: int) -> "AwaitedRide":
        """Returns the ride from `origin`, which is not where they queued if they were put out."""
        bank, space = scene.site.bank(queued.bank), scene.space(queued.person)
        cars = [car for car in bank.cars if car.can_make(origin, queued.destination)]
        cars = [car for car in cars if car.size.capacity >= space]
        return cls(
            bank=bank.name,
            named=named,
            origin=origin,
            destination=queued.destination,
            stop=cars[0].stop_for(origin) if cars else origin,
            cars=tuple(car.number for car in cars),
            every_car=len(cars) == len(bank.cars),
        )


@define
class WaitTracker(ABC):
    """Follows a wait in one queue: notes what happens, and gives every microsecond one cause.

    It sees each event with the scene as it was before.
    """

    journey: Journey
    wait: Wait
    ride: AwaitedRide
    end: float  # of the trace
    site: Site
    scene: Scene
    notes: list[WaitNote] = field(factory=list, init=False)
    earlier_notes: list[WaitNote] = field(factory=list, init=False)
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
        """Returns what keeps the person waiting from `now` on.

        It must not depend on what comes later, such as the car that they board in the end. Then
        the parts of a wait that goes on are those of the finished wait, up to that moment.
        """

    def see(self, event: ev.Event) -> None:
        self.pass_time(min(event.t, self.until))
        is_theirs = getattr(event, "person", 0) == self.journey.person
        if is_theirs and event.event in ("person_boarded", "person_left_queue", "person_gave_up"):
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
        """Makes the first notes, from the event by which they come to this landing."""

    def pass_time(self, t: float) -> None:
        if t > self.now:
            cause = Cause(CHANGING_QUEUES) if self.has_left_queue else self.cause()
            self._spent_us[cause] += microseconds(t) - microseconds(self.now)
            self.now = t

    def take_over(self, earlier: "WaitTracker") -> None:
        """Adds what was seen of the same wait, in the queue that they have left."""
        self.earlier_notes = earlier.earlier_notes + earlier.notes
        self._spent_us += earlier._spent_us

    def parts(self) -> list[WaitPart]:
        spent_us: Counter[str] = Counter()
        cars: dict[str, tuple[int, ...]] = defaultdict(tuple)
        for (text, car), us in self._spent_us.items():
            spent_us[text] += us
            if car:
                cars[text] = tuple(sorted((*cars[text], car)))
        return [WaitPart(us / SECOND, text, cars[text]) for text, us in spent_us.most_common()]

    def note(self, text: str) -> None:
        self.notes.append(WaitNote(self.now, text))

    def tell(self, event: ev.Event) -> None:
        fields = event._asdict() | ({} if self.ride.named else {"bank": None})
        self.notes.append(WaitNote(event.t, sentence(fields, self.site.floors)))

    def nearest(self, cars: Iterable[int]) -> int:
        """Returns the nearest of those that approach them, or else of all. The first wins a tie."""

        def remoteness(car: int) -> tuple[bool, float]:
            return not self.approaches(car), abs(self.scene.cars[car].position - self.ride.stop)

        return min(cars, key=remoteness)

    def approaches(self, number: int) -> bool:
        car = self.scene.cars[number]
        above = self.ride.stop - car.position
        return above > 0 if car.direction == "up" else car.direction == "down" and above < 0

    def load(self, car: int) -> DeckLoads:
        lower, upper = (*self.scene.cars[car].loads, 0)[:2]
        is_upstairs = self.wait.floor in self.site.cars[car].upper_floors
        return DeckLoads(upper, lower) if is_upstairs else DeckLoads(lower, upper)

    def is_full(self, car: int) -> bool:
        return self.load(car).theirs >= self.site.cars[car].size.capacity

    def on_run_ended(self, event: ev.RunEnded) -> None:
        if self.wait.ended is None:
            self.tell(event)


class Explainer:
    """Gives a model's reasons to the narration and `explain`, from the scene before an event."""

    tracker: ClassVar[type[WaitTracker]]

    def why_shut_out(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
        """Returns why a door closes on somebody who could see nothing against getting in."""
        return None

    def why_passed(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
        """Returns why a car that has no doors moves on without somebody."""
        return None

    def what_holds_door(self, scene: Scene, car: int) -> str | None:
        """Returns what keeps a door from closing, whatever its car's program wants."""
        return None

    def why_no_car_comes(self, scene: Scene) -> str | None:
        """Returns why all cars stand while people wait, if that is the model's own rule."""
        return None

    def gets_in(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> bool:
        """Whether the signs tell somebody to get into an open car that could take them."""
        return False


def why_not_invited(
    scene: Scene, number: int, floor: int, destination: int, person: int
) -> str | None:
    """Returns what people can see against getting in, while the car stands open."""
    car = scene.cars[number]
    if BY_NAME[car.mode].refuses_people:
        return f"it is {mode_text(car.mode)}"
    if destination not in scene.site.cars[number].places:
        return f"it does not serve floor {scene.site.floors.name(destination)}"
    if car.lantern and car.lantern != toward(floor, destination):
        return other_way_text(car.lantern)
    return why_too_large(scene, number, floor, person) or why_no_room(scene, number, floor)


def why_too_large(scene: Scene, number: int, floor: int, person: int) -> str | None:
    """Returns why somebody who takes several places does not fit, once others have got out."""
    if (space := scene.space(person)) == 1:
        return None
    spec, car = scene.site.cars[number], scene.cars[number]
    leaving = sum(scene.space(n) for n, ride in car.riders.items() if ride.destination == floor)
    free = spec.size.capacity - car.loads[floor in spec.upper_floors] + leaving
    if free >= space:
        return None
    return f"they do not fit, as they need {space} places and it has {free or 'none'} free"


def why_no_room(scene: Scene, number: int, floor: int) -> str | None:
    spec = scene.site.cars[number]
    if scene.cars[number].loads[floor in spec.upper_floors] < spec.size.capacity:
        return None
    return "it is full" if spec.decks == 1 else "their deck is full"


def other_way_text(direction: ev.Direction) -> str:
    return f"it is going {direction}, not {'down' if direction == 'up' else 'up'}"
