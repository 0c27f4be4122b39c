"""`compare`, `size` and `assess` from Python: check the arguments, and run the study."""

import json
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from controller.config.limits import MAX_CARS
from controller.config.loading import plain, reload_config
from controller.config.schema import Config
from controller.dispatch.recipes import Recipe
from controller.errors import InputError, quoted
from controller.kernel.numbers import is_whole
from controller.run.copying import snapshot
from controller.studies.assess import Assessment
from controller.studies.cases import Design
from controller.studies.compare import Comparison
from controller.studies.limits import NOBODY_GIVES_UP, Limit
from controller.studies.options import config_axis
from controller.studies.runs import open_executor, warnings_of
from controller.studies.size import LimitSizing, Sizing
from controller.studies.size_to_criteria import CriteriaSizing
from controller.studies.study import MAX_JOBS, MAX_RUNS, Study, StudyPlan
from controller.studies.variants import MAX_VARIANTS, Axis, Choice
from controller.text import listed

ALGORITHM = "dispatch.algorithm"
_CALLER = 3  # the stack level of a warning

Seeds = int | Iterable[int] | None
Values = Iterable[Any] | Mapping[Any, Any]  # a list, or a dict by label


def compare(
    config: Config | Iterable[Config] | Mapping[Any, Config],
    dispatchers: Values | None = None,
    *,
    vary: Mapping[str, Values] | None = None,
    scenarios: str | None = None,
    figures: Iterable[str] | None = None,
    seeds: Seeds = None,
    jobs: int | None = None,
    cpu_time: bool = False,
) -> Comparison:
    """Run variants on the same people, and judge each against the first.

    >>> result = compare(load_config("office"), ["eta", Mine(weight=2)], seeds=range(100, 130))
    >>> pandas.DataFrame(result.table)

    `config` may be several, as a list or a dict by name. Each is then a variant; or a scenario,
    if anything else is varied.
    `dispatchers` are names, classes or objects, and `vary` maps config keys to their values.
    `scenarios` is a varied key, each of whose values gets a baseline of its own. `seeds` is how
    many, or which. Raises `InputError` or `PluginError` before the first run.
    """
    axis = _config_axis(config) if _is_collection(config) else None
    plan = _plan(axis.choices[0].value if axis else config, dispatchers, vary, seeds, cpu_time)
    if axis:
        plan.axes = [axis, *plan.axes]
    study = Comparison(plan, _figure_names(figures), scenarios)
    _run(study, jobs)
    return study


def size(
    config: Config,
    dispatcher: object = None,
    *,
    limits: Mapping[str, float] | None = None,
    criteria: str | os.PathLike[str] | None = None,
    bank: str | None = None,
    vary: Mapping[str, Values] | None = None,
    min_cars: int = 1,
    max_cars: int | None = None,
    seeds: Seeds = None,
    jobs: int | None = None,
    cpu_time: bool = False,
) -> Sizing:
    """Find the fewest cars that meet `limits` on figures, or else a set of `criteria`.

    >>> size(load_config("office"), limits={"wait.mean": 25}, min_cars=4).cars

    The other arguments are as for `compare`.
    """
    if (criteria is None) == (not limits) and (limits or not config.populations):
        raise InputError('give either criteria, as "iso_office", or limits, as {"wait.mean": 25}')
    plan = _plan(config, _alone(dispatcher), vary, seeds, cpu_time)
    fewest = _whole("min_cars", min_cars, 1, MAX_CARS)
    most = None if max_cars is None else _whole("max_cars", max_cars, 1, MAX_CARS)
    bank = None if bank is None else str(bank)
    study: Sizing
    if limits:
        study = LimitSizing(plan, _limits(limits), bank, fewest, most)
    else:
        study = CriteriaSizing(plan, _criteria_name(criteria), bank, fewest, most)
        _warn_of_traffic_not_run(plan, study.searches[0].design)
    _run(study, jobs)
    return study


def assess(
    config: Config,
    dispatcher: object = None,
    *,
    criteria: str | os.PathLike[str] | None = None,
    seeds: Seeds = None,
    jobs: int | None = None,
    cpu_time: bool = False,
) -> Assessment:
    """Judge each bank in each case of a set of criteria, which is a shipped name or a file.

    >>> assess(load_config("office"), criteria="iso_office").passes

    The other arguments are as for `compare`.
    """
    plan = _plan(config, _alone(dispatcher), None, seeds, cpu_time)
    study = Assessment.of(plan, _criteria_name(criteria))
    _warn_of_traffic_not_run(plan, study.design)
    _run(study, jobs)
    return study


def _run(study: Study, jobs: int | None) -> None:
    """Makes the runs. It warns where some went wrong, which a caller of a mean would miss."""
    processes = None if jobs is None else _whole("jobs", jobs, 1, MAX_JOBS)
    if isinstance(study, Assessment | Sizing) and study.without_patience:
        study.plan.warn([f"patience is left out: {NOBODY_GIVES_UP}"])
    for text in study.plan.warnings:
        warnings.warn(text, stacklevel=_CALLER)
    with open_executor(processes, keep=True) as executor:
        study.run(executor)
    for text in warnings_of(study.samples):
        warnings.warn(text, stacklevel=_CALLER)
    for sample in study.samples:
        if problems := sample.problems:
            seed, label = min(problems), sample.variant.label
            text = f"{len(problems)} of {len(sample.outcomes)} runs failed or broke a rule"
            text += f"; on seed {seed}: {problems[seed]}"
            warnings.warn(f"{label}: {text}" if label else text, stacklevel=_CALLER)


def _warn_of_traffic_not_run(plan: StudyPlan, design: Design) -> None:
    if design.not_run:
        text = "The config's own traffic was not run, so the verdict does not cover"
        plan.warn([f'{text} {listed(design.not_run)}. A case with traffic = "own" runs it.'])


def _alone(dispatcher: object) -> list[object] | None:
    if isinstance(dispatcher, list | tuple | dict):
        raise InputError(
            'dispatcher: expected one; size takes several as vary={"dispatch.algorithm": [...]}'
        )
    return None if dispatcher is None else [dispatcher]


def _checked(config: object) -> Config:
    if not isinstance(config, Config):
        raise TypeError(f"expected a config from load_config(), got {config!r:.80}")
    if reload_config(config, config.overrides) != config:
        raise InputError(
            "the config or the working folder has changed since load_config(); load it again"
        )
    return config


def _config_axis(configs: Any) -> Axis:
    if isinstance(configs, Mapping):
        configs = {name: _checked(each) for name, each in configs.items()}
    else:
        configs = list(map(_checked, islice(configs, MAX_VARIANTS + 1)))
    if not configs:
        raise InputError("config: there are none")
    return config_axis(configs)


def _plan(
    given: object, dispatchers: object, vary: object, seeds: object, cpu_time: bool
) -> StudyPlan:
    config = _checked(given)
    if not isinstance(vary, Mapping | None):
        raise InputError(
            f'vary: expected a dict, as {{"elevators.count": [4, 5]}}, got {quoted(vary)}'
        )
    axes = [_axis(key, values, f"vary {key}") for key, values in (vary or {}).items()]
    if dispatchers is not None:
        if ALGORITHM in (vary or {}):
            raise InputError(f"vary {ALGORITHM}: the second argument sets that too; give only one")
        axes.append(_axis(ALGORITHM, dispatchers, "dispatchers"))
    plan = StudyPlan(origin=config, overrides=config.overrides, axes=axes, cpu_time=cpu_time)
    if _is_collection(seeds):
        plan.listed_seeds = _seeds(seeds)
    elif seeds is not None:
        plan.runs = _whole("seeds", seeds, 1, MAX_RUNS)
    return plan


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if not is_whole(value, low, high):
        raise InputError(
            f"{name}: expected a whole number from {low} to {high:,}, got {quoted(value)}"
        )
    return int(value)


def _figure_names(figures: Any) -> list[str]:
    names = list(figures) if _is_collection(figures) else [] if figures is None else [figures]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f'figures: expected names, as ["wait.mean"], got {quoted(figures)}')
    return names


def _limits(limits: object) -> list[Limit]:
    if not isinstance(limits, Mapping) or not all(isinstance(x, Real) for x in limits.values()):
        raise InputError(f'limits: expected a dict, as {{"wait.mean": 25}}, got {quoted(limits)}')
    return [Limit(str(name), float(value)) for name, value in limits.items()]


def _criteria_name(criteria: object) -> str | None:
    if criteria is None:
        return None
    if not isinstance(criteria, str | os.PathLike):
        raise InputError(
            f'criteria: expected a name, as "iso_office", or a path, got {quoted(criteria)}'
        )
    return str(os.fspath(criteria))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | type)


def _seeds(seeds: Any) -> list[int]:
    numbers = sorted(_whole("seeds", seed, 0, sys.maxsize) for seed in islice(seeds, MAX_RUNS + 1))
    if not numbers:
        raise InputError("seeds: there are none")
    if twice := [seed for seed, count in Counter(numbers).items() if count > 1]:
        raise InputError(f"seeds: {twice[0]} is given twice, and would be the same run")
    return numbers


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
        return snapshot(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else plain(value)


def _labelled(values: Iterable[Any]) -> Iterator[Choice]:
    """Labels the values. Objects of one class go by their order: Mine, Mine 2, Mine 3."""
    seen = Counter[str]()
    for value in values:
        if isinstance(value, Recipe):
            seen[value.name] += 1
            label = value.name if seen[value.name] == 1 else f"{value.name} {seen[value.name]}"
            yield Choice(label, value, label)
        else:
            label = value if isinstance(value, str) else json.dumps(value, default=str)
            yield Choice(label, value, value if isinstance(value, int | float) else label)
