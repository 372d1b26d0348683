"""Whether a word is ordinary English, and so is no typo or short form of another."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

# The dictionary gives this count to words that it never saw in use, such as "employe".
_UNSEEN = 50


def is_english(word: str) -> bool:
    return _dictionary()[word] > _UNSEEN


@cache
def _dictionary() -> SpellChecker:
    """Only a question with a word to mend waits for this."""
    from spellchecker import SpellChecker

    return SpellChecker()
