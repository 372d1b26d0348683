"""Excel 97-2003 files, through xlrd. They give values and looks, but not the text of formulas."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

import xlrd  # type: ignore[import-untyped]

from pot_engine.workbook.columns import ColumnBuilder
from pot_engine.workbook.grid import Area, CellError, CellValue, Grid, Style
from pot_engine.workbook.limits import UnreadableError, damaged
from pot_engine.workbook.reference import format_area, quote_sheet
from pot_engine.workbook.source import Contents, DefinedName, ReadySource
from pot_engine.workbook.values import from_double, from_serial, is_date_format


def read_xls(data: bytes) -> ReadySource:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as problem:  # xlrd meets damage with assertions and errors of every type.
        if "encrypted" in str(problem):
            raise UnreadableError("it is protected by a password. Save a copy without one.") from None
        raise damaged("it is cut off, or is no Excel workbook") from problem
    sheets = book.sheets()
    if not sheets:
        raise UnreadableError("it has no worksheet. Choose a workbook with cells in it.")
    styles = [_style(book, look) for look in book.xf_list]
    active = next((sheet for sheet in sheets if sheet.sheet_visible and not sheet.visibility), sheets[0])
    contents = Contents(
        sheets=tuple(sheet.name for sheet in sheets),
        active_sheet=active.name,
        hidden_sheets=frozenset(sheet.name for sheet in sheets if sheet.visibility),
        names=tuple(name for each in book.name_obj_list if (name := _name(book, each))),
    )
    return ReadySource(contents, {sheet.name: _grid(sheet, styles, bool(book.datemode)) for sheet in sheets})


def _style(book: Any, look: Any) -> Style:
    number_format = getattr(book.format_map.get(look.format_key), "format_str", None) or "General"
    bold = look.font_index < len(book.font_list) and book.font_list[look.font_index].weight >= 700
    return Style(number_format, bold, look.alignment.indent_level)


def _name(book: Any, name: Any) -> DefinedName | None:
    try:
        sheet, top, bottom, left, right = name.area2d(clipped=False)
    except (xlrd.XLRDError, AttributeError, TypeError):  # A constant, a formula or a macro.
        return None
    area = format_area(Area(top + 1, left + 1, bottom, right), absolute=True)
    scope = book.sheet_by_index(name.scope).name if name.scope >= 0 else None
    return DefinedName(
        name.name, f"{quote_sheet(sheet.name)}!{area}", scope, bool(name.hidden or name.builtin)
    )


def _grid(sheet: Any, styles: list[Style], date1904: bool) -> Grid:
    dated = [is_date_format(style.number_format) for style in styles]
    cells = ColumnBuilder()
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row), 1):
            if cell.ctype != xlrd.XL_CELL_EMPTY:
                cells.add(
                    row + 1, column, _value(cell, dated[cell.xf_index], date1904), styles[cell.xf_index]
                )
    return replace(
        cells.finish(sheet.name),
        merges=tuple(
            Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells
        ),
        hidden_rows=frozenset(row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden),
        hidden_columns=frozenset(column + 1 for column, info in sheet.colinfo_map.items() if info.hidden),
        date1904=date1904,
    )


def _value(cell: Any, dated: bool, date1904: bool) -> CellValue:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return from_serial(cell.value, date1904) if dated else from_double(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return CellError(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value) or None
