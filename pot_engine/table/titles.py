"""The lines around a table, and the currency and scale that they give it.

The nearest statement wins: a caption among the headers, then the titles, the rows above the range,
the footnotes, and last the text that came with the question.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pot_engine.runtime.data import Note
from pot_engine.table.hints import (
    NO_HINT,
    Hint,
    caption_hint,
    is_caption,
    merge_hints,
    one_currency,
    prose_hint,
)
from pot_engine.table.layout import Layout, is_footnote
from pot_engine.table.notes import figures_in, row_notes
from pot_engine.table.region import Cell, Region, is_pair
from pot_engine.table.vocabulary import has, is_a
from pot_engine.workbook.grid import Area, Grid
from pot_engine.workbook.reference import format_cell

# How many rows above a range are read for its titles.
TITLE_ROWS = 5
_WIDER = 8


@dataclass(frozen=True)
class Line:
    """A row of text beside a table."""

    region: Region
    row: int

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.region.row(self.row))


def _is_another_table(region: Region, rows: Sequence[int]) -> bool:
    """Whether the rows with several cells are a table's, and not a few assumptions or a title block."""
    wide = [row for row in rows if len(region.row(row)) > 1 and not region.row(row)[0].text.endswith(":")]
    figures = [row for row in wide if region.has_figure(row)]
    if any(not is_pair(region.row(row)) and (row in figures or len(region.row(row)) > 3) for row in wide):
        return True
    has_header = bool(figures) and wide[0] < figures[0]
    return has_header or (len(figures) > 2 and figures[0] == region.area.top)


def _ends_wider_table(region: Region, rows: Sequence[int], skip: Sequence[Area]) -> bool:
    """Whether some rows are the first few cells of longer records."""
    area = region.area
    full = [row for row in rows if len(region.row(row)) == area.right - area.left + 1 > 1]
    if not full:
        return False
    wider = Region.of(region.grid, replace(area, right=area.right + _WIDER), skip)
    return any(wider.cell(r, area.right + 1) and len(wider.row(r)) > 3 and wider.has_figure(r) for r in full)


def _is_one_title(margin: Region, row: int, area: Area) -> bool:
    """Whether a row is one line of text, or a caption with a remark far to its side."""
    first, *rest = margin.row(row)
    return not rest or (
        len(rest) == 1 and first.column + 1 < rest[0].column < area.left and is_caption(first.text)
    )


def _margin_lines(grid: Grid, area: Area, skip: Sequence[Area]) -> list[Line]:
    """Titles that start left of the area and run on over it, unless they are a neighbouring table's."""
    margin = Region.of(grid, Area(area.top - TITLE_ROWS, 1, area.top + 1, area.right), skip)
    rows = list(margin.filled_rows(margin.area.top, area.top - 1))
    if not all(_is_one_title(margin, row, area) for row in rows):
        return []
    has_neighbour = any(
        cell.column < area.left for row in (area.top, area.top + 1) for cell in margin.row(row)
    )
    if has_neighbour:
        rows = [row for row in rows if not all(map(margin.row, range(row, area.top)))]
    return [Line(margin, row) for row in rows if margin.row(row)[0].column < area.left]


def lines_above(grid: Grid, area: Area, skip: Sequence[Area]) -> list[Line]:
    """The title rows above an area. Another table's rows, and its footnotes, are not among them."""
    region = Region.of(grid, Area(area.top - TITLE_ROWS, area.left, area.top - 1, area.right), skip)
    rows = list(region.filled_rows(region.area.top, region.area.bottom))
    if _is_another_table(region, rows) or _ends_wider_table(region, rows, skip):
        end = max(row for row in rows if len(region.row(row)) > 1)
        while end + 1 in rows and end + 2 < area.top:
            end += 1
        lines = [Line(region, row) for row in rows if row > end]
        return [
            line
            for line in lines
            if line.row == area.top - 1 or not is_footnote(line.text) or is_caption(line.text)
        ]
    margin = _margin_lines(grid, area, skip) if area.left > grid.area.left else []
    return sorted([*margin, *(Line(region, row) for row in rows)], key=lambda line: line.row)


def _title_hint(line: Line) -> Hint:
    cells = line.region.row(line.row)
    if len(cells) > 1 and line.region.has_figure(line.row):
        return NO_HINT  # the unit in "Capex ($m) | 40" is that figure's own
    if len(cells) == 2 and is_a("unit_column", cells[0].text):
        return caption_hint(cells[1].text)
    return prose_hint(line.text)


def _footnote_hint(line: Line) -> Hint:
    is_about_all = is_caption(line.text) or has("about_all", line.text)
    return _title_hint(line) if is_about_all else NO_HINT


def _settle(nearest_first: Sequence[Hint]) -> Hint:
    """The nearest scale and currency. A further title may still say which dollar "$" is."""
    currency = ""
    for hint in nearest_first:
        currency = one_currency((currency, hint.currency)) or currency
    scaled = next((hint for hint in nearest_first if hint.scale is not None), NO_HINT)
    share_scale = next((hint.share_scale for hint in nearest_first if hint.share_scale is not None), None)
    return scaled._replace(currency=currency, share_scale=share_scale)


def read_surroundings(
    region: Region,
    layout: Layout,
    captions: Sequence[tuple[int, Cell]],
    above: Sequence[Line],
    given: Sequence[str],
) -> tuple[Hint, tuple[Note, ...]]:
    """The table's own currency and scale, and its notes in reading order."""
    inner = [caption_hint(cell.text) for _, cell in captions]
    titles = [(line := Line(region, row), _title_hint(line)) for row in layout.titles]
    is_usage = any(has("usage", line.text) for line, _ in titles)
    outer = [(line, NO_HINT if is_usage else _title_hint(line)) for line in above]
    footnotes = [(line := Line(region, row), _footnote_hint(line)) for row in layout.footnotes]
    prose = [prose_hint(text) for text in given]
    nearest_first = [merge_hints(inner), *(hint for _, hint in reversed([*outer, *titles]))]
    table = _settle([*nearest_first, merge_hints(hint for _, hint in footnotes), merge_hints(prose)])

    def gives_units(hint: Hint) -> bool:
        is_currency = bool(hint.currency) and one_currency((hint.currency, table.currency)) == table.currency
        return is_currency or (hint.scale is not None and hint.scale == table.scale)

    def notes(lines: Sequence[tuple[Line, Hint]]) -> list[Note]:
        return [
            replace(note, gives_units=gives_units(hint))
            for line, hint in lines
            for note in row_notes(line.region, line.row, table)
        ]

    corner = [
        Note(cell.text, format_cell(row, cell.column), (), gives_units(hint))
        for (row, cell), hint in zip(captions, inner, strict=True)
    ]
    spoken = [
        Note(text, "", figures_in(text, table), gives_units(hint))
        for text, hint in zip(given, prose, strict=True)
    ]
    return table, (*notes(outer), *notes(titles), *corner, *notes(footnotes), *spoken)
