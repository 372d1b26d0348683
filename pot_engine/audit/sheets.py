"""A workbook's sheets as they will be once the answers are in.

Nothing is changed in the file or the live spreadsheet. Writes go into an overlay, so that a later
question reads an earlier one's answer, and `changes` gives the net difference for a host to apply.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from pot_engine.audit.beside import footprints, mark, names_for
from pot_engine.audit.overlay import Cell, overlaid
from pot_engine.audit.stored import as_kept
from pot_engine.workbook.calculate import NOT_CALCULATED, recalculate, settle
from pot_engine.workbook.catalog import Catalog
from pot_engine.workbook.dependence import Reading, reach, read_formula
from pot_engine.workbook.formula import calls_pot_ask
from pot_engine.workbook.grid import (
    Area,
    CellValue,
    CellWrite,
    ExcelTable,
    Formula,
    Grid,
    Style,
)
from pot_engine.workbook.limits import MAX_COLUMN, MAX_ROW
from pot_engine.workbook.reference import Place, cells_of, format_area, format_cell
from pot_engine.workbook.source import Contents, DefinedName, Source


@dataclass(frozen=True)
class Changes:
    """Each mapping but `names` is by sheet. A name that maps to None is removed.

    `writes` are plain cells, already known to be free or ours. `results` are the stored results of
    formulas, with their `styles`, and `spills` the areas that array formulas fill from now on.
    `audit` are new cells of the audit sheet. `is_settled` says that answers are among the results,
    and that no formula is left with a false one, so nothing needs to be calculated on loading.
    """

    writes: Mapping[str, tuple[CellWrite, ...]]
    results: Mapping[str, Mapping[Cell, CellValue]]
    styles: Mapping[str, Mapping[Cell, Style]]
    spills: Mapping[str, Mapping[Cell, Area]]
    names: Mapping[str, DefinedName | None]
    audit: tuple[CellWrite, ...]
    is_settled: bool

    def __bool__(self) -> bool:
        return any((self.writes, self.results, self.spills, self.names, self.audit))


class Sheets:
    """A `Source` over `found`, the workbook as it was. `title` names it in messages."""

    def __init__(self, found: Source, title: str) -> None:
        self.found = found
        self.catalog = Catalog(self, title)
        self.names: dict[str, DefinedName | None] = {}
        self.audit: list[CellWrite] = []
        self._title = title
        self._settled: dict[str, Grid] = {}
        self._grids: dict[str, Grid] = {}
        self._values: defaultdict[str, dict[Cell, CellValue]] = defaultdict(dict)
        self._styles: defaultdict[str, dict[Cell, Style]] = defaultdict(dict)
        self._spills: dict[str, dict[Cell, Area]] = {}
        self._writes: defaultdict[str, dict[Cell, CellWrite]] = defaultdict(dict)
        self._changed: dict[Place, CellValue] = {}
        self._found_areas: dict[str, dict[Cell, Area]] = {}
        self._has_answers = False

    @property
    def contents(self) -> Contents:
        return self.found.contents

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]:
        return self.found.tables(sheet)

    def unsettled(self, sheet: str) -> frozenset[Cell]:
        formulas = self.found.grid(sheet).formulas
        return frozenset(cell for cell in formulas if self._value(sheet, cell) == NOT_CALCULATED)

    def grid(self, sheet: str) -> Grid:
        if sheet not in self._grids:
            self._grids[sheet] = overlaid(self._base(sheet), self._values[sheet], self._styles[sheet])
        return self._grids[sheet]

    @cached_property
    def certain_readings(self) -> dict[Place, Reading]:
        """What each formula of the workbook reads, as far as its text says."""
        return {place: replace(each, anywhere=False) for place, each in self._readings.items()}

    @cached_property
    def _readings(self) -> dict[Place, Reading]:
        return {
            (sheet, *cell): read_formula(self.catalog, (sheet, *cell), formula)
            for sheet in self.contents.sheets
            for cell, formula in self.found.grid(sheet).formulas.items()
        }

    def spill(self, place: Place) -> Area:
        """The cells that a formula with a call fills now."""
        return self._areas(place[0])[place[1:]]

    def found_spill(self, place: Place) -> Area:
        return self._footprints(place[0])[place[1:]]

    def obstacle(self, sheet: str, area: Area, own: Area | None) -> str:
        """What keeps `area` from being written, apart from the cells that are our `own`."""
        grid = self.found.grid(sheet)
        if area.bottom > MAX_ROW or area.right > MAX_COLUMN:
            return "the sheet ends there"
        wanted = [cell for cell in cells_of(area) if not (own and own.contains(*cell))]
        if not wanted:
            return ""
        zones = [(merge, "are merged cells") for merge in grid.merges]
        zones += [(table.area, f"is the Table {table.name}") for table in grid.tables]
        zones += [(each, "holds a formula's results") for each in self._areas(sheet).values() if each != own]
        for zone, what in zones:
            if zone.overlaps(area) and any(zone.contains(*cell) for cell in wanted):
                return f"{format_area(zone)} {what}"
        taken = (cell for cell in wanted if cell in grid.formulas or self._value(sheet, cell) is not None)
        return next((f"{format_cell(*cell)} is not empty" for cell in taken), "")

    def write(self, sheet: str, cells: Iterable[CellWrite]) -> None:
        """Plain cells, in place of whatever is there."""
        for each in cells:
            self._writes[sheet][each.row, each.column] = each
            self._set(sheet, each)

    def store(self, place: Place, cells: Iterable[CellWrite], spill: Area | None = None) -> None:
        """The results of the formula at `place`, which may fill another area from now on."""
        self._has_answers = True
        sheet, own = place[0], place[1:]
        given_up = [cell for cell in cells_of(self.spill(place)) if spill and not spill.contains(*cell)]
        for each in [*(CellWrite(*cell, None) for cell in given_up), *cells]:
            if (each.row, each.column) == own or self._is_array(place):
                self._set(sheet, each)
            else:
                self.write(sheet, [each])
        if spill:
            self._areas(sheet)[own] = spill

    def recalculate(self) -> list[Place]:
        """Bring the formulas up to date with what was written. Gives every cell that has changed.

        A formula whose text does not say what it reads, such as an `OFFSET` or a data table, may have
        nothing to do with the answers. Unless other formulas read them, it keeps its result if in doubt.
        """
        changed, self._changed = self._changed, {}
        certain = reach(self.certain_readings, changed) - changed.keys() if changed else set()
        had_values = any(self._base(place[0]).value(*place[1:]) is not None for place in changed)
        if certain or (had_values and any(each.anywhere for each in self._readings.values())):
            feeds_formulas = any(not calls_pot_ask(self._readings[place].text) for place in certain)
            for (sheet, row, column), value in recalculate(self.catalog, changed).items():
                in_doubt = value == NOT_CALCULATED or _is_close(value, self._value(sheet, (row, column)))
                if in_doubt and not feeds_formulas and (sheet, row, column) not in certain:
                    continue
                if (row, column) not in self._writes[sheet]:
                    self._set(sheet, CellWrite(row, column, value))
        followed, self._changed = self._changed, {}
        return [*changed, *followed]

    def evaluate(self, place: Place, text: str, spill: Area | None = None) -> Grid:
        """The sheet as it would be with the formula `text` at `place`."""
        return settle(Catalog(_WithFormula(self, place, Formula(text, spill)), self._title), place[0])

    def changes(self) -> Changes:
        sheets = self.contents.sheets if self._has_answers else list(self._values)
        spills = {sheet: self._resized(sheet) for sheet in sheets}
        results = {sheet: self._results(sheet, spills[sheet].values()) for sheet in sheets}
        writes = {
            sheet: tuple(filter(partial(self._is_news, sheet), self._writes[sheet].values()))
            for sheet in sheets
        }
        marks = names_for(self.contents, self._marks()) if self._has_answers else {}
        return Changes(
            {sheet: cells for sheet, cells in writes.items() if cells},
            {sheet: cells for sheet, cells in results.items() if cells},
            self._styles,
            {sheet: areas for sheet, areas in spills.items() if areas},
            self._new_names() | marks,
            tuple(self.audit),
            self._has_answers,
        )

    def _new_names(self) -> dict[str, DefinedName | None]:
        found = {each.name.casefold(): each for each in self.contents.names if each.sheet is None}
        return {name: each for name, each in self.names.items() if each != found.get(name.casefold())}

    def _is_news(self, sheet: str, write: CellWrite) -> bool:
        grid, cell = self.found.grid(sheet), (write.row, write.column)
        is_same = as_kept(write.value) == as_kept(grid.value(*cell)) and not (write.style or write.formula)
        return not is_same or cell in grid.formulas

    def _marks(self) -> Iterator[str]:
        for sheet in self.contents.sheets:
            for cell, area in self._areas(sheet).items():
                if (
                    area != Area(*cell, *cell)
                    and not self._is_array((sheet, *cell))
                    and cell not in self._writes[sheet]
                ):
                    yield mark(area, self.grid(sheet).value)

    def _resized(self, sheet: str) -> dict[Cell, Area]:
        formulas = self.found.grid(sheet).formulas
        areas = self._areas(sheet).items()
        return {
            cell: area
            for cell, area in areas
            if formulas[cell].spill not in (None, area) and cell not in self._writes[sheet]
        }

    def _results(self, sheet: str, resized: Iterable[Area]) -> dict[Cell, CellValue]:
        grid = self.found.grid(sheet)
        spilled = {cell for area in self._areas(sheet).values() for cell in cells_of(area)}
        anew = {cell for area in resized for cell in cells_of(area)}
        unsettled = self.found.unsettled(sheet) if self._has_answers else ()
        results = {}
        for cell in sorted({*self._values[sheet], *unsettled} - self._writes[sheet].keys()):
            value = self._value(sheet, cell)
            value = None if value == NOT_CALCULATED else value
            is_new = cell in anew or as_kept(value) != as_kept(grid.value(*cell))
            if is_new and (cell in spilled or cell in grid.formulas):
                results[cell] = value
        return results

    def _is_array(self, place: Place) -> bool:
        return self.found.grid(place[0]).formulas[place[1:]].spill is not None

    def _footprints(self, sheet: str) -> dict[Cell, Area]:
        if sheet not in self._found_areas:
            arrays = {
                cell: each.spill for cell, each in self.found.grid(sheet).formulas.items() if each.spill
            }
            self._found_areas[sheet] = arrays | footprints(self.found, sheet)
        return self._found_areas[sheet]

    def _areas(self, sheet: str) -> dict[Cell, Area]:
        """What each array formula, and each formula with a call, fills now."""
        if sheet not in self._spills:
            self._spills[sheet] = dict(self._footprints(sheet))
        return self._spills[sheet]

    def _base(self, sheet: str) -> Grid:
        if sheet not in self._settled:
            grid, unsettled = self.found.grid(sheet), self.found.unsettled(sheet)
            # Most often only answers lack results, and a spreadsheet engine cannot give those.
            if all(calls_pot_ask(grid.formulas[cell].text) for cell in unsettled):
                self._settled[sheet] = overlaid(grid, dict.fromkeys(unsettled, NOT_CALCULATED), {})
            else:
                self._settled[sheet] = settle(Catalog(self.found, self._title), sheet)
        return self._settled[sheet]

    def _value(self, sheet: str, cell: Cell) -> CellValue:
        values = self._values[sheet]
        return values[cell] if cell in values else self._base(sheet).value(*cell)

    def _set(self, sheet: str, write: CellWrite) -> None:
        cell = write.row, write.column
        if as_kept(write.value) != as_kept(self._value(sheet, cell)):
            self._changed[sheet, *cell] = write.value
        self._values[sheet][cell] = write.value
        if write.style:
            self._styles[sheet][cell] = write.style
        self._grids.pop(sheet, None)


def _is_close(one: CellValue, other: CellValue) -> bool:
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return abs(one - other) <= abs(one) * Decimal("1e-9")
    return one == other


@dataclass(frozen=True)
class _WithFormula:
    sheets: Sheets
    place: Place
    formula: Formula

    @property
    def contents(self) -> Contents:
        return self.sheets.contents

    def tables(self, sheet: str) -> tuple[ExcelTable, ...]:
        return self.sheets.tables(sheet)

    def unsettled(self, sheet: str) -> frozenset[Cell]:
        return self.sheets.unsettled(sheet) | ({self.place[1:]} if sheet == self.place[0] else set())

    def grid(self, sheet: str) -> Grid:
        grid = self.sheets.grid(sheet)
        if sheet != self.place[0]:
            return grid
        return replace(grid, formulas={**grid.formulas, self.place[1:]: self.formula})
