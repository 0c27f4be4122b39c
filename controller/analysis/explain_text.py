"""An explanation in words, for the terminal and the report alike."""

from itertools import accumulate, pairwise

from controller.analysis.explain import Explanation
from controller.config.floors import Floors


def duration_text(seconds: float, ticks: bool) -> str:
    return f"{seconds:,.0f} tick{'s' * (seconds != 1)}" if ticks else f"{seconds:,.1f} s"


def headline(explanation: Explanation, floors: Floors, ticks: bool) -> str:
    journey, wait = explanation.journey, duration_text(explanation.wait, ticks)
    trip = f"on floor {floors.name(journey.origin)} for floor {floors.name(journey.destination)}"
    if journey.boarded is None:
        return f"Person {journey.person} was never served, after waiting {wait} {trip}."
    return f"Person {journey.person} waited {wait} {trip}."


def part_rows(explanation: Explanation, ticks: bool) -> list[tuple[str, str]]:
    """The running total is rounded, not each part, so that the printed parts add up too."""
    if not explanation.parts:
        return []
    totals = [0, *accumulate(part.seconds for part in explanation.parts[:-1]), explanation.wait]
    rounded = pairwise(round(total, 0 if ticks else 1) for total in totals)
    rows = []
    for (before, after), (_, cause, cars) in zip(rounded, explanation.parts, strict=True):
        which = f" (car{'s' * (len(cars) > 1)} {', '.join(map(str, cars))})" if cars else ""
        rows.append((duration_text(after - before, ticks), cause + which))
    return rows


def remarks(explanation: Explanation, ticks: bool) -> list[str]:
    """How the journey went on, and whether the statistics count this wait."""
    journey = explanation.journey
    if journey.boarded is None:
        return ["A wait that has not ended is not in the statistics."]
    said = []
    if not explanation.wait:
        how = "took them at once" if ticks else "was there for them when they came"
        said.append(f"Car {journey.car} {how}.")
    if journey.reached is not None:
        total = duration_text(journey.reached - journey.arrived, ticks)
        said.append(f"They reached their floor {total} after they came.")
    else:
        said.append(_UNDELIVERED[journey.outcome])
    if not journey.measured:
        said.append("They came in the warm-up or cool-down, so the statistics leave them out.")
    return said


_UNDELIVERED = {
    "evacuated": "They were evacuated before they reached their floor.",
    "riding": "They were still in a car at the end.",
    "waiting": "They were put out short of their floor, and were waiting again at the end.",
}


def explanation_text(explanation: Explanation, floors: Floors, ticks: bool) -> str:
    arrived, digits = explanation.journey.arrived, 0 if ticks else 2
    story = [f"{'tick' if ticks else 'time':>9}  {'waited':>7}  what happened"]
    story += [
        f"{t:9.{digits}f}  {t - arrived:7.{digits}f}  {text}" for t, text in explanation.notes
    ]
    blocks = [headline(explanation, floors, ticks), "\n".join(story)]
    if rows := part_rows(explanation, ticks):
        rows.append((duration_text(explanation.wait, ticks), "in all"))
        lines = [f"{amount:>12}  {cause}" for amount, cause in rows]
        blocks.append("\n".join(["Where the time went:", *lines]))
    return "\n\n".join([*blocks, "\n".join(remarks(explanation, ticks))])
