"""Times asked of a ledger that stands at one day, such as "Open items at 30 September"."""

from __future__ import annotations

import re
from calendar import monthrange

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.landmarks import dated
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.planner.builtin.tables.timeline import GRAINS, describe
from pot_engine.runtime.data import Period

_BOUNDS = ("by", "before", "until", "to", "after", "since")
# These ask for a state on a day, which the rows' own dates can tell.
_STATES = frozenset(
    (
        "expire",
        "mature",
        "due",
        "overdue",
        "day",
        "age",
        "old",
        "late",
        "active",
        "employ",
        "employed",
        "headcount",
        "unpaid",
    )
)


def read_snapshot(items: list[Item], cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    place = sentence.find("date")
    if place is None or not cube.dates or cube.time.own or sentence.find("date", start=place + 1):
        return items
    item, today = items[place], cube.time.snapshot
    end = re.fullmatch(r"(month|quarter|year)[ -]end", item.text, re.I)
    if end and sentence.role(place - 1) in _BOUNDS:
        if today is None or sentence.role(place - 1) == "since":
            raise Ambiguous(f"The table does not say when '{item.text}' is. Name the date.")
        return [
            *items[:place],
            dated(_end_of(today, GRAINS[end[1].lower()], cube), [item]),
            *items[place + 1 :],
        ]
    lead = " ".join(each.text.lower() for each in items[max(place - 2, 0) : place])
    as_at = re.search(r"\b(?:as (?:at|of)|(?:at )?end of|at)$", lead)
    if not (today and as_at) or _asks_state(items, cube):
        return items
    start = place - 1 - (" " in as_at[0] and " " not in items[place - 1].text)
    if "end" in as_at[0] and sentence.role(start - 1) in (*_BOUNDS, "from", "between", "and"):
        return items
    asked = _end_of(today, GRAINS[end[1].lower()], cube) if end else period_of(item)
    if not asked.day and "end" not in as_at[0]:
        return items
    is_last_day = today == _end_of(today, 1, cube)
    is_same_day = asked.day == today.day or (not asked.day and is_last_day)
    if asked.year in (None, today.year) and asked.month == today.month and is_same_day:
        return [*items[:start], *items[place + 1 :]]
    raise Ambiguous(
        f"The table shows the position at {describe(today)} only. "
        f"To test its dates, write 'on' or 'up to' before '{item.text}'."
    )


def _end_of(today: Period, months: int, cube: Cube) -> Period:
    """The last day of the month, quarter or fiscal year that `today` is in."""
    month = (today.year or 0) * 12 + (today.month or 1) - 1
    year, month = divmod(month + (cube.time.fiscal_start - 2 - month) % months, 12)
    return Period(year, month=month + 1, day=monthrange(year, month + 1)[1])


def _asks_state(items: list[Item], cube: Cube) -> bool:
    if any(stem_of(item) in _STATES or item.role == "day" for item in items):
        return True
    return cube.time.is_register or any(is_running_balance(cube, index) for index in cube.measures)
