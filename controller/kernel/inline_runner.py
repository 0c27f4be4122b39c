"""The runner for studies: the same handlers, called from a plain loop."""

from controller.kernel.clock import Clock


def run_until(clock: Clock, limit: int) -> None:
    actors, collect = clock.actors, clock.collect
    try:
        for cycle in clock.cycles(limit):
            for to, mail in cycle.items():
                actor = actors[to]
                actor.receive(clock.now, mail)
                collect(actor.outbox, actor.events)
    finally:
        clock.flush()
