"""On a list of bills: which column is the amount issued, which what was paid, and which what is left."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import (
    is_intensive,
    matching,
    owed,
)
from pot_engine.planner.builtin.code.program import Program
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Value

SETTLED = re.compile(r"\b(?:paid|received|collected|settled|repaid|receipts?|payments?)\b", re.I)
_MARKS = ("paid", "settled")
_PAID = re.compile(r"paid|settled|closed", re.I)
_UNPAID = re.compile(r"unpaid|open|overdue|outstanding|part|disput|hold", re.I)
OUTSTANDING = frozenset(
    """owe owed owes owing outstanding balance debtor creditor receivable payable overdue unpaid open
    due exposure arrears limit late left remaining still""".split()  # noqa: SIM905
)
_PAYING = frozenset({"pay", "paid", "payment", "collect", "collected", "received", "receipt", "settled"})
# What is asked for with one of these is the whole of a document, and not what is left of it.
ISSUED = frozenset({"invoiced", "billed", "charged", "claimed", "sale", "revenue", "purchase", "raised"})


def issued_or_owed(cube: Cube, term: Term, columns: Sequence[int], asked: frozenset[str]) -> list[int]:
    """Where each row has an amount, what was paid of it and what is left, an invoice is the first."""
    pair = cube.once(_amount_and_rest)
    if pair is None and asked & {"invoice", "bill"} and asked.isdisjoint(OUTSTANDING | _PAYING):
        return [i for i in (cube.once(issued_and_settled) or ())[:1] if i in columns]
    if pair is None or not set(pair) <= set(columns):
        return []
    is_open = any(_PAID.fullmatch(link.text) for link in term.without) or any(
        _UNPAID.search(link.text) for link in term.of_kind("value")
    )
    if term.loose & ISSUED:
        return [pair[0]]
    if is_open or asked & OUTSTANDING or term.loose & OUTSTANDING:
        return [pair[1]]
    return [pair[0]] if asked & cube.vocabulary.of_class("document") - {"payment", "receipt"} else []


def _amount_and_rest(cube: Cube) -> tuple[int, int] | None:
    """The column of whole amounts and that of balances, if a column of payments is their difference."""
    paid = [cube.columns[i].values for i in cube.measures if SETTLED.search(cube.columns[i].name)]
    for rest in owed(cube, cube.measures) if paid and not cube.time.row_periods else ():
        for whole in (i for i in cube.measures if i < rest and not SETTLED.search(cube.columns[i].name)):
            first, last = cube.columns[whole].values, cube.columns[rest].values
            gaps = (
                _size(first[row]) - _size(last[row]) - sum(_size(values[row]) for values in paid)
                for row in cube.body[:40]
            )
            if not cube.has_class(cube.columns[whole].name, "opening") and all(abs(gap) < 1 for gap in gaps):
                return whole, rest
    return None


def issued_and_settled(cube: Cube) -> tuple[int, int] | None:
    """The only two amounts of a list with no balance column, if the second is what was paid of the first."""
    money = [i for i in cube.measures if cube.columns[i].unit.currency and not is_intensive(cube, i)]
    if len(money) != 2 or [bool(SETTLED.search(cube.columns[i].name)) for i in money] != [False, True]:
        return None
    if not cube.words(cube.columns[money[0]].name) & (ISSUED | {"invoice", "bill"}):
        return None
    whole, paid = (cube.columns[index].values for index in money)
    return (money[0], money[1]) if all(_size(paid[row]) <= _size(whole[row]) for row in cube.body) else None


def is_said_otherwise(unsaid: frozenset[str], asked: frozenset[str]) -> bool:
    """The amount of a bill is the "Amount billed"."""
    is_issued = bool(unsaid) and unsaid <= ISSUED and asked.isdisjoint(OUTSTANDING)
    return is_issued and set(map(root, unsaid)) <= set(map(root, asked))


def says_owing(cube: Cube, term: Term) -> bool:
    return bool(term.loose & cube.vocabulary.of_class("owing"))


def _size(value: Value) -> Decimal:
    return abs(value) if isinstance(value, Decimal) else Decimal(0)


def without_paid(cube: Cube, term: Term, grouped: frozenset[int], program: Program) -> Term:
    """What is owed leaves out the rows that are marked as paid, and what was paid is not every row."""
    is_owed = says_owing(cube, term) or ("balance" in term.loose and not term.of_kind("column"))
    is_paid = term.loose & {"pay", "collect", "collected"} and not term.of_kind("column")
    said = {link.column for link in (*term.of_kind("value"), *term.without)} | grouped
    for column in cube.fields if is_owed or is_paid else ():
        name = cube.columns[column].name
        marks = ("y", "yes") if name.lower().rstrip("? ") in _MARKS else _MARKS
        paid = [value for value in cube.distinct(column)[:8] if str(value).lower() in marks]
        if not paid or column in said:
            continue
        if is_owed:
            program.note(f"Rows marked '{paid[0]}' in '{name}' are not owed, so they are left out.")
            link = Link("value", str(paid[0]), cube.position, column=column, values=tuple(paid))
            return replace(term, without=(*term.without, link))
        is_mixed = any(cube.columns[column].values[row] not in paid for row in matching(cube, term))
        if is_mixed and not any(SETTLED.search(cube.columns[index].name) for index in cube.measures):
            raise Ambiguous(f"'{name}' shows that not every row is paid. Ask what is paid, or for the total.")
    return term
