"""Remember what the sheet holds wherever reading changed it, so that a formula can allow for that.

A formula sees `"Freight "`, a merged group's blank, or 417 shown as 00417, where a program sees the value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.runtime.data import Column, Fault
from pot_engine.workbook.grid import CellValue, Grid


def with_sheet_texts(column: Column, grid: Grid, sheet_rows: Sequence[int]) -> Column:
    cells, top = grid.values[column.sheet_column - grid.area.left], grid.area.top
    if not sheet_rows or cells[sheet_rows[0] - top : sheet_rows[-1] - top + 1] == column.values:
        return column
    texts = {
        row: _as_text(held)
        for row, (line, value) in enumerate(zip(sheet_rows, column.values, strict=True))
        if (held := cells[line - top]) is not value and held != value and not isinstance(value, Fault)
    }
    return replace(column, texts=texts) if texts else column


def _as_text(held: CellValue) -> str:
    if held is None:
        return ""
    return f"{held:f}" if isinstance(held, Decimal) else str(held)
