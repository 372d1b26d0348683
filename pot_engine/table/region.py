"""A region is the part of a grid that is being read, with the blocks that we wrote blanked out.

Layout is decided from a few rows, looked at as `Cell`s. The body is typed later, a column at a time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import repeat
from operator import is_not
from typing import Literal, NamedTuple, TypeVar

from pot_engine.runtime.data import column_letters
from pot_engine.table.dates import is_date
from pot_engine.table.formats import read_format, show_date
from pot_engine.table.numbers import parse_number
from pot_engine.table.vocabulary import clean_label, is_a
from pot_engine.workbook.grid import Area, CellError, CellValue, Grid, Style

# A "year" may be a header or an amount. A "gap" is a dash or "n/a".
CellKind = Literal["text", "figure", "year", "date", "gap"]


class Cell(NamedTuple):
    column: int
    kind: CellKind
    text: str


Row = tuple[Cell, ...]
T = TypeVar("T")


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def show_number(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


@lru_cache(maxsize=8192)
def text_kind(text: str) -> CellKind:
    if re.fullmatch(r"19[5-9]\d|20\d\d", clean_label(text)):
        return "year"
    if re.fullmatch(r"[$€£]?\s?['’]?000s?", text):
        return "text"
    if number := parse_number(text) or parse_number(text, ","):
        return (
            "gap"
            if number.nil
            else "text"
            if number.unit.dimensions and not number.unit.currency
            else "figure"
        )
    if is_date(text):
        return "date"
    return "gap" if is_a("placeholder", text) else "text"


def _number_cell(column: int, value: Decimal, style: Style) -> Cell:
    text, shown = show_number(value), read_format(style.number_format)
    if shown.is_plain and text.isdigit():
        if shown.prefix.strip().isalpha():  # "FY"0, "Year "0
            return Cell(column, "text", f"{shown.prefix}{text}{shown.suffix}".strip())
        if 1950 <= value <= 2099:
            return Cell(column, "year", text + shown.suffix.strip(" )"))
    return Cell(column, "figure", text)


@dataclass(frozen=True)
class Region:
    """`columns` maps a sheet column to its cells from `area.top` down. Empty columns are left out."""

    grid: Grid
    area: Area
    columns: dict[int, Sequence[CellValue]]
    _rows: dict[int, Row] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, grid: Grid, area: Area, skip: Sequence[Area] = ()) -> Region:
        whole = grid.area
        top, bottom = max(area.top, whole.top), min(area.bottom, whole.bottom)
        left, right = max(area.left, whole.left), min(area.right, whole.right)
        columns: dict[int, Sequence[CellValue]] = {}
        for column in range(left, right + 1) if top <= bottom else ():
            cells = grid.values[column - whole.left][top - whole.top : bottom - whole.top + 1]
            for block in skip:
                if block.overlaps(Area(top, column, bottom, column)):
                    first, last = max(block.top, top) - top, min(block.bottom, bottom) - top
                    cells = [*cells[:first], *[None] * (last - first + 1), *cells[last + 1 :]]
            if any(map(is_not, cells, repeat(None))):
                columns[column] = cells
        return cls(grid, Area(top, left, bottom, right), columns)

    def value(self, row: int, column: int) -> CellValue:
        cells = self.columns.get(column)
        return cells[row - self.area.top] if cells and self.area.top <= row <= self.area.bottom else None

    def cell(self, row: int, column: int) -> Cell | None:
        value = self.value(row, column)
        if isinstance(value, str):
            text = " ".join(value.split())
            return Cell(column, text_kind(text), text) if text else None
        if isinstance(value, Decimal):
            return _number_cell(column, value, self.grid.style(row, column))
        if isinstance(value, date):
            return Cell(column, "date", show_date(value, self.grid.style(row, column).number_format))
        if isinstance(value, CellError):
            return Cell(column, "figure", value.code)
        return None if value is None else Cell(column, "gap", str(value).upper())

    def row(self, row: int) -> Row:
        """The cells of a row that are not blank."""
        if row not in self._rows:
            self._rows[row] = tuple(cell for column in self.columns if (cell := self.cell(row, column)))
        return self._rows[row]

    def filled_rows(self, first: int, last: int, step: int = 1) -> Iterator[int]:
        """The rows from `first` to `last` that are not blank, lazily."""
        return (row for row in range(first, last + step, step) if self._is_filled(row) and self.row(row))

    def _is_filled(self, row: int) -> bool:
        index = row - self.area.top
        return 0 <= index <= self.area.bottom - self.area.top and any(
            cells[index] is not None for cells in self.columns.values()
        )

    @cached_property
    def merges(self) -> dict[tuple[int, int], Area]:
        """The merged areas, by their first cell."""
        return {(merge.top, merge.left): merge for merge in self.grid.merges if merge.overlaps(self.area)}

    def values(self, column: int, rows: Sequence[int]) -> Sequence[CellValue]:
        return _take(self.columns[column], self.area.top, rows)

    def styles(self, column: int, rows: Sequence[int]) -> Sequence[Style]:
        return _take(self.grid.styles[column - self.grid.area.left], self.grid.area.top, rows)

    def is_bold(self, row: int, column: int) -> bool:
        return self.grid.style(row, column).bold

    def indent(self, row: int, column: int) -> int:
        """The cell's indent in spaces, whether it was set or typed."""
        value = self.value(row, column)
        typed = len(value) - len(value.lstrip()) if isinstance(value, str) else 0
        return 2 * self.grid.style(row, column).indent + (typed if typed > 1 else 0)


def _take(cells: Sequence[T], top: int, rows: Sequence[int]) -> Sequence[T]:
    if isinstance(rows, range):
        return cells[rows.start - top : rows.stop - top]
    return [cells[row - top] for row in rows]
