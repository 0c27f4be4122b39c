"""A running building as plain data: its actors, and the clock with their mail.

It holds no closure, generator, sink or global counter, so it can be copied at any moment.
"""

from controller.config.schema import Config
from controller.events.types import Event
from controller.kernel.actor import Actor
from controller.kernel.clock import Clock
from controller.kernel.time import microseconds
from controller.plant.scheduler import Scheduler


class World:
    """Its run ends at `duration`. A model that serves everybody first has a subclass."""

    def __init__(self, config: Config, actors: list[Actor]) -> None:
        self.clock = Clock(actors)
        [self.scheduler] = [each for each in actors if isinstance(each, Scheduler)]
        self.duration_us = microseconds(config.duration or 0)

    def goes_on_until(self) -> int | None:
        """Returns a later time that the run is sure to reach, or None if it is over."""
        return self.duration_us if self.clock.now < self.duration_us else None

    @property
    def stalled(self) -> bool:
        """For a run that is over: whether it left a person, or a lit button, that it owed."""
        return False

    def disturb(self, to: int, message: object) -> None:
        """Post a letter from the console."""
        self.clock.inject(to, message)

    def signal(self, event: Event) -> None:
        """Post what a controller outside has done, if such a one can drive these cars."""

    def positions(self) -> dict[int, float]:
        """Returns the floors, with fractions, of the cars that may have left their last event's."""
        return {}
