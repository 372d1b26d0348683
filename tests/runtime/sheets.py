"""Small tables built by hand, so that the runtime's tests do not depend on the table stage."""

from datetime import date
from decimal import Decimal

from pot_engine.runtime.data import Column, Fault, Figure, Note, Table
from pot_engine.runtime.graph import Failure, Graph
from pot_engine.runtime.unit import Unit
from tests.support import run_unsandboxed


def column(name, position, values, unit="", units=None):
    typed = [Decimal(str(v)) if type(v) in (int, float) else v for v in values]
    kind = {Decimal: "number", str: "text", date: "date"}[type(typed[0])]
    own = {row: Unit.parse(text) for row, text in (units or {}).items()}
    return Column(name, kind, position, typed, Unit.parse(unit), own)


def table(shape, columns, **more):
    rows = len(columns[0].values)
    return Table("Sheet1", "A1", shape, tuple(columns), range(2, rows + 2), columns[0].values, 0, **more)


STATEMENT = table(
    "statement",
    [
        column(
            "Item", 1, ["Product", "Other", "Total revenue", "Wages", "Other", "Margin", "Shares", "Hours"]
        ),
        column(
            "2023",
            2,
            [800, 200, 1000, 300, 0, 0.25, 500, 40],
            "USD thousand",
            {5: "%", 6: "thousand shares", 7: "hours"},
        ),
        column(
            "2024",
            3,
            [900, 350, 1250, Fault("holds #REF!"), None, 0.28, 500, "n/a"],
            "USD thousand",
            {5: "%", 6: "thousand shares", 7: "hours"},
        ),
        column("Plan", 4, [1, 0.5, 1.5, 0.4, 0, None, None, None], "USD million"),
        column("Europe", 5, [10, 20, 30, 5, 0, None, None, None], "EUR thousand"),
    ],
    sections={0: ("Revenue",), 1: ("Revenue",), 2: ("Revenue",), 3: ("Costs",), 4: ("Costs",)},
    totals=frozenset({2}),
    notes=(Note("Tax rate: 21%", "A11", (Figure(Decimal("0.21"), Unit.parse("%"), "21%"),)),),
)

LEDGER = table(
    "ledger",
    [
        column("Doc", 1, ["A1", "A2", "A3", "A4", "A5", "Total"]),
        column(
            "Date",
            2,
            [date(2025, 1, 5), date(2025, 2, 1), date(2025, 3, 31), date(2025, 4, 1), date(2025, 4, 9), None],
        ),
        column("Category", 3, ["Freight", "Travel", "freight ", "Rent", "Travel", None]),
        column("Amount", 4, [100.10, 250, 49.90, 1200, 250, 1850], "USD"),
        column("Qty", 5, [2, None, 4, 1, None, None]),
        column("Billed", 6, [10, 20, 30, 40, 50, None], "USD", {1: "EUR", 4: "EUR"}),
    ],
    totals=frozenset({5}),
    hidden=frozenset({3}),
)


def run(program, *tables):
    graph = run_unsandboxed(program, tables)
    assert isinstance(graph, Graph), graph
    return graph


def value(program, *tables):
    graph = run(program, *tables)
    rows = [[graph.nodes[index].value for index in row] for row in graph.result]
    return rows if graph.kind == "table" else [row[0] for row in rows] if graph.kind == "list" else rows[0][0]


def reading(program, *tables):
    graph = run(program, *tables)
    node = graph.nodes[graph.result[0][0]]
    return node.value, str(node.unit)


def failure(program, *tables):
    outcome = run_unsandboxed(program, tables)
    assert isinstance(outcome, Failure), outcome
    return outcome
