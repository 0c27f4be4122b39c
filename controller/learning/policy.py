"""What a policy is asked: one `assign`, cut into steps that each give one call to one car.

The environment and `as_dispatcher` go through `OpenDecision`, so a policy runs alike in them.
"""

from collections.abc import Callable
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.protocol import Algorithm
from controller.dispatch.view import View
from controller.errors import InputError, quoted, suggestion
from controller.learning.observation import ETA, Observation, observe
from controller.signals.reports import Call

Mask = NDArray[np.bool_]
Policy = Callable[[Observation, Mask], SupportsIndex]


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
        if not (call.car and view.is_available(call.car)) and any(map(view.is_available, call.cars))
    ]


def as_dispatcher(
    policy: Policy, base: str | Callable[..., object] = "eta", **options: object
) -> type[Algorithm]:
    """Returns a dispatcher's class, which gives each call to the car `policy(observation, mask)`.

    `base` and its `options` are the algorithm that supplies the parking and the keypads, as the
    config's does in the environment: a built-in name, or a class.
    """
    if not callable(policy):
        raise TypeError(f"expected a function of (observation, mask), got {quoted(policy)}")
    if isinstance(base, str) and base not in DISPATCHERS:
        raise InputError(f"base: {quoted(base)} is unknown; {suggestion(base, DISPATCHERS)}")
    make_base = DISPATCHERS[base] if isinstance(base, str) else base

    # A class and not an object, so that no run inherits what the base has learnt in another.
    class Learned:
        def __init__(self) -> None:
            self._base = make_base(**options)

        def assign(self, view: View) -> dict[Call, int]:
            if watch := getattr(self._base, "watch", None):  # as in a manual run
                watch(view)
            decision = OpenDecision(view)
            while decision.is_open:
                decision.choose(policy(decision.observation(), decision.mask()))
            return decision.answer

        def __getattr__(self, name: str) -> Any:
            """Every optional member, such as `park` or `keypads`, is the base's."""
            if name.startswith("_"):  # a copy is asked for such names before it has a base
                raise AttributeError(name)
            return getattr(self._base, name)

    return Learned
