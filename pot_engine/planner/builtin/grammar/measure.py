"""The measure at the core of a question, and the tests that the question puts on it."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import (
    Limit,
    Rivalry,
    read_rivalry,
)
from pot_engine.planner.builtin.grammar.cues import Cues
from pot_engine.planner.builtin.grammar.phrases import added, borrow, share_context
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS, Relations
from pot_engine.planner.builtin.grammar.sentence import Sentence, has_words, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Appraisal,
    Arithmetic,
    Expression,
    Listing,
    Number,
    Reduce,
    Series,
    Term,
    Test,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Unclear

# Stands for the question's own measure in a test, until that measure is complete.
MEASURE = Term(loose=frozenset(["measure"]))
_MOVES = ("rise", "fall", "grow", "improve", "overspend", "underspend", "adverse", "favorable")


def read_measure(
    sentence: Sentence, names: Names, cues: Cues, as_amount: bool
) -> tuple[Expression, tuple[Test, ...]]:
    relations = Relations(names, cues.apart, as_amount or cues.absolute, cues.as_rate)
    appraisal = _take_appraisal(sentence, names)
    if sentence.take("excess"):
        return _excess(sentence, relations, cues), ()
    annualized = sentence.take("annualized")
    rivalry = read_rivalry(sentence, divides=not cues.tests_truth and not _is_over_target(sentence, names))
    moves = sentence.has(*_MOVES)
    if (
        _has_rate_limit(cues)
        and sentence.has("of")
        and not sentence.has(*CHANGING, *GAPS, "share", "percent", "share_of")
    ):
        at = max(
            i for i, item in enumerate(sentence.items) if item.role == "of"
        )  # "above 20% of the portfolio"
        sentence.items[at] = replace(sentence.items[at], role="share_of")
    measure, tests = (
        _against(sentence, rivalry, relations, cues) if rivalry else (relations.read(sentence), [])
    )
    if isinstance(measure, Listing) and cues.sums and not cues.apart:
        are_totals = all(
            any("total" in link.text.lower() for link in t.of_kind("row")) for t in terms(measure)
        )
        measure = measure if are_totals and not sentence.has("sum") else added(measure)
    measure = replace(appraisal, of=measure) if appraisal else measure
    measure = Apply("annualized", measure) if annualized else measure
    tests += [_limit_test(limit, measure, relations) for limit in cues.limits]
    if isinstance(measure, Term) and (cues.quantifier or not cues.is_yes_no):
        measure, conditions = _split_conditions(measure, names)
        tests += conditions
    asks_amount = cues.counts and not cues.counts_members and "count" not in cues.axes
    if not tests and moves and cues.tests_truth and not asks_amount:  # "which regions declined"
        tests.append(Test(">", MEASURE, Number(ZERO)))
    if not tests and cues.counts_members and isinstance(measure, Term) and measure.of_kind("column", "band"):
        tests.append(Test("!=", MEASURE, Number(ZERO)))  # "how many people worked overtime"
    return measure, tuple(tests)


def _excess(sentence: Sentence, relations: Relations, cues: Cues) -> Expression:
    """The part of each row that lies above a limit, added up. Rows under the limit offset nothing."""
    rivalry = read_rivalry(sentence, divides=False)
    if rivalry and not cues.limits:
        rival = relations.plain([item for item in rivalry.rival if item.role != "sum"])
        test = share_context(Test(rivalry.op, relations.plain(sentence.items), rival), relations.names)
    else:
        measure = relations.plain(sentence.items)
        tests = [_limit_test(limit, measure, relations) for limit in cues.limits]
        test = tests[0] if len(tests) == 1 and not rivalry else measure
        test = replace(test, left=measure) if isinstance(test, Test) and test.left is MEASURE else test
    if (
        not isinstance(test, Test)
        or test.op[0] != ">"
        or cues.ranking
        or cues.average
        or cues.counts
        or cues.asks_which
    ):
        raise Unclear("Say what is in excess of what, as in 'total excess of claims over 300'.")
    return Reduce("sum", Series(Arithmetic("above", test.left, test.right), having=(test,)))


def _has_rate_limit(cues: Cues) -> bool:
    return any(limit.amount.percent and not limit.subject for limit in cues.limits)


def _is_over_target(sentence: Sentence, names: Names) -> bool:
    after = sentence.items[sentence.find("over") or 0 :]
    return any(token.stem in names.vocabulary.of_class("target") for item in after for token in item.tokens)


def _against(
    sentence: Sentence, rivalry: Rivalry, relations: Relations, cues: Cues
) -> tuple[Expression, list[Test]]:
    """One figure against another: the gap between them, or the test that one exceeds the other."""
    relative = bool(sentence.take("percent")) or _has_rate_limit(cues)
    sentence.take(*GAPS)
    rival = Sentence(_with_same_movement(sentence, list(rivalry.rival)))
    sides = Relations(relations.names, False, relations.as_amount, cues.as_rate and not _has_rate_limit(cues))
    left, right = added(sides.read(sentence)), added(sides.read(rival))
    gap = share_context(Arithmetic("over" if relative else "above", left, right), relations.names)
    assert isinstance(gap, Arithmetic)
    is_filter = cues.sums and not sentence.has("how_much") and not cues.ranking
    if (cues.tests_truth or is_filter or rivalry.word == "equal") and all(
        limit.subject for limit in cues.limits
    ):
        return gap if cues.ranking else gap.left, [Test(rivalry.op, gap.left, gap.right)]
    return Apply("negate", gap) if rivalry.op[0] == "<" else gap, []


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


def _limit_test(limit: Limit, measure: Expression, relations: Relations) -> Test:
    if not limit.subject:
        return Test(limit.op, MEASURE, Number(limit.amount))
    donor = next(terms(measure), Term())
    donor = donor.dropping(*donor.of_kind("column", "metric", "band"))
    subject = map_terms(relations.plain(limit.subject), lambda term: borrow(term, donor, relations.names))
    return Test(limit.op, subject, Number(limit.amount))


def _split_conditions(term: Term, names: Names) -> tuple[Term, list[Test]]:
    """A metric that compares, such as "out of stock", is a test and no measure."""
    for link in term.of_kind("metric"):
        if names.vocabulary.metrics[str(link.values[0])].formulas[0].is_test:
            test = expand(names, term.dropping(*term.of_kind("column")))
            return (term.dropping(link), [test]) if isinstance(test, Test) else (term, [])
    return term, []


def _take_appraisal(sentence: Sentence, names: Names) -> Appraisal | None:
    functions = {item.role for item in sentence.items if item.role in ("npv", "irr", "payback")}
    if len(functions) != 1:
        return None
    is_discounted = functions == {"payback"} and any(stem_of(item) == "discounted" for item in sentence.items)
    sentence.take(*functions)
    functions = {"discounted payback"} if is_discounted else functions
    rates = [
        i for i in sentence.items if i.amount and i.amount.percent and (functions == {"npv"} or is_discounted)
    ][:1]
    idle = names.vocabulary.of_class("appraisal")
    sentence.items = [
        item
        for item in sentence.items
        if item not in rates and not (item.tokens and {t.stem for t in item.tokens} <= idle)
    ]
    return Appraisal(functions.pop(), Term(), rates[0].amount if rates else None)
