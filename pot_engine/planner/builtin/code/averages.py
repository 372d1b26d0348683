"""Averages that are more than a mean of the members: weighted ones, and the average of a balance."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns, selection
from pot_engine.planner.builtin.code.changes import clock_of, during
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, infix
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Arithmetic,
    Axis,
    Expression,
    Listing,
    Reduce,
    Series,
    Share,
    Term,
)
from pot_engine.planner.builtin.refusals import Unclear

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def weighted(composer: Composer, node: Reduce, weight: Expression, scope: Scope) -> Code:
    value = node.of.of
    if isinstance(value, Share) and value.whole is None and _is_percentage(composer, value.part):
        value = value.part
    if not isinstance(value, Term) or not isinstance(weight, Term) or node.function != "mean":
        raise Unclear(
            "A weighted average takes one column and one weight, as in 'average rate weighted by balance'."
        )
    if not value.of_kind("column", "metric"):
        raise Unclear("Name the column to average, as in 'average rate weighted by balance'.")
    links = (*value.dropping(*value.of_kind("column", "metric")).links, *weight.links)
    weight = replace(value, links=links, loose=weight.loose)
    if not weight.of_kind("metric"):
        weight = replace(weight, links=(*weight.links, _weights(composer, value, weight, scope)))
    total = composer.code(weight, scope)
    products = (
        composer.code(Arithmetic("*", value, weight), scope)
        if not (value.of_kind("metric") or weight.of_kind("metric"))
        else None
    )
    if products is None or "sumproduct" not in products.text:
        products = composer.code(Reduce("sum", Series(Arithmetic("*", value, weight))), scope)
    code = infix("/", composer.program.keep(products, "weighted sum"), total)
    return composer.shown(code, "percent") if _is_percentage(composer, value) else code


def _weights(composer: Composer, value: Term, weight: Term, scope: Scope) -> Link:
    """Unless the question says otherwise, a price is weighted by its units, and never by money."""
    place = composer.places.place(weight, scope)
    cube = place.cube
    own = columns.candidates(cube, value) if value.of_kind("column") else []
    others = [index for index in place.groups[0] if index not in own]
    if not any(cube.columns[index].unit.style for index in own):
        counts = [index for index in others if not columns.is_intensive(cube, index)]
        units = [i for i in counts if any(columns.is_price_of(cube, price, i) for price in own)]
        units = units or [index for index in others if index in columns.quantities(cube)]
        is_price = any(cube.columns[i].unit.currency and columns.is_intensive(cube, i) for i in own)
        if is_price and not (units or weight.of_kind("column") or weight.loose):
            raise Unclear("Name the weight, as in 'average price weighted by quantity'.")
        others = units or others
    return columns.link_to(cube, composer.places.column(place, tuple(others)))


def _is_percentage(composer: Composer, term: Expression) -> bool:
    if not isinstance(term, Term):
        return False
    cube = composer.places.cube_of(term)
    return any(cube.columns[i].unit.style for link in term.of_kind("column") for i in link.members)


def average_balance(composer: Composer, series: Series, scope: Scope) -> Code | None:
    """The average of a balance for one year is the mean of its opening and closing figures."""
    term = series.of
    if (
        not isinstance(term, Term)
        or not term.when
        or term.when.kind != "at"
        or term.of_kind("metric")
        or series.axis != Axis()
    ):
        return None
    clock = clock_of(composer, term, term.when)
    if not term.of_kind("row") or clock is None or clock.place != "columns":
        return None
    period = clock.timeline.settle(term.when.periods[0])
    if period not in clock.timeline.labels or clock.timeline.length(clock.timeline.points()[0]) < 12:
        return None
    place = composer.places.place(term, scope)
    if len(place.groups[0]) > 1:
        return None
    if selection.nature(place.cube, place.rows[0], list(place.groups[0]), term) != "closing":
        return None
    composer.program.note("An average balance is the mean of the opening and closing figures.")
    both = Listing((during(term, clock.timeline.previous(period), term.when), term))
    return composer.code(Reduce("mean", Series(both)), scope)
