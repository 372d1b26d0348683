"""The rows and columns that the program names, against others that fit the question better."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.evidence import Evidence, find
from pot_engine.planner.builtin.refusals import quoted


def _rival(what: str, *names: str) -> str:
    return f"{what} could be {quoted(names, 'or')}. Name the one that you mean in full."


def _better_row(seen: Evidence) -> Iterator[str]:
    """In "wages, bakers and shop", "shop" is Shop wages and not Shop sales."""
    for cube in seen.statements:
        labels = [label for label in cube.table.labels[:300] if label]
        for label in (label for label in labels if label in seen.texts):
            words = cube.words(label) - cube.vocabulary.of_class("optional")
            said = words & seen.stems
            if not said or said == words or cube.vocabulary.synonyms(words):
                continue
            for other in (other for other in labels if other not in seen.texts):
                if said < cube.words(other) <= seen.stems:
                    yield _rival("The row", label, other)


def _named_section(seen: Evidence) -> Iterator[str]:
    """ "People costs" are the section called People, and not the one row of it that a synonym finds."""
    for cube in seen.statements:
        table = cube.table
        read = [row for row, label in enumerate(table.labels[:300]) if label in seen.texts]
        for row in (row for row in read if row not in table.totals and table.sections.get(row)):
            heading, label = table.sections[row][-1], table.labels[row]
            is_alone = sum(table.sections.get(other) == table.sections[row] for other in read) == 1
            is_typed = cube.words(heading) and cube.words(heading) <= seen.stems - seen.words_read(cube)
            meant = cube.vocabulary.synonyms(cube.words(label))
            is_borrowed = any(cube.words(heading) & set(name) and set(name) <= seen.stems for name in meant)
            if is_alone and is_typed and is_borrowed and not cube.words(label) & seen.stems:
                yield _rival("That", label, f"total {heading}")


def _split_label(seen: Evidence) -> Iterator[str]:
    """ "Liabilities to equity" is a ratio, not the row "Liabilities and equity"."""
    if seen.operators:
        return
    for cube in seen.cubes:
        for text in seen.texts:
            for left, right in re.findall(r"(\w+) (?:and|&) (?=(\w+))", text.lower()):
                if seen.says(rf"{left[:5]}\w* (to|over|vs|versus|/|less|minus) {right}") and cube.itemised:
                    yield f"'{text}' is one row. Write '{left} / {right}' for a ratio."


def _plain_twin(seen: Evidence) -> Iterator[str]:
    """With "Balance" beside "Balance 31 Aug", the plain word means the plain column."""
    if any(token.kind == "period" for token in seen.tokens) or seen.says("<compared>"):
        return
    for cube in seen.ledgers:
        plain = {cube.words(column.name): column for column in seen.unused(cube, cube.measures)}
        for column in seen.used(cube, cube.measures):
            words = cube.words(column.name)
            rest = frozenset(word for word in words if word[0] != "@" and not find("<earlier>", word))
            if rest and rest != words and rest in plain and rest != {"total"}:
                yield _rival("The column", plain[rest].name, column.name)


def _half_a_ratio(seen: Evidence) -> Iterator[str]:
    """ "EV" is not "EV / EBITDA"."""
    for cube in seen.cubes if not seen.says("multiple|ratio|x|times|per") else ():
        for column in seen.used(cube, cube.measures):
            above, _, below = column.name.partition("/")
            divisor = cube.words(below)
            is_ratio = divisor and any(
                divisor <= cube.words(c.name) for c in seen.unused(cube, cube.measures)
            )
            is_figure = is_ratio and not column.unit.currency and cube.vocabulary.synonyms(divisor)
            if is_figure and cube.words(above) & seen.stems and not divisor & seen.stems:
                yield f"'{column.name}' is a ratio. Name it in full, or name the other column."


def _two_headings(seen: Evidence) -> Iterator[str]:
    """ "By customer type" is by Type, where Customer and Type are both columns."""
    for cube in seen.ledgers if seen.says("by|per|each|which") else ():
        used = {cube.words(column.name): column for column in seen.used(cube, cube.fields)}
        unused = {cube.words(column.name): column for column in seen.unused(cube, cube.fields)}
        for first, second in pairwise(frozenset([token.stem]) for token in seen.tokens):
            is_idle = second <= seen.words_read(cube) or second & {"name", "id", "code", "number", "no"}
            if first in used and second in unused and not is_idle:
                yield _rival("The column", used[first].name, unused[second].name)


CHECKS = (_better_row, _named_section, _split_label, _plain_twin, _half_a_ratio, _two_headings)
