"""Rounds: people arrive, riders leave, people board, and a plug-in moves every car."""

from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType
from typing import NamedTuple

from attrs import define, field

from controller.analysis.figures import Record
from controller.analysis.statistics import Totals
from controller.building.messages import Person
from controller.classic.moving_algorithms import ALGORITHMS, ElevatorView, Passenger
from controller.classic.ticks import Conductor, TickCar, TickModel, Turns, tick_range
from controller.config.schema import Config
from controller.dispatch.plugins import is_whole
from controller.kernel.actor import handles
from controller.kernel.randomness import between, other_than, stream
from controller.kernel.time import SECOND
from controller.traffic.arrivals import Arrival

METHOD = "move_elevators"


class Leave(NamedTuple):
    pass


class Board(NamedTuple):
    people: tuple[Person, ...]


class Move(NamedTuple):
    step: int


class Car(TickCar):
    @handles(Leave)
    def _leave(self, leave: Leave) -> None:
        self.drop_off()

    @handles(Board)
    def _board(self, board: Board) -> None:
        self.pick_up(board.people)

    @handles(Move)
    def _move(self, move: Move) -> None:
        self.move_toward(self.floor + move.step)


@define(kw_only=True, eq=False)
class Rounds(Conductor):
    _passengers: dict[int, Passenger] = field(factory=dict)  # made once, as queues can be long

    def arrived(self, person: Person) -> None:
        came, this_round = person.arrived_us // SECOND, lambda: self.now // SECOND
        self._passengers[person.number] = Passenger(
            person.origin, person.destination, came, this_round
        )

    def turns(self) -> Turns:
        for number in self.site.cars:
            yield number, Leave()
        for number in self.site.cars:
            yield number, Board(self.at(self.cars[number].floor))
        for number, step in enumerate(self._ask_for_moves(), 1):
            yield number, Move(int(step))

    def _ask_for_moves(self) -> Sequence[int]:
        assert self.algorithm is not None
        elevators = tuple(
            ElevatorView(car.floor, capacity, self._views(each.number for each in car.riders))
            for car, capacity in zip(self.cars.values(), self.site.capacities, strict=True)
        )
        waiting = {floor: self._views(people) for floor, people in self.waiting.items()}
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

    def _views(self, people: Iterable[int]) -> tuple[Passenger, ...]:
        return tuple(map(self._passengers.__getitem__, people))


def arrivals(config: Config, floors: int) -> Iterator[Arrival]:
    random = stream(config.seed, "traffic")
    for this_round in tick_range(config):
        for _ in range(config.traffic.people):
            start = between(random, 1, floors)
            yield this_round * SECOND, start, other_than(random, start, floors)


def figures(totals: Totals, ticks: int) -> Record:
    done = totals.finished
    return Record(
        num_iterations=ticks,
        total_people=totals.arrived,
        people_completed=done,
        max_time=int(totals.longest) if done else -1,
        min_time=int(totals.shortest) if done else -1,
        avg_time=int(totals.total_time) // done if done else -1,
    )


MODEL = TickModel(
    car=Car,
    conductor=Rounds,
    traffic=arrivals,
    figures=figures,
    algorithms=ALGORITHMS,
    method=METHOD,
)
