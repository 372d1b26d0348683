"""A grid with some of its cells replaced. Columns that stay as they were are shared, not copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from pot_engine.workbook.grid import PLAIN, Area, CellValue, Grid, SparseColumn, Style

Cell = tuple[int, int]
T = TypeVar("T")


def overlaid(grid: Grid, values: Mapping[Cell, CellValue], styles: Mapping[Cell, Style]) -> Grid:
    if not values:
        return grid
    old = grid.area
    rows, columns = zip(*values, (old.top, old.left), (old.bottom, old.right), strict=True)
    area = Area(min(rows), min(columns), max(rows), max(columns))
    return replace(
        grid,
        area=area,
        values=_columns(grid.values, old, area, values, None),
        styles=_columns(grid.styles, old, area, styles, PLAIN),
    )


def _columns(
    found: Sequence[Sequence[T]], old: Area, area: Area, cells: Mapping[Cell, T], blank: T
) -> list[Sequence[T]]:
    height, above = area.bottom - area.top + 1, old.top - area.top
    by_column: defaultdict[int, dict[int, T]] = defaultdict(dict)
    for (row, column), item in cells.items():
        by_column[column][row - area.top] = item
    columns: list[Sequence[T]] = []
    for number in range(area.left, area.right + 1):
        kept = found[number - old.left] if old.left <= number <= old.right else SparseColumn(0, {}, blank)
        if len(kept) == height and number not in by_column:
            columns.append(kept)
        elif isinstance(kept, SparseColumn):
            moved = {index + above: item for index, item in kept.cells.items()}
            columns.append(SparseColumn(height, moved | by_column[number], blank))
        else:
            items = [*[blank] * above, *kept, *[blank] * (height - above - len(kept))]
            for index, item in by_column[number].items():
                items[index] = item
            columns.append(items)
    return columns
