"""An assessment in sentences, as a table for the terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from controller.analysis.figure_words import time_words
from controller.analysis.summary_text import NOTABLE_IDLE_S
from controller.cli.studies.output import Findings, caveats, estimate_text, sample_json, seeds_text
from controller.config.criteria import Case, Criteria
from controller.studies.assess import (
    Assessment,
    Finding,
    Rides,
    Trial,
    Verdict,
    overload,
    saturates,
)
from controller.studies.calculated import Calculated
from controller.studies.cases import not_run_text
from controller.studies.runs import Sample
from controller.text import banks_text, cell_text, listed, table_text


def criteria_text(criteria: Criteria) -> str:
    source = f", modelled on {criteria.modelled_on}" if criteria.modelled_on else ""
    return f'the criteria "{criteria.title}"{source}'


def limits_text(case: Case) -> str:
    return "; or ".join(
        " and ".join(f"{time_words(time)} at most {most:g} s" for time, most in limits.items())
        for limits in case.alternatives
    )


def verdict_text(finding: Finding) -> str:
    """A missed limit needs naming only where the case has several, or a part fails too."""
    times = finding.trial.case.times
    obvious = len(times) == 1 and all(part.passes for part in finding.parts)
    reasons = [
        time_words(reason) if reason in times else reason
        for reason in finding.shortfalls
        if not (obvious and reason in times)
    ]
    return f"fails: {', '.join(reasons)}" if reasons else grade_text(finding.verdict)


def grade_text(verdict: Verdict) -> str:
    """A reader must see that these two are passes too."""
    return {"marginal": "marginal pass", "oversized": "passes easily"}.get(verdict, verdict)


def demand_of(sample: Sample) -> float | None:
    """None for the config's own traffic."""
    demand: float | None = sample.variant.settings["traffic.demand"]
    return demand


def calculation_text(bank: Calculated) -> str | None:
    return None if bank.meets is None else "meets" if bank.meets else "misses"


def calculation_rows(assessment: Assessment) -> list[list[str | float | None]]:
    banks = assessment.calculation.items()
    return [[bank, *each[:4], calculation_text(each)] for bank, each in banks]


def calculation_note(assessment: Assessment) -> str:
    criteria = assessment.criteria
    text = "The calculation is for pure up-peak, and passes or fails no design. Cars are full"
    if demand := criteria.calculated_demand:
        text += f", except at demand, where they take just enough to carry {demand:g}%"
    if any(each.shares_with for each in assessment.calculation.values()):
        text += ". Where all of a bank's people have a choice, its intervals count the others' cars"
    return f"{text}. The criteria suggest {asks}." if (asks := _suggested(criteria)) else f"{text}."


def _suggested(criteria: Criteria) -> str:
    limits, asks = criteria.calculation, []
    if limits.capacity_percent:
        asks.append(f"a handling capacity of at least {limits.capacity_percent:g}%")
    if limits.interval:
        interval = "an interval at demand" if criteria.calculated_demand else "an interval"
        asks.append(f"{interval} of at most {limits.interval:g} s")
    return " and ".join(asks)


def sentences(assessment: Assessment) -> Iterator[str]:
    """The verdict, its reasons, and all that qualifies it."""
    yield _headline(assessment)
    yield from _reasons(assessment)
    yield from (_missed_calculation(assessment, bank) for bank in assessment.missed_calculation)
    if assessment.design.not_run:
        yield not_run_text(assessment.design.not_run)


def _headline(assessment: Assessment) -> str:
    criteria, verdict = criteria_text(assessment.criteria), assessment.verdict()
    if verdict == "unfinished":
        return "There is no verdict: the study stopped before its runs had finished."
    if verdict == "not used":
        return "There is no verdict: nobody rode in a car while the runs were measured."
    text = f"design {'fails' if verdict == 'fails' else 'passes'} {criteria}"
    if verdict == "marginal":
        text += ", but is marginal"
    if assessment.design.provisional:
        return f"The verdict is provisional, as the runs were too short: so far the {text}."
    return f"The {text}."


def _subject(assessment: Assessment, bank: str) -> str:
    return f"Bank {bank}" if assessment.config.banks else "It"


def _missed_calculation(assessment: Assessment, bank: str) -> str:
    own, criteria = assessment.calculation[bank], assessment.criteria
    if own.interval_at_demand is not None:
        rest = f"with an interval at demand of {own.interval_at_demand:.1f} s"
    elif criteria.calculated_demand:
        rest = f"so it cannot carry an up-peak of {criteria.calculated_demand:g}%"
    else:
        rest = f"with an interval of {own.interval:.1f} s"
    return (
        f"{_subject(assessment, bank)} misses the calculation: its handling capacity is "
        f"{own.capacity_percent:.1f}%, {rest}. The criteria suggest {_suggested(criteria)}."
    )


def _reasons(assessment: Assessment) -> Iterator[str]:
    for bank in assessment.banks:
        who, verdict = _subject(assessment, bank), assessment.verdict(bank)
        worst = [each for each in assessment.findings(bank) if each.verdict == verdict]
        if verdict == "fails":
            text = f"{who} fails at {_cases_text(worst)}."
            if assessment.fails_by_scatter(bank):
                text += " Its means are within the limits, so more runs may pass it."
            yield text
            yield from _parts_text(worst, verdict, "fail")
        elif verdict == "marginal" and (margins := assessment.criteria.margins):
            yield (
                f"{who} is marginal at {_cases_text(worst)}: with a demand higher by "
                f"{margins.marginal_demand:g}% of the population, it saturates or "
                f"exceeds {margins.marginal_factor:g} times its limit."
            )
            yield from _parts_text(worst, verdict, "are marginal")


def _cases_text(findings: Sequence[Finding]) -> str:
    return listed([each.trial.case.name for each in findings])


def _parts_text(findings: Sequence[Finding], verdict: Verdict, does: str) -> Iterator[str]:
    parts = [part for each in findings for part in each.parts if part.verdict == verdict]
    for rides in dict.fromkeys(part.rides for part in parts):
        cases = _cases_text([part for part in parts if part.rides == rides])
        yield f"Judged by themselves, the {rides.name} {does} at {cases}."


def oversized(assessment: Assessment) -> Iterator[str]:
    margins = assessment.criteria.margins
    spare = [bank for bank in assessment.banks if assessment.verdict(bank) == "oversized"]
    if spare and margins:
        who = f"B{banks_text(spare)[1:]}" if assessment.config.banks else "It"
        yield (
            f"{who} may be oversized: every limit is still met with a demand higher by "
            f"{margins.oversized_demand:g}% of the population."
        )


def cautions(assessment: Assessment) -> Iterator[str]:
    """Only for the required demand: a higher one may well saturate, as its column shows."""
    for sample in (trial.required for trial in assessment.trials):
        yield from caveats(sample)
    for trial in assessment.trials:
        idle = [each.idle_beside_queue or 0 for each in trial.required.summaries.values()]
        failed = any(not each.passes for each in assessment.findings() if each.trial is trial)
        if failed and max(idle, default=0) >= NOTABLE_IDLE_S:
            yield (
                f"{trial.required.variant.label}: cars stood idle while a long queue waited, so "
                "another dispatcher or parking rule may do better with the same cars."
            )


def higher_text(sample: Sample, rides: Rides, time: str) -> str | float | None:
    return overload(sample, rides.bank) or rides.mean(sample, time).mean


def findings_in(assessment: Assessment, trial: Trial) -> list[Finding]:
    """The rows of a case's table: each bank, and below it its parts."""
    banks = [each for each in assessment.findings() if each.trial is trial]
    return [each for bank in banks for each in bank.with_parts]


def findings_of(assessment: Assessment, command: Sequence[str]) -> Findings:
    margins, seeds = assessment.criteria.margins, assessment.seeds
    extra = [margins.marginal_demand, margins.oversized_demand] if margins else []
    rows = []
    for trial in assessment.trials:
        rows.append([trial.required.variant.label, *[""] * (len(extra) + 4)])
        for each in findings_in(assessment, trial):
            name = f"    {each.rides.name}" if each.rides.cars else f"  {each.bank}"
            for index, time in enumerate(trial.case.times):
                limits = [f"{own[time]:g}" for own in trial.case.alternatives if time in own]
                higher = [higher_text(sample, each.rides, time) for sample in trial.higher]
                rows.append(
                    [
                        *(name if index == 0 else "", time.replace("_", " ")),
                        *(estimate_text(each.estimate(time)), " or ".join(limits)),
                        *(map(cell_text, higher) if higher else ["-"] * len(extra)),
                        verdict_text(each) if index == 0 else "",
                    ]
                )
    heads = ["bank", "round trip", "interval", "capacity %", "interval at demand", "calculation"]
    return Findings(
        command=command,
        samples=assessment.samples,
        figures=[],
        heads=["", "figure", "mean, s", "limit", *(f"demand +{n:g}" for n in extra), "verdict"],
        rows=rows,
        appendix=table_text(heads, calculation_rows(assessment)),
        verdicts=[*sentences(assessment), *oversized(assessment)],
        notes=[
            seeds_text(seeds) + " Its upper end decides." * (len(seeds) > 1),
            calculation_note(assessment),
            *cautions(assessment),
        ],
    )


def assessment_json(assessment: Assessment, source: str) -> dict[str, Any]:
    return {
        "passes": assessment.passes,
        "verdict": assessment.verdict(),
        "provisional": assessment.design.provisional,
        "missed_calculation": assessment.missed_calculation,
        "not_run": assessment.design.not_run,
        "cases": list(map(_finding_json, assessment.findings())),
        "banks": {
            bank: {
                "verdict": assessment.verdict(bank),
                "calculation": each._asdict() if each.round_trip else None,
            }
            for bank, each in assessment.calculation.items()
        },
        "samples": [
            {"case": trial.case.name, "demand": demand_of(sample), **sample_json(source, sample)}
            for trial in assessment.trials
            for sample in (trial.required, *trial.higher)
        ],
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    case = finding.trial.case
    return {
        "name": case.name,
        "bank": finding.bank,
        "mix": case.mix,
        "demand": case.demand,
        "traffic": case.traffic,
        "attractions": finding.trial.config.traffic.attractions,
        "limits": case.alternatives,
        **_judged_json(finding),
        "trips": [
            {"floors": part.rides.floors, "cars": part.rides.cars, **_judged_json(part)}
            for part in finding.parts
        ],
    }


def _judged_json(finding: Finding) -> dict[str, Any]:
    trial = finding.trial

    def figures(sample: Sample) -> dict[str, Any]:
        times = dict.fromkeys(["wait", *trial.case.times, "time_to_destination"])
        return {time: asdict(finding.rides.mean(sample, time)) for time in times}

    return {
        "passes": finding.passes,
        "verdict": finding.verdict,
        "shortfalls": finding.shortfalls,
        "figures": figures(trial.required),
        "higher": [
            {"demand": demand_of(s), "saturated": saturates(s, finding.bank), "figures": figures(s)}
            for s in trial.higher
        ],
    }
