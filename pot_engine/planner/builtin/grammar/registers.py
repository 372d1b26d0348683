"""Periods asked of a register, such as a list of assets, stock or staff.

Its dates describe its rows, and do not say when their amounts arose. So a period tests such a date only
if the question names it. Otherwise it must be the register's own time, and then it narrows nothing.
"""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.landmarks import MOVING
from pot_engine.planner.builtin.lexicon.tokens import root
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When
from pot_engine.runtime.data import Period

# Words that ask about the dates themselves, or about who was there between two of them.
_OF_DATES = frozenset(
    map(root, ("date", "dated", "new", "day", "due", "active", "employ", "employed", "headcount", "running"))
)
_BUYING = frozenset(
    map(root, ("addition", "added", "bought", "purchased", "acquired", "acquisition", "capex"))
)
_BOUGHT = frozenset(map(root, ("acquired", "acquisition", "service", "capitalized")))
_BALANCES = frozenset(("value", "valuation", "nbv", "qty", "quantity"))


def read_register_time(items: list[Item], cube: Cube) -> list[Item]:
    timed = [item for item in items if item.when]
    if len(timed) != 1 or not (when := timed[0].when) or not cube.time.is_register:
        return items
    if when.kind in ("all", "first") or _names_date(items, cube):
        return items
    if _has_columns_for(when, cube) and not _names_undated(items, cube):
        return items
    if not any(item.role in MOVING for item in items) and _is_own_time(timed[0], when, items, cube):
        return [item for item in items if item is not timed[0]]
    name = cube.columns[cube.dates[0]].name
    raise Ambiguous(
        f"The table has no figures for '{timed[0].text}'. Its dates are '{name}', which is not when the "
        "amounts arise. Name that column if you mean it, or leave the period out."
    )


def _has_columns_for(when: When, cube: Cube) -> bool:
    try:
        return bool(cube.time.own and cube.time.own.resolve(when))
    except Unclear as problem:
        return isinstance(problem, Ambiguous)  # the measure may yet settle which of them


def _names_date(items: list[Item], cube: Cube) -> bool:
    if any(item.link and item.link.column in cube.dates for item in items):
        return True
    headed = {root(word) for index in cube.dates for word in cube.words(cube.columns[index].name)}
    said = {root(token.stem) for item in items if not item.when for token in item.tokens}
    if said & _BUYING and headed & _BOUGHT:
        return True
    return bool(said & (headed - {"to", "from", "last", "end", "in", "of", "on"} | _OF_DATES)) or (
        "end" in headed and "end" in said
    )


def _names_undated(items: list[Item], cube: Cube) -> bool:
    """Whether the question names a column with no period, and none that has one."""
    said = {token.stem for item in items if item.role == "word" for token in item.tokens}
    named = {index for index in cube.measures if said & cube.words(cube.columns[index].name)}
    return bool(named) and not named & cube.time.column_periods.keys()


def _year_of(titles: list[Period]) -> Period | None:
    """The year that a title is about: "year ended 30 June 2025", or "1 July 2024 to 30 June 2025"."""
    if len(titles) == 2:
        first, last = ((period.year or 0) * 12 + (period.month or 0) for period in titles)
        return replace(titles[1], months=12) if last - first == 11 else None
    return titles[0] if len(titles) == 1 and titles[0].months == 12 and titles[0].year else None


def _is_own_time(item: Item, when: When, items: list[Item], cube: Cube) -> bool:
    titles = list(dict.fromkeys(p for p in cube.time.title_periods if p.month and not p.to_date))
    asked = when.periods[0] if when.kind == "at" else Period()
    if year := _year_of(titles):
        titles = [year]
        is_year = asked == Period(year.year, fiscal=asked.fiscal) and (asked.fiscal or year.month == 12)
        if is_year or item.text.lower() == "this year":
            return True
    if len(titles) != 1:
        return False
    title = titles[0]
    if asked.year not in (None, title.year) or asked.to_date:
        return False
    is_end = bool(re.search(r"\bend\b", item.text, re.I))
    is_month_end = not title.day or title.day >= 28
    if asked.day:
        return asked.month == title.month and (asked.day == title.day or (not title.day and asked.day >= 30))
    if is_end and asked.months and not asked.month:
        return is_month_end and ((title.month or 0) + 1 - cube.time.fiscal_start) % asked.months == 0
    is_this = when.kind == "last" and when.grain == 1 and item.text.lower().startswith(("this", "current"))
    if not (is_this or asked.month == title.month) or (title.months or 1) > 1:
        return False
    # The yearly salaries of a list "as of 30 September" are not September's.
    words = {token.stem for each in items for token in each.tokens}
    is_flow = bool(words & cube.vocabulary.of_class("flow") - {"in", "out", "cost"})
    is_balance = is_end or (bool(words & (_BALANCES | cube.vocabulary.of_class("stock"))) and not is_flow)
    return not title.day or (is_month_end and is_balance)
