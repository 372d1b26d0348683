"""Totals that do not say "Total": "All markets", "Group", or a firm's own name below its branches.

Only the arithmetic can show them, so the less a row's name says, the more digits must agree.
A row's `fields` are its texts and dates.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pot_engine.runtime.data import Value
from pot_engine.table.footing import BEYOND_CHANCE, Footing
from pot_engine.table.vocabulary import is_a


@dataclass(frozen=True)
class Place:
    """`starts` are where a row's block may begin. `is_record` is whether it fills a record's fields."""

    starts: tuple[int, ...]
    is_last: bool
    is_record: bool


def names_whole(fields: Sequence[Value]) -> bool:
    return any(isinstance(value, str) and is_a("whole", value) for value in fields)


def heads_all(footing: Footing, fields: Sequence[Value], count: int) -> bool:
    """Whether the first of `count` rows is the sum of the others.

    Its name must say so, since revenue is also the sum of cost of sales and gross profit.
    """
    figures = footing.figures(0) if count > 2 and names_whole(fields) else {}
    agreeing = sum(footing.agrees(column, 0, 1, count, rounded=True) for column in figures)
    return 2 * agreeing > len(figures)


def whole_start(footing: Footing, row: int, fields: Sequence[Value], place: Place) -> int | None:
    """The row from which the others add up to this one, if that is no accident."""
    is_named = names_whole(fields)
    if not (is_named or place.is_last) or any(isinstance(value, date) for value in fields):
        return None  # a payment may settle all the invoices above it
    starts, least = ((*place.starts, 0), 2) if is_named else ((0,), 3)
    found = footing.best_sum(row, (s for s in starts if footing.addends(s, row) >= least), rounded=True)
    if found is None:
        return None
    if is_named:
        is_total = found.convinces(4 if place.is_record and not place.is_last else 2)
    elif place.is_record:  # the credit that ends a journal equals its debits
        is_total = found.agreeing > 1 and found.convinces(BEYOND_CHANCE)
    else:
        is_total = found.convinces(4)
    return found.start if is_total else None
