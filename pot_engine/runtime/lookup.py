"""Find a row or column by the name that a program gave. A near miss is named, never used."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from pot_engine.runtime.data import SECTION_MARK, Table, fold
from pot_engine.runtime.recorder import Stop

_NEAREST_AMONG = 500


def find_column(table: Table, name: str) -> int:
    """By its full name, or else by one of the stacked header cells that the name was made of."""
    wanted = fold(name)
    found = [i for i, column in enumerate(table.columns) if fold(column.name) == wanted] or [
        i for i, column in enumerate(table.columns) if wanted in map(fold, column.parts)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        names = listed(table.columns[i].name for i in found)
        raise Stop("label", f"{name!r} could be any of the columns {names}. Name one of them.")
    raise missing(f"There is no column {name!r}.", name, [column.name for column in table.columns])


def index_labels(table: Table) -> dict[str, list[int]]:
    """Each way to name a row, with the rows that it fits."""
    index: dict[str, list[int]] = {}
    for row, label in enumerate(table.labels):
        names = {label}
        if sections := table.sections.get(row):
            names.add(table.full_label(row))
            names.update(section + SECTION_MARK + label for section in sections)
        for name in {fold(name) for name in names}:
            index.setdefault(name, []).append(row)
    return index


def find_row(table: Table, index: dict[str, list[int]], label: str, among: set[int] | None) -> int:
    """By `Label`, `Section > Label` or `Label #2`. `among` narrows the search to some rows."""

    def fitting(name: str) -> list[int]:
        return [row for row in index.get(fold(name), ()) if among is None or row in among]

    found = fitting(label)
    if not found and (numbered := re.fullmatch(r"(.*) #([1-9]\d*)", label)):
        position = int(numbered[2])
        found = fitting(numbered[1])[position - 1 : position]
    if len(found) == 1:
        return found[0]
    if found:
        rows = ", ".join(f"{table.full_label(row)!r} (row {table.sheet_rows[row]})" for row in found[:4])
        more = f" and {len(found) - 4} more" if len(found) > 4 else ""
        raise Stop("label", f"{label!r} could be any of {rows}{more}. Say which one.")
    labels = table.labels if among is None else [table.labels[row] for row in sorted(among)]
    raise missing(f"There is no row {label!r}.", label, labels)


def missing(problem: str, name: str, known: Sequence[str]) -> Stop:
    choices = {fold(choice): choice for choice in islice(dict.fromkeys(known), _NEAREST_AMONG) if choice}
    if len(choices) <= 8:
        return Stop("label", f"{problem} There are {listed(choices.values())}." if choices else problem)
    nearest = difflib.get_close_matches(fold(name), choices, n=3, cutoff=0)
    return Stop("label", f"{problem} The nearest are {listed(choices[key] for key in nearest)}.")


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:80]) for name in islice(names, 8))
