"""Which of a bank's cars has which hall call, as far as the events tell."""

from typing import NamedTuple

from controller.analysis.by_bank import route_by_bank
from controller.analysis.scene import Scene
from controller.config.banks import SiteBank
from controller.config.site import Site
from controller.model.collective import toward
from controller.model.modes import BY_NAME
from controller.trace import events as ev


class Request(NamedTuple):
    floor: int
    direction: ev.Direction
    destination: int | None = None  # if it is keyed in


class Holder(NamedTuple):
    car: int
    since: float


def refuses_calls(mode: str) -> bool:
    return mode not in BY_NAME or BY_NAME[mode].refuses_hall_calls


def refuses_people(mode: str) -> bool:
    return mode not in BY_NAME or BY_NAME[mode].refuses_people


def loses_calls(mode: str) -> bool:
    """No event says that such a car's calls are taken from it."""
    return refuses_calls(mode) or mode == "isolated"


class CallBook:
    """An answered call keeps its car until it is made again: that is the car that came.

    It sees each event after the scene has. Without keypads, a special floor is still keyed in: one
    that some of the bank's cars miss. Such a call has no lamp.
    """

    def __init__(self, bank: SiteBank, scene: Scene) -> None:
        self.holders: dict[Request, dict[int, Holder]] = {}  # then by call: a crowd keys in several
        self.held: set[int] = set()  # the cars that the dispatcher keeps at a landing
        self.keypads = False
        self.loss: float | None = None  # on the wires, if the console has changed it
        self._keyed: dict[int, Request] = {}
        self._lit: dict[Request, set[int]] = {}  # the keyed-in calls whose car has not come yet
        self._lamps: set[Request] = set()
        self._just_lit: tuple[float, int] | None = None  # when, and on which floor
        self._bank, self._scene = bank.name, scene
        self._cars = {car.number: car for car in bank.cars}
        floors = bank.floors
        self._special = {n for n in floors if any(n not in car.places for car in bank.cars)}

    @property
    def has_special_floors(self) -> bool:
        return bool(self._special)

    def request_of(self, floor: int, destination: int) -> Request:
        keyed = self.keypads or destination in self._special
        return Request(floor, toward(floor, destination), destination if keyed else None)

    def request_behind(self, event: ev.CallAssigned | ev.CallPassed) -> Request:
        return self._keyed.get(event.call, Request(event.floor, event.direction))

    def is_lit(self, request: Request) -> bool:
        return bool(self._lit.get(request))

    def stands(self, request: Request) -> bool:
        """Whether it has been made and not answered. The lamp tells, where there is one."""
        if request.destination and not self.keypads:
            return self.is_lit(request)
        return Request(request.floor, request.direction) in self._lamps

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self.holders.pop(Request(event.floor, event.direction), None)
        self._lamps.add(Request(event.floor, event.direction))
        self._just_lit = (event.t, event.floor)

    def on_command(self, event: ev.CommandGiven) -> None:
        self._just_lit = None  # the last command may have pressed that button

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        button = (event.floor, event.direction)
        self._lamps.discard(Request(*button))
        if self.keypads:
            self._lit = {each: calls for each, calls in self._lit.items() if each[:2] != button}

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        self.keypads = self.keypads or self._shows_keypads(event)
        request = self._keyed[event.call] = self.request_of(event.floor, event.destination)
        lit = self._lit.setdefault(request, set())
        self.holders[request] = {
            n: holder for n, holder in self.holders.get(request, {}).items() if n in lit
        }
        lit.add(event.call)

    def _shows_keypads(self, event: ev.DestinationKeyed) -> bool:
        """No header says so. A special floor shows it only by a lamp that nobody else has lit."""
        if event.destination not in self._special:
            return True
        return self._just_lit == (event.t, event.floor) and all(
            each.destination in self._special
            for each in self._scene.waiting[event.floor].values()
            if each.bank in (self._bank, None)
        )

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        """No event says that a keyed-in call is answered, but its car is taking people there."""
        for request, lit in self._lit.items():
            if self.keypads and request.floor == event.floor:
                lit -= {
                    n
                    for n, holder in self.holders.get(request, {}).items()
                    if holder.car == event.car
                }

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        holders = self.holders.setdefault(self.request_behind(event), {})
        holders[event.call] = Holder(event.car, event.t)
        self._answer_special_calls(event.car)

    def on_call_taken_back(self, event: ev.CallAssigned) -> None:
        self.holders.get(self.request_behind(event), {}).pop(event.call, None)

    def _answer_special_calls(self, number: int) -> None:
        """Any car that goes there does so, by standing open for people in that direction."""
        if self.keypads or not self._lit:
            return
        car, now = self._cars[number], self._scene.cars[number]
        if now.door not in ("opening", "open") or refuses_people(now.mode):
            return
        if max(now.loads) < car.size.capacity:
            self._lit = {
                request: calls
                for request, calls in self._lit.items()
                if (car.stop_for(request.floor), request.direction) != (now.position, now.lantern)
                or request.destination not in car.places
            }

    def on_lantern_lit(self, event: ev.LanternLit | ev.CarAtFloor | ev.PersonLeft) -> None:
        self._answer_special_calls(event.car)

    on_door_opening = on_person_left = on_lantern_lit

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        self._answer_special_calls(event.car)
        if loses_calls(event.mode):
            self.holders = {
                request: {n: holder for n, holder in holders.items() if holder.car != event.car}
                for request, holders in self.holders.items()
            }

    def on_car_held(self, event: ev.OfCar) -> None:
        self.held.add(event.car)

    def on_car_released(self, event: ev.OfCar) -> None:
        self.held.discard(event.car)

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self.loss = event.share

    def on_fault_started(self, event: ev.Fault) -> None:
        if event.kind == "fire":
            self._lit.clear()

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.kind == "crash":  # the new dispatcher starts with nothing assigned
            self.holders.clear()


class CallBooks:
    """One for each bank. `update` gives each its own events."""

    def __init__(self, site: Site, scene: Scene) -> None:
        self.of_bank = {bank.name: CallBook(bank, scene) for bank in site.banks}
        self.update = route_by_bank(site, (), {name: [book] for name, book in self.of_bank.items()})
