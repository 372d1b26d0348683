"""Describes ranges to the engine, in the form that `pot_engine.host.excerpt` sets out."""

from __future__ import annotations

import re
from typing import Any

from com.sun.star.awt.FontWeight import SEMIBOLD
from com.sun.star.lang import Locale
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.util import MalformedNumberFormatException, NumberFormat

from .calls import a1, filled, is_call, needs_an_answer
from .link import CONFIG

# Calc's numbers for #NULL!, #DIV/0!, #VALUE!, #REF!, #NAME?, #NUM! and #N/A, and Excel's.
ERRORS = {521: 2000, 532: 2007, 519: 2015, 524: 2023, 525: 2029, 503: 2036, 32767: 2042}
ENGLISH = Locale("en", "US", "")
_WRITTEN_ANSWER = re.compile(r"PoT_Answer_\d+")


def excerpt(document: Any, target: Any) -> list[Any]:
    """A range as far as the sheet is used, with its title rows, and the margin to the left of those."""
    at, sheet = target.getRangeAddress(), target.getSpreadsheet()
    used = _used(sheet).getRangeAddress()
    left, top = at.StartColumn, max(0, at.StartRow - CONFIG["title_rows"])
    right, bottom = (
        max(left, min(at.EndColumn, used.EndColumn)),
        max(at.StartRow, min(at.EndRow, used.EndRow)),
    )
    blocks = [_block(document, sheet, sheet.getCellRangeByPosition(left, top, right, bottom), at.StartRow)]
    if left:
        margin = sheet.getCellRangeByPosition(0, top, left - 1, min(bottom, at.StartRow + 1))
        blocks.append(_block(document, sheet, margin, bottom + 1))
    return [*_heading(document, sheet, at), *blocks]


def whole_sheet(document: Any, sheet: Any) -> list[Any]:
    used, names = _used(sheet), document.NamedRanges
    at, block = used.getRangeAddress(), _block(document, sheet, used, 0)
    for name in filter(_WRITTEN_ANSWER.fullmatch, names.getElementNames()):
        cells = names.getByName(name).getReferredCells()
        if cells is not None and cells.getRangeAddress().Sheet == at.Sheet:
            block[-1].append((a1(cells.getRangeAddress()), ""))
    return [*_heading(document, sheet, at), block]


def audit_stamp(document: Any) -> list[Any] | None:
    """The last row of the audit sheet, by which the engine knows whether its pins are still current."""
    sheets = document.getSheets()
    if not sheets.hasByName(CONFIG["audit_sheet"]):
        return None
    sheet = sheets.getByName(CONFIG["audit_sheet"])
    at = _used(sheet).getRangeAddress()
    return [a1(at), sheet.getCellRangeByPosition(0, at.EndRow, at.EndColumn, at.EndRow).getDataArray()]


def _used(sheet: Any) -> Any:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(True)
    return cursor


def _heading(document: Any, sheet: Any, at: Any) -> list[Any]:
    origin = document.getPropertyValue("NullDate").Year
    if origin not in (1899, 1904):
        raise ValueError("Dates here count from 1900. Choose 1899 under Tools > Options > Calc > Calculate.")
    return [sheet.getName(), a1(at), origin == 1904, _tables(document, at.Sheet)]


def _block(document: Any, sheet: Any, block: Any, first_own_row: int) -> list[Any]:
    at = block.getRangeAddress()
    texts = block.getFormulaArray() if block.queryContentCells(FORMULA).hasElements() else ()
    answers, unread = {}, set()
    for row, line in enumerate(texts):
        for column, text in enumerate(line):
            if not text.startswith(("=", "{=")):
                continue
            if is_call(text):
                answers[a1(filled(sheet, at.StartColumn + column, at.StartRow + row).getRangeAddress())] = (
                    text
                )
            # Reading a cell calculates it, and one outside the range may be waiting for this very answer.
            if at.StartRow + row < first_own_row and needs_an_answer(
                sheet, block.getCellByPosition(column, row)
            ):
                unread.add((row, column))
    values = _values(block, at, unread)
    looks, merges = _looks(document, sheet, block, at, values)
    formulas = [[text if text.startswith("=") else "" for text in line] for line in texts] or None
    return [a1(at), values, formulas, looks, merges, _hidden_rows(block, at), list(answers.items())]


def _values(block: Any, at: Any, unread: set[tuple[int, int]]) -> list[list[Any]]:
    width, height = at.EndColumn - at.StartColumn + 1, at.EndRow - at.StartRow + 1

    def read(left: int, top: int, right: int, bottom: int) -> Any:
        return block.getCellRangeByPosition(left, top, right, bottom).getDataArray()

    rows: list[list[Any]] = []
    for row in sorted({row for row, _ in unread}):
        rows += map(list, read(0, len(rows), width - 1, row - 1) if len(rows) < row else ())
        rows.append(["" if (row, c) in unread else read(c, row, c, row)[0][0] for c in range(width)])
    if len(rows) < height:
        rows += map(list, read(0, len(rows), width - 1, height - 1) if rows else block.getDataArray())
    for row, values in enumerate(rows):
        while None in values:
            column = values.index(None)
            values[column] = ERRORS.get(block.getCellByPosition(column, row).getError(), 2015)
    return rows


def _looks(document: Any, sheet: Any, block: Any, at: Any, values: list[list[Any]]) -> tuple[Any, Any]:
    """Formats and merges. Calc's booleans are numbers in a format, so those in `values` are mended here."""
    formats, codes = document.getNumberFormats(), {}
    has_merges = block.getIsMerged()
    looks: list[list[Any]] = []
    merges = []
    groups = block.getUniqueCellFormatRanges()
    for index in range(groups.getCount()):
        group = groups.getByIndex(index)
        weight, key, indent = group.getPropertyValues(("CharWeight", "NumberFormat", "ParaIndent"))
        if key not in codes:
            codes[key] = _english(formats, key) if key else "General"
        parts = group.getRangeAddresses()
        looks += [[a1(part), codes[key], weight >= SEMIBOLD, indent] for part in parts]
        if codes[key] == "BOOLEAN":
            for column, row in _positions(parts):
                cells = values[row - at.StartRow]
                if isinstance(cells[column - at.StartColumn], float):
                    cells[column - at.StartColumn] = bool(cells[column - at.StartColumn])
        if has_merges and sheet.getCellByPosition(parts[0].StartColumn, parts[0].StartRow).getIsMerged():
            for column, row in _positions(parts):
                cursor = sheet.createCursorByRange(sheet.getCellByPosition(column, row))
                cursor.collapseToMergedArea()
                merges.append(a1(cursor.getRangeAddress()))
    # Calc measures an indent, where Excel counts steps.
    step = min((look[3] for look in looks if look[3]), default=1)
    return [[*look[:3], round(look[3] / step)] for look in looks], merges


def _positions(parts: Any) -> list[tuple[int, int]]:
    return [
        (column, row)
        for part in parts
        for column in range(part.StartColumn, part.EndColumn + 1)
        for row in range(part.StartRow, part.EndRow + 1)
    ]


def _english(formats: Any, key: int) -> str:
    """A format's code as a file stores it. Calc spells codes in their own language, such as TT.MM.JJ."""
    found = formats.getByKey(key)
    code, locale, kind = (found.getPropertyValue(name) for name in ("FormatString", "Locale", "Type"))
    if kind & NumberFormat.LOGICAL:
        return "BOOLEAN"
    if locale.Language != "en":
        try:
            code = formats.getByKey(formats.addNewConverted(code, locale, ENGLISH)).FormatString
        except MalformedNumberFormatException:
            code = "yyyy-mm-dd" if kind & NumberFormat.DATE else code
    return str(code)


def _hidden_rows(block: Any, at: Any) -> list[int]:
    parts = block.queryVisibleCells().getRangeAddresses()
    shown = {row for part in parts for row in range(part.StartRow, part.EndRow + 1)}
    return [row + 1 for row in range(at.StartRow, at.EndRow + 1) if shown and row not in shown]


def _tables(document: Any, sheet_index: int) -> list[list[Any]]:
    ranges = document.getPropertyValue("DatabaseRanges")
    tables = [(name, ranges.getByName(name)) for name in ranges.getElementNames()]
    return [
        [name, a1(table.getDataArea()), table.ContainsHeader, table.TotalsRow]
        for name, table in tables
        if table.getDataArea().Sheet == sheet_index
    ]
