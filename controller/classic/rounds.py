"""Rounds: people arrive, riders leave, people board, and a plug-in moves every car."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from types import MappingProxyType
from typing import NamedTuple

import attrs

from controller.classic.model import TickModel, Totals
from controller.classic.ticks import Conductor, TickCar, TickTraffic
from controller.kernel.numbers import is_whole
from controller.kernel.randomness import between, other_than
from controller.kernel.time import SECOND
from controller.observe.figures import Record
from controller.signals.messages import Person

METHOD = "move_elevators"


# What a moving algorithm sees, and the three that are built in.


@dataclass(eq=False)
class Round:
    """All passengers share one, so that a new round ages them without any being touched."""

    number: int = 0


@attrs.frozen(eq=False)
class Passenger:
    start: int
    target: int
    _came: int
    _round: Round = attrs.field(repr=False)

    @property
    def wait_time(self) -> int:
        return self._round.number - self._came


@attrs.frozen
class ElevatorView:
    floor: int
    capacity: int
    passengers: tuple[Passenger, ...]  # in boarding order


Waiting = Mapping[int, Sequence[Passenger]]


class RandomMoves:
    def __init__(self, random: Random) -> None:
        self._random = random

    def move_elevators(self, elevators: Sequence[ElevatorView], waiting: Waiting) -> list[int]:
        return [
            between(self._random, -(car.floor > 1), int(car.floor < len(waiting)))
            for car in elevators
        ]


class PushyPassenger:
    def move_elevators(self, elevators: Sequence[ElevatorView], waiting: Waiting) -> list[int]:
        lowest = min((floor for floor, people in waiting.items() if people), default=None)
        return [
            _step(car, car.passengers[0].target if car.passengers else lowest) for car in elevators
        ]


class ShortSighted:
    def move_elevators(self, elevators: Sequence[ElevatorView], waiting: Waiting) -> list[int]:
        called = [floor for floor, people in waiting.items() if people]
        return [
            _step(car, _closest(car, [each.target for each in car.passengers] or called))
            for car in elevators
        ]


def _closest(car: ElevatorView, floors: list[int]) -> int | None:
    return min(floors, key=lambda floor: (abs(floor - car.floor), floor), default=None)


def _step(car: ElevatorView, goal: int | None) -> int:
    return 0 if goal is None else (goal > car.floor) - (goal < car.floor)


ALGORITHMS: dict[str, type] = {
    "random": RandomMoves,
    "pushy_passenger": PushyPassenger,
    "short_sighted": ShortSighted,
}


# The cars and their conductor.


class Leave(NamedTuple):
    pass


class Board(NamedTuple):
    people: tuple[Person, ...]


class Move(NamedTuple):
    step: int


class RoundsCar(TickCar):
    def read(self, message: object) -> None:
        if isinstance(message, Leave):
            self.drop_off()
        elif isinstance(message, Board):
            self.pick_up(message.people)
        elif isinstance(message, Move):
            self.move_toward(self.floor + message.step)
        else:
            super().read(message)


@dataclass(kw_only=True, eq=False)
class RoundsConductor(Conductor):
    # Made once, as queues can be long.
    _passengers: dict[int, Passenger] = field(default_factory=dict)
    _moves: tuple[int, ...] = ()
    _round: Round = field(default_factory=Round)

    STAGES = ("leave", "load", "move")

    def turn(self, stage: str, car: int) -> Leave | Board | Move:
        if stage == "leave":
            return Leave()
        if stage == "load":
            queue = self.waiting[self.cars[car].floor].values()
            return Board(tuple(islice(queue, self.site.cars[car].size.capacity)))
        if car == 1:
            self._round.number = self.now // SECOND
            self._moves = tuple(map(int, self._ask_for_moves()))
        return Move(self._moves[car - 1])

    def _ask_for_moves(self) -> Sequence[int]:
        assert self.algorithm is not None
        capacities = [car.size.capacity for car in self.site.cars.values()]
        elevators = tuple(
            ElevatorView(car.floor, capacity, self._views(car.riders))
            for car, capacity in zip(self.cars.values(), capacities, strict=True)
        )
        # The built-in algorithms ask only whether anyone waits, so a long queue costs them nothing.
        most = 1 if self.algorithm.name in ALGORITHMS else None
        waiting = {f: self._views(islice(q.values(), most)) for f, q in self.waiting.items()}
        self.warn_if_many(sum(map(len, waiting.values())))
        moves = self.algorithm.ask(METHOD, self.t, elevators, MappingProxyType(waiting))
        if not isinstance(moves, Sequence) or len(moves) != len(elevators):
            reason = f"it must be a list of {len(elevators)} moves, one for each car"
            raise self.algorithm.illegal(METHOD, self.t, moves, reason)
        for number, (car, step) in enumerate(zip(elevators, moves, strict=True), 1):
            if not is_whole(step, -1, 1):
                raise self.algorithm.illegal(METHOD, self.t, moves, "a move is 1, -1 or 0")
            if car.floor + step not in waiting:
                reason = f"that takes car {number} out of the building, from floor {car.floor}"
                raise self.algorithm.illegal(METHOD, self.t, moves, reason)
        return moves

    def _views(self, people: Iterable[Person]) -> tuple[Passenger, ...]:
        known = self._passengers
        return tuple([known.get(person.number) or self._passenger(person) for person in people])

    def _passenger(self, person: Person) -> Passenger:
        came = person.arrived_us // SECOND
        passenger = Passenger(person.origin, person.destination, came, self._round)
        return self._passengers.setdefault(person.number, passenger)


class RoundsTraffic(TickTraffic):
    def trips(self, tick: int) -> Iterator[tuple[int, int]]:
        for _ in range(self.config.traffic.people):
            start = between(self.random, 1, self.floors)
            yield start, other_than(self.random, start, self.floors)


class RoundsModel(TickModel):
    car = RoundsCar
    conductor = RoundsConductor
    traffic = RoundsTraffic
    built_in = ALGORITHMS
    method = METHOD

    def figures(self, totals: Totals, ticks: int) -> Record:
        done = totals.finished
        return Record(
            num_iterations=ticks,
            total_people=totals.arrived,
            people_completed=done,
            max_time=int(totals.longest) if done else -1,
            min_time=int(totals.shortest) if done else -1,
            avg_time=int(totals.total_time) // done if done else -1,
        )
