"""Operator: a free car asks a plug-in for one goal, and serves no floor on the way there."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from attrs import frozen

from controller.classic.explain import TickExplainer, TickWaitTracker
from controller.classic.model import TickModel
from controller.classic.ticks import Conductor, TickCar, TickTraffic
from controller.events.types import CarAtFloor, OperatorLog, PersonQueued
from controller.kernel.numbers import is_whole
from controller.kernel.randomness import between
from controller.observe.scene import Scene
from controller.signals.messages import Person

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


class OperatorTurn(NamedTuple):
    goal: int | None  # a new one, for a free car
    outside: tuple[Person, ...]


@dataclass(kw_only=True, eq=False)
class OperatedCar(TickCar):
    goal: int = 1

    def read(self, message: object) -> None:
        assert isinstance(message, OperatorTurn)
        if message.goal:
            self.goal = message.goal
            self._log("set_goal", message)
        else:
            self.move_toward(self.goal)
            self._log("move", message)
        self.free = self.floor == self.goal
        if self.free:
            if self.drop_off():
                self._log("drop_off", message)
            if self.pick_up(each for each in message.outside if each.origin == self.floor):
                self._log("pick_up", message)

    def _log(self, action: str, turn: OperatorTurn) -> None:
        inside = tuple(each.destination for each in self.riders)
        aboard = {each.number for each in self.riders}
        outside = tuple([each.origin for each in turn.outside if each.number not in aboard])
        fields = (self.number, action, self.floor, self.goal, inside, outside)
        self.emit(OperatorLog(self.t, "operator_log", *fields))


class OperatorConductor(Conductor):
    def turn(self, stage: str, car: int) -> OperatorTurn:
        waiting = chain(*(people.values() for people in self.waiting.values()))
        outside = tuple(sorted(waiting, key=lambda person: person.number))
        self.warn_if_many(len(outside))
        goal = self._ask_for_goal(car, outside) if self.cars[car].free else None
        return OperatorTurn(goal, outside)

    def _ask_for_goal(self, number: int, outside: tuple[Person, ...]) -> int:
        assert self.algorithm is not None
        car, floors = self.cars[number], len(self.site.floors)
        view = OperatorView(
            current_floor=car.floor,
            outside_requests=tuple(each.origin for each in outside),
            inside_requests=tuple(each.destination for each in car.riders),
            capacity=self.site.cars[number].size.capacity,
            occupancy=len(car.riders),
            car=number,
            floors=floors,
            random=self.algorithm.random,
        )
        goal = self.algorithm.ask(METHOD, self.t, view)
        if not is_whole(goal, 1, floors):
            raise self.algorithm.illegal(METHOD, self.t, goal, f"the floors are 1 to {floors}")
        return int(goal)


class OperatorTraffic(TickTraffic):
    def trips(self, tick: int) -> Iterator[tuple[int, int]]:
        traffic = self.config.traffic
        for _ in range(traffic.people if (tick - 1) % traffic.every == 0 else 0):
            yield between(self.random, 1, self.floors), between(self.random, 1, self.floors)


class OperatorWaitTracker(TickWaitTracker):
    def on_operator_log(self, event: OperatorLog) -> None:
        theirs = event.car == self._car or event.goal == self.wait.floor
        if theirs and event.action == "set_goal" and event.goal != event.floor:
            self.note(f"Car {event.car} is sent to floor {self.site.floors.name(event.goal)}.")

    def _why_left(self, move: CarAtFloor) -> str:
        if self.is_full(move.car):
            return super()._why_left(move)
        return "it stops only at its goal, which is another floor"


class OperatorExplainer(TickExplainer):
    tracker = OperatorWaitTracker

    def why_passed(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> str | None:
        return super().why_passed(scene, car, floor, ride) or "it stops only at its goal"


class OperatorModel(TickModel):
    car = OperatedCar
    conductor = OperatorConductor
    traffic = OperatorTraffic
    explainer = OperatorExplainer()
    built_in = MappingProxyType({"oldest_first": OldestFirst})
    method = METHOD
