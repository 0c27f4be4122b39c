"""What a study found, as lists of flat dicts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import asdict

from controller.config.site import Site
from controller.studies.assess import Assessment
from controller.studies.intervals import Estimate, estimate
from controller.studies.rows import Row
from controller.studies.scenarios import Scenario
from controller.studies.size import LimitsStudy
from controller.studies.size_to_criteria import CriteriaSearch


def comparison_table(scenarios: Sequence[Scenario]) -> Iterator[Row]:
    for scenario in scenarios:
        for index, sample in enumerate(scenario.samples):
            for result in scenario.results:
                each = result.comparisons[index]
                difference = each.difference or Estimate(0)
                yield {
                    **sample.variant.settings,
                    "figure": result.name,
                    **asdict(each.estimate),
                    "difference": difference.mean,
                    "difference_low": difference.low,
                    "difference_high": difference.high,
                    "verdict": each.verdict,
                    "among_best": result.among_best(index),
                    "flags": ", ".join(each.flags),
                }


def limits_table(study: LimitsStudy) -> Iterator[Row]:
    for search in study.searches:
        for cars, sample in zip(search.counts, search.tried, strict=False):
            reasons = study.shortfalls(search, sample)
            for limit in study.limits:
                yield {
                    **search.variant.settings,
                    "bank": search.bank,
                    "cars": cars,
                    "figure": limit.figure,
                    "limit": limit.value,
                    **asdict(estimate(sample.values(limit.figure).values())),
                    "with_unfinished": estimate(sample.with_unfinished(limit.figure).values()).mean,
                    "longest_unfinished_wait": study.longest_unfinished_wait(search, sample),
                    "verdict": "fails" if reasons else "passes",
                    "shortfalls": ", ".join(reasons),
                }


def assessment_table(assessment: Assessment, settings: Mapping[str, Any]) -> Iterator[Row]:
    cars = {bank.name: len(bank.cars) for bank in Site.of(assessment.config).banks}
    for finding in (each for bank in assessment.findings() for each in bank.with_parts):
        case = finding.trial.case
        for time in case.times:
            yield {
                **settings,
                "bank": finding.bank,
                "cars": cars[finding.bank],
                "trips": finding.rides.name if finding.rides.cars else "all",
                "case": case.name,
                "demand": case.demand,
                "figure": f"{time}.mean",
                "limit": max(limits[time] for limits in case.alternatives if time in limits),
                **asdict(finding.estimate(time)),
                "verdict": finding.verdict,
                "shortfalls": ", ".join(finding.shortfalls),
            }


def criteria_table(searches: Sequence[CriteriaSearch]) -> Iterator[Row]:
    for search in searches:
        for number, (_, assessment) in enumerate(search.tried, 1):
            yield from assessment_table(assessment, {**search.variant.settings, "design": number})
