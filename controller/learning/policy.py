"""A policy as a dispatcher, for any run or study."""

from collections.abc import Callable
from typing import Any, SupportsIndex

from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.protocol import Algorithm
from controller.dispatch.view import View
from controller.errors import InputError, quoted, suggestion
from controller.learning.decision import Mask, OpenDecision
from controller.learning.observation import Observation
from controller.signals.reports import Call

Policy = Callable[[Observation, Mask], SupportsIndex]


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
