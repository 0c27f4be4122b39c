"""A population's keys in numbers: where its people live and enter, and the cars that take them."""

from collections.abc import Mapping, Sequence

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.floors import Floors, by_floor, entrance_shares
from controller.config.banks import one_each
from controller.config.populations import PopulationConfig
from controller.config.schema import Building, Traffic
from controller.errors import InputError, quoted, suggestion


def people_by_floor(
    keys: PopulationConfig, floors: Floors, lobby: int
) -> tuple[tuple[float, ...], ...]:
    """Returns a `Site`'s `usual_entrances`, `entrances` and `population`."""
    building = keys.config.building
    shares = {floors.name(lobby): 100.0} if building.entrances is None else building.entrances
    with keys.blaming():
        usual = entrance_shares("building.entrances", shares, floors)
        entrances = _entrances_at_any_time(keys.config.traffic, floors, usual)
        return usual, entrances, _headcounts(building, floors, entrances)


def _entrances_at_any_time(
    traffic: Traffic, floors: Floors, shares: tuple[float, ...]
) -> tuple[float, ...]:
    """Add each period's entrances: a car park of the morning has no offices in the afternoon."""
    for period in traffic.profile if traffic.kind == "poisson" else ():
        if period.entrances is not None:
            own = entrance_shares(period.key("entrances"), period.entrances, floors)
            shares = tuple(share or other for share, other in zip(shares, own, strict=True))
    return shares


def _headcounts(
    building: Building, floors: Floors, entrances: Sequence[float]
) -> tuple[float, ...]:
    key, given = "building.population", building.population
    if isinstance(given, Mapping):
        return by_floor(key, given, floors)
    if isinstance(given, tuple):
        return one_each(key, given, len(floors), "floor")
    return tuple(0.0 if share else given for share in entrances)


def cars_that_take(keys: PopulationConfig, banks: Sequence[Bank]) -> dict[int, CarSpec]:
    """Returns, by number, those that the population may ride in and fits in."""
    at, named, space = f"populations.{keys.name}", keys.table.banks, keys.table.space
    known = [bank.name for bank in banks]
    if named == ():
        raise InputError(f"{at}.banks: name one or more, or leave the key out for all")
    for name in named or ():
        if name not in known:
            raise InputError(
                f"{at}.banks: there is no bank {quoted(name)}; {suggestion(name, known)}"
            )
    allowed = [car for bank in banks if bank.name in (named or known) for car in bank.cars]
    for name in named or [""]:
        most = max(car.size.capacity for car in allowed if name in ("", car.bank))
        if most < space:
            cars = f"car of bank {name}" if name else "car"
            raise InputError(
                f"{at}.space: each takes {space} places, and the largest {cars} has {most}; "
                "lower it, or give them a larger car"
            )
    return {car.number: car for car in allowed if car.size.capacity >= space}
