"""Find the fewest cars with which each bank meets every case of a set of criteria.

One run measures all banks, so they are searched side by side. Each starts at the count that could
just carry the demand by the calculation, and moves a car at a time: up while it fails, and down
while it passes. The search ends on a design in which all pass together, and none could lose a car.

Banks that share their people fail together, and so may both gain a car where one would do. At the
end each of those gives back what the building can spare.
"""

from collections.abc import Mapping, Sequence
from math import ceil, fsum, inf

from attrs import define, field, frozen

from controller.analysis.calculation.banks import calculate
from controller.config.criteria import Criteria
from controller.config.site import Site
from controller.studies.assess import Assessment, Rides, saturates
from controller.studies.car_counts import SizedBank, counts_for
from controller.studies.designs import Design, designs_for
from controller.studies.executor import Executor
from controller.studies.plan import Plan
from controller.studies.runs import Sample
from controller.studies.variants import Variant

Counts = Mapping[str, int]  # by bank


@define
class CriteriaSearch:
    criteria: Criteria
    design: Design
    seeds: Sequence[int]
    allowed: Mapping[str, range]  # the counts of each bank that is to be sized
    tried: list[tuple[Counts, Assessment]] = field(factory=list)  # by when each was last tried
    unused: list[str] = field(factory=list)  # nobody rides in them, so they keep their cars
    settled: bool = False

    def run(self, executor: Executor) -> None:
        fewest = {bank: counts[0] for bank, counts in self.allowed.items()}  # not known to fail
        counts: Counts = {bank: self._first_count(bank) for bank in self.allowed}
        while True:
            assessment = self._assessment(counts)
            # One seed is enough to show a saturated count, whose runs are also the slowest.
            assessment.run_deciding(executor, self.seeds[:1])
            if all(
                assessment.verdict(b) != "fails" or n == self.allowed[b][-1]
                for b, n in counts.items()
            ):
                assessment.run_deciding(executor, self.seeds)
            if any(trial.required.errors or trial.required.violated for trial in assessment.trials):
                return  # more cars would not mend that
            if unused := [bank for bank in counts if assessment.verdict(bank) == "not used"]:
                self.unused += unused
                counts = {bank: count for bank, count in counts.items() if bank not in unused}
                continue
            failing = [bank for bank in counts if assessment.verdict(bank) == "fails"]
            fewest |= {bank: counts[bank] + 1 for bank in failing}
            moved = {b: n + (b in failing and n < self.allowed[b][-1]) for b, n in counts.items()}
            # A saturated bank keeps people from those behind it, whose pass then means nothing.
            if moved == counts or not _any_saturated(assessment):
                moved |= {b: n - (n > fewest[b]) for b, n in counts.items() if b not in failing}
            if moved == counts:
                break
            counts = moved
        if not _any_fails(assessment, counts):
            counts = self._trimmed(counts, executor)
        self.settled = True
        self._assessment(counts).run(executor)

    def _trimmed(self, counts: Counts, executor: Executor) -> Counts:
        """The smallest bank goes first, as a car does more in a larger group."""
        for bank in sorted(counts, key=lambda bank: counts[bank]):
            while counts[bank] > self.allowed[bank][0]:
                fewer = {**counts, bank: counts[bank] - 1}
                if self._is_known_to_fail(bank, fewer):
                    break
                (assessment := self._assessment(fewer)).run_deciding(executor, self.seeds)
                if _any_fails(assessment, fewer):
                    break
                counts = fewer
        return counts

    def _is_known_to_fail(self, bank: str, counts: Counts) -> bool:
        """Whether it has failed with as many cars, its own and those that share its people."""
        banks = [bank, *self.shares_with(bank)]
        return any(
            assessment.verdict(bank) == "fails" and all(tried[b] >= counts[b] for b in banks)
            for tried, assessment in self.tried
        )

    def shares_with(self, bank: str) -> list[str]:
        """Returns the banks, of those that are sized, which some of its people can take instead."""
        counts, last = self.tried[-1]
        return [name for name in last.calculation[bank].shares_with if name in counts]

    @property
    def variant(self) -> Variant:
        return self.design.variant

    @property
    def last(self) -> Assessment:
        return self.tried[-1][1]

    @property
    def answer(self) -> dict[str, int | None]:
        """By bank: None where no count is shown to pass, or the search did not end."""
        counts, last = self.tried[-1]
        return {
            bank: counts[bank]
            if self.settled and last.verdict(bank) != "fails" and not last.holding_back(bank)
            else None
            for bank in self.allowed
            if bank not in self.unused
        }

    @property
    def total(self) -> int | None:
        """The cars of all the banks that were sized, if each has an answer."""
        counts = list(self.answer.values())
        return sum(filter(None, counts)) if counts and None not in counts else None

    @property
    def passes(self) -> bool:
        """Each bank that was sized has an answer, and the others pass too."""
        return bool(self.total) and self.last.passes

    def failed_by_scatter(self, bank: str, count: int) -> bool:
        designs = [assessment for counts, assessment in self.tried if counts[bank] == count]
        return bool(designs) and designs[-1].fails_by_scatter(bank)

    def unhelped(self, bank: str) -> list[Rides]:
        """The trips that fail and that no added car can make, as each is like the bank's last."""
        cars = Site.of(self.last.config).cars.values()
        last = max(car.number for car in cars if car.bank == bank)
        failed = [p.rides for each in self.last.findings(bank) for p in each.parts if not p.passes]
        return [rides for rides in dict.fromkeys(failed) if last not in rides.cars]

    def _assessment(self, counts: Counts) -> Assessment:
        """A design that comes round again keeps its runs."""
        known = [each for each in self.tried if each[0] == counts]
        self.tried = [each for each in self.tried if each[0] != counts]
        self.tried += known or [
            (counts, Assessment.of(self.criteria, self.design.with_cars(counts), self.seeds))
        ]
        return self.last

    def _first_count(self, bank: str) -> int:
        """By calculation; or the config's own, where no case has a demand to calculate with."""
        allowed, peak = self.allowed[bank], calculate(self.variant.inputs.config)[bank]
        # Cars carry both ways at once, so the busier way sets the least that could do.
        busier_ways = [
            case.demand * (max(case.mix[:2]) + case.mix[2] / 2) / fsum(case.mix)
            for case in self.criteria.cases
            if case.mix and case.demand
        ]
        if not busier_ways:
            count = SizedBank.of(self.variant, bank).count
        elif peak is None:
            count = allowed[0]
        else:
            count = ceil(max(busier_ways) / peak.capacity_percent * len(peak.cars))
        return min(max(count, allowed[0]), allowed[-1])


@frozen
class CriteriaStudy:
    criteria: Criteria
    searches: Sequence[CriteriaSearch]  # one for each variant

    @classmethod
    def of(
        cls, plan: Plan, source: str, bank: str | None, fewest: int, most: int | None
    ) -> "CriteriaStudy":
        criteria, designs = designs_for(plan, source)
        variants, searches = [design.variant for design in designs], []
        for design, variant in zip(designs, variants, strict=True):
            sized = [SizedBank.of(variant, b) for b in ([bank] if bank else variant.blank.banks)]
            allowed = {b.name: b.workable(counts_for(plan, [b], fewest, most)) for b in sized}
            steps = max(map(len, allowed.values())) + 2
            seeds = plan.seeds(variants, len(criteria.cases) * steps)
            searches.append(CriteriaSearch(criteria, design, seeds, allowed))
        return cls(criteria, searches)

    @property
    def samples(self) -> list[Sample]:
        tried = [assessment for search in self.searches for _, assessment in search.tried]
        return [sample for assessment in tried for sample in assessment.samples]

    @property
    def begun(self) -> list[CriteriaSearch]:
        """All of them, unless the study was cut short."""
        return [search for search in self.searches if search.tried]

    @property
    def best(self) -> CriteriaSearch:
        """The first with the fewest cars, of those whose whole building passes if any does."""
        return min(self.begun, key=lambda each: (not each.passes, each.total or inf))

    def run(self, executor: Executor) -> None:
        for search in self.searches:
            search.run(executor)


def _any_fails(assessment: Assessment, counts: Counts) -> bool:
    return any(assessment.verdict(bank) == "fails" for bank in counts)


def _any_saturated(assessment: Assessment) -> bool:
    trials, banks = assessment.trials, assessment.banks
    return any(saturates(trial.required, bank) for trial in trials for bank in banks)
