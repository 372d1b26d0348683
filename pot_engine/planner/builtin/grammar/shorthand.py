"""The marks and turns of quick typing: "revenue - North", "#1 customer", "of those, what % were paid"."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS, is_plural_document
from pot_engine.planner.builtin.grammar.sentence import RANKING, WEAK, Sentence, has_words, links_of, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item

_COUNTED = ("order", "transaction", "invoice", "bill", "deal", "entry")


def read_shorthand(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    for read in (
        _dash,
        _slash,
        _places,
        _fronted_whole,
        _left_out,
        _openings,
        _either_value,
        _bare_list,
        _documents,
        _named_rate,
        _the_rest,
    ):
        read(sentence, names)
    return sentence.items


def _coordinates(items: list[Item], names: Names) -> set[object]:
    """What a phrase fixes. Anything that is not understood counts as everything that it might be."""
    links = links_of(items, names)
    found: set[object] = {link.facet for link in links if link.kind not in ("field", "kind")}
    is_figure = any(link.kind in ("metric", "figure") for link in links)
    if is_figure or any(item.role in ("number", "link") for item in items):
        found |= {("row", None), ("column", None)}
    return found | {"when" for item in items if item.when}


def _dash(sentence: Sentence, names: Names) -> None:
    """A dash subtracts only like from like. Between a figure and its place or time, it is a pause."""
    items = sentence.items
    marks = [at for at, item in enumerate(items) if item.role in ("minus", "plus", "times", "divide")]
    if len(marks) != 1 or items[marks[0]].text != "-" or sentence.has("number"):
        return
    sides = items[: marks[0]], items[marks[0] + 1 :]
    left, right = (_coordinates(side, names) for side in sides)
    is_bare = not has_words(sides[1]) and not right
    is_asked = right and not left and sentence.has("count", "percent", "average", "variance", *RANKING)
    if (left and right and not left & right) or is_bare or is_asked:
        items[marks[0]] = replace(items[marks[0]], role="comma")


def _slash(sentence: Sentence, names: Names) -> None:
    """ "For North/West" is both of them."""
    items = sentence.items
    for at, item in enumerate(items[:-1]):
        if item.text != "/" or item.role != "divide" or not at:
            continue
        left, right = (links_of([each], names) for each in (items[at - 1], items[at + 1]))
        kinds = [link.kind for link in (*left, *right)]
        if kinds == ["value", "value"] and left[0].facet == right[0].facet and sentence.role(at - 2) == "in":
            items[at] = replace(item, role="divide" if sentence.has("ratio", "percent") else "and")


def _places(sentence: Sentence, names: Names) -> None:
    """ "#1", "number one" and "leading" are the top. "Low to high" turns a ranking round."""
    items = sentence.items
    for at, item in enumerate(items[:-2]):
        is_first = item.text.lower() in ("#", "no", "number") and stem_of(items[at + 1]) == "1"
        if is_first and sentence.role(at + 2) == "word" and sentence.role(at - 1) in ("", *WEAK):
            items[at : at + 2] = [Item("most", ())]
            break
    for at, item in enumerate(items):
        is_free = item.role == "word" and stem_of(item) not in names.table_words
        if is_free and item.text.lower() in ("leading", "leads", "main") and not sentence.has(*RANKING):
            items[at] = replace(item, role="most")
        elif item.role == "ascending":
            items[at : at + 1] = [replace(item, role="rank"), Item("least", ())]
            return


def _fronted_whole(sentence: Sentence, names: Names) -> None:
    """ "Out of all orders, what % were cancelled" names the whole first."""
    items, comma, share = sentence.items, sentence.find("comma"), sentence.find("percent", "share", "count")
    if sentence.role(0) not in ("share_of", "of") or not comma or not share or share < comma:
        return
    if sentence.role(share) == "count":
        items[:] = [items[share], *items[1:comma], *items[share + 1 :]]
    elif not has_words(items[comma:share]) and sentence.role(share + 1) != "of":
        items[:] = [items[share], Item("of", ()), *items[1:comma], *items[share + 1 :]]


def _left_out(sentence: Sentence, names: Names) -> None:
    """ "If we exclude A", "don't include A", "leaving A out" and "with A removed" all leave it out."""
    items = sentence.items
    for at in reversed(range(1, len(items))):
        if items[at].role == "not" and sentence.role(at - 1) in ("if", "after") and items[at].text != "not":
            is_plain = sentence.role(at + 1) == "word" and not items[at].text.lower().endswith("nt")
            items[at - is_plain : at] = []
        elif items[at].role in ("including", "count") and sentence.role(at - 1) == "not":
            items[at:] = items[at + (not sentence.has(*OPERATORS)) :]
        elif items[at].role == "of" and items[at - 1].text == "net" and at > 1 and has_words(items[at:]):
            items[at - 1 : at + 1] = [Item("net_of", items[at - 1].tokens + items[at].tokens)]
        elif items[at].text == "bar" and sentence.has("all") and "bar" not in names.table_words:
            items[at] = replace(items[at], role="not")
    last = items[-1].text.lower() if items else ""
    if last in ("out", "removed", "excluded") and last not in names.label_words:
        start = len(items) - 1
        while sentence.role(start - 1) == "word" and items[start - 1].text not in ("leaving", "leave"):
            start -= 1
        lead = items[start - 1].text.lower() if start else ""
        if lead in ("leaving", "leave") or (lead == "with" and last != "out"):
            items[start - 1 :] = [Item("not", items[-1].tokens), *items[start:-1]]


def _openings(sentence: Sentence, names: Names) -> None:
    """ "Is there" asks whether any is, and "is A or B bigger" asks which."""
    items = sentence.items
    if len(items) < 2:
        return
    if items[0].text.lower().endswith(" there") and items[0].role == "is" and not sentence.has("any"):
        items[0] = replace(items[0], role="any")
    elif items[0].role == "is" and items[-1].role in ("higher", "lower") and sentence.has("or"):
        items.insert(0, Item("which", ()))
    elif stem_of(items[-1]) == "date" and not sentence.has("what_time", "by", "which", "each"):
        edges = (i.when for i in items if i.when and i.when.kind in ("first", "last") and not i.when.grain)
        if any(edges) and any(len(cube.dates) == 1 for cube in names.cubes.values()):
            items[:] = [Item("what_time", ()), *items[:-1]]


def _either_value(sentence: Sentence, names: Names) -> None:
    """ "Is the revolver fixed or floating" asks which of the two, and not whether it is either."""
    items, at = sentence.items, sentence.find("or")
    if not at or sentence.role(0) != "is" or any(i.role not in (*WEAK, "word", "or") for i in items):
        return
    left, right = links_of(items[1:at], names), links_of(items[at + 1 :], names)
    options = [link for link in left if right and link.kind == "value" and link.facet == right[0].facet]
    own = [link for link in left if link.kind in ("value", "row") and link not in options]
    if len(options) == len(own) == 1 and len(left) + len(right) <= 4 and right[0].kind == "value":
        column = options[0].column or 0
        field = Link(
            "field", names.cubes[own[0].table or 0].columns[column].name, own[0].table, column=column
        )
        items[:] = [Item("link", (), link=field), Item("of", ()), Item("link", (), link=own[0])]


def _bare_list(sentence: Sentence, names: Names) -> None:
    """ "Stores with sales below budget" asks which they are."""
    items, test = sentence.items, sentence.find(*OPERATORS, "favorable", "adverse")
    asks = sentence.has("which", "who", "count", "any", "sum", "how_much", "average", "percent", *RANKING)
    if not test or sentence.role(test + 1) != "word":
        return
    if (
        sentence.has("how_much")
        and sentence.has("sum")
        and stem_of(items[-2]) == "limit" == stem_of(items[test + 1])
    ):
        items.insert(test, Item("excess", ()))  # those under their limits offset nothing
    at = sentence.skip(0, "word", "in") - 1
    if asks or at < 0 or sentence.role(at + 1) not in ("with", *OPERATORS) or "total" in map(stem_of, items):
        return
    is_plural = items[at].role == "word" and items[at].tokens[0].word != stem_of(items[at])
    is_named = {link.kind for link in links_of(items[at : at + 1], names)} in ({"field"}, {"kind"})
    if is_plural and is_named and all(link.kind == "value" for link in links_of(items[:at], names)):
        items[: at + 1] = [Item("which", ()), items[at], *items[:at]]


def _documents(sentence: Sentence, names: Names) -> None:
    """What a noun for the rows asks for: their names, their number, or an average of them."""
    items = sentence.items
    if not items or any(cube.itemised for cube in names.cubes.values()):
        return
    asks = sentence.has("which", "who", "count", "any", "sum", "how_much", "average", "percent", *RANKING)
    for at, item in enumerate(items[1:-1], 1):
        before, noun = items[at - 1], items[at + 1]
        is_one = stem_of(noun) in _COUNTED and noun.tokens[0].word == stem_of(noun)
        kinds = {link.kind for link in links_of(items, names)} if item.role == "per" else set()
        is_last = sentence.role(at + 2) in ("", "by", "each")
        if item.role == "per" and is_one and is_last and not asks and "column" in kinds:
            items[at : at + 2] = [Item("average", ())]
            return
        if item.role == "per" and stem_of(before) in _COUNTED and is_plural_document(before, names):
            is_bare = not has_words(items[: at - 1]) and not sentence.has("count", "sum", "how_much")
            if is_bare and kinds <= {"field", "value"}:  # "orders per month"
                items.insert(at - 1, Item("count", ()))
                return
        elif stem_of(item) == "1" and is_one and before.role == "with":  # "reps with only one order"
            items[at : at + 1] = [Item("equal", ()), Item("number", item.tokens, Amount(Decimal(1)))]
            return


def _the_rest(sentence: Sentence, names: Names) -> None:
    """In "North vs the rest", the rest is all but North."""
    items, at = sentence.items, sentence.find("versus", "than", *OPERATORS)
    if not at or list(map(stem_of, items[at + 1 :])) not in (
        ["rest"],
        ["everyone", "else"],
        ["everything", "else"],
    ):
        return
    own = [item for item in items[:at] if [link.kind for link in links_of([item], names)] == ["value"]]
    if own and sum(link.kind == "value" for link in links_of(items[:at], names)) == 1:
        items[at + 1 :] = [Item("all", ()), Item("not", ()), *own]


def _named_rate(sentence: Sentence, names: Names) -> None:
    """In "plus 20% VAT" and "commission at 5% on sales", the noun only names the percentage."""
    items = sentence.items
    nouns = names.vocabulary.of_classes("levy", "sales_tax") - names.label_words
    at = next((at for at, item in enumerate(items) if item.amount and item.amount.percent), None)
    if at is None or sum(item.role == "number" for item in items) > 1 or sentence.has("if"):
        return
    if sentence.role(at - 1) in ("plus", "minus") and at + 2 == len(items) and stem_of(items[-1]) in nouns:
        del items[-1]
    start = sentence.skip(0, *WEAK)
    is_named = at == start + 2 and stem_of(items[start]) in nouns and sentence.role(at - 1) in ("in", "of")
    if is_named and sentence.role(at + 1) in ("in", "of") and has_words(items[at + 1 :]):
        items[start : at + 2] = [items[at], Item("of", ())]
