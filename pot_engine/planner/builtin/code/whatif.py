"""A what-if to code: a figure moves if it is the one adjusted, or a total that contains that one."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.carrying import after_tax, moved_figure
from pot_engine.planner.builtin.code.columns import is_intensive
from pot_engine.planner.builtin.code.dependents import moving_parts
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, call, infix, size_of
from pot_engine.planner.builtin.code.reach import no_path, require_apart, require_own_line, weight_in
from pot_engine.planner.builtin.grammar.phrases import borrow, merged
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.links.inputs import rate_named
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Adjustment,
    Apply,
    Appraisal,
    Arithmetic,
    Change,
    Expression,
    Term,
    Test,
    WhatIf,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted
from pot_engine.planner.builtin.tables.timeline import When

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def suppose(composer: Composer, node: WhatIf, scope: Scope) -> Code:
    node, is_relative = _without_change(node)
    node, when = _in_one_period(node)
    targets = [adjustment.target for adjustment in node.adjustments]
    measure = Term(targets[0].links, when)
    measure = _shown_in(composer, measure) if node.direction and measure.links else measure

    def completed(term: Term) -> Term:
        is_empty = not term.links and not term.loose and not _appraises(node.of)
        if is_empty and term.tests:
            raise Unclear("Name the figure to work out, as in 'profit if revenue falls 5%'.")
        return merged(term, measure) if is_empty else replace(term, when=when)

    code = composer.code(map_terms(node.of, completed), replace(scope, adjustments=node.adjustments))
    for adjustment in node.adjustments:
        if adjustment not in composer.adjusted:
            raise no_path(adjustment.target)
    if node.direction:
        for term in terms(map_terms(node.of, completed)):
            _require_no_factor(composer, term)
        now = composer.code(map_terms(node.of, completed), scope)
        if now.is_bracketed_cost:
            code, now = size_of(code), size_of(now)
        code = _difference(code, now, node.direction)
        code = composer.shown(infix("/", code, size_of(now)), "percent") if is_relative else code
    if any("taxed" in target.loose for target in targets):
        composer.program.note("Tax keeps its share of profit. Every other figure is held as it stands.")
    elif any("tax" in link.text.lower() for target in targets for link in target.links):
        composer.program.note("Every other figure is held as it stands.")
    else:
        composer.program.note("Every other figure, tax included, is held as it stands.")
    return code


def _in_one_period(node: WhatIf) -> tuple[WhatIf, When | None]:
    """The period asked about. A percentage may instead move a stretch of the months that go into it."""
    asked = {term.when for term in terms(node.of) if term.when}
    whens = asked | {each.target.when for each in node.adjustments if each.target.when}
    if len(whens) == 2 and all(map(_is_year, whens)) and any(when.periods[0].year for when in whens):
        whens = {when for when in whens if when.periods[0].year}  # "full year" and FY25
    is_stretched = len(whens) > 1
    is_placed = all(each.amount.percent and each.target.when for each in node.adjustments)
    if is_stretched and (len(asked) != 1 or not is_placed):
        raise Unclear("A what-if changes the figures of one period. Name only that period.")
    when = next(iter(asked if is_stretched else whens), None)

    def placed(target: Term) -> Term:
        if is_stretched and target.when not in (None, when):
            return replace(target, loose=target.loose | {"stretch"})
        return replace(target, when=when) if target.when else target

    return replace(
        node, adjustments=tuple(replace(x, target=placed(x.target)) for x in node.adjustments)
    ), when


def _without_change(node: WhatIf) -> tuple[WhatIf, bool]:
    """The percentage change that a what-if causes is from the figure as it stands, not an earlier one."""
    change = node.of
    while isinstance(change, Apply):
        change = change.of
    if not isinstance(change, Change):
        return node, False
    if node.direction:
        when = change.when
        return replace(
            node, of=map_terms(change.of, lambda term: replace(term, when=term.when or when))
        ), True
    raise Ambiguous("That compares two periods. Ask for the figure of the one that the what-if changes.")


def _difference(new: Code, now: Code, direction: int) -> Code:
    """Where the new figure is the old plus something, the rise is that something."""
    text, label = new.text.removeprefix(f"{now.text} + "), new.label.removeprefix(f"{now.label} + ")
    if direction > 0 and new.precedence == 1 and text != new.text:
        return replace(new, text=text, label=f"the rise in {now.label}: {label}", sample=None)
    return infix("-", new, now) if direction > 0 else infix("-", now, new)


def _shown_in(composer: Composer, target: Term) -> Term:
    """With no figure named, a change to hours or to a rate shows in the pay or cost that they make up."""
    cube, named = composer.places.cube_of(target), target.of_kind("column")
    if cube.itemised or len(named) != 1 or len(named[0].members) != 1:
        return target
    moved = min(named[0].members)
    if cube.columns[moved].unit.currency and not is_intensive(cube, moved):
        return target
    for index in reversed(cube.measures):
        name = cube.columns[index].name
        if index != moved and re.search(r"pay|gross|cost", name, re.I) and moving_parts(cube, moved, index):
            link = Link("column", name, cube.position, frozenset([index]))
            return replace(target, links=(*target.dropping(*named).links, link))
    return target


def _require_no_factor(composer: Composer, term: Term) -> None:
    """The "cost of a rise in unit cost" is not the rise in the sum of the unit costs."""
    cube = composer.places.cube_of(term)
    for moved in (index for link in term.of_kind("column") for index in link.members):
        for index in cube.measures if cube.columns[moved].unit.currency else ():
            if any(part.column != moved for part in moving_parts(cube, moved, index)):
                name = cube.columns[index].name
                raise Ambiguous(f"Name the figure that changes, as in 'how much does {name} rise if …'.")


def _is_year(when: When) -> bool:
    period = when.periods[0] if when.kind == "at" else None
    return period is not None and not (period.month or period.quarter or period.half or period.to_date)


def _appraises(expression: Expression) -> bool:
    """Whether it is about an NPV or the like, whose cash flows go unnamed."""
    if isinstance(expression, Test | Arithmetic):
        return _appraises(expression.left) or _appraises(expression.right)
    return _appraises(expression.of) if isinstance(expression, Apply) else isinstance(expression, Appraisal)


def adjust(composer: Composer, term: Term, code: Code, scope: Scope) -> Code:
    if term.of_kind("figure"):
        return _adjust_figure(composer, term, code, scope)
    plain, result = replace(scope, adjustments=()), code
    seen: list[int] = []
    for adjustment in scope.adjustments:
        require_own_line(composer, term, adjustment.target)
        target = borrow(
            adjustment.target,
            term,
            composer.names,
            Term(loose=frozenset("?"), links=term.links * 2, when=None, without=term.links),
        )
        if "stretch" in target.loose:
            if target.of_kind("metric") or not target.of_kind("row") or _ratio(composer, target):
                raise Unclear("A what-if changes the figures of one period. Name only that period.")
            target = replace(target, when=term.when)
        if ratio := _ratio(composer, target):
            if weight := weight_in(composer, term, ratio[0], plain, seen):
                if len(scope.adjustments) > 1 or "taxed" in target.loose:
                    raise Ambiguous("A rate and another change may compound. Make one change at a time.")
                composer.adjusted.add(adjustment)
                part, whole = (composer.code(side, plain) for side in ratio[:2])
                delta = _rate_delta(composer, adjustment, replace(part, is_cost=ratio[2]), whole)
                result = infix("+" if weight * (adjustment.sign or 1) > 0 else "-", result, delta)
            continue
        if target.of_kind("metric", "figure"):
            continue
        weight = weight_in(composer, term, target, plain, seen)
        if weight:
            composer.adjusted.add(adjustment)
            delta = _delta(composer, adjustment, moved_figure(composer, term, target, adjustment, plain))
            delta = after_tax(composer, term, target, delta, plain) if "taxed" in target.loose else delta
            result = infix("+" if weight * (adjustment.sign or 1) > 0 else "-", result, delta)
        elif "stretch" not in target.loose and (
            deltas := _knock_on(composer, term, replace(adjustment, target=target), plain)
        ):
            if result is not code:
                raise Ambiguous("Two changes to one figure may compound. Make one change at a time.")
            composer.adjusted.add(adjustment)
            for delta in deltas:
                result = infix("+" if adjustment.sign > 0 else "-", result, delta)
        else:
            require_apart(composer, term, target, plain)
    return result


def adjust_metric(composer: Composer, term: Term, code: Code, scope: Scope) -> Code:
    """A figure that the table does not show, such as EBITDA, moves only where it is named itself."""
    for adjustment in scope.adjustments:
        own = adjustment.target.links
        if adjustment.target.of_kind("metric") and set(own) == set(term.links) and not code.unit.style:
            if isinstance(figure := expand(composer.names, term), Term) and figure.of_kind("figure"):
                continue  # the figure that it reads has moved already
            if len(scope.adjustments) > 1:
                raise Ambiguous("Two changes to one figure may compound. Make one change at a time.")
            composer.adjusted.add(adjustment)
            return infix("-" if adjustment.sign < 0 else "+", code, _delta(composer, adjustment, code))
    return code


def _adjust_figure(composer: Composer, term: Term, code: Code, scope: Scope) -> Code:
    """A figure beside the table moves only where it is named, by its own label or by its metric's."""
    result = code
    for each in scope.adjustments:
        figure = expand(composer.names, each.target) if each.target.of_kind("metric") else each.target
        if isinstance(figure, Term) and figure.links == term.links:
            composer.adjusted.add(each)
            result = infix("-" if each.sign < 0 else "+", result, _delta(composer, each, code))
    return result


def _ratio(composer: Composer, target: Term) -> tuple[Term, Term, bool] | None:
    """A margin or a tax rate moves the row above its line, and leaves the row below it.

    Gives both rows, and whether the upper one is a cost.
    """
    names = composer.names
    for link in target.of_kind("row") if not target.of_kind("metric") else ():
        if key := rate_named(names, link):
            target = replace(target, links=(*target.dropping(link).links, Link("metric", key, values=(key,))))
    match formula := expand(names, target) if target.of_kind("metric") else None:
        case Apply("percent", Arithmetic("/", Term() as part, Term() as whole)) | Apply(
            "percent", Arithmetic("/", Apply("abs", Term() as part), Term() as whole)
        ) if all(side.of_kind("row") and not side.of_kind("metric") for side in (part, whole)):
            return part, whole, formula != Apply("percent", Arithmetic("/", part, whole))
    return None


def _rate_delta(composer: Composer, adjustment: Adjustment, part: Code, whole: Code) -> Code:
    amount = adjustment.amount
    if not amount.percent or (adjustment.sign and "points" not in adjustment.target.loose):
        raise Ambiguous("Give the new rate, as in 'if gross margin were 40%', or its move in points.")
    step = infix("*", whole, composer.program.amount(amount))
    step = step if adjustment.sign else infix("-", step, size_of(part) if part.is_bracketed_cost else part)
    return composer.shown(step, "negate") if part.is_bracketed_cost else step


def _knock_on(composer: Composer, term: Term, adjustment: Adjustment, scope: Scope) -> list[Code]:
    """How far a ledger's column moves with another that it is worked out from, part by part."""
    target, amount = adjustment.target, adjustment.amount
    whole, part = composer.places.place(term, scope), composer.places.place(target, scope)
    cube, columns = whole.cube, [column for place in (whole, part) for g in place.groups for column in g]
    if cube is not part.cube or cube.itemised or len(set(columns)) != 2 or len(columns) != 2:
        return []
    asked, moved = (cube.columns[index] for index in columns)
    parts = moving_parts(cube, columns[1], columns[0])
    if not parts and asked.unit.currency and not moved.unit.currency:
        raise Ambiguous(
            f"The table does not show how '{asked.name}' moves with '{moved.name}'. "
            "Spell out the calculation."
        )

    def of(index: int) -> Term:
        link = Link("column", cube.columns[index].name, cube.position, frozenset([index]))
        rest = target.dropping(*target.of_kind("column", "band"))
        return replace(rest, links=(*rest.links, link), loose=rest.loose | {"total"})

    if not parts or weight_in(composer, term, of(columns[0]), scope, []) != 1:
        return []
    is_per_unit = moved.unit.currency and all(each.by is not None for each in parts)
    if not adjustment.sign or not (amount.percent or is_per_unit):
        raise no_path(target)
    names = quoted(cube.columns[each.column].name for each in parts)
    composer.program.note(f"The change to '{moved.name}' reaches '{asked.name}' through {names}.")
    if amount.percent:
        return [_delta(composer, adjustment, composer.cells.value(of(each.column), scope)) for each in parts]
    step = composer.program.amount(amount, Code("", "", asked.unit))
    deltas = []
    for each in parts:
        count = call("with_unit", composer.cells.value(of(each.by or 0), scope), "''")
        delta = infix("*", step, count)
        deltas.append(
            delta if each.multiple == 1 else infix("*", delta, Code(str(each.multiple), str(each.multiple)))
        )
    return deltas


def _delta(composer: Composer, adjustment: Adjustment, base: Code) -> Code:
    amount = adjustment.amount
    if base.unit.style or (amount.percent and not adjustment.sign) or "points" in adjustment.target.loose:
        raise Ambiguous(f"It is not clear how to move '{base.label}' by that. Spell out the calculation.")
    if amount.percent:
        return infix("*", base, composer.program.amount(amount))
    given = composer.program.amount(amount, base)
    step = given if adjustment.sign else infix("-", given, size_of(base) if base.is_bracketed_cost else base)
    return composer.shown(step, "negate") if base.is_bracketed_cost else step
