"""A ledger of any length, stored as Excel stores one: shared strings, serial dates and number formats.

A library writes the workbook around a single row, and the rows are then streamed into it, because
no library writes a million rows in less than a minute.
"""

import io
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import xlsxwriter

HEADERS = (
    "Entry",
    "Date",
    "Account",
    "Category",
    "Department",
    "Vendor",
    "Region",
    "Quantity",
    "Tax",
    "Amount",
)
CATEGORIES = ("Freight", "Rent", "Travel", "Software", "Utilities", "Insurance", "Advertising", "Repairs")
DEPARTMENTS = ("Finance", "Legal", "Operations", "Engineering", "Support", "Procurement")
REGIONS = ("North", "South", "East", "West")
VENDORS = tuple(
    f"{first}{second} {kind}"
    for first in ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Willow")
    for second in ("field", "ford", "gate", "hill", "mere", "stone", "vale", "wood")
    for kind in ("Ltd", "Inc", "Group", "Partners", "Supply")
)
MONTHS = tuple(f"{date(2025, month, 1):%B %Y}" for month in range(1, 13))

_NEW_YEAR = date(2025, 1, 1)
_NEW_YEAR_SERIAL = 45_658
_FIXED_STRINGS = (*HEADERS, *CATEGORIES, *DEPARTMENTS, *REGIONS, *VENDORS)
_SHEET, _STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
_ROW = '<row r="{0}" spans="1:10" x14ac:dyDescent="0.25">{1}</row>'
_CELLS = (
    '<c r="A{0}" t="s"><v>{1}</v></c><c r="B{0}" s="2"><v>{2}</v></c><c r="C{0}"><v>{3}</v></c>'
    '<c r="D{0}" t="s"><v>{4}</v></c><c r="E{0}" t="s"><v>{5}</v></c><c r="F{0}" t="s"><v>{6}</v></c>'
    '<c r="G{0}" t="s"><v>{7}</v></c><c r="H{0}"><v>{8}</v></c>'
    '<c r="I{0}" s="3"><v>{9:.17g}</v></c><c r="J{0}" s="3"><v>{10:.17g}</v></c>'
)

# The cents spent, by (category, department, month).
Totals = Counter[tuple[str, str, str]]


def write_ledger(path: Path, rows: int) -> Totals:
    """Each row has an entry number of its own, so the shared strings grow with the ledger."""
    totals: Totals = Counter()
    streamed = {_SHEET: _sheet, _STRINGS: _strings}
    with _template() as template, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in template.namelist():
            text = template.read(name).decode()
            with io.TextIOWrapper(book.open(name, "w"), "utf-8", newline="") as part:
                part.writelines(streamed[name](text, rows, totals) if name in streamed else [text])
    return totals


def total(totals: Totals, *wanted: str) -> Decimal:
    return Decimal(sum(cents for key, cents in totals.items() if set(wanted) <= set(key))) / 100


def _template() -> zipfile.ZipFile:
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Ledger")
        sheet.write_row(0, 0, HEADERS, book.add_format({"bold": True}))
        sheet.write(1, 0, 0, book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write(1, 1, 0, book.add_format({"num_format": '"$"#,##0.00'}))
    return zipfile.ZipFile(data)


def _strings(template: str, rows: int, _: Totals) -> Iterator[str]:
    yield re.sub(r' (?:count|uniqueCount)="\d+"', "", template.partition("<si>")[0])
    yield from (f"<si><t>{text}</t></si>" for text in _FIXED_STRINGS)
    yield from (f"<si><t>JE-{number:07}</t></si>" for number in range(1, rows + 1))
    yield "</sst>"


def _sheet(template: str, rows: int, totals: Totals) -> Iterator[str]:
    head, _, rest = template.partition('<row r="2"')
    namespace = 'xmlns:x14ac="http://schemas.microsoft.com/office/spreadsheetml/2009/9/ac"'
    yield head.replace("<worksheet", f"<worksheet {namespace}").replace('"A1:J2"', f'"A1:J{rows + 1}"')
    chance, index = random.Random(0), {text: number for number, text in enumerate(_FIXED_STRINGS)}
    months = [MONTHS[(_NEW_YEAR + timedelta(day)).month - 1] for day in range(365)]
    for number in range(rows):
        day, cents = number * 365 // rows, int(chance.lognormvariate(10.5, 1.2)) + 1
        texts = [chance.choice(each) for each in (CATEGORIES, DEPARTMENTS, VENDORS, REGIONS)]
        totals[texts[0], texts[1], months[day]] += cents
        cells = _CELLS.format(
            number + 2,
            len(_FIXED_STRINGS) + number,
            _NEW_YEAR_SERIAL + day,
            6000 + 10 * index[texts[0]],
            *(index[text] for text in texts),
            1 + cents % 40,
            cents * 2 // 25 / 100,
            cents / 100,
        )
        yield _ROW.format(number + 2, cells)
    yield rest.partition("</row>")[2]
