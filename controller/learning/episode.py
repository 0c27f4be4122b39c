"""A run in which one bank is manual, moved from one call to the next."""

from typing import SupportsIndex

from controller.config.banks import SiteBank
from controller.control.group.dispatcher import Answer
from controller.dispatch.view import View
from controller.learning.costs import COSTS
from controller.learning.decision import Decision, has_a_step
from controller.learning.queues import TrueQueues
from controller.run.model import ManualBank
from controller.simulation.inputs import Inputs
from controller.simulation.run import OpenRun
from controller.simulation.simulation import Steps
from controller.trace.observer import Router


class Episode(OpenRun):
    """It is a run, and does not merely hold one, so that a fork takes its observers along."""

    def __init__(self, inputs: Inputs, bank: SiteBank, cost: str, true_queues: bool) -> None:
        super().__init__(inputs, manual=ManualBank(bank.name, has_a_step))
        self.connect(trace=None, logger=None)
        self.cost = COSTS[cost](self.simulation)
        self.queues = TrueQueues(bank) if true_queues else None
        if self.queues:
            self.simulation.observers.append(Router(self.queues, site=self.simulation.site))
        self.decision = _steps_of(self.next_decision())  # None at the end

    def act(self, action: SupportsIndex) -> None:
        assert self.decision is not None
        self.decision.choose(action)
        if not self.decision.is_open:
            self._drive(self._go_on(Answer(self.decision.answer, self.decision.view)))
            self.decision = _steps_of(self._decision)

    def _go_on(self, answer: Answer) -> Steps:
        """As `answer` and then `next_decision`, in one stretch. `Decision` has checked it."""
        clock = (simulation := self._simulation).clock
        clock.answer(answer)
        yield max(clock.now, simulation.world.duration_us)  # no run ends before that
        if clock.question is None:
            yield from simulation.finish()


def _steps_of(view: View | None) -> Decision | None:
    return None if view is None else Decision(view)
