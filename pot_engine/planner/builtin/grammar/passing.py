"""A figure for only those customers, or other groups, whose own total passes a test."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.measure import MEASURE
from pot_engine.planner.builtin.grammar.subjects import Subjects
from pot_engine.planner.builtin.query import Axis, Expression, Reduce, Series, Share, Term, Test, terms
from pot_engine.planner.builtin.refusals import Ambiguous


def of_those_passing(
    subjects: Subjects, measure: Expression, axis: Axis, tests: tuple[Test, ...]
) -> Expression | None:
    """The "sales of customers whose sales exceed 500" tests each customer's total, and not each row."""
    figure = measure.part if isinstance(measure, Share) and measure.whole is None else measure
    if not isinstance(figure, Term) or not tests or not axis.link or subjects.names_rows(axis.link):
        return None
    tested = [link for test in tests for term in terms(test.left) for link in term.of_kind("column")]
    if not all(link in figure.links or subjects.adds_up(link) for link in tested):
        return None  # "with days overdue above 30" picks rows
    if subjects.cues.average or subjects.cues.axes or figure.of_kind("metric", "value", "contains"):
        raise Ambiguous("Ask which pass that test first, then for their figures by name.")
    own = tuple(replace(test, left=figure) if test.left is MEASURE else test for test in tests)
    total = Reduce("sum", Series(figure, axis, own))
    return total if figure is measure else Share(total, figure)
