"""A question as the calculators read it: a run of plain words, in which phrases are found and taken out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pot_engine.planner.builtin.links.tagging import Item


def _spelled(item: Item) -> str:
    return "N" if item.role == "number" else " ".join(token.stem for token in item.tokens)


def text_of(items: Sequence[Item]) -> str:
    """The stems of the question, with `N` for each amount. Filler such as "the" is already gone."""
    return " ".join(map(_spelled, items))


def words_of(items: Sequence[Item]) -> set[str]:
    return {token.stem for item in items for token in item.tokens}


def says(items: Sequence[Item], pattern: str) -> str:
    found = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text_of(items))
    return found[0] if found else ""


def without(items: Sequence[Item], pattern: str) -> list[Item]:
    """`items` less each run of them that fits `pattern`."""
    spans = [found.span() for found in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", text_of(items))]
    kept, start = [], 0
    for item in items:
        end = start + len(_spelled(item))
        if not any(first <= start and end <= last for first, last in spans):
            kept.append(item)
        start = end + 1
    return kept
