"""An aggregate as a formula, in the plainest of three ways that is right.

1. Over ranges, with criteria if it has filters: SUM, SUMIFS, COUNTIFS, AVERAGEIFS.
2. With a mask, inside SUMPRODUCT, which works on arrays in every version of Excel.
3. Over the very cells that pass today, which goes stale.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.explain.formula import cells
from pot_engine.explain.formula.expr import (
    LONGEST,
    Expr,
    NoFormula,
    call,
    infix,
    literal,
    negated,
    ranges,
    vector,
)
from pot_engine.explain.formula.filters import Condition, Operand
from pot_engine.explain.formula.strips import Strip
from pot_engine.explain.places import Run

FUNCTIONS = {"sum": "SUM", "mean": "AVERAGE", "median": "MEDIAN", "min": "MIN", "max": "MAX"}
HARD_WIRED = "it names the rows that pass the filter today"

_MOST_ALTERNATIVES = 6
# Counting different values takes a spreadsheet the square of this many steps.
_MOST_DISTINCT_ROWS = 20_000
# Added to the rows that fail a filter, it puts them beyond every row that passes.
_FAR = literal(Decimal("1E+307"))
_ONE = literal(1)


@dataclass(frozen=True)
class Selection:
    """An aggregate's columns (for a count, any one column), filters, and a way to list its rows."""

    function: str
    strips: tuple[Strip, ...]
    conditions: tuple[Condition, ...]
    passing: Callable[[], list[int]]

    @property
    def first(self) -> Strip:
        return self.strips[0]

    def formula(self) -> Expr:
        for way in (self._over_ranges, self._with_criteria, self._with_mask):
            with suppress(NoFormula):
                if found := way():
                    return found
        return self._over_cells()

    def _over_ranges(self) -> Expr | None:
        if self.conditions:
            return None
        whole = [self.first.range(run) for run in self.first.runs]
        if self.function == "count":
            return infix("+", *(call("ROWS", part) for part in whole))
        if self.function in FUNCTIONS and not self.first.survey.typed:
            return call(FUNCTIONS[self.function], *whole)
        if self.function in ("sum", "mean") and self.first.survey.adds_up:
            total = call("SUM", *whole)
            return total if self.function == "sum" else infix("/", total, call("COUNTA", *whole))
        return None

    def _with_criteria(self) -> Expr | None:
        options = [condition.criteria() for condition in self.conditions]
        if not options or math.prod(map(len, options)) > _MOST_ALTERNATIVES:
            return None
        cases = [
            (self.first.range(run), self._pairs(run, choice))
            for run in self.first.runs
            for choice in itertools.product(*options)
        ]
        if self.function == "count":
            return infix("+", *(call("COUNTIFS", *pairs) for _, pairs in cases))
        if self.function not in ("sum", "mean") or not self.first.survey.adds_up:
            return None
        if self.function == "mean" and len(cases) == 1 and not self.first.survey.typed:
            return call("AVERAGEIFS", cases[0][0], *cases[0][1])
        total = infix("+", *(call("SUMIFS", values, *pairs) for values, pairs in cases))
        if self.function == "sum":
            return total
        counts = (call("COUNTIFS", *pairs, values, literal("<>")) for values, pairs in cases)
        return infix("/", total, infix("+", *counts))

    def _pairs(self, run: Run, choice: tuple[list[Expr], ...]) -> list[Expr]:
        return [
            part
            for condition, criteria in zip(self.conditions, choice, strict=True)
            for criterion in criteria
            for part in (condition.strip.range(run), criterion)
        ]

    def _with_mask(self) -> Expr | None:
        runs = self.first.runs
        match self.function:
            case "count":
                return self._added(lambda run: self._mask(run))
            case "sum" | "sumproduct":
                return self._total()
            case "mean":
                return infix("/", self._total(), self._added(lambda run: self._mask(run, filled=True)))
            case "min" | "max":
                return self._best(*runs)
            case "at_min" | "at_max":
                return self._at_extreme()
            case "only" if len(runs) == 1:
                return self._look_up(runs[0])
            case "median" if len(runs) == 1:
                return self._median(runs[0])
            case "distinct" if len(runs) == 1:
                return self._distinct(runs[0])
        return None

    def _mask(self, run: Run, filled: bool = False) -> list[Expr]:
        """The filters as one numeric array, or as nothing. `filled` also leaves out blank cells."""
        tests = [condition.mask(run) for condition in self.conditions]
        if filled:
            tests.append(infix("<>", self.first.range(run), literal("")))
        if len(tests) == 1:
            return [negated(tests[0], "--")]
        return [infix("*", *tests)] if tests else []

    def _added(self, arrays: Callable[[Run], list[Expr]]) -> Expr:
        return infix("+", *(call("SUMPRODUCT", *arrays(run)) for run in self.first.runs))

    def _total(self) -> Expr:
        return self._added(lambda run: [*self._mask(run), *(strip.addends(run) for strip in self.strips)])

    def _keys(self, run: Run) -> Expr:
        """The first column, with the rows that do not count pushed to the losing end."""
        if not self.conditions and not self.first.survey.typed and self.function != "median":
            return self.first.range(run)
        penalty = infix("*", infix("-", _ONE, *self._mask(run, filled=True)), _FAR)
        return infix("-" if self.function.endswith("max") else "+", self.first.numbers(run), penalty)

    def _best(self, *runs: Run) -> Expr:
        keys = [self._keys(run) for run in runs]
        best = call("MAX" if self.function.endswith("max") else "MIN", *keys)
        return best if all(part.place for part in keys) else call("SUMPRODUCT", best)

    def _at_extreme(self) -> Expr:
        *earlier, last = self.first.runs

        def found_in(run: Run) -> Expr:
            keys = self._keys(run)
            position = call("MATCH", self._best(*self.first.runs), keys, literal(0))
            return self._index(run, position if keys.place else call("SUMPRODUCT", position))

        found = found_in(last)
        for run in reversed(earlier):
            if run[0] == run[1]:
                is_best = infix("=", self._keys(run), self._best(*self.first.runs))
                found = call("IF", is_best, found_in(run), found)
            else:
                found = call("IFERROR", found_in(run), found)
        return found

    def _look_up(self, run: Run) -> Expr:
        if not self.conditions:
            return self._index(run, _ONE)
        (condition, *others) = self.conditions
        with suppress(NoFormula):
            (criteria, *alternatives) = condition.criteria()
            if condition.op == "in" and not others and not alternatives and len(criteria) == 1:
                return self._index(run, call("MATCH", criteria[0], condition.strip.range(run), literal(0)))
        return self._index(run, call("SUMPRODUCT", call("MATCH", _ONE, *self._mask(run), literal(0))))

    def _index(self, run: Run, position: Expr) -> Expr:
        strip = self.strips[-1]
        # Not every engine will search a single cell.
        found = strip.range(run) if run[0] == run[1] else call("INDEX", strip.range(run), position)
        if strip.survey.spellings and not strip.survey.is_spelt_out and strip.column.kind == "text":
            raise NoFormula("a column shows other text than it holds")
        if not strip.survey.typed:
            return found
        return (
            call("N", found)
            if strip.survey.adds_up
            else strip.survey.conversion.applied(found, is_array=False)
        )

    def _median(self, run: Run) -> Expr:
        half = infix("/", call("SUMPRODUCT", *self._mask(run, filled=True)), literal(2))
        middles = (call("ROUNDUP", half, literal(0)), infix("+", call("INT", half), _ONE))
        values = (call("SUMPRODUCT", call("SMALL", self._keys(run), middle)) for middle in middles)
        return infix("/", infix("+", *values), literal(2))

    def _distinct(self, run: Run) -> Expr | None:
        """Each row counts for one over the number of rows like it."""
        options = [condition.criteria() for condition in self.conditions]
        spellings = tuple(Operand(literal(""), text) for text in self.first.survey.spellings)
        Condition(self.first, "in", spellings).criteria()  # Each value must be safe as a criterion.
        if len(self.first.survey.rows) > _MOST_DISTINCT_ROWS or any(len(option) > 1 for option in options):
            return None
        values, (mask,) = self.first.range(run), self._mask(run, filled=True)
        alike = call("COUNTIFS", values, values, *self._pairs(run, tuple(option[0] for option in options)))
        shares = infix("/", mask, infix("+", alike, infix("-", _ONE, mask)))
        return call("ROUND", call("SUMPRODUCT", shares), literal(0))

    def _over_cells(self) -> Expr:
        rows = self.passing()
        if self.function != "count":
            rows = [row for row in rows if self.first.column.values[row] is not None]
        if self.function == "distinct" or not 0 < len(rows) < LONGEST:
            raise NoFormula("these rows cannot be picked out by Excel's functions")
        places = self.first.places
        columns = [[cells.cell(places, each.table, row, each.index) for row in rows] for each in self.strips]
        match self.function:
            case "count":
                found = literal(len(rows))
            case "only" | "at_min" | "at_max" if len(rows) == 1:
                found = columns[-1][0]
            case "sumproduct":
                found = infix("+", *(infix("*", *pair) for pair in zip(*columns, strict=True)))
            case "at_min" | "at_max":
                keys = vector(places, columns[0])
                best = call(FUNCTIONS[self.function[3:]], *ranges(places, columns[0]))
                found = call("CHOOSE", call("MATCH", best, keys, literal(0)), *columns[1])
            case _:
                found = call(FUNCTIONS[self.function], *ranges(places, columns[0]))
        return found.tied(HARD_WIRED) if self.conditions or len(rows) < len(self.first.survey.rows) else found
