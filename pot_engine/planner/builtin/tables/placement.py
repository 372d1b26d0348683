"""The periods that a table covers, each placed as a run of months.

So a quarter can be put together from monthly columns, and "the period before" can be found.
"""

from __future__ import annotations

import calendar
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise

from pot_engine.planner.builtin.refusals import Unclear, either, quoted
from pot_engine.planner.builtin.tables.when import GRAINS, THEREAFTER, describe
from pot_engine.runtime.data import Period

_NO_YEAR = 1000


class Placement:
    """`labels` gives each period's name in the table, in the table's order.

    `year` is the year of the table's title, for periods that have none. `fiscal_start` is the first
    month of the fiscal year. With `sparse`, as in a ledger, a month may have nothing in it.
    A day in one of the months `year_ends` may stand for its year. Where the table `names_years`,
    in a field of their own, or `is_schedule` of a loan's whole life, a year is whatever rows it has.
    Where it `is_position`, as a balance sheet is, a year or a quarter is its last day.
    """

    def __init__(
        self,
        labels: Mapping[Period, str],
        year: int | None,
        fiscal_start: int,
        sparse: bool,
        year_ends: frozenset[int | None],
    ) -> None:
        self._year_ends = year_ends
        self.names_years = self.is_position = self.is_schedule = False
        self.title_months: set[int] = set()
        self.labels, self.fiscal_start, self.sparse = labels, fiscal_start, sparse
        self._full = self._with_years(year)
        self._runs = {period: self._run(full) for period, full in self._full.items()}
        self._stretch_instants()
        self.years = {full.year for full in self._full.values() if full.year and full != THEREAFTER}

    def _with_years(self, year: int | None) -> dict[Period, Period]:
        """Months without a year run on in order, so that the January after a December is next year."""
        months = [period for period in self.labels if period.month and not period.year and not period.months]
        turns = [i + 1 for i, (a, b) in enumerate(pairwise(months)) if (a.month, b.month) == (12, 1)]
        early = months[: turns[0]] if turns else []
        years = {period.year for period in self.labels if period.year and period != THEREAFTER}
        year = max(years) if len(years) == 1 else year or max(years, default=_NO_YEAR)
        return {p: p if p.year else replace(p, year=year - (p in early)) for p in self.labels}

    def _run(self, period: Period) -> tuple[int, int]:
        """The first and last month of a period, counted from year 0."""
        year = period.year or _NO_YEAR
        if period.month:
            late = period.fiscal and 1 < self.fiscal_start <= period.month
            end = (year - late) * 12 + period.month - 1
            if period.to_date and not period.months:
                return end - (period.month - self.fiscal_start) % 12, end
            return end - (period.months or (3 if period.quarter else 1)) + 1, end
        by_name = any(not other.month for other in self.labels if other.year or other.quarter)
        fiscal = self.fiscal_start > 1 and (period.fiscal or by_name)
        start = (year - 1) * 12 + self.fiscal_start - 1 if fiscal else year * 12
        if period.quarter:
            return start + (0 if period.to_date else period.quarter * 3 - 3), start + period.quarter * 3 - 1
        if period.half:
            return start + period.half * 6 - 6, start + period.half * 6 - 1
        return start, start + (period.months or 12) - 1

    def _stretch_instants(self) -> None:
        """Dates a quarter or a year apart stand for quarters or years, not for months."""
        dated = [p for p in self.labels if p.month and not (p.months or p.quarter or p.to_date)]
        ends = sorted({self._runs[period][1] for period in dated})
        gap = min((b - a for a, b in pairwise(ends)), default=12 if all(p.day for p in dated) else 1)
        length = 12 if gap >= 11 else gap if gap in (3, 6) else 1
        for period in () if self.sparse or (self._is_report() and length == 12) else dated:
            end = self._runs[period][1]
            self._runs[period] = end - length + 1, end

    def _is_report(self) -> bool:
        """Whether a month stands beside its year to date."""
        return any(period.to_date and period.month for period in self.labels)

    def name(self, period: Period) -> str:
        return self.labels.get(period) or describe(
            replace(period, year=None) if period.year == _NO_YEAR else period
        )

    def run(self, period: Period) -> tuple[int, int]:
        return self._runs.get(period) or self._run(period)

    def length(self, period: Period) -> int:
        start, end = self.run(period)
        return end - start + 1

    def order(self, period: Period) -> tuple[int, int]:
        return self.run(period)[1], period.day or 31

    def points(self, grain: int = 0) -> list[Period]:
        """The table's periods in order, or the whole quarters or years that they make up."""
        own = sorted((p for p in self.labels if p != THEREAFTER and not p.to_date), key=self.order)
        running = [p for p in self.labels if p.to_date and p.year and p.month]
        if own and running and self.run(own[-1])[1] <= self.run(running[-1])[1] - 12:
            own = running[-1:]  # the rest is an earlier year's, to compare with
        own = own or sorted(self.labels, key=self.order)
        if self._is_report() and all(p.month == own[-1].month for p in own):
            own = own[-1:]  # last year's month is there only to be compared with
        finest = min(map(self.length, own))
        if not grain and len({self.length(p) for p in own if self.length(p) != 12 or finest == 12}) > 1:
            ends = [self.run(p)[1] for p in own if self.length(p) != 12]
            if len(set(ends)) < len(ends) and not any(p.half or p.quarter for p in own):
                raise either("The period", map(self.name, own))
        same = [period for period in own if self.length(period) == (grain or finest)]
        if same or not grain:
            return same
        wholes = dict.fromkeys(self.containing(self.run(p)[1], grain) for p in own) if finest < grain else {}
        if found := [whole for whole in wholes if self._tiles(whole)]:
            return found
        unit = next(name for name, months in GRAINS.items() if months == grain)
        raise Unclear(
            f"The table has no figures by {unit}: it covers {self.covered()}. Ask about one of those."
        )

    def containing(self, month: int, grain: int) -> Period:
        year, offset = divmod(month - self.fiscal_start + 1, 12)
        whole = Period(year + (self.fiscal_start > 1), fiscal=self.fiscal_start > 1)
        if grain == 12:
            return whole
        return replace(whole, quarter=offset // 3 + 1) if grain == 3 else replace(whole, half=offset // 6 + 1)

    def is_month(self, period: Period) -> bool:
        return period.months == 1 or (self.length(period) == 1 and not period.to_date)

    def is_latest(self, period: Period) -> bool:
        return all(self.order(own) <= self.order(period) for own in self._shortest())

    def is_mid_year(self) -> bool:
        """Whether the table stops part of the way through a fiscal year."""
        own = self._shortest()
        if not own:
            return any(period.to_date for period in self.labels)
        return not self.is_position and (self.run(own[-1])[1] + 2 - self.fiscal_start) % 12 != 0

    def is_within_year(self) -> bool:
        return len({self.containing(self.run(period)[1], 12) for period in self._shortest()}) == 1

    def last_year(self) -> Period | None:
        """The fiscal year that the months or quarters end with, or else the one year that they span."""
        if not (own := self._shortest()):
            years = (p for p in self.labels if self.length(p) == 12 and not p.to_date and p != THEREAFTER)
            return max(years, key=self.order, default=None)
        end = self.run(own[-1])[1]
        year = self.containing(end, 12)
        if self.run(year)[1] != end:
            if end - self.run(own[0])[0] != 11:
                return None
            year = Period(end // 12, month=end % 12 + 1, months=12)
        same = (p for p in self.labels if self.run(p) == self.run(year) and not p.to_date)
        return next(same, year if self._tiles(year) else None)

    def _shortest(self) -> list[Period]:
        """The table's periods that are shorter than a year, in order."""
        own = (p for p in self.labels if self.length(p) < 12 and not p.to_date and p != THEREAFTER)
        return sorted(own, key=self.order)

    def period_ends(self, months: int, year: int | None) -> list[Period]:
        """Those of them that end a fiscal year, a quarter or a month, in the fiscal `year` if given."""
        ends = {period: self.run(period)[1] for period in self._shortest() if period.month}
        return [
            period
            for period, end in ends.items()
            if (end + 2 - self.fiscal_start) % months == 0 and year in (None, self.containing(end, 12).year)
        ]

    def covered(self) -> str:
        names = [self.name(period) for period in sorted(self.labels, key=self.order)]
        return quoted(names) if len(names) <= 4 else f"'{names[0]}' to '{names[-1]}'"

    def tiles(self, period: Period) -> list[Period]:
        """The table's own periods that make up a settled period."""
        if period in self.labels:
            return [p for p in self.labels if p == period or self._twins(p, period)]
        return self._tiles(period)

    def _twins(self, first: Period, second: Period) -> bool:
        same_days = first.day == second.day or not (first.day and second.day)
        return self.run(first) == self.run(second) and same_days and first.to_date == second.to_date

    def _tiles(self, period: Period) -> list[Period]:
        start, end = self._run(period)
        inside = [p for p, (a, b) in self._runs.items() if start <= a and b <= end and not p.to_date]
        if self.sparse or ((self.names_years or self.is_schedule) and end - start == 11):
            return inside
        if period.day and period.day < 28:
            return []
        for length in sorted({self.length(p) for p in inside}, reverse=True):
            tiles = sorted((p for p in inside if self.length(p) == length), key=self.order)
            if length * len({self.run(p) for p in tiles}) == end - start + 1:
                return tiles
        return []

    def days(self, period: Period) -> tuple[date, date]:
        """The first and last day of a period that has a year."""
        start, end = self.run(period)
        if start < 12 or period == THEREAFTER:
            raise Unclear(f"'{describe(period)}' is no period of dates. Name its year.")
        year, month = end // 12, end % 12 + 1
        last = date(year, month, min(period.day or 31, calendar.monthrange(year, month)[1]))
        is_day = period.day and not period.months and not period.to_date
        return last if is_day else date(start // 12, start % 12 + 1, 1), last
