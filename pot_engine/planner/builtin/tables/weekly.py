"""The timeline of a table with a column for each week or day, such as a 13-week cash forecast."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.timeline import Timeline, describe
from pot_engine.runtime.data import Period

# Any leap year, for days that come with none.
_SOME_YEAR = 2000


def _date(period: Period) -> date:
    return date(period.year or _SOME_YEAR, period.month or 1, 1) + timedelta((period.day or 1) - 1)


def step_in_days(periods: Iterable[Period]) -> int:
    """1, 7 or 14 if the periods are days that far apart, and else 0."""
    own = list(dict.fromkeys(periods))
    if len(own) < 3 or not all(p.day and not (p.months or p.to_date) for p in own):
        return 0
    steps = sorted(abs(_date(b) - _date(a)).days for a, b in pairwise(own))
    return steps[0] if steps[0] in (1, 7, 14) and steps[0] == steps[len(steps) // 2] else 0


class Weekly(Timeline):
    """Runs count weeks, not months. A week belongs to the month of the date that heads it."""

    def __init__(self, labels: Mapping[Period, str], year: int | None, fiscal_start: int, step: int) -> None:
        self._months = Timeline(labels, year, fiscal_start, True, frozenset())
        super().__init__(labels, year, fiscal_start, True, frozenset())
        self.sparse, self._step = False, timedelta(step)
        self._dates = {period: _date(full) for period, full in self._full.items()}
        first = min(self._dates.values())
        self._runs = {p: ((day - first).days // step,) * 2 for p, day in self._dates.items()}

    def run(self, period: Period) -> tuple[int, int]:
        weeks = [self._runs[week][0] for week in self.tiles(period)]
        return (min(weeks), max(weeks)) if weeks else (-1, -1)

    def length(self, period: Period) -> int:
        return 1

    def points(self, grain: int = 0) -> list[Period]:
        if grain:
            raise Unclear(
                f"The table's periods are shorter than months: it covers {self.covered()}. Name them."
            )
        return sorted(self.labels, key=self.order)

    def settle(self, asked: Period) -> Period:
        if asked in self.labels:
            return asked
        for year in [asked.year] if asked.year else sorted(self.years, reverse=True):
            if weeks := self.tiles(full := replace(asked, year=year)):
                return weeks[0] if asked.day else full
        raise Unclear(
            f"The table does not cover all of {describe(asked)}: it covers {self.covered()}. "
            "Name one of those."
        )

    def tiles(self, period: Period) -> list[Period]:
        if period in self.labels:
            return [period]
        if period.to_date or not period.year:
            return []
        first, last = self.days(period)
        days = self._dates.values()
        if not period.day and (min(days) - self._step >= first or max(days) + self._step <= last):
            return []
        return [week for week, day in self._dates.items() if first <= day <= last]

    def days(self, period: Period) -> tuple[date, date]:
        return self._months.days(period)

    def previous(self, period: Period, grain: int = 0) -> Period:
        before = (self.run(period)[0] - 1,) * 2
        for other, run in self._runs.items() if period in self.labels and not grain else ():
            if run == before:
                return other
        raise Unclear(f"The table has no like period before {self.name(period)}. Name the two to compare.")
