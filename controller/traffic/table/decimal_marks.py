"""Decimal commas and thousands separators in a column of numbers."""

import re

from attrs import define, field

from controller.errors import InputError, quoted
from controller.traffic.table.sheet import Sheet

_DECIMAL = re.compile(r"[+-]?\d*+([.,])\d*+([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SURELY_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*+(?:(?!\1)[.,]\d++)?")


@define
class DecimalMarks:
    sheet: Sheet
    _sure: set[str] = field(factory=set)  # the marks seen where they cannot separate thousands
    _doubts: dict[str, tuple[str, int]] = field(factory=dict)  # by mark: the first cell, its line

    def plain(self, cell: str, line: int) -> str:
        """A number with a decimal point and no separators. Any other cell stays as it is."""
        if decimal := _DECIMAL.fullmatch(cell):
            if _MAYBE_THOUSANDS.fullmatch(cell):
                self._doubts.setdefault(decimal[1], (cell, line))
            else:
                self._sure.add(decimal[1])
            return cell.replace(",", ".")
        if grouped := _SURELY_THOUSANDS.fullmatch(cell):
            if grouped[1] in ".,":
                self._sure.add("." if grouped[1] == "," else ",")
            return self.plain(cell.replace(grouped[1], ""), line)
        return cell

    def check(self) -> None:
        """`1,234` is a decimal only if the separator or another row shows that it is."""
        usual = "," if self.sheet.separator == ";" else "."
        for mark, (cell, line) in self._doubts.items():
            if self._sure != {mark} and (mark != usual or self._sure):
                raise InputError(
                    f"{self.sheet.place(line)}: {quoted(cell)} could be a decimal or have a "
                    "thousands separator; write times without thousands separators, and with "
                    "one decimal mark"
                )
