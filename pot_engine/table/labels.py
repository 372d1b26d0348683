"""Which column names the rows, and whether those rows are a statement's items or a ledger's records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal, cast

from pot_engine.runtime.data import Column, Value
from pot_engine.runtime.unit import is_currency
from pot_engine.table.body import Body
from pot_engine.table.formats import show_date
from pot_engine.table.hints import NO_HINT, is_unit, label_hint
from pot_engine.table.numbers import show_number
from pot_engine.table.region import SHORT, Region
from pot_engine.table.vocabulary import clean_label, has, is_a
from pot_engine.workbook.grid import has_values

_GLUED_MARK = re.compile(r"(?:(?<=[a-z]{4})|(?<=EBIT)|(?<=EBITDA)|(?<=[a-z]\)))[1-9](?:,[1-9])*$")


@dataclass(frozen=True)
class Labels:
    """`column` indexes the table's columns. `texts` has a label for each row."""

    shape: Literal["statement", "ledger"]
    column: int | None
    texts: Sequence[str]


def _sample(column: Column) -> list[str]:
    return [value for value in column.values[:SHORT] if isinstance(value, str) and not has("total", value)]


def is_currency_column(column: Column) -> bool:
    if column.kind != "text":
        return False
    texts = [value for value in column.values[:40] if isinstance(value, str)]
    codes = sum(is_currency(text.upper()) for text in texts)
    return codes > 0 and (codes >= 0.8 * len(texts) or has("currency_column", column.name))


def _names_a_unit(text: str) -> bool:
    return is_unit(text) or has("count", text) or label_hint(text)._replace(nature="") != NO_HINT


def is_unit_column(column: Column) -> bool:
    """Whether a column gives each row's unit. One headed "Unit" may as well hold business units."""
    if column.parts and not is_a("unit_column", column.name):
        return False
    texts = _sample(column)
    return bool(texts) and 2 * sum(map(_names_a_unit if column.parts else is_unit, texts)) >= len(texts)


def is_timeline(column: Column) -> bool:
    """Whether a column of numbers counts time: years, or the periods of a loan."""
    numbers = [value for value in column.values[:40] if isinstance(value, Decimal)]
    if column.kind != "number" or not numbers or any(n != n.to_integral_value() for n in numbers):
        return False
    is_run = len(numbers) > 1 and all(abs(second - first) == 1 for first, second in pairwise(numbers))
    if is_a("time_column", column.name):  # but "Year" may head a year's amounts
        return max(map(abs, numbers)) < 1000 or len({n.adjusted() for n in numbers if n}) == 1
    return is_run and (is_a("counter", column.name) or 1950 <= numbers[0] <= 2099)


def _distinct_share(column: Column) -> float:
    """How well a column tells the rows apart. A long one is judged whole, so that order does not count."""
    distinct = set(column.values)
    return (len(distinct) - (None in distinct)) / len(column.values)


def _is_wordy(column: Column) -> bool:
    texts = _sample(column)
    return 2 * sum(
        bool(re.search(r"[^\W\d]{2}", t)) and not re.search(r"\d{3}$|^\w*\d\w*$", t) for t in texts
    ) > len(texts)


def _best(columns: Sequence[Column]) -> Column:
    """The column that best identifies a row: a name before a code, and a code before a narrative."""
    if len(columns) == 1 or (len(columns[0].values) > SHORT and _distinct_share(columns[0]) > 0.95):
        return columns[0]
    shares = [_distinct_share(column) for column in columns]
    telling = [column for column, share in zip(columns, shares, strict=True) if share >= 0.9 * max(shares)]
    names = [c for c in telling if _is_wordy(c) and not (len(columns) > 2 and is_a("narrative", c.name))]
    return (names or telling)[0]


def _texts(region: Region, body: Body, column: Column) -> Sequence[str]:
    is_short = len(column.values) <= SHORT
    if not is_short and set(map(type, column.values)) == {str}:
        return cast("Sequence[str]", column.values)
    shown: dict[date, str] = {}

    def show(row: int, value: Value) -> str:
        if isinstance(value, str):
            return clean_label(value) if is_short else value
        if isinstance(value, date):
            if value not in shown:
                shown[value] = show_date(value, region.style(row, column.sheet_column).number_format)
            return shown[value]
        return show_number(value) if isinstance(value, Decimal) else ""

    texts = list(map(show, body.rows, column.values))
    return _without_footnote_digits(texts) if is_short and _names_figures(texts) else texts


def _names_figures(labels: Sequence[str]) -> bool:
    return any(has("money", _GLUED_MARK.sub("", label)) for label in labels if _GLUED_MARK.search(label))


def _without_footnote_digits(labels: Sequence[str]) -> list[str]:
    """The raised 1 of "Net debt1" is a footnote's mark. That of "Loan1", beside "Loan2", is its name."""
    bare = [_GLUED_MARK.sub("", label) for label in labels]
    counts = Counter(bare)
    return [short if counts[short] == 1 else label for short, label in zip(bare, labels, strict=True)]


def _is_periodic(column: Column) -> bool:
    """Whether dates name periods, as month ends do, rather than the days of events."""
    days = [value for value in column.values if isinstance(value, date)]
    if len(days) < 2 or len({(day.year, day.month) for day in days}) < len(days):
        return False
    return len({day.day for day in days}) == 1 or all(day.day >= 28 for day in days)


def _is_by_period(columns: Sequence[Column]) -> bool:
    return any(column.period or has("scenario", column.name) for column in columns if column.kind == "number")


def _is_list_of_inputs(columns: Sequence[Column]) -> bool:
    """Whether the columns are a name, its value and a remark."""
    kinds = [column.kind for column in columns]
    return kinds == ["text", "number", "text"] and (not columns[2].parts or is_a("remark", columns[2].name))


def _is_statement(
    body: Body, columns: Sequence[Column], chosen: Column, labels: Sequence[str], fields: Sequence[Column]
) -> bool:
    """`fields` are the other columns of text and dates that describe the rows."""
    if len(labels) > SHORT or (chosen.kind == "date" and not _is_periodic(chosen)):
        return False
    if len(columns) > 2 and all(column.kind != "number" or column is chosen for column in columns):
        return False
    if any(2 * sum(value is not None for value in column.values) > len(labels) for column in fields):
        return False
    named = [label for label in labels if label]
    repeats = len(named) - len(set(named))
    if is_a("transaction", chosen.name):
        return False
    is_outline = (
        bool(body.headings)
        or is_a("outline", chosen.name)
        or (bool(body.layout.headers) and not chosen.parts)
    )
    return (
        not repeats
        or is_outline
        or (_is_by_period(columns) and 2 * repeats < len(labels) and not is_a("entity", chosen.name))
    )


def read_labels(region: Region, body: Body, columns: Sequence[Column], codes: frozenset[int]) -> Labels:
    """`codes` are the sheet columns that hold identifiers."""
    filled = [column for column in columns if column.kind in ("text", "date") and has_values(column.values)]
    fields = [
        c for c in filled if not (is_a("comment", c.name) or is_unit_column(c) or is_currency_column(c))
    ]
    if _is_by_period(columns) or _is_list_of_inputs(columns):  # whatever follows the figures comments on them
        last = max(column.sheet_column for column in columns if column.kind == "number")
        fields = [column for column in fields if column.sheet_column < last] or fields
    if len(columns) > 1 and is_timeline(columns[0]):
        fields.insert(0, columns[0])
    fields = fields or filled[:1]
    if not fields:
        return Labels("ledger", None, [""] * len(body.rows))
    texts = [column for column in fields if column.kind == "text"]
    chosen = _best(texts) if texts else fields[0]
    if fields[0].kind == "number" and _distinct_share(fields[0]) == 1 > _distinct_share(chosen):
        chosen = fields[0]
    labels = _texts(region, body, chosen)
    others = [column for column in fields if column is not chosen]
    coded = [
        c for c in others if c.sheet_column in codes or (is_a("identifier", c.name) and not _is_wordy(c))
    ]
    others = [column for column in others if not coded or column is not coded[0]]  # an item may have a code
    index = next(index for index, column in enumerate(columns) if column is chosen)
    return Labels(
        "statement" if _is_statement(body, columns, chosen, labels, others) else "ledger", index, labels
    )
