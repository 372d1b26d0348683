"""The basis of a ratio: "on average equity", "using closing receivables", "on a 360-day year"."""

from __future__ import annotations

from decimal import Decimal

from pot_engine.planner.builtin.grammar.sentence import Sentence, stem_of
from pot_engine.planner.builtin.lexicon.formulas import Formula
from pot_engine.planner.builtin.links.definitions import AVERAGED
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.runtime.data import Value

_CLOSING = ("closing", "ending")
_YEARS = (360, 365)
_LEADING = ("in", "with", "and", "comma", "open")


def read_bases(sentence: Sentence, names: Names) -> None:
    balances = {
        at: found
        for at, item in enumerate(sentence.items)
        if at and (item.role == "average" or stem_of(item) in _CLOSING)
        if (found := _balance(sentence, at + 1, names))
    }
    year = next((at for at in range(len(sentence.items)) if _is_year(sentence, at)), None)
    for at, (key, end) in balances.items():
        if sentence.role(at) == "average" and _is_divisor(sentence, at):
            sentence.items[at:end] = [_metric(key)]
            return read_bases(sentence, names)
    if balances or year is not None:
        _rebase(sentence, balances, year, names)


def _is_divisor(sentence: Sentence, at: int) -> bool:
    is_whole = (sentence.role(at - 2), sentence.role(at - 1)) == ("percent", "of")
    return is_whole or sentence.role(at - 1) in ("divide", "over", "per", "share_of")


def _metric(key: str, *basis: Value) -> Item:
    return Item("link", (), link=Link("metric", key, values=(key, *basis)))


def _balance(sentence: Sentence, start: int, names: Names) -> tuple[str, int] | None:
    """The metric that averages the balance named from `start`, and where its name ends."""
    vocabulary = names.vocabulary
    match [stem_of(item) for item in sentence.items[start : start + 4]]:
        case ["of", first, "and", last] if first in vocabulary.of_class("opening") and last in _CLOSING:
            start += 4
    for end in range(sentence.skip(start, "word"), start, -1):
        words = frozenset(map(stem_of, sentence.items[start:end])) - {"total", "balance"}
        for name in (words, *vocabulary.synonyms(words)):
            for key in (key for key in vocabulary.metrics if key.startswith(AVERAGED)):
                if set(vocabulary.stems(key.removeprefix(AVERAGED))) == set(name):
                    return key, end
    return None


def _is_year(sentence: Sentence, at: int) -> bool:
    amount = sentence.items[at].amount if sentence.role(at) == "number" else None
    return amount is not None and amount.full in _YEARS and "day" in map(stem_of, sentence.items[at : at + 3])


def _rebase(sentence: Sentence, balances: dict[int, tuple[str, int]], year: int | None, names: Names) -> None:
    """Put the metric, on that basis, in the place of all the words for both."""
    items = sentence.items
    first = min(at for at in (*balances, year) if at is not None)
    said = frozenset(stem_of(item) for item in items if item.role == "word")
    before = frozenset(map(stem_of, items[:first]))
    metrics = [m for m in find_matches(names, said) if m.link.kind == "metric" and m.words & before]
    if not metrics or sentence.role(first - 1) == "and":
        return
    match = max(metrics, key=lambda m: (len(m.words & before), -len(m.words - before)))
    key = str(match.link.values[0])
    formula = names.vocabulary.metrics[key].formulas[0]
    own = {f"{AVERAGED} {name.removeprefix('all ')}" for name in formula.names()}
    spans = {at: end for at, (balance, end) in balances.items() if balance in own}
    basis: list[Value] = [balances[at][0] for at in spans if items[at].role == "average"]
    if any(items[at].role == "average" for at in balances.keys() - spans) and _divides(formula):
        raise Ambiguous(f"It is not clear which average '{key}' is to use. Spell out the calculation.")
    if year is not None and formula.op == "days" and (amount := items[year].amount):
        spans[year] = sentence.skip(year + 1, "day", "year", "minus")
        spans[year] += [stem_of(item) for item in items[spans[year] :][:1]] == ["basis"]
        basis += [Decimal(amount.full)] * (amount.full != 365)
    if not spans:
        return
    spent = {place for at, end in spans.items() for place in range(at, end)}
    for at in spans:
        while sentence.role(at := at - 1) in _LEADING:
            spent.add(at)
    spent |= {end for end in spans.values() if sentence.role(end) == "close"}
    name = [at for at, item in enumerate(items) if item.role == "word" and stem_of(item) in match.words]
    name += [at for at in range(name[0], name[-1]) if not items[at].tokens or stem_of(items[at]) == "on"]
    if basis or not match.words <= before:
        items[name[0]] = _metric(key, *basis)
        spent = spent.union(name) - {name[0]}
    sentence.items = [item for at, item in enumerate(items) if at not in spent]


def _divides(formula: Formula) -> bool:
    return formula.op == "/" or any(map(_divides, formula.args))
