"""Find the tables on a sheet.

Blank rows cut the sheet into bands, and a band with headers of its own starts a new table.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from pot_engine.runtime.data import fold
from pot_engine.table.body import read_body
from pot_engine.table.hints import is_caption, is_unit
from pot_engine.table.layout import find_layout, is_footnote
from pot_engine.table.region import SHORT, Region, is_pair
from pot_engine.table.sides import side_by_side
from pot_engine.table.titles import lines_above
from pot_engine.table.vocabulary import has
from pot_engine.workbook.grid import Area, Grid

_SAMPLE = 40
# More assumptions than this, above a table, are a table themselves.
_MOST_ASSUMPTIONS = 3
_DEEPEST = 3


@dataclass(frozen=True)
class _Block:
    """Some rows that hold figures, with the lines of text above them."""

    top: int
    bottom: int
    headers: frozenset[tuple[int, str]] = frozenset()
    titles: frozenset[str] = frozenset()
    columns: frozenset[int] = frozenset()
    pairs: int = 0  # how many rows it has, if all are a label and a value

    def continues(self, above: _Block) -> bool:
        if self.headers:
            is_new_page = self.titles <= above.titles or any(has("page_furniture", t) for t in self.titles)
            return self.headers <= above.headers and is_new_page
        is_inputs = self.pairs > _MOST_ASSUMPTIONS and bool(self.titles) and len(above.columns) > 3
        return not is_inputs and bool(self.columns & above.columns)


def _bands(region: Region) -> list[tuple[int, int]]:
    """The first and last row of each run of rows that are not blank."""
    top = region.area.top
    return [(top + run.start(), top + run.end() - 1) for run in re.finditer(b"\x01+", region.mask)]


def _head(region: Region, top: int, bottom: int) -> list[int]:
    return list(islice(region.filled_rows(top, bottom), _SAMPLE))


def _block(region: Region, top: int, first: int, bottom: int) -> _Block:
    """The block whose own rows start at `first`, with the loose lines from `top`."""
    rows = [region.row(row) for row in _head(region, first, bottom)[:8] if region.has_figure(row)]
    columns = frozenset(cell.column for cells in rows for cell in cells)
    block = _Block(top, bottom, columns=columns, pairs=len(rows) if all(map(is_pair, rows)) else 0)
    lines = region.filled_rows(top, min(bottom, first + _SAMPLE))
    above = [region.row(row) for row in takewhile(lambda row: not region.has_figure(row), lines)]
    if not block.pairs and all(cells[-1].column <= min(columns, default=0) for cells in above):
        return replace(block, titles=frozenset(fold(cells[0].text) for cells in above))
    head = Area(max(top, first - _SAMPLE), region.area.left, min(bottom, first + _SAMPLE), region.area.right)
    if (layout := find_layout(part := region.part(head))) is None:
        return block
    headers = [cell for row in layout.headers for cell in part.row(row) if cell.column > layout.left]
    return replace(
        block,
        headers=frozenset((cell.column, fold(cell.text)) for cell in headers if not is_unit(cell.text)),
        titles=frozenset(fold(cell.text) for row in layout.titles for cell in part.row(row)),
    )


def _holds_records(region: Region, rows: Sequence[int]) -> bool:
    """Whether a band has figures, or is a list of text. Titles and lone header rows are neither."""
    is_list = len(rows) > 2 and all(len(region.row(row)) > 2 for row in rows[-3:])
    return (
        any(region.has_figure(row) and not region.row(row)[0].text.endswith(":") for row in rows) or is_list
    )


def _timeline_above(blocks: Sequence[_Block], block: _Block) -> int | None:
    """The earlier block whose headers serve this one, as a model's one timeline serves all its parts."""
    if 2 * len({column for column, _ in block.headers}) >= len(block.columns) - 1:
        return None
    for position in reversed(range(len(blocks))):
        timeline = {column for column, _ in blocks[position].headers}
        if len(block.columns & timeline) > 2 and min(block.columns) < min(timeline):
            return position
    return None


def _stacked(region: Region) -> list[_Block]:
    blocks: list[_Block] = []
    loose: int | None = None
    for top, bottom in _bands(region):
        if not (rows := _head(region, top, min(bottom, top + _SAMPLE))):
            continue
        if not _holds_records(region, rows) and bottom - top < _SAMPLE:
            text = region.row(rows[0])[0].text
            if blocks and loose is None and is_footnote(text) and not is_caption(text):
                blocks[-1] = replace(blocks[-1], bottom=bottom)
            else:
                loose = loose or top
            continue
        block, loose = _block(region, loose or top, top, bottom), None
        last = blocks[-1] if blocks else None
        if last and block.headers and not last.headers and 0 < last.pairs <= _MOST_ASSUMPTIONS:
            blocks[-1] = replace(block, top=last.top)
        elif (owner := _timeline_above(blocks, block)) is not None:
            blocks[owner:] = [replace(blocks[owner], bottom=bottom)]
        elif last and block.continues(last):
            blocks[-1] = replace(
                last, bottom=bottom, pairs=last.pairs and block.pairs and last.pairs + block.pairs
            )
        else:
            blocks.append(block)
    if loose:
        end = next(region.filled_rows(region.area.bottom, loose, -1))
        blocks[-1:] = [replace(blocks[-1], bottom=end) if blocks else _Block(loose, end)]
    return blocks


def _cut_apart(region: Region) -> Iterator[Area]:
    """The table in a region, or the tables that follow each other in it with no blank row."""
    while (
        region.columns and (layout := find_layout(region)) and (layout.bottom > layout.top or layout.headers)
    ):
        area = region.area
        body = read_body(region, layout) if layout.bottom - layout.top <= SHORT else None
        if body is None or body.cut is None:
            yield Area(area.top, min(region.columns), area.bottom, max(region.columns))
            return
        upper = region.part(replace(area, bottom=body.layout.bottom))
        yield Area(area.top, min(upper.columns), upper.area.bottom, max(upper.columns))
        region = region.part(replace(area, top=next(region.filled_rows(upper.area.bottom + 1, area.bottom))))


def _tables(region: Region, depth: int = 1) -> Iterator[Area]:
    for side in side_by_side(region) if region.columns else ():
        for block in _stacked(side):
            area = replace(side.area, top=block.top, bottom=block.bottom)
            part = side if area == side.area else side.part(area)
            if depth < _DEEPEST and part is not side and len(side_by_side(part)) > 1:
                yield from _tables(part, depth + 1)
            else:
                yield from _cut_apart(part)


def _with_titles(grid: Grid, area: Area) -> Area:
    """An Excel Table's area, with the lines of text just above it."""
    rows = {line.row for line in lines_above(grid, area, ()) if len(line.region.row(line.row)) == 1}
    top = area.top
    while top - 1 in rows or (
        top - 2 in rows and not Region.of(grid, replace(area, top=top - 1, bottom=top - 1)).columns
    ):
        top -= 1
    return replace(area, top=top)


def find_tables(grid: Grid, *, skip: Sequence[Area] = ()) -> list[Area]:
    """The area of each table, with its titles and footnotes, in reading order."""
    declared = [table.area for table in grid.tables]
    rest = Region.of(grid, grid.area, [*skip, *(_with_titles(grid, area) for area in declared)])
    return sorted([*declared, *_tables(rest)], key=lambda area: (area.top, area.left))
