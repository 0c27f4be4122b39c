"""The quick runner: the same cycles as in `trio_runner.py`, delivered from a plain loop."""

from controller.kernel.clock import Clock, Publish


class InlineRunner:
    def __init__(self, clock: Clock, publish: Publish) -> None:
        self._clock, self._publish = clock, publish

    def run_until(self, limit: int) -> None:
        clock = self._clock
        try:
            for cycle in clock.cycles(limit, self._publish):
                # They run in the order of their addresses, so all can write in the clock's outbox.
                for delivery in cycle:
                    delivery.actor.receive(clock.now, delivery.mail, clock.outbox)
        finally:
            self._publish()
