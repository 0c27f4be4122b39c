"""All that a comparison found about one figure."""

from collections.abc import Collection, Sequence

from attrs import frozen

from controller.analysis.figure_words import figure_words
from controller.config.floors import Floors
from controller.studies.compare import Comparison, compare
from controller.studies.ranking import Ranking, rank
from controller.studies.runs import Sample


@frozen
class Result:
    name: str  # dotted
    words: str
    unit: str
    comparisons: Sequence[Comparison]  # one for each sample
    ranking: Ranking

    @classmethod
    def of(cls, samples: Sequence[Sample], name: str, excluded: Collection[int]) -> "Result":
        configs = [sample.variant.inputs.config for sample in samples]
        # A figure may be of a floor that only the tallest variant has.
        tallest = max((Floors.of(config.building.floors) for config in configs), key=len)
        words, unit = figure_words(name, tallest)
        if unit in ("s", "s²"):
            units = (unit.replace("s", config.time_scale.unit) for config in configs)
            unit = " or ".join(dict.fromkeys(units))
        rows = compare(samples, name)
        ranking = rank(samples, name, rows, excluded)
        return cls(name, words[0].upper() + words[1:], unit, rows, ranking)

    def among_best(self, index: int) -> bool | None:
        """Whether it is, or may yet prove, the best. None if there is too little to say."""
        if self.ranking.outcome == "not ranked":
            return None
        if index not in self.ranking.unbeaten:
            return False
        return True if self.comparisons[index].estimate.runs > 1 else None

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.words, self.unit)))
