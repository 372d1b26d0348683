"""Where a table's titles end, which rows are its headers, and where its footnotes begin.

The first row with a figure anchors everything. The rows just above it that put text over the columns
of figures are headers, and what stands above those is titles. Only the ends of a long table are read.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from pot_engine.table.hints import is_caption, is_unit
from pot_engine.table.periods import find_periods, parse_period
from pot_engine.table.region import Cell, Region, Row
from pot_engine.table.vocabulary import has, is_a, starts

_HEAD_ROWS = 80
_FOOT_ROWS = 40
_MOST_HEADER_ROWS = 5
_FOOTNOTE_MARK = re.compile(r"\(\s?\w\s?\)|\[\w\]|[*†‡¹²³]|\d[.)]?\s+[A-Z]")


@dataclass(frozen=True)
class Layout:
    """Sheet rows and columns. The body runs from `top` to `bottom`, and starts in column `left`."""

    titles: tuple[int, ...]
    headers: tuple[int, ...]
    top: int
    bottom: int
    footnotes: tuple[int, ...]
    left: int
    figure_columns: tuple[int, ...]


def is_counter(cells: Row) -> bool:
    """Whether a row numbers the columns, as "Year | 0 | 1 | 2" does."""
    numbers = [cell.text for cell in cells if cell.kind == "figure"]
    if len(numbers) < 3 or numbers[0] not in ("0", "1"):
        return False
    named = cells[0].kind == "text" and is_a("counter", cells[0].text.rstrip(" #"))
    counts = numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]
    return counts and (named or cells[0].kind == "figure" or len(numbers) >= 6)


def is_time(cell: Cell) -> bool:
    return cell.kind in ("year", "date") or (cell.kind == "text" and parse_period(cell.text) is not None)


def is_pair(cells: Row) -> bool:
    """Whether a row is a label and its value, perhaps with a comment or more such pairs after them."""
    if len(cells) < 2 or cells[0].kind != "text":
        return False
    return all(cell.kind == "text" for cell in cells[::2]) and (
        len(cells) <= 3 or cells[0].text.endswith(":")
    )


def has_figure(cells: Row) -> bool:
    return any(cell.kind == "figure" for cell in cells) and not is_counter(cells)


def _is_data(region: Region, rows: Sequence[int], index: int) -> bool:
    cells = region.row(rows[index])
    if len(cells) == 1 and len(region.columns) > 1 and cells[0].column == min(region.columns):
        return False
    if has_figure(cells):
        return True
    times = [cell for cell in cells if cell.kind in ("year", "date")]
    if not times or not index:
        return False
    above = {cell.column: cell for cell in region.row(rows[index - 1])}
    if not all(cell.column in above for cell in times) or cells[0].column not in above:
        return any(
            cell.kind == "year" and cell.column in above and above[cell.column].kind == "year"
            for cell in times
        )
    # Under a full row of headers, years and dates are values, unless those headers lead up to them.
    leads_up = any(
        find_periods(above[cell.column].text) and above[cell.column].kind == "text" for cell in times
    )
    named = cells[0].kind != "text" or not (is_caption(cells[0].text) or is_time(cells[0]))
    below = {cell.column: cell.kind for row in rows[index + 1 : index + 2] for cell in region.row(row)}
    continues = all(below.get(cell.column) == cell.kind for cell in times)
    return named and (
        continues or (not leads_up and all(cell.kind == "year" for cell in times) and len(times) == 1)
    )


def _first_data(region: Region, rows: Sequence[int], start: int = 0) -> int | None:
    return next((index for index in range(start, len(rows)) if _is_data(region, rows, index)), None)


def _past_assumptions(region: Region, rows: Sequence[int], first: int) -> tuple[int, int]:
    """Where the headers may start and the data starts, if the first figures are assumptions above them."""
    pairs: list[Row] = []
    for index in range(first, min(first + 20, len(rows))):
        cells = region.row(rows[index])
        if has_figure(cells):
            if not is_pair(cells):
                break
            pairs.append(cells)
        elif len(cells) >= 2 and (data := _first_data(region, rows[: index + 6], index + 1)) is not None:
            widest = max(len(region.row(row)) for row in rows[data : data + 5])
            above = [region.row(row) for row in rows[:index] if not region.row(row)[0].text.endswith(":")]
            is_wider = len(cells) >= widest - 1 and widest > max(map(len, above), default=0)
            is_apart = (
                rows[index - 1] < rows[index] - 1 and sum(len(row) > 1 for row in above) <= len(pairs) <= 6
            )
            heads_figures = all(has_figure(region.row(row)) for row in rows[index + 1 : index + 4])
            if (
                is_wider
                and not (
                    widest <= 3
                    and len(above[-1:])
                    and any(len(row) > 1 and not has_figure(row) for row in above)
                    and not is_apart
                )
            ) or (is_apart and heads_figures and len(rows) > index + 2):
                last_pair = max(
                    i for i in range(first, index) if i == first or has_figure(region.row(rows[i]))
                )
                return last_pair + 1, data
    return 0, first


def _figure_columns(region: Region, rows: Sequence[int]) -> tuple[int, ...]:
    lead: Counter[int] = Counter()
    for row in rows:
        if has_figure(cells := region.row(row)) or any(cell.kind in ("year", "date") for cell in cells):
            for cell in cells:
                lead[cell.column] += {"text": -2, "gap": 1}.get(cell.kind, 3)
    return tuple(sorted(column for column, score in lead.items() if score > 0))


def _is_field(cells: Row, headers: Row) -> bool:
    """Whether a row above the headers is a line of the report's title block, such as "Currency | EUR"."""
    if any(has("page_furniture", cell.text) and len(cells) < len(headers) for cell in cells[1:]):
        return True
    if cells[0].column > headers[0].column or cells[0].kind != "text":
        return False
    is_named = cells[0].text.endswith(":") or is_a("report_field", cells[0].text)
    return is_named and is_pair(cells) and not all(map(is_unit, (cell.text for cell in headers[1:])))


def _header_rows(region: Region, above: Sequence[int], left: int, figures: Sequence[int]) -> list[int]:
    """The header rows among the rows `above` the first figure."""

    def heads_figures(row: int) -> bool:
        cells = region.row(row)
        if len(cells) == 1 and cells[0].column <= left and len(region.columns) > 1:
            return False
        return any(cell.kind != "gap" and (cell.column in figures) for cell in cells)

    last = next((row for row in reversed(above) if heads_figures(row)), None)
    if last is None:  # a sparse column of figures may have no header
        last = next((row for row in above if len(region.row(row)) > 1), None)
    if last is None:
        return []
    headers = [last]
    for row in reversed([row for row in above if row < last]):
        cells, below = region.row(row), region.row(headers[0])
        is_partial = len(headers) == 1 and (len(below) == 1 or all(is_unit(cell.text) for cell in below))
        if len(cells) == 1 and cells[0].column <= left:
            if (
                is_partial
                and len(region.columns) > 1
                and not region.row(row - 1) == ()
                and is_caption(cells[0].text)
            ):
                continue
            break
        if (
            (row < headers[0] - 1 and not is_partial)
            or _is_field(cells, below)
            or len(headers) == _MOST_HEADER_ROWS
        ):
            break
        headers.insert(0, row)
    return headers


def _block_headers(region: Region, headers: list[int], body: Sequence[int], column: int) -> list[int]:
    """In a block of labels and values, "Borrower | Acme Ltd" is a row like the others, not a header."""

    def is_header(row: int) -> bool:
        cells, value = region.row(row), region.cell(row, column)
        if value is None or cells[0] == value or is_caption(cells[0].text):
            return True
        is_named = is_a("value_header", value.text) or is_unit(value.text) or region.is_bold(row, column)
        return is_named or (
            is_time(value) and not has("counter", cells[0].text) and "date" not in cells[0].text.lower()
        )

    if (
        len(headers) == 1
        and not region.row(headers[0])[0].text.endswith(":")
        and not any(cell.kind == "date" for cell in region.row(headers[0]))
    ):
        return headers
    known = [row for row in headers if is_header(row)]
    return headers[: headers.index(known[-1]) + 1] if known else []


def is_footnote(text: str) -> bool:
    return bool(_FOOTNOTE_MARK.match(text)) or starts("footnote", text) or is_caption(text)


def _body_bottom(region: Region, first: int, width: int) -> int:
    """The last row of the body: before trailing lines of text, and assumptions set apart below it."""
    rows = list(islice(region.filled_rows(region.area.bottom, first, -1), _FOOT_ROWS))
    bottom, pending = rows[0], False
    for row, previous in pairwise(rows):
        cells, is_apart = region.row(row), previous < row - 1
        first_text = cells[0].text
        is_marked = (
            len(cells) == 2 and cells[1].kind == "text" and len(first_text) <= 7 and is_footnote(first_text)
        )
        is_line = len(cells) == 1 and cells[0].kind in ("text", "date")
        is_assumption = (
            width > 2
            and is_pair(cells)
            and cells[1].column == cells[0].column + 1
            and not has("total", first_text)
            and not is_a("statistic", first_text)
        )
        if not (is_line or is_marked or is_assumption):
            break
        is_prose = is_marked or (is_line and (is_footnote(first_text) or len(first_text.split()) > 5))
        pending = pending or (is_assumption and not is_marked)
        if is_apart or (is_prose and not pending) or (is_line and first_text.endswith(":")):
            bottom, pending = previous, False
    return bottom


def _text_layout(region: Region, rows: Sequence[int]) -> tuple[list[int], int] | None:
    """The header and first row of a table that shows no figure: a list of names, say."""
    widest = max(len(region.row(row)) for row in rows)
    header = next(row for row in rows if len(region.row(row)) >= max(widest - 1, min(widest, 2)))
    body = [row for row in rows if row > header]
    return ([header], body[0]) if widest > 1 and any(len(region.row(row)) > 1 for row in body) else None


def find_layout(region: Region) -> Layout | None:
    """The layout of the table in a region, or None if it holds only text."""
    rows = list(islice(region.filled_rows(region.area.top, region.area.bottom), _HEAD_ROWS))
    if not rows:
        return None
    first = _first_data(region, rows)
    if first is None:
        if (found := _text_layout(region, rows)) is None:
            return None
        headers, first = found[0], rows.index(found[1])
        start, figures = first, _figure_columns(region, rows[first:])
    else:
        start, first = _past_assumptions(region, rows, first)
        figures = _figure_columns(region, rows[first:])
        left = min(
            region.row(row)[0].column
            for row in rows[first:]
            if len(region.row(row)) > 1 or row == rows[first]
        )
        headers = _header_rows(region, rows[start:first], left, figures)
    sample = [region.row(row) for row in rows[first:]]
    left = min((cells[0].column for cells in sample if len(cells) > 1), default=sample[0][0].column)
    if (
        headers
        and len(figures) == 1
        and figures[0] > left
        and start < first
        and max(map(len, sample)) <= 3
        and region.row(headers[-1])[-1].column <= figures[0] + 2
        and sum(c < figures[0] for c in region.columns) == 1
    ):
        block_top = headers[0]
        headers = _block_headers(region, headers, rows[first:], figures[0])
    else:
        block_top = rows[first]
    top = headers[-1] + 1 if headers else block_top
    width = sorted(map(len, sample))[len(sample) * 3 // 4]
    bottom = _body_bottom(region, rows[first], width)
    return Layout(
        titles=tuple(row for row in rows if row < top and row not in headers),
        headers=tuple(headers),
        top=top,
        bottom=bottom,
        footnotes=tuple(region.filled_rows(bottom + 1, region.area.bottom)),
        left=left,
        figure_columns=figures,
    )
