from dataclasses import replace

import pytest

from pot_engine.audit.checks import Checker
from pot_engine.explain import explain
from pot_engine.table import read_table
from pot_engine.workbook.grid import Area, Style
from pot_engine.workbook.memory import grid_from_rows
from tests.support import run_unsandboxed

ROWS = [
    ["Ref", "Category", "Account no", "Amount"],
    ["a", "Freight ", 417, 10],
    ["b", "Freight", 52, 20],
    ["c", None, 417, 5],
    ["d", "Rent", 9, 1],
]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("table.where('Category', '==', 'Freight').sum('Amount')", 35),
        ("table.where('Account no', '==', '00417').sum('Amount')", 15),
        ("table.largest('Amount')['Account no']", "00052"),
    ],
)
def test_a_formula_allows_for_cells_that_reading_changed(expression, expected):
    grid = grid_from_rows(ROWS)
    styles = [*grid.styles[:2], [Style("00000")] * len(ROWS), grid.styles[3]]
    grid = replace(grid, styles=styles, merges=(Area(3, 2, 4, 2),))
    table = read_table(grid, grid.area)
    answer = explain(run_unsandboxed(f"result = {expression}", [table]), [table], home_sheet=grid.sheet)
    with Checker() as checker:
        assert (answer.value, checker.formula(answer, {grid.sheet: grid}).outcome) == (expected, "passed")
