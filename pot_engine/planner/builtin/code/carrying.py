"""How a what-if reaches beyond its own line: forward into later balances, and down through tax."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from functools import reduce
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.places import Place, Scope
from pot_engine.planner.builtin.code.program import Code, infix, size_of
from pot_engine.planner.builtin.grammar.phrases import is_scenario
from pot_engine.planner.builtin.links.inputs import find_input
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Adjustment, Term
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_WHICH_PERIOD = "That balance carries earlier periods forward. Say in which period the change happens."


def moved_figure(composer: Composer, term: Term, target: Term, adjustment: Adjustment, scope: Scope) -> Code:
    """All of `target` that has gone into `term`. For a closing balance, that is every period's so far."""
    place = composer.places.place(term, scope)
    cube = place.cube
    openings = [row for row, label in enumerate(cube.table.labels) if cube.has_class(label, "opening")]
    pairs = [(a, b) for a in place.rows for b in openings if a != b and cube.footing.weight(a, b)]
    if pairs and term.without and len(cube.measures) > 1:
        raise Ambiguous(_WHICH_PERIOD)
    if "stretch" in adjustment.target.loose:
        return _stretch(composer, place, replace(target, when=adjustment.target.when), pairs, scope)
    if not pairs or len(cube.measures) == 1 or adjustment.target.when:
        return composer.cells.value(target, scope)
    is_recurring = "recurring" in target.loose and adjustment.amount.percent and len(place.groups) == 1
    columns = _chain(cube, *pairs[0], composer.places.column(place, place.groups[0])) if is_recurring else []
    links = [Link("column", cube.columns[i].name, cube.position, frozenset([i])) for i in columns]
    if len(columns) < 2 or len({is_scenario(link, composer.names, ["actual"]) for link in links}) > 1:
        raise Ambiguous(_WHICH_PERIOD)
    rest = target.dropping(*target.of_kind("column", "band"))
    periods = (cube.time.column_periods.get(index) for index in columns)
    each = (
        replace(rest, links=(*rest.links, link), when=When("at", (period,)) if period else None)
        for link, period in zip(links, periods, strict=True)
    )
    cells = [composer.cells.value(one, scope) for one in each]
    total = reduce(lambda left, right: infix("+", left, right), cells)
    return replace(composer.program.keep(total, "so far"), label=f"({cells[0].label} to {cells[-1].label})")


def _stretch(
    composer: Composer, asked: Place, target: Term, pairs: list[tuple[int, int]], scope: Scope
) -> Code:
    """`target` over some of the periods that go into a year's figure, or into a closing balance."""
    cube, place = asked.cube, composer.places.place(replace(target, loose=target.loose | {"sum"}), scope)
    moved, own = ([index for group in each.groups for index in group] for each in (place, asked))
    if len(own) == 1 and pairs:
        own = _chain(cube, *pairs[0], own[0])
    elif len(own) == 1 and len(place.rows) == 1:
        own = _periods_of(cube, place.rows[0], own[0])
    if len(moved) != len(place.groups) or not set(moved) <= set(own) or not place.rows:
        raise Ambiguous("The table does not show how those periods feed into that figure. Name one period.")
    return composer.cells.value(replace(target, loose=target.loose | {"sum"}), scope)


def _periods_of(cube: Cube, row: int, total: int) -> list[int]:
    """The other columns, if on `row` they add up to the column `total`."""
    columns = [index for index in cube.measures if index != total and not cube.columns[index].is_total]
    cells = [cube.columns[index].values[row] for index in (total, *columns)]
    whole, *parts = (cell if isinstance(cell, Decimal) else Decimal() for cell in cells)
    return columns if whole and abs(sum(parts) - whole) <= abs(whole) / 1000 else []


def _chain(cube: Cube, closing: int, opening: int, last: int) -> list[int]:
    """The columns up to `last`, if each opens where the one before it closed."""
    columns = [index for index in cube.measures if index <= last]
    if cube.columns[last].is_total:
        columns.pop()
    opens, closes = ([cube.columns[index].values[row] for index in columns] for row in (opening, closing))
    return columns if opens[1:] == closes[:-1] else []


def after_tax(composer: Composer, term: Term, target: Term, delta: Code, scope: Scope) -> Code:
    """What is left of `delta` in `term` when tax takes the share that it takes now."""
    found = [
        next(find_input(composer.names, name, ()), ()) for name in ("pretax income", "income tax expense")
    ]
    links = [each[0][0] for each in found if len(each) == 1 and each[0][0].kind == "row"]
    rows = [min(link.members) for each in (term, target) for link in each.of_kind("row")]
    if len(links) != 2 or len(rows) != 2 or any(len(link.members) != 1 for link in links):
        raise Ambiguous("The table has no tax rate to apply. Spell out the calculation.")
    footing = composer.places.cube_of(term).footing
    if not footing.weight(rows[0], min(links[1].members)) or not footing.weight(
        min(links[0].members), rows[1]
    ):
        return delta
    rest = term.dropping(*term.of_kind("row", "section"))
    pretax, tax = (composer.cells.value(replace(rest, links=(*rest.links, link)), scope) for link in links)
    return infix("/", infix("*", delta, infix("-", pretax, size_of(tax))), pretax)
