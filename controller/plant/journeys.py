"""Journeys of several legs. The scheduler holds this, in a building that has them.

A person carries the rest of their way with them. Whenever a leg ends they come back here, to be
sent to the next hall or to start a walk.
"""

from random import Random
from typing import NamedTuple

from attrs import define, field

from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.model.messages import Leg, Person, Ride, Walk
from controller.model.ways import Ways
from controller.plant.boarding import Onward
from controller.plant.transfer_times import TransferTimes
from controller.trace.events import Leaving, PersonQueued, PersonWalked


class WalkEnds(NamedTuple):
    """A timer."""

    changes_floor: bool
    then: Onward


@define(eq=False)
class Journeys:
    seed: int
    ways: Ways
    last_walk_ends_us: int = 0
    _transfer_times: dict[str, TransferTimes] = field(factory=dict)  # by bank
    _streams: dict[str, Random] = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        for name, bank in self.ways.layout.banks.items():
            self._transfer_times[name] = TransferTimes(self.seed, bank.door_kinds)

    def draw(self, origin: int, destination: int, purpose: str) -> tuple[Leg, ...]:
        """All of it is drawn with the person, so that every dispatcher meets the same journeys."""
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.seed, f"ways/{purpose}")
        legs = self.ways.draw(origin, destination, self._streams[purpose])
        return tuple([self._timed(leg, purpose) if isinstance(leg, Ride) else leg for leg in legs])

    def _timed(self, ride: Ride, purpose: str) -> Ride:
        transfers = self._transfer_times[ride.bank].draw(purpose)
        return Ride(ride.bank, ride.origin, ride.destination, transfers)

    def go_on(self, actor: Actor, onward: Onward) -> bool:
        """Start the next leg. The answer is whether they now wait on their floor."""
        number, floor, leg, rest = onward.person, onward.floor, onward.legs[0], onward.legs[1:]
        if isinstance(leg, Walk):
            ends = WalkEnds(leg.floor != floor, Onward(number, leg.floor, rest))
            actor.after(leg.duration_us, ends)
            self.last_walk_ends_us = max(self.last_walk_ends_us, actor.now + leg.duration_us)
            return False
        entry = self.ways.layout.banks[leg.bank].entry
        start, end = entry[floor], entry[leg.destination]
        event = PersonQueued(actor.t, "person_queued", number, floor, leg.destination, leg.bank)
        actor.events.append(event)
        person = Person(number, start.floor, end.floor, actor.now, leg.transfers, rest)
        actor.send(start.hall, person)
        return True

    def end_walk(self, actor: Actor, walk: WalkEnds) -> None:
        if walk.changes_floor:
            person, floor, legs = walk.then
            reason: Leaving = "transfer" if legs else "delivered"
            actor.events.append(PersonWalked(actor.t, "person_walked", person, floor, reason))
