"""The shape of a dispatch algorithm. Only `assign` is needed, so each option has a protocol."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Protocol, runtime_checkable

from attrs import frozen

from controller.dispatch.view import View
from controller.signals.reports import Call
from devices.shaft import Direction


@runtime_checkable
class Algorithm(Protocol):
    """A dispatch algorithm. It may also have the flags `keypads` and `follows_runs_only`."""

    def assign(self, view: View) -> Mapping[Call, int | None]:
        """Returns a car's number for each call that is to have a new one; None takes it back."""


@runtime_checkable
class ParksCars(Protocol):
    def park(self, view: View) -> Mapping[int, int | tuple[int, Direction]]:
        """Returns where idle cars wait, by number. With a direction, a car also opens there."""


@runtime_checkable
class HoldsCars(Protocol):
    def hold_cars(self, view: View) -> Mapping[int, float]:
        """Returns, by number, the time before which a car must stay. The others are released."""


@runtime_checkable
class Wakes(Protocol):
    def wake_at(self, view: View) -> float | None:
        """Returns when to be asked again, if nothing changes before then."""


@runtime_checkable
class Watches(Protocol):
    def watch(self, view: View) -> None:
        """Is shown, in a manual run, what `assign` would have seen."""


_METHODS = ("park", "hold_cars", "wake_at", "watch")
_FLAGS = ("keypads", "follows_runs_only")


@frozen
class Traits:
    """Which of the optional members an algorithm has."""

    park: bool
    hold_cars: bool
    wake_at: bool
    watch: bool
    keypads: bool
    follows_runs_only: bool

    @classmethod
    def of(cls, algorithm: object) -> "Traits":
        methods = {name: callable(getattr(algorithm, name, None)) for name in _METHODS}
        return cls(**methods, **{name: bool(getattr(algorithm, name, False)) for name in _FLAGS})


def near_misses(algorithm: object) -> Iterator[str]:
    """Yields a warning for each optional member with a slip in its name, as it would do nothing."""
    members = vars(type(algorithm)) | getattr(algorithm, "__dict__", {})
    methods = [name for name, value in members.items() if callable(value)]
    flags = [name for name, value in members.items() if isinstance(value, bool)]
    for wanted, names in (dict.fromkeys(_METHODS, methods) | dict.fromkeys(_FLAGS, flags)).items():
        public = {name.lower(): name for name in names if not name.startswith("_")}
        for close in get_close_matches(wanted, public, n=1, cutoff=0.85):
            if not hasattr(algorithm, wanted):
                yield f"has {public[close]}, which hoistway does not use; did you mean {wanted}?"
