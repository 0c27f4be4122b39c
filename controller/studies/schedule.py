"""Makes the runs that a study's searches ask for, and keeps every core busy meanwhile.

A search is written as if there were one core. It yields a `Step`, and goes on when the runs that
the step needs are in their samples. The step also names the runs that are likely to follow, and
cores that would stand idle begin on those. But a search sees such a run only once it has asked for
it, so its answer depends neither on the number of cores nor on which run ends first.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from attrs import define, field

from controller.studies.executor import Executor
from controller.studies.runs import Outcome, Sample, reason_of

RunKey = tuple[Sample, int]  # with its seed
Progress = Callable[[int, int], object]  # takes the runs that are done, and the likely total


class Step(NamedTuple):
    """What a search waits for. A run that its sample has already is not made again."""

    needed: Sequence[RunKey]
    likely: Sequence[RunKey] = ()  # the likeliest first


def runs_of(samples: Sequence[Sample], seeds: Sequence[int]) -> list[RunKey]:
    """Lists them seed by seed, so that a study that is cut short still has pairs to compare."""
    return [(sample, seed) for seed in seeds for sample in samples]


def next_step(sample: Sample, seeds: Sequence[int], then: Sequence[RunKey]) -> Step:
    """Asks for a sample's next seed; or for a tenth more, as judging many runs takes time too."""
    count = sample.run_count + 1 + sample.run_count // 10
    return Step(runs_of([sample], seeds[:count]), [*runs_of([sample], seeds[count:]), *then])


def make_runs(
    searches: Iterable[Iterable[Step]], executor: Executor, on_progress: Progress | None = None
) -> None:
    """Takes these searches to their ends, side by side."""
    _Schedule(executor, [_Search(iter(steps)) for steps in searches]).run(on_progress)


@define
class _Search:
    steps: Iterator[Step]
    needed: set[RunKey] = field(factory=set)  # all have begun
    likely: deque[RunKey] = field(factory=deque)  # none has
    begun: dict[RunKey, Future[Outcome]] = field(factory=dict)
    early: dict[RunKey, Outcome] = field(factory=dict)  # ended before they were needed


@define
class _Schedule:
    _executor: Executor
    _searches: Sequence[_Search]
    _owners: dict[Future[Outcome], tuple[_Search, RunKey]] = field(factory=dict)
    _runners: dict[Sample, partial[Outcome]] = field(factory=dict)  # a cluster is sent each once

    def run(self, on_progress: Progress | None) -> None:
        try:
            for search in self._searches:
                self._advance(search)
            self._use_idle_cores()
            for done, future in enumerate(self._executor.as_completed(), 1):
                self._collect(future)
                self._use_idle_cores()
                if on_progress:
                    left = sum(len(each.begun) + len(each.likely) for each in self._searches)
                    on_progress(done, done + left)
        except BaseException:  # a study that is cut short reports all that it has
            for search in self._searches:
                for (sample, seed), outcome in search.early.items():
                    sample.add(seed, outcome)
            raise

    def _collect(self, future: Future[Outcome]) -> None:
        search, key = self._owners.pop(future)
        del search.begun[key]
        error = future.exception()
        outcome = reason_of(error) if error else future.result()
        if key in search.needed:
            sample, seed = key
            sample.add(seed, outcome)
            search.needed.remove(key)
            self._advance(search)
        else:
            search.early[key] = outcome

    def _advance(self, search: _Search) -> None:
        """Takes a search's steps until it has to wait, or ends."""
        while not search.needed:
            step = next(search.steps, None)
            self._take(search, step or Step([]))
            if step is None:
                search.early.clear()
                return

    def _take(self, search: _Search, step: Step) -> None:
        needed, likely = map(_missing, step)
        for key in search.begun.keys() - {*needed, *likely}:
            future = search.begun.pop(key)
            del self._owners[future]
            self._executor.cancel(future)
        for key in needed:
            if key in search.early:
                sample, seed = key
                sample.add(seed, search.early.pop(key))
                continue
            search.needed.add(key)
            if key not in search.begun:
                self._begin(search, key)
        made = {*needed, *search.begun, *search.early}
        search.likely = deque(key for key in likely if key not in made)

    def _use_idle_cores(self) -> None:
        """Begins likely runs, of each search in turn. None may queue up before a needed one."""
        while hopeful := [search for search in self._searches if search.likely]:
            if len(self._owners) >= self._executor.size:
                return
            search = min(hopeful, key=lambda each: len(each.begun))
            self._begin(search, search.likely.popleft())

    def _begin(self, search: _Search, key: RunKey) -> None:
        sample, seed = key
        if sample not in self._runners:
            self._runners[sample] = sample.runner(self._executor.is_remote)
        future = search.begun[key] = self._executor.submit(self._runners[sample], seed)
        self._owners[future] = search, key


def _missing(runs: Iterable[RunKey]) -> list[RunKey]:
    return [(sample, seed) for sample, seed in dict.fromkeys(runs) if not sample.has(seed)]
