"""From a finished run to its answer: the value, its unit and reading, the trace and the formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.explain.answer import NO_UNIT, Answer, AnswerUnit, AnswerValue
from pot_engine.explain.display import EXACT, display
from pot_engine.explain.formula import formulas
from pot_engine.explain.places import Places
from pot_engine.explain.trace import trace
from pot_engine.explain.walk import settled, tidy
from pot_engine.explain.wording import listed
from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Graph, Scalar
from pot_engine.runtime.unit import SCALES, Dimensions


@dataclass(frozen=True, slots=True)
class Item:
    """One value of a result: that of node `index`, times 10 ** `shift`."""

    index: int
    shift: int
    value: Scalar
    unit: AnswerUnit


def explain(graph: Graph, tables: Sequence[Table], *, home_sheet: str, precision: int = 50) -> Answer:
    """The `ok` answer that a graph stands for. Cells that are not on `home_sheet` carry their sheet's name.

    `precision` is the number of digits that the program ran with.
    """
    places = Places(tables, home_sheet)
    rows = result_items(graph, precision)
    units = [row[-1].unit for row in rows]
    is_uniform = len(set(units)) <= 1
    written = formulas(graph, places, [(row[-1].index, row[-1].shift) for row in rows])
    is_many = graph.kind in ("list", "table")
    return Answer(
        "ok",
        kind=graph.kind,
        value=_value(graph, rows),
        display=listed([_reading(row) for row in rows], "; ") if rows else "None",
        unit=units[0] if units and is_uniform else NO_UNIT,
        units=() if is_uniform else tuple(units),
        columns=graph.columns,
        trace=trace(graph, places, precision),
        sheet=home_sheet,
        formula=written.texts[0] if len(rows) == 1 else None,
        formulas=written.texts if is_many else (),
        formula_is_live=written.is_live,
        notes=(*graph.notes, *written.notes),
    )


def result_items(graph: Graph, precision: int = 50) -> list[list[Item]]:
    """The result's rows. Down a column, numbers of like units share the smallest of their scales."""
    scales: dict[tuple[int, Dimensions, str], int] = {}
    for row in graph.result:
        for column, index in enumerate(row):
            unit = graph.nodes[index].unit
            scale = unit.scale if unit.scale in SCALES else 0
            key = (column, unit.dimensions, unit.style)
            if isinstance(graph.nodes[index].value, Decimal):
                scales[key] = min(scale, scales.get(key, scale))

    def item(column: int, index: int) -> Item:
        value, unit = settled(graph.nodes, index, precision), graph.nodes[index].unit
        if not isinstance(value, Decimal):
            return Item(index, 0, value, NO_UNIT)
        scale = scales[column, unit.dimensions, unit.style]
        shift = unit.scale - scale
        return Item(index, shift, tidy(EXACT.scaleb(value, shift)), AnswerUnit.of(unit.with_scale(scale)))

    return [[item(column, index) for column, index in enumerate(row)] for row in graph.result]


def _value(graph: Graph, rows: list[list[Item]]) -> AnswerValue:
    if graph.kind == "table":
        return tuple(tuple(item.value for item in row) for row in rows)
    return tuple(row[0].value for row in rows) if graph.kind == "list" else rows[0][0].value


def _reading(row: list[Item]) -> str:
    first, *rest = (display(item.value, item.unit) for item in row)
    return f"{first}: {', '.join(rest)}" if rest else first
