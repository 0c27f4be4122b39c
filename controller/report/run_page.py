"""The report of one run, from its trace alone."""

import json
from typing import Any, NamedTuple

import tomli_w

from controller.analysis.explain import Explanation, explain, longest_waits
from controller.analysis.explain_text import duration_text, headline, part_rows, remarks
from controller.analysis.figures import Summary
from controller.analysis.statistics import TIMES
from controller.analysis.summary_text import SATURATED, cell_text, violation_text
from controller.config.floors import Floors
from controller.config.loading import config_table
from controller.config.schema import Config
from controller.config.site import UNLIMITED, blaming
from controller.report.clock import Clock
from controller.report.page import render
from controller.report.playback import playback
from controller.report.run_charts import run_charts
from controller.report.survey import Survey, survey
from controller.trace.file import TraceFile
from controller.trace.sentences import REASONS

LONGEST_WAITS = 10
NOTES_AT_EACH_END = 40  # of an explanation; `explain` prints them all
CAR_COLUMNS = {
    "car": "car",
    "starts": "starts",
    "floors_travelled": "floors",
    "people": "people",
    "mean_load": "mean load",
    "max_load": "max load",
    "energy_kwh": "kWh",
}


class Table(NamedTuple):
    name: str
    heads: list[str]
    rows: list[list[str]]


def run_page(trace: TraceFile, title: str) -> str:
    config, site = trace.config, trace.site
    with blaming(f"{trace.path}, line 1"):
        clock = Clock.of(config)
    run = survey(trace)
    longest = longest_waits(run.journeys, run.end, LONGEST_WAITS)
    recorded = playback(trace, run, [each.arrived for each in longest])
    return render(
        "run.html",
        title=title,
        description=_description(trace, run),
        tiles=_tiles(run.summary, config.ticks),
        notices=_notices(run),
        violations=[violation_text(v, site.floors).split("\n", 1) for v in run.summary.violations],
        events=run.events,
        playback=recorded | _setting(trace, run, clock),
        charts=run_charts(run, site.floors, clock),
        waits=[_wait(each, trace) for each in explain(trace, longest, run.end)],
        tables=_tables(run.summary, site.floors, clock),
        config=_config_text(config),
        clock=clock,
    )


def _description(trace: TraceFile, run: Survey) -> str:
    config, cars = trace.config, len(trace.site.cars)
    facts = [f"{config.model} model", f"{len(trace.site.floors)} floors"]
    facts.append(f"{cars} car{'s' * (cars > 1)}")
    if config.model in ("collective", "operator", "rounds"):
        facts.append(f"algorithm {config.dispatch.algorithm}")
    return " · ".join([*facts, f"seed {config.seed}", duration_text(run.end, config.ticks)])


def _config_text(config: Config) -> str:
    try:
        return tomli_w.dumps(config_table(config))
    except TypeError:  # an option given from Python may be None, which TOML cannot write
        return json.dumps(config_table(config), indent=2)


def _tiles(summary: Summary, ticks: bool) -> list[tuple[str, str]]:
    def time(value: float | None) -> str:
        return "-" if value is None else f"{value:,.1f} {'ticks' if ticks else 's'}"

    people = summary.people
    tiles = [
        (f"of {people.arrived:,} people delivered", f"{people.delivered:,}"),
        ("mean wait", time(summary.wait.mean)),
        ("95% of waits within", time(summary.wait.p95)),
        ("longest wait", time(summary.wait.max)),
        ("mean time to destination", time(summary.time_to_destination.mean)),
    ]
    if (kwh := summary.energy_kwh) is not None:
        tiles.append(("energy, estimated", f"{kwh:,.{2 if kwh < 1 else 1}f} kWh"))
    return tiles


def _notices(run: Survey) -> list[str]:
    people, notices = run.summary.people, []
    if run.ending is None:
        notices.append("The trace has no run_ended event; it is shown as far as it goes.")
    elif run.ending != "finished":
        notices.append(f"The run {REASONS[run.ending]}.")
    if run.summary.saturated:
        notices.append(SATURATED)
    if people.waiting or people.riding:
        notices.append(
            f"At the end, people waiting: {people.waiting:,}; riding: {people.riding:,}. "
            "A time that has not ended is not in the figures."
        )
    if people.evacuated:
        notices.append(f"People evacuated in a fire recall: {people.evacuated:,}.")
    return notices


def _setting(trace: TraceFile, run: Survey, clock: Clock) -> dict[str, Any]:
    """What the page's scripts need to know besides the tracks."""
    config, site = trace.config, trace.site
    return {
        "floors": site.floors.names,
        "capacities": [None if size == UNLIMITED else size for size in site.capacities],
        "doors": {"opening": config.doors.opening, "closing": config.doors.closing},
        "ticks": config.ticks,
        "clockZero": clock.zero,
        "timeTitle": clock.axis_title,
        "end": run.end,
    }


def _wait(explanation: Explanation, trace: TraceFile) -> dict[str, Any]:
    ticks, notes = trace.config.ticks, list(explanation.notes)
    left_out = max(0, len(notes) - 2 * NOTES_AT_EACH_END)
    del notes[NOTES_AT_EACH_END : NOTES_AT_EACH_END + left_out]
    shares = [part.seconds / explanation.wait for part in explanation.parts]
    return {
        "journey": explanation.journey,
        "headline": headline(explanation, trace.site.floors, ticks),
        "parts": list(zip(part_rows(explanation, ticks), shares, strict=True)),
        "notes": notes,
        "left_out": left_out,
        "gap_after": NOTES_AT_EACH_END,
        "remarks": remarks(explanation, ticks),
    }


def _tables(summary: Summary, floors: Floors, clock: Clock) -> list[Table]:
    def table(name: str, heads: list[str], rows: list[list[Any]]) -> Table:
        return Table(name, heads, [list(map(cell_text, row)) for row in rows])

    times = [[name.replace("_", " "), *summary[name].values()] for name in TIMES]
    waits = [[floors.name(each.floor), *each.wait.values()] for each in reversed(summary.floors)]
    columns = [key for key in CAR_COLUMNS if key != "energy_kwh" or summary.energy_kwh is not None]
    cars = [[car[key] for key in columns] for car in summary.cars]
    tables = [
        table(f"Times ({clock.unit})", ["time", *summary.wait], times),
        table("Cars", [CAR_COLUMNS[key] for key in columns], cars),
        table(f"Waits by floor ({clock.unit})", ["floor", *summary.wait], waits),
    ]
    if summary.classic:
        own = [[name, str(value)] for name, value in summary.classic.items()]
        tables.append(table("The model's own figures", ["figure", "value"], own))
    return tables
