"""What a table's columns are: amounts or rates, sides of one amount, parts of a total."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

_PLANNED = ("budget", "forecast")
# These name a length of time or a ratio, unless the column is of money: "Days overdue 31-60", "Term debt".
_NOT_IN_MONEY = frozenset({"day", "age", "term", "life", "tenure", "tenor"})
_DAYS_SPENT = re.compile(
    r"\b(?:taken|worked|used|sick|leave|holiday|vacation|pto|billable|billed|absen\w+|off|lost|booked)\b",
    re.I,
)
# The sign of these is part of the answer.
_SIGNED = re.compile(r"var|diff|change|\bnet\b|profit|income|margin|ebit|gain|result|\bfx\b|\d", re.I)
_OWED = re.compile(r"balance|outstanding|\bow(?:ed|ing)|arrears|unpaid|(?<!yet )due$", re.I)
_CASH_SIDES = (re.compile(r"receipts?\b|deposits?\b", re.I), re.compile(r"payments?\b|withdrawals?\b", re.I))
SORTS = frozenset(
    {"type", "basis", "class", "category", "group", "method", "code", "band", "status", "frequency"}
)
_PER_UNIT = re.compile(
    r"^unit |\beach\b|/ ?(?:unit|case|item|piece|each|ea|box|pack|pallet|hour|hr|night|head|share|seat|order|"
    r"kg|lb|ton(?:ne)?|lit(?:re|er)|gal(?:lon)?|mile|km|kwh|sq)\b",
    re.I,
)
_RECURRING = re.compile(r"\bper (?:week|month|quarter|year|annum)\b", re.I)


def candidates(cube: Cube, term: Term) -> list[int]:
    named = [link.members for link in term.of_kind("column", "band")]
    return [index for index in cube.measures if all(index in members for members in named)]


def own_words(cube: Cube, column: int) -> frozenset[str]:
    """What a column's name says beyond its period, and beyond what every column's name says."""
    words = {word for word in cube.words(cube.columns[column].name) if not word.startswith("@")}
    return frozenset(words - cube.shared_column_words - {"total", "grand"})


def reported(cube: Cube, columns: Sequence[int]) -> list[int]:
    """The columns of things that have happened, if there are any: not plans, and not still blank."""
    filled = [i for i in columns if cube.once(_is_filled, i)] or list(columns)
    return [
        i for i in filled if not any(cube.is_named(cube.columns[i].name, name) for name in _PLANNED)
    ] or filled


def _is_filled(cube: Cube, column: int) -> bool:
    """The formulas of a month that is still to come give nothing but zeros."""
    data = cube.columns[column]
    return any(data.values) if data.period else any(value is not None for value in data.values)


def owed(cube: Cube, columns: Sequence[int]) -> list[int]:
    """The columns of what is still to be paid."""
    named = (i for i in columns if _OWED.search(cube.columns[i].name) and i not in ageing(cube))
    return [i for i in named if not is_intensive(cube, i) and not is_running_balance(cube, i)]


def by_direction(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    way = direction(cube, term)
    concept = {-1: "outflows", 1: "inflows"}.get(way)
    found = [i for i in columns if concept and cube.is_titled(cube.columns[i].name, concept)]
    if way and not found and (pair := cube.once(_cash_book)):
        return [index for index in columns if index == pair[way < 0]]
    is_bank = any(is_running_balance(cube, index) for index in cube.measures) and way
    side = "debit" if way < 0 else "credit"
    return found or [i for i in columns if is_bank and cube.is_titled(cube.columns[i].name, side)]


def direction(cube: Cube, term: Term) -> int:
    """-1 if the term speaks of spending, 1 if of receiving, else 0."""
    vocabulary = cube.vocabulary
    return bool(term.loose & vocabulary.of_class("inflow")) - bool(
        term.loose & vocabulary.of_class("outflow")
    )


def is_intensive(cube: Cube, column: int) -> bool:
    """Whether a column holds rates or prices, which mean nothing when added up."""
    data = cube.columns[column]
    if data.unit.style and _is_split(cube, column):
        return False
    words = cube.words(_RECURRING.sub("", data.name)) - cube.shared_column_words
    if data.unit.currency:
        words -= _NOT_IN_MONEY
    elif column in cube.buckets or _DAYS_SPENT.search(data.name):
        words -= {"day", "age"}
    words -= {"margin"} if data.unit.currency and "unit" not in words else set()  # in money, a margin adds up
    if data.unit.currency and _is_per_unit(cube, column):
        return True
    return bool(data.unit.style or words & cube.vocabulary.of_class("intensive") or words >= {"unit", "cost"})


def _is_per_unit(cube: Cube, column: int) -> bool:
    """Beside the quantity and the value of stock, a standard cost is that of one unit."""
    name, headings = cube.columns[column].name, [cube.columns[index].name for index in cube.measures]
    is_standard = re.match(r"(?:std|standard|avg|landed|last)\.? cost", name, re.I) and all(
        re.search(word, " ".join(headings), re.I) for word in ("qty|quantity|on hand", "value")
    )
    return bool(is_standard or _PER_UNIT.search(name))


def _is_split(cube: Cube, column: int) -> bool:
    """Whether percentages are each row's part of a whole, as holdings are."""
    parts, name = cube.sample(column), cube.columns[column].name
    is_rate = re.search(r"rate|margin|growth|change|yield|disc|var|prob|complete", name, re.I)
    return (
        not is_rate
        and len(parts) > 2
        and min(parts) > 0
        and abs(sum(parts, Decimal(0)) - 1) < Decimal("0.002")
    )


def ranks_by_row(cube: Cube, column: int) -> bool:
    """A supplier's highest price is that of one row. A region's margin is a ratio of its totals."""
    words = cube.words(cube.columns[column].name)
    return bool(words & {"price", "rate", "day", "age", "coupon"}) and not words & {
        "average",
        "margin",
        "ratio",
    }


def two_sides(cube: Cube, columns: Sequence[int]) -> tuple[int, int] | None:
    """Debit and credit, or money in and money out: two columns that together hold one signed amount."""
    for concepts in (("debit", "credit"), ("inflows", "outflows")):
        sides = [
            [i for i in columns if cube.is_titled(cube.columns[i].name, concept)] for concept in concepts
        ]
        if all(len(side) == 1 for side in sides):
            return sides[0][0], sides[1][0]
    pair = cube.once(_cash_book)
    return pair if pair and set(pair) <= set(columns) else None


def _cash_book(cube: Cube) -> tuple[int, int] | None:
    """The columns of receipts and of payments, where each row has only one of the two."""
    sides = [[i for i in cube.measures if pattern.match(cube.columns[i].name)] for pattern in _CASH_SIDES]
    if cube.itemised or any(len(side) != 1 for side in sides):
        return None
    first, second = (cube.columns[side[0]].values for side in sides)
    return None if any(first[row] and second[row] for row in cube.body[:200]) else (sides[0][0], sides[1][0])


def natural_order(cube: Cube, term: Term, sides: tuple[int, int]) -> tuple[int, int]:
    """The side on which an account's balance falls comes first, so that revenue and rent are both
    positive.
    """
    links = term.of_kind("value", "contains", "section")
    if not links:
        is_bank = any(is_running_balance(cube, i) for i in cube.measures) and cube.is_titled(
            cube.columns[sides[0]].name, "debit"
        )
        return (sides[1], sides[0]) if is_bank else sides
    first, second = _sizes(cube, term, sides)
    return sides if first >= second else (sides[1], sides[0])


def net_spending(cube: Cube, term: Term, sides: tuple[int, int]) -> tuple[int, int] | None:
    """The side that is spent and the side that refunds it, if the term's spending is their difference."""
    if direction(cube, term) >= 0:
        return None
    if spent := by_direction(cube, term, sides):
        return (spent[0], sides[sides[0] == spent[0]]) if "net" in term.loose else None
    debits, credits = _sizes(cube, term, sides)
    return sides if debits > 2 * credits else None


def _sizes(cube: Cube, term: Term, sides: tuple[int, int]) -> list[Decimal]:
    rows = matching(cube, term)
    figures = ([cube.columns[index].values[row] for row in rows] for index in sides)
    return [sum((abs(v) for v in values if isinstance(v, Decimal)), Decimal(0)) for values in figures]


def matching(cube: Cube, term: Term) -> Sequence[int]:
    """The rows that hold a term's values, whatever their dates and amounts."""
    rows = cube.body
    for link in term.of_kind("value", "contains", "section"):
        rows = [row for row in rows if holds(cube, row, link)]
    return rows


def has_blanks(cube: Cube, column: int) -> bool:
    return cube.once(_has_blanks, column)


def _has_blanks(cube: Cube, column: int) -> bool:
    values = cube.columns[column].values
    return any(values[row] is None for row in cube.body)


def addends(cube: Cube, total: int) -> list[int]:
    """The columns just before `total` that add up to it, on every row that holds amounts."""
    data = cube.columns[total]
    figures = {
        row: value
        for row in cube.body[:40]
        if isinstance(value := data.values[row], Decimal) and value and not data.unit_at(row).style
    }
    before = [index for index in cube.measures if index < total]
    for parts in (before[-size:] for size in range(2, len(before) + 1) if figures):
        gaps = (
            value - sum(v for i in parts if isinstance(v := cube.columns[i].values[row], Decimal))
            for row, value in figures.items()
        )
        if all(abs(gap) <= abs(value) / 500 for gap, value in zip(gaps, figures.values(), strict=True)):
            return parts
    return []


def is_deduction(cube: Cube, column: int) -> bool:
    """Whether a column that is never positive holds what is taken off, as shrink is in a roll-forward."""
    name = cube.columns[column].name
    if _SIGNED.search(name) or cube.columns[column].unit.style or max(cube.sample(column), default=1) > 0:
        return False
    totals = (i for i in cube.measures if i > column and cube.columns[i].is_total)
    return cube.has_class(name, "unwanted") or any(column in addends(cube, total) for total in totals)


def ageing(cube: Cube) -> list[int]:
    """The buckets of an ageing report, with the column of what is not yet due."""
    current = (
        i for i in cube.measures if re.search(r"^current|not (?:yet )?due", cube.columns[i].name, re.I)
    )
    return sorted({*cube.buckets, *current})


def undated_twins(cube: Cube) -> dict[int, int]:
    """Beside "Balance 31 Aug", plain "Balance" is today's. Maps each such column to its dated twin."""
    dated = cube.time.column_periods
    if len(set(dated.values())) != 1:
        return {}
    names = {words: index for index in dated if (words := own_words(cube, index))}
    return {
        i: names[own_words(cube, i)] for i in cube.measures if i not in dated and own_words(cube, i) in names
    }


def holds(cube: Cube, row: int, link: Link) -> bool:
    if link.column is None:
        return row in link.members
    value = cube.columns[link.column].values[row]
    return str(link.values[0]) in str(value).casefold() if link.kind == "contains" else value in link.values


def quantities(cube: Cube) -> list[int]:
    """The columns that count units."""
    named = (
        i for i in cube.measures if any(cube.is_named(cube.columns[i].name, n) for n in ("units", "shares"))
    )
    return [index for index in named if not is_intensive(cube, index)]


def is_price_of(cube: Cube, price: int, units: int) -> bool:
    """Whether one column is for each of what the other counts, as "Cost per case" is of "Cases"."""
    figure, *per = re.split(r"/|\bper\b", cube.columns[price].name.lower(), maxsplit=1)
    unit, name = "".join(per).strip(), cube.columns[units].name.lower()
    is_per = unit and (cube.words(unit) & cube.words(name) or name.startswith(unit))  # L for litres
    return bool(is_per) or ("price" in cube.words(figure) and units in quantities(cube))


def is_only_a_sort(cube: Cube, link: Link, asked: frozenset[str]) -> bool:
    """On a register of assets, "assets" are its rows, though a column is called "Asset class"."""
    if link.kind != "field" or link.column is None or asked & SORTS:
        return False
    words = cube.words(cube.columns[link.column].name)
    noun = words - SORTS
    is_titled = noun < words and any(noun and noun <= cube.words(title) for title in cube.titles)
    return is_titled and noun <= asked and any(map(cube.is_key, cube.fields))


def without_rate_type(cube: Cube, term: Term) -> Term:
    """In "fixed rate debt", the rate belongs to "Fixed", and is not the column of interest rates."""
    if [link.kind for link in term.links] != ["value", "column"]:
        return term
    sort, rates = term.links
    is_sort = re.fullmatch(r"fixed|float(?:ing)?|variable", sort.text, re.I)
    return (
        term.dropping(rates) if is_sort and all(cube.columns[i].unit.style for i in rates.members) else term
    )


def link_to(cube: Cube, column: int) -> Link:
    return Link("column", cube.columns[column].name, cube.position, frozenset([column]))
