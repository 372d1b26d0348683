"""A region is the part of a grid that is being read, with the blocks that we wrote blanked out.

Layout is decided from a few rows, looked at as `Cell`s. The body is typed later, a column at a time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeVar

from pot_engine.table.dates import is_date
from pot_engine.table.formats import read_format, show_date
from pot_engine.table.hints import is_unit
from pot_engine.table.numbers import parse_number, show_number
from pot_engine.table.periods import parse_period
from pot_engine.table.vocabulary import clean_label, has, is_a, starts
from pot_engine.workbook.grid import Area, CellError, CellValue, Grid, Style, filled_mask, has_values

# A table with more rows than this is a ledger, and only its odd rows are looked at one by one.
SHORT = 500

# A "year" may be a header or an amount. A "gap" is a dash or "n/a".
CellKind = Literal["text", "figure", "year", "date", "gap"]
T = TypeVar("T")

_LIKELY_YEARS = range(2001, 2046)
_RULE = re.compile(r"[-=_]{4,}|=+")
_YEAR = re.compile(r"(?:19[5-9]\d|20\d\d)(?: (.+))?")
_ODD_YEAR = re.compile(r"20[0-4]\d\.0|2 0 [0-4] \d")  # as a data frame or a PDF exports one
_ONLY_LOOKS_NUMERIC = re.compile(
    r"[$€£]?\s?['’]?000s?|[$€£] ?\(['’]?000\)|000 [A-Z]{3}|(?:20\d\d|[23]\d)B|(?:3|6|9|12)M"
)


class Cell(NamedTuple):
    column: int
    kind: CellKind
    text: str

    @property
    def is_time(self) -> bool:
        return self.kind in ("year", "date") or (self.kind == "text" and parse_period(self.text) is not None)


Row = tuple[Cell, ...]


@lru_cache(maxsize=8192)
def text_kind(text: str) -> CellKind:
    if (year := _YEAR.fullmatch(clean_label(text))) and (not year[1] or is_unit(year[1])):
        return "year"
    if _ONLY_LOOKS_NUMERIC.fullmatch(text):
        return "text"
    if number := parse_number(text) or parse_number(text, ","):
        is_measure = number.unit.dimensions and not number.unit.currency  # "30 days"
        return "gap" if number.nil else "text" if is_measure else "figure"
    if is_date(text):
        return "date"
    return "gap" if is_a("placeholder", text) else "text"


def _number_cell(column: int, value: Decimal, style: Style) -> Cell:
    text, shown = show_number(value), read_format(style.number_format)
    if shown.is_plain and text.isdigit():
        if shown.prefix.strip().isalpha() and is_a("period_prefix", shown.prefix):
            return Cell(column, "text", f"{shown.prefix}{text}{shown.suffix}".strip())
        if 1950 <= value <= 2099:
            return Cell(column, "year", text + shown.suffix.strip(" )"))
    return Cell(column, "figure", text)


def _without_unlikely_years(cells: Sequence[Cell]) -> Row:
    """A lone 2000 is far more often an amount than a year. So is 2024 in a dated record or a total."""
    years = {int(cell.text[:4]) for cell in cells if cell.kind == "year"}
    is_dated = bool(years) and cells[0].kind == "date" and any(cell.kind == "text" for cell in cells)
    is_amounts = is_dated or (len(years) == 1 and starts("total", cells[0].text))
    unlikely = {
        str(year)
        for year in years
        if is_amounts or (year not in _LIKELY_YEARS and not {year - 1, year + 1} & years)
    }
    if not unlikely:
        return tuple(cells)
    return tuple(cell._replace(kind="figure") if cell.text in unlikely else cell for cell in cells)


def is_pair(cells: Row) -> bool:
    """Whether a row is a label and its value, perhaps with a comment or more such pairs after them."""
    if len(cells) < 2 or any(cell.kind != "text" for cell in cells[::2]):
        return False
    return len(cells) <= 3 or cells[0].text.endswith(":")


@dataclass(frozen=True)
class Region:
    """`columns` maps a sheet column to its cells from `area.top` down. Empty columns are left out.

    `origins` gives the true column of each cell that was moved sideways, by its row and new column.
    """

    grid: Grid
    area: Area
    columns: Mapping[int, Sequence[CellValue]]
    origins: Mapping[tuple[int, int], int] = field(default_factory=dict)
    _rows: dict[int, Row] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, grid: Grid, area: Area, skip: Sequence[Area] = ()) -> Region:
        whole = grid.area
        top, bottom = max(area.top, whole.top), min(area.bottom, whole.bottom)
        left, right = max(area.left, whole.left), min(area.right, whole.right)
        columns: dict[int, Sequence[CellValue]] = {}
        for column in range(left, right + 1) if top <= bottom else ():
            cells = grid.values[column - whole.left]
            if (top, bottom) != (whole.top, whole.bottom):
                cells = cells[top - whole.top : bottom - whole.top + 1]
            blocks = [block for block in skip if block.overlaps(Area(top, column, bottom, column))]
            if blocks and has_values(cells):
                cells = list(cells)
                for block in blocks:
                    first, stop = max(block.top, top) - top, min(block.bottom, bottom) - top + 1
                    cells[first:stop] = [None] * (stop - first)
            if has_values(cells):
                columns[column] = cells
        return cls(grid, Area(top, left, bottom, right), columns)

    def part(self, area: Area) -> Region:
        rows = range(area.top, area.bottom + 1)
        inside = {c: self.values(c, rows) for c in self.columns if area.left <= c <= area.right}
        return Region(self.grid, area, {c: cells for c, cells in inside.items() if has_values(cells)})

    def value(self, row: int, column: int) -> CellValue:
        cells = self.columns.get(column)
        return cells[row - self.area.top] if cells and self.area.top <= row <= self.area.bottom else None

    def cell(self, row: int, column: int) -> Cell | None:
        value = self.value(row, column)
        if value is None:
            return None
        if isinstance(value, str):
            text = " ".join(value.split())
            text = text.replace(" ", "")[:4] if _ODD_YEAR.fullmatch(text) else text
            return Cell(column, text_kind(text), text) if text and not _RULE.fullmatch(text) else None
        if isinstance(value, Decimal):
            return _number_cell(column, value, self.style(row, column))
        if isinstance(value, date):
            return Cell(column, "date", show_date(value, self.style(row, column).number_format))
        if isinstance(value, CellError):
            return Cell(column, "figure", value.code)
        return Cell(column, "gap", str(value).upper())

    def row(self, row: int) -> Row:
        """The cells of a row that are not blank."""
        if row not in self._rows:
            cells = [cell for column in self.columns if (cell := self.cell(row, column))]
            self._rows[row] = _without_unlikely_years(cells)
        return self._rows[row]

    @cached_property
    def mask(self) -> bytes:
        return filled_mask(self.columns.values(), max(self.area.bottom - self.area.top + 1, 0))

    def filled_rows(self, first: int, last: int, step: int = 1) -> Iterator[int]:
        """The rows from `first` to `last` that are not blank, lazily. `step` is 1 or -1."""
        top, find = self.area.top, self.mask.find if step > 0 else self.mask.rfind
        low, high = (first, last)[::step]
        start, stop = max(low - top, 0), max(high - top + 1, 0)
        while (index := find(1, start, stop)) >= 0:
            if self.row(top + index):
                yield top + index
            start, stop = (index + 1, stop) if step > 0 else (start, index)

    def is_counter(self, row: int) -> bool:
        """Whether a row numbers the columns, as "Year | 0 | 1 | 2" does."""
        cells = self.row(row)
        numbers = [cell.text for cell in cells if cell.kind == "figure"]
        if len(numbers) < 3 or numbers[0] not in ("0", "1"):
            return False
        if cells[0].kind == "text":
            is_named = has("counter", cells[0].text) and len(cells[0].text.split()) <= 2
        else:
            is_named = cells[0].column > min(self.columns)
        return is_named and numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]

    def has_figure(self, row: int) -> bool:
        return any(cell.kind == "figure" for cell in self.row(row)) and not self.is_counter(row)

    @cached_property
    def merges(self) -> dict[tuple[int, int], Area]:
        """The merged areas, by their first cell."""
        return {(merge.top, merge.left): merge for merge in self.grid.merges if merge.overlaps(self.area)}

    def values(self, column: int, rows: Sequence[int]) -> Sequence[CellValue]:
        return _take(self.columns[column], self.area.top, rows)

    def styles(self, rows: Sequence[int]) -> dict[int, Sequence[Style]]:
        """By column. Those that share their styles in the grid share them here."""
        whole = {column: self.grid.styles[column - self.grid.area.left] for column in self.columns}
        distinct = {id(each): each for each in whole.values()}
        taken = {key: _take(each, self.grid.area.top, rows) for key, each in distinct.items()}
        return {column: taken[id(each)] for column, each in whole.items()}

    def style(self, row: int, column: int) -> Style:
        return self.grid.style(row, self.origins.get((row, column), column))

    def indent(self, row: int, column: int) -> int:
        """A cell's distance from the region's edge in spaces, whether it was set, typed or stepped in."""
        value = self.value(row, column)
        typed = len(value) - len(value.lstrip()) if isinstance(value, str) else 0
        stepped = self.origins.get((row, column), column) - self.area.left
        return 4 * stepped + 2 * self.style(row, column).indent + (typed if typed > 1 else 0)


def _take(cells: Sequence[T], top: int, rows: Sequence[int]) -> Sequence[T]:
    if isinstance(rows, range):
        return cells[rows.start - top : rows.stop - top]
    return [cells[row - top] for row in rows]
