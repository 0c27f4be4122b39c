"""A document as text for the terminal, and its tables as Markdown and as LaTeX."""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import fill, wrap

from controller.errors import printable
from controller.report.document import DASH, NO_BREAK, Document, Table, with_details
from controller.text import table_text

WIDTH = 100  # characters, of a note
HEAD_WIDTH = 12  # a longer head wraps, unless its column is wide anyway
# In the points of LaTeX's `article`: its line, a digit, and the space around a column.
LATEX_LINE, LATEX_CHARACTER, LATEX_PADDING = 345, 5, 12
LATEX_CELL = 140  # a wider cell wraps to this width
LATEX_LABEL = 200  # the first column may be so wide before it does, or a table would grow tall
LATEX_SMALL_CHARACTER, LATEX_SMALL_PADDING = 4, 6  # in \footnotesize

_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[*"},  # or the \\ before a row would take them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
        "²": r"\textsuperscript{2}",
    }
)
# Anywhere; an underscore, unless it is inside a word; and what would begin a list.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+](?= )")


def to_text(document: Document) -> str:
    """Returns the text. It ends with the verdicts, or the TOML to paste, to leave them in view."""
    tables = [table for table in document.main_tables if not table.listing]
    parts = []
    for table in tables:
        title = [_one_line(table.title)] if tables[1:] else []
        parts += ["\n".join([*title, *_columns(table)]), _paragraphs(table.notes)]
    remarks = [_paragraphs(document.notes), *document.cautions, *document.advice]
    parts += ["\n".join(filter(None, remarks)), "\n".join(document.verdicts)]
    for table in document.main_tables:
        if table.listing:  # its figures are comments, so that they can be pasted along with it
            figures = (table.title, *_columns(table)) if table.rows else ()
            comments = [f"# {line}" for line in figures]
            parts.append("\n".join([*comments, table.listing.rstrip()]))
    return printable("\n\n".join(filter(None, parts)))


def to_markdown(document: Document) -> str:
    return _marked_up(document, _markdown_table, _markdown)


def to_latex(document: Document) -> str:
    """Returns a fragment for `\\input`, which needs no package."""
    body = _marked_up(document, _latex_tables, _latex)
    return f"\\begin{{sloppypar}}\n{body}\\end{{sloppypar}}\n"  # or a long key runs into the margin


def _columns(table: Table) -> Iterator[str]:
    indent = "  " if any(len(row) == 1 for row in table.rows) else ""
    rows = [[_one_line(table.text(cell, "-")) for cell in row] for row in table.rows]
    body = [[indent + row[0], *row[1:]] for row in rows if row[1:]]
    first, *more = heads = _wrapped_heads(table)
    lines = iter(table_text(first, [*more, *body], table.word_columns).split("\n"))
    for row in (*heads, *rows):
        yield next(lines) if row[1:] else row[0]


def _wrapped_heads(table: Table) -> list[list[str]]:
    """Returns the heads as rows, each head ending in the last."""
    columns = []
    for index, head in enumerate(table.heads):
        width = max([HEAD_WIDTH, *(len(table.text(row[index])) for row in table.rows if row[1:])])
        text = re.sub(r" (?=.$)", NO_BREAK, _one_line(head))  # a unit is not left alone on a line
        lines = wrap(text, width, break_long_words=False, break_on_hyphens=False)
        columns.append([line.replace(NO_BREAK, " ") for line in lines])
    depth = max(map(len, columns))
    padded = [[""] * (depth - len(lines)) + lines for lines in columns]
    return [list(row) for row in zip(*padded, strict=True)]


def _paragraphs(notes: Iterable[str]) -> str:
    return "\n".join(fill(note, WIDTH, break_on_hyphens=False) for note in notes)


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _marked_up(
    document: Document, lines_of: Callable[[Table], Iterator[str]], escaped: Callable[[str], str]
) -> str:
    """Returns the tables. They are used alone, so the verdicts and cautions go with them."""
    parts = []
    for table in with_details(document.main_tables):
        parts += ["\n".join(lines_of(table)), *map(escaped, table.notes)]
    parts += map(escaped, (*document.notes, *document.warnings, *document.cautions))
    parts += map(escaped, (*document.advice, *document.verdicts))
    return "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    columns, left = range(len(table.heads)), table.word_columns
    if table.title:
        yield f"### {_markdown(table.title)}\n"
    yield line(map(_markdown, table.heads))
    yield line(":--" if column in left else "--:" for column in columns)
    for row in table.rows:
        cells = [_markdown(table.text(cell)) for cell in row]
        yield line(cells if cells[1:] else [f"**{cells[0]}**", *("" for _ in columns[1:])])


def _markdown(text: str) -> str:
    text = _MARKDOWN.sub(r"\\\g<0>", _one_line(text).strip())
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # nor may it begin a numbered list


def _latex_tables(table: Table) -> Iterator[str]:
    """Fits a table between the margins: as it is, or in small type, or else in halves."""
    columns = _latex_columns(table)
    if len(columns) <= 2 or sum(width + LATEX_PADDING for _, width in columns) <= LATEX_LINE:
        yield r"\par\medskip\noindent"
        yield from _latex_table(table, [kind for kind, _ in columns])
    elif types := _small_latex_columns(table):
        yield rf"\par\medskip\noindent{{\footnotesize\tabcolsep={LATEX_SMALL_PADDING // 2}pt"
        yield from _latex_table(table, types)
        yield "}"
    else:
        for half in table.parts(len(columns) // 2 + 1):
            yield from _latex_tables(half)


def _small_latex_columns(table: Table) -> list[str] | None:
    """Returns the columns' types, if they fit. Those of words wrap, and share the spare room."""
    words, widths = table.word_columns, []
    for index, texts in enumerate(_texts_by_column(table)):
        unbroken = " ".join(texts).split(" ") if index in words else texts
        widths.append(LATEX_SMALL_CHARACTER * max(map(len, unbroken)))
    taken = sum(widths) + LATEX_SMALL_PADDING * len(widths) + LATEX_PADDING  # widths are rough
    spare = (LATEX_LINE - taken) // len(words)
    types = [f"p{{{width + spare}pt}}" if n in words else "r" for n, width in enumerate(widths)]
    return types if spare >= 0 else None


def _latex_columns(table: Table) -> list[tuple[str, int]]:
    """Returns each column's type, and its likely width. A long label or verdict wraps."""
    columns = []
    for index, texts in enumerate(_texts_by_column(table)):
        width = LATEX_CHARACTER * max(map(len, texts))
        if width > (LATEX_CELL if index else LATEX_LABEL):
            columns.append((f"p{{{LATEX_CELL}pt}}", LATEX_CELL))
        else:
            columns.append(("l" if index in table.word_columns else "r", width))
    return columns


def _texts_by_column(table: Table) -> list[list[str]]:
    rows = [*_wrapped_heads(table), *(row for row in table.rows if row[1:])]
    return [list(map(table.text, cells)) for cells in zip(*rows, strict=True)]


def _latex_table(table: Table, types: list[str]) -> Iterator[str]:
    def line(cells: list[str]) -> str:
        if len(cells) == 1:
            return rf"\multicolumn{{{len(types)}}}{{l}}{{\textbf{{{_latex(cells[0])}}}}} \\"
        return rf"{' & '.join(map(_latex, cells))} \\"

    yield rf"\begin{{tabular}}{{{''.join(types)}}}"
    if table.title:
        yield line([table.title])
    yield r"\hline"
    yield from map(line, _wrapped_heads(table))
    yield r"\hline"
    for row in table.rows:
        yield line([table.text(cell) for cell in row])
    yield r"\hline"
    yield r"\end{tabular}"


def _latex(text: str) -> str:
    text = re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))  # two would make a dash
    text = re.sub(r'"([^"]*)"', r"``\1''", text)
    return text.replace(DASH, "--")
