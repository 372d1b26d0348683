"""The lines around a table, and the currency and scale that they give it.

The nearest statement wins: a caption among the headers, then the titles, the rows above the range,
the footnotes, and last the text that came with the question.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pot_engine.runtime.data import Note
from pot_engine.table.hints import NO_HINT, Hint, caption_hint, merge_hints, one_currency, prose_hint
from pot_engine.table.layout import Layout, has_figure, is_footnote, is_pair
from pot_engine.table.notes import figures_in, row_notes
from pot_engine.table.region import Cell, Region, address
from pot_engine.table.vocabulary import has, is_a, starts
from pot_engine.workbook.grid import Area, Grid

TITLE_ROWS = 5


def rows_above(grid: Grid, area: Area, skip: Sequence[Area]) -> tuple[Region, list[int]]:
    """The title rows above an area. Another table's rows, and its footnotes, are not among them."""
    region = Region.of(grid, Area(area.top - TITLE_ROWS, area.left, area.top - 1, area.right), skip)
    rows = list(region.filled_rows(region.area.top, region.area.bottom))
    wide = [row for row in rows if len(region.row(row)) > 1]
    figures = [row for row in wide if has_figure(region.row(row))]
    is_table = any(not is_pair(region.row(row)) for row in figures) or bool(
        figures
        and (wide[0] < figures[0] or figures[0] == rows[0] == area.top - TITLE_ROWS)
        and not region.row(wide[0])[0].text.endswith(":")
    )
    is_table = is_table or any(len(region.row(row)) > 3 and not is_pair(region.row(row)) for row in wide)
    if not is_table:
        return region, rows
    end = wide[-1]
    while end + 1 in rows and end + 1 < area.top - 1:
        end += 1
    return region, [
        row
        for row in rows
        if row > end
        and (
            row == area.top - 1
            or not is_footnote(region.row(row)[0].text)
            or caption_hint(region.row(row)[0].text) != NO_HINT
        )
    ]


def _line_hint(cells: Sequence[Cell]) -> Hint:
    """An assumption's unit, as in "Capex ($m) | 40", is its own and not the table's."""
    text = " ".join(cell.text for cell in cells)
    if len(cells) > 1 and has_figure(tuple(cells)):
        return NO_HINT
    if len(cells) == 2 and is_a("unit_column", cells[0].text):
        return caption_hint(cells[1].text)
    return prose_hint(text)


def _footnote_hint(cells: Sequence[Cell]) -> Hint:
    text = " ".join(cell.text for cell in cells)
    is_about_all = any(word in text.lower() for word in ("amounts", "figures", "values")) or len(text) <= 30
    is_marked = not text[0].isalpha() and not starts("total", text) and len(text) > 30
    return _line_hint(cells) if is_about_all and not (is_marked and "all " not in text.lower()) else NO_HINT


def read_surroundings(
    region: Region,
    layout: Layout,
    captions: Sequence[tuple[int, Cell]],
    above: tuple[Region, list[int]],
    given: Sequence[str],
) -> tuple[Hint, tuple[Note, ...]]:
    """The table's own currency and scale, and its notes in reading order."""
    outside, outer_rows = above
    inner = {address(row, cell.column): caption_hint(cell.text) for row, cell in captions}
    titles = {row: _line_hint(region.row(row)) for row in layout.titles}
    outer = {row: _line_hint(outside.row(row)) for row in outer_rows}
    footnotes = {row: _footnote_hint(region.row(row)) for row in layout.footnotes}
    prose = [prose_hint(text) for text in given]
    nearest_first = [*map(merge_hints, (inner.values(), titles.values())), *reversed(outer.values())]
    nearest_first += map(merge_hints, (footnotes.values(), prose))
    table = next((hint for hint in nearest_first if hint.scale is not None), NO_HINT)
    currency = ""
    for hint in nearest_first:
        currency = one_currency((currency, hint.currency)) or currency
    share_scale = next((hint.share_scale for hint in nearest_first if hint.share_scale is not None), None)
    table = table._replace(currency=currency, share_scale=share_scale)

    def gives(hint: Hint) -> bool:
        same_currency = bool(hint.currency) and one_currency((hint.currency, currency)) == currency
        return same_currency or (hint.scale is not None and hint.scale == table.scale)

    def lines(source: Region, hints: dict[int, Hint]) -> list[Note]:
        return [
            replace(note, gives_units=gives(hint))
            for row, hint in hints.items()
            for note in row_notes(source, row, table)
        ]

    notes = [*lines(outside, outer), *lines(region, titles)]
    notes += [
        Note(cell.text, at := address(row, cell.column), gives_units=gives(inner[at]))
        for row, cell in captions
    ]
    notes += lines(region, footnotes)
    notes += [
        Note(text, "", figures_in(text, table), gives(hint)) for text, hint in zip(given, prose, strict=True)
    ]
    return table, tuple(notes)


def is_about_exchange_rates(notes: Sequence[Note]) -> bool:
    return any(
        has("exchange_rates", note.text) and len(note.text) < 60 and not note.figures[1:] for note in notes
    )
