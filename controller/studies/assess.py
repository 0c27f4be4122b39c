"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from attrs import evolve, frozen

from controller.analysis.statistics.restricted import restricted_trips
from controller.config.criteria import Case, Criteria, Margins
from controller.config.schema import Config
from controller.config.site import Site
from controller.studies.calculated import Calculated, calculated
from controller.studies.car_counts import SizedBank
from controller.studies.designs import Design, designs_for
from controller.studies.intervals import Estimate, estimate
from controller.studies.plan import Plan
from controller.studies.runs import Sample, Workers, fill_runs
from controller.studies.size import Limit
from controller.studies.variants import Variant, with_settings
from controller.text import cars_text

# From the worst. A bank that passes is graded only by criteria that have margins.
Verdict = Literal["fails", "unfinished", "marginal", "passes", "oversized", "not used"]


@frozen
class Rides:
    """What is judged: all the rides in a bank, or those that only some of its cars can make."""

    bank: str
    path: str  # of their figures in a summary
    cars: Sequence[int] = ()  # if only some
    floors: str = ""  # at which those rides begin or end

    @classmethod
    def in_banks(cls, site: Site) -> dict["Rides", list["Rides"]]:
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
        return estimate(sample.values(f"{self.path}.{time}.mean").values())

    def are_made(self, sample: Sample) -> bool:
        return bool(self.mean(sample, "wait").runs)


@frozen
class Trial:
    """One case: at its demand, and at those that grade a bank which passes."""

    case: Case
    required: Sample
    higher: Sequence[Sample]  # for "marginal" and for "oversized"; or none

    @classmethod
    def of(cls, case: Case, variant: Variant, margins: Margins | None) -> "Trial":
        """The config's own traffic has no one demand to raise, so it is not graded."""
        higher = []
        if margins and case.demand:
            extras = margins.marginal_demand, margins.oversized_demand
            higher = [_sample(variant, case, round(case.demand + extra, 6)) for extra in extras]
        return cls(case, _sample(variant, case, case.demand), higher)

    @property
    def config(self) -> Config:
        return self.required.variant.inputs.config


@frozen(kw_only=True)
class Finding:
    """A bank's is never better than those of its parts, and names the parts that fail."""

    rides: Rides
    trial: Trial
    verdict: Verdict
    shortfalls: Sequence[str]
    parts: Sequence["Finding"] = ()

    @property
    def bank(self) -> str:
        return self.rides.bank

    @property
    def with_parts(self) -> list["Finding"]:
        return [self, *self.parts]

    @property
    def passes(self) -> bool:
        return self.verdict not in ("fails", "unfinished")

    @property
    def fails_by_scatter(self) -> bool:
        """Its means meet the limits and only an upper end does not, so more runs may pass it."""
        sample, case = self.trial.required, self.trial.case
        return (
            self.verdict == "fails"
            and not _flags(sample, self.bank)
            and all(_copes(sample, each.rides, case, 1) for each in self.with_parts)
        )

    def estimate(self, time: str) -> Estimate:
        return self.rides.mean(self.trial.required, time)


@frozen
class Assessment:
    criteria: Criteria
    design: Design
    seeds: Sequence[int]
    trials: Sequence[Trial]
    rides: Mapping[Rides, Sequence[Rides]]  # each bank's, and their parts
    feeders: Mapping[str, Sequence[str]]  # by bank, those that bring it its people
    calculation: Mapping[str, Calculated]  # by bank

    @classmethod
    def of(cls, criteria: Criteria, design: Design, seeds: Sequence[int]) -> "Assessment":
        trials = [
            Trial.of(case, variant, criteria.margins)
            for case, variant in zip(criteria.cases, design.by_case, strict=True)
        ]
        config = design.variant.inputs.config
        rides = Rides.in_banks(Site.of(config))
        feeders = {each.bank: SizedBank.of(design.variant, each.bank).feeders for each in rides}
        return cls(criteria, design, seeds, trials, rides, feeders, calculated(config, criteria))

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
        return [sample for trial in self.trials for sample in (trial.required, *trial.higher)]

    @property
    def margin_seeds(self) -> Sequence[int]:
        """A grade goes by the mean and decides nothing, so it needs fewer runs."""
        return self.seeds[: max(1, len(self.seeds) // 2)]

    def run(self, workers: Workers) -> None:
        """What decides comes first, in case the study is cut short."""
        higher = [sample for trial in self.trials for sample in trial.higher]
        margins = [(sample, seed) for seed in self.margin_seeds for sample in higher]
        fill_runs([*self._deciding(self.seeds), *margins], workers)

    def run_deciding(self, workers: Workers, seeds: Sequence[int]) -> None:
        fill_runs(self._deciding(seeds), workers)

    def _deciding(self, seeds: Sequence[int]) -> list[tuple[Sample, int]]:
        return [(trial.required, seed) for seed in seeds for trial in self.trials]

    def findings(self, bank: str | None = None) -> list[Finding]:
        """One for each bank and case."""
        chosen = [rides for rides in self.rides if bank in (None, rides.bank)]
        return [self._judge(rides, trial) for rides in chosen for trial in self.trials]

    def verdict(self, bank: str | None = None) -> Verdict:
        """The worst of a bank's, or of the building's. No doubt may remain of "oversized"."""
        if bank is None:
            return _worst(map(self.verdict, self.banks))
        verdict = _worst(each.verdict for each in self.findings(bank))
        in_doubt = self.design.provisional or self.design.not_run or bank in self.missed_calculation
        return "passes" if verdict == "oversized" and in_doubt else verdict

    def fails_by_scatter(self, bank: str) -> bool:
        failed = [each for each in self.findings(bank) if each.verdict == "fails"]
        return bool(failed) and all(each.fails_by_scatter for each in failed)

    def holding_back(self, bank: str) -> list[str]:
        """The banks that saturate in some case, and so keep some of this bank's people from it."""
        samples = [trial.required for trial in self.trials]
        return [name for name in self.feeders[bank] if any(saturates(s, name) for s in samples)]

    @property
    def passes(self) -> bool:
        """A design that nobody rides in has shown nothing."""
        return self.verdict() not in ("fails", "unfinished", "not used")

    def _judge(self, rides: Rides, trial: Trial) -> Finding:
        sample = trial.required
        verdict: Verdict
        if len(sample.outcomes) < len(self.seeds):
            reasons = ["saturated"] if saturates(sample, rides.bank) else []  # no run undoes that
            verdict = "fails" if reasons else "unfinished"
            return Finding(rides=rides, trial=trial, verdict=verdict, shortfalls=reasons)
        parts = [self._judge_times(p, trial) for p in self.rides[rides] if p.are_made(sample)]
        whole = self._judge_times(rides, trial)
        failed = [part.rides.name for part in parts if not part.passes]
        reasons = [*_flags(sample, rides.bank), *whole.shortfalls, *failed]
        verdict = "fails" if reasons else _worst(each.verdict for each in (whole, *parts))
        return evolve(whole, verdict=verdict, shortfalls=reasons, parts=parts)

    def _judge_times(self, rides: Rides, trial: Trial) -> Finding:
        verdict: Verdict = "not used"
        missed: list[str] = []
        if rides.are_made(trial.required):
            missed = _missed_limits(rides, trial)
            verdict = "fails" if missed else self._grade(rides, trial)
        return Finding(rides=rides, trial=trial, verdict=verdict, shortfalls=missed)

    def _grade(self, rides: Rides, trial: Trial) -> Verdict:
        margins = self.criteria.margins
        if not (margins and trial.higher and all(each.summaries for each in trial.higher)):
            return "passes"
        if not _copes(trial.higher[0], rides, trial.case, margins.marginal_factor):
            return "marginal"
        highest = trial.higher[1]
        all_came = not any(saturates(highest, name) for name in self.feeders[rides.bank])
        return "oversized" if all_came and _copes(highest, rides, trial.case, 1) else "passes"


def plan_assessment(plan: Plan, source: str) -> Assessment:
    criteria, [design] = designs_for(plan, source)
    samples = 3 * len(criteria.cases)  # each at its own demand, and at the two of the margins
    return Assessment.of(criteria, design, plan.seeds([design.variant], samples))


def saturates(sample: Sample, bank: str) -> bool:
    return any(summary.banks[bank].saturated for summary in sample.summaries.values())


def overload(sample: Sample, bank: str) -> str | None:
    """In words, why a bank's times say nothing of this demand."""
    flags = _flags(sample, bank)
    return next((flag for flag in ("saturated", "people turned away") if flag in flags), None)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=get_args(Verdict).index)


def _sample(variant: Variant, case: Case, demand: float | None) -> Sample:
    """A demand of None leaves the config's own traffic as it is."""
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
    """Those of a sample's flags that count against this bank."""

    def wait_in(name: str) -> float:
        return estimate(sample.values(f"banks.{name}.wait.mean").values()).mean or 0

    # A full floor belongs to no one bank, so the bank with the longest wait takes the blame.
    slowest = max(sample.variant.blank.banks, key=wait_in)
    its_own = {"saturated": saturates(sample, bank), "people turned away": bank == slowest}
    return [flag for flag in sample.flags if its_own.get(flag, True)]


def _missed_limits(rides: Rides, trial: Trial) -> list[str]:
    """The times that are too long, by the alternative that is nearest to being met."""
    means = {time: rides.mean(trial.required, time) for time in trial.case.times}
    missed = [
        [time for time, most in limits.items() if not Limit(time, most).met_by(means[time])]
        for limits in trial.case.alternatives
    ]
    return min(missed, key=len)


def _copes(sample: Sample, rides: Rides, case: Case, factor: float) -> bool:
    means = {time: rides.mean(sample, time).mean or 0 for time in case.times}
    return not overload(sample, rides.bank) and any(
        all(means[time] <= factor * most for time, most in limits.items())
        for limits in case.alternatives
    )
