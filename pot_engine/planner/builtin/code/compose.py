"""A query to program text. Each operation writes its own code round that of its operands."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.code import (
    across,
    appraisal,
    changes,
    counts,
    details,
    metrics,
    products,
    reductions,
    series,
    shares,
    sides,
    variances,
    whatif,
)
from pot_engine.planner.builtin.code.cells import Cells
from pot_engine.planner.builtin.code.columns import without_rate_type
from pot_engine.planner.builtin.code.places import Places, Scope
from pot_engine.planner.builtin.code.program import Code, Program, call, infix, is_called, size_of
from pot_engine.planner.builtin.code.selection import Step
from pot_engine.planner.builtin.code.views import Views
from pot_engine.planner.builtin.grammar.phrases import is_scenario
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.query import (
    Apply,
    Appraisal,
    Arithmetic,
    Change,
    Count,
    Expression,
    Listing,
    Number,
    Reduce,
    Series,
    Share,
    Term,
    Test,
    WhatIf,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, WhichColumn
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import PERCENT, SCALES, Unit

# With one of these the question asks how much went out, and not what the cell holds.
_SPENDING = frozenset({"spend", "spent", "pay", "paid", "outflow", "repaid", "outlay", "disbursed"})
_DEBT = re.compile(r"(?:(?:total|net|gross|long.term|short.term) )?(?:debt|borrowings)", re.I)


class Composer:
    def __init__(self, names: Names) -> None:
        self.names, self.program = names, Program()
        self.places = Places(names, self.program, self._test_step)
        self.views = Views(self.places, self.program)
        self.cells = Cells(self.places, self.views, self.program)
        self.adjusted: set[object] = set()

    def answer(self, query: Expression) -> Code:
        query = map_terms(query, lambda term: counts.on_roster(self, term))
        found = list(terms(query))
        if any(term.skipping for term in found):
            if len(found) > 1:
                raise Unclear("A period can be left out of one figure only. Name the periods to keep.")
            query = map_terms(query, lambda term: changes.skipped(self, term))
        code = self.code(series.spread(self, query), Scope())
        self.places.require_sound_guesses(code.text)
        is_spent = isinstance(query, Term) and query.loose & _SPENDING and code.kind == "number"
        if is_spent and code.is_bracketed_cost:
            self.program.note("The sheet shows this as negative. What was spent is given as positive.")
            return replace(self.shown(code, "negate"), label=code.label)
        return code

    def code(self, expression: Expression, scope: Scope) -> Code:
        match expression:
            case Term():
                return self._term(expression, scope)
            case Number(amount):
                return self.program.amount(amount)
            case Arithmetic() | Test():
                return self._binary(expression, scope)
            case Apply():
                return self._apply(expression, scope)
            case Change():
                return changes.change(self, expression, scope)
            case Share():
                return shares.share(self, expression, scope)
            case Count():
                return counts.count(self, expression, scope)
            case Listing():
                return series.listed(self, Series(expression), scope)
            case Series():
                return series.listed(self, expression, scope)
            case Reduce():
                return reductions.reduced(self, expression, scope)
            case Appraisal():
                return appraisal.appraise(self, expression, scope)
            case WhatIf():
                return whatif.suppose(self, expression, scope)
            case _:
                return details.code(self, expression, scope)

    def _term(self, term: Term, scope: Scope) -> Code:
        term = metrics.reworked(self, term, scope)
        if "cost" in term.loose and any(_DEBT.fullmatch(link.text) for link in term.of_kind("metric", "row")):
            raise Unclear("The cost of debt is not the debt. Name the row of interest.")
        self._require_no_failed_metric(term)
        if term.of_kind("metric"):
            return metrics.metric(self, term, scope)
        if term.loose >= counts.HEADS:
            if scope.row:
                raise Unclear("Each row is one person. Name a column, or count them by a group.")
            return counts.count(self, Count(term), scope)
        if term.loose & {"debt", "borrowing"} and not scope.row:
            term = without_rate_type(self.places.cube_of(term), term)
        if any(link.kind == "column" for link in term.without):
            return self.code(sides.less_columns(self, term, scope), scope)
        try:
            code = self.cells.value(term, scope)
        except WhichColumn as doubt:
            if owed := sides.still_owed(self, term):
                return self.code(owed, scope)
            if parts := across.parts(self.places.cube_of(term), term):
                self.program.note("No column holds the total, so its columns are added up.")
                return self.cells.sum([self.code(part, scope) for part in parts])
            return metrics.unnamed_value(self, term, scope, doubt)
        return whatif.adjust(self, term, code, scope) if scope.adjustments else code

    def _require_no_failed_metric(self, term: Term) -> None:
        """Where the table gives no market value, no other value stands in for it."""
        kinds = {link.text for link in term.of_kind("kind")}
        for failed in self.names.failed_metrics:
            first, *rest = failed.text.split()
            if first in kinds and (term.of_kind("column") or term.loose.intersection(rest)):
                raise Unclear(f"The table has no '{failed.text}'. Name the column.")

    def operands(self, left: Expression, right: Expression, scope: Scope) -> tuple[Code, Code]:
        """Two sides that must share a unit: an amount from the question takes that of the other side."""
        if isinstance(right, Number):
            first = self.code(left, scope)
            self._check_scale(first, right)
            return first, self.program.amount(right.amount, first)
        if isinstance(left, Number):
            second, first = self.operands(right, left, scope)
            return first, second
        return self.code(left, scope), self.code(right, scope)

    def _check_scale(self, figure: Code, number: Number) -> None:
        is_statement = any(cube.itemised for cube in self.names.cubes.values())
        is_unscaled = is_statement and number.amount.scale and not figure.unit.scale
        if is_unscaled and figure.sample and abs(figure.sample) * 200 < abs(number.amount.full):
            raise Ambiguous(
                "The table does not say which scale it is in. Write the amount as the table would."
            )

    def _binary(self, node: Arithmetic | Test, scope: Scope) -> Code:
        node = sides.settled(self, sides.regrouped(self, node, scope))
        op = node.op
        if op in ("*", "/", "**"):
            return products.product(self, op, node.left, node.right, scope)
        if op in ("+", "-") and isinstance(node.right, Number) and node.right.amount.percent:
            base, rate = self.code(node.left, scope), self.program.amount(node.right.amount)
            return (
                infix(op, base, rate)
                if base.unit.style
                else infix("*", base, infix(op, Code("1", "1"), rate))
            )
        left, right = self.operands(node.left, node.right, scope)
        if {left.kind, right.kind} - {"number"} and left.kind != right.kind:
            raise Unclear(
                f"'{left.label}' and '{right.label}' are not both single figures. Ask for one at a time."
            )
        against_plan = any(is_scenario(link, self.names) for term in terms(node.right) for link in term.links)
        if op == "+" and left.unit.style and not right.unit.style and abs(right.sample or Decimal(0)) > 100:
            raise Unclear(f"'{left.label}' is a percentage, and '{right.label}' is not. Ask for each.")
        both_bracketed = left.is_bracketed_cost and (
            right.is_bracketed_cost or (isinstance(node.right, Number) and (right.sample or 0) > 0)
        )
        has_number = isinstance(node.left, Number) or isinstance(node.right, Number)
        if both_bracketed and op not in ("+", "-"):
            self.program.note("The sheet shows costs as negative, so their sizes are compared.")
            left, right = size_of(left), size_of(right) if right.is_bracketed_cost else right
        elif op not in ("+", "-") and left.is_bracketed_cost != right.is_bracketed_cost and not has_number:
            self.program.note("The sheet shows a cost as negative, so its size is compared.")
            left, right = (size_of(code) if code.is_bracketed_cost else code for code in (left, right))
        elif op == "-" and right.is_bracketed_cost and not left.is_cost:
            self.program.note(f"'{right.label}' is shown as negative, so its size is subtracted.")
            right = size_of(right)
        sides.require_apart(node, left, right)
        sides.require_no_rate(node, left, right)
        sides.require_same_basis(self, left, right)
        if left.text == right.text:
            raise Unclear(f"Both sides come to '{left.label}'. Name each of them in full.")
        if against_plan and op in ("-", "over", "above"):
            self.program.note("A variance is the first figure less the plan: positive means above plan.")
        if op == "over":
            label = f"the percentage by which {left.label} exceeds {right.label}"
            return replace(call("growth", right, left, label=label), unit=PERCENT, sample=None, is_cost=False)
        return infix("-" if op == "above" else op, left, right)

    def _apply(self, node: Apply, scope: Scope) -> Code:
        if node.function in ("prior", "days", "monthly", "annualized"):
            return changes.timed(self, node, scope)
        if node.function == "truth" and (test := sides.net_flow_test(node.of)):
            return self.code(test, scope)
        if node.function in ("adverse", "favorable"):
            return variances.judged(self, node, scope)
        if isinstance(node.of, Series) and node.function not in ("truth", "sorted"):
            return self.code(replace(node.of, of=replace(node, of=node.of.of)), scope)
        if isinstance(node.of, Listing):
            return self.code(Listing(tuple(replace(node, of=member) for member in node.of.members)), scope)
        if node.function == "currency" and isinstance(node.of, Share) and self._is_share_asked():
            return self.code(_hinted(node.of, "money", "value"), scope)  # "what % of the dollars"
        code = self._in_unit(node, scope)
        if node.function == "currency" and code.unit.style and code.kind == "number":
            code = sides.in_money(self, node.of, code, scope)
        if node.function == "sorted":
            return _sorted(code)
        if node.function == "truth":
            if code.kind != "bool":
                raise Unclear(
                    "It is not clear what to test. Compare two things, as in 'is revenue above 500k'."
                )
            return code
        if code.kind != "number":
            if node.function == "round":
                raise Unclear("The answer is not a single figure, so it cannot be rounded. Leave that out.")
            return code
        return self.shown(code, node.function, node.argument)

    def _in_unit(self, node: Apply, scope: Scope) -> Code:
        """The unit that is asked for may settle which column is meant."""
        try:
            return self.code(node.of, scope)
        except WhichColumn:
            if node.function not in ("currency", "bps", "points"):
                raise
            hints = ("money", str(node.argument)) if node.function == "currency" else ("%",)
            return self.code(_hinted(node.of, *hints), scope)

    def _is_share_asked(self) -> bool:
        asked = self.names.asked
        return "much" not in asked and (bool(asked & {"%", "percent", "percentage"}) or "what" in asked)

    def shown(self, code: Code, function: str, argument: int | str = 0) -> Code:
        if function == "negate":
            return replace(
                code, text=f"-{code.within(3)}", label=f"minus ({code.label})", precedence=2, sample=None
            )
        if function == "abs":
            return size_of(code) if code.sample is None or code.sample < 0 or code.precedence < 9 else code
        if function == "currency":
            if code.unit.style or (code.unit.currency and not is_called(code.unit.currency, str(argument))):
                raise Unclear(
                    f"'{code.label}' is in {code.unit}, not {argument}. Give a rate, "
                    "as in 'at 1 EUR = 1.1 USD'."
                )
            return code
        if function == "scale":
            return self._rescaled(code, int(argument))
        if function == "round":
            shift = {"": 0, "bps": 4}.get(code.unit.style, 2)
            return call(
                "round", self.program.keep(code), str(int(argument) + shift), label=f"{code.label}, rounded"
            )
        if function != "percent" and not code.unit.style:
            raise Unclear(f"'{code.label}' is not a percentage, so it has no {function}. Leave that out.")
        return replace(call(function, code), unit=Unit(style=function), sample=None, is_cost=False)

    def _rescaled(self, code: Code, scale: int) -> Code:
        if code.unit.style or code.unit.scale == scale:
            return code
        is_statement = all(cube.itemised for cube in self.names.cubes.values())
        if not code.unit.scale and is_statement and abs(code.sample or Decimal(0)) < Decimal(10) ** scale:
            self.program.note("The table states no scale, so the figure is given as it stands.")
            return code
        return replace(call("in_scale", code, repr(SCALES[scale])), unit=code.unit.with_scale(scale))

    def _test_step(self, test: Test, cube: Cube) -> Step:
        """A test on each row: a `where` if it compares one column with an amount, else a `filter`."""
        left = test.left
        loop = Scope(row="row")
        bare = (replace(t.dropping(*t.of_kind("metric")), loose=t.loose | {"each"}) for t in terms(test))
        done = frozenset(step for term in bare for step in self.places.place(term, loop).steps)
        scope = Scope(row="row", table=cube.position, done=done)
        code = self.code(test, scope)
        if not code.is_local:
            raise Unclear(
                "It is not clear what the comparison applies to. Start with 'which', 'how many' or 'is'."
            )
        is_plain = isinstance(left, Term) and not left.of_kind("metric") and not sides.asks_for_none(test)
        if is_plain and isinstance(left, Term) and isinstance(test.right, Number):
            place = self.places.place(left, scope)
            cell, limit = self.operands(left, test.right, scope)
            if len(place.groups) == 1 and cell.precedence > 2 and not cell.is_bracketed_cost:
                column = self.places.column(place, place.groups[0])
                if not self.views.directed(place, column)[1]:
                    return Step(
                        f".where({cube.columns[column].name!r}, {test.op!r}, {limit.text})", code.label
                    )
        return Step(f".filter(lambda row: {code.text})", code.label)


def _hinted(expression: Expression, *words: str) -> Expression:
    return map_terms(expression, lambda term: replace(term, loose=term.loose.union(words)))


def _sorted(code: Code) -> Code:
    """Names in alphabetical order, with their figures if they have any."""
    if code.kind == "list":
        return call("sorted", code)
    return replace(code, text=f"dict(sorted({code.text}.items()))") if code.text[0] == "{" else code
