"""The actors of the collective controller, but for the scheduler that all models share."""

from controller.building.addresses import CAR, DISPATCHER, FLOOR, GENERATOR, SWITCHBOARD
from controller.building.dispatcher import Dispatcher
from controller.building.elevator import Elevator
from controller.building.generator import Generator
from controller.building.hall import Hall
from controller.building.switchboard import Switchboard
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.plugins import Plugin
from controller.dispatch.timing import Timing
from controller.kernel.actor import Actor


def collective_actors(config: Config, site: Site, algorithm: Plugin) -> list[Actor]:
    timing = Timing.of(config, site)
    elevators = [
        Elevator(
            address=CAR[n],
            name=f"car {n}",
            number=n,
            config=config,
            site=site,
            timing=timing,
            reports_every_change=not getattr(algorithm.instance, "follows_runs_only", False),
        )
        for n in site.cars
    ]
    halls = [
        Hall(
            address=FLOOR[n],
            name=f"floor {n}",
            number=n,
            floors=len(site.floors),
            cars=site.cars,
            keypads=bool(getattr(algorithm.instance, "keypads", False)),
            limited=config.building.floor_capacity is not None,
        )
        for n in site.floor_numbers
    ]
    return [
        *elevators,
        *halls,
        Dispatcher(
            address=DISPATCHER, name="dispatcher", site=site, timing=timing, algorithm=algorithm
        ),
        Switchboard(address=SWITCHBOARD, name="switchboard", config=config, site=site),
        Generator(address=GENERATOR, name="generator", cars=site.cars),
    ]
