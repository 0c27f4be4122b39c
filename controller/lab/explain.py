"""A wait in the lab. Its controllers tell no plans, so "their car" is the nearest at the time."""

from attrs import define

from controller.events import types as ev
from controller.observe.explain.reasons import Cause, Explainer, WaitTracker
from controller.observe.scene import Scene
from controller.signals.rules import toward


@define
class LabWaitTracker(WaitTracker):
    @property
    def _button(self) -> tuple[int, str]:
        return self.wait.floor, toward(self.wait.floor, self.journey.destination)

    def cause(self) -> Cause:
        if self._button not in self.scene.hall_buttons:
            return Cause("no lamp was lit for their call")
        number = self.nearest(self.ride.cars)
        car = self.scene.cars[number]
        if any(of_car == number for _, of_car in self.scene.faults):
            return Cause("their car had a fault", number)
        if car.direction:
            return Cause("their car was travelling", number)
        if car.door == "closed":
            return Cause("their car stood still with its door closed", number)
        if car.position == self.wait.floor:
            return Cause("their car was at this floor, but full or bound the other way", number)
        return Cause("their car was stopped at another floor", number)

    def begin(self, event: ev.Event) -> None:
        self.tell(event)

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        if (event.floor, event.direction) == self._button:
            self.tell(event)

    on_hall_button_cleared = on_hall_button_lit

    def on_car_stopped(self, event: ev.CarAtFloor | ev.CarDeparted) -> None:
        if event.car == self.nearest(self.ride.cars) or event.floor == self.wait.floor:
            self.tell(event)

    on_car_departed = on_car_stopped

    def on_fault_started(self, event: ev.Event) -> None:
        self.tell(event)

    on_fault_ended = on_controller_connected = on_controller_disconnected = on_fault_started


class LabExplainer(Explainer):
    """Goes by the lamps, as there are no lanterns. Only its controller holds a door."""

    tracker = LabWaitTracker

    def why_shut_out(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
        riders = scene.cars[car].riders.values()
        aims = {*scene.cars[car].buttons, *(rider.destination for rider in riders)} - {floor}
        other = {toward(floor, aim) for aim in aims} - {toward(floor, ride.destination)}
        return f"it has a floor to go {other.pop()} to" if other else None

    def gets_in(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> bool:
        return not scene.call_for(ride.bank, floor, ride.destination, ride.person).is_lit
