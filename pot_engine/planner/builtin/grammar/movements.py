"""Other ways to ask how a figure moved: "how fast", "did it double"."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.relations import CHANGING
from pot_engine.planner.builtin.grammar.sentence import Sentence, has_words, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.tables.timeline import GRAINS

_GROWN_BY = {"double": 1, "doubled": 1, "triple": 2, "tripled": 2}


def read_movements(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    _free_words(sentence, names)
    _late_question(sentence)
    return sentence.items


def _free_words(sentence: Sentence, names: Names) -> None:
    items = sentence.items
    for at, item in enumerate(items):
        word = item.text.lower() if item.role == "word" and stem_of(item) not in names.label_words else ""
        if (
            word in ("fast", "rate")
            and sentence.has("grow", "rise", "fall")
            and at < 3
            and not has_words(items[:at])
        ):
            items[at] = item if sentence.role(at + 1) != "does" else replace(item, role="percent")
        elif (
            word in ("extra", "additional")
            and sentence.has("versus", "difference")
            and not sentence.has(*CHANGING, "if")
        ):
            items[at] = replace(item, role="difference")
        elif (
            item.text.lower() == "date"
            and sentence.role(at - 1) in ("most", "least", "worst")
            and sentence.role(at + 1) == "in"
            and items[at - 1].text.lower() in ("best", "worst")
        ):
            items[at] = replace(item, role="what_time")
        elif word == "record" and sentence.role(at + 1) in GRAINS:
            items[at] = replace(item, role="most")
        elif word in _GROWN_BY and sentence.role(0) in ("does", "with") and not has_words(items[at + 1 :]):
            is_more = sentence.role(at - 1) == "above"
            limit = Item("number", (), Amount(Decimal(_GROWN_BY[word]), percent=True))
            test = [Item("growth", ()), Item("above" if is_more else "at_least", ()), limit]
            items[at - is_more : at + 1] = test
            return


def _late_question(sentence: Sentence) -> None:
    """ "Revenue, is it above 5m" and "revenue above 5m, yes or no" ask for a yes or a no."""
    items = sentence.items
    if sentence.take("yes_or_no"):
        sentence.items.insert(0, Item("does", ()))
    elif (
        (at := sentence.find("comma"))
        and sentence.role(at + 1) == "is"
        and sentence.role(at + 2) in OPERATORS
    ):
        items[: at + 2] = [items[at + 1], *items[:at]]
