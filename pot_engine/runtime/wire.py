"""The request that crosses into the sandbox. Only what a program computes with is sent.

It is lines of JSON: the program and the tables' outlines, and then a line for each column's values.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import accumulate
from typing import Any

from pot_engine.runtime.data import Column, Figure, Note, Table
from pot_engine.runtime.packed import Packed, pack
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import from_runs, to_runs
from pot_engine.runtime.unit import BARE, Unit

MAX_REPLY = 16_000_000
MAX_NODES = 200_000
MAX_TEXT = 32_767

# Whether to send the values of (table, column). The labels are asked for as the table's `label_column`.
ColumnTest = Callable[[int, int | None], bool]


@dataclass(frozen=True)
class Request:
    program: str
    tables: tuple[Table, ...]
    today: date
    precision: int
    modules: tuple[str, ...]


def encode_unit(unit: Unit) -> list[object]:
    return [unit.dimensions, unit.scale, unit.style]


def decode_unit(data: Sequence[Any]) -> Unit:
    unit = Unit(tuple((name, power) for name, power in data[0]), data[1], data[2])
    return BARE if unit == BARE else unit


def encode_request(
    program: str,
    tables: Sequence[Table],
    *,
    today: date,
    precision: int,
    modules: Sequence[str],
    columns: ColumnTest | None = None,
) -> str:
    """Without `columns`, all are sent. A program that uses one that was not sent fails as `unsent`."""
    lines: list[str] = []
    outlines = [
        _encode_table(table, partial(columns or (lambda *_: True), index), lines)
        for index, table in enumerate(tables)
    ]
    head = [program, outlines, today.isoformat(), precision, list(modules), list(map(len, lines))]
    return "\n".join([json.dumps(head, separators=(",", ":")), *lines])


def _encode_table(table: Table, send: Callable[[int | None], bool], lines: list[str]) -> dict[str, object]:
    units: dict[Unit, int] = {}
    columns = [
        _encode_column(column, units, lines if send(index) else None)
        for index, column in enumerate(table.columns)
    ]
    figures = [
        [
            [str(figure.value), units.setdefault(figure.unit, len(units)), figure.text]
            for figure in note.figures
        ]
        for note in table.notes
    ]
    return {
        "columns": columns,
        "figures": figures,
        "units": [encode_unit(unit) for unit in units],
        "shape": table.shape,
        "sheet_rows": to_runs(table.sheet_rows),
        "labels": _encode_labels(table, columns, lines) if send(table.label_column) else None,
        "label_column": table.label_column,
        "sections": list(table.sections.items()),
        "totals": sorted(table.totals),
        "hidden": sorted(table.hidden),
    }


def _encode_labels(table: Table, columns: list[dict[str, object]], lines: list[str]) -> object:
    """The number of their line, which is their column's own unless they were tidied."""
    label = table.label_column
    if (
        label is not None
        and table.columns[label].kind == "text"
        and table.labels == table.columns[label].values
    ):
        return columns[label]["line"]
    lines.append(pack(Column("", "text", 0, table.labels)))
    return len(lines) - 1


def _encode_column(column: Column, units: dict[Unit, int], lines: list[str] | None) -> dict[str, object]:
    encoded: dict[str, object] = {
        "header": [column.name, column.kind, column.sheet_column, column.parts],
        "unit": units.setdefault(column.unit, len(units)),
    }
    if lines is not None:
        encoded["line"] = len(lines)
        lines.append(column.once(pack))
        encoded["units"] = [[row, units.setdefault(unit, len(units))] for row, unit in column.units.items()]
    return encoded


def decode_request(text: str) -> Request:
    head = text[: text.index("\n")] if "\n" in text else text
    program, outlines, today, precision, modules, lengths = json.loads(head)
    ends = list(accumulate((length + 1 for length in lengths), initial=len(head)))

    def line(number: int | None) -> str:
        if number is None:
            raise Stop("unsent", "The program used a column that was not sent.")
        return text[ends[number] + 1 : ends[number + 1]]

    tables = tuple(_decode_table(outline, line) for outline in outlines)
    return Request(program, tables, date.fromisoformat(today), precision, tuple(modules))


def _decode_table(data: dict[str, Any], line: Callable[[int | None], str]) -> Table:
    units, rows = [decode_unit(unit) for unit in data["units"]], from_runs(data["sheet_rows"])
    columns = tuple(
        _decode_column(column, units, partial(line, column.get("line")), len(rows))
        for column in data["columns"]
    )
    labels: Any = Packed(partial(line, data["labels"]), "text", len(rows))
    return Table(
        sheet="",
        range="",
        shape=data["shape"],
        columns=columns,
        sheet_rows=rows,
        labels=labels,
        label_column=data["label_column"],
        sections={row: tuple(headings) for row, headings in data["sections"]},
        totals=frozenset(data["totals"]),
        hidden=frozenset(data["hidden"]),
        notes=tuple(
            Note(
                "", figures=tuple(Figure(Decimal(value), units[unit], text) for value, unit, text in figures)
            )
            for figures in data["figures"]
        ),
    )


def _decode_column(data: dict[str, Any], units: list[Unit], line: Callable[[], str], rows: int) -> Column:
    name, kind, sheet_column, parts = data["header"]
    values = Packed(line, kind, rows)
    own_units = {row: units[unit] for row, unit in data.get("units", ())}
    return Column(name, kind, sheet_column, values, units[data["unit"]], own_units, parts=tuple(parts))
