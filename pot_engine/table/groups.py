"""Repeat a group's name down its rows, where a merge or a pivot table shows it only once.

Left blank, "sales in the East" would find the East's first row alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from pot_engine.runtime.data import Column, Value
from pot_engine.table.body import Body
from pot_engine.table.labels import is_timeline
from pot_engine.table.region import SHORT, Region
from pot_engine.table.vocabulary import has


def _fill_merges(region: Region, body: Body, column: Column) -> Column:
    merges = [
        m
        for m in region.merges.values()
        if m.left == column.sheet_column and m.bottom > m.top >= body.layout.top
    ]
    if not merges:
        return column
    index_of = {row: index for index, row in enumerate(body.rows)}
    values = list(column.values)
    for merge in merges:
        covered = [
            index_of[row]
            for row in range(merge.top, min(merge.bottom, body.layout.bottom) + 1)
            if row in index_of
        ]
        for index in covered[1:]:
            values[index] = values[covered[0]]
    return replace(column, values=values)


def _says_total(value: Value) -> bool:
    return isinstance(value, str) and has("total", value)


def _is_grouping(outer: Column, inner: Column, *, is_first: bool) -> bool:
    """Whether a column's blanks mean "as above". A list with a few gaps is left alone."""
    rows = [(name, item) for name, item in zip(outer.values, inner.values, strict=True) if item is not None]
    names = [name for name, _ in rows if name is not None and not _says_total(name)]
    if not names or rows[0][0] is None or (is_first and len(set(names)) < len(names)):
        return False
    blanks = sum(
        name is None and not _says_total(item) and not has("derived", str(item)) for name, item in rows
    )
    items_recur = len({item for _, item in rows}) < len(rows)
    return blanks >= len(names) or (items_recur and 2 * blanks >= len(names))


def _fill_down(outer: Column, inner: Column) -> Column:
    values: list[Value] = []
    current: Value = None
    for name, item in zip(outer.values, inner.values, strict=True):
        current = current if name is None else name
        values.append(name if item is None else current)
        if _says_total(name) or _says_total(item):
            current = None
    return replace(outer, values=values)


def fill_groups(region: Region, body: Body, columns: Sequence[Column]) -> list[Column]:
    filled = [
        _fill_merges(region, body, column) if column.kind != "number" or is_timeline(column) else column
        for column in columns
    ]
    fields = list(takewhile(lambda column: column.kind != "number" or is_timeline(column), filled))
    if len(fields) < 2 or not any(value is None for value in fields[0].values):
        return filled
    # The groups are the columns before the first one that names the most records.
    records = [
        row for row in zip(*(c.values[:SHORT] for c in fields), strict=True) if not any(map(_says_total, row))
    ]
    blanks = [sum(row[position] is None for row in records) for position in range(len(fields))]
    inner = blanks.index(min(blanks))
    for position in range(inner):
        if not _is_grouping(filled[position], filled[inner], is_first=position == 0):
            break
        filled[position] = _fill_down(filled[position], filled[inner])
    return filled
