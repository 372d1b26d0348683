"""What "margin" means on this table: per unit, in money, of its one profit, or of a profit that is named."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, stem_of
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.inputs import labelled
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term

_PROFITS = frozenset(
    ("profit", "ebitda", "ebit", "ebita", "ebitdar", "contribution", "surplus", "earning", "income", "gop")
)
_KINDS = frozenset(
    ("gross", "net", "operating", "pretax", "flow", "unit", "tax", "safety", "estimated", "forecast")
)
_ONLY_PROFIT = {"operating income": "operating margin", "ebitda": "ebitda margin"}


def read_margins(sentence: Sentence, names: Names) -> None:
    _profitable(sentence, names)
    _loss_at_level(sentence, names)
    at = sentence.skip(0, *WEAK)
    if sentence.role(at + 1) == "if" and stem_of(sentence.items[at]) == "contribution":  # it is no share
        sentence.items[at] = replace(sentence.items[at], role="word")
    for at, item in enumerate(sentence.items):
        if stem_of(item) in ("margin", "profit", "contribution") and _per_unit(sentence, at, names):
            return
        if stem_of(item) == "margin" and item.role == "word":
            if _of_adjusted_profit(sentence, at, names):
                return
            if not _in_money(sentence, at, names) and not _of_named_profit(sentence, at, names):
                _of_only_profit(sentence, at, names)
            return


def _labels(names: Names, word: str) -> list[Name]:
    return [name for name in names.by_stem.get(word, ()) if name.link.table is not None]


def _words(names: Names, text: str) -> list[Item]:
    return [Item("word", (token,)) for token in names.vocabulary.tokens(text)]


def _metric(key: str) -> Item:
    return Item("link", (), link=Link("metric", key, values=(key,)))


def _profitable(sentence: Sentence, names: Names) -> None:
    """The most profitable is the one with the most profit."""
    for at, item in enumerate(sentence.items):
        if stem_of(item) == "profitable" and sentence.role(at - 1) in ("most", "least"):
            sentence.items[at] = replace(item, tokens=_words(names, "profit")[0].tokens)


def _loss_at_level(sentence: Sentence, names: Names) -> None:
    """ "Made a loss at EBITDA level" says which profit is below zero."""
    stems = [stem_of(item) for item in sentence.items]
    if "level" not in stems or "loss" not in stems:
        return
    at, end = stems.index("loss"), stems.index("level")
    verb = next((n for n in (at - 2, at - 1) if n >= 0 and stems[n] in ("make", "made", "making")), None)
    links = links_of(sentence.items[at + 1 : end], names)
    if (
        verb is not None
        and len(links) == 1
        and links[0].kind in ("row", "column")
        and _PROFITS & set(stems[at:end])
    ):
        link = stated("loss making", "[profit] < 0", {"profit": Term(links)})
        sentence.items[verb : end + 1] = [Item("link", (), link=link)]


def _of_adjusted_profit(sentence: Sentence, at: int, names: Names) -> bool:
    """The "underlying operating margin" is that of the table's "Underlying operating profit"."""
    words = [stem_of(item) for item in sentence.items[max(at - 2, 0) : at]]
    if (
        len(words) != 2
        or words[0] not in ("adjusted", "underlying")
        or words[1] not in ("gross", "operating", "net")
    ):
        return False
    labels = _labels(names, words[0])
    found = {name.link for name in labels if name.needed - {"profit", "income"} == set(words)}
    if len(found) != 1 or any("margin" in name.stems for name in labels) or sentence.has("currency"):
        return False
    given = {"profit": Term((*found,))}
    link = stated(f"{words[1]} margin", "percent([profit] / [revenue])", given, f"{' '.join(words)} margin")
    end = at + 1 + ("%" in map(stem_of, sentence.items[at + 1 : at + 2]))
    sentence.items[at - 2 : end] = [Item("link", (), link=link)]
    return True


def _per_unit(sentence: Sentence, at: int, names: Names) -> bool:
    """Beside a price per case and a cost per case, "margin per case" is the one less the other."""
    items = sentence.items
    if at + 2 >= len(items) or stem_of(items[at + 1]) != "per" or sentence.has("percent"):
        return False
    labels = _labels(names, stem_of(items[at + 2]))
    priced = {name.link for name in labels if name.stems & {"per", "cost", "price"}}
    if len(priced) < 2 or any(stem_of(items[at]) in name.stems for name in labels):
        return False
    start = at - (at > 0 and stem_of(items[at - 1]) in ("gross", "contribution"))
    items[start : at + 3] = [_metric("unit margin")]
    return True


def _in_money(sentence: Sentence, at: int, names: Names) -> bool:
    """ "Gross margin in dollars" is gross profit."""
    before = stem_of(sentence.items[at - 1]) if at else ""
    is_listed = any("percent" not in name.stems for name in _labels(names, "margin"))
    if not sentence.has("currency") or sentence.has("percent") or is_listed:
        return False
    if before in ("gross", "operating", "net"):
        sentence.items[at : at + 1] = _words(names, "profit")
    elif before not in _PROFITS | _KINDS and _has_metric(names, "margin"):
        sentence.items[at : at + 1] = _words(names, "gross profit")
    return True


def _has_metric(names: Names, word: str) -> bool:
    return any(name.link.kind == "metric" and name.stems == {word} for name in names.by_stem.get(word, ()))


def _of_named_profit(sentence: Sentence, at: int, names: Names) -> bool:
    """ "Adjusted EBITDA margin" is that row as a share of revenue."""
    for start in range(max(at - 4, 0), at):
        words = frozenset(map(stem_of, sentence.items[start:at]))
        named = (name for name in _labels(names, min(words)) if name.link.kind in ("row", "column"))
        if not words & _PROFITS or not any(name.needed == words for name in named):
            continue
        rivals = (name for name in names.by_stem["margin"] if name.stems - {"percent"} == words | {"margin"})
        if any(rivals) or not (
            revenue := labelled(names, frozenset(["revenue"]), frozenset(["revenue"]), ())
        ):
            return False
        end = at + 1 + ("%" in map(stem_of, sentence.items[at + 1 : at + 2]))
        sentence.items[at:end] = [Item("share_of", ()), Item("link", (), link=revenue)]
        return True
    return False


def _of_only_profit(sentence: Sentence, at: int, names: Names) -> None:
    """Where a table has one level of profit, a bare "margin" is that one's."""
    if set(map(stem_of, sentence.items)) & (_PROFITS | _KINDS) or _labels(names, "margin"):
        return
    levels = ("gross profit", "cost of revenue", "pretax income", "net income", *_ONLY_PROFIT)
    words = {level: frozenset(names.vocabulary.stems(level)) for level in levels}
    found = [level for level in levels if labelled(names, words[level], words[level], (), with_parts=True)]
    if len(found) == 1 and found[0] in _ONLY_PROFIT:
        end = at + 1 + ("%" in map(stem_of, sentence.items[at + 1 : at + 2]))
        sentence.items[at:end] = [_metric(_ONLY_PROFIT[found[0]])]
