"""Make a failing case small: keep each simpler one that still fails, until none does."""

from collections.abc import Callable

from controller.studies.fuzz.choices import Choices
from controller.studies.fuzz.scripts import Line

Judge = Callable[[Choices, list[Line]], bool]

SIMPLER_OPTIONS_TRIED = 6  # not all, as the seed alone has a thousand


def shrink(choices: Choices, lines: list[Line], fails: Judge) -> None:
    """The last case of which `fails` says True is the smallest."""
    shrinker, before = _Shrinker(choices, lines, fails), None
    while before != (shrinker.choices, shrinker.lines):
        before = shrinker.choices, shrinker.lines
        # The config first: without its traffic, all that matters shows in the script.
        shrinker.simplify_config()
        shrinker.drop_words()
        shrinker.drop_lines()
        shrinker.close_gaps()


class _Shrinker:
    def __init__(self, choices: Choices, lines: list[Line], fails: Judge) -> None:
        self.choices, self.lines, self._fails = choices, lines, fails

    def simplify_config(self) -> None:
        # From the last choice back, as the later ones are details of the earlier.
        for name, index in reversed(list(self.choices.indexes.items())):
            for simpler in range(min(index, SIMPLER_OPTIONS_TRIED)):
                if self._fails(choices := self.choices.but(name, simpler), self.lines):
                    self.choices = choices
                    break

    def drop_words(self) -> None:
        """All the lines of one word go together, as a fault's `on` and `off` must."""
        for word in dict.fromkeys(line.text.split()[0] for line in self.lines):
            self._try([line for line in self.lines if line.text.split()[0] != word])

    def drop_lines(self) -> None:
        """Half of them at a time, then a quarter, and so on down to one."""
        size = len(self.lines)
        while size := size // 2:
            for start in reversed(range(0, len(self.lines), size)):
                self._try(self.lines[:start] + self.lines[start + size :])

    def close_gaps(self) -> None:
        """Bring a line forward, and all that follow it by as much."""
        for index in range(len(self.lines)):
            head, tail = self.lines[:index], self.lines[index:]
            gap = tail[0].t - (head[-1].t if head else 0)
            for cut in (gap, gap // 2):
                if cut and self._try(head + [Line(t - cut, text) for t, text in tail]):
                    break

    def _try(self, lines: list[Line]) -> bool:
        if kept := self._fails(self.choices, lines):
            self.lines = lines
        return kept
