"""Make `ask_demo.xlsx`, whose questions are POT_ASK formulas: `python workbooks/make_demo.py [FOLDER]`.

The company and its figures are made up. `pot run` stores the answers, so they show without the add-in.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from make_examples import GRAND_TOTAL, HEADER, NOTE, PERCENT, TEXT, WHOLE, Sheet, Statement, new_sheet

import pot_engine

QUESTIONS = {
    "Gross margin in 2024": PERCENT,
    "Revenue growth in 2024": PERCENT,
    "Revenue CAGR from 2022 to 2024": PERCENT,
    "Marketing as a share of revenue in 2024": PERCENT,
    "Change in operating income from 2023 to 2024": WHOLE,
    "Average operating income": WHOLE,
}


def statement(sheet: Sheet) -> None:
    sheet.titles("Example Cycles Ltd", "Income statement, years ended 31 December", "GBP thousands")
    headers = ["Item", "2022", "2023", "2024"]
    # As a Table, it is told apart from the questions beside it even when no range is named.
    columns = [{"header": name} for name in headers]
    sheet.cells.add_table(
        "A5:D14", {"name": "Income", "columns": columns, "style": None, "autofilter": False}
    )
    sheet.header(headers, [TEXT, WHOLE, WHOLE, WHOLE])
    lines = Statement(sheet, "BCD")
    revenue = lines.item("Revenue", 18_420, 21_365, 25_110)
    cost = lines.item("Cost of sales", 11_605, 13_032, 14_815)
    gross = lines.net("Gross profit", [revenue], [cost])
    expenses: dict[str, tuple[int, ...]] = {
        "Salaries": (3_150, 3_580, 4_105),
        "Marketing": (1_240, 1_610, 2_035),
        "Rent": (520, 545, 610),
    }
    spent = lines.section("Operating expenses", expenses, "Total operating expenses")
    lines.net("Operating income", [gross], [spent], GRAND_TOTAL)


def questions(sheet: Sheet) -> None:
    cells, look = sheet.cells, sheet.book.add_format
    table = f"$A$1:$D${sheet.row - 1}"
    cells.write("F3", "Change a figure or a question, and the answers follow.", look(NOTE))
    cells.write_row("F5", ["Question", "Value", "Reading", "Trace", "Formula"], look(HEADER))
    for row, (question, shown) in enumerate(QUESTIONS.items(), 6):
        cells.write(f"F{row}", question)
        cells.write_dynamic_array_formula(
            f"G{row}:J{row}", f"=POT_ASK({table},F{row})", look({"num_format": shown, "align": "left"})
        )


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "ask_demo.xlsx"
        with new_sheet(path, "Income statement", [24, 8, 8, 8, 2, 41, 8, 21, 36, 20]) as sheet:
            sheet.cells.set_landscape()
            statement(sheet)
            questions(sheet)
        pot_engine.run([path], in_place=True, settings=pot_engine.Settings(home=Path(scratch)))
        (folder / path.name).write_bytes(path.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
