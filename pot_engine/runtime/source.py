"""A source is one table as a run reads it: its cells, labels and figures become nodes here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from pot_engine.runtime.data import Fault, Table
from pot_engine.runtime.lookup import find_column, index_labels
from pot_engine.runtime.quantity import Quantity
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.rows import unusable
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.unit import BARE
from pot_engine.runtime.values import present


@dataclass(frozen=True, slots=True)
class Test:
    """The live form of `graph.Filter`."""

    column: int
    op: str
    operands: tuple[Traced, ...]


@dataclass(frozen=True, slots=True)
class Selection:
    """The live form of `graph.Aggregate`. `rows` are those of `scope` that passed the `tests`."""

    table: int
    function: str
    columns: tuple[int, ...]
    scope: Sequence[int]
    tests: tuple[Test, ...]
    rows: Sequence[int]


class Source:
    def __init__(self, index: int, table: Table) -> None:
        self.index = index
        self.table = table
        self._columns: dict[str, int] = {}

    @cached_property
    def label_index(self) -> dict[str, list[int]]:
        return index_labels(self.table)

    def column(self, name: object) -> int:
        text = as_name(name)
        if text not in self._columns:
            self._columns[text] = find_column(self.table, text)
        return self._columns[text]

    def node(self, row: int, column: int) -> Traced:
        """A cell's node. A blank or faulty cell stops the run."""
        data = self.table.columns[column]
        value = data.values[row]
        if value is None or isinstance(value, Fault):
            raise unusable(self.table, row, column)
        if row in self.table.hidden:
            self.note_hidden([row])
        if isinstance(value, Decimal):
            return Quantity("cell", value, data.unit_at(row), (), (self.index, row, column))
        return Traced("cell", value, BARE, (), (self.index, row, column))

    def cell(self, row: int, column: int) -> Any:
        return present(self.node(row, column))

    def label(self, row: int) -> Any:
        column, label = self.table.label_column, self.table.labels[row]
        if column is not None and self.table.columns[column].values[row] == label:
            return self.cell(row, column)
        return self.name(label, None if column is None else (row, column))

    def name(self, text: str | date | Decimal, cell: tuple[int, int] | None = None) -> Any:
        """The name of a row or group."""
        return present(Traced("label", text, BARE, (), cell and (self.index, *cell)))

    def figure(self, note: int, position: int) -> Quantity:
        notes = self.table.notes
        if not (0 <= note < len(notes) and 0 <= position < len(notes[note].figures)):
            raise Stop("label", f"The table's note {note} has no figure {position}. Both count from 0.")
        figure = notes[note].figures[position]
        return Quantity("figure", figure.value, figure.unit, (), (self.index, note, position))

    def describe(self, test: Test) -> str:
        op = {"in": "=", "not in": "other than"}.get(test.op, test.op)
        return (
            f"{self.table.columns[test.column].name} {op} {' or '.join(str(n.value) for n in test.operands)}"
        )

    def note_hidden(self, rows: Sequence[int]) -> None:
        hidden = [str(self.table.sheet_rows[row]) for row in rows if row in self.table.hidden]
        if len(hidden) == 1:
            RECORDER.get().note(f"Hidden row {hidden[0]} is included.")
        elif hidden:
            which = f"Hidden rows {', '.join(hidden)}" if len(hidden) <= 5 else f"{len(hidden):,} hidden rows"
            RECORDER.get().note(f"{which} are included.")


def as_name(name: object) -> str:
    """A label as text. A year may come as a number."""
    if isinstance(name, str):
        return str.__str__(name)
    if isinstance(name, Quantity | int | date):
        return str.__str__(str(name))
    raise TypeError(f"a label or column name must be text, not {type(name).__name__}")
