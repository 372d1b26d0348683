"""Small sheets for tests, each as the grid that Excel holds and the table that a program sees."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pot_engine.explain import explain
from pot_engine.runtime.data import Column, Fault, Table, column_letters
from pot_engine.runtime.graph import Graph
from pot_engine.runtime.unit import Unit
from pot_engine.workbook.grid import PLAIN, Area, Grid
from tests.support import run_unsandboxed


class Typed(NamedTuple):
    """A cell that the sheet holds as `raw`, and that reads as `value`."""

    raw: object
    value: object


@dataclass
class Sheet:
    grid: Grid
    table: Table

    @property
    def grids(self):
        return {self.grid.sheet: self.grid}

    def run(self, program):
        graph = run_unsandboxed(program, [self.table])
        assert isinstance(graph, Graph), graph
        return graph

    def answer(self, program, home=None):
        return explain(self.run(program), [self.table], home_sheet=home or self.table.sheet)


def exact(value):
    return Decimal(str(value)) if type(value) in (int, float) else value


def sheet(header, *rows, units=None, row_units=None, name="Data", totals=(), shape="ledger", **more):
    """The header is in row 1. A row that is None is a spacer, and `totals` are labels."""
    body = [(line, row) for line, row in enumerate(rows, 2) if row]
    columns = []
    for index, heading in enumerate(header):
        cells = [row[index] for _, row in body]
        values = [exact(cell.value if isinstance(cell, Typed) else cell) for cell in cells]
        first = next(value for value in values if value is not None)
        kind = (
            "date" if isinstance(first, date) else {Decimal: "number", bool: "bool"}.get(type(first), "text")
        )
        texts = {row: str(cell.raw) for row, cell in enumerate(cells) if isinstance(cell, Typed)}
        texts = {row: text for row, text in texts.items() if not isinstance(values[row], Fault)}
        unit = Unit.parse((units or {}).get(heading, ""))
        own = {
            n: Unit.parse(row_units[row[0]]) for n, (_, row) in enumerate(body) if row[0] in (row_units or {})
        }
        columns.append(Column(heading, kind, index + 1, values, unit, own if kind == "number" else {}, texts))
    labels = [str(value) for value in columns[0].values]
    table = Table(
        name,
        f"A1:{column_letters(len(header))}{len(rows) + 1}",
        shape,
        tuple(columns),
        [line for line, _ in body],
        labels,
        0,
        totals=frozenset(row for row, label in enumerate(labels) if label in totals),
        **more,
    )
    lines = [header, *(row or [None] * len(header) for row in rows)]
    raw = [[exact(c.raw if isinstance(c, Typed) else c) for c in cells] for cells in zip(*lines, strict=True)]
    area = Area(1, 1, len(lines), len(header))
    return Sheet(Grid(name, area, raw, [[PLAIN] * len(lines)] * len(header)), table)


def statement(**more):
    return sheet(
        ["Item", "2023", "2024"],
        ["Product", 400_000, 450_500],
        ["Services", 70_000, 79_256],
        ["Total revenue", 470_000, 529_756],
        None,
        ["Salaries", 210_000, 230_000],
        ["Rent", 40_000, 39_000],
        ["Net income", 58_700, 62_655],
        units={"2023": "USD thousand", "2024": "USD thousand"},
        totals=("Total revenue", "Net income"),
        shape="statement",
        **more,
    )


LEDGER_HEADER = ["Ref", "Date", "Category", "Region", "Qty", "Amount"]
LEDGER_ROWS = [
    ["a", date(2025, 1, 5), "Freight", "East", 2, 120.5],
    ["b", date(2025, 1, 31), "Rent", "West", 1, 900],
    ["c", date(2025, 2, 14), "freight", "West", 5, -30.25],
    ["d", date(2025, 3, 31), "Air freight", "East", 3, 410],
    ["e", date(2025, 4, 1), "Freight", "North", 4, 75],
    ["f", date(2025, 5, 20), "Rent", "East", 7, 905],
]


def ledger(rows=LEDGER_ROWS, **more):
    return sheet(LEDGER_HEADER, *rows, units={"Amount": "USD"}, **more)
