"""Calendar periods and date arithmetic."""

from __future__ import annotations

import operator
from datetime import date, timedelta

from pot_engine.runtime.recorder import RECORDER

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def today() -> date:
    recorder = RECORDER.get()
    recorder.branch()
    recorder.note(f"Today is taken as {recorder.today}.")
    return recorder.today


def add_months(day: date, months: int) -> date:
    """As Excel's EDATE: 31 January plus one month is the last day of February."""
    year, month = divmod(day.year * 12 + day.month - 1 + operator.index(months), 12)
    following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
    return date(year, month + 1, min(day.day, (following - timedelta(1)).day))


def period(
    year: int, *, half: int | None = None, quarter: int | None = None, month: int | None = None
) -> tuple[date, date]:
    """The first and last day of a calendar year, or of one part of it."""
    parts = [
        (operator.index(n), length) for n, length in ((half, 6), (quarter, 3), (month, 1)) if n is not None
    ]
    if len(parts) > 1:
        raise ValueError("period takes only one of half, quarter and month")
    position, length = parts[0] if parts else (1, 12)
    first = date(year, (position - 1) * length + 1, 1)
    return first, add_months(first, length) - timedelta(1)


def period_of(day: date, by: str) -> tuple[date, date, str]:
    """The first day, last day and name of the month, quarter or year that holds `day`."""
    if by == "month":
        return *period(day.year, month=day.month), f"{_MONTHS[day.month - 1]} {day.year}"
    if by == "quarter":
        quarter = (day.month + 2) // 3
        return *period(day.year, quarter=quarter), f"Q{quarter} {day.year}"
    if by == "year":
        return *period(day.year), str(day.year)
    raise ValueError(f"dates group by 'month', 'quarter' or 'year', not by {by!r}")
