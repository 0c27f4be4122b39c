"""An episode: a run in which one bank is manual, moved from one call to the next."""

from typing import Self, SupportsIndex

from controller.config.banks import SiteBank
from controller.learning.costs import COSTS
from controller.learning.decision import Decision, has_a_step
from controller.learning.queues import TrueQueues
from controller.run.model import ManualBank
from controller.run.run import Run
from controller.simulation.inputs import Inputs
from controller.trace.observer import Router


class Episode:
    def __init__(self, inputs: Inputs, bank: SiteBank, cost: str, true_queues: bool) -> None:
        self.run = Run(inputs, manual=ManualBank(bank.name, has_a_step), history=False)
        self.cost = COSTS[cost](self.run)
        self.queues = TrueQueues(bank) if true_queues else None
        if self.queues:
            self.run.observers.append(Router(self.queues, site=self.run.site))
        self.decision = self._next_decision()  # None at the end

    def __deepcopy__(self, memo: object) -> Self:
        return self.run.fork_inside(self)

    def act(self, action: SupportsIndex) -> None:
        assert self.decision is not None
        self.decision.choose(action)
        if not self.decision.is_open:
            self.run.answer(self.decision.answer)
            self.decision = self._next_decision()

    def _next_decision(self) -> Decision | None:
        view = self.run.next_decision()
        return None if view is None else Decision(view)
