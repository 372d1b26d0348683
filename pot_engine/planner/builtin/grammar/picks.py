"""Questions in two steps: "the first month that sales passed 100", "rent in our best sales month"."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.sentence import EXTREMES, WEAK, Sentence, has_words, links_of, stem_of
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import (
    Apply,
    Arithmetic,
    Axis,
    Count,
    Earliest,
    Expression,
    Lookup,
    Number,
    Reduce,
    Series,
    Term,
    Test,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.timeline import GRAINS

Reader = Callable[[Sentence], Expression]
_TRADING = ("buy", "bought", "order", "ordered", "purchase", "purchased", "sell", "sold")


def read_pick(sentence: Sentence, names: Names, read: Reader) -> Expression | None:
    found = (
        _running_past(sentence, read)
        or _first_time(sentence, names, read)
        or _at_extreme(sentence, read)
        or _share_passing(sentence, read)
        or _with_both(sentence, read)
        or _of_extreme_member(sentence, names, read)
    )
    if (
        sentence.has("which", "who")
        and not sentence.has("number")
        and "only" in names.asked
        and names.asked & {"buy", "bought", "sell", "sold"}
    ):
        raise Ambiguous("Those who had only one thing cannot be listed. Ask who had it, or who never did.")
    return found or _with_one_only(sentence, read) or _with_none(sentence, names, read)


def _running_past(sentence: Sentence, read: Reader) -> Expression | None:
    """ "When did cumulative sales pass 500" tests the total so far, and not each period's own figure."""
    items, which = sentence.items, sentence.find("which")
    asks_one = which is not None and sentence.role(which + 1) in GRAINS and items[which + 1].text[-1:] != "s"
    asks_one = asks_one or (
        which is not None and "date" in (i.text.lower() for i in items[which : which + 3])
    )
    if not (asks_one or sentence.has("what_time")) or not sentence.has(*OPERATORS, "positive", "negative"):
        return None
    is_to_date = any(
        item.when and any(period.to_date for period in item.when.periods) and sentence.role(at + 1) == "word"
        for at, item in enumerate(items)
    )
    if not is_to_date and not sentence.has("sum"):
        return None
    found = read(Sentence(item for item in items if item.role != "sum" and item.text.lower() != "first"))
    if not isinstance(found, Reduce) or found.function != "names" or found.of.axis.grain is None:
        raise Ambiguous(
            "A running total is tested by period, as in 'which month did cumulative sales pass 500'."
        )
    running = map_terms(found.of.of, lambda term: replace(term, loose=term.loose | {"running"}))
    return Earliest(replace(found, of=replace(found.of, of=running)))


def _groups_asked(sentence: Sentence, rest: list[Item], read: Reader) -> Series | None:
    """The rows that `rest` picks, if it only asks whose they are."""
    if sentence.role(0) not in ("which", "who", "count"):
        return None
    found = read(Sentence([Item("which", ()) if sentence.role(0) == "count" else rest[0], *rest[1:]]))
    is_names = isinstance(found, Reduce) and found.function == "names" and not found.of.having
    series = found.of if isinstance(found, Reduce) and is_names else None
    return series if series and series.axis.link and series.axis.link.kind == "field" else None


def _with_rows(sentence: Sentence, series: Series, kinds: list[tuple[str, Term]]) -> Expression:
    tests = (Test(op, Count(replace(term, loose=term.loose | {"row"})), Number(ZERO)) for op, term in kinds)
    members = Series(Count(Term(loose=frozenset(["row"]))), series.axis, tuple(tests))
    return Reduce("count" if sentence.role(0) == "count" else "names", members)


def _with_none(sentence: Sentence, names: Names, read: Reader) -> Expression | None:
    """Customers who "never bought a desk" are not those who bought something else."""
    items, at = sentence.items, sentence.find("not")
    if at is None or not any(item.role in ("word", "when") for item in items[at:]):
        return None
    is_undone = (
        items[at].text.lower().replace("'", "") in ("didnt", "did not") or sentence.role(at - 1) == "does"
    )
    is_undone = is_undone and not any(_is_state(link, names) for link in links_of(items[at:], names))
    verb = stem_of(items[at + 1]) in _TRADING and items[at].text.lower() != "not"
    last = items[sentence.skip(at + 1, "word") - 1]
    lacks_rows = items[at].text == "no" and last.text.lower() != stem_of(last)
    if not (verb or lacks_rows or is_undone or items[at].text.lower() == "never"):
        return None
    series = _groups_asked(sentence, [*items[:at], *items[at + 1 + verb :]], read)
    if series is None or not isinstance(term := series.of, Term):
        return None
    before = read(Sentence([Item("which", ()), *items[1:at]])) if has_words(items[2:at]) else Term()
    if any(each.of_kind("value") for each in terms(before)):
        raise Ambiguous("Ask which have none of one thing, with no other condition.")
    return _with_rows(sentence, series, [("==", term)])


def _is_state(link: Link, names: Names) -> bool:
    """Those who "didn't pay" have a row that is unpaid, whatever else they have paid."""
    if link.kind != "value":
        return link.kind != "field"
    cube = names.cubes[link.table or 0]
    return len(cube.distinct(link.column or 0)) < 3 or cube.has_class(
        cube.columns[link.column or 0].name, "status"
    )


def _with_both(sentence: Sentence, read: Reader) -> Expression | None:
    """Customers who bought "both desks and chairs" have rows of each."""
    rest = [item for item in sentence.items if item.text.lower() != "both"]
    joint = sentence.find("and")
    is_both = len(rest) < len(sentence.items) or (
        joint
        and not sentence.has("or")
        and any(stem_of(item) in _TRADING for item in sentence.items[2:joint])
    )
    series = _groups_asked(sentence, rest, read) if is_both else None
    if series is None or not isinstance(term := series.of, Term):
        return None
    for link in (link for link in term.of_kind("value") if len(link.values) == 2):
        each = (replace(link, text=str(value), values=(value,)) for value in link.values)
        kinds = [replace(term, links=(*term.dropping(link).links, one)) for one in each]
        return _with_rows(sentence, series, [(">", kind) for kind in kinds])
    return None


def _with_one_only(sentence: Sentence, read: Reader) -> Expression | None:
    """Customers who bought "desks but not chairs" have rows of the one, and none of the other."""
    if not any(item.text.lower() == "but not" for item in sentence.items):
        return None
    series = _groups_asked(sentence, sentence.items, read)
    if series is None or not isinstance(term := series.of, Term):
        return None
    if term.when and term.skipping and not term.without:
        return _in_one_period(sentence, series, term)
    if len(term.without) != 1:
        return None
    (lacked,) = term.without
    had = [link for link in term.of_kind("value") if link.facet == lacked.facet]
    if not had:
        return None
    some = replace(term, without=())
    none = replace(some, links=(*some.dropping(*had).links, lacked))
    return _with_rows(sentence, series, [(">", some), ("==", none)])


def _in_one_period(sentence: Sentence, series: Series, term: Term) -> Expression | None:
    """Customers who bought "in May but not in June". "In Q2 but not in June" only leaves June out."""
    periods = [period for when in (term.when, term.skipping) if when for period in when.periods]
    if len(periods) != 2 or len({(bool(period.month), bool(period.quarter)) for period in periods}) != 1:
        return None
    some = replace(term, skipping=None)
    return _with_rows(sentence, series, [(">", some), ("==", replace(some, when=term.skipping))])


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


def _first_time(sentence: Sentence, names: Names, read: Reader) -> Expression | None:
    items = sentence.items
    if not sentence.has(*OPERATORS, "negative", "positive", "zero") or sentence.has("count", "if", *EXTREMES):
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
        if not isinstance(found, Reduce) or found.function != "names":
            return None
        link = found.of.axis.link
        if found.of.axis.grain is None and not (link and link.column in names.cubes[link.table or 0].dates):
            if not grain and sentence.role(at + 1) in OPERATORS:
                raise Ambiguous("The first row that passes a test cannot be picked out. Ask which pass it.")
            return None
        return Earliest(found, way == "last")
    return None


def _at_extreme(sentence: Sentence, read: Reader) -> Expression | None:
    items, extreme = sentence.items, sentence.find(*EXTREMES)
    at = max((place for place, item in enumerate(items[:extreme]) if item.role == "in"), default=0)
    grains = [item for item in items[at:] if item.role in GRAINS]
    if (
        extreme is None
        or len(grains) != 1
        or not has_words(items[:at])
        or sentence.has("which", "when", "number")
    ):
        return None
    if sentence.role(at + 1) not in (*EXTREMES, *GRAINS) or not has_words(items[at:]):
        return None
    figure = read(Sentence(items[:at]))
    rest = [item for item in items[at + 1 :] if item is not grains[0] and item.role != "what_time"]
    key = read(Sentence([Item("which", ()), grains[0], *rest]))
    if not isinstance(figure, Term):
        raise Unclear(f"Ask which {grains[0].role} it is first, then for the figure in it.")
    return Lookup(Series(figure, Axis(grain=GRAINS[grains[0].role])), key)


def _of_extreme_member(sentence: Sentence, names: Names, read: Reader) -> Expression | None:
    """The "credit limit of the customer with the largest balance" finds the customer first."""
    items, extreme = sentence.items, sentence.find(*EXTREMES)
    if not extreme or [sentence.role(extreme - back) for back in (2, 1)] != ["word", "with"]:
        return None
    at = extreme - 2
    while sentence.role(at) == "word":
        at -= 1
    head = [item for item in items[: max(at, 0)] if item.role not in ("who", "which")]
    if sentence.role(at) not in ("of", "in") or sentence.has("number") or not has_words(items[extreme:]):
        return None
    wanted = links_of(head, names) if all(item.role in (*WEAK, "word", "when") for item in head) else ()
    if not wanted or "field" not in {link.kind for link in links_of(items[at:extreme], names)}:
        return None
    if sum(stem.startswith("@") for stem in names.asked) > sum(bool(item.when) for item in items):
        raise Unclear("It is not clear which period goes with which figure. Ask for one at a time.")
    key = read(Sentence([Item("which", ()), *items[at + 1 :]]))
    if not isinstance(key, Reduce) or key.function not in ("largest", "smallest") or not key.of.axis.link:
        return None
    field = key.of.axis.link
    is_one_row = key.of.by_row or names.cubes[field.table or 0].is_key(field.column or 0)
    if [link.kind for link in wanted] == ["field"] and is_one_row:
        return replace(key, of=replace(key.of, axis=Axis(wanted[0]), by_row=True))
    figure, ranked = read(Sentence(head)), next(terms(key.of.of), Term())
    is_whole = is_one_row or not (ranked.when or ranked.of_kind("value", "contains") or ranked.without)
    is_figure = {link.kind for link in wanted} <= {"column", "metric"}
    is_named = names.cubes[field.table or 0].is_key(field.column or 0) or not key.of.by_row
    if not (isinstance(figure, Term) and is_figure and is_whole and is_named):
        raise Unclear(f"Ask which {field.text} it is first, then for that figure.")
    return Lookup(Series(replace(figure, when=figure.when or ranked.when), key.of.axis), key)
