"""The layers round a measure: filters, a count or average, an axis, a ranking, a yes or no."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.axes import Ranking
from pot_engine.planner.builtin.grammar.cues import Average, Cues
from pot_engine.planner.builtin.grammar.manners import in_manner
from pot_engine.planner.builtin.grammar.means import Means, differ_in_rows
from pot_engine.planner.builtin.grammar.measure import MEASURE
from pot_engine.planner.builtin.grammar.merit import direction_of
from pot_engine.planner.builtin.grammar.passing import of_those_passing
from pot_engine.planner.builtin.grammar.phrases import borrow
from pot_engine.planner.builtin.grammar.subjects import Subjects
from pot_engine.planner.builtin.lexicon.tokens import ZERO, Amount
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Axis,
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
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear

_PRICED = ("cheapest", "dearest", "most expensive", "least expensive", "priciest", "costliest")


class Layers:
    """`axes` and `counts` are the cues that no layer has used yet."""

    def __init__(self, cues: Cues, names: Names) -> None:
        self.cues, self.names, self.subjects = cues, names, Subjects(cues, names)
        self.axes, self.counts = dict(cues.axes), cues.counts

    def around(self, measure: Expression, tests: tuple[Test, ...]) -> Expression:
        cues = self.cues
        measure = in_manner(self.subjects, self._prorated(measure))
        if cues.asks_when and not (cues.ranking or tests):
            return self._date_of(measure)
        if any(limit.counts for limit in cues.limits):
            if (cues.sums or cues.average) and _has_measure(measure) and not (cues.asks_which or cues.counts):
                raise Ambiguous("Ask which have that many first, then for their figures by name.")
            measure = _counted(measure)
        axis, measure, tests = self._main_axis(measure, tests)
        axis = self.subjects.by_name(axis) if cues.asks_name and axis else axis
        if tests and "by" in self.axes and "those" in self.names.asked and not (axis or cues.ranking):
            own = tuple(replace(test, left=measure) if test.left is MEASURE else test for test in tests)
            if not (cues.counts or cues.average or cues.is_yes_no):  # "sales by rep, for those above 500"
                return Series(measure, self.axes["by"], own)
        if whole := self._tested_whole(measure, axis, tests):
            return whole
        if tests and not self._tests_members(axis):
            measure, tests = self._filtered(measure, tests), ()
            is_aggregate = cues.average or cues.sums or isinstance(measure, Arithmetic) or "by" in self.axes
            axis = None if is_aggregate and not (cues.ranking or cues.asks_which) else axis
        elif (
            tests
            and tests[0].left is not MEASURE
            and _names_no_figure(measure)
            and not (cues.ranking or cues.average)
        ):
            measure = tests[0].left
        counts_rows = self.counts and not tests and "count" not in self.axes
        if counts_rows or (cues.ranking and cues.ranking.noun == "plural"):
            measure, self.counts = _counted(measure), False
        if cues.average and not (cues.ranking and cues.ranking.is_averaged and cues.ranking.count > 1):
            measure = self._averaged(measure, cues.average)
        elif (
            isinstance(measure, Term)
            and _has_measure(measure)
            and self.subjects.is_row_code(self.axes.get("per"))
        ):
            del self.axes["per"]
            measure = Reduce("mean", Series(measure))  # "revenue per load"
        measure = Apply("abs", measure) if cues.absolute and not isinstance(measure, Change) else measure
        tests = tuple(replace(test, left=measure) if test.left is MEASURE else test for test in tests)
        answer = self._over_members(measure, axis, tests)
        for breakdown in filter(None, (self.axes.get("per"), self.axes.get("within"), self.axes.get("by"))):
            answer = Series(answer, breakdown)
        return answer

    def _tested_whole(
        self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...]
    ) -> Expression | None:
        """Where a test is of a group's total or average, and not of its rows."""
        cues = self.cues
        if (
            cues.is_yes_no
            and cues.average
            and len(tests) == 1
            and differ_in_rows(tests[0].left, tests[0].right)
        ):
            return Means(cues.average, self.axes.pop("per", Axis())).compared(tests[0])
        return of_those_passing(self.subjects, measure, axis, tests) if cues.of_members and axis else None

    def _prorated(self, measure: Expression) -> Expression:
        """From a column of yearly amounts, "monthly rent" is a twelfth and "one quarter's rent" a fourth."""
        if not isinstance(measure, Term) or not any(map(self.subjects.is_yearly, measure.of_kind("column"))):
            return measure
        when, per = measure.when, self.axes.get("per")
        if when and when.kind == "all" and when.count and when.grain:
            months, measure = when.count * when.grain, replace(measure, when=None)
        elif per and per.grain:
            months = per.grain
            del self.axes["per"]
        else:
            return measure
        if months == 12:
            return measure
        scaled = Arithmetic("*", measure, Number(Amount(Decimal(months)))) if months > 1 else measure
        return Arithmetic("/", scaled, Number(Amount(Decimal(12))))

    def _main_axis(
        self, measure: Expression, tests: tuple[Test, ...]
    ) -> tuple[Axis | None, Expression, tuple[Test, ...]]:
        """The axis that is ranked or tested. If the measure's words held it, they lose it."""
        cues = self.cues
        axis = Axis(grain=0) if cues.asks_when else self.axes.get("which") or self.axes.get("count")
        if axis is None and (cues.ranking or tests or cues.asks_which or cues.quantifier):
            axis, rest = self.subjects.free_axis(measure)
            is_of_rows = (
                isinstance(measure, Share) and axis and axis.link and self.subjects.names_rows(axis.link)
            )
            if is_of_rows and not (
                cues.ranking or cues.asks_which or cues.as_rate or cues.quantifier or cues.counts
            ):
                return None, measure, tests  # "what % of invoices are over 500"
            measure = rest
            if cues.who_verb and isinstance(rest, Term) and not (cues.ranking or tests):
                measure = rest.dropping(*rest.of_kind("metric"))  # the verb of "who sold it"
            if axis and (link := axis.link):
                tests = tuple(test if test.left is MEASURE else _dropping(test, link) for test in tests)
        asks_one = cues.sums or cues.counts or cues.average or cues.is_yes_no or cues.ranking or self.axes
        if axis is None and tests and cues.names_documents and not asks_one and isinstance(measure, Term):
            axis = Axis(Link("kind", "row"))  # "invoices over 10k" asks for them
        return axis, measure, tests

    def _tests_members(self, axis: Axis | None) -> bool:
        """Whether the tests choose among an axis's members, as opposed to among a ledger's rows."""
        cues = self.cues
        if cues.is_yes_no:
            return True
        if cues.ranking and not cues.ranking.is_list and (axis is None or axis.grain is None):
            return False
        is_statement = any(cube.itemised for cube in self.names.cubes.values())
        if cues.asks_which or cues.asks_when or (cues.counts and (is_statement or axis is not None)):
            return True
        if axis is None or cues.average or cues.sums or "by" in self.axes:
            return False
        return not (axis.link and self.subjects.is_document(axis.link))

    def _averaged(self, measure: Expression, average: Average) -> Expression:
        axis = self.axes.pop("per", Axis())
        if axis == Axis() and self.cues.of_totals and isinstance(measure, Term):
            group, measure = self.subjects.free_axis(measure)  # "the median of customer totals"
            axis = group or axis
        if axis.grain and self.subjects.has_row_for_each(measure, axis.grain):
            axis = Axis()
        measure = (
            self.subjects.with_rate(measure)
            if isinstance(measure, Term) and not _has_measure(measure)
            else measure
        )
        if average.weight and isinstance(measure, Share) and self.subjects.is_rate(measure):
            measure = measure.part
        if isinstance(measure, Term) and axis == Axis() and not _has_measure(measure):
            measure = measure.dropping(*filter(self.subjects.numbers_rows, measure.of_kind("field")))
        return Means(average, axis).around(measure)

    def _filtered(self, measure: Expression, tests: tuple[Test, ...]) -> Expression:
        def narrowed(term: Term) -> Term:
            own = tuple(replace(test, left=term) if test.left is MEASURE else test for test in tests)
            return replace(term, tests=term.tests + own)

        is_scaled = (
            isinstance(measure, Arithmetic)
            and measure.op == "*"
            and isinstance(measure.left, Number)
            and isinstance(measure.right, Term)
        )
        if (
            isinstance(measure, Change | Arithmetic)
            and not is_scaled
            and any(test.left is MEASURE for test in tests)
        ):
            raise Unclear("It is not clear what the comparison applies to. Start with 'which' or 'how many'.")
        if isinstance(measure, Share):
            part, whole = map_terms(measure.part, narrowed), measure.whole
            if isinstance(part, Term) and isinstance(whole, Term):  # the test now tells the two apart
                part = borrow(part, whole.dropping(*whole.of_kind("column", "metric")), self.names, whole)
                part = replace(part, loose=part.loose | {"amount"}) if whole.of_kind("column") else part
            return replace(measure, part=part)
        return map_terms(measure, narrowed)

    def _date_of(self, measure: Expression) -> Expression:
        if not isinstance(measure, Term):
            raise Unclear("'When' needs one row, or a word such as 'highest'.")
        return replace(measure, loose=measure.loose | {"when"})

    def _over_members(self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...]) -> Expression:
        if ranking := self.cues.ranking:
            is_limit = len(tests) == 1 and tests[0].left == measure and isinstance(tests[0].right, Number)
            if self.cues.is_yes_no and is_limit and not ranking.is_list:  # "is the biggest order over 500"
                extreme = self._ranked(measure, axis, (), replace(ranking, wants_figure=True))
                return replace(tests[0], left=extreme)
            if (
                self.cues.is_yes_no
                and ranking.is_list
                and any(t.of_kind("value", "row") for t in terms(measure))
            ):
                raise Unclear("The place of one row in a ranking cannot be tested. Ask for the ranking.")
            return self._ranked(measure, axis, tests, ranking)
        if self.cues.is_yes_no:
            return self._yes_or_no(measure, axis, tests)
        series = Series(measure, axis or Axis(), tests)
        if self.counts:
            is_had = self.cues.counts_had and not tests and isinstance(measure, Term) and measure.links
            having = (Test("!=", measure, Number(ZERO)),) if is_had else tests
            return Reduce("count", replace(series, having=having))
        if (
            axis
            and axis.grain is not None
            and self.cues.asks_which
            and not tests
            and isinstance(measure, Term)
            and measure.links
        ):
            return Reduce("names", replace(series, having=(Test("!=", measure, Number(ZERO)),)))
        if isinstance(measure, Share) and not self.cues.asks_which and any(t.left != measure for t in tests):
            raise Unclear("Ask which pass that test first, then for their share by name.")
        if tests and not (self.cues.asks_which or self.cues.asks_when) and _is_untested(measure, tests):
            raise Ambiguous("Ask which pass that test first, then for their figure by name.")
        if tests or (axis and self.cues.asks_which and not _has_measure(measure)):
            return Reduce("names", series)
        field = axis.link if axis and axis.link and axis.link.kind == "field" else None
        if (
            field
            and isinstance(measure, Listing)
            and not any(t.of_kind("value", "row") for t in terms(measure))
        ):
            raise Unclear(f"Ask for one figure at a time for each {field.text}.")
        if self.cues.asks_who and not axis:
            raise Unclear("No column of the table says who. Name the column that you want.")
        return series if axis or (self.cues.asks_which and not isinstance(measure, Listing)) else measure

    def _yes_or_no(self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...]) -> Expression:
        if not tests:
            if self.cues.quantifier == "any":
                return Test(">", Count(measure), Number(ZERO))
            values = (
                measure.of_kind("value") if isinstance(measure, Term) and not _has_measure(measure) else []
            )
            states = [link for link in values if self.subjects.is_state(link)]
            if (
                isinstance(measure, Term) and "all" in measure.loose and len(states) == 1
            ):  # "are all approved"
                others = replace(measure.dropping(*states), without=(*states,), loose=frozenset(["row"]))
                return (
                    Test("==", Count(others), Number(ZERO))
                    if not measure.without
                    else Apply("truth", measure)
                )
            keys = [link for link in values if self.names.cubes[link.table or 0].is_key(link.column or 0)]
            if (
                len(keys) == 1
                and isinstance(measure, Term)
                and (len(values) > 1 or measure.without or measure.tests)
            ):
                return Test(
                    ">", Count(replace(measure, loose=frozenset(["row"]))), Number(ZERO)
                )  # "is INV-7 paid"
            if isinstance(measure, Term) and len(values) > 1 and measure.loose & {"buy", "bought"}:
                return Test(">", Count(replace(measure, loose=frozenset(["row"]))), Number(ZERO))
            return Apply("truth", measure)
        every = any("all" in term.loose for term in terms(measure)) or "by" in self.axes
        if self.cues.quantifier or (every and (axis or "by" in self.axes)):
            return Reduce(
                self.cues.quantifier or "all", Series(measure, axis or self.axes.pop("by", Axis()), tests)
            )
        field = axis.link if axis and axis.link and axis.link.kind == "field" else None
        sides = (tests[0].left, tests[0].right)
        if field and len(tests) == 1 and self.subjects.is_document(field) and differ_in_rows(*sides):
            return Test(tests[0].op, *map(_counted, sides)) if self.cues.names_documents else tests[0]
        if len(tests) > 1 or field:
            raise Unclear("Ask one yes-or-no question at a time, with 'any' or 'every' for several rows.")
        return tests[0]

    def _ranked(
        self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...], ranking: Ranking
    ) -> Expression:
        wants_name = (
            self.cues.asks_which
            or self.cues.asks_when
            or (axis is not None and not (axis.link and self.subjects.is_document(axis.link)))
        )
        wants_name = wants_name and not ranking.wants_figure
        if self.cues.quantifier and axis and "per" in self.axes:
            raise Ambiguous("That ranks along two things at once. Ask for the largest of each.")
        if axis is None:
            axis = self.axes.pop("per", None) or (self.axes.pop("by", None) if ranking.is_list else None)
        direction = direction_of(measure, ranking, self.names)
        if (
            isinstance(measure, Share)
            and measure.whole is None
            and ranking.after_share
            and ranking.count == 1
        ):
            wants_name = self.cues.asks_which or self.cues.asks_when  # "share of the biggest customer"
        if isinstance(measure, Share) and measure.whole is None and ranking.count > 1:
            return Share(
                Reduce("sum", Series(measure.part, axis or Axis(), tests), ranking.count * direction)
            )
        series = Series(measure, axis or Axis(), tests, by_row=ranking.noun == "singular")
        if ranking.word in ("biggest", "largest", "smallest") and isinstance(measure, Term):
            series = replace(
                series, prefers_rows=bool(measure.of_kind("row"))
            )  # "biggest overhead" is a line
        has_rates = any(c.columns[i].unit.style for c in self.names.cubes.values() for i in c.measures)
        if ranking.word in _PRICED and has_rates and not _has_measure(measure):
            raise Ambiguous(f"'{ranking.word}' could be by amount or by rate. Name the column to rank by.")
        if (
            ranking.word in ("longest", "shortest", "slowest", "fastest")
            and isinstance(measure, Term)
            and not (_has_measure(measure) or measure.of_kind("row"))
        ):
            raise Unclear(f"'{ranking.word}' needs a column of days, months or years. Name it.")
        is_gap = not isinstance(measure, Term) or any(map(_is_gap, measure.links))
        if ranking.word in ("furthest", "farthest") and not is_gap:
            raise Unclear(f"'{ranking.word}' needs two figures. Write 'largest gap between A and B'.")
        if ranking.is_spread:
            return Arithmetic("-", Reduce("max", series), Reduce("min", series))
        if ranking.is_averaged and ranking.count > 1:
            total = Reduce("sum", series, ranking.count * direction)
            return Arithmetic("/", total, Number(Amount(Decimal(ranking.count))))
        if ranking.is_list and ranking.count and any(term.loose & {"sum"} for term in terms(measure)):
            return Reduce("sum", series, ranking.count * direction)
        if ranking.is_list:
            return Reduce("top" if direction > 0 else "bottom", series, ranking.count)
        functions = ("largest", "smallest") if wants_name else ("max", "min")
        return Reduce(functions[direction < 0], series, ranking.place)


def _dropping(test: Test, link: Link) -> Test:
    left, right = (map_terms(side, lambda term: term.dropping(link)) for side in (test.left, test.right))
    return Test(test.op, left, right)


def _is_untested(measure: Expression, tests: tuple[Test, ...]) -> bool:
    """Whether a worked-out figure is asked for that a list of names would leave out."""
    own = {link for term in terms(measure) for link in term.of_kind("column", "metric")}
    is_worked = isinstance(measure, Arithmetic) or any(link.kind == "metric" for link in own)
    tested = (link for test in tests for term in terms(test) for link in term.links)
    return is_worked and bool(own) and own.isdisjoint(tested)


def _is_gap(link: Link) -> bool:
    return link.kind == "metric" or bool(re.search(r"var|diff|gap|days|miles|km|distance", link.text, re.I))


def _counted(measure: Expression) -> Expression:
    return map_terms(measure, Count)


def _has_measure(measure: Expression) -> bool:
    return not isinstance(measure, Term) or bool(measure.of_kind("column", "metric", "band"))


def _names_no_figure(measure: Expression) -> bool:
    return isinstance(measure, Term) and not measure.of_kind("row", "column", "metric", "band")
