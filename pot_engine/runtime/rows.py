"""Filters and aggregates on a table's plain values.

The sandbox uses these to compute, and the host uses them again to check what the sandbox claims.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import compress, pairwise
from typing import Any

from pot_engine.runtime.data import Fault, Table, Value, fold
from pot_engine.runtime.graph import Aggregate, Node, Scalar
from pot_engine.runtime.packed import coded, take
from pot_engine.runtime.recorder import Stop

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FILTER_OPS = (*ORDERINGS, "in", "not in", "contains", "not contains")
Runs = tuple[tuple[int, int], ...]


def name_cell(table: Table, row: int, column: int) -> str:
    """Such as `C7 (Cost of sales, 2024)`."""
    label = "" if column == table.label_column else table.labels[row]
    return f"{table.address(row, column)} ({', '.join(filter(None, [label, table.columns[column].name]))})"


def unusable(table: Table, row: int, column: int, wanted: str = "a number") -> Stop:
    value, cell = table.columns[column].values[row], name_cell(table, row, column)
    if isinstance(value, Fault):
        return Stop("cell", f"{cell} {value.why.rstrip('.')}. Fix the cell, then recalculate.")
    if value is None:
        return Stop("cell", f"{cell} is blank, and a blank is not zero. Fill it in, then recalculate.")
    return Stop("cell", f"{cell} holds {str(value)[:60]!r}, which is not {wanted}.")


def comparable(value: Any) -> Any:
    """The form in which a value is matched: text is folded, and a time of day is dropped."""
    if isinstance(value, str):
        return fold(value)
    return value.date() if isinstance(value, datetime) else value


def passing(table: Table, rows: Sequence[int], column: int, op: str, operands: Sequence[Scalar]) -> list[int]:
    """The rows that pass one filter. A cell that cannot be tested stops the run."""
    values = table.columns[column].values
    test = _test(op, [comparable(operand) for operand in operands])
    if (kept := _passing_by_code(values, rows, test)) is not None:
        return kept
    cells = take(values, rows)
    verdicts = dict.fromkeys(cells, False)
    for value in verdicts:
        try:
            verdicts[value] = _verdict(test, value)
        except TypeError:
            wanted = "a date" if isinstance(operands[0], date) else "a number"
            raise unusable(table, rows[cells.index(value)], column, wanted) from None
    return list(compress(rows, map(verdicts.__getitem__, cells)))


def _passing_by_code(
    values: Sequence[Value], rows: Sequence[int], test: Callable[[Any], bool]
) -> list[int] | None:
    """The quick way, for a column of a few different values that can all be tested."""
    listed, codes = coded(values) or ((), ())
    if not 0 < len(set(listed)) == len(listed) <= len(rows):
        return None
    try:
        verdicts = bytes(_verdict(test, value) for value in listed)
    except TypeError:
        return None
    if isinstance(codes, bytes) and rows == range(len(rows)):
        return list(compress(rows, codes.translate(verdicts.ljust(256))))
    return list(compress(rows, map(verdicts.__getitem__, map(codes.__getitem__, rows))))


def _verdict(test: Callable[[Any], bool], value: Value) -> bool:
    if isinstance(value, Fault):
        raise TypeError
    return test(comparable(value))


def different(values: Sequence[Value]) -> list[Value]:
    """Each value of a column once, in order of first appearance."""
    listed, _ = coded(values) or (values, ())
    return list(dict.fromkeys(listed))


def _test(op: str, operands: list[Any]) -> Callable[[Any], bool]:
    if op in ORDERINGS:
        return lambda value: value is not None and ORDERINGS[op](value, operands[0])
    wanted = not op.startswith("not")
    if op.endswith("contains"):
        return lambda value: (value is not None and operands[0] in str(value)) == wanted
    # A code may be text in one row and a number in the next.
    members = {*operands, *map(str, operands)}
    return lambda value: (value is not None and (value in members or str(value) in members)) == wanted


def body_rows(table: Table) -> Sequence[int]:
    """The rows that are not totals."""
    edges = pairwise([-1, *sorted(table.totals), len(table)])
    return from_runs([(before + 1, after - 1) for before, after in edges if after - before > 1])


def aggregated_rows(table: Table, aggregate: Aggregate, nodes: Sequence[Node]) -> list[int]:
    """The rows of an aggregate's scope that pass its filters. Raises `Stop` at an unusable cell."""
    rows = from_runs(aggregate.scope)
    for test in aggregate.filters:
        rows = passing(table, rows, test.column, test.op, [nodes[index].value for index in test.operands])
    return list(rows)


def filled(
    table: Table, rows: Sequence[int], column: int, *, dates: bool = False
) -> tuple[Sequence[int], list[Any]]:
    """The rows whose cell is not blank, and their values: numbers, or dates if `dates` allows them."""
    cells = take(table.columns[column].values, rows)
    wanted = date if dates and table.columns[column].kind == "date" else Decimal
    if set(map(type, cells)) == {wanted}:
        return rows, cells
    for row, value in zip(rows, cells, strict=True):
        if value is not None and not isinstance(value, wanted):
            raise unusable(table, row, column, "a date" if wanted is date else "a number")
    is_filled = [value is not None for value in cells]
    return list(compress(rows, is_filled)), list(compress(cells, is_filled))


def reduce_values(function: str, values: Sequence[Any]) -> Any:
    """`sum`, `mean`, `median`, `min` or `max` of plain values, in the current decimal context."""
    if function == "sum":
        return sum(values)
    if function == "mean":
        return Decimal(sum(values)) / len(values)
    if function == "median":
        ordered, middle = sorted(values), len(values) // 2
        return ordered[middle] if len(values) % 2 else Decimal(ordered[middle - 1] + ordered[middle]) / 2
    return max(values) if function == "max" else min(values)


def to_runs(numbers: Sequence[int]) -> Runs:
    """Compress ascending numbers into (first, last) pairs."""
    if numbers and numbers[-1] - numbers[0] + 1 == len(numbers):
        return ((numbers[0], numbers[-1]),)
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return tuple((first, last) for first, last in runs)


def from_runs(runs: Sequence[Sequence[int]]) -> Sequence[int]:
    if len(runs) == 1:
        return range(runs[0][0], runs[0][1] + 1)
    numbers: list[int] = []
    for first, last in runs:
        numbers.extend(range(first, last + 1))
    return numbers
