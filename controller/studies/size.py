"""Find the fewest cars that meet every limit."""

from collections.abc import Iterator, Sequence
from math import isfinite, nan
from typing import Any

from attrs import define, evolve, field, frozen

from controller.config.loading import load_config
from controller.config.schema import Elevators
from controller.errors import InputError, quoted
from controller.studies.figures import better
from controller.studies.intervals import Estimate, estimate
from controller.studies.runs import Sample, Workers, fill
from controller.studies.variants import Variant, with_settings


@frozen
class Limit:
    figure: str
    value: float

    @classmethod
    def parse(cls, text: str) -> "Limit":
        name, _, number = text.partition("=")
        try:
            value = float(number)
        except ValueError:
            value = nan
        if not isfinite(value) or value < 0:
            raise InputError(
                f"--limit {quoted(text)}: expected a figure and a number from 0 up, "
                "such as wait.mean=25"
            )
        if name.strip().startswith("long_waits.") and value > 1:
            raise InputError(f"--limit {quoted(text)}: this is a share; write 0.05 for 5%")
        return cls(name.strip(), value)

    @property
    def is_minimum(self) -> bool:
        return better(self.figure) == "more"

    def met_by(self, figure: Estimate) -> bool:
        """Judged on the worse end of the interval, or on the mean where there is none."""
        end = figure.low if self.is_minimum else figure.high
        if (worst := figure.mean if end is None else end) is None:
            return False
        return worst >= self.value if self.is_minimum else worst <= self.value

    def __str__(self) -> str:
        return f"{self.figure} at {'least' if self.is_minimum else 'most'} {self.value:g}"


@define
class Search:
    """One variant's climb through the car counts.

    It tries every count from the smallest up. Halving would be quicker, but scatter, and a limit
    on energy, can fail a count above one that passes.
    """

    variant: Variant
    candidates: Sequence[Variant]
    tried: list[Sample] = field(factory=list)
    answer: int | None = None

    @classmethod
    def over(cls, counts: range, variant: Variant) -> "Search":
        return cls(variant, [_with_cars(variant, count) for count in counts])

    @property
    def finished(self) -> bool:
        return self.answer is not None or len(self.tried) == len(self.candidates)


def size(
    searches: Sequence[Search], limits: Sequence[Limit], seeds: range, workers: Workers
) -> None:
    while going := [search for search in searches if not search.finished]:
        for search in going:
            search.tried.append(Sample(search.candidates[len(search.tried)]))
        fill([search.tried[-1] for search in going], seeds, workers)
        for search in going:
            if not shortfalls(search.tried[-1], limits, seeds):
                search.answer = cars(search.tried[-1])


def shortfalls(sample: Sample, limits: Sequence[Limit], seeds: range) -> list[str]:
    """Why a count does not pass; nothing if it does."""
    if len(sample.outcomes) < len(seeds):
        return ["unfinished"]
    return [*sample.flags, *dict.fromkeys(_missed(sample, limits))]


def cars(sample: Sample) -> int:
    return sample.variant.inputs.config.elevators.count


def per_car_lists(elevators: Elevators) -> dict[str, tuple[Any, ...]]:
    keys = {
        "elevators.capacity": elevators.capacity,
        "elevators.start_floor": elevators.start_floor,
    }
    return {key: value for key, value in keys.items() if isinstance(value, tuple)}


def _missed(sample: Sample, limits: Sequence[Limit]) -> Iterator[str]:
    for limit in limits:
        figure = estimate(sample.values(limit.figure).values())
        if not limit.met_by(figure):
            yield limit.figure if figure.runs else f"no {limit.figure}"


def _with_cars(variant: Variant, count: int) -> Variant:
    config = variant.inputs.config
    changes: dict[str, Any] = {"elevators.count": count}
    for key, each in per_car_lists(config.elevators).items():
        changes[key] = [*each, *[each[-1]] * count][:count]
    overrides = with_settings(variant.overrides, changes)
    elevators = load_config(config._source, overrides).elevators
    return evolve(
        variant,
        label=f"{variant.label} elevators.count={count}".strip(),
        settings={**variant.settings, "elevators.count": count},
        overrides=overrides,
        inputs=evolve(variant.inputs, config=evolve(config, elevators=elevators)),
    )
