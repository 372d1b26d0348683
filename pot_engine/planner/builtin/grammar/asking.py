"""What a question asks for, where its question word does not say: "where", "what did they buy", "who"."""

from __future__ import annotations

import itertools
from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS
from pot_engine.planner.builtin.grammar.sentence import (
    EXTREMES,
    WEAK,
    Sentence,
    has_words,
    links_of,
    stem_of,
    which_of,
)
from pot_engine.planner.builtin.lexicon.tokens import word_token
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.timeline import When

_MOVES = ("rise", "fall", "grow", "overspend", "underspend")
_WHICH = Item("which", (word_token("which", "which"),))
_ASKS = ("count", "how_much", "what", "which", "who", "what_time")
# Nouns for whoever a row is about, and the columns that may name them.
_PARTIES = {
    **dict.fromkeys(("debtor", "buyer"), ("customer",)),
    "creditor": ("vendor",),
    "account": ("customer", "vendor"),
}
_THERE = ("here", "us", "service", "company", "firm", "book", "employed", "fleet", "business")
_DEBTS = ("debt", "loan", "facility", "borrowing")
_SUMMARIES = {
    **dict.fromkeys(("number", "count", "#", "how many"), "count"),
    **dict.fromkeys(("total", "sum", "value", "amount", "worth", "how much"), "total"),
    **{word: word for word in ("average", "median")},
}


def read_asking(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    if sentence.role(0) == "does" and sentence.role(1) in _ASKS:  # "do you know who"
        sentence.cut(0, 1)
    _relative_pronoun(sentence, names)
    for require in (_one_question, _one_summary, _one_comparison, _no_streak):
        require(sentence)
    for read in (
        _where,
        _what_goods,
        _what_things,
        _named_parties,
        _what_passes,
        _top_party,
        _there_longest,
        _what_comes_first,
        _heads,
    ):
        read(sentence, names)
    return sentence.items


def _relative_pronoun(sentence: Sentence, names: Names) -> None:
    """In "total pay of staff who joined in May", "who" asks for no names."""
    items = sentence.items
    for at, item in enumerate(items[:-1]):
        if item.text.lower() not in ("who", "which") or sentence.role(at - 1) != "word":
            continue
        lead = Sentence(items[:at])
        is_figure = lead.has("count", "sum", "how_much", "average", "median", "percent", "share") or (
            lead.has("of", "in", "from")
            and any(
                link.kind in ("column", "metric") for each in items[:at] for link in links_of([each], names)
            )
        )
        is_subject = item.text.lower() == "who" or sentence.role(at + 1) in ("is", "with", "not")
        if is_figure and is_subject and not sentence.has(*EXTREMES, *OPERATORS):
            items[at] = replace(item, role="is")


def _one_question(sentence: Sentence) -> None:
    """One of two questions would be dropped, or the two run together."""
    for at, item in enumerate(sentence.items):
        is_second = item.role == "and" and sentence.role(at + 1) in _ASKS and has_words(sentence.items[:at])
        if is_second and not sentence.has("if", "number", "difference"):
            raise Ambiguous("That is two questions. Ask them one at a time.")


def _one_summary(sentence: Sentence) -> None:
    """ "Number and value of orders", "how many orders and total revenue"."""
    if not sentence.has("and") or sentence.has(
        *OPERATORS, *EXTREMES, "difference", "ratio", "between", "by", "if"
    ):
        return
    kinds = [_SUMMARIES.get(item.text.lower(), item.role) for item in sentence.items]
    for at, (joint, second) in enumerate(itertools.pairwise(kinds)):
        before = set(kinds[:at] if sentence.has("count") else kinds[max(at - 1, 0) : at])
        firsts = before & set(_SUMMARIES.values()) - {second}
        if joint == "and" and second in _SUMMARIES.values() and firsts:
            raise Ambiguous(f"That asks for the {min(firsts)} and for the {second}. Ask for one at a time.")


def _no_streak(sentence: Sentence) -> None:
    stems = list(map(stem_of, sentence.items))
    if ("in", "row") in pairwise(stems) and sentence.has("month", "quarter", "year", "period", "day"):
        raise Ambiguous("A run of periods cannot be counted. Ask which periods pass the test.")


def _one_comparison(sentence: Sentence) -> None:
    for item in sentence.items:
        is_pair = item.when and item.when.kind == "list" and " over " in item.text.lower()
        if is_pair and not sentence.has(*CHANGING, *GAPS, "difference", "ratio", "higher", "lower", "versus"):
            raise Ambiguous(f"'{item.text}' could be a change or a ratio. Write 'growth', 'change' or '/'.")


def _field_in(names: Names, word_class: str) -> Link | None:
    """The first text column that a word of the class names in full."""
    found = (
        name.link
        for (word,) in names.vocabulary.phrases(word_class)
        for name in names.by_stem.get(word, ())
        if name.link.kind == "field" and name.needed == {word}
    )
    return next(found, None)


def _where(sentence: Sentence, names: Names) -> None:
    """ "Where did we sell the most" asks for a place, or in a statement for a line or a column."""
    items = sentence.items
    if not items or items[0].text.lower() != "where" or sentence.role(1) not in ("is", "does", "with"):
        return
    is_choice = sentence.has(*EXTREMES, *OPERATORS, "overspend", "underspend", "negative")
    if not is_choice and not {"miss", "missed"} & set(map(stem_of, items)):
        return
    if place := _field_in(names, "place"):
        items[:1] = which_of(place)
    elif all(cube.itemised for cube in names.cubes.values()):
        items[0] = replace(items[0], role="which")
    else:
        raise Ambiguous("No column of the table says where. Start with 'which', and name the column.")


def _what_goods(sentence: Sentence, names: Names) -> None:
    """ "What did Acorn buy" and "what sells best" ask for the goods."""
    items = sentence.items
    trading = names.vocabulary.of_class("trading")
    if sentence.role(0) != "what" or names.asked.isdisjoint(trading):
        return
    verbs = [at for at, item in enumerate(items) if stem_of(item) in trading]
    if len(verbs) != 1 or sentence.has("currency", "sum", "average", "percent"):
        return
    (at,) = verbs
    rest = [*items[1:at], *items[at + 1 :]]
    links, is_ranked = links_of(rest, names), sentence.has(*EXTREMES)
    is_verb = sentence.role(1) in ("does", "with") or at == 1
    if not is_verb or any(link.kind != "value" for link in links) or (has_words(rest) and not links):
        return
    goods = _field_in(names, "goods")
    if goods is None or not (links or is_ranked) or any(link.column == goods.column for link in links):
        return
    if is_ranked or stem_of(items[at]) not in ("sell", "sold"):  # "what did Ana sell" is her sales
        items[:] = [*which_of(goods), *(items[1:] if is_ranked else rest)]


def _what_things(sentence: Sentence, names: Names) -> None:
    """ "What items got added" is "which items", and "months with a loss" is "which months"."""
    items = sentence.items
    is_plural = bool(items) and items[0].text.lower().endswith("s") and not sentence.has(*_ASKS, *EXTREMES)
    is_periods = sentence.role(0) in ("month", "quarter", "year") and sentence.role(1) == "with"
    is_shared = "both" in map(stem_of, items) and [link.kind for link in links_of(items[:1], names)] == [
        "field"
    ]
    is_having = [item.role for item in items] == ["word", "with", *["word"] * (len(items) - 2)] and [
        link.kind for side in (items[:1], items[2:]) for link in links_of(side, names)
    ] == ["field", "column"]
    is_tested = (
        is_plural
        and sentence.role(1) in ("with", "over", "above", "below", *_MOVES)
        and sentence.has(*_MOVES, "over", "above", "below")
        and not sentence.has("number", "sum", "average", "percent", "by", "share", "share_of")
        and _names_members(items[0], names)
    )
    if is_plural and (is_periods or is_shared or is_having or is_tested):
        items.insert(0, _WHICH)
    if [sentence.role(at) for at in range(3)] == ["what", "word", "word"] and items[0].text.lower() == "what":
        is_plural = items[1].tokens[0].word != stem_of(items[1])
        if is_plural and [link.kind for link in links_of(items[1:2], names)] == ["field"]:
            items[0] = _WHICH


def _names_members(item: Item, names: Names) -> bool:
    matches = find_matches(names, frozenset([stem_of(item)]))
    return any(match.link.kind == "field" and match.is_whole for match in matches) or {
        match.link.kind for match in matches
    } == {"kind"}


def _named_parties(sentence: Sentence, names: Names) -> None:
    """ "Suppliers we have not paid" asks which they are."""
    items = sentence.items
    if [item.role for item in items] == ["which", "not", "word", "word"]:  # "list the non core stores"
        named = [[link.kind for link in links_of([item], names)] for item in items[2:]]
        items[1:] = [items[3], *items[1:3]] if named == [["value"], ["field"]] else items[1:]
    if sentence.role(0) != "word" or not sentence.has("not") or items[0].tokens[0].word == stem_of(items[0]):
        return
    kinds = [link.kind for link in links_of(items, names)]
    is_plain = all(item.role in ("word", "not", "with", "is") for item in items)
    if (
        is_plain
        and kinds == ["field", "value"]
        and stem_of(items[0]) in ("supplier", "vendor", "customer", "client")
    ):
        items.insert(0, _WHICH)


def _what_passes(sentence: Sentence, names: Names) -> None:
    """ "What is over budget" and "what is out of stock" ask which rows are."""
    items = sentence.items
    if [sentence.role(0), sentence.role(1)] != ["what", "is"] or sentence.has("number", "percent", "day"):
        return

    def is_state(link: Link) -> bool:
        return link.kind == "metric" and names.vocabulary.metrics[str(link.values[0])].formulas[0].is_test

    named = (
        name for stem in names.asked for name in names.by_stem.get(stem, ()) if name.needed <= names.asked
    )
    links = links_of(items, names) if any(is_state(name.link) for name in named) else ()
    is_bare = len(links) == 1 and is_state(links[0]) and not {"value", "total", "worth"} & names.asked
    if sentence.role(2) in ("over", "above", "below") or is_bare:
        items[0] = replace(items[0], role="which")


def _top_party(sentence: Sentence, names: Names) -> None:
    """The "biggest debtor" and the "largest retail account" are names. An "account balance" is a figure."""
    items, start = sentence.items, sentence.skip(0, "what", "is")
    at = sentence.skip(start, "number")
    if sentence.role(at) not in ("most", "least", "top"):
        return
    first = sentence.skip(at + 1, "number")
    run = range(first, sentence.skip(first, "word", "currency"))
    noun = next((place for place in run if stem_of(items[place]) in _PARTIES), None)
    if noun is None or links_of(items[noun : noun + 1], names) or sentence.has("share", "share_of", "sum"):
        return
    if any(stem_of(item) not in ("ytd", "mtd", "qtd") for item in items[noun + 1 : run.stop]):
        return
    fields = [
        Link("field", cube.columns[index].name, cube.position, column=index)
        for cube in names.cubes.values()
        for index in cube.fields
        if any(cube.is_titled(cube.columns[index].name, side) for side in _PARTIES[stem_of(items[noun])])
    ]
    if len(fields) == 1 and stem_of(items[-1]) == "total":
        items[noun] = Item("link", (), link=fields[0])
    elif len(fields) == 1 and not sentence.has("average", "percent"):
        items[:] = [*which_of(fields[0]), *items[start:noun], *items[noun + 1 :]]
    elif stem_of(items[noun]) in ("debtor", "creditor") and sentence.role(noun + 1) in ("", "in"):
        items[:start] = [Item("who", ())]


def _there_longest(sentence: Sentence, names: Names) -> None:
    """Whoever "has been here the longest" has the earliest start date."""
    items = sentence.items
    if not items or items[-1].text.lower() != "longest" or "been" not in names.asked or len(names.cubes) != 1:
        return
    (cube,) = names.cubes.values()
    verb = sentence.find("with")
    if verb is None or sentence.role(0) not in ("who", "which") or len(cube.dates) != 1:
        return
    start = cube.columns[cube.dates[0]].name
    is_there = all(item.role in WEAK or stem_of(item) in _THERE for item in items[verb:-1])
    has_leavers = any(cube.has_class(cube.columns[index].name, "status") for index in cube.fields)
    if is_there and cube.has_class(start, "starting") and not has_leavers:
        date = Link("field", start, cube.position, column=cube.dates[0])
        items[verb:] = [Item("link", (), link=date), Item("when", (), when=When("first"))]


def _what_comes_first(sentence: Sentence, names: Names) -> None:
    """ "What matures first" asks for the row, where "what is the first maturity" asks for the date."""
    items = sentence.items
    when = items[-1].when if sentence.role(0) in ("what", "which") else None
    if not when or when.kind not in ("first", "last") or when.grain or len(names.cubes) != 1:
        return
    (cube,) = names.cubes.values()
    start = sentence.skip(1, "is")
    has_noun = len(items) > 3 and stem_of(items[1]) in _DEBTS and start == 1
    if has_noun and any(link.kind == "field" for link in links_of(items[1:2], names)):
        return
    verb = items[start + has_noun : -1]
    said = {stem_of(item) for item in verb if item.role == "word"}
    dates = {index for index in cube.dates if said and said <= cube.words(cube.columns[index].name)}
    dates |= {item.link.column for item in verb if item.link and item.link.column in cube.dates}
    if len(dates) != 1 or len(verb) != 1:
        return
    keys = [index for index in cube.fields if index not in cube.dates and cube.is_key(index)]
    if not keys or stem_of(verb[0]) == "date":
        return
    key = Link("field", cube.columns[keys[0]].name, cube.position, column=keys[0])
    if has_noun and any(link.kind == "value" for link in links_of(items[1:2], names)):
        raise Ambiguous(f"'{items[1].text}' could be any row, or only some. Write 'which {key.text}'.")
    items[: start + has_noun] = which_of(key)


def _heads(sentence: Sentence, names: Names) -> None:
    """On a roster, "hires in 2025" and "staff by team" are counted, since no word speaks of pay."""
    cubes = list(names.cubes.values())
    if len(cubes) != 1 or cubes[0].itemised or not names.asked & names.vocabulary.of_class("heads"):
        return
    is_roster = any("salary" in cubes[0].words(cubes[0].columns[index].name) for index in cubes[0].measures)
    money = names.vocabulary.of_classes("measure", "outflow", "inflow", "cost")
    roles = (*WEAK - {"how_much"}, "word", "link", "when", "by", "per", "each", "percent", "and", "not")
    if not is_roster or names.asked & money or "total" in names.asked:
        return
    if any(item.role not in roles for item in sentence.items):
        return
    links = [link for item in sentence.items for link in links_of([item], names)]
    is_one = any(link.kind == "value" and cubes[0].is_key(link.column or 0) for link in links)
    is_list = names.asked & {"show", "name", "give", "what"} and not sentence.has("percent", "by")
    if (
        is_one
        or is_list
        or any(item.when and not item.when.grain and not item.when.periods for item in sentence.items)
    ):
        return
    if all(link.kind in ("value", "field", "kind") for link in (*links_of(sentence.items, names), *links)):
        is_share = sentence.has("percent")
        sentence.items.insert(len(sentence.items) * is_share, Item("by_count" if is_share else "count", ()))
