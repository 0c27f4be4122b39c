"""Puts an explanation in words, for the terminal and the report alike."""

from itertools import accumulate, pairwise

from controller.building.floors import Floors
from controller.config.models import TimeScale
from controller.observe.explain.explanation import Account, Explanation, TraceEnd
from controller.observe.statistics.journey import Journey


def headline(explanation: Explanation, floors: Floors, scale: TimeScale) -> str:
    journey, wait = explanation.journey, explanation.wait
    who, time = _who(journey), scale.duration(explanation.seconds)
    trip = _trip(explanation, floors)
    if _gave_up(explanation):
        more = "" if wait is journey.waits[0] else " more"
        return f"{who} gave up after waiting {time}{more} {trip}."
    if wait.ended is None and explanation.trace_end == "live":
        return f"{who} has waited {time} so far, {trip}."
    if wait.ended is None and explanation.trace_end == "cut":
        return f"{who} was still waiting where the trace ends, after {time} {trip}."
    if wait is not journey.waits[0]:
        unserved = ", and no car took them" if wait.ended is None else ""
        how = "was put out" if explanation.put_out_before else "changed cars"
        return f"{who} {how} and waited {time} more {trip}{unserved}."
    if wait.ended is None:
        return f"{who} was never served, after waiting {time} {trip}."
    return f"{who} waited {time} {trip}."


def person_text(person: int, population: str | None) -> str:
    return f"Person {person} ({population})" if population else f"Person {person}"


def _who(journey: Journey) -> str:
    return person_text(journey.person, journey.population)


def _gave_up(explanation: Explanation) -> bool:
    journey = explanation.journey
    return journey.outcome == "gave_up" and explanation.wait is journey.waits[-1]


def _trip(explanation: Explanation, floors: Floors) -> str:
    ride, goal = explanation.ride, explanation.journey.destination
    bank = f"bank {ride.bank} to " if ride.named else ""
    further = "" if ride.destination == goal else f", on the way to floor {floors.name(goal)}"
    ends = f"on floor {floors.name(ride.origin)} for {bank}floor {floors.name(ride.destination)}"
    return ends + further


def part_rows(explanation: Explanation, scale: TimeScale) -> list[tuple[str, str]]:
    """Returns each part's time and cause. The running total is rounded, so that they add up."""
    if not explanation.parts:
        return []
    totals = [0, *accumulate(part.seconds for part in explanation.parts[:-1]), explanation.seconds]
    rounded = pairwise(round(total, scale.digits) for total in totals)
    rows = []
    for (before, after), (_, cause, cars) in zip(rounded, explanation.parts, strict=True):
        noun = "cars" if len(cars) > 1 else "car"
        which = f" ({noun} {', '.join(map(str, cars))})" if cars else ""
        rows.append((scale.duration(after - before), cause + which))
    return rows


def remarks(explanation: Explanation, scale: TimeScale) -> list[str]:
    """Returns how the journey went on, and whether the statistics count this wait."""
    journey, wait = explanation.journey, explanation.wait
    if wait.ended is None:
        return ["The summary leaves out a wait that has not ended."]
    if wait.car is None and not _gave_up(explanation):
        return ["They went on foot instead.", *_outcome(journey, explanation.trace_end, scale)]
    if wait.car is None:
        return _outcome(journey, explanation.trace_end, scale)
    if wait.boarded is None:
        return [f"Car {wait.car} has opened for them. The statistics count a wait on boarding."]
    said = []
    if not explanation.seconds:
        how = "took them at once" if scale.is_discrete else "was there for them when they came"
        said.append(f"Car {wait.car} {how}.")
    if explanation.put_out_after:
        return [*said, "They were put out short of their floor, and waited again."]
    if wait is not journey.waits[-1]:
        return [*said, "After this ride they changed cars."]
    if len(journey.waits) > 1:
        total = scale.duration(journey.total_wait(wait.ended))
        said.append(f"Their {len(journey.waits)} waits came to {total}.")
    return [*said, *_outcome(journey, explanation.trace_end, scale)]


def _outcome(journey: Journey, trace_end: TraceEnd, scale: TimeScale) -> list[str]:
    said = []
    if journey.reached is not None:
        total = scale.duration(journey.reached - journey.arrived)
        said.append(f"They reached their floor {total} after they came.")
    elif journey.left is None:
        where = "in a car" if journey.outcome == "riding" else "on foot"
        live = trace_end == "live"
        said.append(f"They are {where} now." if live else f"They were still {where} at the end.")
    elif journey.outcome == "gave_up":
        said.append("Their patience ran out, and they left. The wait counts up to then.")
    else:
        said.append("They were evacuated before they reached their floor.")
    if not journey.measured:
        said.append("They came in the warm-up or cool-down, so the statistics leave them out.")
    return said


def explanation_text(explanation: Explanation, floors: Floors, scale: TimeScale) -> str:
    arrived, digits = explanation.wait.began, 2 * scale.digits
    story = [f"{scale.heading:>9}  {'waited':>7}  what happened"]
    story += [
        f"{t:9.{digits}f}  {t - arrived:7.{digits}f}  {text}" for t, text in explanation.notes
    ]
    blocks = [headline(explanation, floors, scale), "\n".join(story)]
    if rows := part_rows(explanation, scale):
        rows.append((scale.duration(explanation.seconds), "in all"))
        lines = [f"{amount:>12}  {cause}" for amount, cause in rows]
        blocks.append("\n".join(["Where the time went:", *lines]))
    return "\n\n".join([*blocks, "\n".join(remarks(explanation, scale))])


def account_text(account: Account, floors: Floors, scale: TimeScale) -> str:
    """Returns their way, where it can be more than one ride; and then each wait."""
    journey, blocks = account.journey, []
    if account.way:
        origin, destination = floors.name(journey.origin), floors.name(journey.destination)
        blocks.append(f"{_who(journey)} came to floor {origin} for floor {destination}.")
        rows = [f"{began:9.2f}  {seconds:7.2f}  {text}" for began, seconds, text in account.way]
        blocks.append("\n".join([f"{'time':>9}  {'took':>7}  their way", *rows]))
    blocks += [explanation_text(each, floors, scale) for each in account.waits]
    if not account.waits:
        said = [] if journey.left is None else ["They never waited for a car."]
        blocks.append("\n".join([*said, *_outcome(journey, account.trace_end, scale)]))
    return "\n\n".join(blocks)
