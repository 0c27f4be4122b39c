"""Check the arguments of a call, and make the plan that a command makes from its options."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from numbers import Real
from typing import Any

from controller.config.loading import plain, reload_config
from controller.config.schema import Config
from controller.dispatch.plugins import is_whole
from controller.errors import InputError, PluginError, quoted
from controller.studies.api.pickling import given
from controller.studies.given import Given, with_plain_names
from controller.studies.plan import MAX_RUNS, Plan
from controller.studies.size import Limit
from controller.studies.variants import MAX_VARIANTS, Axis, Choice

ALGORITHM = "dispatch.algorithm"

# The checks that are shared with the commands speak of their flags.
_KEYWORDS = {
    "--seed and --runs": "seeds",
    "--duration": "duration in load_config's overrides",
    "--runs": "seeds",
    "--figure": "figures",
    "--limit": "limits",
    "--min-cars": "min_cars",
    "--max-cars": "max_cars",
    **{f"--{word}": word for word in ("vary", "scenarios", "bank", "criteria")},
}


@contextmanager
def in_python_words() -> Iterator[None]:
    try:
        yield
    except (InputError, PluginError) as error:
        message = re.sub("|".join(_KEYWORDS), lambda flag: _KEYWORDS[flag[0]], str(error))
        error.args = (with_plain_names(message),)
        raise


def plan_of(config: Config, dispatchers: object, vary: object, seeds: object) -> Plan:
    if not isinstance(config, Config):
        raise TypeError(f"expected a config from load_config(), got {config!r:.80}")
    if reload_config(config, config.overrides) != config:
        raise InputError(
            "the config or the working folder has changed since load_config(); load it again"
        )
    if not isinstance(vary, Mapping | None):
        raise InputError(
            f'vary: expected a dict, as {{"elevators.count": [4, 5]}}, got {quoted(vary)}'
        )
    axes = [_axis(key, values, f"vary {key}") for key, values in (vary or {}).items()]
    if dispatchers is not None:
        if ALGORITHM in (vary or {}):
            raise InputError(f"vary {ALGORITHM}: the second argument sets that too; give only one")
        axes.append(_axis(ALGORITHM, dispatchers, "dispatchers"))
    plan = Plan(origin=config, overrides=config.overrides, axes=axes)
    if _is_collection(seeds):
        plan.listed_seeds = _seeds(seeds)
    elif seeds is not None:
        plan.runs = whole("seeds", seeds, 1, MAX_RUNS)
    return plan


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not is_whole(value, low, high):
        raise InputError(
            f"{name}: expected a whole number from {low} to {high:,}, got {quoted(value)}"
        )
    return int(value)


def figure_names(figures: Any) -> list[str]:
    names = list(figures) if _is_collection(figures) else [] if figures is None else [figures]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f'figures: expected names, as ["wait.mean"], got {quoted(figures)}')
    return names


def limits_of(limits: object) -> list[Limit]:
    if not isinstance(limits, Mapping) or not all(isinstance(x, Real) for x in limits.values()):
        raise InputError(f'limits: expected a dict, as {{"wait.mean": 25}}, got {quoted(limits)}')
    return [Limit.parse(f"{name}={value}") for name, value in limits.items()]


def criteria_name(criteria: object) -> str:
    if not isinstance(criteria, str | os.PathLike):
        raise InputError(
            f'criteria: expected a name, as "iso_office", or a path, got {quoted(criteria)}'
        )
    return str(os.fspath(criteria))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | type)


def _seeds(seeds: Any) -> list[int]:
    listed = sorted(whole("seeds", seed, 0, sys.maxsize) for seed in islice(seeds, MAX_RUNS + 1))
    if not listed:
        raise InputError("seeds: there are none")
    if twice := [seed for seed, count in Counter(listed).items() if count > 1]:
        raise InputError(f"seeds: {twice[0]} is given twice, and would be the same run")
    return listed


def _axis(key: object, values: Any, place: str) -> Axis:
    if not isinstance(key, str):
        raise InputError(f"vary: expected dotted keys, got {quoted(key)}")
    # A set has no first value to be the baseline.
    if not _is_collection(values) or isinstance(values, set | frozenset):
        raise InputError(f"{place}: expected a list, or a dict by label, got {quoted(values)}")
    if isinstance(values, Mapping):
        choices = [Choice(str(label), _value(key, each), label) for label, each in values.items()]
    else:
        choices = list(_labelled(_value(key, each) for each in islice(values, MAX_VARIANTS + 1)))
    if not choices:
        raise InputError(f"{place}: there are none")
    return Axis(key, tuple(choices))


def _value(key: str, value: object) -> Any:
    if key.endswith(ALGORITHM) and not isinstance(value, str):
        return given(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else plain(value)


def _labelled(values: Iterable[Any]) -> Iterator[Choice]:
    """Objects of one class are told apart by their order: Mine, Mine 2, Mine 3."""
    seen = Counter[str]()
    for value in values:
        if isinstance(value, Given):
            seen[value.name] += 1
            label = value.name if seen[value.name] == 1 else f"{value.name} {seen[value.name]}"
            yield Choice(label, value, label)
        else:
            label = value if isinstance(value, str) else json.dumps(value, default=str)
            yield Choice(label, value, value if isinstance(value, int | float) else label)
