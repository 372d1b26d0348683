"""Saving what the audit core changed into a workbook's file."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from pot_engine.audit import audit_sheet
from pot_engine.audit.sheets import Changes, Sheets
from pot_engine.workbook.book import Book, reading
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import Area, CellWrite, ExcelTable, Grid
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.write.atomic import replace_file

# The audit core has already made sure that each cell is free or its own.
_ANYWHERE = Area(1, 1, MAX_ROW, MAX_COLUMN)
_BAND = "F3F5F8"
_POINTS_A_LINE = 15
_NARROWEST, _WIDEST = 14, 48


class _Guarded:
    """A book's source, which names the file if a sheet turns out to be damaged."""

    def __init__(self, book: Book) -> None:
        self._path, self._source = book.path, book.catalog.source
        self.contents = self._source.contents
        self._unsettled: dict[str, frozenset[tuple[int, int]]] = {}

    def grid(self, sheet: str) -> Grid:
        with reading(self._path):
            return self._source.grid(sheet)

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]:
        with reading(self._path):
            return self._source.tables(sheet)

    def unsettled(self, sheet: str) -> frozenset[tuple[int, int]]:
        if sheet not in self._unsettled:
            with reading(self._path):
                self._unsettled[sheet] = self._source.unsettled(sheet)
        return self._unsettled[sheet]


def sheets_of(book: Book) -> Sheets:
    return Sheets(_Guarded(book), book.path.name)


def save(book: Book, changes: Changes, target: Path) -> None:
    """With nothing to change, the file is left alone, or copied byte for byte."""
    if not changes:
        if os.path.realpath(target) != os.path.realpath(book.path):
            replace_file(target, lambda file: file.writelines([book.data]), None)
        return
    edit = Edit(book)
    for sheet in sorted({*changes.results, *changes.spills}):
        results, styles = changes.results.get(sheet, {}), changes.styles.get(sheet)
        edit.store_results(sheet, results, spills=changes.spills.get(sheet), styles=styles)
        for area in changes.spills.get(sheet, {}).values():
            edit.widen(
                sheet,
                _widths([CellWrite(*cell, value) for cell, value in results.items() if area.contains(*cell)]),
            )
    for sheet, cells in changes.writes.items():
        edit.write(sheet, cells, [_ANYWHERE])
        edit.widen(sheet, _widths(cells))
    for name, defined in changes.names.items():
        edit.set_name(name, defined.refers_to if defined else None, hidden=bool(defined and defined.hidden))
    if changes.is_settled:
        edit.trust_results()
    if changes.audit:
        _add_entries(edit, changes.audit)
    edit.save(target)


def _widths(cells: Sequence[CellWrite]) -> dict[int, float]:
    """Wide enough that no figure shows as ####."""
    widths: dict[int, float] = {}
    for cell in cells:
        wanted = len(cell.value) + 2 if isinstance(cell.value, str) else _NARROWEST
        widths[cell.column] = min(max(wanted, _NARROWEST, widths.get(cell.column, 0)), _WIDEST)
    return widths


def _add_entries(edit: Edit, cells: Sequence[CellWrite]) -> None:
    name, header = audit_sheet.NAME, audit_sheet.HEADER_ROW
    if cells[0].row == 1:
        edit.add_sheet(name, column_widths=audit_sheet.WIDTHS, freeze_rows=header)
    for row, group in groupby(cells, key=lambda cell: cell.row):
        given = {cell.column: cell for cell in group}
        if row < header:
            edit.write(name, given.values())
            continue
        shown = [
            given.get(column, CellWrite(row, column, None)) for column in range(1, audit_sheet.RECORD_COLUMN)
        ]
        fill = audit_sheet.HEADER_FILL if row == header else None if row % 2 else _BAND
        edit.write(name, shown, wrap=True, top=True, fill=fill)
        edit.set_height(name, row, _POINTS_A_LINE * max(map(_lines, shown)) + 6)
        edit.write(name, [cell for column, cell in given.items() if column == audit_sheet.RECORD_COLUMN])


def _lines(cell: CellWrite) -> int:
    width = audit_sheet.WIDTHS[cell.column - 1]
    return sum(len(textwrap.wrap(line, width)) or 1 for line in str(cell.value or "").split("\n"))
