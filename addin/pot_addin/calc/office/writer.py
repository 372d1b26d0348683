"""Puts the engine's cells and formulas on sheets. `pot_engine.host.orders` sets out the orders."""

from __future__ import annotations

import struct
from typing import Any

from com.sun.star.awt.FontWeight import BOLD, NORMAL
from com.sun.star.table import CellAddress
from com.sun.star.table.CellVertJustify2 import TOP

from .calls import NAME
from .reader import ENGLISH, ERRORS

_HUNDREDTHS_OF_MM_A_CHARACTER = 200


def result(height: int, width: int, *cells: Any) -> tuple[tuple[Any, ...], ...]:
    """What a formula returns."""
    values = [_returned(cell) for cell in cells]
    return tuple(tuple(values[row * width : (row + 1) * width]) for row in range(height))


def _returned(cell: Any) -> Any:
    if type(cell) is int:  # Calc keeps an error as a NaN that carries its number.
        number = next(ours for ours, excel in ERRORS.items() if excel == cell)
        return struct.unpack("<d", struct.pack("<Q", 0x7FF8 << 48 | number))[0]
    return float(cell) if isinstance(cell, bool) else cell


def write(document: Any, name: str, must_be_free: str, *fields: Any) -> None:
    sheets = document.getSheets()
    if not sheets.hasByName(name):
        sheets.insertNewByName(name, sheets.getCount())
    sheet = _unprotected(sheets.getByName(name))
    if must_be_free:
        _free(sheet, must_be_free)
    for index in range(0, len(fields), 4):
        address, value, code, is_bold = fields[index : index + 4]
        cell = sheet.getCellRangeByName(address)
        if type(value) is int:
            cell.setFormula("=NA()")
        elif isinstance(value, str):
            cell.setString(value)
        else:
            cell.setValue(float(value))
        if code or isinstance(value, bool):
            cell.NumberFormat = _format_key(document, "BOOLEAN" if isinstance(value, bool) else code)
            cell.CharWeight = BOLD if is_bold else NORMAL


def enter(document: Any, name: str, address: str, *arguments: str) -> None:
    sheet = _unprotected(document.getSheets().getByName(name))
    _free(sheet, address).setArrayFormula(f"={NAME}({';'.join(arguments)})")


def format_cells(document: Any, name: str, *fields: Any) -> None:
    sheet = document.getSheets().getByName(name)
    for index in range(0, len(fields), 5):
        address, code, width, wrap, fill = fields[index : index + 5]
        area = sheet.getCellRangeByName(address)
        if code:
            area.NumberFormat = _format_key(document, code)
        if width:
            area.getColumns().Width = round(width * _HUNDREDTHS_OF_MM_A_CHARACTER)
        if wrap:
            area.IsTextWrapped, area.VertJustify = True, TOP
        if fill:
            area.CellBackColor = int(fill, 16)


def lay_out(document: Any, name: str, address: str) -> None:
    """The cell at `address` is in the last title row and in the column to hide."""
    sheet = document.getSheets().getByName(name)
    corner = sheet.getCellRangeByName(address)
    corner.getColumns().IsVisible = False
    sheet.setTitleRows(sheet.getCellRangeByName(f"A1:{address}").getRangeAddress())
    sheet.setPrintTitleRows(True)
    styles = document.getStyleFamilies().getByName("PageStyles")
    if not styles.hasByName(name):
        page = document.createInstance("com.sun.star.style.PageStyle")
        styles.insertByName(name, page)
        page.Height, page.Width = sorted((page.Width, page.Height))
        page.IsLandscape, page.ScaleToPagesX = True, 1
    sheet.PageStyle = name


def define(document: Any, name: str, sheet: str, address: str, constant: str, _is_hidden: bool) -> None:
    """Calc has no hidden names."""
    names = document.NamedRanges
    content = "$'{}'.{}".format(sheet.replace("'", "''"), address) if sheet else constant
    if not names.hasByName(name):
        if content:
            names.addNewByName(name, content, CellAddress(), 0)
    elif content:
        names.getByName(name).setContent(content)
    else:
        names.removeByName(name)


def select(document: Any, name: str, *addresses: str) -> None:
    sheet = document.getSheets().getByName(name)
    chosen = document.createInstance("com.sun.star.sheet.SheetCellRanges")
    chosen.addRangeAddresses([sheet.getCellRangeByName(each).getRangeAddress() for each in addresses], False)
    if sheet.IsVisible:
        document.getCurrentController().select(chosen)


def _unprotected(sheet: Any) -> Any:
    # Calc would drop the write without a word.
    if sheet.isProtected():
        raise ValueError(f"The sheet {sheet.getName()} is protected, so nothing was written.")
    return sheet


def _free(sheet: Any, address: str) -> Any:
    area = sheet.getCellRangeByName(address)
    if area.getIsMerged() or any(map(any, area.getFormulaArray())):
        raise ValueError(f"{address} is not empty, so nothing was written.")
    return area


def _format_key(document: Any, code: str) -> int:
    formats = document.getNumberFormats()
    key = formats.queryKey(code, ENGLISH, False)
    return int(key if key >= 0 else formats.addNewConverted(code, ENGLISH, ENGLISH))
