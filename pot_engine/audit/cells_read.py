"""The cells that an answer rests on, found from its graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pot_engine.runtime.data import Table, Value, column_letters
from pot_engine.runtime.graph import Aggregate, Graph
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.rows import from_runs
from pot_engine.solve.reread import rows_of


def cells_read(graph: Graph, tables: Sequence[Table]) -> dict[tuple[str, str], dict[int, Value]]:
    """Under each (sheet, column letters), the values by their row in the sheet, top to bottom.

    A filter reads its column in every row that it tests. Notes and unit titles count too.
    """
    rows = _rows_read(graph, tables)
    columns: dict[tuple[str, str], dict[int, Value]] = defaultdict(dict)
    for sheet, address, value in _notes_read(graph, tables, {number for number, _ in rows}):
        if letters := address.rstrip("0123456789"):
            columns[sheet, letters][int(address[len(letters) :])] = value
    for (number, index), among in rows.items():
        table, column = tables[number], tables[number].columns[index]
        lines, values = table.sheet_rows, column.values
        if among:
            columns[table.sheet, column_letters(column.sheet_column)] |= {
                lines[row]: values[row] for row in among
            }
    order = sorted(columns, key=lambda key: (key[0], len(key[1]), key[1]))
    return {key: {line: columns[key][line] for line in sorted(columns[key])} for key in order}


def _rows_read(graph: Graph, tables: Sequence[Table]) -> dict[tuple[int, int], set[int]]:
    """For each (table, column), by index."""
    rows: dict[tuple[int, int], set[int]] = defaultdict(set)
    tested = set()
    for node in graph.nodes:
        if aggregate := node.aggregate:
            tested |= {(aggregate.table, test.column, aggregate.scope) for test in aggregate.filters}
            passed = _passing(aggregate, graph, tables)
            for column in aggregate.columns or (() if aggregate.filters else (0,)):
                rows[aggregate.table, column].update(passed)
        elif node.ref and node.op != "figure":
            rows[node.ref[0], node.ref[2]].add(node.ref[1])
    for number, column, scope in tested:
        rows[number, column].update(from_runs(scope))
    return rows


def _passing(aggregate: Aggregate, graph: Graph, tables: Sequence[Table]) -> Sequence[int]:
    try:
        return rows_of(aggregate, graph.nodes, tables[aggregate.table])
    except Stop:  # Only a forged graph gets here, and the inputs check says so.
        return from_runs(aggregate.scope)


def _notes_read(graph: Graph, tables: Sequence[Table], used: set[int]) -> Iterator[tuple[str, str, Value]]:
    """The sheet, address and value of each figure read, and of the unit titles of the `used` tables."""
    for node in graph.nodes:
        if node.ref and node.op == "figure":
            table = tables[node.ref[0]]
            note = table.notes[node.ref[1]]
            figure = note.figures[node.ref[2]]
            yield (
                note.sheet or table.sheet,
                figure.cell or note.cell,
                figure.value if figure.cell else note.text,
            )
    for table in (tables[number] for number in sorted(used)):
        yield from ((n.sheet or table.sheet, n.cell, n.text) for n in table.notes if n.gives_units)
