"""Where idle cars wait: the option `parking` of the built-in algorithms."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate
from math import fsum
from typing import Final

from mypy_extensions import mypyc_attr

from controller import Car, InputError, View
from controller.dispatch.algorithms.peaks import ParkingPlace, Peaks
from controller.dispatch.algorithms.rates import Rates

PARKING: Final = ("auto", "none", "lobby", "spread")

SOON_S: Final = 100.0  # where less than one person comes in this time, a good place is worth less
# Prices are in seconds of waiting. Each second of a run costs this while all cars are idle, and
# less as fewer are, which keeps the energy of parking small beside that of the cars' work.
RUN_PRICE: Final = 0.75
DIVERSION_PRICE: Final = 0.5  # for a car that is moving anyway
CANDIDATES: Final = 12  # the most floors that are tried, however tall the building
UNCOVERED_S: Final = 600.0  # stands for the time to a floor that a car does not serve

ByFloor = list[float]  # from floor 1


@mypyc_attr(serializable=True)
class Parking:
    def __init__(self, policy: object, keypads: bool, rates: Rates) -> None:
        if policy not in PARKING:
            raise InputError(f"parking is one of {', '.join(PARKING)}, not {policy!r:.40}")
        self._policy, self._peaks, self._rates = str(policy), Peaks(keypads), rates

    def watch(self, view: View) -> None:
        """Learns what the policy needs to know. To be called with every view."""
        if self._policy in ("auto", "spread"):
            self._peaks.watch(view)
        if self._policy == "spread":
            self._rates.learn(view)

    def park(self, view: View) -> Mapping[int, ParkingPlace]:
        if self._policy == "lobby":
            return {car.number: view.lobby for car in view.idle_cars}
        self.watch(view)
        if (places := self._peaks.park(view)) or self._policy == "auto":
            return places
        return spread(view, self._rates.by_floor())


def spread(view: View, rates: ByFloor) -> dict[int, int]:
    """Returns places for idle cars, near to where the next person will come.

    A floor is covered by the car that can be there soonest. The cost of the cars' places is that
    time, weighted by the chance that the next person comes there. Each idle car may move once, if
    that saves more than the price of its run. Rates are people a second.
    """
    scale = 1 / max(fsum(rates), 1 / SOON_S)
    chances = [rate * scale for rate in rates]
    times = {car.number: _times(view, car) for car in view.cars if car.in_service}
    unmoved, places = list(view.idle_cars), {}
    while move := _best_move(view, unmoved, times, chances):
        car, floor = move
        unmoved.remove(car)
        places[car.number], times[car.number] = floor, _flights(view, car, floor)
    return places


def _times(view: View, car: Car) -> ByFloor:
    """Returns how soon the car could be at each floor, once it has done what it is doing."""
    if route := view.route(car):
        busy_s = route[-1].until - view.now
        return [busy_s + flight for flight in _flights(view, car, route[-1].floor)]
    return _flights(view, car, car.run.target if car.run else car.floor)


def _best_move(
    view: View, cars: list[Car], times: dict[int, ByFloor], chances: ByFloor
) -> tuple[Car, int] | None:
    """Returns the car whose move saves most after its price, and its new floor."""
    soonest, second = _two_soonest(times, view.floors)
    present = _cost(chances, soonest, soonest)
    run_price = RUN_PRICE * len(view.idle_cars) / len(times)
    best, most_saved = None, 0.0
    for floor in _candidates(chances):
        # No move there saves more than a further car would. Like cars share their timing.
        kinds = {id(view.timing_of(car)): car for car in cars if floor in car.serves}
        flights = {kind: _flights(view, car, floor) for kind, car in kinds.items()}
        at_best = {kind: _cost(chances, soonest, flights[kind]) for kind in kinds}
        for car in cars:
            kind, run_s = id(view.timing_of(car)), view.travel_time(car.floor, floor, car)
            price = DIVERSION_PRICE if car.run else run_price * run_s
            if kind not in kinds or present - at_best[kind] - price <= most_saved:
                continue
            own = times[car.number]
            others = [second[n] if own[n] == soonest[n] else soonest[n] for n in range(len(own))]
            if (saved := present - _cost(chances, others, flights[kind]) - price) > most_saved:
                best, most_saved = (car, floor), saved
    return best


def _two_soonest(times: dict[int, ByFloor], floors: int) -> tuple[ByFloor, ByFloor]:
    """Returns how soon the first car could be at each floor, and how soon the next."""
    first, second = [UNCOVERED_S] * floors, [UNCOVERED_S] * floors
    for of_car in times.values():
        for n, seconds in enumerate(of_car):
            if seconds < first[n]:
                first[n], second[n] = seconds, first[n]
            elif seconds < second[n]:
                second[n] = seconds
    return first, second


def _cost(chances: ByFloor, one: ByFloor, other: ByFloor) -> float:
    """Returns the next person's likely wait, if the sooner of these two times holds everywhere."""
    return fsum([chance * min(one[n], other[n]) for n, chance in enumerate(chances)])


def _flights(view: View, car: Car, origin: int) -> ByFloor:
    flights = view.timing_of(car).flights(origin)
    if len(car.serves) == view.floors:
        return list(flights[1:])
    seconds = [UNCOVERED_S] * view.floors
    for floor in car.serves:
        seconds[floor - 1] = flights[floor]
    return seconds


def _candidates(chances: ByFloor) -> list[int]:
    """Floors that split the coming people into equal shares, each in the middle of one."""
    below = list(accumulate(chances))
    middles = [below[-1] * (index + 0.5) / CANDIDATES for index in range(CANDIDATES)]
    return list(dict.fromkeys(1 + bisect_left(below, middle) for middle in middles))
