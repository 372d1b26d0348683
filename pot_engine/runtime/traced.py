"""A traced value remembers the operation that made it. Together they are the run's graph."""

from __future__ import annotations

from typing import Any

from pot_engine.runtime.recorder import RECORDER
from pot_engine.runtime.rows import name_cell
from pot_engine.runtime.unit import BARE, Unit

# Arithmetic on literals alone is forgotten past this depth, so that a long loop stays small.
MAX_LITERAL_DEPTH = 150
SOURCES = frozenset({"cell", "label", "figure", "aggregate"})


class Traced:
    """The live form of `graph.Node`. `extra` is its `param`, `ref` or aggregate, as `op` requires."""

    __slots__ = ("args", "depth", "extra", "from_cells", "op", "unit", "value", "variable")

    def __init__(
        self, op: str, value: Any, unit: Unit = BARE, args: tuple[Traced, ...] = (), extra: Any = None
    ) -> None:
        from_cells, depth = op in SOURCES, 0
        for arg in args:
            if arg.from_cells:
                from_cells = True
                break
            if arg.depth >= depth:
                depth = arg.depth + 1
        if depth > MAX_LITERAL_DEPTH and not from_cells:
            op, args, extra, depth = "plain", (), None, 0
        self.op = op
        self.value = value
        self.unit = unit
        self.args = args
        self.extra = extra
        self.from_cells: bool = from_cells
        self.depth: int = depth
        self.variable = ""


def origin(node: Traced) -> str:
    """Name a value for a message, by a cell that it came from if there is one."""
    source = node
    while source.op not in SOURCES and source.from_cells:
        source = next(arg for arg in source.args if arg.from_cells)
    tables = RECORDER.get().tables
    if source.op == "aggregate":
        spec = source.extra
        table = tables[spec.table]
        if not spec.columns:
            return "a count of rows"
        rows, column = spec.rows or [0], spec.columns[-1]
        first, last = table.address(rows[0], column), table.address(rows[-1], column)
        return f"{table.columns[column].name} ({first if first == last else f'{first}:{last}'})"
    if source.op == "figure":
        table_index, note, figure = source.extra
        return f"{tables[table_index].notes[note].figures[figure].text} in the notes"
    if source.op in SOURCES and source.extra:
        table_index, row, column = source.extra
        return name_cell(tables[table_index], row, column)
    return node.variable or str(node.value)
