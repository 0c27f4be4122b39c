"""Seconds waited and ridden so far, by everyone: warm-up and unfinished journeys count too."""

from attrs import define, field

from controller.kernel.time import SECOND, microseconds
from controller.trace.events import PersonBoarded, PersonLeft, PersonLeftQueue, Queued


@define(eq=False)
class Stopwatch:
    """Adds up the time of all who are in one state."""

    people: int = 0
    _offset_us: int = 0  # the times at which people left the state, less those at which they came

    def change(self, t: float, people: int) -> None:
        self.people += people
        self._offset_us -= people * round(t * SECOND)

    def seconds(self, now: float) -> float:
        return (self._offset_us + self.people * microseconds(now)) / SECOND


@define(eq=False)
class Waits(Stopwatch):
    """The walk from one queue to another counts too, once it has ended."""

    _left_queue: dict[int, float] = field(factory=dict)  # when, by person

    def on_person_queued(self, event: Queued) -> None:
        self.change(self._left_queue.pop(event.person, event.t), 1)

    def on_person_left_queue(self, event: PersonLeftQueue) -> None:
        self._left_queue[event.person] = event.t
        self.change(event.t, -1)

    def on_person_boarded(self, event: PersonBoarded) -> None:
        self.change(event.t, -1)

    def on_person_left(self, event: PersonLeft) -> None:
        if event.reason == "put_out":
            self.change(event.t, 1)


class Rides(Stopwatch):
    def on_person_boarded(self, event: PersonBoarded) -> None:
        self.change(event.t, 1)

    def on_person_left(self, event: PersonLeft) -> None:
        self.change(event.t, -1)
