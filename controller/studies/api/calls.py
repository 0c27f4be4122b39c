"""`compare`, `size` and `assess`: the studies of the commands, with results for pandas."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from controller.config.limits import MAX_CARS
from controller.config.schema import Config
from controller.errors import InputError
from controller.studies.api import arguments, tables
from controller.studies.assess import Verdict, plan_assessment
from controller.studies.cases import not_run_text
from controller.studies.designs import Design
from controller.studies.executor import Executor
from controller.studies.plan import MAX_JOBS, Plan
from controller.studies.rows import Row, RunRows
from controller.studies.runs import Sample, open_executor, warnings_of
from controller.studies.scenarios import ComparisonStudy
from controller.studies.size import LimitsStudy
from controller.studies.size_to_criteria import CriteriaStudy

Seeds = int | Iterable[int] | None
Values = Iterable[Any] | Mapping[Any, Any]  # a list, or a dict by label
_CALLER = 3  # the stack level of a warning


@frozen(kw_only=True)
class Compared:
    verdicts: list[dict[str, Any]]  # one for each scenario, or one in all
    rows: list[Row] = field(repr=False)  # one for each run
    table: list[Row]  # one for each variant and figure


@frozen(kw_only=True)
class Sized:
    cars: int | None  # the fewest of any variant, in all the banks that were sized
    provisional: bool  # the runs were shorter than the criteria ask
    answers: list[Row]  # one for each variant and bank
    rows: list[Row] = field(repr=False)
    table: list[Row] = field(repr=False)


@frozen(kw_only=True)
class Assessed:
    passes: bool
    verdict: Verdict
    provisional: bool  # the runs were shorter than the criteria ask
    missed_calculation: list[str]  # banks
    not_run: list[str]  # what the cases leave out of the config's own traffic
    rows: list[Row] = field(repr=False)
    table: list[Row] = field(repr=False)


def compare(
    config: Config,
    dispatchers: Values | None = None,
    *,
    vary: Mapping[str, Values] | None = None,
    scenarios: str | None = None,
    figures: Iterable[str] | None = None,
    seeds: Seeds = None,
    jobs: int | None = None,
    cpu_time: bool = False,
) -> Compared:
    """Run variants on the same people, and judge each against the first.

    >>> result = compare(load_config("office"), ["eta", Mine(weight=2)], seeds=range(100, 130))
    >>> pandas.DataFrame(result.table)

    `dispatchers` are names, classes or objects, and `vary` maps config keys to their values.
    `scenarios` is a varied key, each of whose values gets a baseline of its own. `seeds` is how
    many, or which. Raises `InputError` or `PluginError` before the first run.
    """
    with arguments.in_python_words():
        plan = arguments.plan_of(config, dispatchers, vary, seeds)
        study = ComparisonStudy.of(plan, arguments.figure_names(figures), scenarios)
    with _executor(plan, jobs) as executor:
        study.run(executor)
    found = study.scenarios()
    return Compared(
        verdicts=[scenario.verdict() for scenario in found],
        rows=_rows(study.samples, study.figures, cpu_time, study.baselines),
        table=list(tables.comparison_table(found)),
    )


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
) -> Sized:
    """Find the fewest cars that meet `limits` on figures, or else a set of `criteria`.

    >>> size(load_config("office"), limits={"wait.mean": 25}, min_cars=4).cars

    The other arguments are as for `compare`.
    """
    study: LimitsStudy | CriteriaStudy
    with arguments.in_python_words():
        if (criteria is None) == (not limits):
            raise InputError(
                'give either criteria, as "iso_office", or limits, as {"wait.mean": 25}'
            )
        plan = arguments.plan_of(config, _alone(dispatcher), vary, seeds)
        fewest = arguments.whole("min_cars", min_cars, 1, MAX_CARS)
        most = None if max_cars is None else arguments.whole("max_cars", max_cars, 1, MAX_CARS)
        bank = None if bank is None else str(bank)
        if criteria is None:
            study = LimitsStudy.of(plan, arguments.limits_of(limits), bank, fewest, most)
        else:
            study = CriteriaStudy.of(plan, arguments.criteria_name(criteria), bank, fewest, most)
            _warn_of_traffic_not_run(plan, study.searches[0].design)
    with _executor(plan, jobs) as executor:
        study.run(executor)
    if isinstance(study, LimitsStudy):
        figures, table = study.figures, tables.limits_table(study)
        found = [(each.variant, {each.bank: each.answer}) for each in study.searches]
        cars = min(filter(None, (each.answer for each in study.searches)), default=None)
        provisional = False
    else:
        figures, table = [], tables.criteria_table(study.searches)
        found = [(each.variant, each.answer) for each in study.searches]
        cars, provisional = study.best.total, study.best.design.provisional
    return Sized(
        cars=cars,
        provisional=provisional,
        answers=[
            {**variant.settings, "bank": name, "cars": count}
            for variant, counts in found
            for name, count in counts.items()
        ],
        rows=_rows(study.samples, figures, cpu_time),
        table=list(table),
    )


def assess(
    config: Config,
    dispatcher: object = None,
    *,
    criteria: str | os.PathLike[str],
    seeds: Seeds = None,
    jobs: int | None = None,
    cpu_time: bool = False,
) -> Assessed:
    """Judge each bank in each case of a set of criteria, which is a shipped name or a file.

    >>> assess(load_config("office"), criteria="iso_office").passes

    The other arguments are as for `compare`.
    """
    with arguments.in_python_words():
        plan = arguments.plan_of(config, _alone(dispatcher), None, seeds)
        assessment = plan_assessment(plan, arguments.criteria_name(criteria))
    _warn_of_traffic_not_run(plan, assessment.design)
    with _executor(plan, jobs) as executor:
        assessment.run(executor)
    return Assessed(
        passes=assessment.passes,
        verdict=assessment.verdict(),
        provisional=assessment.design.provisional,
        missed_calculation=assessment.missed_calculation,
        not_run=list(assessment.design.not_run),
        rows=_rows(assessment.samples, [], cpu_time),
        table=list(tables.assessment_table(assessment, assessment.design.variant.settings)),
    )


def _alone(dispatcher: object) -> list[object] | None:
    if isinstance(dispatcher, list | tuple | dict):
        raise InputError(
            'dispatcher: expected one; size takes several as vary={"dispatch.algorithm": [...]}'
        )
    return None if dispatcher is None else [dispatcher]


def _warn_of_traffic_not_run(plan: Plan, design: Design) -> None:
    if design.not_run:
        plan.warn([not_run_text(design.not_run)])


def _executor(plan: Plan, jobs: int | None) -> Executor:
    """The last step before the runs, so the plan's warnings are given here."""
    processes = None if jobs is None else arguments.whole("jobs", jobs, 1, MAX_JOBS)
    for text in plan.told:
        warnings.warn(text, stacklevel=_CALLER)
    return open_executor(processes, keep=True)


def _rows(
    samples: Sequence[Sample],
    figures: Sequence[str],
    cpu_time: bool,
    baselines: Sequence[Sample] = (),
) -> list[Row]:
    """With a warning where runs went wrong, which a caller who takes only a mean would miss."""
    for text in warnings_of(samples):
        warnings.warn(text, stacklevel=_CALLER)
    for sample in samples:
        if problems := sample.problems:
            seed, label = min(problems), sample.variant.label
            text = f"{len(problems)} of {len(sample.outcomes)} runs failed or broke a rule"
            text = f"{f'{label}: ' * bool(label)}{text}; on seed {seed}: {problems[seed]}"
            warnings.warn(text, stacklevel=_CALLER)
    return [row for _, row in RunRows(samples, figures, bool(cpu_time), baselines)]
