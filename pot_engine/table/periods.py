"""Periods in text: "FY24", "Q3 2025", "Mar-24", "Three Months Ended June 30, 2024".

Text is scanned for pieces, each of which gives a few fields of a `Period`. Neighbouring pieces join
while they do not contradict each other. A year that straddles two, such as "FY2023/24", is named by
the year in which it ends. "03/04/2025" is no period here: only its column can settle what it means.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from pot_engine.runtime.data import Period

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_CONTEXT = 20
_COUNTS = {"one": 1, "three": 3, "six": 6, "nine": 9, "twelve": 12}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}

_YEAR = r"(?:19[5-9]\d|20\d\d)"
_ANY_YEAR = rf"(?:{_YEAR}|\d\d)"
_SCENARIO = r"(?:[aefbp]|act|bud|fc|est)?"  # 2024A, FY25E
_SHORT_YEAR = rf"(?:(?:\s?['’]|-|/|\s(?=[12]\d(?!\s?%)))?({_ANY_YEAR}){_SCENARIO})?"
_ENDED = r"(?:[\s\-]+(?:periods?\s+)?end(?:ed|ing)?(?:\s+on)?)"
_DAY = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_JOINT = re.compile(r"[\s,.\-–/]*|\s+(?:of|in|for|to(?=\s+\d\d?\s))\s+(?:the\s+)?", re.I)
_BEFORE_A_DAY = re.compile(r"\b(?:on|after|before|by|until|ended|ending|at|as of)\s+$", re.I)
_BEFORE_A_MONTH = re.compile(r"(?:^|[,\-–]|\b(?:in|for|of|to|from|and|vs|since|through|thru|ytd))\s*$", re.I)
_FILLER = re.compile(r"(?:[\s,.:()*]|\b(?:as|at|of|on|for|the|period|ended|ending|unaudited)\b)*", re.I)


@dataclass(frozen=True, slots=True)
class Mention:
    """A period, and where it stands: `text[start:end]`."""

    period: Period
    start: int
    end: int


def full_year(digits: str) -> int:
    """Two digits are read as Excel reads them, but with the turn of the century at 70."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 70 else 1900)


def month_number(name: str) -> int:
    return MONTHS.index(name[:3].casefold()) + 1


def _year(digits: str | None) -> int | None:
    return full_year(digits) if digits else None


def _day(year: str | None, month: int, day: int) -> Period | None:
    if not 1 <= month <= 12 or not 1 <= day <= calendar.monthrange(_year(year) or 2000, month)[1]:
        return None
    return Period(_year(year), month=month, day=day)


def _numeric_day(match: re.Match[str]) -> Period | None:
    first, second = int(match[1]), int(match[3])
    if first > 12 or first == second or (match[2] == "." and second <= 12):
        return _day(match[4], second, first)
    return _day(match[4], first, second) if second > 12 else None


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - _CONTEXT, 0) : match.start()]


def _month_and_number(match: re.Match[str]) -> Period | None:
    """Here "Mar 24" is a month of 2024, but "Mar 31", "March 24" and "after Mar 24" are days."""
    month, number = month_number(match[1]), int(match[2])
    is_year = (
        len(match[1]) <= 4
        and 19 <= number < 28
        and match[0][-1].isdigit()
        and not _BEFORE_A_DAY.search(_before(match))
    )
    return Period(2000 + number, month=month) if is_year else _day(None, month, number)


def _month_alone(match: re.Match[str]) -> Period | None:
    before, after = _before(match), match.string[match.end() : match.end() + _CONTEXT]
    if match[1] == "may" and not (_BEFORE_A_MONTH.search(before) or re.match(r"\s*(?:\d|fy|$)", after)):
        return None
    if match[1].lower() == "dec" and re.search(r"\binc\W*$", before, re.I):  # Inc/(Dec)
        return None
    return Period(month=month_number(match[1]))


def _straddle(match: re.Match[str]) -> Period | None:
    year = full_year(match[1]) + 1
    return Period(year, fiscal=True) if int(match[2]) % 100 == year % 100 else None


def _part_of_year(letter: str, number: int, year: str | None = None) -> Period | None:
    if letter[0].lower() == "q":
        return Period(_year(year), quarter=number)
    return Period(_year(year), half=number) if number <= 2 else None


def _weeks(match: re.Match[str]) -> Period:
    return Period(months=round(int(match[1]) * 12 / 52))


# The first pattern that matches at a place, and gives a period, wins.
_PIECES: tuple[tuple[str, Callable[[re.Match[str]], Period | None]], ...] = (
    (rf"({_YEAR})([-/.])(\d\d?)\2(\d\d?)", lambda m: _day(m[1], int(m[3]), int(m[4]))),
    (rf"(\d\d?)([-/.])(\d\d?)\2({_ANY_YEAR})", _numeric_day),
    (rf"({_YEAR})(?:-|m|\.)(0[1-9]|1[0-2])", lambda m: Period(int(m[1]), month=int(m[2]))),
    (rf"(?:fy\s?|fiscal\s+(?:year\s+)?)({_ANY_YEAR})\s?[/\-–]\s?({_ANY_YEAR}){_SCENARIO}", _straddle),
    (rf"({_YEAR})[/\-–](\d\d){_SCENARIO}", _straddle),
    (rf"({_YEAR})/(0[1-9]|1[0-2])", lambda m: Period(int(m[1]), month=int(m[2]))),
    (rf"(0?[1-9]|1[0-2])[-/.]({_YEAR})", lambda m: Period(int(m[2]), month=int(m[1]))),
    (
        rf"(?:(?:fye?|ye)[\s\-]?['’]?|f(?=[12]\d)|(?:fiscal|financial)\s+(?:years?\s+)?)({_ANY_YEAR}){_SCENARIO}",
        lambda m: Period(full_year(m[1]), fiscal=True),
    ),
    (rf"(?:cy\s?|calendar\s+(?:year\s+)?)({_ANY_YEAR}){_SCENARIO}", lambda m: Period(full_year(m[1]))),
    (
        rf"(fy)?({_ANY_YEAR})-?([qh])([1-4])",
        lambda m: (part := _part_of_year(m[3], int(m[4]), m[2])) and replace(part, fiscal=bool(m[1])),
    ),
    (
        rf"(q|h|qtr\.?\s?|quarter\s)([1-4]){_SHORT_YEAR}",
        lambda m: _part_of_year(m[1], int(m[2]), m[3]),
    ),
    (rf"([1-4])([qh]){_SHORT_YEAR}", lambda m: _part_of_year(m[2], int(m[1]), m[3])),
    (
        rf"({'|'.join(_ORDINALS)})[\s\-]+(?:fiscal\s+)?(quarter|qtr|half){_ENDED}?",
        lambda m: _part_of_year(m[2], _ORDINALS[m[1].casefold()]),
    ),
    (rf"(3|6|9|12)m\s?({_ANY_YEAR})", lambda m: Period(full_year(m[2]), months=int(m[1]))),
    (
        rf"({'|'.join(_COUNTS)}|\d\d?)[\s\-]+months?{_ENDED}",
        lambda m: Period(months=_COUNTS.get(m[1].casefold()) or int(m[1])),
    ),
    (rf"(1[34]|2[67]|39|40|5[23])[\s\-]+weeks?{_ENDED}", _weeks),
    (rf"half[\s\-]years?{_ENDED}", lambda _: Period(months=6)),
    (rf"(?:fiscal\s+)?quarters?{_ENDED}", lambda _: Period(months=3)),
    (rf"months?{_ENDED}", lambda _: Period(months=1)),
    (rf"(?:fiscal|financial)\s+years?{_ENDED}|fy", lambda _: Period(months=12, fiscal=True)),
    (rf"years?{_ENDED}|full[\s\-]year", lambda _: Period(months=12)),
    (r"f?ytd|year[\s\-]to[\s\-]date", lambda _: Period(to_date=True)),
    (r"qtd|quarter[\s\-]to[\s\-]date", lambda _: Period(months=3, to_date=True)),
    (r"mtd|month[\s\-]to[\s\-]date", lambda _: Period(months=1, to_date=True)),
    (
        rf"{_DAY}[\s\-/]*(?:of\s+)?({MONTH})(?:(?:\.?,?\s*(?=\d{{4}})|[\-/]|\s(?=[12]\d))({_ANY_YEAR}))?",
        lambda m: _day(m[3], month_number(m[2]), int(m[1])),
    ),
    (
        rf"({MONTH})\.?\s*{_DAY}(?:\s*,\s*|\s+|(?<=\d\d))({_YEAR})",
        lambda m: _day(m[3], month_number(m[1]), int(m[2])),
    ),
    (
        rf"({MONTH})(?:\s?['’]|[\-/])?({_ANY_YEAR}){_SCENARIO}",
        lambda m: Period(full_year(m[2]), month=month_number(m[1])),
    ),
    (rf"({MONTH})\.?\s+{_DAY}", _month_and_number),
    (rf"({MONTH})", _month_alone),
    (rf"({_YEAR}){_SCENARIO}", lambda m: Period(int(m[1]))),
)
# A piece is a whole word, and no part of an amount such as $2019, 2019.5 or 2019%.
_START = re.compile(r"(?<![^\W_])(?<![$€£#])(?<!\d[.,/])[0-9acdfhjmnoqsty]|(?<=\d{4}[,/])(?=\d{4})\d", re.I)
_END = r"(?:(?=fy\d)|(?![^\W_]|\s?%|[.,]\d{1,3}(?!\d)))"
_HINT = re.compile(rf"\d|{MONTH}|quarter|qtr|half|year|month|[yqm]td|fy", re.I)
_CODE_PREFIX = re.compile(r"(?<![A-Za-z])([A-Z]{2,4})-$")


@lru_cache(maxsize=1)
def _patterns() -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(f"(?:{pattern}){_END}", re.I | re.A) for pattern, _ in _PIECES)


def join_periods(first: Period, second: Period) -> Period | None:
    """One period with the fields of both, or None if they contradict each other."""
    fields = ("year", "half", "quarter", "month", "day", "months")
    pairs = [(getattr(first, name), getattr(second, name)) for name in fields]
    if any(a is not None and b is not None and a != b for a, b in pairs):
        return None
    year, half, quarter, month, day, months = (b if a is None else a for a, b in pairs)
    fiscal, to_date = first.fiscal or second.fiscal, first.to_date or second.to_date
    return Period(year, half, quarter, month, day, months, fiscal, to_date)


def months_in(period: Period | None) -> int:
    """A period's length, or 0 for a day or for no period. A year to date counts as 11."""
    if period is None:
        return 0
    if period.months or period.to_date:
        return period.months or 11
    return 0 if period.day else 1 if period.month else 3 if period.quarter else 6 if period.half else 12


def _continues(first: Period, second: Period) -> bool:
    """Whether `second` says more about `first`, as opposed to being the next in a list."""
    if first.year and second.year:
        return False
    if (first.month and second.day) or (first.quarter and second.quarter):
        return False
    return not all(
        period.half or period.quarter or (period.month and not period.day) for period in (first, second)
    )


def _piece_at(text: str, start: int) -> Mention | None:
    for pattern, (_, build) in zip(_patterns(), _PIECES, strict=True):
        if (match := pattern.match(text, start)) and (period := build(match)):
            return Mention(period, start, match.end())
    return None


def _is_code(before: str) -> bool:
    """Whether digits after this text are part of a code such as INV-2024, and not of YTD-2024."""
    prefix = _CODE_PREFIX.search(before)
    return prefix is not None and not find_periods(prefix[1])


def _pieces(text: str) -> Iterator[Mention]:
    position = 0
    while start := _START.search(text, position):
        position = start.end()
        piece = _piece_at(text, start.start())
        if piece and start[0].isdigit() and _is_code(text[max(piece.start - _CONTEXT, 0) : piece.start]):
            continue
        while piece:
            yield piece
            position = piece.end
            is_glued = text[position : position + 2].lower() == "fy"  # Q3FY25
            piece = _piece_at(text, position) if is_glued else None


@lru_cache(maxsize=1024)
def find_periods(text: str) -> tuple[Mention, ...]:
    """Each period that `text` names, in order. In "Q1 and Q2 2024" only the second has a year."""
    found: list[Mention] = []
    for piece in _pieces(text) if _HINT.search(text) else ():
        last = found[-1] if found else None
        is_next = (
            last and _JOINT.fullmatch(text, last.end, piece.start) and _continues(last.period, piece.period)
        )
        if last and is_next and (joined := join_periods(last.period, piece.period)):
            found[-1] = Mention(joined, last.start, piece.end)
        else:
            found.append(piece)
    return tuple(found)


def parse_period(text: str) -> Period | None:
    """The period that `text` is, with nothing else in it but words such as "as of"."""
    if straddle := re.fullmatch(rf"\s*({_YEAR})\s?/\s?({_YEAR})\s*", text):
        return _straddle(straddle)
    found = find_periods(text)
    if len(found) != 1:
        return None
    (only,) = found
    alone = _FILLER.fullmatch(text, 0, only.start) and _FILLER.fullmatch(text, only.end)
    return only.period if alone else None
