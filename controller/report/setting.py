"""What the page's scripts need to know besides the tracks: the building, and the clock."""

from typing import Any

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.config.models import UNLIMITED
from controller.report.clock import Clock
from controller.report.tracks import landing_track


def setting(site: Site, clock: Clock, end: float) -> dict[str, Any]:
    return {
        "floors": site.floors.names,
        "banks": [_bank(site, bank) for bank in site.banks],
        "cars": list(map(_car, site.cars.values())),
        "walks": site.has_legs,
        "ticks": clock.scale.is_discrete,
        "clockZero": clock.zero,
        "timeTitle": clock.axis_title,
        "end": end,
    }


def has_express(site: Site) -> bool:
    """Whether some car passes a floor that it does not serve."""
    return any(len(car.places) <= max(car.places) - min(car.places) for car in site.cars.values())


def _bank(site: Site, bank: Bank) -> dict[str, Any]:
    def landing(floor: int, stop: int) -> dict[str, Any]:
        cars = [car for car in bank.cars if floor in car.places]
        return {
            "floor": floor,
            "track": landing_track(site, bank.name, floor),
            "up": any(stop < car.stop_for(max(car.places)) for car in cars),
            "down": any(stop > min(car.places) for car in cars),
        }

    return {
        "name": bank.name,
        "cars": [car.number for car in bank.cars],
        "landings": [landing(floor, place[0]) for place in bank.places for floor in place],
    }


def _car(car: CarSpec) -> dict[str, Any]:
    return {
        "places": list(dict.fromkeys(car.places.values())),
        "capacity": None if car.size.capacity == UNLIMITED else car.size.capacity,  # of a deck
        "opening": car.doors.opening,
        "closing": car.doors.closing,
    }
