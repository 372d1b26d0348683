"""A segment report: the same lines under Revenue, again under EBIT, and so on."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.grammar.phrases import merged
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Expression, Series, Term, map_terms, terms
from pot_engine.planner.builtin.refusals import Unclear
from pot_engine.planner.builtin.tables.cube import Cube

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def revenue_section(cube: Cube) -> Link | None:
    """The section for revenue, if each of its lines comes again under a measure of profit."""
    table = cube.table
    headings = {path[-1] for path in table.sections.values() if path}
    found = [heading for heading in headings if cube.is_titled(heading, "revenue")] if cube.itemised else []
    if len(found) != 1:
        return None
    rows = frozenset(row for row, path in table.sections.items() if found[0] in path)
    own = {table.labels[row] for row in cube.body if row in rows}
    others = {table.labels[row] for row in cube.body if row not in rows}
    return Link("section", found[0], cube.position, rows) if len(own) > 1 and own <= others else None


def by_revenue(composer: Composer, series: Series) -> Series:
    """The largest or fastest growing segment is so by its revenue, unless a measure is named."""
    found, link = list(terms(series.of)), series.axis.link
    is_bare = len(found) == 1 and not (found[0].links or found[0].loose or series.having)
    if link is None or not is_bare or not (section := revenue_section(composer.places.cube_of(found[0]))):
        return series
    composer.program.note(f"No measure was named, so '{section.text}' is used.")
    return replace(series, of=map_terms(series.of, partial(merged, second=Term((section,)))))


def each(
    series: Series, cube: Cube, parts: list[int], noun: str
) -> list[tuple[str, Expression, list[Expression]]]:
    """A metric and its tests for each segment that has a row under more than one heading."""
    found = []
    for label in (cube.table.labels[part] for part in parts):
        rows = frozenset(row for row, other in enumerate(cube.table.labels) if other == label)
        if len(rows) > 1:
            moved = partial(
                map_terms, change=partial(merged, second=Term((Link("row", label, cube.position, rows),)))
            )
            found.append((label, moved(series.of), [moved(test) for test in series.having]))
    if not found:
        raise Unclear(f"The table does not have the figures to work that out for each {noun}.")
    return found
