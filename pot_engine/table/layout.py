"""Where a table's titles end, which rows are its headers, and where its footnotes begin.

The first row with a figure anchors everything. The rows just above it that put text over the columns
of figures are headers, and what stands above those is titles. Only the ends of a long table are read.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from pot_engine.table.hints import is_caption, is_unit, label_hint
from pot_engine.table.periods import find_periods, parse_period
from pot_engine.table.region import Region, Row, is_pair
from pot_engine.table.vocabulary import has, is_a, starts

_HEAD_ROWS = 80
_FOOT_ROWS = 40
_MOST_HEADER_ROWS = 5
_MOST_ASSUMPTIONS = 40
_FOOTNOTE_MARK = re.compile(r"\(\s?\w\s?\)|\[\w\]|[*†‡¹²³]|\d[.)]?\s+[A-Z]")


@dataclass(frozen=True)
class Layout:
    """Sheet rows and columns. The body runs from `top` to `bottom`, and starts in column `left`.

    `figure_columns` hold numbers or dates. `has_stub` is whether column `left` holds labels or times.
    """

    titles: tuple[int, ...]
    headers: tuple[int, ...]
    top: int
    bottom: int
    footnotes: tuple[int, ...]
    left: int
    figure_columns: tuple[int, ...]
    has_stub: bool


def is_footnote(text: str) -> bool:
    return bool(_FOOTNOTE_MARK.match(text)) or starts("footnote", text) or is_caption(text)


def _is_data(region: Region, rows: Sequence[int], index: int) -> bool:
    """Whether a row holds values. Years and dates may be values or headers, as their neighbours show."""
    cells = region.row(rows[index])
    if len(cells) == 1 and len(region.columns) > 1 and cells[0].column == min(region.columns):
        return False
    if region.has_figure(rows[index]):
        return True
    times = [cell for cell in cells if cell.kind in ("year", "date")]
    if not times or not index:
        return False
    label = cells[0].text if cells[0].kind == "text" else ""
    if is_caption(label) or is_a("time_column", label) or parse_period(label):
        return False
    above = {cell.column: cell for cell in region.row(rows[index - 1])}
    below = {cell.column: cell.kind for row in rows[index + 1 : index + 2] for cell in region.row(row)}
    heads = [above[cell.column] for cell in times if cell.column in above]
    if len(heads) < len(times):
        return False
    if label and all(cell.kind == "year" for cell in heads):
        return True
    if cells[0].column != min(above):
        return False
    if any(below.get(cell.column) == cell.kind for cell in times):
        return True
    years = {cell.text for cell in times if cell.kind == "year"}
    leads_up = any(m.period.day or m.period.months for cell in heads for m in find_periods(cell.text))
    return len(years) == 1 and not leads_up  # as "June 30," leads up to "2024"


def _first_data(region: Region, rows: Sequence[int], start: int = 0) -> int | None:
    return next((index for index in range(start, len(rows)) if _is_data(region, rows, index)), None)


def _starts_table(region: Region, rows: Sequence[int], index: int, data: int) -> bool:
    """Whether a row of text, below some assumptions, heads a table whose values start at `data`."""
    above = [row for row in rows[:index] if not region.row(row)[0].text.endswith(":")]
    pairs = [row for row in above if len(region.row(row)) > 1 and not has("total", region.row(row)[0].text)]
    own = takewhile(lambda row: region.has_figure(row) or len(region.row(row)) < 3, rows[data + 1 : data + 5])
    width = max(len(region.row(row)) for row in (rows[data], *own))
    is_apart = len(region.row(rows[index] - 1)) <= 1
    if width > max((len(region.row(row)) for row in pairs), default=0):
        return is_apart or width > 3 or len(region.row(rows[index])) >= width - 1 >= len(pairs)
    has_own_header = any(not region.has_figure(row) for row in pairs)
    is_list = len(rows) > index + 2 and all(map(region.has_figure, rows[index + 1 : index + 4]))
    return not region.row(rows[index] - 1) and is_list and not has_own_header and len(pairs) <= 6


def _past_assumptions(region: Region, rows: Sequence[int], first: int) -> tuple[int, int]:
    """Where the headers may start and the values do, if assumptions or a summary stand above them."""
    last = first
    for index in range(first, min(first + _MOST_ASSUMPTIONS, len(rows))):
        cells = region.row(rows[index])
        if index == first or region.has_figure(rows[index]):
            is_summary = index == first and all(len(region.row(row)) == 1 for row in rows[:first])
            if not (is_pair(cells) or is_summary):
                break
            last = index
        elif len(cells) > 1:
            data = _first_data(region, rows[: index + 6], index + 1)
            if data is not None and _starts_table(region, rows, index, data):
                return last + 1, data
    return 0, first


def _figure_columns(region: Region, rows: Sequence[int]) -> tuple[int, ...]:
    lead: Counter[int] = Counter()
    for cells in map(region.row, rows):
        if any(cell.kind not in ("text", "gap") for cell in cells):
            for cell in cells:
                lead[cell.column] += {"text": -2, "gap": 1}.get(cell.kind, 3)
    return tuple(sorted(column for column, score in lead.items() if score > 0))


def _is_field(cells: Row, headers: Row) -> bool:
    """Whether a row above the headers belongs to the report's title block, as "Currency | EUR" does."""
    if len(cells) < len(headers) and any(has("page_furniture", cell.text) for cell in cells):
        return True
    if cells[0].column > headers[0].column or not is_pair(cells):
        return False
    fills_corner = len(cells) > 2 and cells[1].column < headers[0].column  # "Entity | Region | Days overdue"
    is_named = cells[0].text.endswith(":") or (is_a("report_field", cells[0].text) and not fills_corner)
    return is_named and not all(is_unit(cell.text) for cell in headers[1:])


def _header_rows(region: Region, above: Sequence[int], left: int, figures: Sequence[int]) -> list[int]:
    """The header rows among the rows `above` the first figure."""

    def is_line(cells: Row) -> bool:
        is_aside = cells[0].column <= left or cells[0].text.endswith(":")
        return len(cells) == 1 and is_aside and len(region.columns) > 1

    rows = [row for row in above if not is_line(region.row(row))]
    over_figures = [r for r in rows if any(c.kind != "gap" and c.column in figures for c in region.row(r))]
    headers = over_figures[-1:] or [row for row in rows if len(region.row(row)) > 1][:1]
    if len(region.columns) == 1 and headers and not is_unit(region.row(headers[0])[0].text):
        return headers
    for row in reversed([row for row in above if headers and row < headers[0]]):
        cells, below = region.row(row), region.row(headers[0])
        # A row of units, or one cell, is never the whole of the headers.
        is_partial = len(headers) == 1 and (len(below) == 1 or all(is_unit(cell.text) for cell in below))
        if is_line(cells) and is_partial:
            continue
        is_apart = row < headers[0] - 1 and not is_partial
        if is_line(cells) or is_apart or _is_field(cells, below) or len(headers) == _MOST_HEADER_ROWS:
            break
        headers.insert(0, row)
    return headers


def _block_headers(region: Region, headers: list[int], column: int) -> list[int]:
    """In a block of labels and values, "Borrower | Acme Ltd" is a row like the others, not a header."""

    def is_header(row: int) -> bool:
        label, value = region.row(row)[0], region.cell(row, column)
        if value is None or value == label or is_caption(label.text) or region.style(row, column).bold:
            return True
        if value.is_time:
            return not has("date_label", label.text) or bool(find_periods(label.text))
        names_figures = is_a("maybe_ratio", value.text) or is_a("money", value.text)  # "Currency | Rate"
        names_figures = names_figures or has("quoted_rate", value.text)
        is_field = is_a("report_field", label.text) and not (names_figures and row == headers[-1])
        if label.text.endswith(":") or is_field or has("firm", value.text):
            return False
        is_first = row == headers[0] and (len(headers) == 1 or bool(label_hint(value.text).nature))
        return is_first or is_a("value_header", value.text) or is_unit(value.text)

    known = [row for row in headers if is_header(row)]
    return headers[: headers.index(known[-1]) + 1] if known else []


def _heads_values(region: Region, row: int, column: int) -> bool:
    cell = region.cell(row, column)
    return cell is not None and cell != region.row(row)[0] and is_a("value_header", cell.text)


def _is_assumption(cells: Row) -> bool:
    label = cells[0].text
    is_statistic = has("statistic", label) and not starts("least_charge", label)
    is_summary = has("total", label) or has("derived", label) or is_statistic
    return is_pair(cells) and cells[1].column == cells[0].column + 1 and not is_summary


def _is_input(cells: Row) -> bool:
    """Under a wide table, "EBITDA | 900" is an input too: a row of the table would be as wide."""
    is_summary = has("total", cells[0].text) or is_a("statistic", cells[0].text)
    return len(cells) == 2 and is_pair(cells) and cells[1].column == cells[0].column + 1 and not is_summary


def _body_bottom(region: Region, first: int, width: int) -> int:
    """The last row of the body: before trailing lines of text, and assumptions set apart below it."""
    rows = list(islice(region.filled_rows(region.area.bottom, first, -1), _FOOT_ROWS))
    bottom, has_values = rows[0], False
    for row, previous in pairwise(rows):
        cells = region.row(row)
        text = cells[0].text
        is_line = len(cells) == 1 and cells[0].kind == "text"
        is_marked = len(cells) == 2 and cells[1].kind == "text" and len(text) <= 7 and is_footnote(text)
        if not (is_line or is_marked):
            if width <= 2 or not (_is_assumption(cells) or (width > 4 and _is_input(cells))):
                break
            has_values = True
        is_prose = is_marked or (is_line and (is_footnote(text) or len(text.split()) > 5))
        if previous < row - 1 or (is_prose and not has_values) or (is_line and text.endswith(":")):
            bottom, has_values = previous, False
    return bottom


def _text_header(region: Region, rows: Sequence[int]) -> int | None:
    """The index of the header of a table that shows no figure: a list of names, say."""
    widths = [len(region.row(row)) for row in rows]
    least = max(max(widths) - 1, 2)
    index = next((index for index, width in enumerate(widths) if width >= least), len(rows))
    return index if any(width > 1 for width in widths[index + 1 :]) else None


def _find_headers(region: Region, rows: Sequence[int]) -> tuple[list[int], int] | None:
    """The header rows, and the first row of the body."""
    declared = (table.area for table in region.grid.tables if table.has_header)
    if len(rows) > 1 and any(area.top == rows[0] and area.overlaps(region.area) for area in declared):
        return [rows[0]], rows[0] + 1
    if (first := _first_data(region, rows)) is None:
        index = _text_header(region, rows)
        return None if index is None else ([rows[index]], rows[index] + 1)
    start, first = _past_assumptions(region, rows, first)
    figures, left = _figure_columns(region, rows[first:]), _left(region, rows[first:])
    headers = _header_rows(region, rows[start:first], left, figures)
    top = headers[0] if headers else rows[first]
    if len(figures) == 1 and sum(left <= column < figures[0] for column in region.columns) == 1:
        titled = [r for r in rows[start:first] if _heads_values(region, r, figures[0]) and r < top]
        headers = titled[-1:] or _block_headers(region, headers, figures[0])
    return headers, headers[-1] + 1 if headers else top


def _left(region: Region, body: Sequence[int]) -> int:
    records = [cells for cells in map(region.row, body) if len(cells) > 1] or [region.row(body[0])]
    return min(cells[0].column for cells in records)


def find_layout(region: Region) -> Layout | None:
    """The layout of the table in a region, or None if it holds only text."""
    rows = list(islice(region.filled_rows(region.area.top, region.area.bottom), _HEAD_ROWS))
    if not rows or (found := _find_headers(region, rows)) is None:
        return None
    headers, top = found
    body = [row for row in rows if row >= top]
    left, widths = _left(region, body), sorted(len(region.row(row)) for row in body)
    is_inputs = not headers and all(is_pair(cells) for cells in map(region.row, body) if len(cells) > 1)
    is_inputs = is_inputs and len(_figure_columns(region, body)) == 1
    bottom = _body_bottom(region, body[0], 2 if is_inputs else widths[len(widths) * 3 // 4])
    stub = Counter(cell.kind == "figure" for row in body if (cell := region.row(row)[0]).column == left)
    return Layout(
        titles=tuple(row for row in rows if row < top and row not in headers),
        headers=tuple(headers),
        top=top,
        bottom=bottom,
        footnotes=tuple(region.filled_rows(bottom + 1, region.area.bottom)),
        left=left,
        figure_columns=_figure_columns(region, [row for row in body if row <= bottom]),
        has_stub=stub[False] > stub[True],
    )
