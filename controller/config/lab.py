"""What a building must be like to stand in the teaching lab."""

from attrs import asdict

from controller.config.limits import MAX_LAB_CARS, MAX_LAB_FLOORS
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError

LAB_FAULTS = ("obstruct", "stop", "breakdown", "unplug")


def check_lab(config: Config, site: Site) -> None:
    if config.lab is None:
        return
    every_floor = all(len(car.places) == len(site.floors) for car in site.cars.values())
    if config.banks or site.has_legs or not every_floor or site.banks[0].decks > 1:
        raise InputError(
            "the lab's cars have one deck and serve every floor, with no banks or walks; "
            "start from the config lab"
        )
    if len(site.floors) > MAX_LAB_FLOORS or len(site.cars) > MAX_LAB_CARS:
        raise InputError(f"the lab takes up to {MAX_LAB_FLOORS} floors and {MAX_LAB_CARS} cars")
    if config.lab.rules == "ttk4235" and len(site.cars) > 1:
        raise InputError("the rules ttk4235 are for one car; those for several are ttk4145")
    for kind, rates in asdict(config.faults).items():
        if rates and kind not in LAB_FAULTS:
            raise InputError(f"faults.{kind}: the lab has only {', '.join(LAB_FAULTS)}")
