"""`table`, as a program sees it: some rows, with the filters that chose them.

A view keeps its filters so that a sum over it is one node, whatever the number of rows.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from pot_engine.runtime.algebra import product_unit
from pot_engine.runtime.data import Fault, fold
from pot_engine.runtime.dates import period_of
from pot_engine.runtime.filters import make_tests
from pot_engine.runtime.lookup import find_row, missing
from pot_engine.runtime.packed import take
from pot_engine.runtime.quantity import Quantity, align, number, rescale
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.reductions import reduce_items
from pot_engine.runtime.rows import body_rows, comparable, filled, name_cell, passing, reduce_values, unusable
from pot_engine.runtime.source import Selection, Source, Test, as_name
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.unit import BARE, Unit
from pot_engine.runtime.values import node_of, present

BLANK_GROUP = "(blank)"


class Row:
    """One row. `choose` restates a cell as the look-up that found the row, if one did."""

    def __init__(self, source: Source, row: int, choose: Callable[[int, Traced], Any] | None = None) -> None:
        self._source, self._row, self._choose = source, row, choose

    def _read(self, column: int) -> Any:
        node = self._source.node(self._row, column)
        return self._choose(column, node) if self._choose else present(node)

    def __getitem__(self, column: object) -> Any:
        return self._read(self._source.column(column))

    def get(self, column: object, default: object = None) -> Any:
        index = self._source.column(column)
        if self._source.table.columns[index].values[self._row] is not None:
            return self._read(index)
        RECORDER.get().branch()
        if default is not None and not isinstance(default, str):
            RECORDER.get().note(f"Blank cells in {as_name(column)} count as {default}.")
        return default

    @property
    def label(self) -> Any:
        table = self._source.table
        if self._choose and table.label_column is not None:
            return self._read(table.label_column)
        if self._choose:
            RECORDER.get().branch()
        return self._source.label(self._row)

    @property
    def section(self) -> Any:
        return self._source.name(self._source.table.sections.get(self._row, ("",))[-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and (self._source, self._row) == (other._source, other._row)

    def __hash__(self) -> int:
        return self._row


class View:
    def __init__(
        self,
        source: Source,
        scope: Sequence[int] | None = None,
        tests: tuple[Test, ...] = (),
        rows: Sequence[int] | None = None,
    ) -> None:
        self._source, self._table, self._whole = source, source.table, scope is None
        self._scope, self._tests = body_rows(source.table) if scope is None else scope, tests
        self._rows = self._scope if rows is None else rows

    # Single rows and cells

    def row(self, label: object) -> Row:
        among = None if self._whole else set(self._rows)
        if self._tests:
            RECORDER.get().branch()
        return Row(self._source, find_row(self._table, self._source.label_index, as_name(label), among))

    def cell(self, label: object, column: object) -> Any:
        return self.row(label)[column]

    def figure(self, note: int, n: int = 0) -> Quantity:
        return self._source.figure(operator.index(note), operator.index(n))

    def only(self) -> Row:
        if len(self._require_rows()) > 1:
            rows = ", ".join(str(self._table.sheet_rows[row]) for row in self._rows[:5])
            raise Stop(
                "label",
                f"{len(self._rows):,} rows fit, not one (rows {rows}). Say which, or ask for a total.",
            )
        return self._chosen(self._rows[0], "only")

    def largest(self, column: object) -> Row:
        return self._extreme("max", self._source.column(column))

    def smallest(self, column: object) -> Row:
        return self._extreme("min", self._source.column(column))

    def _extreme(self, function: str, column: int) -> Row:
        rows, keys = self._keys(column)
        best = reduce_values(function, keys)
        winners = [row for row, key in zip(rows, keys, strict=True) if key == best]
        if len(winners) > 1:
            cells = " and ".join(name_cell(self._table, row, column) for row in winners[:2])
            raise Stop("declined", f"There is a tie between {cells}. Ask for a list instead.")
        if len({unit.scale for unit in self._units(rows, column)}) > 1:
            RECORDER.get().branch()
            return Row(self._source, winners[0])
        return self._chosen(winners[0], f"at_{function}", column)

    def _chosen(self, row: int, function: str, *key: int) -> Row:
        return Row(
            self._source,
            row,
            lambda column, cell: self._node(function, (*key, column), cell.value, cell.unit),
        )

    # Lists

    @property
    def columns(self) -> list[str]:
        return [column.name for column in self._table.columns]

    def _listed(self) -> Sequence[int]:
        if self._tests:
            RECORDER.get().branch()
        return self._rows

    def __iter__(self) -> Iterator[Row]:
        return (Row(self._source, row) for row in self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, str):
            return self.column(position)
        if isinstance(position, slice):
            return self._subset(self._rows[position])
        return Row(self._source, self._listed()[position])

    def column(self, column: object) -> list[Any]:
        index = self._source.column(column)
        return [self._source.cell(row, index) for row in self._listed()]

    def distinct(self, column: object) -> list[Any]:
        RECORDER.get().branch()
        index = self._source.column(column)
        return [
            self._source.cell(rows[0], index) for key, rows in self._split(index).items() if key is not None
        ]

    # Fewer rows

    def where(self, column: object, op: str, value: object) -> View:
        index, rows = self._source.column(column), self._rows
        tests = make_tests(self._source, rows, index, op, value)
        for test in tests:
            rows = passing(self._table, rows, index, test.op, [operand.value for operand in test.operands])
        return self._narrowed(tests, rows)

    def _narrowed(self, tests: list[Test], rows: Sequence[int]) -> View:
        return View(self._source, self._scope, (*self._tests, *tests), rows)

    def _subset(self, rows: Sequence[int]) -> View:
        """Rows that no filter describes, so that a formula can only list them."""
        RECORDER.get().branch()
        return View(self._source, sorted(rows), (), rows)

    def filter(self, test: Callable[[Row], object]) -> View:
        return self._subset([row for row in self._rows if test(Row(self._source, row))])

    def head(self, n: int) -> View:
        return self._subset(self._rows[:n])

    def sort(self, column: object, descending: object = False) -> View:
        index = self._source.column(column)
        if self._table.columns[index].kind == "text":
            groups = self._split(index)
            order = sorted(groups, key=str, reverse=bool(descending))
            return self._subset([row for key in order for row in groups[key]])
        keys = dict(zip(*self._keys(index), strict=True)) if self._rows else {}
        return self._subset(sorted(keys, key=keys.__getitem__, reverse=bool(descending)))

    def section(self, name: object) -> View:
        wanted, sections = fold(as_name(name)).rstrip(":"), self._table.sections
        inside = {
            row for row, headings in sections.items() if wanted in (fold(h).rstrip(":") for h in headings)
        }
        if not inside:
            known = [heading for headings in sections.values() for heading in headings]
            raise missing(f"There is no section {as_name(name)!r}.", wanted, known)
        return self._within(inside)

    def _within(self, inside: set[int]) -> View:
        scope, rows = ([row for row in some if row in inside] for some in (self._scope, self._rows))
        return View(self._source, scope, self._tests, rows)

    def sections(self) -> dict[Any, View]:
        groups: dict[str, set[int]] = {}
        for row in self._scope:
            groups.setdefault(self._table.sections.get(row, (BLANK_GROUP,))[-1], set()).add(row)
        views = {name: self._within(rows) for name, rows in groups.items()}
        return {self._source.name(name): view for name, view in views.items() if view._rows}

    def group(self, column: object, by: str | None = None) -> dict[Any, View]:
        index = self._source.column(column)
        if by is not None:
            return self._group_dates(index, by)
        groups = {}
        for key, rows in self._split(index).items():
            if key is None:
                groups[self._source.name(BLANK_GROUP)] = self._subset(rows)
                continue
            value: Any = self._table.columns[index].values[rows[0]]
            test = Test(
                index, "in", (node_of(Quantity("const", value) if isinstance(value, Decimal) else value),)
            )
            groups[self._source.name(value, (rows[0], index))] = self._narrowed([test], rows)
        return groups

    def _group_dates(self, column: int, by: str) -> dict[Any, View]:
        periods: dict[tuple[date, date, str], list[int]] = {}
        for day, rows in self._split(column).items():
            if not isinstance(day, date):
                raise unusable(self._table, rows[0], column, "a date")
            periods.setdefault(period_of(day, by), []).extend(rows)
        groups = {}
        for (first, last, name), rows in sorted(periods.items()):
            tests = [Test(column, ">=", (node_of(first),)), Test(column, "<=", (node_of(last),))]
            groups[self._source.name(name)] = self._narrowed(tests, sorted(rows))
        return groups

    def _split(self, column: int) -> dict[Any, list[int]]:
        """The rows for each different value, in order of first appearance."""
        data = self._table.columns[column]
        groups: dict[Any, list[int]] = {}
        by_value: dict[Any, list[int]] = {}
        for row, value in zip(self._rows, take(data.values, self._rows), strict=True):
            if value not in by_value:
                if isinstance(value, Fault):
                    raise unusable(self._table, row, column)
                key = comparable(str(value) if data.kind == "text" and value is not None else value)
                by_value[value] = groups.setdefault(key, [])
            by_value[value].append(row)
        return groups

    # Aggregates

    def count(self) -> Any:
        return self._node("count", (), len(self._rows), BARE)

    def count_distinct(self, column: object) -> Any:
        index = self._source.column(column)
        return self._node("distinct", (index,), len(self._split(index).keys() - {None}), BARE)

    def sum(self, column: object, default: object = None) -> Any:
        index = self._source.column(column)
        data = self._table.columns[index]
        if not self._rows:
            RECORDER.get().note(f"No row passes a filter, so that sum of {data.name} is 0.")
        elif default is None or any(value is not None for value in take(data.values, self._rows)):
            return self._reduce("sum", index)
        elif number(default).value != 0:
            raise ValueError("the default of a sum can only be 0")
        units = self._units(self._scope, index)
        return self._node("sum", (index,), 0, units.pop() if len(units) == 1 else BARE)

    def mean(self, column: object) -> Any:
        return self._reduce("mean", self._source.column(column))

    def median(self, column: object) -> Any:
        return self._reduce("median", self._source.column(column))

    def min(self, column: object) -> Any:
        return self._reduce("min", self._source.column(column))

    def max(self, column: object) -> Any:
        return self._reduce("max", self._source.column(column))

    def sumproduct(self, first: object, second: object) -> Any:
        a, b = self._source.column(first), self._source.column(second)
        left, right = (self._table.columns[column].values for column in (a, b))
        rows = [row for row in self._require_rows() if left[row] is not None or right[row] is not None]
        if not rows:
            raise unusable(self._table, self._rows[0], a)
        for column in (a, b):
            if blank := set(rows).difference(filled(self._table, rows, column)[0]):
                raise unusable(self._table, sorted(blank)[0], column)
        if len(self._units(rows, a)) > 1 or len(self._units(rows, b)) > 1:
            cell = self._source.cell
            self._listed()
            return reduce_items("sum", [cell(row, a) * cell(row, b) for row in rows])
        unit, multiply_out = product_unit(self._source.node(rows[0], a), self._source.node(rows[0], b), 1)
        total = self._node("sumproduct", (a, b), sum(left[row] * right[row] for row in rows), unit)  # type: ignore[operator, misc]
        return rescale(total, 0) if multiply_out else total

    def _reduce(self, function: str, column: int) -> Any:
        rows, values = self._filled(column, dates=function in ("min", "max"))
        units = self._units(rows, column)
        if len(units) > 1:
            self._listed()
            return reduce_items(function, [self._source.cell(row, column) for row in rows])
        return self._node(function, (column,), reduce_values(function, values), units.pop())

    def _node(self, function: str, columns: tuple[int, ...], value: object, unit: Unit) -> Any:
        if self._table.hidden:
            self._source.note_hidden(self._rows)
        selection = Selection(self._source.index, function, columns, self._scope, self._tests, self._rows)
        operands = tuple(operand for test in self._tests for operand in test.operands)
        return present(Traced("aggregate", value, unit, operands, selection))

    def _require_rows(self) -> Sequence[int]:
        if not self._rows:
            tests = " and ".join(map(self._source.describe, self._tests))
            raise Stop("label", f"No row has {tests}." if tests else "No row fits.")
        return self._rows

    def _filled(self, column: int, *, dates: bool) -> tuple[Sequence[int], list[Any]]:
        rows, values = filled(self._table, self._require_rows(), column, dates=dates)
        if not rows:
            raise unusable(self._table, self._rows[0], column)
        if blanks := len(self._rows) - len(rows):
            cells = "1 blank cell" if blanks == 1 else f"{blanks:,} blank cells"
            RECORDER.get().note(f"Left out: {cells} in {self._table.columns[column].name}.")
        return rows, values

    def _units(self, rows: Sequence[int], column: int) -> set[Unit]:
        data = self._table.columns[column]
        if data.kind == "date":
            return {BARE}
        return {data.unit_at(row) for row in rows} if data.units else {data.unit}

    def _keys(self, column: int) -> tuple[Sequence[int], list[Any]]:
        """The rows that have a value, and their values in one unit, for ranking."""
        rows, values = self._filled(column, dates=True)
        if len(self._units(rows, column)) > 1:
            values = [item.value for item in align([self._source.cell(row, column) for row in rows])[0]]
        return rows, values
