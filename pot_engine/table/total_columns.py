"""Find the columns that add up other columns: "Total", "Full year", a quarter after its months."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from pot_engine.runtime.data import Column, fold
from pot_engine.table.periods import find_periods, months_in
from pot_engine.table.vocabulary import has, is_a

_SAMPLE = 30
_LONGEST_RUN = 24
_WIDEST = 2000


def _measure(name: str) -> str:
    """A column's name without its period: "budget" for "Q1 Budget"."""
    for mention in reversed(find_periods(name)):
        name = name[: mention.start] + name[mention.end :]
    return " ".join(word for word in fold(name).split() if not is_a("total", word))


def _adds_up(total: Column, parts: Sequence[Column]) -> bool:
    lead = 0
    for row, figure in enumerate(total.values[:_SAMPLE] if len(parts) > 1 else ()):
        if isinstance(figure, Decimal) and figure:
            added = sum(value for part in parts if isinstance(value := part.values[row], Decimal))
            lead += 1 if abs(added - figure) * 200 <= abs(figure) else -1
            if lead < -2:
                break
    return lead > 0


def _sums_periods(column: Column, others: Sequence[Column], measures: dict[int, str]) -> bool:
    """Whether a column covers the shorter periods of others, as its name or else the arithmetic shows."""
    length, measure = months_in(column.period) or 99, measures[column.sheet_column]
    finer = [
        c for c in others if c.period and months_in(c.period) < length and measures[c.sheet_column] == measure
    ]
    if len(finer) < 2:  # a year's forecast may add months of actuals to months of forecast
        shorter = [c for c in others if column.period and 0 < months_in(c.period) < length]
        return len({c.period for c in shorter}) > 1 and _adds_up(column, shorter)
    if column.period is None:
        return has("total", column.name)
    if (
        sum(c.period is not None and c.period.year == column.period.year and not c.period.day for c in finer)
        > 1
    ):
        return not has("other_year", column.name)
    before = [other for other in finer if other.sheet_column < column.sheet_column]
    return any(_adds_up(column, before[-count:]) for count in (2, 3, 4, 6, 12, len(before)))


def _sums_neighbours(
    column: Column, before: Sequence[Column], after: Sequence[Column], measures: dict[int, str]
) -> bool:
    is_named = has("total", column.name) or is_a("whole_period", column.name)
    is_step = is_a("counter", column.name.rstrip("0123456789 ")) and column.name[-1:].isdigit()  # "Year 3"
    if not is_named and (column.period or is_step or not has("maybe_derived", column.name)):
        return False
    if is_a("plain_total", column.name) and sum(other.period is not None for other in before) > 1:
        return True
    measure = measures[column.sheet_column]
    runs = [before[-count:] for count in (*range(2, min(len(before), _LONGEST_RUN)), len(before))]
    if is_named:
        runs += [after[:count] for count in range(2, min(len(after), _LONGEST_RUN) + 1)]
        runs.append([c for c in (*before, *after) if measure and measures[c.sheet_column].endswith(measure)])
    return any(_adds_up(column, run) for run in runs)


def find_total_columns(figures: Sequence[Column]) -> frozenset[int]:
    """The sheet columns of the totals among these columns of figures."""
    measures = {column.sheet_column: _measure(column.name) for column in figures}
    found: set[int] = set()
    for position, column in enumerate(figures if 2 < len(figures) <= _WIDEST else ()):
        if (
            months_in(column.period) < 3
            and not has("total", column.name)
            and not has("maybe_derived", column.name)
            and not is_a("whole_period", column.name)
        ):
            continue
        before = [other for other in figures[:position] if other.sheet_column not in found]
        after = figures[position + 1 :]
        if _sums_periods(column, [*before, *after], measures) or _sums_neighbours(
            column, before, after, measures
        ):
            found.add(column.sheet_column)
    return frozenset(found)
