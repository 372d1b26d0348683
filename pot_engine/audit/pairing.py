"""Which pin belongs to which `POT_ASK` cell, after rows were inserted and sheets renamed.

An address alone could mislead, because one cell may move to where another was. The question must
match, and among cells with the same question, order counts before address.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from pot_engine.audit.audit_sheet import AuditSheet
from pot_engine.audit.sites import Ask, Site
from pot_engine.solve.inputs import describe
from pot_engine.workbook.reference import match_area, split_sheet

_OF_A_CELL = "cell "


class _Mark(NamedTuple):
    question: str
    sheet: str
    cell: tuple[int, int]
    ranges: tuple[str, ...]


_KEYS: tuple[Callable[[_Mark], Hashable], ...] = (
    lambda mark: (mark.question, mark.sheet),
    lambda mark: (mark.question, mark.ranges),
    lambda mark: (mark.question, mark.sheet, mark.cell),
    lambda mark: (mark.question, mark.cell),
    lambda mark: mark.question,
    # The question itself was edited.
    lambda mark: (mark.sheet, mark.cell),
)


def new_subject(entry_number: int) -> str:
    return f"{_OF_A_CELL}{entry_number}"


def pair_up(sheet: AuditSheet, asks: Mapping[Site, Ask]) -> tuple[dict[Site, str], list[str]]:
    """The subject of each call that has a pin, and the subjects that are left without a call."""
    sites = {
        site: _Mark(ask.question, site.place[0], site.place[1:], tuple(map(describe, ask.ranges)))
        for site, ask in asks.items()
        if site.call
    }
    pins = {}
    for subject, pin in sheet.pins.items():
        name, cell = split_sheet(pin.cell)
        if subject.startswith(_OF_A_CELL) and (area := match_area(cell)):
            pins[subject] = _Mark(pin.question, name or "", (area.top, area.left), pin.ranges)
    pairs = {}
    for key in _KEYS:
        groups: defaultdict[Hashable, tuple[list[Site], list[str]]] = defaultdict(lambda: ([], []))
        for site, mark in sites.items():
            groups[key(mark)][0].append(site)
        for subject, mark in sorted(pins.items(), key=lambda item: item[1][1:3]):
            groups[key(mark)][1].append(subject)
        for these, subjects in groups.values():
            for site, subject in zip(these, subjects, strict=True) if len(these) == len(subjects) else ():
                pairs[site] = subject
                del sites[site], pins[subject]
    return pairs, list(pins)
