"""What a policy is asked: one `assign`, cut into steps that each give one call to one car.

The environment and `as_dispatcher` go through `OpenDecision`, so a policy runs alike in them.
"""

from operator import index
from typing import SupportsIndex, TypeAlias

import numpy as np
from mypy_extensions import mypyc_attr
from numpy.typing import NDArray

from controller.dispatch.view import View
from controller.errors import InputError, quoted
from controller.learning.observation import ETA, Observation, observe
from controller.signals.reports import Call

Mask: TypeAlias = NDArray[np.bool_]  # so marked, it compiles without NumPy


@mypyc_attr(serializable=True)
class OpenDecision:
    """The calls of a view that need a car, and the answer so far."""

    def __init__(self, view: View) -> None:
        self.answer: dict[Call, int] = {}
        self.view = view
        self._due = _calls_to_assign(view)
        self._allowed = self._find_allowed()

    @property
    def is_open(self) -> bool:
        """Whether a call is left. The other members are about the oldest of those."""
        return bool(self._due)

    def mask(self) -> Mask:
        return np.array(self._allowed)

    def observation(self) -> Observation:
        view, call, answer = self.view, self._due[0], self.answer
        held: list[tuple[Call, ...]] = [()] * len(view.reports)
        for other in view.calls:
            # The answer so far counts, or calls that come together would not know of each other.
            number = answer.get(other, other.car) if answer else other.car
            if number and other is not call:
                held[number - 1] += (other,)
        return observe(view, call, held, self._allowed)

    def choose(self, action: SupportsIndex) -> None:
        """Gives the call to that car, or if it is masked, to the soonest that is allowed."""
        allowed = self._allowed
        place = checked_action(action, len(allowed))
        if not allowed[place]:
            place = int(np.where(allowed, self.observation()[:, ETA], np.inf).argmin())
        self.answer[self._due.pop(0)] = place + 1
        self._allowed = self._find_allowed()

    def _find_allowed(self) -> list[bool]:
        cars = self.view.reports if self._due else ()
        return [car.available and car.number in self._due[0].cars for car in cars]


def checked_action(action: SupportsIndex, cars: int) -> int:
    try:
        if 0 <= (place := index(action)) < cars:
            return place
    except TypeError:
        pass
    raise InputError(f"the action is {quoted(action)}, but it must be a car from 0 to {cars - 1}")


def has_a_step(view: View) -> bool:
    return bool(_calls_to_assign(view))


def _calls_to_assign(view: View) -> list[Call]:
    """Returns the calls that are new, or whose car is full or out of service, if a car is free."""
    return [
        call
        for call in view.calls
        if not (call.car and view.is_available(call.car))
        and any(view.is_available(car) for car in call.cars)
    ]
