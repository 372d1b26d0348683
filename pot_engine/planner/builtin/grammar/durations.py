"""Lengths of time against columns headed "Year 1", "Year 2": "5-year revenue" is not Year 5."""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.headings import numbered_columns
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, stem_of
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

_LAST = frozenset(("last", "final", "latest"))
_WHOLE = frozenset(("all", "full", "whole", "entire", "over", "across"))
# These take a length of time as an input of their own.
_APPRAISALS = frozenset(("npv", "irr", "payback", "cagr", "present", "return", "life", "term", "loan"))


def read_durations(items: list[Item], cube: Cube) -> list[Item]:
    if not (steps := cube.once(numbered_columns)):
        return items
    nouns = {noun for noun, _ in steps.values()}
    words = {token.stem for item in items for token in item.tokens}
    sentence = Sentence(items)
    if len(nouns) != 1 or words & _APPRAISALS or sentence.has("if"):
        return items
    columns = {number: index for index, (_, number) in steps.items()}
    for place, item in enumerate(items):
        is_numbered = place + 1 < len(items) and stem_of(items[place + 1]).isdigit()
        if stem_of(item) not in nouns or is_numbered or not (found := _span(items, place, max(columns))):
            continue
        start, numbers = found
        if not columns.keys() >= set(numbers):
            raise Ambiguous(f"The table stops at {cube.columns[columns[max(columns)]].name}.")
        if numbers[0] == 1 and 0 in columns and "first" not in words:
            _require_empty(cube, columns[0], words)
        members = [columns[number] for number in numbers]
        text = " to ".join(dict.fromkeys(cube.columns[i].name for i in (members[0], members[-1])))
        link = Link("band" if len(members) > 1 else "column", text, cube.position, frozenset(members))
        return [*items[:start], Item("link", (), link=link), *items[place + 1 :]]
    return items


def _span(items: list[Item], noun: int, last: int) -> tuple[int, range] | None:
    """Where the phrase that ends at `noun` starts, and the numbers of its columns."""
    amount = items[noun - 1].tokens[0].amount if noun and items[noun - 1].tokens else None
    count = int(amount.value) if amount and amount.is_count and not amount.ordinal else 0
    start = noun - bool(count)
    word = stem_of(items[start - 1]) if start else ""
    if word in _LAST and (count or word == "final"):
        numbers, start = range(last - (count or 1) + 1, last + 1), start - 1
    elif word == "first":
        numbers, start = range(1, (count or 1) + 1), start - 1
    elif count > 1 and (
        word in _WHOLE or not start or items[start - 1].role in (*WEAK, "word", "sum", "average")
    ):
        numbers = range(1, count + 1)
    else:
        return None
    while start and stem_of(items[start - 1]) in _WHOLE:
        start -= 1
    return start, numbers


def _require_empty(cube: Cube, opening: int, words: set[str]) -> None:
    """Five years of cash flow may start with the outlay of Year 0, or after it."""
    column = cube.columns[opening]
    for row, label in enumerate(cube.table.labels):
        own = cube.words(label) - {"net", "total"}
        if column.values[row] and own and own <= words:
            raise Ambiguous(
                f"That could include {column.name} or not. Name the first and the last, as in 'years 1 to 3'."
            )
