"""The headings above each row.

A section opens at a heading. It closes at its own total, at the next heading of its rank, or where
the rows step back out of its indent. A section's total belongs to it; a total of several does not.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from pot_engine.table.body import Body, Heading
from pot_engine.table.periods import find_periods
from pot_engine.table.region import SHORT, Region
from pot_engine.table.totals import Totals
from pot_engine.table.vocabulary import has, is_a, is_total_label, total_subject

_REACH = 40


@dataclass(slots=True)
class _Section:
    """`first` is its first row, and `last` the total that names it, if one does."""

    heading: Heading
    first: int
    last: int | None
    has_subsections: bool
    is_indented: bool = False

    @property
    def is_dated(self) -> bool:
        return any(mention.period.year for mention in find_periods(self.heading.text))

    @property
    def rank(self) -> tuple[int, bool, bool, bool]:
        """Lower is further out."""
        text = self.heading.text
        return (
            self.heading.indent,
            not self.is_dated,
            not self.heading.bold,
            not (text.isupper() and len(text) > 5),
        )

    def gives_way_to(self, new: _Section) -> bool:
        if self.last is not None:
            return False
        return self.rank > new.rank or (
            self.rank == new.rank and (new.has_subsections or not self.has_subsections)
        )


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    words = {word.rstrip("s") for word in re.findall(r"[\w-]+", text.casefold())}
    return frozenset(words - {"and", "from", "of", "on", "the", "cash", "flow"})


def _names(label: str, heading: str) -> bool:
    """Whether a total names a section, as "Net cash from operating activities" does."""
    subject, words = _words(total_subject(label)), _words(heading)
    return bool(words) and (subject == words or (words < subject and "cash" in label.lower()))


def _sections(body: Body, labels: Sequence[str], totals: Totals) -> dict[int, list[_Section]]:
    """The sections that open at each row, outermost first."""
    rows = [row for row in totals.starts if row not in totals.parents]
    firsts = [bisect_left(body.rows, heading.row) for heading in body.headings]
    opening: dict[int, list[_Section]] = {}
    for position, (heading, first) in enumerate(zip(body.headings, firsts, strict=True)):
        later = range(position + 1, min(position + _REACH, len(firsts)))
        again = next((firsts[i] for i in later if body.headings[i].text == heading.text), len(labels))
        below = rows[(at := bisect_left(rows, first)) : at + _REACH]
        last = next((row for row in below if row < again and _names(labels[row], heading.text)), None)
        has_subsections = firsts[position + 1 : position + 2] == [first]
        opening.setdefault(first, []).append(_Section(heading, first, last, has_subsections))
    return opening


def _place_total(stack: list[_Section], row: int, label: str, start: int | None) -> bool:
    """Close the sections that a total lies outside. Says whether it ends the one that it lies in."""
    for depth, section in enumerate(stack, 1):
        if section.last == row:
            del stack[depth:]
            return True
    is_grand = has("grand_total", label) and is_a("plain_total", label)
    while stack and stack[-1].last is None and (is_grand or (start is not None and start < stack[-1].first)):
        stack.pop()
    if not stack or stack[-1].last is not None:
        return False
    if not is_total_label(label):  # "Group revenue" ends "Revenue by segment"
        subject = _words(re.split(r"(?i) by ", stack[-1].heading.text)[0])
        return start == stack[-1].first and bool(subject) and subject <= _words(label)
    return start == stack[-1].first or (start is None and is_a("plain_total", label))


def _has_left(section: _Section, indent: int, *, is_after_spacer: bool) -> bool:
    if section.last is not None:
        return False
    if section.is_indented:
        return indent <= section.heading.indent
    return is_after_spacer and not section.is_dated


def find_sections(
    region: Region, body: Body, labels: Sequence[str], column: int, totals: Totals
) -> dict[int, tuple[str, ...]]:
    """`column` is the sheet column of the labels."""
    opening = _sections(body, labels, totals)
    is_double_spaced = 3 * len(body.spacers) >= 2 * len(body.rows)
    sections: dict[int, tuple[str, ...]] = {}
    stack: list[_Section] = []
    names: tuple[str, ...] = ()
    for index, row in enumerate(body.rows if opening else ()):
        for new in opening.get(index, ()):
            while stack and stack[-1].first < index and stack[-1].gives_way_to(new):
                stack.pop()
            stack.append(new)
        is_total = index in totals.starts and index not in totals.parents
        ends = is_total and _place_total(stack, index, labels[index], totals.starts[index])
        if stack and len(body.rows) <= SHORT:
            indent = region.indent(row, column)
            is_after_spacer = row - 1 in body.spacers and not is_double_spaced and not is_total
            is_placed = is_total and (totals.starts[index] is not None or is_total_label(labels[index]))
            if stack[-1].first == index:
                stack[-1].is_indented = indent > stack[-1].heading.indent
            elif not (ends or is_placed) and _has_left(stack[-1], indent, is_after_spacer=is_after_spacer):
                stack.pop()
        if index in opening or len(names) != len(stack):
            names = tuple(section.heading.text for section in stack)
        if names:
            sections[index] = names
        if ends:
            stack.pop()
    for parent, end in sorted(totals.parents.items()):
        for index in range(parent, end):
            sections[index] = (*sections.get(index, ()), labels[parent])
    return sections
