"""The summary in words and tables."""

import io
from collections.abc import Iterable, Sequence

from controller.analysis.figures import Summary, Violation
from controller.analysis.statistics import TIMES
from controller.config.floors import Floors
from controller.kernel.time import seconds_text
from controller.trace.sentences import sentence

SATURATED = (
    "Saturated: people came faster than the cars could take them, "
    "so the times mostly tell how long the run was."
)


def table_text(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for index, head in enumerate(heads):
        table.add_column(head, justify="right" if index else "left")
    for row in rows:
        table.add_row(*map(cell_text, row))
    text = io.StringIO()
    Console(file=text, width=1000, markup=False, emoji=False, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def cell_text(value: object) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


def summary_text(summary: Summary, floors: Floors) -> str:
    people = summary.people
    counts = [f"{count} {what}" for what, count in people.items() if count or what != "evacuated"]
    parts = [f"People: {', '.join(counts)}."]
    if summary.saturated:
        parts[0] += f"\n{SATURATED}"
    if summary.stalled:
        parts[0] += "\nStalled: the run ended with people or calls that nothing was going to serve."
    if people.waiting or people.riding:
        parts[0] += "\nA time that has not ended yet is not in the figures below."
    if people.delivered and not summary.wait.count:
        parts[0] += "\nNobody was measured: all came during statistics.warm_up or cool_down."
    if summary.wait.count:
        rows = [[name.replace("_", " "), *summary[name].values()] for name in TIMES]
        over_60, over_90 = summary.long_waits.values()
        parts.append(
            table_text(["seconds", *summary.wait], rows)
            + f"\nWaits over 60 s: {over_60:.1%}; over 90 s: {over_90:.1%}."
        )
        busy = [floor for floor in reversed(summary.floors) if floor.wait.count]
        rows = [[floors.name(floor.floor), *floor.wait.values()] for floor in busy]
        parts.append(table_text(["wait on floor", *summary.wait], rows))
    heads = {"car": "car", "starts": "starts", "floors_travelled": "floors", "distance": "metres"}
    heads |= {"people": "people", "mean_load": "mean load", "max_load": "max load"}
    heads |= {"energy_kwh": "kWh"}
    if summary.energy_kwh is None:
        del heads["distance"], heads["energy_kwh"]
    parts.append(table_text(list(heads.values()), ([c[k] for k in heads] for c in summary.cars)))
    if summary.classic:
        parts.append("\n".join(f"{name}: {value}" for name, value in summary.classic.items()))
    parts += [violation_text(each, floors) for each in summary.violations] or [
        "No rule was broken."
    ]
    return "\n\n".join(parts)


def violation_text(violation: Violation, floors: Floors) -> str:
    lines = [f"VIOLATION {violation.rule} at {seconds_text(violation.t)} s: {violation.message}."]
    lines += [f"{event['t']:9.2f}  {sentence(event, floors)}" for event in violation.events]
    return "\n".join(lines)
