"""Runs of several words that this table has its own way to say. `repair` then mends the single words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import Token, stem, tokenize
from pot_engine.planner.builtin.lexicon.vocabulary import GLUE, Phrase
from pot_engine.planner.builtin.links.families import as_sum
from pot_engine.planner.builtin.links.names import Names

_CAPITALS = re.compile(r"\b([A-Z]{2,5})s?\b")
_OR_LOSS = re.compile(r"/?\((?:loss|deficit)\)|/(?:loss|deficit)")
_LONGEST_PHRASE = 5
_COLLECTING = ("collect", "collected", "collections", "receive", "received")
_NOT_YET = frozenset(("be", "will", "can", "should", "expect", "expected", "due", "pending", "order"))
_CARRIED = (("carried", "at"), ("worth",), ("worth", "now"), ("worth", "today"))
_ENDING = ("ended", "finished", "closed")


def rephrase(tokens: Sequence[Token], names: Names) -> tuple[list[Token], list[str]]:
    joined = _joined(_coded(tokens, names), names)
    for step in (_to_date, _placed, _owed, _collected, _carried, _closed, _signed, as_sum):
        joined = step(joined, names)
    return _as_initials(joined, names)


def _joined(tokens: Sequence[Token], names: Names) -> list[Token]:
    """ "Sub contractors" is one word where the table has it so."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else None
        if last and last.kind == token.kind == "word" and not {last.word, token.word} & GLUE:
            word = last.word + token.word
            if stem(word) in names.label_words and not {last.stem, token.stem} <= names.label_words:
                joined[-1] = Token("word", f"{last.text} {token.text}", word, stem(word))
                continue
        joined.append(token)
    return joined


def _coded(tokens: Sequence[Token], names: Names) -> Sequence[Token]:
    """In "cost centre 4210" the noun only introduces the code, which has a column of its own beside it."""
    for at, token in enumerate(tokens):
        codes = names.labels(token.stem) if at and token.kind == "number" else ()
        for code in (name.link for name in codes if name.link.kind == "value"):
            for name in names.labels(tokens[at - 1].stem):
                start, field = at - len(name.order), name.link
                is_beside = field.kind == "field" and field.column == (code.column or 0) + 1
                if is_beside and tuple(each.stem for each in tokens[max(start, 0) : at]) == name.order:
                    heading = names.cubes[code.table or 0].columns[code.column or 0].name
                    return [*tokens[:start], *names.vocabulary.tokens(heading), *tokens[at:]]
    return tokens


def _to_date(tokens: list[Token], names: Names) -> list[Token]:
    """ "So far" narrows nothing, unless only some of the columns are "to date"."""
    headers = (column.name.lower() for cube in names.cubes.values() for column in cube.columns)
    if not any(re.search(r"(?<!year )(?<!month )\bto date\b", header) for header in headers):
        return tokens
    at = next(
        (at for at, pair in enumerate(pairwise(tokens)) if [t.word for t in pair] == ["so", "far"]), None
    )
    return tokens if at is None else [*tokens[:at], *tokenize("to date"), *tokens[at + 2 :]]


def _placed(tokens: list[Token], names: Names) -> list[Token]:
    """ "Where is the lathe" asks for the column of places, and "how was it paid" for that of methods."""
    words = [token.word for token in tokens]
    if words[:2] in (["how", "was"], ["how", "did"]) and words[-1] in ("paid", "pay", "settled"):
        is_method = any(name.link.kind == "field" for name in names.labels("method"))
        return [*tokenize("which method"), *tokens[1:-1]] if is_method else tokens
    if (
        len(tokens) < 3
        or tokens[0].word != "where"
        or tokens[1].word not in ("is", "are", "was", "were", "does")
    ):
        return tokens
    for (word,) in names.vocabulary.phrases("place"):
        if any(name.link.kind == "field" and name.needed == {word} for name in names.labels(word)):
            return [*tokenize(f"which {word}"), *tokens[1:]]
    return tokens


def _put(tokens: list[Token], run: range, text: str) -> list[Token]:
    return [*tokens[: run.start], *tokenize(text), *tokens[run.stop :]]


def _owed(tokens: list[Token], names: Names) -> list[Token]:
    """On a balance sheet, the tax that "we owe" is the "Tax payable"."""
    if names.asked.isdisjoint(("owe", "owed")) or not any(names.labels("liability")):
        return tokens
    rows = (name.needed for name in names.labels("payable") if name.link.kind == "row")
    if not any(len(needed) > 1 and needed - {"payable"} <= names.asked for needed in rows):
        return tokens
    run = next((run for run, words in runs(tokens) if words in (("we", "owe"), ("we", "owed"))), None)
    is_owed_to_us = run and run.start and tokens[run.start - 1].word in ("are", "were")
    return _put(tokens, run, "payable") if run and not is_owed_to_us else tokens


def _collected(tokens: list[Token], names: Names) -> list[Token]:
    """On a list of sales, what was collected in May was paid in May, whenever it was invoiced."""
    at = next((at for at, token in enumerate(tokens) if token.word in _COLLECTING), None)
    if at is None or any(not name.is_synonym for word in _COLLECTING for name in names.labels(stem(word))):
        return tokens
    is_money = tokens[at].word.startswith("collect") or names.asked & {"much", "cash", "money", "payment"}
    if not is_money or names.asked & _NOT_YET or (at and tokens[at - 1].word == "to"):
        return tokens
    links = [name.link for name in names.labels("paid") if name.link.kind in ("field", "column")]
    if len(set(links)) != 1 or links[0].column not in (cube := names.cubes[links[0].table or 0]).dates:
        return tokens
    fields = [cube.columns[index].name for index in cube.fields]
    is_sales = any(cube.has_class(field, "selling") for field in fields)
    if not is_sales or any(cube.is_named(field, "vendor") for field in fields):
        return tokens
    return [token for token in _put(tokens, range(at, at + 1), "paid") if token.word != "cash"]


def _carried(tokens: list[Token], names: Names) -> list[Token]:
    """What an asset is "carried at" or "worth" is its book value, and not its cost."""
    if names.asked.isdisjoint(("carried", "worth")) or not any(names.labels("depreciation")):
        return tokens
    columns = [name for name in names.labels("value") if name.link.kind == "column"]
    if len({name.link for name in columns}) != 1 or not any("book" in name.stems for name in columns):
        return tokens
    ending = next((run for run, words in runs(tokens) if words in _CARRIED and run.stop == len(tokens)), None)
    return _put(tokens, ending, "net book value") if ending else tokens


def _closed(tokens: list[Token], names: Names) -> list[Token]:
    """In a report on one period, what "ended the month below" a level is below it."""
    if names.asked.isdisjoint(_ENDING) or any(names.labels("closed")):
        return tokens
    is_closing = any(name.link.kind == "column" for word in ("closing", "end") for name in names.labels(word))
    if not is_closing or any(cube.dates or cube.time.column_periods for cube in names.cubes.values()):
        return tokens
    for run, words in runs(tokens):
        is_ending = words[0] in _ENDING and words[1:-1] in ((), ("the", "month"), ("the", "period"))
        if is_ending and len(words) > 1 and words[-1] in ("above", "below", "over", "under"):
            return _put(tokens, range(run.start, run.stop - 1), "are")
    return tokens


def _signed(tokens: list[Token], names: Names) -> list[Token]:
    """A "gain/(loss)" is the gain, with its sign."""
    if names.asked.isdisjoint(("loss", "deficit")) or not names.label_words.isdisjoint(("loss", "deficit")):
        return tokens
    for run, words in runs(tokens):
        if words[0] in ("gain", "profit", "surplus") and _OR_LOSS.fullmatch("".join(words[1:])):
            return [*tokens[: run.start + 1], *tokens[run.stop :]]
    return tokens


def _as_initials(tokens: list[Token], names: Names) -> tuple[list[Token], list[str]]:
    """ "Proof of delivery" is the column headed POD, where the table has no such words."""
    headers = (column.name for cube in names.cubes.values() for column in cube.columns)
    capitals = {
        found
        for header in headers
        if not header.isupper() or " " not in header
        for found in _CAPITALS.findall(header)
    }
    capitals |= {word.upper() for word in names.noted_words & names.label_words if _is_code(word, names)}
    notes = (cube.words(note.text) for cube in names.cubes.values() for note in cube.table.notes if capitals)
    titles = frozenset[str]().union(*notes)
    for run, words in runs(tokens) if capitals else ():
        own = [tokens[at] for at in run if tokens[at].word not in GLUE]
        if len(own) < 2 or {words[0], words[-1]} & GLUE or any(token.kind != "word" for token in own):
            continue
        initials = {"".join(word[0] for word in each).upper() for each in (words, [t.word for t in own])}
        meant = min(initials & capitals, default="")
        # Two letters agree too often by chance, unless a title says what they stand for.
        is_sure = len(meant) > 2 and not any((token.word,) in names.vocabulary.operators for token in own)
        is_label = [token.stem in names.label_words for token in own]
        is_defined = all(token.stem in titles for token in own) and not is_label[0]
        if meant and (is_defined or (is_sure and not any(is_label))):
            text = " ".join(tokens[at].text for at in run)
            spelled = [replace(token, text=text) for token in names.vocabulary.tokens(meant)]
            return [*tokens[: run.start], *spelled, *tokens[run.stop :]], [f"Read '{text}' as '{meant}'."]
    return tokens, []


def _is_code(word: str, names: Names) -> bool:
    """Whether a column holds the word alone and in capitals, as a "Method" holds DV."""
    return len(word) < 5 and any(name.link.text == word.upper() for name in names.labels(word))


def runs(tokens: Sequence[Token]) -> Iterator[tuple[range, Phrase]]:
    words = tuple(token.word for token in tokens)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            yield range(start, end), words[start:end]
