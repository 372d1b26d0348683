"""Which cells are a `POT_ASK` formula's own.

An array formula says so itself. A plain formula stays plain, because LibreOffice works out every array
formula on loading, and without the add-in would show `#NAME?`. The rest of its answer then stands in plain
cells beside it. A hidden name lists a mark for each such group: its size and a hash of its values.
A mark says nothing of position, so it holds wherever the cells are moved, until someone edits one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from pot_engine.audit.names import global_names, read_text, spell_text
from pot_engine.audit.overlay import Cell
from pot_engine.audit.record import require_version
from pot_engine.audit.stored import as_kept, digest
from pot_engine.workbook.formula import SheetFormulas, calls_pot_ask
from pot_engine.workbook.grid import Area, CellValue, Formula, Grid
from pot_engine.workbook.reference import cells_of
from pot_engine.workbook.source import Contents, DefinedName, Source

MARKS_VERSION = 1

_NAME = "PoT_Beside"
_MARK = re.compile(r"\b(\d{1,5})x(\d{1,2}):[0-9a-f]{16}")
# LibreOffice saves these constants as formulas.
_CONSTANTS = ("#N/A", "NA()", "TRUE()", "FALSE()")


def asking_cells(grid: Grid) -> dict[Cell, Formula]:
    formulas = grid.formulas
    # Spelling out each of a million shared formulas is slow, and their stored texts tell if it is needed.
    stored = formulas.stored if isinstance(formulas, SheetFormulas) else formulas
    if not any(calls_pot_ask(each.text) for each in stored.values()):
        return {}
    return {cell: formula for cell, formula in formulas.items() if calls_pot_ask(formula.text)}


def footprints(source: Source, sheet: str) -> dict[Cell, Area]:
    """The cells that each formula with a call fills, its own among them."""
    grid = source.grid(sheet)
    formulas = asking_cells(grid)
    text = read_text(global_names(source.contents), _NAME) if formulas else ""
    if version := re.match(r"\d{1,6}", text):
        require_version(int(version[0]), MARKS_VERSION, f"The name {_NAME}_1")
    marks = {match[0]: (int(match[1]), int(match[2])) for match in _MARK.finditer(text)}
    sizes = sorted(set(marks.values()), reverse=True)

    def marked(row: int, column: int) -> Area:
        for height, width in sizes:
            area = Area(row, column, row + height - 1, column + width - 1)
            fits = area.bottom <= grid.area.bottom and area.right <= grid.area.right + 2
            if fits and mark(area, grid.value) in marks and not has_formulas(grid, [*cells_of(area)][1:]):
                return area
        return Area(row, column, row, column)

    return {cell: formula.spill or marked(*cell) for cell, formula in formulas.items()}


def mark(area: Area, value: Callable[[int, int], CellValue]) -> str:
    beside = [as_kept(value(*cell)) for cell in cells_of(area)][1:]
    return f"{area.bottom - area.top + 1}x{area.right - area.left + 1}:{digest(*beside)[:16]}"


def names_for(contents: Contents, marks: Iterable[str]) -> dict[str, DefinedName | None]:
    """The names to change so that they list these marks."""
    names, listed = global_names(contents), sorted(set(marks))
    text = " ".join([str(MARKS_VERSION), *listed]) if listed else ""
    return {} if text == read_text(names, _NAME) else spell_text(names, _NAME, text)


def has_formulas(grid: Grid, cells: Iterable[Cell]) -> bool:
    return any(grid.formulas[cell].text not in _CONSTANTS for cell in cells if cell in grid.formulas)
