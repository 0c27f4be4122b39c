"""People's times, from events. A finished person leaves five numbers behind."""

from array import array
from collections import Counter
from collections.abc import Callable
from math import inf

from attrs import define

from controller.analysis.figures import People, Record, figures, mean
from controller.config.schema import Config
from controller.config.site import UNLIMITED, Site
from controller.trace.events import CarAtFloor, PersonArrived, PersonBoarded, PersonLeft

TIMES = ("wait", "wait_to_board", "transit", "time_to_destination")
LONG_QUEUE_AT_LEAST = 10
SATURATED_AFTER_S = 300


@define
class Journey:
    person: int
    arrived: float
    origin: int
    destination: int
    measured: bool
    car: int | None = None  # this and the next two are of the first boarding
    wait_ended: float | None = None
    boarded: float | None = None
    reached: float | None = None  # the doors began to open at the destination
    left: float | None = None
    outcome: str = "waiting"


@define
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
        duration, cool_down = config.duration or 0, config.statistics.cool_down
        self._from = config.statistics.warm_up
        self._until = duration - cool_down if cool_down else inf
        self._open: dict[int, Journey] = {}
        self._doors_began: dict[int, float] = {}
        self._waiting = 0
        self._outcomes: Counter[str] = Counter()
        self._times = {name: array("d") for name in TIMES}
        self._wait_floors = array("H")
        # Saturated: more people waiting than all the cars hold together, for a long time on end.
        room = sum(size for size in site.capacities if size != UNLIMITED)
        self._long_queue = max(room, LONG_QUEUE_AT_LEAST)
        self._patience = min(SATURATED_AFTER_S, max(duration / 2, 30))
        self._long_since: float | None = None
        self._was_saturated = False

    def on_person_arrived(self, event: PersonArrived) -> None:
        t, _, person, floor, destination = event
        measured = self._from <= t <= self._until
        journey = self._open[person] = Journey(person, t, floor, destination, measured)
        self.totals.arrived += 1
        self._join_queue(t)
        for record in self.recorders:
            record(journey)

    def on_door_opening(self, event: CarAtFloor) -> None:
        self._doors_began.setdefault(event.car, event.t)

    def on_door_closed(self, event: CarAtFloor) -> None:
        self._doors_began.pop(event.car, None)

    def on_person_boarded(self, event: PersonBoarded) -> None:
        t, _, person, car, _ = event
        if (journey := self._open.get(person)) is None or journey.outcome != "waiting":
            return  # the monitor reports it
        journey.outcome = "riding"
        self._waiting -= 1
        if self._long_since is not None and self._waiting <= self._long_queue:
            self._was_saturated, self._long_since = self.saturated(t), None
        if journey.boarded is None:
            ended = t if self._ticks else max(self._doors_began.get(car, t), journey.arrived)
            journey.car, journey.boarded, journey.wait_ended = car, t, ended
            if self._ticks:
                self.totals.boarded += 1
                self.totals.total_wait += t - journey.arrived
            if journey.measured:
                self._times["wait"].append(ended - journey.arrived)
                self._times["wait_to_board"].append(t - journey.arrived)
                self._wait_floors.append(journey.origin)

    def on_person_left(self, event: PersonLeft) -> None:
        t, _, person, car, _, reason = event
        journey = self._open.get(person)
        if journey is None or journey.wait_ended is None or journey.outcome != "riding":
            return
        if reason == "put_out":
            journey.outcome = "waiting"
            self._join_queue(t)
            return
        del self._open[person]
        journey.outcome, journey.left = reason, t
        self._outcomes[reason] += 1
        if reason == "delivered":
            journey.reached = t if self._ticks else self._doors_began.get(car, t)
            if journey.measured:
                self._times["transit"].append(journey.reached - journey.wait_ended)
                self._times["time_to_destination"].append(journey.reached - journey.arrived)
            if self._ticks:
                totals, time = self.totals, t - journey.arrived
                totals.finished += 1
                totals.total_time += time
                totals.shortest, totals.longest = (
                    min(totals.shortest, time),
                    max(totals.longest, time),
                )

    def _join_queue(self, t: float) -> None:
        self._waiting += 1
        if self._waiting > self._long_queue and self._long_since is None:
            self._long_since = t

    def saturated(self, now: float) -> bool:
        since = self._long_since
        return self._was_saturated or (since is not None and now - since >= self._patience)

    def people(self) -> People:
        return People(
            arrived=self.totals.arrived,
            delivered=self._outcomes["delivered"],
            evacuated=self._outcomes["evacuated"],
            waiting=self._waiting,
            riding=len(self._open) - self._waiting,
        )

    def times(self) -> Record:
        waits = self._times["wait"]
        return Record(
            {name: figures(values) for name, values in self._times.items()},
            squared_wait_to_board=Record(mean=mean([w * w for w in self._times["wait_to_board"]])),
            long_waits=Record(
                {f"over_{s}": mean([round(wait, 6) > s for wait in waits]) for s in (60, 90)}
            ),
        )

    def by_floor(self) -> list[Record]:
        waits: dict[int, list[float]] = {floor: [] for floor in self._site.floor_numbers}
        for floor, wait in zip(self._wait_floors, self._times["wait"], strict=True):
            waits[floor].append(wait)
        return [Record(floor=floor, wait=figures(each)) for floor, each in waits.items()]
