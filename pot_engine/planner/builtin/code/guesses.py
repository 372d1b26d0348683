"""Which column a term means, where its words leave several. `rivals` can refuse the choice."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import (
    by_direction,
    is_intensive,
    owed,
    own_words,
    quantities,
    reported,
    two_sides,
)
from pot_engine.planner.builtin.code.owing import (
    is_said_otherwise,
    issued_or_owed,
    says_owing,
)
from pot_engine.planner.builtin.code.program import is_called
from pot_engine.planner.builtin.code.rivals import (
    MONEY,
    PRICED,
    require_fit,
    require_no_other_name,
    says_units,
    which,
)
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

_FOREIGN = re.compile(r"\b(?:local|foreign|fcy|fc|lc|orig(?:inal)?|txn|transaction|doc(?:ument)?)\b", re.I)
_STATUTORY = re.compile(r"\b(?:statutory|reported|ifrs|(?<!non.)gaap)\b", re.I)
_SERIAL = re.compile(r"(?:\b(?:no|num|number|id|code|ref|cc|acct|cheque|check|year|zip|phone)\.?|#)$", re.I)


def choose(
    cube: Cube, term: Term, columns: Sequence[int], row: int | None, asked: frozenset[str]
) -> tuple[int, bool]:
    """The one of `columns` that a question means when it does not say, and whether that is a guess."""
    if not term.of_kind("column", "band"):
        columns = [index for index in columns if not cube.once(_is_serial, index)]
    if not columns:
        raise Unclear("The table has no column of figures for that. Check the range.")
    require_no_other_name(cube, term, columns, asked)
    if len(columns) == 1:
        if row is None and not term.of_kind("column", "band") and len(cube.measures) > 1:
            require_fit(cube, term, cube.measures, columns[0], asked)  # only its date singled it out
        return columns[0], False
    common = (
        frozenset.intersection(*(cube.words(cube.columns[i].name) for i in link.members))
        for link in term.of_kind("column")
    )
    named = frozenset[str]().union(*common)
    unsaid = {index: own_words(cube, index) - named for index in columns}
    actual = [i for i in columns if cube.is_named(" ".join(unsaid[i]), "actual") and len(unsaid[i]) == 1]
    has_two_ends = "balance" in named or (bool(named) and {"opening"} in unsaid.values())
    preferences: list[Callable[[], list[int]]] = [
        lambda: [i for i in columns if "%" in term.loose and cube.columns[i].unit.style],
        lambda: by_direction(cube, term, columns),
        lambda: owed(cube, columns) if says_owing(cube, term) and not named else [],
        lambda: [] if named else issued_or_owed(cube, term, columns, asked),
        lambda: [] if named else _priced(cube, columns, asked),
        lambda: [i for i in columns if not unsaid[i] and not cube.columns[i].unit.style],
        lambda: [i for i in columns if not unsaid[i] and "total" in cube.words(cube.columns[i].name)],
        lambda: actual,
        lambda: [i for i in columns if has_two_ends and unsaid[i] in ({"closing"}, {"end"})],
        lambda: [i for i in columns if cube.columns[i].is_total],
        lambda: [
            i for i in two_sides(cube, columns) or () if row is not None and cube.columns[i].values[row]
        ],
        lambda: [i for i in quantities(cube) if i in columns and says_units(term)],
        lambda: [i for i in columns if named and is_said_otherwise(unsaid[i], asked)],
        lambda: _in_one_currency(cube, term, columns),
        lambda: _main(cube, term, columns, named),
        lambda: [i for i in columns if not is_intensive(cube, i) and not term.of_kind("column")],
        lambda: _in_money(cube, term, columns),
        lambda: _not_its_rate(cube, term, columns),
        lambda: _in_named_currency(cube, term, columns),
        lambda: _only_entry(cube, columns, row),
        lambda: _unadjusted(cube, columns, row),
    ]
    for preference in preferences:
        if len(found := preference()) == 1:
            if unsaid[found[0]]:
                require_fit(cube, term, columns, found[0], asked)
            return found[0], bool(unsaid[found[0]])
    raise which(cube, columns)


def _priced(cube: Cube, columns: Sequence[int], asked: frozenset[str]) -> list[int]:
    """The cheapest supplier has the lowest price, and not the smallest total. A dear order is a large one."""
    if not asked & PRICED or asked & cube.vocabulary.of_class("document"):
        return []
    prices = [index for index in columns if cube.columns[index].unit.currency and is_intensive(cube, index)]
    if len(prices) > 1:
        raise which(cube, prices)
    return prices


def _is_serial(cube: Cube, column: int) -> bool:
    """Whether a column's numbers are codes: whole, all of one length, and under a heading that says so."""
    data = cube.columns[column]
    if data.unit.dimensions or data.period or not _SERIAL.search(data.name):
        return False
    codes = cube.sample(column)
    lengths = {code.adjusted() for code in codes}
    return len(lengths) == 1 and min(lengths) > 1 and all(code == int(code) for code in codes)


def _in_one_currency(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    """Of an amount in each row's currency and the same amount converted, only the second adds up."""
    amounts = [index for index in columns if not cube.once(_is_rate, index)]
    foreign = [index for index in amounts if cube.once(_is_foreign, index)]
    if len(amounts) != 2 or len(foreign) != 1:
        return []
    home = [index for index in amounts if index not in foreign]
    if not _plain_words(cube, home[0]) <= cube.words(cube.columns[foreign[0]].name) | {"amount", "value"}:
        return []
    for link in term.of_kind("value"):
        if re.fullmatch(r"[A-Z]{3}", link.text) and _is_of_currencies(cube, link.column or 0):
            if link.text not in term.loose or link.text == _currency(cube, home[0]):
                raise which(cube, amounts)
            return foreign
    is_record = any(cube.is_key(link.column or 0) for link in term.of_kind("value"))
    return home if not is_record or _currency(cube, home[0]) in term.loose else []


def _currency(cube: Cube, column: int) -> str:
    return cube.columns[column].unit.currency


def _is_of_currencies(cube: Cube, column: int) -> bool:
    return bool(re.search(r"\b(?:ccy|cur|curr|currency)\b", cube.columns[column].name, re.I))


def _is_rate(cube: Cube, column: int) -> bool:
    return is_intensive(cube, column) or "fx" in cube.columns[column].name.lower()


def _is_foreign(cube: Cube, column: int) -> bool:
    data = cube.columns[column]
    currencies = {
        data.unit_at(row).currency for row in cube.body[:200] if isinstance(data.values[row], Decimal)
    }
    is_listed = any(_is_of_currencies(cube, index) for index in cube.fields)
    return len(currencies - {""}) > 1 or (is_listed and bool(_FOREIGN.search(data.name)))


def _in_money(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    """ "Overtime pay" is the money, and not the hours."""
    is_money = term.loose & (MONEY | {"pay", "paid"})
    return [i for i in columns if is_money and cube.columns[i].unit.currency and not is_intensive(cube, i)]


def _in_named_currency(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    """ "In euros" is the one amount that is kept in euros."""
    amounts = [i for i in columns if _currency(cube, i) and not _is_rate(cube, i)]
    return [i for i in amounts if any(is_called(_currency(cube, i), word) for word in term.loose)]


def _unadjusted(cube: Cube, columns: Sequence[int], row: int | None) -> list[int]:
    """Where nothing adjusts a row, its statutory figure is its only figure."""
    figures = [v for i in columns if row is not None and (v := cube.columns[i].values[row])]
    is_agreed = len(figures) > 1 and len(set(figures)) == 1
    return [i for i in columns if is_agreed and _STATUTORY.search(cube.columns[i].name)]


def _not_its_rate(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    """ "Interest" is the amount that is called so, and not a column called only "Rate"."""
    amounts = [i for i in columns if not cube.columns[i].unit.style]
    said = frozenset[str]().union(*(cube.words(cube.columns[i].name) for i in amounts))
    is_apart = not any(said & cube.words(cube.columns[i].name) for i in columns if i not in amounts)
    is_named = any(link.text == cube.columns[i].name for link in term.of_kind("column") for i in amounts)
    return amounts if is_apart and is_named else []


def _only_entry(cube: Cube, columns: Sequence[int], row: int | None) -> list[int]:
    """The cell of a row that has just one, such as an outlay in year 0 or an input beside a projection."""
    filled = [i for i in cube.measures if row is not None and cube.columns[i].values[row] is not None]
    return filled if len(filled) == 1 and filled[0] in reported(cube, columns) else []


def _main(cube: Cube, term: Term, columns: Sequence[int], named: frozenset[str]) -> list[int]:
    for phrase in cube.vocabulary.phrases("main_column"):
        wanted = set(phrase) - {"total"}
        found = [i for i in columns if _plain_words(cube, i) == wanted and not is_running_balance(cube, i)]
        # Arrears on a few rows of a rent roll are not what the roll is about.
        is_incidental = wanted & {"due", "balance"} and not term.loose and len(cube.measures) > 3
        if is_incidental and found and 2 * len(cube.sample(found[0])) < min(len(cube.body), 500):
            continue
        is_schedule = "closing" in wanted and (cube.time.period_fields or cube.time.row_periods)
        if is_schedule and not term.loose & ({"balance"} | cube.vocabulary.of_class("owing")):
            continue  # what a schedule comes to is never its balances
        if found and not named:
            return found
    return []


def _plain_words(cube: Cube, column: int) -> set[str]:
    words = cube.words(cube.columns[column].name.split("(")[0])
    return {
        w for w in words if w[0] != "@" and w != "total" and w.upper() != cube.columns[column].unit.currency
    }
