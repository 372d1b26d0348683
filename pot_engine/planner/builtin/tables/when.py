"""The time that a question names, before any table has placed it."""

from __future__ import annotations

import calendar
from dataclasses import dataclass
from typing import Literal

from pot_engine.runtime.data import Period

# "Thereafter": later than any period, and so only ever part of "after" and "since".
THEREAFTER = Period(year=9000)
GRAINS = {"month": 1, "quarter": 3, "half": 6, "year": 12, "period": 0}
WhenKind = Literal[
    "at", "list", "span", "before", "after", "since", "until", "last", "first", "previous", "all"
]


@dataclass(frozen=True)
class When:
    """The time that a question names. `last` and `first` take `count` periods of `grain` months,
    up to the one in `periods` if there is one.

    "Last year" `is_vague`: it may be the table's latest year, or the one before.
    A change needs `only_ends` of its range, so the table may skip what lies between.
    """

    kind: WhenKind
    periods: tuple[Period, ...] = ()
    count: int = 1
    grain: int = 0
    is_vague: bool = False
    only_ends: bool = False

    @property
    def is_single(self) -> bool:
        return self.kind == "at" or (self.kind in ("last", "first", "previous") and self.count == 1)


def at(period: Period) -> When:
    return When("at", (period,))


def describe(period: Period) -> str:
    year = "" if period.year is None else f"FY{period.year}" if period.fiscal else str(period.year)
    month = calendar.month_abbr[period.month] if period.month else ""
    part = f"Q{period.quarter}" if period.quarter else f"H{period.half}" if period.half else ""
    length = f"{period.months} months to" if period.months and period.month else ""
    if period.year and not period.month and (period.months or 12) < 12 and not period.to_date:
        length = f"{period.months} months of"
    words = [length, part, str(period.day or ""), month, year, "YTD" if period.to_date else ""]
    return " ".join(filter(None, words)) or "the full year"
