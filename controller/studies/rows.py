"""A row for each run of a study: those of `--csv`, and of a result in Python."""

from collections.abc import Iterator, Sequence
from typing import Any

from controller.studies.figures import figure, general_figures
from controller.studies.runs import Sample, StudySummary

Row = dict[str, Any]


class RunRows:
    def __init__(
        self,
        samples: Sequence[Sample],
        figures: Sequence[str],
        cpu_time: bool = False,
        baselines: Sequence[Sample] = (),  # only where there are scenarios
    ) -> None:
        variants = [sample.variant for sample in samples]
        self._samples, self._baselines = samples, set(map(id, baselines))
        self._figures = list(dict.fromkeys([*figures, *general_figures(variants)]))
        self.keys = list(variants[0].settings) if variants else []
        self.columns = [
            *self.keys,
            *["baseline"] * bool(baselines),
            *("seed", "saturated", "violations", *self._figures),
            *["cpu_time"] * cpu_time,
            "error",
        ]

    def __iter__(self) -> Iterator[tuple[Sample, Row]]:
        for sample in self._samples:
            for seed, outcome in sample.outcomes.items():
                cells = {**sample.variant.settings, "seed": seed}
                cells["baseline"] = id(sample) in self._baselines
                if isinstance(outcome, str):
                    cells["error"] = outcome
                else:
                    cells |= {name: figure(outcome, name) for name in self._figures}
                    cells |= {"saturated": outcome.saturated, "violations": len(outcome.violations)}
                if isinstance(outcome, StudySummary):
                    cells["cpu_time"] = outcome.cpu_time
                yield sample, {column: cells.get(column) for column in self.columns}
