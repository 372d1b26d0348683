"""The ends of a stretch of time: "more than 90 days before 30 June 2025", "after March but before July"."""

from __future__ import annotations

import calendar
import re
from dataclasses import replace
from datetime import date, timedelta

from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS, When, at
from pot_engine.runtime.data import Period

_MOST_DAYS = 10_000
_ENDING = re.compile(r"matur|expir|renew", re.I)
_FROM_TODAY = re.compile(r"(?:(?:of|from) (?:(?:reporting|report|balance sheet) date|today))?")


def count_days(items: list[Item], today: Period | None) -> list[Item]:
    """A number of days from a stated day becomes the date that it comes to."""
    sentence = Sentence(_from_today(items, day) if (day := _day(today)) else items)
    items = sentence.items
    for place in range(1, len(items) - 3):
        number, unit, way, anchor = items[place : place + 4]
        day = _day(anchor.tokens[0].period) if anchor.role == "date" else None
        if not (day and unit.role == "day" and number.amount and number.amount.is_count):
            continue
        if way.role not in ("before", "after", "from") or not 0 < number.amount.value < _MOST_DAYS:
            continue
        is_back, lead = way.role == "before", items[place - 1].role
        far = _moved(day, int(number.amount.value) * (-1 if is_back else 1))
        if lead in ("above", "over"):
            role = "before" if is_back else "after"
        elif lead == "at_least":
            role = "until" if is_back else "since"
        elif lead == "at_most":
            role = "between"
        else:
            continue
        dates = [replace(anchor, when=at(far))]
        dates += [Item("and", ()), anchor] if lead == "at_most" else []
        sentence.items[place - 1 : place + 4] = [Item(role, way.tokens), *dates]
        break
    return sentence.items


def _from_today(items: list[Item], today: date) -> list[Item]:
    """ "The next 30 days" and "the last 90 days" are counted from the day in the table's title."""
    for place in range(len(items) - 2) if not any(item.role == "date" for item in items) else ():
        way, number, unit = items[place : place + 3]
        amount, rest = number.amount, " ".join(item.text.lower() for item in items[place + 3 :])
        is_within = way.text.lower() == "within" and place > 0 and bool(_ENDING.match(items[place - 1].text))
        is_within = is_within and bool(_FROM_TODAY.fullmatch(rest))
        is_ahead = is_within or way.text.lower() == "next"
        if not (amount and amount.is_count and 0 < amount.value < 1000 and number.role == "number"):
            continue
        count = int(amount.value)
        if unit.role == "day" and (is_ahead or way.role == "last"):
            ends = (
                (_moved(today, 1), _moved(today, count))
                if is_ahead
                else (_moved(today, 1 - count), _moved(today, 0))
            )
        elif unit.role in ("month", "year") and is_ahead:
            year, month = divmod(today.year * 12 + today.month - 1 + count * GRAINS[unit.role], 12)
            last = calendar.monthrange(year, month + 1)[1]
            day = last if (today + timedelta(1)).day == 1 else min(today.day, last)
            ends = _moved(today, 1), Period(year, month=month + 1, day=day)
        else:
            continue
        start = place - (place > 0 and items[place - 1].text.lower() in ("within", "over"))
        tokens = tuple(token for item in items[place : place + 3] for token in item.tokens)
        after = [] if is_within else items[place + 3 :]
        return [*items[:start], Item("when", tokens, when=When("span", ends)), *after]
    return items


def stretches(items: list[Item]) -> list[Item]:
    """ "The June quarter", "from May onwards", and each side of "Jan-Mar vs Oct-Dec"."""
    sentence = Sentence(items)
    for place in reversed(range(len(items) - 1)):
        if items[place].role != "date":
            continue
        period, following = period_of(items[place]), items[place + 1].text.lower()
        if items[place + 1].role == "quarter" and _is_month(period):
            sentence.items[place : place + 2] = [replace(items[place], when=at(replace(period, months=3)))]
        elif following in ("onwards", "onward"):
            start = place - (sentence.role(place - 1) in ("from", "since"))
            sentence.items[start : place + 2] = [Item("since", ()), items[place]]
    items = sentence.items
    places = [place for place, item in enumerate(items) if item.role == "date"]
    if len(places) != 4:
        return items
    is_move = (sentence.role(places[0] - 1), sentence.role(places[1] + 1)) == ("from", "to")
    if not (is_move or sentence.has("versus")):
        return items
    pairs = [(a, b, period_of(items[a]), period_of(items[b])) for a, b in (places[2:], places[:2])]
    if all(
        b == a + 2 and items[a + 1].role in ("to", "minus") and _is_month(first) and _is_month(last)
        for a, b, first, last in pairs
    ):
        for a, b, first, last in pairs:
            months = ((last.month or 0) - (first.month or 0)) % 12 + 1
            if not first.year or (last.year or 0) - first.year == ((last.month or 0) < months):
                items[a : b + 1] = [replace(items[b], when=at(replace(last, months=months)))]
    return items


def period_of(item: Item) -> Period:
    return item.when.periods[0] if item.when else item.tokens[0].period or Period()


def _is_month(period: Period) -> bool:
    return bool(period.month) and not (period.day or period.months or period.quarter or period.to_date)


def join_bounds(items: list[Item]) -> list[Item]:
    """A start and an end that are named apart are one span, which includes both of its ends."""
    found = [(i, item.when) for i, item in enumerate(items) if item.when]
    if len(found) != 2:
        return items
    (first, _), (second, _) = found
    whens = {when.kind: when.periods[0] for _, when in found if when.periods}
    start = _next(whens["after"], 1) if "after" in whens else whens.get("since")
    end = _next(whens["before"], -1) if "before" in whens else whens.get("until")
    if (
        not start
        or not end
        or any(i.text.lower() not in ("and", "but", ",") for i in items[first + 1 : second])
    ):
        return items
    start, end = replace(start, year=start.year or end.year), replace(end, year=end.year or start.year)
    if _order(start) > _order(end):
        return items
    return [*items[:first], replace(items[first], when=When("span", (start, end))), *items[second + 1 :]]


def _order(period: Period) -> tuple[int, int, int]:
    return period.year or 0, period.month or 3 * (period.quarter or 0), period.day or 0


def _day(period: Period | None) -> date | None:
    if not (period and period.year and period.month and period.day and 1900 < period.year < 3000):
        return None
    return date(period.year, period.month, 1) + timedelta(period.day - 1)


def _moved(day: date, days: int) -> Period:
    day += timedelta(days)
    return Period(day.year, month=day.month, day=day.day)


def _next(period: Period, step: int) -> Period | None:
    """The like period just after or before, where that is certain."""
    if day := _day(period):
        return _moved(day, step)
    for name, last in (("day", 28), ("month", 12), ("quarter", 4), ("half", 2), ("year", 9999)):
        if value := getattr(period, name):
            return replace(period, **{name: value + step}) if 1 <= value + step <= last else None
    return None
