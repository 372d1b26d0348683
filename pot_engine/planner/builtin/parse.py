"""Items to a query. The layers of a question are peeled off in a fixed order, whatever order they came in.

From the outside in: how to show the answer, a what-if, the axis and ranking, comparisons, an average or
count, and at the core the measure itself. Any item left over at the core is a refusal.
"""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.axes import Ranking, read_axes, read_ranking
from pot_engine.planner.builtin.bands import read_bands, read_code_range
from pot_engine.planner.builtin.comparisons import (
    Limit,
    is_plural_document,
    join_comparatives,
    read_limits,
    read_prepositions,
    read_rivalry,
)
from pot_engine.planner.builtin.display import read_display
from pot_engine.planner.builtin.linking import find_matches
from pot_engine.planner.builtin.metrics import expand
from pot_engine.planner.builtin.names import Link, Names
from pot_engine.planner.builtin.phrases import Phrases, added, borrow, share_context
from pot_engine.planner.builtin.query import (
    Apply,
    Appraisal,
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
    WhatIf,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.relations import CHANGING, GAPS, Relations
from pot_engine.planner.builtin.sentence import Sentence, has_words
from pot_engine.planner.builtin.suppositions import read_adjustments
from pot_engine.planner.builtin.tagging import Item
from pot_engine.planner.builtin.times import read_times
from pot_engine.planner.builtin.tokens import ZERO

_OPERATIONS = ("minus", "plus", "divide", "times", "share_of")


def parse(items: list[Item], names: Names) -> Expression:
    years = {period.year for cube in names.cubes.values() for period in cube.column_periods.values()}
    sentence = Sentence(read_code_range(read_bands(read_times(items, years), names), names))
    if opinions := sentence.take("opinion"):
        raise Ambiguous(
            f"'{opinions[0].text}' asks for a cause or an opinion, and the table holds only figures. Ask for a figure."
        )
    is_yes_no = sentence.role(0) in ("is", "does", "any") or any(
        i.text.lower() in ("has", "have") for i in items[:1]
    )
    _drop_defined_name(sentence, names)
    adjustments = read_adjustments(sentence, names)
    display = read_display(sentence)
    as_amount = bool(display.currency or display.style or display.scale)
    query = _Question(sentence, names, as_amount, is_yes_no).read()
    return display.apply(WhatIf(query, adjustments) if adjustments else query)


def _drop_defined_name(sentence: Sentence, names: Names) -> None:
    """In "net debt (borrowings less cash)" the asker's own definition stands in for the metric."""
    at = sentence.find("open", "define", "comma", "equal", "number")
    if at is not None and sentence.role(at) == "number" and sentence.role(at + 1) == "of" and at:
        at -= 1
    elif (
        at is None
        or sentence.role(at) == "number"
        or not any(i.role in (*_OPERATIONS, "of") for i in sentence.items[at:])
    ):
        return
    elif not any(item.role in (*_OPERATIONS, "number") for item in sentence.items[at:]):
        return
    head = sentence.items[:at]
    words = frozenset(token.stem for item in head if item.role == "word" for token in item.tokens)
    known = [m.words for m in find_matches(names, words) if m.link.kind == "metric"]
    name = (
        words if words <= names.vocabulary.of_class("derived") else max(known, key=len, default=frozenset())
    )
    if name and not any(item.role in _OPERATIONS for item in head):
        kept = [item for item in head if item.role != "word" or item.tokens[0].stem not in name]
        end = sentence.find("close", start=at) if sentence.role(at) == "open" else None
        body = sentence.items[at + 1 : end]
        sentence.items = [*kept, *body, *(sentence.items[end + 1 :] if end else ())]


class _Question:
    def __init__(self, sentence: Sentence, names: Names, as_amount: bool, is_yes_no: bool) -> None:
        self.sentence, self.names, self.is_yes_no = sentence, names, is_yes_no
        read_prepositions(sentence, names)
        is_fast = any(item.text in ("fastest", "slowest", "faster", "slower") for item in sentence.items)
        join_comparatives(sentence)
        self.axes = read_axes(sentence, names)
        self.ranking = read_ranking(sentence, names)
        self.asks_when = bool(sentence.take("what_time"))
        self.asks_who = bool(sentence.take("who"))
        self.asks_which = bool(sentence.take("which")) or self.asks_who or "which" in self.axes
        self.quantifier = next(
            ("any" if i.role == "any" else "all" for i in sentence.take("any", "every")), ""
        )
        self.limits = read_limits(sentence, names)
        self.counts_members = _counts_members(sentence, names)
        self.counts = bool(sentence.take("count"))
        self.names_documents = any(is_plural_document(item, names) for item in sentence.items)
        sentence.take(*(("distinct",) if self.counts or self.asks_which else ()), "each")
        if sentence.take("parts") and "which" not in self.axes:
            self.axes.setdefault("by", Axis(Link("kind", "component")))
        is_absolute = any(item.role == "absolute" for item in sentence.items) and not sentence.has("percent")
        self.absolute = is_absolute and bool(sentence.take("absolute")) and not sentence.has(*CHANGING)
        as_rate = is_fast or any(limit.amount.percent and not limit.subject for limit in self.limits)
        self.sums = sentence.has("sum", "how_much") or any(
            item.text.lower() == "total" for item in sentence.items[:4]
        )
        apart = sentence.has("respectively") or (self.ranking is not None and sentence.has("or"))
        self.relations = Relations(names, apart, as_amount or is_absolute, as_rate)

    def read(self) -> Expression:
        average = self._take_average()
        measure, tests = self._measure()
        axis = self.axes.get("which") or self.axes.get("count")
        if (
            self.counts_members
            and not tests
            and isinstance(measure, Term)
            and measure.of_kind("column", "band")
        ):
            tests = (Test("!=", _MEASURE, Number(ZERO)),)
        if any(limit.counts for limit in self.limits):
            measure = _counted(measure)
        if self.asks_when and not (self.ranking or tests):
            return self._date_of(measure)
        if self.asks_when:
            axis = Axis(grain=0)
        if axis is None and (self.ranking or tests or self.asks_which or self.quantifier):
            axis, measure = self._free_axis(measure)
            if axis and (link := axis.link):
                tests = tuple(test if test.left is _MEASURE else _dropping(test, link) for test in tests)
        is_list = self.names_documents and not (
            self.sums or self.counts or average or self.axes or self.is_yes_no
        )
        if axis is None and tests and is_list and not self.ranking and isinstance(measure, Term):
            axis = Axis(Link("kind", "row"))
        on_members = self._tests_members(axis, tests) and not (
            average and not self.asks_which and not self.counts and not self.is_yes_no
        )
        if tests and not on_members:
            measure, tests = self._filtered(measure, tests), ()
            if not (self.ranking or self.asks_which) and (average or self.sums or "by" in self.axes):
                axis = None
        elif (
            tests
            and tests[0].left is not _MEASURE
            and isinstance(measure, Term)
            and not measure.of_kind("row", "column", "metric", "band")
        ):
            measure = measure if self.ranking or average else tests[0].left
        if (
            self.ranking
            and self.ranking.noun == "plural"
            or (self.counts and not on_members and not self.axes.get("count"))
        ):
            measure, self.counts = _counted(measure), False
        measure = self._averaged(measure, *average) if average else measure
        measure = Apply("abs", measure) if self.absolute else measure
        tests = tuple(replace(test, left=measure) if test.left is _MEASURE else test for test in tests)
        answer = self._over_members(measure, axis, tests)
        for use in ("per", "by"):
            answer = Series(answer, self.axes.pop(use)) if use in self.axes else answer  # type: ignore[call-overload]
        return answer

    # The measure, and the tests on it

    def _take_average(self) -> tuple[str, Expression | None, bool] | None:
        """The function, its weight, and whether it comes before any word for change."""
        sentence, weight = self.sentence, None
        at, change = sentence.find("average", "median", "weighted"), sentence.find(*CHANGING, "difference")
        if at is None:
            return None
        if (weighted := sentence.find("weighted")) is not None:
            by = weighted if "by" in sentence.items[weighted].text else sentence.find("by", start=weighted)
            start = weighted
            while by is None and sentence.role(start - 1) == "word":
                start -= 1
            words = (
                sentence.cut(start, weighted)
                if by is None
                else sentence.cut(by + 1, sentence.skip(by + 1, "word"))
            )
            weight = Phrases(self.names).expression(words)
        function = "median" if sentence.has("median") else "mean"
        if (
            len([item for item in sentence.take("average", "median", "weighted") if item.role != "weighted"])
            > 1
        ):
            function += " each"
        return function, weight, change is None or at < change

    def _measure(self) -> tuple[Expression, tuple[Test, ...]]:
        sentence = self.sentence
        appraisal = self._take_appraisal()
        annualized = sentence.take("annualized")
        tests_truth = self.is_yes_no or (
            (self.asks_which or self.counts or self.asks_when) and not self.ranking
        )
        sums = self.sums
        rival_words = {t.stem for item in sentence.items[(sentence.find("over") or 0) :] for t in item.tokens}
        is_target = bool(rival_words & self.names.vocabulary.of_class("target"))
        rivalry = read_rivalry(sentence, divides=not tests_truth and not is_target)
        moves = [
            item.role
            for item in sentence.items
            if item.role in ("rise", "fall", "grow", "improve", "overspend", "underspend")
        ]
        rates = [limit for limit in self.limits if limit.amount.percent and not limit.subject]
        if (
            rates
            and sentence.has("of")
            and not sentence.has(*CHANGING, *GAPS, "share", "percent", "share_of")
        ):
            self._limit_of_whole()
        tests: list[Test] = []
        if rivalry:
            relative = bool(sentence.take("percent")) or bool(rates)
            sentence.take(*GAPS)
            rival = _with_same_movement(sentence, list(rivalry.rival))
            relations = Relations(
                self.names, False, self.relations.as_amount, self.relations.as_rate and not rates
            )
            left, right = added(relations.read(sentence)), added(relations.read(Sentence(rival)))
            gap = share_context(Arithmetic("over" if relative else "above", left, right), self.names)
            assert isinstance(gap, Arithmetic)
            measure: Expression = Apply("negate", gap) if rivalry.op[0] == "<" else gap
            is_filter = sums and not sentence.has("how_much") and not self.ranking
            if (tests_truth or is_filter or rivalry.word == "equal") and not any(
                not x.subject for x in self.limits
            ):
                tests.append(Test(rivalry.op, gap.left, gap.right))
                measure = measure if self.ranking else gap.left
        else:
            measure = self.relations.read(sentence)
        if isinstance(measure, Listing) and sums and not self.relations.apart:
            is_label = not sentence.has("sum") and all(self._names_total(term) for term in terms(measure))
            measure = measure if is_label else added(measure)
        if appraisal:
            measure = replace(appraisal, of=measure)
        measure = Apply("annualized", measure) if annualized else measure
        tests += [self._test(limit, measure) for limit in self.limits]
        measure = self._without_conditions(measure, tests)
        if (
            moves
            and tests_truth
            and not tests
            and (self.counts_members or not self.counts or "count" in self.axes)
        ):
            tests.append(Test(">", _MEASURE, Number(ZERO)))
        return measure, tuple(tests)

    def _without_conditions(self, measure: Expression, tests: list[Test]) -> Expression:
        """Move a metric that is a condition, such as "out of stock", into `tests`."""
        link = next(iter(measure.of_kind("metric")), None) if isinstance(measure, Term) else None
        if not isinstance(measure, Term) or link is None or self.is_yes_no and not self.quantifier:
            return measure
        if not self.names.vocabulary.metrics[str(link.values[0])].formulas[0].is_test:
            return measure
        test = expand(self.names, measure.dropping(*measure.of_kind("column")))
        assert isinstance(test, Test)
        tests.append(test)
        return measure.dropping(link)

    def _names_total(self, term: Term) -> bool:
        return any("total" in link.text.lower() for link in term.of_kind("row"))

    def _limit_of_whole(self) -> None:
        """In "above 20% of the portfolio", what is tested is a share."""
        at = max(i for i, item in enumerate(self.sentence.items) if item.role == "of")
        self.sentence.items[at] = replace(self.sentence.items[at], role="share_of")

    def _take_appraisal(self) -> Appraisal | None:
        found = self.sentence.take("npv", "irr", "payback")
        if len({item.role for item in found}) != 1:
            self.sentence.items += found
            return None
        at = self.sentence.find("number")
        rate = self.sentence.items[at].amount if at is not None and found[0].role == "npv" else None
        if at is not None and rate and rate.percent:
            self.sentence.cut(at, at + 1)
        idle = self.names.vocabulary.of_class("appraisal")
        self.sentence.items = [
            item for item in self.sentence.items
            if not (item.tokens and {token.stem for token in item.tokens} <= idle and item.role != "of")
        ]  # fmt: skip
        return Appraisal(found[0].role, Term(), rate if rate and rate.percent else None)

    def _test(self, limit: Limit, measure: Expression) -> Test:
        if not limit.subject:
            return Test(limit.op, _MEASURE, Number(limit.amount))
        donor = next(terms(measure), Term())
        donor = donor.dropping(*donor.of_kind("column", "metric", "band"))
        subject = self.relations.plain(limit.subject)
        return Test(
            limit.op, map_terms(subject, lambda t: borrow(t, donor, self.names)), Number(limit.amount)
        )

    def _tests_members(self, axis: Axis | None, tests: tuple[Test, ...]) -> bool:
        """Whether the tests choose among an axis's members, as opposed to among a ledger's rows."""
        if not tests or self.is_yes_no:
            return bool(tests)
        if self.ranking and not self.ranking.is_list and (axis is None or axis.grain is None):
            return False
        is_statement = any(cube.itemised for cube in self.names.cubes.values())
        on_documents = axis is not None and axis.link is not None and self._is_document(axis.link)
        lists = self.asks_which or self.asks_when or self.counts and (is_statement or axis is not None)
        return lists or (axis is not None and not on_documents and not self.sums and "by" not in self.axes)

    def _is_document(self, link: Link) -> bool:
        vocabulary = self.names.vocabulary
        return bool(set(vocabulary.stems(link.text)) & vocabulary.of_class("document"))

    def _filtered(self, measure: Expression, tests: tuple[Test, ...]) -> Expression:
        def narrowed(term: Term) -> Term:
            own = tuple(replace(test, left=term) if test.left is _MEASURE else test for test in tests)
            return replace(term, tests=term.tests + own)

        if isinstance(measure, Change | Arithmetic) and any(test.left is _MEASURE for test in tests):
            raise Unclear("It is not clear what the comparison applies to. Start with 'which' or 'how many'.")
        if isinstance(measure, Share):
            return replace(measure, part=map_terms(measure.part, narrowed))
        return map_terms(measure, narrowed)

    # Axes

    def _free_axis(self, measure: Expression) -> tuple[Axis | None, Expression]:
        """A field that is named, but not narrowed to a value, is what the question runs along."""
        parties = self.names.vocabulary.of_class("party") if self.asks_who else frozenset()
        people = [m.link for m in find_matches(self.names, parties) if m.link.kind == "field" and m.is_whole]
        if len(set(people)) == 1:
            return Axis(people[0]), measure
        for term in terms(measure):
            fixed = {link.column for link in term.of_kind("value", "contains")}
            for link in term.of_kind("field") or term.of_kind("kind"):
                is_date = link.table is not None and link.column in self.names.cubes[link.table].dates
                if (
                    not is_date
                    and link.column not in fixed
                    and (
                        link.kind == "field"
                        or link.text in ("line", "item")
                        or not term.of_kind("row", "value")
                    )
                ):
                    return Axis(link), map_terms(measure, lambda each: each.dropping(link))  # noqa: B023
        return None, measure

    def _date_of(self, measure: Expression) -> Expression:
        if not isinstance(measure, Term):
            raise Unclear("'When' needs one row, or a word such as 'highest'.")
        return replace(measure, loose=measure.loose | {"when"})

    def _averaged(
        self, measure: Expression, function: str, weight: Expression | None, outer: bool
    ) -> Expression:
        def mean(inner: Expression) -> Expression:
            return Reduce(function.split()[0], Series(inner, axis), weight=weight)

        axis = self.axes.pop("per", Axis())
        if isinstance(measure, Change) and not outer:
            return replace(measure, of=mean(measure.of))
        if isinstance(measure, Arithmetic) and (function.endswith("each") or not outer):
            return replace(measure, left=mean(measure.left), right=mean(measure.right))
        if function.endswith("each"):
            raise Unclear("The question asks for two averages. Ask for one at a time.")
        return mean(measure)

    def _over_members(self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...]) -> Expression:
        if self.ranking:
            return self._ranked(measure, axis, tests, self.ranking)
        if self.is_yes_no:
            return self._yes_or_no(measure, axis, tests)
        series = Series(measure, axis or Axis(), tests)
        if self.counts:
            return Reduce("count", series)
        if (
            axis
            and axis.grain is not None
            and self.asks_which
            and not tests
            and isinstance(measure, Term)
            and measure.links
        ):
            return Reduce("names", replace(series, having=(Test("!=", measure, Number(ZERO)),)))
        if tests or (axis and self.asks_which and not _has_measure(measure)):
            return Reduce("names", series)
        if self.asks_who and not axis:
            raise Unclear("No column of the table says who. Name the column that you want.")
        return series if axis or (self.asks_which and not isinstance(measure, Listing)) else measure

    def _yes_or_no(self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...]) -> Expression:
        if not tests:
            if self.quantifier == "any":
                return Test(">", Count(measure), Number(ZERO))
            return Apply("truth", measure)
        every = any("all" in term.loose for term in terms(measure)) or "by" in self.axes
        if self.quantifier or (every and (axis or "by" in self.axes)):
            return Reduce(
                self.quantifier or "all", Series(measure, axis or self.axes.pop("by", Axis()), tests)
            )
        if len(tests) > 1 or axis and axis.link and axis.link.kind == "field":
            raise Unclear("Ask one yes-or-no question at a time, with 'any' or 'every' for several rows.")
        return tests[0]

    def _ranked(
        self, measure: Expression, axis: Axis | None, tests: tuple[Test, ...], ranking: Ranking
    ) -> Expression:
        wants_name = (
            self.asks_which
            or self.asks_when
            or (axis is not None and not (axis.link and self._is_document(axis.link)))
        )
        if axis is None:
            axis = self.axes.pop("per", None) or (self.axes.pop("by", None) if ranking.is_list else None)
        direction = ranking.direction or (1 if _is_overrun(measure) else -1)
        if isinstance(measure, Share) and measure.whole is None and ranking.count > 1:
            return Share(
                Reduce("sum", Series(measure.part, axis or Axis(), tests), ranking.count * direction)
            )
        series = Series(measure, axis or Axis(), tests, by_row=ranking.noun == "singular")
        if ranking.is_list and ranking.count and any(term.loose & {"sum"} for term in terms(measure)):
            return Reduce("sum", series, ranking.count * direction)
        if ranking.is_list:
            return Reduce("top" if direction > 0 else "bottom", series, ranking.count)
        functions = ("largest", "smallest") if wants_name else ("max", "min")
        return Reduce(functions[direction < 0], series, ranking.place)


# Stands for the question's own measure in a test, until that measure is complete.
_MEASURE = Term(loose=frozenset(["measure"]))


def _with_same_movement(sentence: Sentence, rival: list[Item]) -> list[Item]:
    """In "did costs grow more than revenue", the growth of revenue is meant, over the same time."""
    if not sentence.has(*CHANGING) or any(item.role in CHANGING for item in rival):
        return rival
    if not has_words(rival):
        raise Unclear("Name both things whose change you want compared.")
    whens = [item for item in (*sentence.take("when"), *rival) if item.when]
    sentence.items += whens
    return [item for item in rival if not item.when] + [
        item for item in sentence.items if item.role in (*CHANGING, "when")
    ]


def _dropping(test: Test, link: Link) -> Test:
    left, right = (map_terms(side, lambda term: term.dropping(link)) for side in (test.left, test.right))
    return Test(test.op, left, right)


def _counts_members(sentence: Sentence, names: Names) -> bool:
    """Whether "how many" is followed by a name for rows, as in "how many customers", and not by a figure's."""
    at = sentence.find("count")
    if at is None or sentence.role(at + 1) != "word":
        return False
    words = [item.tokens[0].stem for item in sentence.items[at + 1 : sentence.skip(at + 1, "word")]]
    kinds = {match.link.kind for match in find_matches(names, frozenset(words)) if words[0] in match.words}
    return bool(kinds & {"field", "kind"}) and not kinds & {"row", "column"}


def _counted(measure: Expression) -> Expression:
    return map_terms(measure, Count)


def _has_measure(measure: Expression) -> bool:
    return not isinstance(measure, Term) or bool(measure.of_kind("column", "metric", "band"))


def _is_overrun(measure: Expression) -> bool:
    """The worst overspend is the largest; the worst of anything else is the smallest."""
    return isinstance(measure, Arithmetic) and measure.op in ("-", "over", "above")
