"""Computes formulas whose stored results are missing or stale, with ironcalc in a subprocess.

ironcalc gets a plain copy of the workbook. Only the formulas to compute are formulas there; every
other cell is its stored value. Whatever ironcalc cannot be trusted with becomes `NOT_CALCULATED`,
and so does all that depends on it, because `IFERROR` or `COUNT` would hide the gap in a number.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pot_engine.workbook.catalog import Catalog
from pot_engine.workbook.dependence import Reading, reach, read_formula
from pot_engine.workbook.formula import calls_pot_ask
from pot_engine.workbook.grid import CellError, CellValue, Grid, SparseColumn
from pot_engine.workbook.limits import CALCULATE_SECONDS, MAX_CALCULATED_CELLS
from pot_engine.workbook.reference import Place
from pot_engine.workbook.values import from_double, from_serial, is_date_format

NOT_CALCULATED = CellError("#UNCALCULATED (open the workbook in Excel and save it)")

_EXCEL_ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#N/A"}
# These look at more than values, and the plain copy has nothing else.
_INTROSPECTIVE = {
    "TABLE",
    "CELL",
    "INFO",
    "GETPIVOTDATA",
    "_XLFN.ISFORMULA",
    "_XLFN.FORMULATEXT",
    "_XLFN.ANCHORARRAY",
}
# These would give a figure that nobody has seen, and another one next time.
_RANDOM = {"RAND", "RANDBETWEEN", "_XLFN.RANDARRAY"}
# These choose the size of their own result, and the plain copy gives each array a fixed one.
_SELF_SIZING = re.compile(
    r"_XLFN\.(_XLWS\.FILTER|UNIQUE|SEQUENCE|TAKE|DROP|EXPAND|TEXTSPLIT|TO(COL|ROW)|WRAP)"
)
# These skip hidden rows, and each other.
_SUBTOTALS = {"SUBTOTAL", "AGGREGATE", "_XLFN.AGGREGATE"}


def dependents(catalog: Catalog, changed: Iterable[Place]) -> set[Place]:
    """The formula cells, on any sheet, whose results depend on the changed cells."""
    source = catalog.source
    readings = {
        (sheet, *cell): read_formula(catalog, (sheet, *cell), formula)
        for sheet in source.contents.sheets
        for cell, formula in source.grid(sheet).formulas.items()
    }
    return reach(readings, changed)


def recalculate(catalog: Catalog, changed: Mapping[Place, CellValue]) -> dict[Place, CellValue]:
    """The new result of each cell that depends on the changed ones."""
    return _compute(catalog, dependents(catalog, changed) - changed.keys(), changed)


def settle(catalog: Catalog, sheet: str) -> Grid:
    """The sheet's grid, with a computed result wherever the file has none to trust."""
    grid = catalog.source.grid(sheet)
    results = _compute(catalog, {(sheet, *cell) for cell in catalog.source.unsettled(sheet)}, {})
    by_column: defaultdict[int, dict[int, CellValue]] = defaultdict(dict)
    for (_, row, column), value in results.items():
        by_column[column - grid.area.left][row - grid.area.top] = value
    columns = list(grid.values)
    for index, cells in by_column.items():
        old = columns[index]
        if isinstance(old, SparseColumn):
            columns[index] = replace(old, cells={**old.cells, **cells})
        else:
            columns[index] = [cells.get(position, value) for position, value in enumerate(old)]
    return replace(grid, values=columns)


def _compute(
    catalog: Catalog, wanted: set[Place], changed: Mapping[Place, CellValue]
) -> dict[Place, CellValue]:
    readings, grids = _gather(catalog, wanted, changed)
    failed = {place for place, reading in readings.items() if not _computable(reading, grids)}
    live = {place: reading for place, reading in readings.items() if place not in failed}
    cells = [cell for place, reading in live.items() for cell in reading.filled(place)]
    calls = sorted({call for reading in live.values() for call in reading.calls})
    reply = _run_ironcalc(list(grids.values()), live, changed, cells, calls) if live else None
    values: dict[Place, CellValue] = {}
    if reply is not None:
        values = {
            cell: _value(raw, cell, grids[cell[0]]) for cell, raw in zip(cells, reply["values"], strict=True)
        }
        unknown = set(reply["unknown"])
        failed |= {place for place, reading in live.items() if reading.calls & unknown}
    gaps = [cell for place in failed for cell in readings[place].filled(place)]
    gaps += [cell for cell, value in {**values, **changed}.items() if value == NOT_CALCULATED]
    failed |= reach(live, gaps)
    return {
        cell: NOT_CALCULATED if place in failed else values.get(cell, NOT_CALCULATED)
        for place in wanted
        for cell in readings[place].filled(place)
        if cell not in changed
    }


def _gather(
    catalog: Catalog, wanted: set[Place], changed: Mapping[Place, CellValue]
) -> tuple[dict[Place, Reading], dict[str, Grid]]:
    """The formulas to compute and the sheets that they read, which bring their own unsettled formulas."""
    source = catalog.source
    readings: dict[Place, Reading] = {}
    grids: dict[str, Grid] = {}
    subtotalled: set[str] = set()
    waiting = list(wanted)
    while waiting:
        place = waiting.pop()
        if place in readings or place in changed:
            continue
        reading = readings[place] = read_formula(catalog, place, source.grid(place[0]).formulas[place[1:]])
        sheets = set(source.contents.sheets) if reading.anywhere else {place[0], *dict(reading.areas)}
        for sheet in sheets - grids.keys():
            grids[sheet] = source.grid(sheet)
            waiting += [(sheet, *cell) for cell in source.unsettled(sheet)]
        for sheet in sheets - subtotalled if reading.calls & _SUBTOTALS else ():
            subtotalled.add(sheet)
            formulas = grids[sheet].formulas.items()
            waiting += [
                (sheet, *cell) for cell, each in formulas if any(name in each.text for name in _SUBTOTALS)
            ]
    return readings, {sheet: grids[sheet] for sheet in source.contents.sheets if sheet in grids}


def _computable(reading: Reading, grids: Mapping[str, Grid]) -> bool:
    if reading.foreign or not reading.text or calls_pot_ask(reading.text):
        return False
    if reading.calls & (_INTROSPECTIVE | _RANDOM):
        return False
    if spill := reading.spill:
        single = (spill.top, spill.left) == (spill.bottom, spill.right)
        if (_SELF_SIZING.match if single else _SELF_SIZING.search)(reading.text.upper()):
            return False
    return not reading.calls & _SUBTOTALS or not any(
        area.top <= row <= area.bottom for sheet, area in reading.areas for row in grids[sheet].hidden_rows
    )


def _run_ironcalc(
    grids: list[Grid],
    formulas: Mapping[Place, Reading],
    changed: Mapping[Place, CellValue],
    cells: list[Place],
    calls: list[str],
) -> Any:
    """The worker's reply, or None if it failed or ran out of time or memory."""
    import tempfile

    from pot_engine.workbook.write.plain import write_plain_copy

    if len(cells) > MAX_CALCULATED_CELLS:
        return None
    numbers = {grid.sheet: number for number, grid in enumerate(grids)}
    with tempfile.TemporaryDirectory(prefix="pot-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "plain.xlsx")
        request = {
            "path": str(path),
            "cells": [(numbers[each[0]], *each[1:]) for each in cells],
            "calls": calls,
            "seconds": CALCULATE_SECONDS + 1,
        }
        try:
            write_plain_copy(path, grids, formulas, changed)
            done = subprocess.run(
                [sys.executable, "-P", str(Path(__file__).with_name("calculate_worker.py"))],
                input=json.dumps(request).encode(),
                capture_output=True,
                timeout=CALCULATE_SECONDS,
                check=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (subprocess.SubprocessError, OSError):
            return None
    return json.loads(done.stdout.splitlines()[-1])


def _value(raw: Any, place: Place, grid: Grid) -> CellValue:
    if isinstance(raw, dict):
        return CellError(raw["error"]) if raw["error"] in _EXCEL_ERRORS else NOT_CALCULATED
    if isinstance(raw, bool | str):
        return raw
    if raw is None:
        return NOT_CALCULATED
    # ironcalc knows only the 1900 calendar, so the plain copy holds its dates in that one.
    return (
        from_serial(raw, False) if is_date_format(grid.style(*place[1:]).number_format) else from_double(raw)
    )
