"""The ways of cutting a building into zones that need the fewest cars."""

from collections.abc import Mapping, Sequence
from math import fsum, inf

from attrs import frozen

from controller.analysis.calculation.at_demand import AtDemand, at_demand, demand_of
from controller.analysis.calculation.banks import bank_peak, check_riders
from controller.analysis.calculation.demand import rides_by_bank
from controller.analysis.zoning.needs import Brief, whole_cars
from controller.analysis.zoning.search import cheapest_cuts
from controller.analysis.zoning.tower import Tower
from controller.config.limits import MAX_CARS
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError

MAX_ZONES = 12
MAX_ZONED_FLOORS = 120
SMALLEST_ZONE = 0.5  # of an even share of the floors, or else of the people
SHOWN = 3
INTERVALS_S = {"hotel": 40, "residential": 60}  # by pattern; modelled on ISO 8100-32
OFFICE_INTERVAL_S = 30


@frozen(kw_only=True)
class Zone:
    floors: str  # from the first to the last for which anybody is bound, by name
    cars: int
    speed: float | None  # None with `floor_time`
    population: float
    capacity_percent: float | None  # None if everybody turns out to walk or take another bank
    at_demand: AtDemand | None


@frozen(kw_only=True)
class Zoning:
    zones: Mapping[str, Zone]  # by name, from the bottom
    config: Config  # the building with these banks, and those that are kept

    @property
    def cars(self) -> int:
        return sum(zone.cars for zone in self.zones.values())


@frozen(kw_only=True)
class Zonings:
    tower: Tower
    brief: Brief
    best: Sequence[Zoning]  # the fewest cars first


def zonings(
    config: Config, zones: int, riders: float | None = None, interval: float | None = None
) -> Zonings:
    """`riders` is the most that a car may take, and `interval` the longest at the demand."""
    check_riders(riders)
    if not 1 <= zones <= MAX_ZONES:
        raise InputError(f"expected from 1 to {MAX_ZONES} zones, got {zones}")
    if interval is not None and not 1 <= interval < inf:
        raise InputError(f"expected an interval from 1 s up, got {interval:g}")
    if (demand := demand_of(config)) is None:
        raise InputError(
            "the config has no demand to size the zones for; "
            "try --set traffic.kind=poisson --set traffic.demand=12"
        )
    tower = Tower.of(config)
    _check_floors(len(tower.floors), zones)
    car = tower.like.cars[0]
    brief = Brief(
        car=car,
        levels=tower.site.levels,
        lobby=tower.site.lobby,
        percent=demand.percent,
        interval=interval or INTERVALS_S.get(demand.pattern or "", OFFICE_INTERVAL_S),
        riders=min(riders or inf, car.size.capacity),
    )
    found = [_zoning(tower, brief, cut) for cut in _best_cuts(tower, brief, zones)]
    if not (best := sorted(filter(None, found), key=lambda zoning: zoning.cars)):
        raise InputError(
            f"the building would need more than the limit of {MAX_CARS} cars; "
            "try larger cars, more zones or a longer --interval"
        )
    return Zonings(tower=tower, brief=brief, best=best)


def _check_floors(floors: int, zones: int) -> None:
    have = f"the building has {floors} populated floor{'s' * (floors != 1)} above its entrances"
    if floors < zones:
        raise InputError(f"{have}, and each zone needs one")
    if floors > MAX_ZONED_FLOORS:
        raise InputError(
            f"{have}, and the limit is {MAX_ZONED_FLOORS}; "
            "zone the part above each sky lobby as a building of its own"
        )


def _best_cuts(tower: Tower, brief: Brief, zones: int) -> list[tuple[range, ...]]:
    def cost(zone: range) -> float:
        return _rank(brief.cars(tower.rides_to(zone), tower.top(zone)))

    def at_least(zone: range) -> float:
        rides = tower.rides_to(zone)
        # Whole cars would often be fewest with a zone of one floor, which nobody would build.
        share = max(len(zone) / len(tower.floors), fsum(rides.values()) / everybody)
        if round(share * zones, 6) < SMALLEST_ZONE:
            return inf
        return _rank(brief.cars_at_least(rides, tower.top(zone)))

    everybody = fsum(tower.rides.values())
    return list(cheapest_cuts(len(tower.floors), zones, cost, at_least, SHOWN))


def _rank(needed: float) -> float:
    """Whole cars decide. Among equal totals, the squares favour even zones with room to spare."""
    return whole_cars(needed) + (needed / MAX_CARS) ** 2


def _zoning(tower: Tower, brief: Brief, cut: Sequence[range]) -> Zoning | None:
    """None if it has too many cars for a config.

    The cars are counted afresh, since people choose their own way: where two zones share a
    populated floor, or stairs join them, that is not always the way that the search assumed.
    """
    speeds = [brief.motion(tower.top(zone)).speed for zone in cut]
    trial = tower.with_zones([(zone, 1, speed) for zone, speed in zip(cut, speeds, strict=True)])
    rides = list(rides_by_bank(trial, Site.of(trial)).values())
    counts = [
        whole_cars(brief.cars(own, tower.top(zone))) if own else 1
        for zone, own in zip(cut, rides, strict=False)
    ]
    if sum(counts) + sum(car.bank in tower.kept for car in tower.site.cars.values()) > MAX_CARS:
        return None
    config = tower.with_zones(list(zip(cut, counts, speeds, strict=True)))
    site, zones = Site.of(config), {}
    for zone, bank, own in zip(cut, site.banks, rides, strict=False):
        peak = bank_peak(bank.cars, own, site.levels, lambda _: brief.riders) if own else None
        zones[bank.name] = Zone(
            floors=site.floors.listed(range(tower.floors[zone.start], tower.top(zone) + 1)),
            cars=len(bank.cars),
            speed=bank.cars[0].motion.speed,
            population=round(fsum(own.values()), 6),
            capacity_percent=peak.capacity_percent if peak else None,
            at_demand=at_demand(bank.cars, own, site.levels, brief.percent) if own else None,
        )
    return Zoning(zones=zones, config=config)
