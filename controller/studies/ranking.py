"""Which variant is best: on one figure, and on all of them together.

A variant drops out when it is shown beaten. One that is left alone is the best. Several tie only
if they are equal on every seed: not to be proved different is no tie.
"""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Literal

from attrs import frozen

from controller.studies.compare import Comparison, judge
from controller.studies.figures import better
from controller.studies.runs import Sample

Outcome = Literal["best", "tie", "undecided", "trade-off", "not ranked"]


@frozen
class Ranking:
    outcome: Outcome
    unbeaten: Sequence[int] = ()  # the variants go by their index


def rank(
    samples: Sequence[Sample], name: str, rows: Sequence[Comparison], excluded: Collection[int]
) -> Ranking:
    """On one figure. A variant is beaten if the rows say so, or if the leader beats it."""
    contenders = [index for index in range(len(samples)) if index not in excluded]
    means = {
        index: fmean(values.values())
        for index in contenders
        if (values := samples[index].with_unfinished(name))
    }
    if better(name) is None or len(samples) < 2 or not means:
        return Ranking("not ranked")
    leader = (max if better(name) == "more" else min)(means, key=means.__getitem__)
    verdicts = {(index, 0): row.verdict for index, row in enumerate(rows)}
    for index in contenders:
        if index != leader:
            # In the order of the rows, as equal differences are judged by the baseline's scatter.
            earlier, later = sorted((leader, index))
            verdicts[later, earlier] = judge(samples[later], samples[earlier], name).verdict
    beaten = {later for (later, _), said in verdicts.items() if said == "worse"}
    beaten |= {earlier for (_, earlier), said in verdicts.items() if said == "better"}
    unbeaten = [index for index in contenders if index not in beaten]
    if len(unbeaten) == 1:
        return Ranking("best", unbeaten)
    rivals = [(max(leader, each), min(leader, each)) for each in unbeaten if each != leader]
    equal = leader in unbeaten and all(verdicts[pair] == "identical" for pair in rivals)
    return Ranking("tie" if equal else "undecided", unbeaten)


def overall(rankings: Sequence[Ranking]) -> Ranking:
    """Seconds are never weighed against kWh: a variant wins only if it loses on no figure."""
    ranked = [each for each in rankings if each.outcome != "not ranked"]
    if not ranked:
        return Ranking("not ranked")
    unbeaten = [i for i in ranked[0].unbeaten if all(i in each.unbeaten for each in ranked)]
    if not unbeaten:
        return Ranking("trade-off")
    if any(each.outcome == "undecided" for each in ranked):
        return Ranking("undecided", unbeaten)
    return Ranking("best" if len(unbeaten) == 1 else "tie", unbeaten)
