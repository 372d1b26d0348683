"""References into a Table by name: `Sales[Amount]`, `Sales[[#Totals],[Q1]:[Q4]]`, `[@Price]`."""

from __future__ import annotations

import re

from pot_engine.errors import PotError
from pot_engine.workbook.grid import Area, ExcelTable

_ITEM = re.compile(r"\[((?:[^\[\]']|'.)*)\]")


def table_area(table: ExcelTable, brackets: str, row: int | None = None) -> Area:
    """The cells that `brackets` select, as in Excel: the data rows, unless it says otherwise.

    `row` is the row of the formula, which `@` and `#This Row` stand for.
    """
    inner = brackets[1:-1]
    items = ["#This Row"] if inner.startswith("@") else []
    inner = inner.removeprefix("@")
    items += _ITEM.findall(inner) if inner.lstrip().startswith("[") else [inner] if inner else []
    parts = [item.strip().lower() for item in items if item.startswith("#")] or ["#data"]
    rows = [edge for part in parts for edge in _rows(table, part, row)]
    columns = [_column(table, item) for item in items if not item.startswith("#")]
    if len(columns) > 2 or (len(columns) == 2 and not re.search(r"\]\s*:\s*\[", inner)):
        raise PotError(
            f"{table.name}{brackets} is not one range. Write it like {table.name}[[first]:[last]]."
        )
    columns = columns or [table.area.left, table.area.right]
    return Area(min(rows), min(columns), max(rows), max(columns))


def _rows(table: ExcelTable, part: str, row: int | None) -> tuple[int, int]:
    top, bottom = table.area.top, table.area.bottom
    first, last = top + table.has_header, bottom - table.has_totals
    if part == "#all":
        return top, bottom
    if part == "#data" and first <= last:
        return first, last
    if part == "#headers" and table.has_header:
        return top, top
    if part == "#totals" and table.has_totals:
        return bottom, bottom
    if part == "#this row" and row is not None and first <= row <= last:
        return row, row
    raise PotError(f"The Table {table.name} has no [{part.title()}] here. Try {table.name}[#All].")


def _column(table: ExcelTable, item: str) -> int:
    name = re.sub(r"'(.)", r"\1", item)
    for index, column in enumerate(table.columns):
        if column.strip().casefold() == name.strip().casefold():
            return table.area.left + index
    known = ", ".join(map(repr, table.columns))
    raise PotError(f"The Table {table.name} has no column {name!r}. Its columns are {known}.")
