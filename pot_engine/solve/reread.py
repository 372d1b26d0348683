"""What the tables really hold for each input of a graph, whatever the graph claims."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from types import NoneType
from typing import Any

from pot_engine.runtime.data import Column, Fault, Table, Value
from pot_engine.runtime.graph import Aggregate, Node, Scalar
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import aggregated_rows, comparable, filled, name_cell, to_runs


class Forged(Exception):
    """A graph says of the tables what is not so. The message says where."""


@dataclass(frozen=True, slots=True)
class Reading:
    """An aggregate over the real rows, as an operation of the graph on their values.

    `rows` passed the filters, and `used` are those of them whose last column gave the value its unit.
    """

    op: str
    param: int
    values: list[Scalar]
    rows: list[int]
    used: list[int]


def cell_value(table: Table, row: int, column: int) -> Scalar:
    """A cell as a program gets it: a date has no time of day."""
    value: Value = table.columns[column].values[row]
    if value is None or isinstance(value, Fault):
        raise Forged(f"{name_cell(table, row, column)} is blank or holds an error, but the run used it.")
    return value.date() if isinstance(value, datetime) else value


def leaf_value(node: Node, tables: Sequence[Table]) -> Scalar:
    """The real value behind a `cell` or `figure` node."""
    if node.ref is None:
        raise Forged(f"The run has a {node.op} that comes from nowhere.")
    table, first, second = node.ref
    if node.op == "figure":
        return tables[table].notes[first].figures[second].value
    return cell_value(tables[table], first, second)


def read_aggregate(aggregate: Aggregate, nodes: Sequence[Node], tables: Sequence[Table]) -> Reading:
    table = tables[aggregate.table]
    try:
        return _reading(table, aggregate, rows_of(aggregate, nodes, table))
    except Stop as stop:
        raise Forged(stop.message) from None


def rows_of(aggregate: Aggregate, nodes: Sequence[Node], table: Table) -> list[int]:
    """The rows that pass. An index narrows them first, or a thousand groups would each scan the table."""
    first = aggregate.filters[0] if aggregate.filters else None
    if first and first.op == "in" and (index := table.columns[first.column].once(_rows_by_text)):
        wanted = {str(comparable(nodes[operand].value)) for operand in first.operands}
        starts = [start for start, _ in aggregate.scope]
        rows = sorted(
            row
            for text in wanted
            for row in index.get(text, ())
            if (run := bisect_right(starts, row)) and row <= aggregate.scope[run - 1][1]
        )
        aggregate = replace(aggregate, scope=to_runs(rows))
    return aggregated_rows(table, aggregate, nodes)


def _rows_by_text(column: Column) -> dict[str, list[int]]:
    """Empty unless the column holds only text, because other values match in more ways than one."""
    if not set(map(type, column.values)) <= {str, NoneType}:
        return {}
    as_typed, index = defaultdict(list), defaultdict[str, list[int]](list)
    for row, value in enumerate(column.values):
        as_typed[value].append(row)
    for value, rows in as_typed.items():
        if value is not None:
            index[comparable(value)] += rows
    return index


def _reading(table: Table, aggregate: Aggregate, rows: list[int]) -> Reading:
    function, columns = aggregate.function, aggregate.columns

    def values(column: int, among: list[int]) -> list[Scalar]:
        return [cell_value(table, row, column) for row in among]

    if function == "count":
        return Reading("count", 0, [True] * len(rows), rows, [])
    data = table.columns[columns[0]]
    if function == "distinct":
        present = values(columns[0], [row for row in rows if data.values[row] is not None])
        keys = [comparable(str(value) if data.kind == "text" else value) for value in present]
        return Reading("distinct", 0, keys, rows, [])
    if function == "only":
        if len(rows) != 1:
            raise Forged(f"The run took the one row that fits from {data.name}, but {len(rows):,} rows fit.")
        return Reading("as", 0, values(columns[0], rows), rows, rows)
    used = list(filled(table, rows, columns[0], dates=function.endswith(("min", "max")))[0])
    if not used and function != "sum":
        raise Forged(f"The run took a figure from {data.name}, but no row that fits has one.")
    if function == "sumproduct":
        return Reading(function, 0, values(columns[0], used) + values(columns[1], used), rows, used)
    if not function.startswith("at_"):
        return Reading(function, 0, values(columns[0], used), rows, used)
    ranked: list[Any] = values(columns[0], used)
    winner = used[ranked.index(max(ranked) if function == "at_max" else min(ranked))]
    # Only the winner's other cell was read, and the rest may be blank.
    options = [cell_value(table, row, columns[1]) if row == winner else "" for row in used]
    return Reading("pick", 1 if function == "at_max" else -1, [*ranked, *options], rows, [winner])


def same_kind(first: object, second: object) -> bool:
    """`True == 1` in Python, but a truth is not a number."""
    return any(isinstance(first, kind) and isinstance(second, kind) for kind in (Decimal, str, bool, date))
