"""One sheet's unsaved changes, and the rules for what may be changed.

Each request is checked in full, against the sheet as earlier requests left it, before any of it
is taken on. So a refusal leaves no trace.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NoReturn

from pot_engine.errors import PotError
from pot_engine.workbook.formula import StoredFormula
from pot_engine.workbook.grid import Area, CellValue, CellWrite, Style
from pot_engine.workbook.limits import MAX_COLUMN, MAX_FORMULA, MAX_ROW, MAX_TEXT
from pot_engine.workbook.reference import cells_of, format_area, format_cell, quote_sheet
from pot_engine.workbook.worksheet import Sheet
from pot_engine.workbook.write.change import KEEP, UNCHANGED, Change, Keep, Look

Cell = tuple[int, int]

_ELSEWHERE = "Choose an empty place."


class PendingSheet:
    def __init__(self, sheet: Sheet, pivots: Sequence[Area] = ()) -> None:
        self.sheet = sheet
        self.changes: dict[Cell, Change] = {}
        self.widths: dict[int, float] = {}
        self.heights: dict[int, float] = {}
        self._pivots = pivots
        self._arrays = {
            cell: stored.area
            for cell, stored in sheet.formulas.stored.items()
            if stored.area and stored.kind in ("array", "dataTable")
        }

    @property
    def drops_formulas(self) -> bool:
        return any(cell in self.sheet.formulas and not self._formula(cell) for cell in self.changes)

    def write(self, writes: Sequence[CellWrite], may_overwrite: Sequence[Area], look: Look) -> None:
        cells = {(write.row, write.column) for write in writes}
        for write in writes:
            self._check_content((write.row, write.column), write.value, write.formula)
        replaced = {cell for cell in cells if self._formula(cell) and _within(cell, may_overwrite)}
        self._check_free(cells, may_overwrite, replaced)
        for write in writes:
            cell = write.row, write.column
            formula = StoredFormula(write.formula) if write.formula else None
            value = None if write.value == "" and not formula else write.value
            self._arrays.pop(cell, None)
            self._set(cell, Change(value, formula, replace(look, style=write.style)))

    def store_results(
        self,
        results: Mapping[Cell, CellValue],
        spills: Mapping[Cell, Area],
        styles: Mapping[Cell, Style],
        may_overwrite: Sequence[Area],
    ) -> None:
        self._check_spills(spills, may_overwrite)
        arrays = list((self._arrays | dict(spills)).values())
        formulas = {cell for cell in results if self._formula(cell)}
        for cell, value in results.items():
            self._check_content(cell, value, None)
            if cell not in formulas and not _within(cell, arrays):
                self._refuse(cell, "holds no formula, so it has no result to store. Write a value instead.")
        for anchor, area in spills.items():
            self._resize(anchor, area)
        for cell, value in results.items():
            earlier = self.changes.get(cell)
            formula = earlier.formula if earlier and cell in formulas else KEEP
            self._set(cell, Change(value, formula, Look(styles.get(cell))))

    def all_changes(self) -> dict[Cell, Change]:
        """The changes, and its own formula for each cell that shared one which is now replaced."""
        formulas, changes = self.sheet.formulas, dict(self.changes)
        orphaned = {
            stored.group
            for cell, change in changes.items()
            if (stored := formulas.stored.get(cell)) and stored.kind == "shared" and stored.text
            if change.formula is not KEEP
        }
        for cell, stored in formulas.stored.items() if orphaned else ():
            change = changes.get(cell, Change(KEEP, KEEP))
            if stored.kind == "shared" and stored.group in orphaned and change.formula is KEEP:
                changes[cell] = replace(change, formula=StoredFormula(formulas[cell].text))
        return changes

    def _set(self, cell: Cell, change: Change) -> None:
        earlier = self.changes.get(cell)
        if earlier and change.formula is KEEP and earlier.formula is None and cell in self.sheet.formulas:
            change = replace(change, formula=None)
        self.changes[cell] = (
            replace(change, look=earlier.look) if earlier and change.look == UNCHANGED else change
        )

    def _resize(self, anchor: Cell, area: Area) -> None:
        old = self._arrays.get(anchor)
        if old == area or (old is None and (area.bottom, area.right) == anchor):
            return
        formula = StoredFormula(self._formula(anchor), "array", area)
        for cell in {*cells_of(area), *(cells_of(old) if old else ())} - {anchor}:
            if not (old and old.contains(*cell) and area.contains(*cell)):
                self._set(cell, Change(None))
        self._arrays[anchor] = area
        self._set(anchor, Change(self.changes.get(anchor, Change(KEEP)).value, formula))

    def _formula(self, cell: Cell) -> str:
        change = self.changes.get(cell)
        if change and not isinstance(change.formula, Keep):
            return change.formula.text if change.formula else ""
        return self.sheet.formulas[cell].text if cell in self.sheet.formulas else ""

    def _is_empty(self, cell: Cell) -> bool:
        change = self.changes.get(cell)
        value = change.value if change and change.value is not KEEP else self.sheet.grid.value(*cell)
        return value is None and not self._formula(cell)

    def _check_spills(self, spills: Mapping[Cell, Area], may_overwrite: Sequence[Area]) -> None:
        claimed: set[Cell] = set()
        for anchor, area in spills.items():
            self._check_content((area.bottom, area.right), None, None)
            if not self._formula(anchor) or (area.top, area.left) != anchor:
                self._refuse(anchor, f"holds no formula that could fill {format_area(area)}.")
            old = self._arrays.get(anchor, Area(*anchor, *anchor))
            gained = {cell for cell in cells_of(area) if not old.contains(*cell)}
            if gained & claimed:
                self._refuse(min(gained & claimed), "is in the way of two results. Move one of the formulas.")
            self._check_free(gained, may_overwrite, replaced=())
            claimed |= gained

    def _check_free(
        self, cells: set[Cell], may_overwrite: Sequence[Area], replaced: Collection[Cell]
    ) -> None:
        """`replaced` are formulas that the caller owns. One of them may sit in a merge or a Table."""
        if not cells:
            return
        if self.sheet.protected:
            self._refuse(min(cells), "is on a protected sheet. Unprotect the sheet, or choose another.")
        rows, columns = zip(*cells, strict=True)
        bounds = Area(min(rows), min(columns), max(rows), max(columns))
        for area, what, open_to_owner in self._obstacles(replaced):
            for cell in sorted(cells) if area.overlaps(bounds) else ():
                if area.contains(*cell) and not (open_to_owner and cell in replaced):
                    self._refuse(cell, f"is part of {what} ({format_area(area)}). {_ELSEWHERE}")
        for cell in sorted(cells):
            if not self._is_empty(cell) and not _within(cell, may_overwrite):
                self._refuse(cell, f"is not empty, and would be overwritten. {_ELSEWHERE}")

    def _obstacles(self, replaced: Collection[Cell]) -> Iterator[tuple[Area, str, bool]]:
        yield from ((area, "merged cells", True) for area in self.sheet.grid.merges)
        yield from ((table.area, f"the Table {table.name}", True) for table in self.sheet.grid.tables)
        yield from ((area, "a PivotTable", False) for area in self._pivots)
        for anchor, area in self._arrays.items():
            stored = self.sheet.formulas.stored.get(anchor)
            if stored and stored.kind == "dataTable":
                yield area, "a what-if data table", False
            elif anchor not in replaced:
                yield area, "the results of an array formula", False

    def _check_content(self, cell: Cell, value: CellValue, formula: str | None) -> None:
        if not (1 <= cell[0] <= MAX_ROW and 1 <= cell[1] <= MAX_COLUMN):
            raise PotError(
                f"Row {cell[0]:,}, column {cell[1]:,} is beyond the edge of {self.sheet.grid.sheet!r}. "
                "Choose a place with more room."
            )
        if isinstance(value, str) and len(value.encode("utf-16-le", "surrogatepass")) > 2 * MAX_TEXT:
            self._refuse(cell, f"cannot hold over {MAX_TEXT:,} characters. Shorten the text.")
        if isinstance(value, Decimal) and not (value.is_finite() and math.isfinite(value)):
            self._refuse(cell, "cannot hold so large a number. Ask for it in a larger unit.")
        if formula and len(formula) > MAX_FORMULA:
            self._refuse(cell, f"cannot hold a formula of over {MAX_FORMULA:,} characters. Write its value.")

    def _refuse(self, cell: Cell, reason: str) -> NoReturn:
        raise PotError(f"{quote_sheet(self.sheet.grid.sheet)}!{format_cell(*cell)} {reason}")


def _within(cell: Cell, areas: Sequence[Area]) -> bool:
    return any(area.contains(*cell) for area in areas)
