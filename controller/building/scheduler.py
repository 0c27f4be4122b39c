"""The scheduler creates people, one arrival ahead, and puts off those whose floor is occupied."""

from collections import Counter, deque
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from attrs import define, field

from controller.building.addresses import FLOOR
from controller.building.messages import NewPerson, Occupancy, Person
from controller.config.schema import Config
from controller.kernel.actor import WAKE, Actor, build, handles
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND, microseconds
from controller.trace.events import ArrivalDue, PersonArrived
from controller.traffic.arrivals import Arrival
from controller.traffic.per_floor import PerFloorTraffic


class Comer(NamedTuple):
    """Someone who has not arrived yet."""

    destination: int
    boarding_us: int
    leaving_us: int
    first_due_us: int
    draws_next: bool = False  # whether their floor's next arrival counts from theirs


@define(kw_only=True, eq=False)
class Scheduler(Actor):
    config: Config
    arrivals: Iterator[Arrival]
    per_floor: PerFloorTraffic | None = None
    _next: Arrival | None = None
    _arrived: int = 0
    _occupants: Counter[int] = field(factory=Counter)
    _queues: dict[int, deque[Comer]] = field(factory=dict)
    _retry_at: dict[int, int] = field(factory=dict)  # for the first in each floor's queue
    _scheduled: dict[int, Comer] = field(factory=dict)
    _walk_ins: list[NewPerson] = field(factory=list)
    _streams: dict[str, Random] = field(factory=dict)

    def start(self) -> None:
        self._next = next(self.arrivals, None)
        if self._next:
            self.after(self._next[0], WAKE)
        for floor in self.per_floor.floors if self.per_floor else ():
            self._schedule(floor)

    @handles(Occupancy)
    def _count_occupants(self, occupancy: Occupancy) -> None:
        self._occupants[occupancy.floor] += occupancy.change

    @handles(NewPerson)
    def _walk_in(self, person: NewPerson) -> None:
        self._walk_ins.append(person)

    def react(self) -> None:
        if self._retry_at or self._scheduled:
            for floor in sorted(self._retry_at | self._scheduled):
                if self._retry_at.get(floor) == self.now:
                    self._admit_queue(floor)
                if floor in self._scheduled and self._scheduled[floor].first_due_us == self.now:
                    self._come(floor, self._scheduled.pop(floor))
        while self._next and self._next[0] == self.now:
            _, floor, destination = self._next
            self._come(floor, self._draw(destination, self.now, "transfers"))
            self._next = next(self.arrivals, None)
            if self._next and self._next[0] > self.now:
                self.after(self._next[0] - self.now, WAKE)
        while self._walk_ins:
            floor, destination = self._walk_ins.pop(0)
            self._come(floor, self._draw(destination, self.now, "console"))

    def _draw(self, destination: int, due: int, purpose: str) -> Comer:
        mean, deviation = self.config.doors.transfer, self.config.doors.transfer_sd
        if deviation < 0.001:
            fixed = round(mean * SECOND)
            return build(Comer, (destination, fixed, fixed, due, False))
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.config.seed, purpose)
        shape, scale = (mean / deviation) ** 2, deviation**2 / mean
        boarding, leaving = (self._streams[purpose].gammavariate(shape, scale) for _ in range(2))
        return Comer(destination, round(boarding * 1000) * 1000, round(leaving * 1000) * 1000, due)

    def _schedule(self, floor: int) -> None:
        assert self.per_floor is not None
        gap, destination = self.per_floor.draw(floor)
        if (due := self.now + gap) <= self._end:
            comer = self._draw(destination, due, f"transfers/{floor}")
            self._scheduled[floor] = comer._replace(draws_next=True)
            self.events.append(ArrivalDue(self.t, "arrival_scheduled", floor, due / SECOND))
            self.after(gap, WAKE)

    def _come(self, floor: int, comer: Comer) -> None:
        if self.config.building.floor_capacity is None:
            self._admit(floor, comer)
        elif floor in self._queues:
            self._queues[floor].append(comer)
        else:
            self._queues[floor] = deque([comer])
            self._admit_queue(floor)

    def _admit_queue(self, floor: int) -> None:
        queue = self._queues.pop(floor)
        self._retry_at.pop(floor, None)
        while queue and self._occupants[floor] < (self.config.building.floor_capacity or 0):
            self._occupants[floor] += 1
            self._admit(floor, queue.popleft())
        retry = self.now + SECOND
        # Arrivals stop at the end, but for people whom the console sends later still.
        while queue and queue[0].first_due_us <= self._end < retry:
            queue.popleft()
        if queue:
            self._queues[floor], self._retry_at[floor] = queue, retry
            self.events.append(ArrivalDue(self.t, "arrival_rescheduled", floor, retry / SECOND))
            self.after(SECOND, WAKE)

    def _admit(self, floor: int, comer: Comer) -> None:
        self._arrived += 1
        destination, boarding, leaving, _, draws_next = comer
        number = self._arrived
        self.events.append(PersonArrived(self.t, "person_arrived", number, floor, destination))
        self.send(FLOOR[floor], Person(number, floor, destination, self.now, boarding, leaving))
        if draws_next:
            self._schedule(floor)

    @property
    def _end(self) -> int:
        return microseconds(self.config.duration or 0)
