"""Which of a table's periods a question means. One that the table cannot give whole is refused."""

from __future__ import annotations

from calendar import monthrange
from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, either, quoted
from pot_engine.planner.builtin.tables.placement import Placement
from pot_engine.planner.builtin.tables.when import GRAINS, THEREAFTER, When, WhenKind, at, describe
from pot_engine.runtime.data import Period

__all__ = ["GRAINS", "THEREAFTER", "Timeline", "When", "WhenKind", "at", "describe"]


class Timeline(Placement):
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
        if (asked.day or 0) > 27 and not asked.months:
            ending = [p for p in self.labels if (p.year, p.month) == (asked.year, asked.month)]
            # A trial balance stands at the end of its year to date, and a quarter's row on its last day.
            is_last_day = (asked.day or 0) >= monthrange(asked.year or 1, asked.month or 1)[1]
            is_row = is_last_day and not self.sparse and ending == [Period(asked.year, month=asked.month)]
            if len(ending) == 1 and (ending[0].to_date or is_row):
                return ending[0]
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

    def settle_edges(self, when: When) -> list[Period]:
        """The end of a range of dates may lie outside the table, if it has a year."""
        return self.forwards(when, [asked if asked.year else self.settle(asked) for asked in when.periods])

    def forwards(self, when: When, ends: list[Period]) -> list[Period]:
        """ "November to February" starts in the November before that February."""
        if when.kind != "span" or any(period.year for period in when.periods):
            return ends
        first, last = ends
        if self.order(first) <= self.order(last):
            return ends
        if self.has_previous(first, 12) and not first.day:
            return [self.previous(first, 12), last]
        if when.only_ends:
            return ends
        raise Unclear(
            f"In the table, {self.name(first)} comes after {self.name(last)}: it covers {self.covered()}. "
            "Name the earlier period first."
        )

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
            if when.grain in (1, 3):
                self._require_unbroken(periods, points)
        else:
            periods = self.forwards(when, [self.settle(period) for period in when.periods])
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

    def _require_unbroken(self, found: list[Period], points: list[Period]) -> None:
        steps = (self.run(b)[0] - self.run(a)[1] + self.is_month(a) for a, b in pairwise(found))
        if not self.sparse and any(step > 2 for step in steps):
            raise Ambiguous(f"The table skips part of that time: it covers {quoted(map(self.name, points))}.")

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
        if not only_ends:
            self._require_unbroken(found, points)
        if kind in ("after", "since") and THEREAFTER in self.labels:
            found.append(THEREAFTER)
        if not found:
            raise Unclear(
                f"The table has no figures {kind} {self.name(ends[0])}: it covers {self.covered()}."
            )
        return found
