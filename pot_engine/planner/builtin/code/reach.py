"""Whether the figure that a what-if changes counts in the one asked about, and when the table cannot say."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.columns import addends
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.grammar.phrases import NARROWING
from pot_engine.planner.builtin.query import (
    Term,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

# What is written off an asset comes off equity too, though equity is no total of it.
_WRITING_OFF = frozenset(("write", "wrote", "written", "writeoff", "impair", "impaired"))
# What the grammar notes on a target, beside the asker's own words.
_MARKS = frozenset(("taxed", "recurring", "points", "stretch", "total"))
_PROFIT = re.compile(r"profit|ebit|earnings|surplus|contribution|(?:net|operating) income", re.I)


def weight_in(composer: Composer, term: Term, target: Term, scope: Scope, seen: list[int]) -> int:
    """How `target` counts in `term`: 1, -1, or 0 if it does not."""
    whole, part = composer.places.place(term, scope), composer.places.place(target, scope)
    is_equity = any(
        whole.cube.is_named(link.text, "equity") for link in term.of_kind("row", "value", "section")
    )
    is_charged = is_equity and not composer.names.asked.isdisjoint(_WRITING_OFF)
    if is_charged and (whole.cube is not part.cube or not whole.cube.itemised):
        raise Ambiguous("A write-off comes off equity too. Spell out the calculation.")
    if whole.cube is not part.cube or whole.groups != part.groups:
        return 0
    cube = whole.cube
    totals, rows = (
        () if scope.row or scope.rows else composer.places.rows_of(place) for place in (whole, part)
    )
    if len(totals) == 1 and len(rows) == 1:
        if any(cube.footing.weight(a, b) for other in seen for a, b in ((other, rows[0]), (rows[0], other))):
            raise Ambiguous("The what-if changes both a total and one of its parts. Change only one of them.")
        seen.append(rows[0])
        return cube.footing.weight(totals[0], rows[0]) or int(is_charged and _is_asset(cube, rows[0]))
    if (scope.row or scope.rows) and set(target.of_kind(*NARROWING)) - set(term.of_kind(*NARROWING)):
        raise Unclear("A what-if on some rows cannot be broken down. Ask for one figure.")
    is_inside = set(whole.steps) <= set(part.steps) and (not totals or totals == (cube.grand_total,))
    return int(is_inside and not (rows and rows[0] in cube.table.totals))


def _is_asset(cube: Cube, row: int) -> bool:
    totals = (total for total in cube.footing.parts if "asset" in cube.words(cube.table.labels[total]))
    return any(cube.footing.weight(total, row) > 0 for total in totals)


def require_own_line(composer: Composer, term: Term, target: Term) -> None:
    """On a statement, "receipts" that match no line are not the line that is asked about."""
    rows, cube = term.of_kind("row"), composer.places.cube_of(term)
    is_unplaced = cube.itemised and not target.of_kind("row", "section", "metric", "figure")
    if rows and is_unplaced and (words := target.loose - _MARKS - cube.words(rows[0].text)):
        raise Unclear(f"No one line is called '{min(words)}'. Name the line that changes.")


def require_apart(composer: Composer, term: Term, target: Term, scope: Scope) -> None:
    """A figure that stays put while the rest of the answer moves must not hold what changed."""
    whole, part = composer.places.place(term, scope), composer.places.place(target, scope)
    cube = whole.cube
    if cube is not part.cube:
        return
    asked, moved = ({index for group in place.groups for index in group} for place in (whole, part))
    is_total = any(moved.intersection(addends(cube, index)) for index in asked - moved)
    is_unfooted = asked == moved and any(
        row not in cube.footing.parts and _PROFIT.search(cube.table.labels[row]) and part.rows[0] < row
        for row in (whole.rows if part.rows else ())
    )
    is_brought_forward = not target.loose.isdisjoint(("stretch", "recurring")) and any(
        cube.has_class(cube.table.labels[row], "opening") for row in whole.rows
    )
    if is_total or is_unfooted or is_brought_forward:
        raise no_path(target)


def no_path(target: Term) -> Ambiguous:
    name = " ".join(link.text for link in target.links)
    return Ambiguous(
        f"The table does not show how '{name}' feeds into that figure. Spell out the calculation."
    )
