"""A named metric to code, with a note of the definition that was used."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.links.definitions import definition, expand
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Reduce,
    Series,
    Term,
)
from pot_engine.planner.builtin.refusals import NotAdditive, Unclear

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def metric(composer: Composer, term: Term, scope: Scope) -> Code:
    name = term.of_kind("metric")[0].text
    try:
        code = composer.code(expand(composer.names, term), scope)
    except NotAdditive:
        if "total" not in term.loose or scope.row:
            raise
        code = composer.code(Reduce("sum", Series(term)), scope)
        if code.unit.style:
            raise
    if not code.is_local:
        code = composer.program.keep(code, name)
    composer.program.note(f"{name[0].upper()}{name[1:]} is worked out as {definition(composer.names, term)}.")
    return replace(code, label=f"{name} ({code.label})" if len(code.label) < 120 else name)


def unnamed_value(composer: Composer, term: Term, scope: Scope, doubt: Unclear) -> Code:
    """The "value" of stock or holdings, where the table has only quantities and prices."""
    for key in (
        ("inventory value", "market value")
        if term.loose & {"value", "worth"} and not term.of_kind("column")
        else ()
    ):
        valued = replace(term, links=(*term.links, Link("metric", key, values=(key,))), loose=frozenset())
        with suppress(Unclear):
            return metric(composer, valued, scope)
    raise doubt
