"""What a model is: all that differs between collective control, the tick models and the lab.

`model_of` chooses one by the config, and nothing else asks which it has. What a config may say in
each, and how each counts time, is needed sooner: see `config/models.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, NamedTuple

from controller.analysis.audit import Audit
from controller.analysis.scene import Scene
from controller.analysis.shafts import Picture, ShaftPicture
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.plugins import Plugin
from controller.dispatch.view import View
from controller.errors import InputError, blaming
from controller.model.addresses import SCHEDULER
from controller.model.layout import DoorKind
from controller.plant.journeys import Journeys
from controller.plant.scheduler import Scheduler
from controller.plant.transfer_times import TransferTimes
from controller.run.world import World
from controller.simulation.commands import Parser
from controller.simulation.inputs import Inputs
from controller.traffic.arrivals import Arrivals, ListedSource, Source
from controller.traffic.generators import PerFloorTraffic, PoissonSource


class ManualBank(NamedTuple):
    """One bank that is manual, and only for the views that are `wanted`: to stop costs time."""

    name: str
    wanted: Callable[[View], bool]


Manual = bool | ManualBank  # with True, every bank is, for every view


def model_of(config: Config) -> "Model":
    """Returns the config's model. It is found by name, as the models build on this package."""
    implementation: type[Model] = resolve_name(config.traits.implementation)
    return implementation(config)


class Model(ABC):
    """Makes the parts of a run of one config. It holds nothing that changes."""

    built_in: ClassVar[Mapping[str, type]] = {}  # the algorithms that a config can name

    def __init__(self, config: Config) -> None:
        self.config, self.site = config, Site.of(config)

    @abstractmethod
    def load_plugins(self, given: object = None) -> list[Plugin]:
        """Load the algorithms or the program. What is `given` takes the place of the config's."""

    @abstractmethod
    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> World:
        """Make the actors, and the rule for when their run is over."""

    def manual_world(self, inputs: Inputs, plugins: Sequence[Plugin], manual: Manual) -> World:
        """Make a world whose clock stops whenever calls are to be assigned."""
        raise InputError(f"the {self.config.traits.name} has no calls to assign by hand")

    def audit(self, file_times_us: Sequence[int] = (), skipped_rows: int = 0) -> Audit:
        """Make the observers that check the rules and keep the figures."""
        return Audit(self.config, self.site, file_times_us, skipped_rows)

    def parser(self) -> Parser:
        """Make the reader of the console's words."""
        return Parser(self.config, self.site)

    def picture(self, scene: Scene) -> Picture:
        """Make what `status` draws. It must be given the events, after the scene."""
        return ShaftPicture(self.config, self.site, scene)

    def _scheduler(
        self, inputs: Inputs, door_kinds: tuple[DoorKind, ...], journeys: Journeys | None = None
    ) -> Scheduler:
        """Make the actor that brings the people, which every world has."""
        config, site, per_floor = self.config, self.site, None
        with blaming(config.source):
            arrivals = self._arrivals(inputs)
            if config.traffic.kind == "per_floor":
                self._check_crowd(2 * len(site.floors) / sum(config.traffic.gap))
                with blaming("traffic.kind: per_floor sends people between all floors"):
                    site.check_trips(site.floor_numbers, site.floor_numbers)
                per_floor = PerFloorTraffic(config.seed, site.floor_numbers, config.traffic.gap)
        return Scheduler(
            address=SCHEDULER,
            name="scheduler",
            config=config,
            arrivals=arrivals,
            transfer_times=TransferTimes(config.seed, door_kinds),
            journeys=journeys,
            per_floor=per_floor,
            open_ended=inputs.open_ended,
        )

    def _arrivals(self, inputs: Inputs) -> Source:
        if self.config.traffic.kind == "poisson":
            return PoissonSource(self.config, self.site)
        listed = inputs.arrivals or Arrivals()
        if self.site.has_legs:
            trips = dict.fromkeys(zip(listed.origins, listed.destinations, strict=True))
            with blaming(Path(self.config.traffic.path or "").name):
                for origin, destination in trips:
                    self.site.check_trips([origin], [destination])
        return ListedSource(listed)

    def _check_crowd(self, per_second: float) -> None:
        if (expected := per_second * (self.config.duration or 0)) > MAX_PEOPLE:
            raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")
