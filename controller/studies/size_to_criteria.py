"""Find the fewest cars with which each bank meets every case of a set of criteria.

One run measures all banks, so they are searched side by side. Each starts at the count that could
just carry the demand by the calculation, and moves a car at a time: up while it fails, and down
while it passes. The search ends on a design in which all pass together, and none could lose a car.

Banks that share their people fail together, and so may both gain a car where one would do. At the
end each of those gives back what the building can spare.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, fsum, inf
from typing import Any

from attrs import asdict, define, field

from controller.building.site import Site
from controller.design.capacity import capacities
from controller.studies.assess import Assessment, RideSet, saturates
from controller.studies.cases import Design, designs_for
from controller.studies.executor import Executor
from controller.studies.runs import Sample
from controller.studies.size import Sizing, counts_for
from controller.studies.study import FlatRow, StudyPlan
from controller.studies.variants import SizedBank, Variant

Counts = Mapping[str, int]  # by bank
_GRADES = ("marginal", "oversized")  # of a pass; only the answer is run at higher demands


@define
class CriteriaSearch:
    plan: StudyPlan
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
                assessment.verdict_of(b) != "fails" or n == self.allowed[b][-1]
                for b, n in counts.items()
            ):
                assessment.run_deciding(executor, self.seeds)
            if any(runs.required.errors or runs.required.violated for runs in assessment.cases):
                return  # more cars would not mend that
            if unused := [bank for bank in counts if assessment.verdict_of(bank) == "not used"]:
                self.unused += unused
                counts = {bank: count for bank, count in counts.items() if bank not in unused}
                continue
            failing = [bank for bank in counts if assessment.verdict_of(bank) == "fails"]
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
        """Gives back spare cars: the smallest bank first, as a car does more in a larger group."""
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
            assessment.verdict_of(bank) == "fails" and all(tried[b] >= counts[b] for b in banks)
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
            if self.settled and last.verdict_of(bank) != "fails" and not last.holding_back(bank)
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

    def unhelped(self, bank: str) -> list[RideSet]:
        """Returns the failing trips that no added car can make, as each is like the bank's last."""
        cars = Site.of(self.last.config).cars.values()
        last = max(car.number for car in cars if car.bank == bank)
        failed = [p.rides for each in self.last.results(bank) for p in each.parts if not p.passes]
        return [rides for rides in dict.fromkeys(failed) if last not in rides.cars]

    def verdicts_by_count(self) -> dict[tuple[str, int], list[str]]:
        """Returns how a bank fared with each count in each case, in the last design that had it."""
        found: dict[tuple[str, int], list[str]] = {}
        for counts, assessment in self.tried:
            for bank, count in counts.items():
                if assessment.verdict_of(bank) == "unfinished":
                    continue
                own = (each.verdict for each in assessment.results(bank))
                verdicts = ["passes" if each in _GRADES else str(each) for each in own]
                if "fails" not in verdicts and count < (self.answer.get(bank) or 0):
                    for other in self.shares_with(bank):  # it passed at their cost
                        for case, each in enumerate(assessment.results(other)):
                            if each.verdict == "fails":
                                verdicts[case] = f"{other} fails"
                found[bank, count] = verdicts
        banks = list(self.allowed)
        return {key: found[key] for key in sorted(found, key=lambda k: (banks.index(k[0]), k[1]))}

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.variant.label,
            "settings": self.variant.settings,
            "cars": self.total,
            "banks": self.answer,
            "tried": [
                {"banks": counts, "failing": [b for b in counts if each.verdict_of(b) == "fails"]}
                for counts, each in self.tried
            ],
            "assessment": self.last.answer_json(),
        }

    def _assessment(self, counts: Counts) -> Assessment:
        """Returns the assessment of these counts. One that comes round again keeps its runs."""
        known = [each for each in self.tried if each[0] == counts]
        self.tried = [each for each in self.tried if each[0] != counts]
        self.tried += known or [
            (counts, Assessment(self.plan, self.design.with_cars(counts), self.seeds))
        ]
        return self.last

    def _first_count(self, bank: str) -> int:
        """Calculates the count to start at; or takes the config's, if no case has a demand."""
        allowed, peak = self.allowed[bank], capacities(self.variant.inputs.config)[bank]
        # Cars carry both ways at once, so the busier way sets the least that could do.
        busier_ways = [
            case.demand * (max(case.mix[:2]) + case.mix[2] / 2) / fsum(case.mix)
            for case in self.design.criteria.cases
            if case.mix and case.demand
        ]
        if not busier_ways:
            count = SizedBank.of(self.variant, bank).count
        elif peak is None:
            count = allowed[0]
        else:
            count = ceil(max(busier_ways) / peak.capacity_percent * len(peak.cars))
        return min(max(count, allowed[0]), allowed[-1])


class CriteriaSizing(Sizing):
    def __init__(
        self, plan: StudyPlan, criteria: str, bank: str | None, fewest: int, most: int | None
    ) -> None:
        designs = designs_for(plan, criteria)
        variants = [design.variant for design in designs]
        self.searches: list[CriteriaSearch] = []  # one for each variant
        for design, variant in zip(designs, variants, strict=True):
            sized = [SizedBank.of(variant, b) for b in ([bank] if bank else variant.blank.banks)]
            allowed = {b.name: b.workable(counts_for(plan, [b], fewest, most)) for b in sized}
            steps = max(map(len, allowed.values())) + 2
            seeds = plan.seeds(variants, len(design.by_case) * steps)
            self.searches.append(CriteriaSearch(plan, design, seeds, allowed))
        super().__init__(plan, self.searches[0].seeds)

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

    @property
    def cars(self) -> int | None:
        return self.best.total

    @property
    def provisional(self) -> bool:
        return self.best.design.provisional

    @property
    def answers(self) -> list[FlatRow]:
        return [
            {**search.variant.settings, "bank": bank, "cars": count}
            for search in self.begun
            for bank, count in search.answer.items()
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "criteria": asdict(self.best.design.criteria),
            "seeds": list(self.seeds),
            "provisional": self.provisional,
            "variants": [search.to_json() for search in self.begun],
        }

    def _table(self) -> Iterator[FlatRow]:
        for search in self.searches:
            for number, (_, assessment) in enumerate(search.tried, 1):
                yield from assessment.table_rows({**search.variant.settings, "design": number})


def _any_fails(assessment: Assessment, counts: Counts) -> bool:
    return any(assessment.verdict_of(bank) == "fails" for bank in counts)


def _any_saturated(assessment: Assessment) -> bool:
    cases, banks = assessment.cases, assessment.banks
    return any(saturates(runs.required, bank) for runs in cases for bank in banks)
