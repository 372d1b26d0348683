"""What the readers of a question's text share."""

from __future__ import annotations

import re

from pot_engine.runtime.data import Period

# A question's text, with a note for each reading that changed it.
Reading = tuple[str, list[str]]
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNT = rf"(\d\d?|{'|'.join(_COUNTS)})"


def count_of(text: str) -> int:
    return int(text) if text.isdigit() else _COUNTS.index(text.lower()) + 1


def swapped(text: str, said: re.Match[str], meant: str) -> str:
    return f"{text[: said.start()]}{meant}{text[said.end() :]}"


def read_as(text: str, said: re.Match[str], meant: str) -> Reading:
    return swapped(text, said, meant), [f"Read '{said[0]}' as '{meant}'."]


def is_same(named: Period, own: Period) -> bool:
    """Whether a question's period is the table's, although it may leave out the day or the month."""
    return named.year == own.year and named.month in (None, own.month) and named.day in (None, own.day)
