"""A figure that is named and then said again: "margin, as % of sales", "debt, short and long term".

The second wording is checked against what the figure is made of. It is never worked into it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from pot_engine.planner.builtin.code.columns import addends
from pot_engine.planner.builtin.grammar.phrases import is_scenario
from pot_engine.planner.builtin.grammar.sentence import Sentence, has_words, split, stem_of
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.definitions import expand, inputs
from pot_engine.planner.builtin.links.inputs import is_rate
from pot_engine.planner.builtin.links.linking import find_matches, link_words
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Apply, Arithmetic, Term, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear

_PAUSES = ("comma", "open", "define")
_OPERATIONS = ("plus", "minus", "divide", "over", "times", "share_of", "net_of", "per")
_JOINTS = ("and", "comma", "not", "before")
_FIGURES = ("metric", "row", "column", "section")
_BY_MEANS_OF = frozenset(("using", "use", "based", "basis"))
# A row or a column, as its table, its direction and its place.
_Line = tuple[int, str, int]


@dataclass(frozen=True)
class _Figure:
    """`said` are the items that name it."""

    link: Link
    said: tuple[Item, ...]


def drop_restatement(sentence: Sentence, names: Names) -> bool:
    for at in range(1, len(sentence.items) - 1):
        if sentence.role(at) in ("net_of", "after") and _already_off(sentence, at, names):
            return True
        size = _basis_size(sentence, at)
        if not (size or sentence.role(at) in _PAUSES) or not has_words(sentence.items[at + 1 :]):
            continue
        if any(item.role in (*_OPERATIONS, "if", "and", "versus") for item in sentence.items[:at]):
            return False
        for figure in _figures(sentence.items[:at], names):
            if _basis(sentence, at, size, figure, names) if size else _parts(sentence, at, figure, names):
                return True
    return False


def _already_off(sentence: Sentence, at: int, names: Names) -> bool:
    """Drop "net of returns" after a figure that they have been taken off."""
    said = sentence.items[at + 1 : sentence.skip(at + 1, "word")]
    wholes, parts = _figures(sentence.items[:at], names), _figures(said, names)
    if len(wholes) != 1 or len(parts) != 1 or sentence.has("and", "plus", "minus"):
        return False
    lines = _lines(parts[0].link, names)
    if not lines or not all(_is_deducted(line, wholes[0].link, names) for line in lines):
        return False
    sentence.items = _without(sentence.items, [sentence.items[at], *parts[0].said])
    _drop_empty_pause(sentence, at - 1)
    return True


def _is_deducted(line: _Line, whole: Link, names: Names) -> bool:
    table, kind, row = line
    if whole.kind == "metric":
        formula = expand(names, Term((whole,))) if _lines(whole, names) else None
        taken = terms(formula.right) if isinstance(formula, Arithmetic) and formula.op == "-" else ()
        return any(line in _lines(link, names) for term in taken for link in term.of_kind(*_FIGURES))
    if (whole.table, whole.kind, kind) != (table, "row", "row"):
        return False
    cube = names.cubes[table]
    cells = (cube.columns[index].values[row] for index in cube.measures)
    first = next((cell for cell in cells if isinstance(cell, Decimal) and cell), 0)
    return all(cube.footing.weight(total, row) * first < 0 for total in whole.members)


def _basis_size(sentence: Sentence, at: int) -> int:
    """How many items say "per", "on" or "as % of" here."""
    if sentence.role(at) in ("share_of", "per") or sentence.items[at].text.lower() == "on":
        return 1
    is_percent = "percent" in map(name_stem, sentence.items[at].tokens)
    return 2 if is_percent and stem_of(sentence.items[at + 1]) == "of" else 0


def _figures(items: Sequence[Item], names: Names) -> list[_Figure]:
    words = [item for item in items if item.role == "word"]
    try:
        cover = link_words(names, [token for item in words for token in item.tokens])
    except Unclear:
        return []
    return [
        _Figure(match.link, tuple(item for item in words if _is_of(item, match.words | cover.loose)))
        for match in cover.matches
        if match.link.kind in _FIGURES and not is_scenario(match.link, names)
    ]


def _is_of(item: Item, words: frozenset[str]) -> bool:
    return name_stem(item.tokens[0]) in (*words, "total", "")


def _without(items: Sequence[Item], spent: Sequence[Item]) -> list[Item]:
    return [item for item in items if not any(item is each for each in spent)]


def _lines(link: Link, names: Names) -> set[_Line]:
    """The rows or columns that a figure reads."""
    try:
        links = [each for term in inputs(names, Term((link,))) for each in term.of_kind(*_FIGURES)]
    except Unclear:
        return set()
    return {(each.table or 0, each.facet[0], member) for each in links for member in each.members}


def _below(line: _Line, names: Names) -> set[_Line]:
    """The lines that a total is made of, one step down."""
    table, kind, at = line
    cube = names.cubes[table]
    parts = cube.once(addends, at) if kind == "column" else cube.footing.parts.get(at, ())
    return {(table, kind, part) for part in parts}


def _leaves(lines: set[_Line], names: Names) -> set[_Line]:
    return {leaf for line in lines for leaf in _leaves(_below(line, names), names) or {line}}


def _quotient(figure: _Figure, names: Names) -> tuple[Link, Arithmetic] | None:
    """The ratio that a figure is, whether the table shows it or it must be worked out."""
    found = [figure.link] if figure.link.kind == "metric" else []
    if is_rate(names, figure.link):
        words = frozenset(name_stem(item.tokens[0]) for item in figure.said)
        matches = (match for match in find_matches(names, words) if match.link.kind == "metric")
        found = [match.link for match in sorted(matches, key=lambda match: -len(match.words))[:1]]
    for link in found:
        with suppress(Unclear):
            ratio = expand(names, Term((link,)))
            ratio = ratio.of if isinstance(ratio, Apply) and ratio.function == "percent" else ratio
            return (link, ratio) if isinstance(ratio, Arithmetic) and ratio.op == "/" else None
    return None


def _basis(sentence: Sentence, at: int, size: int, figure: _Figure, names: Names) -> bool:
    """Drop "as % of X" or "per X" after a ratio that is over X already."""
    if not (quotient := _quotient(figure, names)):
        return False
    metric, ratio = quotient
    start = sentence.skip(at + size, "when")
    said = sentence.items[start : sentence.skip(start, "word")]
    own = [
        link
        for term in terms(ratio.right)
        for leaf in inputs(names, term)
        for link in leaf.of_kind(*_FIGURES)
    ]
    divisor = {line for link in own for line in _lines(link, names)}
    named = [each for each in _figures(said, names) if _lines(each.link, names) == divisor]
    spent = (
        named[0].said if named else _unit_of(said, metric, own, names) if sentence.role(at) == "per" else ()
    )
    if spent and start == at + size:
        sentence.items = _without(sentence.items, [*sentence.items[at:start], *spent])
        _drop_empty_pause(sentence, at - 1)
        return True
    for other in _figures(said, names) if size == 2 or sentence.role(at) == "share_of" else ():
        kinds = {kind for _, kind, _ in _lines(other.link, names)}
        is_amount = other.link.kind != "metric" and not is_rate(names, other.link)
        if is_amount and kinds == {kind for _, kind, _ in divisor}:
            raise Ambiguous(
                f"'{figure.link.text}' is already a ratio to '{own[0].text}'. "
                f"For another, write 'A as a % of {other.link.text}'."
            )
    return False


def _unit_of(said: list[Item], metric: Link, divisor: list[Link], names: Names) -> Sequence[Item]:
    """CAC is "per customer", and ARPU "per user", unless the table has a column of them to run along."""
    words = frozenset(map(stem_of, said))
    texts = (*(link.text for link in divisor), *names.vocabulary.metrics[str(metric.values[0])].names)
    is_own = any(words <= set(names.vocabulary.stems(text.rpartition(" per ")[2])) for text in texts)
    is_axis = any(match.link.kind == "field" for match in find_matches(names, words))
    return said if is_own and not is_axis else ()


def _drop_empty_pause(sentence: Sentence, at: int) -> None:
    if sentence.role(at) == "open" and sentence.role(at + 1) == "close":
        sentence.cut(at, at + 2)
    elif sentence.role(at) in ("comma", "define"):
        sentence.cut(at, at + 1)


def _parts(sentence: Sentence, at: int, figure: _Figure, names: Names) -> bool:
    """A pause, then the figure's parts. Arithmetic on them stands in for it; a list only repeats it."""
    is_metric, lines = figure.link.kind == "metric", _lines(figure.link, names)
    whole = _leaves(lines, names)
    if not lines or (whole == lines and not is_metric):
        return False
    start = sentence.skip(at, *_PAUSES)
    end = sentence.find("close", start=at) if sentence.role(at) == "open" else sentence.find("if", start=at)
    body = sentence.items[start:end]
    phrases = [phrase for phrase in split(body, *_OPERATIONS, *_JOINTS) if has_words(phrase)]
    found = [
        [(part, _leaves(_lines(part.link, names), names)) for part in _figures(p, names)] for p in phrases
    ]
    kinds = {kind for _, kind, _ in whole}  # "for Bath" says where, and is no part
    found = [each for each in found if any(kind in kinds for _, own in each for _, kind, _ in own)]
    within = [next(((part, own) for part, own in each if own and own <= whole), None) for each in found]
    parts = [each for each in within if each]
    roles = {item.role for item in body}
    is_means = is_metric and bool(names.asked & _BY_MEANS_OF) and roles.isdisjoint(_OPERATIONS)
    if is_means:
        _require_no_other_input(figure, [part for each in found for part, _ in each], lines, names)
    if len(parts) < len(within) or not parts:
        return False
    # "Gross profit, revenue and cost of sales" asks for three figures.
    is_list = roles.isdisjoint(("not", "before")) and names.asked.isdisjoint({"total", *_BY_MEANS_OF})
    is_list = is_list and start == at + 1 and sentence.role(at) == "comma"
    is_all = {leaf for _, own in parts for leaf in own} == whole
    if roles.intersection(_OPERATIONS) and len(parts) > 1 and (is_all or sentence.role(start - 1) != "comma"):
        head = _without(sentence.items[:at], figure.said)
        rest = [] if end is None else sentence.items[end + (sentence.role(end) == "close") :]
        if has_words(rest[:1]):
            return False  # "EBITDA (A plus B) margin"
        metric = names.vocabulary.metrics[str(figure.link.values[0])] if is_metric else None
        is_percent = metric and metric.formulas[0].op == "percent" and not sentence.has("percent", "share_of")
        whens = [] if "when" in roles else [item for item in head if item.when]  # both sides are for it
        sentence.items = [*head, *grouped(body), *whens, *rest, *[Item("percent", ())] * bool(is_percent)]
    elif (is_all and len(parts) > 1 and not is_list) or is_means:
        joints = [item for item in body if item.role in _JOINTS]
        sentence.items = _without(sentence.items, [*joints, *(i for part, _ in parts for i in part.said)])
        _drop_empty_pause(sentence, at)
    else:
        return False
    return True


def _require_no_other_input(figure: _Figure, named: list[_Figure], lines: set[_Line], names: Names) -> None:
    kinds = {kind for _, kind, _ in lines}
    for other in (
        each.link for each in named if each.link.facet[0] in kinds and not _lines(each.link, names) <= lines
    ):
        raise Ambiguous(
            f"'{figure.link.text}' is not worked out from '{other.text}'. Spell out the calculation."
        )


def grouped(body: list[Item]) -> list[Item]:
    """A ratio that is written "A plus B over C" divides the sum: money and a ratio cannot be added."""
    pairs = zip(body, [*body[1:], Item("close", ())], strict=False)
    body = [Item("divide", ()) if i.role == "over" and then.role != "number" else i for i, then in pairs]
    roles = [item.role for item in body]
    if roles.count("divide") != 1 or {"open", "number", "times"} & set(roles):
        return body
    at = roles.index("divide")
    sides = [
        [Item("open", ()), *side, Item("close", ())] if any(i.role in _OPERATIONS for i in side) else side
        for side in (body[:at], body[at + 1 :])
    ]
    return [*sides[0], body[at], *sides[1]]
