"""The unit that the question speaks in, against the unit of what the program reads."""

from __future__ import annotations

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


@cued("days")
def _days_as_money(seen: Evidence) -> Iterator[str]:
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


@cued("dearest|cheapest|priciest|expensive")
def _dearest(seen: Evidence) -> Iterator[str]:
    """The dearest item has the highest price, and not the highest value of stock or balance."""
    word = seen.says("dearest|cheapest|priciest|(most|least) expensive")
    is_held = seen.quotes("(stock|inventory) value|outstanding|balance") and not seen.quotes("<price>")
    if word and seen.ledgers and is_held and not seen.says("value"):
        yield seen.dropped(word, "Name the column, as in 'highest unit cost' or 'lowest rate'.")


@cued("rates?")
def _rate_alone(seen: Evidence) -> Iterator[str]:
    phrase = seen.says(r"(?<=\w )at (the )?(booking|booked|contract) rates?$")
    if phrase and not seen.operators and len(seen.measures) == 1 and find("rate", seen.measures[0].name):
        yield "Only the rate would be given. Name the currency to convert to, as in 'total in EUR'."


@cued("dollars|euros|pay|spend")
def _count_as_money(seen: Evidence) -> Iterator[str]:
    """What was paid for the bulls is not the number of head bought."""
    phrase = seen.says(r"how many (dollars|euros)|how much did \w+ (pay|spend)")
    if not phrase or not seen.measures or seen.result.unit.currency or seen.says("time|hours|days"):
        return
    names = [column.name for column in seen.measures]
    if all(find("<quantity>|^head(?! office)|count", n) and not find("<money>|<price>", n) for n in names):
        yield seen.misread("money", "Name a column of money.")


def _rate_as_count(seen: Evidence) -> Iterator[str]:
    """Where "Head" stands over columns of its own, "closing head" is not the closing value per head."""
    if len(seen.measures) != 1 or not (per := find(r"per \w+", name := seen.measures[0].name)):
        return
    noun = per[4:].lower()
    is_band = any(c.parts[0].lower() == noun for cube in seen.cubes for c in cube.columns if c.parts)
    if is_band and seen.says(noun) and not seen.says(f"<money>|<price>|valued|(a|an|each|/) {noun}"):
        yield f"'{name}' is no count of {noun}. Name the column in full, with the heading above it."


@cued("unit")
def _per_unit_as_list(seen: Evidence) -> Iterator[str]:
    """A figure per unit is a quotient, unless the table lists units."""
    if seen.statements and seen.says("per unit") and seen.result.kind == "table":
        is_listed = any(find("units?", c.name) for cube in seen.cubes for c in cube.columns)
        if not is_listed and "/" not in seen.operators and not seen.quotes("units?|per"):
            yield seen.dropped("per unit", "Divide by the number of units, as in 'expenses / 120'.")


def _unit_against_total(seen: Evidence) -> Iterator[str]:
    """A figure for one unit is no part of the revenue from all of them."""
    if not seen.noted("Revenue is worked out as") or "*" in seen.operators:
        return
    products = " ".join(re.findall(r"sumproduct\(.*", seen.plan.program))
    for column in seen.measures if products else ():
        if find("per unit", column.name) and repr(column.name) not in products:
            yield f"'{column.name}' is for one unit, and revenue is for all. Name the two columns to divide."


@cued("ha|hectares?|acres?")
def _per_area_twice(seen: Evidence) -> Iterator[str]:
    """Figures that the title gives per hectare are not divided by the area again."""
    if seen.shows("÷ (total )?(area|hectares|acres)") and "*" not in seen.operators:
        titles = " ".join(title for cube in seen.cubes for title in cube.titles)
        if per := find("per (hectare|ha|acre)", titles):
            yield f"The table's figures are already {per}. Name the row as the table does."


@cued("share")
def _share_as_money(seen: Evidence) -> Iterator[str]:
    """A share of the "Points" is a percentage, though a column of money is headed "Points share"."""
    if not seen.says("^what share of") or len(seen.measures) != 1 or seen.operators:
        return
    for cube in seen.cubes if seen.result.unit.currency else ():
        rest = cube.words(seen.measures[0].name) - {"share"}
        for column in seen.unused(cube, cube.measures):
            if cube.words(column.name) == rest:
                yield seen.misread("a share", f"Ask for '{column.name}' as a % of the total.")


CHECKS = (
    _unvalued,
    _days_as_money,
    _counted_posts,
    _percent_column,
    _dearest,
    _rate_alone,
    _count_as_money,
    _rate_as_count,
    _per_unit_as_list,
    _unit_against_total,
    _per_area_twice,
    _share_as_money,
)
