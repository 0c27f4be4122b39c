"""Why somebody does not board a car that is at their floor.

A reason that people can see is told while the door is open. One that is certain only afterwards
is told when the door has closed, or in a model without doors, when the car moves on. Each person is
told of once in a stop, and not at all if the events do not show why.
"""

from collections import defaultdict
from collections.abc import Callable
from math import inf

from controller.analysis.explain.calls import CallBook, refuses_people
from controller.analysis.narration.lines import Draft
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.config.site import Site
from controller.model.collective import toward
from controller.text import listed
from controller.trace import events as ev
from controller.trace.observer import Router
from controller.trace.sentences import mode_text

NAMED = 3  # people in a line; the rest are counted
WITHOUT_DOORS = {
    "request_queue": "it is serving another request",
    "operator": "it stops only at its goal",
    "rounds": None,  # only a full car leaves anyone behind
}

Why = Callable[[int, int, ev.Queued], str | None]  # from a car, a floor, and the ride they need


class LeftBehind:
    def __init__(self, config: Config, site: Site, scene: Scene) -> None:
        self._site, self._scene = site, scene
        self._model, self._in_lab = config.model, bool(config.lab)
        self._books = {bank.name: CallBook(bank, scene) for bank in site.banks}
        self._update_book = {name: Router(book) for name, book in self._books.items()}
        # By car.
        self._told: defaultdict[int, set[int]] = defaultdict(set)  # of these people, in this stop
        self._closing_since: dict[int, float] = {}
        self._mode_since: dict[int, float] = {}

    def before(self, event: ev.Event, draft: Draft) -> None:
        """With the scene as it was before the event."""
        if event.event not in ("door_closed", "car_moved"):
            return
        car = getattr(event, "car", 0)
        if event.event == "door_closed" and getattr(event, "deck", None) != 2:
            self._tell(car, event, draft, self._why_shut_out)
        elif self._model in WITHOUT_DOORS:
            self._tell(car, event, draft, self._why_passed)
        self._told.pop(car, None)

    def after(self, event: ev.Event) -> None:
        bank = self._scene.bank_of(event)
        for update in [self._update_book[bank]] if bank else self._update_book.values():
            update((event,))
        if event.event == "door_closing":
            self._closing_since[getattr(event, "car", 0)] = event.t
        elif isinstance(event, ev.ModeChanged):
            self._mode_since[event.car] = event.t

    def conclude(self, events: list[ev.Event], draft: Draft) -> None:
        """At the end of an instant: look at the open cars for which anything may have changed."""
        changed: dict[int, ev.Event] = {}
        for event in events:
            if car := getattr(event, "car", None):
                changed[car] = event
            elif isinstance(event, ev.PersonArrived | ev.PersonQueued):
                bank = self._scene.bank_of(event)
                changed |= {n: event for n, car in self._site.cars.items() if car.bank == bank}
        for car, event in changed.items():
            if self._scene.cars[car].door == "open":
                self._tell(car, event, draft, self._why_not_now)

    def _tell(self, car: int, event: ev.Event, draft: Draft, why: Why) -> None:
        scene, spec = self._scene, self._site.cars[car]
        by_reason = defaultdict(list)
        # Rounded, as a door in the lab may open a little way off the floor.
        for floor in spec.places.get(round(scene.cars[car].position), ()):
            for person in sorted(scene.halls[spec.bank, floor].waiting - self._told[car]):
                if reason := why(car, floor, scene.waiting[floor][person]):
                    by_reason[reason].append(person)
        for reason, people in by_reason.items():
            self._told[car].update(people)
            draft.add(event, f"{_people_do(people)} not board car {car}: {reason}.")

    # The reasons.

    def _why_not_now(self, number: int, floor: int, ride: ev.Queued) -> str | None:
        car = self._scene.cars[number]
        if refuses_people(car.mode):
            return f"it is {mode_text(car.mode)}"
        if ride.destination not in self._site.cars[number].places:
            return f"it does not serve floor {self._site.floors.name(ride.destination)}"
        if car.lantern not in (None, toward(floor, ride.destination)):
            return _other_way(car.lantern)
        return self._fullness(number, floor)

    def _why_shut_out(self, number: int, floor: int, ride: ev.Queued) -> str | None:
        if reason := self._why_not_now(number, floor, ride):
            return reason
        car, way = self._scene.cars[number], toward(floor, ride.destination)
        if self._in_lab:
            aims = {*car.buttons, *(rider.destination for rider in car.riders.values())} - {floor}
            other = {toward(floor, aim) for aim in aims} - {way}
            return f"it has a floor to go {other.pop()} to" if other else None
        if car.state:  # the eight states
            if car.state.direction not in (None, way):
                return _other_way(car.state.direction)
            return "they came too late for its loading"
        return self._why_not_called(number, floor, ride)

    def _why_not_called(self, number: int, floor: int, ride: ev.Queued) -> str | None:
        book = self._books[self._site.cars[number].bank]
        request = book.request_of(floor, ride.destination)
        since = {each.car: each.since for each in book.holders.get(request, {}).values()}
        if book.keypads and number not in since:
            if since:
                return "their call is for another car"
            return "no car has their call yet" if book.is_lit(request) else None
        chance = max(ride.t, since.get(number, -inf), self._mode_since.get(number, -inf))
        too_late = chance >= self._closing_since.get(number, inf)
        return "its door was already closing" if too_late else None

    def _why_passed(self, number: int, floor: int, ride: ev.Queued) -> str | None:
        takes_many = self._model != "request_queue"
        return (takes_many and self._fullness(number, floor)) or WITHOUT_DOORS[self._model]

    def _fullness(self, number: int, floor: int) -> str | None:
        spec = self._site.cars[number]
        if self._scene.cars[number].loads[floor in spec.upper_floors] < spec.size.capacity:
            return None
        return "it is full" if spec.decks == 1 else "their deck is full"


def _other_way(direction: ev.Direction | None) -> str:
    return f"it is going {direction}, not {'down' if direction == 'up' else 'up'}"


def _people_do(people: list[int]) -> str:
    if len(people) == 1:
        return f"Person {people[0]} does"
    names = list(map(str, people))
    if len(people) > NAMED + 1:
        names[NAMED:] = [f"{len(people) - NAMED} more"]
    return f"Persons {listed(names)} do"
