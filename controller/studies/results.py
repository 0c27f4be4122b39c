"""All that a comparison found about one figure."""

from collections.abc import Sequence

from attrs import frozen

from controller.analysis.figure_words import figure_words
from controller.config.floors import Floors
from controller.studies.compare import Comparison, Ranking, compare, rank
from controller.studies.runs import Sample


@frozen
class Result:
    name: str  # dotted
    words: str
    unit: str
    comparisons: Sequence[Comparison]  # one for each sample
    ranking: Ranking | None

    @classmethod
    def of(cls, samples: Sequence[Sample], name: str) -> "Result":
        configs = [sample.variant.inputs.config for sample in samples]
        # A figure may be of a floor that only the tallest variant has.
        tallest = max((Floors.of(config.building.floors) for config in configs), key=len)
        words, unit = figure_words(name, tallest)
        if unit in ("s", "s²"):
            units = (unit.replace("s", "ticks") if config.ticks else unit for config in configs)
            unit = " or ".join(dict.fromkeys(units))
        ranking = rank(name, [sample.values(name) for sample in samples])
        return cls(name, words[0].upper() + words[1:], unit, compare(samples, name), ranking)

    def among_best(self, index: int) -> bool | None:
        """None for a variant that could not be ranked."""
        ranking = self.ranking
        return index in ranking.best if ranking and index in ranking.ranked else None

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.words, self.unit)))
