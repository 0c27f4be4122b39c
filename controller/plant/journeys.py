"""Journeys of several legs. The scheduler holds this, where there are legs or populations.

A person carries the rest of their way with them. Whenever a leg ends they come back here, to choose
their way anew and be sent to a hall or on a walk. Those who wait for a bank that has a rival look
round now and then, and at once when a car leaves service or returns to it. The scheduler acts only
when halls and cars have settled, so whoever it sees in a queue is there when its letter comes.
"""

from dataclasses import dataclass, field
from math import log
from random import Random
from typing import Final, NamedTuple

from controller.building.site import Population, Site
from controller.building.ways import Ride, Walk, Ways
from controller.events.types import Leaving, PersonLeftQueue, PersonQueued, PersonWalked
from controller.kernel.actor import Actor
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.plant.boarding import LeaveQueue, Onward, Requeued, WaitOver
from controller.plant.decisions import Legs, Lookout, Queues, WayChooser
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
class _People:
    """What is one population's own: its ways, what it sees of the cars, and its random streams."""

    lookout: Lookout
    seed: int
    space: int
    patience: float | None
    transfer_times: dict[str, TransferTimes]  # by bank
    arrived: int = 0
    _streams: dict[str, Random] = field(default_factory=dict)

    def random(self, purpose: str) -> float:
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.seed, purpose)
        return self._streams[purpose].random()


def _people_of(population: Population, queues: Queues) -> _People:
    site, seed, times = population.site, population.site.config.seed, {}
    for bank in site.banks:
        kinds = bank.door_kinds
        if (mean := population.transfer) is not None:
            kinds = tuple([(mean, deviation if mean else 0.0) for _, deviation in kinds])
        times[bank.name] = TransferTimes(seed, kinds)
    return _People(Lookout(Ways(site), queues), seed, population.space, population.patience, times)


@dataclass(eq=False)
class Journeys:
    site: Site
    rivals: frozenset[str] = field(init=False)  # the banks for which anybody has another way
    last_walk_ends_us: int = 0
    _people: list[_People] = field(init=False)  # as in `Site.populations`
    _actor: Actor = field(init=False)
    _occupants: dict[int, int] = field(init=False)  # of each floor
    # By person, for the banks with a rival.
    _waiting: dict[int, _Waiting] = field(default_factory=dict)
    _due_to_look: dict[int, None] = field(default_factory=dict)  # these people, in this order

    def __post_init__(self) -> None:
        queues: Queues = {}
        self._people = [_people_of(each, queues) for each in self.site.populations]
        self.rivals = frozenset(bank for each in self._people for bank in each.lookout.ways.rivals)

    def start(self, actor: Actor, occupants: dict[int, int]) -> None:
        """Joins the scheduler. People occupy a floor while they wait, but are never put off."""
        self._actor, self._occupants = actor, occupants

    def read(self, message: object) -> None:
        if isinstance(message, Indicator):
            self._see(message)
        elif isinstance(message, WaitOver):
            self._end_wait(message)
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

    def draw(self, origin: int, destination: int, population: int, purpose: str) -> Traveller:
        """Draws all that is random about a person, so that every dispatcher meets the same one."""
        people = self._people[population]
        start = (ways := people.lookout.ways).start_at(origin)
        rides = ways.between(start, destination)[0].rides
        transfers = tuple((each, people.transfer_times[each.bank].draw(purpose)) for each in rides)
        luck, patience_us = people.random(f"ways/{purpose}"), None
        if people.patience:  # exponential, in whole milliseconds
            seconds = -people.patience * log(1 - people.random(f"patience/{purpose}"))
            patience_us = max(1, round(seconds * 1000)) * 1000
        return Traveller(
            0, destination, start.from_entrance, luck, transfers, population, patience_us
        )

    def _lookout(self, traveller: Traveller) -> Lookout:
        return self._people[traveller.population].lookout

    def _chooser(self, traveller: Traveller, floor: int) -> WayChooser:
        return WayChooser(self._lookout(traveller), traveller, floor, self._actor.now)

    # From leg to leg.

    def begin(self, traveller: Traveller, number: int, floor: int) -> None:
        people = self._people[traveller.population]
        people.arrived += 1
        traveller = traveller._replace(number=number, serial=people.arrived)
        self._go(traveller, floor, self._chooser(traveller, floor).way_on())

    def _end_ride(self, onward: Onward) -> None:
        traveller, bank, floor, legs = onward
        if traveller.waited_us:
            traveller = traveller._replace(waited_us=0)
        if bank in self.rivals or any(map(self._has_rival, legs)):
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
        return isinstance(leg, Ride) and leg.bank in self.rivals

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
            # They count as queuing already, or all would cross together.
            self._lookout(traveller).join(traveller.number, ride, actor.now)

    def _queue(self, traveller: Traveller, ride: Ride, rest: Legs) -> None:
        actor, number, (bank, floor, destination) = self._actor, traveller.number, ride
        actor.emit(PersonQueued(actor.t, "person_queued", number, floor, destination, bank))
        people, transfers = self._people[traveller.population], self._transfers(traveller, ride)
        local = people.lookout.ways.banks[bank].local
        origin, goal = local[floor].floor, local[destination].floor
        person = Person(number, origin, goal, actor.now, transfers, rest, traveller, people.space)
        actor.send(self._hall(traveller, ride), person)
        self._occupants[floor] += 1
        if self._has_rival(ride):
            self._look_later(self._join(traveller, ride))

    def _hall(self, traveller: Traveller, ride: Ride) -> int:
        bank = self._lookout(traveller).ways.banks[ride.bank]
        local = bank.local[ride.origin]
        return hall_address(bank, local.floor, local.deck)

    def _transfers(self, traveller: Traveller, ride: Ride) -> tuple[Transfer, ...]:
        foreseen = dict(traveller.transfers).get(ride)
        times = self._people[traveller.population].transfer_times[ride.bank]
        return foreseen or times.draw_for(traveller.serial)

    # Waiting for a bank that has a rival.

    def _join(self, traveller: Traveller, ride: Ride) -> _Waiting:
        waiting = self._waiting[traveller.number] = _Waiting(traveller, ride, self._actor.now)
        self._lookout(traveller).join(traveller.number, ride, self._actor.now)
        return waiting

    def _requeue(self, requeued: Requeued) -> None:
        self._join(*requeued)
        self._due_to_look[requeued.traveller.number] = None

    def _end_wait(self, over: WaitOver) -> None:
        waiting, boarded_us = self._waiting.pop(over.person), self._actor.now
        lookout = self._lookout(waiting.traveller)
        lookout.leave(over.person, waiting.ride, boarded_us if over.boarded else None)

    def _see(self, indicator: Indicator) -> None:
        for index, people in enumerate(self._people):
            if people.lookout.see(indicator):
                for number, waiting in self._waiting.items():
                    if waiting.traveller.population == index:
                        self._due_to_look[number] = None

    def _remind(self, timer: LookRound) -> None:
        if (waiting := self._waiting.get(timer.person)) and waiting.looks_us == self._actor.now:
            self._due_to_look[timer.person] = None

    def look_round(self) -> None:
        """Lets those whose time has come leave their queue. All mail must have been read."""
        for waiting in [self._waiting[n] for n in self._due_to_look if n in self._waiting]:
            traveller, ride = waiting.traveller, waiting.ride
            if legs := self._chooser(traveller, ride.origin).better_way(ride):
                self._leave_queue(traveller, ride)
                waited_us = traveller.waited_us + self._actor.now - waiting.since_us
                traveller = traveller._replace(waited_us=waited_us)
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

    def _leave_queue(self, traveller: Traveller, ride: Ride) -> None:
        actor, person, (bank, floor, _) = self._actor, traveller.number, ride
        actor.emit(PersonLeftQueue(actor.t, "person_left_queue", person, floor, bank))
        actor.send(self._hall(traveller, ride), LeaveQueue(person))
        del self._waiting[person]
        self._lookout(traveller).leave(person, ride)
        self._occupants[floor] -= 1


def _having_left(traveller: Traveller, bank: str) -> Traveller:
    return traveller._replace(banks_left=(*traveller.banks_left, bank))
