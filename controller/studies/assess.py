"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, get_args

from attrs import evolve, frozen

from controller.config.criteria import Case, Criteria, Margins
from controller.config.schema import Config
from controller.studies.calculated import Calculated, calculated
from controller.studies.designs import Design, designs_for
from controller.studies.intervals import Estimate, estimate
from controller.studies.plan import Plan
from controller.studies.runs import Sample, Workers, fill_runs
from controller.studies.size import Limit
from controller.studies.variants import Variant, with_settings

# From the worst. A bank that passes is graded only by criteria that have margins.
Verdict = Literal["fails", "unfinished", "marginal", "passes", "oversized", "not used"]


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
    bank: str
    trial: Trial
    verdict: Verdict
    shortfalls: Sequence[str]

    @property
    def passes(self) -> bool:
        return self.verdict not in ("fails", "unfinished")

    @property
    def fails_by_scatter(self) -> bool:
        """Its means meet the limits and only an upper end does not, so more runs may pass it."""
        trial, only_times = self.trial, set(self.shortfalls) <= set(self.trial.case.times)
        return (
            self.verdict == "fails"
            and only_times
            and _copes(trial.required, self.bank, trial.case, 1)
        )

    def estimate(self, time: str) -> Estimate:
        return mean_time(self.trial.required, self.bank, time)


@frozen
class Assessment:
    criteria: Criteria
    design: Design
    seeds: Sequence[int]
    trials: Sequence[Trial]
    calculation: Mapping[str, Calculated]  # by bank

    @classmethod
    def of(cls, criteria: Criteria, design: Design, seeds: Sequence[int]) -> "Assessment":
        trials = [
            Trial.of(case, variant, criteria.margins)
            for case, variant in zip(criteria.cases, design.by_case, strict=True)
        ]
        calculation = calculated(design.variant.inputs.config, criteria)
        return cls(criteria, design, seeds, trials, calculation)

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

    def findings(self) -> list[Finding]:
        return [self._judge(bank, trial) for bank in self.banks for trial in self.trials]

    def verdict(self, bank: str | None = None) -> Verdict:
        """The worst of a bank's, or of the building's. No doubt may remain of "oversized"."""
        if bank is None:
            return _worst(map(self.verdict, self.banks))
        verdict = _worst(self._judge(bank, trial).verdict for trial in self.trials)
        in_doubt = self.design.provisional or self.design.not_run or bank in self.missed_calculation
        return "passes" if verdict == "oversized" and in_doubt else verdict

    def fails_by_scatter(self, bank: str) -> bool:
        failed = [each for each in self.findings() if (each.bank, each.verdict) == (bank, "fails")]
        return bool(failed) and all(each.fails_by_scatter for each in failed)

    @property
    def passes(self) -> bool:
        """A design that nobody rides in has shown nothing."""
        return self.verdict() not in ("fails", "unfinished", "not used")

    def _judge(self, bank: str, trial: Trial) -> Finding:
        verdict: Verdict
        reasons: list[str] = []
        if len(trial.required.outcomes) < len(self.seeds):
            reasons = ["saturated"] * saturates(trial.required, bank)  # no more runs can undo that
            verdict = "fails" if reasons else "unfinished"
        elif reasons := list(_shortfalls(trial, bank)):
            verdict = "fails"
        else:
            verdict = self._grade(bank, trial) if _is_used(trial.required, bank) else "not used"
        return Finding(bank=bank, trial=trial, verdict=verdict, shortfalls=reasons)

    def _grade(self, bank: str, trial: Trial) -> Verdict:
        margins = self.criteria.margins
        if not (margins and trial.higher and all(each.summaries for each in trial.higher)):
            return "passes"
        if not _copes(trial.higher[0], bank, trial.case, margins.marginal_factor):
            return "marginal"
        return "oversized" if _copes(trial.higher[1], bank, trial.case, 1) else "passes"


def plan_assessment(plan: Plan, source: str) -> Assessment:
    criteria, [design] = designs_for(plan, source)
    samples = 3 * len(criteria.cases)  # each at its own demand, and at the two of the margins
    return Assessment.of(criteria, design, plan.seeds([design.variant], samples))


def mean_time(sample: Sample, bank: str, time: str) -> Estimate:
    return estimate(sample.values(f"banks.{bank}.{time}.mean").values())


def saturates(sample: Sample, bank: str) -> bool:
    return any(summary.banks[bank].saturated for summary in sample.summaries.values())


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


def _is_used(sample: Sample, bank: str) -> bool:
    return bool(mean_time(sample, bank, "wait").runs)


def _shortfalls(trial: Trial, bank: str) -> Iterator[str]:
    sample = trial.required
    # A full floor belongs to no one bank, so the bank with the longest wait takes the blame.
    slowest = max(sample.variant.blank.banks, key=lambda b: mean_time(sample, b, "wait").mean or 0)
    its_own = {"saturated": saturates(sample, bank), "people turned away": bank == slowest}
    yield from (flag for flag in sample.flags if its_own.get(flag, True))
    if _is_used(sample, bank):
        missed = [
            [
                t
                for t, most in limits.items()
                if not Limit(t, most).met_by(mean_time(sample, bank, t))
            ]
            for limits in trial.case.alternatives
        ]
        yield from min(missed, key=len)


def _copes(sample: Sample, bank: str, case: Case, factor: float) -> bool:
    means = {time: mean_time(sample, bank, time).mean or 0 for time in case.times}
    return not saturates(sample, bank) and any(
        all(means[time] <= factor * most for time, most in limits.items())
        for limits in case.alternatives
    )
