"""The collective model: its actors, the rules that it is checked by, and when its run is over."""

from collections.abc import Sequence
from copy import deepcopy

from controller.building.site import Site
from controller.collective.actors import bank_actors
from controller.collective.console import CollectiveParser
from controller.collective.explain import CollectiveExplainer
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.plugins import Plugin, load_plugin
from controller.dispatch.protocol import near_misses
from controller.dispatch.recipes import Recipes
from controller.errors import InputError
from controller.kernel.actor import Actor
from controller.kernel.time import microseconds
from controller.observe.audit import Audit, Observers
from controller.observe.monitor.emergencies import FireRules, GeneratorRule
from controller.observe.monitor.legs import LegRules
from controller.observe.monitor.safety import SafetyRules
from controller.observe.monitor.service import ServiceRules, service_bound
from controller.observe.monitor.stops import StopRules
from controller.plant.elevator import Elevator
from controller.plant.hall import Hall
from controller.plant.journeys import Journeys
from controller.plant.scheduler import Scheduler
from controller.plant.switchboard import Switchboard
from controller.run.inputs import Inputs
from controller.run.model import Manual, Model, World
from controller.signals.addresses import CAR, DISPATCHER, SWITCHBOARD
from controller.signals.messages import AlgorithmTimer, Disturbed, LookRound, OutOfPatience
from devices.express_shaft import FloorMap

CYCLES_PER_BOARDING = 2  # the offer, and its answer
# A run gives up after this many times the monitor's service bound, so the monitor speaks first.
TIMEOUT_IN_BOUNDS = 1.25


class CollectiveModel(Model):
    built_in = DISPATCHERS
    explainer = CollectiveExplainer()

    def load_plugins(self, given: object = None, recipes: Recipes | None = None) -> list[Plugin]:
        """Load an algorithm for each bank.

        No two banks share one, nor a module: each counts its own cars and floors.
        """
        plugins: list[Plugin] = []
        for bank in self.site.banks:
            own = _copy_for_bank(given, bank.name) if plugins else given
            plugin = load_plugin(self.config, bank.config, self.built_in, "assign", own, recipes)
            for slip in near_misses(plugin.instance):
                plugin.warn_once(f"{plugin.name} {slip}")
            plugins.append(plugin)
        return plugins

    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> World:
        return self.manual_world(inputs, plugins, manual=False)

    def manual_world(self, inputs: Inputs, plugins: Sequence[Plugin], manual: Manual) -> World:
        config, site = self.config, self.site
        journeys = Journeys(site) if site.has_legs or config.populations else None
        watched = journeys.rivals if journeys else frozenset()
        actors = [
            self._scheduler(inputs, site.banks[0].door_kinds, journeys),
            Switchboard(address=SWITCHBOARD, name="switchboard", site=site),
            *bank_actors(site, plugins, manual, watched, inputs.firmware),
        ]
        return CollectiveWorld(site, actors)

    def audit(self, skipped_rows: int = 0) -> Audit:
        return CollectiveAudit(self.site, self.capacities, skipped_rows)

    def parser(self) -> CollectiveParser:
        return CollectiveParser(self.site)


def _copy_for_bank(given: object, bank: str) -> object:
    try:
        return deepcopy(given)
    except Exception as error:
        raise InputError(
            f"the algorithm cannot be copied for bank {bank} ({error}); "
            "give its class instead, and each bank makes its own"
        ) from error


class CollectiveAudit(Audit):
    def _own_observers(self) -> Observers:
        site, violations = self._site, self._violations
        safety = SafetyRules(site, violations)
        general: list[object] = [safety]
        if site.has_legs:
            general.append(LegRules(site, violations))
        of_bank: dict[str, list[object]] = {}
        for bank in site.banks:
            cars = {car.number: safety.cars[car.number] for car in bank.cars}
            service = ServiceRules(site, bank, cars, safety.spaces, violations)
            of_bank[bank.name] = [
                service,
                StopRules(site, bank, cars, violations),
                FireRules(site, cars, service, violations),
                GeneratorRule(cars, violations),
            ]
        return general, of_bank


class CollectiveWorld(World):
    """After `duration` it serves those who are left, until nothing is achieved for too long."""

    def __init__(self, site: Site, actors: list[Actor]) -> None:
        config = site.config
        super().__init__(config, actors)
        self._site, self._drains = site, config.drain
        bound = max(service_bound(site, bank) for bank in site.banks)
        self._timeout_us = microseconds(TIMEOUT_IN_BOUNDS * bound)
        self._gives_up_at_us = self.duration_us + self._timeout_us
        self._places = [each for each in actors if isinstance(each, Elevator | Hall)]
        self._movers = [
            each for each in actors if isinstance(each, Elevator | Scheduler | Switchboard)
        ]
        self._dispatchers = [each.address for each in actors if each.address in DISPATCHER]
        # With no transfer time, every car can fill within one instant.
        room = sum(each.spec.capacity for each in actors if isinstance(each, Elevator))
        self.clock.max_cycles += CYCLES_PER_BOARDING * room

    def goes_on_until(self) -> int | None:
        clock = self.clock
        if clock.now < self.duration_us:
            return self.duration_us
        if (due := clock.next_due) is None or not self._drains:
            return None
        # A random fault's repair is worth waiting for only while something is left undone.
        if SWITCHBOARD in clock.recipients() and self.stalled:
            return due
        # So is an algorithm's alarm or a person's look round, which may be set again and again.
        if not clock.expects_mail(_is_work) and not (
            clock.expects_mail(_is_alarm) and self.stalled
        ):
            return None
        if due > self._gives_up_at_us:
            self._note_progress(max(mover.last_progress_us for mover in self._movers))
        return due if due <= self._gives_up_at_us else None

    @property
    def stalled(self) -> bool:
        return self._drains and any(place.has_work for place in self._places)

    def disturb(self, to: int, message: object) -> None:
        for dispatcher in self._dispatchers:
            self.clock.inject_note(dispatcher, Disturbed())
        super().disturb(to, message)
        self._note_progress(self.clock.now)

    def positions(self) -> dict[int, float]:
        found = {}
        for bank in self._site.banks:
            floors = FloorMap(tuple(place[0] for place in bank.places))
            for car in bank.cars:
                elevator = self.clock.actors[CAR[car.number]]
                assert isinstance(elevator, Elevator)
                found[car.number] = floors.in_building(elevator.position_at(self.clock.now))
        return found

    def _note_progress(self, time_us: int) -> None:
        self._gives_up_at_us = max(self._gives_up_at_us, time_us + self._timeout_us)


def _is_alarm(to: int, message: object) -> bool:
    return isinstance(message, AlgorithmTimer | LookRound | OutOfPatience)


def _is_work(to: int, message: object) -> bool:
    return to != SWITCHBOARD and not _is_alarm(to, message)
