"""Members that are known when planning: things that the question names, periods and columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns
from pot_engine.planner.builtin.code.changes import clock_of, during, opening_of, when_of
from pot_engine.planner.builtin.code.empty import possible, with_rows
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Apply,
    Change,
    Expression,
    Listing,
    Number,
    Series,
    Term,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted
from pot_engine.planner.builtin.tables.timeline import Timeline, When
from pot_engine.runtime.data import Period

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


@dataclass(frozen=True)
class Fixed:
    """Members known when planning: each one's name, value and tests.

    Where each is a day, and the question asks when, `days` has them in the same order.
    """

    entries: tuple[tuple[str, Code, tuple[Code, ...]], ...]
    noun: str
    days: tuple[date, ...] = ()


def unwrapped(expression: Expression) -> Expression:
    return unwrapped(expression.of) if isinstance(expression, Apply) else expression


def entry(
    composer: Composer, name: str, of: Expression, tests: list[Expression], scope: Scope
) -> tuple[str, Code, tuple[Code, ...]]:
    return name, composer.code(of, scope), tuple(composer.code(test, scope) for test in tests)


def by_name(composer: Composer, series: Series, listing: Listing, scope: Scope) -> Fixed:
    if series.having:
        raise Unclear("Test one thing at a time.")
    found = [next(terms(member), Term()) for member in listing.members]
    entries = []
    for member, term in zip(listing.members, found, strict=True):
        code = composer.code(member, scope)
        own = [
            link.text
            for link in term.links
            if any(link not in other.links for other in found) and link.kind != "field"
        ]
        entries.append((" ".join(own) or code.label, code, ()))
    if len({name for name, _, _ in entries}) < len(entries):
        entries = [(code.label, code, ()) for _, code, _ in entries]
    return Fixed(tuple(entries), "")


def by_period(composer: Composer, series: Series, grain: int, scope: Scope) -> Fixed:
    when = when_of(series.of)
    clock = clock_of(composer, series.of, when)
    if clock is None:
        raise Unclear("The table has no dates or periods to break that down by.")
    first = next(terms(series.of))
    if clock.place == "dates" and any(
        composer.places.cube_of(first).is_key(link.column or 0) for link in first.of_kind("value")
    ):
        raise Unclear("That is one row, so it has no figures by period. Ask for its amount.")
    timeline = clock.timeline
    periods = timeline.resolve(when or When("all"), grain)
    if len(periods) == 1 and grain and when and when.kind == "last" and when.grain != grain:
        # "How many months this year" runs through the year, finished or not.
        whole = timeline.resolve(when)[0] if when.grain in (3, 6) else Period(to_date=True)
        periods = timeline.resolve(When("at", (whole,)), grain)
    if len(periods) == 1 and not grain:
        periods = list({timeline.run(tile): tile for tile in timeline.tiles(periods[0])}.values())
    if clock.place == "field" and when is None and first.of_kind("value"):
        cube = composer.places.cube_of(first)
        periods = [p for p in periods if possible(cube, first, timeline.tiles(p))] or periods
    change = unwrapped(series.of)
    if isinstance(change, Change) and len(periods) > 1:
        is_bounded = when is not None and when.kind == "span"
        is_rolled = not change.grain and opening_of(composer.places.cube_of(first), change.of, first)
        known = (p for p in periods[is_bounded:] if is_rolled or timeline.has_previous(p, change.grain))
        periods = list(known) or periods
    if timeline.sparse and not series.having:
        composer.program.note("Only periods in which the table has rows are counted.")
    if any("running" in term.loose for term in terms(series.of)):
        return _running(composer, series, periods, timeline, scope)
    if isinstance(series.of, Term) and not series.having and (series.ranks or series.prefers_rows):
        active = with_rows(composer.places.cube_of(first), first, clock, periods)
        if 1 < len(active) < len(periods):
            composer.program.note("Periods with no such rows are left out.")
            periods = active
    entries = []
    for period in periods:
        tests = [
            replace(t, left=during(t.left, period, when), right=during(t.right, period, when))
            for t in series.having
        ]
        entries.append(
            entry(composer, timeline.name(period), during(series.of, period, when), list(tests), scope)
        )
    days = tuple(
        date(p.year, p.month, p.day) for p in periods if p.year and p.month and p.day and not p.months
    )
    asks_day = series.axis.grain == 0 and series.prefers_rows and len(days) == len(periods)
    return Fixed(tuple(entries), "period", days if asks_day else ())


def _running(
    composer: Composer, series: Series, periods: list[Period], timeline: Timeline, scope: Scope
) -> Fixed:
    """Each period's figure with all of those before it."""
    term = series.of
    if not isinstance(term, Term) or any(not isinstance(test.right, Number) for test in series.having):
        raise Unclear("A running total takes one row or column, as in 'cumulative revenue by month'.")
    totals = (
        replace(term, when=When("span", (periods[0], period)) if at else When("at", (period,)))
        for at, period in enumerate(periods)
    )
    pairs = zip(map(timeline.name, periods), totals, strict=True)
    entries = (
        entry(composer, name, total, [replace(test, left=total) for test in series.having], scope)
        for name, total in pairs
    )
    return Fixed(tuple(entries), "period")


def by_column(composer: Composer, series: Series, first: Term, scope: Scope) -> Fixed:
    """One row across columns that are not periods, such as regions."""
    place = composer.places.place(
        replace(first, loose=first.loose | {"each"}) if first.of_kind("band") else first, scope
    )
    cube = place.cube
    if (place.period and len(place.groups) == 1 and len(place.groups[0]) == 1) or len(cube.measures) == 1:
        raise Unclear(
            f"'{composer.code(series.of, scope).label}' is a single figure. Name several periods or rows."
        )
    found = [index for group in place.groups for index in group if not cube.columns[index].is_total]
    if (
        len(found) < 2
        or len({cube.columns[i].unit for i in found}) > 1
        or len(columns.reported(cube, found)) < len(found)
    ):
        raise Ambiguous(
            f"The columns {quoted(cube.columns[i].name for i in found)} are not alike. Name the ones to use."
        )
    if len(place.rows) == 1 and not series.having and (series.ranks or series.prefers_rows):
        filled = [index for index in found if isinstance(cube.columns[index].values[place.rows[0]], Decimal)]
        if 1 < len(filled) < len(found):
            composer.program.note("Columns with no figure are left out.")
            found = filled
    entries = []
    for index in found:
        link = Link("column", cube.columns[index].name, cube.position, frozenset([index]))

        def narrowed(expression: Expression, link: Link = link) -> Expression:
            return map_terms(expression, lambda term: replace(term, links=(*term.links, link)))

        name = cube.columns[index].parts[-1] if cube.columns[index].parts and not place.period else link.text
        entries.append(
            entry(composer, name, narrowed(series.of), [narrowed(t) for t in series.having], scope)
        )
    return Fixed(tuple(entries), "column")
