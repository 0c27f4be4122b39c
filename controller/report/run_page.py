"""The report of one run, from its trace alone."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit

from controller.building.banks import Bank
from controller.building.site import Site
from controller.config.loading import config_table
from controller.config.schema import Config
from controller.errors import blaming
from controller.events.sentences import REASONS
from controller.events.trace_file import TraceFile
from controller.observe.explain.explanation import Account, Explanation, longest_waits
from controller.observe.explain.text import headline, part_rows, person_text, remarks
from controller.observe.figures import Record, Summary
from controller.observe.summary_text import (
    BANK_COLUMNS,
    CAPACITY_NOTE,
    car_columns,
    cautions,
    population_rows,
    time_rows,
    unfinished_text,
    unmeasured,
    violation_text,
)
from controller.report.document import Cell, Table, project_texts
from controller.report.page import render_in_pieces
from controller.report.playback import has_express, playback, setting
from controller.report.run_charts import run_charts
from controller.report.run_facts import RunFacts, TimeLabels, facts_of, kinds_text
from controller.run.model import Model, model_of
from controller.text import counted

LONGEST_WAITS = 10
LISTED_FAULTS = 100
NOTES_AT_EACH_END = 40  # of an explanation; `explain` prints them all


def run_page(
    trace: TraceFile, title: str, warnings: Sequence[str] = (), now: float | None = None
) -> Iterator[str]:
    """Yields the page in pieces. `now` is the time of a run whose trace is still being written."""
    config, site, model = trace.config, trace.site, model_of(trace.config)
    with blaming(f"{trace.path}, line 1"):
        clock = TimeLabels.of(config)
    run = facts_of(trace)
    live, end = now is not None and run.ending is None, max(run.end, now or 0)
    longest = longest_waits(run.journeys, end, LONGEST_WAITS)
    # A wait that would be shown as 0.0 s has nothing to explain.
    longest = [each for each in longest if round(each.total_wait(end), 1)]
    explained = model.explain(trace, longest, end, live)
    waits = [
        card
        for each in explained
        for card in wait_cards(each, trace, [wait for wait in each.waits if round(wait.seconds, 1)])
    ]
    followed = {each["person"] for each in waits}
    recorded = playback(trace, run, [each["began"] for each in waits], followed)
    recorded["faultPeriods"] = [
        (each.began, each.ended, each.car, each.label) for each in run.faults
    ]
    recorded["names"] = {each.person: person_text(each.person, each.population) for each in longest}
    heading, description = config.project.title, _description(model, run.end)
    return render_in_pieces(
        "run.html",
        title=heading or title,
        project=project_texts(config),
        paper=config.project.paper,
        description=f"{title} · {description}" if heading else description,
        tiles=_tiles(run.summary, config.time_scale.unit, site.has_legs),
        notices=_notices(run, config, site.has_legs, live),
        warnings=warnings,
        faults=run.faults[:LISTED_FAULTS],
        bank_of_car={n: car.bank for n, car in site.cars.items() if len(site.banks) > 1},
        fault_kinds=kinds_text(run.faults),
        violations=[violation_text(v, site.floors).split("\n", 1) for v in run.summary.violations],
        events=run.events,
        playback=recorded | setting(site, clock, run.end),
        charts=run_charts(run, site, clock),
        waits=waits,
        anybody_arrived=bool(run.journeys),
        banks=bank_table(run.summary, site),
        tables=run_tables(run.summary, site, clock),
        express=has_express(site),
        config=_config_text(config),
        clock=clock,
    )


def _description(model: Model, end: float) -> str:
    config, site = model.config, model.site
    cars = counted(len(site.cars), "car")
    if len(site.banks) > 1:
        cars += f" in {len(site.banks)} banks"
    name, *control = model.description()
    facts = [name, f"{len(site.floors)} floors", cars, *control, f"seed {config.seed}"]
    return " · ".join([*facts, config.time_scale.duration(end)])


def _config_text(config: Config) -> str:
    try:
        return tomlkit.dumps(config_table(config))
    except TypeError:  # an option given from Python may be None, which TOML cannot write
        return json.dumps(config_table(config), indent=2)


def _tiles(summary: Summary, unit: str, legs: bool) -> list[tuple[str, str]]:
    def time(value: float | None) -> str:
        return "-" if value is None else f"{value:,.1f} {unit}"

    people, wait = summary.people, "first wait" if legs else "wait"
    delivered = f"of {people.arrived:,} people delivered"
    if (measured := summary.time_to_destination.count) < people.delivered:
        delivered += f"; {measured:,} measured"
    tiles = [
        (delivered, f"{people.delivered:,}"),
        (f"mean {wait}", time(summary.wait.mean)),
        (f"95% of {wait}s within", time(summary.wait.p95)),
        (f"longest {wait}", time(summary.wait.max)),
    ]
    if legs:
        tiles.append(("mean of all waits together", time(summary.total_wait.mean)))
    tiles.append(("mean time to destination", time(summary.time_to_destination.mean)))
    if (kwh := summary.energy_kwh) is not None:
        tiles.append(("energy, estimated", f"{kwh:,.{2 if kwh < 1 else 1}f} kWh"))
    return tiles


def _notices(run: RunFacts, config: Config, legs: bool, live: bool) -> list[str]:
    people, notices = run.summary.people, []
    if live:
        notices.append("The run is still going on. Reload to see more of it.")
    elif run.ending is None:
        notices.append("The trace has no run_ended event; it is shown as far as it goes.")
    elif run.ending != "finished":
        notices.append(f"The run {REASONS.get(run.ending, f'ends: {run.ending}')}.")
    notices += [*cautions(run.summary), *unmeasured([run.summary], config)]
    if people.waiting or people.riding:
        when = "At present" if live else "At the end"
        waiting = "waiting or on foot" if legs else "waiting"
        notices.append(
            f"{when}, people {waiting}: {people.waiting:,}; "
            f"riding: {people.riding:,}. {unfinished_text(run.summary, config.time_scale)}"
        )
    if people.evacuated:
        notices.append(f"People evacuated in a fire recall: {people.evacuated:,}.")
    return notices


def wait_cards(
    account: Account, trace: TraceFile, chosen: Sequence[Explanation]
) -> list[dict[str, Any]]:
    """Explains these waits of a person. A way of more than one ride comes with the first."""
    waits = [_wait(each, trace) for each in chosen]
    if waits and len(account.way) > 2:
        waits[0]["way"] = [
            (trace.config.time_scale.duration(s), text) for _, s, text in account.way
        ]
    return waits


def _wait(explanation: Explanation, trace: TraceFile) -> dict[str, Any]:
    scale, notes = trace.config.time_scale, list(explanation.notes)
    left_out = max(0, len(notes) - 2 * NOTES_AT_EACH_END)
    del notes[NOTES_AT_EACH_END : NOTES_AT_EACH_END + left_out]
    shares = [part.seconds / explanation.seconds for part in explanation.parts]
    return {
        "bank": explanation.ride.bank if len(trace.site.banks) > 1 else None,
        "person": explanation.journey.person,
        "began": explanation.wait.began,
        "headline": headline(explanation, trace.site.floors, scale),
        "way": [],
        "parts": list(zip(part_rows(explanation, scale), shares, strict=True)),
        "notes": notes,
        "left_out": left_out,
        "gap_after": NOTES_AT_EACH_END,
        "remarks": remarks(explanation, scale),
    }


def run_tables(summary: Summary, site: Site, clock: TimeLabels) -> list[Table]:
    worst = [[name.replace("_", " "), mean] for name, mean in summary.worst_5_minutes.items()]
    waits = [[site.floors.name(f.floor), *f.wait.values()] for f in reversed(summary.floors)]
    by_floor = "First waits by floor" if site.has_legs else "Waits by floor"
    tables = [Table(f"Times ({clock.unit})", ["time", *summary.wait], time_rows(summary))]
    if rows := population_rows(summary):
        tables.append(_table_of(f"Populations ({clock.unit})", rows))
    if not clock.scale.is_discrete:
        tables.append(Table("The worst 5 minutes (s)", ["time", "highest mean"], worst))
    tables += [
        _cars(summary, site),
        Table(f"{by_floor} ({clock.unit})", ["floor", *summary.wait], waits),
    ]
    if summary.classic:
        own: list[list[Cell]] = [[name, str(value)] for name, value in summary.classic.items()]
        tables.append(Table("The model's own figures", ["figure", "value"], own))
    return tables


def bank_table(summary: Summary, site: Site) -> Table | None:
    """Tabulates the banks. A tick model has none."""
    if not summary.banks:
        return None
    rows = [_bank(site, bank, summary.banks[bank.name]) for bank in site.banks]
    note = (
        "Times are in seconds, for each ride. Interval, round trip and lobby load count the cars "
        f"that leave the bank's lobby with someone aboard. {CAPACITY_NOTE}"
    )
    return _table_of("Banks", rows, note)


def _bank(site: Site, bank: Bank, figures: Record) -> dict[str, Cell]:
    return {
        "bank": bank.name,
        "floors": site.floors.listed(bank.floors),
        "cars": f"{len(bank.cars)} double" if bank.decks > 1 else len(bank.cars),
        "algorithm": bank.config.dispatch.algorithm,
        "mean wait": figures.wait.mean,
        "p95 wait": figures.wait.p95,
        "mean transit": figures.transit.mean,
        "mean time to destination": figures.time_to_destination.mean,
        **{head: figures[key] for key, head in BANK_COLUMNS.items()},
        "saturated": "yes" if figures.saturated else "no",
    }


def _cars(summary: Summary, site: Site) -> Table:
    sizes = [
        f"2 x {car.size.capacity}" if car.decks > 1 else str(car.size.capacity)
        for car in site.cars.values()
    ]
    rows = []
    for figures, car, size in zip(summary.cars, site.cars.values(), sizes, strict=True):
        row: dict[str, Cell] = {"car": car.number}
        if len(site.banks) > 1:
            row["bank"] = car.bank
        if len(set(sizes)) > 1 or car.decks > 1:
            row["capacity"] = size
        rows.append(row | {head: figures[key] for key, head in car_columns(summary).items()})
    return _table_of("Cars", rows)


def _table_of(title: str, rows: Sequence[dict[str, Cell]], *notes: str) -> Table:
    return Table(title, list(rows[0]), [list(row.values()) for row in rows], notes)
