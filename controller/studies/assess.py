"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import inf
from operator import getitem
from typing import Any, Literal, Self, get_args

from attrs import asdict, evolve, frozen

from controller.building.site import Site
from controller.config.criteria import Case, Criteria
from controller.config.schema import Config
from controller.design.calculation import BankCheck, check_banks
from controller.observe.figures import spread
from controller.observe.statistics.times import restricted_trips
from controller.studies.cases import Design, designs_for
from controller.studies.figures import figure, is_minimum, is_of_rides, path_of
from controller.studies.intervals import Estimate
from controller.studies.limits import Limit
from controller.studies.runs import Sample
from controller.studies.schedule import RunKey, Step, next_step, runs_of
from controller.studies.study import FlatRow, Study, StudyPlan
from controller.studies.variants import Variant, with_settings
from controller.text import cars_text

# From the worst. A bank that passes is graded only by criteria that have margins.
Rating = Literal["fails", "unfinished", "marginal", "passes", "oversized", "not judged", "not used"]
NO_RIDES = ("not judged", "not used")  # of the people who are judged
_OVERLOADS = ("saturated", "people turned away")


@frozen
class RideSet:
    """What is judged: a population's rides in a bank, or those that only some cars can make."""

    bank: str
    path: str  # of their figures in a summary
    cars: Sequence[int] = ()  # if only some
    floors: str = ""  # at which those rides begin or end

    @classmethod
    def in_banks(cls, design: Design, population: str) -> dict["RideSet", list["RideSet"]]:
        """Returns each bank's, with the parts of them that are also judged by themselves."""
        site, rides = Site.of(design.variant.inputs.config), {}
        whose = f"populations.{population}." if len(design.banks_of) > 1 else ""
        for name in design.banks_of[population]:
            path = f"{whose}banks.{name}"
            rides[cls(name, path)] = [
                cls(
                    name, f"{path}.only_cars.{each.key}", each.cars, site.floors.listed(each.floors)
                )
                for each in restricted_trips(site.bank(name))
            ]
        return rides

    @property
    def name(self) -> str:
        """Such as "main"; or "trips at B2 to B1 (cars 1 and 2 only)"."""
        if not self.cars:
            return self.bank
        return f"trips at {self.floors.replace('..', ' to ')} ({cars_text(self.cars)} only)"

    def has(self, name: str) -> bool:
        """A figure of the cars, such as the interval, belongs to the bank and not to its parts."""
        return is_of_rides(name) or not self.cars

    def estimate(self, sample: Sample, name: str) -> Estimate:
        path = self.path if is_of_rides(name) else f"banks.{self.bank}"
        return sample.estimate(f"{path}.{path_of(name)}") if self.has(name) else Estimate(0)

    def are_made(self, sample: Sample) -> bool:
        return bool(self.estimate(sample, "wait").runs)

    def are_begun(self, sample: Sample) -> bool:
        """Whether these people queue there, which shows also in a run that was stopped early."""
        names = f"{self.path}.wait.count", f"{self.path}.longest_unfinished_wait"
        is_everyone = self.path == f"banks.{self.bank}"
        return is_everyone or any(figure(s, n) for s in sample.summaries.values() for n in names)

    def limits(self, case: Case) -> list[list[Limit]]:
        """Returns the case's alternatives, as far as they apply."""
        return [
            [Limit(name, value) for name, value in limits.items() if self.has(name)]
            for limits in case.alternatives
        ]


@frozen(kw_only=True, eq=False)
class CaseRuns:
    """One population's case: at its demand, and at those that grade a bank which passes."""

    population: str
    criteria: Criteria
    case: Case
    name: str  # with the population's, if the config has that table
    rides: Mapping[RideSet, Sequence[RideSet]]  # in each of its banks, with their parts
    required: Sample
    higher: Sequence[Sample]  # for "marginal" and for "oversized"; or none

    @classmethod
    def of(cls, design: Design, population: str, case: Case, variant: Variant) -> "CaseRuns":
        """Starts its samples. The config's own traffic has no one demand to raise, so no grade."""
        criteria, higher = design.criteria_of[population], []
        name = f"{population}: {case.name}" if variant.inputs.config.populations else case.name

        def sample(demand: float | None) -> Sample:
            labels = {"population": population} if name != case.name else {}
            labels |= {"case": case.name}
            settings = {**variant.settings, **labels, "traffic.demand": demand}
            label = ", ".join(
                filter(None, [variant.label, f"{name} at {demand:g}%" if demand else name])
            )
            own = _at_demand(variant, population, demand) if demand else variant
            return Sample(evolve(own, label=label, settings=settings))

        if (margins := criteria.margins) and case.demand:
            extras = margins.marginal_demand, margins.oversized_demand
            higher = [sample(round(case.demand + extra, 6)) for extra in extras]
            for each in higher:
                each.until_saturated = design.banks_of[population]
        return cls(
            population=population,
            criteria=criteria,
            case=case,
            name=name,
            rides=RideSet.in_banks(design, population),
            required=sample(case.demand),
            higher=higher,
        )

    @property
    def config(self) -> Config:
        return self.required.variant.inputs.config

    @property
    def site(self) -> Site:
        """The building as its population has it in this case."""
        return Site.of(self.config).population_named(self.population).site

    @property
    def higher_run(self) -> list[Sample]:
        """The higher demands that were run: none, if the case has no pass to grade."""
        return [sample for sample in self.higher if sample.run_count]

    @property
    def figures(self) -> list[str]:
        """Those that are reported: the case's own, and two that every reader wants."""
        own = self.case.figures
        names = "wait", *own, "time_to_destination"
        return [name for name in dict.fromkeys(names) if name in own or path_of(name) not in own]


@frozen(kw_only=True)
class CaseResult:
    """How rides fared in a case. A bank is never better than its parts, and names any that fail."""

    rides: RideSet
    runs: CaseRuns
    verdict: Rating
    shortfalls: Sequence[str]
    parts: Sequence["CaseResult"] = ()

    @property
    def bank(self) -> str:
        return self.rides.bank

    @property
    def with_parts(self) -> list["CaseResult"]:
        return [self, *self.parts]

    @property
    def passes(self) -> bool:
        return self.verdict not in ("fails", "unfinished")

    @property
    def fails_by_scatter(self) -> bool:
        """Its means meet the limits and only an upper end does not, so more runs may pass it."""
        sample, case = self.runs.required, self.runs.case
        return (
            self.verdict == "fails"
            and not _flags(sample, self.bank)
            and all(_copes(sample, each.rides, case, 1) for each in self.with_parts)
        )

    @property
    def strain(self) -> float:
        """The means so far, as a multiple of their limits. Infinite before the first run."""
        sample = self.runs.required
        return _strain(sample, self.rides, self.runs.case) if sample.run_count else inf

    @property
    def lacks_a_figure(self) -> bool:
        return any(f"no {name}" in self.shortfalls for name in self.runs.case.figures)

    @property
    def people(self) -> int:
        """The rides that were measured, in all runs."""
        return int(sum(self.runs.required.values(f"{self.rides.path}.wait.count").values()))

    def estimate(self, name: str) -> Estimate:
        """Returns any of a bank's figures, whether it has a limit or not."""
        return self.rides.estimate(self.runs.required, name)

    def spread(self, time: str) -> list[float]:
        """Returns the shares of all the runs' rides that took at most 0, 1, 2 ... seconds."""
        sample, path = self.runs.required, [*self.rides.path.split("."), time]
        summaries: Iterable[Any] = [] if sample.given_up else sample.summaries.values()
        return spread([reduce(getitem, path, summary) for summary in summaries])

    def to_json(self) -> dict[str, Any]:
        case = self.runs.case
        return {
            "name": case.name,
            "population": self.runs.population,
            "bank": self.bank,
            "mix": case.mix,
            "demand": case.demand,
            "traffic": case.traffic,
            "attractions": self.runs.site.config.traffic.attractions,
            "limits": case.alternatives,
            **self._verdict_json(),
            "trips": [
                {"floors": part.rides.floors, "cars": part.rides.cars, **part._verdict_json()}
                for part in self.parts
            ],
        }

    def _verdict_json(self) -> dict[str, Any]:
        def figures(sample: Sample) -> dict[str, Any]:
            names = dict.fromkeys(["wait", *self.runs.figures, "time_to_destination"])
            return {name: asdict(self.rides.estimate(sample, name)) for name in names}

        higher = [
            {
                "demand": demand_in(sample),
                "saturated": saturates(sample, self.bank) if sample.summaries else None,
                "figures": figures(sample),
            }
            for sample in self.runs.higher
        ]
        return {
            "passes": self.passes,
            "verdict": self.verdict,
            "shortfalls": self.shortfalls,
            "figures": figures(self.runs.required),
            "higher": higher,
        }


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
            self._judge(rides, runs)
            for name in ([bank] if bank else self.banks)
            for runs in self.cases
            for rides in runs.rides
            if rides.bank == name
        ]

    def results_in(self, runs: CaseRuns) -> list[CaseResult]:
        """Judges a population's banks in one case. After a bank come its parts."""
        return [each for rides in runs.rides for each in self._judge(rides, runs).with_parts]

    @property
    def verdict(self) -> Rating:
        """The worst of the banks'. There is no pass unless each judged population has ridden."""
        verdict = _worst(map(self.verdict_of, self.banks))
        is_unseen = "not used" in map(self.verdict_for, self.criteria_of)
        return "not used" if is_unseen and verdict not in ("fails", "unfinished") else verdict

    def verdict_of(self, bank: str) -> Rating:
        """Returns the worst of a bank's cases. An overload fails it, whoever's traffic that is."""
        if self.overloads(bank):
            return "fails"
        verdict = self._worst_of(self.results(bank))
        samples = (runs.required for runs in self.cases)
        if verdict == "not used" and any(
            each.values(f"banks.{bank}.wait.mean") for each in samples
        ):
            return "not judged"
        return verdict

    def verdict_for(self, population: str) -> Rating:
        if population in self.carried:
            return "not judged"
        return self._worst_of([r for r in self.results() if r.runs.population == population])

    def _worst_of(self, results: Sequence[CaseResult]) -> Rating:
        """No doubt may remain of "oversized"."""
        verdict = _worst(each.verdict for each in results)
        missed = {each.bank for each in results}.intersection(self.missed_calculation)
        in_doubt = self.provisional or self.not_run or missed
        return "passes" if verdict == "oversized" and in_doubt else verdict

    def overloads(self, bank: str) -> list[CaseRuns]:
        """Returns the cases in which only other populations rode in a bank, and overloaded it."""
        return [
            runs
            for runs in self.cases
            if not any(each.bank == bank and each.are_begun(runs.required) for each in runs.rides)
            and any(flag in _OVERLOADS for flag in self._certain_flags(runs.required, bank))
        ]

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

    def _is_unfinished(self, sample: Sample) -> bool:
        return sample.given_up or sample.lacks(self.seeds)

    def _certain_flags(self, sample: Sample, bank: str) -> list[str]:
        if self._is_unfinished(sample):
            return ["saturated"] if saturates(sample, bank) else []  # no run undoes that
        return _flags(sample, bank)

    def _judge(self, rides: RideSet, runs: CaseRuns) -> CaseResult:
        sample = runs.required
        flags = self._certain_flags(sample, rides.bank)
        if not rides.are_begun(sample):
            flags = [flag for flag in flags if flag not in _OVERLOADS]
        verdict: Rating
        if self._is_unfinished(sample):
            verdict = "fails" if flags else "unfinished"
            return CaseResult(rides=rides, runs=runs, verdict=verdict, shortfalls=flags)
        parts = [self._judge_times(p, runs) for p in runs.rides[rides] if p.are_made(sample)]
        whole = self._judge_times(rides, runs)
        failed = [part.rides.name for part in parts if not part.passes]
        reasons = [*flags, *whole.shortfalls, *failed]
        verdict = "fails" if reasons else _worst(each.verdict for each in (whole, *parts))
        return evolve(whole, verdict=verdict, shortfalls=reasons, parts=parts)

    def _judge_times(self, rides: RideSet, runs: CaseRuns) -> CaseResult:
        verdict: Rating = "not used"
        missed: list[str] = []
        if rides.are_made(runs.required):
            missed = _missed_limits(rides, runs)
            verdict = "fails" if missed else self._grade(rides, runs)
        return CaseResult(rides=rides, runs=runs, verdict=verdict, shortfalls=missed)

    def _grade(self, rides: RideSet, runs: CaseRuns) -> Rating:
        margins = runs.criteria.margins
        if not (margins and runs.higher and all(each.summaries for each in runs.higher)):
            return "passes"
        lower, highest = runs.higher
        if not _copes(lower, rides, runs.case, margins.marginal_factor):
            return "marginal"
        all_came = not any(saturates(highest, name) for name in self._feeders[rides.bank])
        return "oversized" if all_came and _copes(highest, rides, runs.case, 1) else "passes"


def demand_in(sample: Sample) -> float | None:
    """Returns the demand at which a case's sample runs; None for the config's own traffic."""
    demand: float | None = sample.variant.settings["traffic.demand"]
    return demand


def saturates(sample: Sample, bank: str) -> bool:
    return any(summary.banks[bank].saturated for summary in sample.summaries.values())


def overload(sample: Sample, bank: str) -> str | None:
    """Says why a bank's times say nothing of this demand."""
    flags = _flags(sample, bank)
    return next((flag for flag in _OVERLOADS if flag in flags), None)


def _worst(verdicts: Iterable[Rating]) -> Rating:
    return min(verdicts, key=get_args(Rating).index, default="not used")


def _at_demand(variant: Variant, population: str, demand: float) -> Variant:
    """Returns the variant of a case with another demand, without reading its files again."""
    config, key = variant.inputs.config, f"populations.{population}.traffic"
    if (table := config.populations.get(population)) and table.traffic:
        table = evolve(table, traffic=evolve(table.traffic, demand=demand))
        config = evolve(config, populations={**config.populations, population: table})
    else:
        config, key = evolve(config, traffic=evolve(config.traffic, demand=demand)), "traffic"
    overrides = with_settings(variant.overrides, {key: variant.overrides[key] | {"demand": demand}})
    return evolve(variant, overrides=overrides, inputs=evolve(variant.inputs, config=config))


def _flags(sample: Sample, bank: str) -> list[str]:
    """Returns those of a sample's flags that count against this bank."""

    def wait_in(name: str) -> float:
        return sample.estimate(f"banks.{name}.wait.mean").mean or 0

    its_own = {"saturated": saturates(sample, bank)}
    if sample.turned_away:
        # A full floor belongs to no one bank, so the bank with the longest wait takes the blame.
        its_own["people turned away"] = bank == max(sample.variant.blank.banks, key=wait_in)
    return [flag for flag in sample.flags if its_own.get(flag, True)]


def _missed_limits(rides: RideSet, runs: CaseRuns) -> list[str]:
    """Names the figures that miss their limits, by the alternative that is nearest to being met."""
    sample = runs.required

    def missed(limits: Sequence[Limit]) -> tuple[bool, int, list[str]]:
        figures = {limit: rides.estimate(sample, limit.figure) for limit in limits}
        ridden = rides.estimate(sample, "wait").runs
        lacking = [f"no {limit.figure}" for limit, each in figures.items() if each.runs < ridden]
        names = lacking or [each.figure for each in limits if not each.met_by(figures[each])]
        return bool(lacking), len(names), names

    return min(map(missed, rides.limits(runs.case)), key=lambda each: each[:2])[2]


def _strain(sample: Sample, rides: RideSet, case: Case) -> float:
    """Returns the worst mean as a multiple of its limit, by the alternative that is easiest."""
    if not (ridden := rides.estimate(sample, "wait").runs):
        return 0

    def strain(limit: Limit) -> float:
        found = rides.estimate(sample, limit.figure)
        return inf if found.mean is None or found.runs < ridden else limit.strain(found.mean)

    return min(max(map(strain, limits), default=0) for limits in rides.limits(case))


def _copes(sample: Sample, rides: RideSet, case: Case, factor: float) -> bool:
    return not overload(sample, rides.bank) and _strain(sample, rides, case) <= factor
