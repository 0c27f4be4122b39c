"""Keeps a picture of the building as it is now, from events alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from controller.building.site import Site
from controller.events import types as ev
from controller.events.observer import bank_of
from controller.signals.modes import BY_NAME
from controller.signals.rules import toward


@dataclass(eq=False)
class CarScene:
    position: float  # where it last stopped, halted or set off
    decks: int = 1
    direction: ev.Direction | None = None  # while moving
    departed: float = 0
    door: str = "closed"
    closing_since: float = inf  # when its door last began to close
    mode: str = "normal"
    mode_since: float = -inf
    held: bool = False  # at a landing, by the dispatcher
    lantern: ev.Direction | None = None
    riders: dict[int, ev.PersonQueued] = field(default_factory=dict)  # in boarding order
    taken: list[int] = field(default_factory=lambda: [0, 0])  # the places, on each deck
    buttons: set[int] = field(default_factory=set)
    state: ev.CarState | None = None

    @property
    def arrow(self) -> ev.Direction | None:
        """The way that it goes, or will go. A recall overrides a lantern that is still lit."""
        lantern_holds = self.door != "closed" and not BY_NAME[self.mode].recalls
        return self.direction or (self.lantern if lantern_holds else None)

    @property
    def loads(self) -> tuple[int, ...]:
        """The places taken on each deck, the lower first."""
        return tuple(self.taken[: self.decks])


class Booking(NamedTuple):
    car: int
    since: float


@dataclass(eq=False)
class CallScene:
    """The call of one button, or those for one floor that is keyed in: a crowd keys in several.

    An answered call keeps its car until it is made again, as that is the car that came.
    """

    direction: ev.Direction
    destination: int | None = None  # if it is keyed in
    space: int | None = None  # if it is for the larger cars
    is_lit: bool = False  # it has been made, and not yet cleared
    keyed: dict[int, bool] = field(default_factory=dict)  # whether each is lit, by its identity
    bookings: dict[int, Booking] = field(default_factory=dict)  # by its identity

    @property
    def cars(self) -> dict[int, float]:
        """The cars that have it, and since when."""
        return dict(self.bookings.values())


def _buttons() -> dict[ev.Direction, CallScene]:
    return {"up": CallScene("up"), "down": CallScene("down")}


@dataclass(eq=False)
class HallScene:
    """One bank's part of a floor."""

    waiting: set[int] = field(default_factory=set)
    buttons: dict[ev.Direction, CallScene] = field(default_factory=_buttons)
    keypad: dict[tuple[int, int | None], CallScene] = field(default_factory=dict)  # floor, space

    @property
    def lit(self) -> list[ev.Direction]:
        return [direction for direction, call in self.buttons.items() if call.is_lit]

    def keyed_call(self, floor: int, destination: int, space: int | None = None) -> CallScene:
        if (key := (destination, space)) not in self.keypad:
            self.keypad[key] = CallScene(toward(floor, destination), destination, space)
        return self.keypad[key]


def loses_calls(mode: str) -> bool:
    """Returns whether the dispatcher takes a car's calls away when it goes into that mode."""
    return BY_NAME[mode].refuses_hall_calls or mode == "isolated"


class Scene:
    """An observer: give it the events through a `Router`."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.cars = {n: CarScene(car.start_floor, car.decks) for n, car in site.cars.items()}
        self.halls: defaultdict[tuple[str, int], HallScene] = defaultdict(HallScene)  # bank, floor
        # These two take all the banks of a floor together.
        self.waiting: dict[int, dict[int, ev.PersonQueued]] = {n: {} for n in site.floor_numbers}
        self.hall_buttons: set[tuple[int, str]] = set()
        # No event says where a walk leads until it ends, so these go by the floor where it began.
        self.on_foot: dict[int, int] = {}  # by person
        self.walkers: Counter[int] = Counter()  # by floor
        self.faults: dict[tuple[str, int | None], float] = {}  # each since when
        self.loss: float | None = None  # on the wires, if the console has changed it
        self.keypads: set[str] = set()  # the banks that have them
        self.populations: dict[int, str] = {}  # by person, if the config names any
        self._special_floors = {bank.name: bank.special_floors for bank in site.banks}

    def call_for(self, bank: str, floor: int, destination: int, person: int) -> CallScene:
        """Returns the call that they need for that trip."""
        hall, direction = self.halls[bank, floor], toward(floor, destination)
        keys_in = bank in self.keypads or destination in self._special_floors[bank]
        if (space := self.space(person)) > 1:
            own = self.site.bank(bank)
            origin, goal = own.local[floor].floor, own.local[destination].floor
            usual = origin, direction, goal if keys_in else None
            if own.cars_for(*usual) != own.cars_for(*usual, space):  # it could bring a small car
                return hall.keyed_call(floor, destination, space)
        return hall.keyed_call(floor, destination) if keys_in else hall.buttons[direction]

    def call_behind(self, event: ev.CallAssigned | ev.CallPassed) -> CallScene:
        hall = self._hall(event, event.floor)
        for call in hall.keypad.values():
            if event.call in call.keyed:
                return call
        return hall.buttons[event.direction]

    def _hall(self, event: ev.Event, floor: int) -> HallScene:
        return self.halls[bank_of(event, self.site) or "", floor]

    # People.

    def space(self, person: int) -> int:
        name = self.populations.get(person)
        return self.site.population_named(name).space if name else 1

    def _start_walk(self, person: int, floor: int) -> None:
        self._end_walk(person)
        self.on_foot[person] = floor
        self.walkers[floor] += 1

    def _end_walk(self, person: int) -> None:
        if person in self.on_foot:
            self.walkers[self.on_foot.pop(person)] -= 1

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        if event.population:
            self.populations[event.person] = event.population
        self._start_walk(event.person, event.floor)  # mostly, they queue in the same instant

    def on_person_walked(self, event: ev.PersonWalked) -> None:
        self._end_walk(event.person)
        if event.reason == "transfer":
            self._start_walk(event.person, event.floor)

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        self._end_walk(event.person)
        self.waiting[event.floor][event.person] = event
        self.halls[event.bank, event.floor].waiting.add(event.person)

    def on_person_gave_up(self, event: ev.PersonGaveUp | ev.PersonLeftQueue) -> None:
        self._hall(event, event.floor).waiting.discard(event.person)
        self.waiting[event.floor].pop(event.person, None)

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        self.on_person_gave_up(event)
        self._start_walk(event.person, event.floor)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._hall(event, event.floor).waiting.discard(event.person)
        if ride := self.waiting[event.floor].pop(event.person, None):
            self.cars[event.car].riders[event.person] = ride
            self.cars[event.car].taken[event.deck == 2] += self.space(event.person)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        if ride := self.cars[event.car].riders.pop(event.person, None):
            self.cars[event.car].taken[event.deck == 2] -= self.space(event.person)
        if ride and event.reason == "put_out":
            self.waiting[event.floor][event.person] = ride
            self._hall(event, event.floor).waiting.add(event.person)
        elif event.reason == "transfer":
            self._start_walk(event.person, event.floor)

    # Calls.

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        call = self._hall(event, event.floor).buttons[event.direction]
        call.is_lit, call.bookings = True, {}
        self.hall_buttons.add((event.floor, event.direction))

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        self._hall(event, event.floor).buttons[event.direction].is_lit = False
        halls = [self.halls.get((bank.name, event.floor)) for bank in self.site.banks]
        if not any(hall and hall.buttons[event.direction].is_lit for hall in halls):
            self.hall_buttons.discard((event.floor, event.direction))

    def on_keypads_fitted(self, event: ev.KeypadsFitted) -> None:
        self.keypads.add(bank_of(event, self.site) or "")

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        call = self._hall(event, event.floor).keyed_call(
            event.floor, event.destination, event.space
        )
        call.keyed = {n: True for n, is_lit in call.keyed.items() if is_lit} | {event.call: True}
        call.bookings = {n: each for n, each in call.bookings.items() if n in call.keyed}
        call.is_lit = True

    def on_destination_cleared(self, event: ev.DestinationKeyed) -> None:
        call = self._hall(event, event.floor).keyed_call(
            event.floor, event.destination, event.space
        )
        call.keyed[event.call] = False
        call.is_lit = any(call.keyed.values())

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        self.call_behind(event).bookings[event.call] = Booking(event.car, event.t)

    def on_call_taken_back(self, event: ev.CallAssigned) -> None:
        self.call_behind(event).bookings.pop(event.call, None)

    def _take_calls_from(self, cars: list[int]) -> None:
        for hall in self.halls.values():
            for call in [*hall.buttons.values(), *hall.keypad.values()]:
                call.bookings = {n: b for n, b in call.bookings.items() if b.car not in cars}

    def on_car_button_lit(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].buttons.add(event.floor)

    def on_car_button_cleared(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].buttons.discard(event.floor)

    # Cars.

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = self.cars[event.car]
        car.direction, car.departed = event.direction, event.t

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].position = event.floor

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        car.position, car.direction = event.floor, None

    def on_car_halted(self, event: ev.CarHalted) -> None:
        car = self.cars[event.car]
        car.position, car.direction = event.position, None

    def on_car_held(self, event: ev.OfCar) -> None:
        self.cars[event.car].held = True

    def on_car_released(self, event: ev.OfCar) -> None:
        self.cars[event.car].held = False

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].door = "opening"

    def on_door_opened(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].door = "open"

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        car.door, car.closing_since = "closing", event.t

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].door = "closed"

    def on_lantern_lit(self, event: ev.LanternLit) -> None:
        self.cars[event.car].lantern = event.direction

    def on_light_off(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].lantern = None

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        car = self.cars[event.car]
        car.mode, car.mode_since = event.mode, event.t
        if loses_calls(event.mode):
            self._take_calls_from([event.car])

    def on_car_state(self, event: ev.CarState) -> None:
        self.cars[event.car].state = event

    # Faults.

    def on_fault_started(self, event: ev.Fault) -> None:
        self.faults.setdefault((event.kind, event.car), event.t)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self.faults.pop((event.kind, event.car), None)
        if event.kind == "crash":  # the new dispatcher starts with nothing assigned
            self._take_calls_from(list(self.cars))

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self.loss = event.share
