"""Words that look like an operator, a year or a heading, but are something else where they stand."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, SIGNS, is_plural_document
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, not_understood, stem_of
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
    if sentence.has("weighted") and sentence.role(0) == "in" and at < (sentence.find("comma") or 0):
        is_column = any(name.link.kind == "column" for name in names.labels(stem_of(item)))
        return [Item("word", (word_token("transactions", item.text),))] if is_column else []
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


def _suspended_hyphen(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "Short- and long-term debt" is short-term debt and long-term debt."""
    if sentence.role(at + 1) not in ("and", "or") or sentence.items[at].text != "-":
        return []
    if shared := sentence.items[at + 3 : sentence.skip(at + 2, "word")]:
        return [replace(item) for item in shared]
    raise not_understood(sentence.items[at])


def _over_a_life(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """ "Over the life of the project" adds up, though a cell is labelled "Project life"."""
    words = [token.word for item in sentence.items[at + 1 :] for token in item.tokens]
    if {word for word in words if word not in ("the", "of")} != {"life", "project"}:
        return []
    sentence.cut(at + 1)
    return [replace(sentence.items[at], role="sum")]


def _multiple(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """The "x" of "above 2x" multiplies nothing."""
    is_limit = sentence.role(at - 1) == "number" and sentence.role(at - 2) in OPERATORS
    is_last = sentence.role(at + 1) in ("", "and", "comma", "in")
    is_unit = is_limit and is_last and sentence.items[at].text.lower() == "x"
    return [Item("in", ())] if is_unit and Sentence(sentence.items[:at]).has("divide", "ratio") else []


def _money_as_noun(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """A "share of travel dollars" is a share by value, and is not wanted in dollars."""
    item, share = sentence.items[at], sentence.find("share", "percent")
    if share is None or share > at or sentence.role(share + 1) != "of" or not item.text.lower().endswith("s"):
        return []
    is_whole = sentence.skip(share + 2, "word", "and", "date", "all") == at
    is_mixed = any(name.link.kind == "field" for word in ("currency", "ccy") for name in names.labels(word))
    return [replace(item, role="amount")] if is_whole and not is_mixed else []


def _kind_of_rate(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """Debt that "is fixed rate" is of that kind, and no rate is asked for."""
    if stem_of(sentence.items[at]) != "rate" or at < 2 or sentence.role(at - 2) not in ("is", "in"):
        return []
    kind = stem_of(sentence.items[at - 1])
    is_value = any(name.link.kind == "value" for name in names.labels(kind))
    is_part = Sentence(sentence.items[: at - 2]).has("percent", "share", "how_much", "count")
    is_kind = kind in ("fixed", "floating", "variable") and is_value and is_part
    return [Item("in", ())] if is_kind and at == len(sentence.items) - 1 else []


def _first_to_pass(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """The "first year with a positive cash flow" is not the column headed Year 1."""
    is_tested = sentence.role(at + 1) == "with" and sentence.has(*OPERATORS, *SIGNS)
    return [Item("year", ())] if sentence.role(at - 1) == "first" and is_tested else []


def _falls_within(sentence: Sentence, at: int, names: Names) -> list[Item]:
    """The share of a figure that "fell in Q2" belongs to Q2, and has not gone down."""
    start = sentence.skip(0, "what")
    is_share = sentence.role(start) in ("share", "percent") and sentence.role(start + 1) == "of"
    is_placed = sentence.items[at].text.lower() in ("fell", "fall", "falls") and sentence.role(at + 1) == "in"
    if not (is_share and is_placed):
        return []
    whole = sentence.items[:at]
    is_timed = any(item.role in ("year", "date", "all") for item in whole)
    is_line = [link.kind for link in links_of(whole, names)] == ["row"]
    return [Item("is", ())] if is_timed or is_line else []


def _word(sentence: Sentence, at: int, names: Names) -> list[Item]:
    return _rows_not_column(sentence, at, names) or _kind_of_rate(sentence, at, names)


_READERS = {
    "minus": _suspended_hyphen,
    "year": _first_to_pass,
    "fall": _falls_within,
    "over": _over_a_life,
    "times": _multiple,
    "currency": _money_as_noun,
    "per": _per_row,
    "average": _average_as_noun,
    "word": _word,
    "or_more": _second_test,
    "or_less": _second_test,
    "rank": _order_as_noun,
    "net_of": _net_as_noun,
    "date": _year_as_amount,
}
