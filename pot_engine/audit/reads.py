"""The cells that an answer read, and which of them changed between two runs.

Rows move when others are inserted, so cells are paired by label in a statement, by address where
the ranges stayed put, and otherwise by lining up the two lists of values.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pot_engine.audit.cells_read import cells_read
from pot_engine.explain.answer import as_text
from pot_engine.runtime.data import Column, Fault, Table, Value, column_letters
from pot_engine.runtime.graph import Graph
from pot_engine.workbook.reference import quote_sheet

MOST_CELLS_LISTED = 10_000
_STRETCH = 4096


@dataclass(frozen=True, slots=True)
class ColumnRead:
    """What was read of one column. Past `MOST_CELLS_LISTED` cells, only `count` and `hash` are kept."""

    sheet: str
    letters: str
    name: str
    count: int
    hash: str
    rows: tuple[int, ...] = ()
    values: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    def address(self, index: int) -> str:
        return f"{quote_sheet(self.sheet)}!{self.letters}{self.rows[index]}"

    def label(self, index: int) -> str:
        return ", ".join(filter(None, (self.labels[index] if self.labels else "", self.name)))

    def __post_init__(self) -> None:
        if len(self.values) != len(self.rows) or len(self.labels) not in (0, len(self.rows)):
            raise ValueError("a column's rows and values do not pair up")


@dataclass(frozen=True, slots=True)
class ChangedInput:
    """A cell that was `edited`, or that the answer reads now (`added`) or no longer (`removed`)."""

    cell: str
    label: str
    old: str | None
    new: str | None
    change: Literal["edited", "added", "removed"] = "edited"

    def __str__(self) -> str:
        cell = f"{self.cell} ({self.label})" if self.label else self.cell
        if self.change == "edited":
            return f"{cell}: {self.old or 'blank'} → {self.new or 'blank'}"
        if self.change == "added":
            return f"{cell}: {self.new or 'blank'} is now read"
        return f"{cell}: {self.old or 'blank'} is no longer read"


def reads_of(graph: Graph, tables: Sequence[Table]) -> tuple[ColumnRead, ...]:
    scopes = (node.aggregate.scope for node in graph.nodes if node.aggregate)
    if any(sum(last - first + 1 for first, last in scope) > MOST_CELLS_LISTED for scope in scopes):
        return tuple(_whole_columns(graph, tables))
    columns = cells_read(graph, tables)
    is_listed = sum(map(len, columns.values())) <= MOST_CELLS_LISTED
    return tuple(_column(*key, cells, tables, is_listed) for key, cells in columns.items())


def _whole_columns(graph: Graph, tables: Sequence[Table]) -> Iterator[ColumnRead]:
    """Finding the very rows of a vast table would take longer than the answer did."""
    used = set()
    for node in graph.nodes:
        if each := node.aggregate:
            indexes = [*each.columns, *(test.column for test in each.filters)] or [0]
            used |= {(each.table, index) for index in indexes}
        elif node.ref and node.op != "figure":
            used.add((node.ref[0], node.ref[2]))
    for number, index in sorted(used):
        table, column = tables[number], tables[number].columns[index]
        letters = column_letters(column.sheet_column)
        yield ColumnRead(table.sheet, letters, column.name, len(table), column.once(_hash_whole))


def _hash_whole(column: Column) -> str:
    """`_hash` of the values as text, a stretch at a time, which takes little memory."""
    digest = hashlib.sha256()
    for start in range(0, len(column.values), _STRETCH):
        text = "\x1f".join(map(str, column.values[start : start + _STRETCH]))
        digest.update((f"\x1f{text}" if start else text).encode("utf-8", "replace"))
    return digest.hexdigest()


def _column(
    sheet: str, letters: str, cells: dict[int, Value], tables: Sequence[Table], is_listed: bool
) -> ColumnRead:
    rows, values = tuple(cells), tuple(map(_text, cells.values()))
    name = ""
    labels: dict[int, str] = {}
    for table in tables:
        for column in table.columns if table.sheet == sheet else ():
            if column_letters(column.sheet_column) == letters and not cells.keys().isdisjoint(
                table.sheet_rows
            ):
                name = name or column.name
                if table.shape == "statement":
                    labels |= dict(zip(table.sheet_rows, table.labels, strict=True))
    if not is_listed:
        return ColumnRead(sheet, letters, name, len(cells), _hash(values))
    named = tuple(labels.get(row, "") for row in rows) if labels else ()
    return ColumnRead(sheet, letters, name, len(cells), _hash(values), rows, values, named)


def _text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else value.why if isinstance(value, Fault) else as_text(value)


def _hash(values: Sequence[str]) -> str:
    return hashlib.sha256("\x1f".join(values).encode("utf-8", "replace")).hexdigest()


def changed_inputs(
    before: Sequence[ColumnRead], after: Sequence[ColumnRead], *, moved: bool
) -> tuple[ChangedInput, ...]:
    """`moved` says that the ranges are not where they were."""
    left = list(before)
    changes: list[ChangedInput] = []
    for new in after:
        named = [old for old in left if old.name == new.name]
        old = min(named, key=lambda old: (old.sheet != new.sheet, old.letters != new.letters), default=None)
        if old is not None:
            left.remove(old)
        changes += _compare(old or ColumnRead(new.sheet, new.letters, new.name, 0, ""), new, moved)
    for old in left:
        changes += _compare(old, ColumnRead(old.sheet, old.letters, old.name, 0, ""), moved)
    return tuple(sorted(changes, key=lambda each: each.change != "edited"))


def _compare(old: ColumnRead, new: ColumnRead, moved: bool) -> Iterator[ChangedInput]:
    if old.hash == new.hash:
        return
    if len(old.rows) != old.count or len(new.rows) != new.count:
        before, after = (f"{each.count:,} cells, hash {each.hash[:8]}" for each in (old, new))
        yield ChangedInput(f"{quote_sheet(new.sheet)}!{new.letters}:{new.letters}", new.name, before, after)
        return
    pairs = _pairs(old, new, moved)
    for now, value in enumerate(new.values):
        if now not in pairs:
            yield ChangedInput(new.address(now), new.label(now), None, value, "added")
        elif old.values[pairs[now]] != value:
            yield ChangedInput(new.address(now), new.label(now), old.values[pairs[now]], value)
    for then in sorted(set(range(old.count)) - set(pairs.values())):
        yield ChangedInput(old.address(then), old.label(then), old.values[then], None, "removed")


def _pairs(old: ColumnRead, new: ColumnRead, moved: bool) -> dict[int, int]:
    """For each new cell that was read before, its index then."""
    if all(len(set(each.labels)) == each.count for each in (old, new)):
        labels = {label: index for index, label in enumerate(old.labels)}
        return {now: labels[label] for now, label in enumerate(new.labels) if label in labels}
    if not moved:
        rows = {row: index for index, row in enumerate(old.rows)}
        return {now: rows[row] for now, row in enumerate(new.rows) if row in rows}
    from difflib import SequenceMatcher

    pairs: dict[int, int] = {}
    for _, first, last, start, end in SequenceMatcher(None, old.values, new.values).get_opcodes():
        if last - first == end - start:
            pairs.update(zip(range(start, end), range(first, last), strict=True))
    return pairs
