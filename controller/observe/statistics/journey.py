"""Follows each person's journey through the events. One that has ended leaves only its times."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from math import fsum, inf

from mypy_extensions import mypyc_attr

from controller.building.site import Site
from controller.events import types as ev
from controller.observe.figures import People, Record, figures
from controller.observe.statistics.times import (
    MeasuredTimes,
    Stopwatch,
    key_of_trip,
    measured_window,
    restricted_trips,
)
from controller.signals.modes import BY_NAME


@dataclass
class Wait:
    """A wait before a ride, or after being put out. A change of queue does not end it."""

    floor: int  # this and the bank are those of their last queue
    bank: str
    began: float
    ended: float | None = None  # the door of the car that they boarded began to open, or they left
    boarded: float | None = None
    car: int | None = None
    destination: int | None = None  # of the ride, if this is the first wait for it
    moved: float | None = None  # when they last left a queue for another way, or joined the next

    def seconds(self, now: float) -> float:
        return (now if self.ended is None else self.ended) - self.began


@dataclass
class Journey:
    """One person's times, from their arrival until they are where they will stay."""

    person: int
    arrived: float
    origin: int
    destination: int
    row: int | None  # of the arrivals file
    measured: bool
    waits: list[Wait]  # none, for somebody who only walks
    population: str | None = None  # if the config names any
    leg: Wait | None = None  # the first wait for the present ride
    reached: float | None = None  # the doors began to open at the destination, or the walk ended
    left: float | None = None
    outcome: str = "waiting"  # on foot too

    @property
    def car(self) -> int | None:
        return self.waits[0].car if self.waits else None

    @property
    def wait_began(self) -> float | None:
        return self.waits[0].began if self.waits else None

    @property
    def wait_ended(self) -> float | None:
        return self.waits[0].ended if self.waits else None

    @property
    def boarded(self) -> float | None:
        return self.waits[0].boarded if self.waits else None

    def total_wait(self, now: float, since: float = 0) -> float:
        """Returns the seconds of all the waits that began at `since` or later."""
        return fsum([wait.seconds(now) for wait in self.waits if wait.began >= since])


@mypyc_attr(serializable=True)
class Statistics:
    """Follows everyone's journey, or those of one population, and keeps their times."""

    def __init__(self, site: Site, population: str | None = None) -> None:
        config, self._population = site.config, population
        self.recorders: list[Callable[[Journey], object]] = []  # each is given every new journey
        # These count everyone, in the warm-up too: until they board, until they get out, and
        # until they are where they will stay. A walk between two queues counts once it has ended.
        self.waiting, self.riding, self.under_way = Stopwatch(), Stopwatch(), Stopwatch()
        self._site, self._arrived = site, 0
        self._doors_take_time = config.traits.uses("doors")
        self._from, self._until = measured_window(config)
        self._open: dict[int, Journey] = {}
        self._doors_began: dict[int, float] = {}
        self._takes_people_from = dict.fromkeys(site.cars, 0.0)
        self._outcomes: dict[str, int] = defaultdict(int)
        self._gave_up = {bank.name: 0 for bank in site.banks}
        self._times = MeasuredTimes()
        self._wait_floors = array("H")  # of each of its waits
        self._ride_times = {bank.name: MeasuredTimes() for bank in site.banks}
        self._restricted_times = {
            bank.name: {trips.key: MeasuredTimes() for trips in restricted_trips(bank)}
            for bank in site.banks
        }

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        if self._population and event.population != self._population:
            return
        t, person, floor, destination = event.t, event.person, event.floor, event.destination
        measured = self._from <= t <= self._until
        journey = Journey(person, t, floor, destination, event.row, measured, [], event.population)
        self._open[person] = journey
        self._arrived += 1
        self.under_way.start(t)
        for record in self.recorders:
            record(journey)

    def on_person_turned_away(self, event: ev.PersonTurnedAway) -> None:
        if self._population in (None, event.population):
            self._outcomes["turned_away"] += 1

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        if (journey := self._open.get(event.person)) is None:
            return
        if (wait := journey.leg) and wait.moved is not None:  # they come from another queue
            self.waiting.resume(wait.began, stopped=wait.moved)
            wait.floor, wait.bank, wait.destination = event.floor, event.bank, event.destination
            wait.moved = event.t
        else:
            journey.leg = Wait(event.floor, event.bank, event.t, destination=event.destination)
            journey.waits.append(journey.leg)
            self.waiting.start(event.t)

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        journey = self._open.get(event.person)
        if journey and journey.leg and journey.outcome == "waiting":
            journey.leg = journey.waits[-1]  # if they were put out, that ride is over
            journey.leg.moved = event.t
            self.waiting.stop(journey.leg.began, event.t)

    def on_person_gave_up(self, event: ev.PersonGaveUp) -> None:
        """Counts their wait as far as it got. To drop it would drop the longest waits."""
        t, journey = event.t, self._open.get(event.person)
        if journey is None or journey.outcome != "waiting" or (leg := journey.leg) is None:
            return  # the monitor reports it
        self.waiting.stop(journey.waits[-1].began, t)
        self._end_wait(journey, t, ended=t)
        journey.waits[-1].boarded = None
        self._gave_up[leg.bank] += 1
        for times in self._times_of_ride(leg) if journey.measured else []:
            times.seconds["total_wait"].append(journey.total_wait(t, since=leg.began))
        self._finish(journey, t, "gave_up")

    def on_person_walked(self, event: ev.PersonWalked) -> None:
        journey = self._open.get(event.person)
        if journey and journey.outcome == "waiting" and event.reason == "delivered":
            if (wait := journey.leg) and wait.moved is not None:  # they left it for the stairs
                self._end_wait(journey, wait.moved, ended=wait.moved)
                wait.boarded = None
            self._finish(journey, event.t, "delivered")
            self._deliver(journey, event.t, reached=event.t)

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        if self._doors_take_time:
            self._doors_began.setdefault(event.car, event.t)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self._doors_began.pop(event.car, None)

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        if BY_NAME[event.mode].refuses_people:
            self._takes_people_from[event.car] = inf
        elif self._takes_people_from[event.car] == inf:
            self._takes_people_from[event.car] = event.t

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        t, person, car = event.t, event.person, event.car
        journey = self._open.get(person)
        if journey is None or journey.outcome != "waiting" or journey.leg is None:
            return  # the monitor reports it
        journey.outcome = "riding"
        wait = journey.waits[-1]
        self.waiting.stop(wait.began, t)
        self.riding.start(t)
        opened = self._doors_began.get(car, t)
        # A car may have stood open out of service all the while, and of no use to them.
        ended = max(wait.moved or wait.began, opened, min(self._takes_people_from[car], t))
        wait.car = car
        self._end_wait(journey, t, ended)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        t, person, car, reason = event.t, event.person, event.car, event.reason
        if (journey := self._open.get(person)) is None or journey.outcome != "riding":
            return
        self.riding.stop(journey.waits[-1].boarded or 0, t)
        if reason == "put_out":
            journey.outcome = "waiting"
            journey.waits.append(Wait(event.floor, self._site.cars[car].bank, t))
            self.waiting.start(t)
            return
        reached = self._doors_began.get(car, t)
        if reason in ("delivered", "transfer"):
            self._time_ride(journey, t, reached)
        if reason == "transfer":
            journey.outcome, journey.leg = "waiting", None
            return
        self._finish(journey, t, reason)
        if reason == "delivered":
            self._deliver(journey, t, reached)

    def _end_wait(self, journey: Journey, t: float, ended: float) -> None:
        wait = journey.waits[-1]
        wait.ended, wait.boarded = ended, t
        if not journey.measured:
            return
        if wait is journey.leg:
            for times in self._times_of_ride(wait):
                times.add_wait(journey.arrived, ended - wait.began, t - wait.began)
        if wait is journey.waits[0]:
            self._times.add_wait(journey.arrived, ended - wait.began, t - wait.began)
            self._wait_floors.append(wait.floor)

    def _time_ride(self, journey: Journey, t: float, reached: float) -> None:
        wait = journey.leg
        assert wait is not None and wait.ended is not None
        if journey.measured:
            for times in self._times_of_ride(wait):
                times.seconds["total_wait"].append(journey.total_wait(t, since=wait.began))
                times.seconds["transit"].append(reached - wait.ended)
                times.add_trip(journey.arrived, reached - wait.began, t - wait.began)

    def _times_of_ride(self, leg: Wait) -> list[MeasuredTimes]:
        """Returns those of its bank, and of its kind of trip if only some cars can make that."""
        found = [self._ride_times[leg.bank]]
        if (restricted := self._restricted_times[leg.bank]) and leg.destination:
            [bank] = [bank for bank in self._site.banks if bank.name == leg.bank]
            if (key := key_of_trip(bank, leg.floor, leg.destination)) in restricted:
                found.append(restricted[key])
        return found

    def _finish(self, journey: Journey, t: float, outcome: str) -> None:
        del self._open[journey.person]
        journey.outcome, journey.left = outcome, t
        self._outcomes[outcome] += 1
        self.under_way.stop(journey.arrived, t)
        if journey.measured and journey.waits:
            self._times.seconds["total_wait"].append(journey.total_wait(t))

    def _deliver(self, journey: Journey, t: float, reached: float) -> None:
        journey.reached = reached
        if journey.measured:
            self._times.add_trip(journey.arrived, reached - journey.arrived, t - journey.arrived)
            if (wait_ended := journey.wait_ended) is not None:
                self._times.seconds["transit"].append(reached - wait_ended)

    def people(self) -> People:
        return People(
            arrived=self._arrived,
            delivered=self._outcomes["delivered"],
            evacuated=self._outcomes["evacuated"],
            waiting=len(self._open) - self.riding.people,  # on foot too
            riding=self.riding.people,
            turned_away=self._outcomes["turned_away"],
            gave_up=self._outcomes["gave_up"],
        )

    def times(self, now: float, bank: str | None = None) -> Record:
        """Returns the figures of whole journeys, or of the rides in one bank."""
        riders_waits, unfinished_waits = [], []
        for journey in self._open.values():
            if journey.leg is None or bank not in (None, journey.leg.bank):
                continue
            if journey.outcome == "waiting":
                unfinished_waits.append(round(journey.waits[-1].seconds(now), 6))
            elif journey.measured:
                riders_waits.append(journey.total_wait(now, journey.leg.began if bank else 0))
        times = self._ride_times[bank] if bank else self._times
        longest = max(unfinished_waits, default=None)
        return Record(times.figures(riders_waits), longest_unfinished_wait=longest)

    def rides(self, now: float, bank: str) -> Record:
        """Returns the figures of a bank's rides, and of those that only some cars can make."""
        by_cars = {key: each.figures() for key, each in self._restricted_times[bank].items()}
        return Record(self.times(now, bank), gave_up=self._gave_up[bank], only_cars=Record(by_cars))

    def cut_off(self, now: float) -> "Statistics":
        """Returns a copy in which every journey ends now, so a time counts as far as it has got."""
        cut = deepcopy(self, {id(self._site): self._site, id(self.recorders): []})
        for journey in list(cut._open.values()):
            if journey.leg:
                if journey.outcome == "waiting":
                    cut._end_wait(journey, now, ended=now)
                cut._time_ride(journey, now, reached=now)
            cut._finish(journey, now, "cut_off")
            cut._deliver(journey, now, reached=now)
        cut.riding.people = 0
        return cut

    def by_floor(self) -> list[Record]:
        waits: dict[int, list[float]] = {floor: [] for floor in self._site.floor_numbers}
        for floor, wait in zip(self._wait_floors, self._times.seconds["wait"], strict=True):
            waits[floor].append(wait)
        return [Record(floor=floor, wait=figures(each)) for floor, each in waits.items()]
