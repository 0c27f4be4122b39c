"""The waits of everyone so far, for those who watch a run.

A summary leaves out the warm-up and the waits that go on. On a screen, that looks like good service
just when it is worst.
"""

from collections.abc import Iterable
from typing import NamedTuple

from controller.events import types as ev
from controller.events.observer import Router
from controller.observe.scene import Scene
from controller.observe.statistics.journey import Journey, Statistics
from controller.signals.modes import BY_NAME

Openings = dict[tuple[str, int], float]  # by bank and floor: when a door began to open there


class Waits(NamedTuple):
    """Of some people."""

    people: int = 0
    total: float = 0  # of their first waits, as the summary's `wait`
    longest: float = 0  # of any

    @property
    def mean(self) -> float | None:
        return self.total / self.people if self.people else None

    def plus(self, journeys: Iterable[Journey], now: float, opened: Openings) -> "Waits":
        """Adds these people. A wait that goes on counts until `now`, or until a door has opened."""
        people, total, longest = self
        for journey in journeys:  # thousands in each frame, if the cars cannot keep up
            for wait in journey.waits:
                end = opened.get((wait.bank, wait.floor), now) if wait.ended is None else wait.ended
                seconds = end - wait.began if end > wait.began else 0
                if wait is journey.waits[0]:
                    people, total = people + 1, total + seconds
                if seconds > longest:
                    longest = seconds
        return Waits(people, total, longest)


class SoFar:
    """A sink. The scene must get the same events."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self.statistics = scene, Statistics(scene.site)
        self._doors_take_time = scene.site.config.traits.uses("doors")
        self._under_way: dict[int, Journey] = {}
        self._finished = Waits()
        self._open_doors: dict[tuple[int, int], float] = {}  # since when, by car and floor
        self.statistics.recorders.append(self._begin)
        self._route = Router(self.statistics, self)

    def __call__(self, events: list[ev.Event]) -> None:
        self._route(events)

    def waits(self, now: float) -> Waits:
        """Counts a wait that goes on as far as it is sure to get, so the longest never falls."""
        opened: Openings = {}
        for (car, floor), since in self._open_doors.items():
            if not BY_NAME[self._scene.cars[car].mode].refuses_people:
                opened.setdefault((self._scene.site.cars[car].bank, floor), since)
        return self._finished.plus(self._under_way.values(), now, opened)

    def _begin(self, journey: Journey) -> None:
        self._under_way[journey.person] = journey

    def on_person_left(self, event: ev.PersonLeft | ev.PersonWalked | ev.PersonGaveUp) -> None:
        if (journey := self._under_way.get(event.person)) and journey.left is not None:
            del self._under_way[event.person]
            self._finished = self._finished.plus([journey], event.t, {})

    on_person_walked = on_person_gave_up = on_person_left

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        if self._doors_take_time:
            self._open_doors.setdefault((event.car, event.floor), event.t)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self._open_doors.pop((event.car, event.floor), None)
