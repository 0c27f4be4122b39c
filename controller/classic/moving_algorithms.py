"""What a moving algorithm of the rounds model sees, and the three that are built in."""

from collections.abc import Mapping, Sequence
from random import Random

from attrs import define, field, frozen

from controller.kernel.randomness import between


@define(eq=False)
class Round:
    """All passengers share one, so that a new round ages them without any being touched."""

    number: int = 0


@frozen(eq=False)
class Passenger:
    start: int
    target: int
    _came: int
    _round: Round = field(repr=False)

    @property
    def wait_time(self) -> int:
        return self._round.number - self._came


@frozen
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
