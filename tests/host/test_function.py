"""What POT_ASK returns, whichever add-in calls it."""

from dataclasses import replace
from decimal import Decimal

from pot_engine.explain.answer import Answer, Step
from pot_engine.host import EXCEL
from pot_engine.host.cells import NOT_AVAILABLE, fitted
from pot_engine.settings import Settings
from pot_engine.store.journal import Journal
from tests.host.sheet import call
from tests.model_fixtures import PNL, SPEND

BY_CATEGORY = "total amount by category"


def test_the_three_layouts(excel):
    [row] = call(excel, PNL, "rent in 2024")
    assert [*row[:2], row[3]] == [55, "USD 55 thousand", "=C5"]
    assert call(excel, PNL, "rent in 2024", "steps")[:2] == [row, [55, "USD thousand", "Rent, 2024", "C5"]]
    assert call(excel, PNL, "rent in 2024", " Value ") == [[55]]
    assert call(excel, PNL, "rent in 2031", "value") == [[NOT_AVAILABLE]]


def test_dates_come_and_go_in_the_workbooks_system(excel):
    rows = [["Date", "Amount"], [44000, 5], [44031, 7]]
    looks = [["A2:A3", "dd/mm/yyyy", False, 0]]
    for date1904, year in ((False, "2020"), (True, "2024")):
        [(value, reading, *_)] = call(excel, rows, "latest date", looks=looks, date1904=date1904)
        assert value == 44031 and year in reading


def test_a_list_is_never_cut_by_an_array_that_is_too_short(excel):
    assert [row[:2] for row in call(excel, SPEND, BY_CATEGORY)] == [["Freight", 950], ["Rent", 600]]
    [(value, reason, *_)] = call(excel, SPEND, BY_CATEGORY, fixed="H1:L1")
    assert value == NOT_AVAILABLE and "2 rows" in reason


def test_calc_is_told_a_lists_length_and_cannot_repeat_a_lone_row(calc):
    assert call(calc, SPEND, BY_CATEGORY)[0][3].startswith("2 rows. ")
    freight = [row for row in SPEND if row[2] != "Rent"]
    assert call(calc, freight, BY_CATEGORY, "value") == [["Freight", 950], ["", ""]]


def test_excels_arrays_get_no_long_text_and_no_part_of_a_formula():
    steps = (*(Step(f"Step {number} 😀", Decimal(number), how="given") for number in range(60)),)
    answer = Answer("ok", kind="number", value=Decimal(1), trace=steps, formula="=" + "+".join(["A1"] * 99))
    [(value, _, trace, formula)] = [[cell.value for cell in row] for row in fitted(answer, "row", EXCEL)]
    assert value == 1 and "too long" in formula
    assert trace.endswith("Step 59 😀: 59.") and len(trace.encode("utf-16-le")) <= 2 * 255
    reason = "It is unclear. " * 20 + "Type this instead."
    [(_, *texts)] = fitted(replace(answer, status="declined", reason=reason), "row", EXCEL)
    assert " ".join(cell.value for cell in texts if cell.value) == reason


def test_each_answer_goes_into_the_journal_once(excel):
    edited = [*PNL[:-1], ["Rent", 45, 60]]
    values = [call(excel, rows, "rent in 2024", "value") for rows in (PNL, PNL, edited, PNL)]
    assert values == [[[55]], [[55]], [[60]], [[55]]]
    journal = Journal(Settings().home)
    assert [row.file for row in journal.rows()] == ["book.xlsx"] * 2
    journal.close()


def test_bad_settings_and_an_old_add_in_are_told_in_the_cell(excel):
    assert "pot addin install" in call(excel, PNL, "rent in 2024", version=0)[0][1]
    (Settings().home / "settings.toml").write_text("votes = 0")
    [(value, reason, *_)] = call(excel, PNL, "rent in 2024")
    assert value == NOT_AVAILABLE and "votes" in reason


def test_a_fault_of_ours_is_one_line_and_no_traceback(excel):
    [(value, reason, *_)] = call(excel, PNL, "rent in 2024", looks=[["A1"]])
    assert value == NOT_AVAILABLE and "pot doctor" in reason and "\n" not in reason
    assert excel.exchange(["reply", "no such ticket", None]) == ["done", ""]
