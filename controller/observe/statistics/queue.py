"""Measures a bank's queue: its length, whether it saturated, and whether cars idled beside it.

Where cars or decks serve different floors, a bank's queue is looked at in parts. For saturation a
part is the people who need certain cars, and for idleness the people whom certain cars could take.

To give up does not end saturation: for that, people count until a car would have had room for them.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, inf
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.config.models import UNLIMITED
from controller.config.schema import Config
from controller.events import types as ev
from controller.kernel.time import SECOND
from controller.observe.figures import Record
from controller.observe.statistics.times import measured_window, restricted_trips
from controller.observe.statistics.usage import CarUsage

FEWEST: Final = 10  # no more people than this make a long queue, however small the cars
SATURATED_FOR_S: Final = 300
SATURATED_MEAN_WAIT_S: Final = 120
LONG_MEAN_WAIT_S: Final = 30


@mypyc_attr(serializable=True)
class _QueuePart(ABC):
    """Some of those who wait. They have not changed since `_now`, so what follows is known."""

    def __init__(self, cars: Sequence[CarSpec], decks: int) -> None:
        self.cars = frozenset(car.number for car in cars)
        sizes = [car.size.capacity * decks for car in cars if car.size.capacity != UNLIMITED]
        self._carload, self._all_carloads = max(sizes, default=0), sum(sizes)
        self._joined_us: dict[int, int] = {}  # by person
        self._sum_joined_us = self._places = 0
        self._now = 0.0

    def join(self, person: int, space: int, now: float) -> None:
        self._pass_time(now)
        self._places += space
        joined = self._joined_us[person] = round(now * SECOND)
        self._sum_joined_us += joined

    def leave(self, person: int, space: int, now: float) -> None:
        self._pass_time(now)
        self._places -= space
        self._sum_joined_us -= self._joined_us.pop(person)

    @abstractmethod
    def _pass_time(self, now: float) -> None:
        """Brings `_now` up to the present, before anything changes."""

    def _long_from(self, mean_wait_s: float) -> float:
        """Returns from when on more than a carload of people have waited so long on average."""
        if self._places <= self._carload or len(self._joined_us) <= FEWEST:
            return inf
        return max(self._now, self._sum_joined_us / len(self._joined_us) / SECOND + mean_wait_s)


class _Need(_QueuePart):
    """The people who need one of these cars; with `deck`, only those who need that deck."""

    def __init__(self, config: Config, cars: Sequence[CarSpec], deck: int | None) -> None:
        super().__init__(cars, decks=1 if deck else cars[0].decks)
        self.deck, self._in_seconds = deck, not config.time_scale.is_discrete
        self._patience = min(SATURATED_FOR_S, max((config.duration or 0) / 2, 30))
        self._serving = set(self.cars)  # with none, long waits say nothing of the traffic
        self._overlong_since: float | None = None
        self._was_saturated = False

    def saturated(self, now: float) -> bool:
        """Whether for long more waited than the cars hold, or a carload had waited two minutes."""
        return self._was_saturated or now - self._overlong_from() >= self._patience

    def change_mode(self, event: ev.ModeChanged) -> None:
        self._pass_time(event.t)
        if event.car in self.cars and event.mode in ("normal", "isolated"):
            self._serving.add(event.car)
        else:
            self._serving.discard(event.car)

    def _pass_time(self, now: float) -> None:
        since = self._overlong_from()
        self._was_saturated |= now - since >= self._patience
        self._overlong_since = since if since <= now else None
        self._now = now

    def _overlong_from(self) -> float:
        """Returns from when on, without a break, the queue is one that points to saturation."""
        since = inf
        if self._places > self._all_carloads and len(self._joined_us) > FEWEST:
            since = self._now
        elif self._serving and self._in_seconds:
            since = self._long_from(SATURATED_MEAN_WAIT_S)
        if since == self._now and self._overlong_since is not None:
            return self._overlong_since
        return since


class _Work(_QueuePart):
    """The people whom these cars, which serve the same floors, could take."""

    def __init__(self, cars: Sequence[CarSpec]) -> None:
        super().__init__(cars, cars[0].decks)
        self._long_s = 0.0

    def long_until(self, now: float) -> float:
        """Returns the seconds up to `now` for which their queue has been long."""
        return self._long_s + max(0.0, now - self._long_from(LONG_MEAN_WAIT_S))

    def _pass_time(self, now: float) -> None:
        self._long_s, self._now = self.long_until(now), now


@mypyc_attr(serializable=True)
class _Length:
    """Measures a queue's length while people come, but for the warm-up and the cool-down."""

    def __init__(self, config: Config) -> None:
        self._from, until = measured_window(config)
        self._until = float(min(until, config.duration or inf))
        self._now = float(self._from)
        self._people = self._most = 0
        self._person_seconds = 0.0

    def change(self, by: int, now: float) -> None:
        if now > self._until:
            now = self._until
        if now > self._now:  # so nobody counts who steps straight in
            self._person_seconds += self._people * (now - self._now)
            self._now = now
            if self._people > self._most:
                self._most = self._people
        self._people += by

    def figures(self, now: float) -> Record:
        end = min(now, self._until)
        if end <= self._from:
            return Record(mean=None, max=None)
        person_seconds = self._person_seconds + self._people * (end - self._now)
        most = max(self._most, self._people if end > self._now else 0)
        return Record(mean=round(person_seconds / (end - self._from), 6), max=most)


@dataclass(eq=False)
class _IdleTimer:
    """Adds up one car's idle spells, on a clock that runs only while its queue is long."""

    work: _Work
    starting_s: float
    mode: str = "normal"
    at_rest: bool = True  # at a landing, with its door closed
    _idle_s: float = 0.0  # in the spells that are over
    _idle_from: float | None = 0.0

    def idle_s(self, now: float) -> float:
        """Returns the sum, less `starting_s` a spell: a car that is about to start looks idle."""
        if self._idle_from is None:
            return self._idle_s
        return self._idle_s + max(
            0.0, self.work.long_until(now) - self._idle_from - self.starting_s
        )

    def end_spell(self, now: float) -> None:
        if self._idle_from is not None:
            self._idle_s, self._idle_from = self.idle_s(now), None

    def begin_spell(self, now: float, load: int) -> None:
        self.end_spell(now)
        if self.at_rest and not load and self.mode == "normal":
            self._idle_from = self.work.long_until(now)


@mypyc_attr(serializable=True)
class BankQueue:
    """Follows everyone who waits for one bank, on whichever floor."""

    def __init__(self, config: Config, bank: Bank, usage: CarUsage) -> None:
        self._bank, self._usage = bank, usage
        self.length = _Length(config)
        self._destinations: dict[int, int] = {}  # of their ride, by person; for being put out
        self._parts_of_trip: dict[tuple[int, int], list[_QueuePart]] = {}  # as far as needed yet
        self._parts_of_person: dict[int, list[_QueuePart]] = {}  # while they wait
        # By floor, those who gave up there, and the needs in which they still count.
        self._gone: dict[int, list[tuple[int, _Need]]] = {}
        self._specs = {car.number: car for car in bank.cars}
        subsets = [
            [car for car in bank.cars if car.number in trips.cars]
            for trips in restricted_trips(bank)
        ]
        decks = (None, 1, 2) if bank.decks == 2 else (None,)
        self._needs = [
            _Need(config, cars, deck) for cars in (bank.cars, *subsets) for deck in decks
        ]
        by_floors: defaultdict[tuple[int, ...], list[CarSpec]] = defaultdict(list)
        for car in bank.cars:
            by_floors[tuple(car.places)].append(car)
        self._work = [_Work(cars) for cars in by_floors.values()]
        self._cars = {
            car.number: _IdleTimer(work, car.motion.start_delay + car.motion.turn_time)
            for work, cars in zip(self._work, by_floors.values(), strict=True)
            for car in cars
        }

    def saturated(self, now: float) -> bool:
        return any(need.saturated(now) for need in self._needs)

    def idle_beside_queue(self, now: float) -> float:
        """Returns how long cars stood idle while a carload for them had waited 30 s each."""
        return round(fsum(car.idle_s(now) for car in self._cars.values()), 6)

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        self._destinations[event.person] = event.destination
        self._join(event, event.destination)

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        self._destinations.pop(event.person, None)
        self._leave(event.person, event.t)

    def on_person_gave_up(self, event: ev.PersonGaveUp) -> None:
        person = event.person
        if (parts := self._parts_of_person.get(person)) is not None:
            needs = [(person, part) for part in parts if isinstance(part, _Need)]
            self._gone.setdefault(event.floor, []).extend(needs)
            self._parts_of_person[person] = [part for part in parts if isinstance(part, _Work)]
        self._destinations.pop(person, None)
        self._leave(person, event.t)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._leave(event.person, event.t)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        if event.reason == "put_out":
            self._join(event, self._destinations.get(event.person, event.floor))
        else:
            self._destinations.pop(event.person, None)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self.on_car_stopped(event)
        if event.floor in self._gone:
            spec = self._specs[event.car]
            has_room = self._usage.load(event.car) < spec.size.bypass_load * spec.decks
            if has_room or not self._parts_of_person:
                for person, need in self._gone.pop(event.floor):
                    need.leave(person, self._usage.spaces.get(person, 1), event.t)

    def on_door_opening(self, event: ev.CarAtFloor | ev.CarDeparted) -> None:
        car = self._cars[event.car]
        car.at_rest = False
        car.end_spell(event.t)

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        car.at_rest = True
        car.begin_spell(event.t, self._usage.load(event.car))

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        self.on_door_opening(event)

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        for need in self._needs:
            need.change_mode(event)
        car = self._cars[event.car]
        car.mode = event.mode
        car.begin_spell(event.t, self._usage.load(event.car))

    def _join(self, event: ev.PersonQueued | ev.PersonLeft, destination: int) -> None:
        trip = event.floor, destination
        if trip not in self._parts_of_trip:
            self._parts_of_trip[trip] = self._find_parts(event.floor, destination)
        parts = self._parts_of_person[event.person] = self._parts_of_trip[trip]
        self.length.change(1, event.t)
        space = self._usage.spaces.get(event.person, 1)
        for part in parts:
            part.join(event.person, space, event.t)

    def _leave(self, person: int, now: float) -> None:
        if (parts := self._parts_of_person.pop(person, None)) is not None:
            self.length.change(-1, now)
            space = self._usage.spaces.get(person, 1)
            for part in parts:
                part.leave(person, space, now)

    def _find_parts(self, floor: int, destination: int) -> list[_QueuePart]:
        cars = [car for car in self._bank.cars if car.can_make(floor, destination)]
        able = {car.number for car in cars}
        deck = 2 if cars and floor in cars[0].upper_floors else 1
        needs = [need for need in self._needs if able <= need.cars and need.deck in (None, deck)]
        return [*needs, *(work for work in self._work if work.cars <= able)]
