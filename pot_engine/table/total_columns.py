"""Find the columns that add up other columns: "Total", "Full year", a quarter after its months."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from pot_engine.runtime.data import Column, Period, fold
from pot_engine.table.periods import find_periods
from pot_engine.table.vocabulary import has, is_a

_SAMPLE = 30


def _length(period: Period | None) -> int:
    """A period's length in months, or 0 for a day or for no period."""
    if period is None:
        return 0
    if period.months or period.to_date:
        return period.months or 11
    return 0 if period.day else 1 if period.month else 3 if period.quarter else 6 if period.half else 12


def _measure(column: Column) -> str:
    """A column's name without its period: "budget" for "Q1 Budget"."""
    name = column.name
    for mention in reversed(find_periods(name)):
        name = name[: mention.start] + name[mention.end :]
    return " ".join(word for word in fold(name).split() if not is_a("total", word))


def _adds_up(total: Column, parts: Sequence[Column]) -> bool:
    votes = 0
    for row, figure in enumerate(total.values[:_SAMPLE]):
        if isinstance(figure, Decimal) and figure:
            added = sum(value for part in parts if isinstance(value := part.values[row], Decimal))
            votes += 1 if abs(added - figure) * 200 <= abs(figure) else -1
    return votes > 0


def _is_total(column: Column, before: Sequence[Column], after: Sequence[Column]) -> bool:
    is_named, length = has("total", column.name), _length(column.period)
    others = [*before, *after]
    if not is_named and not has("maybe_derived", column.name) and length < 3:
        return False
    measure = _measure(column)
    finer = [c for c in others if _measure(c) == measure and c.period and _length(c.period) < (length or 99)]
    if column.period and length >= 3:
        within = [c for c in finer if c.period and c.period.year == column.period.year and not c.period.day]
        if len(within) > 1:
            return True
        if not is_named:
            return len(finer) > 1 and _adds_up(column, finer)
    if is_a("plain_total", column.name) and (len(finer) > 1 or sum(bool(c.period) for c in before) > 1):
        return True
    runs = [before[start:] for start in range(len(before) - 1)]
    runs += [after[:stop] for stop in range(2, len(after) + 1)]
    same_measure = [c for c in others if measure and _measure(c).endswith(measure)]
    return any(
        len(run) > 1 and _adds_up(column, run) for run in (finer, same_measure, *runs[-24:], *runs[:1])
    )


def find_total_columns(figures: Sequence[Column]) -> frozenset[int]:
    """The sheet columns of the totals among these columns of figures."""
    found: set[int] = set()
    for position, column in enumerate(figures):
        before = [other for other in figures[:position] if other.sheet_column not in found]
        if len(figures) > 2 and _is_total(column, before, figures[position + 1 :]):
            found.add(column.sheet_column)
    return frozenset(found)
