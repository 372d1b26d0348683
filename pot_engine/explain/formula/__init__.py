"""The Excel formula that gives the same answer, read off the graph.

A formula is whole or absent. It uses only functions that Excel 2007 has, under their English names,
and needs neither dynamic arrays nor Ctrl+Shift+Enter. It is *live* if it stays right after any edit
of values, and otherwise only *ties today*, which a note says.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pot_engine.explain.formula.expr import Expr, NoFormula, shifted
from pot_engine.explain.formula.writer import Writer
from pot_engine.explain.places import Places
from pot_engine.runtime.graph import Graph

_MOST_FORMULAS = 1_000
_BRANCHED = "the program chose its way by looking at the cells"


@dataclass(frozen=True, slots=True)
class Formulas:
    """A formula or None for each row of a result. `is_live` needs every row to have a live one."""

    texts: tuple[str | None, ...]
    is_live: bool
    notes: tuple[str, ...]


def formulas(graph: Graph, places: Places, roots: Sequence[tuple[int, int]]) -> Formulas:
    """Each root is a node, and the power of ten that brings it to the scale of the answer."""
    writer = Writer(graph.nodes, places)
    written: list[Expr | None] = []
    absent = ""
    for index, shift in roots:
        try:
            if len(written) >= _MOST_FORMULAS:
                raise NoFormula(f"only the first {_MOST_FORMULAS:,} rows get one")
            expr = shifted(writer.formula(index), shift).tied(_BRANCHED if graph.branched else "")
            is_opaque = graph.nodes[index].op in ("plain", "label") or (expr.stale and places.tables)
            if is_opaque and not expr.reads_cells:
                raise NoFormula("it would only repeat the answer")
            written.append(expr)
        except NoFormula as error:
            written.append(None)
            absent = absent or str(error)
    stale = next((expr.stale for expr in written if expr and expr.stale), "")
    notes = []
    if absent:
        notes.append(f"{'Some rows have' if any(written) else 'There is'} no Excel formula: {absent}.")
    if stale:
        notes.append(f"The formula ties today, but may not after an edit: {stale}.")
    texts = tuple(f"={expr.text}" if expr else None for expr in written)
    return Formulas(texts, bool(written) and not absent and not stale, tuple(notes))
