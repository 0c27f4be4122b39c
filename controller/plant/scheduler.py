"""The scheduler creates people, one arrival ahead, and puts off those whose floor is occupied."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from mypy_extensions import mypyc_attr

from controller.config.banks import ONLY_BANK
from controller.config.schema import Config
from controller.events.types import ArrivalDue, PersonArrived, PersonQueued, PersonTurnedAway
from controller.kernel.actor import Actor, Wake
from controller.kernel.time import SECOND, microseconds
from controller.plant.journeys import Journeys
from controller.plant.transfer_times import TransferTimes
from controller.signals.addresses import FLOOR
from controller.signals.messages import NewPerson, Person, Transfer, Traveller
from controller.traffic.generators import Due, MergedSource, PerFloorTraffic


class Occupancy(NamedTuple):
    """From a floor of limited capacity: so many more people are on it."""

    floor: int
    change: int


@mypyc_attr(serializable=True)
class DuePerson:
    """Someone who has not arrived yet."""

    def __init__(
        self,
        destination: int,
        transfers: tuple[Transfer, ...],  # where every journey is one ride
        traveller: Traveller | None,  # and elsewhere
        first_due_us: int,
    ) -> None:
        self.destination, self.transfers, self.traveller = destination, transfers, traveller
        self.first_due_us = first_due_us
        self.row: int | None = None  # of the arrivals file
        self.draws_next = False  # whether their floor's next arrival counts from theirs


@dataclass(kw_only=True, eq=False)
class Scheduler(Actor):
    config: Config
    arrivals: MergedSource
    transfer_times: TransferTimes
    journeys: Journeys | None = None  # where journeys have legs, or there are [populations]
    per_floor: PerFloorTraffic | None = None
    open_ended: bool = False  # whoever is put off still comes after `duration`
    _last_arrival_us: int = 0
    _next: Due | None = None
    _arrived: int = 0
    _occupants: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    _queues: dict[int, deque[DuePerson]] = field(default_factory=dict)
    _retry_at: dict[int, int] = field(default_factory=dict)  # for the first in each floor's queue
    _scheduled: dict[int, DuePerson] = field(default_factory=dict)
    _walk_ins: list[NewPerson] = field(default_factory=list)

    def start(self) -> None:
        if self.journeys:
            self.journeys.start(self, self._occupants)
        self._next = self.arrivals.take()
        if self._next:
            self.after(self._next.time_us, Wake())
        for floor in self.per_floor.floors if self.per_floor else ():
            self._schedule(floor)

    @property
    def last_progress_us(self) -> int:
        return max(self._last_arrival_us, self.journeys.last_walk_ends_us if self.journeys else 0)

    def turn_away_the_rest(self, t: float) -> list[PersonTurnedAway]:
        """Returns the events of those who are still put off when the run ends."""
        return [
            PersonTurnedAway(t, "person_turned_away", floor, self._population(person))
            for floor, queue in self._queues.items()
            for person in queue
        ]

    def _population(self, person: DuePerson) -> str | None:
        """Returns its name, for an event."""
        names = self.config.populations
        return list(names)[person.traveller.population] if names and person.traveller else None

    def read(self, message: object) -> None:
        if isinstance(message, Occupancy):
            self._occupants[message.floor] += message.change
        elif isinstance(message, NewPerson):
            self._walk_ins.append(message)
        elif self.journeys and not isinstance(message, Wake):
            self.journeys.read(message)
        else:
            super().read(message)

    def react(self) -> None:
        if self.journeys:
            self.journeys.look_round()
        if self._retry_at or self._scheduled:
            self._take_turns_by_floor()
        while (due := self._next) and due.time_us == self.now:
            person = self._draw(due.floor, due.destination, due.population, self.now, "transfers")
            person.row = due.row
            self._come(due.floor, person)
            self._next = self.arrivals.take()
            if self._next and self._next.time_us > self.now:
                self.after(self._next.time_us - self.now, Wake())
        while self._walk_ins:
            floor, destination, population = self._walk_ins.pop(0)
            self._come(floor, self._draw(floor, destination, population, self.now, "console"))

    def _take_turns_by_floor(self) -> None:
        """Admits those who were put off until now, and those whom a floor has drawn for now."""
        for floor in sorted(self._retry_at | self._scheduled):
            if self._retry_at.get(floor) == self.now:
                self._admit_queue(floor)
            if floor in self._scheduled and self._scheduled[floor].first_due_us == self.now:
                self._come(floor, self._scheduled.pop(floor))

    def _draw(
        self, floor: int, destination: int, population: int, due: int, purpose: str
    ) -> DuePerson:
        if self.journeys:
            traveller = self.journeys.draw(floor, destination, population, purpose)
            return DuePerson(destination, (), traveller, due)
        return DuePerson(destination, self.transfer_times.draw(purpose), None, due)

    def _schedule(self, floor: int) -> None:
        assert self.per_floor is not None
        gap, destination = self.per_floor.draw(floor)
        if (due := self.now + gap) <= self._end:
            person = self._draw(
                floor, destination, self.per_floor.population, due, f"transfers/{floor}"
            )
            self._scheduled[floor], person.draws_next = person, True
            self.emit(ArrivalDue(self.t, "arrival_scheduled", floor, due / SECOND))
            self.after(gap, Wake())

    def _come(self, floor: int, person: DuePerson) -> None:
        if self.config.building.floor_capacity is None:
            self._admit(floor, person)
        elif floor in self._queues:
            self._queues[floor].append(person)
        else:
            self._queues[floor] = deque([person])
            self._admit_queue(floor)

    def _admit_queue(self, floor: int) -> None:
        queue = self._queues.pop(floor)
        self._retry_at.pop(floor, None)
        while queue and self._occupants[floor] < (self.config.building.floor_capacity or 0):
            self._admit(floor, queue.popleft())
        retry = self.now + SECOND
        # Arrivals stop at the end, but for people whom the console sends later still.
        while queue and not self.open_ended and queue[0].first_due_us <= self._end < retry:
            who = self._population(queue.popleft())
            self.emit(PersonTurnedAway(self.t, "person_turned_away", floor, who))
        if queue:
            self._queues[floor], self._retry_at[floor] = queue, retry
            self.emit(ArrivalDue(self.t, "arrival_rescheduled", floor, retry / SECOND))
            self.after(SECOND, Wake())

    def _admit(self, floor: int, person: DuePerson) -> None:
        self._arrived += 1
        self._last_arrival_us = self.now
        number, destination = self._arrived, person.destination
        traveller, who = person.traveller, self._population(person)
        self.emit(
            PersonArrived(self.t, "person_arrived", number, floor, destination, person.row, who)
        )
        if self.journeys and traveller:
            self.journeys.begin(traveller, number, floor)
        else:
            bank = next(iter(self.config.banks), ONLY_BANK)
            self.emit(PersonQueued(self.t, "person_queued", number, floor, destination, bank))
            self._occupants[floor] += 1
            self.send(FLOOR[floor], Person(number, floor, destination, self.now, person.transfers))
        if person.draws_next:
            self._schedule(floor)

    @property
    def _end(self) -> int:
        return microseconds(self.config.duration or 0)
