"""A car's modes, highest priority first. The diagram in docs/faults.md is made from this table.

Several can apply at once. The first names the car's mode and decides what it is trying to do;
the restrictions of all of them hold. So every combination is defined.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Final


@dataclass(frozen=True)
class Mode:
    name: str
    when: str
    # Restrictions, which add up.
    halts: bool = False  # the drive stops at once, between floors too
    stands: bool = False  # no run starts
    holds_open: bool = False
    empties: bool = False  # riders are put out at whatever landing the car is at
    cancels_calls: bool = False
    refuses_car_calls: bool = False
    refuses_hall_calls: bool = True
    refuses_people: bool = True  # nobody may board
    # Aims, which only the first mode has.
    recalls: bool = False  # non-stop to the refuge floor
    waits_open: bool = False

    fault: bool = False  # not somebody's decision; it only chooses the reason in `call_passed`


_SERVES: Final = {"refuses_hall_calls": False, "refuses_people": False}
MODES: Final = (
    Mode("emergency_stop", "the stop switch is on", halts=True, stands=True, fault=True),
    Mode("broken", "the drive is dead", halts=True, stands=True, empties=True, fault=True),
    Mode("no_power", "the generator is with another car", halts=True, stands=True, fault=True),
    Mode("overloaded", "too much weight at a landing", stands=True, holds_open=True, fault=True),
    Mode("nudging", "the doorway has been blocked for 20 s", fault=True),
    Mode(
        "fire_recall", "the alarm is on", cancels_calls=True, refuses_car_calls=True, recalls=True
    ),
    Mode("power_return", "the mains have failed", refuses_car_calls=True, recalls=True),
    Mode("releveling", "it was halted between floors", fault=True),
    Mode("independent", "its key switch is on", waits_open=True),
    Mode("withdrawn", "it is taken out of service", refuses_car_calls=True),
    Mode("held", "its door is still being held after 20 s", refuses_people=False),
    Mode("isolated", "the dispatcher is silent", fault=True, **_SERVES),
    Mode("emergency_power", "it is the one car on the generator", **_SERVES),
    Mode("normal", "none of these", **_SERVES),
)
BY_NAME: Final = {mode.name: mode for mode in MODES}
NORMAL: Final = BY_NAME["normal"]

RESTRICTIONS: Final = (
    *("halts", "stands", "holds_open", "empties"),
    *("cancels_calls", "refuses_car_calls", "refuses_hall_calls", "refuses_people"),
)


@cache
def combine(names: frozenset[str]) -> Mode:
    if not names:
        return NORMAL
    active = sorted((BY_NAME[name] for name in names), key=MODES.index)
    restricted = {name: any(getattr(mode, name) for mode in active) for name in RESTRICTIONS}
    return replace(active[0], **restricted)  # type: ignore[arg-type]
