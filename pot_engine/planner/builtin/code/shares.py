"""Counts of rows, and a part's share of the whole that it belongs to."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns, selection
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, infix, size_of
from pot_engine.planner.builtin.links.definitions import inputs
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Arithmetic, Count, Expression, Reduce, Share, Term, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted
from pot_engine.planner.builtin.tables.cube import Cube

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def count(composer: Composer, node: Count, scope: Scope) -> Code:
    term = node.of
    if not isinstance(term, Term) or not composer.names.cubes:
        raise Unclear("It is not clear what to count. Name a column, as in 'how many vendors'.")
    cube = composer.places.cube_of(term)
    tested = {link for test in term.tests for each in terms(test) for link in each.links}
    if any(link not in tested for link in term.of_kind("column", "metric", "band", "row", "figure")):
        side = [
            link
            for link in term.of_kind("column")
            if link.members <= set(columns.two_sides(cube, cube.measures) or ())
        ]
        if term.of_kind("kind") and term.of_kind("row") and "total" in term.loose:
            raise Unclear("It is not clear what to count. Ask for the breakdown instead.")
        is_document = not cube.itemised and all(
            cube.words(link.text) <= cube.vocabulary.of_class("document")
            or cube.words(link.text) - {"value", "amount"} == _row_noun(cube)
            for link in term.of_kind("column", "metric")
        )
        if not side and not is_document:
            code = composer.code(term, scope)
            units = columns.quantities(cube)
            is_sales = any(
                cube.is_named(link.text, "revenue") or cube.words(link.text) & {"total", "amount"}
                for link in term.of_kind("column")
            )
            if (
                (code.unit.currency or is_sales)
                and units
                and term.of_kind("value", "row")
                and term.of_kind("column")
            ):
                quantity = Link("column", "units", cube.position, frozenset(units))
                return composer.code(
                    replace(term, links=(*term.dropping(*term.of_kind("column")).links, quantity)), scope
                )
            if code.unit.currency and not cube.itemised:
                raise Unclear(
                    f"'How many' counts rows, but '{code.label}' is money. Ask 'how much', "
                    "or name what to count."
                )
            return code
    place = composer.places.place(
        replace(term.dropping(*term.of_kind("metric")), loose=term.loose | {"each"}), scope
    )
    is_quantity = columns.quantities(cube)
    fixed = {link.column for link in term.of_kind("value", "contains")}
    fields = [
        link.column
        for link in term.of_kind("field")
        if link.column not in fixed and link.column not in cube.dates
    ]
    fields = [column for column in fields if not cube.is_key(column or 0)] or fields[:1]
    vocabulary = cube.vocabulary
    nouns = term.loose | frozenset[str]().union(*(cube.words(link.text) for link in term.links))
    is_record = nouns & (
        vocabulary.of_class("record")
        | vocabulary.of_class("document")
        | _row_noun(cube) - {"sku", "item", "product", "part"}
    )
    if is_quantity and not fields and not is_record and not term.tests:
        name = cube.columns[is_quantity[0]].name
        raise Ambiguous(
            f"'How many' could count rows or add up '{name}'. Ask for 'number of rows' or 'total {name}'."
        )
    sides = columns.two_sides(cube, cube.measures)
    if sides and (columns.direction(cube, term) or term.of_kind("column")) and not term.tests:
        name = cube.columns[composer.places.column(place, place.groups[0])].name
        place = replace(
            place, steps=(*place.steps, selection.Step(f".where({name!r}, '>', 0)", f"{name} > 0"))
        )
    elif columns.direction(cube, term) and cube.measures:
        place, _ = composer.views.directed(place, composer.places.column(place, place.groups[0]))
    if (
        place.rows
        or len(fields) > 1
        or (cube.itemised and not place.steps and not cube.is_uniform(cube.body))
    ):
        raise Unclear("It is not clear what to count. Name a column, as in 'how many vendors'.")
    if term.of_kind("kind") and not fields and not cube.itemised and not is_record:
        raise Unclear(
            f"The table has no column for '{term.of_kind('kind')[0].text}'. Name the column to count."
        )
    view = composer.views.view(place, scope)
    where = f" where {view.label}" if view.label else ""
    said_rows = (nouns & {"line", "row"}).difference(*(cube.words(cube.columns[i or 0].name) for i in fields))
    if fields and fields[0] is not None and not cube.is_key(fields[0]) and not said_rows:
        name = cube.columns[fields[0]].name
        code = Code(f"{view.text}.count_distinct({name!r})", f"the number of different {name} values{where}")
    else:
        code = Code(f"{view.text}.count()", f"the number of rows{where}")
    return replace(code, is_local=view.is_local)


def _row_noun(cube: Cube) -> frozenset[str]:
    """What each row is one of, by the column that numbers them: "PO" for "PO #"."""
    codes = cube.vocabulary.of_class("code_column")
    names = (cube.words(cube.columns[index].name) for index in cube.fields[:1] if cube.is_key(index))
    return next((words - codes for words in names if words & codes and words - codes), frozenset("?"))


def share(composer: Composer, node: Share, scope: Scope) -> Code:
    part = node.part
    if node.whole is not None:
        is_count = (
            isinstance(part, Term)
            and isinstance(node.whole, Term)
            and (_counts_rows(composer, part) or "by_count" in node.whole.loose)
        )
        ratio = (
            Arithmetic("/", Count(part), Count(node.whole)) if is_count else Arithmetic("/", part, node.whole)
        )
        return composer.shown(composer.code(ratio, scope), "percent")
    if isinstance(part, Term) and _counts_rows(composer, part):
        part = Count(part)
    top = composer.program.keep(composer.code(part, scope))
    if top.unit.style:
        return top
    if isinstance(part, Term) and (plan := _plan_of(composer, part)):
        composer.program.note("The variance has the sheet's own sign, and is a percentage of the budget.")
        return composer.shown(infix("/", top, size_of(composer.code(plan, scope))), "percent")
    whole = _whole(composer, part, scope)
    bottom = composer.program.keep(composer.code(whole, scope.outside()))
    if bottom.text == top.text:
        raise Unclear(f"It is not clear what '{top.label}' is a share of. Write 'A as % of B'.")
    return composer.shown(infix("/", top, bottom), "percent")


def _plan_of(composer: Composer, term: Term) -> Term | None:
    """If a term is in a column of variances, the same term in the budget."""
    cube = composer.places.cube_of(term)
    named = [link for link in term.of_kind("column") if cube.words(link.text) & {"variance", "var"}]
    budgets = frozenset(i for i in cube.measures if cube.is_named(cube.columns[i].name, "budget"))
    if not named or not budgets:
        return None
    return replace(
        term, links=(*term.dropping(*named).links, Link("column", "Budget", cube.position, budgets))
    )


def _counts_rows(composer: Composer, term: Term) -> bool:
    """ "What % of invoices are paid" could be by number or by value; "of customers" is by number."""
    if "by_count" in term.loose:
        return True
    if term.of_kind("column", "metric", "band", "row") and not term.tests:
        return False
    cube = composer.places.cube_of(term)
    vocabulary = cube.vocabulary
    by_value = term.loose & (vocabulary.of_class("measure") | vocabulary.of_class("outflow") | {"total"})
    fixed = {link.column for link in term.of_kind("value")}
    nouns = [
        link for link in term.of_kind("field") if link.column not in fixed and link.column not in cube.dates
    ]
    is_noun = term.loose & (vocabulary.of_class("record") | vocabulary.of_class("document"))
    # "Of invoices" counts, where Invoice is a type of document; "of payments", in a category, need not.
    kinds = (
        link for link in term.of_kind("value") if cube.words(cube.columns[link.column or 0].name) & {"type"}
    )
    is_typed = len(term.of_kind("value")) + len(term.tests) > 1 and any(
        cube.has_class(link.text, "document") for link in kinds
    )
    if by_value or not (nouns or is_noun or is_typed):
        return False
    composer.program.note("The share is by number of rows. For the share by value, name the amount.")
    return True


def _whole(composer: Composer, part: Expression, scope: Scope) -> Expression:
    if isinstance(part, Count):
        return Count(_whole(composer, part.of, scope))
    found = list(terms(part))
    if found and (isinstance(part, Reduce) or scope.row or scope.rows):
        return found[0]
    wholes = {_widened(composer, term) for term in found}
    if len({(frozenset(whole.links), whole.when) for whole in wholes}) != 1:
        raise Unclear("It is not clear what that is a share of. Write 'A as % of B'.")
    return wholes.pop()


def _widened(composer: Composer, term: Term) -> Term:
    """`term` without the one thing that narrows it."""
    cube = composer.places.cube_of(inputs(composer.names, term)[0])
    values = term.of_kind("value", "contains")
    total = replace(term, loose=term.loose | {"total"})
    if term.tests or term.calendar or (term.without and not values):
        return replace(total, tests=(), calendar="", without=() if not term.tests else term.without)
    if term.of_kind("band"):
        return total.dropping(*term.of_kind("band", "column"))
    if len(values) > 1:
        raise Ambiguous(
            f"The share could be of everything, or of {quoted((v.text for v in values), 'or')}. "
            "Write 'A as % of B'."
        )
    if values:
        return total.dropping(*values)
    rows = (
        composer.places.place(term.dropping(*term.of_kind("metric")), Scope()).rows
        if term.of_kind("row", "section")
        else ()
    )
    if term.of_kind("row", "section") and rows != (cube.grand_total,):
        wide = total.dropping(*term.of_kind("row", "section"))
        parent = cube.footing.parent(rows[0]) if rows else None
        if cube.grand_total is None and parent is not None and cube.is_plain_total(parent):
            link = Link("row", cube.row_name(parent), cube.position, frozenset([parent]))
            return replace(wide, links=(*wide.links, link))
        return wide
    named = term.of_kind("column")
    if named and any(cube.columns[i].is_total for i in cube.measures) and not term.when:
        return total.dropping(*named)
    if term.when and (
        (cube.grand_total is not None and cube.time.row_periods)
        or not cube.time.column_periods
        or any(c.is_total for c in cube.columns)
    ):
        return replace(total, when=None)
    raise Unclear("It is not clear what that is a share of. Write 'A as % of B'.")
