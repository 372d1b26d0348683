"""A loan's schedule, read by payment: the balance after one, their interest, or how many are left."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from pot_engine.planner.builtin.calculators.wording import says, text_of, without
from pot_engine.planner.builtin.code.program import Code, Program, literal
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Misfit
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_PAYMENT = r"(?:monthly |quarterly )?(?:payment|repayment|instal+ment)"
_IDLE = (
    r"whats?|how much|is|was|are|do|doe|did|loan|mortgage|right|straight|immediately|made|portion|part"
    r"|component|element|total|amount|on|of|in|for|at|with|over|have|has|#|no|number(?! of)|,"
)
_BALANCE = r"(?:(?:closing|end|outstanding|remaining|principal|balance|owe|owed|owing|left) )+"
_FIGURE = r"(?:pay |paid |repay )?(interest|principal|capital)(?: (?:paid|repaid|pay|repay|charged))?"
_HEADINGS = {
    "interest": r"^interest\b(?! rate)",
    "principal": r"^(?:principal|capital)\b(?! balance| outstanding)",
    "balance": r"^(?!.*(?:open|begin|start|b/f)).*(?:balance|outstanding)",
}


@dataclass(frozen=True)
class _Schedule:
    """`rows` are those of the payments, in turn. `number` and `day` are the columns that tell them apart."""

    cube: Cube
    figures: dict[str, Column]
    rows: list[int]
    number: Column | None
    day: Column | None

    @property
    def days(self) -> list[date]:
        return [v for row in self.rows if self.day and isinstance(v := self.day.values[row], date)]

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

    def view(self, first: int, last: int) -> str:
        key = self.day or self.number  # numbers that are held as text do not sort
        assert key is not None
        if last > len(self.rows):
            raise Misfit(f"The schedule has only {len(self.rows)} payments. Ask about an earlier one.")
        start, end = (key.values[self.rows[at - 1]] for at in (first, last))
        test = f"'==', {literal(end)}" if first == last else f"'between', ({literal(start)}, {literal(end)})"
        return f"{self.cube.variable}.where({key.name!r}, {test})"


def plan_schedule(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless the one table is a schedule, and the question is one of these few."""
    cubes = list(names.cubes.values())
    if len(cubes) != 1 or (schedule := cubes[0].once(_find_schedule)) is None:
        return None
    if schedule.day and re.fullmatch(
        r"(?:when|what date) .*(?:paid|pay) off|(?:when .*)?payoff date", text_of(items)
    ):
        return _paid_off(schedule, without(items, f"{_IDLE}|when|what date|paid|pay|off|payoff|date|fully"))
    if says(items, f"total .*{_PAYMENT}$") and not says(items, "first|N"):
        return None
    items = without(items, _IDLE)
    dates = [item for item in items if item.role == "date"]
    if dates:
        return _by_date(schedule, [item for item in items if item.role != "date"], dates)
    return _whole(schedule, items) or _by_number(schedule, items, program)


def _whole(schedule: _Schedule, items: list[Item]) -> Code | None:
    text = " ".join(word for word in text_of(items).split() if not re.fullmatch(f"{_IDLE}|the", word))
    is_complete = schedule.figures["balance"].values[schedule.rows[-1]] == 0
    found = re.fullmatch(rf"{_FIGURE} (?:whole |full |entire )?(?:life|lifetime|term)", text)
    if found and is_complete:
        name = schedule.figures["interest" if found[1] == "interest" else "principal"].name
        return Code(f"{schedule.view(1, len(schedule.rows))}.sum({name!r})", f"{name} in every payment")
    columns = [c for c in schedule.cube.columns if re.fullmatch(rf"(?:total )?{_PAYMENT}", c.name, re.I)]
    if len(columns) == 1 and re.fullmatch(rf"monthly {_PAYMENT}", text) and schedule.step("month") == 1:
        is_level = len({columns[0].values[row] for row in schedule.rows[:-1]}) == 1
        name = columns[0].name
        return Code(f"{schedule.view(1, 1)}.only()[{name!r}]", f"the level {name}") if is_level else None
    return None


def _paid_off(schedule: _Schedule, unread: list[Item]) -> Code | None:
    assert schedule.day is not None
    if unread or schedule.figures["balance"].values[schedule.rows[-1]] != 0:
        return None
    return Code(
        f"{schedule.cube.variable}.max({schedule.day.name!r})", f"the last {schedule.day.name}", kind="date"
    )


def _by_number(schedule: _Schedule, items: list[Item], program: Program) -> Code | None:
    amounts = [item.amount for item in items if item.amount]
    if len(amounts) > 1 or any(not amount.is_count or amount.value < 1 for amount in amounts):
        return None
    count, noun = int(amounts[0].value) if amounts else 1, f"({_PAYMENT}|year|month)"
    which = rf"(?:(?:first )?N {noun}(?: {_PAYMENT})?|{noun} N|first {noun})"
    if found := re.fullmatch(rf"{_BALANCE}(?:after|end) {which}", text_of(items)):
        last = count * schedule.step(found[found.lastindex or 0])
        name = schedule.figures["balance"].name
        return (
            Code(f"{schedule.view(last, last)}.only()[{name!r}]", f"{name} after payment {last}")
            if last
            else None
        )
    found = re.fullmatch(rf"{_FIGURE} {which}", text_of(items))
    if not found or not (step := schedule.step(found[found.lastindex or 0])):
        return None
    is_single = not amounts or amounts[0].ordinal or bool(says(items, f"{noun} N"))
    if not is_single and not says(items, "first"):
        return None
    first, last = (count - 1) * step + 1 if is_single else 1, count * step
    if step > 1:
        program.note("The loan's years are counted from its first payment.")
    name = schedule.figures["interest" if found[1] == "interest" else "principal"].name
    where = f"payment {last}" if first == last else f"payments {first} to {last}"
    return Code(f"{schedule.view(first, last)}.sum({name!r})", f"{name} in {where}")


def _by_date(schedule: _Schedule, items: list[Item], dates: list[Item]) -> Code | None:
    period = dates[0].tokens[0].period
    if len(dates) != 1 or schedule.day is None or not (period and period.year):
        return None
    if not period.month:
        return _in_year(schedule, items, dates[0])
    start = date(period.year, period.month, period.day or 1)
    end = start.replace(day=period.day or calendar.monthrange(start.year, start.month)[1])
    days, text = schedule.days, text_of(items)
    if re.fullmatch(
        rf"(?:how many|number of) (?:remaining )?{_PAYMENT}(?: left| remaining| to go)? after", text
    ):
        since = literal(max(end, days[0] - date.resolution))
        view = f"{schedule.cube.variable}.where({schedule.day.name!r}, '>', {since})"
        return Code(f"{view}.count()", f"the number of payments after {end}")
    inside = [at for at, day in enumerate(days, 1) if start <= day <= end]
    if len(inside) == 1 and re.fullmatch(rf"{_BALANCE}after {_PAYMENT}", text):
        name, (at,) = schedule.figures["balance"].name, inside
        return Code(
            f"{schedule.view(at, at)}.only()[{name!r}]", f"{name} after the payment of {days[at - 1]}"
        )
    return None


def _in_year(schedule: _Schedule, items: list[Item], year: Item) -> Code | None:
    """The year in which a loan starts or ends has all its payments, though not twelve months of them."""
    found, days = re.fullmatch(_FIGURE, text_of(items)), schedule.days
    inside = [at for at, day in enumerate(days, 1) if str(day.year) == year.text]
    is_complete = schedule.number and schedule.figures["balance"].values[schedule.rows[-1]] == 0
    if not (found and inside and is_complete):
        return None
    name = schedule.figures["interest" if found[1] == "interest" else "principal"].name
    return Code(f"{schedule.view(inside[0], inside[-1])}.sum({name!r})", f"{name} in {year.text}")


def _find_schedule(cube: Cube) -> _Schedule | None:
    found = {
        name: [column for column in cube.columns if re.search(heading, column.name, re.I)]
        for name, heading in _HEADINGS.items()
    }
    if len(cube.table) > 2000 or any(len(columns) != 1 for columns in found.values()):
        return None
    figures = {name: columns[0] for name, columns in found.items()}
    paid = (figures["interest"].values, figures["principal"].values)
    rows = [
        row for row in cube.body if any(isinstance(values[row], Decimal) and values[row] for values in paid)
    ]
    counted = [str(n) for n in range(1, len(rows) + 1)]
    number = next((c for c in cube.columns if [str(c.values[row]) for row in rows] == counted), None)
    day = cube.columns[cube.dates[0]] if len(cube.dates) == 1 else None
    schedule = _Schedule(cube, figures, rows, number, day)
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
