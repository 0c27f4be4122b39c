"""The rules of collective control. The cars follow them, and the route predictor foresees them.

A set of floors is an integer with bit n set for floor n. `stops` are a car's own calls, and
`ups` and `downs` are the hall calls that it has been given.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import Final

from controller.signals.reports import Call
from devices.shaft import Direction

AGE: Final = attrgetter("since", "id")  # sorts calls, oldest first
OPPOSITE: Final[dict[Direction, Direction]] = {"up": "down", "down": "up"}


def toward(origin: float, target: float) -> Direction:
    return "up" if target > origin else "down"


def just(floor: int) -> int:
    """Returns the set that holds only that floor."""
    return 1 << floor


def has_floor(floors: int, floor: int) -> bool:
    return (floors >> floor) & 1 == 1


def beyond(floor: int, direction: Direction, floors: int) -> int:
    """Returns those of the floors that lie ahead."""
    return floors & (-2 << floor) if direction == "up" else floors & ((1 << floor) - 1)


def bypass_from(bypass_load: int) -> float:
    """Returns the load from which a car passes hall calls, and does not reopen for them."""
    # A predicted load is a sum of fractions, which must not pass for just short of the limit.
    return bypass_load - 1e-9


def first_heading(floor: int, car_calls: Iterable[int], calls: list[Call]) -> Direction | None:
    """Returns the way for a car that has none: to its oldest car call, or else hall call."""
    for stop in car_calls:  # oldest first
        if stop != floor:
            return toward(floor, stop)
    if not calls:
        return None
    oldest = min(calls, key=AGE)
    return oldest.direction if oldest.floor == floor else toward(floor, oldest.floor)


def heading(floor: int, direction: Direction, stops: int, ups: int, downs: int) -> Direction | None:
    """Returns the way from a landing: on while there is a reason to, else back, else None."""
    calls = stops | ups | downs
    wanted_up = (calls >> (floor + 1)) | (ups >> floor)
    if wanted_up and direction == "up":
        return "up"
    wanted_down = (calls & ((1 << floor) - 1)) | (downs & (1 << floor))
    return "down" if wanted_down else "up" if wanted_up else None


def arriving(floor: int, direction: Direction, stops: int, ups: int, downs: int) -> Direction:
    """Returns the arrow of an empty car that lands.

    One that has stopped to turn does turn, though a farther call came as it braked.
    """
    with_it, against = (ups, downs) if direction == "up" else (downs, ups)
    stopped_to_turn = has_floor(against & ~with_it & ~stops, floor)
    return OPPOSITE[direction] if stopped_to_turn else direction


def opens(
    floor: int,
    direction: Direction | None,
    just_served: Direction | None,
    stops: int,
    ups: int,
    downs: int,
) -> bool:
    """Returns whether a closed car opens here. Once it has closed to go on, a hall call waits."""
    if has_floor(stops, floor):
        return True
    if direction is None or not has_floor(ups if direction == "up" else downs, floor):
        return False
    return direction != just_served or not beyond(floor, direction, stops | ups | downs)


def next_stop(first: int, direction: Direction, stops: int, ups: int, downs: int) -> int | None:
    """Returns, from `first` on, the nearest call going this way, else the farthest going back."""
    # The highest floor of a set is its length in bits, less one. `x & -x` leaves only the lowest.
    if direction == "up":
        if on_the_way := (stops | ups) >> first:
            return first + (on_the_way & -on_the_way).bit_length() - 1
        return downs.bit_length() - 1 if downs >> first else None
    reachable = (2 << first) - 1
    if on_the_way := (stops | downs) & reachable:
        return on_the_way.bit_length() - 1
    return (ups & -ups).bit_length() - 1 if ups & reachable else None
