"""The rules for journeys of several legs: each begins where the last one ended."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.site import Site
from controller.events import types as ev
from controller.observe.monitor.violations import Violations

TOLERANCE_S: Final = 1e-5

_Step = ev.PersonQueued | ev.PersonLeftQueue | ev.PersonGaveUp | ev.PersonLeft | ev.PersonWalked


@dataclass(eq=False)
class _Traveller:
    destination: int
    floor: int
    since: float  # the last leg ended then
    left: tuple[str, int, float] | None = None  # the last bank that they left, where and when
    bank: str | None = None  # while they wait for one, or ride in it


@mypyc_attr(serializable=True)
class LegRules:
    def __init__(self, site: Site, violations: Violations) -> None:
        config = site.config
        self._report, self._site = violations.report, site
        self._transfer_s = config.building.transfer_time
        self._walks = dict(site.walks)
        pairs = {place for car in site.cars.values() for place in car.places.values()}
        for pair in sorted(place for place in pairs if len(place) == 2):
            for way in ((pair[0], pair[1]), (pair[1], pair[0])):
                seconds = config.building.deck_walk
                self._walks[way] = min(seconds, self._walks.get(way, seconds))
        self._people: dict[int, _Traveller] = {}

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        self._people[event.person] = _Traveller(event.destination, event.floor, event.t)

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        person = self._people.get(event.person)
        if person is None or person.bank or person.floor != event.floor:
            self._wrong(event, "joined a queue without being on that floor")
            return
        if person.left:
            bank, floor, t = person.left
            changes = floor == event.floor and bank != event.bank
            if changes and event.t < t + self._transfer_s - TOLERANCE_S:
                self._wrong(event, "changed banks in less than the transfer time")
        person.bank = event.bank

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        if (person := self._people.get(event.person)) is None or person.bank != event.bank:
            self._wrong(event, "left a queue that they were not in")
            return
        person.left = event.bank, event.floor, event.t
        person.floor, person.since, person.bank = event.floor, event.t, None

    def on_person_gave_up(self, event: ev.PersonGaveUp) -> None:
        person = self._people.pop(event.person, None)
        if person is None or person.bank != (event.bank or self._site.banks[0].name):
            self._wrong(event, "gave up in a queue that they were not in")

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        person = self._people.get(event.person)
        if person and person.bank != self._site.cars[event.car].bank:
            message = f"person {event.person} boarded car {event.car} without waiting for its bank"
            self._report("wrong_car", event, message, car=event.car, person=event.person)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        if event.reason != "put_out" and (person := self._people.get(event.person)):
            person.left = self._site.cars[event.car].bank, event.floor, event.t
            self._end_leg(event, person)

    def on_person_walked(self, event: ev.PersonWalked) -> None:
        if (person := self._people.get(event.person)) is None or person.bank:
            self._wrong(event, "walked while they were elsewhere")
            return
        seconds = self._walks.get((person.floor, event.floor))
        if seconds is None or event.t < person.since + seconds - TOLERANCE_S:
            self._wrong(event, "walked where there is no way, or faster than it allows")
        self._end_leg(event, person)

    def on_run_ended(self, event: ev.RunEnded) -> None:
        """Whoever waits or rides is the service rules' concern. Nobody may vanish in between."""
        longest = max([self._transfer_s, *self._walks.values()])
        for number, person in self._people.items():
            if not person.bank and event.t > person.since + longest + TOLERANCE_S:
                floor = self._site.floors.name(person.floor)
                message = f"person {number} never went on from floor {floor}"
                self._report("undelivered", event, message, person=number)

    def _end_leg(self, event: ev.PersonLeft | ev.PersonWalked, person: _Traveller) -> None:
        person.floor, person.since, person.bank = event.floor, event.t, None
        if event.reason == "delivered" and event.floor != person.destination:
            self._wrong(event, "was delivered to the wrong floor")
        if event.reason != "transfer":
            del self._people[event.person]

    def _wrong(self, event: _Step, what: str) -> None:
        self._report("one_place", event, f"person {event.person} {what}", person=event.person)
