from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from pot_engine.errors import PotError
from pot_engine.workbook.formula import calls_pot_ask, shift
from pot_engine.workbook.grid import Area
from pot_engine.workbook.reference import format_area, parse_area, quote_sheet, split_sheet
from pot_engine.workbook.values import is_date_format
from tests.workbook.builders import saved


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("A1:D36", Area(1, 1, 36, 4)),
        ("$aa$2", Area(2, 27, 2, 27)),
        ("D36:A1", Area(1, 1, 36, 4)),
        ("B:$C", Area(1, 2, 1_048_576, 3)),
        ("3:4", Area(3, 1, 4, 16_384)),
    ],
)
def test_areas(text, area):
    assert parse_area(text) == area
    assert parse_area(format_area(area)) == area


@pytest.mark.parametrize("text", ["", "A", "7", "A0", "XFE1", "A1048577", "A1:B", "A1:", "A1:B2:C3", "A1,B2"])
def test_bad_areas(text):
    with pytest.raises(PotError, match="not a range"):
        parse_area(text)


def test_sheets_are_quoted_only_where_a_formula_needs_it():
    names = ["Data", "P&L", "Q1", "2024", "Bob's", "R1C1"]
    assert list(map(quote_sheet, names)) == ["Data", "'P&L'", "'Q1'", "'2024'", "'Bob''s'", "'R1C1'"]
    assert split_sheet("P&L 2024!A1") == ("P&L 2024", "A1")
    assert split_sheet("Sales[Wow!]") == (None, "Sales[Wow!]")


@given(st.text(min_size=1))
def test_any_quoted_sheet_splits_again(name):
    assert split_sheet(f"{quote_sheet(name)}!A1:B2") == (name, "A1:B2")


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ('LOG10(A1)&"A1"&1E5', 'LOG10(B3)&"A1"&1E5'),
        ("SUM('Q1'!A:A,Jan:Dec!Z1,2:3)", "SUM('Q1'!B:B,Jan:Dec!AA3,4:5)"),
        ("Sales[[Q1]:[Q2]]*Rate_A1*TAX2024X", "Sales[[Q1]:[Q2]]*Rate_A1*TAX2024X"),
        ("IF(A1,#N/A,#DIV/0!)+A1:INDEX(B1:B9,2)", "IF(B3,#N/A,#DIV/0!)+B3:INDEX(C3:C11,2)"),
    ],
)
def test_copying_a_formula_moves_only_its_relative_references(formula, moved):
    assert shift(formula, 2, 1) == moved


@pytest.mark.parametrize(
    "call", ["pot_ask", "[1]!POT_ASK", "[2]!Module.POT_ASK", "_xludf.POT_ASK", "ORG.X.POTASK"]
)
def test_spellings_of_the_add_in_call(call):
    assert calls_pot_ask(f'1+{call}(A1:B2,"q")')
    assert not calls_pot_ask(f'"{call}("&SPOT_ASK(1)')


def test_date_formats():
    dates = ["mmm", "d-mmm-yy", "[$-409]mmmm\\ yyyy;@", '"FY"yy', "yyyy-mm-dd hh:mm:ss.000"]
    numbers = [
        "General",
        "h:mm AM/PM",
        "[h]:mm",
        '0.0"m"',
        "[Red]0",
        "0.0\\d",
        "#,##0 DM",
        "[$MYR] 0",
        "0.00E+00",
    ]
    assert [each for each in dates + numbers if is_date_format(each)] == dates


PIECES = [
    *"AZ19$:!'[]#@, ",
    "XFD",
    "1048577",
    "0",
    "Data",
    "Sales",
    "Amount",
    "#All",
    "Block",
    "²",
    "٣",
    "9" * 5000,
]


@settings(max_examples=400)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_is_located_on_the_sheet_or_refused(named_book, text):
    with suppress(PotError):
        sheet, area = named_book.locate(text, at=("Data", 2, 3))
        assert sheet == "Data"
        assert 1 <= area.top <= area.bottom <= 1_048_576 and 1 <= area.left <= area.right <= 16_384


@pytest.fixture(scope="module")
def named_book():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title = "Data"
    for row in (["Item", "Amount"], ["Rent", 5]):
        sheet.append(row)
    sheet.add_table(Table(displayName="Sales", ref="A1:B2"))
    workbook.defined_names["Block"] = DefinedName("Block", attr_text="Data!$A$1")
    return saved(workbook)
