"""Filters that no row passes. Their sum is zero, but more often the question has been misread."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from itertools import combinations

from pot_engine.planner.builtin.code import columns, selection
from pot_engine.planner.builtin.code.places import Place
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear, quoted
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Period, Value

# In a longer table, looking at every row would slow the planning.
_MOST_ROWS = 5000


class NoFigure(Unclear):
    """The table has nothing at this place. A ranking or an average over periods may pass over it."""


def require_rows(place: Place, asked: frozenset[str]) -> None:
    """Zero is an answer only if the values are named in full, and a row could have had them all."""
    cube, values = place.cube, place.term.of_kind("value")
    if len(values) + bool(place.periods) < 2 or len(cube.body) > _MOST_ROWS:
        return
    is_unsaid = not all(_is_said(cube, link, asked) for link in values)
    if (
        (is_unsaid and not columns.matching(cube, place.term))
        or any(_clash(cube, *pair) for pair in combinations(values, 2))
        or (place.periods and not possible(cube, place.term, place.periods))
    ):
        raise NoFigure(f"No row has {quoted(step.label for step in place.steps)}. Leave one of them out.")


def _clash(cube: Cube, first: Link, second: Link) -> bool:
    is_tied = cube.once(_are_tied, first.column or 0, second.column or 0)
    return is_tied and not columns.matching(cube, Term((first, second)))


def possible(cube: Cube, term: Term, periods: Sequence[Period]) -> bool:
    """Whether any of `periods` has those of the term's values that go with time, such as a fiscal year."""
    field = cube.time.period_fields[-1]
    tied = tuple(link for link in term.of_kind("value") if cube.once(_are_tied, link.column or 0, field))
    return not tied or any(_period_at(cube, row) in periods for row in columns.matching(cube, Term(tied)))


def _are_tied(cube: Cube, first: int, second: int) -> bool:
    """Whether one field settles the other, as a month does its quarter and a person their team."""
    left, right = cube.columns[first].values, cube.columns[second].values
    pairs: set[tuple[Value, Value]] = {(left[row], right[row]) for row in cube.body}
    return any(len({pair[side] for pair in pairs}) == len(pairs) for side in (0, 1))


def _is_said(cube: Cube, link: Link, asked: frozenset[str]) -> bool:
    """A name's first word will do. "Sales" for a value that only ends in it will not."""
    return all(set(cube.vocabulary.stems(str(value))[:1]) <= asked for value in link.values)


def _period_at(cube: Cube, row: int) -> Period | None:
    return cube.time.value_periods.get(tuple(cube.columns[i].values[row] for i in cube.time.period_fields))


def with_rows(cube: Cube, term: Term, clock: selection.Clock, periods: Sequence[Period]) -> list[Period]:
    """The periods in which some row has the term's values."""
    if clock.place not in ("dates", "field") or not term.of_kind("value") or len(cube.body) > _MOST_ROWS:
        return list(periods)
    rows, timeline = columns.matching(cube, term), clock.timeline
    if clock.place == "field":
        held = {_period_at(cube, row) for row in rows}
        return [period for period in periods if held.intersection(timeline.tiles(period))]
    days = {day for row in rows if isinstance(day := cube.columns[clock.column].values[row], date)}
    spans = ((period, *timeline.days(period)) for period in periods)
    return [period for period, first, last in spans if any(first <= day <= last for day in days)]
