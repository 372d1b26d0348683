"""Tokens to items: each token becomes an operator, a word of a name, an amount or a period.

Labels hold operator words too ("Research and development", "Weighted average shares", "91+"). Where a
run of tokens could be either, both readings are offered, the likelier first.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from pot_engine.planner.builtin.lexicon.tokens import (
    SCALE_WORDS,
    Amount,
    Token,
    currency_of,
)
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE, Vocabulary, name_stem
from pot_engine.planner.builtin.links.names import Link, Name, Names
from pot_engine.planner.builtin.links.repair import repair as repair
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.timeline import When

_LONGEST_OPERATOR = 6
_MOST_DOUBTS = 5
# Alone, these are operators first, even in a table that has a row or column of that name.
_OPERATORS_FIRST = frozenset(
    """change growth percent average sum difference count year quarter month period day in of is with and by
    per to from each which all rank open close minus times share not what_time""".split()  # noqa: SIM905
)
_COMPARING = frozenset(("above", "over", "below", "at_least", "at_most", "top", "bottom", "last", "first"))
_INITIALS_FIRST = ("it", "us")
_BEFORE_PRONOUN = frozenset(
    """is was doe did has had will would if make give show tell get put express round break split sort
    owe owed owing cost pay paid charge charged bill billed save leave take
    shows shown state states stated report reports reported gives puts call calls calculate calculates
    """.split()  # noqa: SIM905
)
_FREE_GLUE = frozenset(("of", "in", "the", "for", "at", "on", "(", ")"))


@dataclass(frozen=True)
class Item:
    """`role` is an operator's role, or else `word`, `number`, `date`, `when`, `link`, `scale` or
    `currency`.
    """

    role: str
    tokens: tuple[Token, ...]
    amount: Amount | None = None
    when: When | None = None
    link: Link | None = None

    @property
    def text(self) -> str:
        if len(self.tokens) == 1:
            return self.tokens[0].text or self.tokens[0].word
        return " ".join(token.text or token.word for token in self.tokens)


@dataclass(frozen=True)
class _Doubt:
    """Tokens `start` to `end` that may be a name, and which reading is likelier."""

    start: int
    end: int
    likelier: Literal["name", "operator"]


def readings(tokens: Sequence[Token], names: Names) -> Iterator[list[Item]]:
    """Each way to tag `tokens`, from the likeliest down."""
    tokens = [_lettered(tokens, i, names) for i in range(len(tokens))]
    doubts = _doubts(tokens, names)
    sure = {i for i in range(len(tokens)) if _is_short_term(tokens, i, names)}
    sure |= {i for i in range(len(tokens)) if _is_initials(tokens, i, names)}
    codes = {i: link for i in range(len(tokens)) if (link := _code_at(tokens, i, names))}
    sure |= set(codes)
    linked = {tokens[at]: Item("link", (tokens[at],), link=link) for at, link in codes.items()}
    open_doubts = range(min(len(doubts), _MOST_DOUBTS))
    for flipped in (choice for size in range(3) for choice in combinations(open_doubts, size)):
        named = [d for i, d in enumerate(doubts) if (d.likelier == "name") != (i in flipped)]
        items = tag(tokens, names.vocabulary, sure.union(*(range(d.start, d.end) for d in named)))
        yield [linked.get(item.tokens[0], item) if item.role == "word" else item for item in items]


def _code_at(tokens: Sequence[Token], at: int, names: Names) -> Link | None:
    """The state that OR, IN or ON stands for, where the word is in capitals or has nothing to join."""
    token = tokens[at]
    if len(token.word) != 2 or token.word not in GLUE:
        return None
    beside = [tokens[i] for i in (at - 1, at + 1) if 0 <= i < len(tokens)]
    is_last = 0 < at == len(tokens) - 1 and tokens[at - 1].word in GLUE
    if not is_last and not (token.text.isupper() and any(each.text.islower() for each in tokens)):
        return None
    code = token.word.upper()
    links = {name.link for name in names.labels(token.stem) if name.link.text == code}
    if not links:
        return None
    is_between = len(beside) == 2 and all(
        any(name.link.facet == link.facet for name in names.labels(each.stem) for link in links)
        for each in beside
    )
    if len(links) > 1 or (is_between and beside[0].word not in GLUE):
        raise Ambiguous(f"'{code}' could mean more than one thing here. Ask about one value of one column.")
    return links.pop()


def _is_short_term(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether "current" is part of a name here, as opposed to meaning "latest"."""
    following = tokens[at + 1].stem if at + 1 < len(tokens) else "asset"
    if tokens[at].word != "current" or following in ("year", "quarter", "month", "period"):
        return False
    return "current" in names.table_words or following in names.vocabulary.of_class("short_term")


def _is_initials(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether a little word, such as IT or US, is here the initials that a label has."""
    token = tokens[at]
    if len(token.word) != 2 or names.vocabulary.operators.get((token.word,)) != "filler":
        return False
    is_capitals = token.text.isupper() and any(each.text.islower() for each in tokens)
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    qualifies = (
        following and following.kind == "word" and not (currency_of(following) or following.stem == "gaap")
    )
    if is_capitals and qualifies and token.word in _INITIALS_FIRST:
        return True  # so "IT costs" are never all the costs of a table that has no IT
    if not any(
        token.word.upper() in re.findall(r"[\w$]+", name.link.text) and token.stem in name.needed
        for name in names.labels(token.stem)
        if not name.link.text.isupper() or token.word in _INITIALS_FIRST
    ):
        return False
    if is_capitals:
        return True
    before = tokens[at - 1].stem if at else ""
    is_pronoun = before in _BEFORE_PRONOUN or (token.word == "us" and before in ("to", "for", "with", "from"))
    return token.word in _INITIALS_FIRST and not is_pronoun


def _lettered(tokens: Sequence[Token], at: int, names: Names) -> Token:
    """The "a" of "product a" is a letter where a label has it so."""
    token = tokens[at]
    if token.word != "a":
        return token
    before = tokens[at - 1].stem if at else ""
    is_letter = any(before in name.stems for name in names.by_stem.get("a", ()))
    return replace(token, text="A" if is_letter or (at and token.text == "A") else "a")


def tag(tokens: Sequence[Token], vocabulary: Vocabulary, named: set[int]) -> list[Item]:
    """Tag `tokens`, taking those at the places `named` as words of names. Filler is dropped."""
    items: list[Item] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        role, size = ("word", 1) if at in named else _operator(tokens, at, vocabulary, named)
        if role != "filler" or (token.text == "A" and at):
            role = "word" if role == "filler" else role
            items.append(Item(role, tuple(tokens[at : at + size]), token.amount if role != "word" else None))
        at += size
    return _join_amounts(items)


def _operator(tokens: Sequence[Token], at: int, vocabulary: Vocabulary, named: set[int]) -> tuple[str, int]:
    token = tokens[at]
    if token.kind == "number" or token.kind == "period":
        return "number" if token.kind == "number" else "date", 1
    words = tuple([each.word for each in tokens[at : at + _LONGEST_OPERATOR]])
    for size in range(len(words), 0, -1):
        role = vocabulary.operators.get(words[:size])
        if words[:size] == ("terms",) and all(each.word != "in" for each in tokens[max(at - 4, 0) : at]):
            break  # "payment terms" are a thing, unlike "in dollar terms"
        if role and not named.intersection(range(at, at + size)):
            return role, size
    return "scale" if token.word in SCALE_WORDS else "currency" if currency_of(token) else "word", 1


def _join_amounts(items: list[Item]) -> list[Item]:
    """`EUR 250,000`, `250k dollars` and `-5` are each one amount."""
    joined: list[Item] = []
    for item in items:
        last = joined[-1] if joined else Item("", ())
        number, other = (item, last) if item.role == "number" else (last, item)
        amount = number.amount if number.role == "number" else None
        is_sign = other is last and last.text == "-" and (len(joined) < 2 or joined[-2].role in _COMPARING)
        if amount and other.role == "currency" and amount.currency in ("", "$") and not amount.percent:
            amount = replace(amount, currency=currency_of(other.tokens[0]))
        elif amount and is_sign:
            amount = replace(amount, value=-amount.value)
        else:
            joined.append(item)
            continue
        joined[-1] = Item("number", last.tokens + item.tokens, amount)
    return joined


def _doubts(tokens: Sequence[Token], names: Names) -> list[_Doubt]:
    roles = [""] * len(tokens)
    at = 0
    while at < len(tokens):
        role, size = _operator(tokens, at, names.vocabulary, set())
        roles[at : at + size] = [role if size == 1 else f"{role}+"] * size
        at += size
    stems = [name_stem(token) for token in tokens]
    said = {*stems, *(token.stem for token in tokens)}
    found = filter(None, (_longest_name(tokens, roles, stems, said, at, names) for at in range(len(tokens))))
    doubts: list[_Doubt] = []
    for doubt in sorted(found, key=lambda d: (d.likelier != "name", d.start - d.end)):
        if all(doubt.end <= other.start or other.end <= doubt.start for other in doubts):
            doubts.append(doubt)
    return [doubt for doubt in doubts if any(role != "word" for role in roles[doubt.start : doubt.end])]


def _longest_name(
    tokens: Sequence[Token], roles: list[str], stems: list[str], said: set[str], start: int, names: Names
) -> _Doubt | None:
    best: _Doubt | None = None
    first = tokens[start]
    candidates = names.by_stem.get(stems[start] or first.stem, [])
    if first.word == "on":
        candidates = [
            n
            for t in tokens[start + 1 : start + 2]
            for n in names.by_stem.get(t.stem, ())
            if n.order[0] == "on"
        ]
    # An ordinary word that stands alone is in no doubt.
    shortest = start + (roles[start] == "word")
    for name in candidates:
        if shortest > start and (
            shortest == len(tokens) or not _fits(tokens[shortest], stems[shortest], name)
        ):
            continue
        if name.link.kind == "metric" and not name.needed <= said and roles[start] != "filler+":
            continue
        end = start
        while end < len(tokens) and _fits(tokens[end], stems[end], name):
            end += 1
        for stop in range(end, best.end if best and best.likelier == "name" else shortest, -1):
            if doubt := _judge(tokens, roles, start, stop, name, names):
                if not best or (doubt.likelier == "name", stop) > (best.likelier == "name", best.end):
                    best = doubt
                if doubt.likelier == "name":
                    break
    return best


def _opens_label(tokens: Sequence[Token], at: int, name: Name, names: Names) -> bool:
    """ "Data" is no filler beside a department called "Data Science", except in "the data"."""
    return (
        name.link.kind in ("row", "value")
        and name.order[0] == tokens[at].stem
        and name.order[0] in names.vocabulary.of_class("filler_noun")
        and not (at and tokens[at - 1].word in ("the", "this", "our", "whole", "entire"))
    )


def _fits(token: Token, stem: str, name: Name) -> bool:
    if stem:
        return stem in name.stems
    joins = token.word in ("and", "&", ",") and bool({"and", "&", ","} & set(name.order))
    return (
        token.stem in name.order
        or token.word in _FREE_GLUE
        or joins
        or (name.is_synonym and token.word in ("and", "from"))
    )


def _judge(
    tokens: Sequence[Token], roles: list[str], start: int, stop: int, name: Name, names: Names
) -> _Doubt | None:
    run = tokens[start:stop]
    order = tuple(token.stem for token in run)
    words = [stem for token in run if (stem := name_stem(token))]
    if not name_stem(run[-1]) and order != name.order and not (run[-1].word == ")" and "(" in order):
        return None
    is_verbatim = any(name.order[i : i + len(order)] == order for i in range(len(name.order)))
    is_whole = set(words or order) >= name.needed
    if len(set(words)) < len(words) and not is_verbatim:
        return None
    if any(token.kind == "period" for token in run):
        cube = names.cubes[name.link.table or 0] if name.link.table is not None else None
        is_apart = cube is not None and (
            name.link.kind == "value"
            or any(w[0] == "@" for w in name.needed)
            or (name.link.kind != "column" and bool(cube.time.column_periods))
        )
        if not is_apart or not (is_verbatim and (len(run) > 1 or is_whole)):
            return None
    if roles[stop - 1 : stop + 1] == ["filler+", "filler+"] and tokens[stop].word == "up":
        return None  # "where did the balance end up" is no rise
    if all(role == "filler+" for role in roles[start:stop]):
        return _Doubt(start, stop, "operator")
    if len(run) == 1:
        role = roles[start]
        after_comparison = start > 0 and roles[start - 1].rstrip("+") in _COMPARING and role == "number"
        is_operator = (role in _OPERATORS_FIRST and run[0].word not in ("open", "close")) or role.endswith(
            "+"
        )
        if run[0].word in names.vocabulary.of_class("figure_noun") and name.link.kind in ("row", "column"):
            is_part = stop < len(tokens) and tokens[stop].word in ("to", "of", "between", "towards")
            if not (is_part or name.is_synonym) and (is_whole or name.link.kind == "column"):
                return _Doubt(start, stop, "name")
        is_name = (is_whole or (run[0].text.isupper() and role == "currency")) and name.link.kind != "kind"
        if role == "rank" and is_whole and name.link.kind == "field" and run[0].stem in names.axes:
            return _Doubt(start, stop, "name")  # "debt by ranking"
        if role == "filler" and _opens_label(tokens, start, name, names):
            return _Doubt(start, stop, "name")
        is_plain = run[0].text.islower() and name.link.kind == "value" and role != "word"
        if not is_whole and (
            is_plain or name.link.kind == "metric" or (role == "number" and name.link.kind == "column")
        ):
            return None
        return _Doubt(
            start, stop, "name" if is_name and not is_operator and not after_comparison else "operator"
        )
    if is_whole or (is_verbatim and len(words) > 1 and not name.is_synonym and name.link.kind != "metric"):
        return _Doubt(start, stop, "name")
    return None
