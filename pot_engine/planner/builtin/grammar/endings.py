"""What is tacked on to say how to answer: "names only", "in order", "- which number?"."""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.sentence import (
    EXTREMES,
    RANKING,
    WEAK,
    Sentence,
    is_code,
    links_of,
    stem_of,
    which_of,
)
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item

_IDENTIFIERS = ("name", "number", "no", "id", "code", "ref", "reference", "1")
_ORDERS = (("in", "any", "order"), ("any", "order"), ("in", "rank", "order"), ("in", "order"))


def read_endings(sentence: Sentence, names: Names) -> None:
    if not sentence.has("which", "who", *RANKING):
        return
    for read in (_order, _names_only, _identifier, _trailing_field):
        read(sentence, names)


def _cut_ending(sentence: Sentence, start: int) -> None:
    while sentence.role(start - 1) in ("comma", "open", "define", "minus"):
        start -= 1
    sentence.cut(start)


def _order(sentence: Sentence, names: Names) -> None:
    """A ranking is in order anyway, and a list is in any."""
    stems = tuple(stem_of(item) for item in sentence.items if item.role != "close")
    ending = next((order for order in _ORDERS if stems[-len(order) :] == order), ())
    if ending and ("any" in ending or (sentence.has(*RANKING) and sentence.has("number", "rank"))):
        _cut_ending(sentence, len(sentence.items) - len(ending) - (sentence.items[-1].role == "close"))


def _identifier(sentence: Sentence, names: Names) -> None:
    """ "Biggest order - which number?" and "top region, name?" ask which it is."""
    items = sentence.items
    end = len(items) - (items[-1].role == "close")
    start = end - 1 - (sentence.role(end - 2) == "which")
    is_apart = sentence.role(start - 1) in ("comma", "open", "define", "minus") or start < end - 1
    noun = stem_of(items[end - 1])
    if noun not in _IDENTIFIERS or not is_apart or not Sentence(items[:start]).has(*RANKING):
        return
    at = sentence.find(*RANKING) or 0
    fields = [link for link in links_of(items[: sentence.find("by") or start], names) if link.kind == "field"]
    wants_code = noun != "name"
    if noun == "1" or (len(fields) == 1 and is_code(fields[0], names) == wants_code):
        _cut_ending(sentence, start)
        if not Sentence(items[:at]).has("which", "who"):
            items.insert(0, Item("which", ()))


def _names_only(sentence: Sentence, names: Names) -> None:
    """A ranking or a list gives names anyway: "top 5 product names", "3 largest balances, names only"."""
    items = sentence.items
    at = next((at for at, item in enumerate(items) if item.text.lower() == "names"), 0)
    is_list = sentence.role(0) == "which" or sentence.has("rank", "number")
    if not at or not is_list or "name" in names.table_words:
        return
    before = links_of(items[at - 1 : at], names)
    fields = [link for link in links_of(items[:at], names) if link.kind == "field"]
    if [link.kind for link in before] == ["field"] and not is_code(before[0], names):
        del items[at]
    elif len(fields) == 1 and sentence.role(at + 1) in ("", "close") and not is_code(fields[0], names):
        _cut_ending(sentence, at)


def _trailing_field(sentence: Sentence, names: Names) -> None:
    """ "Largest debit, journal number?" ends with the column that it wants."""
    items = sentence.items
    start = max((at for at, item in enumerate(items) if item.text in (",", "-", ":")), default=0)
    tail = [item for item in items[start + 1 :] if item.role not in (*WEAK, "which")]
    if not Sentence(items[:start]).has(*EXTREMES) or any(item.role != "word" for item in tail):
        return
    links = links_of(tail, names)
    if len(links) == 1 and links[0].kind == "field" and not Sentence(items[:start]).has("which", "who"):
        cube = names.cubes[links[0].table or 0]
        if cube.is_key(links[0].column or 0) and links[0].column not in cube.dates:
            items[:] = [*which_of(links[0]), *items[:start]]
