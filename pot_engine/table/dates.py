"""Dates typed as text. "03/04/2025" is read only if the rest of its column settles the order."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date, datetime

from pot_engine.runtime.data import Fault
from pot_engine.table.periods import MONTH, full_year, month_number

_TIME = r"(?:[ T]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?\s?(?P<noon>[ap]m)?Z?)?"
_YEAR = r"(?P<year>(?:1[89]|2\d)\d\d|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_ISO, _NUMERIC, _DAY_FIRST, _MONTH_FIRST = (
    re.compile(form + _TIME, re.I | re.A)
    for form in (
        r"(?P<year>(?:1[89]|2\d|99)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<next>[0-3]?\d)(?P=mark){_YEAR}",
        rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>{MONTH})\.?,?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}(?P<month>{MONTH})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:\s?,\s?|[- ]){_YEAR}",
    )
)


def _match(text: str) -> re.Match[str] | None:
    text = text.strip()
    if not 6 <= len(text) <= 40:
        return None
    return (
        _ISO.fullmatch(text)
        or _NUMERIC.fullmatch(text)
        or _DAY_FIRST.fullmatch(text)
        or _MONTH_FIRST.fullmatch(text)
    )


def is_date(text: str) -> bool:
    return _match(text) is not None


def _build(match: re.Match[str], month: int, day: int) -> date | Fault:
    year = full_year(match["year"])
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["noon"]:
        hour = hour % 12 + (12 if match["noon"].lower() == "pm" else 0)
    try:
        return (
            datetime(year, month, day, hour, minute, second)
            if hour or minute or second
            else date(year, month, day)
        )
    except ValueError:
        return Fault(f'holds "{match[0]}", which is no day of the calendar')


def read_dates(texts: Iterable[str]) -> dict[str, date | Fault]:
    """The date of each text that is one. The texts are one column's, so they share an order."""
    matches = {text: match for text in texts if (match := _match(text))}
    numeric = [match for match in matches.values() if match.re is _NUMERIC]
    day_first = any(int(match["first"]) > 12 for match in numeric)
    month_first = any(int(match["next"]) > 12 for match in numeric)
    if not day_first and not month_first:
        day_first = all(match["mark"] == "." for match in numeric)  # no one writes 03.04.2025 for March
    why = "its column has dates in both orders" if day_first else "nothing in its column says which"
    dates: dict[str, date | Fault] = {}
    for text, match in matches.items():
        if match.re is not _NUMERIC:
            month = int(match["month"]) if match.re is _ISO else month_number(match["month"])
            dates[text] = _build(match, month, int(match["day"]))
            continue
        first, second = int(match["first"]), int(match["next"])
        if first > 12 or first == second or (second <= 12 and day_first and not month_first):
            dates[text] = _build(match, second, first)
        elif second > 12 or (month_first and not day_first):
            dates[text] = _build(match, first, second)
        else:
            dates[text] = Fault(
                f'holds the text "{match[0]}", which could be day first or month first, and {why}'
            )
    return dates
