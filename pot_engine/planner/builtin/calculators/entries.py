"""The dates and names in a block of labels and values, asked for with "when" or "who"."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from pot_engine.planner.builtin.calculators.wording import says, without, words_of
from pot_engine.planner.builtin.code.program import Code, Program
from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Value
from pot_engine.table.dates import is_date

_ASKING = r"^(?:when|whens|who|whos|(?:on )?(?:what|which) (?:date|day))"
# A label may have these or not, and mean the same.
_IDLE = frozenset(("date", "final", "name", "of", "on", "the"))
_MOST_ROWS, _MOST_COLUMNS = 200, 4


def plan_entry(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless the question says one such row's whole label, and otherwise only what the table is of."""
    if not (asking := says(items, _ASKING)):
        return None
    rest = without(items, _ASKING)
    if any(item.amount or item.role == "date" for item in rest):
        return None
    asked = _roots(words_of([item for item in rest if item.role not in WEAK]))
    kind = "name" if asking.startswith("who") else "day"
    found = [code for cube in names.cubes.values() for code in _entries(cube, kind, asked)]
    return found[0] if len(found) == 1 else None


def _roots(words: Iterable[str]) -> set[str]:
    return {root(word) for word in words if word not in _IDLE}


def _kind(value: Value) -> str:
    if isinstance(value, str):
        return "day" if is_date(value) else "name"
    return "day" if isinstance(value, date) else ""


def _entries(cube: Cube, kind: str, asked: set[str]) -> list[Code]:
    table = cube.table
    if not (cube.itemised and len(cube.measures) == 1):
        return []
    if len(table) > _MOST_ROWS or len(cube.columns) > _MOST_COLUMNS:
        return []
    column, found = cube.columns[cube.measures[0]], []
    headings = _roots(cube.words(" ".join(" ".join(each) for each in table.sections.values())))
    titled = _roots(cube.words(" ".join(note.text for note in table.notes[:2]))) - headings
    for row in (row for row, value in enumerate(column.values) if _kind(value) == kind):
        own, whole = (_roots(cube.words(text)) for text in (table.labels[row], table.full_label(row)))
        if own and own <= asked <= whole | titled | {"due"}:
            key = cube.row_key(row)
            text = f"{cube.variable}.cell({key!r}, {column.name!r})"
            found.append(Code(text, key, kind="date" if isinstance(column.values[row], date) else "text"))
    return found
