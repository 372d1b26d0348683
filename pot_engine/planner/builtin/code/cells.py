"""A term to code: a cell, a few cells added up, or an aggregate over filtered rows."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.code import columns as choice
from pot_engine.planner.builtin.code.empty import NoFigure
from pot_engine.planner.builtin.code.places import Place, Places, Scope
from pot_engine.planner.builtin.code.program import Code, Program, call, infix, size_of
from pot_engine.planner.builtin.code.selection import check_title_period, hinted_dates
from pot_engine.planner.builtin.code.views import Views
from pot_engine.planner.builtin.grammar.headings import numbered_columns
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear, either, quoted
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

_MONEY_VERBS = frozenset({"spend", "spent", "owe", "owed", "owes", "earn", "earned"})
_NO_FIGURE = re.compile(r"n[/.]? ?[am]\.?|tb[acd]|not (?:available|applicable|meaningful)|\?+|x+", re.I)


class Cells:
    def __init__(self, places: Places, views: Views, program: Program) -> None:
        self.places, self.views, self.program = places, views, program

    def value(self, term: Term, scope: Scope) -> Code:
        for link in term.of_kind("figure"):
            return self._figure(term, link)
        place = self.places.place(term, scope)
        if (field := self._asked_field(place, scope)) is not None:
            return self.views.field(place, field, scope)
        balances = (
            [index for index in place.cube.measures if is_running_balance(place.cube, index)]
            if any("balance" in link.text.lower() for link in term.of_kind("value"))
            else []
        )
        if balances and not term.of_kind("column") and not scope.row:  # the row called "Opening balance"
            return self.views.field(place, balances[0], scope)
        in_loop = scope.table == place.cube.position and not place.rows
        if scope.row and in_loop and set(place.steps) <= scope.done:
            self._require_side(place)
            return self._added(place, lambda column: self.views.loop_cell(place, column, scope))
        if not (scope.rows and in_loop):
            place = replace(place, rows=self.places.rows_of(place))
        if place.rows:
            return self._labelled(place)
        return self._added(place, lambda column: self.views.total(place, column, scope))

    def _require_side(self, place: Place) -> None:
        """Of single rows, "over 5,000" or "largest" could mean either of two sides."""
        cube, group = place.cube, place.groups[0]
        sides = choice.two_sides(cube, group)
        is_settled = choice.direction(cube, place.term) or place.term.of_kind("value", "contains")
        if sides and not is_settled and not self._asks_balance(place, group):
            raise either("The amount", (cube.columns[index].name for index in sides))

    def _figure(self, term: Term, link: Link) -> Code:
        cube, (note,) = self.places.cube_of(term), link.members
        if len(term.links) > 1:
            raise Unclear(f"'{link.text}' is one figure for the whole table. Ask for it alone.")
        is_undated = not any(word.startswith("@") for word in cube.words(link.text))
        is_position = is_undated and cube.has_class(link.text, "stock") and not cube.time.column_periods
        if term.when and term.when.periods and is_position and cube.time.title_periods:
            check_title_period(cube, term.when)  # a balance beside the table stands at the title's date
        figure = cube.table.notes[note].figures[0]
        return self.program.keep(
            Code(f"{cube.variable}.figure({note})", link.text, figure.unit, figure.value)
        )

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
            if not rows and link.kind == "row" and self._stands_apart(place, link):
                self.program.note(f"'{link.text}' has a row of its own, so it is not in this figure.")
                continue
            if len(rows) != 1 or link.kind not in ("row", "section"):
                raise Unclear(
                    f"'{link.text}' is not one of the rows that make up '{code.label}', "
                    "so it cannot be left out."
                )
            _require_no_carry(place, rows[0])
            op = "-" if cube.footing.weight(place.rows[0], rows[0]) > 0 else "+"
            code = infix(op, code, self.row_value(place, rows[0]))
        return code

    def _stands_apart(self, place: Place, link: Link) -> bool:
        """Whether the sheet adds up a row beside the place's rows, so that it cannot be inside them."""
        footing = place.cube.footing
        return not link.members.intersection(place.rows) and all(
            row not in footing.parts
            and (parent := footing.parent(row)) is not None
            and place.cube.is_plain_total(parent)
            for row in (*place.rows, *link.members)
        )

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
            if isinstance(value, str) and _NO_FIGURE.fullmatch(value.strip()):
                raise NoFigure(f"'{label}' holds '{value}', and no figure. Fill it in, then recalculate.")
            if value is None and (parts := _parts_to_add(cube, row, column)):
                self.program.note(f"'{label}' is blank, so the rows that it totals are added up.")
                return self.sum([self.row_value(replace(place, groups=((column,),)), part) for part in parts])
            code = Code(
                f"{cube.variable}.cell({key!r}, {data.name!r})",
                label,
                data.unit_at(row),
                is_cost=cube.is_cost(row, column) or _is_outgoing(place, row),
            )
            is_figure = value is None or isinstance(value, Decimal)  # the program says that a cell is blank
            code = replace(code, kind="number" if is_figure else "text")
            code = replace(code, sample=value) if isinstance(value, Decimal) else code
            name = f"{cube.row_name(row)} {cube.time.short_name(column)}"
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
            spending = choice.net_spending(cube, term, sides) if sides else None
            is_netted = (
                sides
                and (spending or not choice.direction(cube, term))
                and not self._asks_balance(place, group)
            )
            if sides and is_netted and (row is None or all(cube.columns[i].values[row] for i in sides)):
                sides = spending or choice.natural_order(cube, term, sides)
                first, second = map(read, sides)
                self.program.note(
                    f"The amount is {cube.columns[sides[0]].name} less {cube.columns[sides[1]].name}."
                )
                first, second = (
                    size_of(code) if (code.sample or 0) < 0 else code for code in (first, second)
                )
                parts.append(infix("-", first, second))
            else:
                parts.append(read(self.places.column(place, group, row)))
        return self.sum(parts)

    def _asks_balance(self, place: Place, group: tuple[int, ...]) -> bool:
        return any(
            "amount" in place.cube.words(place.cube.columns[i].name)
            and i not in (choice.two_sides(place.cube, group) or ())
            for i in group
        )

    def sum(self, parts: list[Code]) -> Code:
        total = parts[0]
        if len(parts) > 3:
            sample = next((part.sample for part in parts if part.sample), total.sample)
            listed = replace(total, text=f"[{', '.join(part.text for part in parts)}]", sample=sample)
            return call("sum", listed, label=f"the sum of {total.label} to {parts[-1].label}")
        for part in parts[1:]:
            total = infix("+", total, part)
        return total

    def _asked_field(self, place: Place, scope: Scope) -> int | None:
        """The text or date column that a term asks for, if it asks for no figure."""
        cube, term = place.cube, place.term
        fixed = {link.column for link in term.of_kind("value", "contains")}
        fixed |= {cube.table.label_column} if term.of_kind("row") else set()
        free = [
            link.column
            for link in term.of_kind("field")
            if link.column not in fixed and link.column is not None
        ]
        free = list(dict.fromkeys(free))
        if "when" in term.loose:
            dates = (
                [column for column in free if column in cube.dates] or hinted_dates(cube, term) or cube.dates
            )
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
        # In "date of the oldest claim" and "vendor on the last invoice", the noun only stands for the row.
        if is_edge and len(free) == 2 and free[0] in cube.dates and cube.is_key(free[1]):
            free = free[:1]
        undated = [column for column in free if column not in cube.dates]
        free = [column for column in undated if not cube.is_key(column)] or undated or free
        if scope.rows and not (undated or is_edge):
            return None  # "invoiced by department" is an amount, though a column is called Invoice date
        asks_figure = term.loose & {"total", "sum", "amount", "value", "balance"} | term.loose & _MONEY_VERBS
        if term.of_kind("column", "band") or asks_figure or not free:
            return None
        is_listed = bool(scope.rows) and not scope.extreme  # "grade by employee"
        if is_one_row or is_edge or not term.loose:
            if len(free) > 1 or not (is_one_row or place.steps or term.when or is_listed):
                raise Unclear(
                    f"Say what you want to know about {quoted(cube.columns[i].name for i in free)}."
                )
            self._require_no_figure(cube, free[0])
            return free[0]
        return None

    def _require_no_figure(self, cube: Cube, field: int) -> None:
        """Where there is an "Interest rate", "the rate" is not the "Rate type"."""
        words = cube.words(cube.columns[field].name)
        said = words & self.places.asked
        if said and (words - said) & choice.SORTS:
            names = [cube.columns[index].name for index in cube.measures]
            if rivals := [name for name in names if said <= cube.words(name)]:
                raise either("The column", [*rivals, cube.columns[field].name])


def _require_no_carry(place: Place, row: int) -> None:
    """A closing balance holds what a row did in every earlier period too."""
    cube, column = place.cube, place.groups[0][0]
    parts = cube.footing.leaves(place.rows[0])
    if column in cube.time.column_periods and any(
        cube.has_class(cube.table.labels[r], "opening") for r in parts
    ):
        others = (i for i in cube.time.column_periods if i < column and not cube.columns[i].is_total)
        if any(cube.columns[index].values[row] for index in others):
            raise Unclear(
                f"'{cube.row_name(row)}' of earlier periods is in it too. Spell out the calculation."
            )


def _parts_to_add(cube: Cube, row: int, column: int) -> list[int]:
    """The rows of a total, where the sheet has left it out of a column of amounts."""
    parts = cube.footing.parts.get(row, {}) if row in cube.table.totals else {}
    data = cube.columns[column]
    is_alike = len({data.unit_at(part) for part in parts}) == 1 and not choice.is_intensive(cube, column)
    is_full = all(isinstance(data.values[part], Decimal) and weight > 0 for part, weight in parts.items())
    return list(parts) if is_alike and is_full and not data.unit_at(min(parts)).style else []


def _is_outgoing(place: Place, row: int) -> bool:
    """Whether a row that is never positive is a cost: the question says so, or it is in a projection."""
    cube = place.cube
    is_projected = bool(numbered_columns(cube)) and row not in cube.table.totals
    # In a roll-forward of debtors, the cash that is collected is what goes out of the balance.
    is_collected = cube.has_class(cube.table.labels[row], "inflow") and row not in cube.table.totals
    if not (is_projected or is_collected or choice.direction(cube, place.term) < 0):
        return False
    figures = [v for i in cube.measures if isinstance(v := cube.columns[i].values[row], Decimal) and v]
    is_income = cube.has_class(cube.table.labels[row], "income") and not is_collected
    return bool(figures) and max(figures) < 0 and not is_income
