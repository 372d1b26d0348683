"""Grids from Python's own data: rows of values, and pandas frames. pandas is never imported here."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from pot_engine.errors import PotError
from pot_engine.workbook.grid import PLAIN, Area, CellError, CellValue, Grid
from pot_engine.workbook.limits import MAX_CELLS, MAX_COLUMN, MAX_ROW, MAX_TEXT
from pot_engine.workbook.reference import format_cell
from pot_engine.workbook.values import from_double, from_moment

_MISSING_TYPES = {"NAType", "NaTType", "MaskedConstant"}
_LARGEST_EXPONENT = 308


def grid_from_rows(rows: Iterable[Iterable[object]], sheet: str = "Sheet1") -> Grid:
    """A sheet that starts at A1. Short rows end in blanks, and NaN is a blank."""
    listed = [_listed(row, f"Row {number}") for number, row in enumerate(_listed(rows, "The table"), 1)]
    _check_size(len(listed), max(map(len, listed), default=0))
    return _grid(list(zip_longest(*listed)), sheet)


def grid_from_frame(frame: Any, sheet: str = "Sheet1") -> Grid:
    """A frame as a sheet: a header row for each level of its columns, then its rows.

    The index comes first, unless it is pandas' own unnamed row count.
    """
    if not hasattr(frame, "columns") and hasattr(frame, "to_frame"):
        frame = frame.to_frame("Value" if frame.name is None else frame.name)
    if not all(hasattr(frame, name) for name in ("columns", "index", "iloc")):
        raise PotError(f"A {type(frame).__name__} is not a pandas DataFrame. Pass a DataFrame or rows.")
    index, levels = frame.index, frame.columns.nlevels
    _check_size(len(index) + levels, len(frame.columns) + index.nlevels)
    columns: list[list[object]] = []
    if _index_has_meaning(index):
        for level, name in enumerate(index.names):
            columns.append([*[None] * (levels - 1), name, *_series_values(index.get_level_values(level))])
    for position, label in enumerate(frame.columns):
        header = label if levels > 1 else [" ".join(map(str, label)) if isinstance(label, tuple) else label]
        columns.append([*header, *_series_values(frame.iloc[:, position])])
    return _grid(columns, sheet)


def _index_has_meaning(index: Any) -> bool:
    if index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu":
        return True
    # Filtering and sorting leave row counts with gaps. Unnamed whole numbers are kept only as years.
    return len(index) > 0 and bool(index.min() >= 1900 and index.max() <= 2100 and index.is_unique)


def _series_values(series: Any) -> list[object]:
    # Widening a float32 would add digits that were never there.
    narrow = series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) < 8
    return list(series.array) if narrow else list(series.tolist())


def _listed(items: Any, what: str) -> Sequence[Any]:
    if isinstance(items, list | tuple):
        return items
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise PotError(
            f"{what} is of type {type(items).__name__}, not a list. "
            'Give a list of rows, header first, like [["Item", "2024"], ["Sales", 100]].'
        )
    return list(items)


def _check_size(height: int, width: int) -> None:
    if height > MAX_ROW or width > MAX_COLUMN or height * width > MAX_CELLS:
        raise PotError(f"{height:,} rows of {width:,} cells are more than a sheet can hold. Pass fewer.")


def _grid(columns: Sequence[Sequence[object]], sheet: str) -> Grid:
    values = [_column(column, number) for number, column in enumerate(columns or [[None]], 1)]
    height = len(values[0])
    return Grid(sheet, Area(1, 1, height, len(values)), values, [[PLAIN] * height] * len(values))


def _column(items: Sequence[object], column: int) -> list[CellValue]:
    values: list[CellValue] = []
    try:
        for item in items:
            values.append(_value(item))
    except ValueError as problem:
        cell = format_cell(len(values) + 1, column)
        raise PotError(f"{cell} holds {problem}. Use text, a number, a date, True, False or None.") from None
    return values


def _value(item: Any) -> CellValue:
    if isinstance(item, str):
        if len(item) > MAX_TEXT:
            raise ValueError(f"over {MAX_TEXT:,} characters")
        return str.__str__(item) or None
    if isinstance(item, float):
        return None if math.isnan(item) else from_double(item)
    if item is None or isinstance(item, bool | CellError):
        return item
    if isinstance(item, int | Decimal):
        return _exact(Decimal(item))
    if type(item).__name__ in _MISSING_TYPES:
        return None
    if isinstance(item, datetime):
        return from_moment(datetime.combine(item.date(), item.time()))
    return item if isinstance(item, date) else _foreign_value(item)


def _exact(number: Decimal) -> CellValue:
    if number.is_nan():
        return None
    return (
        number if number.is_finite() and abs(number.adjusted()) <= _LARGEST_EXPONENT else CellError("#NUM!")
    )


def _foreign_value(item: Any) -> CellValue:
    """numpy's and pandas' scalars, known by their shape so that neither is imported."""
    if isinstance(item, time | timedelta) or type(item).__name__ in ("Period", "Interval"):
        return str(item)
    if hasattr(item, "dtype") and getattr(item, "ndim", None) == 0:
        if item.dtype.kind == "f":
            return _value(float(str(item)))
        if item.dtype.kind in "Mm":
            return _value(item.astype(f"{item.dtype.kind}8[us]").item())
        if item.dtype.kind in "biuU":
            return _value(item.item())
    if isinstance(item, numbers.Rational):
        return _exact(Decimal(int(item.numerator)) / int(item.denominator))
    raise ValueError(f"a value of type {type(item).__name__}")
