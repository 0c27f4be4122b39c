"""From the keys that a study varies to the checked configs that it runs."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from attrs import evolve, frozen

from controller.analysis.figures import Summary
from controller.config.loading import load_config, reload_config
from controller.config.schema import Config
from controller.dispatch.recipes import Recipe
from controller.errors import ArgumentError
from controller.simulation.inputs import Inputs, read_inputs
from controller.simulation.simulation import Simulation

MAX_VARIANTS = 500


@frozen
class Choice:
    label: str  # as it was typed, or named
    value: Any  # for the config; or a `Recipe`
    setting: Any  # for a result's column


@frozen
class Axis:
    key: str
    choices: tuple[Choice, ...]


@frozen(kw_only=True)
class Variant:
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
        _variant(origin, overrides, dict(zip(keys, choices, strict=True)))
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
    origin: str | Config, overrides: Mapping[str, Any], choices: Mapping[str, Choice]
) -> Variant:
    values = {key: choice.value for key, choice in choices.items()}
    recipes = {key: value for key, value in values.items() if isinstance(value, Recipe)}
    overrides = with_settings(overrides, values | {key: x.name for key, x in recipes.items()})
    inputs = evolve(read_inputs(config_of(origin, overrides)), recipes=recipes)
    simulation = Simulation(inputs)  # setting it up checks the plug-in and the traffic
    return Variant(
        label=" ".join(f"{key}={choice.label}" for key, choice in choices.items()),
        settings={key: choice.setting for key, choice in choices.items()},
        overrides=overrides,
        inputs=evolve(inputs, warnings=tuple(simulation.warnings)),
        blank=simulation.summary(),
    )
