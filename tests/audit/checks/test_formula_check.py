from dataclasses import replace

import pytest

from tests.explain.formula_cases import BOOK, BY_REGION, PNL, cell
from tests.explain.sheets import LEDGER_ROWS, ledger, sheet

CHANGE = f"result = {cell('Rent')} - {cell('Rent', 2023)}"


@pytest.mark.parametrize(
    ("formula", "detail"),
    [
        ("=C7-B6", "=C7-B6 gives -171000.0, but the answer is -1000."),
        ("=(C7-B7)*1.000000001", "but the answer is -1000."),
        ("=C7/0", "gives #DIV/0!"),
        ("=C7-", "gives #ERROR!"),
        ('="-1000"', "but the answer is -1000."),
    ],
)
def test_a_tampered_formula_fails(checker, formula, detail):
    check = checker.formula(replace(PNL.answer(CHANGE), formula=formula), PNL.grids)
    assert (check.name, check.outcome) == ("formula", "failed")
    assert detail in check.detail


@pytest.mark.parametrize(
    ("program", "value"),
    [(cell("Rent"), 39_001), ("table.largest('2024').label", "Rent"), (f"{cell('Rent')} > 0", False)],
)
def test_a_tampered_result_fails(checker, program, value):
    answer = PNL.answer(f"result = {program}")
    assert checker.formula(answer, PNL.grids).outcome == "passed"
    tampered = replace(answer, value=type(answer.value)(value))
    assert checker.formula(tampered, PNL.grids).outcome == "failed"


def test_every_row_of_a_table_is_checked_against_the_sheet(checker):
    edited = ledger([[*row[:5], 76] if row[3] == "North" else row for row in LEDGER_ROWS])
    assert "North" in checker.formula(BOOK.answer(f"result = {BY_REGION}"), edited.grids).detail


def test_cancellation_in_doubles_is_allowed_for(checker):
    source = sheet(["Side", "Amount"], ["Debit", 98765432.11], ["Credit", -98765432.1])
    answer = source.answer("result = table.sum('Amount')")
    assert checker.formula(answer, source.grids).outcome == "passed"
    assert checker.formula(replace(answer, value=answer.value * 2), source.grids).outcome == "failed"


def test_an_address_inside_text_is_text(checker):
    source = sheet(["Bin", "Qty"], ["Other!B2", 5], ["C7", 6])
    answer = source.answer("result = table.where('Bin', '==', 'Other!B2').sum('Qty')")
    assert checker.formula(answer, source.grids).outcome == "passed"


@pytest.mark.parametrize(
    ("formula", "detail"),
    [(None, "no formula"), ("=NOSUCH(C7)", "does not support"), ("=Other!C7", "'Other', which was not read")],
)
def test_what_cannot_be_worked_out_is_not_run(checker, formula, detail):
    check = checker.formula(replace(PNL.answer(CHANGE), formula=formula), PNL.grids)
    assert check.outcome == "not run"
    assert detail in check.detail


def test_a_count_of_different_values_is_beyond_ironcalc(checker):
    answer = BOOK.answer("result = table.count_distinct('Region')")
    assert checker.formula(answer, BOOK.grids).outcome == "not run"
