"""A term to the place that it means: which rows, which filters, and a column for each period."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from pot_engine.planner.builtin.code import columns as choice
from pot_engine.planner.builtin.code import selection
from pot_engine.planner.builtin.code.guesses import choose
from pot_engine.planner.builtin.code.owing import without_paid
from pot_engine.planner.builtin.code.program import Program
from pot_engine.planner.builtin.code.rivals import passed_over, which
from pot_engine.planner.builtin.code.selection import Clock, Step
from pot_engine.planner.builtin.grammar.headings import numbered_columns
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.query import Adjustment, Term, Test
from pot_engine.planner.builtin.refusals import Unclear, either
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import When
from pot_engine.runtime.data import Period

_TERM = re.compile(
    r"(?:non.?)?current(?: (?:portion|part|maturities)(?: of)?)?|(?:long|short).term|\b(?:less|net of)\b",
    re.I,
)


@dataclass(frozen=True)
class Scope:
    """Inside a loop, `row` or `rows` is its variable, and `done` the filters that it has already passed.

    `grouped` are the fields that enclosing loops run along. In a ranking of groups by one column,
    `extreme` is `max` or `min`.
    """

    row: str = ""
    rows: str = ""
    table: int = 0
    done: frozenset[Step] = frozenset()
    grouped: frozenset[int] = frozenset()
    adjustments: tuple[Adjustment, ...] = ()
    metrics: tuple[str, ...] = ()
    extreme: str = ""

    def outside(self) -> Scope:
        return Scope(adjustments=self.adjustments, metrics=self.metrics)


@dataclass(frozen=True)
class Place:
    """Labelled `rows` if the term names them, else the rows that pass `steps`.

    `groups` has the candidate columns for each period or bucket to add up. `periods` are those that
    `steps` keep, where a field names them.
    """

    cube: Cube
    term: Term
    rows: tuple[int, ...]
    steps: tuple[Step, ...]
    groups: tuple[tuple[int, ...], ...]
    period: str = ""
    periods: tuple[Period, ...] = ()


class Places:
    """`test_step` turns a test on each row into a filter, which takes the whole of the composer."""

    def __init__(self, names: Names, program: Program, test_step: Callable[[Test, Cube], Step]) -> None:
        self.cubes, self.asked, self.program, self.test_step = names.cubes, names.asked, program, test_step
        self.guesses: dict[tuple[Cube, int], None] = {}

    def cube_of(self, term: Term) -> Cube:
        if not self.cubes:
            raise Unclear("There is no table to look in.")
        named = (link.table for link in (*term.links, *term.without) if link.table is not None)
        return self.cubes[next(named, min(self.cubes))]

    def place(self, term: Term, scope: Scope) -> Place:
        if term.skipping:
            raise Unclear("A period cannot be left out here. Name the periods to keep.")
        if term.loose & {"first", "last"} and any(link.text.isdigit() for link in term.of_kind("value")):
            raise Unclear("That would be one numbered row, and not a run of them. Give a range of dates.")
        cube = self.cube_of(term)
        term = selection.with_scenario(cube, term, scope.grouped, self.program)
        term = without_paid(cube, term, scope.grouped, self.program)
        columns, named = choice.candidates(cube, term), selection.named_rows(term)
        rows = sorted(named) if named is not None and term.of_kind("row") else []
        are_years = all(re.fullmatch(r"year \d+", cube.columns[index].name, re.I) for index in columns)
        adds_columns = term.of_kind("band") or (are_years and columns and term.loose & {"total", "sum"})
        groups: list[tuple[int, ...]] = [(index,) for index in columns] if adds_columns else [tuple(columns)]
        if not groups:
            raise Unclear("No column fits all of the question. Name one range of columns.")
        if term.of_kind("band") and len(rows) == 1 and len(groups) > 1 and "each" not in term.loose:
            kind = selection.nature(cube, rows[0], columns, term)
            if kind != "flow" and all(index in numbered_columns(cube) for index in columns):
                raise Unclear(f"'{cube.row_name(rows[0])}' is not added up over time. Name one column.")
        kept = replace(term, without=()) if rows else term
        groups = self._without_idle_ends(cube, rows, groups)
        steps = [*selection.value_steps(cube, kept), *(self.test_step(test, cube) for test in term.tests)]
        place = Place(cube, term, tuple(rows), tuple(steps), tuple(groups))
        if "overdue" in term.loose:
            place = replace(place, steps=(*place.steps, *selection.overdue_steps(cube)))
        if term.calendar:
            place = replace(place, steps=(*place.steps, _calendar_step(cube, term)))
        if term.when and (current := self._current(place, term.when)):
            return current
        clock = selection.clock_for(cube, term)
        if clock and clock.place == "dates" and len(groups) == 1:
            earlier = set(cube.once(choice.undated_twins).values())
            place = replace(place, groups=(tuple(i for i in groups[0] if i not in earlier) or groups[0],))
        if clock is None:
            if term.when:
                selection.check_title_period(cube, term.when)
            return place
        return self._in_time(place, clock, scope)

    def _without_idle_ends(
        self, cube: Cube, rows: list[int], groups: list[tuple[int, ...]]
    ) -> list[tuple[int, ...]]:
        """A line of a projection is blank before it starts and after it ends. A gap is a missing figure."""
        if len(rows) != 1 or len(groups) < 2 or any(i not in numbered_columns(cube) for (i,) in groups):
            return groups
        filled = [at for at, (i,) in enumerate(groups) if cube.columns[i].values[rows[0]] is not None]
        if not filled or (filled[0], filled[-1]) == (0, len(groups) - 1):
            return groups
        self.program.note(f"The blank columns at either end of '{cube.row_name(rows[0])}' are left out.")
        return groups[filled[0] : filled[-1] + 1]

    def _current(self, place: Place, when: When) -> Place | None:
        """The date in the title is that of "Balance", where "Balance 31 Aug" stands beside it."""
        cube = place.cube
        twins = cube.once(choice.undated_twins)
        if when.kind != "at" or len(place.groups) != 1 or twins.keys().isdisjoint(place.groups[0]):
            return None
        if any(link.column in cube.dates for link in place.term.of_kind("field")):
            return None  # "due this month" is about the due date
        earlier = next(iter(cube.time.column_periods.values()))
        if when.periods[0].month in (None, earlier.month):
            return None
        selection.check_title_period(cube, when)
        undated = tuple(index for index in place.groups[0] if index not in cube.time.column_periods)
        return replace(place, groups=(undated,))

    def _in_time(self, place: Place, clock: Clock, scope: Scope) -> Place:
        cube, term = place.cube, place.term
        if clock.place == "dates" and _is_own_period(cube, term):
            return place
        if clock.place == "dates":
            is_edge = term.when is None or (term.when.kind in ("last", "first") and not term.when.grain)
            steps = (
                [] if is_edge or not term.when else selection.date_steps(cube, clock, term.when, self.program)
            )
            return replace(place, steps=(*place.steps, *steps))
        columns = list(place.groups[0])
        if not columns:
            return place
        row = place.rows[0] if place.rows else None
        timed = [index for index in columns if index in cube.time.column_periods]
        kind = selection.nature(cube, row, timed or columns, term)
        if term.when is None and clock.place == "columns" and (only := _only_figure(place)):
            return replace(place, groups=(only,))
        if term.when is None and self._needs_no_period(place, clock, scope, kind):
            undated = tuple(i for i in columns if i not in cube.time.column_periods)
            return replace(place, groups=(undated,)) if clock.place == "columns" else place
        if term.when is None and clock.place == "columns" and _has_one_dated_figure(cube, clock, timed):
            return place  # a date in one heading is no reason to prefer that column
        periods, label = selection.periods_of(clock, term, kind, self.program)
        if clock.place == "columns":
            runs = dict.fromkeys(map(clock.timeline.run, periods))
            dated = {i: p for i in columns if (p := cube.time.column_periods.get(i)) in periods and p}
            groups = tuple(tuple(i for i, p in dated.items() if clock.timeline.run(p) == run) for run in runs)
            return replace(place, groups=groups, period=label)
        if clock.place == "field":
            steps = selection.period_steps(cube, periods)
            return replace(place, steps=(*place.steps, *steps), periods=tuple(periods))
        named = selection.named_rows(term)
        named = None if named and list(named) == [cube.grand_total] else named
        rows = [
            r
            for r, period in cube.time.row_periods.items()
            if period in periods and (named is None or r in named)
        ]
        if len(rows) > len(periods):
            if not any(cube.table.sections.get(r) for r in rows) or (total := cube.total_of(rows)) is None:
                raise either("The row", map(cube.row_name, rows))
            rows = [total]
        return replace(place, rows=tuple(rows), steps=(), term=replace(term, loose=term.loose | {"sum"}))

    def _needs_no_period(self, place: Place, clock: Clock, scope: Scope, kind: str) -> bool:
        cube = place.cube
        if clock.place == "columns":
            undated = [index for index in place.groups[0] if index not in cube.time.column_periods]
            is_wanted = len(clock.timeline.labels) > 1 and any(cube.columns[i].is_total for i in undated)
            is_wanted |= not cube.once(choice.undated_twins).keys().isdisjoint(undated)
            return is_wanted or any(
                "total" in cube.words(cube.columns[i].name) and not choice.own_words(cube, i) for i in undated
            )
        if clock.place == "field":
            is_list = kind == "flow" or cube.once(_is_register)
            return is_list or bool(scope.row) or "each" in place.term.loose
        is_whole = not place.rows and (
            cube.grand_total is not None or (place.term.loose & {"total", "sum"} and kind == "flow")
        )
        return len(place.rows) == 1 or bool(is_whole or scope.row) or "each" in place.term.loose

    def rows_of(self, place: Place) -> tuple[int, ...]:
        """The labelled rows that a place comes to: those it names, or the total that stands for them."""
        cube, term = place.cube, place.term
        if (
            len(place.rows) > 1
            and choice.direction(cube, term) < 0
            and not term.loose & {"sum", "all", "total"}
        ):
            # What was spent on interest is "Interest paid", and not "Interest received".
            spent = tuple(row for row in place.rows if cube.is_cost(row, cube.measures[0]))
            others = (cube.table.full_label(row) for row in place.rows if row not in spent)
            if len(spent) == 1 and all(
                re.search(r"receiv|income|earned|revenue", each, re.I) for each in others
            ):
                return spent
        if place.rows:
            labels = {cube.words(cube.table.labels[row]) for row in place.rows}
            if "total" in term.loose and len(place.rows) == 2 and _are_both_terms(cube, place.rows):
                return place.rows
            adds_up = "sum" in term.loose or (term.loose & {"all", "total"} and len(labels) == 1)
            is_mixed = len({row in cube.table.totals for row in place.rows}) > 1
            if len(place.rows) > 1 and (not adds_up or is_mixed or (place.period and len(labels) > 1)):
                raise either("The row", map(cube.row_name, place.rows))
            return place.rows
        sections = term.of_kind("section")
        if not cube.itemised or len(place.steps) > len(sections) + sum(
            link.kind == "row" for link in term.without
        ):
            return ()
        named = selection.named_rows(term)
        total = cube.grand_total if named is None else cube.total_of(named)
        if total is not None and all(
            any(cube.columns[i].values[total] is not None for i in group) for group in place.groups
        ):
            self._require_subject(place)
            return (total,)
        rows = [row for row in cube.body if named is None or row in named] or sorted(
            named or range(len(cube.table))
        )
        if sections and any(cube.has_class(cube.table.labels[row], "opening") for row in named or ()):
            closing = [row for row in named or () if cube.words(cube.table.labels[row]) & {"closing", "end"}]
            rows = closing if len(closing) == 1 else rows  # a roll-forward comes to its closing row
        if len(rows) == 1 and not term.without:
            return (rows[0],)
        if not cube.is_uniform(rows):
            example = cube.table.labels[rows[0]]
            raise Unclear(f"The question names no row of the table. Name one, such as '{example}'.")
        self._require_subject(place)
        return ()

    def owing(self, place: Place) -> Place:
        """ "Who owes" and "how many owe" leave out the rows with nothing outstanding."""
        cube, term = place.cube, place.term
        if term.tests or not term.loose & cube.vocabulary.of_class("owing"):
            return place
        owed = [cube.columns[index].name for index in choice.owed(cube, cube.measures)]
        if len(owed) != 1:
            return place
        return replace(place, steps=(*place.steps, Step(f".where({owed[0]!r}, '>', 0)", f"{owed[0]} > 0")))

    def _require_subject(self, place: Place) -> None:
        term = place.term
        if not (term.links or term.loose or term.without) and len(place.groups[0]) < 2 and not term.when:
            raise Unclear("The question names nothing in the table. Name a row or a column.")

    def column(self, place: Place, group: tuple[int, ...], row: int | None = None) -> int:
        column, is_guess = choose(place.cube, place.term, group, row, self.asked)
        if is_guess:
            self.guesses[place.cube, column] = None
            self.program.note(f"No column was named in full, so '{place.cube.columns[column].name}' is used.")
        return column

    def require_sound_guesses(self, result: str) -> None:
        for cube, guess in self.guesses:
            if rivals := passed_over(cube, guess, self.asked, "\n".join([*self.program.lines, result])):
                raise which(cube, [*rivals, guess])


def _has_one_dated_figure(cube: Cube, clock: Clock, timed: list[int]) -> bool:
    return len(clock.timeline.labels) == 1 and all(choice.own_words(cube, index) for index in timed)


def _only_figure(place: Place) -> tuple[int, ...]:
    """The cell of a result that is worked out once, and set under the first of the periods."""
    cube, first = place.cube, place.cube.measures[0]
    if len(place.rows) != 1 or len(cube.time.column_periods) < 3 or first not in place.groups[0]:
        return ()
    filled = [index for index in cube.measures if cube.columns[index].values[place.rows[0]] is not None]
    return (first,) if filled == [first] and "each" not in place.term.loose else ()


def _are_both_terms(cube: Cube, rows: tuple[int, ...]) -> bool:
    """Whether two rows are the current and the non-current part of one balance."""
    labels = [cube.table.labels[row] for row in rows]
    is_apart = len({cube.table.sections.get(row) for row in rows}) == 2 or all(map(_TERM.search, labels))
    is_alike = len({cube.words(_TERM.sub(" ", label)) for label in labels}) == 1
    is_net = any(label.lower().startswith("less") for label in labels)
    return is_alike and is_apart and not is_net and cube.table.totals.isdisjoint(rows)


def _is_register(cube: Cube) -> bool:
    """Whether each row is a different thing, so that its period says when it began and is no snapshot."""
    periods = cube.time.period_fields
    names = (i for i in cube.fields if i not in periods and cube.columns[i].kind == "text")
    is_dated = all(index in cube.dates and not cube.is_key(index) for index in periods)
    return is_dated and any(map(cube.is_key, names))


def _is_own_period(cube: Cube, term: Term) -> bool:
    """In a month's roll-forward, that month is the whole schedule, whenever each row's cover began."""
    if term.when is None or any(link.column in cube.dates for link in term.of_kind("field")):
        return False
    headings = " ".join(cube.columns[index].name for index in cube.measures)
    is_rolled = len(cube.dates) > 1 and re.search(r"\bb/?f(?:wd)?\b|brought forward|opening", headings, re.I)
    return bool(is_rolled) and term.when.is_single and cube.time.is_title_time(term.when)


def _calendar_step(cube: Cube, term: Term) -> Step:
    dates = [link.column for link in term.of_kind("field") if link.column in cube.dates] or cube.dates
    if len(dates) != 1:
        raise Unclear(f"Name the one column of dates to test for a {term.calendar}.")
    name, op = cube.columns[dates[0] or 0].name, ">=" if term.calendar == "weekend" else "<"
    return Step(f".filter(lambda row: row[{name!r}].weekday() {op} 5)", f"{name} is on a {term.calendar}")
