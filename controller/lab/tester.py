"""What a scenario can do to the lab, and see of it. It waits for conditions, not times."""

import shlex
from collections.abc import Callable, Generator
from random import Random

from controller.events.types import LabButton
from controller.kernel.time import SECOND, microseconds
from controller.lab.car import Key
from controller.lab.model import LabAudit, plant_of
from controller.lab.rules.delays import HINDSIGHT_S
from controller.lab.rules.facts import CarFacts, LabCall
from controller.lab.rules.motion import LONGEST_S, STUCK_DOOR
from controller.lab.rules.service import FOR_FLOORS, SERVICE_S
from controller.run.console import Console, Script
from controller.run.run import Run, Steps
from devices.floor_sensor import REACH

POLL_US = 10_000
SETTLE_S = 1  # the lab is at rest only if it stays so for this long
COMEBACK_S = 12  # for a controller that has gone by itself; some restart themselves


class UnfinishedError(Exception):
    """The scenario cannot go on, though no rule has been broken."""


class SkippedError(Exception):
    """The scenario is not for this controller, so nothing that was seen in it counts."""


class _FailedError(Exception):
    """There is a finding after which all that follows would only be its echo."""


class Tester:
    __test__ = False  # it is no test of pytest's

    def __init__(self, run: Run, random: Random) -> None:
        assert isinstance(run.audit, LabAudit) and run.audit.monitor is not None
        self._plant, self.random = plant_of(run), random
        self._run, self.monitor = run, run.audit.monitor
        self._script = Script(Console(run))
        self.facts = self.monitor.facts
        self.cars = list(self.facts.cars.values())
        self.car, self.top = self.cars[0], self.facts.floors
        self._shaft = self._plant.bank.local_cars[1].timing.shaft
        self.missing: Callable[[], str | None] = lambda: None  # why a controller is not there
        self.has_met_all = False
        self.unfinished: str | None = None
        self.skipped: str | None = None
        self.untested: dict[str, str] = {}  # rules that it was for, but did not come to: why
        self.shared_waits: list[tuple[float, float]] = []  # each as it was, and at best
        self._timeout_s = 10 + SERVICE_S * max(1, self.top / FOR_FLOORS)

    @property
    def now(self) -> float:
        return self._run.now

    def play(self, scenario: Callable[["Tester"], Steps]) -> Steps:
        try:
            yield from scenario(self)
            yield from self.until_at_rest()
        except UnfinishedError as error:
            self.unfinished = str(error)
        except SkippedError as error:
            self.skipped = str(error)
        except _FailedError:
            yield from self._look_for_the_cause()
        self._run.end("finished")

    def _look_for_the_cause(self) -> Steps:
        last, seconds = self.monitor.findings[-1], HINDSIGHT_S
        if last.fails and last.breach.symptom == STUCK_DOOR:  # perhaps the switch is inverted
            yield from self.do(f"obstruct {last.breach.car} on")
            seconds += LONGEST_S
        yield microseconds(self.now + seconds)

    def do(self, line: str) -> Steps:
        yield from self._script.send(line)

    def press(self, button: LabButton, floor: int, car: CarFacts | None = None) -> Steps:
        panel, name = (car or self.car).number, self.name(floor)
        yield from self.do(f"car {panel} {name}" if button == "cab" else f"{button} {name} {panel}")

    def call(self, button: LabButton, floor: int, car: CarFacts | None = None) -> Steps:
        """Press until the lamp is lit, or a door opens there."""
        car, began = car or self.car, self.now
        call = LabCall(button, floor, car.number if button == "cab" else None)
        buttons = self._plant.cars[car.number].buttons
        while call not in car.lamps and self.facts.last_open(floor, call.car) < began:
            if not buttons.is_busy(Key(button, floor)):
                yield from self.press(button, floor, car)
            yield from self._poll(began, f"{self.facts.lamp_text(call)} to light")

    def travel_s(self, origin: int, floor: int) -> float:
        """Returns the time from a landing to where that floor's sensor begins."""
        edge = floor + (REACH if origin > floor else -REACH) / 1000
        return self._shaft.at_full_speed_us(origin, edge) / SECOND

    def name(self, floor: int) -> str:
        return shlex.quote(self.facts.name(floor))

    def wait(self, seconds: float) -> Steps:
        end = self.now + seconds
        yield from self.until(lambda: self.now >= end, "time to pass")

    def until(self, condition: Callable[[], object], what: str) -> Steps:
        began = self.now
        while not condition():
            yield from self._poll(began, what)

    def within(self, seconds: float, condition: Callable[[], object]) -> Generator[int, None, bool]:
        """Waits for a condition, and returns whether it came in time. No finding ends this."""
        end = self.now + seconds
        while not condition() and self.now < end:
            yield microseconds(self.now) + POLL_US
        return bool(condition())

    def is_midway(self, car: CarFacts) -> bool:
        """Whether it is so far from both sensors that a halt cannot end on one."""
        return 0.3 < self._plant.cars[car.number].position_at(microseconds(self.now)) % 1 < 0.7

    def until_connected(self) -> Steps:
        began = self.now
        while not all(car.connected for car in self.cars):
            if why := self.missing():
                raise UnfinishedError(why)
            yield from self._poll(began, "the controllers to connect")
        self.has_met_all = True

    def until_ready(self) -> Steps:
        yield from self.until_connected()
        facts = self.facts
        yield from self.until(lambda: all(map(facts.is_judged, self.cars)), "a floor to be found")
        yield from self.until(lambda: facts.bad_network or not facts.disrupted, "the cars to meet")
        yield from self.until_at_rest()

    def until_open(self, floor: int, car: CarFacts | None = None) -> Steps:
        began, number = self.now, car.number if car else None
        what = f"a door to open at floor {self.facts.name(floor)}"
        yield from self.until(lambda: self.facts.last_open(floor, number) >= began, what)

    def until_under_way(self, car: CarFacts) -> Steps:
        yield from self.until(lambda: car.floor is None, f"car {car.number} to leave its floor")

    def until_at_rest(self) -> Steps:
        began = calm_since = self.now
        while self.now < calm_since + SETTLE_S:
            yield from self._poll(began, "every call to be served")
            if not self.facts.is_calm or self.monitor.has_pending or self._is_pressing():
                calm_since = self.now

    def bring(self, car: CarFacts, floor: int) -> Steps:
        """Bring a car to a floor: some controllers start by going to one of their own choice."""
        if car.floor != floor:
            yield from self.call("cab", floor, car)
            yield from self.until_at_rest()

    def _is_pressing(self) -> bool:
        return any(car.buttons.any_busy for car in self._plant.cars.values())

    def _poll(self, began: float, what: str) -> Steps:
        yield microseconds(self.now) + POLL_US
        if any(f.excuse or (f.fails and not f.breach.minor) for f in self.monitor.findings):
            raise _FailedError
        gone = any(not car.connected for car in self.cars)
        if gone and self.now > self.facts.changed_at + COMEBACK_S and (why := self.missing()):
            raise UnfinishedError(why)
        last_progress = max(began, *(car.opened_at for car in self.cars))
        if self.now > min(last_progress + self._timeout_s, began + 3 * self._timeout_s):
            raise UnfinishedError(f"it waited {self.now - began:.0f} s in vain for {what}")
