"""How many people of a file come in, go out and travel between floors in each period."""

from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from math import fsum

from attrs import define, field, frozen

from controller.building.site import Site
from controller.config.limits import MAX_SURVEY_PERIODS
from controller.errors import InputError
from controller.kernel.time import SECOND
from controller.traffic.arrivals import ANY_ENTRANCE, Arrivals
from controller.traffic.times import DAY, HOUR, MINUTE
from controller.traffic.wall_clock import WallClock

INCOMING, OUTGOING, BETWEEN = range(3)


@define
class Count:
    """One period's people. Those who are spread over several count in each by their share."""

    start: int  # microseconds from the start of the first
    length: int
    ways: list[float] = field(factory=lambda: [0.0, 0.0, 0.0])  # incoming, outgoing, between
    entrances: dict[int, float] = field(factory=dict)  # the incoming and outgoing, by floor

    @property
    def people(self) -> float:
        return fsum(self.ways)

    @property
    def in_5_minutes(self) -> float:
        return self.people * 5 * MINUTE / self.length

    @property
    def mix(self) -> list[float]:
        """In %."""
        return [100 * each / (self.people or 1) for each in self.ways]


@frozen
class Demand:
    counts: list[Count]
    clock: int | None  # the time of day at the start of the first, if the file tells it

    def at(self, time: int) -> str | float:
        """As `traffic.profile` has it: "07:30", "31:30" on the next day, or seconds."""
        if self.clock is None:
            return time / SECOND
        text = WallClock(self.clock).text(time)
        # From 100 hours on, a time needs its seconds.
        return text[:5] if text[5:] == ":00" and self.clock + time < 100 * HOUR else text


def demand_of(
    arrivals: Arrivals, site: Site, length: int, *, end: int | None, on_the_clock: bool
) -> Demand:
    """Periods of this `length`, up to `end` or else past the last person.

    With `on_the_clock`, they start at round times: 07:30, and not with someone at 07:31:12.
    """
    clock = arrivals.wall_clock.zero % DAY if arrivals.wall_clock else None
    lead = clock % length if clock and on_the_clock else 0
    spans = arrivals.spans or repeat(0)
    if end is None:
        last = max(
            time + max(span - 1, 0) for time, span in zip(arrivals.times, spans, strict=False)
        )
        end = ((last + lead) // length + 1) * length - lead
    if len(starts := range(0, lead + end, length)) > MAX_SURVEY_PERIODS:
        raise InputError(
            f"that makes {len(starts):,} periods, and the limit is {MAX_SURVEY_PERIODS:,}; "
            "give a longer --period, or take a part with --duration"
        )
    counts = [Count(start, min(length, lead + end - start)) for start in starts]
    shares = {floor: share for floor, share in enumerate(site.usual_entrances, 1) if share}
    entrances = {floor: {floor: 1.0} for floor in (*shares, *arrivals.entrances)}
    entrances[ANY_ENTRANCE] = {
        floor: each / fsum(shares.values()) for floor, each in shares.items()
    }
    alike = Counter(
        # A moment stands for its whole period, so that a million of them make few keys.
        (time + lead if span else (time + lead) // length * length, span, *_way(a, b, entrances))
        for (time, a, b), span in zip(arrivals, spans, strict=False)
    )
    for (time, span, way, entrance), people in alike.items():
        for count, share in _shares(time, span, counts, length):
            count.ways[way] += people * share
            for floor, part in entrances.get(entrance, {}).items():
                count.entrances[floor] = count.entrances.get(floor, 0) + people * share * part
    return Demand(counts, None if clock is None else clock - lead)


def _way(origin: int, destination: int, entrances: dict[int, dict[int, float]]) -> tuple[int, int]:
    """And its entrance, or 0. From one entrance to another is between floors."""
    if ANY_ENTRANCE in (origin, destination):
        return INCOMING if origin == ANY_ENTRANCE else OUTGOING, ANY_ENTRANCE
    if (origin in entrances) == (destination in entrances):
        return BETWEEN, 0
    return (INCOMING, origin) if origin in entrances else (OUTGOING, destination)


def _shares(
    time: int, span: int, counts: list[Count], length: int
) -> Iterator[tuple[Count, float]]:
    if not span:
        yield counts[min(time // length, len(counts) - 1)], 1  # the very end is in the last
        return
    for count in counts[max(time, 0) // length : (time + span - 1) // length + 1]:
        inside = min(time + span, count.start + count.length) - max(time, count.start)
        yield count, inside / span
