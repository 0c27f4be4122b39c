"""A study's runs as text, JSON and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import frozen

from controller.analysis.statistics.passengers import csv_line
from controller.errors import printable
from controller.shell import command_line, value_text
from controller.studies.intervals import Estimate
from controller.studies.rows import RunRows
from controller.studies.runs import Sample
from controller.studies.variants import Variant, with_settings
from controller.text import banks_text, table_text

FAILURES_SHOWN = 10


@frozen(kw_only=True)
class Findings:
    command: Sequence[str]  # its name, and the options that are its own
    samples: Sequence[Sample]
    figures: Sequence[str]
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    verdicts: Sequence[str]
    notes: Sequence[str]
    appendix: str = ""  # a second table
    baselines: Sequence[Sample] = ()  # of a comparison's scenarios


def findings_text(findings: Findings) -> str:
    rows = [[printable(cell).replace("\n", " ") for cell in row] for row in findings.rows]
    parts = [table_text(findings.heads, rows), findings.appendix]
    parts += map("\n".join, (findings.notes, findings.verdicts))
    return "\n\n".join(filter(None, parts))


def estimate_text(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None or estimate.mean is None:
        return "" if estimate is None else "-"
    margin = None if estimate.high is None else estimate.high - estimate.mean
    digits = 4 if 0 < (margin or abs(estimate.mean)) < 0.05 else 2
    text = f"{estimate.mean:{sign if estimate.mean else ''}.{digits}f}"
    return text if margin is None else f"{text} ± {margin:.{digits}f}"


def seeds_text(seeds: Sequence[int]) -> str:
    if len(seeds) == 1:
        return f"Seed {seeds[0]} alone: one run gives no confidence interval."
    return f"Seeds {seeds[0]} to {seeds[-1]}; ± gives the 95% confidence interval."


def caveats(sample: Sample) -> Iterator[str]:
    """What went into a sample's means that the reader would not expect."""
    label, runs = sample.variant.label, len(sample.outcomes)
    if sample.saturated:
        where = f", in {banks_text(names)}" if (names := sample.saturated_banks) else ""
        yield (
            f"{label}: {len(sample.saturated)} of {runs} runs saturated{where}; "
            "their times mostly tell how long the run was."
        )
    if sample.stranded:
        yield f"{label}: {len(sample.stranded)} of {runs} runs left people stranded."
    if sample.turned_away:
        yield (
            f"{label}: {len(sample.turned_away)} of {runs} runs turned people away from a full "
            "floor; the times leave them out."
        )
    if sample.violated:
        yield f"{label}: {len(sample.violated)} of {runs} runs broke a rule."
    if sample.errors:
        yield f"{label}: {len(sample.errors)} of {runs} runs failed and are left out."


def left_behind(samples: Sequence[Sample]) -> list[str]:
    people = [summary.people for sample in samples for summary in sample.summaries.values()]
    if any(each.waiting or each.riding for each in people):
        return [
            "Some runs ended with people on their way. A verdict must also hold with their times, "
            "counted as far as they had got."
        ]
    return []


def failure_lines(source: str, samples: Sequence[Sample]) -> list[str]:
    lines = []
    for sample in samples:
        lines += [
            f"{sample.variant.label}, seed {seed}: {problem}\n"
            f"  repeat it with: {repeat_command(source, sample.variant, seed)}"
            for seed, problem in sample.problems.items()
        ]
    if (more := len(lines) - FAILURES_SHOWN) > 0:
        lines[FAILURES_SHOWN:] = [f"and {more:,} more; --csv and --json list them all"]
    return lines


def repeat_command(source: str, variant: Variant, seed: int) -> str:
    overrides = with_settings(variant.overrides, {"seed": seed})
    return command_line(source, overrides, "--no-console", "--quiet")


def sample_json(source: str, sample: Sample) -> dict[str, Any]:
    summaries, errors = sample.summaries, sample.errors
    runs = [
        {
            "seed": seed,
            "command": repeat_command(source, sample.variant, seed),
            "error": errors.get(seed),
            "summary": summaries.get(seed),
        }
        for seed in sample.outcomes
    ]
    return {"flags": sample.flags, "runs": runs}


def csv_text(source: str, findings: Findings, cpu_time: bool) -> str:
    rows = RunRows(findings.samples, findings.figures, cpu_time, findings.baselines)
    lines = [csv_line([*rows.columns, "command"])]
    for sample, row in rows:
        cells = [
            value_text(cell)
            if isinstance(cell, bool) or (column in rows.keys and cell is not None)
            else cell
            for column, cell in row.items()
        ]
        lines.append(csv_line([*cells, repeat_command(source, sample.variant, row["seed"])]))
    return "".join(lines)
