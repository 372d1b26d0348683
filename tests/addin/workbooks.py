"""A workbook with one of each kind of cell, and the folder of one that a stranger sent."""

from datetime import date

import xlsxwriter


def statement(path, **options):
    with xlsxwriter.Workbook(path, options) as book:
        book.calc_on_load = False
        sheet = book.add_worksheet("P&L")
        money = book.add_format({"num_format": "#,##0.00"})
        sheet.merge_range("A1:C1", "USD thousands", book.add_format({"bold": True}))
        sheet.write_row("B3", ["2023", "2024"], book.add_format({"bold": True}))
        for row, (label, *figures) in enumerate([("Sales", 800, 1000.123456789), ("Fees", 45, 55)], 3):
            sheet.write(row, 0, label, book.add_format({"indent": 1}))
            sheet.write_row(row, 1, figures, money)
        sheet.write("A6", "Total")
        sheet.write_formula("B6", "=SUM(B4:B5)", money, 845)
        sheet.write_formula("C6", "=SUM(C4:C5)", money, 1055.123456789)
        sheet.set_row(4, options={"hidden": True})
        ledger = book.add_worksheet("Ledger")
        rows = [[date(2025, 1, 10), "Freight", True, 700], [date(2025, 4, 2), "Rent", False, None]]
        rows.append([date(2025, 4, 9), "Freight", True, 150.25])
        columns = [{"header": name} for name in ("Date", "Category", "Paid", "Amount")]
        columns[0]["format"] = book.add_format({"num_format": "dd/mm/yyyy"})
        columns[3]["format"] = book.add_format({"num_format": "[$EUR] #,##0.00"})
        ledger.add_table("B3:E6", {"name": "Spend", "data": rows, "columns": columns})
        ledger.write("A1", "Spending")
        ledger.write_formula("E5", "=1/0", columns[3]["format"], "#DIV/0!")
    return path


def plant_traps(folder):
    """A spreadsheet runs in the folder of a double-clicked workbook. A trap leaves a file `sprung`."""
    (folder / "pot_addin").mkdir(parents=True)
    for module in ("pot_addin/__init__", "pot_engine", "xlwings", "json", "sitecustomize", "platformdirs"):
        (folder / f"{module}.py").write_text(f"open({str(folder / 'sprung')!r}, 'w')")
