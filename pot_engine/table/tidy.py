"""Put back together what an export spread over several columns.

A filing pasted from the web has "$", "(731" and ")" in three cells. An accounting package shows depth
by stepping its labels across columns. Both are read as the one column that they stand for.
"""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from pot_engine.runtime.unit import CURRENCY_SYMBOLS
from pot_engine.table.layout import Layout
from pot_engine.table.numbers import show_number
from pot_engine.table.region import SHORT, Region, text_kind
from pot_engine.workbook.grid import CellValue, has_values

_CLOSERS = frozenset((")", "%", ")%", "%)"))
_MARKS = re.compile(r"(?:\[\d\d?\],?)+")


def _role(cells: list[CellValue]) -> str:
    """Whether a column holds only currency signs, closing signs or footnote marks below its headers."""
    filled = [value for value in cells if value is not None]
    if not all(isinstance(value, str) for value in filled):
        filled = [value for value in filled[:3] if isinstance(value, str)] + filled[3:]
    texts = [value.strip() if isinstance(value, str) else "" for value in filled]
    if texts and all(text in _CLOSERS for text in texts):
        return "closer"
    if texts and all(map(_MARKS.fullmatch, texts)):
        return "marks"
    first = next((index for index, text in enumerate(texts[:5]) if text in CURRENCY_SYMBOLS), None)
    if first is None or any(text_kind(text) == "figure" for text in texts[:first]):
        return ""
    return "opener" if all(text in CURRENCY_SYMBOLS for text in texts[first:]) else ""


def _joined(figure: CellValue, sign: CellValue, role: str) -> CellValue:
    if role == "closer":
        written = show_number(figure) if isinstance(figure, Decimal) else figure
        return f"{written}{sign}" if sign and isinstance(written, str) else figure
    if isinstance(sign, str) and sign.strip() in CURRENCY_SYMBOLS:
        return sign + figure if isinstance(figure, str) else figure
    return sign if figure is None else figure


def join_signs(region: Region) -> Region:
    """Move currency signs and closing brackets into their figures' cells."""
    if region.area.bottom - region.area.top > SHORT:
        return region
    columns = {column: list(cells) for column, cells in region.columns.items()}
    for column, cells in list(columns.items()):
        role = _role(cells)
        target = column + 1 if role == "opener" else column - 1
        if not role or target not in columns:
            continue
        # A column of currencies has a header of its own, beside the figures' header.
        headers = [
            row
            for row, value in enumerate(cells)
            if isinstance(value, str) and value.strip() not in CURRENCY_SYMBOLS
        ]
        if role == "opener" and any(columns[target][row] is not None for row in headers):
            continue
        if role != "marks":
            columns[target] = [_joined(*pair, role) for pair in zip(columns[target], cells, strict=True)]
        del columns[column]
    return region if len(columns) == len(region.columns) else replace(region, columns=columns)


def _holds_amounts(region: Region, layout: Layout, column: int) -> bool:
    cells = (
        region.cell(row, column) for row in range(layout.top, min(layout.bottom, layout.top + SHORT) + 1)
    )
    return column in layout.figure_columns and any(cell and cell.kind == "figure" for cell in cells)


def join_steps(region: Region, layout: Layout) -> Region:
    """Move labels that step across the first columns into the last of those columns."""
    body = range(layout.top, layout.bottom + 1)
    start = layout.top - region.area.top
    columns, origins = dict(region.columns), dict(region.origins)
    used = [column for column in columns if column <= layout.left or has_values(region.values(column, body))]
    for outer, inner in pairwise(used):
        is_named = [any(region.cell(row, column) for row in layout.headers) for column in (outer, inner)]
        if outer in layout.figure_columns or all(is_named) or _holds_amounts(region, layout, inner):
            break
        labels: dict[int, CellValue] = {
            i: v for i, v in enumerate(columns[outer][start : start + len(body)], start) if v is not None
        }
        if any(columns[inner][index] is not None for index in labels):
            break
        if is_named[0]:
            labels |= {row - region.area.top: region.value(row, outer) for row in layout.headers}
        source, target = list(columns[outer]), list(columns[inner])
        for index, label in labels.items():
            row = region.area.top + index
            source[index], target[index] = None, label
            origins[row, inner] = origins.pop((row, outer), outer)
        columns[outer], columns[inner] = source, target
    if len(origins) == len(region.origins):
        return region
    return replace(
        region, columns={c: cells for c, cells in columns.items() if has_values(cells)}, origins=origins
    )
