"""Everything in the tables that a question can name, indexed by its words.

A `Link` is one such thing: some rows, some columns, a value in a field, a figure in a note, a metric.
A `Name` is one way to say it: its own text, or that text with a synonym put in.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from pot_engine.planner.builtin.lexicon.tokens import Token, root
from pot_engine.planner.builtin.lexicon.vocabulary import Phrase, Vocabulary, name_stem
from pot_engine.planner.builtin.links.implied import (
    cash_names,
    column_names,
    defined_names,
    described_accounts,
    field_names,
    flag_names,
    row_names,
    taxed_names,
    totalled_names,
)
from pot_engine.planner.builtin.links.regions import region_names
from pot_engine.planner.builtin.links.titles import context_of, title_words
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance
from pot_engine.runtime.data import Value

LinkKind = Literal[
    "row", "column", "value", "section", "field", "figure", "metric", "contains", "band", "kind"
]
# A field with more values than this is searched for the question's words, and not indexed whole.
_MOST_VALUES = 300
# Marks a section that has no heading: it is the rows that a total adds up, under that total's name.
UNHEADED = "unheaded"
_NUMBERING = re.compile(r"^(?:[IVX]{1,4}\.|\(?(?:[a-h]|[ivx]{1,4}|\d\d?)\)|\d\d?\.) +(?=[A-Z])")
_CODE = re.compile(r"((?!(?:19|20)\d\d\b)\d{4,6}|(?:Box|Line) \d\d?)[ .·:–-]+(?=[A-Z])")


@dataclass(frozen=True)
class Link:
    """`members` are rows (of `row`, `section`), columns (of `column`, `band`) or a note.

    `column` is the field of a `value`, `contains` or `field`. `text` is what messages call it.
    """

    kind: LinkKind
    text: str = field(compare=False)
    table: int | None = None
    members: frozenset[int] = frozenset()
    column: int | None = None
    values: tuple[Value, ...] = ()

    @property
    def facet(self) -> tuple[str, int | None]:
        """The coordinate that the link fixes."""
        if self.kind in ("value", "contains"):
            return "value", self.column
        return {"section": "row", "band": "column"}.get(self.kind, self.kind), self.column


@dataclass(frozen=True)
class Name:
    """`stems` are all its words, `needed` those that a full match has, and `order` every token in turn.

    A name with `cues` counts only beside one of those words.
    """

    link: Link
    stems: frozenset[str]
    needed: frozenset[str]
    order: Phrase
    is_synonym: bool = False
    cues: frozenset[str] = frozenset()

    @cached_property
    def may_be_partial(self) -> bool:
        """Whether part of it can be a match. Most names are metrics and synonyms, and need no closer look."""
        return self.link.kind == "field" or not (self.is_synonym or self.link.kind == "metric")


@dataclass(frozen=True)
class Match:
    link: Link
    words: frozenset[str]
    cost: int
    is_whole: bool


class Names:
    def __init__(self, cubes: Sequence[Cube], vocabulary: Vocabulary, question: Sequence[Token]) -> None:
        self.cubes = {cube.position: cube for cube in cubes}
        self.vocabulary = vocabulary
        self.by_stem: dict[str, list[Name]] = defaultdict(list)
        self.failed_metrics: set[Link] = set()
        # The readers of one question look up the same words many times.
        self.matches: dict[tuple[frozenset[str], Phrase], tuple[list[list[Name] | None], list[Match]]] = {}
        self._hear(question)
        for cube in cubes:
            for link, text in (*_rows(cube), *_columns(cube), *_values(cube, question), *_figures(cube)):
                self._add(link, text)
            for link, text in _other_wordings(cube):
                order, stems = tuple(t.stem for t in vocabulary.tokens(text)), cube.words(text)
                self._index(Name(link, stems, stems - {"total"}, order, True))
            for link, text in _regions(cube):
                if text.lower() not in vocabulary.words or not text.isupper():  # IN and OR are words first
                    stems = cube.words(text)
                    self._index(Name(link, stems, stems, vocabulary.stems(text), True))
        self.label_words = frozenset(self.by_stem)
        self.roots = frozenset(map(root, self.label_words))
        self.texts = frozenset(name.link.text for group in self.by_stem.values() for name in group)
        self.table_words = self.label_words.union(*(cube.once(title_words, True) for cube in cubes))
        self.noted_words = frozenset[str]().union(
            *(cube.words(note.text) for cube in cubes for note in cube.table.notes)
        )
        for word in vocabulary.of_class("kind"):
            self.by_stem[word].append(Name(Link("kind", word), frozenset([word]), frozenset([word]), (word,)))
        for rivals, own in _metric_names(vocabulary):
            found = (name for words in rivals for name in self.labels(min(words)) if words <= name.stems)
            # "Salary" is no count of employees, though "employee costs" is a name for it.
            if all(name.is_synonym and name.link.kind == "column" and len(name.stems) > 1 for name in found):
                for name in own:
                    self._index(name)

    @classmethod
    def of(cls, cubes: Sequence[Cube], vocabulary: Vocabulary, question: Sequence[Token]) -> Names:
        """A short table has the same names whatever is asked, so they are indexed once."""
        if len(cubes) != 1 or len(cubes[0].table) > _MOST_VALUES:
            return cls(cubes, vocabulary, question)
        names = copy(cubes[0].once(_unasked))
        names.by_stem, names.failed_metrics, names.matches = copy(names.by_stem), set(), {}
        names._hear(question)
        return names

    def _hear(self, question: Sequence[Token]) -> None:
        """`axes` are the words that stand where a column's name does, each with the word before it."""
        self.asked = frozenset(token.stem for token in question)
        self.pairs = frozenset(pairwise(token.stem for token in question))
        self.axes = {
            b.stem: a.word for a, b in pairwise(question) if a.word in ("which", "what", "by", "each")
        }
        stems = [token.stem for token in question]
        self.context = {position: context_of(cube, stems) for position, cube in self.cubes.items()}

    def labels(self, word: str) -> Iterator[Name]:
        """The tables' own names that hold `word`."""
        return (name for name in self.by_stem.get(word, ()) if name.link.table is not None)

    def is_trade_word(self, word: str, name: Name) -> bool:
        """Whether `word` is a later word in the name of a customer or a supplier."""
        if name.link.kind != "value" or word == name.order[0]:
            return False
        cube = self.cubes[name.link.table or 0]
        heading = cube.columns[name.link.column or 0].name
        return cube.is_named(heading, "vendor") or cube.is_named(heading, "customer")

    def drop_failed_metrics(self) -> bool:
        """Forget the metrics that the tables cannot give, since their words may mean something plainer."""
        metrics = (
            self.vocabulary.metrics.get(str(key)) for link in self.failed_metrics for key in link.values
        )
        texts = (text for metric in metrics if metric for text in metric.names)
        for stem in {stem for text in texts for stem in self.vocabulary.stems(text)} & self.by_stem.keys():
            self.by_stem[stem] = [name for name in self.by_stem[stem] if name.link not in self.failed_metrics]
        return bool(self.failed_metrics)

    def _index(self, name: Name) -> None:
        for stem in name.stems:
            self.by_stem[stem].append(name)

    def _add(self, link: Link, text: str) -> None:
        if link.kind in ("row", "section"):
            text = _NUMBERING.sub("", text)
        if not (tokens := self.vocabulary.tokens(text)):
            return
        order = tuple(token.stem for token in tokens)
        stems = frozenset(filter(None, map(name_stem, tokens))) or frozenset(order)
        needed = self._needed(tokens) or self.vocabulary.stems(text.split("(")[0]) or tuple(stems)
        if len(tokens) == 1 and tokens[0].kind == "period" and link.kind != "value":
            return  # the timeline finds it
        if link.kind in ("row", "section", "value") and (coded := _CODE.match(text)):
            size = len(coded[1].split())  # either half of "6100 Rent" or "Box 5 Net VAT" names the line
            if len(needed) > size:
                number, needed = needed[:size], needed[size:]
                self._index(Name(link, frozenset(number), frozenset(number), number, True))
        self._index(Name(link, stems, frozenset(needed), order))
        if link.kind in ("row", "column") and "/" in order[1:-1] and "per" not in order:
            per = tuple("per" if word == "/" else word for word in order)
            self._index(Name(link, stems | {"per"}, frozenset([*needed, "per"]), per, True))
        if link.kind == "value" and (code := re.fullmatch(r"([^\W\d]{1,5})-?(\d{3,})", text)):
            self._add_serial(link, code[1], code[2])
        if link.kind == "value" and ("employee",) in self.vocabulary.synonyms(needed):
            return  # a department called People is not the employees
        for other in self._reworded(needed):
            self._index(Name(link, frozenset(other) | (stems - set(needed)), frozenset(other), other, True))

    def _add_serial(self, link: Link, prefix: str, digits: str) -> None:
        """ "Invoice 4471" is INV-4471, but a number alone is a quantity unless it is as long as a serial."""
        cube, column = self.cubes[link.table or 0], link.column or 0
        nouns = self.vocabulary.of_class("document") if len(digits) > 3 else frozenset()
        nouns |= cube.words(cube.columns[column].name) if len(digits) > 3 else frozenset()
        is_serial = len(digits) > 3 and not digits.endswith("0") and not re.fullmatch(r"(19|20)\d\d", digits)
        cues = frozenset() if is_serial else nouns | cube.words(prefix) | {prefix.lower()}
        self._index(Name(link, frozenset([digits]), frozenset([digits]), (digits,), True, cues))

    def _needed(self, tokens: Sequence[Token]) -> Phrase:
        """The words outside brackets that say what a thing is."""
        optional = self.vocabulary.of_class("optional")
        several = sum(token.kind == "period" for token in tokens) > 1
        depth, needed = 0, []
        for token, following in zip(tokens, [*tokens[1:], tokens[0]], strict=True):
            depth += (token.word == "(") - (token.word == ")")
            stem = name_stem(token)
            is_needed = stem not in optional or (stem == "percent" and following.word == "of")
            if stem and depth <= 0 and is_needed and (token.kind != "period" or several):
                needed.append(stem)
        return tuple(needed)

    def _reworded(self, words: Phrase) -> Iterator[Phrase]:
        if whole := self.vocabulary.synonyms(words):
            yield from (other for other in whole if set(other) != set(words))
            return
        for size in range(min(len(words) - 1, 4), 0, -1):
            for start in range(len(words) - size + 1) if len(words) <= 7 else ():
                part = words[start : start + size]
                for other in self.vocabulary.synonyms(part):
                    if set(other) != set(part) and ("sold",) not in (part, other):  # "rooms sold" are units
                        yield (*words[:start], *other, *words[start + size :])


@lru_cache(maxsize=4)
def _metric_names(vocabulary: Vocabulary) -> list[tuple[list[frozenset[str]], list[Name]]]:
    """For each metric, the figures whose presence switches it off, and its names."""
    found = []
    for key, metric in vocabulary.metrics.items():
        link, own = Link("metric", metric.name, values=(key,)), []
        for text in metric.names:
            stems = frozenset(vocabulary.stems(text))
            own.append(Name(link, stems, stems, tuple(token.stem for token in vocabulary.tokens(text))))
        found.append(([frozenset(vocabulary.stems(text)) for text in metric.unless], own))
    return found


def _unasked(cube: Cube) -> Names:
    return Names([cube], cube.vocabulary, ())


def _rows(cube: Cube) -> Iterator[tuple[Link, str]]:
    table = cube.table
    sections: dict[str, set[int]] = defaultdict(set)
    for row, headings in table.sections.items():
        for heading in headings:
            sections[heading].add(row)
    for heading, rows in sections.items():
        yield Link("section", heading, cube.position, frozenset(rows)), heading
    for total in sorted(table.totals) if cube.itemised and len(table) <= _MOST_VALUES else ():
        label = table.labels[total]
        is_sum = total not in table.sections and (
            cube.is_plain_total(total) or cube.is_titled(label, "revenue")
        )
        parts = cube.footing.parts.get(total) if is_sum else None
        if parts and min(parts.values()) > 0 and cube.words(label) - {"total"}:
            yield Link("section", label, cube.position, frozenset(parts), values=(UNHEADED,)), label
    for row, label in enumerate(table.labels if cube.itemised else ()):
        if cube.words(label) - {"total", "grand"} or (label and not cube.words(label)):
            is_day = len(table.columns) < 5 and any(isinstance(c.values[row], date) for c in table.columns)
            name = f"{label} (date)" if is_day and "date" not in cube.words(label) else label
            yield Link("row", label, cube.position, frozenset([row])), name


def _header_parts(cube: Cube) -> dict[str, set[int]]:
    """The columns under each heading."""
    parts: dict[str, set[int]] = defaultdict(set)
    for index in cube.measures:
        for part in cube.columns[index].parts or (cube.columns[index].name,):
            parts[part].add(index)
    return parts


def _columns(cube: Cube) -> Iterator[tuple[Link, str]]:
    for part, members in _header_parts(cube).items():
        words = {word for word in cube.words(part) if not word.startswith("@")}
        if words - {"total", "grand"} or any(index not in cube.time.column_periods for index in members):
            yield Link("column", part, cube.position, frozenset(members)), part
    for defined, name in (*defined_names(cube), *totalled_names(cube)):
        yield Link("column", name, cube.position, defined), name
    for index, name in column_names(cube):
        yield Link("column", cube.columns[index].name, cube.position, frozenset([index])), name
    for index in described_accounts(cube):
        yield Link("field", cube.columns[index].name, cube.position, column=index), "account name"
    label = cube.table.label_column
    for index in cube.fields if label is None or not cube.itemised else [label, *cube.fields]:
        name = cube.columns[index].name
        if index != label or len(cube.words(name)) <= 2:
            yield Link("field", name, cube.position, column=index), name


def _other_wordings(cube: Cube) -> Iterator[tuple[Link, str]]:
    """Names that count only when they are said in full."""
    for index, text in (*taxed_names(cube), *cash_names(cube)):
        yield Link("column", cube.columns[index].name, cube.position, frozenset([index])), text
    for index in (index for index in cube.measures if is_running_balance(cube, index)):
        link = Link("column", cube.columns[index].name, cube.position, frozenset([index]))
        yield from ((link, text) for text in ("bank balance", "closing bank balance", "cash balance"))
    for row, text in row_names(cube):
        yield Link("row", cube.table.labels[row], cube.position, frozenset([row])), text
    for index, text in field_names(cube):
        yield Link("field", cube.columns[index].name, cube.position, column=index), text


def _regions(cube: Cube) -> Iterator[tuple[Link, str]]:
    for index in (index for index in cube.fields if index not in cube.dates):
        values = cube.distinct(index)
        texts = [value for value in values if isinstance(value, str)] if len(values) <= _MOST_VALUES else []
        for text, other in region_names(texts):
            yield Link("value", text, cube.position, column=index, values=(text,)), other
    labels = cube.table.labels if cube.itemised else ()
    for text, other in region_names(set(labels)):
        rows = frozenset(row for row, label in enumerate(labels) if label == text)
        yield Link("row", text, cube.position, rows), other
    parts = _header_parts(cube)
    for level in (
        {cube.columns[index].name for index in cube.measures if len(cube.columns[index].parts) < 2},
        *({column.parts[at] for column in cube.columns if len(column.parts) > 1} for at in (0, -1)),
    ):
        for text, other in region_names(level & parts.keys()):
            yield Link("column", text, cube.position, frozenset(parts[text])), other


def _values(cube: Cube, question: Sequence[Token]) -> Iterator[tuple[Link, str]]:
    for index in cube.fields:
        if index in cube.dates or index in cube.time.period_fields:
            continue
        spellings = cube.once(_Spellings, index)
        values = spellings.values
        few = values if len(values) <= 2 else ()
        if yes := [value for value in few if str(value).lower() in ("yes", "y", "true")]:
            # "claims with a receipt"
            link = Link("value", str(yes[0]), cube.position, column=index, values=(yes[0],))
            yield from ((link, name) for name in flag_names(cube.columns[index].name))
        for value in values if len(values) <= _MOST_VALUES else spellings.mentioned(question):
            yield Link("value", str(value), cube.position, column=index, values=(value,)), str(value)


class _Spellings:
    """A field's values by their text, ready to be searched."""

    def __init__(self, cube: Cube, index: int) -> None:
        values = [v for v in cube.distinct(index) if isinstance(v, str | Decimal)]
        # Only a number can be spelt like another value.
        self.values = list({str(v): v for v in values}.values()) if Decimal in map(type, values) else values
        self._holding = lru_cache(maxsize=16)(self._search)

    @cached_property
    def _blob(self) -> str:
        return "\n".join(map(str, self.values)).lower()

    @cached_property
    def _lowered(self) -> list[str]:
        return [str(value).lower() for value in self.values]

    def _search(self, word: str) -> list[int]:
        """The values that hold `word`, shortest first."""
        holding = [i for i, text in enumerate(self._lowered) if word in text] if word in self._blob else []
        return sorted(holding, key=lambda i: len(str(self.values[i])))

    def mentioned(self, question: Sequence[Token]) -> Iterator[str | Decimal]:
        """The shortest few values that hold each word of the question, and any that it quotes."""
        asked = " ".join(token.text.lower() for token in question if token.text)
        found: set[int] = set()
        for word in {token.text.lower() for token in question if len(token.text) > 2}:
            holding = self._holding(word)
            found.update(holding[:40], (i for i in holding if self._lowered[i] in asked))
        return (self.values[i] for i in sorted(found))


def _figures(cube: Cube) -> Iterator[tuple[Link, str]]:
    for index, note in enumerate(cube.table.notes):
        if len(note.figures) == 1 and not note.gives_units:
            before, _, after = (part.strip(" :;|=") for part in note.text.rpartition(note.figures[0].text))
            is_labelled = before and after and note.figures[0].cell  # Stamp duty | 7.5% | of price
            text = before if is_labelled else f"{before} {after}".strip()
            if 0 < len(cube.words(text)) <= 6:
                name = f"{text} (rate)" if note.figures[0].unit.style else text
                yield Link("figure", text, cube.position, frozenset([index])), name
