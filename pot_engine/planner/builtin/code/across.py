"""A total that no column holds: of the columns under one heading, or of the entities across the top."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from pot_engine.planner.builtin.code import columns
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.tables.cube import Cube

# Under one of these, a column is a version or a stage of the figure, and not a part of it.
_NOT_A_PART = re.compile(
    r"\b(?:act\w*|bud\w*|plan|f(?:ore)?ca?st|var\w*|target|prior|last|this|[cplt]y|[myq]td|month|year|low|high|"
    r"base|best|worst|\w+side|case|option|scenario|gross|net|(?:sub)?total|opening|closing|[bc]/?f|at|before|"
    r"after|old|revised|reported|adjusted|standard|min\w*|max\w*|group|consolidated|in|out|debit|credit)\b|%",
    re.I,
)


def parts(cube: Cube, term: Term) -> list[Term]:
    """The term for each column to add up. Empty unless the columns are plainly the parts of one figure."""
    found, named = columns.candidates(cube, term), term.of_kind("column")
    data = [cube.columns[index] for index in found]
    if len(found) < 2 or len({column.unit for column in data}) > 1 or term.of_kind("band"):
        return []
    if any(c.period or c.is_total or _NOT_A_PART.search((c.parts or (c.name,))[-1]) for c in data):
        return []
    if any(columns.is_intensive(cube, index) or columns.addends(cube, index) for index in found):
        return []
    if not (_is_heading(cube, named, found) if named else _are_entities(cube, term, found)):
        return []
    return [replace(term, links=(*term.dropping(*named).links, columns.link_to(cube, i))) for i in found]


def _is_heading(cube: Cube, named: list[Link], found: list[int]) -> bool:
    headings = {cube.columns[index].parts[:-1] for index in found}
    return headings == {(named[0].text,)} and not any(
        _are_close(cube, *two) for two in combinations(found, 2)
    )


def _are_close(cube: Cube, first: int, second: int) -> bool:
    """Two versions of one figure move together from row to row."""
    pairs = ((cube.columns[first].values[row], cube.columns[second].values[row]) for row in cube.body[:40])
    ratios = [a / b for a, b in pairs if isinstance(a, Decimal) and isinstance(b, Decimal) and b]
    return 4 * sum(Decimal("0.8") < ratio < Decimal("1.25") for ratio in ratios) > 3 * len(ratios)


def _are_entities(cube: Cube, term: Term, found: list[int]) -> bool:
    is_asked = "all" in term.loose and (term.of_kind("row") or term.when)
    names = frozenset[str]().union(*(cube.words(cube.columns[index].name) for index in found))
    return bool(is_asked) and not names & cube.vocabulary.of_classes("income", "cost", "measure", "stock")
