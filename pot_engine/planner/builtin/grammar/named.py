"""Whether the words of a metric's name mean that metric here.

A name is a set of words, so "equity to debt" has those of "debt to equity", and "labour % change" those of
"labour %". A metric that is not meant is set aside, and its words are read afresh.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear

# After a "%", these show that it is theirs, and no part of a name.
_TAKING_PERCENT = ("change", "growth", "grow", "rise", "fall", "variance", "yoy", "mom", "qoq", "difference")
_TAKING_PERCENT_TOO = ("of", "over", "above", "below", "higher", "lower", "overspend", "underspend")


def settle_metrics(sentence: Sentence, names: Names) -> None:
    _read_unit_margin(sentence, names)
    said = [name_stem(token) for item in sentence.items if item.role == "word" for token in item.tokens]
    found = {
        id(name): name
        for word in said
        for name in names.by_stem.get(word, ())
        if name.link.kind == "metric" and name.stems.issubset(said)
    }
    for name in found.values():
        if _is_reversed(name, list(map(stem_of, sentence.items))) or _has_stray_percent(
            name, sentence, names
        ):
            names.failed_metrics.add(name.link)
            raise Unclear(
                f"It is not clear whether that means '{name.link.text}'. Spell out the calculation."
            )
    for link in {name.link for name in found.values()}:
        _try_out(link, names)


def _is_reversed(name: Name, said: list[str]) -> bool:
    if "to" not in name.order[1:-1] or "to" not in said:
        return False
    own, typed = (set(words[: words.index("to")]) for words in (name.order, said))
    return bool(typed & (name.stems - own)) and not typed & own & name.stems


def _has_stray_percent(name: Name, sentence: Sentence, names: Names) -> bool:
    """ "EBITDA % change" is the growth of EBITDA, though "EBITDA %" is its margin."""
    at = next((at for at, item in enumerate(sentence.items) if "percent" in map(name_stem, item.tokens)), 0)
    if name.order[0] == "%":  # "% of drawn debt" is not "% drawn"
        return name.order[1] != "of" and [stem_of(item) for item in sentence.items[at + 1 : at + 2]] == ["of"]
    own = name.stems - {"percent"}
    metric = names.vocabulary.metrics[str(name.link.values[0])]
    if name.order[-1] != "%" or any(frozenset(names.vocabulary.stems(text)) == own for text in metric.names):
        return False
    if any(other.link.table is not None and name.stems <= other.stems for other in names.by_stem["percent"]):
        return False
    if any(item.role in ("points", "bps") for item in sentence.items):
        return False
    after = "of" if "of" in map(stem_of, sentence.items[at + 1 : at + 2]) else sentence.role(at + 1)
    return after in _TAKING_PERCENT or (after in _TAKING_PERCENT_TOO and sentence.role(at + 2) != "number")


def _try_out(link: Link, names: Names) -> None:
    """Note a metric that the table cannot give. One that only adds up its own parts is dropped at once."""
    metric = names.vocabulary.metrics[str(link.values[0])]
    with suppress(Unclear):
        expand(names, Term((link,)))
    if link in names.failed_metrics and metric.formulas[0].text == metric.name and len(metric.formulas) == 1:
        names.failed_metrics.discard(link)
        for word in {stem for text in metric.names for stem in names.vocabulary.stems(text)}:
            names.by_stem[word] = [name for name in names.by_stem[word] if name.link != link]


def _read_unit_margin(sentence: Sentence, names: Names) -> None:
    """Beside a price per case and a cost per case, "margin per case" is the one less the other."""
    items = sentence.items
    for at, (figure, per) in enumerate(pairwise(items[:-1])):
        if stem_of(figure) not in ("margin", "profit", "contribution") or stem_of(per) != "per":
            continue
        unit = stem_of(items[at + 2])
        labels = [name for name in names.by_stem.get(unit, ()) if name.link.table is not None]
        priced = {name.link for name in labels if name.stems & {"per", "cost", "price"}}
        is_listed = any(stem_of(figure) in name.stems for name in labels)
        if (
            len(priced) > 1
            and not is_listed
            and not sentence.has("percent")
            and "unit margin" in names.vocabulary.metrics
        ):
            start = at - (at > 0 and stem_of(items[at - 1]) == "gross")
            items[start : at + 3] = [
                Item("link", (), link=Link("metric", "unit margin", values=("unit margin",)))
            ]
            return
