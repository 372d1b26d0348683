"""A table's shape is all that a program may take for granted: headers, units and a statement's rows.

Values, addresses and a ledger's length are no part of it. A program that meets another shape may
still run, and give a wrong figure, as when a new cost line is missing from the sum that it wrote out.
"""

from __future__ import annotations

from collections.abc import Sequence

from pot_engine.runtime.data import Table, fold
from pot_engine.runtime.graph import Graph

# Raise it in a release that gives some unchanged sheet another shape.
SHAPE_VERSION = 2

_MOST_CHOICES = 500
_MOST_NAMED = 4


def shape_of(tables: Sequence[Table]) -> tuple[str, ...]:
    """The shape as phrases, so that a difference can be told to the reader."""
    return tuple(
        fact + (f" of range {number}" if number > 1 else "")
        for number, table in enumerate(tables, 1)
        for fact in table.once(_facts)
    )


def choices_of(graph: Graph | None, tables: Sequence[Table]) -> tuple[str, ...]:
    """The text values in the columns that a run filtered on. A planner chose among these."""
    aggregates = [node.aggregate for node in graph.nodes if node.aggregate] if graph else []
    choices: list[str] = []
    for number, index in sorted({(each.table, test.column) for each in aggregates for test in each.filters}):
        column = tables[number].columns[index]
        values = set(column.values) if column.kind == "text" else set()
        if len(values) <= _MOST_CHOICES:
            texts = sorted({fold(value) for value in values if isinstance(value, str)})
            choices += [f'the value "{text}" in {column.name}' for text in texts]
    return tuple(choices)


def difference(before: Sequence[str], after: Sequence[str]) -> str:
    """What is gone and what is new, or nothing. Order, case and spacing do not count."""
    parts = [("Gone", absent(before, after)), ("New", absent(after, before))]
    return " ".join(f"{word}: {facts}." for word, facts in parts if facts)


def absent(facts: Sequence[str], among: Sequence[str]) -> str:
    known = set(map(fold, among)) if facts != among else None
    missing = [fact for fact in facts if fold(fact) not in known] if known is not None else []
    more = f" and {len(missing) - _MOST_NAMED:,} more" if len(missing) > _MOST_NAMED else ""
    return ", ".join(missing[:_MOST_NAMED]) + more


def _facts(table: Table) -> list[str]:
    facts = []
    for index, column in enumerate(table.columns):
        if index == table.label_column and not column.parts:
            continue  # With no header it is named by its letter, which an inserted column would change.
        unit = str(column.unit)
        facts.append(f'the column "{column.name}"' + (f" in {unit}" if unit else ""))
    if table.shape == "statement":
        facts += [f'the row "{table.full_label(row)}"' for row in range(len(table)) if table.labels[row]]
    return facts
