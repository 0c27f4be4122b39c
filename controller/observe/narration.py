"""The brief narration: a few lines for a stop, and the reasons that no event gives.

It takes the events an instant at a time. `_Merger` makes one line of those that belong together,
`_LeftBehind` says why somebody does not board, `_HeldDoors` why a door stays open, and
`_Standstill` why no car comes.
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

    def take(self) -> list[NarratedLine]:
        """Returns the lines, and is then empty for the next instant."""
        lines = list(self._lines.values())
        self._lines, self._topics = {}, {}
        return lines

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
        draft = self._draft = _Draft()
        self._left_behind = _LeftBehind(scene, explainer, draft)
        self._held_doors = _HeldDoors(scene, explainer, draft)
        self._standstill = _Standstill(scene, explainer, draft)
        # The scene is last, so the others see it as it was just before each event.
        self._sinks = Router(self._left_behind), _Merger(scene, untold, draft), Router(scene)

    def tell(self, events: Iterable[ev.Event]) -> list[NarratedLine]:
        """Returns their lines. Only whole instants, as in a run's batches, can be merged."""
        return [line for instant in _instants(events) for line in self._tell_instant(instant)]

    def _tell_instant(self, events: list[ev.Event]) -> list[NarratedLine]:
        for event in events:
            for sink in self._sinks:
                sink([event])
        self._held_doors.conclude(events)
        self._left_behind.conclude(events)
        self._standstill.conclude(events)
        return self._draft.take()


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
    """A sink that tells an event by its `on_EVENT` method, or else by its usual sentence."""

    def __init__(self, scene: Scene, untold: frozenset[str], draft: _Draft) -> None:
        self._scene, self._name, self._draft = scene, scene.site.floors.name, draft
        self._untold = UNTOLD | untold
        self._narrator = Narrator(scene.site.floors)
        self._put_off: set[int] = set()  # the floors whose next person is known to be put off
        self._route = Router(self)

    def __call__(self, events: list[ev.Event]) -> None:
        for event in events:
            if event.event not in self._untold:
                for handler in self._route.handlers[event.event] or [self._as_usual]:
                    handler(event)

    def _as_usual(self, event: ev.Event, topic: Hashable = None) -> None:
        self._draft.add(event, self._narrator.tell(event._asdict()), topic)

    # People.

    def on_arrival_scheduled(self, event: ev.ArrivalDue) -> None:
        if event.t == 0:  # it explains the quiet with which a run begins
            self._as_usual(event)

    def on_arrival_rescheduled(self, event: ev.ArrivalDue) -> None:
        if event.floor not in self._put_off:
            self._put_off.add(event.floor)
            self._draft.add(event, PUT_OFF.format(self._name(event.floor)))

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        self._put_off.discard(event.floor)
        self._as_usual(event, ("arrived", event.person, event.destination))

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        topic = ("arrived", event.person, event.destination)
        if not self._draft.extend(topic, f"They wait for bank {event.bank}."):
            self._as_usual(event)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        ride = self._scene.waiting[event.floor].get(event.person)
        self._as_usual(event, ride and ("boarded", event.car, ride.destination))

    # Buttons and calls.

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self._as_usual(event, _button(event, event.direction))

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        self._draft.extend(_button(event, event.direction), "A car is here already.")

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        self._draft.drop(_button(event, toward(event.floor, event.destination)))  # its arrow
        self._as_usual(event, ("keyed", event.call))

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        more, button = f"Car {event.car} is given the call.", _button(event, event.direction)
        if not any(self._draft.extend(topic, more) for topic in (("keyed", event.call), button)):
            self._as_usual(event)

    def on_car_button_lit(self, event: ev.CarAtFloor | ev.PanelButton) -> None:
        more = f"They press {self._name(event.floor)}."
        if not self._draft.extend(("boarded", event.car, event.floor), more):
            self._as_usual(event, ("car button", event.car, event.floor))

    def on_car_button_cleared(self, event: ev.CarAtFloor) -> None:
        self._draft.extend(("car button", event.car, event.floor), "The car is there already.")

    # A stop.

    def on_car_stopped(self, event: ev.CarAtFloor | ev.CarHalted) -> None:
        self._draft.drop(("motor", event.car))
        self._as_usual(event, ("stopped", event.car))

    on_car_halted = on_car_stopped

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        car, opened = event.car, ("opened", event.car)
        if event.deck == 2 or self._draft.extend(("stopped", car), "Its door opens.", opened):
            return
        again = " again" if self._scene.cars[car].door == "closing" else ""
        floor = self._name(event.floor)
        self._draft.add(event, f"Car {car} opens its door{again} at floor {floor}.", opened)

    def on_lantern_lit(self, event: ev.LanternLit) -> None:
        if self._scene.cars[event.car].lantern == event.direction:
            return  # the other deck's has been told
        if not self._draft.extend(("opened", event.car), f"It will go {event.direction}."):
            self._draft.add(event, f"Car {event.car} will go {event.direction}.")

    def on_door_nudging(self, event: ev.CarAtFloor) -> None:
        if event.deck != 2:
            self._as_usual(event)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        if event.deck != 2:
            self._draft.add(event, f"Car {event.car} closes its door.", ("closed", event.car))

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        self._draft.drop(("motor", event.car))
        text = self._narrator.tell(event._asdict())
        if not self._draft.extend(("closed", event.car), text.replace(f"Car {event.car}", "It", 1)):
            self._draft.add(event, text)

    # The tick models.

    def on_car_state(self, event: ev.CarState) -> None:
        if event.state == "TO_SOURCE":
            text = f"Car {event.car} is given the request of person {event.person}."
            self._draft.add(event, text)

    def on_operator_log(self, event: ev.OperatorLog) -> None:
        if event.action == "set_goal" and event.goal != event.floor:
            self._draft.add(event, f"Car {event.car} is sent to floor {self._name(event.goal)}.")

    # The lab.

    def on_motor_set(self, event: ev.MotorSet) -> None:
        """Adds a line that stays only if the car does not obey at once."""
        self._as_usual(event, ("motor", event.car))

    def on_button_lamp_set(self, event: ev.ButtonLampSet) -> None:
        if event.on:
            self._as_usual(event)

    def on_button_pressed(self, event: ev.PanelButton) -> None:
        if event.button == "cab":
            self.on_car_button_lit(event)
        else:
            self._as_usual(event)


def _button(event: Any, direction: ev.Direction) -> tuple[object, ...]:
    return "hall button", event.bank, event.floor, direction


class _LeftBehind:
    """Tells why somebody does not board a car that is at their floor.

    A reason that people can see is told while the door is open. One that is certain only afterwards
    is told when the door has closed, or in a model without doors, when the car moves on. Each
    person is told of once in a stop, and not at all if the events do not show why.
    """

    def __init__(self, scene: Scene, explainer: Explainer, draft: _Draft) -> None:
        self._site, self._scene, self._explainer, self._draft = scene.site, scene, explainer, draft
        self._told: defaultdict[int, set[int]] = defaultdict(set)  # by car: whom, in this stop

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        if event.deck != 2:
            self._tell(event.car, event, self._why_shut_out)
        self._told.pop(event.car, None)

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        self._tell(event.car, event, self._explainer.why_passed)
        self._told.pop(event.car, None)

    def conclude(self, events: list[ev.Event]) -> None:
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
                self._tell(car, event, _why_not_now)

    def _tell(self, car: int, event: ev.Event, why: Why) -> None:
        scene, spec = self._scene, self._site.cars[car]
        by_reason = defaultdict(list)
        # Rounded, as a door in the lab may open a little way off the floor.
        for floor in spec.places.get(round(scene.cars[car].position), ()):
            for person in sorted(scene.halls[spec.bank, floor].waiting - self._told[car]):
                if reason := why(scene, car, floor, scene.waiting[floor][person]):
                    by_reason[reason].append(person)
        for reason, people in by_reason.items():
            self._told[car].update(people)
            self._draft.add(event, f"{_people_do(people)} not board car {car}: {reason}.")

    def _why_shut_out(
        self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued
    ) -> str | None:
        seen = _why_not_now(scene, car, floor, ride)
        return seen or self._explainer.why_shut_out(scene, car, floor, ride)


def _why_not_now(scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
    return why_not_invited(scene, car, floor, ride.destination, ride.person)


def _people_do(people: list[int]) -> str:
    if len(people) == 1:
        return f"Person {people[0]} does"
    names = list(map(str, people))
    if len(people) > NAMED + 1:
        names[NAMED:] = [f"{len(people) - NAMED} more"]
    return f"Persons {listed(names)} do"


class _HeldDoors:
    """Tells why a door stays open. No event comes when a door fails to close."""

    def __init__(self, scene: Scene, explainer: Explainer, draft: _Draft) -> None:
        self._scene, self._explainer, self._draft = scene, explainer, draft
        self._told: dict[int, str | None] = {}  # by car

    def conclude(self, events: list[ev.Event]) -> None:
        if not (self._scene.faults or self._told):
            return
        for car, event in {car: e for e in events if (car := getattr(e, "car", None))}.items():
            told = self._told.pop(car, None)
            if why := self._explainer.what_holds_door(self._scene, car):
                self._told[car] = why
                if why != told:
                    self._draft.add(event, f"The door of car {car} cannot close: {why}.")


class _Standstill:
    """Tells why no car comes: once, and again to whoever gives a command meanwhile."""

    def __init__(self, scene: Scene, explainer: Explainer, draft: _Draft) -> None:
        self._scene, self._explainer, self._draft = scene, explainer, draft
        self._is_told = False

    def conclude(self, events: list[ev.Event]) -> None:
        why = self._explainer.why_no_car_comes(self._scene)
        stands = bool(why) and any(self._scene.waiting.values())
        if stands and (not self._is_told or events[0].event == "command"):
            self._draft.add(events[-1], f"No car comes: {why}.")
        self._is_told = stands
