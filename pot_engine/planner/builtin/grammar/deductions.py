"""What is left "after" something, and how many times one figure "covers" another."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.sentence import Sentence, has_words, links_of, split, stem_of
from pot_engine.planner.builtin.lexicon.tokens import word_token
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.cube import Cube

_OPEN, _CLOSE, _MINUS = Item("open", ()), Item("close", ()), Item("minus", ())
_EARNINGS = frozenset(("make", "made", "profit", "margin", "contribution", "earn", "earned"))
_COVERS = ("cover", "covers", "covered")


def read_deductions(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    if not names.asked.isdisjoint(_COVERS):
        _times_covered(sentence)
    at = sentence.find("after")
    if at and len(names.cubes) == 1 and not sentence.has("if"):
        (cube,) = names.cubes.values()
        _after(sentence, at, cube, names)
    return sentence.items


def _times_covered(sentence: Sentence) -> None:
    """ "How many times does A cover B" is A over B, and "did A cover B at least 2 times" tests that."""
    items = sentence.items
    at = next((at for at, item in enumerate(items) if item.text.lower() in _COVERS), 0)
    if not has_words(items[:at]) or sentence.role(at + 1) not in ("word", "when"):
        return
    last = len(items) - 1
    is_limit = sentence.role(last - 2) in OPERATORS and sentence.role(last) == "times"
    if [sentence.role(0), sentence.role(1)] == ["ratio", "does"] and not sentence.has("divide", "versus"):
        items[at] = replace(items[at], role="divide")
    elif sentence.has("does") and is_limit:
        items[at:] = [replace(items[at], role="divide"), *items[at + 1 : -1]]


def _after(sentence: Sentence, at: int, cube: Cube, names: Names) -> None:
    items, end = sentence.items, sentence.skip(at + 1, "word", "and")
    taken = [links_of(part, names) for part in split(items[at + 1 : end], "and")]
    if any(len(links) != 1 for links in taken):
        return
    links = [link for (link,) in taken]
    kinds = {link.kind for link in links}
    less = [item for part in split(items[at + 1 : end], "and") for item in (_MINUS, *part)]
    if kinds == {"value"} and len(links) == 1 and cube.has_class(links[0].text, "offset"):
        items[at] = replace(items[at], role="net_of")
    elif kinds == {"column"} and all(cube.has_class(link.text, "direct_cost") for link in links):
        _earned_after(sentence, range(at, end), less, cube, names)
    elif kinds == {"row"}:
        start = at
        while sentence.role(start - 1) == "word":
            start -= 1
        first = links_of(items[start:at], names)
        if [link.kind for link in first] == ["row"] and all(_comes_off(c, first[0], cube) for c in links):
            is_divided = sentence.has("divide", "share_of")
            whole = [*items[start:at], *less]
            items[start:end] = [_OPEN, *whole, _CLOSE] if is_divided else whole


def _comes_off(cost: Link, figure: Link, cube: Cube) -> bool:
    """Whether a later total takes the cost off the figure. A cost in a memo may be off it already."""
    if len(cost.members) != 1 or len(figure.members) != 1:
        return False
    (row,), (first,), footing = cost.members, figure.members, cube.footing
    is_shared = any(footing.weight(total, row) and footing.weight(total, first) for total in footing.parts)
    is_income = cube.has_class(figure.text, "income")
    return row > first and is_shared and is_income and cube.is_cost(row, cube.measures[0])


def _earned_after(sentence: Sentence, said: range, less: list[Item], cube: Cube, names: Names) -> None:
    """With no column of profit, what was made "after labour and materials" is revenue less those."""
    items, revenue = sentence.items, Item("word", (word_token("revenue", "revenue"),))
    head, tail = items[: said.start], items[said.stop :]
    if not names.asked.isdisjoint(("make", "made")) and _EARNINGS.isdisjoint(map(stem_of, head)):
        head.append(revenue)  # the verb has gone as filler
    earnings = [item for item in head if stem_of(item) in _EARNINGS | {"revenue", "sale"}]
    has_profit = any(cube.words(cube.columns[index].name) & _EARNINGS for index in cube.measures)
    sales = links_of([revenue], names)
    if len(earnings) != 1 or has_profit or [link.kind for link in sales] != ["column"]:
        return
    at = head.index(earnings[0])
    is_rate = stem_of(earnings[0]) == "margin"
    rest = [item for item in (*head[at + 1 :], *tail) if item.text not in ("%", "percent", "percentage")]
    is_said = len(rest) < len(head) - at - 1 + len(tail)
    if is_rate != is_said or any(link.kind in ("column", "metric") for link in links_of(head[:at], names)):
        return
    figure = [_OPEN, revenue, *less, _CLOSE, *([Item("share_of", ()), revenue] * is_rate)]
    sentence.items = [*head[:at], *figure, *rest]
