"""Blank cells in a series. As in Excel, a ranking passes over them, and the notes say so.

A blank is still never zero: a sum or difference that needs one stops at its address.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns
from pot_engine.planner.builtin.code.guesses import choose
from pot_engine.planner.builtin.code.places import Place, Scope
from pot_engine.planner.builtin.code.selection import Step
from pot_engine.planner.builtin.grammar.phrases import is_scenario
from pot_engine.planner.builtin.query import Apply, Arithmetic, Change, Expression, Series, Term, Test, terms
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def filled_rows(composer: Composer, series: Series, place: Place, scope: Scope) -> Place:
    """`place` without the rows that have no figure to rank, list or test."""
    tested = (
        side
        for test in series.having
        if test.op != "==" and not _is_against_plan(composer, test)
        for side in (test.left, test.right)
    )
    ranked = [series.of] if not series.having else []
    found = (index for each in (*ranked, *tested) for index in _needed(composer, each, place.cube, scope))
    return _only_filled(composer, place, [index for index in found if columns.has_blanks(place.cube, index)])


def without_memo_rows(place: Place) -> Place | None:
    """A list of branches may end in lines such as head office costs, which fill only a column or two."""
    cube = place.cube
    filled = {row: sum(cube.columns[i].values[row] is not None for i in cube.measures) for row in cube.body}
    memos = [row for row in cube.body if 3 * filled[row] <= len(cube.measures)]
    rows = [row for row in cube.body if row not in memos]
    totals = (row for row in cube.footing.parts if cube.is_plain_total(row))
    if not memos or not any(cube.footing.leaves(total) == rows for total in totals):
        return None
    labels = [cube.table.labels[row] for row in memos]
    step = Step(f".filter(lambda row: row.label not in {labels!r})", "the row is part of the total")
    return replace(place, steps=(*place.steps, step))


def _is_against_plan(composer: Composer, test: Test) -> bool:
    """A blank actual or budget may mean that there is none, which would decide the test."""
    return any(is_scenario(link, composer.names) for term in terms(test) for link in term.links)


def filled_groups(composer: Composer, series: Series, place: Place, field: int | None, scope: Scope) -> Place:
    """`place` without the groups that have no figure, nor, in a ranking, the rows that have no name."""
    cube = place.cube
    if field is None:
        return place
    keys = cube.columns[field].values
    wanted = [field] if (series.prefers_rows or series.ranks) and columns.has_blanks(cube, field) else []
    for index in _needed(composer, series.of, cube, scope) if isinstance(series.of, Term) else ():
        if columns.has_blanks(cube, index) and all(test.op[0] == ">" for test in series.having):
            values = cube.columns[index].values
            if {keys[row] for row in cube.body} != {keys[r] for r in cube.body if values[r] is not None}:
                wanted.append(index)
    return _only_filled(composer, place, wanted)


def _only_filled(composer: Composer, place: Place, wanted: list[int]) -> Place:
    for data in (place.cube.columns[index] for index in dict.fromkeys(wanted)):
        if all(data.values[row] is None for row in columns.matching(place.cube, place.term)):
            continue  # nothing would be left, and the program should say which cell is blank
        name = data.name
        composer.program.note(f"Rows where {name} is blank are left out.")
        step = Step(f".filter(lambda row: row.get({name!r}) is not None)", f"{name} is filled in")
        place = replace(place, steps=(*place.steps, step))
    return place


def _needed(composer: Composer, expression: Expression, cube: Cube, scope: Scope) -> Iterator[int]:
    """The columns without which a figure or a ratio does not exist."""
    match expression:
        case Apply(of=inner) | Change(of=inner, mode="relative"):
            yield from _needed(composer, inner, cube, scope)
        case Arithmetic("/" | "over", left, right):
            yield from _needed(composer, left, cube, scope)
            yield from _needed(composer, right, cube, scope)
        case Term() if not expression.of_kind("metric", "figure", "row", "band"):
            with suppress(Unclear):
                place = composer.places.place(expression, scope)
                is_plain = place.cube is cube and len(place.groups) == 1
                if is_plain and not columns.two_sides(cube, place.groups[0]):
                    column, _ = choose(cube, expression, place.groups[0], None, composer.names.asked)
                    yield from {column}.difference(columns.two_sides(cube, cube.measures) or ())
