"""Counts a file's people by period, names the peaks, and writes a profile for the like."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import repeat
from math import fsum
from pathlib import Path
from typing import Any

from attrs import define, evolve, field

from controller.building.site import Population, Site
from controller.config.files import read_bytes, toml_value
from controller.config.limits import MAX_ARRIVALS_BYTES, MAX_SURVEY_PERIODS
from controller.config.loading import config_from, config_table, load_config
from controller.config.schema import Config, Period, Traffic
from controller.errors import InputError
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import ANY_ENTRANCE, Arrivals, used
from controller.traffic.reader import ArrivalsFile, read_arrivals
from controller.traffic.times import DAY, HOUR, MINUTE, WallClock

_INCOMING, _OUTGOING, _BETWEEN = range(3)
_USUAL_PERIOD = 5 * MINUTE
_LEAST_PEAK = 1 / 3  # of the busiest period; less is a ripple
_ONE_WAY = 65  # % of the people


def survey_config(path: Path, source: str | None, overrides: dict[str, Any]) -> Config:
    """Loads a config for this file, without the start and duration, which would cut it."""
    overrides = overrides | {"traffic.path": path}
    config = load_config(source, overrides) if source else config_from({}, overrides, "--set")
    if not config.traits.uses("building.population"):
        raise InputError(f"the {config.traits.name} has no population; name another config")
    start = config.traffic.start if "traffic.start" in overrides else None
    return evolve(
        config,
        duration=config.duration if "duration" in overrides else None,
        traffic=evolve(config.traffic, start=start),
        statistics=Config().statistics,
    )


def surveyed(config: Config, name: str | None) -> Population:
    """Returns the population of that name, or else the only one that has a headcount."""
    site = Site.of(config)
    if name is not None:
        return site.populations[site.population_index(name)]
    counted = [each for each in site.populations if any(each.site.population)]
    if len(counted) > 1:
        names = ", ".join(each.name for each in counted)
        raise InputError(f"demand is a share of one population; name one of {names}")
    return (counted or site.populations)[0]


def read_people(config: Config, people: Population) -> ArrivalsFile:
    """Reads those in the config's file who are of that population, or name none."""
    path, own = Path(config.traffic.path or ""), people.site.config.traffic
    if own.kind == "file":  # its keys say how its files are laid out
        config = evolve(config, traffic=evolve(own, path=str(path), start=config.traffic.start))
    index = Site.of(config).population_index(people.name)
    file = read_arrivals(read_bytes(path, MAX_ARRIVALS_BYTES), path, config, [index])
    return evolve(file, arrivals=file.arrivals.of_populations([index]))


@define
class PeriodCount:
    """One period's people. Those who are spread over several count in each by their share."""

    start: int  # in the run's time, which the first period may begin before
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


class DemandSurvey:
    """The demand in a file's arrivals, in periods of so many `seconds`, or else of its own."""

    def __init__(
        self, arrivals: Arrivals, config: Config, people: Population, seconds: int | None
    ) -> None:
        if not arrivals:
            raise InputError("there is nobody to count")
        self.whose = people.name if config.populations else None
        key = f"populations.{self.whose}.population" if self.whose else "building.population"
        config = evolve(people.site.config, traffic=config.traffic)
        self._site, self._clock = Site.of(config), arrivals.wall_clock
        self.counts = counts = _counts(arrivals, self._site, seconds)
        self.people = fsum(count.people for count in counts)
        # Once the profile is pasted in, its entrances may take the place of populated floors.
        names = {self._site.floors.name(n): 1.0 for count in counts for n in count.entrances}
        pasted = Traffic(kind="poisson", profile=(Period(at=0, entrances=names or None),))
        self.population = fsum(Site.of(evolve(config, traffic=pasted)).population)
        if not self.population:
            raise InputError(f"demand is a share of {key}, and that is 0; set it")
        if len(used(self._site.population)) < 2 and any(count.ways[_BETWEEN] for count in counts):
            raise InputError(f"trips between floors need two populated ones; set {key}")
        self._profile = list(self._profile_periods())
        # A profile that would not load, such as for a population far too small, is refused here.
        table = config_table(config) | {"traffic": {"profile": self._profile}}
        config_from(table, {}, "its profile")

    def to_json(self) -> dict[str, Any]:
        return {
            "people": round(self.people, 6),
            "population": self.population,
            "period": self.counts[0].length / SECOND,
            "periods": list(map(self._figures, self.counts)),
            "peaks": [{"name": name, **self._figures(count)} for name, count in self.peaks()],
            "profile": self._profile,
            "config": self.config_text(),
        }

    def demand(self, count: PeriodCount) -> float:
        """Returns the % of the population that comes in 5 minutes."""
        return round(100 * count.in_5_minutes / self.population, 6)

    def _figures(self, count: PeriodCount) -> dict[str, Any]:
        incoming, outgoing, between = (round(each, 6) for each in count.ways)
        return {
            "at": self._at(count.start),
            "people": round(count.people, 6),
            "incoming": incoming,
            "outgoing": outgoing,
            "between": between,
            "demand": self.demand(count),
            "mix": [round(share, 6) for share in count.mix],
        }

    def _since_midnight(self, time: int) -> int | None:
        """Returns the time from the first day's midnight, if the file has a clock."""
        return None if self._clock is None else self._clock.zero % DAY + time

    def _at(self, time: int) -> str | float:
        """Writes a time for `traffic.profile`: "07:30", "25:30", "4 days 07:30", or seconds."""
        if (clock := self._since_midnight(time)) is None:
            return time / SECOND if time % SECOND else time // SECOND
        days = clock // DAY if clock >= 2 * DAY else 0
        text = _without_seconds(WallClock(0).text(clock - days * DAY))
        return f"{days} days {text}" if days else text

    def label(self, count: PeriodCount) -> str:
        """Writes a period's start for people: with its date, if the file has several."""
        has_days = (self._since_midnight(self.counts[-1].start) or 0) >= DAY
        if has_days and self._clock and self._clock.dated:
            return _without_seconds(self._clock.text(count.start)[:19])
        return at if isinstance(at := self._at(count.start), str) else f"{at:.10g} s"

    def peaks(self) -> Iterator[tuple[str, PeriodCount]]:
        """Yields each period that is the busiest within an hour; of equal ones, the first."""
        rates = [round(count.in_5_minutes, 6) for count in self.counts]
        near, least = max(1, HOUR // self.counts[0].length), _LEAST_PEAK * max(rates)
        for index, (count, rate) in enumerate(zip(self.counts, rates, strict=True)):
            before, after = rates[max(0, index - near) : index], rates[index : index + near + 1]
            if rate >= max(least, *after) and rate > max(before, default=0):
                yield _peak_name(count, self._since_midnight(count.start)), count

    def _profile_periods(self) -> Iterator[dict[str, Any]]:
        """Yields each change of demand, and at last none, so that a longer run brings no more."""
        site, above, last = self._site, None, self.counts[-1]
        usual = _percent({floor: site.usual_entrances[floor - 1] for floor in used(site.entrances)})
        for count in self.counts:
            period: dict[str, Any] = {"demand": _short(100 * count.in_5_minutes / self.population)}
            if count.people:
                period["mix"] = list(map(_short, count.mix))
            if count.entrances and (shares := _percent(count.entrances)) != usual:
                period["entrances"] = {site.floors.name(floor): shares[floor] for floor in shares}
            if period != above:
                yield {"at": self._at(count.start), **period}
            above = period
        if last.people:
            yield {"at": self._at(last.start + last.length), "demand": 0}

    def config_text(self) -> str:
        """Writes dotted keys and no `[traffic]` line, which would take in the keys below it."""
        first, last = self.counts[0], self.counts[-1]
        start = [f"traffic.start = {toml_value(self._at(first.start))}"] if self._clock else []
        duration = f"duration = {(last.start + last.length - first.start) / SECOND:.15g}"
        where = "at the top of a config, in place of its duration and its [traffic]"
        if self.whose:
            where = f"under [populations.{self.whose}], in place of its traffic"
            duration = f"# At the top of the config, set {duration}"
        lines = [
            f"# Paste this {where}.",
            f"# Demand is % of a population of {self.population:.15g} in 5 minutes.",
            duration,
            *start,
            "traffic.profile = [",
            *(f"    {toml_value(period)}," for period in self._profile),
            "]",
        ]
        return "\n".join(lines) + "\n"


def _counts(arrivals: Arrivals, site: Site, seconds: int | None) -> list[PeriodCount]:
    """Counts up to the config's duration, or else past the last person."""
    config = site.config
    own, spans = min(arrivals.spans, default=0), arrivals.spans or repeat(0)
    length = seconds * SECOND if seconds else max(own, _USUAL_PERIOD)
    lead = 0
    if arrivals.wall_clock and config.traffic.start is None and own < length:
        lead = arrivals.wall_clock.zero % DAY % length  # to start at 07:30, and not at 07:31:12
    if not (end := microseconds(config.duration or 0)):
        last = max(t + max(span - 1, 0) for t, span in zip(arrivals.times, spans, strict=False))
        end = ((last + lead) // length + 1) * length - lead
    if len(starts := range(-lead, end, length)) > MAX_SURVEY_PERIODS:
        raise InputError(
            f"that makes {len(starts):,} periods, and the limit is {MAX_SURVEY_PERIODS:,}; "
            "give a longer --period, or take a part with --duration"
        )
    counts = [PeriodCount(start, min(length, end - start)) for start in starts]
    shares = {floor: share for floor, share in enumerate(site.usual_entrances, 1) if share}
    entrances = {floor: {floor: 1.0} for floor in (*shares, *arrivals.entrances)}
    entrances[ANY_ENTRANCE] = {n: share / fsum(shares.values()) for n, share in shares.items()}
    alike = Counter(
        # A moment stands for its whole period, so that a million of them make few keys.
        (time if span else time - (time + lead) % length, span, *_way(a, b, entrances))
        for (time, a, b), span in zip(arrivals, spans, strict=False)
    )
    for (time, span, way, entrance), people in alike.items():
        for count, share in _shares(time, span, counts, length):
            count.ways[way] += people * share
            for floor, part in entrances.get(entrance, {}).items():
                count.entrances[floor] = count.entrances.get(floor, 0) + people * share * part
    return counts


def _way(origin: int, destination: int, entrances: Mapping[int, object]) -> tuple[int, int]:
    """Returns a trip's way, and its entrance or 0. From entrance to entrance is between floors."""
    if ANY_ENTRANCE in (origin, destination):
        return _INCOMING if origin == ANY_ENTRANCE else _OUTGOING, ANY_ENTRANCE
    if (origin in entrances) == (destination in entrances):
        return _BETWEEN, 0
    return (_INCOMING, origin) if origin in entrances else (_OUTGOING, destination)


def _shares(
    time: int, span: int, counts: list[PeriodCount], length: int
) -> Iterator[tuple[PeriodCount, float]]:
    """Yields the periods that a span touches, each with its share of it."""
    since = time - counts[0].start
    if not span:
        yield counts[min(since // length, len(counts) - 1)], 1  # the very end is in the last
        return
    for count in counts[max(since, 0) // length : (since + span - 1) // length + 1]:
        inside = min(time + span, count.start + count.length) - max(time, count.start)
        yield count, inside / span


def _peak_name(count: PeriodCount, clock: int | None) -> str:
    incoming, outgoing, between = count.mix
    if clock is not None and 11.5 * HOUR <= clock % DAY < 14.5 * HOUR:
        return "lunch peak"  # it is one even when most are going out, or coming back
    if max(incoming, outgoing) >= _ONE_WAY:
        return "up-peak" if incoming > outgoing else "down-peak"
    return "interfloor peak" if between > 50 else "two-way peak"


def _without_seconds(time: str) -> str:
    return time.removesuffix(":00")


def _percent(weights: Mapping[int, float]) -> dict[int, float]:
    total = fsum(weights.values())
    return {floor: _short(100 * weights[floor] / total) for floor in sorted(weights)}


def _short(number: float) -> float:
    """Rounds to four digits. A whole number becomes an int, so that TOML writes no `.0`."""
    short = float(f"{number:.4g}")
    return int(short) if short.is_integer() else short
