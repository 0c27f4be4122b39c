"""Journeys of several legs. The scheduler holds this, in a building that has them.

A person carries the rest of their way with them. Whenever a leg ends they come back here, to be
sent to the next hall or to start a walk.
"""

from random import Random
from typing import NamedTuple

from attrs import define, field

from controller.kernel.actor import Actor, build
from controller.kernel.randomness import stream
from controller.model.messages import Leg, Person, Ride, Walk
from controller.model.ways import Ways
from controller.plant.transfer_times import TransferTimes
from controller.trace.events import Leaving, PersonQueued, PersonWalked


class WalkEnds(NamedTuple):
    """A timer."""

    changes_floor: bool
    person: int
    floor: int  # where the walk ends
    legs: tuple[Leg, ...]  # those that follow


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
        for index, leg in enumerate(legs):
            if isinstance(leg, Ride):
                transfers = self._transfer_times[leg.bank].draw(purpose)
                legs[index] = build(Ride, (leg.bank, leg.origin, leg.destination, transfers))
        return tuple(legs)

    def go_on(self, actor: Actor, number: int, floor: int, legs: tuple[Leg, ...]) -> bool:
        """Start that person's next leg. The answer is whether they now wait on their floor."""
        leg, rest = legs[0], legs[1:]
        if isinstance(leg, Walk):
            goal, duration_us = leg
            actor.after(duration_us, build(WalkEnds, (goal != floor, number, goal, rest)))
            if actor.now + duration_us > self.last_walk_ends_us:
                self.last_walk_ends_us = actor.now + duration_us
            return False
        bank, _, destination, transfers = leg
        entry = self.ways.layout.banks[bank].entry
        start, end = entry[floor], entry[destination]
        event = (actor.t, "person_queued", number, floor, destination, bank)
        actor.emit(build(PersonQueued, event))
        person = (number, start.floor, end.floor, actor.now, transfers, rest)
        actor.send(start.hall, build(Person, person))
        return True

    def end_walk(self, actor: Actor, walk: WalkEnds) -> None:
        if walk.changes_floor:
            reason: Leaving = "transfer" if walk.legs else "delivered"
            event = (actor.t, "person_walked", walk.person, walk.floor, reason)
            actor.emit(build(PersonWalked, event))
