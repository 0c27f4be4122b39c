"""A run in which one bank is manual, moved from one call to the next."""

from typing import SupportsIndex

from controller.config.banks import SiteBank
from controller.learning.costs import COSTS
from controller.learning.decision import Decision, has_a_step
from controller.learning.queues import TrueQueues
from controller.simulation.building import ManualBank
from controller.simulation.inputs import Inputs
from controller.simulation.run import OpenRun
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
        self.decision = self._next_steps()  # None at the end

    def act(self, action: SupportsIndex) -> None:
        assert self.decision is not None
        self.decision.choose(action)
        if not self.decision.is_open:
            self.answer(self.decision.answer)
            self.decision = self._next_steps()

    def _next_steps(self) -> Decision | None:
        view = self.next_decision()
        return None if view is None else Decision(view)
