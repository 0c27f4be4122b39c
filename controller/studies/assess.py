"""Is a design good enough? Each bank is judged in each case of a set of criteria."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from attrs import evolve, frozen

from controller.config.criteria import Case, Criteria
from controller.config.schema import Config
from controller.config.site import Site
from controller.studies.intervals import Estimate, estimate
from controller.studies.runs import Sample, Workers, fill_runs
from controller.studies.size import Limit
from controller.studies.variants import Variant, with_settings

# From the worst. A bank that passes is graded only by criteria that have margins.
Verdict = Literal["fails", "unfinished", "marginal", "passes", "oversized", "not used"]


def overruled(key: str) -> bool:
    """Whether a set of criteria decides this key, whatever the user has set."""
    return key == "drain" or (key.partition(".")[0] == "traffic" and key != "traffic.group_size")


def settings_for(criteria: Criteria, config: Config, given: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides that put a config under the first case. The user's own times stand."""
    case = criteria.cases[0]
    traffic = {"kind": "poisson", "mix": list(case.mix), "demand": case.demand}
    if config.traffic.group_size > 1:  # a habit of the people, not a pattern of the day
        traffic["group_size"] = config.traffic.group_size
    # A shorter run, for a first look, measures the same share of itself.
    duration = config.duration or 0 if "duration" in given else criteria.duration
    share = min(1, duration / criteria.duration)
    times = {
        "duration": duration,
        "statistics.warm_up": round(criteria.warm_up * share, 3),
        "statistics.cool_down": round(criteria.cool_down * share, 3),
    }
    own = {key: value for key, value in given.items() if not overruled(key)}
    if (site := Site.of(config)).entrances != site.usual_entrances:
        own["building.population"] = list(site.population)  # a period's car park stays empty
    return {**times, **own, "drain": True, "traffic": traffic}


@frozen
class Trial:
    """One case: at its demand, and at those that grade a bank which passes."""

    case: Case
    required: Sample
    higher: Sequence[Sample]  # for "marginal" and for "oversized"; or none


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
    design: Variant
    seeds: Sequence[int]
    trials: Sequence[Trial]

    @classmethod
    def of(cls, criteria: Criteria, design: Variant, seeds: Sequence[int]) -> "Assessment":
        margins = criteria.margins
        extra = [margins.marginal_demand, margins.oversized_demand] if margins else []
        trials = [
            Trial(case, _sample(design, case, 0), [_sample(design, case, n) for n in extra])
            for case in criteria.cases
        ]
        return cls(criteria, design, seeds, trials)

    @property
    def config(self) -> Config:
        return self.design.inputs.config

    @property
    def banks(self) -> list[str]:
        return list(self.design.blank.banks)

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
        """The worst of a bank's, or of the building's."""
        verdicts = [each.verdict for each in self.findings() if bank in (None, each.bank)]
        return min(verdicts, key=get_args(Verdict).index)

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
        if not margins or not all(sample.summaries for sample in trial.higher):
            return "passes"
        if not _copes(trial.higher[0], bank, trial.case, margins.marginal_factor):
            return "marginal"
        return "oversized" if _copes(trial.higher[1], bank, trial.case, 1) else "passes"


def mean_time(sample: Sample, bank: str, time: str) -> Estimate:
    return estimate(sample.values(f"banks.{bank}.{time}.mean").values())


def saturates(sample: Sample, bank: str) -> bool:
    return any(summary.banks[bank].saturated for summary in sample.summaries.values())


def _sample(design: Variant, case: Case, extra: float) -> Sample:
    config, demand = design.inputs.config, round(case.demand + extra, 6)
    traffic = {**design.overrides["traffic"], "mix": list(case.mix), "demand": demand}
    config = evolve(config, traffic=evolve(config.traffic, mix=case.mix, demand=demand))
    name = f"{case.name} at {demand:g}%"
    variant = evolve(
        design,
        label=f"{design.label}, {name}" if design.label else name,
        settings={**design.settings, "case": case.name, "traffic.demand": demand},
        overrides=with_settings(design.overrides, {"traffic": traffic}),
        inputs=evolve(design.inputs, config=config),
    )
    return Sample(variant)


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
