"""A filter in a formula, in two forms.

Criteria, as SUMIFS takes them, are what a finance person would write, but they have a mind of their
own: `*` is a wildcard, `00417` matches 417, and `Freight ` is not `Freight`. Where that could
matter, the filter is a mask instead: an array of ones and zeros for SUMPRODUCT.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from pot_engine.explain.formula.expr import Expr, NoFormula, call, infix, literal
from pot_engine.explain.formula.strips import Strip
from pot_engine.explain.places import Run
from pot_engine.runtime.data import fold
from pot_engine.runtime.graph import Scalar

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Text that a criterion would take for a pattern, a comparison, a number, a date, a truth or an error.
_NOT_LITERAL = re.compile(
    rf".*[*?~].*|[<>=#].*|true|false|(?=.*\d)(?:[\W\d]|e|[ap]m|{_MONTH})*|", re.IGNORECASE | re.DOTALL
)
_MOST_ODD_SPACES = 3


@dataclass(frozen=True, slots=True)
class Operand:
    expr: Expr
    value: Scalar


@dataclass(frozen=True)
class Condition:
    """One filter on one column. Its operands differ from each other."""

    strip: Strip
    op: str
    operands: tuple[Operand, ...]

    def criteria(self) -> list[list[Expr]]:
        """Alternatives that exclude each other, each a list of criteria that must all hold."""
        if self.strip.survey.typed or not all(map(self._is_criterion, self.operands)):
            raise NoFormula("a filter cannot be written as a criterion")
        if self.op == "in":
            return [self._equal(operand) for operand in self.operands]
        if self.op == "not in":
            return [[_criterion("<>", operand.expr) for operand in self.operands]]
        operand = self.operands[0]
        if self.op.endswith("contains"):
            pattern = infix("&", literal("*"), operand.expr, literal("*"))
            pattern = pattern if operand.expr.reads_cells else literal(f"*{operand.value}*")
            return [[pattern if self.op == "contains" else _criterion("<>", pattern)]]
        return [[_criterion(*self._bound(operand))]]

    def mask(self, run: Run) -> Expr:
        """An array that is true, or 1, in the rows that pass."""
        if self.op.endswith("contains"):
            # Not ISNUMBER(SEARCH()), which has wildcards.
            text, part = call("LOWER", self._text(run)), call("LOWER", self._wanted(self.operands[0]))
            rest = call("SUBSTITUTE", text, part, literal(""))
            return infix("<>" if self.op == "contains" else "=", rest, text)
        if self.op == "not in":
            return infix("*", *(self._compared(run, "<>", operand) for operand in self.operands))
        sign = "=" if self.op == "in" else self.op
        return infix("+", *(self._compared(run, sign, operand) for operand in self.operands))

    def _is_criterion(self, operand: Operand) -> bool:
        if isinstance(operand.value, str):
            has_order = self.op[0] in "<>"
            is_tidy = all(
                text == " ".join(text.split()) for text in {*self.strip.survey.spellings, operand.value}
            )
            is_tidy = is_tidy and self.strip.survey.is_spelt_out
            is_text = self.strip.survey.types <= {str, type(None)} or not self.op.endswith("contains")
            return is_tidy and is_text and not has_order and not _NOT_LITERAL.fullmatch(operand.value)
        return not (isinstance(operand.value, date) and self.op == "not in")

    def _equal(self, operand: Operand) -> list[Expr]:
        if _is_day(operand.value):
            return [_criterion(">=", operand.expr), _criterion("<", _next_day(operand))]
        return [operand.expr]

    def _bound(self, operand: Operand) -> tuple[str, Expr]:
        """A day lasts until the next one starts: a cell may hold a time of day that is not shown."""
        if _is_day(operand.value) and self.op in ("<=", ">"):
            return ("<" if self.op == "<=" else ">="), _next_day(operand)
        return self.op, operand.expr

    def _compared(self, run: Run, sign: str, operand: Operand) -> Expr:
        if isinstance(operand.value, str):
            if sign not in ("=", "<>"):
                raise NoFormula("Excel puts text in another order")
            return infix(sign, self._text(run), self._wanted(operand))
        values = self.strip.numbers(run)
        test = infix(sign, call("INT", values) if _is_day(operand.value) else values, operand.expr)
        if self.strip.survey.typed:
            return test
        # A blank compares as 0.
        if sign == "<>":
            return infix(">", infix("+", test, infix("=", values, literal(""))), literal(0))
        return infix("*", test, infix("<>", values, literal("")))

    def _text(self, run: Run) -> Expr:
        """The column with its spacing evened out, as `fold` does it."""
        self.strip.require_no_errors()
        if not self.strip.survey.is_spelt_out:
            raise NoFormula("a column shows other text than it holds")
        text = self.strip.range(run)
        odd = {mark for spelling in self.strip.survey.spellings for mark in spelling if mark.isspace()} - {
            " "
        }
        if len(odd) > _MOST_ODD_SPACES:
            raise NoFormula("a column holds many kinds of space")
        for mark in sorted(odd):
            found = call("CHAR", literal(ord(mark))) if mark < " " else literal(mark)
            text = call("SUBSTITUTE", text, found, literal(" "))
        return call("TRIM", text)

    def _wanted(self, operand: Operand) -> Expr:
        if operand.expr.reads_cells:
            return call("TRIM", operand.expr)
        return literal(" ".join(str(operand.value).split()))


def different(operands: list[Operand]) -> tuple[Operand, ...]:
    """Without repeats, which a sum of alternatives would count twice."""
    keyed = {fold(each.value) if isinstance(each.value, str) else each.value: each for each in operands}
    return tuple(keyed.values())


def _is_day(value: Scalar) -> bool:
    return isinstance(value, date) and not isinstance(value, datetime)


def _next_day(operand: Operand) -> Expr:
    is_written_in = not operand.expr.reads_cells and not operand.expr.stale
    if is_written_in and isinstance(operand.value, date) and operand.value < date.max:
        return literal(operand.value + timedelta(days=1))
    return infix("+", operand.expr, literal(Decimal(1)))


def _criterion(sign: str, operand: Expr) -> Expr:
    """`">500"`. A fraction stays outside the quotes, where it is the same in every locale."""
    if match := re.fullmatch(r'(-?\d+)|"([^"]*)"', operand.text):
        return literal(sign + (match[1] or match[2])).tied(operand.stale)
    return infix("&", literal(sign), operand)
