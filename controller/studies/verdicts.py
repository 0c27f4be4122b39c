"""The runs of one case of a set of criteria, and the verdict on a bank's rides in them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, Literal, get_args

from attrs import asdict, evolve, frozen

from controller.building.site import Site
from controller.config.criteria import Case, Criteria
from controller.config.schema import Config
from controller.observe.statistics.times import restricted_trips
from controller.studies.cases import Design
from controller.studies.figures import figure, is_of_rides, path_of
from controller.studies.intervals import Estimate
from controller.studies.limits import Limit
from controller.studies.runs import Sample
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
        listed = site.floors.listed
        whose = f"populations.{population}." if len(design.banks_of) > 1 else ""
        for name in design.banks_of[population]:
            path = f"{whose}banks.{name}"
            rides[cls(name, path)] = [
                cls(name, f"{path}.only_cars.{part.key}", part.cars, listed(part.floors))
                for part in restricted_trips(site.bank(name))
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

    def against(self, sample: Sample, case: Case) -> Iterator[dict[Limit, Estimate | None]]:
        """Yields each alternative's limits with their figures: None, if a run with rides lacks one.

        A part is spared the limits on the cars, unless they decide which alternative it may meet.
        """
        ridden = self.estimate(sample, "wait").runs
        bank = RideSet(self.bank, f"banks.{self.bank}")
        for limits in case.alternatives:
            found = {
                Limit(name, value): (self if self.has(name) else bank).estimate(sample, name)
                for name, value in limits.items()
                if self.has(name) or case.alternatives[1:]
            }
            yield {limit: each if each.runs >= ridden else None for limit, each in found.items()}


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
        whose = {"population": population} if variant.inputs.config.populations else {}
        name = f"{population}: {case.name}" if whose else case.name

        def sample(demand: float | None) -> Sample:
            settings = {**variant.settings, **whose, "case": case.name, "traffic.demand": demand}
            label = f"{name} at {demand:g}%" if demand else name
            label = f"{variant.label}, {label}" if variant.label else label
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
        """Its means meet the limits and only an interval does not, so more runs may pass it."""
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


@frozen
class Judge:
    _seeds: Sequence[int]  # a verdict takes a run on each
    _feeders: Mapping[str, Sequence[str]]  # by bank, those that bring it its people

    def others_overload(self, bank: str, runs: CaseRuns) -> bool:
        """Whether a bank was overloaded in a case, though that population does not ride in it."""
        sample = runs.required
        is_theirs = any(each.bank == bank and each.are_begun(sample) for each in runs.rides)
        return not is_theirs and any(f in _OVERLOADS for f in self._certain_flags(sample, bank))

    def _is_unfinished(self, sample: Sample) -> bool:
        return sample.given_up or sample.lacks(self._seeds)

    def _certain_flags(self, sample: Sample, bank: str) -> list[str]:
        if self._is_unfinished(sample):
            return ["saturated"] if saturates(sample, bank) else []  # no run undoes that
        return _flags(sample, bank)

    def result(self, rides: RideSet, runs: CaseRuns) -> CaseResult:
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
        verdict = "fails" if reasons else worst(each.verdict for each in (whole, *parts))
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


def worst(verdicts: Iterable[Rating]) -> Rating:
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
    missed = [
        (
            [f"no {limit.figure}" for limit, each in found.items() if not each],
            [limit.figure for limit, each in found.items() if not (each and limit.met_by(each))],
        )
        for found in rides.against(runs.required, runs.case)
    ]
    lacking, names = min(missed, key=lambda each: tuple(map(len, each)))
    return lacking or names


def _strain(sample: Sample, rides: RideSet, case: Case) -> float:
    """Returns the worst mean as a multiple of its limit, by the alternative that is easiest."""
    if not rides.are_made(sample):
        return 0
    return min(
        max((limit.strain(each) if each else inf for limit, each in found.items()), default=0)
        for found in rides.against(sample, case)
    )


def _copes(sample: Sample, rides: RideSet, case: Case, factor: float) -> bool:
    return not overload(sample, rides.bank) and _strain(sample, rides, case) <= factor
