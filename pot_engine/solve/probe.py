"""Find out whether a result really depends on cells, by running its program on altered ones.

`revenue * 0` reads a cell, yet no edit moves it. The alterations are seeded, so a verdict repeats.
"""

from __future__ import annotations

import ast
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from pot_engine.runtime.data import Table, Value
from pot_engine.runtime.graph import Failure, Graph, Scalar

Run = Callable[[str, Sequence[Table]], Graph | Failure]
Change = Callable[[Decimal], Decimal]


def depends_on_cells(program: str, graph: Graph, tables: Sequence[Table], run: Run) -> bool:
    results = [graph.nodes[row[-1]] for row in graph.result]
    if results and all(node.op in ("cell", "figure", "aggregate") for node in results):
        return True
    if len(results) == 1 and _asks_for_any_row(program):
        return True
    program, before = _without_assertions(program), _values(graph)
    for altered in zip(*map(_alterations, tables), strict=True):
        outcome = run(program, altered)
        if isinstance(outcome, Graph) and _differ(_values(outcome), before):
            return True
    return False


def _asks_for_any_row(program: str) -> bool:
    """Whether there is such a row turns on the cells, though a random edit seldom adds or removes one."""
    match ast.parse(program).body[-1]:
        case ast.Assign(
            value=ast.Compare(
                ast.Call(ast.Attribute(attr="count"), []), [ast.Gt() | ast.Eq()], [ast.Constant(0)]
            )
        ):
            return True
    return False


def _values(graph: Graph) -> list[Scalar]:
    """The figures asked for. A table's labels say nothing of whether its figures are constants."""
    return [graph.nodes[row[-1]].value for row in graph.result]


def _differ(after: list[Scalar], before: list[Scalar]) -> bool:
    """By more than the rounding error of, say, `x / 3 * 3 / x`."""
    return len(after) != len(before) or any(
        abs(a - b) > abs(b) * Decimal("1e-15")
        if isinstance(a, Decimal) and isinstance(b, Decimal)
        else a != b
        for a, b in zip(after, before, strict=True)
    )


def _without_assertions(program: str) -> str:
    """Altered cells no longer foot, and an `assert` that they do would hide the result."""

    class Remover(ast.NodeTransformer):
        def visit_Assert(self, node: ast.Assert) -> ast.stmt:
            return ast.Pass()

    return ast.unparse(Remover().visit(ast.parse(program))) if "assert" in program else program


def _alterations(table: Table) -> Iterator[Table]:
    """From gentle to wild. Gentle ones keep a sheet sensible; wild ones flip comparisons."""
    chance = random.Random(0)

    def wild(value: Decimal) -> Decimal:
        return (value + 1) * chance.randint(1, 9) * Decimal(10) ** chance.randint(-3, 3)

    yield _with_numbers(table, lambda value: (value or Decimal(1)) * chance.randint(101, 140) / 100)
    yield _with_rows_mixed(table, chance)
    yield _with_numbers(table, lambda value: value * 3)
    for constant in (1, 0):
        yield _with_numbers(table, lambda _, constant=constant: Decimal(constant))  # type: ignore[misc]
    for first in (0, 1):
        yield replace(table, totals=table.totals | set(range(first, len(table), 2)))
    yield _with_numbers(table, lambda value: -value)
    for _ in range(8):
        yield _with_numbers(table, wild)
    yield _with_numbers(table, lambda value: value * 10**6)
    yield _with_numbers(table, lambda value: value / 10**6)
    # "Did it grow every year?" turns only if all the figures line up, which chance will not do.
    for start, step in ((1, 1), (10**9, -1)):
        steps = map(Decimal, count(start, step))
        yield _with_numbers(table, lambda _, steps=steps: next(steps))  # type: ignore[misc]


def _with_numbers(table: Table, change: Change) -> Table:
    def changed(values: Sequence[Value]) -> list[Value]:
        return [
            change(value) if isinstance(value, Decimal) and not _is_year(value) else value for value in values
        ]

    notes = tuple(
        replace(note, figures=tuple(replace(figure, value=change(figure.value)) for figure in note.figures))
        for note in table.notes
    )
    columns = tuple(replace(column, values=changed(column.values)) for column in table.columns)
    return replace(table, columns=columns, notes=notes)


def _is_year(value: Decimal) -> bool:
    """A year is more often a filter's key than a figure, and a filter must still find it."""
    return 1990 <= value <= 2100 and value == int(value)


def _with_rows_mixed(table: Table, chance: random.Random) -> Table:
    """Half of the cells take another row's value, and dates move, so that filters find other rows."""

    def mixed(values: Sequence[Value]) -> list[Value]:
        drawn = [
            (chance.choice(values) or value) if value and chance.random() < 0.5 else value for value in values
        ]
        return [_moved(value, chance) for value in drawn]

    columns = tuple(
        column if index == table.label_column else replace(column, values=mixed(column.values))
        for index, column in enumerate(table.columns)
    )
    return replace(table, columns=columns)


def _moved(value: Value, chance: random.Random) -> Value:
    if isinstance(value, date) and value.year < 9999:
        return value + timedelta(chance.randint(1, 40))
    return value + chance.randint(0, 1) if isinstance(value, Decimal) else value
