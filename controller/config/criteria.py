"""A set of design criteria: the cases to simulate, and what each bank must achieve in them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from attrs import frozen

from controller.config.files import own_or_shipped, parse_table, read_text, shipped_criteria
from controller.config.limits import MAX_CASES, MAX_CONFIG_BYTES
from controller.config.schema import Amount, Percent, Range, RunTime, check_mix
from controller.config.structure import structure
from controller.errors import InputError, blaming, quoted

DemandPercent = Annotated[float, Range(0.01, 100)]  # of the population, in 5 minutes
Seconds = Annotated[float, Range(0.1, 3600)]
Limits = Mapping[str, Annotated[float, Range(0, 10**9)]]  # by a bank's figure; all must be met


@frozen(kw_only=True)
class Case:
    """Traffic to simulate: either a mix and a demand, or the config's own traffic."""

    name: str
    mix: tuple[Amount, ...] | None = None
    demand: DemandPercent | None = None
    traffic: Literal["own"] | None = None
    attractions: Mapping[str, Percent] | None = None  # in place of the config's
    limits: Limits | tuple[Limits, ...]

    @property
    def alternatives(self) -> list[Limits]:
        """Returns the sets of limits. To meet any one of them will do."""
        return list(self.limits) if isinstance(self.limits, tuple) else [self.limits]

    @property
    def figures(self) -> list[str]:
        return list(dict.fromkeys(name for limits in self.alternatives for name in limits))

    def limits_on(self, name: str) -> list[float]:
        return [limits[name] for limits in self.alternatives if name in limits]


@frozen(kw_only=True)
class CalculatedLimits:
    capacity_percent: DemandPercent | None = None
    interval: Seconds | None = None


@frozen(kw_only=True)
class Margins:
    """When a bank is marginal or oversized. The demands are points above each case's own."""

    marginal_demand: DemandPercent = 1.0
    marginal_factor: Annotated[float, Range(1, 10)] = 1.2
    oversized_demand: DemandPercent = 2.0


@frozen(kw_only=True)
class Criteria:
    cases: tuple[Case, ...]
    title: str = "Own"
    modelled_on: str | None = None
    duration: RunTime = 7200.0
    warm_up: RunTime = 900.0
    cool_down: RunTime = 300.0
    calculation: CalculatedLimits = CalculatedLimits()
    margins: Margins | None = None

    @property
    def calculated_demand(self) -> float | None:
        """Returns the demand at which the calculation's interval is judged."""
        demands = [self.calculation.capacity_percent, *(case.demand for case in self.cases)]
        return next(filter(None, demands), None)


def criteria_path(source: str) -> Path:
    return own_or_shipped(source, shipped_criteria(), "a shipped set of criteria")


def load_criteria(source: str) -> Criteria:
    """Load a TOML file, or a shipped set by its bare name."""
    text = read_text(criteria_path(source), MAX_CONFIG_BYTES)
    with blaming(source):
        try:
            table = parse_table(text)
        except InputError as error:
            if "overwrite" in str(error):
                raise InputError(
                    f"{error}; beside wait.p95, say, write wait as wait.mean"
                ) from None
            raise
        if "cases" not in table:
            raise InputError(
                "it has no [[cases]], so it is no set of criteria; "
                "for an example, run: hoistway configs iso_office"
            )
        for case in table["cases"] if isinstance(table["cases"], list) else ():
            if isinstance(case, dict) and "limits" in case:
                case["limits"] = _by_path(case["limits"])
        criteria = structure(table, Criteria)
        _check(criteria)
    return criteria


def _by_path(limits: Any) -> Any:
    """Joins the keys of inner tables, which TOML makes of `wait.p95` without quotes."""
    if isinstance(limits, list):
        return list(map(_by_path, limits))
    if not isinstance(limits, dict):
        return limits
    joined: dict[str, Any] = {}
    for key, value in limits.items():
        inner = value if isinstance(value, dict) and value else {"": value}
        for part, limit in inner.items():
            if (path := f"{key}.{part}".removesuffix(".")) in joined:
                raise InputError(f"cases.limits: {quoted(path)} is given twice; remove one")
            joined[path] = limit
    return joined


def _check(criteria: Criteria) -> None:
    names = [case.name for case in criteria.cases]
    if not 1 <= len(names) <= MAX_CASES:
        raise InputError(f"cases: expected from 1 to {MAX_CASES}, got {len(names)}")
    if criteria.warm_up + criteria.cool_down >= criteria.duration:
        raise InputError("duration: it must be longer than warm_up and cool_down together")
    if (margins := criteria.margins) and margins.marginal_demand > margins.oversized_demand:
        raise InputError("margins: marginal_demand must not be above oversized_demand")
    for case in criteria.cases:
        if not (case.name.strip() and case.name.isprintable() and len(case.name) <= 60):
            raise InputError(f"cases.name: {quoted(case.name)}: use 1 to 60 printable characters")
        with blaming(f"the case {quoted(case.name)}"):
            if names.count(case.name) > 1:
                raise InputError("two have that name; rename one")
            _check_traffic(case)
            if not case.alternatives or not all(case.alternatives):
                raise InputError("limits: give at least one, such as {wait = 30}")


def _check_traffic(case: Case) -> None:
    for key, value in {"mix": case.mix, "demand": case.demand}.items():
        if case.traffic is None and value is None:
            raise InputError(f'cases.{key}: this key is needed, unless traffic = "own"')
        if case.traffic == "own" and value is not None:
            raise InputError(f'cases.{key}: traffic = "own" takes its place; remove one of them')
    if case.mix is not None:
        check_mix("mix", case.mix)
