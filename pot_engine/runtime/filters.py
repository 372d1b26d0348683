"""Turn a program's `where(column, op, value)` into tests on plain values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from pot_engine.runtime.algebra import common_unit
from pot_engine.runtime.data import Fault
from pot_engine.runtime.lookup import missing
from pot_engine.runtime.quantity import Quantity, rescale
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import FILTER_OPS, ORDERINGS, comparable, different
from pot_engine.runtime.source import Source, Test
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.values import node_of


def make_tests(source: Source, rows: Sequence[int], column: int, op: str, value: Any) -> list[Test]:
    if op == "between":
        low, high = (_operand(source, rows, column, end) for end in value)
        _require_overlap(source, column, low.value, high.value)
        return [Test(column, ">=", (low,)), Test(column, "<=", (high,))]
    several = op in ("in", "not in") and isinstance(value, Iterable) and not isinstance(value, str)
    op = {"==": "in", "=": "in", "!=": "not in"}.get(op, op)
    if op not in FILTER_OPS:
        raise ValueError(f"{op!r} is not a filter: use ==, !=, between, {', '.join(FILTER_OPS)}")
    if op.endswith("contains"):
        operands: tuple[Traced, ...] = (node_of(value if isinstance(value, str) else str(value)),)
    else:
        operands = tuple(_operand(source, rows, column, item) for item in (value if several else [value]))
    if not operands:
        raise ValueError(f"the filter {op!r} needs at least one value")
    if op not in ORDERINGS:
        _require_present(source, column, op, operands)
    elif isinstance(operands[0].value, str):
        raise TypeError(f"{source.table.columns[column].name!r} holds text, so {op} cannot test it")
    return [Test(column, op, operands)]


def _operand(source: Source, rows: Sequence[int], column: int, value: object) -> Traced:
    """The value as a node of the column's kind and scale."""
    data, node = source.table.columns[column], node_of(value)
    if isinstance(node.value, str) and data.kind in ("date", "number"):
        try:
            text = node.value
            node = (
                Traced("const", date.fromisoformat(text))
                if data.kind == "date"
                else Quantity("const", Decimal(text))
            )
        except (ValueError, InvalidOperation):
            return node
    if data.kind == "date" and not isinstance(node.value, date):
        raise TypeError(f"{data.name!r} holds dates: filter with date(2025, 3, 15), or between period(2025)")
    if data.kind != "number" or not isinstance(node, Quantity):
        return node
    numbers = (row for row in rows if isinstance(data.values[row], Decimal))
    examples = (
        {data.unit_at(row): row for row in numbers}
        if data.units
        else dict(zip([data.unit], numbers, strict=False))
    )
    cells = [Quantity("cell", 1, unit, (), (source.index, row, column)) for unit, row in examples.items()]
    for cell in cells:
        common_unit(cell, node)
    if len({unit.scale for unit in examples}) > 1:
        raise Stop(
            "unit", f"The rows of {data.name!r} are in different scales, so one limit cannot filter them."
        )
    return rescale(node, cells[0].unit.scale) if cells else node


def _require_present(source: Source, column: int, op: str, operands: tuple[Traced, ...]) -> None:
    """A value that occurs nowhere is most likely misspelt, and would silently match nothing."""
    data = source.table.columns[column]
    values = [value for value in different(data.values) if value is not None and not isinstance(value, Fault)]
    known = {comparable(value) for value in values}
    for operand in operands:
        wanted = comparable(operand.value)
        if op.endswith("contains"):
            found = any(wanted in str(value) for value in known)
        elif data.kind == "number" and operand.value == 0:
            found = True  # zero is no misspelling
        else:
            found = wanted in known or str(wanted) in map(str, known)
        if not found:
            text = str(operand.value)
            raise missing(
                f"{text!r} occurs nowhere in {data.name!r}.", text, [str(value) for value in values]
            )


def _require_overlap(source: Source, column: int, low: object, high: object) -> None:
    """A period that the table does not reach has no total: it does not have a total of zero."""
    data = source.table.columns[column]
    if isinstance(low, date) and isinstance(high, date):
        days = {comparable(value) for value in different(data.values) if isinstance(value, date)}
        if low > high:
            raise Stop("label", f"The period from {low} to {high} ends before it starts.")
        if days and (high < min(days) or low > max(days)):
            raise Stop(
                "label",
                f"{data.name!r} runs from {min(days)} to {max(days)}, so it has nothing for {low} to {high}.",
            )
