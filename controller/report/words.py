"""The words that the documents of simulated studies share: names of figures, notes and cautions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from controller.building.floors import Floors
from controller.config.schema import Config
from controller.dispatch.algorithms.built_in import DESCRIPTIONS
from controller.observe.figures import meaning
from controller.report.inputs import PARKING
from controller.studies.figures import is_minimum, path_of
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.text import banks_text, cars_text

DEFINITIONS = (
    "The waiting time runs from reaching the landing until the doors of the car that is boarded "
    "begin to open. The transit time runs from then until they begin to open at the destination, "
    "and the time to destination is both together."
)
NO_PATIENCE = (
    "Nobody gives up waiting in these runs, as that would make a poor service look better."
)
CAPTION = "A dot is the mean, a bar its 95% confidence interval, and an orange line a limit."

_SETTINGS = {
    "speed": "rated speed {} m/s",
    "rated_load": "rated load {} kg",
    "capacity": "cars for {} people",
    "count": "{} cars",
    "acceleration": "acceleration {} m/s²",
    "jerk": "jerk {} m/s³",
    "floor_height": "floor height {} m",
    "population": "people on each floor {}",
    "demand": "demand {}%",
    "transfer": "passenger transfer time {} s",
    "opening": "door opening time {} s",
    "closing": "door closing time {} s",
    **{
        key: f"{key.replace('_', ' ')} {{}} s"
        for key in ("dwell", "closing_delay", "pre_opening", "start_delay", "levelling_delay")
    },
}
_PLACES = {"banks": "in bank", "floors": "on floor", "cars": "of car"}


class FigureWords:
    """Names the figures of a study's variants."""

    def __init__(self, *configs: Config) -> None:
        # A figure may be of a floor that only the tallest variant has.
        self._floors = max((Floors.of(config.building.floors) for config in configs), key=len)
        self._time_units = list(dict.fromkeys(config.time_scale.unit for config in configs))

    def words(self, name: str) -> str:
        """`banks.low.wait.mean` is the "mean waiting time in bank low"."""
        bare, where = self._split(name)
        return meaning(path_of(bare)).words + where

    def unit(self, name: str) -> str:
        unit = meaning(path_of(name)).unit
        if unit in ("s", "s²"):
            return " or ".join(unit.replace("s", each) for each in self._time_units)
        return unit

    def title(self, name: str) -> str:
        """For a column or a chart: "mean waiting time, s"."""
        return ", ".join(filter(None, (self.words(name), self.unit(name))))

    def shown_unit(self, name: str) -> str:
        """Returns the unit of a figure that has been `scaled`."""
        return "%" if _is_share(name) else self.unit(name)

    def head(self, name: str) -> str:
        """Returns the title of a figure that has been `scaled`."""
        return ", ".join(filter(None, (self.words(name), self.shown_unit(name))))

    def with_unit(self, name: str, scaled: str) -> str:
        return f"{scaled} {self.shown_unit(name)}".replace(" %", "%").strip()

    def limit(self, name: str, value: float, side: str = "") -> str:
        """Returns such a text as "share of waits over 90 s at most 2%"."""
        amount = self.with_unit(name, f"{scaled_value(name, value):g}")
        return f"{self.words(name)} at {side or ('least' if is_minimum(name) else 'most')} {amount}"

    def _split(self, name: str) -> tuple[str, str]:
        """Returns the name without its bank, floor or car, and that place in words."""
        group, _, rest = name.partition(".")
        if group == "populations":
            which, _, name = rest.partition(".")
            name, where = self._split(name)
            return name, f" among {which}{where}"
        where = ""
        if group in _PLACES:
            which, _, name = rest.partition(".")
            which = self._floors.name(int(which)) if group == "floors" else which
            where = f" {_PLACES[group]} {which}"
        if name.startswith("only_cars."):
            _, cars, name = name.split(".", 2)
            where += f" on trips for {cars_text(list(map(int, cars.split('+'))))} only"
        return name, where


def _is_share(name: str) -> bool:
    return "long_waits." in name or "loading." in name


def scaled_value(name: str, value: float) -> float:
    """Returns a figure as a client reads it: a share as a percentage."""
    return round(100 * value, 6) if _is_share(name) else value


def scaled(name: str, estimate: Estimate) -> Estimate:
    ends = estimate.mean, estimate.low, estimate.high
    return Estimate(estimate.runs, *(x and scaled_value(name, x) for x in ends))


def settings_text(settings: Mapping[str, Any]) -> str:
    """Names a variant for a client: "rated speed 2.5 m/s in bank low", and not the dotted key."""
    return ", ".join(_setting_text(key.split("."), value) for key, value in settings.items())


def _setting_text(path: list[str], value: Any) -> str:
    where = ""
    if path[0] in ("banks", "populations") and path[2:]:
        where, path = f" {'in bank' if path[0] == 'banks' else 'for'} {path[1]}", path[2:]
    if path[-1] == "algorithm":  # plug-ins are told apart by their class
        return DESCRIPTIONS.get(value, f"custom control {str(value).rpartition(':')[2]}") + where
    if path[-1] == "parking" and str(value) in PARKING:
        return PARKING[value] + where
    form = _SETTINGS.get(path[-1], "{}")
    words = "" if path[-1] in _SETTINGS else f"{path[-1].replace('_', ' ')} "
    return words + form.format(_value_text(value)) + where


def _value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"({settings_text(value)})"
    if isinstance(value, list | tuple):
        nested = any(isinstance(each, list | tuple) for each in value)
        return ("; " if nested else " / ").join(map(_value_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).replace("_", " ").replace("..", " to ")


def seeds_text(seeds: Sequence[int]) -> str:
    if len(seeds) == 1:
        return f"Seed {seeds[0]} alone: one run gives no confidence interval."
    return f"Seeds {seeds[0]} to {seeds[-1]}; ± gives the 95% confidence interval."


def runs_note(seeds: Sequence[int], which_end_decides: str = "") -> str:
    """Says for a client what `seeds_text` does."""
    if len(seeds) == 1:
        return "The figures are of one run, which gives no confidence interval."
    text = f"Each figure is the mean of {len(seeds)} runs; ± gives the 95% confidence interval."
    return f"{text} Its {which_end_decides} end decides." if which_end_decides else text


def runs_text(config: Config, seeds: Sequence[int]) -> str:
    unit, times = config.time_scale.unit, config.statistics
    text = f"There are {len(seeds)} runs, each with its own random draws."
    if len(seeds) == 1:
        text = "There is one run, so no confidence interval: the mean decides."
    if config.duration:
        text += f" People arrive for {config.duration:,g} {unit}."
    if times.warm_up or times.cool_down:
        text += (
            f" Those of the first {times.warm_up:,g} {unit} and the last {times.cool_down:,g} "
            f"{unit} are carried, but not measured."
        )
    if len(seeds) > 1:
        text += " A figure is the mean over the runs, with a confidence interval by Student's t."
    return text


def caveats(sample: Sample, label: str = "") -> Iterator[str]:
    """Says what went into a sample's means that the reader would not expect."""
    label, runs = label or sample.variant.label, len(sample.outcomes)
    if sample.saturated:
        where = f", in {banks_text(names)}" if (names := sample.saturated_banks) else ""
        yield (
            f"{label}: {len(sample.saturated)} of {runs} runs saturated{where}; "
            "the cars could not keep up, so the times depend on how long such traffic lasts."
        )
    if sample.stranded:
        yield f"{label}: {len(sample.stranded)} of {runs} runs left people stranded."
    if sample.turned_away:
        yield (
            f"{label}: {len(sample.turned_away)} of {runs} runs turned people away from a full "
            "floor; the times leave them out."
        )
    if sample.violated:
        yield f"{label}: {len(sample.violated)} of {runs} runs broke a rule."
    if sample.errors:
        yield f"{label}: {len(sample.errors)} of {runs} runs failed and are left out."


def left_behind(samples: Sequence[Sample]) -> list[str]:
    """Says so if any run ended with people on their way."""
    whole = [sample for sample in samples if not sample.given_up]
    people = [summary.people for sample in whole for summary in sample.summaries.values()]
    if any(each.waiting or each.riding for each in people):
        return [
            "Some runs ended with people on their way. A verdict must also hold with their times, "
            "counted as far as they had got."
        ]
    return []
