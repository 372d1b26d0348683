"""Which column names the rows, and whether those rows are a statement's items or a ledger's records."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal, cast

from pot_engine.runtime.data import Column, Value
from pot_engine.runtime.unit import is_currency
from pot_engine.table.body import SHORT, Body
from pot_engine.table.formats import show_date
from pot_engine.table.periods import parse_period
from pot_engine.table.region import Region, show_number
from pot_engine.table.vocabulary import clean_label, has, is_a


@dataclass(frozen=True)
class Labels:
    """`column` indexes the table's columns. `texts` has a label for each row."""

    shape: Literal["statement", "ledger"]
    column: int | None
    texts: Sequence[str]


def is_currency_column(column: Column) -> bool:
    if column.kind != "text":
        return False
    sample = [value for value in column.values[:SHORT] if isinstance(value, str) and not has("total", value)]
    codes = sum(is_currency(value.upper()) for value in sample)
    return codes > 0 and (codes >= 0.8 * len(sample) or has("currency_column", column.name))


def is_unit_column(column: Column) -> bool:
    return column.kind == "text" and is_a("unit_column", column.name)


def _is_timeline(column: Column, others: Sequence[Column]) -> bool:
    """Whether a column of numbers counts time: years, or the periods of a loan."""
    numbers = [value for value in column.values[:SHORT] if isinstance(value, Decimal)]
    if not numbers or not others or any(number != number.to_integral_value() for number in numbers):
        return False
    if is_a("counter", re.sub(r"(?i)^(?:fiscal|financial|calendar) |\s*(?:no\.?|#)$", "", column.name)):
        return not column.name.lower().endswith("s") or all(b - a == 1 for a, b in pairwise(numbers))
    is_years = all(1950 <= number <= 2099 for number in numbers)
    return is_years and (column.name == "FY" or all(abs(b - a) == 1 for a, b in pairwise(numbers)))


def _distinct_share(column: Column) -> float:
    """How well a column tells the rows apart. A long one is judged whole, so that order does not count."""
    distinct = set(column.values)
    return (len(distinct) - (None in distinct)) / len(column.values)


def _is_wordy(column: Column) -> bool:
    sample = [value for value in column.values[:SHORT] if isinstance(value, str)]
    return 2 * sum(
        bool(re.search(r"[^\W\d]{3}", value)) and not re.search(r"\d{3}", value) for value in sample
    ) > len(sample)


def _best(columns: Sequence[Column]) -> Column:
    """The column that best identifies a row: a name before a code, and a code before a description."""
    if len(columns) == 1:
        return columns[0]
    if len(columns[0].values) > SHORT and _distinct_share(columns[0]) > 0.95:
        return columns[0]
    shares = [_distinct_share(column) for column in columns]
    telling = [column for column, share in zip(columns, shares, strict=True) if share >= 0.9 * max(shares)]
    names = [column for column in telling if _is_wordy(column)]
    if len(columns) > 2:
        names = [column for column in names if not is_a("narrative", column.name)]
    return (names or telling)[0]


def _texts(region: Region, body: Body, column: Column) -> Sequence[str]:
    if len(column.values) > SHORT and column.kind == "text" and set(map(type, column.values)) == {str}:
        return cast("Sequence[str]", column.values)

    def show(index: int, value: Value) -> str:
        if isinstance(value, str):
            return clean_label(value) if len(column.values) <= SHORT else value
        if isinstance(value, date):
            return show_date(value, region.grid.style(body.rows[index], column.sheet_column).number_format)
        return show_number(value) if isinstance(value, Decimal) else ""

    return [show(index, value) for index, value in enumerate(column.values)]


def _is_periodic(column: Column) -> bool:
    days = [value for value in column.values if isinstance(value, date)]
    return len({(day.year, day.month) for day in days}) == len(days) and (
        len({day.day for day in days}) == 1 or all(day.day >= 28 for day in days)
    )


def read_labels(region: Region, body: Body, columns: Sequence[Column], codes: frozenset[int]) -> Labels:
    """`codes` are the sheet columns that hold identifiers."""
    filled = [c for c in columns if c.kind in ("text", "date") and any(v is not None for v in c.values)]
    aside = [c for c in filled if is_a("comment", c.name) or is_unit_column(c) or is_currency_column(c)]
    main = [c for c in filled if not any(c is other for other in aside)]
    first = columns[0]
    if first.kind == "number" and _is_timeline(first, columns[1:]):
        main.insert(0, first)
    texts = [column for column in main or filled[:1] if column.kind == "text"]
    if not texts and not main:
        return Labels("ledger", None, [""] * len(body.rows))
    chosen = _best(texts) if texts else main[0]
    if main and main[0].kind == "number" and _distinct_share(main[0]) == 1 and _distinct_share(chosen) < 1:
        chosen = main[0]
    labels = _texts(region, body, chosen)
    index = next(index for index, column in enumerate(columns) if column is chosen)
    if len(labels) > SHORT:
        return Labels("ledger", index, labels)
    named = [label for label in labels if label]
    half = len(labels) / 2
    describing = [
        c
        for c in main
        if c is not chosen and c.sheet_column not in codes and sum(v is not None for v in c.values) > half
    ]
    describing = [
        c for c in describing if not (c.kind == "text" and is_a("identifier", c.name) and not _is_wordy(c))
    ]
    by_period = any(c.period or has("scenario", c.name) for c in columns if c.kind == "number")
    repeats = len(named) - len(set(named))
    is_unique = not repeats or (
        (by_period or bool(body.headings)) and (repeats <= half or bool(body.headings))
    )
    has_figures = (
        any(column.kind == "number" and column is not chosen for column in columns) or len(columns) == 2
    )
    is_dated = chosen.kind == "date" and not _is_periodic(chosen)
    in_currencies = any(is_currency_column(c) and len(set(c.values) - {None}) > 1 and repeats for c in aside)
    is_statement = is_unique and has_figures and not describing and not is_dated and not in_currencies
    return Labels("statement" if is_statement else "ledger", index, labels)


def _fill(values: Sequence[Value], stops: set[int]) -> list[Value]:
    filled: list[Value] = []
    last: Value = None
    for index, value in enumerate(values):
        last = value if value is not None or index in stops else last
        filled.append(last)
        if index in stops:
            last = last if value is None else None
    return filled


def fill_groups(region: Region, body: Body, columns: Sequence[Column]) -> list[Column]:
    """Repeat a group's name down its rows, where a merge or a pivot table shows it only once."""
    result = list(columns)
    tall = [merge for merge in region.merges.values() if merge.bottom > merge.top >= body.layout.top]
    if tall:
        index_of = {row: index for index, row in enumerate(body.rows)}
        for position, column in enumerate(result):
            if column.kind != "number" or position == 0:
                values = list(column.values)
                for merge in (m for m in tall if m.left == column.sheet_column and m.top in index_of):
                    for row in range(merge.top + 1, min(merge.bottom, body.layout.bottom) + 1):
                        values[index_of.get(row, index_of[merge.top])] = values[index_of[merge.top]]
                result[position] = replace(column, values=values)
    for position, (outer, inner) in enumerate(pairwise(columns)):
        is_year = position == 0 and is_a("counter", outer.name)
        if (
            (outer.kind != "text" and not is_year)
            or inner.kind not in ("text", "date")
            or outer.values[0] is None
        ):
            break
        if all(value is not None for value in outer.values) or is_a("identifier", outer.name):
            continue
        stops = {
            i
            for i, value in enumerate(inner.values)
            if value is None
            and not any(c.values[i] is not None for c in columns[position + 1 :] if c.kind == "text")
        }
        names = [value for i, value in enumerate(outer.values) if value is not None and i not in stops]
        blanks = len(outer.values) - len(names) - len(stops)
        is_pivot = len(set(names)) == len(names) or position > 0
        repeats = len(set(inner.values)) < len(inner.values) - len(stops)
        if (
            names
            and is_pivot
            and (blanks >= len(names) or (blanks > 1 and repeats and blanks >= len(names) / 2))
        ):
            result[position] = replace(result[position], values=_fill(result[position].values, stops))
    return result


def is_period_label(label: str) -> bool:
    return parse_period(label) is not None
