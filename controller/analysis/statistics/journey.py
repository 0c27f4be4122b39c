"""One person's journey, as the statistics follow it."""

from math import fsum

from attrs import define


@define
class Wait:
    """Before a ride, or after being put out short of its end. A change of queue does not end it."""

    floor: int  # this and the bank are those of their last queue
    bank: str
    began: float
    ended: float | None = None  # the door of the car that they boarded began to open
    boarded: float | None = None
    car: int | None = None
    destination: int | None = None  # of the ride, if this is the first wait for it
    moved: float | None = None  # when they last left a queue for another way, or joined the next

    def seconds(self, now: float) -> float:
        return (now if self.ended is None else self.ended) - self.began


@define
class Journey:
    person: int
    arrived: float
    origin: int
    destination: int
    measured: bool
    waits: list[Wait]  # none, for somebody who only walks
    leg: Wait | None = None  # the first wait for the present ride
    reached: float | None = None  # the doors began to open at the destination, or the walk ended
    left: float | None = None
    outcome: str = "waiting"  # on foot too

    @property
    def car(self) -> int | None:
        return self.waits[0].car if self.waits else None

    @property
    def wait_began(self) -> float | None:
        return self.waits[0].began if self.waits else None

    @property
    def wait_ended(self) -> float | None:
        return self.waits[0].ended if self.waits else None

    @property
    def boarded(self) -> float | None:
        return self.waits[0].boarded if self.waits else None

    def total_wait(self, now: float, since: float = 0) -> float:
        """The seconds of all the waits that began at `since` or later."""
        return fsum(wait.seconds(now) for wait in self.waits if wait.began >= since)
