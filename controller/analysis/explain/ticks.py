"""A wait in a tick model. There are no calls, so "their car" is the nearest at the time."""

from math import inf

from attrs import Factory, define

from controller.analysis.explain.tracker import Cause, WaitTracker
from controller.model.collective import toward
from controller.trace import events as ev
from controller.trace.sentences import REASONS


@define
class TickWaitTracker(WaitTracker):
    _given_to: int | None = None  # in request_queue, where a car is given one request
    _moved: set[int] = Factory(set)  # the cars that are between two floors in this tick
    _moves_until: float = -inf

    @property
    def _car(self) -> int | None:
        if self.config.model == "request_queue":
            return self._given_to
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
        state = self.scene.cars[car].state
        if self.config.model == "state_machine" and (not state or state.state == "IDLE_STATE"):
            return Cause("their car was idle at another floor: it moves only for its riders", car)
        return Cause("their car was stopped at another floor", car)

    def begin(self, event: ev.Event) -> None:
        self.tell(event)

    def on_person_boarded(self, event: ev.PersonBoarded | ev.PersonLeft) -> None:
        if event.car == self._car:
            self.tell(event)

    on_person_left = on_person_boarded

    def on_car_state(self, event: ev.CarState) -> None:
        if event.person == self.journey.person:
            self._given_to = event.car
            self.note(f"Car {event.car} is given their request.")

    def on_operator_log(self, event: ev.OperatorLog) -> None:
        theirs = event.car == self._car or event.goal == self.wait.floor
        if theirs and event.action == "set_goal" and event.goal != event.floor:
            self.note(f"Car {event.car} is sent to floor {self.site.floors.name(event.goal)}.")

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        self._moved.add(event.car)
        self._moves_until = event.t + 1
        if self.scene.cars[event.car].position == self.wait.floor:
            floor = self.site.floors.name(self.wait.floor)
            self.note(f"Car {event.car} leaves floor {floor} without them: {self._why(event)}.")
        elif event.car in (self._car, self.wait.car) and event.floor == self.wait.floor:
            self.tell(event)

    def _why(self, move: ev.CarAtFloor) -> str:
        origin, model = self.wait.floor, self.config.model
        if model == "request_queue":
            return "it is serving another request"
        if self.is_full(move.car):
            return REASONS["full"]
        if model == "operator":
            return "it stops only at its goal, which is another floor"
        if toward(origin, move.floor) != toward(origin, self.journey.destination):
            return REASONS["other_direction"]
        return "they came too late for it to load them"
