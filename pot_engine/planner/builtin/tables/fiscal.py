"""When a table's fiscal year starts, from what its titles and headers say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pot_engine.runtime.data import Period
from pot_engine.table.periods import MONTH, month_number

_DAY = r"(?:(?:on |the )*\d\d?(?:st|nd|rd|th)? )?"
_YEAR = r"\b(?:year|fy\w*)"
_ENDS = re.compile(
    rf"(?:{_YEAR}[ -](?:ends?|to)|\bfye)\b:? (?:is |in )?{_DAY}({MONTH})\b"
    rf"|\b({MONTH})(?: \d\d)? (?:fiscal |financial )?(?:year[ -]end|balance date|fye)\b",
    re.I,
)
_STARTS = re.compile(
    rf"{_YEAR} (?:starts?|starting|begins?|beginning|commenc\w+) (?:in )?{_DAY}({MONTH})\b", re.I
)
_RUNS = re.compile(rf"\b({MONTH})(?: \d+)? ?(?:to|-|–) ?{_DAY}({MONTH})\b", re.I)
_NUMBERED = re.compile(
    r"\b(?:period |month |[pm])(\d\d?)\b(?! ?(?:st|nd|rd|th))|\b(\d\d?|[a-z]+) months (?:to|ended|ending)\b",
    re.I,
)
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")


def stated_start(titles: Iterable[str], periods: Sequence[Period]) -> int | None:
    """The first month, from "Year ends 30 June", "FY runs July to June" or a column "Q1 (Sep)"."""
    for period in periods:
        if period.month and period.months == 12:
            return (period.month - (period.day is not None and period.day < 8)) % 12 + 1
    for title in titles:
        if end := _ENDS.search(title):
            return month_number(end[1] or end[2]) % 12 + 1
        if start := _STARTS.search(title):
            return month_number(start[1])
        run = _RUNS.search(title) if re.search(_YEAR, title, re.I) else None
        if run and month_number(run[2]) % 12 + 1 == month_number(run[1]):
            return month_number(run[1])
    if banded := banded_start(periods):
        return banded
    starts = {(p.month - 3 * p.quarter) % 12 + 1 for p in periods if p.month and p.quarter and p.fiscal}
    # Under "2024/25", a lone "31 Mar 2025" is the year's last day.
    starts = starts or {p.month % 12 + 1 for p in periods if p.month and p.fiscal and (p.day or 0) > 27}
    return starts.pop() if len(starts) == 1 else None


def banded_start(periods: Iterable[Period]) -> int | None:
    """The first month, where columns are months under their quarters: "Q1 Feb", "Q1 Mar", "Q1 Apr"."""
    pairs = {(p.quarter, p.month) for p in periods if p.quarter and p.month and not (p.day or p.months)}
    fits = [start for start in range(1, 13) if all((m - start) % 12 // 3 + 1 == q for q, m in pairs)]
    return fits[0] if len(fits) == 1 else None


def stated_months(titles: Iterable[str]) -> int | None:
    """How far into its year a report is: "Period 9", "eight months to August"."""
    for title in titles:
        for match in _NUMBERED.finditer(title):
            word = (match[1] or match[2]).lower()
            count = int(word) if word.isdigit() else _COUNTS.index(word) + 2 if word in _COUNTS else 0
            is_day = match[1] and re.match(rf" {MONTH}", title[match.end() :], re.I)
            if 0 < count <= 12 and not is_day:
                return count
    return None
