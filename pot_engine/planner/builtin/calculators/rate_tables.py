"""A table of exchange rates: currencies down the side or across the top, by kind of rate or by date."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from pot_engine.planner.builtin.code.program import Code, Program, infix, literal
from pot_engine.planner.builtin.lexicon.tokens import Token, currency_of, tokenize
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, either
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column, Period, Value
from pot_engine.runtime.unit import CURRENCY_SYMBOLS, ISO_CURRENCIES, same_dimension

_KINDS = {
    "closing": r"\b(?:closing|close|end|yearend|eom)\b",
    "spot": r"\bspot\b",
    "average": r"\b(?:average|avg)\b",
    "opening": r"\bopening\b",
    "budget": r"\b(?:budget|plan)\b",
}
# Where a table has only one of these, it serves for the other.
_ALIKE = {"closing": "spot", "spot": "closing"}
RATE_WORDS = frozenset(
    """at using use the a an of for on in as s rate exchange fx closing close end yearend month monthly period
    spot average opening budget plan latest current
    today table sheet these those listed given shown""".split()  # noqa: SIM905
)
_NAMED = {"us dollar": "USD", "u.s. dollar": "USD", "euro": "EUR", "sterling": "GBP"}
_NAMES = {"peso": "MXN", "rand": "ZAR", "baht": "THB", "ringgit": "MYR", "real": "BRL", "won": "KRW"}
_CLAUSE_END = re.compile(r";|\b(?=[Ee]xcept\b)|(?<=[A-Za-z]{3}\.) ")
_DIRECTIONS = (
    (r"\b([A-Z]{3}) (?:per|for 1)\b", True),
    (r"\b(?:per|for|to) (?:1|one) ([A-Z]{3})\b|\bper ([A-Z]{3})\b", False),
    (r"\b1 ([A-Z]{3}) ?(?:=|buys)", False),
    (r"\b(?:to|in|into) ([A-Z]{3})\b", True),
)


@dataclass(frozen=True)
class RateTable:
    """`rows` gives each currency's row. With currencies across the top, `columns` has them."""

    cube: Cube
    field: Column | None
    rows: dict[str, int]
    columns: dict[str, list[Column]]

    @property
    def codes(self) -> list[str]:
        return list(self.rows or self.columns)

    def code_of(self, currency: str) -> str:
        fitting = [code for code in self.codes if same_dimension(code, currency)]
        if len(fitting) != 1:
            raise Ambiguous(f"The table has no one rate for {currency}. It has {', '.join(self.codes)}.")
        return fitting[0]

    @property
    def when(self) -> Column:
        """With currencies across the top, the column of days or of months."""
        return self.cube.columns[self.cube.dates[0] if self.cube.dates else self.cube.table.label_column or 0]

    def quotation(self, code: str = "") -> tuple[str, bool]:
        """The currency that the rates are against, and whether they give so much of it for 1 of `code`."""
        cube = self.cube
        clauses = [part for note in cube.table.notes for part in _CLAUSE_END.split(note.text)]
        own = [text for text in clauses if code and code in text]
        is_excepted = any(text.lower().startswith("except") for text in own)
        for texts in ([cube.columns[i].name for i in cube.measures], clauses):
            found = {each for text in texts if (each := quotation(text))}
            if texts is clauses and (is_excepted or len(found) > len({base for base, _ in found}) == 1):
                if not code:
                    return found.pop()[0], True
                general = [t for t in clauses if len(ISO_CURRENCIES.intersection(re.findall(r"\w+", t))) < 2]
                found = {each for text in own or general if (each := quotation(text))}
            if len(found) == 1:
                return found.pop()
        raise Ambiguous(
            "The table does not say which way its rates run. "
            "Add a title such as 'USD per 1 unit of currency'."
        )

    def between(
        self, source: str, target: str, said: Sequence[Token], program: Program
    ) -> tuple[Code, str, str]:
        """So much of `target` for 1 of `source`, and the code of each. No target means the table's base."""
        base = self.quotation()[0]
        source, target = (resolve(each, [base, *self.codes]) for each in (source, target or base))
        above: list[Code] = []
        below: list[Code] = []
        for currency, is_source in ((source, True), (target, False)):
            if not same_dimension(currency, base):
                code = self.code_of(currency)
                side = above if self.quotation(code)[1] == is_source else below
                side.append(self.rate(code, said, program))
        if not above and not below:
            raise Unclear(f"Name the currency to convert to, as in 'in {self.codes[0]}'.")
        rate = infix("*", *above) if len(above) == 2 else next(iter(above), Code("1", "1"))
        for each in below:
            rate = infix("/", rate, each)
        return rate, source, target

    def rate(self, code: str, said: Sequence[Token], program: Program) -> Code:
        """The rate for one currency, of the kind and date that `said` names."""
        cube = self.cube
        periods = [token.period for token in said if token.period and any(_order(token.period))]
        if len(periods) > 1:
            raise Unclear("Name one date for the rate.")
        period = periods[0] if periods else None
        column = self.column(self.columns.get(code) or [cube.columns[i] for i in cube.measures], said, period)
        if self.field:
            field, value = self.field, self.field.values[self.rows[code]]
        else:
            field = self.when
            value = _day(field, period, said, program) if cube.dates else _month(cube, period)
        if column.period and period is None:
            program.note(f"No date was named for the rate, so the latest is used: {column.name}.")
        text = f"{cube.variable}.where({field.name!r}, '==', {literal(value)}).only()[{column.name!r}]"
        return program.keep(Code(f"with_unit({text}, '')", f"{value} {column.name}"))

    def column(self, columns: list[Column], said: Sequence[Token], period: Period | None) -> Column:
        cube, text = self.cube, " ".join(token.word for token in said)
        about = " ".join([*cube.titles, *(note.text for note in cube.table.notes)])
        for kind in (kind for kind, pattern in _KINDS.items() if re.search(pattern, text)):
            patterns = [_KINDS[each] for each in (kind, _ALIKE.get(kind, kind))]
            named = ([c for c in columns if re.search(p, c.name, re.I)] for p in patterns)
            is_other = any(re.search(p, c.name, re.I) for c in columns for p in _KINDS.values())
            is_titled = any(re.search(p, about, re.I) for p in patterns) or kind == "spot"
            columns = next(filter(None, named), columns if is_titled and not is_other else [])
            if not columns:
                raise Ambiguous(f"The table has no {kind} rate. Name one of its columns.")
        own = {token.stem for token in said if token.word not in RATE_WORDS and not token.period} - RATE_WORDS
        own -= {"year"} if "year end" in text else set()
        columns = [column for column in columns if own <= cube.words(f"{column.name} {about}")]
        columns = [column for column in columns if own & cube.words(column.name)] or columns
        if self.field and period:
            dated = [c for c in columns if c.period] or [
                c for c in columns if any(_fits(period, p) for p in cube.time.title_periods)
            ]
            columns = [column for column in dated if not column.period or _fits(period, column.period)]
        elif all(column.period for column in columns) and len({column.period for column in columns}) == len(
            columns
        ):
            columns = sorted(columns, key=lambda column: _order(column.period))[-1:]
        if len(columns) > 1:  # as elsewhere, the budget is used only if it is named
            columns = [c for c in columns if not re.search(_KINDS["budget"], c.name, re.I)] or columns
        if not columns:
            raise Unclear(f"The table has no rate for '{' '.join(token.text for token in said)}'.")
        if len(columns) > 1:
            raise either("The rate", (column.name for column in columns))
        return columns[0]


def _order(period: Period | None) -> tuple[int, ...]:
    return tuple(p or 0 for p in (period.year, period.quarter, period.month, period.day)) if period else ()


def _fits(asked: Period, own: Period) -> bool:
    parts = [(asked.year, own.year), (asked.day, own.day)]
    is_same = (asked.half, asked.quarter, asked.month) == (own.half, own.quarter, own.month)
    return is_same and all(a is None or b is None or a == b for a, b in parts)


def _day(field: Column, period: Period | None, said: Sequence[Token], program: Program) -> date:
    days = sorted(value for value in field.values if isinstance(value, date))
    is_year_end = "year end" in " ".join(token.word for token in said)
    if period is None and (not is_year_end or days[-1].month == 12):
        program.note(f"No date was named for the rate, so the latest is used: {days[-1]}.")
        return days[-1]
    days = [day for day in days if period and _fits(period, Period(day.year, month=day.month, day=day.day))]
    if len(days) != 1:
        raise Ambiguous("The table has no one rate for that time. Name one of its dates.")
    return days[0]


def _months(cube: Cube) -> dict[int, Period]:
    """The rows that are labelled by a month, with the title's year where they give none."""
    years = {period.year for period in cube.time.title_periods if period.year}
    months = {row: p for row, p in cube.time.row_periods.items() if p.month and not p.to_date}
    order = [period.month or 0 for period in months.values()]
    year = years.pop() if len(years) == 1 and order == sorted(order) else None
    return {row: replace(period, year=period.year or year) for row, period in months.items()}


def _month(cube: Cube, asked: Period | None) -> Value:
    if asked and (asked.to_date or (asked.months or 1) > 1):
        asked = None
    fitting = [
        row
        for row, own in _months(cube).items()
        if asked and _fits(asked, own) and (own.year or not asked.year) and (asked.day or 31) > 27
    ]
    if len(fitting) != 1:
        raise Ambiguous("The table has no one rate for that time. Name one of its months.")
    return cube.columns[cube.table.label_column or 0].values[fitting[0]]


def quotation(text: str) -> tuple[str, bool] | None:
    for name, code in _NAMED.items():
        text = re.sub(rf"\b{re.escape(name)}s?\b", code, text, flags=re.I)
    text = re.sub(r"([£€]|US\$) ?1\b(?![.,]\d*[1-9])", lambda one: f"1 {CURRENCY_SYMBOLS[one[1]][0]}", text)
    for pattern, is_direct in _DIRECTIONS:
        if (found := re.search(pattern, text)) and (code := found[found.lastindex or 0]) in ISO_CURRENCIES:
            return code, is_direct
    return None


def currency_named(token: Token) -> str:
    return currency_of(token) or _NAMES.get(token.stem, "")


def resolve(symbol: str, codes: Sequence[str]) -> str:
    """The first of `codes` that a symbol such as `$` can stand for."""
    return next((code for code in codes if code in CURRENCY_SYMBOLS.get(symbol, ())), symbol)


def find_rates(cube: Cube) -> RateTable | None:
    text = " ".join([*cube.titles, *(column.name for column in cube.columns)])
    if len(cube.table) > 2000 or not cube.measures or not re.search(r"rate|\bfx\b|\bper\b", text, re.I):
        return None
    for column in cube.columns if len(cube.table) < 200 and not cube.dates else ():
        rows = {_code(value): row for row, value in enumerate(column.values)}
        if len(rows) == len(cube.table) and "" not in rows:
            return RateTable(cube, column, rows, {})
    columns: dict[str, list[Column]] = {}
    for column in (cube.columns[index] for index in cube.measures):
        columns.setdefault(_code(column.name), []).append(column)
    is_small = all(
        isinstance(v := cube.columns[i].values[0], Decimal) and 0 < v < 10**5 for i in cube.measures
    )
    if "" in columns or not is_small or not re.search(r"rate|\bfx\b", text, re.I):
        return None
    is_dated = len(cube.dates) == 1 if cube.dates else 2 * len(_months(cube)) > len(cube.table)
    return RateTable(cube, None, {}, columns) if is_dated else None


def _code(text: object) -> str:
    """The one currency that a label names, as in "Euro (EUR)"."""
    tokens = tokenize(text) if isinstance(text, str) and len(text) < 60 else []
    codes = {token.text for token in tokens if token.text in ISO_CURRENCIES}
    codes = codes or {currency_of(token) for token in tokens if len(tokens) == 1} & ISO_CURRENCIES
    return codes.pop() if len(codes) == 1 else ""
