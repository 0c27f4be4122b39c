"""The rows that cannot be read, gathered so that the user can mend them all in one go."""

from bisect import insort

from attrs import define, field

from controller.traffic.table.sheet import Sheet

SHOWN = 20


@define
class BadRows:
    sheet: Sheet
    count: int = 0
    _first: list[tuple[int, str]] = field(factory=list)

    def add(self, line: int, reason: str) -> None:
        self.count += 1
        insort(self._first, (line, reason))
        del self._first[SHOWN:]

    def lines(self) -> list[str]:
        return [f"{self.sheet.place(line)}: {reason}" for line, reason in self._first]

    def total(self) -> str:
        shown = f" (the first {SHOWN} are shown)" if self.count > SHOWN else ""
        return f"{self.count:,} bad row{'s' * (self.count > 1)}{shown}"
