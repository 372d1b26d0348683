"""Sort a body's rows into records and the rest: spacers, headings, rows of units, repeated headers.

A second set of headers that differs from the first ends the table, because its figures would
otherwise be read under the wrong names.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from pot_engine.runtime.data import fold
from pot_engine.table.hints import NO_HINT, caption_hint, is_unit
from pot_engine.table.layout import Layout, is_footnote
from pot_engine.table.periods import find_periods
from pot_engine.table.region import SHORT, Region, Row
from pot_engine.table.vocabulary import clean_label, has

# A "lone" row has a label and nothing else. A "named header" repeats the headers under a new name.
Role = Literal["record", "spacer", "furniture", "caption", "footnote", "lone", "named header", "new header"]
_FIGURE_STARTS = frozenset("0123456789($€£")


@dataclass(frozen=True, slots=True)
class Heading:
    row: int
    text: str
    indent: int
    bold: bool


@dataclass(frozen=True)
class Body:
    """All by sheet row. A row of units, in `captions`, holds for the records below it.

    `cut` is the row at which another table's headers ended this one, if they did.
    """

    layout: Layout
    rows: Sequence[int]
    headings: tuple[Heading, ...]
    spacers: frozenset[int]
    captions: dict[int, Row]
    cut: int | None


def _span(region: Region, layout: Layout) -> Sequence[int]:
    """The body's rows. A vast gap, as above a stray cell at the sheet's foot, keeps only its two ends."""
    top, span = region.area.top, range(layout.top, layout.bottom + 1)
    gaps = re.compile(rb"\0{%d,}" % SHORT).finditer(region.mask, span.start - top, span.stop - top)
    edges = [edge for gap in gaps for edge in (top + gap.start() + 1, top + gap.end() - 1)]
    pieces = zip([span.start, *edges[1::2]], [*edges[::2], span.stop], strict=True)
    return [row for start, stop in pieces for row in range(start, stop)] if edges else span


def _odd_rows(region: Region, layout: Layout) -> Sequence[int]:
    """The rows that may be something other than a record."""
    span = _span(region, layout)
    if len(span) <= SHORT:
        return span
    top = region.area.top
    odd: Sequence[int] = span
    for column in reversed(layout.figure_columns):
        if odd is span and set(map(type, region.values(column, span))) == {Decimal}:
            return ()
        cells, headers = region.columns[column], {region.value(row, column) for row in layout.headers}
        odd = [
            row
            for row in odd
            if (value := cells[row - top]) is None
            or (
                type(value) is str
                and (value in headers or not (value[-1:].isdigit() or value[:1] in _FIGURE_STARTS))
            )
        ]
    others = [cells for column, cells in region.columns.items() if column not in layout.figure_columns]
    repeated = {region.value(row, layout.left) for row in (*layout.titles, *layout.headers)} - {None}
    return [
        row
        for row in odd
        if region.value(row, layout.left) in repeated
        or sum(cells[row - top] is not None for cells in others) < 3
    ]


def _is_by_period(region: Region, layout: Layout) -> bool:
    return any(cell.is_time for row in layout.headers for cell in region.row(row))


def _is_new_header(region: Region, layout: Layout, row: int) -> bool:
    cells = region.row(row)
    over = [cell for cell in cells if cell.column in layout.figure_columns and cell.column > layout.left]
    if not over or not layout.headers or any(cell.kind == "gap" for cell in over):
        return False
    below = next(filter(region.has_figure, range(row + 1, min(row + 4, layout.bottom) + 1)), None)
    if below is None or 2 * len(over) < sum(cell.kind == "figure" for cell in region.row(below)):
        return False
    is_apart = len(region.row(row - 1)) <= 1 and row > layout.top + 1
    is_unnamed = cells[0].column > layout.left or is_unit(cells[0].text)
    if all(cell.is_time for cell in over):
        years = sorted(int(cell.text[:4]) for cell in over if cell.kind == "year")
        is_run = not years or 0 < years[-1] - years[0] <= len(years)
        is_unnamed = is_unnamed and region.has_figure(row - 1)  # not a wrapped cell's second line
        return is_run and (is_unnamed or is_apart) and (_is_by_period(region, layout) or len(over) > 1)
    if has("check_line", cells[0].text) or len({cell.text for cell in over}) == 1 < len(over):
        return False  # "Balance check | OK | OK"
    is_bold = all(region.style(row, cell.column).bold for cell in cells)
    return (len(over) > 1 and (is_apart or is_unnamed)) or (is_apart and is_bold)


def _texts(cells: Row, left: int) -> list[tuple[int, str]]:
    return [(cell.column, fold(clean_label(cell.text))) for cell in cells if cell.column > left]


def _repeat_role(region: Region, layout: Layout, cells: Row) -> Role | None:
    """The role of a row that repeats a title or a header, as each page of a report does."""
    if any(cells == region.row(row) for row in (*layout.titles, *layout.headers)):
        return "furniture"
    if any(re.fullmatch(r"(?i)page:? \d+(?: ?(?:of|/) ?\d+)?", cell.text) for cell in cells):
        return "furniture"
    over = _texts(cells, layout.left)
    if over and any(over == _texts(region.row(row), layout.left) for row in layout.headers):
        is_named = cells[0].column <= layout.left and not is_unit(cells[0].text)
        return "named header" if is_named else "furniture"
    return None


def _role(region: Region, layout: Layout, row: int) -> Role:
    cells = region.row(row)
    if not cells:
        return "spacer"
    if any(cell.kind == "figure" for cell in cells):
        is_repeated = any(cells == region.row(other) for other in (*layout.titles, *layout.headers))
        is_coded_heading = len(cells) == 2 and cells[0].kind == "figure" and cells[1].kind == "text"
        if is_coded_heading and len(region.columns) > 3 and region.style(row, cells[1].column).bold:
            return "lone"
        return "furniture" if is_repeated else "record"
    if repeated := _repeat_role(region, layout, cells):
        return repeated
    over = [cell for cell in cells if cell.column > layout.left] or cells
    if all(is_unit(cell.text) for cell in over) and (
        len(cells) == 1 or over[-1].column in layout.figure_columns
    ):
        is_value = len(cells) == 2 and len(layout.figure_columns) == 1  # "Currency | USD"
        return "record" if is_value else "caption"
    if len(cells) == 1 and len(region.columns) > 1:
        (cell,) = cells
        if cell.kind == "text" and not any(map(str.isalnum, cell.text)):
            return "furniture"
        if cell.kind == "text" and is_footnote(cell.text) and len(cell.text.split()) > 5:
            return "footnote"
        is_label = cell.kind == "text" or (cell.kind != "gap" and cell.column not in layout.figure_columns)
        return "lone" if is_label else "record"
    return "new header" if _is_new_header(region, layout, row) else "record"


def _looks_like_heading(region: Region, layout: Layout, row: int, *, is_styled: bool) -> bool:
    cell = region.row(row)[0]
    if (
        cell.column != layout.left
        or cell.text.endswith(":")
        or region.style(row, region.row(row)[-1].column).bold
    ):
        return True
    if (below := next(region.filled_rows(row + 1, layout.bottom), None)) is None:
        return False
    under = region.row(below)[0]
    if region.indent(below, under.column) > region.indent(row, cell.column):
        return True
    above = region.row(row - 1)
    if is_styled or (above and row > layout.top and _is_indented(region, layout, row)):
        return False
    follows_break = not above or has("total", above[0].text) or has("derived", above[0].text)
    return follows_break or (cell.text.isupper() and len(cell.text) > 5 and not under.text.isupper())


def _is_indented(region: Region, layout: Layout, row: int) -> bool:
    first = next(region.filled_rows(layout.top, layout.bottom))
    return region.indent(row, layout.left) > region.indent(first, region.row(first)[0].column)


def _heading_rows(region: Region, layout: Layout, lone: Sequence[int]) -> list[int]:
    """The lone labels that head the rows below them. The others are records that were left blank."""
    is_styled = any(region.style(row, region.row(row)[0].column).bold for row in lone)
    sure = {row for row in lone if _looks_like_heading(region, layout, row, is_styled=is_styled)}
    unsure = [r for r in lone if r not in sure and r < layout.bottom and not _is_indented(region, layout, r)]
    if is_styled or not unsure:
        return sorted(sure)
    # With no styles to go by, they are headings in a table that shows other signs of sections.
    first_rows = list(region.filled_rows(layout.top, min(layout.bottom, layout.top + SHORT)))
    totals = sum(has("total", region.row(row)[0].text) for row in first_rows)
    opens = unsure[0] == first_rows[0] and (len(unsure) > 1 or totals > 0 or _is_by_period(region, layout))
    return sorted({*sure, *unsure} if sure or opens or totals > 1 else sure)


def _headings(region: Region, layout: Layout, roles: dict[Role, list[int]]) -> list[Heading]:
    def heading(row: int, cells: Row, at: int) -> Heading:
        column = min(cells[0].column, layout.left)
        text = clean_label(" ".join(cell.text for cell in cells))
        return Heading(at, text, region.indent(row, column), region.style(row, cells[0].column).bold)

    found = [heading(row, region.row(row), row) for row in _heading_rows(region, layout, roles["lone"])]
    named = [
        *roles["named header"],
        *roles["caption"],
        *(layout.headers[-1:] if roles["named header"] else ()),
    ]
    for row in named:
        corner = region.row(row)[0]
        if corner.column <= layout.left and not is_unit(corner.text):
            found.append(heading(row, (corner,), max(row, layout.top - 1)))
    return sorted(found, key=lambda heading: heading.row)


def _has_year(text: str) -> bool:
    return any(mention.period.year for mention in find_periods(text))


def _period_band(region: Region, layout: Layout, headings: list[Heading]) -> tuple[Layout, list[Heading]]:
    """Where later blocks are headed by a period, the period above the first block is a heading too."""
    dated = [heading for heading in headings if _has_year(heading.text)]
    if not dated or not any(map(region.has_figure, range(layout.top, min(dated[0].row, layout.top + SHORT)))):
        return layout, headings
    for row in (*reversed(layout.headers), *layout.titles[-1:]):
        cells = [cell for cell in region.row(row) if _has_year(cell.text)]
        is_alone = len(region.row(row)) == 1
        if len(cells) == 1 and (is_alone or cells[0].column <= layout.left):
            first = replace(dated[0], row=layout.top - 1, text=clean_label(cells[0].text))
            kept = tuple(header for header in layout.headers if header != row or not is_alone)
            return replace(layout, headers=kept), [first, *headings]
    return layout, headings


def _first_heading(region: Region, layout: Layout, headings: list[Heading]) -> tuple[Layout, list[Heading]]:
    """The line above the first block and its headers heads it, if the later blocks are laid out so."""
    row = min((layout.top, *layout.headers)) - 1
    if not headings or layout.titles[-1:] != (row,) or headings[0].row <= layout.top:
        return layout, headings
    cell, later = region.row(row)[0], headings[0]
    if layout.headers and region.row(later.row + 1) != region.row(layout.headers[0]):
        return layout, headings
    is_apart = len(layout.titles) > 1 and not region.row(row - 1) and not region.row(later.row - 1)
    is_alike = region.style(row, cell.column).bold == later.bold and cell.column == layout.left
    is_title = _has_year(cell.text) or caption_hint(cell.text) != NO_HINT
    if len(region.row(row)) > 1 or not (is_apart and is_alike) or is_title:
        return layout, headings
    first = Heading(row, clean_label(cell.text), region.indent(row, cell.column), later.bold)
    return replace(layout, titles=layout.titles[:-1]), [first, *headings]


def read_body(region: Region, layout: Layout) -> Body:
    found: list[tuple[int, Role]] = []
    cut = None
    for row in _odd_rows(region, layout):
        role = _role(region, layout, row)
        if role == "new header":
            above = (r for r in region.filled_rows(row - 1, layout.top, -1) if region.has_figure(r))
            if last := next(above, None):
                cut, layout = row, replace(layout, bottom=last, footnotes=())
                break
        elif role != "record":
            found.append((row, role))
    roles: dict[Role, list[int]] = defaultdict(list)
    for row, role in found:
        if row <= layout.bottom:
            roles[role].append(row)
    layout, headings = _period_band(region, layout, _headings(region, layout, roles))
    layout, headings = _first_heading(region, layout, headings)
    dropped = {row for row, role in found if role != "lone"} | {heading.row for heading in headings}
    span = _span(region, layout)
    return Body(
        layout=replace(layout, footnotes=(*roles["footnote"], *layout.footnotes)),
        rows=[row for row in span if row not in dropped] if dropped else span,
        headings=tuple(headings),
        spacers=frozenset(roles["spacer"]),
        captions={row: region.row(row) for row in roles["caption"]},
        cut=cut,
    )
