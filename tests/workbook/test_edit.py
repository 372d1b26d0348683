import io
from datetime import date, datetime
from decimal import Decimal as D

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pot_engine.errors import PotError
from pot_engine.workbook.book import open_book
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import Area, CellError, CellWrite, Formula, Style
from pot_engine.workbook.reference import parse_area, quote_sheet
from tests.workbook.builders import MAIN, SHEET, at, book_of, cells, links, raw_book, unzipped


def writes(**values):
    return [CellWrite(*at(address), value) for address, value in values.items()]


def result(edit):
    return book_of(edit.to_bytes())


def sheet_xml(edit):
    return unzipped(edit.to_bytes())[SHEET].decode()


def test_values_come_back_as_they_were_written():
    values = {
        "A1": "=1+1",
        "C1": D("-0.125"),
        "A2": True,
        "C2": date(2024, 2, 29),
        "A4": datetime(2024, 1, 1, 9, 30),
        "B9": CellError("#N/A"),
    }
    edit = Edit(
        raw_book(
            '<row r="2" spans="2:2"><c r="B2"><v>5</v></c></row><row r="5"/>', head='<dimension ref="B2"/>'
        )
    )
    edit.write("data", writes(**values))
    grid = result(edit).grid()
    assert cells(grid) == values | {"B2": 5}
    assert not grid.formulas
    assert '<dimension ref="A1:C9"/>' in sheet_xml(edit)
    assert "spans" not in sheet_xml(edit)


@given(st.text(min_size=1) | st.sampled_from(["_x0041_", " a\r\nb ", "</t>&amp;", "\0"]))
def test_any_text_stays_that_text(text):
    edit = Edit(raw_book())
    edit.write("Data", writes(A1=text))
    assert cells(result(edit).grid()) == {"A1": text}


def test_prefixes_and_cells_without_addresses():
    rows = "<x:row><x:c><x:v>1</x:v></x:c><x:c/><x:c><x:v>3</x:v></x:c></x:row>"
    rows += "<x:row><x:c><x:v>4</x:v></x:c></x:row>"
    xml = f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    edit = Edit(raw_book(parts={SHEET: xml, "xl/styles.xml": None}))
    edit.write("Data", writes(B1=D(2), A3=date(2024, 1, 1)))
    assert cells(result(edit).grid()) == {"A1": 1, "B1": 2, "C1": 3, "A2": 4, "A3": date(2024, 1, 1)}
    assert "<c " not in sheet_xml(edit)


def test_a_long_sheet_is_spliced_in_order():
    rows = "".join(f'<row r="{n}"><c r="A{n}"><v>{n}</v></c></row>' for n in range(2, 20_000, 2))
    edit = Edit(raw_book(rows))
    added = {f"B{n}": D(n) for n in range(1, 21_000, 333)}
    edit.write("Data", writes(**added))
    assert cells(result(edit).grid()) == {f"A{n}": n for n in range(2, 20_000, 2)} | added


OBSTACLES = {
    "rows": '<row><c><v>1</v></c><c t="str"><f>""</f><v></v></c>'
    '<c><f t="array" ref="C1:C2">A1</f><v>1</v></c>'
    '<c><f t="dataTable" ref="D1:D2" r1="A1"/><v>1</v></c></row>',
    "tail": '<mergeCells><mergeCell ref="E1:E2"/></mergeCells>',
    "parts": {
        "xl/worksheets/_rels/sheet1.xml.rels": links(("table", "t.xml"), ("pivotTable", "p.xml")),
        "xl/worksheets/t.xml": '<table displayName="Sales" ref="F1:F2"/>',
        "xl/worksheets/p.xml": '<pivotTableDefinition><location ref="G1:G2"/></pivotTableDefinition>',
    },
}


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (CellWrite(1, 1, None), "Data!A1 is not empty"),
        (CellWrite(1, 2, "x"), "B1 is not empty"),
        (CellWrite(2, 3, "x"), "C2 is part of the results of an array formula"),
        (CellWrite(2, 4, "x"), "data table"),
        (CellWrite(2, 5, "x"), r"merged cells \(E1:E2\)"),
        (CellWrite(2, 6, "x"), "the Table Sales"),
        (CellWrite(2, 7, "x"), "PivotTable"),
        (CellWrite(1_048_577, 1, "x"), "beyond the edge"),
        (CellWrite(1, 0, "x"), "beyond the edge"),
        (CellWrite(9, 1, "x" * 32_768), "32,767 characters"),
        (CellWrite(9, 1, D("1e400")), "so large a number"),
    ],
)
def test_a_refused_write_changes_nothing(cell, message):
    book = raw_book(**OBSTACLES)
    edit = Edit(book)
    with pytest.raises(PotError, match=message):
        edit.write("Data", [CellWrite(8, 8, "fine"), cell], [parse_area("C2:G2")])
    assert unzipped(edit.to_bytes()) == unzipped(book.data)


def test_protection():
    edit = Edit(
        raw_book(tail='<sheetProtection sheet="1"/>', settings='<workbookProtection lockStructure="1"/>')
    )
    with pytest.raises(PotError, match="protected sheet"):
        edit.write("Data", writes(A1="x"))
    with pytest.raises(PotError, match="protected against new sheets"):
        edit.add_sheet("Audit")


def test_a_later_write_sees_an_earlier_one():
    edit = Edit(raw_book("<row><c><v>1</v></c></row>"))
    edit.write("Data", writes(A1=None, B1="first"), [parse_area("A1")])
    edit.write("Data", writes(A1="free now"))
    with pytest.raises(PotError, match="B1 is not empty"):
        edit.write("Data", writes(B1="second"))
    assert cells(result(edit).grid()) == {"A1": "free now", "B1": "first"}


def test_replacing_the_first_of_shared_formulas_keeps_the_others():
    rows = '<row><c><f t="shared" si="0" ref="A1:A3">B1*2</f><v>1</v></c></row>'
    edit = Edit(raw_book(rows + '<row><c><f t="shared" si="0"/><v>2</v></c></row>' * 2))
    edit.store_results("Data", {(3, 1): D(9)})
    edit.write("Data", writes(A1=D(7)), [parse_area("A1")])
    grid = result(edit).grid()
    assert cells(grid) == {"A1": 7, "A2": 2, "A3": 9}
    assert dict(grid.formulas) == {(2, 1): Formula("B2*2"), (3, 1): Formula("B3*2")}
    assert not any(
        "calcChain" in name or b"calcChain" in data for name, data in unzipped(edit.to_bytes()).items()
    )


ANSWER = (
    '<row><c cm="1"><f t="array" ref="A1:C1">[1]!POT_ASK(F1,"q")</f><v>1</v></c>'
    "<c><v>2</v></c><c><v>3</v></c></row>"
)


def test_storing_results_resizes_an_array():
    edit = Edit(raw_book(ANSWER + '<row r="3"><c><v>8</v></c></row>'))
    with pytest.raises(PotError, match="A3 is not empty"):
        edit.store_results("Data", {}, spills={(1, 1): parse_area("A1:B3")})
    with pytest.raises(PotError, match="A3 holds no formula"):
        edit.store_results("Data", {(3, 1): D(1)})
    edit.store_results(
        "Data", {(1, 1): D(5), (1, 2): "=five", (2, 2): True}, spills={(1, 1): parse_area("A1:B2")}
    )
    grid = result(edit).grid()
    assert cells(grid) == {"A1": 5, "B1": "=five", "B2": True, "A3": 8}
    assert dict(grid.formulas) == {(1, 1): Formula('[1]!POT_ASK(F1,"q")', Area(1, 1, 2, 2))}
    assert 'cm="1"' in sheet_xml(edit)
    assert b"fullCalcOnLoad" not in unzipped(edit.to_bytes())["xl/workbook.xml"]


def test_freezing_an_array():
    edit = Edit(raw_book(ANSWER))
    edit.write("Data", [CellWrite(1, 1, D(5), formula="B1+C1")], [parse_area("A1:C1")])
    grid = result(edit).grid()
    assert (cells(grid), dict(grid.formulas)) == ({"A1": 5, "B1": 2, "C1": 3}, {(1, 1): Formula("B1+C1")})
    assert "cm=" not in sheet_xml(edit)


def test_a_cleared_result_is_computed_afresh():
    edit = Edit(raw_book("<row><c><f>1+1</f><v>99</v></c></row>"))
    edit.store_results("Data", {(1, 1): None})
    assert cells(result(edit).grid()) == {"A1": 2}


def test_only_empty_columns_of_default_width_are_widened():
    head = '<cols><col min="2" max="2" width="4" customWidth="1"/>'
    head += '<col min="3" max="5" width="9" style="2"/></cols>'
    edit = Edit(raw_book("<row><c><v>1</v></c></row>", head=head))
    edit.widen("Data", {1: 30, 2: 30, 4: 30})
    edit.write("Data", writes(D1=D("0.5")))
    assert (
        '<cols><col min="2" max="2" width="4" customWidth="1"/><col min="3" max="3" width="9" style="2"/>'
        '<col min="4" max="4" width="30" style="2" customWidth="1"/>'
        '<col min="5" max="5" width="9" style="2"/></cols>'
    ) in sheet_xml(edit)
    assert result(edit).grid().style(1, 4).number_format == "0.00%"


def annotate(book):
    """Write a block beside the first sheet's cells, as an answer is written."""
    edit, sheet = Edit(book), book.sheets[0]
    area = Area(2, 200, 2, 201)
    block = [
        CellWrite(2, 200, D("0.125"), Style('0.0%" up"', bold=True)),
        CellWrite(2, 201, "=A1", Style(indent=1)),
    ]
    edit.write(sheet, block, [area], wrap=True, top=True, fill="DDEBF7")
    edit.widen(sheet, {201: 40})
    edit.set_name("answer_1", f"{quote_sheet(sheet)}!$GR$2:$GS$2")
    return edit


def test_looks_names_and_new_sheets_as_openpyxl_sees_them():
    file = io.BytesIO()
    openpyxl.Workbook().save(file)
    edit = annotate(book_of(file.getvalue()))
    edit.add_sheet("Q&A log", column_widths=[12, 50], freeze_rows=1)
    edit.write("q&a log", writes(A1="When"))
    workbook = openpyxl.load_workbook(io.BytesIO(edit.to_bytes()))
    cell, log = workbook["Sheet"].cell(2, 200), workbook["Q&A log"]
    assert (cell.number_format, cell.font.b, cell.font.name) == ('0.0%" up"', True, "Calibri")
    assert (cell.alignment.wrap_text, cell.alignment.vertical, cell.fill.fgColor.rgb) == (
        True,
        "top",
        "FFDDEBF7",
    )
    assert workbook.defined_names["answer_1"].attr_text == "Sheet!$GR$2:$GS$2"
    assert (log["A1"].value, log.freeze_panes, log.column_dimensions["B"].width) == ("When", "A2", 50)
    assert (log.page_setup.orientation, log.print_title_rows) == ("landscape", "$1:$1")


def test_removing_a_name():
    edit = Edit(result(annotate(raw_book())))
    edit.set_name("ANSWER_1", None)
    assert b"definedName" not in unzipped(edit.to_bytes())["xl/workbook.xml"]


@pytest.mark.parametrize("name", ["data", "a/b", "", "x" * 32])
def test_bad_sheet_names(name):
    with pytest.raises(PotError, match="sheet"):
        Edit(raw_book()).add_sheet(name)


def test_files_saved_by_excel_lose_nothing(excel_files):
    for file in excel_files:
        book = open_book(file)
        written = result(annotate(book))
        old, new = unzipped(book.data), unzipped(written.data)
        allowed = {"[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"}
        assert {name for name in old if old[name] != new[name]} <= allowed | {
            book.xlsx.sheet_parts[book.sheets[0]]
        }
        before, after = book.xlsx.grid(book.sheets[0]), written.xlsx.grid(book.sheets[0])
        assert cells(after) == cells(before) | {"GR2": D("0.125"), "GS2": "=A1"}
        assert (after.formulas, after.merges, after.hidden_rows) == (
            before.formulas,
            before.merges,
            before.hidden_rows,
        )
        assert all(
            after.style(row, column) == before.style(row, column) for row, column, _ in before.filled()
        )
        assert set(book.names) < set(written.names)
        assert unzipped(annotate(written).to_bytes()) == new, "the same edit again changes nothing"


def test_libreoffice_opens_each_result_and_keeps_what_was_written(excel_files, libreoffice, tmp_path):
    for file in excel_files:
        edit = annotate(open_book(file))
        edit.add_sheet("PoT Audit", freeze_rows=1)
        edit.write("PoT Audit", writes(A1="=1+1"))
        edit.save(tmp_path / file.name)
    for file in libreoffice([tmp_path / file.name for file in excel_files], "xlsx"):
        book = open_book(file)
        sheet, area = book.locate("answer_1")
        assert book.xlsx.grid(sheet).value(area.top, area.left) == D("0.125"), file.name
        assert cells(book.grid("PoT Audit")) == {"A1": "=1+1"}, file.name
