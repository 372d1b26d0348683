"""Where time is in a table: in its title, across its columns, down its labels, or in its fields."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.tables.fiscal import banded_start, stated_start
from pot_engine.planner.builtin.tables.report import Report
from pot_engine.planner.builtin.tables.timeline import THEREAFTER, Timeline, When, at, describe
from pot_engine.planner.builtin.tables.weekly import Weekly, step_in_days
from pot_engine.runtime.data import Period, Value
from pot_engine.table.periods import find_periods, months_in, parse_period
from pot_engine.table.serials import serial_problem

if TYPE_CHECKING:
    from pot_engine.planner.builtin.tables.cube import Cube

_OPEN_ENDED = re.compile(r"thereafter|^(?:due )?after\b|and (?:beyond|later|after)|onwards", re.I)
_POSITION = re.compile(r"balance sheet|financial position", re.I)
_AS_AT = re.compile(r"\b(?:at|as of|key date):? $", re.I)
_OF_A_ROW = re.compile(
    r"\b(?:acquired|acquisition|in[ -]service|capitali[sz]ed|start(?:ed)?|commence\w*|hired?|joined|joining"
    r"|birth|dob|end date|expiry|from$|^last|opened|built|since|granted|best before|use by)\b",
    re.I,
)
_BOUGHT = re.compile(r"purchase|bought", re.I)
_WRITTEN_DOWN = re.compile(r"depreciation|\b(?:depn?|nbv|wdv)\b|book value", re.I)
_OF_A_PERIOD = re.compile(r"period|month|quarter|week|year", re.I)
_STANDING = re.compile(r"\b(?:balance|at|as of|opening|closing)\b", re.I)
_PEOPLE = re.compile(r"\b(?:ftes?|headcount|heads|staff|employees|earners)\b", re.I)
_ONE_WEEK = re.compile(r"\b(?:week|fortnight) (?:end(?:ed|ing)|commencing|of|to)\b|\bw/[ec]\b", re.I)
_MOST_PERIODS = 400
_LONGEST_SETTING = 60


class Dating:
    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        # A question asks for the same few timelines many times over.
        self._timeline_of = lru_cache(maxsize=16)(self._new_timeline)

    @cached_property
    def title_periods(self) -> list[Period]:
        found = [mention.period for text in self.cube.titles for mention in find_periods(text)]
        # A sheet called "Payroll Nov" only repeats the title's "November 2025".
        repeats = {
            Period(month=p.month) for p in found if p.month and p == Period(p.year or 1, month=p.month)
        }
        return [period for period in found if period not in repeats]

    @cached_property
    def _settings(self) -> list[str]:
        """The short notes whole, such as "As of: 30 June", which the titles have in two pieces."""
        return [note.text for note in self.cube.table.notes if len(note.text) < _LONGEST_SETTING]

    @cached_property
    def snapshot(self) -> Period | None:
        """The day at which the title says that the table stands."""
        for text in (*self.cube.titles, *self._settings):
            for mention in find_periods(text):
                if mention.period.day and mention.period.year and _AS_AT.search(text[: mention.start]):
                    return mention.period
        return None

    @cached_property
    def is_one_week(self) -> bool:
        return any(map(_ONE_WEEK.search, self.cube.titles))

    @cached_property
    def is_register(self) -> bool:
        """Whether the first column of dates describes the rows, as "Acquired" does, and dates no amount."""
        return bool(self.cube.dates) and not self.period_fields and self._describes_rows(self.cube.dates[0])

    def _describes_rows(self, index: int) -> bool:
        name = self.cube.columns[index].name
        if _BOUGHT.search(name):  # in a list of purchases it dates the amount
            return any(_WRITTEN_DOWN.search(column.name) for column in self.cube.columns)
        return bool(_OF_A_ROW.search(name))

    @cached_property
    def serials(self) -> dict[int, str]:
        """The columns whose dates are bare numbers, each with what to say of it."""
        problems = enumerate(map(serial_problem, self.cube.columns))
        return {index: problem for index, problem in problems if problem}

    @cached_property
    def report(self) -> Report:
        return Report(self.cube)

    @cached_property
    def is_report(self) -> bool:
        """Whether the columns are a year to date, with at most one month beside it."""
        periods = self.column_periods.values()
        months = {period.month or period.quarter for period in periods} - {None}
        return len(months) < 2 and any(period.to_date for period in periods)

    @cached_property
    def stated_start(self) -> int | None:
        dated = [column for column in self.cube.columns if column.period]
        periods = [*self.title_periods, *(column.period for column in dated if column.period)]
        return stated_start([*self.cube.titles, *self._settings, *(column.name for column in dated)], periods)

    @cached_property
    def fiscal_start(self) -> int:
        """The first month of the fiscal year, where the table says it; else January."""
        if self.stated_start:
            return self.stated_start
        if self.report.month and self.report.months:
            return ((self.report.month.month or 0) - self.report.months) % 12 + 1
        own = [column.period for column in self.cube.columns if column.period]
        periods = own or list(self.row_periods.values()) or list(self.value_periods.values())
        months = list(dict.fromkeys((p.year, p.month) for p in periods if p.month and not p.to_date))
        is_fiscal = any(period.fiscal for period in (*self.title_periods, *periods))
        in_order = len(months) > 2 and months[1][1] == months[0][1] % 12 + 1
        return months[0][1] if is_fiscal and in_order else 1

    @cached_property
    def year_ends(self) -> frozenset[int | None]:
        """The months in which the notes say that something ends or stands."""
        return frozenset(
            m.period.month for note in self.cube.table.notes for m in find_periods(note.text) if m.period.day
        )

    def timeline(self, labels: Mapping[Period, str], sparse: bool = False) -> Timeline:
        return copy(self._timeline_of(tuple(labels.items()), sparse))

    def _new_timeline(self, items: tuple[tuple[Period, str], ...], sparse: bool) -> Timeline:
        labels = dict(items)
        years = {period.year for period in self.title_periods if period.year}
        year = years.pop() if len(years) == 1 else None
        if self.step and not sparse and labels.keys() <= set(self.column_periods.values()):
            return Weekly(labels, year, self.fiscal_start, self.step)
        timeline = Timeline(labels, year, self.fiscal_start, sparse, self.year_ends)
        timeline.is_position = any(map(_POSITION.search, self.cube.titles))
        timeline.is_schedule = self._is_schedule
        timeline.title_months = {period.month for period in self.title_periods if period.month}
        return timeline

    @cached_property
    def _is_schedule(self) -> bool:
        """Whether the rows are a loan's payments, down to a balance of nothing."""
        cube = self.cube
        named = {word: i for i in cube.measures for word in cube.words(cube.columns[i].name)}
        if not (named.keys() >= {"interest", "balance"} and cube.body):
            return False
        last = cube.columns[named["balance"]].values[cube.body[-1]]
        return isinstance(last, Decimal) and abs(last) < 1

    @cached_property
    def step(self) -> int:
        """The days from one column to the next, where the columns are weeks or days."""
        return step_in_days(self.column_periods.values())

    @cached_property
    def own(self) -> Timeline | None:
        """All the periods that the table has figures for. Those that it only plans for are left out."""
        columns = self.cube.columns
        kept = (p for i, p in self.column_periods.items() if any(v is not None for v in columns[i].values))
        periods = list(kept) or list(self.value_periods.values())
        return self.timeline(dict.fromkeys(periods, "")) if periods else None

    @cached_property
    def any_way(self) -> Timeline | None:
        """Those periods, or else the ones that run down the table's labels."""
        is_down = len(self.row_periods) > max(2, len(self.cube.body) / 2)
        return self.own or (self.timeline(dict.fromkeys(self.row_periods.values(), "")) if is_down else None)

    @cached_property
    def bookends(self) -> tuple[Period, Period] | None:
        """The two days of a roll-forward whose movements, in the columns between them, have no period."""
        dated = self.column_periods
        if len(dated) != 2 or not all(period.day for period in dated.values()):
            return None
        first, last = sorted(dated)
        return (dated[first], dated[last]) if last - first > 1 else None

    @cached_property
    def days(self) -> frozenset[date]:
        """Each day that a cell, a header or a title names."""
        named = (*self.title_periods, *self.column_periods.values(), *self.row_periods.values())
        cells = (value for index in self.cube.dates for value in self.cube.distinct(index))
        return frozenset(
            [
                date(p.year, p.month, p.day)
                for p in named
                if p.year and p.month and p.day and p.day <= monthrange(p.year, p.month)[1]
            ]
            + [value for value in cells if isinstance(value, date)]
        )

    @cached_property
    def years(self) -> frozenset[int]:
        named = (*self.title_periods, *self.column_periods.values(), *self.value_periods.values())
        return frozenset(time.year for time in (*named, *self.row_periods.values()) if time.year) | {
            day.year for day in self.days
        }

    def is_title_time(self, when: When) -> bool:
        """Whether `when` is the time that a table without periods is about, as its title gives it."""
        titles = self.title_periods
        if self.is_one_week and not all(period.day for period in when.periods):
            return False  # one week's pay is not the month's
        if when.kind == "last" and when.is_single:
            lengths = {months_in(title) for title in titles}
            return not when.grain or (min(lengths - {0}, default=0) == when.grain and not when.is_vague)
        if when == at(Period(to_date=True)) and self.is_report and self._has_only_counts_undated:
            return True  # "YTD cost per FTE"
        if when.periods == (Period(months=12),) and (day := self.snapshot) and not self.cube.itemised:
            return (day.month or 0) % 12 + 1 == self.fiscal_start  # "at year end"
        return when.kind == "at" and any(is_within_title(when.periods[0], title) for title in titles)

    @cached_property
    def _has_only_counts_undated(self) -> bool:
        cube = self.cube
        undated = (cube.columns[i].name for i in cube.measures if i not in self.column_periods)
        return all(map(_PEOPLE.search, undated))

    def date_timeline(self, column: int) -> Timeline:
        months = sorted({(v.year, v.month) for v in self.cube.distinct(column) if isinstance(v, date)})
        periods = [Period(year, month=month) for year, month in months]
        return self.timeline(dict.fromkeys(periods, ""), sparse=True)

    @cached_property
    def column_periods(self) -> dict[int, Period]:
        found = {}
        for index in self.cube.measures:
            column = self.cube.columns[index]
            named = [
                token.period
                for token in self.cube.vocabulary.tokens(column.name)
                if token.period and token.period.year
            ]
            if _OPEN_ENDED.search(column.name):
                found[index] = THEREAFTER
            elif column.period and (_is_fiscal_part(column.period) or len({p.year for p in named}) < 2):
                found[index] = column.period
            elif len(named) == 1 and (
                period := next(filter(None, map(parse_period, column.parts[:-1])), None)
            ):
                found[index] = period
        if all(period == Period(period.year, months=1) for period in found.values()):
            return {}  # "Month-end rate" names no month
        if banded_start(found.values()):  # a month under its quarter is only that month
            found |= {i: replace(p, quarter=None) for i, p in found.items() if p.month and not p.to_date}
        # "October MTD" is October.
        found |= {i: replace(p, months=None, to_date=False) for i, p in found.items() if _is_month_so_far(p)}
        years = {period.year for period in found.values() if period.year and period != THEREAFTER}
        # Beside dated columns, "% change" under "Year ended June 30" is no period of its own.
        found = {i: p for i, p in found.items() if p.year or not years or (len(years) == 1 and not p.day)}
        return {} if set(found.values()) == {THEREAFTER} else self.report.dated(found)

    def period_label(self, column: int) -> str:
        """The part of a column's name that names its period."""
        name = self.cube.columns[column].name
        mentions = find_periods(name)
        period = self.column_periods[column]
        is_placed = period not in (self.cube.columns[column].period, THEREAFTER)
        if is_placed and (not mentions or (self.is_report and period.month)):
            return describe(period)
        if (
            period.months == 12
            and period.year
            and sum(p.year == period.year for p in set(self.column_periods.values())) == 1
        ):
            return next((m for m in re.findall(r"(?:FY\s?)?\d{4}|FY\s?\d\d", name)), name)
        return name[mentions[0].start : mentions[-1].end] if mentions else name

    def short_name(self, column: int) -> str:
        name = self.cube.columns[column].name
        return self.period_label(column) if column in self.column_periods and len(name) > 24 else name

    @cached_property
    def row_periods(self) -> dict[int, Period]:
        """The period of each row of a statement that names one, in its label or else in its section."""
        found = {}
        for row in range(len(self.cube.table)) if self.cube.itemised else ():
            for text in (self.cube.table.labels[row], *reversed(self.cube.table.sections.get(row, ()))):
                mentions = find_periods(text)
                if _OPEN_ENDED.search(text) or len(mentions) == 1:
                    found[row] = THEREAFTER if _OPEN_ENDED.search(text) else mentions[0].period
                    break
        if _are_events(found, self.cube.table.labels):
            return {}
        return self._with_movements(found) if set(found.values()) - {THEREAFTER} else {}

    def _with_movements(self, dated: dict[int, Period]) -> dict[int, Period]:
        """In a roll-forward, the rows between two balances a year apart belong to that year."""
        found = dict(dated)
        for first, last in pairwise(dated) if 0 in dated and not self.column_periods else ():
            start, end = dated[first], dated[last]
            months = ((end.year or 0) - (start.year or 0)) * 12 + (end.month or 0) - (start.month or 0)
            is_bridge = months == 12 and not (start.month or end.month) and len(dated) == 2
            is_bridge = is_bridge and last == len(self.cube.table) - 1
            if is_bridge or (start.day and end.day and months in (11, 12) and end.month != 1):
                found.update(dict.fromkeys(range(first + 1, last), Period(end.year)))
        return found

    @cached_property
    def period_fields(self) -> tuple[int, ...]:
        """The field whose values are periods ("Q1 2024", or each month's end), or a Year and a
        Month field.
        """
        found = {index: periods for index in self.cube.fields if (periods := self._field_periods(index))}
        years = [
            i for i, periods in found.items() if all(period == Period(period.year) for period in periods)
        ]
        parts = [index for index in found if index not in years]
        bare = [index for index in parts if not any(period.year for period in found[index])]
        if years and bare:
            return years[0], bare[0]
        return tuple([*parts, *years][:1])

    def _field_periods(self, index: int) -> list[Period]:
        values = self.cube.distinct(index) if _as_period(self.cube.columns[index].values[0]) else []
        periods = [period for value in values[:_MOST_PERIODS] if (period := _as_period(value))]
        days = sorted(value for value in values[:_MOST_PERIODS] if type(value) is date)
        steps = {(b.year - a.year) * 12 + b.month - a.month for a, b in pairwise(days)}
        at_edges = all(day.day == 1 for day in days) or all(day.day >= 28 for day in days)
        is_regular = (
            at_edges
            and len(steps) <= 2
            and min(steps, default=0) in (1, 3, 6, 12)
            and self.cube.dates == [index]
            and index < 2
            and (not self._describes_rows(index) or _OF_A_PERIOD.search(self.cube.columns[index].name))
        )
        return periods if len(periods) == len(values) and (not days or is_regular) else []

    @cached_property
    def value_periods(self) -> dict[tuple[Value, ...], Period]:
        """The period that each value, or pair of values, of those fields names."""
        columns = [self.cube.columns[index].values for index in self.period_fields]
        keys = dict.fromkeys(tuple(values[row] for values in columns) for row in self.cube.body if columns)
        found = {key: [period for value in key if (period := _as_period(value))] for key in keys}
        return {
            key: replace(p[-1], year=p[0].year, fiscal=p[0].fiscal)
            for key, p in found.items()
            if len(p) == len(key)
        }


def _are_events(dated: Mapping[int, Period], labels: Sequence[str]) -> bool:
    """Whether a few rows tell when something happened, as "Deposit in transit, 28 Aug" does."""
    is_of_days = all(period.day and not (period.months or period.year) for period in dated.values())
    is_inner = 0 not in dated and len(labels) - 1 not in dated and 2 * len(dated) < len(labels)
    return is_of_days and is_inner and not any(_STANDING.search(labels[row]) for row in dated)


def _is_fiscal_part(period: Period) -> bool:
    """ "1Q FY25" is one period, whichever year its months are said to be in."""
    return period.fiscal and bool(period.quarter or period.half)


def _is_month_so_far(period: Period) -> bool:
    return period.to_date and period.months == 1 and period.month is not None and not period.day


def is_within_title(asked: Period, title: Period) -> bool:
    if asked.to_date and not (
        title.to_date or months_in(title) == (asked.months or 12) or (title.months or 0) > 3
    ):
        return False
    if months_in(asked) == 12 and 0 < months_in(title) < 4 and not title.day:
        return False  # one month's payroll is not the year's
    fields = ("year", "half", "quarter", "month", "day")
    return all(getattr(asked, name) in (None, getattr(title, name)) for name in fields)


def _as_period(value: Value) -> Period | None:
    if isinstance(value, date):
        return None if isinstance(value, datetime) else Period(value.year, month=value.month)
    return parse_period(str(value)) if isinstance(value, str | Decimal) else None
