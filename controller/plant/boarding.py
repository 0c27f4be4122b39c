"""How people pass between a floor and a car. This mail is physics: none of it is ever lost.

A floor and a car share nothing, and several cars may stand open at one floor. So the floor, which
holds the queue, says who boards; and the car, which knows when its doorway is free, says when. A
person is always in one place: in the queue, in one letter, or in the car.

    floor (hall.py)                              car (elevator.py)
      |<------------- Doorway(opening) ------------|  the landing door moves with the car's
      |  the lantern lights, and the floor's       |
      |  program clears the call                   |
      |-------------- Hail ----------------------->|  program to program: keep this direction
      |-------------- SteppedUp ------------------>|  somebody wants to get in
      |<------------- Doorway(open) ---------------|  riders get out first, one at a time
      |<------------- Offer -----------------------|  the room left; due when the doorway is free
      |-------------- OfferAnswer(person, more) -->|  they step in and press their floor
      |               ... again, while there is room and `more`
      |<------------- Doorway(closing) ------------|  a note: it does not wake the floor
      |-------------- Hail ----------------------->|  only if a button is pressed: may reopen
      |<------------- Doorway(closed) -------------|
      |-------------- Locked(left_behind) -------->|  now the drive may start
      |<------------- Gone ------------------------|  only if somebody was left behind

Why it is so:

- The door cannot close while an offer is open, so nobody is handed to a closed car. The floor may
  answer with nobody, as another car may have taken them meanwhile.
- The first in the queue who fits gets in. So a bed is passed, but keeps its place for the next car.
- Those who are left behind wait for `Gone` before they press again. A press while the car is still
  there would only reopen its door.
- A car whose door has just opened for riders, or has just closed, lets the floor move the landing
  door before it does anything else. So nobody steps through a closed landing door in the trace.
- A double-deck car has this exchange with two floors at once, one for each deck. Both answer within
  the same delivery, so the two `Locked` come together.
"""

from typing import NamedTuple

from controller.building.ways import Leg, Ride
from controller.kernel.actor import Message
from controller.signals.messages import Person, Traveller


class Offer(Message):
    """To one person who fits in so many places, in the direction that the car has shown."""

    def __init__(self, car: int, room: int) -> None:
        self.car, self.room = car, room


class OfferAnswer(Message):
    def __init__(self, person: Person | None, more: bool, deck: int = 0) -> None:
        self.person, self.deck = person, deck
        self.more = more  # others wait for this car


class Locked(Message):
    """The landing door has closed, so the car may move."""

    def __init__(self, left_behind: bool) -> None:
        self.left_behind = left_behind  # if so, the floor wants to hear when the car has gone


class Gone(NamedTuple):
    """The car has set off, so whoever it left behind may press again."""

    car: int


class PutOut(NamedTuple):
    """A rider who had to leave short of their floor, and now waits on this one."""

    person: Person


# With the scheduler, where journeys have legs.


class Onward(NamedTuple):
    """From a car: somebody has finished a ride, and has further to go."""

    traveller: Traveller
    bank: str
    floor: int  # where they are, in the building's floors
    legs: tuple[Leg, ...]


class Requeued(NamedTuple):
    """From a hall whose bank has a rival: somebody who was put out now waits there."""

    traveller: Traveller
    ride: Ride  # what is left of it


class WaitOver(NamedTuple):
    """Likewise: somebody has boarded, or else given up."""

    person: int
    boarded: bool


class LeaveQueue(NamedTuple):
    """To a hall: somebody goes another way. What they have called stays called."""

    person: int
