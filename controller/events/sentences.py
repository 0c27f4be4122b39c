"""Tells each event as a sentence that a student can follow."""

from typing import Any

from controller.building.floors import Floors
from controller.building.site import Site
from controller.events.types import SENTENCES
from controller.kernel.time import seconds_text
from controller.signals.faults import FAULTS

# In place of `arrival_rescheduled`, which comes every second with a time that then proves false.
PUT_OFF = "Floor {} is occupied: its next person is put off until there is room."

REASONS = {
    "delivered": "",
    "transfer": ", with further to go",
    "put_out": ", put out short of their floor",
    "evacuated": " and is evacuated",
    "full": "it is full",
    "other_direction": "it is going the other way",
    "other_car": "another car has that call",
    "unassigned": "no car has that call yet",
    "late_order": "the order to stop has not reached it in time",
    "fault": "it has a fault",
    "mode": "it is not in normal service",
    "finished": "is over",
    "stalled": "ends with people or calls that nothing will serve",
    "quit": "ends on request",
    "interrupted": "is interrupted",
    "bad_input": "ends at a wrong console line",
    "plugin_failed": "ends because a plug-in failed",
}


def untold_events(site: Site) -> frozenset[str]:
    """Returns the names of the events that are for the record, and that no narration tells."""
    names = frozenset(("keypads_fitted", "destination_cleared", "person_turned_away"))
    # Where every journey is one ride, a person's arrival has said it all.
    return names if site.has_legs else names | {"person_queued"}


def position_text(position: float, floors: Floors) -> str:
    below = int(position)
    if below == position:
        return f"at floor {floors.name(below)}"
    return f"between floors {floors.name(below)} and {floors.name(below + 1)}"


def mode_text(mode: str) -> str:
    return f"in {mode.replace('_', ' ')} mode"


def car_text(car: int, deck: int | None) -> str:
    return f"{car} ({'lower' if deck == 1 else 'upper'} deck)" if deck else str(car)


class Narrator:
    """Tells events in order. It remembers halts, as a restart's event names only the last floor."""

    def __init__(self, floors: Floors) -> None:
        self._floors = floors
        self._halts: dict[int, float] = {}  # where each halted car is

    def tell(self, fields: dict[str, Any]) -> str:
        if fields["event"] == "car_halted":
            self._halts[fields["car"]] = fields["position"]
        elif fields["event"] == "car_departed" and fields["car"] in self._halts:
            where = position_text(self._halts.pop(fields["car"]), self._floors)
            return f"Car {fields['car']} starts again {where}, going {fields['direction']}."
        return sentence(fields, self._floors)


def sentence(fields: dict[str, Any], floors: Floors) -> str:
    """Returns the sentence for an event, which is given as its `_asdict()`."""
    words = {key: _in_words(key, value, floors) for key, value in fields.items()}
    name = fields["event"]
    if "floor" in fields and (bank := fields.get("bank")):
        words["floor"] += f" (bank {bank})"
    if "person" in fields and (population := fields.get("population")):
        words["person"] = f"{fields['person']} ({population})"
    if deck := fields.get("deck"):
        words["car"] = car_text(fields["car"], deck)
    if name in ("fault_started", "fault_ended"):
        fault = FAULTS[fields["kind"]]
        words["fault"] = (fault.begins if name == "fault_started" else fault.ends).format_map(words)
    return SENTENCES[name].format_map(words)


def _in_words(key: str, value: Any, floors: Floors) -> Any:
    match key:
        case "floor" | "destination" | "goal" if value is not None:
            return floors.name(value)
        case "inside" | "outside":
            return f"[{', '.join(map(floors.name, value))}]"
        case "position":
            return position_text(value, floors)
        case "until":
            return seconds_text(value)
        case "reason":
            return REASONS.get(value, value)
        case "mode" | "action":
            return value.replace("_", " ")
        case "on":
            return "on" if value else "off"
        case "direction":
            return value or "stop"
        case "gongs":
            return "once" if value == 1 else "twice"
    return value
