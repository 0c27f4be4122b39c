"""The document of `hoistway survey`: a file's demand by period, its peaks and its profile."""

from controller.config.schema import Config
from controller.report.document import Cell, Document, Table
from controller.traffic.survey import DemandSurvey
from controller.traffic.times import MINUTE

_BAR = 30  # characters, for the busiest period


def demand_document(survey: DemandSurvey, config: Config) -> Document:
    peaks = [
        f"{name.capitalize()} at {survey.label(count)}: demand {survey.demand(count):.1f}%; "
        + "{:.0f}% in, {:.0f}% out, {:.0f}% between floors.".format(*count.mix)
        for name, count in survey.peaks()
    ]
    profile = Table("Profile", heads=(), rows=(), listing=survey.config_text())
    return Document(
        kind="Demand survey", config=config, verdicts=peaks, tables=[_periods(survey), profile]
    )


def _periods(survey: DemandSurvey) -> Table:
    counts = [count for count in survey.counts if count.people]
    highest = max(map(survey.demand, counts))
    rows: list[tuple[Cell, ...]] = [
        (
            survey.label(count),
            _people(count.people),
            survey.demand(count),
            *map(round, count.mix),
            "#" * round(_BAR * survey.demand(count) / highest),
        )
        for count in counts
    ]
    minutes = survey.counts[0].length / MINUTE
    total = f"{_people(survey.people)} people, in periods of {minutes:g} min"
    if empty := len(survey.counts) - len(counts):
        total += f"; {empty:,} with nobody are left out"
    whose = f" ({survey.whose})" if survey.whose else ""
    demand = f"Demand is % of the population of {_people(survey.population)}{whose} in 5 minutes."
    heads = ("from", "people", "demand %", "in %", "out %", "between %", "")
    return Table("Demand", heads, rows, notes=[f"{total}.", demand])


def _people(number: float) -> str:
    """Writes a number of people, which has a fraction where a period was shared out."""
    return f"{number:,.1f}".removesuffix(".0")
