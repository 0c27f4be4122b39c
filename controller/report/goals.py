"""A goal and its verdict, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from controller.config.schema import Config
from controller.report.words import FigureWords, scaled_value
from controller.studies.goals import GoalResult, GoalVerdict
from controller.text import table_text


def limits_text(config: Config) -> list[str]:
    """Returns such texts as "mean waiting time at most 20 s"."""
    assert config.goal is not None
    words, goal = FigureWords(config), config.goal
    return [
        *(words.limit(name, limit, "least") for name, limit in goal.at_least.items()),
        *(words.limit(name, limit, "most") for name, limit in goal.at_most.items()),
    ]


def value_text(result: GoalResult, value: float | None) -> str:
    """Returns a value of that figure, with the decimals that its limit calls for."""
    if value is None:
        return "-"
    shown, limit = (scaled_value(result.figure, each) for each in (value, result.limit))
    if isinstance(value, int):
        return f"{shown:,}"
    return f"{shown:.1g}" if 0 < shown < 0.05 else f"{shown:,.{2 if limit < 3 else 1}f}"


def result_text(result: GoalResult, config: Config) -> str:
    """Says whether a limit was met, or by how much the worst run missed it."""
    if result.value is None:
        return "not measured"
    if result.met:
        return "met"
    amount = value_text(result, result.shortfall(result.worst_seed))
    return f"missed by {FigureWords(config).with_unit(result.figure, amount)}"


def verdict_text(verdict: GoalVerdict, config: Config) -> str:
    """Returns a table of each limit on each seed, and what else must be said of the runs."""
    heads = ["goal", *(f"seed {seed}" for seed in verdict.outcomes), ""]
    rows = [
        [
            limit,
            *(value_text(each, x) for x in each.values.values()),
            result_text(each, config),
        ]
        for limit, each in zip(limits_text(config), verdict.results, strict=True)
    ]
    return "\n".join([table_text(heads, rows, left=(0, len(heads) - 1)), *remarks(verdict)])


def remarks(verdict: GoalVerdict) -> Iterator[str]:
    runs = verdict.summaries
    if left := sum(run.people.waiting + run.people.riding for run in runs):
        ends = f"the ends of all {len(runs)} runs" if runs[1:] else "the end"
        yield f"Still waiting or riding at {ends}: {left:,}. Their times count as far as they got."
    if problems := verdict.problems:  # the first is enough, as one slip mostly spoils them all
        yield "On seed {}: {}".format(*next(iter(problems.items())))


def verdict_json(verdict: GoalVerdict) -> dict[str, Any]:
    goals = [
        {
            "figure": each.figure,
            "bound": "at_least" if each.is_minimum else "at_most",
            "limit": each.limit,
            "value": each.value,
            "seed": each.worst_seed,
            "met": each.met,
        }
        for each in verdict.results
    ]
    problems = [{"seed": seed, "message": text} for seed, text in verdict.problems.items()]
    return {"passes": verdict.passes, "goals": goals, "problems": problems}
