"""What a model is: all that differs between collective control, the tick models and the lab.

`model_of` chooses one by the config, and nothing else asks which it has. What a config may say in
each, and how each counts time, is needed sooner: see `config/models.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from itertools import repeat
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, NamedTuple

from controller.building.banks import DoorKind
from controller.building.site import Site
from controller.config.banks import plugins_named
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config
from controller.design.capacity import capacities
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import Recipes
from controller.dispatch.view import View
from controller.errors import InputError, blaming
from controller.events.sentences import untold_events
from controller.events.trace_file import TraceFile
from controller.events.types import Event
from controller.kernel.actor import Actor
from controller.kernel.clock import Clock
from controller.kernel.time import microseconds
from controller.observe.audit import Audit
from controller.observe.explain.explanation import Account, accounts
from controller.observe.explain.reasons import Explainer
from controller.observe.figures import Record
from controller.observe.narration import BriefNarrator
from controller.observe.picture import Picture, ShaftPicture
from controller.observe.scene import Scene
from controller.observe.statistics.journey import Journey
from controller.plant.journeys import Journeys
from controller.plant.scheduler import Scheduler
from controller.plant.transfer_times import TransferTimes
from controller.run.commands import Parser
from controller.run.inputs import Inputs
from controller.signals.addresses import SCHEDULER
from controller.traffic.arrivals import Arrivals, Source
from controller.traffic.generators import MergedSource, PerFloorTraffic, PoissonSource


class ManualBank(NamedTuple):
    """One bank that is manual, and only for the views that are `wanted`: to stop costs time."""

    name: str
    wanted: Callable[[View], bool]


Manual = bool | ManualBank  # with True, every bank is, for every view


class World:
    """A running building: its actors, and the clock with their mail.

    It holds no closure, generator, sink or global counter, so it can be copied at any moment.
    Its run ends at `duration`; a model that serves everybody first has a subclass.
    """

    def __init__(self, config: Config, actors: list[Actor]) -> None:
        self.clock = Clock(actors)
        [self.scheduler] = [each for each in actors if isinstance(each, Scheduler)]
        self.duration_us = microseconds(config.duration or 0)

    def goes_on_until(self) -> int | None:
        """Returns a later time that the run is sure to reach, or None if it is over."""
        return self.duration_us if self.clock.now < self.duration_us else None

    @property
    def stalled(self) -> bool:
        """For a run that is over: whether it left a person, or a lit button, that it owed."""
        return False

    def disturb(self, to: int, message: object) -> None:
        """Post a letter from the console."""
        self.clock.inject(to, message)

    def signal(self, event: Event) -> None:
        """Post what a controller outside has done, if such a one can drive these cars."""

    def positions(self) -> dict[int, float]:
        """Returns the floors, with fractions, of the cars that may have left their last event's."""
        return {}


def model_of(config: Config) -> "Model":
    """Returns the config's model. It is found by name, as the models build on this package."""
    implementation: type[Model] = resolve_name(config.traits.implementation)
    return implementation(config)


class Model(ABC):
    """Makes the parts of a run of one config. It holds nothing that changes."""

    built_in: ClassVar[Mapping[str, type]] = {}  # the algorithms that a config can name
    explainer: ClassVar[Explainer]

    def __init__(self, config: Config) -> None:
        self.config, self.site = config, Site.of(config)

    # To run it.

    @abstractmethod
    def load_plugins(self, given: object = None, recipes: Recipes | None = None) -> list[Plugin]:
        """Load the algorithms or the program. What is `given` takes the place of the config's."""

    @abstractmethod
    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> World:
        """Make the actors, and the rule for when their run is over."""

    def manual_world(self, inputs: Inputs, plugins: Sequence[Plugin], manual: Manual) -> World:
        """Make a world whose clock stops whenever calls are to be assigned."""
        raise InputError(f"the {self.config.traits.name} has no calls to assign by hand")

    def config_for_replay(self) -> Config:
        """Returns the config without what the trace stands in for."""
        return self.config

    # To observe it.

    @abstractmethod
    def audit(self, skipped_rows: int = 0) -> Audit:
        """Make the observers that check the rules and keep the figures."""

    def capacities(self) -> dict[str, Record]:
        """Calculate what each bank can carry, for the summary."""
        return {
            bank: Record(
                capacity=peak.capacity if peak else None,
                capacity_percent=peak.capacity_percent if peak else None,
            )
            for bank, peak in capacities(self.config).items()
        }

    @property
    def untold(self) -> frozenset[str]:
        """The names of the events that no narration tells."""
        return untold_events(self.site)

    def narrator(self, scene: Scene | None = None) -> BriefNarrator:
        """Make the brief narration. To join a run that has begun, give its scene."""
        own = deepcopy(scene) if scene else Scene(self.site)
        return BriefNarrator(own, self.explainer, self.untold)

    def explain(
        self, trace: TraceFile, journeys: Sequence[Journey], end: float, live: bool = False
    ) -> list[Account]:
        """Returns why these people waited so long. A `live` trace is still being written."""
        return accounts(trace, self.explainer, journeys, end, live)

    def description(self) -> list[str]:
        """Returns a few phrases for a heading: its name, and then what controls the cars."""
        phrases = [self.config.traits.name]
        if names := dict.fromkeys(plugins_named(self.config).values()):
            noun = "algorithms" if len(names) > 1 else "algorithm"
            phrases.append(f"{noun} {', '.join(names)}")
        return phrases

    # For the console.

    def parser(self) -> Parser:
        """Make the reader of the console's words."""
        return Parser(self.site)

    def picture(self, scene: Scene) -> Picture:
        """Make what `status` draws. It must be given the events, after the scene."""
        return ShaftPicture(self.site, scene)

    # For the subclasses.

    def _scheduler(
        self, inputs: Inputs, door_kinds: tuple[DoorKind, ...], journeys: Journeys | None = None
    ) -> Scheduler:
        """Make the actor that brings the people, which every world has."""
        config, listed = self.config, inputs.arrivals or Arrivals()
        generated, per_floor = {}, None
        with blaming(config.source):
            self._check_listed_trips(listed)
            for index, population in enumerate(self.site.populations):
                own = population.site
                with population.keys.blaming():
                    if own.config.traffic.kind == "per_floor":
                        per_floor = self._per_floor(own, index)
                    elif source := self._generator(own):
                        generated[index] = source
        return Scheduler(
            address=SCHEDULER,
            name="scheduler",
            config=config,
            arrivals=MergedSource(listed, generated),
            transfer_times=TransferTimes(config.seed, door_kinds),
            journeys=journeys,
            per_floor=per_floor,
            open_ended=inputs.open_ended,
        )

    def _generator(self, site: Site) -> Source | None:
        """Make the source of the people of a population, whose site this is."""
        return PoissonSource(site) if site.config.traffic.kind == "poisson" else None

    def _per_floor(self, site: Site, population: int) -> PerFloorTraffic:
        config = site.config
        self._check_crowd(2 * len(site.floors) / sum(config.traffic.gap))
        with blaming("traffic.kind: per_floor sends people between all floors"):
            site.check_trips(site.floor_numbers, site.floor_numbers)
        return PerFloorTraffic(config.seed, site.floor_numbers, config.traffic.gap, population)

    def _check_listed_trips(self, listed: Arrivals) -> None:
        if not self.site.has_legs:
            return
        trips = zip(
            listed.populations or repeat(0), listed.origins, listed.destinations, strict=False
        )
        for index, origin, destination in dict.fromkeys(trips):
            own = self.site.populations[index].site
            with blaming(Path(own.config.traffic.path or self.config.traffic.path or "").name):
                own.check_trips([origin], [destination])

    def _check_crowd(self, per_second: float) -> None:
        if (expected := per_second * (self.config.duration or 0)) > MAX_PEOPLE:
            raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")
