"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from attrs import asdict

from controller.building.site import Site
from controller.config.schema import Config
from controller.design.calculation import BankCheck, check_banks
from controller.studies.cases import Design, designs_for
from controller.studies.figures import is_minimum, path_of
from controller.studies.runs import Sample
from controller.studies.schedule import RunKey, Step, next_step, runs_of
from controller.studies.study import FlatRow, Study, StudyPlan
from controller.studies.verdicts import (
    CaseResult,
    CaseRuns,
    Judge,
    Rating,
    demand_in,
    saturates,
    worst,
)


class Assessment(Study):
    """The result of `assess`; and of each design that `size` tries against criteria."""

    _IN_REPR = ("passes", "verdict", "provisional", "missed_calculation", "not_run")

    def __init__(self, plan: StudyPlan, design: Design, seeds: Sequence[int]) -> None:
        super().__init__(plan, seeds)
        self.design, self.criteria_of = design, design.criteria_of
        self.provisional, self.not_run = design.provisional, list(design.not_run)
        self.carried = [name for name in design.banks_of if name not in self.criteria_of]
        self.without_patience = design.without_patience
        self.cases = [
            CaseRuns.of(design, population, case, variant)
            for (population, case), variant in zip(design.cases, design.by_case, strict=True)
        ]
        self._feeders = {bank: design.feeders(bank) for bank in self.banks}
        self._judge = Judge(seeds, self._feeders)
        self.calculation = {  # by population and bank
            runs.population: check_banks(runs.config, runs.criteria, runs.population)
            for runs in self.cases
            if runs.case is runs.criteria.cases[0]
        }

    @classmethod
    def of(cls, plan: StudyPlan, criteria: str | None) -> Self:
        """Plans it. `criteria` is a shipped set or a file, for the populations that name none."""
        [design] = designs_for(plan, criteria)
        samples = 3 * len(design.by_case)  # each at its own demand, and at the two of the margins
        return cls(plan, design, plan.seeds([design.variant], samples))

    @property
    def config(self) -> Config:
        return self.design.variant.inputs.config

    @property
    def banks(self) -> list[str]:
        return list(self.design.variant.blank.banks)

    @property
    def missed_calculation(self) -> list[str]:
        """The banks that miss it. That fails nothing, but the verdict must say so."""
        return [b for b in self.banks if any(each.meets is False for each in self.checks_of(b))]

    def checks_of(self, bank: str) -> list[BankCheck]:
        """Returns its calculation for each population that is judged, and that it carries."""
        checks = [each[bank] for each in self.calculation.values() if bank in each]
        return [each for each in checks if each.round_trip]

    @property
    def samples(self) -> list[Sample]:
        return [sample for runs in self.cases for sample in (runs.required, *runs.higher)]

    @property
    def margin_seeds(self) -> Sequence[int]:
        """A grade goes by the mean and decides nothing, so it needs fewer runs."""
        return self.seeds[: max(1, len(self.seeds) // 2)]

    def _steps(self) -> list[Iterator[Step]]:
        return [self.steps()]

    def steps(self) -> Iterator[Step]:
        """Asks for every run that decides, since those give the figures; and then grades."""
        yield Step(self.deciding_runs(), self.grading_runs())
        while samples := self._open_margins():
            yield next_step(samples[0], self.margin_seeds, self.grading_runs())

    def deciding_runs(self) -> list[RunKey]:
        return runs_of([runs.required for runs in self.cases], self.seeds)

    def grading_runs(self) -> list[RunKey]:
        return [(sample, seed) for sample in self._open_margins() for seed in self.margin_seeds]

    def _open_margins(self) -> list[Sample]:
        """Returns the higher demands that lack runs, in each case that some rides may pass.

        Neither demand stands in for the other, as a run can saturate at the lower one alone.
        """
        return [
            sample
            for runs in self.cases
            if any(each.verdict not in ("fails", "not used") for each in self.results_in(runs))
            for sample in runs.higher
            if sample.lacks(self.margin_seeds)
        ]

    def results(self, bank: str | None = None) -> list[CaseResult]:
        """Judges one bank, or each, in every case of the populations that may ride in it."""
        return [
            self._judge.result(rides, runs)
            for name in ([bank] if bank else self.banks)
            for runs in self.cases
            for rides in runs.rides
            if rides.bank == name
        ]

    def results_in(self, runs: CaseRuns) -> list[CaseResult]:
        """Judges a population's banks in one case. After a bank come its parts."""
        return [each for rides in runs.rides for each in self._judge.result(rides, runs).with_parts]

    @property
    def verdict(self) -> Rating:
        """The worst of the banks'. There is no pass unless each judged population has ridden."""
        verdict = worst(map(self.verdict_of, self.banks))
        is_unseen = "not used" in map(self.verdict_for, self.criteria_of)
        return "not used" if is_unseen and verdict not in ("fails", "unfinished") else verdict

    def verdict_of(self, bank: str) -> Rating:
        """Returns the worst of a bank's cases. An overload fails it, whoever's traffic that is."""
        if self.overloads(bank):
            return "fails"
        verdict = self._worst_of(self.results(bank))
        waits = (runs.required.values(f"banks.{bank}.wait.mean") for runs in self.cases)
        return "not judged" if verdict == "not used" and any(waits) else verdict

    def verdict_for(self, population: str) -> Rating:
        if population in self.carried:
            return "not judged"
        return self._worst_of([r for r in self.results() if r.runs.population == population])

    def _worst_of(self, results: Sequence[CaseResult]) -> Rating:
        """No doubt may remain of "oversized"."""
        verdict = worst(each.verdict for each in results)
        missed = {each.bank for each in results}.intersection(self.missed_calculation)
        in_doubt = self.provisional or self.not_run or missed
        return "passes" if verdict == "oversized" and in_doubt else verdict

    def overloads(self, bank: str) -> list[CaseRuns]:
        """Returns the cases in which others overloaded a bank, unless it saturated in its own."""
        found = [runs for runs in self.cases if self._judge.others_overload(bank, runs)]
        is_told = found and any("saturated" in each.shortfalls for each in self.results(bank))
        return [] if is_told else found

    def fails_by_scatter(self, bank: str) -> bool:
        failed = [each for each in self.results(bank) if each.verdict == "fails"]
        by_scatter = bool(failed) and all(each.fails_by_scatter for each in failed)
        return by_scatter and not self.overloads(bank)

    def holding_back(self, bank: str) -> list[str]:
        """Returns the banks that saturate in some case, and so keep this bank's people from it."""
        samples = [runs.required for runs in self.cases]
        return [name for name in self._feeders[bank] if any(saturates(s, name) for s in samples)]

    @property
    def passes(self) -> bool:
        """A design that nobody rides in has shown nothing."""
        return self.verdict not in ("fails", "unfinished", "not used")

    def to_json(self) -> dict[str, Any]:
        return {"criteria": self.criteria_json(), "seeds": list(self.seeds), **self.answer_json()}

    def criteria_json(self) -> dict[str, Any] | None:
        """Returns the one set by which all are judged; or None, if there are several."""
        first, *others = self.criteria_of.values()
        return asdict(first) if all(each == first for each in others) else None

    def answer_json(self) -> dict[str, Any]:
        return {
            "passes": self.passes,
            "verdict": self.verdict,
            "provisional": self.provisional,
            "missed_calculation": self.missed_calculation,
            "not_run": self.not_run,
            "cases": [result.to_json() for result in self.results()],
            "populations": {name: self._population_json(name) for name in self.design.banks_of},
            "without_patience": self.without_patience,
            "banks": {
                bank: {
                    "verdict": self.verdict_of(bank),
                    "calculation": next((each._asdict() for each in self.checks_of(bank)), None),
                }
                for bank in self.banks
            },
            "samples": [
                {"population": runs.population, "case": runs.case.name, "demand": demand_in(sample)}
                | self.sample_json(sample)
                for runs in self.cases
                for sample in (runs.required, *runs.higher)
            ],
        }

    def _population_json(self, name: str) -> dict[str, Any]:
        criteria, checks = self.criteria_of.get(name), self.calculation.get(name, {})
        return {
            "verdict": self.verdict_for(name),
            "criteria": criteria and asdict(criteria),
            "calculation": {
                bank: each._asdict() for bank, each in checks.items() if each.round_trip
            },
        }

    def _table(self) -> Iterator[FlatRow]:
        return self.table_rows(self.design.variant.settings)

    def table_rows(self, labels: Mapping[str, Any]) -> Iterator[FlatRow]:
        cars = {bank.name: len(bank.cars) for bank in Site.of(self.config).banks}
        for result in (each for bank in self.results() for each in bank.with_parts):
            case = result.runs.case
            for name in filter(result.rides.has, case.figures):
                yield {
                    **labels,
                    **({"population": result.runs.population} if self.config.populations else {}),
                    "bank": result.bank,
                    "cars": cars[result.bank],
                    "trips": result.rides.name if result.rides.cars else "all",
                    "case": case.name,
                    "demand": case.demand,
                    "figure": path_of(name),
                    "limit": (min if is_minimum(name) else max)(case.limits_on(name)),
                    **asdict(result.estimate(name)),
                    "verdict": result.verdict,
                    "shortfalls": ", ".join(result.shortfalls),
                }
