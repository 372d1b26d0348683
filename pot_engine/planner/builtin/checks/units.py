"""The unit that the question speaks in, against the unit of what the program reads."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.lexicon.tokens import currency_of
from pot_engine.runtime.data import Column


def _is_quantity(column: Column) -> bool:
    return bool(find("<quantity>", column.name)) and not find("<money>|amount|per|%", column.name)


def _unvalued(seen: Evidence) -> Iterator[str]:
    """Money was asked for, and only quantities would be read."""
    if not seen.measures or not all(map(_is_quantity, seen.measures)) or seen.shows("figure|amount|tiered"):
        return
    in_currency = (f"in {b.text}" for a, b in pairwise(seen.tokens) if a.word == "in" and currency_of(b))
    word = seen.says("<valued>") or next(in_currency, "") or seen.says("<money>")
    is_priced = any(column.unit.currency for cube in seen.ledgers for column in cube.columns)
    if (
        word
        and is_priced
        and not seen.quotes(re.escape(word))
        and not seen.says("volume|many|units|hours|time")
    ):
        yield seen.dropped(word, "Name the column of money, or write 'quantity * unit cost'.")


@cued("(year|month|week|day|hour)s?")
def _length_of_time(seen: Evidence) -> Iterator[str]:
    for number, noun in pairwise(seen.tokens):
        if number.amount and number.amount.is_count and noun.stem in ("year", "month", "week", "day", "hour"):
            priced = re.search(rf"amount\({number.amount.value:f}, '([^']+)'", seen.plan.program)
            if priced and not find("thousand|million", priced[1]):
                yield f"'{number.text} {noun.text}' would be read as money. Name the column and a date."
    phrase = seen.says(r"^((what (is|are) )?(the |our )?days in \w+|<turning> days)")
    is_money = seen.result.kind == "number" and seen.result.unit.currency and "÷" not in seen.outline
    if phrase and is_money and not seen.quotes("(?<!\\d )days?|dso|dpo|dio"):
        yield seen.dropped("days", "Spell out the calculation, as in 'balance / revenue * 365'.")


@cued("<posts>")
def _counted_posts(seen: Evidence) -> Iterator[str]:
    """ "Open roles in Sales" are not their salaries."""
    if len(seen.measures) != 1 or not seen.ledgers or not find("<pay>", name := seen.measures[0].name):
        return
    word = seen.says("<posts>")
    if not word or seen.says("<pay>|<money>|<spending>|much|amount|total|bill|budget|make|get|got|take"):
        return
    is_named = any(cube.words(name) & seen.stems for cube in seen.ledgers)
    if not is_named and seen.result.label.startswith("total"):
        yield f"'{word}' could be a count or their '{name}'. Start with 'how many', or name that column."


@cued("shares")
def _percent_column(seen: Evidence) -> Iterator[str]:
    """A number of shares is not a holding in percent."""
    if (
        seen.says("shares")
        and len(seen.measures) == 1
        and seen.measures[0].unit.style
        and not seen.says("<percent>|stake|ownership|proportion|own\\w*")
    ):
        yield f"'{seen.measures[0].name}' is a percentage. Name the column of shares in full."


@cued("cost|impact|effect")
def _rise_alone(seen: Evidence) -> Iterator[str]:
    """The cost of a rise is the rise, and not the new total."""
    phrase = seen.says(r"(cost|impact|effect) of (a|an|the|giving|\d\S*)|would an? .*cost")
    if phrase and re.fullmatch(r"(.+) [+−] \1 × [\d.]+%", seen.result.label):
        yield "That could be the change or the new total. Ask as in '3% of pay', or 'pay plus 3%'."


@cued("ratio|multiple|turns|yield|leverage|gearing|cover|coverage|<percent>")
def _money_for_ratio(seen: Evidence) -> Iterator[str]:
    """A ratio was asked for, and one amount of money would be looked up."""
    result = seen.result
    if result.kind != "number" or not result.unit.currency or result.unit.style or ast.Div in seen.operators:
        return
    word = seen.says("ratio|multiple|turns|yield|leverage|gearing|(?<=\\w )(cover|coverage)|<percent>(?! of)")
    if word and not seen.operators and not seen.shows(rf"{re.escape(word)}|%|percent|mean|cagr|growth"):
        yield seen.dropped(word, "Spell out the calculation, as in 'A / B'.")


@cued("dearest|cheapest|priciest|expensive")
def _dearest(seen: Evidence) -> Iterator[str]:
    """The dearest item has the highest price, and not the highest value of stock."""
    word = seen.says("dearest|cheapest|priciest|(most|least) expensive")
    for cube in (
        seen.ledgers if word and seen.quotes("(stock|inventory) value") and not seen.says("value") else ()
    ):
        for column in seen.unused(cube, cube.measures):
            if find("<per_unit>", column.name):
                yield seen.dropped(word, f"Name the column, as in 'highest {column.name}'.")


@cued("rates?")
def _rate_alone(seen: Evidence) -> Iterator[str]:
    phrase = seen.says(r"(?<=\w )at (the )?(booking|booked|contract) rates?$")
    if phrase and not seen.operators and len(seen.measures) == 1 and find("rate", seen.measures[0].name):
        yield "Only the rate would be given. Name the currency to convert to, as in 'total in EUR'."


CHECKS = (
    _unvalued,
    _length_of_time,
    _counted_posts,
    _percent_column,
    _rise_alone,
    _money_for_ratio,
    _dearest,
    _rate_alone,
)
