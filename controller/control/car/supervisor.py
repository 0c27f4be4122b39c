"""The part of a car's program that reads the sensors and decides the car's mode."""

from dataclasses import dataclass

from controller.building.cars import CarSpec
from controller.control.car.calls import Calls
from controller.control.car.stop import StopSequence
from controller.events.types import ModeChanged
from controller.signals.faults import FAULTS
from controller.signals.io import CarIO
from controller.signals.messages import PowerReport
from controller.signals.modes import NORMAL, Mode, combine


@dataclass(eq=False)
class Supervisor:
    """Keeps the mode, and sets the signs `asks_out` and `in_service`."""

    io: CarIO
    spec: CarSpec
    generator: int  # its address
    calls: Calls
    stop: StopSequence
    mode: Mode = NORMAL
    is_normal: bool = True  # no other mode applies
    refuge: int | None = None  # the floor to which the car is recalled
    # The mode is normal, and only a disturbance can change that. Meanwhile `update` can be
    # skipped, which saves a tenth of a run's work.
    settled: bool = True
    _fire_refuge: int | None = None  # the alarm's floor, for as long as that recall lasts
    _returning: bool = False  # on the generator, to the lobby
    _active: frozenset[str] = frozenset()  # the names of all the modes that apply
    _power_report: PowerReport | None = None  # the last that the generator was sent

    def alert(self) -> None:
        """Tells it of a disturbance."""
        self.settled = False

    def update(self, isolated: bool) -> None:
        """Works out the mode."""
        sensors = self.io.sensors
        # A recall that has begun is finished for its riders, even if the cause has passed.
        # Otherwise they would be on the wrong side of their floors, with dark buttons.
        if sensors.fire_recall or not sensors.load:
            self._fire_refuge = sensors.fire_recall
        if sensors.supply == "return" or not sensors.load:
            self._returning = sensors.supply == "return"
        off_mains = sensors.supply in ("none", "return")
        goes_home = self._returning or off_mains
        self.refuge = self._fire_refuge or (self.spec.local_lobby if goes_home else None)
        conditions = {
            "broken": sensors.dead,
            "no_power": sensors.supply == "none" and not self._at_refuge,
            "overloaded": sensors.overweight and sensors.drive in ("resting", "starting"),
            "nudging": sensors.nudging,
            "fire_recall": self._fire_refuge is not None,
            "power_return": goes_home,
            "releveling": sensors.off_landing,
            "held": self.stop.held,
            "isolated": isolated,
            "emergency_power": sensors.supply == "serve",
        }
        switched = [mode for word in sensors.switches if (mode := FAULTS[word].mode)]
        self._active = frozenset([name for name, holds in conditions.items() if holds] + switched)
        before, self.mode, self.is_normal = self.mode, combine(self._active), not self._active
        self.io.signs.asks_out = self._at_refuge or self.mode.empties
        self.io.signs.in_service = not self.mode.refuses_hall_calls
        if self.mode.name != before.name:
            actor = self.io.actor
            actor.emit(ModeChanged(actor.t, "mode_changed", self.spec.local_number, self.mode.name))
        if sensors.supply == "mains":
            self._power_report = None
        # These two turn into a mode with no further mail: at a landing, or after a time.
        self.settled = not (self._active or sensors.overweight or sensors.blocked)

    def must_be_open(self) -> bool:
        mode = self.mode
        return not self.is_normal and (
            mode.holds_open
            or self._at_refuge
            or (mode.empties and self.io.sensors.load > 0)
            or (mode.waits_open and not self.calls.stops)
        )

    def report_to_generator(self) -> None:
        if self.io.sensors.supply == "mains":
            return
        with_power = combine(self._active - {"no_power", "power_return", "releveling"})
        can_move = not (with_power.stands or self.io.sensors.nudging)
        can_serve = not with_power.refuses_people
        home = self._at_refuge and not self.io.sensors.load
        report = PowerReport(self.spec.local_number, can_move, can_move and can_serve, home)
        if report != self._power_report:
            self._power_report = report
            self.io.actor.send(self.generator, report)

    @property
    def _at_refuge(self) -> bool:
        sensors = self.io.sensors
        return sensors.floor == self.refuge and sensors.drive == "resting"
