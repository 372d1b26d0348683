"""Gathers cells in any order into a grid's columns, in memory that follows the number of cells.

A sheet with one stray value in its far corner has a used area of 17 billion cells. Such a sheet
gets `SparseColumn`s, which keep only what is there.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pot_engine.workbook.grid import PLAIN, Area, CellValue, Grid, SparseColumn, Style
from pot_engine.workbook.limits import MAX_CELLS, MAX_COLUMN, MAX_ROW, damaged, too_large

_ALWAYS_DENSE = 2_000_000
_DENSE_SLOTS_A_CELL = 4
_COMPARED = 8


@dataclass(slots=True)
class _Run:
    rows: Sequence[int]
    values: list[CellValue]
    look: list[Style] | Style

    @property
    def styles(self) -> list[Style]:
        return [self.look] * len(self.values) if isinstance(self.look, Style) else self.look


@dataclass(slots=True)
class _Loose:
    rows: list[int] = field(default_factory=list)
    values: list[CellValue] = field(default_factory=list)
    styles: list[Style] = field(default_factory=list)


class ColumnBuilder:
    def __init__(self) -> None:
        self._runs: defaultdict[int, list[_Run]] = defaultdict(list)
        self._loose: defaultdict[int, _Loose] = defaultdict(_Loose)
        self._count = 0

    def add(self, row: int, column: int, value: CellValue, style: Style = PLAIN) -> None:
        loose = self._loose[column]
        loose.rows.append(row)
        loose.values.append(value)
        loose.styles.append(style)
        self._grow(1)

    def add_run(
        self, rows: Sequence[int], column: int, values: list[CellValue], look: list[Style] | Style
    ) -> None:
        """Many cells of one column, with a style each or one for all. A `range` of rows is the quickest."""
        self._runs[column].append(_Run(rows, values, look))
        self._grow(len(values))

    def finish(self, sheet: str, also: Iterable[tuple[int, int]] = ()) -> Grid:
        """The smallest grid that holds every value and the cells in `also`. Looks alone do not count."""
        for column, loose in self._loose.items():
            self._runs[column].append(_Run(loose.rows, loose.values, loose.styles))
        self._loose.clear()
        area = self._used_area(also)
        height, columns = area.bottom - area.top + 1, range(area.left, area.right + 1)
        dense = height * len(columns) <= max(_ALWAYS_DENSE, _DENSE_SLOTS_A_CELL * self._count)
        build = _dense if dense else _sparse
        values: list[Sequence[CellValue]] = []
        styles: list[Sequence[Style]] = []
        for column in columns:
            own_values, own_styles = build(self._runs.pop(column, []), area.top, height)
            values.append(own_values)
            # Columns that look alike share one list.
            styles.append(next((each for each in styles[-_COMPARED:] if each == own_styles), own_styles))
        return Grid(sheet, area, values, styles)

    def _grow(self, count: int) -> None:
        self._count += count
        if self._count > MAX_CELLS:
            raise too_large(f"a sheet has over {MAX_CELLS:,} cells")

    def _used_area(self, also: Iterable[tuple[int, int]]) -> Area:
        rows, columns = set(), set()
        for row, column in also:
            rows.add(row)
            columns.add(column)
        for column, runs in self._runs.items():
            for run in runs:
                filled = run.rows
                if not isinstance(filled, range) or run.values[0] is None or run.values[-1] is None:
                    filled = [
                        row for row, value in zip(run.rows, run.values, strict=True) if value is not None
                    ]
                if filled:
                    rows.update((filled[0], filled[-1]) if filled is run.rows else (min(filled), max(filled)))
                    columns.add(column)
        if not rows:
            return Area(1, 1, 1, 1)
        if min(rows) < 1 or max(rows) > MAX_ROW or max(columns) > MAX_COLUMN:
            raise damaged("a cell lies beyond the edge of its sheet")
        return Area(min(rows), min(columns), max(rows), max(columns))


def _dense(runs: list[_Run], top: int, height: int) -> tuple[Sequence[CellValue], Sequence[Style]]:
    values: list[CellValue] = [None] * height
    styles = [PLAIN] * height
    for run in runs:
        first, last = run.rows[0] - top, run.rows[-1] - top
        if isinstance(run.rows, range) and first >= 0 and last < height:
            values[first : last + 1] = run.values
            styles[first : last + 1] = run.styles
            continue
        for row, value, style in zip(run.rows, run.values, run.styles, strict=True):
            if 0 <= row - top < height:
                values[row - top], styles[row - top] = value, style
    return values, styles


def _sparse(runs: list[_Run], top: int, height: int) -> tuple[Sequence[CellValue], Sequence[Style]]:
    values: dict[int, CellValue] = {}
    styles: dict[int, Style] = {}
    for run in runs:
        for row, value, style in zip(run.rows, run.values, run.styles, strict=True):
            if value is not None:
                values[row - top] = value
            if style is not PLAIN:
                styles[row - top] = style
    return SparseColumn(height, values, None), SparseColumn(height, styles, PLAIN)
