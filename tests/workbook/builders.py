"""Workbooks made from raw XML, for the spellings that no library writes."""

import io
import zipfile
from pathlib import Path

from pot_engine.workbook.book import Book
from pot_engine.workbook.reference import format_cell, parse_area

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"
# Looks: 0 plain, 1 a date, 2 a bold and indented percentage.
STYLES = (
    f'<styleSheet xmlns="{MAIN}"><fonts count="2"><font><sz val="9"/></font><font><b/></font></fonts>'
    '<fills count="1"><fill/></fills><borders count="1"><border/></borders>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0"/><xf numFmtId="14" fontId="0"/>'
    '<xf numFmtId="10" fontId="1"><alignment indent="2"/></xf></cellXfs></styleSheet>'
)


def links(*pairs):
    entries = "".join(
        f'<Relationship Id="rId{n}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(pairs, 1)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{entries}</Relationships>'


def raw_xlsx(rows="", *, head="", tail="", strings="", settings="", after_sheets="", parts=None):
    content = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": links(
            ("worksheet", f"/{SHEET}"),
            ("styles", "styles.xml"),
            ("sharedStrings", "strings.xml"),
            ("calcChain", "calcChain.xml"),
        ),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">{settings}'
        f'<sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets>{after_sheets}</workbook>',
        "xl/styles.xml": STYLES,
        "xl/strings.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        "xl/calcChain.xml": f'<calcChain xmlns="{MAIN}"/>',
        SHEET: f'<worksheet xmlns="{MAIN}">{head}<sheetData>{rows}</sheetData>{tail}</worksheet>',
    }
    return zipped(content | (parts or {}))


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in content.items():
            if data is not None:
                archive.writestr(name, data)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def book_of(data, name="book.xlsx"):
    return Book(Path(name), data)


def raw_book(rows="", **options):
    return book_of(raw_xlsx(rows, **options))


def saved(workbook):
    """An openpyxl workbook as a book."""
    file = io.BytesIO()
    workbook.save(file)
    return book_of(file.getvalue())


def cells(grid):
    return {format_cell(row, column): value for row, column, value in grid.filled()}


def at(address):
    area = parse_area(address)
    return area.top, area.left
