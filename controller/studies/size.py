"""Find the fewest cars that meet every limit."""

from collections.abc import Iterator, Sequence
from math import isfinite, nan

from attrs import define, field, frozen

from controller.analysis.figure_words import figure_words
from controller.config.floors import Floors
from controller.config.sections import ONLY_BANK
from controller.errors import InputError, quoted
from controller.studies.car_counts import SizedBank, counts_for
from controller.studies.figures import better, check_figures
from controller.studies.intervals import Estimate, estimate
from controller.studies.plan import Plan
from controller.studies.runs import Sample, Workers, fill
from controller.studies.variants import Variant


@frozen
class Limit:
    figure: str
    value: float

    @classmethod
    def parse(cls, text: str) -> "Limit":
        name, _, number = text.partition("=")
        try:
            value = float(number)
        except ValueError:
            value = nan
        if not isfinite(value) or value < 0:
            raise InputError(
                f"--limit {quoted(text)}: expected a figure and a number from 0 up, "
                "such as wait.mean=25"
            )
        if name.strip().startswith("long_waits.") and value > 1:
            raise InputError(f"--limit {quoted(text)}: this is a share; write 0.05 for 5%")
        return cls(name.strip(), value)

    @property
    def is_minimum(self) -> bool:
        return better(self.figure) == "more"

    def met_by(self, figure: Estimate) -> bool:
        """Judged on the worse end of the interval, or on the mean where there is none."""
        end = figure.low if self.is_minimum else figure.high
        if (worst := figure.mean if end is None else end) is None:
            return False
        return worst >= self.value if self.is_minimum else worst <= self.value

    @property
    def bound(self) -> str:
        return f"at {'least' if self.is_minimum else 'most'} {self.value:g}"

    def in_words(self, floors: Floors) -> str:
        words, unit = figure_words(self.figure, floors)
        return f"{words} {self.bound} {unit}".strip()

    def __str__(self) -> str:
        return f"{self.figure} {self.bound}"


@define
class Search:
    """One variant's climb through the car counts.

    It tries every count from the smallest up. Halving would be quicker, but scatter, and a limit
    on energy, can fail a count above one that passes.
    """

    variant: Variant
    bank: str
    counts: range
    candidates: Sequence[Variant]
    tried: list[Sample] = field(factory=list)
    answer: int | None = None

    @classmethod
    def over(cls, counts: range, variant: Variant, bank: str | None = None) -> "Search":
        sized = SizedBank.of(variant, bank)
        counts = sized.workable(counts)
        return cls(variant, sized.name, counts, [sized.with_cars(count) for count in counts])

    @property
    def finished(self) -> bool:
        return self.answer is not None or len(self.tried) == len(self.candidates)


@frozen
class LimitsStudy:
    searches: Sequence[Search]
    limits: Sequence[Limit]
    seeds: Sequence[int]
    counts: range

    @classmethod
    def of(
        cls, plan: Plan, limits: Sequence[Limit], bank: str | None, fewest: int, most: int | None
    ) -> "LimitsStudy":
        variants = plan.variants()
        check_figures("--limit", [limit.figure for limit in limits], variants)
        counts = counts_for(plan, [SizedBank.of(each, bank) for each in variants], fewest, most)
        seeds = plan.seeds(variants, len(counts))
        return cls([Search.over(counts, each, bank) for each in variants], limits, seeds, counts)

    @property
    def samples(self) -> list[Sample]:
        return [sample for search in self.searches for sample in search.tried]

    @property
    def figures(self) -> list[str]:
        return list(dict.fromkeys(limit.figure for limit in self.limits))

    def run(self, workers: Workers) -> None:
        size(self.searches, self.limits, self.seeds, workers)


def size(
    searches: Sequence[Search], limits: Sequence[Limit], seeds: Sequence[int], workers: Workers
) -> None:
    while going := [search for search in searches if not search.finished]:
        for search in going:
            search.tried.append(Sample(search.candidates[len(search.tried)]))
        fill([search.tried[-1] for search in going], seeds, workers)
        for search in going:
            if not shortfalls(search.tried[-1], limits, seeds, search.bank):
                search.answer = search.counts[len(search.tried) - 1]


def shortfalls(
    sample: Sample, limits: Sequence[Limit], seeds: Sequence[int], bank: str = ONLY_BANK
) -> list[str]:
    """Why a count does not pass; nothing if it does."""
    if len(sample.outcomes) < len(seeds):
        return ["unfinished"]
    return [*_flags(sample, limits, bank), *dict.fromkeys(_missed(sample, limits))]


def _flags(sample: Sample, limits: Sequence[Limit], bank: str) -> Iterator[str]:
    """Another bank's queue spoils the figures of the building, but not this bank's own."""
    others_count = not all(limit.figure.startswith(f"banks.{bank}.") for limit in limits)
    for flag in sample.flags:
        if flag == "saturated" and (names := sample.saturated_banks):
            yield from [flag] * (bank in names)
            yield from (f"{name} saturated" for name in names if name != bank and others_count)
        else:
            yield flag


def _missed(sample: Sample, limits: Sequence[Limit]) -> Iterator[str]:
    for limit in limits:
        figure = estimate(sample.values(limit.figure).values())
        if not limit.met_by(figure):
            yield limit.figure if figure.runs else f"no {limit.figure}"
