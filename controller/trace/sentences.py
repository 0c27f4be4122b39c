"""Each event as a sentence that a student can follow."""

from typing import Any

from controller.config.floors import Floors
from controller.kernel.time import seconds_text

SENTENCES = {
    "person_arrived": "Person {person} arrives on floor {floor}, bound for floor {destination}.",
    "person_boarded": "Person {person} boards car {car} on floor {floor}.",
    "person_left": "Person {person} leaves car {car} on floor {floor}{reason}.",
    "arrival_scheduled": "The next person on floor {floor} is due at {until}.",
    "arrival_rescheduled": "Floor {floor} is occupied: its next person is put off until {until}.",
    "hall_button_lit": "The {direction} button on floor {floor} lights up.",
    "hall_button_cleared": "The {direction} button on floor {floor} goes dark.",
    "destination_keyed": "Floor {destination} is keyed in on floor {floor}.",
    "car_button_lit": "Button {floor} in car {car} lights up.",
    "car_button_cleared": "Button {floor} in car {car} goes dark.",
    "call_assigned": "Car {car} is given the {direction} call on floor {floor}.",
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
    "car_state": "Car {car} is {state}.",
    "operator_log": "Car {car}: {action} at floor {floor}; goal {goal}, "
    "inside {inside}, outside {outside}.",
    "command": "> {text}",
    "run_ended": "The run {reason}.",
}

FAULTS = {
    "obstruct": (
        "Something blocks the doorway of car {car}.",
        "The doorway of car {car} is clear.",
    ),
    "overload": ("Car {car} is loaded too heavily.", "The extra weight leaves car {car}."),
    "stop": ("The emergency stop of car {car} is pressed.", "The stop of car {car} is released."),
    "breakdown": ("The drive of car {car} breaks down.", "The drive of car {car} is repaired."),
    "unplug": ("Car {car} is cut off from the dispatcher.", "Car {car} is connected again."),
    "withdraw": ("Car {car} is withdrawn from service.", "Car {car} is no longer withdrawn."),
    "independent": ("Car {car} is keyed to independent service.", "Car {car} is keyed back."),
    "crash": ("The dispatcher crashes.", "The dispatcher restarts."),
    "fire": ("The fire alarm sounds: cars are recalled to floor {floor}.", "The alarm is reset."),
    "outage": ("The mains power fails.", "The mains power is back."),
}

REASONS = {
    "delivered": "",
    "put_out": ", put out short of their floor",
    "evacuated": " and is evacuated",
    "full": "it is full",
    "other_direction": "it is going the other way",
    "other_car": "another car has that call",
    "unassigned": "no car has that call yet",
    "fault": "it has a fault",
    "mode": "it is not in normal service",
    "finished": "is over",
    "stalled": "ends with people or calls that nothing will serve",
    "quit": "ends on request",
    "interrupted": "is interrupted",
    "bad_input": "ends at a wrong console line",
    "plugin_failed": "ends because a plug-in failed",
}


def position_text(position: float, floors: Floors) -> str:
    below = int(position)
    if below == position:
        return f"at floor {floors.name(below)}"
    return f"between floors {floors.name(below)} and {floors.name(below + 1)}"


def sentence(fields: dict[str, Any], floors: Floors) -> str:
    """`fields` is an event as a dict, with its name under `event`."""
    words = {key: _in_words(key, value, floors) for key, value in fields.items()}
    name = fields["event"]
    if name in ("fault_started", "fault_ended"):
        return FAULTS[fields["kind"]][name == "fault_ended"].format_map(words)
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
        case "gongs":
            return "once" if value == 1 else "twice"
    return value
