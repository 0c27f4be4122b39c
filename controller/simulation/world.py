"""A running building as plain data: its actors, and the clock with their mail.

It holds no closure, generator, sink or global counter, so it can be copied at any moment.
"""

from controller.config.schema import Config
from controller.kernel.actor import Actor
from controller.kernel.clock import Clock
from controller.kernel.time import microseconds
from controller.model.addresses import DISPATCHER, SWITCHBOARD
from controller.model.messages import Alarm, Disturbed, LookRound
from controller.plant.elevator import Elevator
from controller.plant.hall import Hall
from controller.plant.scheduler import Scheduler
from controller.plant.switchboard import Switchboard

CYCLES_PER_BOARDING = 2  # the offer, and its answer


class World:
    def __init__(self, config: Config, actors: list[Actor], patience_us: int) -> None:
        """After `duration` it gives up when nothing has been achieved for `patience_us`."""
        self.clock = Clock(actors)
        self.duration_us = microseconds(config.duration or 0)
        [self.scheduler] = [each for each in actors if isinstance(each, Scheduler)]
        self._drains, self._patience_us = config.drain and not config.ticks, patience_us
        self._gives_up_at_us = self.duration_us + patience_us
        self._places = [each for each in actors if isinstance(each, Elevator | Hall)]
        self._movers = [
            each for each in actors if isinstance(each, Elevator | Scheduler | Switchboard)
        ]
        self._dispatchers = [each.address for each in actors if each.address in DISPATCHER]
        # With no transfer time, every car can fill within one instant.
        room = sum(each.spec.capacity for each in actors if isinstance(each, Elevator))
        self.clock.max_cycles += CYCLES_PER_BOARDING * room

    @property
    def stalled(self) -> bool:
        """For a run that is over: whether it left a person, or a lit button, that it owed."""
        return self._drains and any(place.has_work for place in self._places)

    def disturb(self, to: int, message: object) -> None:
        """Mail from the console."""
        for dispatcher in self._dispatchers:
            self.clock.inject_note(dispatcher, Disturbed())
        self.clock.inject(to, message)
        self._note_progress(self.clock.now)

    def goes_on_until(self) -> int | None:
        """A later time that the run is sure to reach, or None if it is over."""
        clock = self.clock
        if clock.now < self.duration_us:
            return self.duration_us
        if (due := clock.next_due) is None or not self._drains:
            return None
        # A random fault's repair is worth waiting for only while something is left undone.
        if SWITCHBOARD in clock.recipients() and self.stalled:
            return due
        # So is an algorithm's alarm or a person's look round, which may be set again and again.
        if not clock.expects_mail(_is_work) and not (
            clock.expects_mail(_is_alarm) and self.stalled
        ):
            return None
        if due > self._gives_up_at_us:
            self._note_progress(max(mover.last_progress_us for mover in self._movers))
        return due if due <= self._gives_up_at_us else None

    def _note_progress(self, time_us: int) -> None:
        self._gives_up_at_us = max(self._gives_up_at_us, time_us + self._patience_us)


def _is_alarm(to: int, message: object) -> bool:
    return isinstance(message, Alarm | LookRound)


def _is_work(to: int, message: object) -> bool:
    return to != SWITCHBOARD and not _is_alarm(to, message)
