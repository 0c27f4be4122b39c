"""Run cases in seeded batches on all cores, until one fails and has been shrunk."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import hypothesis
from attrs import Factory, define
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from controller.config.schema import Config
from controller.studies.fuzz.case import Case, play
from controller.studies.fuzz.strategies import cases
from controller.studies.fuzz.twin import repeats
from controller.studies.pool import each_result

BATCH_SIZE = 100
RERUN_ONE_IN = 8
DOES_NOT_REPEAT = (
    "the trace differs between processes; does the result depend on the order of a set, "
    "or on random numbers other than view.random?"
)


class Batch(NamedTuple):
    base: Config | None
    overrides: Mapping[str, Any]
    seed: str
    size: int
    scratch: str


@define
class Findings:
    cases: int = 0
    reruns: int = 0
    reached: Counter[str] = Factory(Counter)
    failure: tuple[Case, str] | None = None

    def add(self, other: "Findings") -> None:
        self.cases += other.cases
        self.reruns += other.reruns
        self.reached += other.reached
        self.failure = other.failure


def fuzz(
    base: Config | None,
    overrides: Mapping[str, Any],
    *,
    seed: int,
    runs: int,
    jobs: int | None,
    on_progress: Callable[[Findings], object] = lambda findings: None,
) -> Findings:
    """Batches are counted in order, so the findings do not depend on which finishes first."""
    total, early, counted = Findings(), {}, 0
    with TemporaryDirectory() as scratch:
        batches = [
            Batch(base, overrides, f"{seed}/{start}", min(BATCH_SIZE, runs - start), scratch)
            for start in range(0, runs, BATCH_SIZE)
        ]
        with closing(each_result(_run_batch, batches, jobs)) as results:
            for index, findings in results:
                early[index] = findings
                while counted in early and not total.failure:
                    total.add(early.pop(counted))
                    counted += 1
                on_progress(total)
                if total.failure:
                    break
    return total


class _FailedError(Exception):
    pass


def _run_batch(batch: Batch) -> Findings:
    findings = Findings()
    problems: dict[str, str | None] = {}  # Hypothesis needs the same verdict for the same case

    def judge(case: Case, rerun: bool) -> str | None:
        outcome = play(case)
        if not findings.failure:  # from then on it is shrinking
            findings.reached.update(outcome.reached)
            findings.reruns += rerun
        return outcome.problem or (DOES_NOT_REPEAT if rerun and not repeats(case) else None)

    @hypothesis.seed(batch.seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=batch.size,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(cases(batch.base, batch.overrides), st.sampled_from(range(RERUN_ONE_IN)))
    def check(case: Case, lot: int) -> None:
        key = repr((case, lot == 1))
        if not findings.failure:
            hypothesis.assume(key not in problems)  # different draws can make the same case
            findings.cases += 1
        if key not in problems:
            problems[key] = judge(case, rerun=lot == 1)
        if problem := problems[key]:
            findings.failure = (case, problem)  # the last one to be tried is the smallest
            raise _FailedError

    set_hypothesis_home_dir(batch.scratch)
    # Hypothesis also draws numbers that it finds in whatever local source happens to be imported.
    # It has no setting against that, and the same seed must bring the same cases everywhere.
    no_constants = patch.multiple(providers, _get_local_constants=Constants, CONSTANTS_CACHE={})
    with no_constants, suppress(_FailedError):
        check()
    if findings.failure:
        findings.failure = _without_needless_lines(*findings.failure, judge)
    return findings


def _without_needless_lines(
    case: Case, problem: str, judge: Callable[[Case, bool], str | None]
) -> tuple[Case, str]:
    """Hypothesis shrinks whole crowds and faults, and only so often. This ends the job by line."""
    for line in list(case.script) * 2:  # twice, as an `off` is needless once its `on` has gone
        if line in case.script:
            index = case.script.index(line)
            shorter = Case(case.config, case.script[:index] + case.script[index + 1 :])
            if still := judge(shorter, problem == DOES_NOT_REPEAT):
                case, problem = shorter, still
    return case, problem
