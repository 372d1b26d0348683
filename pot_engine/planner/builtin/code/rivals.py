"""A column that the question does not name is a guess. It stands only if no word points to another."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pot_engine.planner.builtin.code.columns import (
    by_direction,
    direction,
    is_intensive,
    owed,
    own_words,
    quantities,
)
from pot_engine.planner.builtin.code.owing import (
    ISSUED,
    OUTSTANDING,
    SETTLED,
    says_owing,
)
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear, WhichColumn, either
from pot_engine.planner.builtin.tables.cube import Cube

_PROMISED = re.compile(r"\b(?:po|order(?:ed)?|budget|approved|committed|quoted?)\b", re.I)
_HELD = re.compile(r"\b(?:drawn|utili[sz]ed|notional|nbv|(?:book|carrying|market|fair) value)\b", re.I)
_JOB = re.compile(r"\b(?:employee|worker|manager|rep|salesperson|agent|consultant|partner|driver)$", re.I)
_PROFIT = re.compile(r"profit|contribution|ebit|net income|result|surplus", re.I)
PRICED = frozenset({"cheap", "cheaper", "cheapest", "expensive", "dearest", "priciest"})
_AREA = re.compile(r"\barea\b|\bsq\.? ?(?:ft|m)\b|\bsf\b", re.I)
MONEY = frozenset(
    {"money", "worth", "spend", "spent", "spending", "cost", "owe", "owed", "billed", "invoiced"}
)


def which(cube: Cube, columns: Sequence[int]) -> WhichColumn:
    return WhichColumn(str(either("The column", (cube.columns[index].name for index in columns))))


def require_no_other_name(cube: Cube, term: Term, columns: Sequence[int], asked: frozenset[str]) -> None:
    """Before any choice among `columns`: the words that led to them must not lead elsewhere as well."""
    if term.of_kind("column"):
        if len(columns) == 1 and (totals := _its_totals(cube, columns[0], asked)):
            raise which(cube, [*columns, *totals])
        if _is_unit_unsaid(cube, columns, asked):
            raise which(cube, columns)
    elif "number" in term.loose and not (
        "each" in term.loose or "which" in asked or term.of_kind("band", "row")
    ):
        is_money = any(cube.columns[index].unit.currency for index in columns)
        if is_money and set(columns).isdisjoint(quantities(cube)):
            raise Unclear("The table has no column for that number. For a sum of money, ask 'how much'.")


def _is_unit_unsaid(cube: Cube, columns: Sequence[int], asked: frozenset[str]) -> bool:
    """Beside "Fee per student", the heading "Students" has no word of its own, yet it must be said."""
    names = [cube.columns[index].name for index in columns]
    units = [cube.words(name.partition(" per ")[2]) for name in names if " per " in name]
    counts = [cube.words(name) for name in names if " per " not in name]
    return any(words in units and not words <= asked for words in counts)


def _its_totals(cube: Cube, column: int, asked: frozenset[str]) -> list[int]:
    """ "Cost" is no name for "Cost to complete" while there is a "Forecast total cost"."""
    data, words = cube.columns[column], own_words(cube, column)
    said = words & asked
    if not said or words - said <= {"net", "gross"} or "total" in cube.words(data.name):
        return []
    alike = (index for index in cube.measures if cube.columns[index].unit == data.unit)
    return [index for index in alike if said | {"total"} <= cube.words(cube.columns[index].name)]


def require_fit(cube: Cube, term: Term, columns: Sequence[int], guess: int, asked: frozenset[str]) -> None:
    words = own_words(cube, guess)
    unlike = [index for index in columns if words and own_words(cube, index) != words]
    if rivals := _rivals(cube, term, unlike, guess, asked):
        raise which(cube, [*rivals, guess])


def passed_over(cube: Cube, guess: int, asked: frozenset[str], program: str) -> list[int]:
    """The columns that the question names in full, though the program reads a guess in their place."""
    said = asked - cube.words(cube.columns[guess].name)
    named = (i for i in cube.measures if (words := own_words(cube, i)) and words <= said)
    read = [own_words(cube, i) for i, column in enumerate(cube.columns) if repr(column.name) in program]
    return [index for index in named if not any(own_words(cube, index) <= words for words in read)]


def _rivals(cube: Cube, term: Term, columns: Sequence[int], guess: int, asked: frozenset[str]) -> list[int]:
    """The columns that suit the term's words better than a guess does."""
    data, others = cube.columns[guess], [index for index in columns if index != guess]
    roots = set(map(root, term.loose)) - set(map(root, cube.words(data.name)))
    if rivals := [i for i in others if roots.intersection(map(root, own_words(cube, i) - term.loose))]:
        return rivals  # "deposits" is a form of "Cash deposited"
    if data.period and (wider := [i for i in others if _is_other_time(cube, i, guess)]):
        return wider
    if term.of_kind("column"):
        return []
    money = [index for index in others if cube.columns[index].unit.currency]
    is_money = data.unit.currency or cube.has_class(data.name, "measure")
    if term.loose & (MONEY | {"value"}) and (guess in quantities(cube) or not is_money) and money:
        return money
    if len(data.parts) > 1 and data.parts[-1].lower() == "total" and not data.period:
        # The total of the columns under one heading is not the total of the row.
        is_said = own_words(cube, guess) & asked or direction(cube, term) or cube.buckets
        return [] if is_said else [i for i in money if cube.columns[i].parts[:-1] != data.parts[:-1]]
    settled = [i for i in others if SETTLED.search(cube.columns[i].name) and not is_intensive(cube, i)]
    if guess in owed(cube, [guess]):
        is_dated = term.when is not None and term.when.kind == "at" and bool(cube.dates)
        is_flow = direction(cube, term) or term.loose & ISSUED or (settled and is_dated)
        return others if is_flow and not (asked | term.loose) & OUTSTANDING else []
    if says_owing(cube, term) and (rivals := [*owed(cube, others), *settled]):
        return rivals
    return others if _is_another_figure(cube, term, guess, asked) else []


def _is_other_time(cube: Cube, column: int, dated: int) -> bool:
    """Beside "2025 spend", "Earlier spend" is as much the spend."""
    is_alike = cube.columns[column].unit == cube.columns[dated].unit and not cube.columns[column].period
    return is_alike and own_words(cube, dated) < own_words(cube, column)


def _is_another_figure(cube: Cube, term: Term, guess: int, asked: frozenset[str]) -> bool:
    """Sales are not what we spent, a balance is not what it cost, and an order is not yet a payment."""
    name = cube.columns[guess].name
    if cube.columns[guess].unit.currency and says_units(term):
        return True
    if asked & {"unit", "suite", "big"} and any(_AREA.search(cube.columns[i].name) for i in cube.measures):
        return bool(cube.columns[guess].unit.currency) and not term.loose
    if term.loose & {"deposit", "withdrawal"} and not cube.has_class(name, "measure"):
        return not by_direction(cube, term, [guess])
    if _HELD.search(name):
        return bool(direction(cube, term)) or ("size" in term.loose and "drawn" in name.lower())
    if _PROMISED.search(name):
        return bool(term.loose & {"paid", "invoiced", "billed", "collected"}) or says_owing(cube, term)
    if cube.has_class(name, "cost"):
        return False
    is_spent = direction(cube, term) < 0 and bool("we" in asked or term.loose & {"cost", "expense"})
    if not cube.has_class(name, "income"):
        return is_spent and cube.once(_has_only_customers)
    others = [cube.columns[index].name for index in cube.measures if index != guess]
    has_cost = any(cube.has_class(other, "cost") for other in others)
    if asked & PRICED and not is_intensive(cube, guess):
        return has_cost
    if term.loose & {"result", "earn", "earned"} and any(map(_PROFIT.search, others)):
        return True
    is_staff = any(_JOB.search(cube.columns[link.column or 0].name) for link in term.of_kind("value"))
    is_ours = (is_staff or "our" in asked) and direction(cube, term) < 0
    return is_spent or is_ours or (has_cost and "result" in term.loose)


def _has_only_customers(cube: Cube) -> bool:
    words = frozenset[str]().union(*(cube.words(cube.columns[index].name) for index in cube.fields))
    return "customer" in words and words.isdisjoint({"supplier", "vendor", "carrier", "payee", "employee"})


def says_units(term: Term) -> bool:
    said = term.loose.union(link.text for link in term.of_kind("kind"))
    return "unit" in said and said <= {"unit", "total", "sum", "each", "all"}
