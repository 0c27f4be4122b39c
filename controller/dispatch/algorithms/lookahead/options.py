"""The weights by which `lookahead` prices an assignment. A second of somebody's wait costs 1."""

from attrs import asdict, frozen

from controller import InputError


@frozen(kw_only=True)
class Options:
    ride: float  # a second of somebody's ride
    squared_wait: float
    overdue: float  # the square of a wait beyond `OVERDUE_S`, which keeps the worst one down
    stop: float  # for each person a second who comes: a stop takes time from all of them
    busy: float  # likewise, for each second until a car's route ends
    left_behind: float  # somebody who will not fit
    coverage: float  # seconds of new arrivals whose waits count
    horizon: float  # seconds from now at which they are taken to come
    memory: float  # seconds over which the traffic is learned

    def __attrs_post_init__(self) -> None:
        for name, value in asdict(self).items():
            check_option(name, value)


def check_option(name: str, value: object) -> None:
    least = 1 if name == "memory" else 0
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= 1e6:
        raise InputError(f"{name} is a number from {least} to 1,000,000, not {value!r:.40}")
