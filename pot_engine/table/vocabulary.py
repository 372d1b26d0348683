"""Tests of text against the word lists in `vocabulary.toml`."""

from __future__ import annotations

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

# Longer text is prose, and its first words are enough to judge it by.
_LONGEST = 300
_MARK = re.compile(
    r"(?<=\S)(?:(?<!\b4\d\d)|(?!\s?\(b))(?:\s*(?:\(\s?(?:\d|[a-h])(?:\s?,\s?\w)*\s?\)|\[\w\w?\]|[*†‡¹²³⁴⁵]),?){1,8}+(?=:?$)"
)


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _compile(entries: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(entries)})(?!\w)")


@cache
def pattern(name: str) -> re.Pattern[str]:
    return _compile(_lists()[name])


@cache
def measures() -> dict[str, re.Pattern[str]]:
    """Each unit word, such as `hour`, with the ways to write it."""
    return {word: _compile(entries) for word, entries in _lists()["measures"].items()}


@lru_cache(maxsize=8192)
def has(name: str, text: str) -> bool:
    """Whether `text` holds a word of the list."""
    return bool(pattern(name).search(text[:_LONGEST].lower()))


def starts(name: str, text: str) -> bool:
    return bool(pattern(name).match(text[:_LONGEST].lower().lstrip("-–•( ")))


@lru_cache(maxsize=8192)
def is_a(name: str, text: str) -> bool:
    """Whether `text` is a word of the list and nothing else."""
    return len(text) <= _LONGEST and bool(pattern(name).fullmatch(text.lower().rstrip(": ")))


@lru_cache(maxsize=4096)
def clean_label(text: str) -> str:
    """A label without its footnote marks, leader dots, closing colon and extra spaces."""
    text = " ".join(text.split()).removesuffix(" [Abstract]")
    bare = _MARK.sub("", text)
    return (bare.rstrip(" .") if bare.endswith(("..", " .")) else bare).rstrip(": ") or text


@lru_cache(maxsize=4096)
def is_total_label(label: str) -> bool:
    """Whether a label starts or ends with "Total". "Percentage of total sales" does neither."""
    if is_a("plain_total", label) or starts("total", label):
        return True
    return has("total", label) and bool(re.search(r"(?<! of )total[s):]*$|,\s*total\b", label.lower()))


def total_subject(label: str) -> str:
    """What a total is of: "revenue" for "Total revenue"."""
    rest = " ".join(pattern("total").sub(" ", label.casefold()).split())
    return re.sub(r"^\W*(?:for |of )?|\W*$", "", rest)
