"""The measure at the core of a question, and the tests that the question puts on it."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.code.columns import quantities
from pot_engine.planner.builtin.grammar.comparisons import (
    OPERATORS,
    Limit,
    Rivalry,
    read_rivalry,
)
from pot_engine.planner.builtin.grammar.cues import Cues
from pot_engine.planner.builtin.grammar.phrases import added, borrow, likewise, merged, share_context
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS, Relations
from pot_engine.planner.builtin.grammar.sentence import Condition, Sentence, has_words, links_of, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Appraisal,
    Arithmetic,
    Axis,
    Count,
    Elapsed,
    Expression,
    Listing,
    Number,
    Overall,
    Reduce,
    Series,
    Share,
    Term,
    Test,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import When

# Stands for the question's own measure in a test, until that measure is complete.
MEASURE = Term(loose=frozenset(["measure"]))
_WHOLES = ("overall", "group", "company", "company wide", "portfolio", "total")
_MOVES = ("rise", "fall", "grow", "improve", "overspend", "underspend", "adverse", "favorable")


def read_measure(
    sentence: Sentence, names: Names, cues: Cues, as_amount: bool
) -> tuple[Expression, tuple[Test, ...]]:
    relations = Relations(names, cues.apart, as_amount or cues.absolute, cues.as_rate)
    said = list(sentence.items)
    appraisal = _take_appraisal(sentence, names)
    gap = (sentence.has("overspend") and sentence.has("over", "above")) or (
        sentence.has("underspend") and sentence.has("below")
    )
    is_gap_total = gap and cues.sums and not cues.asks_which and (not cues.limits or _is_by_rate(cues))
    if sentence.take("excess") or (is_gap_total and sentence.take("overspend", "underspend")):
        return _excess(sentence, relations, cues), ()
    annualized, inclusive = sentence.take("annualized"), sentence.take("inclusive")
    days = next((item.days for item in sentence.items if isinstance(item, Condition) and item.days), None)
    is_tested = cues.is_yes_no and not sentence.has(*OPERATORS) and not cues.limits
    steady = is_tested and sentence.has("unchanged")
    sentence.items = [
        replace(i, role="change") if steady and i.role == "unchanged" else i for i in sentence.items
    ]
    asks_change = (
        is_tested and sentence.has("change") and not sentence.has(*_MOVES) and sentence.role(0) != "any"
    )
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
        first = sentence.find("of") or 0
        if has_words(sentence.items[:first]) or not cues.is_yes_no:
            sentence.items[at] = replace(sentence.items[at], role="share_of")
        elif any(item.when for item in sentence.items[:first]):
            raise Ambiguous("It is not clear which is the part and which the whole. Write 'A as a % of B'.")
        else:  # "is more than half of revenue from desks"
            sentence.items[:first] = [Item("percent", ())]
    measure, tests = (
        _against(sentence, rivalry, relations, cues) if rivalry else (relations.read(sentence), [])
    )
    if isinstance(measure, Listing) and cues.sums and not cues.apart:
        are_totals = all(
            any("total" in link.text.lower() for link in t.of_kind("row")) for t in terms(measure)
        )
        is_apart = (are_totals or _are_unlike(measure, names)) and not sentence.has("sum")
        measure = measure if is_apart else added(measure)
    measure = map_terms(measure, lambda term: Elapsed(term, *days)) if days else measure
    measure = replace(appraisal, of=measure) if appraisal else measure
    measure = Apply("annualized", measure) if annualized else measure
    tests += [_limit_test(limit, measure, relations) for limit in cues.limits]
    if isinstance(measure, Term) and (cues.quantifier or not cues.is_yes_no):
        measure, conditions = _split_conditions(measure, names)
        tests += conditions
    asks_amount = cues.counts and not cues.counts_members and "count" not in cues.axes
    if not tests and moves and cues.tests_truth and not asks_amount:  # "which regions declined"
        tests.append(Test(">=" if inclusive else ">", MEASURE, Number(ZERO)))
    if not tests and asks_change and (steady or any(i.text.lower() == "change" for i in said[-3:])):
        tests.append(Test("==" if steady else "!=", MEASURE, Number(ZERO)))
    if cues.beside_average:
        tests.append(_average_test(measure, cues))
    picks = cues.counts_members or (
        cues.asks_whether and not (cues.ranking or cues.average or "by" in cues.axes)
    )
    is_ledger = cues.counts and not any(cube.itemised for cube in names.cubes.values())
    kinds = ("column", "band", *["metric"] * (is_ledger and sentence.has("with")))
    if not tests and picks and isinstance(measure, Term) and measure.of_kind(*kinds):
        measure = replace(measure, links=tuple(_any_of(link, names) for link in measure.links))
        tests.append(Test("!=", MEASURE, Number(ZERO)))  # "how many people worked overtime"
    return measure, tuple(tests)


def _are_unlike(listing: Listing, names: Names) -> bool:
    """ "Total units and revenue" and "total revenue and cost" are two totals."""
    sorts = set()
    for link in (link for term in terms(listing) for link in term.of_kind("column", "row")):
        cube = names.cubes[link.table or 0]
        if link.kind == "column" and link.members <= set(quantities(cube)):
            sorts.add("units")
        elif cube.is_titled(link.text, "revenue"):
            sorts.add("revenue")
        elif cube.has_class(link.text, "cost") or "profit" in cube.words(link.text):
            sorts.add("cost" if cube.has_class(link.text, "cost") else "profit")
        elif link.kind == "column" and "units" in sorts:
            sorts.add("other")
    return len(sorts) > 1


def _any_of(link: Link, names: Names) -> Link:
    """Overtime hours and overtime pay are filled on the same rows, so either tells who had any."""
    if link.kind != "column" or len(link.members) < 2:
        return link
    cube = names.cubes[link.table or 0]
    filled = {tuple(bool(cube.columns[i].values[row]) for row in cube.body) for i in link.members}
    is_alike = len(filled) == 1 and not all(min(filled))
    return replace(link, members=frozenset([min(link.members)])) if is_alike else link


def _average_test(measure: Expression, cues: Cues) -> Test:
    """ "Above average" compares each member with the mean of them all."""
    op, function = cues.beside_average
    axis = cues.axes.get("which") or cues.axes.get("count")
    if not isinstance(measure, Term) or cues.is_yes_no:
        raise Unclear("Ask which are above the average, or how many are.")
    if axis is None and any(link.kind == "field" for link in measure.links) and not cues.names_documents:
        axis = Axis(measure.of_kind("field")[0])
    plain = measure.dropping(*measure.of_kind("field"))
    if measure.of_kind("value", "contains"):
        raise Ambiguous(
            "The average could be of those rows, or of all. Ask for it first, then give the figure."
        )
    return Test(op, MEASURE, Overall(Reduce(function, Series(plain, axis or Axis()))))


def _excess(sentence: Sentence, relations: Relations, cues: Cues) -> Expression:
    """The part of each row that lies above a limit, added up. Rows under the limit offset nothing."""
    rivalry = read_rivalry(sentence, divides=False)
    margins = cues.limits if rivalry and _is_by_rate(cues) else []
    if rivalry and cues.limits == margins:
        rival = relations.plain([item for item in rivalry.rival if item.role != "sum"])
        test = share_context(Test(rivalry.op, relations.plain(sentence.items), rival), relations.names)
        if isinstance(test, Test) and test.op == "<" and "excess" not in relations.names.asked:
            test = Test(">", test.right, test.left)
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
    if margins and rivalry and rivalry.op[0] != ">":
        raise Unclear("Ask which are that far below first, then for their figures by name.")
    having = tuple(Test(m.op, Arithmetic("over", test.left, test.right), Number(m.amount)) for m in margins)
    return Reduce("sum", Series(Arithmetic("above", test.left, test.right), having=having or (test,)))


def _is_by_rate(cues: Cues) -> bool:
    """Whether the only limit is that of "more than 5% over budget"."""
    return len(cues.limits) == 1 and _has_rate_limit(cues) and cues.limits[0].op[0] == ">"


def _has_rate_limit(cues: Cues) -> bool:
    return any(limit.amount.percent and not limit.subject for limit in cues.limits)


def _is_over_target(sentence: Sentence, names: Names) -> bool:
    after = sentence.items[sentence.find("over") or 0 :]
    return any(token.stem in names.vocabulary.of_class("target") for item in after for token in item.tokens)


def _against(
    sentence: Sentence, rivalry: Rivalry, relations: Relations, cues: Cues
) -> tuple[Expression, list[Test]]:
    """One figure against another: the gap between them, or the test that one exceeds the other."""
    is_pair = any(item.when and item.when.kind == "list" for item in rivalry.rival)
    if is_pair and "both" in relations.names.asked and sentence.has("when"):
        raise Ambiguous("That is two comparisons. Ask them one at a time.")
    if rivalry.subject and not cues.tests_truth:
        _require_one_figure(sentence, rivalry.subject, cues, relations.names)
    relative = bool(sentence.take("percent")) or _has_rate_limit(cues)
    sentence.take(*GAPS)
    rival = Sentence(_with_same_movement(sentence, list(rivalry.rival)))
    _now_against_then(sentence, rival)
    by_rate = cues.as_rate or (relative and cues.tests_truth and sentence.has(*CHANGING))
    sides = Relations(relations.names, False, relations.as_amount, by_rate and not _has_rate_limit(cues))
    left, right = added(sides.read(sentence)), added(sides.read(rival))
    if rivalry.word == "equal" and isinstance(left, Share) and not cues.tests_truth:
        raise Unclear("Write only the calculation, as in 'A as % of B'.")
    if cues.tests_truth and not cues.limits and (peer := _peer(left, right, cues, relations.names)):
        return peer[0], [Test(rivalry.op, *peer)]
    right = likewise(left, right, relations.names)
    gap = share_context(Arithmetic("over" if relative else "above", left, right), relations.names)
    assert isinstance(gap, Arithmetic)
    if cues.tests_truth and not (cues.is_yes_no or cues.limits) and (whole := _for_all(gap, rivalry)):
        return gap.left, [Test(rivalry.op, gap.left, whole)]
    is_filter = cues.sums and not sentence.has("how_much") and not cues.ranking
    if (cues.tests_truth or is_filter or rivalry.word == "equal") and all(
        limit.subject for limit in cues.limits
    ):
        return gap if cues.ranking else gap.left, [Test(rivalry.op, gap.left, gap.right)]
    return Apply("negate", gap) if rivalry.op[0] == "<" else gap, []


def _require_one_figure(sentence: Sentence, subject: tuple[Item, ...], cues: Cues, names: Names) -> None:
    """ "Where A exceeds B" picks rows. A gap or a third figure, asked of them, is not that of A to B."""
    rest = Sentence(item for item in sentence.items if not any(item is own for own in subject))
    tested = links_of(subject, names)
    figures = [link for link in links_of(rest.items, names) if link.kind in ("column", "metric")]
    asks_gap = not cues.ranking and rest.has(*GAPS, "how_much", "difference")
    is_own_total = set(figures) <= set(tested) and (cues.sums or cues.average) and not cues.ranking
    if asks_gap or (figures and not is_own_total):
        raise Ambiguous(
            "Ask which rows pass that test first, then for their figures by name. "
            "For their gaps added up, write 'total excess of A over B'."
        )


def _peer(left: Expression, right: Expression, cues: Cues, names: Names) -> tuple[Expression, Overall] | None:
    """ "Which reps have a higher margin than Ana" sets the figure of each against hers."""
    axis = cues.axes.get("which")
    if axis is None or axis.link is None or not isinstance(right, Term):
        return None
    peers = [link for link in right.of_kind("value") if link.column == axis.link.column]
    if len(peers) != 1 or len(peers[0].values) != 1 or right.of_kind("value") != list(right.links):
        return None
    if right.when and any(term.when for term in terms(left)):
        return None
    figure = map_terms(share_context(left, names), lambda term: merged(term, right.dropping(*peers)))
    if cues.names_documents and isinstance(figure, Term) and not figure.of_kind("column", "metric"):
        if names.asked.isdisjoint(("more", "fewer")):
            raise Ambiguous("That could be by number or by amount. Write 'more', or name the column.")
        figure = Count(figure)
    return figure, Overall(map_terms(figure, lambda term: merged(term, Term((*peers,)))))


def _for_all(gap: Arithmetic, rivalry: Rivalry) -> Overall | None:
    """In "which stores beat the overall margin", each one's figure is set against that of them all."""
    if not any(item.text.lower() in _WHOLES for item in rivalry.rival):
        return None

    def bare(term: Term) -> Term:
        return replace(term.dropping(*term.of_kind("kind", "field")), loose=frozenset())

    left, right = (map_terms(side, bare) for side in (gap.left, gap.right))
    is_narrowed = any(term.of_kind("value", "contains", "section") or term.without for term in terms(left))
    return Overall(right) if left == right and not is_narrowed else None


def _now_against_then(sentence: Sentence, rival: Sentence) -> None:
    """ "Higher than last month" sets the latest month against the one before it."""
    at = rival.find("when")
    when = rival.items[at].when if at is not None else None
    if at is None or not when or sentence.has("when") or has_words(rival.items):
        return
    is_last = when.kind == "last" and when.is_single and rival.items[at].text.lower().startswith("last")
    if when.grain and (is_last or when.kind == "previous"):
        rival.items[at] = replace(rival.items[at], when=When("previous", grain=when.grain))
        sentence.items.append(Item("when", (), when=When("last", grain=when.grain)))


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
    idle = names.vocabulary.of_class("appraisal") | ({"discounted"} if is_discounted else set())
    sentence.items = [
        item
        for item in sentence.items
        if item not in rates and not (item.tokens and {t.stem for t in item.tokens} <= idle)
    ]
    return Appraisal(functions.pop(), Term(), rates[0].amount if rates else None)
