"""An assessment in sentences, as a table for the terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from controller.analysis.figure_words import time_words
from controller.analysis.summary_text import (
    NOTABLE_IDLE_S,
    banks_text,
    cell_text,
    listed,
    table_text,
)
from controller.cli.criteria.calculated import calculated, calculation_note
from controller.cli.studies.output import Findings, caveats, estimate_text, sample_json, seeds_text
from controller.config.criteria import Case, Criteria
from controller.studies.assess import Assessment, Finding, Verdict, mean_time, saturates
from controller.studies.runs import Sample


def criteria_text(criteria: Criteria) -> str:
    source = f", modelled on {criteria.modelled_on}" if criteria.modelled_on else ""
    return f'the criteria "{criteria.title}"{source}'


def limits_text(case: Case) -> str:
    return "; or ".join(
        " and ".join(f"{time_words(time)} at most {most:g} s" for time, most in limits.items())
        for limits in case.alternatives
    )


def verdict_text(finding: Finding) -> str:
    """A missed limit needs naming only where the case has several."""
    times = finding.trial.case.times
    reasons = [
        time_words(reason) if reason in times else reason
        for reason in finding.shortfalls
        if [reason] != times
    ]
    return f"fails: {', '.join(reasons)}" if reasons else grade_text(finding.verdict)


def grade_text(verdict: Verdict) -> str:
    """A reader must see that these two are passes too."""
    return {"marginal": "marginal pass", "oversized": "passes easily"}.get(verdict, verdict)


def demand_of(sample: Sample) -> float:
    return float(sample.variant.settings["traffic.demand"])


def sentences(assessment: Assessment) -> Iterator[str]:
    """The verdict, and then its reasons."""
    criteria, verdict = criteria_text(assessment.criteria), assessment.verdict()
    yield {
        "fails": f"The design fails {criteria}.",
        "unfinished": "There is no verdict: the study stopped before its runs had finished.",
        "not used": "There is no verdict: nobody rode in a car while the runs were measured.",
        "marginal": f"The design passes {criteria}, but is marginal.",
    }.get(verdict, f"The design passes {criteria}.")
    findings, margins = assessment.findings(), assessment.criteria.margins
    for bank in assessment.banks:
        own = assessment.verdict(bank)
        cases = listed([f.trial.case.name for f in findings if (f.bank, f.verdict) == (bank, own)])
        who = f"Bank {bank}" if assessment.config.banks else "It"
        if own == "fails":
            close = " Its means are within the limits, so more runs may pass it."
            yield f"{who} fails at {cases}." + close * assessment.fails_by_scatter(bank)
        elif own == "marginal" and margins:
            yield (
                f"{who} is marginal at {cases}: with a demand higher by "
                f"{margins.marginal_demand:g}% of the population, it saturates or exceeds "
                f"{margins.marginal_factor:g} times its limit."
            )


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


def higher_text(sample: Sample, bank: str, time: str) -> str | float | None:
    return "saturated" if saturates(sample, bank) else mean_time(sample, bank, time).mean


def findings_of(assessment: Assessment, command: Sequence[str]) -> Findings:
    margins, seeds = assessment.criteria.margins, assessment.seeds
    extra = [margins.marginal_demand, margins.oversized_demand] if margins else []
    rows = []
    for trial in assessment.trials:
        rows.append([trial.required.variant.label, *[""] * (len(extra) + 4)])
        for each in (each for each in assessment.findings() if each.trial is trial):
            for index, time in enumerate(trial.case.times):
                limits = [f"{own[time]:g}" for own in trial.case.alternatives if time in own]
                higher = [higher_text(sample, each.bank, time) for sample in trial.higher]
                rows.append(
                    [
                        *(f"  {each.bank}" * (index == 0), time.replace("_", " ")),
                        *(estimate_text(each.estimate(time)), " or ".join(limits)),
                        *map(cell_text, higher),
                        verdict_text(each) * (index == 0),
                    ]
                )
    peaks = [[bank, *each.cells] for bank, each in calculated(assessment)]
    heads = ["bank", "round trip", "interval", "capacity %", "interval at demand", "calculation"]
    return Findings(
        command=command,
        samples=assessment.samples,
        figures=[],
        heads=["", "figure", "mean, s", "limit", *(f"demand +{n:g}" for n in extra), "verdict"],
        rows=rows,
        appendix=table_text(heads, peaks),
        verdicts=[*sentences(assessment), *oversized(assessment)],
        notes=[
            seeds_text(seeds) + " Its upper end decides." * (len(seeds) > 1),
            calculation_note(assessment.criteria),
            *cautions(assessment),
        ],
    )


def assessment_json(assessment: Assessment, source: str) -> dict[str, Any]:
    return {
        "passes": assessment.passes,
        "verdict": assessment.verdict(),
        "cases": list(map(_finding_json, assessment.findings())),
        "banks": {
            bank: {
                "verdict": assessment.verdict(bank),
                "calculation": each._asdict() if each.round_trip else None,
            }
            for bank, each in calculated(assessment)
        },
        "samples": [
            {"case": trial.case.name, "demand": demand_of(sample), **sample_json(source, sample)}
            for trial in assessment.trials
            for sample in (trial.required, *trial.higher)
        ],
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    trial, case = finding.trial, finding.trial.case

    def figures(sample: Sample) -> dict[str, Any]:
        times = dict.fromkeys(["wait", *case.times, "time_to_destination"])
        return {time: asdict(mean_time(sample, finding.bank, time)) for time in times}

    return {
        "name": case.name,
        "bank": finding.bank,
        "mix": case.mix,
        "demand": case.demand,
        "limits": case.alternatives,
        "passes": finding.passes,
        "verdict": finding.verdict,
        "shortfalls": finding.shortfalls,
        "figures": figures(trial.required),
        "higher": [
            {"demand": demand_of(s), "saturated": saturates(s, finding.bank), "figures": figures(s)}
            for s in trial.higher
        ],
    }
