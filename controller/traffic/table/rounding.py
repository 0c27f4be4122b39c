"""Times that were rounded to the minute, and so bring people in crowds that never were."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import gcd

from controller.config.schema import Config
from controller.kernel.time import SECOND
from controller.traffic.arrivals import Arrivals
from controller.traffic.times import MINUTE

_CROWD = 5  # people at one instant
_USUAL_PERIODS_S = (300, 600, 900)


def in_whole_minutes(times: Iterable[int]) -> bool:
    return not any(time % MINUTE for time in times)


def rounding_doubts(arrivals: Arrivals, name: str, config: Config) -> Iterator[str]:
    settled = config.traffic.spread is not None or any(arrivals.spans)
    if settled or not config.traits.uses("traffic.spread") or not in_whole_minutes(arrivals.times):
        return
    people = Counter(arrivals.times)
    # A file with only one time is a burst that was meant.
    if len(people) > 1 and (crowd := max(people.values())) >= _CROWD:
        step = gcd(*(time - arrivals.times[0] for time in people)) // SECOND
        yield (
            f"{name}: all times are whole minutes, so up to {crowd:,} people come at one instant; "
            f"if the times were rounded, set traffic.spread = "
            f"{step if step in _USUAL_PERIODS_S else 60}, or else 0"
        )
