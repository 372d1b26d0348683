import subprocess
import sys
import tracemalloc
from datetime import date, datetime, time, timedelta
from decimal import Decimal as D

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from pot_engine.errors import PotError
from pot_engine.workbook.book import open_book
from pot_engine.workbook.cells import CellTypes
from pot_engine.workbook.grid import PLAIN, Area, CellError, Formula, Style, has_values
from pot_engine.workbook.reference import format_area
from pot_engine.workbook.values import from_double, from_doubles, unescape
from pot_engine.workbook.worksheet import read_sheet
from tests.workbook.builders import MAIN, SHEET, cells, raw_book, raw_xlsx, saved


def test_each_kind_of_cell():
    grid = raw_book(
        '<row r="2"><c r="B2"><v>0.30000000000000004</v></c><c s="1"><v>45292</v></c>'
        '<c s="1"><v>45292.75</v></c>'
        '<c t="s"><v>0</v></c><c t="b"><v>1</v></c><c t="e"><v>#REF!</v></c>'
        '<c t="d"><v>2024-02-29T00:00:00Z</v></c>'
        '<c t="inlineStr"><is><t> a_x000D_&amp;</t></is></c>'
        '<c s="2"><v>1.5E-2</v></c><c s="2"/></row>'
        '<row hidden="1"><c><v>1E+20</v></c></row>',
        strings="<si><r><t>Net </t></r><r><t>sales</t></r><rPh><t>hint</t></rPh></si>",
        head='<dimension ref="A1"/><cols><col min="3" max="4" hidden="true"/></cols>',
        tail='<mergeCells><mergeCell ref="A3:B3"/></mergeCells>',
    ).grid("DATA")
    assert cells(grid) == {
        "B2": D("0.3"),
        "C2": date(2024, 1, 1),
        "D2": datetime(2024, 1, 1, 18),
        "E2": "Net sales",
        "F2": True,
        "G2": CellError("#REF!"),
        "H2": date(2024, 2, 29),
        "I2": " a\r&",
        "J2": D("0.015"),
        "A3": D(10**20),
    }
    assert grid.area == Area(2, 1, 3, 10)
    assert grid.style(2, 10) == Style("0.00%", bold=True, indent=2)
    assert (grid.hidden_rows, grid.hidden_columns, grid.merges) == ({3}, {3, 4}, (Area(3, 1, 3, 2),))


def test_the_1904_calendar():
    book = raw_book('<row><c s="1"><v>43830</v></c></row>', settings='<workbookPr date1904="1"/>')
    assert cells(book.grid()) == {"A1": date(2024, 1, 1)}


def test_shared_and_array_formulas():
    grid = raw_book(
        '<row><c><f t="shared" si="0" ref="A1:A2">C1*$D$1</f><v>1</v></c>'
        '<c><f t="array" ref="B1:B2">C1:C2</f><v>3</v></c></row>'
        '<row><c><f t="shared" si="0"/><v>2</v></c><c><v>4</v></c></row>'
    ).grid()
    assert dict(grid.formulas) == {
        (1, 1): Formula("C1*$D$1"),
        (2, 1): Formula("C2*$D$1"),
        (1, 2): Formula("C1:C2", Area(1, 2, 2, 2)),
    }


def test_a_sheet_in_utf16_with_prefixes():
    row = '<x:row><x:c t="str"><x:v>é</x:v></x:c></x:row>'
    xml = f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{row}</x:sheetData></x:worksheet>'
    assert cells(raw_book(parts={SHEET: xml.encode("utf-16")}).grid()) == {"A1": "é"}


def test_a_cell_in_the_far_corner_takes_little_memory():
    book = raw_book('<row><c><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>')
    tracemalloc.start()
    grid = book.grid()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cells(grid) == {"A1": 1, "XFD1048576": 2}
    assert (grid.value(1_048_576, 16_384), list(grid.values[0][:2]), grid.style(5, 5)) == (
        2,
        [1, None],
        PLAIN,
    )
    assert [index for index, column in enumerate(grid.values) if has_values(column[1:])] == [16_383]
    assert peak < 20 * 2**20


CELL_SPELLINGS = [
    "",
    '<c r="{}"/>',
    '<c r="{}" s="2"/>',
    '<c r="{}"><v>1.10</v></c>',
    '<c r="{}" s="1"><v>45000</v></c>',
    '<c r="{}" t="s"><v>0</v></c>',
    '<c r="{}" t="e"><v>#N/A</v></c>',
    '<c r="{}" t="inlineStr"><is><t xml:space="preserve"> R&amp;D &#233;</t></is></c>',
    '<c r="{}" t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c>',
    '<c r="{}"><f>A1&gt;1/2</f><v /></c>',
    '<c r="{}" t="str"><f>""</f><v/></c>',
    '<c r="{}" t="str"><f aca="false">""</f><v></v></c>',
    '<c r="{}"><f t="shared" si="0"/><v>2</v></c>',
    '<c r="{}"><f ca="1"/><v>2</v></c>',
    '<c s="2" r="{}"><v>3</v></c>',
    '<!-- <c r="{}"><v>9</v></c></row> -->',
]


@given(
    st.lists(st.tuples(st.integers(1, 2), st.booleans(), *[st.sampled_from(CELL_SPELLINGS)] * 2), max_size=12)
)
def test_the_row_shortcut_reads_what_the_parser_reads(specs):
    rows, number = [f'<worksheet xmlns="{MAIN}"><sheetData><row r="1"><c r="A1"/><c r="B1"/></row>'], 1
    for gap, hidden, first, second in specs:
        number += gap
        content = first.format(f"A{number}") + second.format(f"B{number}")
        rows.append(f'<row r="{number}" hidden="{str(hidden).lower()}">{content}</row>')
    blocks = [row.encode() for row in [*rows, "</sheetData></worksheet>"]]
    types = CellTypes(["text"], [PLAIN, Style("yyyy"), Style("0%")], False)
    assert read_sheet("S", blocks, types) == read_sheet("S", [b"".join(blocks)], types)


def test_a_long_ledger():
    count = 4000
    grid = raw_book(
        "".join(
            f'<row r="{n}"><c r="A{n}" t="s"><v>{n - 1}</v></c><c r="C{n}"><v>{n / 100:.17g}</v></c></row>'
            for n in range(1, count + 1)
        ),
        strings="".join(f"<si><t>R&amp;D {n}</t></si>" for n in range(count)),
    ).grid()
    assert grid.values == [
        [f"R&D {n}" for n in range(count)],
        [None] * count,
        [D(n + 1) / 100 for n in range(count)],
    ]


def as_openpyxl_reads(value):
    if isinstance(value, CellError):
        return value.code
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    return pytest.approx(float(value), rel=1e-14) if isinstance(value, D) else value


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_files_saved_by_excel_read_as_in_openpyxl(excel_files):
    compared = 0
    for file in excel_files:
        if file.name.startswith("strict"):  # openpyxl cannot read these.
            assert open_book(file).grid().area == Area(1, 1, 76, 18)
            continue
        book = open_book(file)
        values, formulas = (
            openpyxl.load_workbook(file, read_only=True, data_only=only) for only in (True, False)
        )
        assert list(book.sheets) == [sheet.title for sheet in values.worksheets]
        for name in book.sheets:
            grid = book.xlsx.grid(name)
            theirs = {
                (c.row, c.column): c for row in values[name].rows for c in row if c.value not in (None, "")
            }
            assert {(row, column) for row, column, value in grid.filled() if value != ""} == theirs.keys()
            for place, cell in theirs.items():
                expected = unescape(cell.value) if isinstance(cell.value, str) else cell.value
                if not isinstance(expected, time | timedelta):
                    assert as_openpyxl_reads(grid.value(*place)) == expected, (file.name, name, place)
                assert grid.style(*place).bold == bool(cell.font.b)
                assert grid.style(*place).indent == cell.alignment.indent
                if cell.style_array.numFmtId >= 164:
                    assert grid.style(*place).number_format == (cell.number_format or "General")
            for cell in (c for row in formulas[name].rows for c in row if c.data_type == "f"):
                if isinstance(cell.value, str) and cell.value != "=":
                    assert "=" + grid.formulas[cell.row, cell.column].text == cell.value
            compared += len(theirs)
    assert compared > 10_000


@pytest.fixture(scope="module")
def named():
    workbook = openpyxl.Workbook()
    workbook.active.title = "Cover"
    sheet = workbook.create_sheet("P&L")
    for row in [["Item", "Q1", "Cost [net]"], ["a", 1, 2], ["b", 3, 4], ["Total", 4, 6]]:
        sheet.append(row)
    sheet.add_table(Table(displayName="Sales", ref="A1:C4", totalsRowCount=1))
    workbook.create_sheet("Old").sheet_state = "hidden"
    workbook.active = 1
    for name, text in {"Block": "'P&L'!$A$1:$B$2", "Alias": "Block", "Gone": "#REF!", "Loop": "Loop"}.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=text)
    workbook["Cover"].defined_names["Block"] = DefinedName("Block", attr_text="Cover!$Z$9")
    return saved(workbook)


def test_contents(named):
    assert (named.sheets, named.hidden_sheets, named.active_sheet) == (
        ("Cover", "P&L", "Old"),
        {"Old"},
        "P&L",
    )
    assert {name.sheet for name in named.names if name.name == "Block"} == {None, "Cover"}


@pytest.mark.parametrize(
    ("text", "sheet", "found"),
    [
        ("A1:B2", None, "P&L!A1:B2"),
        ("A1", "cover", "Cover!A1"),
        ("'p&l'!B:C", "Cover", "P&L!B1:C4"),
        ("2:3", None, "P&L!A2:C3"),
        ("alias", None, "P&L!A1:B2"),
        ("Block", "Cover", "Cover!Z9"),
        ("sales", "Cover", "P&L!A1:C4"),
        ("Sales[]", None, "P&L!A2:C3"),
        ("Sales[Q1]", None, "P&L!B2:B3"),
        ("Sales[[Q1]:[Cost '[net']]]", None, "P&L!B2:C3"),
        ("Sales[[#Headers],[#Data],[Item]]", None, "P&L!A1:A3"),
        ("Sales[#Totals]", None, "P&L!A4:C4"),
    ],
)
def test_locate(named, text, sheet, found):
    sheet, area = named.locate(text, sheet)
    assert f"{sheet}!{format_area(area)}" == found


def test_this_row_needs_the_formula_cell(named):
    assert named.locate("[@Q1]", at=("P&L", 3, 3)) == ("P&L", Area(3, 2, 3, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Nope!A1", "no sheet 'Nope'. Its sheets are 'Cover', 'P&L', 'Old'"),
        ("Nope", "not a range, a name or a Table.*Sales, Block"),
        ("Gone", "stands for '#REF!'"),
        ("Loop", "not for one range"),
        ("Sales[Q9]", "no column 'Q9'"),
        ("Sales[[Item],[Q1]]", "not one range"),
        ("Sales[@Q1]", "This Row"),
    ],
)
def test_what_cannot_be_located(named, text, message):
    with pytest.raises(PotError, match=message):
        named.locate(text)


def test_reading_loads_no_heavy_library(tmp_path):
    (tmp_path / "é ü.xlsx").write_bytes(raw_xlsx("<row><c><v>1</v></c></row>"))
    script = (
        "import sys; from pot_engine.workbook import book, memory; book.open_book(sys.argv[1]).grid();"
        "print(*{'openpyxl', 'pandas', 'numpy', 'ironcalc', 'xlrd'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "é ü.xlsx"]).strip() == b""


@given(st.lists(st.floats() | st.floats(-1e9, 1e9) | st.just(-0.0), min_size=1))
def test_numbers_read_at_once_are_spelt_as_those_read_singly(numbers):
    at_once = from_doubles(list(map(repr, numbers)), {})
    assert at_once is None or repr(at_once) == repr(list(map(from_double, numbers)))
    assert at_once or not all(abs(number) <= 1e9 for number in numbers)
