"""What each car did, and an estimate of its energy. docs/buildings.md has the model."""

from collections.abc import Iterable
from math import fsum

from attrs import define

from controller.analysis.figures import Record
from controller.config.banks import PERSON_KG
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.events import CarAtFloor, CarDeparted, PersonBoarded, PersonLeft

COUNTERWEIGHT_SHARE = 0.45
EFFICIENCY = 0.75
GRAVITY = 9.81
START_WH_PER_RATED_KG = 10 / 1500
STANDBY_W = 200


@define(eq=False)
class _Car:
    floor: int
    rated_kg: float
    load: int = 0
    max_load: int = 0
    people: int = 0
    starts: int = 0
    empty_runs: int = 0
    stopped_empty: float | None = None  # when, unless its door has opened since
    floors: int = 0
    metres: float = 0
    load_floors: int = 0
    lifted_joules: float = 0
    last_move: tuple[float, int] = (-2, 0)  # in a tick model: when, and which way


class Usage:
    def __init__(self, config: Config, site: Site) -> None:
        self._levels, self._ticks = site.levels, config.ticks
        self._opens_on_arrival = not (config.ticks or config.lab)
        self._cars = {
            number: _Car(car.start_floor, car.size.rated_kg * car.decks)
            for number, car in site.cars.items()
        }

    def on_person_boarded(self, event: PersonBoarded) -> None:
        car = self._cars[event.car]
        car.load += 1
        car.people += 1
        if car.load > car.max_load:
            car.max_load = car.load

    def on_person_left(self, event: PersonLeft) -> None:
        self._cars[event.car].load -= 1

    def on_car_departed(self, event: CarDeparted) -> None:
        self._cars[event.car].starts += not self._ticks

    def on_car_moved(self, event: CarAtFloor) -> None:
        car = self._cars[event.car]
        step = event.floor - car.floor
        car.starts += car.last_move != (event.t - 1, step)
        car.last_move = (event.t, step)
        self.on_car_stopped(event)

    def on_car_stopped(self, event: CarAtFloor) -> None:
        car, floor = self._cars[event.car], event.floor
        rise = self._levels[floor - 1] - self._levels[car.floor - 1]
        floors = abs(floor - car.floor)
        car.floor = floor
        if not car.load:
            car.empty_runs += 1
            car.stopped_empty = event.t
        car.floors += floors
        car.metres += abs(rise)
        car.load_floors += car.load * floors
        work = (car.load * PERSON_KG - COUNTERWEIGHT_SHARE * car.rated_kg) * GRAVITY * rise
        if work > 0:  # the drive gives nothing back
            car.lifted_joules += work

    def on_door_opening(self, event: CarAtFloor) -> None:
        car = self._cars[event.car]
        if car.stopped_empty == event.t:  # it came for a call
            car.empty_runs -= 1
        car.stopped_empty = None

    def totals(self, now: float, numbers: Iterable[int]) -> Record:
        """The figures of these cars together."""
        cars = [self._cars[number] for number in numbers]
        energy = round(fsum(_kilowatt_hours(car, now) for car in cars), 6)
        return Record(
            energy_kwh=None if self._ticks else energy,
            starts=sum(car.starts for car in cars),
            empty_runs=sum(car.empty_runs for car in cars) if self._opens_on_arrival else None,
            floors_travelled=sum(car.floors for car in cars),
        )

    def by_car(self, now: float) -> list[Record]:
        return [
            Record(
                car=number,
                starts=car.starts,
                floors_travelled=car.floors,
                distance=None if self._ticks else round(car.metres, 3),
                people=car.people,
                mean_load=round(car.load_floors / car.floors, 3) if car.floors else None,
                max_load=car.max_load,
                energy_kwh=None if self._ticks else _kilowatt_hours(car, now),
            )
            for number, car in self._cars.items()
        ]


def _kilowatt_hours(car: _Car, now: float) -> float:
    starting = car.starts * START_WH_PER_RATED_KG * car.rated_kg
    watt_hours = (car.lifted_joules / EFFICIENCY + STANDBY_W * now) / 3600 + starting
    return round(watt_hours / 1000, 6)
