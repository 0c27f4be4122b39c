"""Works out people's times from events. A finished person leaves a few numbers behind."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import deepcopy
from math import inf

from controller.building.site import Site
from controller.config.schema import Config
from controller.events.types import (
    CarAtFloor,
    ModeChanged,
    PersonArrived,
    PersonBoarded,
    PersonLeft,
    PersonLeftQueue,
    PersonQueued,
    PersonTurnedAway,
    PersonWalked,
)
from controller.observe.figures import People, Record, figures, mean
from controller.observe.statistics.journey import Journey, Stopwatch, Wait
from controller.observe.statistics.restricted import key_of_trip, restricted_trips
from controller.signals.modes import BY_NAME

PERIOD_S = 300
TIMES = ("wait", "wait_to_board", "total_wait", "transit", "time_to_destination", "time_to_exit")


def measured_window(config: Config) -> tuple[float, float]:
    """Returns the times between which somebody must arrive to be measured."""
    cool_down = config.statistics.cool_down
    return config.statistics.warm_up, (config.duration or 0) - cool_down if cool_down else inf


def worst_period(periods: Iterable[int], times: Iterable[float]) -> float | None:
    """Returns the highest mean of the times in any one period."""
    by_period = defaultdict(list)
    for period, time in zip(periods, times, strict=True):
        by_period[period].append(time)
    return max((mean(each) or 0.0 for each in by_period.values()), default=None)


class MeasuredTimes:
    """The measured times of whole journeys, or of the rides in one bank."""

    def __init__(self) -> None:
        self.seconds = {name: array("d") for name in TIMES}
        # For each of these times, the five minutes in which that person arrived.
        self._periods = {"wait": array("I"), "time_to_destination": array("I")}

    def add(self, journey: Journey, **times: float) -> None:
        if journey.measured:
            for name, seconds in times.items():
                self.seconds[name].append(seconds)
                if name in self._periods:
                    self._periods[name].append(int(journey.arrived // PERIOD_S))

    def figures(self, riders_waits: Iterable[float]) -> Record:
        """Returns its figures. `riders_waits` are the total waits of those still in a car."""
        times = {**self.seconds, "total_wait": [*self.seconds["total_wait"], *riders_waits]}
        waits = times["wait"]
        return Record(
            {name: figures(each) for name, each in times.items()},
            squared_wait_to_board=Record(mean=mean([w * w for w in times["wait_to_board"]])),
            long_waits=Record(
                {f"over_{s}": mean([w > s and round(w, 6) > s for w in waits]) for s in (60, 90)}
            ),
            worst_5_minutes=Record(
                {name: worst_period(each, times[name]) for name, each in self._periods.items()}
            ),
        )


class Statistics:
    """Follows everyone's journey, and keeps their times."""

    def __init__(self, config: Config, site: Site) -> None:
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
        self._times = MeasuredTimes()
        self._wait_floors = array("H")  # of each of its waits
        self._ride_times = {bank.name: MeasuredTimes() for bank in site.banks}
        self._restricted_times = {
            bank.name: {trips.key: MeasuredTimes() for trips in restricted_trips(bank)}
            for bank in site.banks
        }

    def on_person_arrived(self, event: PersonArrived) -> None:
        t, person, floor, destination = event.t, event.person, event.floor, event.destination
        measured = self._from <= t <= self._until
        journey = Journey(person, t, floor, destination, event.row, measured, [])
        self._open[person] = journey
        self._arrived += 1
        self.under_way.start(t)
        for record in self.recorders:
            record(journey)

    def on_person_turned_away(self, event: PersonTurnedAway) -> None:
        self._outcomes["turned_away"] += 1

    def on_person_queued(self, event: PersonQueued) -> None:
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

    def on_person_left_queue(self, event: PersonLeftQueue) -> None:
        journey = self._open.get(event.person)
        if journey and journey.leg and journey.outcome == "waiting":
            journey.leg = journey.waits[-1]  # if they were put out, that ride is over
            journey.leg.moved = event.t
            self.waiting.stop(journey.leg.began, event.t)

    def on_person_walked(self, event: PersonWalked) -> None:
        journey = self._open.get(event.person)
        if journey and journey.outcome == "waiting" and event.reason == "delivered":
            if (wait := journey.leg) and wait.moved is not None:  # they left it for the stairs
                self._end_wait(journey, wait.moved, ended=wait.moved)
                wait.boarded = None
            self._finish(journey, event.t, "delivered")
            self._deliver(journey, event.t, reached=event.t)

    def on_door_opening(self, event: CarAtFloor) -> None:
        if self._doors_take_time:
            self._doors_began.setdefault(event.car, event.t)

    def on_door_closed(self, event: CarAtFloor) -> None:
        self._doors_began.pop(event.car, None)

    def on_mode_changed(self, event: ModeChanged) -> None:
        if BY_NAME[event.mode].refuses_people:
            self._takes_people_from[event.car] = inf
        elif self._takes_people_from[event.car] == inf:
            self._takes_people_from[event.car] = event.t

    def on_person_boarded(self, event: PersonBoarded) -> None:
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

    def on_person_left(self, event: PersonLeft) -> None:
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
        times = {"wait": ended - wait.began, "wait_to_board": t - wait.began}
        if wait is journey.leg:
            self._add_to_ride(journey, wait, **times)
        if wait is journey.waits[0]:
            self._times.add(journey, **times)
            if journey.measured:
                self._wait_floors.append(wait.floor)

    def _time_ride(self, journey: Journey, t: float, reached: float) -> None:
        wait = journey.leg
        assert wait is not None and wait.ended is not None
        self._add_to_ride(
            journey,
            wait,
            total_wait=journey.total_wait(t, since=wait.began),
            transit=reached - wait.ended,
            time_to_destination=reached - wait.began,
            time_to_exit=t - wait.began,
        )

    def _add_to_ride(self, journey: Journey, leg: Wait, **times: float) -> None:
        self._ride_times[leg.bank].add(journey, **times)
        if (restricted := self._restricted_times[leg.bank]) and leg.destination:
            [bank] = [bank for bank in self._site.banks if bank.name == leg.bank]
            key = key_of_trip(bank, leg.floor, leg.destination)
            if key in restricted:
                restricted[key].add(journey, **times)

    def _finish(self, journey: Journey, t: float, outcome: str) -> None:
        del self._open[journey.person]
        journey.outcome, journey.left = outcome, t
        self._outcomes[outcome] += 1
        self.under_way.stop(journey.arrived, t)
        if journey.waits:
            self._times.add(journey, total_wait=journey.total_wait(t))

    def _deliver(self, journey: Journey, t: float, reached: float) -> None:
        journey.reached, time = reached, t - journey.arrived
        self._times.add(journey, time_to_destination=reached - journey.arrived, time_to_exit=time)
        if (wait_ended := journey.wait_ended) is not None:
            self._times.add(journey, transit=reached - wait_ended)

    def people(self) -> People:
        return People(
            arrived=self._arrived,
            delivered=self._outcomes["delivered"],
            evacuated=self._outcomes["evacuated"],
            waiting=len(self._open) - self.riding.people,  # on foot too
            riding=self.riding.people,
            turned_away=self._outcomes["turned_away"],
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

    def restricted_times(self, bank: str) -> Record:
        """Returns the figures of the rides that only some of a bank's cars can make, by cars."""
        names = "wait", "transit", "time_to_destination"
        return Record(
            {
                key: Record({name: figures(times.seconds[name]) for name in names})
                for key, times in self._restricted_times[bank].items()
            }
        )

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
