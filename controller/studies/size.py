"""Find the fewest cars that meet limits on a summary's figures, under the config's own traffic.

It tries every count from the smallest up. Halving, or starting at a calculated count as a search
against criteria does, would be quicker. But scatter, and a limit on energy, can fail a count above
one that passes.

A count is given up at its first run with a flag, such as saturation, which no other run can undo.
Any other gets all its runs, since its figures show what a car more or less is worth.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from attrs import asdict, define, field

from controller.config.banks import ONLY_BANK
from controller.design.capacity import BankPeak, capacities
from controller.errors import ArgumentError
from controller.studies.figures import all_figures, check_figures
from controller.studies.limits import Limit, without_patience
from controller.studies.runs import Sample
from controller.studies.schedule import Step, next_step, runs_of
from controller.studies.study import FlatRow, Study, StudyPlan
from controller.studies.variants import SizedBank, Variant, config_of, with_settings

USUAL_MAX_CARS = 16


@define
class LimitSearch:
    """One variant's climb through the car counts."""

    variant: Variant
    bank: str
    feeders: Sequence[str]  # the banks that bring it its people
    candidates: Mapping[int, Variant]  # by count, from the smallest
    tried: dict[int, Sample] = field(factory=dict)
    answer: int | None = None
    settled: bool = False

    @classmethod
    def over(cls, counts: range, variant: Variant, bank: str | None = None) -> Self:
        sized = SizedBank.of(variant, bank)
        candidates = {count: sized.with_cars(count) for count in sized.workable(counts)}
        return cls(variant, sized.name, sized.feeders, candidates)

    @property
    def last(self) -> Sample | None:
        return self.tried[max(self.tried)] if self.tried else None

    def up_peak(self, cars: int) -> BankPeak | None:
        """Calculates the bank's figures with that many full cars."""
        return capacities(self.candidates[cars].inputs.config)[self.bank]


class Sizing(Study):
    """The result of `size`, to limits or to criteria."""

    _IN_REPR = ("cars", "provisional", "answers")
    without_patience: bool  # whether some people would give up, and here do not

    @property
    def provisional(self) -> bool:
        """Whether the runs were shorter than the criteria ask."""
        return False

    @property
    @abstractmethod
    def cars(self) -> int | None:
        """The fewest of any variant, in all the banks that were sized."""

    @property
    @abstractmethod
    def answers(self) -> list[FlatRow]:
        """One for each variant and bank."""


class LimitSizing(Sizing):
    """Sizes one bank to limits."""

    def __init__(
        self,
        plan: StudyPlan,
        limits: Sequence[Limit],
        bank: str | None,
        fewest: int,
        most: int | None,
    ) -> None:
        patient = without_patience(plan, config_of(plan.origin, plan.overrides))
        variants = plan.variants(with_settings(plan.overrides, patient))
        self.without_patience = bool(patient)
        tables = variants[0].inputs.config.banks
        bank = bank or (ONLY_BANK if ONLY_BANK in tables and len(tables) > 1 else None)
        banks = [SizedBank.of(each, bank) for each in variants]
        self.limits = [limit.for_bank(bank, all_figures(variants)) for limit in limits]
        figures = [limit.figure for limit in self.limits]
        check_figures("limits", figures, variants)
        self.counts = counts_for(plan, banks, fewest, most)
        super().__init__(plan, plan.seeds(variants, len(self.counts)), figures)
        self.searches = [LimitSearch.over(self.counts, each, bank) for each in variants]

    def _steps(self) -> Iterator[Iterator[Step]]:
        return map(self._climb, self.searches)

    def _climb(self, search: LimitSearch) -> Iterator[Step]:
        *fewer, most = search.candidates
        samples = {count: Sample(search.candidates[count], [search.bank]) for count in fewer}
        samples[most] = Sample(search.candidates[most])
        for count, sample in samples.items():
            search.tried[count] = sample
            if count == most:  # its figures are all that a search without an answer has to show
                yield Step(runs_of([sample], self.seeds))
            while sample.lacks(self.seeds):
                yield next_step(sample, self.seeds, runs_of([samples[count + 1]], self.seeds))
                if sample.lacks(self.seeds) and any(self._flags(search, sample)):
                    sample.given_up = True
            if not self.shortfalls(search, sample):
                search.answer = count
                break
        search.settled = True

    @property
    def samples(self) -> list[Sample]:
        return [sample for search in self.searches for sample in search.tried.values()]

    @property
    def cars(self) -> int | None:
        return min((search.answer for search in self.searches if search.answer), default=None)

    @property
    def answers(self) -> list[FlatRow]:
        return [
            {**search.variant.settings, "bank": search.bank, "cars": search.answer}
            for search in self.searches
        ]

    def to_json(self) -> dict[str, Any]:
        variants = [
            {
                "label": search.variant.label,
                "settings": search.variant.settings,
                "bank": search.bank,
                "cars": search.answer,
                "counts": [self._count_json(search, cars) for cars in search.tried],
            }
            for search in self.searches
        ]
        limits = [asdict(limit) for limit in self.limits]
        return {"seeds": list(self.seeds), "limits": limits, "variants": variants}

    def _count_json(self, search: LimitSearch, cars: int) -> dict[str, Any]:
        sample, up_peak = search.tried[cars], None
        reasons = self.shortfalls(search, sample)
        if peak := search.up_peak(cars):
            up_peak = {
                "stops": peak.working.stops_out,
                "highest_floor": peak.working.highest_floor,
                "round_trip": peak.round_trip,
                "interval": peak.interval,
                "capacity": peak.capacity,
            }
        return {
            "cars": cars,
            "passes": not reasons,
            "shortfalls": reasons,
            "figures": {name: asdict(sample.estimate(name)) for name in self.figures},
            "with_unfinished": {
                name: asdict(sample.estimate_with_unfinished(name)) for name in self.figures
            },
            "longest_unfinished_wait": self.longest_unfinished_wait(search, sample),
            "up_peak": up_peak,
            **self.sample_json(sample),
        }

    def _table(self) -> Iterator[FlatRow]:
        for search in self.searches:
            for cars, sample in search.tried.items():
                reasons = self.shortfalls(search, sample)
                for limit in self.limits:
                    yield {
                        **search.variant.settings,
                        "bank": search.bank,
                        "cars": cars,
                        "figure": limit.figure,
                        "limit": limit.value,
                        **asdict(sample.estimate(limit.figure)),
                        "with_unfinished": sample.estimate_with_unfinished(limit.figure).mean,
                        "longest_unfinished_wait": self.longest_unfinished_wait(search, sample),
                        "verdict": "fails" if reasons else "passes",
                        "shortfalls": ", ".join(reasons),
                    }

    def shortfalls(self, search: LimitSearch, sample: Sample) -> list[str]:
        """Returns why a count does not pass; nothing if it does."""
        if sample.given_up:
            return list(self._flags(search, sample))
        if sample.run_count < len(self.seeds):
            return ["unfinished"]
        missed = [
            limit.figure if sample.with_unfinished(limit.figure) else f"no {limit.figure}"
            for limit in self.limits
            if not limit.met_in(sample)
        ]
        return [*self._flags(search, sample), *dict.fromkeys(missed)]

    def longest_unfinished_wait(self, search: LimitSearch, sample: Sample) -> float | None:
        """Returns the longest of any run; in the sized bank, if only that bank has limits."""
        where = f"banks.{search.bank}." if self._limits_only(search.bank) else ""
        return max(sample.values(f"{where}longest_unfinished_wait").values(), default=0) or None

    def _limits_only(self, bank: str) -> bool:
        return all(limit.figure.startswith(f"banks.{bank}.") for limit in self.limits)

    def _flags(self, search: LimitSearch, sample: Sample) -> Iterator[str]:
        """Yields the flags that count. Another bank's queue must hold this one's people back."""
        for flag in sample.flags:
            if flag != "saturated" or not sample.saturated_banks:
                yield flag
                continue
            for name in sample.saturated_banks:
                if name == search.bank:
                    yield flag
                elif name in search.feeders or not self._limits_only(search.bank):
                    yield f"{name} saturated"


def counts_for(plan: StudyPlan, banks: Sequence[SizedBank], fewest: int, most: int | None) -> range:
    """Returns the counts of cars that `size` may try."""
    if key := banks[0].varied_count:
        raise ArgumentError("vary", f"size varies {key} itself, from the fewest cars to the most")
    if most is None:
        usual = max(USUAL_MAX_CARS, 2 * banks[0].count, 2 * fewest)
        most = max(min(usual, *(bank.most_cars for bank in banks)), fewest)
    if fewest > most:
        raise ArgumentError("min_cars", f"{fewest} is more than the most cars to try, {most}")
    if keys := list(dict.fromkeys(key for bank in banks for key in bank.per_car_keys)):
        have = f"{', '.join(keys)} {'have' if keys[1:] else 'has'} a value per car"
        plan.warn([f"{have}: fewer cars take the first ones, and more repeat the last"])
    return range(fewest, most + 1)
