"""What a remembered program is filed under: the question, and the tables without their values."""

from __future__ import annotations

import ast
import hashlib
import json
import re
from collections.abc import Mapping, Sequence

from pot_engine.runtime.data import Column, Note, Table, fold
from pot_engine.runtime.graph import PROGRAM_VERSION

# Past this many different values, one digest stands for them all.
_MOST_DIGESTS = 2000


def memory_key(question: str, tables: Sequence[Table], model: str, prompt_version: str) -> str:
    parts = [PROGRAM_VERSION, prompt_version, model, " ".join(question.split()), *map(_shape, tables)]
    return _digest(json.dumps(parts))


def _shape(table: Table) -> object:
    columns = [(column.name, column.kind, str(column.unit)) for column in table.columns]
    rows = [
        (table.full_label(row), [str(column.unit_at(row)) for column in table.columns])
        for row in range(len(table) if table.shape == "statement" else 0)
    ]
    return table.shape, columns, rows, [_masked(note) for note in table.notes]


def _masked(note: Note) -> object:
    """A figure is masked only where it stands whole, so that the 5 of "5%" leaves "2025" alone."""
    text = note.text
    for figure in note.figures:
        text = re.sub(rf"(?<![\d.,]){re.escape(figure.text)}(?![.,]?\d)", "#", text, count=1)
    return text, [str(figure.unit) for figure in note.figures]


def filtered_values(program: str, tables: Sequence[Table]) -> dict[str, frozenset[str]]:
    """Digests of the values in each text column that the program filters on.

    The model chose its filter from the values that it saw, and might have chosen "Air freight" too.
    A filter in plain Python is recognised by a text of the program that occurs in the column.
    """
    nodes = list(ast.walk(ast.parse(program)))
    texts = {fold(n.value) for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)} - {""}
    found = {}
    for number, table in enumerate(tables):
        headers = {fold(name) for column in table.columns for name in (column.name, *column.parts)}
        for index, column in enumerate(table.columns):
            named = index == table.label_column or not texts.isdisjoint(
                map(fold, (column.name, *column.parts))
            )
            if column.kind == "text" and named:
                values, parts = _values(column), texts - headers
                if values & texts or any(part in value for part in parts for value in values):
                    found[f"{number}.{index}"] = _digests(values)
    return found


def has_new_value(known: Mapping[str, frozenset[str]], tables: Sequence[Table]) -> bool:
    return any(
        not _digests(_values(column)) <= known[place]
        for number, table in enumerate(tables)
        for index, column in enumerate(table.columns)
        if (place := f"{number}.{index}") in known
    )


def _values(column: Column) -> set[str]:
    return {fold(value) for value in set(column.values) if isinstance(value, str)}


def _digests(values: set[str]) -> frozenset[str]:
    if len(values) > _MOST_DIGESTS:
        return frozenset({_digest(json.dumps(sorted(values)))})
    return frozenset(_digest(value)[:16] for value in values)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
