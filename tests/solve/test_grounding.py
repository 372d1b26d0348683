"""Grounding, through the real sandbox: the reading of the program, and the runs on altered cells."""

import pytest

from pot_engine.settings import Settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.solution import Inputs
from pot_engine.table import read_table
from pot_engine.workbook.memory import grid_from_rows
from tests.runtime.sheets import LEDGER, STATEMENT

REVENUE = "revenue = table.cell('Total revenue', '2024')\nresult = "


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Engine(Settings(home=tmp_path_factory.mktemp("home"))) as engine:
        yield engine


@pytest.mark.parametrize(
    ("table", "question", "program"),
    [
        (STATEMENT, "revenue up 7.5%", REVENUE + "revenue * 1.075"),
        (STATEMENT, "revenue plus $1.2m", REVENUE + "revenue + amount(1200000, 'USD')"),
        (STATEMENT, "half of revenue, to 15 places", REVENUE + "round(revenue * 0.5, 15)"),
        (STATEMENT, "revenue after tax", REVENUE + "revenue * (1 - table.figure(0, 0))"),
        (STATEMENT, "profit or loss", REVENUE + "'loss' if revenue < 0 else 'profit'"),
        (
            STATEMENT,
            "revenue",
            "a = table.cell('Product', '2023')\nassert a == amount(800, 'k')\nresult = a * 2",
        ),
        (STATEMENT, "does it foot", REVENUE + "table.section('Revenue').sum('2024') == revenue"),
        (STATEMENT, "kinds of revenue", "result = [r.label.title() for r in table.section('Revenue')]"),
        (LEDGER, "travel documents", "result = len([r for r in table if r['Category'] == 'Travel'])"),
        (LEDGER, "share of travel", "result = table.where('Category', '==', 'Travel').count() / len(table)"),
        (LEDGER, "weekend documents", "result = sum(1 for r in table if r['Date'].weekday() >= 2 + 3)"),
        (
            LEDGER,
            "top category",
            "result = largest({k: v.sum('Amount') for k, v in table.group('Category').items()})",
        ),
        (STATEMENT, "did revenue top $1m", REVENUE + "revenue > amount(1, 'USD million')"),
        (LEDGER, "any claims over 900bn?", "result = table.where('Amount', '>', 900000000000).count() > 0"),
        (LEDGER, "documents of at least 10k", "result = [r.label for r in table if r['Amount'] >= 10000]"),
    ],
)
def test_a_grounded_program_is_ok(engine, table, question, program):
    answer = engine.run_program(program, question, Inputs((table,))).answer
    assert (answer.status, answer.reason) == ("ok", None)


@pytest.mark.parametrize(
    ("table", "question", "program", "reason"),
    [
        (STATEMENT, "revenue", "result = 0", "does not come from any cell"),
        (STATEMENT, "revenue", "result = 1250", "does not come from any cell"),
        (STATEMENT, "revenue", REVENUE + "revenue * 0", "stays the same"),
        (STATEMENT, "revenue", REVENUE + "revenue / 3 * 3 / revenue", "stays the same"),
        (STATEMENT, "revenue", REVENUE + "0 if revenue > 0 else 0", "stays the same"),
        (STATEMENT, "revenue", REVENUE + "{table.row('Product').label: revenue - revenue}", "stays the same"),
        (STATEMENT, "revenue", REVENUE + "max(revenue * 0, 0)", "stays the same"),
        (
            STATEMENT,
            "growth",
            REVENUE + "revenue / amount(1000, 'USD thousand')",
            "The number 1000 on line 2",
        ),
        (STATEMENT, "after tax", REVENUE + "revenue * Decimal('0.79')", "The number 0.79 on line 2"),
        (STATEMENT, "share", REVENUE + "table.cell('Product', 2024) / revenue * 100", "multiplies by 100"),
        (
            LEDGER,
            "amount of the largest document",
            "result = table.cell('A4', 'Amount')",
            "that choice itself",
        ),
    ],
)
def test_an_ungrounded_answer_is_under_review(engine, table, question, program, reason):
    answer = engine.run_program(program, question, Inputs((table,))).answer
    assert (answer.status, answer.value, len(answer.candidates)) == ("review", None, 1)
    assert reason in answer.reason


def test_with_no_table_the_check_does_not_apply(engine):
    answer = engine.run_program("result = 17", "", Inputs()).answer
    assert (answer.status, [check.outcome for check in answer.checks]) == ("ok", ["not run"])


@pytest.mark.parametrize("question", ["did revenue grow every year?", "did revenue fall every year?"])
def test_a_test_that_every_period_must_pass_is_grounded(engine, question):
    grid = grid_from_rows([[None, *map(str, range(2016, 2026))], ["Revenue", 5, 9, 4, 8, 3, 7, 6, 9, 2, 8]])
    answer = engine.answer(question, Inputs((read_table(grid, grid.area),))).answer
    assert (answer.status, answer.value) == ("ok", False)
