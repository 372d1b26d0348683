"""A term to code: a cell, a few cells added up, or an aggregate over filtered rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from pot_engine.planner.builtin import columns as choice
from pot_engine.planner.builtin import selection
from pot_engine.planner.builtin.cube import Cube, is_running_balance
from pot_engine.planner.builtin.names import Link
from pot_engine.planner.builtin.program import Code, Program, call, infix, size_of
from pot_engine.planner.builtin.query import Adjustment, Term, Test
from pot_engine.planner.builtin.refusals import NotAdditive, Unclear, either, quoted
from pot_engine.planner.builtin.selection import Clock, Step


@dataclass(frozen=True)
class Scope:
    """Inside a loop, `row` or `rows` is its variable, and `done` the filters that it has already passed.

    `grouped` are the fields that enclosing loops run along.
    """

    row: str = ""
    rows: str = ""
    table: int = 0
    done: frozenset[Step] = frozenset()
    grouped: frozenset[int] = frozenset()
    adjustments: tuple[Adjustment, ...] = ()
    metrics: tuple[str, ...] = ()

    def outside(self) -> Scope:
        return Scope(adjustments=self.adjustments, metrics=self.metrics)


@dataclass(frozen=True)
class Place:
    """Labelled `rows` if the term names them, else the rows that pass `steps`.

    `groups` has the candidate columns for each period or bucket to add up.
    """

    cube: Cube
    term: Term
    rows: tuple[int, ...]
    steps: tuple[Step, ...]
    groups: tuple[tuple[int, ...], ...]
    period: str = ""


class Cells:
    """`test_step` turns a test on each row into a filter, which takes the whole of the composer."""

    def __init__(
        self, cubes: dict[int, Cube], program: Program, test_step: Callable[[Test, Cube], Step]
    ) -> None:
        self.cubes, self.program, self.test_step = cubes, program, test_step

    def cube_of(self, term: Term) -> Cube:
        named = (link.table for link in (*term.links, *term.without) if link.table is not None)
        return self.cubes[next(named, min(self.cubes))]

    def place(self, term: Term, scope: Scope) -> Place:
        cube = self.cube_of(term)
        term = selection.with_scenario(cube, term, scope.grouped, self.program)
        columns, named = choice.candidates(cube, term), selection.named_rows(term)
        rows = sorted(named) if named is not None and term.of_kind("row") else []
        groups = [(index,) for index in columns] if term.of_kind("band") else [tuple(columns)]
        kept = replace(term, without=()) if rows else term
        steps = [*selection.value_steps(cube, kept), *(self.test_step(test, cube) for test in term.tests)]
        place = Place(cube, term, tuple(rows), tuple(steps), tuple(groups))
        if term.calendar:
            place = replace(place, steps=(*place.steps, _calendar_step(cube, term)))
        clock = selection.clock_for(cube, term)
        if clock is None:
            if term.when:
                selection.check_title_period(cube, term.when)
            return place
        return self._in_time(place, clock, scope)

    def _in_time(self, place: Place, clock: Clock, scope: Scope) -> Place:
        cube, term = place.cube, place.term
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
        kind = selection.nature(cube, row, columns, term)
        if term.when is None and self._needs_no_period(place, clock, scope, kind):
            undated = tuple(i for i in columns if i not in cube.column_periods)
            return replace(place, groups=(undated,)) if clock.place == "columns" else place
        periods, label = selection.periods_of(clock, term, kind, self.program)
        if clock.place == "columns":
            runs = dict.fromkeys(map(clock.timeline.run, periods))
            dated = {i: p for i in columns if (p := cube.column_periods.get(i)) in periods and p}
            groups = tuple(tuple(i for i, p in dated.items() if clock.timeline.run(p) == run) for run in runs)
            return replace(place, groups=groups, period=label)
        if clock.place == "field":
            return replace(place, steps=(*place.steps, *selection.period_steps(cube, periods)))
        named = selection.named_rows(term)
        named = None if named == {cube.grand_total} else named
        rows = [
            r for r, period in cube.row_periods.items() if period in periods and (named is None or r in named)
        ]
        if len(rows) > len(periods):
            if not any(cube.table.sections.get(r) for r in rows) or (total := cube.total_of(rows)) is None:
                raise either("The row", map(cube.row_name, rows))
            rows = [total]
        return replace(place, rows=tuple(rows), steps=(), term=replace(term, loose=term.loose | {"sum"}))

    def _needs_no_period(self, place: Place, clock: Clock, scope: Scope, kind: str) -> bool:
        cube = place.cube
        if clock.place == "columns":
            undated = [index for index in place.groups[0] if index not in cube.column_periods]
            is_wanted = len(clock.timeline.labels) > 1 and any(cube.columns[i].is_total for i in undated)
            return is_wanted or any(
                "total" in cube.words(cube.columns[i].name) and not choice.own_words(cube, i) for i in undated
            )
        if clock.place == "field":
            return kind == "flow" or bool(scope.row) or "each" in place.term.loose
        is_whole = not place.rows and (
            cube.grand_total is not None or place.term.loose & {"total", "sum"} and kind == "flow"
        )
        return len(place.rows) == 1 or bool(is_whole or scope.row) or "each" in place.term.loose

    # Values

    def value(self, term: Term, scope: Scope) -> Code:
        for link in term.of_kind("figure"):
            return self._figure(term, link)
        place = self.place(term, scope)
        if (field := self._asked_field(place)) is not None:
            return self._field(place, field, scope)
        in_loop = scope.table == place.cube.position and not place.rows
        if scope.row and in_loop and set(place.steps) <= scope.done:
            return self._added(place, lambda column: self._loop_cell(place, column, scope))
        if not (scope.rows and in_loop):
            place = replace(place, rows=self.rows_of(place))
        if place.rows:
            return self._labelled(place)
        return self._added(place, lambda column: self._total(place, column, scope))

    def _figure(self, term: Term, link: Link) -> Code:
        cube, (note,) = self.cube_of(term), link.members
        if len(term.links) > 1:
            raise Unclear(f"'{link.text}' is one figure for the whole table. Ask for it alone.")
        figure = cube.table.notes[note].figures[0]
        return self.program.keep(
            Code(f"{cube.variable}.figure({note})", link.text, figure.unit, figure.value)
        )

    def rows_of(self, place: Place) -> tuple[int, ...]:
        """The labelled rows that a place comes to: those it names, or the total that stands for them."""
        cube, term = place.cube, place.term
        if place.rows:
            labels = {cube.words(cube.table.labels[row]) for row in place.rows}
            adds_up = "sum" in term.loose or (term.loose & {"all", "total"} and len(labels) == 1)
            is_mixed = len({row in cube.table.totals for row in place.rows}) > 1
            if len(place.rows) > 1 and (not adds_up or is_mixed or place.period and len(labels) > 1):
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
        if len(rows) == 1 and not term.without:
            return (rows[0],)
        if not cube.is_uniform(rows):
            example = cube.table.labels[rows[0]]
            raise Unclear(f"The question names no row of the table. Name one, such as '{example}'.")
        self._require_subject(place)
        return ()

    def _require_subject(self, place: Place) -> None:
        term = place.term
        if not (term.links or term.loose or term.without) and len(place.groups[0]) < 2 and not term.when:
            raise Unclear("The question names nothing in the table. Name a row or a column.")

    def _labelled(self, place: Place) -> Code:
        cube, term = place.cube, place.term
        if (
            any(
                not choice.holds(cube, row, link)
                for row in place.rows
                for link in term.of_kind("value", "contains")
            )
            or term.tests
        ):
            raise Unclear(
                f"'{cube.row_name(place.rows[0])}' does not fit the rest of the question. Ask for it alone."
            )
        code = self.sum([self.row_value(place, row) for row in place.rows])
        for link in term.without:
            rows = [
                row
                for row in link.members
                if len(place.rows) == 1 and cube.footing.weight(place.rows[0], row)
            ]
            rows = (
                [cube.total_of(rows) or rows[0]]
                if link.kind == "section" and cube.total_of(link.members) in rows
                else rows
            )
            if len(rows) != 1 or link.kind not in ("row", "section"):
                raise Unclear(
                    f"'{link.text}' is not one of the rows that make up '{code.label}', so it cannot be left out."
                )
            op = "-" if cube.footing.weight(place.rows[0], rows[0]) > 0 else "+"
            code = infix(op, code, self.row_value(place, rows[0]))
        return code

    def row_value(self, place: Place, row: int) -> Code:
        def cell(column: int) -> Code:
            cube = place.cube
            data, key = cube.columns[column], cube.row_key(row)
            value = data.values[row]
            own = f"{cube.table.full_label(row)} {data.name}"
            if (
                choice.direction(cube, place.term) < 0
                and cube.has_class(own, "income")
                and not any(cube.has_class(text, "cost") for text in (own, *cube.titles[:4]))
            ):
                raise Unclear(f"'{cube.row_name(row)}' is not a cost. Name the row as the table does.")
            label = (
                cube.row_name(row)
                if len(cube.measures) == 1 and not data.period
                else f"{cube.row_name(row)}, {data.name}"
            )
            code = Code(
                f"{cube.variable}.cell({key!r}, {data.name!r})",
                label,
                data.unit_at(row),
                is_cost=cube.is_cost(row, column),
            )
            code = replace(code, sample=value) if isinstance(value, Decimal) else replace(code, kind="text")
            name = f"{cube.row_name(row)} {cube.short_name(column)}"
            return code if len(place.groups) > 3 else self.program.keep(code, name)

        code = self._added(place, cell, row)
        if len(place.groups) > 1:
            code = self.program.keep(
                replace(code, label=f"{place.cube.row_name(row)}, {place.period or code.label}")
            )
        return code

    def _added(self, place: Place, read: Callable[[int], Code], row: int | None = None) -> Code:
        cube, term, parts = place.cube, place.term, []
        for group in place.groups:
            sides = choice.two_sides(cube, group) if not term.of_kind("column") else None
            is_netted = sides and not choice.direction(cube, term) and not self._asks_balance(place, group)
            if sides and is_netted and (row is None or all(cube.columns[i].values[row] for i in sides)):
                sides = choice.natural_order(cube, term, sides)
                first, second = map(read, sides)
                self.program.note(
                    f"The amount is {cube.columns[sides[0]].name} less {cube.columns[sides[1]].name}."
                )
                first, second = (
                    size_of(code) if (code.sample or 0) < 0 else code for code in (first, second)
                )
                parts.append(infix("-", first, second))
            else:
                parts.append(read(self.column(place, group, row)))
        return self.sum(parts)

    def _asks_balance(self, place: Place, group: tuple[int, ...]) -> bool:
        return any(
            "amount" in place.cube.words(place.cube.columns[i].name)
            and i not in (choice.two_sides(place.cube, group) or ())
            for i in group
        )

    def column(self, place: Place, group: tuple[int, ...], row: int | None = None) -> int:
        return choice.choose(place.cube, place.term, group, row, self.program.note)

    def sum(self, parts: list[Code]) -> Code:
        total = parts[0]
        if len(parts) > 3:
            listed = replace(total, text=f"[{', '.join(part.text for part in parts)}]")
            return call("sum", listed, label=f"the sum of {total.label} to {parts[-1].label}")
        for part in parts[1:]:
            total = infix("+", total, part)
        return total

    def _typical(self, place: Place, column: int, text: str, label: str, is_local: bool) -> Code:
        cube = place.cube
        named = selection.named_rows(place.term)
        rows = [row for row in cube.body[:400] if named is None or row in named]
        for link in place.term.of_kind("value"):
            rows = [row for row in rows if choice.holds(cube, row, link)]
        values = cube.columns[column].values
        figures = sorted((value, row) for row in rows if isinstance(value := values[row], Decimal) and value)
        sample, row = figures[len(figures) // 2] if figures else (None, 0)
        is_credit = bool(place.term.of_kind("value")) and "amount" in cube.words(cube.columns[column].name)
        all_negative = bool(figures) and figures[-1][0] <= 0
        is_cost = all_negative and (
            cube.is_cost(row, column) or choice.direction(cube, place.term) < 0 or is_credit
        )
        unit = cube.columns[column].unit_at(row)
        is_mixed = len({each.currency for each in cube.columns[column].units.values()} | {unit.currency}) > 1
        unit = replace(unit, dimensions=()) if is_mixed and not cube.itemised else unit
        return Code(text, label, unit, sample, is_local=is_local, is_cost=is_cost)

    def _loop_cell(self, place: Place, column: int, scope: Scope) -> Code:
        name = place.cube.columns[column].name
        text = f"{scope.row}.get({name!r}, 0)" if self._is_sparse(place, column) else f"{scope.row}[{name!r}]"
        if self.directed(place, column)[1]:
            return replace(
                self._typical(place, column, f"(-{text})", f"money out in {name}", True),
                sample=None,
                is_cost=False,
            )
        return self._typical(place, column, text, name, True)

    def _is_sparse(self, place: Place, column: int) -> bool:
        """Whether a blank in the column means "in the other column", as with debits and credits."""
        return column in (choice.two_sides(place.cube, place.cube.measures) or ()) or bool(
            place.term.of_kind("band")
        )

    # Many rows

    def view(self, place: Place, scope: Scope) -> Code:
        """The rows of a place, as a view. Its label lists the filters."""
        in_loop = bool(scope.rows) and scope.table == place.cube.position
        steps = [step for step in dict.fromkeys(place.steps) if not (in_loop and step in scope.done)]
        text = (scope.rows if in_loop else place.cube.variable) + "".join(step.text for step in steps)
        code = Code(text, ", ".join(step.label for step in steps), is_local=in_loop, kind="rows")
        words = [link.text for link in place.term.of_kind("value", "contains", "section")]
        return self.program.keep(code, f"{' '.join(words) or 'chosen'} rows") if steps else code

    def directed(self, place: Place, column: int) -> tuple[Place, bool]:
        """In a column of both payments and receipts, "spend" is the negative amounts. Also says if so."""
        way, sample = choice.direction(place.cube, place.term), place.cube.sample(column)
        negative = sum(value < 0 for value in sample)
        if not way or place.cube.itemised or negative < len(sample) / 4 or negative == len(sample):
            return place, False
        name, op = place.cube.columns[column].name, "<" if way < 0 else ">"
        self.program.note(f"Money {'out' if way < 0 else 'in'} is the rows where {name} {op} 0.")
        return replace(
            place, steps=(*place.steps, Step(f".where({name!r}, {op!r}, 0)", f"{name} {op} 0"))
        ), way < 0

    def aggregate(self, place: Place, column: int, function: str, scope: Scope) -> Code:
        place, is_outflow = self.directed(place, column)
        name = place.cube.columns[column].name
        view = self.view(place, scope)
        is_flipped = function in ("max", "min") and (
            is_outflow or self._typical(place, column, "", "", False).is_bracketed_cost
        )
        method = {"max": "min", "min": "max"}[function] if is_flipped else function
        default = ", 0" if function == "sum" and self._is_sparse(place, column) else ""
        words = {"sum": "total", "mean": "average", "max": "largest", "min": "smallest"}.get(
            function, function
        )
        label = f"{words} {name}" + (f" where {view.label}" if view.label else "")
        code = self._typical(place, column, f"{view.text}.{method}({name!r}{default})", label, view.is_local)
        return self.program.keep(size_of(code) if is_outflow else code, f"{words} {name}")

    def _total(self, place: Place, column: int, scope: Scope) -> Code:
        cube, when = place.cube, place.term.when
        name = cube.columns[column].name
        if is_running_balance(cube, column):
            return self._balance(place, column, scope)
        is_edge = when is not None and when.kind in ("last", "first") and not when.grain and bool(cube.dates)
        if not choice.is_intensive(cube, column) and not (is_edge and not cube.period_fields):
            return self.aggregate(place, column, "sum", scope)
        if not place.steps and not scope.rows and not is_edge and len(cube.body) > 1:
            raise NotAdditive(
                f"'{name}' differs from row to row, and adding it up means nothing. Name a row, or ask for its average."
            )
        return self._field(place, column, scope)

    def _balance(self, place: Place, column: int, scope: Scope) -> Code:
        cube, term = place.cube, place.term
        days = [day for row in cube.body if isinstance(day := cube.columns[cube.dates[0]].values[row], date)]
        if (
            term.of_kind("value", "contains")
            or term.tests
            or days not in (sorted(days), sorted(days, reverse=True))
        ):
            raise Unclear("A running balance belongs to the whole account. Ask for it at a date.")
        if term.when and term.when.kind == "at" and term.when.periods[0].day:
            place = self.place(replace(term, when=replace(term.when, kind="until")), scope)
        view, name = self.view(place, scope), cube.columns[column].name
        self.program.note(f"{name} is a running balance, so its latest figure is used.")
        text = f"{view.text}[{-1 if days[0] <= days[-1] else 0}][{name!r}]"
        return self._typical(
            place,
            column,
            text,
            f"the latest {name}" + (f" where {view.label}" if view.label else ""),
            view.is_local,
        )

    def _asked_field(self, place: Place) -> int | None:
        """The text or date column that a term asks for, if it asks for no figure."""
        cube, term = place.cube, place.term
        fixed = {link.column for link in term.of_kind("value", "contains")}
        fixed |= {cube.table.label_column} if term.of_kind("row") else set()
        free = [
            link.column
            for link in term.of_kind("field")
            if link.column not in fixed and link.column is not None
        ]
        if "when" in term.loose:
            dates = [column for column in free if column in cube.dates] or cube.dates
            if len(dates) != 1:
                raise (
                    either("The date", (cube.columns[i].name for i in dates))
                    if dates
                    else Unclear("The table has no column of dates.")
                )
            return dates[0]
        free = [column for column in free if not (column in cube.dates and term.when and term.when.periods)]
        is_one_row = len(place.rows) == 1 or any(
            cube.is_key(column) for column in fixed if column is not None
        )
        is_edge = term.when is not None and term.when.kind in ("first", "last") and not term.when.grain
        free = [column for column in free if is_one_row or is_edge or not cube.is_key(column)]
        free = [column for column in free if column not in cube.dates] or free
        asks_figure = term.loose & {"total", "sum", "amount", "value", "balance"}
        if term.of_kind("column", "band") or asks_figure or not free:
            return None
        if is_one_row or is_edge or not term.loose:
            if len(free) > 1 or not (is_one_row or place.steps or term.when):
                raise Unclear(
                    f"Say what you want to know about {quoted(cube.columns[i].name for i in free)}."
                )
            return free[0]
        return None

    def _field(self, place: Place, column: int, scope: Scope) -> Code:
        cube, when = place.cube, place.term.when
        data = cube.columns[column]
        if len(place.rows) == 1:
            key = cube.row_key(place.rows[0])
            return Code(
                f"{cube.variable}.cell({key!r}, {data.name!r})", f"{data.name} of {key}", kind=data.kind
            )
        if scope.row and set(place.steps) <= scope.done:
            return Code(f"{scope.row}[{data.name!r}]", data.name, is_local=True, kind=data.kind)
        view, pick, label = self.view(place, scope), "only()", data.name
        if (
            when
            and when.kind in ("last", "first")
            and not when.grain
            and cube.dates
            and not cube.period_fields
        ):
            named = [
                link.column
                for link in place.term.of_kind("field")
                if link.column in cube.dates and link.column
            ]
            dated = cube.columns[column if column in cube.dates else (named or cube.dates)[0]].name
            if column in cube.dates:
                text = f"{view.text}.{'max' if when.kind == 'last' else 'min'}({dated!r})"
                return Code(
                    text,
                    f"the {when.kind} {dated}" + (f" where {view.label}" if view.label else ""),
                    kind="date",
                )
            pick, label = (
                f"{'largest' if when.kind == 'last' else 'smallest'}({dated!r})",
                f"{label} at the {when.kind} {dated}",
            )
        label += f" where {view.label}" if view.label else ""
        return replace(
            self._typical(place, column, f"{view.text}.{pick}[{data.name!r}]", label, view.is_local),
            kind=data.kind,
        )


def _calendar_step(cube: Cube, term: Term) -> Step:
    dates = [link.column for link in term.of_kind("field") if link.column in cube.dates] or cube.dates
    if len(dates) != 1:
        raise Unclear(f"Name the one column of dates to test for a {term.calendar}.")
    name, op = cube.columns[dates[0] or 0].name, ">=" if term.calendar == "weekend" else "<"
    return Step(f".filter(lambda row: row[{name!r}].weekday() {op} 5)", f"{name} is on a {term.calendar}")
