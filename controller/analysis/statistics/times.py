"""People's times, from events. A finished person leaves a few numbers behind."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from math import inf

from attrs import define

from controller.analysis.figures import People, Record, figures, mean
from controller.analysis.statistics.journey import Journey, Wait
from controller.analysis.statistics.window import PERIOD_S, measured_window, worst_period
from controller.config.schema import Config
from controller.config.site import Site
from controller.model.modes import BY_NAME
from controller.trace.events import (
    CarAtFloor,
    ModeChanged,
    PersonArrived,
    PersonBoarded,
    PersonLeft,
    PersonWalked,
    Queued,
)

TIMES = ("wait", "wait_to_board", "total_wait", "transit", "time_to_destination", "time_to_exit")
LEG_TIMES = ("wait", "transit", "time_to_destination")


@define(eq=False)
class Totals:
    """Over everyone, measured or not: what the tick models' own figures are made of."""

    arrived: int = 0
    boarded: int = 0
    total_wait: float = 0
    finished: int = 0
    total_time: float = 0
    shortest: float = inf
    longest: float = 0


class Statistics:
    def __init__(self, config: Config, site: Site) -> None:
        self.recorders: list[Callable[[Journey], object]] = []  # each is given every new journey
        self.totals = Totals()
        self._site, self._ticks = site, config.ticks
        self._from, self._until = measured_window(config)
        self._open: dict[int, Journey] = {}
        self._doors_began: dict[int, float] = {}
        self._takes_people_from = dict.fromkeys(site.cars, 0.0)
        self._waiting = 0
        self._outcomes: dict[str, int] = defaultdict(int)
        self._times = {name: array("d") for name in TIMES}
        self._wait_floors = array("H")
        # For each of those times, the five minutes in which that person arrived.
        self._periods = {"wait": array("I"), "time_to_destination": array("I")}
        # With no legs, the one bank's times are the building's.
        self._leg_times = {
            bank.name: {name: array("d") for name in LEG_TIMES} if site.has_legs else self._times
            for bank in site.banks
        }

    def on_person_arrived(self, event: PersonArrived) -> None:
        t, person, floor, destination = event.t, event.person, event.floor, event.destination
        measured = self._from <= t <= self._until
        journey = self._open[person] = Journey(person, t, floor, destination, measured, [])
        self.totals.arrived += 1
        self._waiting += 1
        for record in self.recorders:
            record(journey)

    def on_person_queued(self, event: Queued) -> None:
        if journey := self._open.get(event.person):
            journey.leg = Wait(event.floor, event.t)
            journey.waits.append(journey.leg)

    def on_person_walked(self, event: PersonWalked) -> None:
        journey = self._open.get(event.person)
        if journey and journey.outcome == "waiting" and event.reason == "delivered":
            self._waiting -= 1
            self._finish(journey, event.t, "delivered")
            self._deliver(journey, event.t, reached=event.t)

    def on_door_opening(self, event: CarAtFloor) -> None:
        self._doors_began.setdefault(event.car, event.t)

    def on_door_closed(self, event: CarAtFloor) -> None:
        self._doors_began.pop(event.car, None)

    def on_mode_changed(self, event: ModeChanged) -> None:
        if event.mode not in BY_NAME or BY_NAME[event.mode].refuses_people:
            self._takes_people_from[event.car] = inf
        elif self._takes_people_from[event.car] == inf:
            self._takes_people_from[event.car] = event.t

    def on_person_boarded(self, event: PersonBoarded) -> None:
        t, person, car = event.t, event.person, event.car
        journey = self._open.get(person)
        if journey is None or journey.outcome != "waiting" or journey.leg is None:
            return  # the monitor reports it
        journey.outcome = "riding"
        self._waiting -= 1
        wait = journey.waits[-1]
        opened = t if self._ticks else self._doors_began.get(car, t)
        ended = opened if opened > wait.began else wait.began
        if wait is not journey.waits[0]:
            # The car that put them out may have stood open all the while, and of no use to them.
            ended = max(ended, min(self._takes_people_from[car], t))
        else:
            if self._ticks:
                self.totals.boarded += 1
                self.totals.total_wait += t - journey.arrived
            if journey.measured:
                self._times["wait"].append(ended - wait.began)
                self._times["wait_to_board"].append(t - wait.began)
                self._wait_floors.append(wait.floor)
                self._periods["wait"].append(int(journey.arrived // PERIOD_S))
        wait.car, wait.ended, wait.boarded = car, ended, t
        if self._site.has_legs and journey.measured and wait is journey.leg:
            self._leg_times[self._site.cars[car].bank]["wait"].append(ended - wait.began)

    def on_person_left(self, event: PersonLeft) -> None:
        t, person, car, reason = event.t, event.person, event.car, event.reason
        if (journey := self._open.get(person)) is None or journey.outcome != "riding":
            return
        if reason == "put_out":
            journey.outcome = "waiting"
            journey.waits.append(Wait(event.floor, t))
            self._waiting += 1
            return
        reached = t if self._ticks else self._doors_began.get(car, t)
        if self._site.has_legs and journey.measured and reason in ("delivered", "transfer"):
            self._time_leg(journey.leg, car, reached)
        if reason == "transfer":
            journey.outcome, journey.leg = "waiting", None
            self._waiting += 1
            return
        self._finish(journey, t, reason)
        if reason == "delivered":
            self._deliver(journey, t, reached)

    def _time_leg(self, first_wait: Wait | None, car: int, reached: float) -> None:
        assert first_wait is not None and first_wait.ended is not None
        times = self._leg_times[self._site.cars[car].bank]
        times["transit"].append(reached - first_wait.ended)
        times["time_to_destination"].append(reached - first_wait.began)

    def _finish(self, journey: Journey, t: float, outcome: str) -> None:
        del self._open[journey.person]
        journey.outcome, journey.left = outcome, t
        self._outcomes[outcome] += 1
        if journey.measured and journey.waits:
            self._times["total_wait"].append(journey.total_wait(t))

    def _deliver(self, journey: Journey, t: float, reached: float) -> None:
        journey.reached, time = reached, t - journey.arrived
        if journey.measured:
            if (wait_ended := journey.wait_ended) is not None:
                self._times["transit"].append(reached - wait_ended)
            self._periods["time_to_destination"].append(int(journey.arrived // PERIOD_S))
            self._times["time_to_destination"].append(reached - journey.arrived)
            self._times["time_to_exit"].append(time)
        if self._ticks:
            totals = self.totals
            totals.finished += 1
            totals.total_time += time
            totals.shortest, totals.longest = min(totals.shortest, time), max(totals.longest, time)

    def people(self) -> People:
        return People(
            arrived=self.totals.arrived,
            delivered=self._outcomes["delivered"],
            evacuated=self._outcomes["evacuated"],
            waiting=self._waiting,
            riding=len(self._open) - self._waiting,
        )

    def times(self, now: float) -> Record:
        waits = self._times["wait"]
        riders = [
            each for each in self._open.values() if each.measured and each.outcome == "riding"
        ]
        total_waits = [*self._times["total_wait"], *(each.total_wait(now) for each in riders)]
        return Record(
            {
                name: figures(total_waits if name == "total_wait" else self._times[name])
                for name in TIMES
            },
            squared_wait_to_board=Record(mean=mean([w * w for w in self._times["wait_to_board"]])),
            long_waits=Record(
                {f"over_{s}": mean([w > s and round(w, 6) > s for w in waits]) for s in (60, 90)}
            ),
            worst_5_minutes=Record(
                {
                    name: worst_period(each, self._times[name])
                    for name, each in self._periods.items()
                }
            ),
        )

    def leg_times(self, bank: str) -> Record:
        return Record({name: figures(self._leg_times[bank][name]) for name in LEG_TIMES})

    def by_floor(self) -> list[Record]:
        waits: dict[int, list[float]] = {floor: [] for floor in self._site.floor_numbers}
        for floor, wait in zip(self._wait_floors, self._times["wait"], strict=True):
            waits[floor].append(wait)
        return [Record(floor=floor, wait=figures(each)) for floor, each in waits.items()]
