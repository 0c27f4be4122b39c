"""The rules stays_in_shaft, finds_floor, door_only_at_rest and indicator."""

from collections.abc import Iterator
from math import inf

from controller.lab.rules.check import Breach, Check, PendingBreach
from controller.lab.rules.facts import CarFacts
from controller.trace import events as ev

OVERLAP_S = 0.1  # the door and the motor may be commanded in either order
FINDING_S = 4  # for each floor, since it may go all the way down first
INDICATOR_S = 1


class MotionCheck(Check):
    def on_unsafe_command(self, event: ev.UnsafeCommand) -> None:
        floor = self.facts.name(self.facts.cars[event.car].last_floor or 1)
        expected = "the motor is stopped at the end floors"
        happened = f"the car was driven past floor {floor}, and out of the shaft"
        self.report(Breach("stays_in_shaft", event.car, expected, happened))

    def pending(self) -> Iterator[PendingBreach]:
        for car in self.facts.connected():
            if car.door and (car.motor or not car.floor):
                where = "with the motor on" if car.motor else "between floors"
                expected = "the door is open only at a floor, with the motor off"
                happened = f"the door lamp was lit {where}"
                breach = Breach("door_only_at_rest", car.number, expected, happened)
                yield PendingBreach(breach, OVERLAP_S, car.ready_at)
            yield from self._finding_a_floor(car)
            # A program may be slow to start, and is surely running only when it has seen a press.
            if car.was_called and car.last_floor and car.indicator != car.last_floor:
                yield self._wrong_indicator(car, car.last_floor)

    def _finding_a_floor(self, car: CarFacts) -> Iterator[PendingBreach]:
        facts, timeout = self.facts, FINDING_S * self.facts.floors
        never_stopped = car.fault_changed_at["stop"] < car.connected_at
        if car.ready_at == inf and never_stopped and not (car.faults or car.out_of_shaft):
            expected = "at the start, the car goes to a floor and stops"
            happened = f"it had not come to rest at a floor after {timeout} s"
            breach = Breach("finds_floor", car.number, expected, happened)
            yield PendingBreach(breach, timeout, facts.changed_at)

    def _wrong_indicator(self, car: CarFacts, floor: int) -> PendingBreach:
        name = self.facts.name
        expected = f"the indicator shows floor {name(floor)}, the last that the car was at"
        happened = "the indicator was never set"
        if car.indicator:
            happened = f"the indicator showed floor {name(car.indicator)}"
        breach = Breach("indicator", car.number, expected, happened, self.facts.ttk4235)
        return PendingBreach(breach, INDICATOR_S, car.ready_at)
