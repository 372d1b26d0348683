"""A budget with no column of actuals beside it: "Sales | Budget", "Bookings | Quota"."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.relations import GAPS
from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.inputs import achieved
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous

_AGAINST = ("versus", "over", "above", "below", "at_least", "at_most")
_ACTUAL = frozenset(["actual"])


def read_target(sentence: Sentence, names: Names) -> None:
    """Let the figure that the budget is for be called the actual, and be meant where none is named."""
    targets = names.vocabulary.of_class("target") - {"limit", "forecast"}
    said = frozenset(stem_of(item) for item in sentence.items if item.role == "word")
    is_asked = said & (targets | _ACTUAL) or sentence.has(*GAPS)
    if not is_asked or "actual" in names.label_words:
        return
    for link in achieved(names, ()):
        actual = replace(link, text=f"{link.text} (actual)")
        others = [name for name in names.by_stem.get("actual", ()) if name.link != link]
        names.by_stem["actual"] = [*others, Name(actual, _ACTUAL, _ACTUAL, ("actual",))]
        if link.kind == "column" and sentence.has(*GAPS):  # "sales variance" is the variance
            own = (m.words for m in find_matches(names, said - targets) if m.link == link and m.is_whole)
            words = next(own, frozenset())
            sentence.items = [item for item in sentence.items if stem_of(item) not in words]
        _supply(sentence, names, actual, said - targets)


def _supply(sentence: Sentence, names: Names, actual: Link, said: frozenset[str]) -> None:
    at = sentence.find(*_AGAINST)
    if at is None or names.vocabulary.of_class("target").isdisjoint(map(stem_of, sentence.items[at + 1 :])):
        return
    named = [match.link for match in find_matches(names, said) if match.is_whole]
    named += [item.link for item in sentence.items[:at] if item.link]
    cube = names.cubes[actual.table or 0]
    for link in (link for link in named if link.kind == actual.kind == "column" and link != actual):
        if cube.is_named(actual.text, "revenue") and cube.has_class(link.text, "cost"):
            raise Ambiguous(
                f"The table's budget is for {actual.text}, and not for '{link.text}'. Ask for each."
            )
    if not {link.kind for link in named} & {actual.kind, "metric"}:
        sentence.items.insert(at, Item("link", (), link=actual))
