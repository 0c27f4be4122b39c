"""Checks stays_in_shaft, finds_floor, door_only_at_rest, indicator, door_time and obstruction."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

from controller.events import types as ev
from controller.lab.rules import Breach, Check, PendingBreach
from controller.lab.rules.facts import CarFacts

OVERLAP_S = 0.1  # the door and the motor may be commanded in either order
FINDING_S = 4  # for each floor, since it may go all the way down first
INDICATOR_S = 1
SHORTEST_S, LONGEST_S = 2.8, 3.5  # that a door stays open
LATE_OBSTRUCTION_S = 0.15  # one that comes later than this before the door closes may be missed
WHOLE_SECONDS_S = 1.95  # a timer in whole seconds gives from here up to 3
STUCK_S = 8  # a door that is open for so long is waiting for something
STUCK_DOOR = "a stuck door"  # a symptom
IDLE_S = 0.5
# A door that closes too soon after these may be explained by another rule.
_SYMPTOMS = {"the stop button was let go": "door_time", "the obstruction cleared": "obstruction"}


class MotionCheck(Check):
    """The car finds a floor, stays in its shaft, and shows where it is."""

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
        breach = Breach("indicator", car.number, expected, happened, self.facts.ttk4235, minor=True)
        return PendingBreach(breach, INDICATOR_S, car.ready_at)


@dataclass(eq=False)
class DoorCheck(Check):
    """The door stays open for its time, and for as long as it is obstructed."""

    _stuck_at: dict[int, float] = field(default_factory=dict)  # by car: when it would count as that

    def on_lamp_set(self, event: ev.LampSet) -> None:
        facts, car = self.facts, self.facts.cars[event.car]
        if event.lamp == "door" and event.on:
            self._stuck_at.pop(car.number, None)
        if event.lamp != "door" or event.on or not facts.is_judged(car):
            return
        obstructed, changed_at = "obstruct" in car.faults, car.fault_changed_at
        expected = "an open door stays open while the obstruction switch is on"
        if obstructed and changed_at["obstruct"] >= self._stuck_at.get(car.number, inf):
            happened = (
                "the door stayed open while the switch was off, and closed when it was on: "
                "it is read the wrong way round"
            )
            self.report(Breach("obstruction", car.number, expected, happened, explains=STUCK_DOOR))
        elif obstructed and changed_at["obstruct"] < event.t - LATE_OBSTRUCTION_S:
            happened = "the door closed while it was obstructed"
            self.report(Breach("obstruction", car.number, expected, happened, minor=True))
        if car.opened_at < car.ready_at or not car.door_floor:
            return
        starts = {("door_time", "it opened"): car.opened_at}
        if facts.ttk4235 and not obstructed:
            starts["door_time", "the obstruction cleared"] = changed_at["obstruct"]
        if facts.ttk4235 and "stop" not in car.faults:
            starts["stop_button", "the stop button was let go"] = changed_at["stop"]
        (rule, since), start = max(starts.items(), key=lambda pair: pair[1])
        if (length := event.t - start) < SHORTEST_S:
            happened = f"the door closed {length:.2f} s after {since}"
            if length >= WHOLE_SECONDS_S:
                happened += " (a timer that counts whole seconds gives 2 to 3 s)"
            expected = f"the door stays open for 3 s after {since}"
            symptom = _SYMPTOMS.get(since)
            self.report(Breach(rule, car.number, expected, happened, symptom=symptom, minor=True))

    def pending(self) -> Iterator[PendingBreach]:
        facts = self.facts
        for car in facts.connected():
            # Late news of a press may hold the door, with no lamp to show for it.
            if car.door and car.door_floor and not (car.faults or facts.bad_network):
                yield from self._open_too_long(car, car.door_floor)
            is_called = any(call.floor != car.floor for call in car.lamps)
            stands = not (car.door or car.motor)
            if facts.ttk4235 and car.faults == {"obstruct"} and is_called and stands:
                expected = "with the door closed, the obstruction switch does nothing"
                happened = "the car stood still, with calls to serve, while the switch was on"
                breach = Breach("obstruction", car.number, expected, happened, True, "service")
                yield PendingBreach(breach, IDLE_S, car.ready_at)

    def _open_too_long(self, car: CarFacts, floor: int) -> Iterator[PendingBreach]:
        facts = self.facts
        turns = [facts.unlit_at[call] for call in car.calls_at(floor) if call.button != "cab"]
        start = max(
            car.ready_at,
            facts.changed_at,
            facts.last_press_at(car, floor) + facts.spreading_s,
            *turns,
        )
        self._stuck_at[car.number] = max(start, car.opened_at) + STUCK_S
        for limit in (LONGEST_S, STUCK_S):
            expected, minor = "the door closes after 3 s", limit < STUCK_S
            happened = f"the door stayed open for over {limit} s with nothing to hold it"
            breach = Breach("door_time", car.number, expected, happened, True, STUCK_DOOR, minor)
            yield PendingBreach(breach, limit, start, tells_time=True)
