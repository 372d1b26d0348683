"""Questions about a time that the table's dates cannot give."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.grammar.landmarks import MOVING
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import GRAINS

_OF_DATES = frozenset(
    ("date", "day", "week", "when", "overdue", "oldest", "newest", "earliest", "latest", "recent", "age")
)


def check_dates(items: list[Item], cube: Cube) -> None:
    _check_serials(items, cube)
    _check_snapshot(items, cube)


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
            f"The table shows the position at {day} only, so it has no earlier one to compare with. "
            "Select a range that has both."
        )
