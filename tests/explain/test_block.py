from decimal import Decimal

import pytest

from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer
from pot_engine.explain.block import block
from pot_engine.workbook.grid import CellError
from tests.explain.formula_cases import BOOK, BY_REGION, PNL, cell

CHANGE = f"result = {cell('Rent')} - {cell('Rent', 2023)}"


def values(rows):
    return [[cell.value for cell in row] for row in rows]


def test_row_layout():
    ((value, reading, trace, formula),) = block(PNL.answer(CHANGE), "row")
    assert value == (-1000, "#,##0")
    assert (reading.value, formula.value) == ("USD -1,000 thousand", "=C7-B7")
    assert trace.value == (
        "Rent, 2024: USD 39,000 thousand [C7]; Rent, 2023: USD 40,000 thousand [B7]; "
        "Result = C7 − B7 = USD -1,000 thousand."
    )


def test_steps_layout():
    assert values(block(PNL.answer(CHANGE), "steps"))[1:] == [
        [39_000, "USD thousand", "Rent, 2024", "C7"],
        [40_000, "USD thousand", "Rent, 2023", "B7"],
        [-1000, "USD thousand", "Result", "C7 − B7"],
    ]


def test_value_layout():
    assert block(PNL.answer("result = percent(0.125)"), "value") == [[(Decimal("0.125"), "0.0%")]]


def test_a_table_takes_a_row_for_each_item():
    answer = BOOK.answer(f"result = {BY_REGION}")
    rows = values(block(answer, "steps"))
    assert {len(row) for row in rows} == {5}
    assert rows[2] == ["North", 75, "USD 75", None, '=SUMIFS(F2:F7,D2:D7,"North")']
    assert values(block(answer, "value"))[0] == ["East", Decimal("1435.5")]


def test_an_empty_list_says_so():
    assert values(block(PNL.answer("result = []"), "row"))[0][:2] == ["None", "None"]


def test_a_formula_that_only_ties_today_is_marked():
    answer = PNL.answer(f"result = {cell('Rent')} if {cell('Rent')} > 0 else 0")
    assert "ties today" in block(answer, "row")[0][2].value


@pytest.mark.parametrize("layout", ["row", "steps"])
def test_a_refusal_is_not_a_number(layout):
    refusal = Answer("declined", reason="There is no column '2026'.")
    assert values(block(refusal, layout)) == [[CellError("#N/A"), "There is no column '2026'.", None, None]]
    assert values(block(refusal, "value")) == [[CellError("#N/A")]]


@pytest.mark.parametrize("character", ["x", "😀"])
def test_text_fits_a_cell(character):
    text = block(Answer("error", reason=character * 40_000), "row")[0][1].value
    assert len(text.encode("utf-16-le")) // 2 <= 32_767


def test_an_unknown_layout_is_refused():
    with pytest.raises(PotError, match="not a layout"):
        block(Answer("declined"), "wide")
