"""Journeys of several legs. The scheduler holds this, in a building that has them.

A person carries the rest of their way with them. Whenever a leg ends they come back here, to choose
their way anew and be sent to a hall or on a walk. Those who wait for a bank that has a rival look
round now and then, and at once when a car leaves service or returns to it. The scheduler acts only
when halls and cars have settled, so whoever it sees in a queue is there when its letter comes.
"""

from dataclasses import dataclass, field
from random import Random
from typing import Final, NamedTuple

from controller.building.ways import Ride, Walk, Ways
from controller.events.types import Leaving, PersonLeftQueue, PersonQueued, PersonWalked
from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.plant.boarding import Boarded, LeaveQueue, Onward, Requeued
from controller.plant.decisions import Legs, Lookout, WayChooser
from controller.plant.transfer_times import TransferTimes
from controller.signals.addresses import hall_address
from controller.signals.messages import Indicator, LookRound, Person, Transfer, Traveller

# Those who wait look round this often, or after a quarter of their wait if that is longer.
LOOK_EVERY_US: Final = 15 * SECOND


class WalkEnds(NamedTuple):
    """A timer: somebody reaches the end of a walk."""

    traveller: Traveller
    changes_floor: bool
    floor: int  # where the walk ends
    legs: Legs  # those that follow


@dataclass(eq=False)
class _Waiting:
    traveller: Traveller
    ride: Ride
    since_us: int
    looks_us: int | None = None  # when they next look round


@dataclass(eq=False)
class Journeys:
    seed: int
    ways: Ways
    last_walk_ends_us: int = 0
    _actor: Actor = field(init=False)
    _occupants: dict[int, int] = field(init=False)  # of each floor
    _lookout: Lookout = field(init=False)
    # By person, for the banks with a rival.
    _waiting: dict[int, _Waiting] = field(default_factory=dict)
    _due_to_look: dict[int, None] = field(default_factory=dict)  # these people, in this order
    _transfer_times: dict[str, TransferTimes] = field(default_factory=dict)  # by bank
    _streams: dict[str, Random] = field(default_factory=dict)

    def start(self, actor: Actor, occupants: dict[int, int]) -> None:
        """Joins the scheduler. People occupy a floor while they wait, but are never put off."""
        self._actor, self._occupants, self._lookout = actor, occupants, Lookout(self.ways)
        for bank in self.ways.site.banks:
            self._transfer_times[bank.name] = TransferTimes(self.seed, bank.door_kinds)

    def read(self, message: object) -> None:
        if isinstance(message, Indicator):
            self._see(message)
        elif isinstance(message, Boarded):
            self._board(message)
        elif isinstance(message, Onward):
            self._end_ride(message)
        elif isinstance(message, WalkEnds):
            self._end_walk(message)
        elif isinstance(message, LookRound):
            self._remind(message)
        elif isinstance(message, Requeued):
            self._requeue(message)
        else:
            raise TypeError(f"the scheduler cannot read {message!r}")

    def draw(self, origin: int, destination: int, purpose: str) -> Traveller:
        """Draws all that is random about a person, so that every dispatcher meets the same one."""
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.seed, f"ways/{purpose}")
        start = self.ways.start_at(origin)
        rides = self.ways.between(start, destination)[0].rides
        transfers = tuple((each, self._transfer_times[each.bank].draw(purpose)) for each in rides)
        luck = self._streams[purpose].random()
        return Traveller(0, destination, start.from_entrance, luck, transfers)

    def _chooser(self, traveller: Traveller, floor: int) -> WayChooser:
        return WayChooser(self._lookout, traveller, floor, self._actor.now)

    # From leg to leg.

    def begin(self, traveller: Traveller, floor: int) -> None:
        self._go(traveller, floor, self._chooser(traveller, floor).way_on())

    def _end_ride(self, onward: Onward) -> None:
        traveller, bank, floor, legs = onward
        if bank in self.ways.rivals or any(map(self._has_rival, legs)):
            traveller = _having_left(traveller, bank)
            legs = self._chooser(traveller, floor).way_on(bank, legs)
        self._go(traveller, floor, legs)

    def _end_walk(self, walk: WalkEnds) -> None:
        traveller, changes_floor, floor, legs = walk
        if changes_floor:
            reason: Leaving = "transfer" if legs else "delivered"
            event = PersonWalked(self._actor.t, "person_walked", traveller.number, floor, reason)
            self._actor.emit(event)
            if not legs:
                return
            if self._has_rival(legs[0]):
                legs = self._chooser(traveller, floor).ride_after_walk(legs)
        self._go(traveller, floor, legs)

    def _has_rival(self, leg: Ride | Walk) -> bool:
        return isinstance(leg, Ride) and leg.bank in self.ways.rivals

    def _go(self, traveller: Traveller, floor: int, legs: Legs) -> None:
        if isinstance(leg := legs[0], Walk):
            self._walk(traveller, floor, leg, legs[1:])
        else:
            self._queue(traveller, leg, legs[1:])

    def _walk(self, traveller: Traveller, floor: int, walk: Walk, rest: Legs) -> None:
        actor = self._actor
        actor.after(walk.duration_us, WalkEnds(traveller, walk.floor != floor, walk.floor, rest))
        self.last_walk_ends_us = max(self.last_walk_ends_us, actor.now + walk.duration_us)
        if walk.floor == floor and isinstance(ride := rest[0], Ride) and self._has_rival(ride):
            self._lookout.join(traveller.number, ride, actor.now)  # or all would cross together

    def _queue(self, traveller: Traveller, ride: Ride, rest: Legs) -> None:
        actor, number, (bank, floor, destination) = self._actor, traveller.number, ride
        actor.emit(PersonQueued(actor.t, "person_queued", number, floor, destination, bank))
        local, transfers = self.ways.banks[bank].local, self._transfers(traveller, ride)
        origin, goal = local[floor].floor, local[destination].floor
        person = Person(number, origin, goal, actor.now, transfers, rest, traveller)
        actor.send(self._hall(bank, floor), person)
        self._occupants[floor] += 1
        if self._has_rival(ride):
            self._look_later(self._join(traveller, ride))

    def _hall(self, name: str, floor: int) -> int:
        bank = self.ways.banks[name]
        local = bank.local[floor]
        return hall_address(bank, local.floor, local.deck)

    def _transfers(self, traveller: Traveller, ride: Ride) -> tuple[Transfer, ...]:
        foreseen = dict(traveller.transfers).get(ride)
        return foreseen or self._transfer_times[ride.bank].draw_for(traveller.number)

    # Waiting for a bank that has a rival.

    def _join(self, traveller: Traveller, ride: Ride) -> _Waiting:
        waiting = self._waiting[traveller.number] = _Waiting(traveller, ride, self._actor.now)
        self._lookout.join(traveller.number, ride, self._actor.now)
        return waiting

    def _requeue(self, requeued: Requeued) -> None:
        self._join(*requeued)
        self._due_to_look[requeued.traveller.number] = None

    def _board(self, boarded: Boarded) -> None:
        ride = self._waiting.pop(boarded.person).ride
        self._lookout.leave(boarded.person, ride, boarded_us=self._actor.now)

    def _see(self, indicator: Indicator) -> None:
        if self._lookout.see(indicator):
            self._due_to_look |= dict.fromkeys(self._waiting)

    def _remind(self, timer: LookRound) -> None:
        if (waiting := self._waiting.get(timer.person)) and waiting.looks_us == self._actor.now:
            self._due_to_look[timer.person] = None

    def look_round(self) -> None:
        """Lets those whose time has come leave their queue. All mail must have been read."""
        for waiting in [self._waiting[n] for n in self._due_to_look if n in self._waiting]:
            traveller, ride = waiting.traveller, waiting.ride
            if legs := self._chooser(traveller, ride.origin).better_way(ride):
                self._leave_queue(traveller.number, ride)
                self._go(_having_left(traveller, ride.bank), ride.origin, legs)
            else:
                self._look_later(waiting)
        self._due_to_look.clear()

    def _look_later(self, waiting: _Waiting) -> None:
        actor, traveller, ride = self._actor, waiting.traveller, waiting.ride
        if self._chooser(traveller, ride.origin).has_other_way(ride):
            delay_us = max(LOOK_EVERY_US, (actor.now - waiting.since_us) // SECOND // 4 * SECOND)
            waiting.looks_us = actor.now + delay_us
            actor.after(delay_us, LookRound(traveller.number))

    def _leave_queue(self, person: int, ride: Ride) -> None:
        actor, (bank, floor, _) = self._actor, ride
        actor.emit(PersonLeftQueue(actor.t, "person_left_queue", person, floor, bank))
        actor.send(self._hall(bank, floor), LeaveQueue(person))
        del self._waiting[person]
        self._lookout.leave(person, ride)
        self._occupants[floor] -= 1


def _having_left(traveller: Traveller, bank: str) -> Traveller:
    return traveller._replace(banks_left=(*traveller.banks_left, bank))
