"""The periods that a table covers, and which of them a question's period means.

Each period is placed as a run of months, so that a quarter can be put together from monthly columns
and "the period before" can be found. A period that the table cannot give whole is refused.
"""

from __future__ import annotations

import calendar
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise

from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, either, quoted
from pot_engine.planner.builtin.tables.when import GRAINS, THEREAFTER, When, WhenKind, at, describe
from pot_engine.runtime.data import Period

__all__ = ["GRAINS", "THEREAFTER", "Timeline", "When", "WhenKind", "at", "describe"]

_NO_YEAR = 1000


class Timeline:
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

    def settle(self, asked: Period) -> Period:
        """`asked` as one of the table's own periods, or else with its year filled in."""
        if asked in self.labels:
            return asked
        if same := self._named(asked) or self._read_otherwise(asked):
            return same
        if (
            asked.day
            and asked.month in self._year_ends
            and not any(p.month or p.quarter for p in self.labels)
        ):
            return self.settle(Period(asked.year))
        if asked.to_date and not (asked.month or asked.quarter):
            return self._to_date(asked)
        if asked in (Period(months=1), Period(months=3)):
            raise Unclear(
                f"Say which {'month' if asked.months == 1 else 'quarter'}: the table covers {self.covered()}."
            )
        years = self.years
        fiscal = asked.fiscal or (not asked.year and not asked.month and self.fiscal_start > 1)
        for year in [asked.year] if asked.year else sorted({*years, max(years) + 1}, reverse=True):
            if self._tiles(full := replace(asked, year=year, fiscal=fiscal)):
                if not asked.year and (asked.quarter or asked.half):
                    self._require_latest(full)
                return full
            if self.is_position and not (asked.month or asked.months):
                end = self._run(full)[1]
                if closing := [p for p in self.labels if p.month and self.run(p)[1] == end]:
                    return closing[-1]
        start, end = self._run(asked)
        is_partial = not asked.day and any(start <= a and b <= end for a, b in self._runs.values())
        lack = "only part of" if is_partial and asked.year and not asked.to_date else "no figures for"
        raise Unclear(
            f"The table has {lack} {describe(asked)}: it covers {self.covered()}. Name one of those."
        )

    def _require_latest(self, whole: Period) -> None:
        """ "Q4" may be the last whole one, or the one that the table stops in."""
        start, end = self._run(running := replace(whole, year=(whole.year or 0) + 1))
        if any(start <= first and last <= end for first, last in self._runs.values()):
            raise either("That period", [describe(whole), f"{describe(running)} to date"])

    def _read_otherwise(self, asked: Period) -> Period | None:
        """ "Sep 25" as a month of 2025, or the report's own month as its bare "MTD" or "YTD" column."""
        if asked.day and not asked.year and 2000 + asked.day in self.years and asked.day < 28:
            return self._named(Period(2000 + asked.day, month=asked.month))
        if asked.to_date and asked.months == 1 and asked.month and not asked.day and self._is_report():
            return self._named(replace(asked, months=None, to_date=False))
        if asked == Period(months=1, to_date=True) and self._is_report():
            return next(filter(self.is_month, reversed(self._shortest())), None)
        months = {period.month for period in self.labels if period.month} or self.title_months
        if months != {asked.month} or asked.day or asked.year not in (None, *self.years):
            return None
        length = asked.months if asked.to_date else asked.months or 1
        return next((p for p in self.labels if p.to_date and not p.month and p.months == length), None)

    def _to_date(self, asked: Period) -> Period:
        stated = [p for p in self.labels if p.months and p.month and asked.year in (None, p.year)]
        if len({period.months for period in stated}) > 1:  # six months beside three
            return max(stated, key=lambda period: (self.run(period)[1], self.length(period)))
        months = [p for p in self.points() if asked.year in (None, self.containing(self.run(p)[1], 12).year)]
        if not months or self.length(months[-1]) == 12:
            raise Unclear(f"The table has no year to date: it covers {self.covered()}. Name one of those.")
        year, month = divmod(self.run(months[-1])[1], 12)
        length = 1 + (month + 1 - self.fiscal_start) % (asked.months or 12)
        return self.settle(Period(year, month=month + 1, months=length, to_date=True))

    def _named(self, asked: Period) -> Period | None:
        """The table's period that says all that `asked` says, and is as long."""
        fields = [f for f in ("year", "half", "quarter", "month", "day") if getattr(asked, f) is not None]
        fits = [
            period
            for period, full in self._full.items()
            if all(getattr(asked, f) == getattr(full, f) for f in fields)
            and asked.months in (None, self.length(period))
            and (period.to_date or not asked.to_date)
        ]
        fits = [period for period in fits if period.to_date == asked.to_date] or fits
        if asked.to_date:  # YTD beside MTD
            fits = [period for period in fits if period.months == asked.months or period.month]
        elif asked.month and any(period.to_date and not period.months for period in fits):
            fits = [period for period in fits if asked.months or not period.to_date]
        elif asked.months == 12 or fields == ["year"]:
            fits = [period for period in fits if not period.to_date or (fields and not period.months)]
        if fields == ["year"] and not asked.months and not asked.to_date:
            years = [self._full[period].year for period in self.labels]
            alone = 1 < len(years) == len(set(years)) and all(
                self.length(p) > 1 or p.day for p in self.labels
            )
            fits = [p for p in fits if self.length(p) == 12 or alone]
        if self.sparse or not fits:
            return None
        newest = max(self._full[period].year or 0 for period in fits)
        fits = [period for period in fits if self._full[period].year == newest]
        if len({(self.run(period), period.day) for period in fits}) > 1:
            raise either(f"'{describe(asked)}'", map(self.name, fits))
        return fits[0]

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

    def previous(self, period: Period, grain: int = 0) -> Period:
        """The like period `grain` months earlier; by default the one just before, or else a year before."""
        start, end = self.run(period)
        length = end - start + 1
        if grain and grain < length:
            raise Unclear(f"{self.name(period)} is too long for that comparison. Name the two periods.")
        for back in [grain] if grain else [12] if period.to_date else [length, 12]:
            slack = length == 12 and bool(period.day)  # a year of 52 or 53 weeks
            for other, (a, b) in self._runs.items():
                if (
                    abs(b - (end - back)) <= slack
                    and b - a == end - start
                    and other.to_date == period.to_date
                ):
                    return other
            year, month = divmod(end - back, 12)
            if self._tiles(other := Period(year, month=month + 1, months=None if length == 1 else length)):
                whole = self.containing(end - back, length) if length in (3, 6, 12) else other
                return whole if self.run(whole) == self.run(other) else other
        raise Unclear(
            f"The table has no period before {self.name(period)} to compare it with: "
            f"it covers {self.covered()}."
        )

    def has_previous(self, period: Period, grain: int) -> bool:
        try:
            self.previous(period, grain)
        except Unclear:
            return False
        return True

    def settle_edge(self, asked: Period) -> Period:
        """The end of a range of dates may lie outside the table, if it has a year."""
        return asked if asked.year else self.settle(asked)

    def resolve(self, when: When, grain: int = 0) -> list[Period]:
        """Each period that `when` takes in, settled. With `grain`, in steps of that many months."""
        if when.kind == "all":
            points = self.points(when.grain or grain)
            if when.count > 1 and len(points) != when.count:
                raise Ambiguous(
                    f"The table covers {self.covered()}. Say which {when.count} periods you mean."
                )
            return self.points(grain or when.grain)
        if when.kind == "previous":
            return [self.previous(self.points()[-1] if not when.grain else self.points(when.grain)[-1])]
        if when.kind in ("last", "first"):
            when = self._in_own_steps(when)
            points = self.points(when.grain)
            for end in map(self.settle, when.periods):
                points = [point for point in points if self.order(point) <= self.order(end)]
            if when.is_vague and len(points) > 1:
                raise either("'Last year'", map(self.name, points[-2:]))
            if len(points) < when.count:
                raise Unclear(
                    f"The table has fewer than {when.count} such periods: it covers {self.covered()}."
                )
            periods = points[-when.count :] if when.kind == "last" else points[: when.count]
        else:
            periods = [self.settle(period) for period in when.periods]
        if when.kind not in ("at", "list", "last", "first"):
            periods = self._range(when.kind, sorted(periods, key=self.order), when.only_ends)
        if not grain or all(self.length(period) == grain for period in periods):
            return periods
        runs = [self.run(period) for period in periods]
        inside = [
            p for p in self.points(grain) if any(a <= self.run(p)[0] and self.run(p)[1] <= b for a, b in runs)
        ]
        if not inside:
            raise Unclear(
                f"The table cannot split {self.name(periods[0])} that way: it covers {self.covered()}."
            )
        return inside

    def _in_own_steps(self, when: When) -> When:
        """The last twelve months of a quarterly table are its last four quarters."""
        finest = min(map(self.length, self.labels))
        if when.grain == 1 and finest in (3, 6) and when.count % finest == 0:
            return replace(when, count=when.count // finest, grain=finest)
        return when

    def _range(self, kind: str, ends: list[Period], only_ends: bool) -> list[Period]:
        length = min(map(self.length, ends))
        own = self.points()
        points = own if length not in (3, 6, 12) or self.length(own[0]) >= length else self.points(length)
        (start, _), (_, end) = self.run(ends[0]), self.run(ends[-1])
        tests = {
            "span": lambda last: start <= last <= end,
            "before": lambda last: last < start,
            "after": lambda last: last > end,
            "since": lambda last: last >= start,
            "until": lambda last: last <= end,
        }
        found = [period for period in points if tests[kind](self.run(period)[1])]
        gaps = any(self.run(b)[0] - self.run(a)[1] > 2 - (length == 1) for a, b in pairwise(found))
        if gaps and not self.sparse and not only_ends:
            raise Ambiguous(f"The table skips part of that time: it covers {quoted(map(self.name, points))}.")
        if kind in ("after", "since") and THEREAFTER in self.labels:
            found.append(THEREAFTER)
        if not found:
            raise Unclear(
                f"The table has no figures {kind} {self.name(ends[0])}: it covers {self.covered()}."
            )
        return found

    def days(self, period: Period) -> tuple[date, date]:
        """The first and last day of a period that has a year."""
        start, end = self.run(period)
        if start < 12 or period == THEREAFTER:
            raise Unclear(f"'{describe(period)}' is no period of dates. Name its year.")
        year, month = end // 12, end % 12 + 1
        last = date(year, month, min(period.day or 31, calendar.monthrange(year, month)[1]))
        is_day = period.day and not period.months and not period.to_date
        return last if is_day else date(start // 12, start % 12 + 1, 1), last
