"""Choose the algorithm, the traffic and the actors that a config asks for."""

from collections.abc import Iterator, Mapping

from controller.building.addresses import SCHEDULER
from controller.building.scheduler import Scheduler
from controller.building.wiring import collective_actors
from controller.classic.models import TICK_MODELS
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config
from controller.config.site import Site, blaming
from controller.dispatch.built_in import DISPATCHERS
from controller.dispatch.plugins import Plugin, load_plugin
from controller.errors import InputError
from controller.kernel.actor import Actor
from controller.simulation.inputs import Inputs
from controller.traffic.arrivals import Arrival
from controller.traffic.per_floor import PerFloorTraffic
from controller.traffic.poisson import poisson_arrivals


def built_in_algorithms(config: Config) -> Mapping[str, type]:
    return TICK_MODELS[config.model].algorithms if config.ticks else DISPATCHERS


def load_algorithm(config: Config, given: object) -> Plugin | None:
    method = TICK_MODELS[config.model].method if config.ticks else "assign"
    if method is None and given is not None:
        raise InputError(f"the {config.model} model takes no algorithm")
    return load_plugin(config, built_in_algorithms(config), method, given) if method else None


def make_actors(inputs: Inputs, site: Site, algorithm: Plugin | None) -> list[Actor]:
    config, per_floor = inputs.config, None
    if config.traffic.kind == "per_floor":
        per_floor = PerFloorTraffic(config.seed, site.floor_numbers, config.traffic.gap)
    with blaming(config._source):
        arrivals = _arrivals(inputs, site)
    scheduler = Scheduler(
        address=SCHEDULER, name="scheduler", config=config, arrivals=arrivals, per_floor=per_floor
    )
    if config.ticks:
        return [scheduler, *TICK_MODELS[config.model].actors(config, site, algorithm)]
    assert algorithm is not None
    return [scheduler, *collective_actors(config, site, algorithm)]


def _arrivals(inputs: Inputs, site: Site) -> Iterator[Arrival]:
    config, traffic = inputs.config, inputs.config.traffic
    if traffic.kind == "poisson":
        return poisson_arrivals(config, site)
    per_second = {
        "per_floor": 2 * len(site.floors) / sum(traffic.gap),
        "random": traffic.people / traffic.every,
    }
    if (expected := per_second.get(traffic.kind, 0) * (config.duration or 0)) > MAX_PEOPLE:
        raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")
    if traffic.kind == "random":
        return TICK_MODELS[config.model].traffic(config, len(site.floors))
    return iter(inputs.arrivals or ())
