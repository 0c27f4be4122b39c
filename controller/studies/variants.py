"""From `--vary` to the checked configs that a study runs."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from attrs import frozen

from controller.analysis.figures import Summary
from controller.config.loading import load_config, parse_value
from controller.errors import InputError, quoted
from controller.simulation.inputs import Inputs, read_inputs
from controller.simulation.simulation import Simulation

MAX_VARIANTS = 500


@frozen
class Axis:
    key: str
    values: tuple[str, ...]  # as they were typed


@frozen(kw_only=True)
class Variant:
    label: str  # empty when nothing is varied
    settings: Mapping[str, Any]  # what sets it apart from the others
    overrides: Mapping[str, Any]  # all that makes it from the config file, the settings too
    inputs: Inputs
    blank: Summary  # from before the run begins: it shows which figures there will be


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
    return Axis(key.strip(), tuple(values))


def grid(source: str, overrides: Mapping[str, Any], axes: Sequence[Axis]) -> list[Variant]:
    """Every combination, with the last axis changing fastest."""
    keys = [axis.key for axis in axes]
    if "seed" in keys:
        raise InputError("--vary seed: every variant runs on the same seeds; use --seed and --runs")
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"--vary {twice[0]}: given twice; list its values together, as KEY=A,B")
    if (count := prod(len(axis.values) for axis in axes)) > MAX_VARIANTS:
        raise InputError(f"--vary: that makes {count:,} variants; the limit is {MAX_VARIANTS}")
    return [
        _variant(source, overrides, dict(zip(keys, values, strict=True)))
        for values in product(*(axis.values for axis in axes))
    ]


def with_settings(overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings come last, so that they also win over a whole table that was set."""
    return {**{key: value for key, value in overrides.items() if key not in settings}, **settings}


def _variant(source: str, overrides: Mapping[str, Any], typed: Mapping[str, str]) -> Variant:
    settings = {key: parse_value(text) for key, text in typed.items()}
    overrides = with_settings(overrides, settings)
    inputs = read_inputs(load_config(source, overrides))
    return Variant(
        label=" ".join(f"{key}={text}" for key, text in typed.items()),
        settings=settings,
        overrides=overrides,
        inputs=inputs,
        blank=Simulation(inputs).summary(),  # setting it up checks the plug-in and the traffic
    )
