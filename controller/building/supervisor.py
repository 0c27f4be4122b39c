"""The part of the control program that reads the sensors and decides the car's mode."""

from attrs import define

from controller.building.machinery import Machinery
from controller.building.messages import PowerReport
from controller.building.modes import NORMAL, Mode, combine
from controller.trace.events import ModeChanged


@define
class Supervisor:
    machinery: Machinery
    lobby: int
    isolated: bool = False
    mode: Mode = NORMAL
    refuge: int | None = None  # the floor to which the car is recalled
    puts_everyone_out: bool = False
    _fire_refuge: int | None = None
    _returning: bool = False
    _active: frozenset[str] = frozenset()

    def update(self) -> None:
        car = self.machinery
        # A recall that has begun is finished for its riders, even if the cause has passed.
        # Otherwise they would be on the wrong side of their floors, with dark buttons.
        if car.fire_recall or not car.scale.load:
            self._fire_refuge = car.fire_recall
        if car.supply == "return" or not car.scale.load:
            self._returning = car.supply == "return"
        off_mains = car.supply in ("none", "return")
        self.refuge = self._fire_refuge or (self.lobby if self._returning or off_mains else None)
        conditions = {
            "emergency_stop": "stop" in car.switches,
            "broken": car.drive.dead,
            "no_power": car.supply == "none" and not self.at_refuge,
            "overloaded": car.scale.overweight and car.drive.state in ("resting", "starting"),
            "nudging": car.nudging,
            "fire_recall": self._fire_refuge is not None,
            "power_return": self._returning or off_mains,
            "releveling": car.off_landing,
            "independent": "independent" in car.switches,
            "withdrawn": "withdraw" in car.switches,
            "isolated": self.isolated,
            "emergency_power": car.supply == "serve",
        }
        self._active = frozenset(name for name, holds in conditions.items() if holds)
        before, self.mode = self.mode, combine(self._active)
        self.puts_everyone_out = self.at_refuge or self.mode.empties
        if self.mode.name != before.name:
            car.emit(ModeChanged(car.actor.t, "mode_changed", car.number, self.mode.name))

    @property
    def settled(self) -> bool:
        """Whether nothing but a switch can change the mode."""
        car = self.machinery
        return not (self._active or car.scale.overweight or car.door.blocked)

    @property
    def at_refuge(self) -> bool:
        drive = self.machinery.drive
        return drive.floor == self.refuge and drive.state == "resting"

    def power_report(self) -> PowerReport:
        car = self.machinery
        can_move = self._active.isdisjoint(("emergency_stop", "broken", "overloaded", "nudging"))
        can_serve = self._active.isdisjoint(("fire_recall", "independent", "withdrawn"))
        home = self.at_refuge and not car.scale.load
        return PowerReport(car.number, can_move, can_move and can_serve, home)
