"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, Literal, Self, get_args

from attrs import asdict, evolve, frozen

from controller.building.site import Site
from controller.config.criteria import Case, Margins
from controller.config.schema import Config
from controller.design.calculation import check_banks
from controller.observe.statistics.times import restricted_trips
from controller.studies.cases import Design, designs_for
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.studies.schedule import RunKey, Step, next_step, runs_of
from controller.studies.study import FlatRow, Study, StudyPlan
from controller.studies.variants import SizedBank, Variant, with_settings
from controller.text import cars_text

# From the worst. A bank that passes is graded only by criteria that have margins.
Rating = Literal["fails", "unfinished", "marginal", "passes", "oversized", "not used"]


@frozen
class RideSet:
    """What is judged: all the rides in a bank, or those that only some of its cars can make."""

    bank: str
    path: str  # of their figures in a summary
    cars: Sequence[int] = ()  # if only some
    floors: str = ""  # at which those rides begin or end

    @classmethod
    def in_banks(cls, site: Site) -> dict["RideSet", list["RideSet"]]:
        """Returns each bank's, with the parts of them that are also judged by themselves."""
        rides = {}
        for bank in site.banks:
            name, path = bank.name, f"banks.{bank.name}"
            rides[cls(name, path)] = [
                cls(
                    name, f"{path}.only_cars.{each.key}", each.cars, site.floors.listed(each.floors)
                )
                for each in restricted_trips(bank)
            ]
        return rides

    @property
    def name(self) -> str:
        """Such as "main"; or "trips at B2..B1 (cars 1 and 2 only)"."""
        if not self.cars:
            return self.bank
        return f"trips at {self.floors} ({cars_text(self.cars)} only)"

    def mean(self, sample: Sample, time: str) -> Estimate:
        return sample.estimate(f"{self.path}.{time}.mean")

    def are_made(self, sample: Sample) -> bool:
        return bool(self.mean(sample, "wait").runs)


@frozen
class CaseRuns:
    """One case: at its demand, and at those that grade a bank which passes."""

    case: Case
    required: Sample
    higher: Sequence[Sample]  # for "marginal" and for "oversized"; or none

    @classmethod
    def of(cls, case: Case, variant: Variant, margins: Margins | None) -> "CaseRuns":
        """Starts its samples. The config's own traffic has no one demand to raise, so no grade."""
        higher = []
        if margins and case.demand:
            extras = margins.marginal_demand, margins.oversized_demand
            higher = [_sample(variant, case, round(case.demand + extra, 6)) for extra in extras]
            for sample in higher:
                sample.until_saturated = list(variant.blank.banks)
        return cls(case, _sample(variant, case, case.demand), higher)

    @property
    def config(self) -> Config:
        return self.required.variant.inputs.config

    @property
    def higher_run(self) -> list[Sample]:
        """The higher demands that were run: none, if the case has no pass to grade."""
        return [sample for sample in self.higher if sample.run_count]

    @property
    def times(self) -> list[str]:
        """Those that are reported: the case's own, and two that every reader wants."""
        return list(dict.fromkeys(["wait", *self.case.times, "time_to_destination"]))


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

    def estimate(self, time: str) -> Estimate:
        return self.rides.mean(self.runs.required, time)

    def to_json(self) -> dict[str, Any]:
        case = self.runs.case
        return {
            "name": case.name,
            "bank": self.bank,
            "mix": case.mix,
            "demand": case.demand,
            "traffic": case.traffic,
            "attractions": self.runs.config.traffic.attractions,
            "limits": case.alternatives,
            **self._verdict_json(),
            "trips": [
                {"floors": part.rides.floors, "cars": part.rides.cars, **part._verdict_json()}
                for part in self.parts
            ],
        }

    def _verdict_json(self) -> dict[str, Any]:
        def figures(sample: Sample) -> dict[str, Any]:
            return {time: asdict(self.rides.mean(sample, time)) for time in self.runs.times}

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
        self.design, self.criteria = design, design.criteria
        self.provisional, self.not_run = design.provisional, list(design.not_run)
        self.cases = [
            CaseRuns.of(case, variant, self.criteria.margins)
            for case, variant in zip(self.criteria.cases, design.by_case, strict=True)
        ]
        self.rides = RideSet.in_banks(Site.of(self.config))
        # By bank, those that bring it its people.
        self._feeders = {bank: SizedBank.of(design.variant, bank).feeders for bank in self.banks}
        self.calculation = check_banks(self.config, self.criteria)

    @classmethod
    def of(cls, plan: StudyPlan, criteria: str) -> Self:
        """Plans the assessment against a shipped set of criteria, or a file."""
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
        return [bank for bank, each in self.calculation.items() if each.meets is False]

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
        """Judges one bank, or each, in every case."""
        chosen = [rides for rides in self.rides if bank in (None, rides.bank)]
        return [self._judge(rides, runs) for rides in chosen for runs in self.cases]

    def results_in(self, runs: CaseRuns) -> list[CaseResult]:
        """Judges each bank in one case. After a bank come its parts."""
        return [each for rides in self.rides for each in self._judge(rides, runs).with_parts]

    @property
    def verdict(self) -> Rating:
        """The worst of the banks'."""
        return _worst(map(self.verdict_of, self.banks))

    def verdict_of(self, bank: str) -> Rating:
        """Returns the worst of a bank's cases. No doubt may remain of "oversized"."""
        verdict = _worst(each.verdict for each in self.results(bank))
        in_doubt = self.provisional or self.not_run or bank in self.missed_calculation
        return "passes" if verdict == "oversized" and in_doubt else verdict

    def fails_by_scatter(self, bank: str) -> bool:
        failed = [each for each in self.results(bank) if each.verdict == "fails"]
        return bool(failed) and all(each.fails_by_scatter for each in failed)

    def holding_back(self, bank: str) -> list[str]:
        """Returns the banks that saturate in some case, and so keep this bank's people from it."""
        samples = [runs.required for runs in self.cases]
        return [name for name in self._feeders[bank] if any(saturates(s, name) for s in samples)]

    @property
    def passes(self) -> bool:
        """A design that nobody rides in has shown nothing."""
        return self.verdict not in ("fails", "unfinished", "not used")

    def to_json(self) -> dict[str, Any]:
        return {"criteria": asdict(self.criteria), "seeds": list(self.seeds), **self.answer_json()}

    def answer_json(self) -> dict[str, Any]:
        return {
            "passes": self.passes,
            "verdict": self.verdict,
            "provisional": self.provisional,
            "missed_calculation": self.missed_calculation,
            "not_run": self.not_run,
            "cases": [result.to_json() for result in self.results()],
            "banks": {
                bank: {
                    "verdict": self.verdict_of(bank),
                    "calculation": each._asdict() if each.round_trip else None,
                }
                for bank, each in self.calculation.items()
            },
            "samples": [
                {"case": runs.case.name, "demand": demand_in(sample), **self.sample_json(sample)}
                for runs in self.cases
                for sample in (runs.required, *runs.higher)
            ],
        }

    def _table(self) -> Iterator[FlatRow]:
        return self.table_rows(self.design.variant.settings)

    def table_rows(self, labels: Mapping[str, Any]) -> Iterator[FlatRow]:
        cars = {bank.name: len(bank.cars) for bank in Site.of(self.config).banks}
        for result in (each for bank in self.results() for each in bank.with_parts):
            case = result.runs.case
            for time in case.times:
                yield {
                    **labels,
                    "bank": result.bank,
                    "cars": cars[result.bank],
                    "trips": result.rides.name if result.rides.cars else "all",
                    "case": case.name,
                    "demand": case.demand,
                    "figure": f"{time}.mean",
                    "limit": max(case.limits_on(time)),
                    **asdict(result.estimate(time)),
                    "verdict": result.verdict,
                    "shortfalls": ", ".join(result.shortfalls),
                }

    def _judge(self, rides: RideSet, runs: CaseRuns) -> CaseResult:
        sample = runs.required
        verdict: Rating
        if sample.given_up or sample.lacks(self.seeds):
            reasons = ["saturated"] if saturates(sample, rides.bank) else []  # no run undoes that
            verdict = "fails" if reasons else "unfinished"
            return CaseResult(rides=rides, runs=runs, verdict=verdict, shortfalls=reasons)
        parts = [self._judge_times(p, runs) for p in self.rides[rides] if p.are_made(sample)]
        whole = self._judge_times(rides, runs)
        failed = [part.rides.name for part in parts if not part.passes]
        reasons = [*_flags(sample, rides.bank), *whole.shortfalls, *failed]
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
        margins = self.criteria.margins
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
    return next((flag for flag in ("saturated", "people turned away") if flag in flags), None)


def _worst(verdicts: Iterable[Rating]) -> Rating:
    return min(verdicts, key=get_args(Rating).index)


def _sample(variant: Variant, case: Case, demand: float | None) -> Sample:
    """Starts a case's sample. A demand of None leaves the config's own traffic as it is."""
    name = case.name
    if demand is not None:
        name, config = f"{name} at {demand:g}%", variant.inputs.config
        traffic = {**variant.overrides["traffic"], "demand": demand}
        config = evolve(config, traffic=evolve(config.traffic, demand=demand))
        variant = evolve(
            variant,
            overrides=with_settings(variant.overrides, {"traffic": traffic}),
            inputs=evolve(variant.inputs, config=config),
        )
    label = f"{variant.label}, {name}" if variant.label else name
    settings = {**variant.settings, "case": case.name, "traffic.demand": demand}
    return Sample(evolve(variant, label=label, settings=settings))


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
    """Returns the times that are too long, by the alternative that is nearest to being met."""
    ends = {time: rides.mean(runs.required, time).upper_end for time in runs.case.times}
    missed = [
        [time for time, most in limits.items() if (end := ends[time]) is None or end > most]
        for limits in runs.case.alternatives
    ]
    return min(missed, key=len)


def _strain(sample: Sample, rides: RideSet, case: Case) -> float:
    """Returns the worst mean as a multiple of its limit, by the alternative that is easiest."""
    means = {time: rides.mean(sample, time).mean or 0 for time in case.times}
    return min(
        max(means[time] / most for time, most in limits.items()) for limits in case.alternatives
    )


def _copes(sample: Sample, rides: RideSet, case: Case, factor: float) -> bool:
    return not overload(sample, rides.bank) and _strain(sample, rides, case) <= factor
