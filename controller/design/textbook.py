"""The textbook up-peak formula, for comparison with a hand calculation.

It knows one lobby and like cars, and takes every hop to reach full speed. `capacity.py` is exact.
"""

from itertools import accumulate
from math import fsum
from statistics import fmean

from attrs import frozen

from controller.building.timing import Motion
from controller.design.loads import Load
from controller.design.rides import people_bound_for
from controller.design.team import PERIOD_S, door_and_start_time
from devices.motion import Profile


@frozen(kw_only=True)
class Textbook:
    stops: float  # above the lobby, on an average trip
    highest_floor: float  # counted from the lobby, among the floors for which anybody is bound
    floor_time: float  # seconds to pass one of those floors at full speed
    express_time: float  # seconds at full speed, one way, for the rest of the way to the first
    stop_time: float  # seconds that each stop adds
    round_trip: float  # seconds
    interval: float  # seconds between departures
    capacity: float  # people in five minutes


def textbook(load: Load, levels: tuple[float, ...], riders: float | None) -> Textbook | None:
    """Works out the formula, where it applies. `riders` defaults to the cars' mean capacity.

    The zone is the floors for which anybody is bound, so it is the same however it is typed.
    """
    cars, rides = load.cars, load.rides
    origins = {origin for origin, _ in rides}
    lobby = min(origins) if len(origins) == 1 else cars[0].lobby
    zone = {floor: people for floor, people in people_bound_for(rides).items() if floor > lobby}
    if not (zone and lobby in origins and _cars_are_alike(load)):
        return None
    car, count, population = cars[0], len(cars), fsum(zone.values())
    riders = riders or fmean(map(load.when_full, cars))
    shares = [people / population for people in zone.values()]
    stops = fsum(1 - (1 - share) ** riders for share in shares)
    # A trip reaches a floor unless everyone is bound for the floors below it.
    highest = fsum(1 - below**riders for below in accumulate(shares[:-1], initial=0.0))

    motion = car.motion
    first, last = (at_full_speed(motion, levels, lobby, floor) for floor in (min(zone), max(zone)))
    floor_time = (last - first) / (len(zone) - 1) if len(zone) > 1 else first
    express_time = first - floor_time
    stop = door_and_start_time(car) + lost_on_a_run(motion, floor_time)
    one_way = highest * floor_time + express_time + motion.turn_time + riders * car.doors.transfer
    round_trip = 2 * one_way + (stops + 1) * stop
    return Textbook(
        stops=round(stops, 6),
        highest_floor=round(highest, 6),
        floor_time=round(floor_time, 6),
        express_time=round(express_time, 6) or 0.0,  # never -0.0
        stop_time=round(stop, 6),
        round_trip=round(round_trip, 6),
        interval=round(round_trip / count, 6),
        capacity=round(PERIOD_S * riders * count / round_trip, 6),
    )


def at_full_speed(motion: Motion, levels: tuple[float, ...], low: int, high: int) -> float:
    """Returns the seconds between two floors, for a car that passes both."""
    if motion.floor_time is not None:
        return (high - low) * motion.floor_time
    assert motion.speed
    return (levels[high - 1] - levels[low - 1]) / motion.speed


def lost_on_a_run(motion: Motion, seconds: float) -> float:
    """Returns what starting, braking and levelling add to so many seconds at full speed."""
    if motion.floor_time is not None:
        return (motion.run_overhead or 0) + motion.levelling_delay
    assert motion.speed and motion.acceleration and motion.jerk
    flight = Profile.plan(seconds * motion.speed, motion.speed, motion.acceleration, motion.jerk)
    return flight.duration - seconds + motion.levelling_delay


def _cars_are_alike(load: Load) -> bool:
    """Returns whether they are single decks that differ in nothing but size."""
    kinds = {(car.motion, car.doors, tuple(car.places)) for car in load.cars}
    return load.cars[0].decks == len(kinds) == 1
