"""A day's figure, in a ledger that has several rows for each day."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.code.columns import is_intensive
from pot_engine.planner.builtin.code.places import Places
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Axis, Reduce, Term
from pot_engine.planner.builtin.tables.cube import is_running_balance

# With one of these the figure belongs to the day: "which day had", "on what day did we spend most".
_OF_A_DAY = frozenset({"had", "has", "have", "did", "were", "saw", "most", "least", "best", "worst", "daily"})


def by_day(places: Places, node: Reduce) -> Reduce:
    """ "Average daily takings" and "the best day" are of each day's rows together."""
    series, asked = node.of, places.asked
    term = series.of
    if asked.isdisjoint(("day", "daily", "date")) or not isinstance(term, Term):
        return node
    if series.by_row or series.axis.link:
        return node
    cube = places.cube_of(term)
    if len(cube.dates) != 1 or cube.itemised or cube.is_key(day := cube.dates[0]) or cube.time.period_fields:
        return node
    named = [index for each in term.of_kind("column") for index in each.members]
    if any(is_intensive(cube, index) or is_running_balance(cube, index) for index in named):
        return node
    if series.axis.grain == 0:  # the day of "the largest invoice" is that of one row
        rows = cube.vocabulary.of_classes("document", "record") - {"sale"} | {"amount", "single", "when"}
        said = asked.difference(*(cube.words(cube.columns[index].name) - {"amount"} for index in named))
        is_ranked = node.function in ("largest", "smallest", "top", "bottom")
        is_daily = is_ranked and said.isdisjoint(rows) and not asked.isdisjoint(_OF_A_DAY)
    else:
        is_daily = series.axis.grain is None and "daily" in term.loose
    if not is_daily:
        return node
    dates = Link("field", cube.columns[day].name, cube.position, column=day)
    return replace(node, of=replace(series, axis=Axis(dates)))
