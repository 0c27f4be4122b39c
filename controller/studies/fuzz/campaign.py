"""Run seeded cases in batches on all cores, until one fails. Then make that one small."""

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
from controller.processes import kill_orphans_at_exit
from controller.studies.fuzz.case import FuzzCase, can_fork, fork_problem, play, repeats
from controller.studies.fuzz.configs import Choices, draw_config
from controller.studies.fuzz.scripts import ScriptLine, draw_script
from controller.studies.runs import open_executor

BATCH_SIZE = 25
BATCHES_AHEAD = 1024  # one for each of the most workers; all at once would fill the memory
RERUN_ONE_IN = 8
FORK_ONE_IN = 4
DOES_NOT_REPEAT = (
    "the trace differs between processes; does the result depend on the order of a set, "
    "or on random numbers other than view.random?"
)
SIMPLER_OPTIONS_TRIED = 6  # not all, as the seed alone has a thousand


class Batch(NamedTuple):
    base: Config | None
    overrides: Mapping[str, Any]
    seed: int
    numbers: range

    def draw(self, number: int) -> tuple[Choices, list[ScriptLine]]:
        """Draws a case from a stream of its own, so it does not depend on those before it."""
        choices = Choices(random := stream(self.seed, f"fuzz/{number}"))
        return choices, draw_script(random, draw_config(self.base, self.overrides, choices))

    def fork_stream(self, number: int) -> Random:
        return stream(self.seed, f"fuzz/{number}/fork")

    def case(self, choices: Choices, lines: list[ScriptLine]) -> FuzzCase:
        config = draw_config(self.base, self.overrides, choices)
        return FuzzCase(config_table(config), [f"at {seconds_text(t)} {text}" for t, text in lines])


@define
class FuzzTally:
    cases: int = 0
    reruns: int = 0
    forks: int = 0
    reached: Counter[str] = Factory(Counter)
    warnings: set[str] = Factory(set)
    failure: tuple[FuzzCase, str] | None = None

    def add(self, other: "FuzzTally") -> None:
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
    on_progress: Callable[[FuzzTally], object] = lambda tally: None,
) -> FuzzTally:
    """Tries cases until one fails. Batches count in order, whichever finishes first."""
    total = FuzzTally()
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


def _run_batch(batch: Batch) -> FuzzTally:
    tally = FuzzTally()
    for number in batch.numbers:
        choices, lines = batch.draw(number)
        case = batch.case(choices, lines)
        problem, reached, _, warnings = play(case)
        tally.warnings.update(warnings)
        tally.cases += 1
        tally.reached.update(reached)
        if not problem and (number + 1) % RERUN_ONE_IN == 0:
            tally.reruns += 1
            problem = None if repeats(case) else DOES_NOT_REPEAT
        if not problem and number % FORK_ONE_IN == 0 and can_fork(case):
            tally.forks += 1
            problem = fork_problem(case, batch.fork_stream(number))
        if problem:
            tally.failure = _shrunk(batch, number, choices, lines, problem)
            break
    return tally


def _shrunk(
    batch: Batch, number: int, choices: Choices, lines: list[ScriptLine], problem: str
) -> tuple[FuzzCase, str]:
    """Returns the smallest case found that breaks the same rule, and its own message."""
    smallest, rule = (batch.case(choices, lines), problem), problem.partition(":")[0]

    def fails(choices: Choices, lines: list[ScriptLine]) -> bool:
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

    _Shrinker(choices, lines, fails).shrink()
    return smallest


class _Shrinker:
    """Keeps each simpler case that still fails, until none does. The last is the smallest."""

    def __init__(
        self,
        choices: Choices,
        lines: list[ScriptLine],
        fails: Callable[[Choices, list[ScriptLine]], bool],
    ) -> None:
        self.choices, self.lines, self._fails = choices, lines, fails

    def shrink(self) -> None:
        before = None
        while before != (self.choices, self.lines):
            before = self.choices, self.lines
            # The config first: without its traffic, all that matters shows in the script.
            self.simplify_config()
            self.drop_words()
            self.drop_lines()
            self.close_gaps()

    def simplify_config(self) -> None:
        # From the last choice back, as the later ones are details of the earlier.
        for name, index in reversed(list(self.choices.indexes.items())):
            for simpler in range(min(index, SIMPLER_OPTIONS_TRIED)):
                if self._fails(choices := self.choices.but(name, simpler), self.lines):
                    self.choices = choices
                    break

    def drop_words(self) -> None:
        """Drops all the lines of one word together, as a fault's `on` and `off` must go."""
        for word in dict.fromkeys(line.text.split()[0] for line in self.lines):
            self._try([line for line in self.lines if line.text.split()[0] != word])

    def drop_lines(self) -> None:
        """Drops half of them at a time, then a quarter, and so on down to one."""
        size = len(self.lines)
        while size := size // 2:
            for start in reversed(range(0, len(self.lines), size)):
                self._try(self.lines[:start] + self.lines[start + size :])

    def close_gaps(self) -> None:
        """Brings a line forward, and all that follow it by as much."""
        for index in range(len(self.lines)):
            head, tail = self.lines[:index], self.lines[index:]
            gap = tail[0].t - (head[-1].t if head else 0)
            for cut in (gap, gap // 2):
                if cut and self._try(head + [ScriptLine(t - cut, text) for t, text in tail]):
                    break

    def _try(self, lines: list[ScriptLine]) -> bool:
        if kept := self._fails(self.choices, lines):
            self.lines = lines
        return kept
