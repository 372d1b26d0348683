"""Questions about a time that the table's dates cannot give."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.landmarks import MOVING
from pot_engine.planner.builtin.grammar.sentence import WEAK, links_of
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.dating import is_within_title
from pot_engine.planner.builtin.tables.timeline import GRAINS, When, describe
from pot_engine.runtime.data import Period
from pot_engine.table.periods import find_periods, months_in

_PLANS = ("budget", "plan", "target", "forecast")
_WAS_PAID = re.compile(r"\bdid\b.*\b(?:pay|collect)\b|\b(?:was|were|have|has) (?:paid|collected)\b", re.I)
_UNPAID = re.compile(r"\b(?:unpaid|open|outstanding) (?:bills|invoices|items|payables|receivables)\b", re.I)
_PAYMENT = re.compile(r"\b(?:paid|payments?|receipts?|received|collected|settled)\b", re.I)
_OF_DATES = frozenset(
    ("date", "day", "week", "when", "overdue", "oldest", "newest", "earliest", "latest", "recent", "age")
)


def check_dates(items: list[Item], cube: Cube) -> None:
    _check_serials(items, cube)
    _check_snapshot(items, cube)
    _check_unfinished_year(items, cube)
    _check_payments(items, cube)


def _check_serials(items: list[Item], cube: Cube) -> None:
    if not (serials := cube.time.serials):
        return
    words = {token.stem for item in items for token in item.tokens}
    if not (words & _OF_DATES or any(item.when or item.role in GRAINS for item in items)):
        return
    others = frozenset().union(*(cube.words(cube.columns[index].name) for index in cube.dates))
    for index, problem in serials.items():
        is_meant = words & (cube.words(cube.columns[index].name) - others)
        if is_meant or not (cube.time.own or words & (others - {"date"})):
            raise Ambiguous(problem)


def _check_snapshot(items: list[Item], cube: Cube) -> None:
    """A list of what is open on one day does not show what was open on another."""
    if not any(item.role in MOVING for item in items) or not cube.dates or cube.time.own:
        return
    is_from_balance = any(
        item.when and (item.when.kind == "since" or re.search(r"\bend\b", item.text, re.I)) for item in items
    )
    if is_from_balance and (day := cube.time.snapshot):
        raise Ambiguous(
            f"The table shows the position at {describe(day)} only, and no earlier one. "
            "Select a range that has both."
        )


def _check_payments(items: list[Item], cube: Cube) -> None:
    """A list of unpaid bills does not show what was paid in May."""
    if not cube.dates or not any(item.when for item in items):
        return
    text = " ".join(item.text for item in items)
    if not _WAS_PAID.search(text) or not any(map(_UNPAID.search, cube.titles)):
        return
    statuses = (str(value) for index in cube.fields for value in cube.distinct(index)[:10])
    if not any(map(_PAYMENT.search, (*(column.name for column in cube.columns), *statuses))):
        raise Ambiguous("The table lists what is unpaid, and no payments. Select a range that has them.")


def check_labelled_time(items: list[Item], names: Names) -> None:
    """The labelled cells of a sheet made up to one date have no other period's figures."""
    whens, cubes = [item.when for item in items if item.when], names.cubes.values()
    if not whens or any(cube.time.any_way for cube in cubes):
        return
    links = links_of(items, names)
    if not links or any(link.kind != "figure" for link in links):
        return
    own = [mention.period for link in links for mention in find_periods(link.text)]
    titles = own or [period for cube in cubes for period in cube.time.title_periods]
    if any(title.month for title in titles) and not all(_is_of(when, titles) for when in whens):
        raise Ambiguous(f"'{links[0].text}' is for the sheet's own date only. Leave the period out.")


def _is_of(when: When, titles: list[Period]) -> bool:
    if when.kind == "last":
        return when.count == 1 and (when.grain < 3 or when.grain in map(months_in, titles))
    return any(
        is_within_title(period, replace(title, year=title.year or period.year))
        for period in when.periods
        for title in titles
    )


def _check_unfinished_year(items: list[Item], cube: Cube) -> None:
    """In a report whose only full year is its budget, "rent for the full year" has no actual figure."""
    periods = [period for item in items if item.when for period in item.when.periods]
    if len(periods) != 1 or months_in(periods[0]) != 12 or not cube.time.is_report:
        return
    names = [cube.columns[i].name for i, p in cube.time.column_periods.items() if months_in(p) == 12]
    if not names or not all(cube.is_named(name, "budget") for name in names):
        return
    text = " ".join(item.text for item in items if not item.when)
    is_plain = all(item.role in (*WEAK, "word", "when", "sum") for item in items)
    if is_plain and not any(cube.is_named(text, plan) for plan in _PLANS):
        raise Ambiguous(
            f"The table has only '{names[0]}' for the whole year. Write 'budget' or 'year to date'."
        )
