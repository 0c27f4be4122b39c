"""From the trials to a verdict on each rule."""

from collections.abc import Sequence
from math import fsum
from typing import Literal

from attrs import frozen

from controller.analysis.monitor.lab.monitor import Finding
from controller.analysis.monitor.lab.rule_sets import RULE_SETS
from controller.config.schema import RuleSet
from controller.lab.judge import Trial

Result = Literal["pass", "fail", "not_tested"]


@frozen
class Sharing:
    """The waits for hall calls to idle cars, in all, against the least that were possible."""

    waited: float
    best: float

    @property
    def score(self) -> int:
        return min(100, round(100 * self.best / self.waited))


@frozen
class Verdict:
    rule_set: RuleSet
    trials: Sequence[Trial]

    @property
    def findings(self) -> list[tuple[Trial, Finding]]:
        """First causes only. A car that serves no call anyway has not failed to recover, say."""
        found = [(trial, each) for trial in self.trials for each in trial.findings]
        failed = {each.objection.rule for _, each in found if each.objection.fails}
        return [
            (trial, each)
            for trial, each in found
            if each.objection.symptom == each.objection.rule or each.objection.symptom not in failed
        ]

    @property
    def rules(self) -> dict[str, Result]:
        """A rule passes only if every scenario that is for it has come to its end."""
        failed = {each.objection.rule for _, each in self.findings if each.objection.fails}
        results: dict[str, Result] = {}
        for rule in RULE_SETS[self.rule_set]:
            trials = [each for each in self.trials if rule in each.scenario.rules]
            tested = trials and not any(
                t.failure or t.unfinished or rule in t.untested for t in trials
            )
            results[rule] = "fail" if rule in failed else "pass" if tested else "not_tested"
        return results

    @property
    def word(self) -> Literal["pass", "fail", "inconclusive"]:
        if any(trial.failure for trial in self.trials):
            return "fail"
        return "inconclusive" if any(trial.unfinished for trial in self.trials) else "pass"

    @property
    def sharing(self) -> Sharing | None:
        waits = [wait for trial in self.trials if not trial.failure for wait in trial.shared_waits]
        waited, best = fsum(wait for wait, _ in waits), fsum(least for _, least in waits)
        return Sharing(round(waited, 2), round(best, 2)) if waited else None
