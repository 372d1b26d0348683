"""The members of a series: things named in the question, periods, columns, rows, or groups of rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import blanks, columns, segments, shares
from pot_engine.planner.builtin.code.changes import clock_of, when_of
from pot_engine.planner.builtin.code.fixed import Fixed, by_column, by_name, by_period, entry, unwrapped
from pot_engine.planner.builtin.code.places import Place, Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.code.selection import Clock, Step
from pot_engine.planner.builtin.code.variances import cost_rows
from pot_engine.planner.builtin.grammar.headings import numbered_columns
from pot_engine.planner.builtin.links.definitions import inputs
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import (
    Axis,
    Change,
    Expression,
    Listing,
    Series,
    Term,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, quoted
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import GRAINS, When
from pot_engine.runtime.data import Period

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


@dataclass(frozen=True)
class Loop:
    """Members that the program finds: `key` and `value` are written in terms of `clause`'s variables.

    `place` is set where the members are single rows. `key` is empty if those have no names of their own.
    """

    clause: str
    key: str
    value: Code
    tests: tuple[Code, ...]
    noun: str
    view: Code
    place: Place | None = None


def members(composer: Composer, series: Series, scope: Scope) -> Fixed | Loop:
    series = segments.by_revenue(composer, shares.within_groups(composer, series))
    series = _of_rows(composer, series)
    axis, of = series.axis, series.of
    if isinstance(of, Listing) and axis.grain is None:
        return by_name(composer, series, of, scope)
    when = when_of(of)
    clock = clock_of(composer, of, when)
    if clock is None and axis.link is None and (numbered := _numbered(composer, series)):
        return by_column(
            composer, replace(series, of=map_terms(of, numbered)), numbered(next(terms(of))), scope
        )
    is_dated = axis.grain == 0 and clock is not None and clock.place == "dates" and isinstance(of, Term)
    if is_dated and any("running" in term.loose for term in terms(of)):
        raise Ambiguous("A running total is worked out by month, and not by day. Ask for the month.")
    if clock and axis.grain == 0 and series.having and when is None and _is_diary(composer, of, clock):
        is_dated = True
    if axis.grain is not None and not (is_dated and (when is None or when.kind != "list")):
        return by_period(composer, series, axis.grain, scope)
    first = _first_term(composer, of)
    if clock and is_dated:
        each = replace(first, loose=first.loose | {"each"})
        dated = composer.places.place(each, scope)
        if first.loose & {"sum", "all"} and not dated.cube.is_key(clock.column):  # a day's rows together
            name, by_day = dated.cube.columns[clock.column].name, scope.grouped | {clock.column}
            return _groups(composer, series, dated, f"group({name!r})", name, replace(scope, grouped=by_day))
        return _rows(composer, series, dated, clock.column, scope)
    place = (
        composer.places.place(replace(first, loose=first.loose | {"each", "sum"}), scope)
        if axis.link or not first.of_kind("row")
        else None
    )
    if axis.link and place:
        return _along(composer, series, place, axis.link, scope)
    cube = composer.places.cube_of(first)
    is_spread = (
        clock is not None
        and clock.place != "dates"
        and _has_steps(clock.timeline.resolve(when or When("all")), clock)
    )
    rows = [row for link in first.of_kind("row") for row in link.members]
    is_heading = (
        len(rows) == 1
        and cube.is_plain_total(rows[0])
        and ("total" not in first.loose or first.of_kind("kind"))
        and not _is_metric(of)
    )
    if is_heading and (
        (series.prefers_rows and (when is None or when.is_single or isinstance(of, Change)))
        or (series.ranks and (not is_spread or first.of_kind("kind")))
    ):
        return _parts(composer, series, composer.places.place(first, scope), Link("kind", "component"), scope)
    names_rows = not cube.itemised or (bool(first.of_kind("section", "value")) and not _is_metric(of))
    if clock and is_spread and (clock.place != "field" or cube.is_key(clock.column)):
        is_listed = when is not None and not when.is_single and not isinstance(of, Change)
        if place is None or is_listed or clock.place != "columns" or (_is_metric(of) and cube.itemised):
            return by_period(composer, series, 0, scope)
        if (
            cube.itemised
            and not first.of_kind("column")
            and (not names_rows or when is None)
            and not series.by_row
        ) and not series.prefers_rows:
            return by_period(composer, series, 0, scope)
    if place is None:
        return by_column(composer, series, first, scope)
    return _rows(composer, series, place, None, scope)


def _of_rows(composer: Composer, series: Series) -> Series:
    link, names = series.axis.link, composer.names
    if link is None or link.table is None or not series.prefers_rows:
        return series
    is_sort = columns.is_only_a_sort(names.cubes[link.table], link, names.asked)
    return replace(series, axis=Axis(Link("kind", "row"))) if is_sort else series


def _is_diary(composer: Composer, of: Expression, clock: Clock) -> bool:
    """Whether each period is one row, with its own day in a column such as "Payment date"."""
    if not isinstance(of, Term) or clock.place != "field" or "running" in of.loose:
        return False
    cube = composer.places.cube_of(of)
    is_day = clock.column in cube.dates and "date" in cube.words(cube.columns[clock.column].name)
    return is_day and cube.is_key(clock.column)


def _numbered(composer: Composer, series: Series) -> Callable[[Term], Term] | None:
    """Where a row runs across "Year 1", "Year 2" and so on, what confines a term to those columns."""
    first = next(terms(series.of), None)
    if first is None or not first.of_kind("row") or first.of_kind("column") or isinstance(series.of, Change):
        return None
    cube = composer.places.cube_of(first)
    steps = numbered_columns(cube)
    if not steps or any(series.axis.grain not in (None, 0, GRAINS.get(noun)) for noun, _ in steps.values()):
        return None
    band = Link("band", "each column", cube.position, frozenset(steps))
    return lambda term: term if term.of_kind("band") else replace(term, links=(*term.links, band))


def _has_steps(periods: list[Period], clock: Clock) -> bool:
    return len(periods) > 1 or len(clock.timeline.tiles(periods[0])) > 1


def _is_metric(expression: Expression) -> bool:
    return any(term.of_kind("metric") for term in terms(expression))


def _first_term(composer: Composer, expression: Expression) -> Term:
    """The first term's coordinates. A metric lends those of its first input, unless that is a row."""
    first = next(terms(expression), None)
    if first is None or not composer.names.cubes:
        raise Unclear("Name the rows or the column to work through.")
    first = replace(
        first, when=when_of(expression) if not isinstance(unwrapped(expression), Change) else None
    )
    leaf = inputs(composer.names, first)[0]
    return leaf.dropping(*(link for link in leaf.of_kind("value") if link not in first.links))


def _across(composer: Composer, series: Series, term: Term, scope: Scope) -> Fixed:
    """Along the columns: the buckets of an ageing report, or else sites or the like."""
    cube, first = composer.places.cube_of(term), _first_term(composer, series.of)
    if not cube.buckets or first.of_kind("band"):
        return by_column(composer, series, first, scope)
    band = Link("band", "each bucket", cube.position, frozenset(columns.ageing(cube)))

    def banded(each: Term) -> Term:
        return replace(each, links=(*each.dropping(*each.of_kind("column")).links, band))

    return by_column(composer, replace(series, of=map_terms(series.of, banded)), banded(first), scope)


def _along(composer: Composer, series: Series, place: Place, link: Link, scope: Scope) -> Fixed | Loop:
    cube, term = place.cube, place.term
    if link.kind == "kind" and (link.text == "column" or (link.text == "bucket" and cube.buckets)):
        return _across(composer, series, term, scope)
    if link.table not in (None, cube.position):
        cube = composer.names.cubes[link.table or 0]
        place = replace(place, cube=cube)
    if link.column in cube.time.period_fields:
        return by_period(composer, series, 12 if link.column in cube.time.period_fields[:-1] else 0, scope)
    if link.kind == "field" and not (cube.itemised and link.column == cube.table.label_column):
        if place.rows:
            raise Unclear(
                f"'{cube.row_name(place.rows[0])}' is one row, and has no breakdown by {link.text}."
            )
        assert link.column is not None
        is_weekday = cube.words(link.text) == {"day"} and len(cube.distinct(link.column)) <= 7
        if is_weekday and series.having and len(cube.dates) == 1 and cube.is_key(cube.dates[0]):
            return _rows(composer, series, place, cube.dates[0], scope)  # "days above 90%" are dates
        name = cube.columns[link.column].name
        # "Travel" is an individual line in each department, whereas an individual customer has many rows.
        words = cube.words(name)
        is_line = "line" in words and words.isdisjoint(("product", "business", "service"))
        if series.by_row or cube.is_key(link.column) or (is_line and "individual" in composer.names.asked):
            return _rows(composer, series, place, link.column, scope)
        if is_line and series.having:
            composer.program.note(f"Rows of one {name} are added up. For each row, write 'individual'.")
        grouped = replace(scope, grouped=scope.grouped | {link.column})
        return _groups(composer, series, place, f"group({name!r})", name, grouped)
    if place.rows and term.of_kind("row"):
        return _parts(composer, series, place, link, scope)
    has_sections = len({cube.table.sections.get(row) for row in cube.body}) > 1 and not term.of_kind(
        "section"
    )
    is_row = (
        link.kind == "field" or link.text in cube.vocabulary.of_class("record") or link.text == "component"
    )
    if has_sections and not is_row and (cube.is_uniform(cube.body) or blanks.without_memo_rows(place)):
        return _groups(composer, series, place, "sections()", "section", scope)
    if (not cube.itemised and not is_row) or (not cube.itemised and link.text == "component"):
        raise Unclear(
            f"The table has no column for '{link.text}'. "
            f"It has {quoted(cube.columns[i].name for i in cube.fields)}."
        )
    if link.text == "bucket" or (
        cube.fields and not is_row and link.text not in cube.vocabulary.of_class("kind")
    ):
        return by_column(composer, series, term, scope)
    return _rows(composer, series, place, None, scope)


def _parts(composer: Composer, series: Series, place: Place, link: Link, scope: Scope) -> Fixed | Loop:
    """A total row breaks down into the rows that it adds up; any other row, across its columns."""
    cube, row = place.cube, place.rows[0]
    parts = cube.footing.parts.get(row, {}) if len(place.rows) == 1 else {}
    if (
        not parts
        or min(parts.values()) < 0
        or (
            not cube.time.column_periods
            and len(cube.measures) > 2
            and link.kind == "kind"
            and link.text != "component"
            and row != cube.grand_total
        )
    ):
        if link.kind == "field" or (cube.time.column_periods and not place.period):
            raise Unclear(f"The table has no breakdown of '{cube.row_name(row)}' by {link.text}.")
        return by_column(composer, series, place.term, scope)
    old = place.term.of_kind("row", "section")
    if not any(old[0] in term.links for term in terms(series.of)):
        found = segments.each(series, cube, list(parts), link.text)
        return Fixed(tuple(entry(composer, name, of, tests, scope) for name, of, tests in found), link.text)
    entries = []
    for part in cube.footing.leaves(row) if series.prefers_rows or series.ranks else parts:
        new = Link("row", cube.row_name(part), cube.position, frozenset([part]))

        moved = partial(map_terms, change=partial(_in_row, old=old, new=new))
        entries.append(
            entry(
                composer,
                cube.table.labels[part] or new.text,
                moved(series.of),
                [moved(t) for t in series.having],
                scope,
            )
        )
    return Fixed(tuple(entries), link.text)


def _shared(composer: Composer, series: Series, place: Place, scope: Scope) -> Place:
    """The place with only the filters that every term of the series has."""
    if isinstance(unwrapped(series.of), Change):
        timeless = replace(place.term, when=None, loose=place.term.loose | {"each"})
        return replace(place, steps=composer.places.place(timeless, scope).steps)
    steps = place.steps
    for term in (leaf for each in terms(series.of) for leaf in inputs(composer.names, each)):
        other = composer.places.place(replace(term, loose=term.loose | {"each", "sum"}), scope)
        steps = steps if other.rows else tuple(step for step in steps if step in other.steps)
    return replace(place, steps=steps)


def _groups(composer: Composer, series: Series, place: Place, call: str, noun: str, scope: Scope) -> Loop:
    place = _shared(
        composer, series, composer.places.place(place.term, scope) if scope.grouped else place, scope
    )
    if not place.cube.is_uniform(place.cube.body):
        place = blanks.without_memo_rows(place) or place
    rows, name = (f"sub{scope.rows}", "subname") if scope.rows else ("rows", "name")
    inner = replace(scope, rows=rows, table=place.cube.position, done=scope.done | set(place.steps))
    field = series.axis.link.column if series.axis.link else None
    filled = blanks.filled_groups(composer, series, _on_one_side(composer, series, place), field, inner)
    view = composer.views.view(filled, scope)
    _, value, tests = entry(composer, "", series.of, list(series.having), inner)
    if not value.is_local and not tests:
        raise Unclear(f"'{value.label}' is one figure, and has no breakdown by {noun}.")
    return Loop(f"for {name}, {rows} in {view.text}.{call}.items()", name, value, tests, noun, view)


def _rows(composer: Composer, series: Series, place: Place, field: int | None, scope: Scope) -> Loop:
    cube = place.cube
    if scope.row:
        raise Unclear("The question runs through the rows twice. Ask for one thing at a time.")
    if scope.extreme and field in cube.dates and isinstance(of := series.of, Term) and of.when is None:
        # In "when was the largest bill posted", the date is the answer, and not what is ranked.
        series = replace(series, of=of.dropping(*(x for x in of.of_kind("field") if x.column == field)))
    if costs := cost_rows(cube, place.term):
        labels = [cube.table.labels[row] for row in costs]
        if sum(cube.table.labels[row] in labels for row in cube.body) > len(costs):
            raise Ambiguous("A cost and an income share a name. Name the section that you mean.")
        step = Step(f".filter(lambda row: row.label in {labels!r})", "the row is a cost")
        place = replace(place, steps=(*place.steps, step))
    takes_all = cube.itemised and not (
        place.steps or series.having or isinstance(unwrapped(series.of), Change)
    )
    if takes_all and not cube.is_uniform(cube.body):
        if (alike := blanks.without_memo_rows(place)) is None:
            raise Ambiguous(
                "The rows of this table are of different kinds. Name a section, or the rows to compare."
            )
        place = alike
    if columns.direction(cube, place.term) and len(cube.measures) == 1:
        place, _ = composer.views.directed(place, cube.measures[0])
    inner = replace(scope, row="row", rows="", table=cube.position, done=scope.done | set(place.steps))
    view = composer.views.view(blanks.filled_rows(composer, series, place, inner), scope)
    _, value, tests = entry(composer, "", series.of, list(series.having), inner)
    if not value.is_local and not tests:
        raise Unclear(f"'{value.label}' is a single figure. Name several periods or rows.")
    key, noun = _row_key(cube, place, field)
    if not series.having and field is not None and (named := _account_names(cube, field)):
        key, noun = f"row[{named!r}]", "account name"
    return Loop(f"for row in {view.text}", key, value, tests, noun, view, place)


def _account_names(cube: Cube, field: int) -> str:
    """The heading of the names beside a column of account codes, if `field` is one."""
    if cube.words(cube.columns[field].name) - {"gl", "nominal", "ledger"} != {"account"}:
        return ""
    if not all(any(map(str.isdigit, str(value))) for value in cube.distinct(field)[:20]):
        return ""
    for column in cube.columns:
        if cube.words(column.name) - {"account"} in ({"description"}, {"name"}, {"title"}):
            names = [column.values[row] for row in cube.body]
            if all(names) and len(set(names)) == len(names):
                return column.name
    return ""


def _row_key(cube: Cube, place: Place, field: int | None) -> tuple[str, str]:
    if field is None and not cube.itemised:
        keys = [i for i in cube.fields if i not in cube.dates and cube.is_key(i)]
        field = cube.table.label_column if cube.table.label_column in keys else next(iter(keys), None)
    if field is not None:
        return f"row[{cube.columns[field].name!r}]", cube.columns[field].name
    rows = [row for row in cube.body if all(row in link.members for link in place.term.of_kind("section"))]
    noun = (
        cube.columns[cube.table.label_column or 0].name
        if cube.columns[cube.table.label_column or 0].parts
        else "row"
    )
    is_unique = cube.itemised and len({cube.table.labels[row] for row in rows}) == len(rows)
    return (
        "row.label"
        if is_unique
        else "f'{row.section} > {row.label}'"
        if cube.itemised and cube.table.sections
        else ""
    ), noun


def _in_row(term: Term, old: list[Link], new: Link) -> Term:
    if old[0] not in term.links:
        return term
    return replace(term, links=(*term.dropping(*old).links, new), loose=term.loose - {"total"})


def _on_one_side(composer: Composer, series: Series, place: Place) -> Place:
    """A breakdown of money out leaves out the groups that only ever had money in."""
    cube, term = place.cube, series.of
    sides = columns.two_sides(cube, cube.measures)
    if not sides or not isinstance(term, Term) or series.having or term.of_kind("metric"):
        return place
    is_netted = not columns.direction(cube, term) or columns.net_spending(cube, term, sides)
    if not term.of_kind("column") and is_netted:
        return place
    column = composer.places.column(place, place.groups[0])
    if column not in sides:
        return place
    step = Step(f".filter(lambda row: row.get({cube.columns[column].name!r}, 0) != 0)", "there is any")
    return replace(place, steps=(*place.steps, step))
