"""Choose the algorithm, the traffic and the actors that a config asks for."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config
from controller.config.sections import ONLY_BANK, bank_sections
from controller.config.site import Site
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.plugins import IN_SECONDS, Plugin, load_plugin, load_program
from controller.dispatch.recipes import Recipe
from controller.errors import InputError, blaming
from controller.kernel.actor import Actor
from controller.kernel.randomness import Stock
from controller.model.addresses import SCHEDULER, SWITCHBOARD
from controller.model.layout import DoorKind, Layout
from controller.model.ways import Ways
from controller.plant.journeys import Journeys
from controller.plant.scheduler import Scheduler
from controller.plant.switchboard import Switchboard
from controller.plant.transfer_times import TransferTimes
from controller.simulation.building import Manual, collective_actors
from controller.simulation.inputs import Inputs
from controller.traffic.arrivals import Arrivals, ListedSource, Source
from controller.traffic.per_floor import PerFloorTraffic
from controller.traffic.poisson import PoissonSource

if TYPE_CHECKING:
    from controller.classic.ticks import TickModel


def tick_model(config: Config) -> "TickModel":
    from controller.classic.models import TICK_MODELS

    return TICK_MODELS[config.model]


def built_in_algorithms(config: Config) -> Mapping[str, type]:
    return tick_model(config).algorithms if config.ticks else DISPATCHERS


def load_algorithms(
    config: Config, given: object, recipes: Mapping[str, Recipe] | None = None
) -> dict[str, Plugin]:
    """By bank. No two banks share one, nor a module: each counts its own cars and floors."""
    if config.lab:
        if given is not None:
            raise InputError("the lab takes no algorithm; its controller is lab.program")
        with blaming("lab.program"):
            return {ONLY_BANK: load_program(config.lab.program)} if config.lab.program else {}
    method = tick_model(config).method if config.ticks else "assign"
    if method is None:
        if given is not None:
            raise InputError(f"the {config.model} model takes no algorithm")
        return {}
    built_in, plugins = built_in_algorithms(config), dict[str, Plugin]()
    when = "in round {}" if config.ticks else IN_SECONDS
    for bank in bank_sections(config):
        own = _copy_for_bank(given, bank.name) if plugins else given
        plugins[bank.name] = load_plugin(config, bank, built_in, method, own, recipes, when)
    return plugins


def _copy_for_bank(given: object, bank: str) -> object:
    try:
        return deepcopy(given)
    except Exception as error:
        raise InputError(
            f"the algorithm cannot be copied for bank {bank} ({error}); "
            "give its class instead, and each bank makes its own"
        ) from error


def make_actors(
    inputs: Inputs, site: Site, algorithms: Mapping[str, Plugin], manual: Manual
) -> list[Actor]:
    config = inputs.config
    if manual and (config.ticks or config.lab):
        what = "lab" if config.lab else f"{config.model} model"
        raise InputError(f"the {what} has no calls to assign by hand")
    if config.ticks:
        actors = tick_model(config).actors(config, site, algorithms.get(ONLY_BANK))
        return [_scheduler(inputs, site, ((0, 0),)), *actors]
    layout = Layout.of(config, site)
    journeys = Journeys(config.seed, Ways(config.building, site, layout)) if site.has_legs else None
    scheduler = _scheduler(inputs, site, layout.banks[site.banks[0].name].door_kinds, journeys)
    switchboard = Switchboard(
        address=SWITCHBOARD, name="switchboard", config=config, site=site, layout=layout
    )
    if config.lab:
        from controller.simulation.lab_world import lab_actors

        program = algorithms.get(ONLY_BANK)
        return [scheduler, switchboard, *lab_actors(config, site, layout, program)]
    watched = journeys.ways.rivals if journeys else frozenset()
    actors = collective_actors(config, site, layout, algorithms, manual, watched)
    return [scheduler, switchboard, *actors]


def _scheduler(
    inputs: Inputs, site: Site, door_kinds: tuple[DoorKind, ...], journeys: Journeys | None = None
) -> Scheduler:
    config, per_floor = inputs.config, None
    with blaming(config._source):
        arrivals = _arrivals(inputs, site)
        if config.traffic.kind == "per_floor":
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


def _arrivals(inputs: Inputs, site: Site) -> Source:
    config, traffic = inputs.config, inputs.config.traffic
    if traffic.kind == "poisson":
        return Stock(PoissonSource(config, site).take)
    per_second = {
        "per_floor": 2 * len(site.floors) / sum(traffic.gap),
        "random": traffic.people / traffic.every,
    }
    if (expected := per_second.get(traffic.kind, 0) * (config.duration or 0)) > MAX_PEOPLE:
        raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")
    if traffic.kind == "random":
        return tick_model(config).traffic(config, len(site.floors))
    listed = inputs.arrivals or Arrivals()
    if site.has_legs:
        with blaming(Path(traffic.path or "").name):
            for origin, destination in dict.fromkeys(
                zip(listed.origins, listed.destinations, strict=True)
            ):
                site.check_trips([origin], [destination])
    return ListedSource(listed)
