"""The ends of a stretch of time: "more than 90 days before 30 June 2025", "after March but before July"."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta

from pot_engine.planner.builtin.grammar.sentence import Sentence
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import When, at
from pot_engine.runtime.data import Period

_MOST_DAYS = 10_000


def count_days(items: list[Item]) -> list[Item]:
    """A number of days from a stated day becomes the date that it comes to."""
    sentence = Sentence(items)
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
