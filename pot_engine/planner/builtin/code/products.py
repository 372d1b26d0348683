"""Products, ratios and powers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import selection, sides
from pot_engine.planner.builtin.code.columns import is_intensive, is_price_of
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, infix, size_of
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.query import Apply, Arithmetic, Expression, Number, Term, terms
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.runtime.unit import Unit

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def product(composer: Composer, op: str, first: Expression, second: Expression, scope: Scope) -> Code:
    if op == "**" and (
        next(terms(second), None) or (isinstance(second, Number) and second.amount.full > 1000)
    ):
        raise Unclear("A power must be a number up to 1,000, as in '1.05 ^ 3'.")
    if op == "*" and (summed := _sumproduct(composer, first, second, scope)):
        return summed
    sides.require_factors(op, first, second)
    if op == "/" and isinstance(first, Term) and isinstance(second, Term) and composer.names.cubes:
        second = _in_step(composer, first, second)
        if _is_divided_already(composer, first, second, scope):
            return composer.code(first, scope)
    left, right = composer.code(first, scope), composer.code(second, scope)
    if op == "/" and left.text == right.text and not isinstance(first, Number):
        raise Unclear(f"Both sides come to '{left.label}'. Name each of them in full.")
    if (
        op == "/"
        and left.is_bracketed_cost != right.is_bracketed_cost
        and not (left.is_cost and right.is_cost)
    ):
        composer.program.note("The sheet shows costs as negative, so their size is used in the ratio.")
        left, right = (size_of(code) if code.is_bracketed_cost else code for code in (left, right))
    return infix(op, left, right)


def _sumproduct(composer: Composer, first: Expression, second: Expression, scope: Scope) -> Code | None:
    """Quantity times price over several rows is the sum of each row's product."""
    if not isinstance(first, Term) or not isinstance(second, Term) or scope.row or not composer.names.cubes:
        return None
    if any(term.of_kind("metric", "figure") or not term.of_kind("column") for term in (first, second)):
        return None
    places = [composer.places.place(term, scope) for term in (first, second)]
    if any(place.rows or len(place.groups) > 1 for place in places) or set(places[0].steps) != set(
        places[1].steps
    ):
        return None
    cube = places[0].cube
    a, b = (composer.places.column(place, place.groups[0]) for place in places)
    if scope.adjustments or not (
        is_intensive(cube, a) or is_intensive(cube, b) or cube.columns[a].unit != cube.columns[b].unit
    ):
        return None
    view, (left, right) = composer.views.view(places[0], scope), (cube.columns[a], cube.columns[b])
    label = f"the sum of {left.name} × {right.name}" + (f" where {view.label}" if view.label else "")
    unit = Unit.of(left.unit.currency or right.unit.currency, left.unit.scale + right.unit.scale)
    return Code(f"{view.text}.sumproduct({left.name!r}, {right.name!r})", label, unit, is_local=view.is_local)


def _is_divided_already(composer: Composer, first: Term, second: Term, scope: Scope) -> bool:
    """In "payout ratio as % of net income" and "price per case", the divisor only says what the figure is."""
    if first.of_kind("metric"):
        ratio = expand(composer.names, first)
        while isinstance(ratio, Apply):
            ratio = ratio.of
        if not isinstance(ratio, Arithmetic) or ratio.op != "/":
            return False
        divisor = {link for term in terms(ratio.right) for link in term.of_kind("row", "column", "metric")}
        return bool(divisor) and divisor == set(second.of_kind("row", "column", "metric"))
    cube = composer.places.cube_of(first)
    if any(link.text == "headcount" for link in second.of_kind("metric")):
        return bool(scope.row) and not composer.code(second, scope).is_local  # each row is one person
    if not (first.of_kind("column") and second.of_kind("column")) or cube is not composer.places.cube_of(
        second
    ):
        return False
    with suppress(Unclear):
        places = [composer.places.place(term, scope) for term in (first, second)]
        if not all(place.groups for place in places):
            return False
        price, units = (composer.places.column(place, place.groups[0]) for place in places)
        return is_price_of(cube, price, units)
    return False


def _in_step(composer: Composer, first: Term, second: Term) -> Term:
    """A divisor with no period takes that of the figure, where it would otherwise take the latest."""
    if first.when is None or second.when is not None or not second.of_kind("row", "column", "metric"):
        return second
    if second.of_kind("metric") or second.loose & {"total", "sum", "all"}:
        return second
    cube = composer.places.cube_of(second)
    clock = selection.clock_for(cube, second)
    if clock is None or clock.place != "columns" or len(clock.timeline.labels) < 2:
        return second
    place = composer.places.place(replace(second, when=first.when), Scope())
    row = place.rows[0] if place.rows else None
    if place.groups[0] and selection.nature(cube, row, list(place.groups[0]), second) != "flow":
        return replace(second, when=first.when)
    return second
