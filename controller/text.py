"""Lists, counts and tables as plain text."""

from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest


def listed(names: Sequence[str]) -> str:
    """Returns "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    """Returns "1 car" or "2 cars"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def banks_text(names: Sequence[str]) -> str:
    return f"{'banks' if names[1:] else 'bank'} {listed(names)}"


def cars_text(numbers: Sequence[int]) -> str:
    return f"{'cars' if numbers[1:] else 'car'} {listed([str(n) for n in numbers])}"


def capitalized(text: str) -> str:
    """Raises the first letter and, unlike `str.capitalize`, leaves the others alone."""
    return text[:1].upper() + text[1:]


def table_text(
    heads: Sequence[str], rows: Iterable[Sequence[object]], left: Collection[int] = (0,)
) -> str:
    """Lines up the columns: those in `left` to the left, and the others to the right."""
    from wcwidth import wcswidth  # some characters fill two cells of a terminal, and some none

    lines = [heads, *([cell_text(value) for value in row] for row in rows)]
    columns = []
    for index, cells in enumerate(zip_longest(*lines, fillvalue="")):
        width = max(map(wcswidth, cells))
        gaps = [(cell, " " * (width - wcswidth(cell))) for cell in cells]
        columns.append([cell + gap if index in left else gap + cell for cell, gap in gaps])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def cell_text(value: object) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
