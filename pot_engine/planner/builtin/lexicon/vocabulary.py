"""The planner's words, read from TOML: operators, word classes, abbreviations, synonyms and metrics.

The files beside this one come first, then the user's own, which add to them. A user's metric or
abbreviation replaces a built-in one of the same name.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pot_engine.errors import PotError
from pot_engine.planner.builtin.lexicon.formulas import Formula, parse_formula
from pot_engine.planner.builtin.lexicon.tokens import Token, root, stem, tokenize

VERSION = 1
# Enough for the labels of a few tables. Each new amount in a question adds a text too.
_TEXTS_KEPT = 2048
Phrase = tuple[str, ...]
_FILES = ("grammar", "words", "wording", "rewordings", "spelling", "finance")
_BUILT_IN = [Path(__file__).with_name(f"{name}.toml") for name in _FILES]
_BY_PHRASE = ("rewordings", "field_rewordings", "subjects", "deeds")
_SECTIONS = (
    "version",
    "operators",
    "classes",
    "abbreviations",
    "stand_ins",
    "synonyms",
    "metrics",
    *_BY_PHRASE,
)
# The little words that join the parts of a name, and count for nothing in it.
GLUE = frozenset(
    ("and", "&", "or", "of", "in", "for", "at", "on", "to", "from", "by", "the", "a", "an", "as", "with")
)


@dataclass(frozen=True)
class Metric:
    name: str
    names: tuple[str, ...]
    formulas: tuple[Formula, ...]
    unless: tuple[str, ...]


class Vocabulary:
    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.operators: dict[Phrase, str] = {}
        self.metrics: dict[str, Metric] = {}
        self.asides: set[Phrase] = set()
        self._stand_ins: dict[str, list[str]] = {}
        self.rewordings: dict[Phrase, list[str]] = {}
        self.field_rewordings: dict[Phrase, list[str]] = {}
        self.subjects: dict[Phrase, list[str]] = {}
        self.deeds: dict[Phrase, list[str]] = {}
        self.linking_verbs: set[str] = set()
        self.linking_phrases: set[Phrase] = set()
        self.underived: set[str] = set()
        self.courtesies: set[str] = set()
        self.chat: set[str] = set()
        self._real_words: set[str] = set()
        self._abbreviations: dict[Phrase, list[Token]] = {}
        self._classes: dict[str, dict[Phrase, None]] = {}
        self._synonyms: dict[frozenset[str], list[Phrase]] = {}
        self._unions: dict[tuple[str, ...], frozenset[str]] = {}
        self._start_cache()
        documents = [(path, _read(path)) for path in (*_BUILT_IN, *files)]
        for path, document in documents:
            for short, long in _table(path, document, "abbreviations").items():
                key = tuple(token.stem for token in tokenize(short))
                self._abbreviations[key] = tokenize(_texts(path, short, [long])[0])
        self._openers = {short[0] for short in self._abbreviations if short}
        for path, document in documents:
            self._add(path, document)
        self._stems = {
            name: frozenset(p[0] for p in group if len(p) == 1) for name, group in self._classes.items()
        }
        self.words = frozenset(self._all_words())
        single = (word for phrase in self._synonyms if len(phrase) == 1 for word in phrase)
        self.figure_words = self.of_class("marked").union(single, self.metrics)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_tokens", "_counted")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_cache()

    def _start_cache(self) -> None:
        self._tokens = lru_cache(maxsize=_TEXTS_KEPT)(lambda text: self.spell_out(tokenize(text)))
        self._counted = lru_cache(maxsize=_TEXTS_KEPT)(
            lambda text: tuple(filter(None, map(name_stem, self.tokens(text))))
        )

    def _add(self, path: Path, document: Mapping[str, Any]) -> None:
        roles = set(self.operators.values())
        for role, phrases in _table(path, document, "operators").items():
            _check_known(path, "operator", role, roles)
            self.operators.update((self._words(text), role) for text in _texts(path, role, phrases))
        for name, phrases in _table(path, document, "classes").items():
            _check_known(path, "class", name, set(self._classes))
            self._add_class(name, _texts(path, name, phrases))
        by_phrase = (self.rewordings, self.field_rewordings, self.subjects, self.deeds)
        for section, entries in zip(_BY_PHRASE, by_phrase, strict=True):
            for key, others in _table(path, document, section).items():
                for phrase in dict.fromkeys(map(self._order, key.split(","))):
                    entries.setdefault(phrase, []).extend(_texts(path, key, others))
        for word, others in _table(path, document, "stand_ins").items():
            meant = [tokenize(text)[0].stem for text in _texts(path, word, others)]
            key = stem(word.lower())
            is_verb = key.endswith("ed") or (key,) in self._classes["inflected"]
            self._stand_ins.setdefault(f"{root(key)}-" if is_verb else key, []).extend(meant)
        groups = document.get("synonyms", [])
        for group in groups if isinstance(groups, list) else [groups]:
            texts = _texts(path, "synonyms", group)
            self._add_synonyms([self.stems(text) for text in texts])
        for name, entry in _table(path, document, "metrics").items():
            self.metrics[name.lower()] = metric = _metric(path, name, entry)
            inputs = [text for formula in metric.formulas for text in formula.names()]
            if not all(map(self.stems, (*metric.names, *metric.unless, *inputs))):
                raise PotError(f"{path}: the metric {name!r} has a bad formula or name: one names nothing.")

    def _add_class(self, name: str, texts: list[str]) -> None:
        if name == "filler":
            self.operators.update((self._words(text), "filler") for text in texts)
        group = self._classes.setdefault(name, {})
        # All but the last kind are matched as typed, and no typo is ever mended to one.
        lists = {"real_word": self._real_words, "underived": self.underived}
        lists |= {"courtesy": self.courtesies, "chat": self.chat}
        if name in lists:
            lists[name].update(" ".join(texts).split())
        elif name == "aside":
            self.asides.update(map(self._words, texts))
        elif name == "linking_phrase":
            self.linking_phrases.update(map(self._words, texts))
        elif name == "linking_verb":
            self.linking_verbs.update(form for verb in texts for form in _forms(verb))
        else:
            group.update((self._order(text), None) for text in texts)

    def _add_synonyms(self, phrases: list[Phrase]) -> None:
        known = [other for phrase in phrases for other in self.synonyms(phrase)]
        merged = list(dict.fromkeys(filter(None, [*known, *phrases])))
        self._synonyms.update((frozenset(phrase), merged) for phrase in merged)

    def _all_words(self) -> Iterator[str]:
        phrases = [*self.operators, *self._synonyms, *(p for group in self._classes.values() for p in group)]
        phrases += [self.stems(name) for metric in self.metrics.values() for name in metric.names]
        return (word for phrase in phrases for word in phrase)

    @cached_property
    def real_words(self) -> frozenset[str]:
        """Words that have no role of their own, but are known to be no typos."""
        phrases = (*self.rewordings, *self.field_rewordings, *self.subjects, *self.deeds, *self.asides)
        single = (phrase[0] for phrase in phrases if len(phrase) == 1)
        return frozenset(single).union(self._real_words, self.underived, self.linking_verbs)

    @cached_property
    def metric_names(self) -> frozenset[frozenset[str]]:
        return frozenset(frozenset(self.stems(name)) for each in self.metrics.values() for name in each.names)

    def _words(self, text: str) -> Phrase:
        return tuple(token.word for token in self.tokens(text))

    def _order(self, text: str) -> Phrase:
        return tuple(token.stem for token in self.tokens(text))

    def tokens(self, text: str) -> list[Token]:
        """The tokens of `text`, with abbreviations spelled out."""
        return self._tokens(text)

    def spell_out(self, tokens: Sequence[Token]) -> list[Token]:
        stems = tuple(token.stem for token in tokens)
        if self._openers.isdisjoint(stems):
            return list(tokens)
        spelled: list[Token] = []
        at = 0
        while at < len(tokens):
            size = next((n for n in (4, 3, 2, 1) if stems[at : at + n] in self._abbreviations), 0)
            following = tokens[at + size] if size and at + size < len(tokens) else None
            if (
                following
                and stems[at + size - 1] == "in"
                and (name_stem(following) or (following.word == "the" and stems[at] == "cash"))
                and following.word not in ("vs", "less", "minus", "last", "this")
            ):
                size = 0  # "cash in March" is no inflow
            if size:
                first, *rest = self._abbreviations[stems[at : at + size]]
                typed = " ".join(token.text for token in tokens[at : at + size])
                spelled += [replace(first, text=typed), *(replace(token, text="") for token in rest)]
            else:
                spelled.append(tokens[at])
            at += size or 1
        return spelled

    def stems(self, text: str) -> Phrase:
        """The words of a name that count."""
        return self._counted(text)

    def synonyms(self, stems: Phrase | frozenset[str]) -> list[Phrase]:
        """Every name of the thing that `stems` names, or nothing if it is not a known thing."""
        return self._synonyms.get(frozenset(stems), [])

    def stand_ins(self, word: str) -> list[str]:
        """What a stem may stand for. Only a verb does so in every form: "projected" is no "project"."""
        return [*self._stand_ins.get(word, ()), *self._stand_ins.get(f"{root(word)}-", ())]

    def of_class(self, name: str) -> frozenset[str]:
        return self._stems[name]

    def of_classes(self, *names: str) -> frozenset[str]:
        if names not in self._unions:
            self._unions[names] = frozenset[str]().union(*map(self.of_class, names))
        return self._unions[names]

    def phrases(self, name: str) -> list[Phrase]:
        return list(self._classes[name])


def name_stem(token: Token) -> str:
    """What a token adds to a name: nothing for punctuation and glue, but the A of "Class A" counts."""
    if token.word in ("%", "percentage", "pct"):
        return "percent"
    if token.kind == "mark":
        return token.stem if token.stem == "#" else ""
    return "" if token.word in GLUE and token.text != "A" else token.stem


def _forms(verb: str) -> set[str]:
    """A verb's regular forms, under each rule of spelling. Those that are no word do no harm."""
    bases = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return {verb, f"{verb}s", *(base + ending for base in bases for ending in ("es", "ed", "ing"))}


def _read(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise PotError(
            f"Cannot read the vocabulary file {path}: {error.strerror}. Check its path."
        ) from error
    except ValueError as error:
        raise PotError(f"The vocabulary file {path} is not valid TOML: {error}. Fix that line.") from error
    if document.get("version") != VERSION:
        raise PotError(f"The vocabulary file {path} must start with `version = {VERSION}`.")
    for section in document:
        _check_known(path, "section", section, set(_SECTIONS))
    return document


def _check_known(path: Path, what: str, name: str, known: set[str]) -> None:
    if name not in known and path not in _BUILT_IN:
        raise PotError(f"{path}: there is no {what} {name!r}. Use one of {', '.join(sorted(known))}.")


def _table(path: Path, document: Mapping[str, Any], section: str) -> dict[str, Any]:
    table = document.get(section, {})
    if not isinstance(table, dict):
        raise PotError(f"{path}: {section} must be a table. Write [{section}] on a line of its own.")
    return table


def _texts(path: Path, key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(
        isinstance(text, str) and _says_something(text) for text in value
    ):
        raise PotError(
            f"{path}: {key!r} has the wrong form. Give words in quotes, as docs/questions.md shows."
        )
    return value


def _says_something(text: str) -> bool:
    return text.lstrip("[(")[:1].isalpha() or bool(tokenize(text))


def _metric(path: Path, name: str, entry: object) -> Metric:
    if (
        not isinstance(entry, dict)
        or not entry.get("formulas")
        or set(entry) - {"names", "formulas", "unless"}
    ):
        raise PotError(f'{path}: write the metric {name!r} as {{ formulas = ["[revenue] - [costs]"] }}.')
    try:
        formulas = tuple(parse_formula(text) for text in _texts(path, name, entry["formulas"]))
    except ValueError as error:
        raise PotError(f"{path}: the metric {name!r} has a bad formula: {error}") from error
    names, unless = (tuple(_texts(path, name, entry.get(key, []))) for key in ("names", "unless"))
    return Metric(name, (name, *names), formulas, unless)
