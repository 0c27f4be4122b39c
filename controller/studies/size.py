"""Find the fewest cars that meet every limit."""

import re
from collections.abc import Collection, Iterator, Sequence
from math import isfinite, nan

from attrs import define, evolve, field, frozen

from controller.analysis.figure_words import figure_words
from controller.config.floors import Floors
from controller.errors import InputError, quoted
from controller.studies.car_counts import SizedBank, counts_for
from controller.studies.executor import Executor
from controller.studies.figures import all_figures, better, check_figures
from controller.studies.intervals import Estimate, estimate
from controller.studies.plan import Plan
from controller.studies.runs import Sample, fill
from controller.studies.variants import Variant

# The times that take in a whole wait. The group is the prefix of a bank's figures, or empty.
_LONGEST = re.compile(r"(banks\.[^.]+\.|)(\w*wait\w*|time_to_\w+)\.max")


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
        if "long_waits." in name and value > 1:
            raise InputError(f"--limit {quoted(text)}: this is a share; write 0.05 for 5%")
        return cls(name.strip(), value)

    def for_bank(self, bank: str | None, known: Collection[str]) -> "Limit":
        """A bare name is the bank's figure, if it has one. After `building.` it is everyone's."""
        own = f"banks.{bank}.{self.figure}"
        name = own if bank and own in known else self.figure.removeprefix("building.")
        return evolve(self, figure=name)

    @property
    def is_minimum(self) -> bool:
        return better(self.figure) == "more"

    def met_by(self, figure: Estimate) -> bool:
        """Judged on the worse end of the interval, or on the mean where there is none."""
        end = figure.low if self.is_minimum else figure.high
        if (worst := figure.mean if end is None else end) is None:
            return False
        return worst >= self.value if self.is_minimum else worst <= self.value

    def met_in(self, sample: Sample) -> bool:
        """By the times that have ended, and also with those that have not."""
        if longest := _LONGEST.fullmatch(self.figure):
            # Nobody knows how long such a wait would have grown, so no other run makes up for it.
            waits = sample.values(f"{longest[1]}longest_unfinished_wait").values()
            if max(waits, default=0) > self.value:
                return False
        both = sample.values(self.figure), sample.with_unfinished(self.figure)
        return all(self.met_by(estimate(values.values())) for values in both)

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
    feeders: Sequence[str]
    counts: range
    candidates: Sequence[Variant]
    tried: list[Sample] = field(factory=list)
    answer: int | None = None

    @classmethod
    def over(cls, counts: range, variant: Variant, bank: str | None = None) -> "Search":
        sized = SizedBank.of(variant, bank)
        counts = sized.workable(counts)
        candidates = [sized.with_cars(count) for count in counts]
        return cls(variant, sized.name, sized.feeders, counts, candidates)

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
        banks = [SizedBank.of(each, bank) for each in variants]
        limits = [limit.for_bank(bank, all_figures(variants)) for limit in limits]
        check_figures("--limit", [limit.figure for limit in limits], variants)
        counts = counts_for(plan, banks, fewest, most)
        seeds = plan.seeds(variants, len(counts))
        return cls([Search.over(counts, each, bank) for each in variants], limits, seeds, counts)

    @property
    def samples(self) -> list[Sample]:
        return [sample for search in self.searches for sample in search.tried]

    @property
    def figures(self) -> list[str]:
        return list(dict.fromkeys(limit.figure for limit in self.limits))

    def run(self, executor: Executor) -> None:
        while going := [search for search in self.searches if not search.finished]:
            for search in going:
                search.tried.append(Sample(search.candidates[len(search.tried)]))
            fill([search.tried[-1] for search in going], self.seeds, executor)
            for search in going:
                if not self.shortfalls(search, search.tried[-1]):
                    search.answer = search.counts[len(search.tried) - 1]

    def shortfalls(self, search: Search, sample: Sample) -> list[str]:
        """Why a count does not pass; nothing if it does."""
        if len(sample.outcomes) < len(self.seeds):
            return ["unfinished"]
        missed = [
            limit.figure if sample.with_unfinished(limit.figure) else f"no {limit.figure}"
            for limit in self.limits
            if not limit.met_in(sample)
        ]
        return [*self._flags(search, sample), *dict.fromkeys(missed)]

    def longest_unfinished_wait(self, search: Search, sample: Sample) -> float | None:
        """Of any run; in the bank that is sized, if only that bank has limits."""
        where = f"banks.{search.bank}." if self._limits_only(search.bank) else ""
        return max(sample.values(f"{where}longest_unfinished_wait").values(), default=0) or None

    def _limits_only(self, bank: str) -> bool:
        return all(limit.figure.startswith(f"banks.{bank}.") for limit in self.limits)

    def _flags(self, search: Search, sample: Sample) -> Iterator[str]:
        """Another bank's queue spoils this bank's own figures only if it holds its people back."""
        for flag in sample.flags:
            if flag != "saturated" or not sample.saturated_banks:
                yield flag
                continue
            for name in sample.saturated_banks:
                if name == search.bank:
                    yield flag
                elif name in search.feeders or not self._limits_only(search.bank):
                    yield f"{name} saturated"
