"""The rule service; and takeover, recovery and network, which are service in spite of a fault."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.events import types as ev
from controller.lab.rules import Breach, Check, PendingBreach
from controller.lab.rules.facts import RESTART_S, CarFacts, LabCall

SERVICE_S, FOR_FLOORS = 60, 4  # a taller building gets more, in proportion
TAKEOVER_WARNING_S, TAKEOVER_S = 10, 30
NOTICE_S = 0.5  # a call must be lit for this long before the car comes, to be stopped for

_EXPECTED = {
    "service": "every lit lamp is answered",
    "network": "no call is lost, though packets are or a car is cut off",
    "recovery": "the car goes on by itself when its motor or its program is back",
    "stop_button": "after the stop button, the car serves new calls",
    "takeover": "another car answers the hall calls of one that cannot",
}


@dataclass(eq=False)
class ServiceCheck(Check):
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
        if facts.several or not (passes and car.ready_at < car.arrived_at):
            return
        for call in car.calls_at(event.floor):
            in_time = car.lamps.get(call, event.t) < car.arrived_at - NOTICE_S
            if in_time and call.button in ("cab", car.motor):
                expected = "a car stops for the calls in its own direction"
                happened = f"it went {car.motor} past {facts.lamp_text(call)}, which was lit"
                self.report(Breach("service", car.number, expected, happened, fails=False))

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
        for timeout in (warning, limit):
            happened = f"{self.facts.lamp_text(call)} was not answered in {timeout:g} s"
            fails = timeout == limit
            breach = Breach(rule, car.number, _EXPECTED[rule], happened, fails, "service")
            yield PendingBreach(breach, timeout, start)

    def _abandoned(self, car: CarFacts) -> Iterator[PendingBreach]:
        """Of several programs, users end one by hand to try the others. A lone one has crashed."""
        facts = self.facts
        if facts.several or car.connected or self._killed or not car.was_called:
            return
        if car.lamps or any(map(facts.is_asked, facts.pressed_at)):
            happened = "the controller went away with calls to serve, and did not come back"
            yield PendingBreach(
                Breach("service", car.number, _EXPECTED["service"], happened), RESTART_S
            )
