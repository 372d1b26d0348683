"""Ask: the user selects a table and types a question, and a formula goes into free cells beside it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from pot_engine.audit.audit_sheet import AuditSheet, is_audit_sheet
from pot_engine.errors import PotError
from pot_engine.explain.block import BlockCell
from pot_engine.host import orders
from pot_engine.host.cells import Host, fitted
from pot_engine.host.clerk import PLANNING, Clerk, Query
from pot_engine.host.excerpt import Excerpt, read_excerpt
from pot_engine.host.orders import Dress, Field, Script, Selection
from pot_engine.table import find_tables
from pot_engine.table.titles import lines_above
from pot_engine.workbook.grid import Area
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.reference import cells_of, format_area

PATIENCE_SECONDS = 30.0
_ROWS_TRIED = 200
_NARROWEST, _WIDEST = 12, 48


def ask(clerk: Clerk, selection: Selection, host: Host) -> Script[None]:
    if selection.area is None:
        raise PotError("Select a table first, or one cell in it.")
    name = selection.sheet
    sheet = read_excerpt((yield orders.read_sheet(name)))
    table = _table(sheet, selection.area)
    excerpt = yield orders.read(name, table)
    question = remark = ""
    while True:
        typed = yield orders.form(
            "Ask", remark, Field(f"Your question about {format_area(table)}:", question)
        )
        if not typed or not (question := " ".join(typed[0].split())):
            return
        answer = clerk.answer(
            Query(question, [excerpt], selection.file, name, ""), AuditSheet(), PATIENCE_SECONDS
        )
        if answer.status == "ok" or answer is PLANNING:
            break
        remark = answer.reason or ""
    # The steps of a list would sit under its items, where a longer list needs the room.
    layout = "row" if answer is PLANNING or answer.kind in ("list", "table") else "steps"
    rows = fitted(answer, layout, host)
    area = free_area(sheet, table, len(rows), len(rows[0]))
    yield orders.enter(name, area, table, question, layout)
    yield orders.dress(name, _looks(sheet, area, rows))
    yield orders.select(name, [area])


def _table(sheet: Excerpt, selected: Area) -> Area:
    """The selection, or the table around one cell, with the title rows: an edit of those must recalculate."""
    grid, skip = sheet.grid, sheet.skipped(detecting=True)
    if is_audit_sheet(grid):
        raise PotError("This sheet is a log of answers. Select a table on another.")
    if (selected.top, selected.left) == (selected.bottom, selected.right):
        around = [area for area in find_tables(grid, skip=skip) if area.overlaps(selected)]
        if len(around) != 1:
            raise PotError(f"{format_area(selected)} is in no table. Select a table, with its headers.")
        selected = _before_answers(sheet, around[0], selected.left)
    if selected.right == MAX_COLUMN:  # Whole rows would take in the answer itself.
        selected = replace(selected, right=max(selected.left, grid.area.right))
    titles = lines_above(grid, selected, skip)
    widened = replace(selected, top=min([selected.top, *(line.row for line in titles)]))
    # A title that starts left of the table is found only from outside the range.
    is_beside = any(line.region.row(line.row)[0].column < selected.left for line in titles)
    return selected if is_beside or any(map(widened.overlaps, sheet.answers)) else widened


def _before_answers(sheet: Excerpt, area: Area, column: int) -> Area:
    """Questions typed beside a table look like more of its columns. Their answers give them away."""
    first = min((each.left for each in sheet.answers if each.overlaps(area)), default=0)
    rows = range(area.top, area.bottom + 1)
    for gap in range(first - 1, column, -1):
        if all(sheet.grid.value(row, gap) is None for row in rows):
            return replace(area, right=gap - 1)
    return area


def free_area(sheet: Excerpt, table: Area, height: int, width: int) -> Area:
    """The first place right of the table that is empty and in view, with a blank margin all round."""
    grid = sheet.grid
    zones = [*grid.merges, *sheet.answers, *(each.area for each in grid.tables)]
    for left in count(table.right + 2):
        if left + width - 1 > MAX_COLUMN:
            break
        for top in range(table.top, min(table.top + _ROWS_TRIED, max(table.bottom, table.top + 30)) + 1):
            area = Area(top, left, top + height - 1, left + width - 1)
            margin = Area(top - 1, left - 1, area.bottom + 1, area.right + 1)
            if not (
                area.bottom > MAX_ROW
                or top in grid.hidden_rows
                or any(map(margin.overlaps, zones))
                or any(grid.value(*cell) is not None or cell in grid.formulas for cell in cells_of(margin))
            ):
                return area
    raise PotError(
        f"There is no room for {height:,} rows beside the table. Type the formula on another sheet."
    )


def _looks(sheet: Excerpt, area: Area, rows: list[list[BlockCell]]) -> Iterator[Dress]:
    """Number formats, which a formula cannot give, and widths for the columns that hold nothing else."""
    used = {column for _, column, _ in sheet.grid.filled()}
    for column, cells in enumerate(zip(*rows, strict=True), area.left):
        for row, cell in enumerate(cells, area.top):
            if cell.number_format != "General":
                yield Dress(Area(row, column, row, column), cell.number_format)
        if column not in used:
            longest = max((len(cell.value) for cell in cells if isinstance(cell.value, str)), default=0)
            yield Dress(
                replace(area, left=column, right=column), width=min(max(longest + 2, _NARROWEST), _WIDEST)
            )
