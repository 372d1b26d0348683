"""The words of a trace: what a cell is called, and what an aggregate did. All come from the table."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Aggregate, Filter

_RESULT_NAMES = ("result", "ans", "answer")
_MOST_LISTED = 8
_AGGREGATES = {
    "count": "count of rows",
    "sum": "sum of {0}",
    "mean": "average of {0}",
    "median": "median of {0}",
    "min": "smallest {0}",
    "max": "largest {0}",
    "sumproduct": "sum of {0} × {1}",
    "distinct": "count of different {0}",
    "only": "{0}",
    "at_max": "{1} at the largest {0}",
    "at_min": "{1} at the smallest {0}",
}
_TESTS = {"in": "is", "not in": "is not", "not contains": "does not contain", "<=": "≤", ">=": "≥"}


def cell_label(table: Table, row: int, column: int) -> str:
    """`Net income, 2024`. A repeated label comes behind its section, and a record gives its row."""
    heading, label = table.columns[column].name, table.labels[row]
    if not label or column == table.label_column:
        return f"{heading}, row {table.sheet_rows[row]}"
    if table.shape == "ledger":
        return f"{heading}, {label}"
    return f"{table.full_label(row) if table.labels.count(label) > 1 else label}, {heading}"


def variable_label(name: str) -> str:
    """`gross_margin` reads as `Gross margin`."""
    return "Result" if name in _RESULT_NAMES else capitalised(name.replace("_", " ").strip())


def aggregate_label(table: Table, aggregate: Aggregate) -> str:
    label = _AGGREGATES[aggregate.function].format(*(table.columns[c].name for c in aggregate.columns))
    return label + _section_of(table, aggregate.scope)


def _section_of(table: Table, scope: Sequence[tuple[int, int]]) -> str:
    """Such as " in Marketing", if the rows lie under one heading and the table has others."""
    if not table.sections:
        return ""
    paths = {table.sections.get(row, ()) for first, last in scope for row in range(first, last + 1)}
    if len(paths) != 1 or paths == set(table.sections.values()) or not (path := paths.pop()):
        return ""
    return f" in {clipped(path[-1], 60)}"


def aggregate_working(table: Table, aggregate: Aggregate, operand: Callable[[int], str]) -> str:
    """`sum of Amount where Category is Freight: 12 of 340 rows`."""
    tests = " and ".join(_test(table, test, operand) for test in aggregate.filters)
    total = sum(last - first + 1 for first, last in aggregate.scope)
    rows = f"{total:,} row{'' if total == 1 else 's'}"
    if tests:
        return f"{aggregate_label(table, aggregate)} where {tests}: {aggregate.count:,} of {rows}"
    return f"{aggregate_label(table, aggregate)}: {rows}"


def listed(items: Sequence[str], separator: str = ", ") -> str:
    """A few items in full, and of many only the ends."""
    if len(items) > _MOST_LISTED:
        items = [*items[: _MOST_LISTED - 2], f"… {len(items) - _MOST_LISTED + 1:,} more", items[-1]]
    return separator.join(items)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _test(table: Table, test: Filter, operand: Callable[[int], str]) -> str:
    values = listed([operand(index) for index in test.operands], " or ")
    return f"{table.columns[test.column].name} {_TESTS.get(test.op, test.op)} {values}"
