"""Writes the bare workbook that ironcalc computes in: values and chosen formulas, nothing else."""

from __future__ import annotations

import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pot_engine.workbook.dependence import Reading
from pot_engine.workbook.formula import StoredFormula
from pot_engine.workbook.grid import CellValue, Grid
from pot_engine.workbook.markup import element
from pot_engine.workbook.reference import Place, format_cell
from pot_engine.workbook.values import escape
from pot_engine.workbook.write.change import formula_xml, value_xml
from pot_engine.workbook.write.draft import template

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_plain_copy(
    path: Path, grids: Sequence[Grid], formulas: Mapping[Place, Reading], changed: Mapping[Place, CellValue]
) -> None:
    strings: dict[str, int] = {}
    sheets = links = ""
    with zipfile.ZipFile(path, "w") as archive:
        for number, grid in enumerate(grids, 1):
            part, link = f"worksheets/sheet{number}.xml", f"rId{number}"
            archive.writestr(f"xl/{part}", _sheet(grid, formulas, changed, strings))
            sheets += element("sheet", {"name": grid.sheet, "sheetId": number, "r:id": link})
            links += element("Relationship", {"Id": link, "Type": f"{_LINKS}/worksheet", "Target": part})
        texts = "".join(f'<si><t xml:space="preserve">{escape(text)}</t></si>' for text in strings)
        archive.writestr("xl/sharedStrings.xml", element("sst", {"xmlns": _MAIN}, texts))
        archive.writestr("xl/styles.xml", template("styles", namespace=_MAIN))
        archive.writestr("xl/_rels/workbook.xml.rels", template("relationships", links=links))
        archive.writestr(
            "xl/workbook.xml",
            template("plain-workbook", namespace=_MAIN, relationships=_LINKS, sheets=sheets),
        )


def _sheet(
    grid: Grid, formulas: Mapping[Place, Reading], changed: Mapping[Place, CellValue], strings: dict[str, int]
) -> str:
    rows: defaultdict[int, dict[int, str]] = defaultdict(dict)

    def put(row: int, column: int, value: CellValue, formula: str = "") -> None:
        if isinstance(value, str):
            cell_type, xml = "s", f"<v>{strings.setdefault(value, len(strings))}</v>"
        else:
            stored_type, xml = value_xml(value, "", computed=True, date1904=False)
            cell_type = stored_type or "n"
        cell = f'<c r="{format_cell(row, column)}" t="{cell_type}">{formula}{xml}</c>'
        rows[row][column] = cell if formula or xml else ""

    for row, column, value in grid.filled():
        put(row, column, value)
    for (sheet, row, column), value in changed.items():
        if sheet == grid.sheet:
            put(row, column, value)
    for place, reading in formulas.items():
        if place[0] == grid.sheet:
            for _, row, column in reading.filled(place):
                put(row, column, None)
            put(*place[1:], None, formula_xml(StoredFormula(reading.text, area=reading.spill), ""))
    data = "".join(
        f'<row r="{row}">{"".join(cells[column] for column in sorted(cells))}</row>'
        for row, cells in sorted(rows.items())
    )
    return element("worksheet", {"xmlns": _MAIN}, element("sheetData", {}, data))
