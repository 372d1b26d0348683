"""What `inputs.toml` says about the inputs of formulas, as stems."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from pot_engine.planner.builtin.lexicon.vocabulary import Vocabulary

Words = frozenset[str]


@dataclass(frozen=True)
class Parts:
    """The labels that add up to a figure: each has one of `words`, and none of `never`."""

    words: tuple[Words, ...]
    never: tuple[Words, ...]
    others: Words
    beside: tuple[Words, ...]

    def fits(self, label: Words) -> bool:
        if self.others and not label <= self.others.union(*self.words):
            return False
        return any(words <= label for words in self.words) and not any(words <= label for words in self.never)


class Inputs:
    def __init__(self, vocabulary: Vocabulary) -> None:
        data = tomllib.loads(files(__package__).joinpath("inputs.toml").read_text("utf-8"))
        self._vocabulary = vocabulary
        self.harmless, self.in_cost, self.in_count, self.counts, self.achieved = (
            self._phrases(data[key])
            for key in ("harmless", "harmless_in_cost", "harmless_in_count", "counts", "achieved")
        )
        self.spoiling = Words().union(*self._phrases(data["spoiling"]))
        self.reworked: dict[Words, str] = {
            self.words(name) | sign: key
            for key in data["reworked"]
            for name in vocabulary.metrics[key].names
            for sign in (Words(), Words(["percent"]))
        }
        self.labels = {
            self.words(name) - {"total"}: self._phrases(texts) for name, texts in data["labels"].items()
        }
        self.rows, self.columns = (
            {self.words(name): self._parts(entry) for name, entry in data[key].items()}
            for key in ("rows", "columns")
        )

    def words(self, text: str) -> Words:
        return frozenset(self._vocabulary.stems(text))

    def _phrases(self, texts: Iterable[str]) -> tuple[Words, ...]:
        return tuple(filter(None, map(self.words, texts)))

    def _parts(self, entry: dict[str, list[str]]) -> Parts:
        keys = ("words", "never", "with", "beside")
        words, never, others, beside = (self._phrases(entry.get(key, ())) for key in keys)
        return Parts(words, never, Words().union(*others), beside)


@lru_cache(maxsize=4)
def inputs_of(vocabulary: Vocabulary) -> Inputs:
    return Inputs(vocabulary)
