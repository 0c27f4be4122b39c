"""Floors that draw people, such as a restaurant, in place of the entrances."""

from collections.abc import Mapping
from math import fsum
from typing import NamedTuple

from controller.building.site import Site, by_floor
from controller.errors import InputError
from controller.traffic.routes import Route, route_between


class Attractions(NamedTuple):
    key: str
    share: float  # of the incoming and the outgoing trips, from 0 to 1
    back: Route | None  # in place of incoming
    there: Route | None  # in place of outgoing

    @classmethod
    def of(cls, key: str, table: Mapping[str, float], site: Site) -> "Attractions":
        weights, homes = by_floor(key, table, site.floors), site.population
        if (percent := round(fsum(weights), 6)) > 100:
            raise InputError(
                f"{key}: they take {percent:.10g}% of the trips in all; lower them to 100 or less "
                "(each floor of a range counts)"
            )
        back, there = route_between(weights, homes), route_between(homes, weights)
        if percent and any(homes) and not (back and there):
            raise InputError(
                f"{key}: no other floor has anyone to draw; name another floor, or add to "
                "building.population"
            )
        return cls(key, percent / 100, back, there)
