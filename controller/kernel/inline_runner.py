"""The runner for studies: the same handlers, called from a plain loop."""

from controller.kernel.clock import Clock, Publish


class InlineRunner:
    def __init__(self, clock: Clock, publish: Publish) -> None:
        self._clock, self._publish = clock, publish
        # The actors run in address order here, so each can write straight to the clock.
        for actor in clock.actors.values():
            actor.mail_now, actor.mail_later = clock.mail_now, clock.mail_later
            actor.notes = clock.notes
            actor.emit_into(clock.events)

    def run_until(self, limit: int) -> None:
        clock = self._clock
        try:
            for cycle in clock.cycles(limit, self._publish, inline=True):
                for actor, mail in cycle:
                    actor.receive(clock.now, mail)
        finally:
            self._publish()
