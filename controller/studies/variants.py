"""The checked configs that a study runs: from the keys that it varies, or with other cars."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from attrs import asdict, evolve, frozen

from controller.building.banks import Bank
from controller.building.site import Site
from controller.config.limits import MAX_CARS
from controller.config.loading import load_config, reload_config
from controller.config.schema import Config
from controller.dispatch.recipes import Recipe
from controller.errors import ArgumentError, InputError, quoted, suggestion
from controller.observe.figures import Summary
from controller.run.inputs import Inputs, read_inputs
from controller.run.run import Run

MAX_VARIANTS = 500
CONFIG = "config"  # as a varied key, whose values are whole configs
_COUNT = "elevators.count"


@frozen
class Choice:
    """One value of a varied key."""

    label: str  # as it was typed, or named
    value: Any  # for the config; or a `Recipe`, or a whole `Config`
    setting: Any  # for a result's column


@frozen
class Axis:
    """A varied key."""

    key: str
    choices: tuple[Choice, ...]

    def label(self, choice: Choice) -> str:
        return choice.label if self.key == CONFIG else f"{self.key}={choice.label}"


@frozen(kw_only=True)
class Variant:
    """One combination of the varied keys' values, checked and ready to run on any seed."""

    label: str  # empty when nothing is varied
    settings: Mapping[str, Any]  # what sets it apart from the others
    overrides: Mapping[str, Any]  # all that makes it from the config file, the settings too
    inputs: Inputs
    blank: Summary  # from before the run begins: it shows which figures there will be


def grid(origin: str | Config, overrides: Mapping[str, Any], axes: Sequence[Axis]) -> list[Variant]:
    """Makes every combination, with the last axis changing fastest."""
    keys = [axis.key for axis in axes]
    if "seed" in keys:
        raise ArgumentError("vary", "every variant runs on the same seeds, so seed cannot vary")
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise ArgumentError("vary", f"{twice[0]} is given twice; list its values together")
    if (count := prod(len(axis.choices) for axis in axes)) > MAX_VARIANTS:
        raise ArgumentError("vary", f"that makes {count:,} variants; the limit is {MAX_VARIANTS}")
    return [
        _variant(origin, overrides, list(zip(axes, choices, strict=True)))
        for choices in product(*(axis.choices for axis in axes))
    ]


def with_settings(overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the settings last, so that they also win over a whole table that was set."""
    return {**{key: value for key, value in overrides.items() if key not in settings}, **settings}


def config_of(origin: str | Config, overrides: Mapping[str, Any]) -> Config:
    if isinstance(origin, Config):
        return reload_config(origin, overrides)
    return load_config(origin, overrides)


def _variant(
    origin: str | Config, overrides: Mapping[str, Any], choices: Sequence[tuple[Axis, Choice]]
) -> Variant:
    values = {axis.key: choice.value for axis, choice in choices}
    if isinstance(own := values.get(CONFIG), Config):
        origin, overrides = values.pop(CONFIG), own.overrides
    recipes = {key: value for key, value in values.items() if isinstance(value, Recipe)}
    overrides = with_settings(overrides, values | {key: x.name for key, x in recipes.items()})
    inputs = evolve(read_inputs(config_of(origin, overrides)), recipes=recipes)
    run = Run(inputs, history=False, warn=None)  # this checks the plug-in and the traffic
    return Variant(
        label=" ".join(axis.label(choice) for axis, choice in choices),
        settings={axis.key: choice.setting for axis, choice in choices},
        overrides=overrides,
        inputs=evolve(inputs, warnings=tuple(run.warnings)),
        blank=run.summary,
    )


@frozen
class SizedBank:
    """One bank of a variant, whose number of cars is to be changed."""

    _variant: Variant
    _site: Site
    _bank: Bank

    @classmethod
    def of(cls, variant: Variant, name: str | None) -> "SizedBank":
        site = Site.of(variant.inputs.config)
        banks = {bank.name: bank for bank in site.banks}
        if name is None and len(banks) > 1:
            raise ArgumentError(
                "bank",
                f"this building has {len(banks)} banks, and limits size one at a time; "
                f"name one of {', '.join(banks)}, or give criteria",
            )
        if name is not None and name not in banks:
            hint = suggestion(name, banks)
            raise ArgumentError("bank", f"there is no such bank as {quoted(name)}; {hint}")
        return cls(variant, site, banks[name] if name else site.banks[0])

    @property
    def name(self) -> str:
        return self._bank.name

    @property
    def count(self) -> int:
        return len(self._bank.cars)

    @property
    def most_cars(self) -> int:
        """As many as the other banks leave room for."""
        return MAX_CARS - len(self._site.cars) + self.count

    @property
    def feeders(self) -> list[str]:
        """The banks that bring it its people from an entrance, if it stops at none itself."""
        site = self._site
        entrances = {floor for floor in site.floor_numbers if site.entrances[floor - 1]}
        own = set(self._bank.floors)
        own |= {floor for ends in site.walks if own.intersection(ends) for floor in ends}
        if own & entrances:
            return []
        floors = {bank.name: set(bank.floors) for bank in site.banks}
        return [name for name, each in floors.items() if each & own and each & entrances]

    @property
    def varied_count(self) -> str | None:
        """A varied key that sets nothing but this bank's count."""
        keys = [self._own(_COUNT)] if self._site.banks[1:] else [self._own(_COUNT), _COUNT]
        return next((key for key in keys if key in self._variant.settings), None)

    @property
    def per_car_keys(self) -> list[str]:
        return [self._bank.config.key(key) for key in self._per_car_lists()]

    def with_cars(self, count: int) -> Variant:
        variant, setting = self._variant, {self._own(_COUNT): count}
        lists = {
            self._own(key): [*each, *[each[-1]] * count][:count]
            for key, each in self._per_car_lists().items()
        }
        config, overrides = variant.inputs.config, with_settings(variant.overrides, setting | lists)
        new = reload_config(config, overrides)
        config = evolve(config, elevators=new.elevators, doors=new.doors, banks=new.banks)
        return evolve(
            variant,
            label=f"{variant.label} {self._own(_COUNT)}={count}".strip(),
            settings={**variant.settings, **setting},
            overrides=overrides,
            inputs=evolve(variant.inputs, config=evolve(config, overrides=new.overrides)),
        )

    def workable(self, counts: range) -> range:
        """Leaves out the counts that lack a car which alone serves a floor, or fits some people."""
        while cut_off := self._cut_off_with(counts[0]):
            if len(counts) == 1:
                raise ArgumentError("max_cars", f"{counts[-1]} is too few, as {cut_off}")
            counts = counts[1:]
        return counts

    def _cut_off_with(self, count: int) -> str | None:
        """Names a trip that only a car which has been left out could make."""
        try:
            inputs = self.with_cars(count).inputs
            site = Site.of(inputs.config)
            for car in self._bank.cars:
                site.check_trips([car.lobby], car.places)
            if inputs.config.populations:  # the cars that are left may be closed to some of them
                Run(inputs, history=False, warn=None)
        except InputError as error:
            if count >= self.count:  # none was left out
                raise
            return str(error)
        return None

    def _own(self, key: str) -> str:
        """Returns the bank's own key, as a top-level one would change the other banks too."""
        return f"banks.{self.name}.{key}" if self._variant.inputs.config.banks else key

    def _per_car_lists(self) -> dict[str, tuple[Any, ...]]:
        return {
            f"{section}.{key}": value
            for section in ("elevators", "doors")
            for key, value in asdict(getattr(self._bank.config, section), recurse=False).items()
            if isinstance(value, tuple)
        }
