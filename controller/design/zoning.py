"""The ways of cutting a building into zones that need the fewest cars.

There are too many ways to list: 100 floors make 8 zones in 15 billion. So this is an A* search, in
which a zone is first given a quick lower bound, and its true cost only when it is on the most
promising way. The answer is the same as if every way had been tried.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from heapq import heappop, heappush
from itertools import accumulate, pairwise
from math import ceil, floor, fsum, inf
from operator import mul
from typing import Any

from attrs import asdict, frozen

from controller.building.cars import CarSpec, Places
from controller.building.site import Site
from controller.building.timing import Motion
from controller.config.limits import MAX_CARS
from controller.config.schema import Config
from controller.design.calculation import Calculation, check_riders
from controller.design.capacity import AtDemand, bank_peak
from controller.design.rides import RideCounts, demand_of, people_bound_for, rides_by_bank
from controller.design.team import PERIOD_S, door_and_start_time
from controller.design.textbook import at_full_speed, lost_on_a_run
from controller.design.tower import Tower, banks_toml
from controller.errors import InputError
from controller.text import counted

MAX_ZONES = 12
MAX_ZONED_FLOORS = 120
SMALLEST_ZONE = 0.5  # of an even share of the floors, or else of the people
SHOWN = 3
INTERVALS_S = {"hotel": 40, "residential": 60}  # by pattern; modelled on ISO 8100-32
OFFICE_INTERVAL_S = 30
SPEEDS = (1.6, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10)  # m/s
TRAVEL_TIME_S = 25  # from the lobby to a zone's top at full speed
LONG_RUN_S = 1e6  # any car reaches full speed on it

ZoneCost = Callable[[range], float]  # of a zone, whose floors are counted from 0


@frozen(kw_only=True)
class Brief:
    """What every zone is designed to. The cars that one needs are a fraction, to be rounded up."""

    car: CarSpec  # of which each zone gets copies, at its own speed
    levels: tuple[float, ...]
    lobby: int
    percent: float  # the demand
    interval: float  # the longest allowed
    riders: float  # the most in a car

    def motion(self, top: int) -> Motion:
        """Chooses the speed for a zone, unless the car has a fixed time for each floor."""
        if self.car.motion.speed is None:
            return self.car.motion
        fitting = round((self.levels[top - 1] - self.levels[self.lobby - 1]) / TRAVEL_TIME_S, 6)
        speed = next((speed for speed in SPEEDS if speed >= fitting), SPEEDS[-1])
        return self.car.motion._replace(speed=speed)

    def cars(self, rides: RideCounts, top: int) -> float:
        """Returns the cars that a zone with those rides and that top floor needs."""
        riders, interval = self._load_and_interval(fsum(rides.values()))
        places: Places = {end: (end,) for ends in rides for end in ends}
        # A round trip goes by these two, and not by `timing` or the local numbers.
        car = replace(self.car, motion=self.motion(top), places=places)
        return bank_peak([car], rides, self.levels, lambda _: riders).round_trip / interval

    def cars_at_least(self, rides: RideCounts, top: int) -> float:
        """Returns a quick lower bound for `cars`.

        As in the textbook, a run takes its time at full speed and a loss for starting and braking.
        Here each run is given the least loss that it can have.
        """
        getting_in = people_bound_for({(to, origin): n for (origin, to), n in rides.items()})
        getting_out = people_bound_for(rides)
        if max(getting_in) >= min(getting_out):  # the trip has no two separate ends
            return 0
        motion, doors = self.motion(top), self.car.doors
        riders, interval = self._load_and_interval(fsum(rides.values()))
        express = at_full_speed(motion, self.levels, max(getting_in), min(getting_out))
        seconds = 2 * (express + _least_loss(motion, express) + motion.turn_time)
        # Each end of the trip has its floors in order, away from the express run between the two.
        for people in (dict(reversed(getting_in.items())), getting_out):
            stops, flights = self._one_end(people, riders, motion)
            dwells = stops * floor(riders) / riders  # only whole riders pass through a door
            standing = max(riders * doors.transfer, dwells * (doors.dwell - doors.closing_delay))
            seconds += flights + standing + stops * door_and_start_time(self.car)
        return seconds / interval

    def _one_end(
        self, people: Mapping[int, float], riders: float, motion: Motion
    ) -> tuple[float, float]:
        """Returns the stops among these floors, and at least how long the car flies there."""
        everybody = fsum(people.values())
        shares = [count / everybody for count in people.values()]
        stops = fsum(1 - (1 - share) ** riders for share in shares)
        gaps = [abs(at_full_speed(motion, self.levels, *ends)) for ends in pairwise(people)]
        crossed = [1 - nearer**riders for nearer in accumulate(shares[:-1])]
        losses = (stops - 1) * _least_loss(motion, min(gaps)) if gaps else 0
        return stops, 2 * fsum(map(mul, crossed, gaps)) + losses

    def _load_and_interval(self, population: float) -> tuple[float, float]:
        """Returns how many come in an interval, and that interval, cut until they fit a car."""
        per_second = self.percent / 100 * population / PERIOD_S
        interval = min(self.interval, self.riders / per_second)
        return max(1, per_second * interval), interval


@frozen(kw_only=True)
class Zone:
    """One bank of a zoning, as an option lists it."""

    floors: str  # from the first to the last for which anybody is bound, by name
    cars: int
    speed: float | None  # None with `floor_time`
    population: float
    capacity_percent: float | None  # None if everybody turns out to walk or take another bank
    at_demand: AtDemand | None


@frozen(kw_only=True)
class Zoning:
    """One way of cutting the building, with its cars."""

    zones: Mapping[str, Zone]  # by name, from the bottom
    calculation: Calculation  # of the building with these banks, and those that are kept

    @property
    def config(self) -> Config:
        return self.calculation.config

    @property
    def cars(self) -> int:
        return sum(zone.cars for zone in self.zones.values())


@frozen(kw_only=True)
class Zonings:
    """The answer of `calculate --zones`."""

    tower: Tower
    brief: Brief
    best: Sequence[Zoning]  # the fewest cars first

    def to_json(self) -> dict[str, Any]:
        options = [
            {
                "cars": zoning.cars,
                "banks": {name: asdict(zone) for name, zone in zoning.zones.items()},
                "config": banks_toml(zoning.config.banks),
            }
            for zoning in self.best
        ]
        return {"interval_limit": self.brief.interval, "zonings": options}


def zonings(
    config: Config, zones: int, riders: float | None = None, interval: float | None = None
) -> Zonings:
    """Finds the best zonings. `riders` caps a car's load, and `interval` that at the demand."""
    check_riders(riders)
    if not 1 <= zones <= MAX_ZONES:
        raise InputError(f"expected from 1 to {MAX_ZONES} zones, got {zones}")
    if interval is not None and not 1 <= interval < inf:
        raise InputError(f"expected an interval from 1 s up, got {interval:g}")
    if config.populations:
        raise InputError(
            "it plans for one kind of people; zone each use in a copy without [populations], "
            "with only its banks, and its people in building.population and [traffic]"
        )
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
    found = [
        _zoning(tower, cut, Calculation.of(zoned, brief.riders if riders else None))
        for cut in _best_cuts(tower, brief, zones)
        if (zoned := _with_enough_cars(tower, brief, cut))
    ]
    if not found:
        raise InputError(
            f"the building would need more than the limit of {MAX_CARS} cars; "
            "try larger cars, more zones or a longer --interval"
        )
    return Zonings(tower=tower, brief=brief, best=sorted(found, key=lambda zoning: zoning.cars))


def _check_floors(floors: int, zones: int) -> None:
    have = f"the building has {counted(floors, 'populated floor')} above its entrances"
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
    """Returns a zone's cost: whole cars, and a square that favours even zones in a tie."""
    return _whole_cars(needed) + (needed / MAX_CARS) ** 2


def _with_enough_cars(tower: Tower, brief: Brief, cut: Sequence[range]) -> Config | None:
    """Returns the building with those zones, or None if that takes too many cars for a config.

    People choose their own way. Where two zones share a populated floor, or stairs join them, that
    depends on the cars that each has, so cars are added until each has enough for its people.
    """
    speeds = [brief.motion(tower.top(zone)).speed for zone in cut]
    counts, kept = [1] * len(cut), sum(car.bank in tower.kept for car in tower.site.cars.values())
    while sum(counts) + kept <= MAX_CARS:
        config = tower.with_zones(list(zip(cut, counts, speeds, strict=True)))
        rides = rides_by_bank(Site.of(config)).values()
        needed = [
            max(count, _whole_cars(brief.cars(own, tower.top(zone)))) if own else count
            for zone, count, own in zip(cut, counts, rides, strict=False)
        ]
        if needed == counts:
            return config
        counts = needed
    return None


def _zoning(tower: Tower, cut: Sequence[range], calculation: Calculation) -> Zoning:
    site, zones = calculation.site, {}
    for zone, bank in zip(cut, site.banks, strict=False):
        result = calculation.banks[bank.name]
        zones[bank.name] = Zone(
            floors=site.floors.listed(range(tower.floors[zone.start], tower.top(zone) + 1)),
            cars=len(bank.cars),
            speed=bank.cars[0].motion.speed,
            population=result.exact.population if result else 0,
            capacity_percent=result.exact.capacity_percent if result else None,
            at_demand=result.at_demand if result else None,
        )
    return Zoning(zones=zones, calculation=calculation)


def _least_loss(motion: Motion, shortest: float) -> float:
    """Returns the least loss of any longer run. It grows, but dips just before full speed."""
    return min(lost_on_a_run(motion, shortest), lost_on_a_run(motion, LONG_RUN_S))


def _whole_cars(needed: float) -> int:
    return max(1, ceil(round(needed, 6)))


def cheapest_cuts(
    floors: int, zones: int, cost: ZoneCost, at_least: ZoneCost, wanted: int
) -> Iterator[tuple[range, ...]]:
    """Yields the cheapest ways to cut a row of floors into zones, the best first.

    `at_least` is never more than `cost`, or else infinite to rule a zone out.
    """
    cost, at_least = cache(cost), cache(at_least)

    def next_zones(start: int, left: int) -> list[range]:
        """Returns those that leave a floor for every later zone. The last goes to the top."""
        ends = [floors] if left == 1 else range(start + 1, floors - left + 2)
        return [zone for end in ends if at_least(zone := range(start, end)) < inf]

    @cache
    def rest_at_least(start: int, left: int) -> float:
        if not left:
            return 0
        ways = (at_least(z) + rest_at_least(z.stop, left - 1) for z in next_zones(start, left))
        return min(ways, default=inf)

    # Each entry is a way so far: the least that it can come to in the end; where its zones begin
    # and end; what they cost; and whether the last zone's cost is still to be added to that.
    heap: list[tuple[float, tuple[int, ...], float, bool]] = [(-inf, (0,), 0, False)]
    visits: Counter[tuple[int, int]] = Counter()
    while heap and visits[floors, 0] < wanted:
        _, cuts, spent, unpriced = heappop(heap)
        start, left = cuts[-1], zones + 1 - len(cuts)
        if visits[start, left] == wanted:  # enough cheaper ways have come this far
            continue
        if unpriced:
            spent += cost(range(*cuts[-2:]))
            heappush(heap, (spent + rest_at_least(start, left), cuts, spent, False))
            continue
        visits[start, left] += 1
        if not left:
            yield tuple(map(range, cuts, cuts[1:]))
            continue
        for zone in next_zones(start, left):
            least = spent + at_least(zone) + rest_at_least(zone.stop, left - 1)
            if least < inf:
                heappush(heap, (least, (*cuts, zone.stop), spent, True))
