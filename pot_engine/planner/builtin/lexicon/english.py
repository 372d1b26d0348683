"""Whether a word is ordinary English, and so is no typo or short form of another."""

from __future__ import annotations

from collections.abc import Container
from functools import cache


def is_english(word: str) -> bool:
    return word in _dictionary()


@cache
def _dictionary() -> Container[str]:
    """Only a question with a word to mend waits for this."""
    from spellchecker import SpellChecker

    return SpellChecker()
