"""An algorithm's answers, and what is wrong with one, if anything is."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Final, NamedTuple, SupportsIndex

from controller.dispatch.view import View
from controller.kernel.numbers import is_whole
from controller.signals.reports import Call

_ENDLESS_S: Final = 1e300  # from about here on, a time cannot be turned into microseconds

Assignment = Mapping[Call, SupportsIndex | None]


class Answer(NamedTuple):
    """From outside, in a manual run: what `assign` would have returned."""

    assignment: Assignment
    view: View  # the question


def wrong_in_assignment(answer: object, view: View) -> str | None:
    if not isinstance(answer, (dict, Mapping)):
        return "it must be {call: car number}"
    ids, cars = {call.id for call in view.calls}, len(view.reports)
    for call, number in answer.items():
        if not isinstance(call, Call) or call.id not in ids:
            return "a key is not in view.calls"
        if number is not None and not is_whole(number, 1, cars):
            return f"{number!r:.40} is not a car number from 1 to {cars}"
    return None


def wrong_in_parking(answer: object, view: View) -> str | None:
    wrong = "it must be {car number: floor} in whole numbers, for cars and floors that exist"
    if not isinstance(answer, (dict, Mapping)):
        return wrong
    cars, floors = len(view.reports), view.floors
    for number, place in answer.items():
        is_place = is_whole(place, 1, floors) or _is_button(place, floors)
        if not (is_place and is_whole(number, 1, cars)):
            return wrong
    return None


def wrong_in_holding(answer: object, view: View) -> str | None:
    if isinstance(answer, Mapping) and all(
        is_whole(number, 1, len(view.reports)) and _is_time(until)
        for number, until in answer.items()
    ):
        return None
    return "it must be {car number: time}, for cars that exist and finite times in seconds"


def wrong_in_waking(answer: object) -> str | None:
    return None if answer is None or _is_time(answer) else "it must be a finite time, or None"


def _is_time(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    try:
        return abs(float(value)) < _ENDLESS_S
    except OverflowError:
        return False


def _is_button(place: object, floors: int) -> bool:
    """Returns whether it is a floor, and a direction in which a car can leave it."""
    match place:
        case tuple((floor, "up")):
            return is_whole(floor, 1, floors - 1)
        case tuple((floor, "down")):
            return is_whole(floor, 2, floors)
    return False
