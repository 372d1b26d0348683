"""A loan's schedule as a table, and the run of its payments that a phrase such as "year 2" names."""

from __future__ import annotations

import calendar
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from pot_engine.planner.builtin.code.program import Code, literal
from pot_engine.planner.builtin.refusals import Misfit
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column, Period

_NEEDED = {
    "interest": r"^interest\b(?! rate| %)",
    "principal": r"^(?:principal|capital)\b(?! balance| outstanding| b/f| c/f)",
    "balance": r"^(?!.*(?:open|begin|start|b/f)).*(?:balance|outstanding|(?:closing|ending) principal)",
}
_OPTIONAL = {
    "opening": r"(?:open|begin|start).*(?:balance|principal)|b/f|^opening$",
    "payment": r"^(?:(?:total|monthly|quarterly|annual|scheduled|loan) )?(?:(?:re)?payment|instal+ment|emi)"
    r"(?: amount| due)?\s*(?:$|\()",
}
_COUNTER = re.compile(r"#|\bno\b|number|^(?:period|month)$", re.I)


@dataclass(frozen=True)
class Run:
    """The payments `first` to `last`, counted from 1. It is empty if it lies between two of them."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"payment {self.last}" if self.first == self.last else f"payments {self.first} to {self.last}"


@dataclass(frozen=True)
class Schedule:
    """`rows` are those of the payments, in turn. `number` and `day` are the columns that tell them apart."""

    cube: Cube
    figures: dict[str, Column]
    rows: list[int]
    number: Column | None
    day: Column | None

    @property
    def days(self) -> list[date]:
        return [v for row in self.rows if self.day and isinstance(v := self.day.values[row], date)]

    @property
    def is_complete(self) -> bool:
        """Whether it runs to the end of the loan."""
        balance = self.figures["balance"].values[self.rows[-1]]
        return isinstance(balance, Decimal) and abs(balance) < 1

    @property
    def is_from_start(self) -> bool:
        return bool(self.number) or not any(
            _COUNTER.search(column.name) for column in self.cube.columns if column is not self.day
        )

    def is_level(self, figure: str) -> bool:
        """Whether a figure is the same in each payment that has it, bar the last and some rounding."""
        paid = (self.figures["interest"].values, self.figures["principal"].values)
        parts = paid if figure == "payment" else (self.figures[figure].values,)
        sums = (
            sum(abs(v) for each in parts if isinstance(v := each[row], Decimal)) for row in self.rows[:-1]
        )
        sizes = [size for size in sums if size]
        return not sizes or max(sizes) - min(sizes) <= max(sizes) / Decimal(200)

    @property
    def life(self) -> Run:
        return Run(1, len(self.rows))

    def borrowed(self) -> Code | None:
        """The amount of a loan that is drawn at once, and is listed from its first payment."""
        balances = [v for row in self.rows if isinstance(v := self.figures["balance"].values[row], Decimal)]
        if not self.number or balances != sorted(balances, reverse=True):
            return None
        if "opening" in self.figures and self.figures["opening"].values[self.rows[0]]:
            return self.cell(self.figures["opening"], 1)
        is_positive = all(str(self.figures["principal"].values[row])[0] != "-" for row in self.rows)
        return self.total("principal", self.life) if self.is_complete and is_positive else None

    def step(self, noun: str) -> int:
        """How many payments there are in a year, in a month or in a payment. It is 0 if unknown."""
        gaps = {round((later - earlier).days / 30.4) for earlier, later in pairwise(self.days)}
        gaps = gaps or {
            n for word, n in (("month", 1), ("year", 12)) if self.number and word in self.number.name.lower()
        }
        months = {"year": 12, "month": 1}.get(noun)
        if months is None:
            return 0 if self.number and re.search("year", self.number.name, re.I) else 1
        return months // min(gaps) if len(gaps) == 1 and min(gaps) in (1, 3, 6, 12) else 0

    def between(self, start: date, end: date) -> Run | None:
        """The payments on these days. None if the loan may have others then, which are not listed."""
        days = self.days
        if (start < days[0].replace(day=1) and not self.number) or (
            end > month_end(days[-1].year, days[-1].month) and not self.is_complete
        ):
            return None
        return Run(bisect_left(days, start) + 1, bisect_right(days, end))

    def view(self, run: Run) -> str:
        key = self.day or self.number  # numbers that are held as text do not sort
        assert key is not None
        if run.last > len(self.rows):
            raise Misfit(f"The schedule has only {len(self.rows)} payments. Ask about an earlier one.")
        if not 0 < run.first <= run.last:
            raise Misfit("The schedule has no payment then. Name a time that it covers.")
        start, end = (literal(key.values[self.rows[at - 1]]) for at in (run.first, run.last))
        test = f"'==', {end}" if start == end else f"'between', ({start}, {end})"
        return f"{self.cube.variable}.where({key.name!r}, {test})"

    def total(self, figure: str, run: Run) -> Code:
        column = self.figures[figure]
        return Code(
            f"{self.view(run)}.sum({column.name!r})", f"{column.name} in {self.name(run)}", column.unit
        )

    def cell(self, column: Column, at: int, how: str = "of") -> Code:
        run = Run(at, at)
        text = f"{self.view(run)}.only()[{column.name!r}]"
        kind = "date" if column is self.day else "number"
        return Code(text, f"{column.name} {how} {self.name(run)}", column.unit, kind=kind)

    def name(self, run: Run) -> str:
        days = " to ".join(str(self.days[at - 1]) for at in sorted({run.first, run.last}) if self.day)
        return (
            f"{run} ({days})"
            if days and self.is_from_start
            else f"the payments of {days}"
            if days
            else str(run)
        )


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def days_of(period: Period, fiscal_start: int | None) -> tuple[date, date] | None:
    """The first and last days of a year, a month or a day. A fiscal year needs its first month."""
    if period.year and period == Period(period.year, fiscal=True) and fiscal_start and fiscal_start > 1:
        return date(period.year - 1, fiscal_start, 1), month_end(period.year, fiscal_start - 1)
    if not period.year or period.fiscal or period.to_date or period.quarter or period.half:
        return None
    end = month_end(period.year, period.month or 12)
    return date(period.year, period.month or 1, period.day or 1), end.replace(day=period.day or end.day)


def years_on(day: date, years: int) -> date:
    end = month_end(day.year + years, day.month)
    return end if day == month_end(day.year, day.month) else end.replace(day=min(day.day, end.day))


def find_schedule(cube: Cube) -> Schedule | None:
    found = {
        name: [c for c in cube.columns if c.kind != "date" and re.search(heading, c.name, re.I)]
        for name, heading in (_NEEDED | _OPTIONAL).items()
    }
    if not found["principal"]:  # "Repayment" is then the principal, if the balance falls by it
        found["principal"] = [c for c in found["payment"] if c.name.lower().startswith("repayment")]
        found["payment"] = [c for c in found["payment"] if not c.name.lower().startswith("repayment")]
    if len(cube.table) > 2000 or any(len(found[name]) != 1 for name in _NEEDED):
        return None
    paid = (found["interest"][0].values, found["principal"][0].values)
    rows = [
        row for row in cube.body if any(isinstance(values[row], Decimal) and values[row] for values in paid)
    ]
    counted = [str(n) for n in range(1, len(rows) + 1)]
    number = next((c for c in cube.columns if [str(c.values[row]) for row in rows] == counted), None)
    found["payment"] = [column for column in found["payment"] if column is not number]
    figures = {name: columns[0] for name, columns in found.items() if len(columns) == 1}
    day = cube.columns[cube.dates[0]] if len(cube.dates) == 1 else None
    schedule = Schedule(cube, figures, rows, number, day)
    days, balances = schedule.days, figures["balance"].values
    if day and (len(days) != len(rows) or days != sorted(set(days))):
        return None
    # A list of several loans has these columns too, but no balance that follows from the one before.
    is_running = len(rows) > 1 and all(
        isinstance(a := balances[first], Decimal)
        and isinstance(b := balances[second], Decimal)
        and isinstance(repaid := paid[1][second], Decimal)
        and abs(a - b - abs(repaid)) < 2
        for first, second in pairwise(rows[:3])
    )
    is_ordered = day or (number and number.kind == "number")
    return schedule if is_running and is_ordered else None
