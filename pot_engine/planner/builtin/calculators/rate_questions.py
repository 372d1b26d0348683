"""Questions about exchange rates themselves: one currency's, a cross rate, the highest, or how one moved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from pot_engine.planner.builtin.calculators.rate_tables import (
    RATE_WORDS,
    RateTable,
    currency_named,
    quotation,
    resolve,
)
from pot_engine.planner.builtin.code.program import Code, Program, call, infix, literal
from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.refusals import Misfit
from pot_engine.runtime.unit import ISO_CURRENCIES

_IDLE = frozenset("what whats was is were how much many has have did do does we cross ,".split())  # noqa: SIM905
_EXTREMES = {"highest": "max", "peak": "max", "peaked": "max", "lowest": "min"}
_STRENGTH = {"strongest": "max", "weakest": "min"}
_WHEN = frozenset(("when", "date", "which", "day"))
_CHANGE = frozenset(("change", "changed", "move", "moved", "movement"))
_PERCENT = frozenset(("%", "percent", "percentage"))


def plan_rate(tokens: Sequence[Token], rates: RateTable, program: Program) -> Code | None:
    """None unless each word names a currency, a kind of rate, its date, or one of these questions."""
    named = {at: code for at, token in enumerate(tokens) if (code := currency_named(token))}
    said = [token for at, token in enumerate(tokens) if at not in named and token.word not in _IDLE]
    words = {token.word for token in said if not token.period} - RATE_WORDS
    if len(named) == 2 and words <= {"/", "per", "to"}:
        return _pair(tokens, named, [token for token in said if token.word not in words], rates, program)
    codes = [resolve(each, rates.codes) for each in named.values()]
    if len(codes) == 1 and codes[0] in ISO_CURRENCIES and not words and _is_unlisted(codes[0], rates):
        raise Misfit(f"The table has no rate for {codes[0]}. It has {', '.join(rates.codes)}.")
    if len(codes) == 1 and codes[0] in rates.rows and any(token.word == "rate" for token in said):
        own = frozenset[str]().union(*(rates.cube.words(column.name) for column in rates.cube.columns))
        is_known = all(token.stem in own for token in said if token.word in words)
        # The grammar finds a column that is named in its own words.
        is_renamed = "rate" not in own or ("closing" not in own and any(t.word == "closing" for t in said))
        return rates.rate(codes[0], said, program) if is_known and is_renamed else None
    if len(codes) != 1 or codes[0] not in rates.columns:
        return None
    rest = [token for token in said if token.word not in words]
    if len(extremes := words & {*_EXTREMES, *_STRENGTH}) == 1 and words - extremes <= _WHEN | {
        "this",
        "year",
    }:
        return _extreme(codes[0], extremes.pop(), words, rest, rates)
    is_in_order = rates.cube.dates or re.search(r"\bfrom .* to ", " ".join(t.word for t in tokens))
    if is_in_order and words & _CHANGE and words <= _CHANGE | _PERCENT | {"from", "to", "between", "and"}:
        return _change(codes[0], bool(words & _PERCENT), rest, rates, program)
    is_by_name = tokens[min(named)].text.upper() != codes[0]  # the grammar finds a code by itself
    is_one_day = not any(t.period and not t.period.month for t in rest) and "average" not in (
        t.word for t in rest
    )
    is_of_month = any(t.period and t.period.month for t in rest) and any(t.word == "rate" for t in rest)
    is_asked = (is_by_name and is_one_day) or (is_of_month and not rates.cube.dates)
    return rates.rate(codes[0], rest, program) if is_asked and not words else None


def _is_unlisted(code: str, rates: RateTable) -> bool:
    cube = rates.cube
    texts = [*rates.codes, *(c.name for c in cube.columns), *(note.text for note in cube.table.notes)]
    return not any(code in text or (quotation(text) or ("",))[0] == code for text in texts)


def _pair(
    tokens: Sequence[Token], named: dict[int, str], said: list[Token], rates: RateTable, program: Program
) -> Code | None:
    """ "EUR/USD" and "EUR to USD" are dollars for one euro, as is "dollars per euro"."""
    first, second = named
    joint = " ".join(token.word for token in tokens[first + 1 : second])
    if joint not in ("/", "to", "per", "to the"):
        return None
    if rates.columns and any(token.word == "average" for token in said):
        return None
    pair = (named[first], named[second]) if joint in ("/", "to") else (named[second], named[first])
    rate, source, target = rates.between(*pair, said, program)
    program.note(f"The rate is in {target} for 1 {source}.")
    return rate


def _extreme(code: str, word: str, words: set[str], said: list[Token], rates: RateTable) -> Code | None:
    cube, function = rates.cube, _EXTREMES.get(word) or _STRENGTH[word]
    if not cube.dates:
        return None
    if word in _STRENGTH and not rates.quotation(code)[1]:
        function = "max" if function == "min" else "min"
    day = cube.columns[cube.dates[0]]
    periods = [token.period for token in said if token.period and token.period.year]
    if any(p.month or p.quarter or p.half for t in said if (p := t.period)) or len(periods) > 1:
        return None
    view, when = cube.variable, ""
    if periods or "this" in words:
        year = periods[0].year if periods else max(v.year for v in day.values if isinstance(v, date))
        if not year or (periods and periods[0].fiscal):
            return None
        view += (
            f".where({day.name!r}, 'between', ({literal(date(year, 1, 1))}, {literal(date(year, 12, 31))}))"
        )
        when = f" listed for {year}"
    is_which = "which" in words
    said = [token for token in said if not token.period and not (is_which and token.word in ("month", "end"))]
    column = rates.column(rates.columns[code], said, None)
    figure = f"{view}.{function}({column.name!r})"
    label = f"the {'highest' if function == 'max' else 'lowest'} {column.name}{when}"
    if not words & _WHEN:
        return Code(f"with_unit({figure}, '')", label)
    text = f"{view}.where({column.name!r}, '==', {figure}).only()[{day.name!r}]"
    return Code(text, f"the date of {label}", kind="date")


def _change(
    code: str, in_percent: bool, said: list[Token], rates: RateTable, program: Program
) -> Code | None:
    times = [token for token in said if token.period]
    if len(times) != 2 or not all(token.period and token.period.month for token in times):
        return None
    kind = [token for token in said if not token.period]
    before, after = (rates.rate(code, [*kind, t], program) for t in times)
    before, after = (
        sorted((before, after), key=lambda code: code.label) if rates.cube.dates else (before, after)
    )
    if not in_percent:
        return infix("-", after, before)
    return call("growth", before, after, label=f"the change from {before.label} to {after.label}, in percent")
