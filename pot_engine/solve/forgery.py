"""The inputs check: a program may be a stranger's or a misled model's, and can say anything.

So the host reads each cell, label and figure again, and finds each aggregate's rows for itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal, localcontext
from functools import cached_property

from pot_engine.explain.answer import Check, as_text
from pot_engine.explain.wording import aggregate_label
from pot_engine.runtime.data import Table
from pot_engine.runtime.dates import period_of
from pot_engine.runtime.graph import Aggregate, Graph, Node, Scalar
from pot_engine.runtime.rows import name_cell, reduce_values
from pot_engine.runtime.unit import BARE, Unit, combine, is_currency
from pot_engine.runtime.view import BLANK_GROUP
from pot_engine.solve.reread import Forged, Reading, cell_value, leaf_value, read_aggregate, same_kind

INPUTS = "inputs"
_TOLERATED_DIGITS = 15


def check_inputs(graph: Graph, tables: Sequence[Table], *, precision: int = 50) -> Check:
    """Whether every value and unit that the graph took from the tables is really there."""
    inputs = [node for node in graph.nodes if node.op in ("cell", "label", "figure", "aggregate")]
    if not inputs:
        return Check(INPUTS, "not run", "The answer reads no cells.")
    verifier = _Verifier(graph, tables, precision)
    try:
        for node in inputs:
            verifier.verify(node)
    except Forged as error:
        return Check(INPUTS, "failed", str(error))
    return Check(INPUTS, "passed", "Each value and unit that the run read is in the sheet.")


class _Verifier:
    def __init__(self, graph: Graph, tables: Sequence[Table], precision: int) -> None:
        self._nodes, self._tables, self._precision = graph.nodes, tables, precision

    def verify(self, node: Node) -> None:
        if node.aggregate:
            self._aggregate(node, node.aggregate)
        elif node.op == "label":
            self._label(node)
        elif node.op == "figure" and node.ref:
            figure = self._tables[node.ref[0]].notes[node.ref[1]].figures[node.ref[2]]
            _require(node, f"The figure {figure.text} in the notes", figure.value, {figure.unit})
        else:
            value = leaf_value(node, self._tables)
            number, row, column = node.ref or (0, 0, 0)
            table = self._tables[number]
            unit = table.columns[column].unit_at(row) if isinstance(value, Decimal) else BARE
            _require(node, name_cell(table, row, column), value, {unit})

    def _label(self, node: Node) -> None:
        if node.ref:
            table, row, column = self._tables[node.ref[0]], *node.ref[1:]
            is_row_label = column == table.label_column and node.value == table.labels[row]
            value = table.labels[row] if is_row_label else cell_value(table, row, column)
            _require(node, name_cell(table, row, column), value, {BARE})
        elif node.value not in self._names or node.unit != BARE:
            raise Forged(f"The run used the label {as_text(node.value)!r}, which the table does not have.")

    @cached_property
    def _names(self) -> set[str]:
        """The names that stand in no one cell: sections, and the periods that dates are grouped by."""
        return {"", BLANK_GROUP, *(name for table in self._tables for name in _names_in(table))}

    def _aggregate(self, node: Node, aggregate: Aggregate) -> None:
        table = self._tables[aggregate.table]
        what = f"The {aggregate_label(table, aggregate)} in {table.range}"
        reading = read_aggregate(aggregate, self._nodes, self._tables)
        if len(reading.rows) != aggregate.count:
            raise Forged(f"{what} covers {len(reading.rows):,} rows, but the run said {aggregate.count:,}.")
        with localcontext(prec=self._precision):
            value = _worked_out(reading)
            if isinstance(value, Decimal) and isinstance(node.value, Decimal):
                slack = abs(value).scaleb(_TOLERATED_DIGITS - self._precision)
                value = node.value if abs(value - node.value) <= slack else value
        _require(node, what, value, _units(table, aggregate, reading, value))


def _names_in(table: Table) -> Iterator[str]:
    yield from table.labels
    yield from {heading for headings in table.sections.values() for heading in headings}
    for column in table.columns:
        months = {(day.year, day.month) for day in column.values if isinstance(day, date)}
        for year, month in months:
            yield from (period_of(date(year, month, 1), by)[2] for by in ("month", "quarter", "year"))


def _worked_out(reading: Reading) -> Scalar:
    values, half = reading.values, len(reading.values) // 2
    match reading.op:
        case "count":
            return Decimal(len(values))
        case "distinct":
            return Decimal(len(set(values)))
        case "as":
            return values[0]
        case "pick":
            return values[
                half + values.index(reduce_values("max" if reading.param > 0 else "min", values[:half]))
            ]
        case "sumproduct":
            numbers = [value for value in values if isinstance(value, Decimal)]
            if len(numbers) < len(values):
                raise Forged("The run multiplied cells that are not numbers.")
            return sum((a * b for a, b in zip(numbers[:half], numbers[half:], strict=True)), Decimal(0))
    result: Scalar = reduce_values(reading.op, values or [Decimal(0)])
    return result


def _units(table: Table, aggregate: Aggregate, reading: Reading, value: Scalar) -> set[Unit]:
    """The units that the aggregate may have."""
    if reading.op in ("count", "distinct") or not isinstance(value, Decimal):
        return {BARE}
    last = table.columns[aggregate.columns[-1]]
    if not reading.used:
        return {BARE, last.unit, *last.units.values()}
    found = [{table.columns[c].unit_at(row) for row in reading.used} for c in aggregate.columns]
    if any(len(units) > 1 for units in found):
        raise Forged(f"The run made one figure of rows of {last.name} that are in different units.")
    if reading.op != "sumproduct":
        return found[-1]
    (a,), (b,) = found
    dimensions = combine(a.dimensions, b.dimensions)
    money = tuple(item for item in dimensions if is_currency(item[0]))
    style = a.style if a.style == b.style else ""
    return {Unit(kept, a.scale + b.scale, style) for kept in (dimensions, money or dimensions)}


def _require(node: Node, what: str, value: Scalar, units: set[Unit]) -> None:
    if not same_kind(node.value, value) or node.value != value:
        raise Forged(f"{what} is {as_text(value)[:80]}, but the run used {as_text(node.value)[:80]}.")
    if node.unit not in units:
        real, claimed = (str(unit) or "no unit" for unit in (max(units, key=str), node.unit))
        raise Forged(f"{what} is in {real}, but the run used {claimed}.")
