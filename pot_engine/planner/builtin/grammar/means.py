"""Where an average goes: round the whole measure, or round each side of a change or a comparison."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pot_engine.planner.builtin.grammar.cues import Average
from pot_engine.planner.builtin.grammar.phrases import merged
from pot_engine.planner.builtin.query import (
    Arithmetic,
    Axis,
    Change,
    Elapsed,
    Expression,
    Reduce,
    Series,
    Term,
    Test,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear


@dataclass(frozen=True)
class Means:
    average: Average
    axis: Axis

    def around(self, measure: Expression) -> Expression:
        average = self.average
        if isinstance(measure, Elapsed) and average.weight and self.axis == Axis():
            return self._weighted_days(measure)
        if isinstance(measure, Change) and not average.is_outer:
            return replace(measure, of=self._mean(measure.of))
        if isinstance(measure, Arithmetic) and (
            average.of_each
            or not average.is_outer
            or (measure.op != "+" and differ_in_rows(measure.left, measure.right))
        ):
            return replace(measure, left=self._mean(measure.left), right=self._mean(measure.right))
        if average.of_each:
            raise Unclear("The question asks for two averages. Ask for one at a time.")
        return self._mean(measure)

    def compared(self, test: Test) -> Test:
        """ "Is Ana's average sale higher than Ben's" averages both."""
        return Test(test.op, self._mean(test.left), self._mean(test.right))

    def _mean(self, inner: Expression) -> Expression:
        weights = terms(self.average.weight) if self.average.weight else ()
        own = {link for term in terms(inner) for link in term.links}
        if any(link not in own for term in weights for link in term.of_kind("value", "contains")):
            raise Ambiguous("Name the rows first and the weight last: 'average A for B, weighted by C'.")
        return Reduce(self.average.function, Series(inner, self.axis), weight=self.average.weight)

    def _weighted_days(self, days: Elapsed) -> Expression:
        named = self.average.weight if isinstance(self.average.weight, Term) else Term()
        if (
            self.average.function != "mean"
            or not named.of_kind("column")
            or named.of_kind("value", "contains")
        ):
            raise Unclear("Name the column to weight by, as in 'weighted by amount'.")
        weight = merged(days.of.dropping(*days.of.of_kind("field")), named)
        return Arithmetic("/", Reduce("sum", Series(Arithmetic("*", days, weight))), weight)


def differ_in_rows(left: Expression, right: Expression) -> bool:
    """Whether the sides are different rows of a ledger, as in "average pay in Leeds vs York"."""
    sides = [
        {link for term in terms(side) for link in term.of_kind("value", "contains")} for side in (left, right)
    ]
    return all(sides) and sides[0] != sides[1]
