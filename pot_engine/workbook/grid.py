"""A grid is one sheet's cells as a file or a live spreadsheet gives them, before any interpretation.

Rows and columns count from 1, as in Excel. Cells are kept by column, because a list for each
column is far smaller than an object for each cell.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import repeat
from operator import is_not
from typing import TypeVar, overload

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class CellError:
    """An error value such as `#REF!`, or a formula whose value could not be had."""

    code: str


# A number in a date format is a `date` (a `datetime` if it has a time of day). Text stays text,
# however much it looks like a number: typing it needs the rest of its column.
CellValue = Decimal | str | bool | date | CellError | None


@dataclass(frozen=True, slots=True)
class Style:
    """The parts of a cell's look that carry meaning."""

    number_format: str = "General"
    bold: bool = False
    indent: int = 0


PLAIN = Style()


@dataclass(frozen=True, slots=True)
class Area:
    """A rectangle of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    def contains(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def overlaps(self, other: Area) -> bool:
        return (
            self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
        )


@dataclass(frozen=True, slots=True)
class ExcelTable:
    """A range that the user formatted as a Table. `area` includes its header and totals rows."""

    name: str
    area: Area
    columns: tuple[str, ...] = ()
    has_header: bool = True
    has_totals: bool = False


@dataclass(frozen=True, slots=True)
class Formula:
    """A cell's formula without its `=`. `spill` is the area that an array formula fills."""

    text: str
    spill: Area | None = None


@dataclass(frozen=True)
class SparseColumn(Sequence[T]):
    """A tall column that is nearly all `blank`. `cells` holds the rest, by index from 0."""

    height: int
    cells: Mapping[int, T]
    blank: T

    def __len__(self) -> int:
        return self.height

    def __iter__(self) -> Iterator[T]:
        return map(self.cells.get, range(self.height), repeat(self.blank))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> SparseColumn[T]: ...
    def __getitem__(self, index: int | slice) -> T | SparseColumn[T]:
        if isinstance(index, slice):
            kept = range(self.height)[index]
            cells = {kept.index(each): cell for each, cell in self.cells.items() if each in kept}
            return SparseColumn(len(kept), cells, self.blank)
        return self.cells.get(range(self.height)[index], self.blank)


def has_values(column: Sequence[object]) -> bool:
    """Whether a column, or a slice of one, holds anything. An empty sparse one costs nothing."""
    cells = column.cells.values() if isinstance(column, SparseColumn) else column
    return any(map(is_not, cells, repeat(None)))


def filled_mask(columns: Iterable[Sequence[CellValue]], height: int) -> bytes:
    """A byte for each row: 1 if any of the columns holds a value there."""
    mask = bytearray(height)
    for column in columns:
        if isinstance(column, SparseColumn):
            for index, value in column.cells.items():
                mask[index] |= value is not None
            continue
        own = int.from_bytes(bytes(map(is_not, column, repeat(None))))
        mask[:] = (int.from_bytes(mask) | own).to_bytes(height)
        if 0 not in mask:
            break
    return bytes(mask)


@dataclass(frozen=True)
class Grid:
    """The cells of `area`. Each list in `values` and `styles` is one column, as tall as the area."""

    sheet: str
    area: Area
    values: Sequence[Sequence[CellValue]]
    styles: Sequence[Sequence[Style]]
    merges: tuple[Area, ...] = ()
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    tables: tuple[ExcelTable, ...] = ()
    formulas: Mapping[tuple[int, int], Formula] = field(default_factory=dict)
    date1904: bool = False

    def value(self, row: int, column: int) -> CellValue:
        if not self.area.contains(row, column):
            return None
        return self.values[column - self.area.left][row - self.area.top]

    def style(self, row: int, column: int) -> Style:
        if not self.area.contains(row, column):
            return PLAIN
        return self.styles[column - self.area.left][row - self.area.top]

    def filled(self) -> Iterator[tuple[int, int, CellValue]]:
        """Row, column and value of each cell with a value, by column. Quick however vast the area."""
        for column, values in enumerate(self.values, self.area.left):
            cells = sorted(values.cells.items()) if isinstance(values, SparseColumn) else enumerate(values)
            for index, value in cells:
                if value is not None:
                    yield self.area.top + index, column, value


@dataclass(frozen=True, slots=True)
class CellWrite:
    """One cell to write. Text is always stored as text, even if it starts with `=`.

    With `formula` (no leading `=`), `value` is the cached result. `style=None` keeps the cell's look.
    """

    row: int
    column: int
    value: CellValue
    style: Style | None = None
    formula: str | None = None
