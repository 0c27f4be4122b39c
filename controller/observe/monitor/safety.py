"""The safety rules. They read events only, and share no code with what they check.

An excuse comes from a fault that was switched on, never from the mode that a car claims.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.events import types as ev
from controller.observe.monitor.violations import Violations

RECALLING_FAULTS: Final = ("fire", "outage")
HALTING_FAULTS: Final = ("stop", "breakdown")


@dataclass(eq=False)
class _Deck:
    door: str = "door_closed"  # its last door event
    landing_open: bool = False
    # The moves that the landing door must match: when, which, and on which floor.
    owed: deque[tuple[float, str, int]] = field(default_factory=deque)
    riders: set[int] = field(default_factory=set)
    load: int = 0  # in places


@dataclass(eq=False)
class WatchedCar:
    """A car as the events show it. `SafetyRules` keeps it current, and the other rules read it."""

    spec: CarSpec
    floor: int
    decks: list[_Deck]
    deck_at: dict[int, _Deck]  # by floor
    at_landing: bool = True
    halted: bool = False  # by a fault, and not yet under way again
    moving_since: float | None = None
    must_halt_at: float | None = None  # when a fault came that stops the drive
    recalls: set[str] = field(default_factory=set)  # that have been on since it was last empty
    excused: bool = False  # this run may take riders anywhere
    going_up: bool = True
    riders: dict[int, int] = field(default_factory=dict)  # person -> where it must stop for them
    faults: set[str] = field(default_factory=set)

    @property
    def is_open(self) -> bool:
        return any(deck.door != "door_closed" for deck in self.decks)

    @property
    def is_full(self) -> bool:
        """Whether it is too full for a hall call, on either deck."""
        return any(deck.load >= self.spec.size.bypass_load for deck in self.decks)


def _new_car(spec: CarSpec, site: Site) -> WatchedCar:
    decks = [_Deck() for _ in range(spec.decks)]
    deck_at = {floor: decks[floor in spec.upper_floors] for floor in site.floor_numbers}
    return WatchedCar(spec, spec.start_floor, decks, deck_at)


@mypyc_attr(serializable=True)
class SafetyRules:
    def __init__(
        self, site: Site, violations: Violations, has_doors: bool = True, has_direction: bool = True
    ) -> None:
        """A car that `has_direction` must never carry a rider away from their floor."""
        self._report, self._name = violations.report, site.floors.name
        self._has_doors, self._has_direction = has_doors, has_direction
        self.cars = {number: _new_car(car, site) for number, car in site.cars.items()}
        self._waiting: dict[int, tuple[int, int]] = {}  # person -> floor, destination
        self._destinations: dict[int, int] = {}  # of each rider
        self._site, self._arrived = site, 0
        self._populations: dict[int, str] = {}  # by person, if the config names any
        self.spaces: dict[int, int] = {}  # of those who take more than one place
        self._recalls: set[str] = set()  # those that are on

    # Motion.

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = self.cars[event.car]
        self._check_free_to_move(event, car)
        car.going_up, car.excused = event.direction == "up", car.halted
        car.at_landing, car.halted, car.moving_since = False, False, event.t
        if car.recalls:  # a recall is finished for its riders, even if its cause has passed
            homeward = (
                event.floor < car.spec.lobby if car.going_up else event.floor > car.spec.lobby
            )
            car.excused |= "fire" in car.recalls or homeward
        if car.riders and not car.excused:
            self._check_riders("wrong_way", event, car, event.floor + (1 if car.going_up else -1))

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        car.floor, car.at_landing = event.floor, True
        self._end_motion(event, car)
        if car.riders and not car.excused:
            self._check_riders("past_floor", event, car, car.floor)

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        self._check_free_to_move(event, car)
        car.going_up, car.floor = event.floor > car.floor, event.floor
        if car.riders and self._has_direction:
            self._check_riders("wrong_way", event, car, event.floor)

    def on_car_halted(self, event: ev.CarHalted) -> None:
        car = self.cars[event.car]
        car.halted = bool(car.faults or car.recalls)
        self._end_motion(event, car)

    def _end_motion(self, event: ev.Event, car: WatchedCar) -> None:
        if car.must_halt_at is not None and event.t > car.must_halt_at:
            number = car.spec.number
            message = f"car {number} went on moving after its stop switch or a breakdown"
            self._report("motion_with_fault", event, message, car=number)
        car.moving_since = car.must_halt_at = None

    def on_unsafe_command(self, event: ev.UnsafeCommand) -> None:
        message = f"car {event.car} was told to {event.command}, but {event.reason}"
        self._report("unsafe_command", event, message, car=event.car)

    def on_fault_started(self, event: ev.Fault) -> None:
        if event.car:
            car = self.cars[event.car]
            car.faults.add(event.kind)
            moving = car.moving_since is not None
            if moving and event.kind in HALTING_FAULTS and car.must_halt_at is None:
                car.must_halt_at = event.t
        elif event.kind in RECALLING_FAULTS:
            self._recalls.add(event.kind)
            for car in self.cars.values():
                car.recalls.add(event.kind)
                car.excused = True

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.car:
            self.cars[event.car].faults.discard(event.kind)
        self._recalls.discard(event.kind)
        for car in self.cars.values():
            self._end_recalls_if_empty(car)

    def _end_recalls_if_empty(self, car: WatchedCar) -> None:
        if not car.riders:
            car.recalls &= self._recalls

    def _check_free_to_move(self, event: ev.CarDeparted | ev.CarAtFloor, car: WatchedCar) -> None:
        for deck in car.decks:
            if deck.door != "door_closed" or deck.landing_open:
                message = f"car {event.car} moved with a door not closed"
                self._report("motion_with_open_door", event, message, car=event.car)
        for fault in (*HALTING_FAULTS, "overload") if car.faults else ():
            if fault in car.faults and (car.at_landing or fault != "overload"):
                message = f"car {event.car} started with {fault} on"
                self._report("motion_with_fault", event, message, car=event.car)

    def _check_riders(
        self, rule: str, event: ev.CarDeparted | ev.CarAtFloor, car: WatchedCar, floor: int
    ) -> None:
        """Reports a rider whose floor lies behind `floor`."""
        up = car.going_up
        if any(bound < floor if up else bound > floor for bound in car.riders.values()):
            hindmost = min(car.riders.values()) if up else max(car.riders.values())
            person = next(person for person, bound in car.riders.items() if bound == hindmost)
            how = "away from" if rule == "wrong_way" else "past"
            message = f"car {event.car} carried person {person} {how} floor {self._name(hindmost)}"
            self._report(rule, event, message, car=event.car, person=person)

    # Doors.

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        car, floor = self.cars[event.car], event.floor
        car.deck_at[floor].door = "door_opening"
        if not car.at_landing or floor not in car.spec.places.get(car.floor, ()):
            message = f"a door of car {event.car} opened away from its landing"
            self._report("door_away_from_landing", event, message, car=event.car)

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].deck_at[event.floor].door = "door_closing"

    def on_door_opened(self, event: ev.CarAtFloor) -> None:
        deck = self.cars[event.car].deck_at[floor := event.floor]
        deck.door = event.event
        if deck.owed and deck.owed[0][0] < event.t:
            self._report_apart(event, event.car)
        deck.owed.append((event.t, deck.door, floor))

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self.on_door_opened(event)
        if "obstruct" in self.cars[event.car].faults:
            message = f"the door of car {event.car} closed on an obstruction"
            self._report("closed_while_blocked", event, message, car=event.car)

    def on_landing_door_opened(self, event: ev.CarAtFloor) -> None:
        deck = self.cars[event.car].deck_at[floor := event.floor]
        deck.landing_open = opened = event.event == "landing_door_opened"
        move = (event.t, "door_opened" if opened else "door_closed", floor)
        if not (deck.owed and deck.owed.popleft() == move):
            self._report_apart(event, event.car)

    def on_landing_door_closed(self, event: ev.CarAtFloor) -> None:
        self.on_landing_door_opened(event)

    def on_run_ended(self, event: ev.RunEnded) -> None:
        for number, car in self.cars.items():
            self._end_motion(event, car)
            if any(deck.owed for deck in car.decks):
                self._report_apart(event, number)

    def _report_apart(self, event: ev.Event, number: int) -> None:
        for deck in self.cars[number].decks:
            deck.owed.clear()
        message = f"the door of car {number} and its landing door did not move together"
        self._report("doors_apart", event, message, car=number)

    # People.

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        if event.person <= self._arrived:
            message = f"person {event.person} arrived twice"
            self._report("one_place", event, message, person=event.person)
        else:
            self._arrived = event.person
        if event.population:
            self._populations[event.person] = event.population
            if (space := self._site.population_named(event.population).space) > 1:
                self.spaces[event.person] = space

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        self._waiting[event.person] = (event.floor, event.destination)

    def on_person_left_queue(self, event: ev.PersonLeftQueue | ev.PersonGaveUp) -> None:
        if self._waiting.pop(event.person, (None,))[0] != event.floor:
            message = f"person {event.person} left a queue on a floor where they did not wait"
            self._report("one_place", event, message, person=event.person)

    def on_person_gave_up(self, event: ev.PersonGaveUp) -> None:
        self.on_person_left_queue(event)
        if self._site.population_named(self._populations.get(event.person)).patience is None:
            message = f"person {event.person} gave up, though they would wait for ever"
            self._report("undelivered", event, message, person=event.person)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        person, number, floor = event.person, event.car, event.floor
        car = self.cars[number]
        waited_on, destination = self._waiting.pop(person, (None, floor))
        self._destinations[person], car.riders[person] = destination, car.spec.stop_for(destination)
        deck, capacity = car.deck_at[floor], car.spec.size.capacity
        if person not in deck.riders:
            deck.riders.add(person)
            deck.load += self.spaces.get(person, 1)
        name = self._populations.get(person)
        if name and car.spec.bank not in self._site.population_named(name).banks:
            message = f"person {person} boarded car {number}, whose bank is not for {name}"
            self._report("wrong_car", event, message, car=number, person=person)
        if destination not in car.spec.places or car.deck_at[destination] is not deck:
            message = f"person {person} boarded car {number}, which cannot take them to their floor"
            self._report("wrong_car", event, message, car=number, person=person)
        if waited_on != floor or not self._is_open_at(car, deck, floor):
            message = f"person {person} boarded car {number} without being at its open door"
            self._report("one_place", event, message, car=number, person=person)
        if deck.load > capacity:
            places = f" in {deck.load} places" if deck.load > len(deck.riders) else ""
            message = f"car {number} holds {len(deck.riders)} people{places}; it takes {capacity}"
            self._report("capacity", event, message, car=number, person=person)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        person, number, floor, reason = event.person, event.car, event.floor, event.reason
        car = self.cars[number]
        deck, destination = car.deck_at[floor], self._destinations.pop(person, 0)
        if was_aboard := person in deck.riders:
            deck.riders.remove(person)
            deck.load -= self.spaces.get(person, 1)
        car.riders.pop(person, None)
        if car.recalls:
            self._end_recalls_if_empty(car)
        if not (was_aboard and self._is_open_at(car, deck, floor)):
            message = f"person {person} left car {number} without being at its open door"
            self._report("one_place", event, message, car=number, person=person)
        elif reason == "put_out":
            self._waiting[person] = (floor, destination)
        elif reason in ("delivered", "transfer") and floor != destination:
            message = f"person {person} was delivered to the wrong floor"
            self._report("one_place", event, message, car=number, person=person)

    def _is_open_at(self, car: WatchedCar, deck: _Deck, floor: int) -> bool:
        is_there = floor in car.spec.places.get(car.floor, ())
        return is_there and (deck.door == "door_opened" or not self._has_doors)
