"""A tick model as a `Model`. Each of the four names its own parts in a subclass."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from math import inf
from typing import ClassVar

from controller.building.site import Site
from controller.classic.explain import TickExplainer
from controller.classic.ticks import (
    CONDUCTOR,
    Conductor,
    TickCar,
    TickFloor,
    TickTraffic,
    tick_range,
)
from controller.dispatch.plugins import Plugin, load_plugin
from controller.dispatch.recipes import Recipes
from controller.errors import InputError
from controller.events.types import (
    CarAtFloor,
    CarDeparted,
    PersonArrived,
    PersonBoarded,
    PersonLeft,
)
from controller.observe.audit import Audit, Observers
from controller.observe.explain.reasons import Explainer
from controller.observe.figures import Record
from controller.observe.monitor.safety import SafetyRules
from controller.observe.statistics.usage import CarUsage
from controller.run.inputs import Inputs
from controller.run.model import Model, World
from controller.signals.addresses import CAR, FLOOR
from controller.traffic.arrivals import Source
from devices.drive import Drive
from devices.load_sensor import LoadSensor


class TickModel(Model):
    car: ClassVar[type[TickCar]]
    conductor: ClassVar[type[Conductor]]
    traffic: ClassVar[type[TickTraffic]]
    method: ClassVar[str | None] = None  # the one that its plug-ins have, if it takes any
    explainer: ClassVar[Explainer] = TickExplainer()
    # For the monitor.
    has_doors: ClassVar[bool] = False  # people pass only when they are open
    has_direction: ClassVar[bool] = False  # a car never carries a rider away from their floor

    def figures(self, totals: "Totals", ticks: int) -> Record:
        """Returns the figures that the classic system itself reports."""
        return Record()

    def load_plugins(self, given: object = None, recipes: Recipes | None = None) -> list[Plugin]:
        if self.method:
            bank = self.site.banks[0].config
            when = "in round {}"
            return [
                load_plugin(self.config, bank, self.built_in, self.method, given, recipes, when)
            ]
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
            address=CONDUCTOR, name="conductor", site=site, algorithm=algorithm
        )
        return World(config, [self._scheduler(inputs, ((0, 0),)), *cars, *floors, conductor])

    def audit(self, skipped_rows: int = 0) -> Audit:
        return TickAudit(self, skipped_rows)

    def _generator(self, site: Site) -> Source | None:
        traffic = self.config.traffic
        if traffic.kind != "random":
            return None
        self._check_crowd(traffic.people / traffic.every)
        return self.traffic(self.config, len(self.site.floors))


@dataclass(eq=False)
class Totals:
    """Sums over everybody, measured or not, of which the classic systems make their figures."""

    arrived: int = 0
    boarded: int = 0
    total_wait: float = 0
    finished: int = 0
    total_time: float = 0
    shortest: float = inf
    longest: float = 0
    # When each person came.
    _waiting: dict[int, float] = field(default_factory=dict)
    _riding: dict[int, float] = field(default_factory=dict)

    def on_person_arrived(self, event: PersonArrived) -> None:
        self.arrived += 1
        self._waiting[event.person] = event.t

    def on_person_boarded(self, event: PersonBoarded) -> None:
        self._board(event.person, event.t)

    def on_person_left(self, event: PersonLeft) -> None:
        self._finish(event.person, event.t)

    def cut_off(self, now: float) -> "Totals":
        """Returns a copy in which every journey ends now."""
        cut = deepcopy(self)
        for person in [*self._waiting, *self._riding]:
            cut._board(person, now)
            cut._finish(person, now)
        return cut

    def _board(self, person: int, t: float) -> None:
        if person in self._waiting:
            came = self._riding[person] = self._waiting.pop(person)
            self.boarded += 1
            self.total_wait += t - came

    def _finish(self, person: int, t: float) -> None:
        if person in self._riding:
            time = t - self._riding.pop(person)
            self.finished += 1
            self.total_time += time
            self.shortest, self.longest = min(self.shortest, time), max(self.longest, time)


class TickUsage(CarUsage):
    """Counts as a start every move that does not go on from one in the tick before."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._last_moves: dict[int, tuple[float, int]] = {}  # by car: when, and which way

    def on_car_departed(self, event: CarDeparted) -> None:
        """Its first move follows, and is counted."""

    def on_car_moved(self, event: CarAtFloor) -> None:
        car = self._cars[event.car]
        step = event.floor - car.floor
        if self._last_moves.get(event.car) != (event.t - 1, step):
            car.starts += 1
        self._last_moves[event.car] = event.t, step
        self.on_car_stopped(event)


class TickAudit(Audit):
    MEANINGLESS = ("distance", "empty_runs", "energy_kwh", "idle_beside_queue")
    USAGE = TickUsage

    def __init__(self, model: TickModel, skipped_rows: int) -> None:
        self._model, self.totals = model, Totals()
        super().__init__(model.site, capacities=dict, skipped_rows=skipped_rows)

    def _own_observers(self) -> Observers:
        model = self._model
        safety = SafetyRules(model.site, self._violations, model.has_doors, model.has_direction)
        return [safety, self.totals], {}

    def _classic_figures(self, now: float, cut_off: bool) -> Record:
        ticks = tick_range(self._model.config)
        played = len(ticks[: int(now) + 1 - ticks.start])
        return self._model.figures(self.totals.cut_off(now) if cut_off else self.totals, played)
