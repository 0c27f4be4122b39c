"""From `--vary` to the checked configs that a study runs."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from attrs import evolve, frozen

from controller.analysis.figures import Summary
from controller.config.loading import load_config, parse_value, reload_config
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.run.run import Run
from controller.simulation.inputs import Inputs, read_inputs
from controller.studies.given import Given, enrol, offering

MAX_VARIANTS = 500


@frozen
class Choice:
    label: str  # as it was typed, or named
    value: Any  # for the config; or a `Given`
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
    given: Mapping[str, Given]  # the algorithms from Python that its config names


def parse_axis(text: str) -> Axis:
    """`KEY=A,B`. A comma inside a TOML list, table or string separates nothing."""
    key, equals, rest = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--vary {quoted(text)}: expected KEY=A,B, such as elevators.count=4,5")
    values, unclosed = [], ""
    for piece in rest.split(","):
        value = (unclosed + piece).strip()
        if value.startswith(tuple("[{\"'")) and parse_value(value) == value:
            unclosed += f"{piece},"
        else:
            values.append(value)
            unclosed = ""
    if unclosed:
        raise InputError(f"--vary {quoted(text)}: {quoted(unclosed[:-1])} is not valid TOML")
    if "" in values:
        raise InputError(f"--vary {quoted(text)}: a value is missing")
    return Axis(key.strip(), tuple(Choice(v, parse_value(v), parse_value(v)) for v in values))


def grid(origin: str | Config, overrides: Mapping[str, Any], axes: Sequence[Axis]) -> list[Variant]:
    """Every combination, with the last axis changing fastest."""
    keys = [axis.key for axis in axes]
    if "seed" in keys:
        raise InputError("--vary seed: every variant runs on the same seeds; use --seed and --runs")
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"--vary {twice[0]}: given twice; list its values together, as KEY=A,B")
    if (count := prod(len(axis.choices) for axis in axes)) > MAX_VARIANTS:
        raise InputError(f"--vary: that makes {count:,} variants; the limit is {MAX_VARIANTS}")
    return [
        _variant(origin, overrides, dict(zip(keys, choices, strict=True)))
        for choices in product(*(axis.choices for axis in axes))
    ]


def with_settings(overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings come last, so that they also win over a whole table that was set."""
    return {**{key: value for key, value in overrides.items() if key not in settings}, **settings}


def config_of(origin: str | Config, overrides: Mapping[str, Any]) -> Config:
    if isinstance(origin, Config):
        return reload_config(origin, overrides)
    return load_config(origin, overrides)


def _variant(
    origin: str | Config, overrides: Mapping[str, Any], choices: Mapping[str, Choice]
) -> Variant:
    given: dict[str, Given] = {}
    values = {
        key: enrol(choice.value, given) if isinstance(choice.value, Given) else choice.value
        for key, choice in choices.items()
    }
    overrides = with_settings(overrides, values)
    inputs = read_inputs(config_of(origin, overrides))
    with offering(given):
        run = Run(inputs, history=False, warn=None)  # this checks the plug-in and the traffic
    return Variant(
        label=" ".join(f"{key}={choice.label}" for key, choice in choices.items()),
        settings={key: choice.setting for key, choice in choices.items()},
        given=given,
        overrides=overrides,
        inputs=evolve(inputs, warnings=tuple(run.warnings)),
        blank=run.summary,
    )
