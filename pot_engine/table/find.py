"""Find the tables on a sheet.

Blank rows cut the sheet into bands, and a band with headers of its own starts a new table. A blank
column parts two tables only if each side has its own labels and figures. So spacers split nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, repeat
from operator import is_not

from pot_engine.runtime.data import fold
from pot_engine.table.hints import is_caption, is_unit
from pot_engine.table.layout import find_layout, has_figure, is_footnote, is_pair
from pot_engine.table.region import Region, Row
from pot_engine.table.vocabulary import has
from pot_engine.workbook.grid import Area, Grid

_SAMPLE = 40
_MOST_ASSUMPTIONS = 3


def _bands(region: Region) -> list[tuple[int, int]]:
    """The first and last row of each run of rows that are not blank."""
    filled = 0
    for cells in region.columns.values():
        filled |= int.from_bytes(bytes(map(is_not, cells, repeat(None))))
    top = region.area.top
    mask = filled.to_bytes(region.area.bottom - top + 1) if region.columns else b""
    return [(top + run.start(), top + run.end() - 1) for run in re.finditer(b"\x01+", mask)]


def _part(region: Region, top: int, left: int, bottom: int, right: int) -> Region:
    first = region.area.top
    columns = {
        c: cells[top - first : bottom - first + 1]
        for c, cells in region.columns.items()
        if left <= c <= right
    }
    filled = {c: cells for c, cells in columns.items() if any(map(is_not, cells, repeat(None)))}
    return Region(region.grid, Area(top, left, bottom, right), filled)


def _head(region: Region, top: int, bottom: int) -> list[Row]:
    return [region.row(row) for row in islice(region.filled_rows(top, bottom), _SAMPLE)]


def _stands_alone(side: Region) -> bool:
    """Whether some rows start with a label or date of their own and go on to figures."""
    first = min(side.columns)
    rows = [cells for cells in _head(side, side.area.top, side.area.bottom) if has_figure(cells)]
    labelled = [
        cells for cells in rows if cells[0].column == first and cells[0].kind in ("text", "date", "year")
    ]
    coded = [cells for cells in rows if len(cells) > 2 and cells[1].kind == "text"]
    return 2 * max(len(labelled), len(coded)) > len(rows)


def _side_by_side(region: Region) -> list[Region]:
    columns, area = list(region.columns), region.area
    edges = [right for left, right in pairwise(columns) if right > left + 1]
    sides: list[tuple[int, int]] = []
    for left, after in pairwise([*columns[:1], *edges, area.right + 1]):
        is_new = not sides or (
            _stands_alone(_part(region, area.top, left, area.bottom, after - 1))
            and any(
                map(
                    has_figure,
                    _head(
                        _part(region, area.top, sides[-1][0], area.bottom, left - 1), area.top, area.bottom
                    ),
                )
            )
        )
        sides.append((left if is_new else sides.pop()[0], after - 1))
    return (
        [region]
        if len(sides) < 2
        else [_part(region, area.top, left, area.bottom, right) for left, right in sides]
    )


@dataclass(slots=True)
class _Stack:
    """A table as it grows down the sheet."""

    top: int
    bottom: int
    headers: frozenset[tuple[int, str]]
    titles: frozenset[str]
    columns: frozenset[int]
    is_assumptions: bool


def _own_headers(rows: Sequence[Row]) -> tuple[frozenset[tuple[int, str]], frozenset[str]]:
    """The header cells and the titles that stand above a band's first figures."""
    first = next((index for index, cells in enumerate(rows) if has_figure(cells)), None)
    if first is None:
        return frozenset(), frozenset()
    left = rows[first][0].column
    over = {cell.column for cells in rows[first : first + 5] for cell in cells if cell.kind == "figure"}
    headers = [
        cells
        for cells in rows[:first]
        if any(
            cell.column in over and cell.kind != "gap" and (len(cells) > 1 or cell.column > left)
            for cell in cells
        )
    ]
    if len(over) == 1 and headers and all(len(cells) == 2 for cells in headers[-1:]) and len(headers) > 1:
        headers = headers[:1]
    above = rows[: rows.index(headers[0])] if headers else rows[:first]
    cells = frozenset(
        (cell.column, fold(cell.text))
        for row in headers
        for cell in row
        if cell.column > left and not is_unit(cell.text)
    )
    return cells, frozenset(fold(row[0].text) for row in above)


def _stacked(region: Region) -> Iterator[Area]:
    tables: list[_Stack] = []
    loose: list[tuple[int, int]] = []
    for top, bottom in _bands(region):
        own = _head(region, top, bottom)
        if not any(map(has_figure, own)) and not (
            len(own) > 2 and all(len(cells) > 1 for cells in own[-2:]) and not all(map(is_pair, own[-2:]))
        ):
            if (
                tables
                and not loose
                and own
                and all(is_footnote(cells[0].text) and not is_caption(cells[0].text) for cells in own[:1])
            ):
                tables[-1].bottom = bottom
            elif own:
                loose.append((top, bottom))
            continue
        start = loose[0][0] if loose else top
        rows = _head(region, loose[-4:][0][0] if loose else top, bottom)
        headers, titles = _own_headers(rows)
        figures = [cells for cells in own if has_figure(cells)]
        columns = frozenset(cell.column for cells in figures for cell in cells)
        is_assumptions = not headers and 0 < len(figures) <= _MOST_ASSUMPTIONS and all(map(is_pair, figures))
        last = tables[-1] if tables else None
        if last and last.is_assumptions and headers:
            tables[-1] = _Stack(last.top, bottom, headers, titles, columns, False)
        elif last and figures and _continues(last, headers, titles, columns, len(figures)):
            last.bottom, last.is_assumptions = bottom, False
        else:
            tables.append(_Stack(start, bottom, headers, titles, columns, is_assumptions))
        loose = []
    if tables and loose:
        tables[-1].bottom = loose[-1][1]
    elif loose:
        tables.append(_Stack(loose[0][0], loose[-1][1], frozenset(), frozenset(), frozenset(), False))
    return (Area(table.top, region.area.left, table.bottom, region.area.right) for table in tables)


def _continues(
    last: _Stack,
    headers: frozenset[tuple[int, str]],
    titles: frozenset[str],
    columns: frozenset[int],
    count: int,
) -> bool:
    if headers:
        is_new_page = titles <= last.titles or any(has("page_furniture", title) for title in titles)
        return headers <= last.headers and is_new_page
    if titles and count > _MOST_ASSUMPTIONS - 1 and len(columns) <= 2 and len(last.columns) > 3:
        return False
    return bool(columns & last.columns)


def _tables(region: Region, depth: int = 0) -> Iterator[Area]:
    for side in _side_by_side(region) if region.columns else ():
        for area in _stacked(side):
            part = side if area == side.area else _part(side, area.top, area.left, area.bottom, area.right)
            if depth < 2 and len(_side_by_side(part)) > 1:
                yield from _tables(part, depth + 1)
            elif (layout := find_layout(part)) and (layout.bottom > layout.top or layout.headers):
                yield Area(area.top, min(part.columns), area.bottom, max(part.columns))


def find_tables(grid: Grid, *, skip: Sequence[Area] = ()) -> list[Area]:
    """The area of each table, with its titles and footnotes, in reading order."""
    declared = [table.area for table in grid.tables]
    found = _tables(Region.of(grid, grid.area, [*skip, *declared]))
    return sorted([*declared, *found], key=lambda area: (area.top, area.left))
