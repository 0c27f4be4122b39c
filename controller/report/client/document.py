"""What a client's report says. The inputs and the calculation are added from its config."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from controller.analysis.calculation.text import sheet
from controller.config.schema import Config

Cell = str | float | None
DASH = "\N{EN DASH}"  # for a cell that is None


@frozen
class Table:
    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    digits: int | None = 1  # after the point; None shows a number as it was typed

    def text(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{round(cell, 3):,.10g}" if self.digits is None else f"{cell:,.{self.digits}f}"
        return DASH if cell is None else f"{cell:,}" if isinstance(cell, int) else cell

    def parts(self, most_columns: int) -> Iterator["Table"]:
        """Cut evenly to fit the paper. Each part repeats the first column."""
        others = len(self.heads) - 1
        count = -(-others // (most_columns - 1))
        for part in range(count):
            columns = slice(1 + part * others // count, 1 + (part + 1) * others // count)
            heads, *rows = [[row[0], *row[columns]] for row in (self.heads, *self.rows)]
            yield evolve(self, heads=list(map(str, heads)), rows=rows)


@frozen
class Mark:
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    note: str = ""
    decides: bool = True


@frozen
class Plot:
    """Marks along one scale, which begins at 0."""

    title: str
    marks: Sequence[Mark]
    limits: Sequence[float] = ()
    caption: str = ""


@frozen(kw_only=True)
class Document:
    kind: str  # such as "Lift traffic assessment"
    config: Config
    command: str
    verdicts: Sequence[str]
    passes: bool | None  # None where nothing is judged
    warnings: Sequence[str]
    results: Sequence[Table]
    plots: Sequence[Plot]
    traffic: Table
    method: Sequence[str]
    riders: float | None = None  # for the calculation

    @property
    def calculation(self) -> Table | None:
        if not self.config.traits.uses("doors"):
            return None
        worked = sheet(self.config, self.riders)
        return Table("Up-peak calculation", worked.heads, worked.rows, worked.notes, digits=2)
