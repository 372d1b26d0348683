"""Which column a term means, where its words leave several.

A column that the question does not name is a guess. It stands only if no word points elsewhere.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import (
    JOB,
    by_direction,
    direction,
    is_intensive,
    owed,
    own_words,
    quantities,
    reported,
    two_sides,
)
from pot_engine.planner.builtin.code.program import is_called
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear, WhichColumn, either
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.runtime.data import Value

_SETTLED = re.compile(r"\b(?:paid|received|collected|settled|repaid|receipts?|payments?)\b", re.I)
_PAID = re.compile(r"paid|settled|closed", re.I)
_UNPAID = re.compile(r"unpaid|open|overdue|outstanding|part|disput|hold", re.I)
_PROMISED = re.compile(r"\b(?:po|order(?:ed)?|budget|approved|committed|quoted?)\b", re.I)
_HELD = re.compile(r"\b(?:drawn|utili[sz]ed|notional|nbv|(?:book|carrying|market|fair) value)\b", re.I)
_PROFIT = re.compile(r"profit|contribution|ebit|net income|result|surplus", re.I)
_OUTSTANDING = frozenset(
    """owe owed owes owing outstanding balance debtor creditor receivable payable overdue unpaid open
    due exposure arrears limit late left remaining still""".split()  # noqa: SIM905
)
_PAYING = frozenset({"pay", "paid", "payment", "collect", "collected", "received", "receipt", "settled"})
_PRICED = frozenset({"cheap", "cheaper", "cheapest", "expensive", "dearest", "priciest"})
_AREA = re.compile(r"\barea\b|\bsq\.? ?(?:ft|m)\b|\bsf\b", re.I)
_FOREIGN = re.compile(r"\b(?:local|foreign|fcy|fc|lc|orig(?:inal)?|txn|transaction|doc(?:ument)?)\b", re.I)
_STATUTORY = re.compile(r"\b(?:statutory|reported|ifrs|(?<!non.)gaap)\b", re.I)
_SERIAL = re.compile(r"(?:\b(?:no|num|number|id|code|ref|cc|acct|cheque|check|year|zip|phone)\.?|#)$", re.I)
# What is asked for with one of these is the whole of a document, and not what is left of it.
_ISSUED = frozenset({"invoiced", "billed", "charged", "claimed", "sale", "revenue", "purchase", "raised"})
_MONEY = frozenset(
    {"money", "worth", "spend", "spent", "spending", "cost", "owe", "owed", "billed", "invoiced"}
)


def choose(
    cube: Cube, term: Term, columns: Sequence[int], row: int | None, asked: frozenset[str]
) -> tuple[int, bool]:
    """The one of `columns` that a question means when it does not say, and whether that is a guess."""
    if not term.of_kind("column", "band"):
        columns = [index for index in columns if not cube.once(_is_serial, index)]
    if not columns:
        raise Unclear("The table has no column of figures for that. Check the range.")
    _require_no_other_name(cube, term, columns, asked)
    if len(columns) == 1:
        if row is None and not term.of_kind("column", "band") and len(cube.measures) > 1:
            _require_fit(cube, term, cube.measures, columns[0], asked)  # only its date singled it out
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
        lambda: owed(cube, columns) if _says_owing(cube, term) and not named else [],
        lambda: [] if named else _issued_or_owed(cube, term, columns, asked),
        lambda: [] if named else _priced(cube, columns, asked),
        lambda: [i for i in columns if not unsaid[i] and not cube.columns[i].unit.style],
        lambda: [i for i in columns if not unsaid[i] and "total" in cube.words(cube.columns[i].name)],
        lambda: actual,
        lambda: [i for i in columns if has_two_ends and unsaid[i] in ({"closing"}, {"end"})],
        lambda: [i for i in columns if cube.columns[i].is_total],
        lambda: [
            i for i in two_sides(cube, columns) or () if row is not None and cube.columns[i].values[row]
        ],
        lambda: [i for i in quantities(cube) if i in columns and _says_units(term)],
        lambda: [i for i in columns if named and _is_said_otherwise(unsaid[i], asked)],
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
                _require_fit(cube, term, columns, found[0], asked)
            return found[0], bool(unsaid[found[0]])
    raise which(cube, columns)


def which(cube: Cube, columns: Sequence[int]) -> WhichColumn:
    return WhichColumn(str(either("The column", (cube.columns[index].name for index in columns))))


def _require_no_other_name(cube: Cube, term: Term, columns: Sequence[int], asked: frozenset[str]) -> None:
    if not term.of_kind("column", "band", "row"):
        is_money = any(_currency(cube, index) for index in columns) and not set(columns) & {*quantities(cube)}
        if "number" in term.loose and "each" not in term.loose and is_money:
            raise Unclear("The table has no column for that number. For a sum of money, ask 'how much'.")
    elif term.of_kind("column") and len(columns) > 1:
        # "Fee" went to the heading "Fee band", though it tells "Fee, overseas" from "Students, overseas".
        headings = (cube.words(link.text) for link in term.of_kind("field"))
        said = frozenset[str]().union(*(words & asked for words in headings if not words <= asked))
        if len({said & own_words(cube, index) for index in columns}) > 1:
            raise which(cube, columns)


def _require_fit(cube: Cube, term: Term, columns: Sequence[int], guess: int, asked: frozenset[str]) -> None:
    words = own_words(cube, guess)
    unlike = [index for index in columns if words and own_words(cube, index) != words]
    if rivals := _rivals(cube, term, unlike, guess, asked):
        raise which(cube, [*rivals, guess])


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
    if term.loose & (_MONEY | {"value"}) and (guess in quantities(cube) or not is_money) and money:
        return money
    if len(data.parts) > 1 and data.parts[-1].lower() == "total" and not data.period:
        # The total of the columns under one heading is not the total of the row.
        is_said = own_words(cube, guess) & asked or direction(cube, term) or cube.buckets
        return [] if is_said else [i for i in money if cube.columns[i].parts[:-1] != data.parts[:-1]]
    settled = [i for i in others if _SETTLED.search(cube.columns[i].name) and not is_intensive(cube, i)]
    if guess in owed(cube, [guess]):
        is_dated = term.when is not None and term.when.kind == "at" and bool(cube.dates)
        is_flow = direction(cube, term) or term.loose & _ISSUED or (settled and is_dated)
        return others if is_flow and not (asked | term.loose) & _OUTSTANDING else []
    if _says_owing(cube, term) and (rivals := [*owed(cube, others), *settled]):
        return rivals
    return others if _is_another_figure(cube, term, guess, asked) else []


def _is_other_time(cube: Cube, column: int, dated: int) -> bool:
    """Beside "2025 spend", "Earlier spend" is as much the spend."""
    is_alike = cube.columns[column].unit == cube.columns[dated].unit and not cube.columns[column].period
    return is_alike and own_words(cube, dated) < own_words(cube, column)


def _is_another_figure(cube: Cube, term: Term, guess: int, asked: frozenset[str]) -> bool:
    """Sales are not what we spent, a balance is not what it cost, and an order is not yet a payment."""
    name = cube.columns[guess].name
    if cube.columns[guess].unit.currency and _says_units(term):
        return True
    if asked & {"unit", "suite", "big"} and any(_AREA.search(cube.columns[i].name) for i in cube.measures):
        return bool(cube.columns[guess].unit.currency) and not term.loose
    if term.loose & {"deposit", "withdrawal"} and not cube.has_class(name, "measure"):
        return not by_direction(cube, term, [guess])
    if _HELD.search(name):
        return bool(direction(cube, term)) or ("size" in term.loose and "drawn" in name.lower())
    if _PROMISED.search(name):
        return bool(term.loose & {"paid", "invoiced", "billed", "collected"}) or _says_owing(cube, term)
    if not cube.has_class(name, "income") or cube.has_class(name, "cost"):
        return False
    has_profit = any(_PROFIT.search(cube.columns[index].name) for index in cube.measures if index != guess)
    if asked & _PRICED and not is_intensive(cube, guess):
        return any(cube.has_class(cube.columns[index].name, "cost") for index in cube.measures)
    is_staff = any(JOB.search(cube.columns[link.column or 0].name) for link in term.of_kind("value"))
    is_ours = is_staff or bool(asked & {"we", "our"} or term.loose & {"cost", "expense"})
    return bool(has_profit and term.loose & {"result", "earn", "earned"}) or (
        is_ours and direction(cube, term) < 0
    )


def _priced(cube: Cube, columns: Sequence[int], asked: frozenset[str]) -> list[int]:
    """The cheapest supplier has the lowest price, and not the smallest total. A dear order is a large one."""
    if not asked & _PRICED or asked & cube.vocabulary.of_class("document"):
        return []
    prices = [index for index in columns if cube.columns[index].unit.currency and is_intensive(cube, index)]
    if len(prices) > 1:
        raise which(cube, prices)
    return prices


def _issued_or_owed(cube: Cube, term: Term, columns: Sequence[int], asked: frozenset[str]) -> list[int]:
    """Where each row has an amount, what was paid of it and what is left, an invoice is the first."""
    pair = cube.once(_amount_and_rest)
    if pair is None and asked & {"invoice", "bill"} and asked.isdisjoint(_OUTSTANDING | _PAYING):
        return [i for i in (cube.once(issued_and_settled) or ())[:1] if i in columns]
    if pair is None or not set(pair) <= set(columns):
        return []
    is_open = any(_PAID.fullmatch(link.text) for link in term.without) or any(
        _UNPAID.search(link.text) for link in term.of_kind("value")
    )
    if term.loose & _ISSUED:
        return [pair[0]]
    if is_open or asked & _OUTSTANDING or term.loose & _OUTSTANDING:
        return [pair[1]]
    return [pair[0]] if asked & cube.vocabulary.of_class("document") - {"payment", "receipt"} else []


def _amount_and_rest(cube: Cube) -> tuple[int, int] | None:
    """The column of whole amounts and that of balances, if a column of payments is their difference."""
    paid = [cube.columns[i].values for i in cube.measures if _SETTLED.search(cube.columns[i].name)]
    for rest in owed(cube, cube.measures) if paid and not cube.time.row_periods else ():
        for whole in (i for i in cube.measures if i < rest and not _SETTLED.search(cube.columns[i].name)):
            first, last = cube.columns[whole].values, cube.columns[rest].values
            gaps = (
                _size(first[row]) - _size(last[row]) - sum(_size(values[row]) for values in paid)
                for row in cube.body[:40]
            )
            if not cube.has_class(cube.columns[whole].name, "opening") and all(abs(gap) < 1 for gap in gaps):
                return whole, rest
    return None


def _size(value: Value) -> Decimal:
    return abs(value) if isinstance(value, Decimal) else Decimal(0)


def passed_over(cube: Cube, guess: int, asked: frozenset[str], program: str) -> list[int]:
    """The columns that the question names in full, though the program reads a guess in their place."""
    said = asked - cube.words(cube.columns[guess].name)
    named = (i for i in cube.measures if (words := own_words(cube, i)) and words <= said)
    read = [own_words(cube, i) for i, column in enumerate(cube.columns) if repr(column.name) in program]
    return [index for index in named if not any(own_words(cube, index) <= words for words in read)]


def _says_owing(cube: Cube, term: Term) -> bool:
    return bool(term.loose & cube.vocabulary.of_class("owing"))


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


def _says_units(term: Term) -> bool:
    said = term.loose.union(link.text for link in term.of_kind("kind"))
    return "unit" in said and said <= {"unit", "total", "sum", "each", "all"}


def _is_said_otherwise(unsaid: frozenset[str], asked: frozenset[str]) -> bool:
    """The amount of a bill is the "Amount billed"."""
    is_issued = bool(unsaid) and unsaid <= _ISSUED and asked.isdisjoint(_OUTSTANDING)
    return is_issued and set(map(root, unsaid)) <= set(map(root, asked))


def issued_and_settled(cube: Cube) -> tuple[int, int] | None:
    """The only two amounts of a list with no balance column, if the second is what was paid of the first."""
    money = [i for i in cube.measures if _currency(cube, i) and not is_intensive(cube, i)]
    if len(money) != 2 or [bool(_SETTLED.search(cube.columns[i].name)) for i in money] != [False, True]:
        return None
    if not cube.words(cube.columns[money[0]].name) & (_ISSUED | {"invoice", "bill"}):
        return None
    whole, paid = (cube.columns[index].values for index in money)
    return (money[0], money[1]) if all(_size(paid[row]) <= _size(whole[row]) for row in cube.body) else None


def _in_money(cube: Cube, term: Term, columns: Sequence[int]) -> list[int]:
    """ "Overtime pay" is the money, and not the hours."""
    is_money = term.loose & (_MONEY | {"pay", "paid"})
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
