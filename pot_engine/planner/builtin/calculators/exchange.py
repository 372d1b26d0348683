"""Currency conversion, at rates that the question gives."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, call, literal
from pot_engine.planner.builtin.lexicon.tokens import Token, currency_of
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Expression, Term
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import ISO_CURRENCIES, same_dimension

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

# Rates in the letters of `_letter`: "1 EUR = 1.1 USD" or "EUR/USD 1.1", "1.1 USD per EUR", "in USD at 1.1".
_QUOTE = re.compile(
    r"(?P<equal>(?:1c|c1|C)[=e](?:nc?|cn|N)|c/c[=@]?n|c=n)|(?P<per>(?:nc|cn|N)[/t]c)|(?P<bare>(?<=t)c@?n$)"
)
_SILENT = frozenset(("a", "an", "the", "exchange", "fx", "rate", "rates", "of"))
_LEAD_IN = _SILENT | {"at", "@", "using", "use", "with", "if", ",", ";", "and", "(", "assuming"}
# One unit of each is worth more than one of the next, and than one of most other currencies.
_DEAREST = ("GBP", "EUR", "USD")
_CONVERTING = frozenset(("convert", "converted", "translate", "translated", "equivalent"))


@dataclass(frozen=True)
class Conversion:
    """`rates` gives the target currency for 1 of each other, as code. The key "" is for any currency."""

    target: str
    rates: dict[str, str]


def read_conversion(tokens: Sequence[Token]) -> tuple[list[Token], Conversion | None]:
    """Take out "in CAD at 1 USD = 1.38" and its like."""
    places = [at for at, token in enumerate(tokens) if token.word not in _SILENT]
    shape = "".join(_letter(tokens[at]) for at in places)
    quotes = list(_QUOTE.finditer(shape))
    # A bare rate starts at its own target. Any other quote hides the currencies inside it.
    outside = _QUOTE.sub(lambda q: q[0] if q.lastgroup == "bare" else "." * len(q[0]), shape)
    target = re.search(r"tc|cv", outside)
    if not quotes or not target:
        return list(tokens), None
    code, rates = currency_of(tokens[places[target.start() + target[0].index("c")]]), {}
    dropped = set(range(places[target.start()], places[target.end() - 1] + 1))
    for quote in quotes:
        start, end = places[quote.start()], places[quote.end() - 1] + 1
        rates.update(_quoted_rate(tokens[start:end], quote.lastgroup or "", code))
        while start and tokens[start - 1].word in _LEAD_IN:
            start -= 1
        dropped.update(range(start, end))
    rest = [token for i, token in enumerate(tokens) if i not in dropped and token.word not in _CONVERTING]
    return rest, Conversion(code, rates)


def _quoted_rate(run: Sequence[Token], form: str, target: str) -> dict[str, str]:
    named = [name for t in run if (name := currency_of(t) or (t.amount.currency if t.amount else ""))]
    rate = literal([token.amount.value for token in run if token.amount][-1])
    if form == "bare":
        return {"": rate}
    source, priced_in = (named[-1], named[0]) if form == "per" else (*named, target)[:2]
    if same_dimension(priced_in, target):
        return {source: rate}
    if same_dimension(source, target):
        return {priced_in: f"1 / {rate}"}
    raise Ambiguous(
        f"The rate {' '.join(t.text for t in run)} is not against {target}. "
        f"Write it as '1 EUR = 1.1 {target}'."
    )


def _check_direction(source: str, target: str, rate: str) -> None:
    """ "In GBP at 1.25" is likelier dollars to the pound than pounds to the dollar."""
    first, second = (
        next((i for i, code in enumerate(_DEAREST) if same_dimension(code, each)), len(_DEAREST))
        for each in (source, target)
    )
    if first != second and (first < second) != (Decimal(rate) > 1):
        raise Ambiguous(f"It is not clear which way {rate} runs. Write it as '1 {target} = {rate} {source}'.")


def _letter(token: Token) -> str:
    """One letter for each token, so that a pattern can find the rates. A capital is an amount with
    a symbol.
    """
    if token.kind == "number" and token.amount and not token.amount.percent:
        is_one = token.amount.value == 1 and token.text[-1] == "1"
        return ("C" if is_one else "N") if token.amount.currency else "1" if is_one else "n"
    letters = {"=": "=", "/": "/", "per": "/", "at": "@", "in": "t", "to": "t", "into": "t"}
    letters |= {"is": "e", "equals": "=", "buys": "=", "value": "v", "equivalent": "v"}
    return "c" if currency_of(token) else letters.get(token.word, ".")


def convert_query(composer: Composer, query: Expression, conversion: Conversion) -> Code:
    """The query's answer in the target currency. A ledger in several currencies is converted one
    at a time.
    """
    parts = [query]
    if (
        isinstance(query, Term)
        and (column := currency_column(cube := composer.places.cube_of(query))) is not None
    ):
        named = [value for link in query.of_kind("value") if link.column == column for value in link.values]
        rest = query.dropping(*(link for link in query.of_kind("value") if link.column == column))
        links = [
            Link("value", str(v), cube.position, column=column, values=(v,))
            for v in named or cube.distinct(column)
        ]
        parts = [replace(rest, links=(*rest.links, link), loose=rest.loose | {"total"}) for link in links]
        sources = [link.text for link in links]
    codes = [composer.code(part, Scope()) for part in parts]
    sources = sources if parts != [query] else [codes[0].unit.currency]
    converted = []
    for code, source in zip(codes, sources, strict=True):
        rates = [
            rate
            for name, rate in conversion.rates.items()
            if same_dimension(name, source) or (not name and len(parts) == 1)
        ]
        if (
            code.kind != "number"
            or code.unit.style
            or not (rates or same_dimension(source, conversion.target))
        ):
            raise Ambiguous(
                f"There is no rate for {source or code.label}. Add one, "
                f"as in '1 {source or 'EUR'} = 1.1 {conversion.target}'."
            )
        if rates and source and "" in conversion.rates:
            _check_direction(source, conversion.target, rates[0])
        label = f"{code.label} at {rates[0]} {conversion.target} per {source}" if rates else ""
        converted.append(
            call("convert", code, rates[0], repr(conversion.target), label=label) if rates else code
        )
    return composer.cells.sum(converted)


def currency_column(cube: Cube) -> int | None:
    for column in cube.fields:
        values = cube.distinct(column)
        if 0 < len(values) < 200 and all(value in ISO_CURRENCIES for value in values):
            return column
    return None
