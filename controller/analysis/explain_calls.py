"""Which car has which hall call, as far as the events tell."""

from typing import NamedTuple

from controller.analysis.statistics import Journey
from controller.building.modes import BY_NAME
from controller.trace import events as ev


class Wish(NamedTuple):
    floor: int
    direction: ev.Direction
    destination: int | None = None  # if it is keyed in


class Holder(NamedTuple):
    car: int
    since: float


def direction_of(origin: int, destination: int) -> ev.Direction:
    return "up" if destination > origin else "down"


def refuses_calls(mode: str) -> bool:
    return mode not in BY_NAME or BY_NAME[mode].refuses_hall_calls


def loses_calls(mode: str) -> bool:
    """No event says that a call is taken from a car; it follows from the car's mode."""
    return refuses_calls(mode) or mode == "isolated"


class CallBook:
    """An answered call keeps its car until it is made again: that is the car that came."""

    def __init__(self) -> None:
        self.holders: dict[Wish, Holder] = {}
        self.keypads = False
        self._keyed: dict[int, Wish] = {}

    def wish_of(self, journey: Journey) -> Wish:
        direction = direction_of(journey.origin, journey.destination)
        return Wish(journey.origin, direction, journey.destination if self.keypads else None)

    def wish_behind(self, event: ev.CallAssigned | ev.CallPassed) -> Wish:
        return self._keyed.get(event.call, Wish(event.floor, event.direction))

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self.holders.pop(Wish(event.floor, event.direction), None)

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        direction = direction_of(event.floor, event.destination)
        wish = self._keyed[event.call] = Wish(event.floor, direction, event.destination)
        self.holders.pop(wish, None)
        self.keypads = True

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        self.holders[self.wish_behind(event)] = Holder(event.car, event.t)

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        if loses_calls(event.mode):
            self.holders = {w: held for w, held in self.holders.items() if held.car != event.car}

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.kind == "crash":  # the new dispatcher starts with nothing assigned
            self.holders.clear()
