"""The safety rules. They read events only, and share no code with what they check."""

from collections import deque

from attrs import Factory, define

from controller.analysis.violations import Violations
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace import events as ev

MODELS_WITH_DOORS = ("collective", "state_machine")
MODELS_WITH_DIRECTION = ("collective", "state_machine", "request_queue")
RECALL_MODES = ("fire_recall", "power_return")


@define
class _Car:
    floor: int
    capacity: int
    door: str = "door_closed"  # its last door event
    landing_open: bool = False
    at_landing: bool = True
    halted: bool = False
    mode: str = "normal"
    excused: bool = False  # this run may take riders anywhere
    going_up: bool = True
    riders: dict[int, int] = Factory(dict)  # person -> destination
    owed: deque[ev.CarAtFloor] = Factory(deque)  # door moves that the landing door must match
    faults: set[str] = Factory(set)


class SafetyRules:
    def __init__(self, config: Config, site: Site, violations: Violations) -> None:
        self._report, self._name = violations.report, site.floors.name
        self._has_doors = config.model in MODELS_WITH_DOORS
        self._has_direction = config.model in MODELS_WITH_DIRECTION
        self._cars = dict(enumerate(map(_Car, site.start_floors, site.capacities), 1))
        self._waiting: dict[int, tuple[int, int]] = {}  # person -> floor, destination
        self._arrived = 0

    # Motion.

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = self._cars[event.car]
        self._check_free_to_move(event, car)
        car.excused = car.halted or car.mode in RECALL_MODES
        car.at_landing = car.halted = False
        car.going_up = event.direction == "up"
        if car.riders and not car.excused:
            self._check_riders("wrong_way", event, car, event.floor + (1 if car.going_up else -1))

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        car.floor, car.at_landing = event.floor, True
        if car.riders and not car.excused:
            self._check_riders("past_floor", event, car, event.floor)

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        self._check_free_to_move(event, car)
        car.going_up, car.floor = event.floor > car.floor, event.floor
        if car.riders and self._has_direction:
            self._check_riders("wrong_way", event, car, event.floor)

    def on_car_halted(self, event: ev.CarHalted) -> None:
        self._cars[event.car].halted = True

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        car = self._cars[event.car]
        car.mode = event.mode
        car.excused |= event.mode in RECALL_MODES

    def on_fault_started(self, event: ev.Fault) -> None:
        if event.car:
            self._cars[event.car].faults.add(event.kind)

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.car:
            self._cars[event.car].faults.discard(event.kind)

    def _check_free_to_move(self, event: ev.CarDeparted | ev.CarAtFloor, car: _Car) -> None:
        if car.door != "door_closed" or car.landing_open:
            message = f"car {event.car} moved with a door not closed"
            self._report("motion_with_open_door", event, message, car=event.car)
        for fault in ("stop", "breakdown", "overload") if car.faults else ():
            if fault in car.faults and not (fault == "overload" and car.halted):
                message = f"car {event.car} started with {fault} on"
                self._report("motion_with_fault", event, message, car=event.car)

    def _check_riders(
        self, rule: str, event: ev.CarDeparted | ev.CarAtFloor, car: _Car, floor: int
    ) -> None:
        """No rider's floor may lie behind `floor`."""
        hindmost = min(car.riders.values()) if car.going_up else max(car.riders.values())
        if hindmost < floor if car.going_up else hindmost > floor:
            person = next(person for person, bound in car.riders.items() if bound == hindmost)
            how = "away from" if rule == "wrong_way" else "past"
            message = f"car {event.car} carried person {person} {how} floor {self._name(hindmost)}"
            self._report(rule, event, message, car=event.car, person=person)

    # Doors.

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        car.door = event.event
        if not car.at_landing or event.floor != car.floor:
            message = f"a door of car {event.car} opened away from its landing"
            self._report("door_away_from_landing", event, message, car=event.car)

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        self._cars[event.car].door = event.event

    def on_door_opened(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        car.door = event.event
        if car.owed and car.owed[0].t < event.t:
            self._report_apart(event, event.car)
        car.owed.append(event)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self.on_door_opened(event)
        if "obstruct" in self._cars[event.car].faults:
            message = f"the door of car {event.car} closed on an obstruction"
            self._report("closed_while_blocked", event, message, car=event.car)

    def on_landing_door_opened(self, event: ev.CarAtFloor) -> None:
        self._match_landing_door(event, "door_opened")

    def on_landing_door_closed(self, event: ev.CarAtFloor) -> None:
        self._match_landing_door(event, "door_closed")

    def on_run_ended(self, event: ev.RunEnded) -> None:
        for number, car in self._cars.items():
            if car.owed:
                self._report_apart(event, number)

    def _match_landing_door(self, event: ev.CarAtFloor, move: str) -> None:
        car = self._cars[event.car]
        car.landing_open = move == "door_opened"
        if not car.owed or car.owed.popleft() != (event.t, move, event.car, event.floor):
            self._report_apart(event, event.car)

    def _report_apart(self, event: ev.Event, number: int) -> None:
        self._cars[number].owed.clear()
        message = f"the door of car {number} and its landing door did not move together"
        self._report("doors_apart", event, message, car=number)

    # People.

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        if event.person <= self._arrived:
            message = f"person {event.person} arrived twice"
            self._report("one_place", event, message, person=event.person)
        self._arrived = max(self._arrived, event.person)
        self._waiting[event.person] = (event.floor, event.destination)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        _, _, person, number, floor = event
        car = self._cars[number]
        waited_on, car.riders[person] = self._waiting.pop(person, (None, floor))
        if waited_on != floor or not self._is_open_at(car, floor):
            message = f"person {person} boarded car {number} without being at its open door"
            self._report("one_place", event, message, car=number, person=person)
        if len(car.riders) > car.capacity:
            message = f"car {number} holds {len(car.riders)} people; it takes {car.capacity}"
            self._report("capacity", event, message, car=number, person=person)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        _, _, person, number, floor, reason = event
        car = self._cars[number]
        destination = car.riders.pop(person, None)
        if destination is None or not self._is_open_at(car, floor):
            message = f"person {person} left car {number} without being at its open door"
            self._report("one_place", event, message, car=number, person=person)
        elif reason == "put_out":
            self._waiting[person] = (floor, destination)
        elif reason == "delivered" and floor != destination:
            message = f"person {person} was delivered to the wrong floor"
            self._report("one_place", event, message, car=number, person=person)

    def _is_open_at(self, car: _Car, floor: int) -> bool:
        return car.floor == floor and (car.door == "door_opened" or not self._has_doors)
