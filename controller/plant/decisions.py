"""Which way a traveller takes, and when they give up their place in a queue for another."""

from dataclasses import dataclass

from controller.building.choice import Option, choose, walks_off
from controller.building.ways import ON_FOOT, Start, Way, Ways
from controller.kernel.time import SECOND
from controller.plant.lookout import Lookout
from controller.signals.messages import Leg, Ride, Traveller

WORTH_A_MOVE_S = 30  # what another way must save, for somebody to give up their place
GOING_BACK_US = 600 * SECOND  # added to a way, for each time that they have left one of its banks

Legs = tuple[Leg, ...]


@dataclass(frozen=True)
class WayChooser:
    """Chooses for one person, on one floor, at one moment."""

    ways: Ways
    lookout: Lookout
    traveller: Traveller
    floor: int
    now_us: int

    def way_on(self, bank: str = ON_FOOT, plan: Legs = ()) -> Legs:
        """Returns the way for somebody who has just come, by that bank, with that plan."""
        # If no way works, they wait where they would if all did.
        ways = self._working(bank) or self._ways(bank, frozenset())
        return self._pick(ways, plan)

    def ride_after_walk(self, plan: Legs) -> Legs:
        """Only now do they see the cars. They walk no further, or they might go to and fro."""
        ways = [way for way in self._working(ON_FOOT) if not walks_off(way, self.floor)]
        return self._pick(ways, plan)

    def has_other_way(self, ride: Ride) -> bool:
        return not all(self._stays(way, ride) for way in self._working(ride.bank))

    def better_way(self, ride: Ride) -> Legs | None:
        """Returns the way for which they leave the queue for that ride, if there is one."""
        ways = self._working(ride.bank)
        if not (others := [way for way in ways if not self._stays(way, ride)]):
            return None
        if not (staying := [way for way in ways if self._stays(way, ride)]):
            return self._pick(others, ())
        plan = (ride, *staying[0].legs[staying[0].legs.index(staying[0].rides[0]) + 1 :])
        own = self._option(Way(staying[0].cost_us, plan), plan)
        other = self._best(others, plan)
        saving = own.cost(own.likely) - other.cost(other.sure)
        is_sooner = not other.sure or other.sure[0] < own.likely[0]
        return other.way.legs if is_sooner and saving > WORTH_A_MOVE_S else None

    def _stays(self, way: Way, ride: Ride) -> bool:
        """Whether that ride will do for this way's first."""
        return bool(way.rides) and way.rides[0].bank == ride.bank and self.lookout.works(ride)

    def _working(self, bank: str) -> list[Way]:
        return self._ways(bank, self.lookout.out_of_service)

    def _ways(self, bank: str, closed: frozenset[int]) -> list[Way]:
        start = Start(self.floor, bank, self.traveller.from_entrance)
        return self.ways.between(start, self.traveller.destination, closed)

    def _pick(self, ways: list[Way], plan: Legs) -> Legs:
        if len(ways) > 1:
            return self._best(ways, plan).way.legs
        return ways[0].legs if ways else plan

    def _best(self, ways: list[Way], plan: Legs) -> Option:
        return choose([self._option(way, plan) for way in ways], self.floor, self.traveller.luck)

    def _option(self, way: Way, plan: Legs) -> Option:
        """To take a bank again is no going back if they meant to, as for another of its cars."""
        banks = way.banks - {leg.bank for leg in plan if isinstance(leg, Ride)}
        returns = sum(bank in banks for bank in self.traveller.banks_left)
        way = Way(way.cost_us + GOING_BACK_US * returns, way.legs)
        return self.lookout.option(way, self.traveller.number, self.floor, self.now_us)
