"""The brief narration: a few lines for a stop, and the reasons that no event gives.

It takes the events an instant at a time. `_Merger` makes one line of those that belong together,
`_LeftBehind` says why somebody does not board, and `_HeldDoors` why a door stays open.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from controller.events import types as ev
from controller.events.observer import Router
from controller.events.sentences import PUT_OFF, Narrator
from controller.observe.explain.reasons import Explainer, why_not_invited
from controller.observe.scene import Scene
from controller.signals.rules import toward
from controller.text import listed

# These follow from a line that is told, or can be seen in the picture.
UNTOLD = frozenset(
    (
        *("door_opened", "door_closing", "landing_door_opened", "landing_door_closed"),
        *("light_on", "light_off", "floor_sensed", "indicator_set"),
    )
)
NAMED = 3  # people in a line; the rest are counted

Why = Callable[[Scene, int, int, ev.PersonQueued], str | None]  # of a car, a floor and a ride


class NarratedLine(NamedTuple):
    t: float
    text: str
    event: ev.Event  # the one that it begins with or follows from; it tells the car or the bank


class _Draft:
    """The lines of one instant. A line can be given a topic, by which a later event finds it."""

    def __init__(self) -> None:
        self._lines: dict[int, NarratedLine] = {}
        self._topics: dict[Hashable, int] = {}
        self._added = 0

    @property
    def lines(self) -> list[NarratedLine]:
        return list(self._lines.values())

    def add(self, event: ev.Event, text: str, topic: Hashable = None) -> None:
        self._added += 1
        self._lines[self._added] = NarratedLine(event.t, text, event)
        if topic:
            self._topics[topic] = self._added

    def extend(self, topic: Hashable, more: str, next_topic: Hashable = None) -> bool:
        """Returns whether there was such a line. From now on only `next_topic` finds it."""
        if (index := self._topics.pop(topic, None)) is None:
            return False
        line = self._lines[index]
        self._lines[index] = line._replace(text=f"{line.text} {more}")
        if next_topic:
            self._topics[next_topic] = index
        return True

    def drop(self, topic: Hashable) -> None:
        if topic in self._topics:
            del self._lines[self._topics.pop(topic)]


class BriefNarrator:
    """Makes lines of every event, in order. It keeps the scene up to date itself."""

    def __init__(self, scene: Scene, explainer: Explainer, untold: frozenset[str]) -> None:
        self.scene = scene
        self._update_scene = Router(self.scene)
        self._merger = _Merger(scene, untold)
        self._left_behind = _LeftBehind(scene, explainer)
        self._held_doors = _HeldDoors(scene, explainer)

    def tell(self, events: Iterable[ev.Event]) -> list[NarratedLine]:
        """Returns their lines. Only whole instants, as in a run's batches, can be merged."""
        return [line for instant in _instants(events) for line in self._tell_instant(instant)]

    def _tell_instant(self, events: list[ev.Event]) -> list[NarratedLine]:
        draft = _Draft()
        for event in events:
            # These two see the scene as it was just before the event.
            self._left_behind.tell(event, draft)
            self._merger.tell(event, draft)
            self._update_scene((event,))
        self._held_doors.conclude(events, draft)
        self._left_behind.conclude(events, draft)
        return draft.lines


def _instants(events: Iterable[ev.Event]) -> Iterator[list[ev.Event]]:
    """Groups events by time. All has settled before a command or the end, so each begins anew."""
    instant: list[ev.Event] = []
    for event in events:
        if instant and (event.t != instant[0].t or event.event in ("command", "run_ended")):
            yield instant
            instant = []
        instant.append(event)
    if instant:
        yield instant


class _Merger:
    """Tells an event by its method `_EVENT`, if it has one, or else by its usual sentence."""

    def __init__(self, scene: Scene, untold: frozenset[str]) -> None:
        self._scene, self._name = scene, scene.site.floors.name
        self._untold = UNTOLD | untold
        self._narrator = Narrator(scene.site.floors)
        self._put_off: set[int] = set()  # the floors whose next person is known to be put off

    def tell(self, event: ev.Event, draft: _Draft) -> None:
        if event.event not in self._untold:
            getattr(self, f"_{event.event}", self._as_usual)(event, draft)

    def _as_usual(self, event: ev.Event, draft: _Draft, topic: object = None) -> None:
        draft.add(event, self._narrator.tell(event._asdict()), topic)

    # People.

    def _arrival_scheduled(self, event: ev.ArrivalDue, draft: _Draft) -> None:
        if event.t == 0:  # it explains the quiet with which a run begins
            self._as_usual(event, draft)

    def _arrival_rescheduled(self, event: ev.ArrivalDue, draft: _Draft) -> None:
        if event.floor not in self._put_off:
            self._put_off.add(event.floor)
            draft.add(event, PUT_OFF.format(self._name(event.floor)))

    def _person_arrived(self, event: ev.PersonArrived, draft: _Draft) -> None:
        self._put_off.discard(event.floor)
        self._as_usual(event, draft, ("arrived", event.person, event.destination))

    def _person_queued(self, event: ev.PersonQueued, draft: _Draft) -> None:
        topic = ("arrived", event.person, event.destination)
        if not draft.extend(topic, f"They wait for bank {event.bank}."):
            self._as_usual(event, draft)

    def _person_boarded(self, event: ev.PersonBoarded, draft: _Draft) -> None:
        ride = self._scene.waiting[event.floor].get(event.person)
        self._as_usual(event, draft, ride and ("boarded", event.car, ride.destination))

    # Buttons and calls.

    def _hall_button_lit(self, event: ev.HallButton, draft: _Draft) -> None:
        self._as_usual(event, draft, _button(event, event.direction))

    def _hall_button_cleared(self, event: ev.HallButton, draft: _Draft) -> None:
        draft.extend(_button(event, event.direction), "A car is here already.")

    def _destination_keyed(self, event: ev.DestinationKeyed, draft: _Draft) -> None:
        draft.drop(_button(event, toward(event.floor, event.destination)))  # its arrow
        self._as_usual(event, draft, ("keyed", event.call))

    def _call_assigned(self, event: ev.CallAssigned, draft: _Draft) -> None:
        more, button = f"Car {event.car} is given the call.", _button(event, event.direction)
        if not (draft.extend(("keyed", event.call), more) or draft.extend(button, more)):
            self._as_usual(event, draft)

    def _car_button_lit(self, event: ev.CarAtFloor | ev.PanelButton, draft: _Draft) -> None:
        more = f"They press {self._name(event.floor)}."
        if not draft.extend(("boarded", event.car, event.floor), more):
            self._as_usual(event, draft, ("car button", event.car, event.floor))

    def _car_button_cleared(self, event: ev.CarAtFloor, draft: _Draft) -> None:
        draft.extend(("car button", event.car, event.floor), "The car is there already.")

    # A stop.

    def _car_stopped(self, event: ev.CarAtFloor | ev.CarHalted, draft: _Draft) -> None:
        draft.drop(("motor", event.car))
        self._as_usual(event, draft, ("stopped", event.car))

    def _car_halted(self, event: ev.CarHalted, draft: _Draft) -> None:
        self._car_stopped(event, draft)

    def _door_opening(self, event: ev.CarAtFloor, draft: _Draft) -> None:
        car, opened = event.car, ("opened", event.car)
        if event.deck == 2 or draft.extend(("stopped", car), "Its door opens.", opened):
            return
        again = " again" if self._scene.cars[car].door == "closing" else ""
        floor = self._name(event.floor)
        draft.add(event, f"Car {car} opens its door{again} at floor {floor}.", opened)

    def _lantern_lit(self, event: ev.LanternLit, draft: _Draft) -> None:
        if self._scene.cars[event.car].lantern == event.direction:
            return  # the other deck's has been told
        if not draft.extend(("opened", event.car), f"It will go {event.direction}."):
            draft.add(event, f"Car {event.car} will go {event.direction}.")

    def _door_nudging(self, event: ev.CarAtFloor, draft: _Draft) -> None:
        if event.deck != 2:
            self._as_usual(event, draft)

    def _door_closed(self, event: ev.CarAtFloor, draft: _Draft) -> None:
        if event.deck != 2:
            draft.add(event, f"Car {event.car} closes its door.", ("closed", event.car))

    def _car_departed(self, event: ev.CarDeparted, draft: _Draft) -> None:
        draft.drop(("motor", event.car))
        text = self._narrator.tell(event._asdict())
        if not draft.extend(("closed", event.car), text.replace(f"Car {event.car}", "It", 1)):
            draft.add(event, text)

    # The tick models.

    def _car_state(self, event: ev.CarState, draft: _Draft) -> None:
        if event.state == "TO_SOURCE":
            draft.add(event, f"Car {event.car} is given the request of person {event.person}.")

    def _operator_log(self, event: ev.OperatorLog, draft: _Draft) -> None:
        if event.action == "set_goal" and event.goal != event.floor:
            draft.add(event, f"Car {event.car} is sent to floor {self._name(event.goal)}.")

    # The lab.

    def _motor_set(self, event: ev.MotorSet, draft: _Draft) -> None:
        """Adds a line that stays only if the car does not obey at once."""
        self._as_usual(event, draft, ("motor", event.car))

    def _button_lamp_set(self, event: ev.ButtonLampSet, draft: _Draft) -> None:
        if event.on:
            self._as_usual(event, draft)

    def _button_pressed(self, event: ev.PanelButton, draft: _Draft) -> None:
        (self._car_button_lit if event.button == "cab" else self._as_usual)(event, draft)


def _button(event: Any, direction: ev.Direction) -> tuple[object, ...]:
    return "hall button", event.bank, event.floor, direction


class _LeftBehind:
    """Tells why somebody does not board a car that is at their floor.

    A reason that people can see is told while the door is open. One that is certain only afterwards
    is told when the door has closed, or in a model without doors, when the car moves on. Each
    person is told of once in a stop, and not at all if the events do not show why.
    """

    def __init__(self, scene: Scene, explainer: Explainer) -> None:
        self._site, self._scene, self._explainer = scene.site, scene, explainer
        self._told: defaultdict[int, set[int]] = defaultdict(set)  # by car: whom, in this stop

    def tell(self, event: ev.Event, draft: _Draft) -> None:
        if not isinstance(event, ev.CarAtFloor) or event.event not in ("door_closed", "car_moved"):
            return
        if event.event == "door_closed" and event.deck != 2:
            self._tell(event.car, event, draft, self._why_shut_out)
        elif event.event == "car_moved":
            self._tell(event.car, event, draft, self._explainer.why_passed)
        self._told.pop(event.car, None)

    def conclude(self, events: list[ev.Event], draft: _Draft) -> None:
        """Looks, at the end of an instant, at the open cars for which anything may have changed."""
        changed: dict[int, ev.Event] = {}
        for event in events:
            if car := getattr(event, "car", None):
                changed[car] = event
            elif isinstance(event, ev.PersonQueued):
                cars = self._site.cars.values()
                changed |= {car.number: event for car in cars if car.bank == event.bank}
        for car, event in changed.items():
            if self._scene.cars[car].door == "open":
                self._tell(car, event, draft, _why_not_now)

    def _tell(self, car: int, event: ev.Event, draft: _Draft, why: Why) -> None:
        scene, spec = self._scene, self._site.cars[car]
        by_reason = defaultdict(list)
        # Rounded, as a door in the lab may open a little way off the floor.
        for floor in spec.places.get(round(scene.cars[car].position), ()):
            for person in sorted(scene.halls[spec.bank, floor].waiting - self._told[car]):
                if reason := why(scene, car, floor, scene.waiting[floor][person]):
                    by_reason[reason].append(person)
        for reason, people in by_reason.items():
            self._told[car].update(people)
            draft.add(event, f"{_people_do(people)} not board car {car}: {reason}.")

    def _why_shut_out(
        self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued
    ) -> str | None:
        seen = _why_not_now(scene, car, floor, ride)
        return seen or self._explainer.why_shut_out(scene, car, floor, ride)


def _why_not_now(scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
    return why_not_invited(scene, car, floor, ride.destination)


def _people_do(people: list[int]) -> str:
    if len(people) == 1:
        return f"Person {people[0]} does"
    names = list(map(str, people))
    if len(people) > NAMED + 1:
        names[NAMED:] = [f"{len(people) - NAMED} more"]
    return f"Persons {listed(names)} do"


class _HeldDoors:
    """Tells why a door stays open. No event comes when a door fails to close."""

    def __init__(self, scene: Scene, explainer: Explainer) -> None:
        self._scene, self._explainer = scene, explainer
        self._told: dict[int, str | None] = {}  # by car

    def conclude(self, events: list[ev.Event], draft: _Draft) -> None:
        if not (self._scene.faults or self._told):
            return
        for car, event in {car: e for e in events if (car := getattr(e, "car", None))}.items():
            told = self._told.pop(car, None)
            if why := self._explainer.what_holds_door(self._scene, car):
                self._told[car] = why
                if why != told:
                    draft.add(event, f"The door of car {car} cannot close: {why}.")
