"""The request that crosses into the sandbox, as JSON. Only what a program computes with is sent."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NoReturn

from pot_engine.runtime.data import Column, Fault, Figure, Note, Table, Value
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import from_runs, to_runs
from pot_engine.runtime.unit import BARE, Unit

MAX_REPLY = 16_000_000
MAX_NODES = 200_000
MAX_TEXT = 32_767

# For each kind of column: the type of its usual values, and how they are read back from text.
_KINDS: dict[str, tuple[type, Callable[[str], Value]]] = {
    "number": (Decimal, Decimal),
    "text": (str, str),
    "date": (date, date.fromisoformat),
    "bool": (bool, "True".__eq__),
}


@dataclass(frozen=True)
class Request:
    program: str
    tables: tuple[Table, ...]
    today: date
    precision: int
    modules: tuple[str, ...]


def encode_value(value: Value | int) -> str | bool | None:
    """A boolean or blank as itself, and anything else as text behind a letter for its type."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return "t" + value
    if isinstance(value, date):
        return f"d{value.date() if isinstance(value, datetime) else value}"
    return "f" + value.why if isinstance(value, Fault) else f"n{value}"


def decode_value(data: str | bool | None) -> Value:
    if not isinstance(data, str):
        return data
    readers: dict[str, Callable[[str], Value]] = {"t": str, "d": date.fromisoformat, "f": Fault, "n": Decimal}
    return readers[data[0]](data[1:])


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
    columns: Callable[[int, int], bool] | None = None,
) -> str:
    """`columns(table, column)` says whether to send a column's values. Using one that was not sent fails."""
    encoded = [
        _encode_table(table, [columns is None or columns(index, n) for n in range(len(table.columns))])
        for index, table in enumerate(tables)
    ]
    return json.dumps([program, encoded, today.isoformat(), precision, list(modules)], separators=(",", ":"))


def _encode_table(table: Table, send: list[bool]) -> dict[str, object]:
    label = table.label_column
    units: dict[Unit, int] = {}
    columns = [_encode_column(column, units, sent) for column, sent in zip(table.columns, send, strict=True)]
    figures = [
        [
            [str(figure.value), units.setdefault(figure.unit, len(units)), figure.text]
            for figure in note.figures
        ]
        for note in table.notes
    ]
    same_labels = label is not None and table.labels == table.columns[label].values
    return {
        "columns": columns,
        "figures": figures,
        "units": [encode_unit(unit) for unit in units],
        "shape": table.shape,
        "sheet_rows": to_runs(table.sheet_rows),
        "labels": None if same_labels else list(table.labels),
        "label_column": label,
        "sections": list(table.sections.items()),
        "totals": sorted(table.totals),
        "hidden": sorted(table.hidden),
    }


def _encode_column(column: Column, units: dict[Unit, int], send: bool) -> dict[str, object]:
    encoded: dict[str, object] = {
        "header": [column.name, column.kind, column.sheet_column, column.parts],
        "unit": units.setdefault(column.unit, len(units)),
    }
    if send:
        usual = _KINDS[column.kind][0]
        encoded["values"] = [str(value) if type(value) is usual else None for value in column.values]
        encoded["strays"] = [
            [row, encode_value(value)]
            for row, value in enumerate(column.values)
            if type(value) is not usual and value is not None
        ]
        encoded["units"] = [[row, units.setdefault(unit, len(units))] for row, unit in column.units.items()]
    return encoded


class _Unsent(Sequence[Any]):
    def __getitem__(self, _: object) -> NoReturn:
        raise Stop("unsent", "The program used a column that was not sent.")

    def __len__(self) -> int:
        return self[0]


def decode_request(text: str) -> Request:
    program, tables, today, precision, modules = json.loads(text)
    return Request(
        program, tuple(map(_decode_table, tables)), date.fromisoformat(today), precision, tuple(modules)
    )


def _decode_table(data: dict[str, Any]) -> Table:
    units = [decode_unit(unit) for unit in data["units"]]
    columns = tuple(_decode_column(column, units) for column in data["columns"])
    labels: Any = columns[data["label_column"]].values if data["labels"] is None else data["labels"]
    return Table(
        sheet="",
        range="",
        shape=data["shape"],
        columns=columns,
        sheet_rows=from_runs(data["sheet_rows"]),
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


def _decode_column(data: dict[str, Any], units: list[Unit]) -> Column:
    name, kind, sheet_column, parts = data["header"]
    values: Sequence[Value] = _Unsent()
    if "values" in data:
        read = _KINDS[kind][1]
        values = [None if text is None else read(text) for text in data.pop("values")]
        for row, stray in data["strays"]:
            values[row] = decode_value(stray)
    own_units = {row: units[unit] for row, unit in data.get("units", ())}
    return Column(name, kind, sheet_column, values, units[data["unit"]], own_units, parts=tuple(parts))
