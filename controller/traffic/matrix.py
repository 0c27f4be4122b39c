"""An origin-destination matrix, as routes."""

from collections.abc import Iterator
from math import fsum

from controller.config.floors import Floors
from controller.config.schema import Matrix
from controller.errors import blaming
from controller.traffic.routes import Route, Weights


def matrix_routes(key: str, matrix: Matrix, floors: Floors) -> Iterator[tuple[float, Route]]:
    """Each with its people a second. Origins with the same rows share one, to keep ranges cheap."""
    numbers = range(1, len(floors) + 1)
    for row, origins in _rows(key, matrix, floors):
        total = fsum(row)
        leaving = tuple(total - row[n - 1] if n in origins else 0.0 for n in numbers)
        if any(leaving):
            yield fsum(leaving) / 60, Route(leaving, row)


def _rows(key: str, matrix: Matrix, floors: Floors) -> Iterator[tuple[Weights, set[int]]]:
    """Where several entries name a pair of floors, the later one wins."""
    cells: dict[str, dict[int, float]] = {}
    names_of: dict[int, list[str]] = {}  # by origin
    for name, row in matrix.items():
        with blaming(key):
            cells[name] = {n: rate for to, rate in row.items() for n in floors.span(to)}
            for origin in floors.span(name):
                names_of.setdefault(origin, []).append(name)
    alike: dict[tuple[str, ...], set[int]] = {}
    for origin, names in sorted(names_of.items()):
        alike.setdefault(tuple(names), set()).add(origin)
    for own, origins in alike.items():
        merged: dict[int, float] = {}
        for name in own:
            merged |= cells[name]
        yield tuple(merged.get(n, 0.0) for n in range(1, len(floors) + 1)), origins
