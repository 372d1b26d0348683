"""A question's words to the table's own, before any of them is given a role.

A word that the table uses is never touched. Any other may be another form of a table's word, its initials, a
stand-in for it or a typo, and each such reading is noted. Words that only wrap the question are then dropped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import (
    SCALE_WORDS,
    Token,
    currency_of,
    root,
    stem,
    tokenize,
)
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE
from pot_engine.planner.builtin.links.names import Name, Names
from pot_engine.planner.builtin.links.rephrasing import rephrase, runs
from pot_engine.planner.builtin.links.spelling import beside_its_neighbour, typo_of
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import GRAINS
from pot_engine.table.units import IN_ONES

_NOUN_ENDING = re.compile(r"(?<=\w{4})(?:ation|ance|ence|ure|age|al|y)$")
_DETERMINERS = ("the", "this", "our", "my", "total", "whole", "entire")


def repair(tokens: Sequence[Token], names: Names) -> tuple[list[Token], list[str]]:
    """The question in words that the table or the vocabulary knows, and a note for each that was changed."""
    _require_scale(tokens, names)
    tokens, notes = rephrase(tokens, names)
    fixed = _in_phrases(tokens, names)
    idle = _asides(tokens, fixed, names) | {*_subjects_of_fields(tokens, names), *_pronouns(tokens, names)}
    premises = set(_premises(tokens, names)) - fixed
    mended = []
    for at, token in (pair for pair in enumerate(tokens) if pair[0] not in premises):
        meant = "" if at in fixed else _meant(tokens, at, at in idle, names)
        meant = meant or _people(tokens, at, names) or _own_initials(tokens, at, names)
        meant = meant or _counted(tokens, at, names) or _participle(tokens, at, names)
        if meant:
            notes.append(f"Read '{token.text}' as '{meant}'.")
            first, *rest = tokenize(meant)
            first = replace(first, stem=meant) if meant in names.table_words else first
            mended += [replace(first, text=token.text), *(replace(each, text="") for each in rest)]
        elif at not in idle:
            mended.append(_in_own_dollars(token, names))
    return mended or list(tokens), notes


def _require_scale(tokens: Sequence[Token], names: Names) -> None:
    """A table in lakhs is read in ones, so "above 500" could be either."""
    if not any(IN_ONES in cube.table.remarks for cube in names.cubes.values()):
        return
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        amount = token.amount if token.kind == "number" and token.text[-1:].isdigit() else None
        is_count = following and (following.stem in GRAINS or following.stem in ("day", "decimal", "time"))
        if amount and 12 < amount.value < 10**5 and not amount.percent and not is_count:
            raise Ambiguous(f"'{token.text}' could be rupees, lakhs or crores. Write '{token.text} lakh'.")


def _in_phrases(tokens: Sequence[Token], names: Names) -> set[int]:
    """The places of words that are part of an operator's phrase, or of a longer name said in full."""
    operators, stems = names.vocabulary.operators, {token.stem for token in tokens} | {"percent"}
    places = {at for run, words in runs(tokens) if len(run) > 1 and words in operators for at in run}
    return places | {
        at
        for at, token in enumerate(tokens)
        if any(len(name.stems) > 1 and name.stems <= stems for name in names.by_stem.get(token.stem, ()))
    }


def _asides(tokens: Sequence[Token], fixed: set[int], names: Names) -> set[int]:
    """The places of words that only wrap the question."""
    vocabulary, places = names.vocabulary, set[int]()
    for run, words in runs(tokens):
        is_whole = len(run) == 1 and tokens[run.start].stem in vocabulary.of_class("whole_table")
        if not (is_whole or words in vocabulary.asides) or words in vocabulary.operators:
            continue
        before, after = _stem_at(tokens, run.start - 1), _stem_at(tokens, run.stop)
        # In "our display costs" the word narrows the one after it.
        narrows = len(run) == 1 and after in names.table_words and after not in ("total", "balance", *GLUE)
        if (narrows and before in _DETERMINERS) or (
            is_whole and before not in _DETERMINERS and after != "total"
        ):
            continue
        own = [at for at in run if tokens[at].word not in GLUE]
        stems = {tokens[at].stem for at in own}
        is_named = any(stems <= name.stems for name in names.labels(min(stems)))
        if not is_named and not fixed.intersection(own):
            places.update(run)
    return places


def _pronouns(tokens: Sequence[Token], names: Names) -> list[int]:
    """The places of "his" and "her". The question must say whose."""
    places = [at for at, token in enumerate(tokens) if token.word in names.vocabulary.of_class("pronoun")]
    links = (name.link for token in tokens for name in names.labels(token.stem) if not name.is_synonym)
    is_open = places and names.asked.isdisjoint(("who", "which", "each"))
    if is_open and not any(link.kind in ("value", "row") for link in links):
        raise Misfit(f"It is not clear who '{tokens[places[0]].text}' means. Name the person.")
    return places


def _subjects_of_fields(tokens: Sequence[Token], names: Names) -> Iterator[int]:
    """On a list of vehicles, "by vehicle type" is by the column headed Type."""
    for at in range(1, len(tokens) - 1):
        word, following = tokens[at].stem, tokens[at + 1].stem
        is_subject = word in names.table_words and word not in names.by_stem
        # "Return reason" is not the "Return date" too.
        is_subject = is_subject or (word in names.context.get(0, ()) and _is_only_in_dates(word, names))
        if (
            _stem_at(tokens, at - 1) in ("common", "frequent", "by", "each", "per", "which", "what")
            and is_subject
        ):
            fields = (name for name in names.labels(following) if name.link.kind == "field")
            yield from [at] if any(name.needed == {following} for name in fields) else []


def _is_only_in_dates(word: str, names: Names) -> bool:
    links = [name.link for name in names.labels(word) if not name.is_synonym]
    return all(link.kind == "field" and link.column in names.cubes[link.table or 0].dates for link in links)


def _premises(tokens: Sequence[Token], names: Names) -> Iterator[int]:
    """The places of words such as the last in "the Dublin office"."""
    vocabulary = names.vocabulary
    places = vocabulary.of_class("place") | {"center"}
    for at, token in enumerate(tokens):
        if at and token.stem in vocabulary.of_class("premises") - names.label_words:
            values = (name.link for name in names.labels(tokens[at - 1].stem) if name.link.kind == "value")
            headers = (names.cubes[link.table or 0].columns[link.column or 0].name for link in values)
            yield from [at] if any(places.intersection(vocabulary.stems(text)) for text in headers) else []


def _meant(tokens: Sequence[Token], at: int, is_aside: bool, names: Names) -> str:
    """The one other word or name that the token at `at` stands for, if any."""
    token, vocabulary, own = tokens[at], names.vocabulary, names.label_words
    if token.kind != "word" or token.stem in own or currency_of(token) or token.word in SCALE_WORDS:
        return ""
    base = root(token.stem)
    dated = (word for cube in names.cubes.values() for word in cube.once(_date_words))
    if verbs := {word for word in dated if root(word) == base or word in vocabulary.stand_ins(token.stem)}:
        return _only(verbs) if token.word.endswith(("ed", "ing", "ght")) or not is_aside else ""
    if is_aside or token.stem in names.table_words or (token.word,) in vocabulary.operators:
        return ""
    before = names.labels(_stem_at(tokens, at - 1))
    if token.word == "held" and any(name.link.kind == "column" and len(name.needed) == 1 for name in before):
        return ""  # "retention held" is all of it, and not what is on hold
    stand_ins = _stand_ins(token, names)
    if {token.word, token.stem} & vocabulary.words:
        if stand_ins or not token.word.endswith("ed"):
            return _only(stand_ins)
        if token.word.startswith("un"):
            return _only(_spelled_out(token, names))
        return _only({word for word in beside_its_neighbour(tokens, at, names) if word.endswith("ing")})
    underived = vocabulary.underived
    kin = {word for word in names.table_words if root(word) == base and not {word, token.stem} <= underived}
    if _stem_at(tokens, at - 1) in ("by", "each", "per"):  # "by seniority" is not the grade Senior
        kin = {word for word in kin if {name.link.kind for name in names.labels(word)} != {"value"}}
    if stand_ins and not any(not name.is_synonym for word in kin for name in names.labels(word)):
        kin &= names.table_words - own  # a label's own word comes before a word of its synonyms
    forms = (
        beside_its_neighbour(tokens, at, names) - (underived if token.stem in underived else set())
        or kin | {word for word in names.table_words if token.word == f"{word}s"}
        or stand_ins
        or {word for word in own if _are_kin(token.stem, word)}
        or _doers(token, names)
        or _spelled_out(token, names)
    )
    if forms and token.word in vocabulary.linking_verbs:  # "live" is not the customer Acme Living
        return _only({w for w in forms if not _is_only_trade_word(w, names)})
    if forms or not vocabulary.real_words.isdisjoint((token.word, token.stem)):
        return _only(forms)
    return _only(typo_of(token, names))


def _is_only_trade_word(word: str, names: Names) -> bool:
    return word in names.label_words and all(names.is_trade_word(word, name) for name in names.labels(word))


def _stand_ins(token: Token, names: Names) -> frozenset[str]:
    """The table's words for which the vocabulary lets `token` stand, or which are clipped from it."""
    vocabulary, own = names.vocabulary, names.label_words
    found = own.intersection(vocabulary.stand_ins(token.stem))
    if token.stem in vocabulary.of_class("document"):  # a narrative's "Invoice 12" is not what a "bill" is
        found = frozenset(w for w in found if not all(_is_narrative(name, names) for name in names.labels(w)))
    clipped = (token.stem[:end] for end in range(3, len(token.stem)) if token.stem[:end] in own)
    found |= {
        word
        for word in clipped
        if token.stem in vocabulary.stand_ins(word)
        # Part of a value may be anyone's name.
        and any(name.link.kind != "value" or name.needed == {word} for name in names.labels(word))
    }
    whole = [(w, name.is_synonym) for w in found for name in names.labels(w) if name.needed == {w}]
    return frozenset([w for w, is_synonym in whole if not is_synonym] or [w for w, _ in whole]) or found


def _is_narrative(name: Name, names: Names) -> bool:
    link = name.link
    return link.kind == "value" and names.cubes[link.table or 0].is_free_text(link.column or 0)


def _are_kin(first: str, second: str) -> bool:
    """Whether one word is a verb's form and the other its noun, as "insured" is to "insurance"."""
    return any(
        verb.endswith(("ed", "ing"))
        and (base := _NOUN_ENDING.sub("", noun)) != noun
        and root(base) == root(verb)
        for verb, noun in ((first, second), (second, first))
    )


def _doers(token: Token, names: Names) -> set[str]:
    """ "Who approved it" asks for the column headed Approver."""
    words = (root(token.stem) + ending for ending in ("er", "or") if token.word.endswith(("ed", "es")))
    return {word for word in words if any(name.link.kind == "field" for name in names.labels(word))}


def _own_initials(tokens: Sequence[Token], at: int, names: Names) -> str:
    """HR is short for "hour", but not in a table that has Human Resources and no hours."""
    token = tokens[at]
    is_one_word = at + 1 == len(tokens) or tokens[at + 1].text
    is_short = token.kind == "word" and 1 < len(token.text) < len(token.word) and is_one_word
    return _only(_spelled_out(token, names)) if is_short and token.stem not in names.table_words else ""


def _people(tokens: Sequence[Token], at: int, names: Names) -> str:
    """In "how many people", the word is not the department of that name. "Most staff" is a headcount."""
    word, before, after = tokens[at].text, _stem_at(tokens, at - 1), _stem_at(tokens, at + 1)
    if before == "per" and word in ("person", "worker") and "person" not in names.label_words:
        return "headcount" if any(not name.is_synonym for name in names.labels("headcount")) else ""
    if word not in ("people", "staff", "size") or after in ("team", "department"):
        return ""
    kinds = {name.link.kind for name in names.labels("employee") if not name.is_synonym}
    is_roster = "field" in kinds and not kinds & {"row", "column"}
    if word == "size":
        return "headcount" if is_roster and any(token.stem == "team" for token in tokens) else ""
    if is_roster and before in ("most", "fewest") and (not after or after in GLUE):
        return "headcount"
    meant = {"many": "employees", "of": "employees", "most": "headcount", "fewest": "headcount"}
    is_value = word == "people" and any(name.link.kind == "value" for name in names.labels("people"))
    return meant.get(before, "") if is_value else ""


def _counted(tokens: Sequence[Token], at: int, names: Names) -> str:
    """On a stocktake, "the count" is the column of what was counted."""
    is_noun = tokens[at].stem == "count" and _stem_at(tokens, at - 1) in ("the", "our", "where", "whose")
    if not is_noun or "count" in names.label_words or _stem_at(tokens, at + 1) in ("", *GLUE, "per"):
        return ""
    return "counted" if any(name.link.kind == "column" for name in names.labels("counted")) else ""


def _participle(tokens: Sequence[Token], at: int, names: Names) -> str:
    """ "How much did we invoice" asks for the column "Invoiced", and not for "Invoice no"."""
    if _stem_at(tokens, at - 1) not in ("we", "they", "i") or tokens[at].word.endswith("ed"):
        return ""
    forms = {
        word for word in names.label_words if word.endswith("ed") and root(word) == root(tokens[at].stem)
    }
    return _only({word for word in forms if any(name.link.kind == "column" for name in names.labels(word))})


def _stem_at(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].stem if 0 <= at < len(tokens) else ""


def _only(words: set[str] | frozenset[str]) -> str:
    return min(words, key=len) if len(set(map(stem, words))) == 1 else ""


def _date_words(cube: Cube) -> frozenset[str]:
    """What the columns of dates record, so that "matures" finds "Maturity"."""
    words = frozenset[str]().union(*(cube.words(cube.columns[index].name) for index in cube.dates))
    return words - {"date", "month", "year", "period", "end", "day"}


def _spelled_out(token: Token, names: Names) -> set[str]:
    """The names of which `token` is the initials ("TLB"), the opposite ("unbilled") or two words in one."""
    letters = token.text.removesuffix("s").replace("&", "")
    are_initials = len(letters) > 1 and (
        letters.isupper() or "&" in token.text or not set(letters) & set("aeiouy")
    )
    is_jargon = (token.stem,) in names.vocabulary.rewordings and len(letters) == 2  # "ER" is not Eva Ruiz
    found = set()
    prefix = re.match("un|non", token.word)
    negated = names.vocabulary.stems(token.word[prefix.end() :]) if prefix else ()
    for name in (name for word in names.label_words for name in names.labels(word) if not name.is_synonym):
        words = [word for word in name.order if word in name.needed and word.isalpha()]
        initials = ("".join(word[0] for word in each) for each in (words, filter(str.isalpha, name.order)))
        is_chance = is_jargon and name.link.kind == "value"
        if are_initials and len(words) > 1 and letters.lower() in initials and not is_chance:
            found.add(" ".join(word.upper() if len(word) == 1 else word for word in words))
        if name.link.kind == "value" and negated and tuple(words) == negated:
            found.add(f"not {' '.join(words)}")
        found.update(f"{a} {b}" for a, b in pairwise(name.order) if a + b == token.stem)
    return found


def _in_own_dollars(token: Token, names: Names) -> Token:
    """Beside a table in A$, "$10m" is in A$."""
    if not token.amount or token.amount.currency != "$":
        return token
    used = {column.unit.currency for cube in names.cubes.values() for column in cube.columns} - {""}
    if len(used) == 1 and (currency := used.pop()).endswith("$"):
        return replace(token, amount=replace(token.amount, currency=currency))
    return token
