"""An edit gathers changes to a book, and saves them by patching the file's own XML.

Loading a workbook into a library and saving it loses whatever the library does not know: shapes,
slicers, queries, stored results. So only the parts that must change are touched, and only where
they must. The book itself goes on showing the file as it was read.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from pathlib import Path
from typing import IO

from pot_engine.errors import PotError
from pot_engine.workbook.book import Book, reading
from pot_engine.workbook.columns import ColumnBuilder
from pot_engine.workbook.formula import SheetFormulas
from pot_engine.workbook.grid import Area, CellValue, CellWrite, Style, has_values
from pot_engine.workbook.limits import MAX_COLUMN
from pot_engine.workbook.reference import is_valid_name, quote_sheet
from pot_engine.workbook.worksheet import Sheet
from pot_engine.workbook.write import structure
from pot_engine.workbook.write.atomic import replace_file
from pot_engine.workbook.write.change import Look
from pot_engine.workbook.write.draft import Draft
from pot_engine.workbook.write.looks import Stylesheet
from pot_engine.workbook.write.pending import Cell, PendingSheet
from pot_engine.workbook.write.splice import SheetSplicer

_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
_WIDEST_COLUMN = 255
_TALLEST_ROW = 409


class Edit:
    def __init__(self, book: Book) -> None:
        if book.xlsx is None:
            raise PotError(
                f"Cannot write into {book.path.name}: only .xlsx and .xlsm can be. Save it as .xlsx."
            )
        self.book = book
        self._xlsx = book.xlsx
        self._tabs = self._xlsx.tabs
        self._parts = dict(self._xlsx.sheet_parts)
        self._pending: dict[str, PendingSheet] = {}
        with reading(book.path):
            self._draft = Draft(self._xlsx.package, self._xlsx.main_part)

    def write(
        self,
        sheet: str,
        cells: Iterable[CellWrite],
        may_overwrite: Iterable[Area] = (),
        *,
        wrap: bool = False,
        top: bool = False,
        fill: str | None = None,
    ) -> None:
        """Write values or formulas, all of them or none. A value of None clears its cell.

        Only cells in `may_overwrite` may hold something already. Replacing an array formula turns
        the rest of its results into plain values. `wrap`, `top` and `fill` (RRGGBB) apply to every cell.
        """
        if fill is not None and not re.fullmatch(r"[0-9A-Fa-f]{6}", fill):
            raise PotError(f"{fill!r} is not a colour. Write it like DDEBF7.")
        self._sheet(sheet).write(list(cells), list(may_overwrite), Look(None, wrap, top, fill))

    def store_results(
        self,
        sheet: str,
        results: Mapping[Cell, CellValue],
        *,
        spills: Mapping[Cell, Area] | None = None,
        styles: Mapping[Cell, Style] | None = None,
        may_overwrite: Iterable[Area] = (),
    ) -> None:
        """Set the stored results of formulas, and keep the formulas. None leaves no result.

        `spills` gives a formula's cell the area that it fills from now on, which makes it an array
        formula. `results` may name any cell of that area. The cells that it gives up are cleared.
        """
        self._sheet(sheet).store_results(results, spills or {}, styles or {}, list(may_overwrite))

    def widen(self, sheet: str, widths: Mapping[int, float]) -> None:
        """Widen those of the columns that were empty and whose width nobody has set. 0 hides one."""
        pending = self._sheet(sheet)
        grid = pending.sheet.grid
        for column, width in widths.items():
            values = (
                grid.values[column - grid.area.left] if grid.area.left <= column <= grid.area.right else ()
            )
            if 1 <= column <= MAX_COLUMN and not pending.sheet.protected and not has_values(values):
                pending.widths[column] = min(max(width, pending.widths.get(column, 0)), _WIDEST_COLUMN)

    def set_height(self, sheet: str, row: int, points: float) -> None:
        """For a row that is written to. Not every viewer fits a row to its wrapped text."""
        self._sheet(sheet).heights[row] = min(points, _TALLEST_ROW)

    def add_sheet(self, name: str, *, column_widths: Iterable[float] = (), freeze_rows: int = 0) -> None:
        """Add a last sheet that prints in landscape, one page wide, with its frozen rows on each page."""
        if not _SHEET_NAME.fullmatch(name):
            raise PotError(f"{name!r} cannot name a sheet. Use up to 31 characters, and none of []:*?/\\.")
        if name.casefold() in map(str.casefold, self._tabs):
            raise PotError(f"{self.book.path.name} has a sheet {name!r} already. Rename that sheet.")
        if any(node.flag("lockStructure") for node in self._xlsx.workbook.all("workbookProtection")):
            raise PotError(f"{self.book.path.name} is protected against new sheets. Unprotect the workbook.")
        with reading(self.book.path):
            self._parts[name] = structure.add_sheet(self._draft, name, freeze_rows)
            if freeze_rows:
                titles = f"{quote_sheet(name)}!$1:${freeze_rows}"
                structure.set_name(
                    self._draft, "_xlnm.Print_Titles", titles, {"localSheetId": len(self._tabs)}
                )
        self._tabs.append(name)
        self._pending[name] = PendingSheet(Sheet(ColumnBuilder().finish(name), SheetFormulas({})))
        self.widen(name, dict(enumerate(column_widths, 1)))

    def set_name(self, name: str, refers_to: str | None, *, hidden: bool = False) -> None:
        """Define a name for the whole workbook as a formula without its `=`. None removes the name."""
        if not is_valid_name(name):
            raise PotError(f"{name!r} cannot be a name. Use letters, digits and _, unlike a cell's address.")
        with reading(self.book.path):
            structure.set_name(self._draft, name, refers_to, {"hidden": 1 if hidden else None})

    def trust_results(self) -> None:
        """Withdraw a script's request to calculate every formula on loading."""
        with reading(self.book.path):
            structure.trust_results(self._draft)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        self._write(file)
        return file.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save atomically. The book's own file is replaced only if it is still as it was read."""
        target, source = Path(path), self.book.path
        in_place = os.path.realpath(target) == os.path.realpath(source)
        # Excel refuses to open a workbook whose extension does not match its kind.
        suffix = source.suffix.lower() if source.suffix.lower() in _WORKBOOK_SUFFIXES else ".xlsx"
        if not in_place and target.suffix.lower() != suffix:
            raise PotError(f"Cannot write {target}: a copy of {source.name} must be named with {suffix}.")
        replace_file(target, self._write, self.book.data if in_place else None)

    def _spelling(self, sheet: str) -> str:
        known = (name for name in self._parts if name.casefold() == sheet.casefold())
        return next(known, None) or self.book.catalog.sheet(sheet)

    def _sheet(self, sheet: str) -> PendingSheet:
        sheet = self._spelling(sheet)
        if sheet not in self._pending:
            with reading(self.book.path):
                self._pending[sheet] = PendingSheet(self._xlsx.sheet(sheet), self._xlsx.pivots(sheet))
        return self._pending[sheet]

    def _write(self, file: IO[bytes]) -> None:
        package, draft = self._xlsx.package, copy(self._draft)
        changed = {
            self._parts[name]: each for name, each in self._pending.items() if each.changes or each.widths
        }
        with reading(self.book.path, "write into"):
            if any(each.drops_formulas for each in changed.values()):
                # Excel calls a file corrupt if this list names a cell without a formula. It makes a new one.
                for part in package.related(draft.main_part, "calcChain"):
                    draft.remove(part)
            styles = (package.related(draft.main_part, "styles") or [structure.add_stylesheet(draft)])[0]
            draft.write(file, self._changed_parts(draft, changed, styles), held=[*changed, styles])

    def _changed_parts(
        self, draft: Draft, changed: Mapping[str, PendingSheet], styles: str
    ) -> Iterator[tuple[str, Iterable[bytes]]]:
        """The styles come last, because splicing the sheets shows which new ones are needed."""
        stylesheet = Stylesheet(draft.read(styles))
        for part, pending in changed.items():
            splicer = SheetSplicer(
                pending.all_changes(), pending.widths, pending.heights, stylesheet, self._xlsx.date1904
            )
            yield part, splicer.splice(draft.blocks(part))
        yield styles, [stylesheet.to_bytes()] if stylesheet.changed else draft.blocks(styles)
