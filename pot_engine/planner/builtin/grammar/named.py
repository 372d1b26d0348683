"""Whether the words of a metric's name mean that metric here.

A name is a set of words, so "equity to debt" has those of "debt to equity", and "labour % change" those of
"labour %". A metric that is not meant is set aside, and its words are read afresh.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from pot_engine.planner.builtin.grammar.margins import read_margins
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.grammar.targets import read_target
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.definitions import expand
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.sheet_formulas import sheet_formulas
from pot_engine.planner.builtin.query import Term
from pot_engine.planner.builtin.refusals import Unclear

# After a "%", these show that it is theirs, and no part of a name. The second kind may bring a limit instead.
_MOVES = ("change", "growth", "grow", "rise", "fall", "variance", "yoy", "mom", "qoq", "difference")
_RELATES = ("of", "divide", "over", "above", "below", "higher", "lower", "overspend", "underspend")


def settle_metrics(sentence: Sentence, names: Names) -> None:
    read_margins(sentence, names)
    said = [name_stem(token) for item in sentence.items if item.role == "word" for token in item.tokens]
    _restore_defined(frozenset(said), names)
    found: dict[Link, list[Name]] = {}
    for word in dict.fromkeys(said):
        for name in names.by_stem.get(word, ()):
            if name.link.kind == "metric" and name.stems.issubset(said) and word == min(name.stems):
                found.setdefault(name.link, []).append(name)
    typed = list(map(stem_of, sentence.items))
    for link, own in found.items():
        stray = [n for n in own if _lacks_joint(n, typed) or _has_stray_percent(n, sentence, names)]
        stray = own if any(_is_reversed(name, typed) for name in own) else stray
        _set_aside(stray, names)
        if len(stray) == len(own):
            names.failed_metrics.add(link)
            _free_operators(sentence, stray)
        else:
            _try_out(link, own, names)
            _drop_repeat(sentence, own, names)
            _drop_percent(sentence, link, names)
    read_target(sentence, names)


def _restore_defined(said: frozenset[str], names: Names) -> None:
    """A metric that the sheet defines is meant, whatever else the table holds."""
    for key in (key for cube in names.cubes.values() for key in cube.once(sheet_formulas)):
        metric = names.vocabulary.metrics[key]
        for order in map(names.vocabulary.stems, metric.names if metric.unless else ()):
            name = Name(Link("metric", metric.name, values=(key,)), frozenset(order), frozenset(order), order)
            for word in name.stems if name.stems <= said else ():
                names.by_stem[word] = list(dict.fromkeys([*names.by_stem.get(word, ()), name]))


def _set_aside(unmeant: list[Name], names: Names) -> None:
    for word in {word for name in unmeant for word in name.stems}:
        names.by_stem[word] = [name for name in names.by_stem[word] if name not in unmeant]


def _free_operators(sentence: Sentence, unmeant: list[Name]) -> None:
    """The "%" or "to" that was taken for part of a name is an operator after all."""
    marks = {"%": "percent", "percent": "percent", "percentage": "percent", "to": "to"}
    for at, item in enumerate(sentence.items):
        role = marks.get(stem_of(item))
        if role and item.role == "word" and any(role in (*name.stems, *name.order) for name in unmeant):
            sentence.items[at] = replace(item, role=role)
            if "of" in map(stem_of, sentence.items[at + 1 : at + 2]):
                sentence.items[at + 1] = replace(sentence.items[at + 1], role="of")


def _lacks_joint(name: Name, typed: list[str]) -> bool:
    """The "cost of the loan" is not "loan to cost"."""
    is_ratio = "to" in name.order[1:-1] and name.order[0] not in ("left", "remaining", "still")
    return is_ratio and "to" not in typed and "ratio" not in typed


def _is_reversed(name: Name, typed: list[str]) -> bool:
    if "to" not in name.order[1:-1] or "to" not in typed:
        return False
    own, before = (set(words[: words.index("to")]) for words in (name.order, typed))
    return bool(before & (name.stems - own)) and not before & own & name.stems


def _has_stray_percent(name: Name, sentence: Sentence, names: Names) -> bool:
    """ "EBITDA % change" is the growth of EBITDA, though "EBITDA %" is its margin."""
    at = next((at for at, item in enumerate(sentence.items) if "percent" in map(name_stem, item.tokens)), 0)
    after = "of" if "of" in map(stem_of, sentence.items[at + 1 : at + 2]) else sentence.role(at + 1)
    if name.order[0] == "%":  # "% of drawn debt" is not "% drawn"
        return name.order[1] != "of" and after == "of"
    own = name.stems - {"percent"}
    metric = names.vocabulary.metrics[str(name.link.values[0])]
    if name.order[-1] != "%" or any(frozenset(names.vocabulary.stems(text)) == own for text in metric.names):
        return False
    if any(other.link.table is not None and name.stems <= other.stems for other in names.by_stem["percent"]):
        return False
    is_limit = sentence.role(at + 2) == "number"
    return not sentence.has("points", "bps") and (after in _MOVES or (after in _RELATES and not is_limit))


def _try_out(link: Link, said: list[Name], names: Names) -> None:
    """Note a metric that the table cannot give. One that only adds up its own parts is dropped at once."""
    metric = names.vocabulary.metrics[str(link.values[0])]
    with suppress(Unclear):
        figure = expand(names, Term((link,)))
        if isinstance(figure, Term) and len(figure.of_kind("row", "column")) == len(figure.links) == 1:
            _rename(said, figure.links[0], names)
    is_plain = metric.name == "profit" or [formula.text for formula in metric.formulas] == [metric.name]
    if link in names.failed_metrics and is_plain:
        names.failed_metrics.discard(link)
        _set_aside(said, names)


def _rename(said: list[Name], link: Link, names: Names) -> None:
    """A metric that is just one row or column, under another label, is read as that row or column."""
    for name in (replace(name, link=link, is_synonym=True) for name in said):
        rivals = (other for other in names.by_stem[min(name.stems)] if other.link.table is not None)
        for word in () if any(other.needed == name.stems for other in rivals) else name.stems:
            names.by_stem[word] = [*names.by_stem[word], name]


def _drop_percent(sentence: Sentence, link: Link, names: Names) -> None:
    """ "In %" asks nothing more of a metric that is a percentage."""
    is_percent = names.vocabulary.metrics[str(link.values[0])].formulas[0].op == "percent"
    *rest, last = [item.role for item in sentence.items]
    is_plain = rest[-1:] == ["in"] and set(rest) <= {*WEAK, "word", "when"} and "from" not in rest
    if is_percent and last == "percent" and is_plain and link not in names.failed_metrics:
        sentence.cut(-2)


def _drop_repeat(sentence: Sentence, said: list[Name], names: Names) -> None:
    """ "Undrawn revolver headroom" names one metric twice."""
    single = [min(name.stems) for name in said if len(name.stems) == 1]
    spare = [word for word in single if word not in names.label_words][: len(single) - 1]
    if spare and said[0].link not in names.failed_metrics:
        sentence.items = [item for item in sentence.items if stem_of(item) not in spare]
