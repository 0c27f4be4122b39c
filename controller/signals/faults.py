"""Every fault and key switch.

The console word, its help, the wiring, the narration and the fuzzer's draws all follow from a row.
"""

from dataclasses import dataclass
from typing import Final, Literal


@dataclass(frozen=True)
class FaultKind:
    word: str
    wired_to: Literal["car", "dispatcher", "generator", "cars and floors"]
    help: str
    begins: str  # the narration
    ends: str
    mode: str | None = None  # for a plain switch in a car: the mode that it turns on
    takes_floor: bool = False

    @property
    def of_one_car(self) -> bool:
        return self.wired_to == "car"


_ROWS: Final = (
    FaultKind(
        "obstruct",
        "car",
        help="block the doorway",
        begins="Something blocks the doorway of car {car}.",
        ends="The doorway of car {car} is clear.",
    ),
    FaultKind(
        "overload",
        "car",
        help="put too much weight in the car",
        begins="Car {car} is loaded too heavily.",
        ends="The extra weight leaves car {car}.",
    ),
    FaultKind(
        "stop",
        "car",
        help="emergency stop",
        begins="The emergency stop of car {car} is pressed.",
        ends="The stop of car {car} is released.",
        mode="emergency_stop",
    ),
    FaultKind(
        "breakdown",
        "car",
        help="a dead drive",
        begins="The drive of car {car} breaks down.",
        ends="The drive of car {car} is repaired.",
    ),
    FaultKind(
        "unplug",
        "car",
        help="cut the car off from the dispatcher",
        begins="Car {car} is cut off from the network.",
        ends="Car {car} is connected again.",
    ),
    FaultKind(
        "withdraw",
        "car",
        help="take the car out of service",
        begins="Car {car} is withdrawn from service.",
        ends="Car {car} is no longer withdrawn.",
        mode="withdrawn",
    ),
    FaultKind(
        "independent",
        "car",
        help="independent service",
        begins="Car {car} is keyed to independent service.",
        ends="Car {car} is keyed back.",
        mode="independent",
    ),
    FaultKind(
        "crash",
        "dispatcher",
        help="a dead dispatcher",
        begins="The dispatcher crashes.",
        ends="The dispatcher restarts.",
    ),
    FaultKind(
        "fire",
        "cars and floors",
        help="fire recall, with the alarm at floor F",
        begins="The fire alarm sounds: cars are recalled to floor {floor}.",
        ends="The alarm is reset.",
        takes_floor=True,
    ),
    FaultKind(
        "outage",
        "generator",
        help="emergency power",
        begins="The mains power fails.",
        ends="The mains power is back.",
    ),
)
FAULTS: Final = {fault.word: fault for fault in _ROWS}
