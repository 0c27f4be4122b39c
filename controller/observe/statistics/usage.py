"""Counts what the cars do, and estimates their energy. docs/buildings.md has the model."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import PERSON_KG
from controller.building.site import Site
from controller.config.models import UNLIMITED
from controller.config.schema import Config
from controller.events.types import (
    CarAtFloor,
    CarDeparted,
    CarHalted,
    PersonArrived,
    PersonBoarded,
    PersonLeft,
)
from controller.observe.figures import Record, figures
from controller.observe.statistics.times import measured_window

COUNTERWEIGHT_SHARE: Final = 0.45
EFFICIENCY: Final = 0.75
GRAVITY: Final = 9.81
START_WH_PER_RATED_KG: Final = 10 / 1500
STANDBY_W: Final = 200


@dataclass(eq=False)
class _CarLog:
    floor: int
    rated_kg: float
    load: int = 0
    max_load: int = 0
    people: int = 0
    starts: int = 0
    empty_runs: int = 0
    stopped_empty: float | None = None  # when, unless its door has opened since
    floors: int = 0
    metres: float = 0.0
    load_floors: int = 0
    lifted_joules: float = 0.0


@mypyc_attr(allow_interpreted_subclasses=True)
class CarUsage:
    """Keeps each car's load, in places, and adds up its runs."""

    def __init__(self, site: Site) -> None:
        self._site, self._levels = site, site.levels
        self.spaces: dict[int, int] = {}  # by person, where there are populations
        self._cars = {
            number: _CarLog(car.start_floor, car.size.rated_kg * car.decks)
            for number, car in site.cars.items()
        }

    def load(self, car: int) -> int:
        return self._cars[car].load

    def on_person_arrived(self, event: PersonArrived) -> None:
        if event.population:
            self.spaces[event.person] = self._site.population_named(event.population).space

    def on_person_boarded(self, event: PersonBoarded) -> None:
        car = self._cars[event.car]
        car.load += self.spaces.get(event.person, 1)
        car.people += 1
        if car.load > car.max_load:
            car.max_load = car.load

    def on_person_left(self, event: PersonLeft) -> None:
        self._cars[event.car].load -= self.spaces.get(event.person, 1)

    def on_car_departed(self, event: CarDeparted) -> None:
        self._cars[event.car].starts += 1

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
        """Returns the figures of these cars together."""
        cars = [self._cars[number] for number in numbers]
        return Record(
            energy_kwh=round(fsum(_kilowatt_hours(car, now) for car in cars), 6),
            starts=sum(car.starts for car in cars),
            empty_runs=sum(car.empty_runs for car in cars),
            floors_travelled=sum(car.floors for car in cars),
        )

    def by_car(self, now: float) -> list[Record]:
        return [
            Record(
                car=number,
                starts=car.starts,
                floors_travelled=car.floors,
                distance=round(car.metres, 3),
                people=car.people,
                mean_load=round(car.load_floors / car.floors, 3) if car.floors else None,
                max_load=car.max_load,
                energy_kwh=_kilowatt_hours(car, now),
            )
            for number, car in self._cars.items()
        ]


def _kilowatt_hours(car: _CarLog, now: float) -> float:
    starting = car.starts * START_WH_PER_RATED_KG * car.rated_kg
    watt_hours = (car.lifted_joules / EFFICIENCY + STANDBY_W * now) / 3600 + starting
    return round(watt_hours / 1000, 6)


@dataclass(eq=False)
class _Series:
    count: int = 0
    first: float = 0.0
    last: float = 0.0

    def add(self, t: float) -> None:
        self.first, self.last = self.first if self.count else t, t
        self.count += 1


@mypyc_attr(serializable=True)
class Departures:
    """Measures a bank's interval and round trip at its lobby, and how full its cars get."""

    def __init__(self, config: Config, bank: Bank, usage: CarUsage) -> None:
        self._lobby, self._usage = bank.lobby, usage
        self._from, self._until = measured_window(config)
        self._halted: set[int] = set()  # such a car starts again between floors
        self._all, self._by_car = _Series(), {car.number: _Series() for car in bank.cars}
        self._carried = 0
        self._room = {car.number: car.size.capacity * car.decks for car in bank.cars}
        self._has_limits = all(car.size.capacity != UNLIMITED for car in bank.cars)
        self._going_down: set[int] = set()
        self._fullest: dict[int, int] = {}  # by car, its highest load in this round trip
        self._loadings = array("d")  # of the round trips that are over

    def on_car_halted(self, event: CarHalted) -> None:
        self._halted.add(event.car)

    def on_car_departed(self, event: CarDeparted) -> None:
        t, car = event.t, event.car
        if car in self._halted:
            self._halted.remove(car)
            return
        if event.direction == "down":
            self._going_down.add(car)
        elif car in self._going_down:  # it turns up, and so begins a round trip
            self._going_down.remove(car)
            if car in self._fullest:
                self._loadings.append(self._fullest.pop(car) / self._room[car])
        if (load := self._usage.load(car)) and self._from <= t <= self._until:
            if load > self._fullest.get(car, 0):
                self._fullest[car] = load
            if event.floor == self._lobby:
                self._all.add(t)
                self._by_car[car].add(t)
                self._carried += load

    def figures(self) -> Record:
        count = self._all.count
        under_way = [load / self._room[car] for car, load in self._fullest.items()]
        loading = figures([*self._loadings, *under_way] if self._has_limits else [])
        return Record(
            interval=_mean_gap(self._all),
            round_trip=_mean_gap(*self._by_car.values()),
            lobby_load=round(self._carried / count, 6) if count else None,
            loading=Record(mean=loading.mean, max=loading.max),
        )


def _mean_gap(*series: _Series) -> float | None:
    gaps = sum(each.count - 1 for each in series if each.count)
    return round(fsum(each.last - each.first for each in series) / gaps, 6) if gaps else None
