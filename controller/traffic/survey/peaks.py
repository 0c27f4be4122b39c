"""The busiest periods of a day, by the trade's names."""

from controller.traffic.survey.demand import Count, Demand
from controller.traffic.times import DAY, HOUR

_LEAST = 1 / 3  # of the busiest period; less is a ripple
_ONE_WAY = 65  # % of the people


def peaks_of(demand: Demand) -> list[tuple[str, Count]]:
    """A peak is the busiest period within an hour either way. Of equal ones, it is the first."""
    counts = demand.counts
    rates = [round(count.in_5_minutes, 6) for count in counts]
    near, least = max(1, HOUR // counts[0].length), _LEAST * max(rates)
    return [
        (_name(count, demand.clock), count)
        for index, (count, rate) in enumerate(zip(counts, rates, strict=True))
        if rate >= least
        and rate > max(rates[max(0, index - near) : index], default=0)
        and rate >= max(rates[index : index + near + 1])
    ]


def _name(count: Count, clock: int | None) -> str:
    incoming, outgoing, between = count.mix
    if clock is not None and 11.5 * HOUR <= (clock + count.start) % DAY < 14.5 * HOUR:
        return "lunch peak"  # it is one even when most are going out, or coming back
    if max(incoming, outgoing) >= _ONE_WAY:
        return "up-peak" if incoming > outgoing else "down-peak"
    return "interfloor peak" if between > 50 else "two-way peak"
