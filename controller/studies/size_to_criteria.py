"""Find the fewest cars with which each bank meets every case of a set of criteria.

One run measures all banks, so they are searched side by side. Each starts at the count that could
just carry the demand by the calculation, and moves a car at a time: up while it fails, and down
while it passes. The search ends on a design in which all pass together, and none could lose a car.

Banks that share their people fail together, and so may both gain a car where one would do. At the
end each of those gives back what the building can spare.

A design that passes needs all its runs, but one that fails only those that show it. So the case
that looks worst is run first, and the design is given up when that has failed on all its seeds, or
has saturated. No verdict is guessed from part of a sample, and so none is less sure for it.
"""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import ceil, fsum, inf
from typing import Any

from attrs import define, field

from controller.building.site import Site
from controller.design.calculation import Calculation
from controller.errors import ArgumentError, InputError
from controller.studies.assess import Assessment
from controller.studies.cases import Design, designs_for
from controller.studies.figures import is_of_rides
from controller.studies.runs import Sample
from controller.studies.schedule import RunKey, Step, next_step, runs_of
from controller.studies.size import Sizing, counts_for
from controller.studies.study import FlatRow, StudyPlan
from controller.studies.variants import SizedBank, Variant
from controller.studies.verdicts import NO_RIDES, RideSet, saturates

Counts = Mapping[str, int]  # by bank
_GRADES = ("marginal", "oversized")  # of a pass; only the answer is run at higher demands


@define
class CriteriaSearch:
    """One variant's walk through the car counts of its banks."""

    plan: StudyPlan
    design: Design
    seeds: Sequence[int]
    allowed: Mapping[str, range]  # the counts of each bank that is to be sized
    tried: list[tuple[Counts, Assessment]] = field(factory=list)  # by when each was last tried
    unused: list[str] = field(factory=list)  # by all who are judged, so they keep their cars
    settled: bool = False
    _failed_with: dict[str, int] = field(factory=dict, init=False)  # by bank, the most cars
    _planned: dict[object, Assessment] = field(factory=dict, init=False)  # those tried, or likely

    def steps(self) -> Iterator[Step]:
        self.unused = [bank for bank in self.allowed if bank not in self.design.judged_banks]
        counts: Counts = {b: self._first_count(b) for b in self.allowed if b not in self.unused}
        while True:
            assessment = yield from self._try(counts)
            results = (each for bank in counts for each in assessment.results(bank))
            if _is_broken(assessment) or any(each.lacks_a_figure for each in results):
                return  # more cars would not mend that
            if unused := [bank for bank in counts if assessment.verdict_of(bank) in NO_RIDES]:
                self.unused += unused
                counts = {bank: count for bank, count in counts.items() if bank not in unused}
                continue
            failing = [bank for bank in counts if assessment.verdict_of(bank) == "fails"]
            passing = [b for b in counts if assessment.verdict_of(b) not in ("fails", "unfinished")]
            self._failed_with |= {bank: counts[bank] for bank in failing}
            # A saturated bank keeps people from those behind it, whose pass then means nothing.
            if _any_saturated(assessment) and set(failing) & set(self._growable(counts)):
                passing = []
            if (moved := self._moved(counts, failing, passing)) == counts:
                break
            counts = moved
        if not _any_fails(assessment, counts):
            counts = yield from self._trimmed(counts)
        self.settled = True
        yield from self._visit(counts).steps()

    def _growable(self, counts: Counts) -> list[str]:
        return [bank for bank, count in counts.items() if count < self.allowed[bank][-1]]

    def _moved(self, counts: Counts, failing: Sequence[str], passing: Sequence[str]) -> Counts:
        """Adds a car to each bank that fails, and takes one from each that may pass without it."""
        moved = dict(counts)
        for bank in failing:
            moved[bank] = min(counts[bank] + 1, self.allowed[bank][-1])
        for bank in passing:
            if counts[bank] > max(self.allowed[bank][0], self._failed_with.get(bank, 0) + 1):
                moved[bank] -= 1
        return moved

    def _try(self, counts: Counts) -> Generator[Step, None, Assessment]:
        """Runs a design's cases, the worst first, to their end or until it needs more cars."""
        assessment = self._visit(counts)
        while samples := _unfinished(assessment, counts):
            if self._needs_cars(counts) and not _is_broken(assessment):
                for sample in samples:
                    sample.given_up = True
                break
            then = [*runs_of(samples[1:], self.seeds), *self._likely_after(counts)]
            needed, likely = next_step(samples[0], self.seeds, then)
            first_runs = runs_of(samples, self.seeds[:1])
            yield Step(needed, [*first_runs, *likely])
        return assessment

    def _needs_cars(self, counts: Counts) -> bool:
        """Whether some banks have failed, and so has every other that looks short of cars.

        So must those that share their people, or the search could end elsewhere than with all runs.
        A failure by scatter is not enough, since the report tells of it only if no case is worse.
        """
        short = [bank for bank in self._growable(counts) if _looks_short(self.last, bank)]
        sharing = [other for bank in short for other in self.shares_with(bank)]
        return bool(short) and all(
            self.last.verdict_of(bank) == "fails" and not self.last.fails_by_scatter(bank)
            for bank in (*short, *sharing)
        )

    def _likely_after(self, counts: Counts) -> list[RunKey]:
        """Returns the runs of the design that would come next, if the means so far were to hold."""
        failing = [bank for bank in counts if _looks_short(self.last, bank)]
        moved = self._moved(counts, failing, [] if failing else list(counts))
        with suppress(InputError):  # too many cars in all, which may never be asked for
            likely = self._assessment(moved)
            return [*likely.deciding_runs(), *likely.grading_runs()]
        return []

    def _trimmed(self, counts: Counts) -> Generator[Step, None, Counts]:
        """Gives back spare cars: the smallest bank first, as a car does more in a larger group."""
        for bank in sorted(counts, key=lambda bank: counts[bank]):
            while counts[bank] > self.allowed[bank][0]:
                fewer = {**counts, bank: counts[bank] - 1}
                if self._is_known_to_fail(bank, fewer):
                    break
                if _any_fails((yield from self._try(fewer)), fewer):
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
        sharing = {name for each in last.checks_of(bank) for name in each.shares_with}
        return [name for name in counts if name in sharing]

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

    def by_count(self) -> dict[tuple[str, int], Assessment]:
        """Returns, for each bank and count, the last design that had it and came to a verdict."""
        found = {}
        for counts, assessment in self.tried:
            for bank, count in counts.items():
                verdicts = self._verdicts(assessment, bank, count).values()
                if "unfinished" not in verdicts or any("fails" in each for each in verdicts):
                    found[bank, count] = assessment
        banks = list(self.allowed)
        return {key: found[key] for key in sorted(found, key=lambda k: (banks.index(k[0]), k[1]))}

    def verdicts_by_count(self) -> dict[tuple[str, int], dict[str, str]]:
        """Returns how the bank fared in each of those designs, by the name of the case."""
        return {key: self._verdicts(each, *key) for key, each in self.by_count().items()}

    def _verdicts(self, assessment: Assessment, bank: str, count: int) -> dict[str, str]:
        verdicts = {
            each.runs.name: "passes" if each.verdict in _GRADES else str(each.verdict)
            for each in assessment.results(bank)
        }
        verdicts |= {runs.name: "fails" for runs in assessment.overloads(bank)}
        if "fails" not in verdicts.values() and count < (self.answer.get(bank) or 0):
            for other in self.shares_with(bank):  # it passed at their cost
                failed = [each for each in assessment.results(other) if each.verdict == "fails"]
                verdicts |= {each.runs.name: f"{other} fails" for each in failed}
        return verdicts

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

    def _visit(self, counts: Counts) -> Assessment:
        """Makes this design the last that was tried."""
        others = [each for each in self.tried if each[0] != counts]
        self.tried = [*others, (counts, self._assessment(counts))]
        return self.last

    def _assessment(self, counts: Counts) -> Assessment:
        """Returns the assessment of these counts. One that comes round again keeps its runs."""
        key = tuple(counts.items())
        if key not in self._planned:
            assessment = Assessment(self.plan, self.design.with_cars(counts), self.seeds)
            for runs in assessment.cases:
                runs.required.until_saturated = self._growable(counts)
            self._planned[key] = assessment
        return self._planned[key]

    def _first_count(self, bank: str) -> int:
        """Calculates the count to start at; or takes the config's, for traffic without a demand."""
        allowed, counts = self.allowed[bank], []
        for (population, case), variant in zip(self.design.cases, self.design.by_case, strict=True):
            if bank not in self.design.banks_of[population]:
                continue
            if not all(map(is_of_rides, case.figures)):
                return allowed[0]  # a limit on energy, say, can fail a count above one that passes
            if case.mix and case.demand:
                calculation = Calculation.of(variant.inputs.config)
                if (found := calculation.banks[bank]) and population in found.populations:
                    # Cars carry both ways at once, so the busier way sets the least that could do.
                    busier = case.demand * (max(case.mix[:2]) + case.mix[2] / 2) / fsum(case.mix)
                    percent = calculation.capacity_percent(bank, population)
                    counts.append(ceil(busier / percent * len(found.exact.cars)))
                elif len(self.design.banks_of) == 1:  # so nobody else needs its cars
                    counts.append(0)
        count = max(counts, default=SizedBank.of(self.variant, bank).count)
        return min(max(count, allowed[0]), allowed[-1])


class CriteriaSizing(Sizing):
    """Sizes one bank, or all, to criteria."""

    def __init__(
        self, plan: StudyPlan, criteria: str | None, bank: str | None, fewest: int, most: int | None
    ) -> None:
        designs = designs_for(plan, criteria)
        variants = [design.variant for design in designs]
        self.searches: list[CriteriaSearch] = []  # one for each variant
        for design, variant in zip(designs, variants, strict=True):
            sized = [SizedBank.of(variant, b) for b in ([bank] if bank else variant.blank.banks)]
            if bank and bank not in design.judged_banks:
                raise ArgumentError(
                    "bank", f"nobody who rides in {bank} is judged; give that population criteria"
                )
            allowed = {b.name: counts_for(plan, [b], fewest, most) for b in sized}
            for name, each in product(allowed, design.by_case):  # a case may have trips of its own
                allowed[name] = SizedBank.of(each, name).workable(allowed[name])
            steps = max(map(len, allowed.values())) + 2
            seeds = plan.seeds(variants, len(design.by_case) * steps)
            self.searches.append(CriteriaSearch(plan, design, seeds, allowed))
        super().__init__(plan, self.searches[0].seeds)
        self.without_patience = designs[0].without_patience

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

    def _steps(self) -> list[Iterator[Step]]:
        return [search.steps() for search in self.searches]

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
            "criteria": self.best.last.criteria_json(),
            "seeds": list(self.seeds),
            "provisional": self.provisional,
            "variants": [search.to_json() for search in self.begun],
        }

    def _table(self) -> Iterator[FlatRow]:
        for search in self.searches:
            for number, (_, assessment) in enumerate(search.tried, 1):
                yield from assessment.table_rows({**search.variant.settings, "design": number})


def _unfinished(assessment: Assessment, counts: Counts) -> list[Sample]:
    """Returns the samples of the cases that lack runs, from the hardest on any of these banks.

    A case that has had no run counts as the hardest, so each begins with one.
    """
    strains = {
        runs.required: max(
            (each.strain for each in assessment.results_in(runs) if each.bank in counts), default=0
        )
        for runs in assessment.cases
        if runs.required.lacks(assessment.seeds)
    }
    return sorted(strains, key=lambda sample: -strains[sample])


def _looks_short(assessment: Assessment, bank: str) -> bool:
    strained = any(each.strain > 1 for each in assessment.results(bank))
    return strained or assessment.verdict_of(bank) == "fails"


def _is_broken(assessment: Assessment) -> bool:
    return any(runs.required.errors or runs.required.violated for runs in assessment.cases)


def _any_fails(assessment: Assessment, counts: Counts) -> bool:
    return any(assessment.verdict_of(bank) == "fails" for bank in counts)


def _any_saturated(assessment: Assessment) -> bool:
    cases, banks = assessment.cases, assessment.banks
    return any(saturates(runs.required, bank) for runs in cases for bank in banks)
