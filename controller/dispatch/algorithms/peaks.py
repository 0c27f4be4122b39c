"""Automatic parking: find the floors where people come fastest, and have cars there for them.

One button fetches one car, however many wait behind it. So a busy floor is served no faster than
a car can be fetched, unless cars go there uncalled. Like a real controller, this knows of the
traffic only what the buttons and the load sensors tell.

- A **crowd** is there when a car has left full and somebody is still waiting. Nobody knows how
  many they are, so every idle car that can take them is sent. If one doorway cannot keep up,
  several cars open.
- A **peak** is on when a few floors have had most of the recent boardings. Each of those floors
  gets a reserve of idle cars, in proportion to its traffic.
"""

from math import ceil, exp, fsum, inf
from typing import Final

from mypy_extensions import mypyc_attr

from controller import Car, View
from controller.dispatch.algorithms.estimates import FloorAndWay

MEMORY_S: Final = 150.0  # boardings fade with this time constant
# A button is busy if it has this many of the remembered boardings, and this share of them.
BUSY_PEOPLE: Final = 4.0
BUSY_SHARE: Final = 0.12
# There is a peak if the busy ones together have this many, and this share.
PEAK_PEOPLE: Final = 8.0
PEAK_SHARE: Final = 0.6
ONE_WAY_SHARE: Final = 0.97

ParkingPlace = int | FloorAndWay  # where a car parks; with a direction, it also opens there

# A reserve has a car for each person who comes in so many seconds. In one-way traffic it can be
# generous: each car has to come back empty anyway, and is missed nowhere else.
RESERVE_S: Final = 2.5
ONE_WAY_RESERVE_S: Final = 14.0
# Another car opens when people come this much faster than they can board.
DOORWAY_OVERLOAD: Final = 1.18


@mypyc_attr(serializable=True)
class _Count:
    """The people who have boarded at one button."""

    def __init__(self, button: FloorAndWay) -> None:
        self.button, self.people = button, 0.0


@mypyc_attr(serializable=True)
class Boardings:
    """A fading memory of who has boarded where, and whether that makes a peak."""

    def __init__(self) -> None:
        # As they were remembered at `_since`.
        self._counts: list[_Count] = []
        self._total = 0.0
        self._since = 0.0

    def add(self, now: float, button: FloorAndWay, new: int) -> None:
        left = self._left(now)
        if not any(count.button == button for count in self._counts):
            self._counts.append(_Count(button))
        for count in self._counts:
            count.people = count.people * left + (new if count.button == button else 0)
        self._total, self._since = self._total * left + new, now

    def peak(self, now: float) -> list[FloorAndWay]:
        """Returns the busy buttons, most first; or none, if they do not make a peak."""
        left = self._left(now)
        total = self._total * left
        least = max(BUSY_PEOPLE, BUSY_SHARE * total)
        busy = [count for count in self._counts if count.people * left >= least]
        if _people(busy) * left < max(PEAK_PEOPLE, PEAK_SHARE * total):
            return []
        if len(busy) > 1:
            busy.sort(key=lambda count: -count.people)
        return [count.button for count in busy]

    def is_one_way(self, busy: list[FloorAndWay]) -> bool:
        """Returns whether nearly everybody goes the way of that peak, or is part of it."""
        way = busy[0][1]
        with_it = [
            count
            for count in self._counts
            if count.button[1] == way or any(count.button == button for button in busy)
        ]
        return _people(with_it) >= ONE_WAY_SHARE * self._total

    def remembered(self, button: FloorAndWay, now: float) -> float:
        people = next((count.people for count in self._counts if count.button == button), 0.0)
        return people * self._left(now)

    def rate(self, button: FloorAndWay, now: float) -> float:
        """Returns people a second. Early in a run the memory is not yet as long as it will be."""
        return self.remembered(button, now) / (MEMORY_S * (1 - exp(-max(now, 1.0) / MEMORY_S)))

    def _left(self, now: float) -> float:
        """Returns the share of the counts that has not faded by now."""
        return exp((self._since - now) / MEMORY_S)


def _people(counts: list[_Count]) -> float:
    return fsum([count.people for count in counts])


@mypyc_attr(serializable=True)
class Peaks:
    def __init__(self, keypads: bool = False) -> None:
        self._keypads = keypads
        self._boardings = Boardings()
        self._counted: dict[FloorAndWay, int] = {}
        self._last_starts: dict[int, float] = {}  # of each car's run
        self._left_full: dict[FloorAndWay, list[float]] = {}  # when cars did, one after another
        self._crowds: dict[FloorAndWay, bool] = {}  # and whether its button is lit
        self._takers: dict[FloorAndWay, set[int]] = {}  # the cars that go where a crowd is bound
        self._opened: set[int] = set()  # the cars that were told to, since they last set off

    def watch(self, view: View) -> None:
        """Learns from the cars that have set off. To be called with every view."""
        starts = self._last_starts
        for car in view.reports:
            if (run := car.run) and run.start != starts.get(car.number) and car.direction:
                starts[car.number] = run.start
                self._note_departure(view, car, (run.origin, car.direction), run.start)
        self._crowds = {}
        if self._left_full:
            self._find_crowds(view)

    def _find_crowds(self, view: View) -> None:
        oldest = {(call.floor, call.direction): call.since for call in reversed(view.calls)}
        for button, departures in list(self._left_full.items()):
            # Those whom a full car leaves press as it sets off. A later press is somebody new.
            left_behind = oldest.get(button, inf) <= departures[-1]
            if left_behind or any(_is_loading(car, button) for car in view.reports):
                self._crowds[button] = button in oldest
                if calls := [call for call in view.calls if (call.floor, call.direction) == button]:
                    self._takers[button] = {car for call in calls for car in call.cars}
            elif view.now >= departures[-1]:
                del self._left_full[button]
                self._takers.pop(button, None)

    def park(self, view: View) -> dict[int, ParkingPlace]:
        return self._for_crowds(view) or self._for_peak(view)

    def _for_crowds(self, view: View) -> dict[int, ParkingPlace]:
        """Shares out every idle car among the crowds."""
        answer: dict[int, ParkingPlace] = {}
        idle = list(view.idle_cars)
        for served, button in enumerate(self._crowds):
            share = ceil(len(idle) / (len(self._crowds) - served))
            cars = _take_nearest(view, idle, button[0], share, self._takers.get(button))
            answer |= {car.number: button[0] for car in cars}
            if not self._keypads:  # with keypads, people board only a car that they were told
                for car in self._to_open(view, cars, button):
                    answer[car.number] = button
                    self._opened.add(car.number)
        return answer

    def _for_peak(self, view: View) -> dict[int, ParkingPlace]:
        answer: dict[int, ParkingPlace] = {}
        if not (busy := self._boardings.peak(view.now)):
            return answer
        idle = list(view.idle_cars)
        reserve_s = ONE_WAY_RESERVE_S if self._boardings.is_one_way(busy) else RESERVE_S
        for button in busy:
            reserve = ceil(self._boardings.rate(button, view.now) * reserve_s)
            for car in _take_nearest(view, idle, button[0], reserve):
                answer[car.number] = button[0]
        return answer

    def _to_open(self, view: View, cars: list[Car], button: FloorAndWay) -> list[Car]:
        """Returns those of the cars sent to a crowd that should load beside the called one.

        It is sparing, as cars that share the tail of a queue all go off half full.
        """
        here = [car for car in cars if car.run is None and car.floor == button[0]]
        loading = [car for car in view.cars if _is_loading(car, button) and car.load < car.capacity]
        # Empty cars that were opened for nobody must not keep opening each other.
        called = self._crowds[button] or any(car.number not in self._opened for car in loading)
        if not (here and (called or any(car.load for car in loading))):
            return []
        timing = view.timing_of(here[0])
        seconds_each = timing.transfer + (timing.opening + timing.closing) / here[0].capacity
        doorways = ceil(self._boardings.rate(button, view.now) * seconds_each / DOORWAY_OVERLOAD)
        # The rate counts only those who got in, so it can be far too low, and cars then pile up.
        # Up to half of all cars may stand shut; fewer with each that leaves full.
        carloads = len(self._left_full[button])
        kept_shut = max(0, 1 + (len(view.cars) - carloads) // 2)
        remembered = self._boardings.remembered(button, view.now)
        if carloads > 1 and remembered <= carloads * here[0].capacity:
            kept_shut = 0  # this crowd is all the traffic, so no car need be saved for later
        return here[: max(0, doorways - max(1, len(loading)), len(here) - kept_shut)]

    def _note_departure(self, view: View, car: Car, button: FloorAndWay, start: float) -> None:
        self._opened.discard(car.number)
        if car.load >= car.capacity:
            self._left_full.setdefault(button, []).append(start)
        elif car.load:
            self._left_full.pop(button, None)
        counted = view.boardings(button[0], button[1])
        if new := counted - self._counted.get(button, 0):
            self._counted[button] = counted
            self._boardings.add(view.now, button, new)


def _is_loading(car: Car, button: FloorAndWay) -> bool:
    return car.in_service and car.door != "closed" and (car.floor, car.direction) == button


def _take_nearest(
    view: View, idle: list[Car], floor: int, count: int, among: set[int] | None = None
) -> list[Car]:
    """Returns so many of the idle cars, and takes them off that list."""
    idle.sort(key=lambda car: view.soonest(car, floor))
    able = [car for car in idle if floor in car.serves and (among is None or car.number in among)]
    taken = able[:count]
    for car in taken:
        idle.remove(car)
    return taken
