"""The columns of an arrivals file that the run does not use, kept for the `--passengers` table."""

from collections.abc import Iterable

from attrs import define, field

_END_OF_CELL, _END_OF_ROW = b"\xff", b"\xfe"  # UTF-8 has neither byte


@define
class OtherColumns:
    """All cells lie in one block of bytes, a fraction of the size of as many strings."""

    names: list[str]
    _cells: bytearray = field(factory=bytearray, repr=False)

    def add(self, cells: Iterable[str]) -> int:
        """Gives the place at which to ask for this row."""
        place = len(self._cells)
        self._cells += _END_OF_CELL.join(map(str.encode, cells)) + _END_OF_ROW
        return place

    def row(self, place: int) -> list[str]:
        row = self._cells[place : self._cells.index(_END_OF_ROW, place)]
        return [cell.decode() for cell in row.split(_END_OF_CELL)]

    def is_ascii(self) -> bool:
        cells = self._cells.translate(None, _END_OF_CELL + _END_OF_ROW)
        return cells.isascii() and all(map(str.isascii, self.names))
