"""A tick model as a `Model`. Each of the four names its own parts in a subclass."""

from collections.abc import Sequence
from typing import ClassVar

from controller.analysis.audit import Audit
from controller.analysis.figures import Record
from controller.analysis.statistics.times import Statistics, Totals
from controller.classic.ticks import (
    CONDUCTOR,
    Conductor,
    TickCar,
    TickFloor,
    TickTraffic,
    tick_range,
)
from controller.config.banks import bank_sections
from controller.dispatch.plugins import Plugin, load_plugin
from controller.errors import InputError
from controller.model.addresses import CAR, FLOOR
from controller.run.model import Model
from controller.run.world import World
from controller.simulation.inputs import Inputs
from controller.traffic.arrivals import Source
from devices.drive import Drive
from devices.load_sensor import LoadSensor


class TickModel(Model):
    car: ClassVar[type[TickCar]]
    conductor: ClassVar[type[Conductor]]
    traffic: ClassVar[type[TickTraffic]]
    method: ClassVar[str | None] = None  # the one that its plug-ins have, if it takes any

    def figures(self, totals: Totals, ticks: int) -> Record:
        """Returns the figures that the classic system itself reports."""
        return Record()

    def load_plugins(self, given: object = None) -> list[Plugin]:
        if self.method:
            [bank] = bank_sections(self.config)
            return [load_plugin(self.config, bank, self.built_in, self.method, given)]
        if given is not None:
            raise InputError(f"the {self.config.traits.name} takes no algorithm")
        return []

    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> World:
        config, site = self.config, self.site
        cars = [
            self.car(
                address=CAR[n],
                name=f"car {n}",
                number=n,
                config=config,
                drive=Drive(len(site.floors), 1),
                scale=LoadSensor(site.cars[n].size.capacity),
            )
            for n in site.cars
        ]
        floors = [
            TickFloor(address=FLOOR[n], name=f"floor {n}", number=n) for n in site.floor_numbers
        ]
        algorithm = plugins[0] if plugins else None
        conductor = self.conductor(
            address=CONDUCTOR, name="conductor", config=config, site=site, algorithm=algorithm
        )
        return World(config, [self._scheduler(inputs, ((0, 0),)), *cars, *floors, conductor])

    def audit(self, file_times_us: Sequence[int] = (), skipped_rows: int = 0) -> Audit:
        return TickAudit(self, file_times_us, skipped_rows)

    def _arrivals(self, inputs: Inputs) -> Source:
        traffic = self.config.traffic
        if traffic.kind != "random":
            return super()._arrivals(inputs)
        self._check_crowd(traffic.people / traffic.every)
        return self.traffic(self.config, len(self.site.floors))


class TickAudit(Audit):
    def __init__(self, model: TickModel, file_times_us: Sequence[int], skipped_rows: int) -> None:
        super().__init__(model.config, model.site, file_times_us, skipped_rows)
        self._model = model

    def _classic_figures(self, statistics: Statistics, now: float) -> Record:
        ticks = tick_range(self._model.config)
        played = len(ticks[: int(now) + 1 - ticks.start])
        return self._model.figures(statistics.totals, played)
