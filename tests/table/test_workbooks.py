from decimal import Decimal

import pytest

from pot_engine.table import find_tables, read_table
from pot_engine.workbook.book import open_book


def tables(path, sheet=None):
    with open_book(path) as book:
        grids = [book.grid(name) for name in ([sheet] if sheet else book.sheets)]
    return [read_table(grid, area) for grid in grids for area in find_tables(grid)]


@pytest.mark.parametrize(
    ("name", "sheet", "label", "column", "value", "unit"),
    [
        (
            "brindlemoor_income_statement",
            "P&L",
            "Non-operating income (expense) > Other",
            2,
            "-1276",
            "USD thousand",
        ),
        ("brindlemoor_income_statement", "P&L", "Diluted earnings per share", 3, "1.03", "USD per share"),
        ("pennoway_payroll", "Pay run 21", "Transport > E2075", 2, "35.19", "USD per hour"),
        (
            "quillhaven_statutory_pack",
            "Balance sheet",
            "Current liabilities > Borrowings",
            2,
            "72.5",
            "£ million",
        ),
        ("selwick_receivables", "Aging", "Bexmoor Hospitals", 5, "17032.05", "CAD"),
        ("tarnwick_opex_bva", "BvA FY25", "Sales", 10, "5226274", "USD"),
        ("velmora_sales_export", "Sales", "Total", 2, "49256", ""),
    ],
)
def test_a_figure_of_an_analyst_workbook(shared, name, sheet, label, column, value, unit):
    (table,) = tables(shared / "cases" / "analyst" / f"{name}.xlsx", sheet)
    row = [table.full_label(row) for row in range(len(table))].index(label)
    assert (table.columns[column].values[row], str(table.columns[column].unit_at(row))) == (
        Decimal(value),
        unit,
    )
    assert table.remarks == ()


def test_a_whole_model_under_one_timeline_is_one_table(shared):
    (table,) = tables(shared / "workbooks" / "Wazobia_Global_Ltd_ADV_FM_Final.xlsx", "Financial Model")
    row = table.labels.index("PROFIT AFTER TAX")
    year = next(column for column in table.columns if column.name == "Y02A")
    assert (year.values[row], year.unit_at(row).scale, row in table.totals) == (13787, 3, True)
