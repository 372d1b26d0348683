"""Storing the results of `POT_ASK` formulas, so that a viewer without the add-in shows them.

A formula keeps its text and its kind: an array formula spills, and a plain one gets plain cells beside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pot_engine.audit.beside import has_formulas
from pot_engine.audit.blocks import block_cells, fitted
from pot_engine.audit.calls import Call, literal, substitute
from pot_engine.audit.sheets import Sheets
from pot_engine.audit.stored import as_kept
from pot_engine.explain.answer import Answer, answer_rows
from pot_engine.explain.block import block
from pot_engine.workbook.calculate import NOT_CALCULATED
from pot_engine.workbook.grid import Area, CellError, CellWrite
from pot_engine.workbook.reference import Place, cells_of, format_area

# The calls of one formula, each with its layout and answer.
Calls = Sequence[tuple[Call, str, Answer]]


def show_calls(sheets: Sheets, place: Place, calls: Calls, *, may_spread: bool) -> str:
    """Gives what stood in the way, if anything did. Unless it `may_spread`, a lone value stays alone."""
    call, layout, answer = calls[0]
    if not call.is_whole:
        _show_nested(sheets, place, calls)
        return ""
    grid, own, alone = sheets.found.grid(place[0]), sheets.spill(place), Area(*place[1:], *place[1:])
    cells, area = block_cells(answer, layout, *place[1:])
    is_list, problem = isinstance(answer.value, tuple), ""
    beside = [(cell.row, cell.column) for cell in cells[1:]]
    if own == alone and not has_formulas(grid, beside):
        is_there = [as_kept(grid.value(*cell)) for cell in beside] == [
            as_kept(cell.value) for cell in cells[1:]
        ]
        own = area if is_there and not grid.formulas[place[1:]].spill else own
    if own == alone and not (may_spread or is_list):
        cells, area = cells[:1], alone
    elif obstacle := sheets.obstacle(place[0], area, own):
        problem = (
            f'The answer needs {format_area(area)}, but {obstacle}. Make room, or use the layout "value".'
        )
        # The first item of a list, alone, would pass for the whole answer.
        cells, area = [replace(cells[0], value=CellError("#N/A"))] if is_list else cells[:1], alone
    sheets.store(place, [fitted(cell, grid) for cell in cells], area)
    return problem


def freeze_calls(sheets: Sheets, place: Place, calls: Calls, *, as_formulas: bool) -> None:
    """Replace calls that were shown by their values, or by their formulas where those are live."""
    sheet, area = place[0], sheets.spill(place)
    grid, found = sheets.grid(sheet), sheets.found.grid(sheet).formulas[place[1:]]
    formulas = {}
    call, layout, answer = calls[0]
    if not call.is_whole and not found.spill:
        texts = [(as_formulas and _live(*each[1:])) or _literal(*each[1:], grid.date1904) for each in calls]
        formulas[place[1:]] = substitute(found.text, [each[0] for each in calls], texts)
    elif (
        call.is_whole
        and as_formulas
        and answer.formula_is_live
        and block_cells(answer, layout, *place[1:])[1] == area
    ):
        rows = zip(answer_rows(answer), answer.formulas or (answer.formula,), strict=False)
        for row, ((items, _), text) in enumerate(rows, area.top):
            formulas[row, area.left + len(items) - 1] = (text or "").removeprefix("=")
    cells = []
    for cell in sorted({*cells_of(area), *cells_of(sheets.found_spill(place))}):
        value = grid.value(*cell)
        value = None if value == NOT_CALCULATED and cell in formulas else value
        cells.append(CellWrite(*cell, value, grid.style(*cell), formulas.get(cell)))
    sheets.write(sheet, cells)


def _show_nested(sheets: Sheets, place: Place, calls: Calls) -> None:
    formula = sheets.found.grid(place[0]).formulas[place[1:]]
    # The spreadsheet engine knows only the 1900 calendar.
    texts = [_literal(layout, answer, False) for _, layout, answer in calls]
    grid = sheets.evaluate(place, substitute(formula.text, [each[0] for each in calls], texts), formula.spill)
    sheets.store(place, [CellWrite(*cell, grid.value(*cell)) for cell in cells_of(sheets.spill(place))])


def _literal(layout: str, answer: Answer, date1904: bool) -> str:
    return literal([[cell.value for cell in row] for row in block(answer, layout)], date1904)


def _live(layout: str, answer: Answer) -> str:
    is_one_value = layout == "value" and answer.status == "ok" and not isinstance(answer.value, tuple)
    return f"({answer.formula[1:]})" if is_one_value and answer.formula and answer.formula_is_live else ""
