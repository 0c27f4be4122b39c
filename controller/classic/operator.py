"""Operator: a free car asks a plug-in for one goal, and serves no floor on the way there."""

from collections.abc import Iterator
from heapq import merge
from random import Random
from typing import NamedTuple

from attrs import define, frozen

from controller.building.messages import Person
from controller.classic.ticks import Conductor, TickCar, TickModel, Turns, tick_range
from controller.config.schema import Config
from controller.dispatch.plugins import is_whole
from controller.kernel.actor import handles
from controller.kernel.randomness import between, stream
from controller.kernel.time import SECOND
from controller.trace.events import OperatorLog
from controller.traffic.arrivals import Arrival

METHOD = "pick_floor_to_stop_at"


@frozen
class OperatorView:
    current_floor: int
    outside_requests: tuple[int, ...]  # floors, oldest first
    inside_requests: tuple[int, ...]
    capacity: int
    occupancy: int
    car: int
    floors: int
    random: Random


class OldestFirst:
    def pick_floor_to_stop_at(self, view: OperatorView) -> int:
        return (view.inside_requests or view.outside_requests or (view.current_floor,))[0]


class Frame(NamedTuple):
    goal: int | None  # a new one, for a free car
    outside: tuple[Person, ...]


@define(kw_only=True, eq=False)
class Car(TickCar):
    goal: int = 1

    @handles(Frame)
    def _frame(self, frame: Frame) -> None:
        if frame.goal:
            self.goal = frame.goal
            self._log("set_goal", frame)
        else:
            self.move_toward(self.goal)
            self._log("move", frame)
        self.free = self.floor == self.goal
        if self.free:
            if self.drop_off():
                self._log("drop_off", frame)
            if self.pick_up(each for each in frame.outside if each.origin == self.floor):
                self._log("pick_up", frame)

    def _log(self, action: str, frame: Frame) -> None:
        inside, aboard = tuple(each.destination for each in self.riders), set(self.riders)
        outside = tuple(each.origin for each in frame.outside if each not in aboard)
        fields = (self.number, action, self.floor, self.goal, inside, outside)
        self.events.append(OperatorLog(self.t, "operator_log", *fields))


class Loop(Conductor):
    def turns(self) -> Turns:
        for number in self.site.cars:
            outside = tuple(merge(*(people.values() for people in self.waiting.values())))
            goal = self._ask_for_goal(number, outside) if self.cars[number].free else None
            yield number, Frame(goal, outside)

    def _ask_for_goal(self, number: int, outside: tuple[Person, ...]) -> int:
        assert self.algorithm is not None
        car, floors = self.cars[number], len(self.site.floors)
        view = OperatorView(
            current_floor=car.floor,
            outside_requests=tuple(each.origin for each in outside),
            inside_requests=tuple(each.destination for each in car.riders),
            capacity=self.site.capacities[number - 1],
            occupancy=len(car.riders),
            car=number,
            floors=floors,
            random=self.algorithm.random,
        )
        goal = self.algorithm.ask(METHOD, self.t, view)
        if not is_whole(goal, 1, floors):
            raise self.algorithm.illegal(METHOD, self.t, goal, f"the floors are 1 to {floors}")
        return int(goal)


def requests(config: Config, floors: int) -> Iterator[Arrival]:
    random = stream(config.seed, "traffic")
    for frame in tick_range(config)[:: config.traffic.every]:
        for _ in range(config.traffic.people):
            yield frame * SECOND, between(random, 1, floors), between(random, 1, floors)


MODEL = TickModel(
    car=Car,
    conductor=Loop,
    traffic=requests,
    algorithms={"oldest_first": OldestFirst},
    method=METHOD,
)
