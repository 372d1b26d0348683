"""An adverse or favourable variance: its sign depends on whether the figure is a cost or an income."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.code.selection import named_rows
from pot_engine.planner.builtin.query import Apply, Term, terms
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_EARNED = frozenset(("revenue", "sale", "turnover", "booking", "billing", "quota", "profit"))


def judged(composer: Composer, node: Apply, scope: Scope) -> Code:
    """`node.of` is how far the actual exceeds the plan. The result is positive if it is as the node says."""
    term = next(terms(node.of))
    cube = composer.places.cube_of(term)
    kinds = {
        _is_cost(cube, row) for row in named_rows(term) or (scope.row and cost_rows(cube, term)) or cube.body
    }
    for link in term.of_kind("metric"):
        is_cost, is_income = (cube.has_class(link.text, name) for name in ("cost", "income"))
        kinds = {is_cost if is_cost != is_income else None}
    headings = " ".join(link.text for each in terms(node.of) for link in each.of_kind("column"))
    is_headed = not term.of_kind("metric") and cube.words(headings) & _EARNED and not _is_statement(cube)
    if (
        is_headed
        or kinds == {None}
        or (None in kinds and len(cube.table.totals) > 1 and not _is_statement(cube))
    ):
        kinds = {_is_cost_column(composer, node)}
    if kinds not in ({True}, {False}):
        raise Ambiguous(
            "It is not clear whether more is better here. Name the costs or the income, "
            "or ask how far they are over budget."
        )
    gap = replace(composer.code(node.of, scope), is_cost=False)
    composer.program.note(f"The variance is positive where it is {node.function}.")
    return gap if kinds.pop() == (node.function == "adverse") else composer.shown(gap, "negate")


def _is_cost_column(composer: Composer, node: Apply) -> bool | None:
    """Where the rows are stores or people, the headings, the account or the title say what is measured."""
    cube = composer.places.cube_of(next(terms(node.of)))
    headings, accounts, rows = (
        " ".join(link.text for term in terms(node.of) for link in term.of_kind(kind))
        for kind in ("column", "value", "row")
    )
    title = "" if _is_statement(cube) else " ".join(cube.titles)
    of_class = cube.vocabulary.of_class
    for text in (headings, accounts if cube.is_named(accounts, "revenue") else "", title, rows):
        is_cost = cube.has_class(text, "cost")
        is_income = cube.words(text) & _EARNED
        is_cost = is_cost and not (is_income and text != headings and "target" in cube.words(headings))
        if text in (headings, rows) and not (is_cost or is_income):
            is_cost = bool(cube.words(text) & of_class("unwanted"))
            is_income = frozenset() if is_cost else cube.words(text) & of_class("wanted")
        if is_cost or is_income:
            return is_cost if is_cost != bool(is_income) else None
    return None


def _is_statement(cube: Cube) -> bool:
    """Whether the rows are lines of an account, and not branches under their regions."""
    is_grouped = cube.itemised and len(cube.table.totals) > 1
    is_across = any(cube.is_titled(cube.columns[index].name, "revenue") for index in cube.measures)
    labels = cube.table.labels if is_grouped and not is_across else ()
    return any(cube.has_class(label, "cost") or cube.has_class(label, "income") for label in labels)


def cost_rows(cube: Cube, term: Term) -> list[int]:
    """The rows that "which costs" runs through, in a statement that holds income too. Else none."""
    if not cube.itemised or named_rows(term) or not term.loose & {"cost", "expense", "expenditure"}:
        return []
    rows = [row for row in cube.body if _is_cost(cube, row)]
    return rows if len(rows) < len(cube.body) else []


def _is_cost(cube: Cube, row: int) -> bool | None:
    """By the row's own name, else that of a total above it, else the title's. None if nothing says."""
    at: int | None = row
    while at is not None and cube.itemised:
        if cube.is_cost(at, cube.measures[0]):
            return True
        parent = cube.footing.parent(at)
        is_part = parent is not None and cube.is_plain_total(parent)
        if not is_part and cube.has_class(cube.table.full_label(at), "income"):
            return False
        at = parent if is_part else None
    title = " ".join(cube.titles)
    return True if cube.has_class(title, "cost") and not cube.has_class(title, "income") else None
