"""The words of a table's titles that describe all of it, so that a question may add them freely."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pot_engine.planner.builtin.links.implied import subject_words
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import THEREAFTER

# In a title, these say what the table is not about, or explain a detail.
_SMALL_PRINT = re.compile(
    r"\((?:[^\s()]+\s+){3,}[^()]*\)|\b(?:excl|except)\w*\b[^;)]*|[^;.]*\s=\s[^;]*|\bUS(?= ?\$| dollar)", re.I
)
# These say how the amounts are stated. "Including VAT" does not make the table one of VAT.
_BASIS = re.compile(r"\b(?:incl?|including|inclusive of|net of|gross of|before|after|ex)\b\.? [^;,.)]*", re.I)
_BASIS_WORDS = frozenset(("including", "inclusive", "inc", "net", "gross", "before", "after", "ex", "with"))
# A clause with one of these explains some rows or some figure: "overdrafts in brackets".
_EXPLAINING = frozenset(
    """bracket bracketed parenthesis parenthese negative positive is are was were has have pays matches means
    must may will applies needs requires""".split()  # noqa: SIM905
)
_LEGAL_FORMS = frozenset(
    "ltd limited inc llc llp plc corp corporation co gmbh ag sa s.a sas s.l b.v bv ltda pty".split()  # noqa: SIM905
)
_OF_EVERY_ROW = frozenset(("all", "amount", "figure", "value", "this", "these", "we"))
_OF_THE_TABLE = frozenset(("table", "following", "follow", "below"))
_UNITS = frozenset(("annual", "monthly", "weekly", "daily", "hourly", "unaudited", "currency"))


def context_of(cube: Cube, question: Sequence[str]) -> frozenset[str]:
    """The titles' words that narrow nothing in a question of these stems."""
    asked = frozenset(question)
    words = cube.once(title_words, not asked.isdisjoint(_BASIS_WORDS))
    words = words.difference(*(pair for pair in cube.once(_pairs) if not pair <= asked))
    if counted := {noun for word, noun in pairwise(question) if word == "many"}:
        words -= counted & cube.once(_not_rows)
    first, trade = cube.once(_firm)
    return words if first in asked else words - trade


def _pairs(cube: Cube) -> list[frozenset[str]]:
    """Things that the figures hold together: under "apples and pears", neither is the whole."""
    vocabulary = cube.vocabulary
    orders = [[token.stem for token in vocabulary.tokens(title)] for title in cube.titles]
    said = Counter(word for order in orders for word in order)
    general = vocabulary.figure_words | vocabulary.of_classes("income", "cost", "flow", "document", "stock")
    return [
        frozenset((first, second))
        for order in orders
        for first, word, second in zip(order, order[1:], order[2:], strict=False)
        if word in ("and", "&") and said[first] == said[second] == 1 and general.isdisjoint((first, second))
    ]


def _not_rows(cube: Cube) -> frozenset[str]:
    """Where each row is a person or a firm, the titles' other nouns are not what a count of rows counts."""
    first = cube.columns[cube.fields[0]].name if cube.fields and cube.is_key(cube.fields[0]) else ""
    if not cube.words(first) & (cube.vocabulary.of_class("party") | {"manager"}):
        return frozenset()
    nouns = cube.vocabulary.of_classes("party", "whole_row", "instrument", "document")
    return title_words(cube, True) - nouns - subject_words(cube, cube.titles)


def _firm(cube: Cube) -> tuple[str, frozenset[str]]:
    """The first word of the firm's name, and the others. "Freight" alone does not name Acme Freight Ltd."""
    for title in cube.titles:
        stems = cube.vocabulary.stems(title)
        if len(stems) > 2 and title.rstrip(".").rpartition(" ")[2].lower() in _LEGAL_FORMS:
            others = (text for text in (*cube.titles, *cube.table.labels[-1:]) if text != title)
            return stems[0], frozenset(stems[1:]).difference(
                subject_words(cube, cube.titles), *map(cube.words, others)
            )
    return "", frozenset()


def title_words(cube: Cube, with_basis: bool) -> frozenset[str]:
    """The words that describe the whole table, and so narrow nothing."""
    texts = [_describing(cube, text) for text in cube.titles if text not in cube.footnotes]
    if not with_basis:
        texts = [_BASIS.sub(" ", text) for text in texts]
    if cube.grand_total is not None:
        texts.append(cube.table.labels[cube.grand_total])
    words = {stem for text in texts for stem in cube.words(text)}
    if cube.itemised and cube.grand_total is not None and len(cube.body) > 1:  # what every row is
        words |= frozenset.intersection(*(cube.words(cube.table.labels[row]) for row in cube.body))
    if not cube.itemised or len(cube.table.totals) < 2:  # a list of one thing, under any of its names
        words |= {word for text in texts for word in _other_names(cube, text)}
    words |= subject_words(cube, texts)
    if THEREAFTER in (*cube.time.column_periods.values(), *cube.time.row_periods.values()):
        words |= cube.vocabulary.of_class("schedule")
    # Prose that came with the question describes the table too, but a figure that it names is another figure.
    for note in (note for note in cube.table.notes if not note.cell):
        words |= {
            stem
            for stem in cube.words(note.text)
            if stem.isalpha() and stem not in cube.vocabulary.figure_words
        }
    scenarios = {
        word for name in ("actual", "budget", "forecast") for (word, *_) in cube.vocabulary.synonyms((name,))
    }
    if any(cube.words(cube.columns[index].name) & scenarios for index in cube.measures):
        words -= scenarios
    words -= cube.vocabulary.of_class("judging") | {"inc"}  # which is short for other words too
    return frozenset(word for word in words if not word.startswith("@"))


def _other_names(cube: Cube, title: str) -> Iterator[str]:
    """Under "Aged debtors", a question may say "receivables"."""
    stems = cube.vocabulary.stems(title)
    for start in range(len(stems)):
        for end in range(start + 1, min(start + 3, len(stems)) + 1):
            for name in cube.vocabulary.synonyms(stems[start:end]):
                if len(name) == 1 or name[0] == "account":
                    yield from name


def _describing(cube: Cube, title: str) -> str:
    """A title without the clauses that explain a part of the table."""
    kept = []
    for clause in _SMALL_PRINT.sub(" ", title).split(";"):
        tokens = cube.vocabulary.tokens(clause)
        words = {form for token in tokens for form in (token.word, token.stem)}
        explains = bool(words & _EXPLAINING) and not words & _OF_THE_TABLE
        explains = explains and tokens[0].stem not in _OF_EVERY_ROW
        if explains and " is " in clause:  # "Salary is the full-time equivalent" holds for every row
            subject = cube.words(clause.partition(" is ")[0])
            explains = all(subject != cube.words(cube.columns[index].name) for index in cube.measures)
        kept.append(" ".join(sorted(words & _UNITS)) if explains else clause)
    return ";".join(kept)
