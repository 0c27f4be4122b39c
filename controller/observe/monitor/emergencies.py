"""The rules for a fire and for a power cut. They go by the switches, not by a car's own mode."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from mypy_extensions import mypyc_attr

from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.events import types as ev
from controller.observe.monitor.safety import WatchedCar
from controller.observe.monitor.service import ServiceRules
from controller.observe.monitor.violations import Violations


@dataclass(eq=False)
class _Recall:
    spec: CarSpec
    refuge: int | None = None
    halted: bool = False  # by a fault
    recalled: bool = False  # this run began under the present alarm, so it must end at the refuge


@mypyc_attr(serializable=True)
class FireRules:
    """Under an alarm no call is taken, and each car of a bank goes non-stop to its refuge."""

    def __init__(
        self,
        site: Site,
        watched: Mapping[int, WatchedCar],
        service: ServiceRules,
        violations: Violations,
    ) -> None:
        self._report, self._site, self._drains = violations.report, site, site.config.drain
        self._watched, self._service = watched, service
        self._cars = {number: _Recall(car.spec) for number, car in watched.items()}
        self._alarm = False
        self._alarms_given: set[str] = set()  # the commands, which name the floors
        self._alarm_at = self._calm_since = 0.0
        self._other_faults: set[tuple[str, int | None]] = set()
        self._lit: dict[object, float] = {}  # since when, for buttons that it has heard of

    def on_command(self, event: ev.CommandGiven) -> None:
        if event.text.startswith("fire on "):
            self._alarms_given.add(event.text.removeprefix("fire on "))

    def _refuge_of(self, car: _Recall) -> int | None:
        """Works out its refuge apart from the fire panel, so that a mistake there shows."""
        site, spec = self._site, car.spec
        safe = [floor for floor, place in spec.places.items() if not any(map(self._burns, place))]
        first = site.recall_floor if site.recall_floor in spec.places else spec.lobby
        named = [floor for floor in (first, site.alternate_floor, spec.lobby) if floor in safe]
        choices = named or [floor for floor in safe if floor > first] or safe[-1:]
        return spec.stop_for(choices[0]) if choices else car.refuge

    def _burns(self, floor: int) -> bool:
        name = self._site.floors.name(floor)
        return not self._alarms_given.isdisjoint((name, shlex.quote(name)))

    def on_fault_started(self, event: ev.Fault) -> None:
        self._calm_since = event.t
        if event.kind != "fire":
            self._other_faults.add((event.kind, event.car))
            return
        self._alarm, self._alarm_at = True, event.t
        for car in self._cars.values():
            car.refuge, car.recalled = self._refuge_of(car), False

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.kind == "fire":
            self._check_all(event, settled=False)
            self._alarm, self._alarms_given = False, set()
        self._other_faults.discard((event.kind, event.car))
        self._calm_since = event.t

    def on_run_ended(self, event: ev.RunEnded) -> None:
        self._check_all(event, settled=self._drains and event.reason in ("finished", "stalled"))

    # No calls.

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self._lit[event.floor, event.direction] = event.t

    def on_car_button_lit(self, event: ev.CarAtFloor) -> None:
        self._lit[event.floor, event.car] = event.t

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        self._check_dark(event, self._lit.pop((event.floor, event.direction), 0))

    def on_car_button_cleared(self, event: ev.CarAtFloor) -> None:
        self._check_dark(event, self._lit.pop((event.floor, event.car), 0))

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        if self._alarm and event.t > self._alarm_at:
            message = f"person {event.person} boarded car {event.car} during a fire recall"
            self._report("call_in_fire", event, message, car=event.car, person=event.person)

    def _check_dark(self, event: ev.Event, lit_at: float) -> None:
        if self._alarm and event.t > max(lit_at, self._alarm_at):
            self._report("call_in_fire", event, "a button stayed lit during a fire recall")

    # The right floor.

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = self._cars[event.car]
        car.recalled, car.halted = self._alarm and self._was_free_to_choose(car, event.t), False

    def _was_free_to_choose(self, car: _Recall, t: float) -> bool:
        """A start that was under way when the alarm came cannot be called off."""
        starting_s = car.spec.motion.start_delay + car.spec.motion.turn_time
        return not car.halted and t > self._alarm_at + starting_s + 1e-6

    def on_car_halted(self, event: ev.CarHalted) -> None:
        self._cars[event.car].halted = bool(self._other_faults)

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        if car.recalled and self._alarm and event.floor != car.refuge:
            self._report_astray(event, event.car, "went to", event.floor)

    def _check_all(self, event: ev.Event, settled: bool) -> None:
        if not self._alarm:
            return
        if (lit_at := self._service.lit_since()) is not None:
            self._check_dark(event, lit_at)
        if not self._other_faults and (settled or event.t - self._calm_since > self._service.bound):
            for number, car in self._watched.items():
                if car.floor != self._cars[number].refuge or not car.is_open:
                    how = "stayed at" if car.is_open else "stayed shut at"
                    self._report_astray(event, number, how, car.floor)

    def _report_astray(self, event: ev.Event, number: int, how: str, floor: int) -> None:
        refuge, name = self._cars[number].refuge, self._site.floors.name
        assert refuge is not None
        message = f"car {number} {how} floor {name(floor)} in a fire recall to floor {name(refuge)}"
        self._report("fire_recall", event, message, car=number)


@mypyc_attr(serializable=True)
class GeneratorRule:
    """Without the mains, one car of a bank moves at a time. One may start as another stops."""

    def __init__(self, watched: Mapping[int, WatchedCar], violations: Violations) -> None:
        self._watched, self._report = watched, violations.report
        self._outage_since: float | None = None

    def on_fault_started(self, event: ev.Fault) -> None:
        if event.kind == "outage":
            self._outage_since = event.t

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.kind == "outage":
            self._check(event)
            self._outage_since = None

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        self._check(event)  # the safety rules hear of it later, so for them the car still moves

    def on_car_halted(self, event: ev.CarHalted) -> None:
        self._check(event)

    def on_run_ended(self, event: ev.RunEnded) -> None:
        self._check(event)

    def _check(self, event: ev.Event) -> None:
        if self._outage_since is not None and event.t > self._outage_since:
            moving = {
                number: car.moving_since
                for number, car in self._watched.items()
                if car.moving_since is not None and car.moving_since < event.t
            }
            cars = sorted(moving, key=moving.__getitem__)
            if len(cars) > 1:
                message = f"cars {cars[0]} and {cars[1]} both moved without the mains"
                self._report("generator", event, message, car=cars[1])
