"""One person's journey as the statistics follow it, and a stopwatch for a stage of everyone's."""

from dataclasses import dataclass
from math import fsum

from controller.kernel.time import SECOND, microseconds


@dataclass
class Wait:
    """A wait before a ride, or after being put out. A change of queue does not end it."""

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


@dataclass
class Journey:
    person: int
    arrived: float
    origin: int
    destination: int
    row: int | None  # of the arrivals file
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
        """Returns the seconds of all the waits that began at `since` or later."""
        return fsum(wait.seconds(now) for wait in self.waits if wait.began >= since)


class Stopwatch:
    """Adds up the spells that people spend in one state, ended or not, and their squares.

    The sums are in microseconds, so they are exact, and they change only when a spell does.
    """

    def __init__(self) -> None:
        self.people = 0
        self._starts = self._squared_starts = 0  # of the spells that go on
        self._lengths = self._squared_lengths = 0  # of those that have ended

    def start(self, began: float) -> None:
        self._count_open(began, 1)

    def stop(self, began: float, stopped: float) -> None:
        self._count_open(began, -1)
        self._count_ended(stopped - began, 1)

    def resume(self, began: float, stopped: float) -> None:
        """Undoes a `stop`."""
        self._count_open(began, 1)
        self._count_ended(stopped - began, -1)

    def seconds(self, now: float) -> float:
        return (self._lengths + self.people * microseconds(now) - self._starts) / SECOND

    def squared_seconds(self, now: float) -> float:
        t = microseconds(now)
        going_on = self.people * t * t - 2 * t * self._starts + self._squared_starts
        return (self._squared_lengths + going_on) / SECOND**2

    def _count_open(self, began: float, sign: int) -> None:
        start = microseconds(began)
        self.people += sign
        self._starts += sign * start
        self._squared_starts += sign * start * start

    def _count_ended(self, seconds: float, sign: int) -> None:
        length = microseconds(seconds)
        self._lengths += sign * length
        self._squared_lengths += sign * length * length
