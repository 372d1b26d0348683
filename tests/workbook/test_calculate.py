from datetime import date
from decimal import Decimal as D

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from pot_engine.workbook import calculate
from pot_engine.workbook.book import open_book
from pot_engine.workbook.calculate import NOT_CALCULATED
from pot_engine.workbook.grid import CellError
from tests.workbook.builders import cells, raw_book, saved

ON_LOAD = '<calcPr fullCalcOnLoad="1"/>'


def model(*formulas):
    workbook = openpyxl.Workbook()
    for formula in formulas:
        workbook.active.append([formula])
    data = workbook.create_sheet("My data")
    for row in [["Item", "Amount"], ["a", 10], ["b", "=B2*2"], ["Total", "=SUBTOTAL(9,B2:B3)"], ["hid", 1]]:
        data.append(row)
    data.row_dimensions[5].hidden = True
    data.add_table(Table(displayName="Sales", ref="A1:B3"))
    workbook.defined_names["Rate"] = DefinedName("Rate", attr_text="0.1+0.1")
    return saved(workbook)


def test_formulas_without_results_are_computed():
    expected = {
        "=SUM(Sales[Amount])*Rate": D(6),
        "='My data'!A2&\"!\"": "a!",
        "=A1>5": True,
        "=1/0": CellError("#DIV/0!"),
        "=SUBTOTAL(9,'My data'!B2:B4)": D(30),
        "=A1-6": D(0),
        '=_xlfn.XLOOKUP("b",Sales[Item],Sales[Amount])': D(20),
    }
    assert model(*expected).grid().values[0] == list(expected.values())


def test_what_cannot_be_computed_never_becomes_a_number():
    formulas = [
        "=IFERROR(NOSUCHFUNCTION(1),0)",
        "=IFERROR([1]Other!A1,0)",
        '=POT_ASK(B1:B2,"total")',
        "=COUNT(A3)",
        "=IFERROR(A4,0)",
        "=A6+1",
        "=IFERROR(A6,0)",
        "=SUBTOTAL(9,'My data'!B2:B5)",
        "=RAND()",
    ]
    assert model(*formulas, "=1+1").grid().values[0] == [NOT_CALCULATED] * len(formulas) + [2]


@pytest.mark.parametrize("options", [{"after_sheets": ON_LOAD}, {"parts": {"xl/calcChain.xml": None}}])
def test_a_scripts_false_zero_is_computed(options):
    rows = '<row><c><v>4</v></c><c><f>A1*2</f><v>0</v></c><c><f>POT_ASK(A1,"q")</f><v>0</v></c></row>'
    assert cells(raw_book(rows, **options).grid()) == {"A1": 4, "B1": 8, "C1": NOT_CALCULATED}


def test_excels_own_zero_is_trusted():
    assert cells(raw_book("<row><c><f>NOSUCHFUNCTION()</f><v>0</v></c></row>").grid()) == {"A1": 0}


def test_a_stored_answer_is_an_input():
    rows = '<row><c><f>[1]!POT_ASK(D1,"q")</f><v>7</v></c><c><f>A1*2</f><v>0</v></c></row>'
    assert cells(raw_book(rows, after_sheets=ON_LOAD).grid()) == {"A1": 7, "B1": 14}


def test_dates_in_the_1904_calendar():
    rows = '<row><c s="1"><v>43830</v></c><c s="1"><f>EOMONTH(A1,1)</f></c><c><f>YEAR(A1)</f></c></row>'
    grid = raw_book(rows, settings='<workbookPr date1904="1"/>').grid()
    assert (grid.value(1, 2), grid.value(1, 3)) == (date(2024, 2, 29), 2024)


def test_arrays_fill_their_area_and_plain_formulas_do_not_spill():
    rows = (
        '<row><c><v>1</v></c><c><f t="array" ref="B1:B2">A1:A2*3</f></c></row>'
        '<row><c><v>2</v></c><c r="C2"><f>A1:A2*5</f></c></row>'
    )
    found = cells(raw_book(rows).grid())
    assert found.pop("C2") in (10, NOT_CALCULATED)
    assert found == {"A1": 1, "A2": 2, "B1": 3, "B2": 6}


def test_running_out_of_time(monkeypatch):
    monkeypatch.setattr(calculate, "CALCULATE_SECONDS", 0)
    assert model("=1+1").grid().value(1, 1) == NOT_CALCULATED


def test_dependents_and_their_new_results():
    book = model("=SUM(Sales[Amount])", "=A1+1", "='My data'!A2", '=INDIRECT("A1")', '=POT_ASK(A1:A2,"q")')
    expected = {
        ("My data", 3, 2): 2,
        ("My data", 4, 2): 3,
        ("Sheet", 1, 1): 3,
        ("Sheet", 2, 1): 4,
        ("Sheet", 4, 1): NOT_CALCULATED,
        ("Sheet", 5, 1): NOT_CALCULATED,
    }
    assert calculate.dependents(book.catalog, [("My data", 2, 2)]) == expected.keys()
    assert calculate.recalculate(book.catalog, {("My data", 2, 2): D(1)}) == expected


def test_a_real_model_computes_to_excels_results(shared):
    book = open_book(shared / "workbooks" / "Wazobia_Global_Ltd_ADV_FM_Final.xlsx")
    grids = [book.grid(sheet) for sheet in book.sheets]
    inputs = {
        (grid.sheet, row, column): value
        for grid in grids
        for row, column, value in grid.filled()
        if (row, column) not in grid.formulas
    }
    results = calculate.recalculate(book.catalog, inputs)
    assert len(results) > 700
    for (sheet, row, column), value in results.items():
        stored = book.grid(sheet).value(row, column)
        assert value == (
            pytest.approx(stored, rel=D("1e-9"), abs=D("1e-6")) if isinstance(stored, D) else stored
        )
