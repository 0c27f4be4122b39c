"""How well the cars, on their routes, cover the calls that have not been made yet."""

from math import fsum
from operator import mul

from controller import Car, Stop, View
from controller.dispatch.algorithms.rates import Rates

SQUARED_WAIT = 0.02  # of these waits, which are guesses; the option is for those of lit calls

Reach = list[float]


def coming_waits(reaches: list[Reach], rates: Rates) -> float:
    """Seconds of waiting for each second of new arrivals, if the soonest car takes each."""
    soonest = map(min, *reaches) if len(reaches) > 1 else reaches[0]
    waits = [wait + SQUARED_WAIT * wait * wait for wait in soonest]
    return fsum(map(mul, rates.by_button.values(), waits))


def reach_of(view: View, car: Car, route: list[Stop], horizon: float) -> Reach:
    """For each button: how soon this car could answer a press made `horizon` seconds from now."""
    flights, press, top = view.timing_of(car).flights, view.now + horizon, view.floors
    # Each leg is: the floor it leaves, when, and the floor at which it ends.
    floor, t = (
        (car.run.origin, car.run.start) if car.run else (car.floor, max(view.now, car.closes_at))
    )
    legs = []
    for stop in route:
        legs.append((floor, t, stop))
        floor, t = stop.floor, stop.until
    if car.run and not route:
        floor, t = car.run.target, t + flights(floor)[car.run.target]
    busy = max(t - press, 0)
    free = [busy + flight for flight in flights(floor)]
    reach = free[1:top] + free[2:]  # as in `Rates.by_button`: the ups, then the downs
    for origin, start, stop in reversed(legs):
        if stop.until < press:
            break
        if stop.direction:
            place = stop.floor - 1 if stop.direction == "up" else top + stop.floor - 3
            reach[place] = max(stop.at - press, 0)
        times, step = flights(origin), 1 if stop.floor > origin else -1
        for passed in range(origin + step, stop.floor, step) if stop.floor != origin else ():
            # It has to hear of the press some seconds before it would be at rest there.
            if (wait := start + times[passed] - press) >= times[origin + step] / 2:
                reach[passed - 1 if step > 0 else top + passed - 3] = wait
    return reach
