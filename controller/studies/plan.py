"""What any study is asked, from the command line or from Python: its variants and its seeds."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import define, field

from controller.config.loading import reload_config
from controller.config.schema import Config
from controller.errors import InputError, blaming
from controller.studies.variants import Axis, Variant, grid

RUNS = 10
CRITERIA_RUNS = 5  # their runs are long, and there are several cases
MAX_RUNS = 50_000  # every summary is kept in memory
MAX_JOBS = 256


@define(kw_only=True)
class Plan:
    origin: str | Config  # a config's name; or one that is loaded, with its overrides put aside
    overrides: Mapping[str, Any]
    axes: Sequence[Axis] = ()
    runs: int | None = None
    listed_seeds: Sequence[int] = ()  # in place of `runs`; in rising order
    told: list[str] = field(factory=list, init=False)  # the warnings so far

    def warn(self, texts: Iterable[str]) -> None:
        self.told += [text for text in dict.fromkeys(texts) if text not in self.told]

    def variants(
        self, overrides: Mapping[str, Any] | None = None, *more_inputs: Path
    ) -> list[Variant]:
        """All of them, checked. `overrides` replace the user's."""
        variants = self._grid(overrides or self.overrides, more_inputs)
        self.warn(text for variant in variants for text in variant.inputs.warnings)
        return variants

    def seeds(self, variants: Sequence[Variant], samples_each: int = 1) -> Sequence[int]:
        first = variants[0]
        config = first.inputs.config
        seeds = self.listed_seeds or range(config.seed, config.seed + (self.runs or RUNS))
        with blaming("--runs"):
            if (total := len(seeds) * len(variants) * samples_each) > MAX_RUNS:
                raise InputError(f"the study could take {total:,} runs; the limit is {MAX_RUNS:,}")
            # The last run must be one that can be repeated alone.
            reload_config(config, {**first.overrides, "seed": seeds[-1]})
        return seeds

    def _grid(self, overrides: Mapping[str, Any], more_inputs: Sequence[Path]) -> list[Variant]:
        """A command, which writes files, also guards its inputs here."""
        return grid(self.origin, overrides, self.axes)
