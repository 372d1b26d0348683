"""Whether a word is ordinary English, and so is no typo or short form of another."""

from __future__ import annotations

from functools import cache
from pathlib import Path


def is_english(word: str) -> bool:
    """The list holds no regular plurals, so ask about a stem too."""
    return f"\n{word}\n" in _words()


@cache
def _words() -> str:
    # Few questions need the list, and searching its text once is quicker than making a set of it.
    return Path(__file__).with_name("english.txt").read_text("ascii")
