"""Words that look like an operator, a year or a heading, but are something else where they stand."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, is_plural_document
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.lexicon.tokens import word_token
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS

_WAYS = {"over": "over", "above": "above", "below": "below", "under": "below"}


def settle_operators(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    for at in reversed(range(len(items))):
        if read := _READERS.get(items[at].role):
            sentence.items[at : at + 1] = read(sentence, at, names) or [items[at]]
    return sentence.items


def _second_test(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "Open and over 500" starts a test, where "500 and over" ends one."""
    joint, way = sentence.items[at].tokens[0], sentence.items[at].tokens[-1]
    is_ending = sentence.role(at + 1) != "number" and any(
        item.amount or item.role == "zero" for item in sentence.items[max(at - 3, 0) : at]
    )
    if is_ending or way.word not in _WAYS or sentence.role(at + 1) in ("", "comma"):
        return []
    return [Item(joint.word, (joint,)), Item(_WAYS[way.word], (way,))]


def _order_as_noun(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """The "largest order by value" is one order, and asks for no sorting."""
    tokens = sentence.items[at].tokens
    is_noun = at and sentence.role(at - 1) in ("word", "most", "least", "top", "number", "average")
    if [token.word for token in tokens] != ["order", "by"] or not is_noun:
        return []
    is_picked = Sentence(sentence.items[:at]).has("most", "least", "top", "average")
    return [Item("word", tokens[:1]), Item("by", tokens[1:])] if is_picked else []


def _net_as_noun(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """In "total net of invoices" there is nothing for them to be taken from."""
    before = [item for item in sentence.items[:at] if item.role not in WEAK and stem_of(item) != "total"]
    is_column = any(name.link.kind == "column" for name in names.labels("net"))
    if not is_column or any(item.role not in ("sum", "average", "median", "most") for item in before):
        return []
    tokens = sentence.items[at].tokens
    return [Item("word", tokens[:1]), Item("in", tokens[1:])] if len(tokens) == 2 else []


def _year_as_amount(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "Over 2000" is a limit, in a table that is nowhere near that year."""
    item = sentence.items[at]
    is_upper = sentence.role(at - 3) == "between" and sentence.role(at - 2) == "number"
    is_lower = sentence.role(at - 1) == "between" and sentence.role(at + 2) == "number"
    is_limit = sentence.role(at - 1) in OPERATORS or sentence.role(at + 1) in ("or_more", "or_less")
    amount = item.tokens[0].amount
    if not amount or amount.value % 50 or not (is_limit or is_upper or is_lower) or not names.cubes:
        return []
    is_near = any(abs(year - amount.value) < 3 for cube in names.cubes.values() for year in cube.time.years)
    return [] if is_near else [Item("number", item.tokens, amount)]


def _rows_not_column(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "More than 10 orders" and "% of orders" count rows, though a column is headed "Order value"."""
    item = sentence.items[at]
    if not is_plural_document(item, names) or any(cube.itemised for cube in names.cubes.values()):
        return []
    start = at
    while sentence.role(start - 1) == "word":
        start -= 1
    amount = sentence.items[start - 1].amount if start else None
    is_limit = amount and amount.is_count and amount.value < 1000 and sentence.role(start - 2) in OPERATORS
    is_share = sentence.role(start - 1) == "of" and sentence.role(start - 2) == "percent" and start < 4
    is_counted = is_limit or (is_share and sentence.role(at + 1) in ("is", "with"))
    labels = list(names.labels(stem_of(item))) if is_counted else []
    columns = [name for name in labels if name.link.kind == "column"]
    if not columns or any(name.needed == {stem_of(item)} and name.link.kind != "field" for name in labels):
        return []
    return [] if "value" in names.asked else [Item("word", (word_token("transactions", item.text),))]


def _average_as_noun(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "In an average month" is per month, and "over the average of A and B" averages only those two."""
    items, before = sentence.items, sentence.role(at - 1)
    if before == "in" and sentence.role(at + 1) in GRAINS and sentence.role(at + 2) in ("", "comma", "in"):
        return [items[at], Item("per", ())]
    is_divisor = before in ("share_of", "divide") or (
        before == "over" and sentence.role(0) not in ("which", "who")
    )
    is_pair = sentence.role(at + 1) == "of" and sentence.role(sentence.skip(at + 2, "word")) == "and"
    is_named = is_divisor and is_pair and stem_of(items[at + 2]) in names.label_words
    return [replace(items[at], role="mean_of")] if is_named else []


def _per_row(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """An average is "per entry" anyway."""
    noun = stem_of(sentence.items[at + 1]) if sentence.role(at + 1) == "word" else ""
    is_row = noun in names.vocabulary.of_class("record") and noun not in names.label_words
    is_averaged = Sentence(sentence.items[:at]).has("average", "median")
    return [Item("in", sentence.items[at].tokens)] if is_row and is_averaged else []


_READERS = {
    "per": _per_row,
    "average": _average_as_noun,
    "word": _rows_not_column,
    "or_more": _second_test,
    "or_less": _second_test,
    "rank": _order_as_noun,
    "net_of": _net_as_noun,
    "date": _year_as_amount,
}
