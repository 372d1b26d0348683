"""A budget with no column of actuals beside it: "Sales | Budget", "Bookings | Quota"."""

from __future__ import annotations

from dataclasses import replace

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.links.inputs import achieved
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.tagging import Item

_AGAINST = ("versus", "over", "above", "below", "at_least", "at_most")
_ACTUAL = frozenset(["actual"])


def read_target(sentence: Sentence, names: Names) -> None:
    """Let the figure that the budget is for be called the actual, and be meant where none is named."""
    targets = names.vocabulary.of_class("target") - {"limit", "forecast"}
    said = frozenset(stem_of(item) for item in sentence.items if item.role == "word")
    is_asked = said & (targets | _ACTUAL) or sentence.has("variance", "adverse", "favorable", "overspend")
    if not is_asked or "actual" in names.label_words:
        return
    for link in achieved(names, ()):
        actual = replace(link, text=f"{link.text} (actual)")
        others = [name for name in names.by_stem.get("actual", ()) if name.link != link]
        names.by_stem["actual"] = [*others, Name(actual, _ACTUAL, _ACTUAL, ("actual",))]
        _supply(sentence, names, actual, said - targets)


def _supply(sentence: Sentence, names: Names, actual: Link, said: frozenset[str]) -> None:
    at = sentence.find(*_AGAINST)
    rest = sentence.items[sentence.skip((at or 0) + 1, "word", "link") - 1 :][:1]
    is_plan = at is not None and any(
        stem_of(item) in names.vocabulary.of_class("target") for item in (*sentence.items[at + 1 : at + 2], *rest)
    )
    kinds = {match.link.kind for match in find_matches(names, said)}
    kinds |= {item.link.kind for item in sentence.items[:at] if item.link}
    if is_plan and at is not None and not kinds & {actual.kind, "metric"}:
        sentence.items.insert(at, Item("link", (), link=actual))
