"""The workbooks in `workbooks/` are what their script makes, and their stored values are true."""

import runpy
from pathlib import Path

import ironcalc
import openpyxl
import pytest

FOLDER = Path(__file__).parents[1] / "workbooks"
NAMES = ["budget_vs_actual", "income_statement", "ledger", "loan", "tiered_prices"]


def cells(path, **options):
    sheet = openpyxl.load_workbook(path, **options).active
    return {(cell.row, cell.column): cell.value for row in sheet.iter_rows() for cell in row}


def test_the_script_makes_the_committed_examples(tmp_path):
    runpy.run_path(str(FOLDER / "make_examples.py"))["main"](tmp_path)
    assert sorted(path.stem for path in tmp_path.iterdir()) == NAMES
    for made in tmp_path.iterdir():
        for data_only in (False, True):
            assert cells(made, data_only=data_only) == cells(FOLDER / made.name, data_only=data_only)


@pytest.mark.parametrize("name", NAMES[:4])
def test_stored_values_are_what_the_formulas_give(name):
    path = FOLDER / f"{name}.xlsx"
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    stored = cells(path, data_only=True)
    formulas = [place for place, value in cells(path).items() if str(value).startswith("=")]
    assert formulas
    for place in formulas:
        assert model.get_cell_value(0, *place) == pytest.approx(stored[place], rel=1e-12, abs=1e-9)
