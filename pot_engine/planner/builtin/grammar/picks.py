"""Questions in two steps: "the first month that sales passed 100", "rent in our best sales month"."""

from __future__ import annotations

from collections.abc import Callable

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, has_words
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Axis,
    Earliest,
    Expression,
    Lookup,
    Reduce,
    Series,
    Term,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import GRAINS

Reader = Callable[[Sentence], Expression]
_EXTREMES = ("most", "least", "worst")


def read_pick(sentence: Sentence, read: Reader) -> Expression | None:
    return _first_time(sentence, read) or _at_extreme(sentence, read) or _share_passing(sentence, read)


def _share_passing(sentence: Sentence, read: Reader) -> Expression | None:
    """ "What % of reps hit target" counts those that did, and all of them."""
    items, at = sentence.items, sentence.skip(0, *WEAK)
    test = sentence.find(
        *OPERATORS, "favorable", "adverse", "overspend", "underspend", "rise", "fall", "grow"
    )
    if sentence.role(at) not in ("percent", "share") or sentence.role(at + 1) != "of" or test is None:
        return None
    end = sentence.skip(at + 2, "word", *GRAINS)
    noun = items[end - 1].tokens[-1] if end > at + 2 else None
    if not noun or noun.word == noun.stem or any(item.role == "number" for item in items[test : test + 2]):
        return None
    try:
        passing = read(Sentence([Item("count", ()), *items[at + 2 :]]))
    except Ambiguous:
        raise
    except Unclear:
        return None
    if not isinstance(passing, Reduce) or passing.function != "count" or passing.of.axis.link is None:
        return None
    if any(term.of_kind("value", "contains", "section") for term in terms(passing)) and end == at + 3:
        raise Unclear("It is not clear which rows make up the whole. Ask 'how many' instead.")
    return Apply(
        "percent", Arithmetic("/", passing, read(Sentence([Item("count", ()), *items[at + 2 : end]])))
    )


def _first_time(sentence: Sentence, read: Reader) -> Expression | None:
    items = sentence.items
    if not sentence.has(*OPERATORS, "negative", "positive", "zero") or sentence.has(
        "count", "if", *_EXTREMES
    ):
        return None
    for at, item in enumerate(items):
        way = item.when.kind if item.when and item.when.is_single else item.role
        if way not in ("first", "last") or not item.text.lower().startswith(("first", "last", "earliest")):
            continue
        grain = item.when.grain if item.when else 0
        leads = all(each.role in (*WEAK, "what_time", "which") for each in items[:at])
        is_clause = way == "first" or sentence.role(at + 1) == "with" or sentence.role(0) == "what_time"
        if (
            not grain
            and leads
            and way == "first"
            and sentence.has("with")
            and any(i.text.lower() == "date" for i in items)
        ):
            raise Ambiguous(
                "The first date that passes a test cannot be picked out. Ask which dates pass it."
            )
        if grain and leads and is_clause and sentence.role(0) not in ("is", "does"):
            noun = next(name for name, months in GRAINS.items() if months == grain)
            rest = [Item("which", ()), Item(noun, ()), *items[at + 1 :]]
        elif not grain and sentence.has("what_time", "which"):
            rest = [*items[:at], *items[at + 1 :]]
        else:
            continue
        found = read(Sentence(rest))
        if not isinstance(found, Reduce) or found.function != "names" or found.of.axis.grain is None:
            return None
        return Earliest(found, way == "last")
    return None


def _at_extreme(sentence: Sentence, read: Reader) -> Expression | None:
    items, extreme = sentence.items, sentence.find(*_EXTREMES)
    at = max((place for place, item in enumerate(items[:extreme]) if item.role == "in"), default=0)
    grains = [item for item in items[at:] if item.role in GRAINS]
    if (
        extreme is None
        or len(grains) != 1
        or not has_words(items[:at])
        or sentence.has("which", "when", "number")
    ):
        return None
    if sentence.role(at + 1) not in (*_EXTREMES, *GRAINS) or not has_words(items[at:]):
        return None
    figure = read(Sentence(items[:at]))
    rest = [item for item in items[at + 1 :] if item is not grains[0] and item.role != "what_time"]
    key = read(Sentence([Item("which", ()), grains[0], *rest]))
    if not isinstance(figure, Term):
        raise Unclear(f"Ask which {grains[0].role} it is first, then for the figure in it.")
    return Lookup(Series(figure, Axis(grain=GRAINS[grains[0].role])), key)
