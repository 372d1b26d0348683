"""A named metric to code, with a note of the definition that was used."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import whatif
from pot_engine.planner.builtin.code.changes import clock_of
from pot_engine.planner.builtin.code.columns import holds
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.grammar.phrases import added
from pot_engine.planner.builtin.links.definitions import AVERAGED, definition, expand, inputs
from pot_engine.planner.builtin.links.inputs import find_input, rate_named
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.links.parts import column_parts
from pot_engine.planner.builtin.query import (
    Expression,
    Listing,
    Reduce,
    Series,
    Term,
)
from pot_engine.planner.builtin.refusals import Ambiguous, NotAdditive, Unclear, quoted
from pot_engine.planner.builtin.tables.when import describe

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def metric(composer: Composer, term: Term, scope: Scope) -> Code:
    name = term.of_kind("metric")[0].text
    try:
        formula = expand(composer.names, term)
        if name.startswith(AVERAGED):
            _require_one_period(composer, formula, term)
        code = composer.code(formula, scope)
    except NotAdditive:
        if "total" not in term.loose or scope.row:
            raise
        code = composer.code(Reduce("sum", Series(term)), scope)
        if code.unit.style:
            raise
    if not code.is_local:
        period = describe(term.when.periods[0]) if term.when and term.when.kind == "at" else ""
        code = composer.program.keep(code, f"{name} {period}")
    composer.program.note(f"{name[0].upper()}{name[1:]} is worked out as {definition(composer.names, term)}.")
    if name == "debt" and next(find_input(composer.names, "leases", ()), None):
        composer.program.note("Leases are not counted as debt unless the question includes them.")
    code = replace(code, label=f"{name} ({code.label})" if len(code.label) < 120 else name)
    return whatif.adjust_metric(composer, term, code, scope) if scope.adjustments else code


def _require_one_period(composer: Composer, formula: Expression, term: Term) -> None:
    """Over several periods, an average could be of the two ends or of them all."""
    clock = clock_of(composer, formula, term.when)
    periods = (clock.timeline.resolve(term.when) if term.when else clock.timeline.points()) if clock else []
    if clock and len(periods) > 1 + (not term.when) and clock.timeline.length(periods[-1]) < 12:
        raise Ambiguous(
            "The average could be of every period, or of the two ends. Spell out the calculation."
        )


def unnamed_value(composer: Composer, term: Term, scope: Scope, doubt: Unclear) -> Code:
    """A figure that no one column holds: the sum of its parts, or the "value" of a quantity at a price."""
    for link in term.of_kind("column"):
        if len(parts := column_parts(composer.names, link)) > 1:
            composer.program.note(f"{quoted(part.text for part in parts)} are added up.")
            rest = term.dropping(link)
            each = (replace(rest, links=(*rest.links, part)) for part in parts)
            return composer.code(added(Listing(tuple(each))), scope)
    for key in (
        ("inventory value", "market value")
        if term.loose & {"value", "worth"} and not term.of_kind("column")
        else ()
    ):
        valued = replace(term, links=(*term.links, Link("metric", key, values=(key,))), loose=frozenset())
        with suppress(Unclear):
            return metric(composer, valued, scope)
    raise doubt


def reworked(composer: Composer, term: Term, scope: Scope) -> Term:
    """A sheet's own margin holds for one row and period. For several, it is worked out from the totals."""
    names = composer.names
    for link in term.of_kind("row", "column") if not term.of_kind("metric") and not scope.row else ():
        key = rate_named(names, link)
        if key and _spans_several(composer, term, link, scope):
            fresh = replace(term, links=(*term.dropping(link).links, Link("metric", key, values=(key,))))
            with suppress(Unclear):
                if all(link not in leaf.links for leaf in inputs(names, fresh)):
                    return fresh
    return term


def _spans_several(composer: Composer, term: Term, link: Link, scope: Scope) -> bool:
    try:
        place = composer.places.place(replace(term, loose=term.loose | {"sum"}) if term.when else term, scope)
    except Unclear:
        return False
    cube = place.cube
    if link.kind == "row" or place.rows:
        return len(place.groups) > 1 or len(place.rows) > 1
    narrowing = term.of_kind("value", "contains", "section")
    rows = [row for row in cube.body if all(holds(cube, row, each) for each in narrowing)]
    return len(rows) > 1 and not (cube.itemised and composer.places.rows_of(place))
