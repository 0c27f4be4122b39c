"""Where to draw each deck, though events give only the two ends of a run."""

from collections.abc import Mapping

from controller.analysis.scene import CarScene, Scene
from controller.config.banks import SiteCar
from controller.config.schema import Config
from controller.config.site import Site
from controller.kernel.time import SECOND
from controller.model.timing import building_shaft

Positions = Mapping[int, tuple[float, ...]]  # by car: each deck's floor or half floor, lower first


class Whereabouts:
    def __init__(self, config: Config, site: Site) -> None:
        self._cars = site.cars
        motions = () if config.ticks else {car.motion for car in site.cars.values()}
        self._shafts = {motion: building_shaft(site.levels, motion) for motion in motions}

    def at(self, scene: Scene, now: float) -> Positions:
        return {
            number: _decks(car, self._floor_of(car, scene.cars[number], now))
            for number, car in self._cars.items()
        }

    def _floor_of(self, spec: SiteCar, car: CarScene, now: float) -> float:
        """Events do not say where a run will end; this is the last floor where it could have.

        From a halt until the next landing, a car has a row of its own between two floors.
        """
        if car.position % 1:
            return int(car.position) + 0.5
        floor = origin = round(car.position)
        if car.direction and self._shafts:
            flights = self._shafts[spec.motion].flights_from(origin)
            step = 1 if car.direction == "up" else -1
            lowest, highest = min(spec.places), spec.stop_for(max(spec.places))
            while lowest <= floor + step <= highest:
                if flights[floor + step].duration_us / SECOND > now - car.departed:
                    break
                floor += step
        return floor


def _decks(car: SiteCar, lower: float) -> tuple[float, ...]:
    """The floors of a pair need not be neighbours, so the nearest pair gives the spacing."""
    if car.decks == 1:
        return (lower,)
    below, above = min(car.places.values(), key=lambda place: abs(place[0] - lower))
    return lower, min(lower + above - below, max(car.places))
