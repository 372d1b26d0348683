"""Which formulas depend on which cells, across sheets, names and Tables.

Where the text of a formula does not tell (`INDIRECT`, `OFFSET`), it is taken to depend on every
cell. Too many dependents cost a recalculation; too few would leave a stale figure.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pot_engine.errors import PotError
from pot_engine.workbook.catalog import Catalog
from pot_engine.workbook.formula import Token, rewrite, shift, tokens
from pot_engine.workbook.grid import Area, Formula
from pot_engine.workbook.reference import Place, cells_of, format_area, parse_area, quote_sheet, split_sheet

_DEEPEST_NAME = 8
_LONGEST_EXPANSION = 100_000
_WIDEST_INDEXED = 64
_COMPUTED_RANGE = re.compile(r'"[^"]*"|(:)')


@dataclass(frozen=True, slots=True)
class Reading:
    """What a formula reads. `text` is the formula with its names and Tables spelled as A1 ranges.

    `anywhere` says that `areas` may not be all. `foreign` says that it reads something that is
    not in this workbook's cells, such as another workbook.
    """

    text: str
    spill: Area | None
    areas: tuple[tuple[str, Area], ...]
    calls: frozenset[str]
    anywhere: bool
    foreign: bool

    def filled(self, place: Place) -> list[Place]:
        return [(place[0], *cell) for cell in cells_of(self.spill)] if self.spill else [place]


def read_formula(catalog: Catalog, place: Place, formula: Formula) -> Reading:
    text = _expand(catalog, place, formula.text, _DEEPEST_NAME)
    areas, calls, foreign = [], set(), False
    for token in tokens(text):
        if token.kind == "call":
            calls.add(token.text.upper())
        elif token.kind == "area":
            sheets = _sheets(catalog, token, place[0])
            areas += [(sheet, parse_area(token.text)) for sheet in sheets]
            foreign |= not sheets
        elif token.text.upper() not in ("TRUE", "FALSE") and not token.text.startswith("_xlpm."):
            foreign = True
    # A colon that is left over joins computed ends, as in A1:INDEX(...).
    computed_range = ":" in text and any(_COMPUTED_RANGE.findall(rewrite(text, lambda token: "0")))
    anywhere = computed_range or not calls.isdisjoint({"INDIRECT", "OFFSET", "TABLE"})
    return Reading(text, formula.spill, tuple(areas), frozenset(calls), anywhere, foreign)


def reach(readings: Mapping[Place, Reading], changed: Iterable[Place]) -> set[Place]:
    """Those of the formulas that depend on a changed cell, directly or through each other."""
    index = _Index(readings)
    found: set[Place] = set()
    waiting = list(changed)
    while waiting:
        for place in index.take_readers(waiting.pop()):
            if place not in found:
                found.add(place)
                waiting += readings[place].filled(place)
    return found


class _Index:
    """Formulas by what they read. Each entry is handed out once, which keeps long chains linear."""

    def __init__(self, readings: Mapping[Place, Reading]) -> None:
        self._anywhere = [place for place, reading in readings.items() if reading.anywhere]
        self._cells: defaultdict[Place, list[Place]] = defaultdict(list)
        self._areas: defaultdict[tuple[str, int | None], dict[Area, list[Place]]] = defaultdict(dict)
        for place, reading in readings.items():
            for sheet, area in reading.areas:
                if (area.top, area.left) == (area.bottom, area.right):
                    self._cells[sheet, area.top, area.left].append(place)
                    continue
                narrow = area.right - area.left < _WIDEST_INDEXED
                for column in range(area.left, area.right + 1) if narrow else [None]:
                    self._areas[sheet, column].setdefault(area, []).append(place)

    def take_readers(self, place: Place) -> Iterator[Place]:
        sheet, row, column = place
        while self._anywhere:
            yield self._anywhere.pop()
        yield from self._cells.pop(place, ())
        for areas in (self._areas[sheet, column], self._areas[sheet, None]):
            for area in [area for area in areas if area.contains(row, column)]:
                yield from areas.pop(area)


def _sheets(catalog: Catalog, token: Token, home: str) -> tuple[str, ...]:
    """The sheets that a reference covers: several for `Jan:Dec!A1`, none for another workbook's."""
    if not token.sheet:
        return (home,)
    sheets = catalog.source.contents.sheets
    try:
        ends = [sheets.index(catalog.sheet(name)) for name in (split_sheet(token.sheet)[0] or "").split(":")]
    except PotError:
        return ()
    return sheets[min(ends) : max(ends) + 1]


def _expand(catalog: Catalog, place: Place, formula: str, depth: int) -> str:
    """Names that cannot be resolved stay as they are."""
    room = _LONGEST_EXPANSION

    def resolve(token: Token) -> str | None:
        nonlocal room
        if token.kind != "name" or room < 0 or not (scope := _sheets(catalog, token, place[0])):
            return None
        try:
            if table := catalog.table(token.text, place):
                return f"{quote_sheet(table[0])}!{format_area(table[1], absolute=True)}"
        except PotError:
            return None
        name = catalog.name(token.text, scope[0])
        if name is None or not depth:
            return None
        # A name's relative references are stored as seen from A1.
        text = _expand(catalog, place, shift(name.refers_to, place[1] - 1, place[2] - 1), depth - 1)
        room -= len(text)
        return text if rewrite(text, lambda token: "A") == "A" else f"({text})"

    return rewrite(formula, resolve)
