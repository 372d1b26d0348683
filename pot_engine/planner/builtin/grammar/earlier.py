"""A period that no column has, but that the columns give between them.

The months before a report's own are its year to date less the month, and H2 is the year less H1.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.sentence import WEAK
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When, at
from pot_engine.runtime.data import Period

_BY_MONTH = ("average", "monthly", "per", "month")
# An interim statement has balances beside its flows, so the question must name a flow.
_EARNED = frozenset(
    (
        "revenue",
        "sale",
        "turnover",
        "profit",
        "income",
        "earning",
        "ebit",
        "ebitda",
        "cost",
        "expense",
        "capex",
    )
)
_CARRIED = frozenset(("deferred", "accrued", "retained", "prepaid", "unearned", "accumulated", "annual"))


def read_earlier_months(items: list[Item], cube: Cube) -> list[Item]:
    whens = [item.when for item in items if item.when]
    if len(whens) != 1:
        return items
    if not cube.time.is_report:
        return _remainder(items, whens[0], cube)
    if not (month := _own_month(cube)):
        return items
    roles = {item.role for item in items}
    is_average = "average" in roles and bool(roles & {"monthly", "month"})
    rest = [item for item in items if not item.when and not (is_average and item.role in _BY_MONTH)]
    idle = {*WEAK, "sum"}
    named = [item for item in rest if item.role not in idle and item.text.lower() != "end"]
    if not (_is_earlier(whens[0], month, cube) and _is_flow(named, cube)):
        return items
    to_date, own = (Item("when", (), when=at(p)) for p in (Period(to_date=True), replace(month, year=None)))
    difference = [*named, to_date, Item("minus", ()), *named, own]
    if not is_average:
        return difference
    count = Item("number", (), Amount(Decimal((cube.time.report.months or 0) - 1)))
    return [Item("open", ()), *difference, Item("close", ()), Item("divide", ()), count]


def _remainder(items: list[Item], when: When, cube: Cube) -> list[Item]:
    timeline = cube.time.own
    if not (timeline and when.kind == "at" and cube.itemised) or timeline.is_position:
        return items
    asked = when.periods[0]
    if not (asked.half or asked.quarter) or not asked.year or asked.to_date:
        return items
    with suppress(Unclear):
        timeline.settle(asked)
        return items
    first, last = timeline.run(asked)
    runs = {timeline.run(p): p for p in timeline.labels if not p.to_date and (p.months or not p.month)}
    pairs = [
        (whole, runs[rest])
        for (start, end), whole in runs.items()
        for rest in [(last + 1, end)] * (start == first) + [(start, first - 1)] * (end == last)
        if rest in runs
    ]
    named = [item for item in items if not item.when and item.role not in (*WEAK, "sum")]
    words = {token.stem for item in named for token in item.tokens}
    if len(pairs) != 1 or not words & _EARNED or not _is_flow(named, cube):
        return items
    whole, part = (Item("when", (), when=at(period)) for period in pairs[0])
    return [*named, whole, Item("minus", ()), *named, part]


def _own_month(cube: Cube) -> Period | None:
    """The report's month, if it has a column and the start of the year is known."""
    report = cube.time.report
    return (
        report.month
        if (report.months or 0) > 1 and report.month in cube.time.column_periods.values()
        else None
    )


def _is_earlier(when: When, month: Period, cube: Cube) -> bool:
    previous = ((month.month or 0) - 2) % 12 + 1
    named = [period.month for period in when.periods]
    if any(p.day or p.months or p.year not in (None, month.year) for p in when.periods) or previous == 12:
        return False
    if when.kind == "first":
        return when.grain == 1 and when.count + 1 == cube.time.report.months and not when.periods
    if when.kind == "span":
        return named == [cube.time.fiscal_start, previous]
    if when.kind == "before":
        return named == [month.month]
    is_all = when.kind == "at" and (when.periods[0].to_date or cube.time.report.months == 2)
    return named == [previous] and (when.kind == "until" or is_all)


def _is_flow(named: list[Item], cube: Cube) -> bool:
    """Whether the words can only name amounts of money, which add up over months."""
    words = {token.stem for item in named for token in item.tokens}
    if {item.role for item in named} != {"word"} or words & _CARRIED:
        return False
    if words & cube.vocabulary.of_classes("stock", "intensive"):
        return False
    column = cube.columns[cube.measures[0]]
    rows = [row for row, label in enumerate(cube.table.labels) if cube.words(label) & words]
    return bool(rows) and all(column.unit_at(row).currency and row not in column.units for row in rows)
