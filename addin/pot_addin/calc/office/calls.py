"""The POT_ASK formulas of a document: finding them, and reading the ranges that they name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from com.sun.star.uno import RuntimeException

# The function's name in formulas that a program sets. Users see POT_ASK.
NAME = "ORG.POTASK.FUNCTIONS.POTASK"

_TEXT = r'"(?:[^"]|"")*"'
_QUOTED = r"'(?:[^']|'')*'"
_CALL = re.compile(r"POT_?ASK\(", re.IGNORECASE)
_PIECE = re.compile(rf"{_TEXT}|{_QUOTED}|.", re.DOTALL)
# Other hosts' spellings, as Calc shows them: bare, `_xludf.`, or behind a link to the Excel add-in.
_FOREIGN = re.compile(
    rf"({_TEXT})|(?:\[\d+\]!|{_QUOTED}[!#]\$?)?[\w.]*(?<![^\W_])POT_?ASK(?=\()", re.IGNORECASE
)


def a1(at: Any) -> str:
    return f"{_letters(at.StartColumn)}{at.StartRow + 1}:{_letters(at.EndColumn)}{at.EndRow + 1}"


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def is_call(formula: str) -> bool:
    return formula.startswith(("=", "{=")) and bool(_CALL.search(formula))


def filled(sheet: Any, column: int, row: int) -> Any:
    """All the cells that a cell's formula fills."""
    cursor = sheet.createCursorByRange(sheet.getCellByPosition(column, row))
    cursor.collapseToCurrentArray()
    return cursor


def find_calls(document: Any) -> Iterator[tuple[Any, int, int, str]]:
    """Sheet, column, row and formula of each cell that calls the function."""
    for sheet in document.getSheets():
        for part in sheet.findAll(_search(sheet)) or ():
            at = part.getRangeAddress()
            for row, formulas in enumerate(part.getFormulaArray(), at.StartRow):
                for column, formula in enumerate(formulas, at.StartColumn):
                    if is_call(formula):
                        yield sheet, column, row, formula


def needs_an_answer(sheet: Any, cell: Any) -> bool:
    """Whether a formula calls the function, or rests on a cell of its sheet that does."""
    return is_call(cell.getFormula()) or cell.queryPrecedents(True).findAll(_search(sheet)) is not None


def _search(sheet: Any) -> Any:
    search = sheet.createSearchDescriptor()
    search.SearchString = "ASK("
    return search


def adopt(document: Any) -> None:
    """Enter again each call that came from a file in a spelling which Calc does not know as ours."""
    for sheet, column, row, formula in list(find_calls(document)):
        ours = _FOREIGN.sub(lambda match: match[1] or NAME, formula)
        if ours == formula:
            continue
        cells = filled(sheet, column, row)
        at = cells.getRangeAddress()
        if not formula.startswith("{"):
            sheet.getCellByPosition(column, row).setFormula(ours)
        elif (at.StartColumn, at.StartRow) == (column, row):
            cells.setArrayFormula(ours[1:-1])


def further_ranges(document: Any, table: Any, more: Any) -> list[Any]:
    """The ranges whose values are `more`, or None for each if that cannot be told.

    Calc gives an optional argument as bare values, but a trace needs addresses and units need formats.
    So they are taken from the formula that names this table and ranges with these very values.
    """
    wanted = [_place(table), *map(_as_rows, more)]
    found = {}
    for sheet, formula in {(s.getName(), f): (s, f) for s, _, _, f in find_calls(document)}.values():
        for arguments in _argument_lists(formula):
            if len(arguments) != 3 + len(more):
                continue
            first, *rest = (_range(document, sheet, text) for text in (arguments[0], *arguments[3:]))
            if first is None or _place(first) != wanted[0] or any(each is None for each in rest):
                continue
            if [each.getDataArray() for each in rest] == wanted[1:]:
                found[tuple(map(_place, rest))] = rest
    return next(iter(found.values())) if len(found) == 1 else [None] * len(more)


def _place(cells: Any) -> tuple[int, str]:
    at = cells.getRangeAddress()
    return at.Sheet, a1(at)


def _as_rows(value: Any) -> Any:
    return value if isinstance(value, tuple) else (("" if value is None else value,),)


def _argument_lists(formula: str) -> Iterator[list[str]]:
    for call in _CALL.finditer(formula):
        arguments, depth = [""], 0
        for piece in _PIECE.findall(formula, call.end()):
            depth += (piece in ("(", "{", "[")) - (piece in (")", "}", "]"))
            if depth < 0:
                yield arguments
                break
            if piece == ";" and not depth:
                arguments.append("")
            else:
                arguments[-1] += piece


def _range(document: Any, sheet: Any, text: str) -> Any:
    """The range that an address or a name stands for, or None for anything else."""
    text = text.strip()
    for names in (sheet.NamedRanges, document.NamedRanges, document.DatabaseRanges):
        if names.hasByName(text):
            return names.getByName(text).getReferredCells()
    name, _, cells = text.rpartition(".")
    name = name.lstrip("$")
    name = name[1:-1].replace("''", "'") if name.startswith("'") else name
    if name and not document.getSheets().hasByName(name):
        return None
    try:
        return (document.getSheets().getByName(name) if name else sheet).getCellRangeByName(cells)
    except RuntimeException:
        return None
