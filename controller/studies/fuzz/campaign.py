"""Run seeded cases in batches on all cores, until one fails and has been shrunk."""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from attrs import Factory, define

from controller.config.loading import config_table
from controller.config.schema import Config
from controller.errors import InputError
from controller.kernel.randomness import stream
from controller.kernel.time import seconds_text
from controller.studies.fuzz.case import Case, play
from controller.studies.fuzz.choices import Choices
from controller.studies.fuzz.configs import draw_config
from controller.studies.fuzz.forking import can_fork, fork_problem
from controller.studies.fuzz.scripts import Line, draw_script
from controller.studies.fuzz.shrink import shrink
from controller.studies.fuzz.twin import repeats
from controller.studies.processes import kill_orphans_at_exit
from controller.studies.runs import open_executor

BATCH_SIZE = 25
BATCHES_AHEAD = 1024  # one for each of the most workers; all at once would fill the memory
RERUN_ONE_IN = 8
FORK_ONE_IN = 4
DOES_NOT_REPEAT = (
    "the trace differs between processes; does the result depend on the order of a set, "
    "or on random numbers other than view.random?"
)


class Batch(NamedTuple):
    base: Config | None
    overrides: Mapping[str, Any]
    seed: int
    numbers: range

    def draw(self, number: int) -> tuple[Choices, list[Line]]:
        """Each case has a stream of its own, so it does not depend on the cases before it."""
        choices = Choices(random := stream(self.seed, f"fuzz/{number}"))
        return choices, draw_script(random, draw_config(self.base, self.overrides, choices))

    def fork_stream(self, number: int) -> Random:
        return stream(self.seed, f"fuzz/{number}/fork")

    def case(self, choices: Choices, lines: list[Line]) -> Case:
        config = draw_config(self.base, self.overrides, choices)
        return Case(config_table(config), [f"at {seconds_text(t)} {text}" for t, text in lines])


@define
class Findings:
    cases: int = 0
    reruns: int = 0
    forks: int = 0
    reached: Counter[str] = Factory(Counter)
    warnings: set[str] = Factory(set)
    failure: tuple[Case, str] | None = None

    def add(self, other: "Findings") -> None:
        self.cases += other.cases
        self.reruns += other.reruns
        self.forks += other.forks
        self.reached += other.reached
        self.warnings |= other.warnings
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
    total = Findings()
    batches = (
        Batch(base, overrides, seed, range(start, min(start + BATCH_SIZE, runs)))
        for start in range(0, runs, BATCH_SIZE)
    )
    kill_orphans_at_exit()
    with open_executor(jobs) as executor:
        futures = deque(executor.submit(_run_batch, x) for x in islice(batches, BATCHES_AHEAD))
        for _ in executor.as_completed():
            if batch := next(batches, None):
                futures.append(executor.submit(_run_batch, batch))
            while futures and futures[0].done() and not total.failure:
                total.add(futures.popleft().result())
            on_progress(total)
            if total.failure:
                break
    return total


def _run_batch(batch: Batch) -> Findings:
    findings = Findings()
    for number in batch.numbers:
        choices, lines = batch.draw(number)
        case = batch.case(choices, lines)
        problem, reached, _, warnings = play(case)
        findings.warnings.update(warnings)
        findings.cases += 1
        findings.reached.update(reached)
        if not problem and (number + 1) % RERUN_ONE_IN == 0:
            findings.reruns += 1
            problem = None if repeats(case) else DOES_NOT_REPEAT
        if not problem and number % FORK_ONE_IN == 0 and can_fork(case):
            findings.forks += 1
            problem = fork_problem(case, batch.fork_stream(number))
        if problem:
            findings.failure = _shrunk(batch, number, choices, lines, problem)
            break
    return findings


def _shrunk(
    batch: Batch, number: int, choices: Choices, lines: list[Line], problem: str
) -> tuple[Case, str]:
    """The smallest case found that breaks the same rule, and its own message."""
    smallest, rule = (batch.case(choices, lines), problem), problem.partition(":")[0]

    def fails(choices: Choices, lines: list[Line]) -> bool:
        nonlocal smallest
        try:
            case = batch.case(choices, lines)
            found = play(case).problem
        except InputError:  # a line names a floor or a car that has been shrunk away
            return False
        if problem == DOES_NOT_REPEAT and not found and not repeats(case):
            found = problem
        if rule == "fork" and not found:
            found = fork_problem(case, batch.fork_stream(number))
        if not found or found.partition(":")[0] != rule:
            return False
        smallest = case, found
        return True

    shrink(choices, lines, fails)
    return smallest
