"""Draw who serves what: banks, unlike cars, double decks and walks. The simplest comes first."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from controller.config.site import Site
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.studies.fuzz.choices import Choices

T = TypeVar("T")
Settings = dict[str, Any]  # by dotted key

BANK_NAMES = ("a", "b", "c")
BANK_COUNTS = [0, 0, 0, 1, 1, 2, 2, 3]  # 0 is the plain building, without [banks]
# A car's own times. Each goes with any value that the other keys are drawn with.
CAR_KEYS: dict[str, list[float]] = {
    "elevators.start_delay": [0, 2],
    "elevators.levelling_delay": [0, 1],
    "doors.closing": [3, 0.5],
    "doors.closing_delay": [0, 2],
    "doors.transfer": [1, 2],
}


def _parts(whole: Sequence[T]) -> list[Sequence[T]]:
    """Of a building's floors, what a bank may serve; and of a bank's, what a car may."""
    middle = len(whole) // 2
    return [
        whole,
        whole[1:],
        whole[:-1],
        whole[: middle + 1],  # a low zone
        [whole[0], *whole[middle:]],  # an express zone
        whole[middle:],  # from a sky lobby
        [whole[0], whole[middle]],  # a shuttle
        whole[::2],
    ]


def draw_banks(choices: Choices, floors: Sequence[str], overrides: Mapping[str, Any]) -> Settings:
    """No bank has a key of its own that the user has set for all."""
    settings: Settings = {}
    for name in BANK_NAMES[: choices.pick("banks", BANK_COUNTS)]:
        own = _bank(choices, name, floors)
        settings |= {f"banks.{name}.{key}": own[key] for key in own if key not in overrides}
    if settings:
        settings["building.transfer_time"] = choices.pick("transfer time", [0, 0, 4])
        settings["building.deck_walk"] = choices.pick("deck walk", [0, 5, 100])
    return settings


def _bank(choices: Choices, name: str, floors: Sequence[str]) -> Settings:
    def pick(what: str, options: Sequence[Any]) -> Any:
        return choices.pick(f"bank {name}: {what}", options)

    decks = pick("decks", [1, 1, 2] if len(floors) >= 4 else [1])
    places = [floors[start : start + decks] for start in range(0, len(floors) - decks + 1, decks)]
    places = _at_least_two(pick("serves", _parts(places)), places)
    cars = range(pick("cars", [1, 2, 2, 3]))
    settings = {"serves": _flat(places), "elevators.decks": decks, "elevators.count": len(cars)}
    if pick("unlike floors", [False, True]):
        own = [_at_least_two(pick(f"serves {car}", _parts(places)), places) for car in cars]
        settings["elevators.serves"] = list(map(_flat, own))
    if pick("unlike times", [False, True]):
        for key, values in CAR_KEYS.items():
            settings[key] = [pick(f"{key} {car}", values) for car in cars]
    if algorithm := pick("algorithm", [None, None, None, *DISPATCHERS]):
        settings["dispatch.algorithm"] = algorithm
    return settings


def _at_least_two(part: Sequence[T], whole: Sequence[T]) -> list[T]:
    return list(part if len(part) > 1 else whole)


def _flat(places: Sequence[Sequence[str]]) -> list[str]:
    return [floor for place in places for floor in place]


def draw_walks(choices: Choices, site: Site) -> list[Settings]:
    """Stairs to wherever the cars do not lead, and perhaps to somewhere that they do."""
    walks, joined = [], set(site.reachable_from(1))
    for low, high in pairwise(site.floor_numbers):
        if high not in joined or choices.pick(f"stairs {low}", [False] * 11 + [True]):
            seconds = choices.pick(f"walk {low}", [0, 5, 30])
            walks.append({"between": [*map(site.floors.name, (low, high))], "seconds": seconds})
            joined.update(site.reachable_from(high))
    return walks
