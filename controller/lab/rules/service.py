"""Checks service, no_needless_stop and stop_button.

The rules takeover, recovery and network are service in spite of a fault.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.events import types as ev
from controller.lab.rules import AT_ONCE_S, Breach, Check, PendingBreach
from controller.lab.rules.facts import NOTICE_S, RESTART_S, CarFacts, LabCall
from controller.lab.rules.lamps import SLACK_S

SERVICE_S, FOR_FLOORS = 60, 4  # a taller building gets more, in proportion
TAKEOVER_WARNING_S, TAKEOVER_S = 10, 30

_EXPECTED = {
    "service": "every lit lamp is answered",
    "network": "no call is lost, though packets are or a car is cut off",
    "recovery": "the car goes on by itself when its motor or its program is back",
    "stop_button": "after the stop button, the car serves new calls",
    "takeover": "another car answers the hall calls of one that cannot",
}

PAUSE_S = 0.2  # a shorter one at a floor is no stop
ARRIVING_S = 1  # a door that opens this soon after the car came is why it stopped

_WHILE_HELD = "the stop button halts the car, lights its lamp, deletes all calls and takes none"


@dataclass(eq=False)
class ServiceCheck(Check):
    """Every lit lamp is answered in time."""

    _held_at: float = 0  # when a press last kept a door open, which others must wait for
    _killed: bool = False

    def on_command(self, event: ev.CommandGiven) -> None:
        self._killed |= event.text.startswith(("kill", "restart"))

    def on_button_pressed(self, event: ev.PanelButton) -> None:
        if self.facts.last_open(event.floor) == event.t:
            self._held_at = event.t

    def on_floor_left(self, event: ev.CarAtFloor) -> None:
        facts, car = self.facts, self.facts.cars[event.car]
        passes = car.motor == car.came and car.opened_at < car.arrived_at
        if not (passes and car.ready_at < car.arrived_at):
            return
        for call in car.calls_at(event.floor):
            in_time = car.lamps.get(call, event.t) < car.arrived_at - NOTICE_S
            is_its_own = bool(call.car)  # a hall call may be another car's
            if in_time and (is_its_own or (call.button == car.motor and not facts.several)):
                expected = "a car stops for its cab calls, and for hall calls in its own direction"
                happened = f"it went {car.motor} past {facts.lamp_text(call)}, which was lit"
                self.report(
                    Breach("service", car.number, expected, happened, is_its_own, minor=True)
                )

    def pending(self) -> Iterator[PendingBreach]:
        facts = self.facts
        healthy = [car for car in facts.cars.values() if facts.is_healthy(car)]
        longer = max(1, facts.floors / FOR_FLOORS)
        start = max(facts.changed_at, self._held_at)
        for car in healthy:
            for call in car.lamps:
                rule = "network" if facts.bad_network else car.recovering or "service"
                if len(healthy) < len(facts.cars) and not (call.car or facts.bad_network):
                    rule = "takeover"
                    # A car that is stopping for other calls has not failed to take over.
                    busy_until = max(start, *(each.opened_at for each in healthy))
                    limits = TAKEOVER_WARNING_S * longer, TAKEOVER_S * longer
                    yield from self._unanswered(rule, car, call, *limits, busy_until)
                limit = SERVICE_S * longer
                yield from self._unanswered(rule, car, call, limit / 2, limit, start)
        yield from self._abandoned(facts.cars[1])

    def _unanswered(
        self, rule: str, car: CarFacts, call: LabCall, warning: float, limit: float, start: float
    ) -> Iterator[PendingBreach]:
        facts, lamp = self.facts, self.facts.lamp_text(call)
        is_stale = facts.served_at[call] > max(car.lamps[call], facts.pressed_at.get(call, 0))
        for timeout in (warning, limit):
            happened = f"{lamp} was not answered in {timeout:g} s"
            if is_stale:
                happened = f"{lamp} stayed lit for {timeout:g} s after another car had served it"
                happened += f", at {facts.served_at[call]:.0f} s; did this one never hear of that?"
            fails = timeout == limit
            breach = Breach(rule, car.number, _EXPECTED[rule], happened, fails, "service")
            yield PendingBreach(breach, timeout, start, tells_time=True)

    def _abandoned(self, car: CarFacts) -> Iterator[PendingBreach]:
        """Finds a lone controller that has gone. Of several, users end one to try the others."""
        facts = self.facts
        if facts.several or car.connected or self._killed or not car.was_called:
            return
        if car.lamps or any(map(facts.is_asked, facts.pressed_at)):
            happened = "the controller went away with calls to serve, and did not come back"
            yield PendingBreach(
                Breach("service", car.number, _EXPECTED["service"], happened), RESTART_S
            )


class StopCheck(Check):
    """A car stops only where it is called, or by the stop button."""

    def on_lamp_set(self, event: ev.LampSet) -> None:
        facts, car = self.facts, self.facts.cars[event.car]
        if not (event.lamp == "door" and event.on and car.floor and self._is_unprompted(car)):
            return
        slack, name = SLACK_S + facts.spreading_s, facts.name(car.floor)
        wanted = [call.button for call in car.calls_at(car.floor) if facts.is_wanted(call, slack)]
        if not wanted:
            expected = "the door opens only where somebody has called"
            happened = f"it opened at floor {name}, where nobody had"
            if facts.ttk4235 and "obstruct" in car.faults:
                expected = "with the door closed, the obstruction switch does nothing"
                self.report(Breach("obstruction", car.number, expected, "it opened the door"))
            elif car.lost_its_call:
                happened += "; its hall call may have gone to another car"
                self.report(Breach("no_needless_stop", car.number, expected, happened, fails=False))
            else:
                self.report(self._needless(car, expected, happened))
        elif facts.ttk4235 and self._is_against(car, wanted):
            expected = "with calls ahead, a car passes a hall call against its direction"
            happened = f"going {car.came}, it stopped at floor {name} for the {wanted[0]} call"
            self.report(Breach("no_needless_stop", car.number, expected, happened, minor=True))

    def _is_unprompted(self, car: CarFacts) -> bool:
        facts = self.facts
        starting = not car.was_called and facts.now < car.connected_at + RESTART_S
        may_open = "obstruct" in car.faults and not facts.ttk4235
        excused = starting or may_open or facts.disrupted or facts.stop_is_on(car, SLACK_S)
        return facts.is_judged(car) and not excused

    def _is_against(self, car: CarFacts, wanted: list[ev.LabButton]) -> bool:
        has_just_come = self.facts.now <= car.arrived_at + ARRIVING_S
        return has_just_come and bool(car.calls_ahead()) and not {"cab", car.came} & set(wanted)

    def _needless(self, car: CarFacts, expected: str, happened: str) -> Breach:
        if car.recovering != "stop_button":
            return Breach("no_needless_stop", car.number, expected, happened, minor=True)
        expected = "after the stop button, the car rests until a new call"
        return Breach("stop_button", car.number, expected, happened, symptom="no_needless_stop")

    def pending(self) -> Iterator[PendingBreach]:
        for car in self.facts.connected() if self.facts.ttk4235 else ():
            if "stop" in car.faults:
                for happened, minor in self._errors_while_held(car):
                    breach = Breach("stop_button", car.number, _WHILE_HELD, happened, minor=minor)
                    yield PendingBreach(breach, AT_ONCE_S, car.ready_at)
            elif car.was_called:
                yield from self._in_service(car)
                yield from self._lost_between_floors(car)

    def _lost_between_floors(self, car: CarFacts) -> Iterator[PendingBreach]:
        """Warns of a car that sets off, after the stop button, away from its only call."""
        was_halted = not car.floor and car.fault_changed_at["stop"] > car.arrived_at
        if was_halted and car.motor and car.last_floor and len(car.lamps) == 1:
            [call], position = car.lamps, car.last_floor + (0.5 if car.went == "up" else -0.5)
            if (call.floor > position) != (car.motor == "up"):
                expected = "a car that is stopped between two floors remembers which they are"
                happened = f"it set off {car.motor}, away from {self.facts.lamp_text(call)}"
                breach = Breach("stop_button", car.number, expected, happened, fails=False)
                yield PendingBreach(breach, AT_ONCE_S)

    def _errors_while_held(self, car: CarFacts) -> Iterator[tuple[str, bool]]:
        """Yields what is wrong, and whether it is minor."""
        if car.motor:
            yield "the motor ran on while it was held", False
        if not car.stop_lamp:
            yield "the stop lamp was dark while it was held", True
        for call in car.lamps:
            yield f"{self.facts.lamp_text(call)} was lit while the stop button was held", False
        if car.floor and not car.door:
            yield "at a floor, the door was not opened while it was held", True

    def _in_service(self, car: CarFacts) -> Iterator[PendingBreach]:
        facts = self.facts
        if car.stop_lamp:
            expected, happened = "the stop lamp is lit only while held", "it was lit after that"
            breach = Breach("stop_button", car.number, expected, happened, minor=True)
            yield PendingBreach(breach, AT_ONCE_S, car.ready_at)
        if car.motor and not (car.lamps or any(map(facts.is_asked, facts.pressed_at))):
            breach = self._needless(car, "a car with no calls rests", "it moved with no call")
            yield PendingBreach(breach, SLACK_S, car.ready_at)
        pauses = car.floor and car.came and not car.motor and car.opened_at < car.arrived_at
        undisturbed = max(car.ready_at, facts.changed_at) < car.arrived_at and not car.faults
        if car.floor and pauses and undisturbed and car.lamps:
            called_before = min(car.lamps.values()) < car.arrived_at - NOTICE_S
            if called_before and not any(
                facts.is_wanted(c, SLACK_S) for c in car.calls_at(car.floor)
            ):
                expected = "a car stops only where somebody has called"
                happened = f"it stopped at floor {facts.name(car.floor)}, where nobody had"
                breach = Breach("no_needless_stop", car.number, expected, happened, minor=True)
                yield PendingBreach(breach, PAUSE_S)
