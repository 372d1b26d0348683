"""Other ways to put what the grammar already reads: "divide A by B", "wages to revenue", "most common"."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, is_plural_document
from pot_engine.planner.builtin.grammar.plans import is_reaching
from pot_engine.planner.builtin.grammar.relations import CHANGING, GAPS
from pot_engine.planner.builtin.grammar.sentence import (
    RANKING,
    WEAK,
    Sentence,
    has_content,
    has_words,
    links_of,
    stem_of,
)
from pot_engine.planner.builtin.lexicon.tokens import Amount, word_token
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube

_MULTIPLES = {"double": 2, "twice": 2, "triple": 3, "treble": 3}
_SIGNS = ("negative", "positive", "zero")
_IN_CREDIT = (["in", "credit"], ["in", "credit", "position"], ["credit", "balance"])
_GAINS = ("profit", "gain", "income", "surplus")
_SINGLE = word_token("single", "single")


def reword(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    for read in (
        _loose_ends,
        _commands,
        _times_between,
        _single_words,
        _nouns_and_verbs,
        _stated_count,
        _bare_ratio,
        _how_many_more,
        _frequency,
        _field_of_extreme,
        _below_zero,
        _made_a_loss,
        _gloss,
        _average_per_row,
        _base_of_change,
    ):
        read(sentence, names)
    return sentence.items


def _is_free(item: Item, names: Names, *words: str) -> bool:
    """Whether an item is one of `words`, and the table has no use of its own for it."""
    return item.role == "word" and stem_of(item) in words and stem_of(item) not in names.label_words


def _kinds(items: list[Item], names: Names) -> list[str]:
    return [link.kind for link in links_of(items, names)] if all(i.role == "word" for i in items) else []


def _loose_ends(sentence: Sentence, names: Names) -> None:
    """What is tacked on at the end: "on hold excluded", "supplier totals"."""
    items = sentence.items
    while len(items) > 1 and items[-1].role in ("minus", "comma", "equal") and len(items[-1].text) < 2:
        items.pop()
    if len(items) < 2:
        return
    last, comma = items[-1], max((at for at, i in enumerate(items) if i.role == "comma"), default=0)
    if last.role in ("not", "including") and comma and has_words(items[comma:]):
        items.insert(comma + 1, items.pop())
    elif last.text.lower() == "totals" and len(items) < 4 and _kinds(items[:-1], names) == ["field"]:
        items[:] = [last, Item("by", ()), *items[:-1]]


def _times_between(sentence: Sentence, names: Names) -> None:
    """ "Revenue is how many times interest"."""
    items, at = sentence.items, sentence.find("ratio")
    if at and items[at].text.lower() == "how many times" and has_words(items[:at]) and has_words(items[at:]):
        items[at] = items[at] if sentence.has("divide", "versus") else replace(items[at], role="divide")


def _commands(sentence: Sentence, names: Names) -> None:
    """ "Divide A by B", "add A and B", "subtract A from B"."""
    items = sentence.items
    if len(items) < 4:
        return
    verb = stem_of(items[0]) if stem_of(items[0]) not in names.label_words else ""
    if verb in ("divide", "multiply") and (at := sentence.find("by")):
        items[at] = replace(items[at], role="divide" if verb == "divide" else "times")
        del items[0]
    elif verb == "add" and stem_of(items[1]) != "back" and sentence.has("and") and not sentence.has("number"):
        items[0] = replace(items[0], role="sum")
    elif verb in ("subtract", "deduct") and (at := sentence.find("from")):
        items[:] = [*items[at + 1 :], Item("minus", ()), Item("open", ()), *items[1:at], Item("close", ())]


def _single_words(sentence: Sentence, names: Names) -> None:
    items = sentence.items
    for at in reversed(range(len(items))):
        item, before, after = items[at], sentence.role(at - 1), sentence.role(at + 1)
        if (
            _is_free(item, names, *_MULTIPLES)
            and before in ("", *WEAK, *OPERATORS)
            and after in ("word", "when")
        ):
            if (
                has_words(items[at + 1 :])
                and not sentence.has("if")
                and (before in OPERATORS or sentence.role(0) not in ("is", "does"))
            ):
                factor = Item("number", (), Amount(Decimal(_MULTIPLES[stem_of(item)])))
                end = sentence.skip(at + 1, "word", "when", "of", "in")
                items[at:end] = [*items[at + 1 : end], Item("times", ()), factor]
        elif _is_free(item, names, "but"):
            items[at] = replace(item, role="not" if before in ("all", "any", "every") else "and")
        elif item.role == "any" and before == "not" and items[at - 1].text.lower() != "without":
            del items[at]  # "leave out anything on hold"
        elif item.role == "equal" and not after and item.text.lower() == "add up to":
            items[at] = replace(item, role="sum")


def _nouns_and_verbs(sentence: Sentence, names: Names) -> None:
    """ "The range of", "the rate of increase", "reach 100" and "does cash cover debt"."""
    items = sentence.items
    for at in reversed(range(len(items))):
        item, before, after = items[at], sentence.role(at - 1), sentence.role(at + 1)
        if _is_free(item, names, "range") and after in ("of", "in") and before in ("", *WEAK):
            items[at : at + 1] = [Item(role, ()) for role in ("difference", "most", "least")]
        elif _is_free(item, names, "rate") and after == "of" and sentence.role(at + 2) in ("rise", "fall"):
            items[at : at + 2] = [replace(item, role="percent")]
        elif _is_free(item, names, "name") and after == "of" and before in ("", *WEAK):
            items[at : at + 2] = [replace(item, role="which")] if not sentence.has("which") else []
        elif after in ("number", "zero") and before in ("word", "when", "ever") and not sentence.has("if"):
            if is_reaching(item, names):
                items[at] = replace(item, role="at_least")
            elif _is_free(item, names, "pass", "passed", "cross", "breach", "breached"):
                items[at] = replace(item, role="above")
        elif is_reaching(item, names) and stem_of(item) == "hit" and sentence.has("what", "which"):
            del items[at]  # "which account did it hit"
        elif _is_free(item, names, "cover") and sentence.role(0) == "does" and before == after == "word":
            items[at] = item if sentence.has("ratio", *OPERATORS) else replace(item, role="at_least")


def _stated_count(sentence: Sentence, names: Names) -> None:
    """ "All three sites" narrows nothing where the table has three."""
    items = sentence.items
    for at, item in enumerate(items[:-1]):
        amount, noun = item.amount, items[at + 1]
        if (
            item.role != "number"
            or not amount
            or not amount.is_count
            or amount.ordinal
            or noun.role != "word"
        ):
            continue
        is_plural = noun.tokens[0].word != noun.tokens[0].stem
        if not is_plural or sentence.role(at - 1) not in ("all", "of", "in") or sentence.has(*RANKING):
            continue
        sizes = set()
        for match in find_matches(names, frozenset([stem_of(noun)])):
            if match.link.kind == "field" and match.link.column is not None:
                sizes.add(len(names.cubes[match.link.table or 0].distinct(match.link.column)))
        if amount.value in sizes:
            del items[at]
            return


def _bare_ratio(sentence: Sentence, names: Names) -> None:
    """ "Wages to revenue" and "wages % revenue" divide, where the second is a figure to measure others by."""
    items = sentence.items
    at = next((i for i, item in enumerate(items) if item.text in ("to", ":", "relative to", "%")), None)
    plain = (*WEAK - {"from"}, "word", "when", "percent", "versus")
    if not at or sentence.role(at + 1) != "word" or any(item.role not in plain for item in items):
        return
    sides = [links_of(side, names) for side in (items[:at], items[at + 1 :])]
    if any(len(side) != 1 or side[0].kind not in ("row", "metric") for side in sides) or sides[0] == sides[1]:
        return
    if items[at].role == "word" and any("to" in link.text.lower().split() for link in links_of(items, names)):
        return
    if set(names.vocabulary.stems(sides[1][0].text)) & names.vocabulary.of_class("income"):
        is_ratio = items[at].text in ("to", ":")
        items[at : at + 1] = [replace(items[at], role="divide" if is_ratio else "share_of")]


def _how_many_more(sentence: Sentence, names: Names) -> None:
    """ "How many more orders did A have than B" is one count less another, and "how many times" divides."""
    items, than = sentence.items, sentence.find("than")
    if than is None or sentence.role(1) not in ("higher", "lower") or not has_content(items[than:]):
        return
    if sentence.role(0) == "ratio" and sentence.role(1) == "higher":
        items[than] = Item("divide", ())
        del items[1]
    elif sentence.role(0) == "count" and sentence.role(2) == "word":
        noun, first, second = items[2], items[3:than], items[than + 1 :]
        kinds = {link.kind for link in links_of([noun], names)}
        if (
            has_content(first)
            and (is_plural_document(noun, names) or kinds == {"field"})
            and kinds <= {"field"}
        ):
            first, second = (first, second) if sentence.role(1) == "higher" else (second, first)
            items[1:] = [noun, *first, Item("minus", ()), noun, *second]


def _frequency(sentence: Sentence, names: Names) -> None:
    """ "The most common supplier", "most often" and "5 or more times" count rows."""
    items, rows = sentence.items, Item("word", (word_token("transactions", ""),))
    if any(cube.itemised for cube in names.cubes.values()):
        return
    asks_times = items and items[0].text.lower() in ("often", "how many times") and sentence.role(1) in WEAK
    asks_times = asks_times and not sentence.has("than", "higher", "versus", "divide", *OPERATORS)
    if asks_times and {link.kind for link in links_of(items[1:], names)} <= {"value", "field"}:
        items[:1] = [Item("count", ()), rows]  # "how often did Acorn order"
    for at, item in enumerate(items[1:], 1):
        before = sentence.role(at - 1)
        if before in ("most", "least") and _is_free(item, names, "common", "frequent", "often", "frequently"):
            end = sentence.skip(at + 1, "word") if not sentence.has("which", "who") else at + 1
            which = [Item("which", ()), *items[at + 1 : end]] if end > at + 1 else []
            items[at - 1 : end] = [*which, items[at - 1], Item("count", ()), rows]
            return
        is_limit = before in ("or_more", "or_less") or (
            before == "number" and sentence.role(at - 2) in OPERATORS
        )
        if item.text.lower() == "times" and is_limit and not has_words(items[at:]):
            items[at] = rows
        elif _is_free(item, names, "once", "twice") and before in OPERATORS:
            items[at : at + 1] = [Item("number", (), Amount(Decimal(_MULTIPLES.get(stem_of(item), 1)))), rows]


def _field_of_extreme(sentence: Sentence, names: Names) -> None:
    """ "The supplier on the largest bill" asks for one cell of one row."""
    items, at = sentence.items, sentence.find("most", "least", "worst")
    start = sentence.skip(0, *WEAK)
    if at is None or at - start < 2 or sentence.role(at - 1) not in ("of", "in", "with", "count"):
        return
    head = items[start : at - (sentence.role(at - 1) != "count")]
    if any(item.role not in ("word", "count") for item in head) or sentence.has("which", "who", "number"):
        return
    head = [replace(item, role="word", tokens=item.tokens[:1]) for item in head]
    words = frozenset(map(stem_of, head))
    fits = [m for m in find_matches(names, words) if m.words >= words - {"number"} and m.link.kind != "kind"]
    if not fits or fits[0].link.kind != "field" or names.cubes[fits[0].link.table or 0].itemised:
        return
    cube = names.cubes[fits[0].link.table or 0]
    groups = [
        link
        for link in links_of(items[at + 1 : sentence.skip(at + 1, "word")], names)
        if link.kind == "field" and link.column not in cube.dates and not cube.is_key(link.column or 0)
        if not cube.has_class(link.text, "document")
    ]
    if groups:
        return
    of_row = sentence.role(at - 1) != "with"
    extreme = replace(items[at], tokens=(*items[at].tokens, *[_SINGLE] * of_row))
    items[: at + 1] = [Item("which", ()), Item("link", (), link=fits[0].link), extreme]


def _below_zero(sentence: Sentence, names: Names) -> None:
    """ "Overdrawn", "a net outflow", and on a ledger of debts "in credit"."""
    items = sentence.items
    if not sentence.has("which", "who", "count", "any") and sentence.role(0) not in ("is", "does"):
        return
    if sentence.has(*OPERATORS, *_SIGNS, *RANKING):
        return
    stems = list(map(stem_of, items))
    for at, item in enumerate(items):
        if _is_free(item, names, "overdrawn"):
            items[at] = replace(item, role="negative")
        elif stems[at:] in (["net", "outflow"], ["net", "inflow"]) and sentence.role(at - 1) == "word":
            items[at:] = [Item("negative" if stems[-1] == "outflow" else "positive", ())]
        elif stems[at:] in _IN_CREDIT and all(map(_lists_debts, names.cubes.values())):
            items[at:] = [Item("negative", ())]


def _lists_debts(cube: Cube) -> bool:
    is_ledger = cube.words(" ".join(cube.titles)) & {"debtor", "creditor", "receivable", "payable"}
    has_side = any(cube.is_titled(column.name, "credit") for column in cube.columns)
    return bool(cube.buckets or is_ledger) and not has_side


def _made_a_loss(sentence: Sentence, names: Names) -> None:
    """ "Which months had an operating loss" tests a row of profits for its sign."""
    items = sentence.items
    if sentence.has(
        *OPERATORS, *_SIGNS, *RANKING, *CHANGING, *GAPS, "higher", "lower", "versus", "not", "if"
    ):
        return
    asks_periods = sentence.has("count", "which") and sentence.has("month", "quarter", "year", "period")
    words = [item for item in items if item.role == "word"]
    said = next(
        (item for item in words if stem_of(item) in ("loss", "profit", "gain", "deficit", "surplus")), None
    )
    if not said or not (asks_periods or sentence.role(0) in ("does", "is")) or len(words) < 2:
        return
    is_loss = stem_of(said) in ("loss", "deficit")
    others = [replace(said, tokens=(word_token(word, said.text),)) for word in _GAINS]
    for word in (said, *others * is_loss):
        links = links_of([word if item is said else item for item in words], names)
        if any(
            link.kind == "row" and re.search(r"profit|income|gain|surplus|ebit", link.text, re.I)
            for link in links
        ):
            items[:] = [word if item is said else item for item in items]
            items += [Item("comma", ()), Item("negative" if is_loss else "positive", ())]
            return


def _gloss(sentence: Sentence, names: Names) -> None:
    """In "unpaid (open + on hold)", the brackets list the values that are meant."""
    items, start = sentence.items, sentence.find("open")
    end = sentence.find("close", start=start or 0)
    if not start or end is None or start < 2 or sentence.role(start - 2) != "not":
        return
    inside = [replace(item, role="and") if item.role == "plus" else item for item in items[start + 1 : end]]
    named = [links_of([item], names) for item in (items[start - 1], *inside) if item.role == "word"]
    facets = {link.facet for links in named for link in links}
    if (
        len(facets) == 1
        and facets.pop()[0] == "value"
        and all(i.role in (*WEAK, "word", "and", "or") for i in inside)
    ):
        items[start - 2 : end + 1] = inside


def _base_of_change(sentence: Sentence, names: Names) -> None:
    """A change "as a percentage of" the earlier figure is the percentage change."""
    items, at = sentence.items, sentence.find("share_of")
    if not at or not any(item.role in ("change", "rise", "fall") for item in items[:at]):
        return
    spans, bases = ([i.when.periods for i in side if i.when] for side in (items[:at], items[at:]))
    is_same = {stem_of(i) for i in items[at:] if i.role == "word"} <= set(map(stem_of, items[:at]))
    is_first = len(spans) == len(bases) == 1 and len(spans[0]) == 2 and bases[0] == spans[0][:1]
    if is_same and is_first and (spans[0][0].year or 0) <= (spans[0][1].year or 0):
        items[at:] = [Item("percent", ())]


def _average_per_row(sentence: Sentence, names: Names) -> None:
    """The "average per hotel claim" is the average of those claims, and divides by no figure."""
    at = sentence.find("per")
    if at is None or not sentence.has("average", "median") or any(c.itemised for c in names.cubes.values()):
        return
    kinds = _kinds(sentence.items[at + 1 : sentence.skip(at + 1, "word")], names)
    if "value" in kinds and set(kinds) <= {"value", "field"}:
        sentence.items[at] = replace(sentence.items[at], role="in")
