"""Code over many rows: a filtered view, an aggregate of it, or a cell of its one row."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby

from pot_engine.planner.builtin.code import columns as choice
from pot_engine.planner.builtin.code import selection
from pot_engine.planner.builtin.code.empty import require_rows
from pot_engine.planner.builtin.code.places import Place, Places, Scope
from pot_engine.planner.builtin.code.program import Code, Program, size_of
from pot_engine.planner.builtin.code.selection import Step
from pot_engine.planner.builtin.refusals import NotAdditive, Unclear, either
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.planner.builtin.tables.timeline import describe

_DERIVED = re.compile(r"(?:gross|net|operating) (?:profit|income|margin)|ebit(?:da)?|headcount", re.I)


class Views:
    def __init__(self, places: Places, program: Program) -> None:
        self.places, self.program = places, program

    def view(self, place: Place, scope: Scope) -> Code:
        """The rows of a place, as a view. Its label lists the filters."""
        in_loop = bool(scope.rows) and scope.table == place.cube.position
        steps = [step for step in dict.fromkeys(place.steps) if not (in_loop and step in scope.done)]
        text = (scope.rows if in_loop else place.cube.variable) + "".join(step.text for step in steps)
        code = Code(text, ", ".join(step.label for step in steps), is_local=in_loop, kind="rows")
        return self.program.keep(code, f"{_subject(place) or 'chosen'} rows") if steps else code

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
        is_side = column in (choice.two_sides(place.cube, place.cube.measures) or ())
        if is_side and function in ("mean", "median", "min") and 0 in place.cube.columns[column].values:
            place = replace(
                place, steps=(*place.steps, Step(f".where({name!r}, '!=', 0)", f"{name} is not 0"))
            )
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
        return self.program.keep(size_of(code) if is_outflow else code, f"{words} {name} {_subject(place)}")

    def total(self, place: Place, column: int, scope: Scope) -> Code:
        cube, when = place.cube, place.term.when
        name = cube.columns[column].name
        if is_running_balance(cube, column):
            return self._balance(place, column, scope)
        is_edge = when is not None and when.kind in ("last", "first") and not when.grain and bool(cube.dates)
        if self._is_one_record(place, column) and not scope.rows:
            return self.field(place, column, scope)
        if not choice.is_intensive(cube, column) and not (is_edge and not cube.time.period_fields):
            if "rate" in place.term.loose and not place.steps and not place.term.of_kind("column"):
                raise NotAdditive("Rates are not added up. Name the row that you mean.")
            _require_no_bridge(place)
            _require_one_line(place, scope)
            require_rows(place, self.places.asked)
            return self.aggregate(place, column, "sum", scope)
        if scope.rows and scope.extreme and choice.ranks_by_row(cube, column):
            self.program.note(f"{name} does not add up, so each group is ranked by its most extreme row.")
            return self.aggregate(place, column, scope.extreme, scope)
        is_single = sum(value is not None for value in cube.columns[column].values[:200]) == 1
        if is_single and not place.steps and not scope.rows and len(cube.body) > 1:
            return self._repeated(place, column, self.view(place, scope), name)
        if not place.steps and not scope.rows and not is_edge and len(cube.body) > 1:
            raise NotAdditive(
                f"'{name}' differs from row to row, and adding it up means nothing. Name a row, "
                "or ask for its average."
            )
        return self.field(place, column, scope)

    def _is_one_record(self, place: Place, column: int) -> bool:
        """A record that is named, and described too, must exist. It does not have a total of zero."""
        values = place.term.of_kind("value")
        is_named = any(len(link.values) == 1 and place.cube.is_key(link.column or 0) for link in values)
        return is_named and not choice.matching(place.cube, place.term) and not self._is_sparse(place, column)

    def _balance(self, place: Place, column: int, scope: Scope) -> Code:
        cube, term = place.cube, place.term
        if any(cube.is_key(link.column or 0) for link in term.of_kind("value")):
            return self.field(place, column, scope)
        is_opening = cube.has_class(cube.columns[column].name, "opening")
        if not cube.dates:
            raise Unclear("A running balance is not added up. Name the row or the date that you mean.")
        rows = choice.matching(cube, term) if term.of_kind("section") else cube.body
        days = [day for row in rows if isinstance(day := cube.columns[cube.dates[0]].values[row], date)]
        if (
            term.of_kind("value", "contains")
            or term.tests
            or any(_is_interleaved(cube, index) for index in scope.grouped if index not in cube.dates)
            or days not in (sorted(days), sorted(days, reverse=True))
        ):
            raise Unclear("A running balance belongs to the whole account. Ask for it at a date.")
        if term.when and term.when.kind == "at" and term.when.periods[0].day and not is_opening:
            place = self.places.place(replace(term, when=replace(term.when, kind="until")), scope)
        view, name = self.view(place, scope), cube.columns[column].name
        if place.steps and not view.is_local:
            self.program.decline_if(f"not len({view.text})", "The table has no balance for that date.")
        self.program.note(f"{name} is a running balance, so it is not added up.")
        text = f"{view.text}[{-1 if (days[0] <= days[-1]) != is_opening else 0}][{name!r}]"
        return self._typical(
            place,
            column,
            text,
            f"the {'first' if is_opening else 'latest'} {name}"
            + (f" where {view.label}" if view.label else ""),
            view.is_local,
        )

    def field(self, place: Place, column: int, scope: Scope) -> Code:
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
            and not cube.time.period_fields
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
        if pick == "only()" and not view.is_local and _is_repeated(place, column):
            return self._repeated(place, column, view, label)
        if pick == "only()" and view.is_local and (shared := self._shared_in_groups(place, column, scope)):
            return replace(self._typical(place, column, f"{view.text}.{shared}", label, True), kind=data.kind)
        return replace(
            self._typical(place, column, f"{view.text}.{pick}[{data.name!r}]", label, view.is_local),
            kind=data.kind,
        )

    def _repeated(self, place: Place, column: int, view: Code, label: str) -> Code:
        """One value that is the same on each of several rows, such as a person's rate in a timesheet."""
        data = place.cube.columns[column]
        values = self.program.keep(Code(f"{view.text}.distinct({data.name!r})", label), f"each {data.name}")
        reason = f"The rows do not share one {data.name}. Name a row, or ask for a list or an average."
        self.program.decline_if(f"len({values.text}) != 1", reason)
        return replace(self._typical(place, column, f"{values.text}[0]", label, False), kind=data.kind)

    def _shared_in_groups(self, place: Place, column: int, scope: Scope) -> str:
        """How to read the one value of each group, if its rows never differ."""
        cube = place.cube
        if len(scope.grouped) != 1 or cube.is_key(field := min(scope.grouped)):
            return ""
        keys, data = cube.columns[field], cube.columns[column]
        pairs = {(keys.values[row], data.values[row]) for row in cube.body if data.values[row] is not None}
        if len(pairs) != len({keys.values[row] for row in cube.body if data.values[row] is not None}):
            return ""
        groups = f"{cube.variable}.group({keys.name!r}).values()"
        self.program.decline_if(
            f"any(len(rows.distinct({data.name!r})) > 1 for rows in {groups})",
            f"One {keys.name} has more than one {data.name}. Ask for the average.",
        )
        return f"distinct({data.name!r})[0]"

    def loop_cell(self, place: Place, column: int, scope: Scope) -> Code:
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
            place.term.of_kind("band") or "blank" in place.term.loose or column in place.cube.buckets
        )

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
            cube.is_cost(row, column)
            or choice.direction(cube, place.term) < 0
            or is_credit
            or cube.once(choice.is_deduction, column)
        )
        unit = cube.columns[column].unit_at(row)
        is_mixed = len({cube.columns[column].unit_at(each).currency for _, each in figures} - {""}) > 1
        unit = replace(unit, dimensions=()) if is_mixed else unit
        return Code(text, label, unit, sample, is_local=is_local, is_cost=is_cost, is_mixed=is_mixed)


def _require_one_line(place: Place, scope: Scope) -> None:
    """In a statement laid out as a list, revenue and profit are not to be added together."""
    cube, term = place.cube, place.term
    said = {link.column for link in (*term.of_kind("value", "contains"), *term.without)} | scope.grouped
    for field in cube.once(_statement_fields):
        if field not in said and not any(cube.is_key(column or 0) for column in said):
            raise either(f"The {cube.columns[field].name}", map(str, cube.distinct(field)))


def _require_no_bridge(place: Place) -> None:
    """Where some rows are themselves a profit, the profit is not the sum of the rows."""
    cube = place.cube
    said = place.term.loose & {"ebitda", "ebit", "profit"}
    for label in cube.table.labels[:200] if said and not place.steps else ():
        if label and said & cube.words(label):
            raise Unclear(f"The question names no row of the table. Name one, such as '{label}'.")


def _statement_fields(cube: Cube) -> list[int]:
    """The fields whose values are lines of a statement, some of which derive from others."""
    few = (i for i in cube.fields if len(cube.measures) == 1 and len(cube.distinct(i)) <= 40)
    lines = {i: [value for value in cube.distinct(i) if isinstance(value, str)] for i in few}
    return [
        index
        for index, values in lines.items()
        if any(map(_DERIVED.fullmatch, values)) and any(cube.is_titled(v, "revenue") for v in values)
    ]


def _subject(place: Place) -> str:
    """A few words for the rows of a place, to name a variable by."""
    when = place.term.when
    words = [link.text for link in place.term.of_kind("value", "contains", "section")]
    return " ".join([*words, *map(describe, when.periods if when and not place.period else ())])


def _is_repeated(place: Place, column: int) -> bool:
    rows = choice.matching(place.cube, place.term)
    return len(rows) > 1 and len({place.cube.columns[column].values[row] for row in rows} - {None}) == 1


def _is_interleaved(cube: Cube, column: int) -> bool:
    """Whether a value of the column comes back after rows of another."""
    runs = [value for value, _ in groupby(cube.columns[column].values[row] for row in cube.body)]
    return len(runs) > len(set(runs))
