"""What a study has to say, whatever the format.

`comparison`, `assessment`, `sizing` and `calculation` each make a `Document` from a result.
`document_text` renders it for the terminal, Markdown and LaTeX; `document_page` as HTML; and
`workbook` for Excel. A text in it is only ever text: each renderer escapes what its format needs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from controller.config.schema import Config
from controller.studies.intervals import Estimate
from controller.text import capitalized

DASH = "\N{EN DASH}"  # for a cell that has no figure
NO_BREAK = "\N{NO-BREAK SPACE}"
DEFAULT = "\N{DAGGER}"  # after an input that was not given
DEFAULT_NOTE = f"A value marked {DEFAULT} was not given for this project; the default is assumed."
_PROJECT = {
    "company": "Company",
    "client": "Client",
    "number": "Job number",
    "revision": "Revision",
    "date": "Date",
    "author": "Author",
    "checked_by": "Checked by",
    "notes": "Notes",
}


@frozen
class Shown:
    """A cell that has its own number of digits, or a sign after it. A workbook has it unrounded."""

    value: str | float | Estimate
    digits: int | None = None
    sign: str = ""


Cell = str | float | Estimate | Shown | None


def bare(cell: Cell) -> str | float | Estimate | None:
    return cell.value if isinstance(cell, Shown) else cell


@frozen
class Table:
    """Rows of cells under their heads. A row of one cell is a heading over those below it."""

    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    digits: int | None = 1  # after the point; None shows a number as it was typed
    listing: str = ""  # the TOML that makes what the table describes
    details: Sequence["Table | Plot | Curves"] = ()  # these follow it, but not in the terminal

    @classmethod
    def of_notes(cls, title: str, notes: Sequence[str] = ()) -> "Table":
        return cls(title, [""], [], notes)

    def text(self, cell: Cell, missing: str = DASH) -> str:
        if isinstance(cell, Shown):
            if isinstance(cell.value, Estimate):
                return estimate_text(cell.value, digits=cell.digits or 0) or missing
            return evolve(self, digits=cell.digits).text(cell.value) + cell.sign
        if isinstance(cell, Estimate):
            return estimate_text(cell, digits=max(self.digits or 0, 2)) or missing
        if cell is None or isinstance(cell, str):
            return missing if cell is None else cell
        if isinstance(cell, int):
            return f"{cell:,}"
        return f"{round(cell, 3):,.10g}" if self.digits is None else f"{cell:,.{self.digits}f}"

    @property
    def word_columns(self) -> list[int]:
        """The columns that are set to the left: the first, and a last one that holds no numbers."""
        last = len(self.heads) - 1
        worded = all(isinstance(row[last], str) for row in self.rows if row[1:])
        return [0, last] if worded else [0]

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.heads)) if any(row[n] is not None for row in self.rows)]
        rows = [[row[n] for n in kept] for row in self.rows]
        return evolve(self, heads=[self.heads[n] for n in kept], rows=rows)

    def parts(self, most_columns: int) -> Iterator["Table"]:
        """Cuts it evenly to fit the paper. Each part repeats the first column."""
        others = len(self.heads) - 1
        count = -(-others // (most_columns - 1))
        for part in range(count):
            columns = slice(1 + part * others // count, 1 + (part + 1) * others // count)
            heads, *rows = [[row[0], *row[columns]] for row in (self.heads, *self.rows)]
            yield evolve(self, heads=list(map(str, heads)), rows=rows)


@frozen
class Mark:
    """One row of a plot."""

    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    note: str = ""

    @classmethod
    def of(cls, label: str, estimate: Estimate, note: str = "") -> "Mark":
        note = note or ("" if estimate.runs else "no figure")
        return cls(label, estimate.mean, estimate.low, estimate.high, note)


@frozen
class Plot:
    """Marks with their confidence intervals, along one scale."""

    title: str
    marks: Sequence[Mark]
    lines: Sequence[float] = ()  # across the marks: limits, or the baseline
    caption: str = ""
    from_zero: bool = True


@frozen
class Curves:
    """How the times of each of a few groups are spread. Lines differ in colour and in dashes."""

    title: str
    shares: Mapping[str, Sequence[float]]  # item i is the share of times that are at most i s


@frozen(kw_only=True)
class Document:
    kind: str  # such as "Lift traffic assessment"
    config: Config
    verdicts: Sequence[str]  # the first is the headline
    passes: bool | None = None  # None where nothing is judged
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()  # on how to read the tables
    cautions: Sequence[str] = ()  # why a figure cannot be taken at face value
    # Only these may name a key or an algorithm. A page keeps them for its last appendix.
    advice: Sequence[str] = ()
    warnings: Sequence[str] = ()  # the terminal has had them on stderr

    # Only the page and the workbook show the rest.
    command: str = ""
    notices: Sequence[str] = ()  # for the top of the page
    summary: Table | None = None
    plots: Sequence[Plot] = ()
    method: Sequence[str] = ()
    # A report for a client also describes the design.
    inputs: Sequence[Table] = ()
    inputs_of: str = ""  # the name of the one that is described, if there are several
    options: Sequence[Config] = ()  # those several
    calculation: Table | None = None

    @property
    def title(self) -> str:
        of_file = capitalized(Path(self.config.source).stem.replace("_", " "))
        return str(self.config.project.title or of_file)

    @property
    def main_tables(self) -> Sequence[Table]:
        """The results; or the calculation, where that is all."""
        return self.tables or ([self.calculation] if self.calculation else [])


def with_details(tables: Iterable[Table]) -> Iterator[Table]:
    for table in tables:
        yield table
        yield from (each for each in table.details if isinstance(each, Table))


def project_texts(config: Config) -> dict[str, str]:
    """Returns the texts of `[project]` that are given, by their labels, but for its title."""
    texts = {label: getattr(config.project, key) for key, label in _PROJECT.items()}
    return {label: text for label, text in texts.items() if text}


def estimate_text(estimate: Estimate, sign: str = "", digits: int = 2) -> str:
    """Returns "6.64 ± 0.82", or nothing if there is no mean. `sign` is "+" for a difference."""
    if estimate.mean is None:
        return ""
    margin = estimate.margin
    if digits > 1 and 0 < (margin or abs(estimate.mean)) < 0.05:
        digits = 4
    text = f"{estimate.mean:{sign if estimate.mean else ''}.{digits}f}"
    return text if margin is None else f"{text} ± {margin:.{digits}f}"
