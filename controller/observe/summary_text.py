"""The summary in words and tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from controller.building.floors import Floors
from controller.config.models import TimeScale
from controller.config.schema import Config
from controller.events.rendering import narrated
from controller.events.sentences import Narrator
from controller.kernel.time import seconds_text
from controller.observe.figures import Summary, Violation, saturated_banks
from controller.observe.statistics.times import TIMES, measured_window
from controller.text import banks_text, table_text

NOTABLE_IDLE_S = 60
BANK_COLUMNS = {
    "interval": "interval",
    "round_trip": "round trip",
    "lobby_load": "lobby load",
    "capacity": "capacity",
    "capacity_percent": "capacity %",
}
ALL_CLEAR = "No rule was broken."
CAPACITY_NOTE = (
    "Capacity is calculated: people in 5 minutes with full cars, and as a share of all whom the "
    "bank carries."
)
_CAR_COLUMNS = {
    "starts": "starts",
    "floors_travelled": "floors",
    "distance": "metres",
    "people": "people",
    "mean_load": "mean load",
    "max_load": "max load",
    "energy_kwh": "kWh",
}


def cautions(summary: Summary) -> Iterator[str]:
    """Says why the times must not be taken at face value."""
    if summary.skipped_rows:
        yield f"Bad rows skipped in the arrivals file: {summary.skipped_rows:,}."
    if summary.saturated:
        names = saturated_banks(summary)
        cars = f"the cars of {banks_text(names)}" if names else "the cars"
        yield (
            f"Saturated: people came faster than {cars} could take them, "
            "so the times mostly tell how long the run was."
        )
    if (idle := summary.idle_beside_queue or 0) >= NOTABLE_IDLE_S:
        yield (
            f"Cars stood idle while a long queue waited, for {idle:,.0f} s in all: the times show "
            "the dispatcher's limit, not the building's. Remedies: "
            'parking = "auto", where it was switched off; a park method, in your '
            "own dispatcher; for sudden crowds, destination, which knows their number."
        )
    if count := summary.people.turned_away:
        yield (
            f"Turned away: {count:,} of {count + summary.people.arrived:,} people found their "
            "floor full (building.floor_capacity) until the end, and are in no figure."
        )
    if count := summary.people.gave_up:
        yield (
            f"Gave up: {count:,} of {summary.people.arrived:,} people. Their waits count only "
            "until they left, and they took no room, so the times are better than if all stayed."
        )


def unfinished_text(summary: Summary, scale: TimeScale) -> str:
    """Says what the times leave out while people are on their way."""
    text = "A time that has not ended is not in the figures."
    if (longest := summary.longest_unfinished_wait) is None:
        return text
    return f"{text} Longest unfinished wait: {scale.duration(longest)}."


def unmeasured(summaries: Sequence[Summary], config: Config | None) -> Iterator[str]:
    """Says so if the times leave out people who were delivered. A config lets it say when."""
    delivered = sum(each.people.delivered for each in summaries)
    measured = sum(each.time_to_destination.count for each in summaries)
    if measured == delivered:
        return
    when = _unmeasured_times(config) if config else "during statistics.warm_up or cool_down"
    if measured or any(each.wait.count for each in summaries):
        runs = f" in all {len(summaries):,} runs" if summaries[1:] else ""
        yield (
            f"Measured: {measured:,} of the {delivered:,} people delivered{runs}. "
            f"The times leave out those who came {when}."
        )
    else:
        yield f"Nobody was measured: all came {when}."


def _unmeasured_times(config: Config) -> str:
    start, end = measured_window(config)
    times = []
    if config.statistics.warm_up:
        times.append(f"in the warm-up (before {config.time_scale.duration(start)})")
    if config.statistics.cool_down:
        times.append(f"in the cool-down (after {config.time_scale.duration(max(end, 0))})")
    return " or ".join(times)


def summary_text(summary: Summary, config: Config, all_clear: str = ALL_CLEAR) -> str:
    """Returns what a run prints at its end. `all_clear` ends it if there is no violation."""
    floors = Floors.of(config.building.floors)
    parts = [
        _people(summary, config),
        _times(summary, config.time_scale),
        _populations(summary),
        _banks(summary),
        _floors(summary, floors),
        _cars(summary),
        (f"{name}: {value}" for name, value in summary.classic.items()),
    ]
    rules = [violation_text(each, floors) for each in summary.violations] or [all_clear]
    return "\n\n".join(filter(None, [*map("\n".join, parts), *rules]))


def _people(summary: Summary, config: Config) -> Iterator[str]:
    people, rare = summary.people, ("evacuated", "turned_away", "gave_up")
    counts = [f"{n} {key.replace('_', ' ')}" for key, n in people.items() if n or key not in rare]
    yield f"People: {', '.join(counts)}."
    yield from cautions(summary)
    yield from unmeasured([summary], config)
    if people.waiting or people.riding:
        if summary.stalled:
            yield "Stalled: the run ended with people whom nothing was going to serve."
        yield unfinished_text(summary, config.time_scale)
    elif summary.stalled:
        yield "Stalled: nobody was left, but nothing was going to answer a lit button."


def _times(summary: Summary, scale: TimeScale) -> Iterator[str]:
    if not (summary.wait.count or summary.time_to_destination.count):  # walkers have no wait
        return
    yield table_text([f"{scale.singular}s", *summary.wait], time_rows(summary))
    if summary.wait.count:
        over_60, over_90 = summary.long_waits.values()
        yield f"Waits over 60 {scale.unit}: {over_60:.1%}; over 90 {scale.unit}: {over_90:.1%}."
    if not scale.is_discrete:
        worst = summary.worst_5_minutes.items()
        means = [f"mean {name.replace('_', ' ')} {s:.1f} s" for name, s in worst if s is not None]
        yield f"Worst 5 minutes: {'; '.join(means)}."


def time_rows(summary: Summary) -> list[list[Any]]:
    """Returns a row for each of a journey's times: its name, and then its `Figures`."""
    return [[name.replace("_", " "), *summary[name].values()] for name in TIMES]


def _populations(summary: Summary) -> Iterator[str]:
    if rows := population_rows(summary):
        yield table_text(list(rows[0]), [list(row.values()) for row in rows])


def population_rows(summary: Summary) -> list[dict[str, Any]]:
    """Returns each population's cells by their heads, where there are several."""
    rows = [
        {
            "population": name,
            "arrived": each.people.arrived,
            **({"gave up": each.people.gave_up} if summary.people.gave_up else {}),
            "mean wait": each.wait.mean,
            "p95 wait": each.wait.p95,
            "longest wait": each.wait.max,
            "mean time to destination": each.time_to_destination.mean,
        }
        for name, each in summary.populations.items()
    ]
    return rows if len(rows) > 1 else []


def _banks(summary: Summary) -> Iterator[str]:
    if len(summary.banks) < 2:
        return
    rows = [
        [name, bank.wait.count, bank.wait.mean, bank.transit.mean, *map(bank.get, BANK_COLUMNS)]
        for name, bank in summary.banks.items()
    ]
    yield table_text(["bank", "rides", "mean wait", "mean transit", *BANK_COLUMNS.values()], rows)
    yield CAPACITY_NOTE


def _floors(summary: Summary, floors: Floors) -> Iterator[str]:
    if busy := [floor for floor in reversed(summary.floors) if floor.wait.count]:
        rows = [[floors.name(floor.floor), *floor.wait.values()] for floor in busy]
        yield table_text(["wait on floor", *summary.wait], rows)


def _cars(summary: Summary) -> Iterator[str]:
    columns = car_columns(summary)
    rows = ([car.car, *(car[key] for key in columns)] for car in summary.cars)
    yield table_text(["car", *columns.values()], rows)
    if len(summary.cars) > 1 or summary.empty_runs:
        totals = ("starts", "empty_runs", "floors_travelled")
        counts = [f"{n.replace('_', ' ')} {summary[n]:,}" for n in totals if summary[n] is not None]
        yield f"In all: {'; '.join(counts)}."


def car_columns(summary: Summary) -> dict[str, str]:
    """Returns the head for each figure of a car. Only some models have metres and energy."""
    lacking = ("distance", "energy_kwh") if summary.energy_kwh is None else ()
    return {key: head for key, head in _CAR_COLUMNS.items() if key not in lacking}


def violation_text(violation: Violation, floors: Floors) -> str:
    lines = [f"VIOLATION {violation.rule} at {seconds_text(violation.t)} s: {violation.message}."]
    narrator = Narrator(floors)
    lines += [narrated(event["t"], narrator.tell(event)) for event in violation.events]
    return "\n".join(lines)
