"""Remember what the sheet holds wherever reading changed it, so that a formula can allow for that.

A formula sees `"Freight "`, a merged group's blank, or 417 shown as 00417, where a program sees the value.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.runtime.data import Column, Fault
from pot_engine.workbook.grid import CellValue, Grid


def with_sheet_texts(column: Column, grid: Grid, sheet_rows: Sequence[int]) -> Column:
    cells, top = grid.values[column.sheet_column - grid.area.left], grid.area.top
    if not sheet_rows or cells[sheet_rows[0] - top : sheet_rows[-1] - top + 1] == column.values:
        return column
    texts = _ByRow(
        [
            sys.intern(_as_text(held))
            if (held := cells[line - top]) is not value and held != value and not isinstance(value, Fault)
            else None
            for line, value in zip(sheet_rows, column.values, strict=True)
        ]
    )
    return replace(column, texts=texts) if texts else column


class _ByRow(Mapping[int, str]):
    """The texts of a list that has None in the other rows. A dict of a whole column is ten times as large."""

    def __init__(self, texts: list[str | None]) -> None:
        self._texts = texts
        self._count = len(texts) - texts.count(None)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[int]:
        return (row for row, text in enumerate(self._texts) if text is not None)

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and 0 <= row < len(self._texts) and self._texts[row] is not None

    def __getitem__(self, row: int) -> str:
        if not 0 <= row < len(self._texts) or (text := self._texts[row]) is None:
            raise KeyError(row)
        return text


def _as_text(held: CellValue) -> str:
    if held is None:
        return ""
    return f"{held:f}" if isinstance(held, Decimal) else str(held)
