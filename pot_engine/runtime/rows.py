"""Filters and aggregates on a table's plain values.

The sandbox uses these to compute, and the host uses them again to check what the sandbox claims.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pot_engine.runtime.data import Fault, Table, Value, fold
from pot_engine.runtime.graph import Aggregate, Node, Scalar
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


def passing(table: Table, rows: Iterable[int], column: int, op: str, operands: Sequence[Scalar]) -> list[int]:
    """The rows that pass one filter. A cell that cannot be tested stops the run."""
    values = table.columns[column].values
    test = _test(op, [comparable(operand) for operand in operands])
    verdicts: dict[Value, bool] = {}
    kept = []
    for row in rows:
        value = values[row]
        verdict = verdicts.get(value)
        if verdict is None:
            if isinstance(value, Fault):
                raise unusable(table, row, column)
            try:
                verdict = verdicts[value] = test(comparable(value))
            except TypeError:
                wanted = "a date" if isinstance(operands[0], date) else "a number"
                raise unusable(table, row, column, wanted) from None
        if verdict:
            kept.append(row)
    return kept


def _test(op: str, operands: list[Any]) -> Callable[[Any], bool]:
    if op in ORDERINGS:
        return lambda value: value is not None and ORDERINGS[op](value, operands[0])
    wanted = not op.startswith("not")
    if op.endswith("contains"):
        return lambda value: (value is not None and operands[0] in str(value)) == wanted
    # A code may be text in one row and a number in the next.
    members = {*operands, *map(str, operands)}
    return lambda value: (value is not None and (value in members or str(value) in members)) == wanted


def aggregated_rows(table: Table, aggregate: Aggregate, nodes: Sequence[Node]) -> list[int]:
    """The rows of an aggregate's scope that pass its filters. Raises `Stop` at an unusable cell."""
    rows = from_runs(aggregate.scope)
    for test in aggregate.filters:
        rows = passing(table, rows, test.column, test.op, [nodes[index].value for index in test.operands])
    return rows


def filled(table: Table, rows: Sequence[int], column: int, *, dates: bool = False) -> list[int]:
    """The rows whose cell is not blank. Each must hold a number, or a date if `dates` allows it."""
    values = table.columns[column].values
    wanted = date if dates and table.columns[column].kind == "date" else Decimal
    kept = [row for row in rows if values[row] is not None]
    for row in kept:
        if not isinstance(values[row], wanted):
            raise unusable(table, row, column, "a date" if wanted is date else "a number")
    return kept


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


def to_runs(numbers: Iterable[int]) -> Runs:
    """Compress ascending numbers into (first, last) pairs."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return tuple((first, last) for first, last in runs)


def from_runs(runs: Iterable[Sequence[int]]) -> list[int]:
    numbers: list[int] = []
    for first, last in runs:
        numbers.extend(range(first, last + 1))
    return numbers
