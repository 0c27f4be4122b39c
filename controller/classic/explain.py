"""A wait in a tick model. There are no calls, so "their car" is the nearest at the time."""

from math import inf
from typing import ClassVar

from attrs import Factory, define

from controller.events import types as ev
from controller.events.sentences import REASONS
from controller.observe.explain.reasons import Cause, Explainer, WaitTracker, why_no_room
from controller.observe.scene import Scene
from controller.signals.rules import toward


@define
class TickWaitTracker(WaitTracker):
    _moved: set[int] = Factory(set)  # the cars that are between two floors in this tick
    _moves_until: float = -inf

    @property
    def _car(self) -> int | None:
        return self.nearest(self.ride.cars)

    def pass_time(self, t: float) -> None:
        if t >= self._moves_until:  # no event marks the end of a move
            super().pass_time(self._moves_until)
            self._moved.clear()
        super().pass_time(t)

    def cause(self) -> Cause:
        if (car := self._car) is None:
            return Cause("their request was in the queue, and no car was free")
        if car in self._moved:
            how = "with other people" if self.load(car).theirs else "empty"
            return Cause(f"their car was travelling {how}", car)
        if self.scene.cars[car].position == self.wait.floor:
            return Cause("their car was at this floor, not yet loading", car)
        return Cause(self._why_elsewhere(car), car)

    def _why_elsewhere(self, car: int) -> str:
        return "their car was stopped at another floor"

    def begin(self, event: ev.Event) -> None:
        self.tell(event)

    def on_person_boarded(self, event: ev.PersonBoarded | ev.PersonLeft) -> None:
        if event.car == self._car:
            self.tell(event)

    on_person_left = on_person_boarded

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        self._moved.add(event.car)
        self._moves_until = event.t + 1
        if self.scene.cars[event.car].position == self.wait.floor:
            floor = self.site.floors.name(self.wait.floor)
            self.note(
                f"Car {event.car} leaves floor {floor} without them: {self._why_left(event)}."
            )
        elif event.car in (self._car, self.wait.car) and event.floor == self.wait.floor:
            self.tell(event)

    def _why_left(self, move: ev.CarAtFloor) -> str:
        if self.is_full(move.car):
            return REASONS["full"]
        origin = self.wait.floor
        if toward(origin, move.floor) != toward(origin, self.journey.destination):
            return REASONS["other_direction"]
        return "they came too late for it to load them"


class TickExplainer(Explainer):
    """For cars that take everybody for whom they have room. Another model has a subclass."""

    tracker: ClassVar[type[TickWaitTracker]] = TickWaitTracker

    def why_passed(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
        return why_no_room(scene, car, floor)
