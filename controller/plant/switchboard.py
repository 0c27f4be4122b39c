"""Every fault and key switch, from the console or by chance, passes here to its device."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from attrs import fields

from controller.building.cars import CarSpec, Place
from controller.building.site import Site
from controller.config.schema import Faults, Reliability
from controller.events.types import Fault, LossChanged
from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.kernel.time import microseconds
from controller.kernel.wire import Loss
from controller.signals.addresses import CAR, DISPATCHER, GENERATOR, hall_addresses
from controller.signals.faults import FAULTS
from controller.signals.messages import Switch


@dataclass(eq=False)
class FirePanel:
    """Chooses each car's refuge: the first of its choices that has no alarm."""

    site: Site
    _refuges: dict[int, Place] = field(default_factory=dict)  # by car
    _alarms: set[int | None] = field(default_factory=set)  # each counts until the panel is reset

    def hear(self, fire: Switch) -> bool:
        """Takes an alarm or a reset. Returns whether any refuge has changed."""
        before = self._refuges
        if fire.on:
            self._alarms.add(fire.floor)
            self._refuges = {number: self._choose(car) for number, car in self.site.cars.items()}
        else:
            self._refuges, self._alarms = {}, set()
        return before != self._refuges

    @property
    def refuges(self) -> dict[int, int]:
        """By a car's address, in its bank's floors."""
        site = self.site
        return {
            CAR[number]: site.bank(site.cars[number].bank).local[place[0]].floor
            for number, place in self._refuges.items()
        }

    @property
    def main_refuge(self) -> int:
        """The one floor that the trace names: the building's own, if a car goes there."""
        floors = [floor for place in self._refuges.values() for floor in place]
        own = (self.site.recall_floor, self.site.alternate_floor)
        return next((floor for floor in own if floor in floors), floors[0])

    def _choose(self, car: CarSpec) -> Place:
        site, places = self.site, car.places
        first = site.recall_floor if site.recall_floor in places else car.lobby
        above = [floor for floor in places if floor > first]
        for floor in (first, site.alternate_floor, car.lobby, *above, *reversed(list(places))):
            if floor in places and self._alarms.isdisjoint(places[floor]):
                return places[floor]
        return self._refuges[car.number]  # all of them burn, so to move again gains nothing


class Chance(NamedTuple):
    """A timer: a fault begins or ends by chance."""

    switch: Switch


@dataclass(kw_only=True, eq=False)
class Switchboard(Actor):
    site: Site
    last_progress_us: int = 0  # when a switch last changed
    _fire_panel: FirePanel = field(init=False)
    _on: set[tuple[str, int | None]] = field(default_factory=set)
    _by_chance: set[tuple[str, int | None]] = field(default_factory=set)
    _streams: dict[tuple[str, int | None], Random] = field(default_factory=dict)

    def start(self) -> None:
        self._fire_panel = FirePanel(self.site)
        for kind in (each.name for each in fields(Faults)):
            if getattr(self.site.config.faults, kind):
                for car in self.site.cars if FAULTS[kind].of_one_car else [None]:
                    self._streams[kind, car] = stream(self.site.config.seed, f"faults/{kind}/{car}")
                    self._draw(Switch(kind, True, car))

    def read(self, message: object) -> None:
        if isinstance(message, Switch):
            self._throw(message)
        elif isinstance(message, Chance):
            self._throw_by_chance(message.switch)
        elif isinstance(message, Loss):
            self._impair_wires(message)
        else:
            super().read(message)

    def _throw(self, switch: Switch) -> None:
        kind, on, car = switch.kind, switch.on, switch.car
        self._by_chance.discard((kind, car))
        refuges_changed = kind == "fire" and self._fire_panel.hear(switch)
        if on == ((kind, car) in self._on) and not refuges_changed:
            return
        if on:
            self._on.add((kind, car))
        else:
            self._on.discard((kind, car))
        self.last_progress_us = self.now
        refuges = self._fire_panel.refuges if kind == "fire" else {}
        floor = self._fire_panel.main_refuge if refuges else None
        self.emit(Fault(self.t, "fault_started" if on else "fault_ended", kind, car, floor))
        for to in self._wired_to(switch):
            self.send(to, switch._replace(floor=refuges.get(to)))

    def _impair_wires(self, loss: Loss) -> None:
        self.emit(LossChanged(self.t, "loss_changed", loss.share))
        dispatchers = [DISPATCHER[bank.index] for bank in self.site.banks]
        for to in dispatchers + self._cars_and_floors():
            self.send(to, loss)

    def _throw_by_chance(self, switch: Switch) -> None:
        """Throws a switch, unless the console has switched it on, and draws its next throw."""
        key = (switch.kind, switch.car)
        if switch.on and key not in self._on:
            self._throw(switch)
            self._by_chance.add(key)
        elif not switch.on and key in self._by_chance:
            self._throw(switch)
        self._draw(switch._replace(on=not switch.on))

    def _draw(self, switch: Switch) -> None:
        reliability: Reliability = getattr(self.site.config.faults, switch.kind)
        mean = reliability.mean_time_between if switch.on else reliability.mean_time_to_repair
        seconds = round(self._streams[switch.kind, switch.car].expovariate(1 / mean), 3)
        # Nothing new breaks after the arrivals have stopped, so that the run can end.
        if not switch.on or self.t + seconds < (self.site.config.duration or 0):
            self.after(max(1000, microseconds(seconds)), Chance(switch))

    def _wired_to(self, switch: Switch) -> list[int]:
        if switch.car is not None:
            return [CAR[switch.car]]
        if FAULTS[switch.kind].wired_to == "cars and floors":
            return self._cars_and_floors()
        is_generator = FAULTS[switch.kind].wired_to == "generator"
        return [(GENERATOR if is_generator else DISPATCHER)[bank.index] for bank in self.site.banks]

    def _cars_and_floors(self) -> list[int]:
        halls = [hall for bank in self.site.banks for hall in hall_addresses(bank)]
        return [CAR[car] for car in self.site.cars] + halls
