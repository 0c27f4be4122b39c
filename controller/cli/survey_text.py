"""What `hoistway survey` prints: a table of the periods, the peaks, and the config text."""

from typing import Any

from controller.text import table_text

_BAR = 30  # characters, for the busiest period
_HEADS = ("from", "people", "demand %", "in %", "out %", "between %")


def survey_text(survey: dict[str, Any]) -> str:
    """`survey` is the document that `--json` prints."""
    periods = [period for period in survey["periods"] if period["people"]]
    highest = max(period["demand"] for period in periods)
    rows = [
        (
            *(_at(period), _number(period["people"]), period["demand"]),
            *(round(share) for share in period["mix"]),
        )
        for period in periods
    ]
    bars = ["", *("#" * round(_BAR * period["demand"] / highest) for period in periods)]
    lines = zip(table_text(_HEADS, rows).split("\n"), bars, strict=True)
    table = "\n".join(f"{line}  {bar}".rstrip() for line, bar in lines)
    empty = len(survey["periods"]) - len(periods)
    lead = (
        f"{_number(survey['people'])} people, in periods of {survey['period'] / 60:g} min"
        + (f"; {empty:,} with nobody are left out.\n" if empty else ".\n")
        + f"Demand is % of the population of {_number(survey['population'])} in 5 minutes."
    )
    peaks = "\n".join(map(_peak_line, survey["peaks"]))
    return "\n\n".join([lead, table, peaks, survey["config"].rstrip()])


def _peak_line(peak: dict[str, Any]) -> str:
    incoming, outgoing, between = peak["mix"]
    return (
        f"{peak['name'].capitalize()} at {_at(peak)}: demand {peak['demand']:.1f}%; "
        f"{incoming:.0f}% in, {outgoing:.0f}% out, {between:.0f}% between floors."
    )


def _at(period: dict[str, Any]) -> str:
    return at if isinstance(at := period["at"], str) else f"{at:.10g} s"


def _number(people: float) -> str:
    return f"{people:,.1f}".removesuffix(".0")
