"""Weeks: "w/e 13 Feb", "weeks 1 to 4", "which week", against columns of weeks or a column of dates."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, timedelta

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.grammar.landmarks import dated
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Period

_STARTING = frozenset(("commencing", "beginning", "starting", "of", "from"))
_ENDING = frozenset(("end", "ending", "to"))
_NUMBER = re.compile(r"\b(?:week|wk|w)\.? ?(\d\d?)\b(?! ?[a-z]{3} \d{4}$)", re.I)


def read_weeks(items: list[Item], cube: Cube) -> list[Item]:
    sentence = Sentence(items)
    if cube.time.step:
        if sentence.has("annualized", "monthly", "quarterly", "yearly", "cagr"):
            raise Ambiguous("The table's periods are shorter than months. Spell out the calculation.")
        _week_columns(sentence, cube)
    elif cube.dates:
        _week_of_days(sentence, cube)
        _weeks_in_days(sentence)
    return sentence.items


def _week_columns(sentence: Sentence, cube: Cube) -> None:
    noun, adjective = ("day", "daily") if cube.time.step == 1 else ("week", "weekly")
    items, numbers = sentence.items, _numbers(cube)
    if cube.time.step == 14:
        return
    for place in reversed(range(len(items))):
        if stem_of(items[place]) == adjective and sentence.has("average", "median", "most", "least"):
            del items[place]
        elif stem_of(items[place]) == noun:
            count = items[place - 1].tokens[0].amount if place and items[place - 1].tokens else None
            if count and count.is_count:  # "3 weeks" is not the column "Week 3"
                items[place - 1] = replace(items[place - 1], role="number", amount=count)
            end = place + 1
            end += end < len(items) and stem_of(items[end]) in _STARTING | _ENDING
            if sentence.role(end + (sentence.role(end) == "in")) == "date":
                del items[place:end]
            elif not _link_numbers(sentence, place, numbers):
                items[place] = replace(items[place], role="period")


def _numbers(cube: Cube) -> dict[str, Period]:
    found = ((_NUMBER.search(cube.columns[i].name), p) for i, p in cube.time.column_periods.items())
    return {str(int(match[1])): period for match, period in found if match}


def _link_numbers(sentence: Sentence, place: int, numbers: dict[str, Period]) -> bool:
    """Turn "weeks 1 to 4" into the dates that head those weeks."""
    items, end = sentence.items, place + 1
    while end < len(items) and stem_of(items[end]) in numbers:
        items[end] = dated(numbers[stem_of(items[end])], [items[end]])
        if end + 2 >= len(items) or items[end + 1].text.lower() not in (
            "-",
            "to",
            "and",
            ",",
            "through",
            "thru",
            "vs",
        ):
            break
        if items[end + 1].text == "-":
            items[end + 1] = replace(items[end + 1], role="to")
        end += 2
    if sentence.role(place + 1) == "date":
        del items[place]
        return True
    return False


def _weeks_in_days(sentence: Sentence) -> None:
    """ "The next two weeks" are the next 14 days."""
    items = sentence.items
    for place in range(1, len(items) - 1):
        amount = items[place].amount
        if (
            amount
            and stem_of(items[place + 1]) == "week"
            and stem_of(items[place - 1]) in ("next", "last", "past")
        ):
            items[place] = replace(items[place], amount=replace(amount, value=amount.value * 7))
            items[place + 1] = replace(items[place + 1], role="day")


def _week_of_days(sentence: Sentence, cube: Cube) -> None:
    """The seven days that start or end on a named day."""
    items = sentence.items
    for place in range(len(items) - 2):
        way, named = (
            stem_of(items[place + 1]),
            period_of(items[place + 2]) if items[place + 2].role == "date" else None,
        )
        if stem_of(items[place]) != "week" or way not in _STARTING | _ENDING or not (named and named.day):
            continue
        years = [day.year for day in cube.time.days if day.month == named.month]
        if not (year := named.year or max(years, default=None)):
            return
        day = date(year, named.month or 1, 1) + timedelta(named.day - 1)
        if way == "of" and day.weekday():
            raise Ambiguous(f"{day:%d %b} is no Monday. Name the week's first and last day.")
        ends = sorted((day, day + timedelta(6 if way in _STARTING else -6)))
        first, last = (
            dated(Period(end.year, month=end.month, day=end.day), [items[place + 2]]) for end in ends
        )
        items[place : place + 3] = [first, Item("to", ()), last]
        return
