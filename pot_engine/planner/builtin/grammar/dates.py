"""Dates and years typed as bare digits: "6/30", "1/5/25", "25/26", "21-25".

Where day and month could be either way round, the table settles it, or else the question is refused.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from pot_engine.planner.builtin.grammar.bounds import period_of
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import either
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import at, describe
from pot_engine.runtime.data import Period
from pot_engine.table.periods import full_year

_ARITHMETIC = frozenset(("times", "divide", "plus", "power", "percent", "share", "ratio"))
_TYPED = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d{2,4}\b")
_STRADDLE = re.compile(r"(?<![\d/-])20[1-9]\d[/–-](?:1[3-9]|[2-9]\d)(?![\d/-])")
_SAMPLE = 200


def read_digits(items: list[Item], cubes: Sequence[Cube]) -> list[Item]:
    years = {year for cube in cubes for year in cube.time.years}
    runs = _runs(items)
    dates = {run: found for run in runs if years and (found := _readings(items, *run))}
    orders = {"dm", "md"}.intersection(*dates.values()) if dates else set()
    if len(orders) > 1 and any(found["dm"] != found["md"] for found in dates.values()):
        orders = _orders(list(dates.values()), cubes)
    read = list(items)
    for start, end in reversed(runs):
        found, run = dates.get((start, end), {}), items[start:end]
        if found and orders:
            if len(periods := {found[order] for order in orders}) > 1:
                raise either(f"'{''.join(item.text for item in run)}'", sorted(map(describe, periods)))
            read[start:end] = [_date(run, periods.pop())]
        elif len(run) == 3 and all(item.role != "word" for item in run):
            read[start:end] = _pair(run, years, cubes)
    read = _straddling(read, cubes)
    return _days_not_years(read, years) if any(cube.dates for cube in cubes) else read


def _straddling(items: list[Item], cubes: Sequence[Cube]) -> list[Item]:
    """Against headers such as "2024/25", "2024-2025" is that one year, and not two."""
    for place in range(len(items) - 2):
        first, mark, last = run = items[place : place + 3]
        if first.role != "date" or last.role != "date" or mark.text not in ("-", "/", "–"):
            continue
        is_pair = first.text.isdigit() and last.text == str(int(first.text) + 1)
        if is_pair and any(
            _STRADDLE.search(t) for c in cubes for t in (*c.titles, *(i.name for i in c.columns))
        ):
            return [*items[:place], _date(run, Period(int(last.text), fiscal=True)), *items[place + 3 :]]
    return items


def _date(run: Sequence[Item], period: Period) -> Item:
    text = "".join(item.text for item in run)
    token = replace(
        run[0].tokens[0], kind="period", text=text, word=text, stem="@", amount=None, period=period
    )
    return Item("date", (token,), when=at(period))


def _runs(items: list[Item]) -> list[tuple[int, int]]:
    """Where whole numbers are joined by slashes or hyphens, with no spaces."""

    def is_digits(place: int) -> bool:
        return place < len(items) and items[place].text.isdigit() and not items[place].link

    runs, start = [], 0
    while start < len(items):
        end = start + 1
        while (
            is_digits(start)
            and is_digits(end + 1)
            and items[end].tokens[:1]
            and items[end].tokens[0].is_tight
        ):
            end += 2
        if end > start + 1:
            runs.append((start, end))
        start = end
    return runs


def _readings(items: list[Item], start: int, end: int) -> dict[str, Period]:
    """The day that a run may be, by the order of its day and month."""
    parts, marks = [item.text for item in items[start:end:2]], {i.text for i in items[start + 1 : end : 2]}
    beside = {item.role for item in (*items[max(start - 1, 0) : start], *items[end : end + 1])}
    is_fraction = len(parts) == 2 and (
        marks != {"/"} or beside & _ARITHMETIC or (end < len(items) and items[end].role == "of")
    )
    is_name = all(
        item.role == "word" for item in items[start:end]
    )  # a lease of 5/10 years, a plan called 24/7
    if (
        is_fraction
        or is_name
        or len(marks) > 1
        or len(parts) > 3
        or (len(parts) == 3 and len(parts[2]) not in (2, 4))
    ):
        return {}
    year = full_year(parts[2]) if len(parts) == 3 else None
    first, second = int(parts[0]), int(parts[1])
    return {
        order: Period(year, month=month, day=day)
        for order, day, month in (("dm", first, second), ("md", second, first))
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year or 2000, month)[1]
    }


def _orders(dates: list[dict[str, Period]], cubes: Sequence[Cube]) -> set[str]:
    """The order in which the sheet types its own dates, or else the only one that fits what it covers."""
    if len(typed := _typed_orders(cubes)) == 1:
        return typed
    days = [day for cube in cubes for day in cube.time.days]
    months = {(day.year, day.month) for day in days}
    of_month = {day.day for day in days}

    def fits(period: Period) -> bool:
        is_covered = any(period.month == month and period.year in (None, year) for year, month in months)
        return is_covered and (len(of_month) > 4 or period.day in of_month)

    return {order for order in ("dm", "md") if all(fits(found[order]) for found in dates)} or {"dm", "md"}


def _typed_orders(cubes: Sequence[Cube]) -> set[str]:
    texts = [text for cube in cubes for text in cube.titles]
    for cube in cubes:
        for column in (cube.columns[index] for index in cube.dates):
            texts += (column.texts.get(row, "") for row in range(_SAMPLE))
    pairs = [(int(first), int(second)) for text in texts for first, second in _TYPED.findall(text)]
    return {"dm" if first > 12 else "md" for first, second in pairs if max(first, second) > 12}


def _pair(run: list[Item], years: set[int], cubes: Sequence[Cube]) -> list[Item]:
    """ "25/26" is one fiscal year and "21-25" a span of years. "1-4" is a range too, and no subtraction."""
    first, mark, last = run
    low, high = int(first.text), int(last.text)
    are_years = len(first.text) == len(last.text) == 2 and 2000 + high in years
    is_fiscal = any(p.fiscal for cube in cubes for p in cube.time.column_periods.values())
    if are_years and high == low + 1 and (mark.text == "/" or is_fiscal):
        return [_date(run, Period(2000 + high, fiscal=True))]
    if mark.text != "-" or low >= high or not cubes:
        return run
    if are_years and 2000 + low in years and not any(cube.buckets for cube in cubes):
        first, last = _date([first], Period(2000 + low)), _date([last], Period(2000 + high))
    return [first, replace(mark, role="to"), last]


def _days_not_years(items: list[Item], years: set[int]) -> list[Item]:
    """Against a column of dates, "Sep 21" is a day if there is no 2021, or if it goes with "Sep 15"."""
    periods = {place: period_of(item) for place, item in enumerate(items) if item.role == "date"}
    has_day = any(period.day and not period.year for period in periods.values())
    for place, period in periods.items():
        is_doubtful = period.year and period.month and re.fullmatch(r"[a-z]+ \d\d", items[place].text, re.I)
        if is_doubtful and (has_day or period.year not in years):
            day = date(2000, period.month or 1, (period.year or 1) % 100)
            items[place] = _date([items[place]], Period(month=day.month, day=day.day))
    return items
