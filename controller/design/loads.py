"""Each bank's up-peak, when the people of all populations who ride in it are taken together.

They come in proportion to their demands, and each counts with the mean space and transfer time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum, gcd
from statistics import fmean

from attrs import frozen

from controller.building.cars import CarSpec
from controller.building.site import Population, Site
from controller.design.rides import RideCounts, demand_of, rides_by_population


@frozen(kw_only=True)
class Load:
    rides: RideCounts  # they add up to the people whom the bank carries
    # With these people's transfer time. There are none if some fit fewer of the cars than others.
    cars: Sequence[CarSpec]
    room: Mapping[int, float]  # the people on a full deck, by car number
    percent: float | None  # the demand
    weights: Mapping[str, float]  # each population's demand, over the bank's

    def when_full(self, car: CarSpec) -> float:
        return self.room[car.number]


def loads(site: Site, percents: Mapping[str, float] | None = None) -> dict[str, Load]:
    """Returns those of the banks that carry anybody. `percents` replace populations' demands."""
    own = {each.name: demand_of(each.site.config) for each in site.populations}
    demands = {name: each.percent for name, each in own.items() if each} | dict(percents or {})
    rides, found = rides_by_population(site, demands), {}
    for bank in site.banks:
        riders = {each: by_bank[bank.name] for each, by_bank in rides.items() if by_bank[bank.name]}
        # Without a demand, nothing says how many of them come among those who have one.
        counted = {each: riders[each] for each in riders if each.name in demands} or riders
        if counted:
            found[bank.name] = _together(bank.cars, counted, demands)
    return found


def _together(
    cars: Sequence[CarSpec], riders: Mapping[Population, RideCounts], demands: Mapping[str, float]
) -> Load:
    heads = {each: fsum(rides.values()) for each, rides in riders.items()}
    # Those who share `building.population` count once.
    by_key = {
        each.key("building.population"): heads[each]
        for each in sorted(heads, key=heads.__getitem__)
    }
    everyone = fsum(by_key.values())
    coming = [demands.get(each.name, 1) * (count / everyone) for each, count in heads.items()]
    weights = {each.name: demands.get(each.name, 1) / fsum(coming) for each in riders}
    rides: defaultdict[tuple[int, int], float] = defaultdict(float)
    for each, own in riders.items():
        for ends, people in own.items():
            rides[ends] += people * weights[each.name]

    def with_their_doors(car: CarSpec) -> CarSpec:
        times = [car.doors.transfer if each.transfer is None else each.transfer for each in riders]
        return replace(car, doors=car.doors._replace(transfer=fmean(times, coming)))

    def room(places: int) -> float:
        """Two beds of 8 leave 4 of 20 places empty, unless others can take them."""
        return max(1, round((places - places % gcd(*spaces)) / fmean(spaces, coming), 6))

    spaces = [each.space for each in riders]
    cars = [with_their_doors(car) for car in cars if car.size.capacity >= min(spaces)]
    return Load(
        rides=dict(rides),
        cars=cars if all(car.size.capacity >= max(spaces) for car in cars) else [],
        room={car.number: room(car.size.capacity) for car in cars},
        percent=round(fsum(coming), 9) if demands.keys() & weights else None,
        weights=weights,
    )
