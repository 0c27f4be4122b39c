"""Which events get a line, and which only add a few words to the line of another."""

from typing import Any

from controller.analysis.narration.lines import Draft
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.config.site import Site
from controller.model.collective import toward
from controller.trace import events as ev
from controller.trace.sentences import PUT_OFF, Narrator

# These follow from a line that is told, or can be seen in the picture.
UNTOLD = frozenset(
    (
        *("door_opened", "door_closing", "landing_door_opened", "landing_door_closed"),
        *("light_on", "light_off", "floor_sensed", "indicator_set"),
    )
)


class Merger:
    """An event with a method `_EVENT` is told by that; any other by its usual sentence."""

    def __init__(self, config: Config, site: Site, scene: Scene) -> None:
        self._scene, self._name = scene, site.floors.name
        self._untold = UNTOLD | ev.UNTOLD_IN_LAB if config.lab else UNTOLD
        self._narrator = Narrator(site.floors)
        self._put_off: set[int] = set()  # the floors whose next person is known to be put off

    def tell(self, event: ev.Event, draft: Draft) -> None:
        if event.event not in self._untold:
            getattr(self, f"_{event.event}", self._as_usual)(event, draft)

    def _as_usual(self, event: ev.Event, draft: Draft, topic: object = None) -> None:
        draft.add(event, self._narrator.tell(event._asdict()), topic)

    # People.

    def _arrival_scheduled(self, event: ev.ArrivalDue, draft: Draft) -> None:
        if event.t == 0:  # it explains the quiet with which a run begins
            self._as_usual(event, draft)

    def _arrival_rescheduled(self, event: ev.ArrivalDue, draft: Draft) -> None:
        if event.floor not in self._put_off:
            self._put_off.add(event.floor)
            draft.add(event, PUT_OFF.format(self._name(event.floor)))

    def _person_arrived(self, event: ev.PersonArrived, draft: Draft) -> None:
        self._put_off.discard(event.floor)
        self._as_usual(event, draft, ("arrived", event.person, event.destination))

    def _person_queued(self, event: ev.PersonQueued, draft: Draft) -> None:
        topic = ("arrived", event.person, event.destination)
        if not draft.extend(topic, f"They wait for bank {event.bank}."):
            self._as_usual(event, draft)

    def _person_boarded(self, event: ev.PersonBoarded, draft: Draft) -> None:
        ride = self._scene.waiting[event.floor].get(event.person)
        self._as_usual(event, draft, ride and ("boarded", event.car, ride.destination))

    # Buttons and calls.

    def _hall_button_lit(self, event: ev.HallButton, draft: Draft) -> None:
        self._as_usual(event, draft, _button(event, event.direction))

    def _hall_button_cleared(self, event: ev.HallButton, draft: Draft) -> None:
        draft.extend(_button(event, event.direction), "A car is here already.")

    def _destination_keyed(self, event: ev.DestinationKeyed, draft: Draft) -> None:
        draft.drop(_button(event, toward(event.floor, event.destination)))  # its arrow
        self._as_usual(event, draft, ("keyed", event.call))

    def _call_assigned(self, event: ev.CallAssigned, draft: Draft) -> None:
        more, button = f"Car {event.car} is given the call.", _button(event, event.direction)
        if not (draft.extend(("keyed", event.call), more) or draft.extend(button, more)):
            self._as_usual(event, draft)

    def _car_button_lit(self, event: ev.CarAtFloor | ev.PanelButton, draft: Draft) -> None:
        more = f"They press {self._name(event.floor)}."
        if not draft.extend(("boarded", event.car, event.floor), more):
            self._as_usual(event, draft, ("car button", event.car, event.floor))

    def _car_button_cleared(self, event: ev.CarAtFloor, draft: Draft) -> None:
        draft.extend(("car button", event.car, event.floor), "The car is there already.")

    # A stop.

    def _car_stopped(self, event: ev.CarAtFloor | ev.CarHalted, draft: Draft) -> None:
        draft.drop(("motor", event.car))
        self._as_usual(event, draft, ("stopped", event.car))

    _car_halted = _car_stopped

    def _door_opening(self, event: ev.CarAtFloor, draft: Draft) -> None:
        car, opened = event.car, ("opened", event.car)
        if event.deck == 2 or draft.extend(("stopped", car), "Its door opens.", opened):
            return
        again = " again" * (self._scene.cars[car].door == "closing")
        floor = self._name(event.floor)
        draft.add(event, f"Car {car} opens its door{again} at floor {floor}.", opened)

    def _lantern_lit(self, event: ev.LanternLit, draft: Draft) -> None:
        if self._scene.cars[event.car].lantern == event.direction:
            return  # the other deck's has been told
        if not draft.extend(("opened", event.car), f"It will go {event.direction}."):
            draft.add(event, f"Car {event.car} will go {event.direction}.")

    def _door_nudging(self, event: ev.CarAtFloor, draft: Draft) -> None:
        if event.deck != 2:
            self._as_usual(event, draft)

    def _door_closed(self, event: ev.CarAtFloor, draft: Draft) -> None:
        if event.deck != 2:
            draft.add(event, f"Car {event.car} closes its door.", ("closed", event.car))

    def _car_departed(self, event: ev.CarDeparted, draft: Draft) -> None:
        draft.drop(("motor", event.car))
        text = self._narrator.tell(event._asdict())
        if not draft.extend(("closed", event.car), text.replace(f"Car {event.car}", "It", 1)):
            draft.add(event, text)

    # The tick models.

    def _car_state(self, event: ev.CarState, draft: Draft) -> None:
        if event.state == "TO_SOURCE":
            draft.add(event, f"Car {event.car} is given the request of person {event.person}.")

    def _operator_log(self, event: ev.OperatorLog, draft: Draft) -> None:
        if event.action == "set_goal" and event.goal != event.floor:
            draft.add(event, f"Car {event.car} is sent to floor {self._name(event.goal)}.")

    # The lab.

    def _motor_set(self, event: ev.MotorSet, draft: Draft) -> None:
        """Its line stays only if the car does not obey at once."""
        self._as_usual(event, draft, ("motor", event.car))

    def _button_lamp_set(self, event: ev.ButtonLampSet, draft: Draft) -> None:
        if event.on:
            self._as_usual(event, draft)

    def _button_pressed(self, event: ev.PanelButton, draft: Draft) -> None:
        (self._car_button_lit if event.button == "cab" else self._as_usual)(event, draft)


def _button(event: Any, direction: ev.Direction) -> tuple[object, ...]:
    return "hall button", event.bank, event.floor, direction
