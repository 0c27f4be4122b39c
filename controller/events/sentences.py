"""Tells each event as a sentence that a student can follow."""

from typing import Any

from controller.building.site import Site
from controller.config.floors import Floors
from controller.kernel.time import seconds_text
from controller.signals.faults import FAULTS

SENTENCES = {
    "person_arrived": "Person {person} arrives on floor {floor}, bound for floor {destination}.",
    "person_turned_away": "Floor {floor} is still occupied: its next person is turned away.",
    "person_queued": "Person {person} waits on floor {floor} for a ride to floor {destination}.",
    "person_left_queue": "Person {person} leaves the queue on floor {floor}, to go another way.",
    "person_walked": "Person {person} has walked to floor {floor}{reason}.",
    "person_boarded": "Person {person} boards car {car} on floor {floor}.",
    "person_left": "Person {person} leaves car {car} on floor {floor}{reason}.",
    "arrival_scheduled": "The next person on floor {floor} is due at {until}.",
    "arrival_rescheduled": "Floor {floor} is occupied: its next person is put off until {until}.",
    "hall_button_lit": "The {direction} button on floor {floor} lights up.",
    "hall_button_cleared": "The {direction} button on floor {floor} goes dark.",
    "keypads_fitted": "People key in their floor, and are told which car to take.",
    "destination_keyed": "Floor {destination} is keyed in on floor {floor}.",
    "destination_cleared": "A call for floor {destination} on floor {floor} is cleared.",
    "car_button_lit": "Button {floor} in car {car} lights up.",
    "car_button_cleared": "Button {floor} in car {car} goes dark.",
    "call_assigned": "Car {car} is given the {direction} call on floor {floor}.",
    "call_taken_back": "The {direction} call on floor {floor} is taken back from car {car}.",
    "car_held": "The dispatcher holds car {car}.",
    "car_released": "The dispatcher lets car {car} go.",
    "call_passed": "Car {car} passes the {direction} call on floor {floor}: {reason}.",
    "car_departed": "Car {car} leaves floor {floor}, going {direction}.",
    "car_stopped": "Car {car} stops at floor {floor}.",
    "car_halted": "Car {car} halts {position}.",
    "car_moved": "Car {car} moves to floor {floor}.",
    "door_opening": "Car {car} begins to open its door.",
    "door_opened": "The door of car {car} is open.",
    "door_closing": "Car {car} begins to close its door.",
    "door_nudging": "Car {car} sounds its buzzer and nudges its blocked door.",
    "door_closed": "The door of car {car} is closed.",
    "landing_door_opened": "Landing door {car} on floor {floor} is open.",
    "landing_door_closed": "Landing door {car} on floor {floor} is closed.",
    "light_on": "The light for car {car} on floor {floor} comes on.",
    "light_off": "The light for car {car} on floor {floor} goes off.",
    "lantern_lit": "Lantern {car} on floor {floor} shows {direction}; the gong sounds {gongs}.",
    "mode_changed": "Car {car} is now in {mode} mode.",
    "unsafe_command": "Car {car} refuses to {command}: {reason}.",
    "loss_changed": "The wires to the dispatcher now lose {share:.0%} of their packets.",
    "car_state": "Car {car} is {state}.",
    "operator_log": "Car {car}: {action} at floor {floor}; goal {goal}, "
    "inside {inside}, outside {outside}.",
    "controller_connected": "The controller of car {car} connects.",
    "controller_disconnected": "The controller of car {car} is gone, so its motor stops.",
    "motor_set": "Controller {car} sets the motor to {direction}.",
    "lamp_set": "Controller {car} switches the {lamp} lamp {on}.",
    "button_lamp_set": "Controller {car} switches the {button} lamp of floor {floor} {on}.",
    "indicator_set": "Controller {car} shows floor {floor} on the indicator.",
    "button_pressed": "The {button} button of floor {floor} is pressed on panel {car}.",
    "button_read": "Controller {car} reads the {button} button of floor {floor}.",
    "button_released": "The {button} button of floor {floor} is let go on panel {car}.",
    "floor_sensed": "Car {car} is on the sensor of floor {floor}.",
    "floor_left": "Car {car} leaves the sensor of floor {floor}.",
    "command": "> {text}",
    "run_ended": "The run {reason}.",
}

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
    if deck := fields.get("deck"):
        words["car"] = car_text(fields["car"], deck)
    if name in ("fault_started", "fault_ended"):
        fault = FAULTS[fields["kind"]]
        return (fault.begins if name == "fault_started" else fault.ends).format_map(words)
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
