from datetime import date, datetime
from decimal import Decimal as D

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Alignment, Font
from openpyxl.workbook.defined_name import DefinedName

from pot_engine.errors import PotError
from pot_engine.workbook.book import open_book
from pot_engine.workbook.edit import Edit
from pot_engine.workbook.grid import Area, CellError
from pot_engine.workbook.memory import grid_from_frame, grid_from_rows
from tests.workbook.builders import book_of, zipped


def rows_of(grid):
    return [list(row) for row in zip(*grid.values, strict=True)]


def csv_rows(text, encoding="utf-8"):
    return rows_of(book_of(text.encode(encoding), "ledger.csv").grid())


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "mac_roman", "cp850"]
)
def test_separators_and_encodings(separator, encoding):
    text = 'Title\r\nItem~Amount\r\n  Café Müller~"1,200.50"\r\n"Two\nlines"~007\r\n'.replace("~", separator)
    expected = [["Title", None], ["Item", "Amount"], ["  Café Müller", "1,200.50"], ["Two\nlines", "007"]]
    assert csv_rows(text, encoding) == expected


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        (
            "Acme, Inc.\nSales, net\nEUR, audited\nItem;2024\nRent, office;1.200,50",
            ["Rent, office", "1.200,50"],
        ),
        ("Item,Tags,Amount\nRent,a;b;c;d,5\nFuel,e;f;g;h,6", ["Fuel", "e;f;g;h", "6"]),
        ("Amount\n1,5\n2,25", ["2,25"]),
        ("sep=;\na;b,c,d", ["a", "b,c,d"]),
        ('Code, Name\n="007", "Smith, J"', ["007", "Smith, J"]),
        ('Item,Amount\r"Big" pipe 12",5\r', ['Big pipe 12"', "5"]),
        ("Currency,USD\nScale,1\nItem,2023,2024\nSales,100,200", ["Sales", "100", "200"]),
    ],
)
def test_awkward_text(text, last_row):
    assert csv_rows(text)[-1] == last_row


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('Item,Amount\n"Rent,5\n"Fuel",6\n', "quote in row 2"),
        ('Item,Amount\nRent,5\n"Fuel,6', "quote in row 3"),
        ("Item,Amount\nSales,1,200\nCosts,3,400", "row 2 has 3 cells"),
        ("Item,Amount\nRent,5\nSmith, J,6\nFuel,7", "row 3 has 3 cells"),
        ("Item,Amount\nRe\0nt,5", "line 2 holds the character"),
    ],
)
def test_text_that_would_be_misread_is_refused(text, message):
    with pytest.raises(PotError, match=message):
        csv_rows(text)


def test_text_cannot_be_written_into():
    with pytest.raises(PotError, match=r"Save it as \.xlsx"):
        Edit(book_of(b"a,b\n1,2", "ledger.csv"))


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_older_and_open_formats_keep_what_matters(suffix, libreoffice, tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in [["Title"], ["Margin", 0.125], ["Day", date(2024, 2, 29)], ["Broken", "=1/0"]]:
        sheet.append(row)
    sheet.merge_cells("A1:B1")
    sheet["B2"].number_format, sheet["B2"].font = "0.0%", Font(bold=True)
    sheet["B2"].alignment = Alignment(horizontal="left", indent=1)
    sheet.row_dimensions[3].hidden = True
    workbook.defined_names["Block"] = DefinedName("Block", attr_text="Sheet!$A$2:$B$3")
    workbook.save(tmp_path / "book.xlsx")
    book = open_book(libreoffice([tmp_path / "book.xlsx"], suffix)[0])
    grid = book.grid()
    assert grid.values[1] == [None, D("0.125"), date(2024, 2, 29), CellError("#DIV/0!")]
    assert (grid.style(2, 2).number_format, grid.style(2, 2).bold, grid.style(2, 2).indent) == (
        "0.0%",
        True,
        1,
    )
    assert (grid.merges, grid.hidden_rows) == ((Area(1, 1, 1, 2),), {3})
    assert book.locate("Block") == ("Sheet", Area(2, 1, 3, 2))
    assert book.xlsx is None


def test_ods_without_libreoffice(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: None)
    data = zipped(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    )
    with pytest.raises(PotError, match=r"need LibreOffice.*\.xlsx"):
        book_of(data, "book.ods")


def test_rows():
    rows = [
        ["", 0.1 + 0.2, 10**20 + 1, True, datetime(2024, 1, 1)],
        (np.float32(0.1), np.int64(3), np.bool_(False), np.datetime64("2024-03-01T00:00:00.000000000")),
        [float("nan"), pd.NA, pd.NaT, float("inf")],
    ]
    assert rows_of(grid_from_rows(rows)) == [
        [None, D("0.3"), D(10**20 + 1), True, date(2024, 1, 1)],
        [D("0.1"), D(3), False, date(2024, 3, 1), None],
        [None, None, None, CellError("#NUM!"), None],
    ]
    assert rows_of(grid_from_rows([])) == [[None]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["ab"], "Row 1 is of type str"),
        ([{"a": 1}], "type dict"),
        (5, "type int"),
        ([[1], [2, [3]]], "B2 holds"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(PotError, match=message):
        grid_from_rows(rows)


def test_frames_keep_an_index_only_if_it_means_something():
    frame = pd.DataFrame({"Item": ["a", "b"], 2024: np.array([0.1, np.nan], "float32")})
    whole = [["Item", 2024], ["a", D("0.1")], ["b", None]]
    assert rows_of(grid_from_frame(frame)) == whole
    assert rows_of(grid_from_frame(frame.set_index("Item"))) == whole
    assert rows_of(grid_from_frame(frame.iloc[[1, 0]])) == [whole[0], whole[2], whole[1]]
    assert rows_of(grid_from_frame(pd.Series([5], [2023], name="Sales"))) == [[None, "Sales"], [2023, 5]]


def test_stacked_headers():
    columns = pd.MultiIndex.from_product([["2024"], ["Actual", "Budget"]])
    grid = grid_from_frame(pd.DataFrame([[1, 2]], ["Sales"], columns))
    assert rows_of(grid) == [[None, "2024", "2024"], [None, "Actual", "Budget"], ["Sales", 1, 2]]


@pytest.mark.parametrize("text", [b"x,1\n" * 1_048_577, b"a," * 17_000, b'"a",' * 17_000], ids=len)
def test_text_that_no_sheet_could_hold(text):
    with pytest.raises(PotError, match="too large"):
        book_of(text, "export.csv")
