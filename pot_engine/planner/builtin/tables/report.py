"""A monthly report's columns: the month, the year to date, the full year, and those of a year before.

Its headers may say no more than "Month" and "YTD", and leave the rest to the title.
"""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.tables.fiscal import stated_months, stated_start
from pot_engine.runtime.data import Period
from pot_engine.table.periods import find_periods
from pot_engine.table.vocabulary import has

if TYPE_CHECKING:
    from pot_engine.planner.builtin.tables.cube import Cube

_OWN_MONTH = re.compile(
    r"^(?:(?:current|this) )?(?:month|mth|period)\b(?!ly)|\b(?:current|this) month\b|\bmonth$", re.I
)
_OTHER_MONTH = re.compile(r"\b(?:prior|previous|prev|last|next) (?:month|mth|period)\b", re.I)
_YEAR_BEFORE = re.compile(r"\b(?:(?:prior|previous|prev|last) (?:year|yr)|[lp]y(?:td)?|pcp)\b", re.I)


class Report:
    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self._periods = {i: p for i in cube.measures if (p := cube.columns[i].period)}

    @cached_property
    def month(self) -> Period | None:
        """The month reported on, if the table has a year to date and names one month."""
        own = self._periods.values()
        if not any(map(_is_year_to_date, own)) or any(p.quarter or p.half for p in own):
            return None
        texts = [text for text in self.cube.titles if not _defines_year(text)]
        titled = [m.period for text in texts for m in find_periods(text) if m.period.month]
        titled = [period for period in titled if period.months != 12] or titled
        named = [period for period in own if period.month] or self._without_start(titled)
        if len({period.month for period in named}) != 1:
            return None
        month = named[0].month
        years = [p.year for p in (*titled, *named) if p.month == month and p.year and not p.fiscal]
        return Period(max(years, default=None), month=month)

    def _without_start(self, titled: list[Period]) -> list[Period]:
        """In "January to August", the report is for August."""
        is_run = len(titled) == 2 and any(len(find_periods(text)) == 2 for text in self.cube.titles)
        return titled[1:] if is_run and titled[0].month == 1 else titled

    @cached_property
    def months(self) -> int | None:
        """The months in the year to date: as the title says, or from January if the figures bear that out."""
        if self.month is None or self.month.month is None:
            return None
        if stated := stated_months(self.cube.titles):
            return stated
        start = self.cube.time.stated_start
        count = (self.month.month - (start or 1)) % 12 + 1
        return count if start or abs(self._seen_months() - count) < 1.25 else None

    def _seen_months(self) -> Decimal:
        """How many months the budget to date is of the year's, or else of the month's."""
        cube = self.cube
        budgets = [i for i in cube.measures if cube.is_named(cube.columns[i].name, "budget")]
        columns = budgets if len(budgets) > 1 else cube.measures
        to_date = next((i for i in columns if _is_year_to_date(self._periods.get(i))), None)
        year = next((i for i in budgets if (p := self._periods.get(i)) and p.months == 12), None)
        base = next((i for i in columns if self._is_month(i)), None) if year is None else year
        if to_date is None or base is None:
            return Decimal(-12)
        pairs = zip(cube.columns[to_date].values[:200], cube.columns[base].values, strict=False)
        ratios = [a / b for a, b in pairs if isinstance(a, Decimal) and isinstance(b, Decimal) and b]
        return median(ratios or [Decimal(-12)]) * (1 if year is None else 12)

    def _is_month(self, index: int) -> bool:
        name, period = self.cube.columns[index].name, self._periods.get(index)
        if _OTHER_MONTH.search(name):
            return False
        if period:
            return period.months == 1 or (bool(period.month) and not (period.months or period.to_date))
        return bool(_OWN_MONTH.search(name))

    def _fiscal_year(self, name: str, period: Period) -> Period | None:
        """A bare "Full year" is the fiscal year of the report's month, which may end in the next."""
        month, start = self.month, self.cube.time.fiscal_start
        if period.months != 12 or period.month or start == 1 or re.search(r"\d|next", name, re.I):
            return None
        if not (month and month.year and month.month):
            return None
        return Period(month.year + (month.month >= start), months=12, fiscal=True)

    def dated(self, found: dict[int, Period]) -> dict[int, Period]:
        """`found`, with what the headers leave unsaid."""
        if not any(map(_is_year_to_date, found.values())):
            return found
        if self.month is None:
            unnamed = (i for i in self.cube.measures if i not in found and self._is_month(i))
            return dict.fromkeys(unnamed, Period(months=1, to_date=True)) | found
        month, dated = self.month, dict(found)
        years = {period.year for period in found.values() if period.year and period.month}
        for index in self.cube.measures if len(years) < 2 else ():
            name, period = self.cube.columns[index].name, self._periods.get(index)
            if self._is_month(index):
                if period and period.month and month.year and period.year not in (None, month.year):
                    continue  # the comparative, which states its own year
                period = month
            elif _is_year_to_date(period) and period and (self.months or month.year):
                if period.year not in (None, month.year) and not period.fiscal:
                    continue
                period = replace(month, to_date=True)
            elif period and (year := self._fiscal_year(name, period)):
                dated[index] = replace(year, year=(year.year or 0) - bool(_YEAR_BEFORE.search(name)))
                continue
            else:
                continue
            is_earlier = month.year and _YEAR_BEFORE.search(name) and not has("comparison", name)
            dated[index] = replace(period, year=(month.year or 0) - 1) if is_earlier else period
        return dated


def _defines_year(text: str) -> bool:
    """Whether a sentence only says how the year runs, as "The financial year is July to June" does."""
    return stated_start([text], []) is not None and not any(m.period.year for m in find_periods(text))


def _is_year_to_date(period: Period | None) -> bool:
    return period is not None and period.to_date and not period.months
