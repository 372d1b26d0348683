"""Two tests on the same things: "over budget in May but under it to date", "in both May and June".

Each clause is read as a question of its own, so anything that can be tested alone can be tested with another.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, SIGNS
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, has_words, links_of, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Axis, Expression, Reduce, Series, Term, map_terms, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import GRAINS

Parser = Callable[[list[Item]], Expression]
_MOVES = ("rise", "fall", "grow")
_TESTS = (*OPERATORS, *SIGNS, *_MOVES, "overspend", "underspend", "adverse", "favorable")
_OTHER_SHAPES = ("if", "between", "most", "least", "worst", "top", "bottom", "rank", "difference", "first")


def read_clauses(items: list[Item], names: Names, parse: Parser) -> Expression | None:
    items = items[1:] if [item.role for item in items[:2]] in (["in", "which"], ["in", "count"]) else items
    sentence = Sentence(items)
    opening = sentence.role(0)
    if opening not in ("which", "who", "count", "is", "does") or sentence.has(*_OTHER_SHAPES):
        return None
    if not sentence.has(*_TESTS):
        return None
    if opening in ("is", "does"):
        return _in_each_period(sentence, parse)
    clauses = _by_test(sentence, names) or _by_period(sentence) or _by_figure(sentence)
    if not clauses:
        return None
    asks = Item("which", ()) if opening == "count" else items[0]
    first, second = (_passing(parse([asks, *clause[1:]])) for clause in clauses)
    return Reduce("count" if opening == "count" else "names", _both(first, second, names))


def _is_joint(item: Item) -> bool:
    return item.role == "and" or item.text.lower() == "but"


def _without_both(items: list[Item]) -> list[Item]:
    return [item for item in items if item.text.lower() != "both"]


def _by_test(sentence: Sentence, names: Names) -> tuple[list[Item], list[Item]] | None:
    """Split at the "and" between two tests, unless both are limits on the same rows, which need no help."""
    items = _without_both(sentence.items)
    tests = [at for at, item in enumerate(items) if item.role in _TESTS]
    joints = [at for at in range(tests[0], tests[-1]) if _is_joint(items[at])]
    rest = Sentence(items)
    if len(joints) != 1 or rest.has("or"):
        return None
    if all(rest.role(at + 1) == "number" for at in tests):
        figures = (items[at + 2 : rest.skip(at + 2, "word")] for at in tests)
        is_dated_twice = _period_phrase(items[: joints[0]]) and _period_phrase(items)
        if not is_dated_twice and not any(len(run) > 1 and _has_value(run, names) for run in figures):
            return None
    start = rest.skip(rest.skip(1, "of"), "word", *GRAINS)
    first, second = items[: joints[0]], items[joints[0] + 1 :]
    if second[0].role in _TESTS:  # it tests what the first does
        lead = items[: tests[0]]
    else:
        lead = items[:start] if second[0].role in WEAK else items[: rest.skip(start, "with", "is", "does")]
    is_shared = not any(item.role == "date" for item in first)
    left_out = next((at for at, item in enumerate(second) if item.role == "not" and at), len(second))
    shared = [*(_period_phrase(second[:left_out]) if is_shared else ()), *second[left_out:]]
    has_own_period = any(item.role in ("date", "last", "previous", "latest") for item in second)
    return [*first, *shared], [
        *lead,
        *second,
        *(() if has_own_period else _period_phrase(first[len(lead) :])),
    ]


def _has_value(items: list[Item], names: Names) -> bool:
    return any(link.kind == "value" for link in links_of(items, names))


def _period_phrase(items: list[Item]) -> list[Item]:
    """The "in May" that ends a clause."""
    return items[-2:] if [item.role for item in items[-2:]] == ["in", "date"] else []


def _two_periods(sentence: Sentence) -> tuple[int, int] | None:
    """The places of the periods in "May and June", if the question names no others."""
    places = [at for at, item in enumerate(sentence.items) if item.role == "date"]
    if len(places) != 2 or sentence.role(places[0] + 1) not in ("and", "or"):
        return None
    is_summed = sentence.has("sum") or {"total", "both"} & set(map(stem_of, sentence.items)) == {"total"}
    return (
        (places[0], places[1]) if sentence.skip(places[0] + 2, "in") == places[1] and not is_summed else None
    )


def _by_period(sentence: Sentence) -> tuple[list[Item], list[Item]] | None:
    """Split where the periods cannot be meant as one: after "both", or where one contains the other."""
    if not (places := _two_periods(sentence)):
        return None
    items, (first, second) = sentence.items, places
    periods = [items[at].tokens[0].period for at in places]
    overlap = any(period and period.to_date for period in periods)
    if sentence.role(first + 1) == "or":
        raise Ambiguous(f"Ask about '{items[first].text}' and '{items[second].text}' one at a time.")
    if not overlap and len(_without_both(items)) == len(items):
        return None
    if any(period and period.year for period in periods) and not all(p and p.year for p in periods):
        year = max(period.year or 0 for period in periods if period)
        items = [_in_year(item, year) if item.role == "date" else item for item in items]
    before, after = _without_both(items[:first]), items[second + 1 :]
    return [*before, items[first], *after], [*before, items[second], *after]


def _by_figure(sentence: Sentence) -> tuple[list[Item], list[Item]] | None:
    """Split "had both sales and profit above 100"."""
    items = sentence.items
    both = next((at for at, item in enumerate(items) if item.text.lower() == "both"), 0)
    joint = sentence.skip(both + 1, "word")
    test = sentence.skip(joint + 1, "word")
    if sentence.role(both - 1) not in ("with", "does", "is") or sentence.role(joint) != "and":
        return None
    if not both + 1 < joint < test - 1 or sentence.role(test) not in _TESTS:
        return None
    return [*items[:both], *items[both + 1 : joint], *items[test:]], [*items[:both], *items[joint + 1 :]]


def _in_year(item: Item, year: int) -> Item:
    token = item.tokens[0]
    period = replace(token.period, year=token.period.year or year) if token.period else None
    return replace(item, tokens=(replace(token, period=period), *item.tokens[1:]))


def _in_each_period(sentence: Sentence, parse: Parser) -> Expression | None:
    """ "Was profit above 100 in May and June" tests each of them, and not their sum."""
    places = _two_periods(sentence)
    if not places or sentence.has("every", "any", "each", *_MOVES) or not has_words(sentence.items):
        return None
    items, first = sentence.items, places[0]
    if not Sentence(items[:first]).has(*_TESTS) or sentence.role(first - 1) not in ("in", "all"):
        return None
    if any(item.tokens[0].period and item.tokens[0].period.to_date for item in items if item.role == "date"):
        raise Ambiguous(f"Ask about '{items[first].text}' and '{items[places[1]].text}' one at a time.")
    before = _without_both(items[:first])
    quantifier = Item("any" if sentence.role(first + 1) == "or" else "every", ())
    return parse([*before, quantifier, Item("period", ()), Item("in", ()), *items[first:]])


def _passing(found: Expression) -> Series:
    if not isinstance(found, Reduce) or found.function != "names" or not found.of.having:
        raise Unclear("It is not clear what each of the two conditions tests. Ask about one at a time.")
    return found.of


def _rows_picked(series: Series) -> set[object]:
    return {
        picked
        for term in terms(series.of)
        for picked in (*term.of_kind("value", "contains", "section"), *term.without, *term.tests)
    }


def _both(first: Series, second: Series, names: Names) -> Series:
    """The members that pass the tests of both. Each test keeps its own period."""
    is_one_time = {term.when for term in terms(first.of)} == {term.when for term in terms(second.of)}
    is_by_period = first.axis.grain is not None
    differing = _rows_picked(first) ^ _rows_picked(second)
    are_values = all(isinstance(link, Link) and link.kind == "value" for link in differing)
    if first.axis != second.axis or (differing and not (are_values and _is_grouped(first.axis, names))):
        raise Unclear("The two conditions are about different rows. Ask about one at a time.")
    if is_by_period and not is_one_time:
        raise Unclear("The two conditions are about different periods. Ask about one at a time.")

    is_dated = not is_one_time and not any(cube.time.column_periods for cube in names.cubes.values())

    def widened(term: Term) -> Term:
        links = tuple(link for link in term.links if link not in differing)
        return replace(term, links=links, when=None if is_dated else term.when)

    return replace(first, of=map_terms(first.of, widened), having=first.having + second.having)


def _is_grouped(axis: Axis, names: Names) -> bool:
    """Whether each member has rows of its own, from which each test can take some."""
    link = axis.link
    return (
        link is not None and link.column is not None and not names.cubes[link.table or 0].is_key(link.column)
    )
