"""`pot ask --write`: one answer, written into its workbook as a block."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pot_engine.api.desk import Desk
from pot_engine.api.saving import save, sheets_of
from pot_engine.api.sources import Selection
from pot_engine.audit.blocks import address, write_block
from pot_engine.errors import PotError
from pot_engine.explain.block import LAYOUTS
from pot_engine.solve.solution import Solution
from pot_engine.workbook.book import Book
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import Area
from pot_engine.workbook.limits import MAX_ROW
from pot_engine.workbook.reference import column_letters, format_area, match_area, quote_sheet, split_sheet


@dataclass(frozen=True)
class Target:
    file: Path
    cell: str
    layout: str
    out: Path

    @classmethod
    def of(cls, file: Path | None, cell: str, layout: str | None, out: Path | None, in_place: bool) -> Target:
        if file is None:
            raise PotError("--write needs a workbook. Name one before the question.")
        if (out is None) != in_place:
            raise PotError("Say where to save: either --out FILE or --in-place.")
        if (layout or "row") not in LAYOUTS:
            raise PotError(f'"{layout}" is not a layout. Use row, steps or value.')
        return cls(file, cell, layout or "row", out or file)


def ask_and_write(
    desk: Desk, target: Target, question: str, selection: Selection, program: str | None
) -> tuple[Solution, str]:
    """The answer and its cell. Unless the cell names a sheet, it is on that of the table."""
    book = desk.shelf.book(target.file)
    Edit(book)  # Refuses a file that cannot be written before a model is paid.
    sheet, area = book.locate(target.cell, selection.sheet)
    if (area.top, area.left) != (area.bottom, area.right) and not target.cell.lower().startswith(
        "pot_answer_"
    ):
        raise PotError(f"{target.cell} is several cells. Give the one to start from, such as F2.")
    is_bare = split_sheet(target.cell)[0] is None and match_area(target.cell) is not None
    solution = desk.solve(target.file, question, selection, program, home="" if is_bare else sheet)
    place = (solution.inputs.sheet or sheet, area.top, area.left)
    sheets = sheets_of(book)
    ranges = (
        [_formula(book, text, selection.sheet) for text in selection.ranges] if solution.inputs.places else []
    )
    write_block(sheets, place, solution, target.layout, ranges or None)
    sheets.recalculate()
    changes = sheets.changes()
    save(book, changes, target.out)
    desk.auditor.note(solution, os.path.realpath(target.out), address(*place))
    return solution, address(*place)


def _formula(book: Book, text: str, sheet: str | None) -> str:
    """A range as a defined name holds it. Tables, names and whole columns stay so, and grow as they do."""
    name, area = book.catalog.locate(text, sheet)
    bare = split_sheet(text.strip().removeprefix("="))[1]
    if not match_area(bare) and "[" not in bare and book.catalog.table(f"{bare}[#All]"):
        return f"{bare}[#All]"
    if (defined := book.catalog.name(bare, name)) and defined.sheet is None:
        return defined.name
    return f"{quote_sheet(name)}!{_absolute(area)}"


def _absolute(area: Area) -> str:
    if (area.top, area.bottom) == (1, MAX_ROW):
        return f"${column_letters(area.left)}:${column_letters(area.right)}"
    return format_area(area, absolute=True)
