"""Sort a body's rows into records and the rest: spacers, headings, rows of units, repeated headers.

A second set of headers that differs from the first ends the table, because its figures would
otherwise be read under the wrong names.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pot_engine.runtime.data import fold
from pot_engine.table.hints import is_unit
from pot_engine.table.layout import Layout, has_figure, is_footnote, is_time
from pot_engine.table.periods import find_periods
from pot_engine.table.region import Region, Row
from pot_engine.table.vocabulary import clean_label, has, is_a

# A table with more rows than this is a ledger, and only its odd rows are looked at one by one.
SHORT = 500
_RULE = re.compile(r"[-=_]{4,}|=+")


@dataclass(frozen=True, slots=True)
class Heading:
    row: int
    text: str
    indent: int
    bold: bool


@dataclass(frozen=True)
class Body:
    """All by sheet row. A row of units, in `captions`, holds for the records below it."""

    layout: Layout
    rows: Sequence[int]
    headings: tuple[Heading, ...]
    spacers: frozenset[int]
    captions: dict[int, Row]
    remarks: tuple[str, ...]


def _odd_rows(region: Region, layout: Layout) -> Sequence[int]:
    """The rows that may be something other than a record."""
    span = range(layout.top, layout.bottom + 1)
    if len(span) <= SHORT:
        return span
    top = region.area.top
    odd: Sequence[int] = span
    for column in reversed(layout.figure_columns):
        cells = region.columns[column]
        if odd is span and set(map(type, region.values(column, span))) == {Decimal}:
            return ()
        headers = {region.value(row, column) for row in layout.headers}
        odd = [
            row
            for row in odd
            if (value := cells[row - top]) is None
            or (isinstance(value, str) and (value in headers or not value[-1:].isdigit()))
        ]
    texts = [cells for column, cells in region.columns.items() if column not in layout.figure_columns]
    first = region.value(layout.headers[-1], layout.left) if layout.headers else None
    return [
        row
        for row in odd
        if region.value(row, layout.left) == first or sum(cells[row - top] is not None for cells in texts) < 3
    ]


def _texts(cells: Row, left: int) -> list[tuple[int, str]]:
    return [(cell.column, fold(clean_label(cell.text))) for cell in cells if cell.column > left]


def _is_new_header(region: Region, layout: Layout, row: int) -> bool:
    cells = region.row(row)
    over = [cell for cell in cells if cell.column in layout.figure_columns and cell.column > layout.left]
    if not over or not layout.headers or has_figure(cells) or any(cell.kind == "gap" for cell in over):
        return False
    following = [region.row(below) for below in range(row + 1, min(row + 4, layout.bottom) + 1)]
    if not any(map(has_figure, following)):
        return False
    is_apart = len(region.row(row - 1)) <= 1 and row > layout.top + 1
    is_unnamed = cells[0].column > layout.left or is_unit(cells[0].text)
    if all(map(is_time, over)):
        by_period = any(is_time(cell) for header in layout.headers for cell in region.row(header))
        years = sorted(int(cell.text[:4]) for cell in over if cell.kind == "year")
        is_run = not years or (len(years) > 1 and years[-1] - years[0] <= len(years))
        is_record = any(cell.kind == "date" for cell in over) and not is_unnamed and not by_period
        return is_run and not is_record and (is_unnamed or (is_apart and by_period))
    is_text = all(cell.kind == "text" or is_time(cell) for cell in over) and any(
        cell.kind == "text" for cell in over
    )
    is_bold = all(region.is_bold(row, cell.column) for cell in cells)
    return is_text and ((len(over) > 1 and (is_apart or is_unnamed)) or (is_apart and is_bold))


def _is_heading(region: Region, layout: Layout, row: int, styled: bool) -> bool:
    """Whether a label with no figures heads the rows below it, or is a record that was left blank."""
    cell = region.row(row)[0]
    if cell.column != layout.left or cell.text.endswith(":") or region.is_bold(row, cell.column):
        return True
    below = next(region.filled_rows(row + 1, layout.bottom), None)
    if below is None:
        return False
    under = region.row(below)[0]
    if under.column > cell.column or region.indent(below, under.column) > region.indent(row, cell.column):
        return True
    if styled or region.indent(row, cell.column):
        return False
    above = region.row(row - 1)
    if not above or has("total", above[0].text) or has("derived", above[0].text):
        return True
    return cell.text.isupper() and not under.text.isupper()


def _headings(region: Region, layout: Layout, lone: Sequence[int]) -> list[Heading]:
    styled = any(region.is_bold(row, region.row(row)[0].column) for row in lone)
    rows = {row for row in lone if _is_heading(region, layout, row, styled)}
    if not styled:
        # With no styles to go by, one lone label is a blank record, but several are headings.
        unsure = [row for row in lone if row < layout.bottom and not region.indent(row, layout.left)]
        is_by_period = any(is_time(cell) for header in layout.headers for cell in region.row(header))
        opens = bool(unsure) and unsure[0] == next(region.filled_rows(layout.top, layout.bottom))
        closed = (
            any(
                has("total", cells[0].text)
                for row in range(layout.top, min(layout.bottom, layout.top + SHORT) + 1)
                if (cells := region.row(row))
            )
            if unsure
            else False
        )
        if (
            rows
            or (opens and (len(unsure) > 1 or is_by_period or closed))
            or (is_by_period and len(layout.figure_columns) > 1 and closed)
        ):
            rows.update(unsure)
    headings = []
    for row in sorted(rows):
        cell = region.row(row)[0]
        indent = region.indent(row, cell.column) + 2 * min(cell.column - layout.left, 0)
        text = " ".join(cell.text for cell in region.row(row))
        headings.append(Heading(row, clean_label(text), indent, region.is_bold(row, cell.column)))
    return headings


def _period_band(region: Region, layout: Layout, headings: list[Heading]) -> tuple[Layout, list[Heading]]:
    """Where later blocks are headed by a period, the period above the first block is a heading too."""
    if not any(find_periods(heading.text) for heading in headings):
        return layout, headings
    if headings[0].row <= layout.top + 1 and find_periods(headings[0].text):
        return layout, headings
    for row in (*reversed(layout.headers), *layout.titles[-1:]):
        dated = [
            cell for cell in region.row(row) if any(found.period.year for found in find_periods(cell.text))
        ]
        if len(dated) == 1 and (len(region.row(row)) == 1 or dated[0].column <= layout.left):
            first = Heading(layout.top - 1, clean_label(dated[0].text), 0, False)
            kept = tuple(header for header in layout.headers if header != row or len(region.row(row)) > 1)
            return replace(layout, headers=kept), [first, *headings]
    return layout, headings


def _role(region: Region, layout: Layout, row: int) -> str:
    cells = region.row(row)
    if all(_RULE.fullmatch(cell.text) for cell in cells):
        return "spacer"
    if any(cell.kind == "figure" for cell in cells) and not any(
        cells == region.row(h) for h in layout.headers
    ):
        return "record"
    over = _texts(cells, layout.left)
    if (over or len(region.columns) == 1) and any(
        cells == region.row(h) or (over == _texts(region.row(h), layout.left) and len(over) > 0)
        for h in layout.headers
    ):
        named = cells[0].column <= layout.left and not is_unit(cells[0].text)
        is_same = any(cells[0] in region.row(header) for header in layout.headers)
        return "named header" if named and not is_same else "furniture"
    if any(cells == region.row(title) for title in layout.titles) or re.search(
        r"(?i)\bpage:? \d", cells[-1].text
    ):
        return "furniture"
    if all(is_unit(cell.text) for cell in cells) or (
        over
        and all(is_unit(text.text) for text in cells[-len(over) :])
        and cells[-1].column in layout.figure_columns
    ):
        return "caption"
    if len(cells) == 1 and len(region.columns) > 1:
        if cells[0].kind == "text" and is_footnote(cells[0].text) and len(cells[0].text.split()) > 5:
            return "footnote"
        is_label = cells[0].column not in layout.figure_columns or cells[0].kind == "text"
        return "lone" if cells[0].kind != "gap" and is_label else "record"
    if _is_new_header(region, layout, row):
        return "header"
    is_coded = len(cells) == 2 and not any(
        c.column in layout.figure_columns[1:] or is_a("placeholder", c.text) for c in cells
    )
    return (
        "lone" if is_coded and len(region.columns) > 3 and region.is_bold(row, cells[0].column) else "record"
    )


def read_body(region: Region, layout: Layout) -> Body:
    roles: dict[str, list[int]] = {}
    remarks: tuple[str, ...] = ()
    for row in _odd_rows(region, layout):
        role = _role(region, layout, row)
        if role == "header":
            remarks = (
                f"Row {row} starts a table with other headers, so rows {row} to {layout.bottom} are left out.",
            )
            above = (r for r in region.filled_rows(row - 1, layout.top, -1) if len(region.row(r)) > 1)
            layout = replace(layout, bottom=next(above, row - 1), footnotes=())
            break
        roles.setdefault(role, []).append(row)
    roles = {role: [row for row in rows if row <= layout.bottom] for role, rows in roles.items()}
    lone = roles.pop("lone", [])
    headings = _headings(region, layout, lone)
    for row in (*roles.get("named header", ()), *roles.get("caption", ())):
        if (cell := region.row(row)[0]).column <= layout.left and not is_unit(cell.text):
            headings.append(Heading(row, clean_label(cell.text), 0, True))
    if roles.get("named header") and (corner := region.cell(layout.headers[-1], layout.left)):
        if not find_periods(corner.text) and not is_unit(corner.text):
            headings.append(Heading(layout.top - 1, clean_label(corner.text), 0, True))
    layout, headings = _period_band(region, layout, sorted(headings, key=lambda heading: heading.row))
    layout = replace(layout, footnotes=(*roles.get("footnote", ()), *layout.footnotes))
    roles.pop("record", None)
    dropped = {row for rows in roles.values() for row in rows} | {heading.row for heading in headings}
    span = range(layout.top, layout.bottom + 1)
    return Body(
        layout=layout,
        rows=[row for row in span if row not in dropped] if dropped else span,
        headings=tuple(headings),
        spacers=frozenset(roles.get("spacer", ())),
        captions={row: region.row(row) for row in roles.get("caption", ())},
        remarks=remarks,
    )
