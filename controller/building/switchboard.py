"""Every fault and key switch, from the console or by chance, passes here to its device."""

from random import Random
from typing import NamedTuple

from attrs import define, field, fields

from controller.building.addresses import CAR, DISPATCHER, FLOOR, GENERATOR
from controller.building.messages import Switch
from controller.config.schema import Config, Faults, Reliability
from controller.config.site import Site
from controller.kernel.actor import Actor, handles
from controller.kernel.randomness import stream
from controller.kernel.time import microseconds
from controller.trace.events import Fault

CAR_SWITCHES = ("obstruct", "overload", "stop", "breakdown", "unplug", "withdraw", "independent")
BUILDING_SWITCHES = ("crash", "fire", "outage")


class Chance(NamedTuple):
    switch: Switch


@define(kw_only=True, eq=False)
class Switchboard(Actor):
    config: Config
    site: Site
    _on: dict[tuple[str, int | None], Switch] = field(factory=dict)
    _by_chance: set[tuple[str, int | None]] = field(factory=set)
    _streams: dict[tuple[str, int | None], Random] = field(factory=dict)

    def start(self) -> None:
        for kind in (each.name for each in fields(Faults)):
            if getattr(self.config.faults, kind):
                for car in self.site.cars if kind in CAR_SWITCHES else [None]:
                    self._streams[kind, car] = stream(self.config.seed, f"faults/{kind}/{car}")
                    self._draw(Switch(kind, True, car))

    @handles(Switch)
    def _throw(self, switch: Switch) -> None:
        kind, on, car, alarm_floor = switch
        if kind == "fire" and on:
            site = self.site
            # An alarm on the recall floor counts until `fire off`, whatever other alarms follow.
            refuge = self._on.get((kind, car), switch._replace(floor=site.recall_floor)).floor
            burning = alarm_floor == site.recall_floor
            switch = switch._replace(floor=site.alternate_floor if burning else refuge)
        self._by_chance.discard((kind, car))
        if self._on.get((kind, car)) == (switch if on else None):
            return
        if on:
            self._on[kind, car] = switch
        else:
            del self._on[kind, car]
        name = "fault_started" if on else "fault_ended"
        self.events.append(Fault(self.t, name, kind, car, switch.floor))
        for to in self._wired_to(switch):
            self.send(to, switch)

    @handles(Chance)
    def _befall(self, chance: Chance) -> None:
        """Chance leaves alone whatever the console has switched on."""
        switch = chance.switch
        key = (switch.kind, switch.car)
        if switch.on and key not in self._on:
            self._throw(switch)
            self._by_chance.add(key)
        elif not switch.on and key in self._by_chance:
            self._throw(switch)
        self._draw(switch._replace(on=not switch.on))

    def _draw(self, switch: Switch) -> None:
        reliability: Reliability = getattr(self.config.faults, switch.kind)
        mean = reliability.mean_time_between if switch.on else reliability.mean_time_to_repair
        seconds = round(self._streams[switch.kind, switch.car].expovariate(1 / mean), 3)
        # Nothing new breaks after the arrivals have stopped, so that the run can end.
        if not switch.on or self.t + seconds < (self.config.duration or 0):
            self.after(max(1000, microseconds(seconds)), Chance(switch))

    def _wired_to(self, switch: Switch) -> list[int]:
        if switch.car is not None:
            return [CAR[switch.car]]
        if switch.kind == "fire":
            return [CAR[n] for n in self.site.cars] + [FLOOR[n] for n in self.site.floor_numbers]
        return [DISPATCHER if switch.kind == "crash" else GENERATOR]
