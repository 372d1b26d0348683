"""The headings above each row.

A section opens at a heading. It closes at its own total, at the next heading of its rank, or where
the rows step back out of its indent. A section's total belongs to it; a total of several does not.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from pot_engine.runtime.data import fold
from pot_engine.table.body import SHORT, Body, Heading
from pot_engine.table.periods import find_periods
from pot_engine.table.region import Region
from pot_engine.table.totals import Totals, is_total_label, total_subject
from pot_engine.table.vocabulary import has, is_a


@dataclass(slots=True)
class _Section:
    heading: Heading
    first: int
    has_subsections: bool = False
    is_indented: bool = False

    @property
    def rank(self) -> tuple[int, bool, bool, bool]:
        """Lower is further out."""
        heading = self.heading
        is_dated = any(mention.period.year for mention in find_periods(heading.text))
        return (
            heading.indent,
            not is_dated,
            not heading.bold,
            not (heading.text.isupper() and len(heading.text) > 4),
        )


def _words(text: str) -> set[str]:
    return {word.rstrip("s") for word in re.findall(r"[\w-]+", fold(text))} - {
        "and",
        "from",
        "of",
        "the",
        "cash",
        "flow",
    }


def _open(stack: list[_Section], new: _Section) -> None:
    if stack and stack[-1].first == new.first and stack[-1].heading.indent <= new.heading.indent:
        stack[-1].has_subsections = True
    else:
        while stack and (
            stack[-1].rank > new.rank
            or (stack[-1].rank == new.rank and (new.has_subsections or not stack[-1].has_subsections))
        ):
            stack.pop()
    stack.append(new)


def _owner(stack: Sequence[_Section], label: str, start: int | None) -> tuple[int, bool]:
    """How many of the open sections a total lies in, and whether it closes the innermost of them."""
    subject = _words(total_subject(label))
    for depth in reversed(range(len(stack))):
        if subject and subject == _words(stack[depth].heading.text):
            return depth + 1, True
    if has("grand_total", label) and is_a("plain_total", label):
        return 0, False
    depth = len(stack) if start is None else sum(section.first <= start for section in stack)
    if not depth:
        return 0, False
    heading = _words(stack[depth - 1].heading.text)
    is_named = bool(heading) and heading <= subject and (start is not None or not is_total_label(label))
    is_whole = is_total_label(label) and (start == stack[depth - 1].first or (start is None and not subject))
    return depth, is_named or is_whole


def find_sections(
    region: Region, body: Body, labels: Sequence[str], column: int, totals: Totals
) -> dict[int, tuple[str, ...]]:
    """`column` is the sheet column of the labels."""
    opening: dict[int, list[Heading]] = {}
    for heading in body.headings:
        opening.setdefault(bisect_left(body.rows, heading.row), []).append(heading)
    sections: dict[int, tuple[str, ...]] = {}
    stack: list[_Section] = []
    names: tuple[str, ...] = ()
    is_short = len(body.rows) <= SHORT
    spacers_count = 3 * len(body.spacers) < 2 * len(body.rows)
    for index, row in enumerate(body.rows if opening else ()):
        for position, heading in enumerate(headings := opening.get(index, ())):
            _open(stack, _Section(heading, index, has_subsections=position < len(headings) - 1))
        is_total, closes = index in totals.starts and index not in totals.parents, False
        indent = region.indent(row, column) if is_short else 0
        if is_total:
            depth, closes = _owner(stack, labels[index], totals.starts[index])
            del stack[depth:]
        if stack and not closes and is_short:
            inner = stack[-1]
            is_outside = inner.is_indented and indent <= inner.heading.indent
            is_after_gap = (
                spacers_count
                and row - 1 in body.spacers
                and not inner.is_indented
                and not is_total
                and inner.rank[1]
            )
            if inner.first == index:
                inner.is_indented = indent > inner.heading.indent
            elif (
                is_outside
                and not (is_total and (totals.starts[index] is not None or is_total_label(labels[index])))
            ) or is_after_gap:
                stack.pop()
        if headings or len(names) != len(stack):
            names = tuple(section.heading.text for section in stack)
        if names:
            sections[index] = names
        if closes:
            stack.pop()
    for parent, end in sorted(totals.parents.items()):
        for index in range(parent, end):
            sections[index] = (*sections.get(index, ()), labels[parent])
    return sections
